"""Texture maps of the demo portrait, as it turns, smiles and is lit."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from face_tracking_ros.errors import InputError
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.media.demo_clip import PortraitAnimation
from face_tracking_ros.texture import TextureMapper
from face_tracking_ros.texture.chart import SIDE_M, SIZE, built_in_chart
from face_tracking_ros.texture.flow import Flow
from face_tracking_ros.texture.relighting import Relighter
from face_tracking_ros.texture.sheet import contact_sheet
from face_tracking_ros.tracking import Tracker

CHART = built_in_chart()
UNIT = CHART.mesh.animation_names.index
MIDDLE = np.s_[15:80, 25:71]


@pytest.fixture(scope="module")
def portrait():
    return PortraitAnimation()


def mapped(images, **settings):
    tracker, mapper = Tracker(max_faces=1, **settings), TextureMapper()
    return [
        mapper.update(image, n / 30, tracker.update(image, n / 30), tracker.camera)[0]
        for n, image in enumerate(images)
    ]


@pytest.fixture(scope="module")
def frontal(portrait):
    return mapped([portrait.image()])[0]


def correlation(a, b):
    return np.corrcoef(a.image[MIDDLE].ravel(), b.image[MIDDLE].ravel())[0, 1]


def test_the_map_holds_still_while_the_head_turns(portrait, frontal):
    textures = mapped([portrait.image(yaw_deg=2 * n, roll_deg=n) for n in range(11)])
    assert min(correlation(texture, frontal) for texture in textures) > 0.8
    assert [texture.measured for texture in textures] == [n % 5 == 0 for n in range(11)]
    assert [texture.resumed for texture in textures] == [True] + [False] * 10


def test_a_still_face_is_measured_less_often_until_it_moves(portrait):
    textures = mapped([portrait.image()] * 32 + [portrait.image(smile=1)] * 9)
    measured = [n for n, texture in enumerate(textures) if texture.measured]
    assert measured == [0, 5, 10, 15, 26, 33, 38]


def test_a_cut_is_noticed_and_a_shaking_camera_is_not(portrait):
    def resumed(after):
        images = [portrait.image()] * 3 + [np.roll(after, 20, axis=1)] * 3
        return [texture.resumed for texture in mapped(images)][1:]

    assert (
        resumed(portrait.image(smile=1, yaw_deg=8) // 4 * 3) == [False] * 2 + [True] + [False] * 2
    )
    assert not any(resumed(portrait.image()))


def test_confidence_falls_on_the_side_that_turns_away(portrait, frontal):
    turned = mapped([portrait.image(yaw_deg=25)])[0]
    right, left = (half[half > 0].sum() for half in np.hsplit(turned.confidence, 2))
    assert turned.view_deg[0] > frontal.view_deg[0] + 10
    assert left < 0.8 * right
    assert frontal.confidence[CHART.inside].mean() > 0.9
    assert not frontal.confidence[~CHART.inside].any()


def test_skin_outside_the_image_has_no_confidence(portrait):
    cut = mapped([portrait.image()[:370]])[0]
    assert not cut.confidence[-6:].any()
    assert CHART.inside[-6:].any()
    assert cut.confidence[MIDDLE][:30].mean() > 0.8


def test_size_and_colour_leave_the_map_alone(portrait, frontal):
    large = mapped([cv2.resize(portrait.image(), None, fx=3, fy=3)])[0]
    grey = mapped([cv2.cvtColor(portrait.image(), cv2.COLOR_BGR2GRAY)])[0]
    assert correlation(large, frontal) > 0.95
    assert large.pupil_distance_px == pytest.approx(3 * frontal.pupil_distance_px, rel=0.05)
    assert grey.image.shape == (SIZE, SIZE)
    assert contact_sheet([large, grey]).shape == (SIZE, 2 * SIZE, 3)
    assert not contact_sheet([]).any()


def test_a_smile_is_followed_between_measurements(portrait):
    textures = mapped([portrait.image(smile=n / 4) for n in range(5)])
    widths = [np.ptp(texture.shape[CHART.mesh.vertices_at(61, 291), 1]) for texture in textures]
    assert not textures[-1].measured
    assert widths[-1] > widths[0] + 0.002


def test_a_users_mesh_gives_the_same_map(data, portrait, frontal):
    mesh = sorted((data / "candide").glob("*.wfm"))[0]
    for texture in mapped([portrait.image()] * 7, mesh=str(mesh)):
        assert correlation(texture, frontal) > 0.9
        assert np.abs(texture.animation - frontal.animation).max() < 0.25


def test_an_image_of_another_size_than_the_faces_is_refused(portrait):
    tracker = Tracker()
    faces = tracker.update(portrait.image(), 0.0)
    with pytest.raises(InputError, match="320x480, but its faces were tracked in one of 640x480"):
        TextureMapper().update(portrait.image()[:, :320], 0.0, faces, tracker.camera)


def test_flow_reads_raised_brows_and_ignores_a_slip_of_the_whole_face(frontal):
    grey, flow = cv2.cvtColor(frontal.image, cv2.COLOR_BGR2GRAY), Flow(CHART)
    raised, still = grey.copy(), np.zeros(len(CHART.mesh.animation_names))
    rows = round(0.004 * SIZE / SIDE_M)
    raised[: 26 - rows] = grey[rows:26]
    moved = flow.refined(grey, raised, still)
    assert moved[[UNIT("inner_brow_raiser"), UNIT("outer_brow_raiser")]].sum() > 0.1
    assert np.abs(flow.refined(grey, np.roll(grey, 1, axis=0), still)).max() < 0.05


def test_relighting_takes_out_a_lamp_at_the_side(frontal):
    sideways = np.zeros((SIZE, SIZE))
    sideways[CHART.inside] = CHART.surface.at(CHART.mesh.normals(CHART.vertices))[:, 1]
    lit = (frontal.image * 0.5 * np.exp(0.6 * sideways)[..., None]).astype(np.uint8)
    relighter = Relighter(CHART)
    even, side = (relighter.log_albedo(image, frontal.confidence) for image in (frontal.image, lit))
    assert (side - even)[CHART.inside].std() < 0.15 * (0.6 * sideways)[CHART.inside].std()


def test_poses_from_another_tracker_are_mapped_or_refused(portrait, frontal):
    image, tracker = portrait.image(), Tracker()
    face = tracker.update(image, 0.0)[0]

    def texture(**changes):
        return TextureMapper().update(image, 0.0, [replace(face, **changes)], tracker.camera)[0]

    def at(*translation):
        return Pose(face.camera_from_head.rotation, np.array(translation, float))

    assert correlation(texture(vertices=np.zeros((0, 3))), frontal) > 0.9
    assert texture(camera_from_head=at(3, 0, 1)).presence <= 0
    for translation in ((0, 0, -1), (0, 0, 1e6)):
        with pytest.raises(InputError, match="cannot see it"):
            texture(camera_from_head=at(*translation))
