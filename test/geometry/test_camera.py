import cv2
import numpy as np
import pytest

from face_tracking_ros.errors import InputError
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.geometry.warping import project, sample

LENSES = [
    ("plumb_bob", ()),
    ("plumb_bob", (-0.36, 0.11, 0.001, 0.0005, 0.01)),
    ("rational_polynomial", (0.3, 0.01, 0.001, -0.002, 0.003, 0.6, 0.03, 0.001)),
    ("equidistant", (-0.02, 0.01, 0.003, -0.001)),
]
POSE = Pose.from_head_angles((20, -10, 5), (0.2, -0.1, 0.6))
POINTS = np.random.default_rng(0).uniform(-0.1, 0.1, (50, 3))


@pytest.mark.parametrize(("lens", "terms"), LENSES)
def test_projection_is_opencvs_and_rays_undo_it(lens, terms):
    camera = Camera(640, 480, 440, 437, 305, 243, lens, terms)
    seen, zero = POSE.apply(POINTS), np.zeros(3)
    reference = cv2.fisheye.projectPoints if lens == "equidistant" else cv2.projectPoints
    expected = reference(seen[:, None], zero, zero, camera.matrix, np.array(terms or [0.0] * 5))[0]
    pixels = project(POINTS, POSE, camera)
    assert pixels == pytest.approx(expected[:, 0], abs=1e-6)
    assert camera.rays(pixels) == pytest.approx(seen[:, :2] / seen[:, 2:], abs=1e-5)


def test_resizing_keeps_each_point_at_its_place_in_the_picture():
    camera = Camera(640, 480, 440, 437, 305, 243)
    expected = (project(POINTS, POSE, camera) + 0.5) * (2, 0.5) - 0.5
    assert project(POINTS, POSE, camera.resized(1280, 240)) == pytest.approx(expected)


def test_a_mode_of_another_shape_is_cut_about_the_middle():
    fitted = Camera(640, 480, 500, 500, 319.5, 239.5).fitted(1280, 720)
    assert fitted == Camera(1280, 720, 1000, 1000, 639.5, 359.5)


def test_sampling_interpolates_inside_the_image_and_is_nan_outside():
    camera = Camera(64, 48, 150, 150, -20, 45)
    ramp = (np.indices((48, 64)).T @ (3, 2)).T.astype(np.float32, order="C")
    x, y = project(POINTS, POSE, camera).T
    inside = (x >= 0) & (x < 63) & (y >= 0) & (y < 47)
    values = sample(ramp, POINTS, POSE.rotation, POSE.translation, camera.packed)
    assert 5 < inside.sum() < 45
    assert values[inside] == pytest.approx((2 * x + 3 * y)[inside], abs=1e-3)
    assert np.isnan(values[~inside]).all()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"fx": 0}, "focal length"),
        ({"cy": float("nan")}, "not finite"),
        ({"width": 0}, "size"),
        ({"lens": "pinhole"}, "'pinhole' is not one of"),
        ({"distortion": (0.1,) * 8}, "has 5 distortion coefficients"),
    ],
)
def test_nonsense_is_refused(changes, cause):
    sound = {"width": 640, "height": 480, "fx": 500, "fy": 500, "cx": 320, "cy": 240}
    with pytest.raises(InputError, match=cause):
        Camera(**sound | changes)
