import cv2
import numpy as np
import pytest

from face_tracking_ros.errors import InputError, SettingError
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.tracking import FaceState, Tracker

BLANK = np.full((480, 640, 3), 90, np.uint8)


def follow(images, fps=30, tracker=None):
    tracker = tracker or Tracker()
    return [tracker.update(image, n / fps) for n, image in enumerate(images)]


def angles(frames):
    return np.array([faces[0].camera_from_head.head_angles_deg for faces in frames])


@pytest.mark.parametrize("estimator", ["cca", "kcca"])
@pytest.mark.parametrize("axis", range(3))
def test_the_estimator_follows_each_angle_in_its_sign(portrait, estimator, axis):
    turns = np.outer(np.linspace(0, 10, 11), np.eye(3)[axis])
    frames = follow((portrait.image(*turn) for turn in turns), 30, Tracker(estimator=estimator))
    assert angles(frames)[-1] - angles(frames)[0] == pytest.approx(turns[-1], abs=2.5)
    assert frames[0][0].state is FaceState.FOUND
    assert [faces[0].state for faces in frames].count(FaceState.TRACKED) >= 9


def test_the_same_frames_give_the_same_faces_at_any_epoch(portrait):
    images = [portrait.image_at(1 + n / 10) for n in range(20)]
    later = Tracker()
    again = [later.update(image, 1.7e9 + n / 10) for n, image in enumerate(images)]
    assert (angles(follow(images, 10)) == angles(again)).all()


def test_a_smile_moves_its_unit_and_not_the_head(portrait):
    tracker = Tracker()
    frames = follow((portrait.image(smile=min(n / 10, 1)) for n in range(25)), 30, tracker)
    unit = tracker.mesh.animation_names.index("lip_corner_puller")
    assert frames[-1][0].animation[unit] - frames[0][0].animation[unit] > 0.4
    assert np.abs(angles(frames) - angles(frames)[0]).max() < 2


def test_a_slow_sway_of_one_degree_is_kept_with_no_lag(portrait):
    yaws = np.sin(2 * np.pi * np.arange(60) / 60)
    measured = angles(follow(portrait.image(yaw_deg=yaw) for yaw in yaws))[:, 0]
    wave = 2j * np.mean(measured * np.exp(-2j * np.pi * np.arange(60) / 60))
    assert 0.8 < abs(wave) < 1.3
    assert abs(np.angle(wave)) < 2 * np.pi / 60  # under a frame


def covered(image, n):
    cv2.circle(image, (100 + 12 * n, 340), 55, (120, 150, 200), cv2.FILLED)
    return image


def in_glasses(image, n):
    for x in (282, 372):
        cv2.ellipse(image, (x, 240), (40, 28), 0, 0, 360, (30, 30, 30), 3)
    return image


HARDSHIPS = {
    "exposure": lambda image, n: cv2.convertScaleAbs(image, alpha=(1, 0.25, 1.3)[n // 5 % 3]),
    "moving light": lambda image, n: (
        image * (0.65 + 0.35 * np.sin(np.arange(640) / 120 + n / 3))[:, None]
    ).astype(np.uint8),
    "motion blur": lambda image, n: cv2.blur(image, (15, 1)) if n % 8 > 4 else image,
    "a hand": covered,
    "glasses": in_glasses,
    "grey": lambda image, n: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY),
    "colour, then grey": lambda image, n: image if n < 10 else image[:, :, 1],
}


@pytest.mark.parametrize("hardship", HARDSHIPS)
def test_a_still_head_stays_still_and_itself(portrait, hardship):
    image = portrait.image()
    frames = follow(HARDSHIPS[hardship](image.copy(), n) for n in range(30))
    assert [[face.id for face in faces] for faces in frames] == [[0]] * 30
    assert np.abs(angles(frames) - angles(frames)[0]).max() < 3


@pytest.mark.parametrize("width_share", [1 / 16, 0.5, 0.95])
def test_faces_from_small_to_larger_than_the_image_are_found(portrait, place, width_share):
    scale = width_share * 640 / Tracker().update(portrait.image(), 0)[0].box[2]
    frames = follow(place(portrait.image(), 320 + n, 240 - 40 * scale, scale) for n in range(5))
    assert [len(faces) for faces in frames] == [1] * 5
    assert frames[-1][0].box[2] == pytest.approx(width_share * 640, rel=0.12)


def test_no_pose_stays_where_a_face_was(portrait):
    noise = np.random.default_rng(0).integers(0, 256, BLANK.shape, np.uint8)
    for after in (BLANK, noise, cv2.GaussianBlur(noise, (0, 0), 4)):
        frames = follow([portrait.image()] * 3 + [after] * 20)
        assert [len(faces) for faces in frames] == [1] * 3 + [0] * 20


def test_a_face_that_leaves_the_image_is_dropped(portrait, place):
    frames = follow(place(portrait.image(), 320 + 15 * n) for n in range(40))
    assert all(frames[:15])
    assert not any(frames[27:])


def test_distance_follows_the_focal_length_and_the_pupils(portrait):
    def face(focal, **settings):
        camera = Camera(640, 480, focal, focal, 319.5, 239.5)
        return Tracker(**settings).update(portrait.image(), 0, camera)[0]

    usual = face(800).camera_from_head.translation
    assert face(1600).camera_from_head.translation[2] == pytest.approx(2 * usual[2], rel=0.04)
    assert face(800, pupil_distance_m=0.0504).camera_from_head.translation == pytest.approx(
        0.8 * usual
    )
    assert np.linalg.eigvalsh(face(800).covariance).min() > 0
    guessed = Tracker().update(portrait.image(), 0)[0]
    assert guessed.covariance[2, 2] > 5 * face(640).covariance[2, 2]


def test_odd_stamps_and_a_new_resolution_are_taken_in_stride(portrait):
    tracker, image = Tracker(), portrait.image()
    assert [tracker.update(image, 0.0)[0].id for _ in range(3)] == [0, 0, 0]
    assert tracker.update(image, 1e-9)[0].id == 0
    assert tracker.update(cv2.resize(image, (960, 720)), 5.0)[0].id == 0
    (after_loop,) = tracker.update(image, 1.0)
    assert (after_loop.id, after_loop.slot, after_loop.state) == (1, 0, FaceState.FOUND)


def test_changing_the_estimator_keeps_the_face(portrait):
    tracker = Tracker()
    before = follow([portrait.image()] * 3, 30, tracker)
    tracker.set_estimator("kcca")
    (face,) = tracker.update(portrait.image(), 0.1)
    assert (face.id, face.state) == (0, FaceState.TRACKED)
    assert angles([[face]])[0] == pytest.approx(angles(before)[-1], abs=0.3)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (None, "not NoneType"),
        (BLANK.astype(float), "not float64"),
        (np.zeros((4, 4, 4), np.uint8), r"\(4, 4, 4\)"),
        (BLANK[:0], "640x0"),
        (np.zeros((1, 9000), np.uint8), "9000x1"),
    ],
)
def test_a_bad_image_is_refused_and_the_next_is_tracked(portrait, image, cause):
    tracker = Tracker()
    tracker.update(portrait.image(), 0.0)
    with pytest.raises(InputError, match=cause):
        tracker.update(image, 0.03)
    assert tracker.update(portrait.image(), 0.06)[0].state is FaceState.TRACKED


def test_tiny_and_strided_images_are_taken(portrait):
    tracker, noise = Tracker(), np.random.default_rng(0).integers(0, 256, (700, 700, 3), np.uint8)
    for n, tiny in enumerate([noise[:1, :1], noise[:2], noise[:, :3, 0], noise[:9, :9]]):
        assert tracker.update(tiny, n) == tracker.update(tiny[::-1], n + 0.5) == []
    mirrored = portrait.image()[:, ::-1]
    mirrored.flags.writeable = False
    assert [len(tracker.update(mirrored, 9 + n / 30)) for n in range(3)] == [1, 1, 1]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"max_face": 1}, "no setting 'max_face'"),
        ({"max_faces": 0}, "from 1 to 16"),
        ({"stills": 1}, "true or false"),
    ],
)
def test_a_bad_setting_is_named(settings, cause):
    with pytest.raises(SettingError, match=cause):
        Tracker(**settings)
