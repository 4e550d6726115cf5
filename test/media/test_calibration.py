from dataclasses import replace

import cv2
import numpy as np
import pytest

from benchmarks.recordings import Messages
from face_tracking_ros.errors import InputError
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.media import calibration
from face_tracking_ros.media.calibration import camera_from_info, load_calibration

CAMERA = Camera(640, 480, 500.5, 501.0, 322.0, 238.0, "plumb_bob", (-0.3, 0.1, 1e-05, 0.0, 0.0))
ROS_FILE = """\
image_width: 640
image_height: 480
camera_name: head
camera_matrix:
  rows: 3
  cols: 3
  data: [500.5, 0, 322, 0, 501, 238, 0, 0, 1]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.3, 0.1, 1e-05, 0., 0]
"""


@pytest.mark.parametrize(
    "text", [ROS_FILE, "\ufeff" + ROS_FILE.replace("\n", "\r\n"), "%YAML:1.0\n" + ROS_FILE]
)
def test_a_ros_file_opens_as_editors_save_it(tmp_path, text):
    (tmp_path / "c.yaml").write_bytes(text.encode())
    assert load_calibration(f"file://{tmp_path}/c.yaml") == CAMERA


def test_a_file_that_opencv_wrote_opens(tmp_path):
    storage = cv2.FileStorage(str(tmp_path / "c.yml"), cv2.FILE_STORAGE_WRITE)
    storage.write("image_width", 640)
    storage.write("image_height", 480)
    storage.write("camera_matrix", CAMERA.matrix)
    storage.write("distortion_coefficients", np.array(CAMERA.distortion)[:, None])
    storage.release()
    assert load_calibration(tmp_path / "c.yml") == CAMERA


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (ROS_FILE, "", "is empty"),
        ("camera_matrix", "matrix", "no camera_matrix"),
        ("image_height: 480", "", "no image_height"),
        ("500.5", "500,5", "9 numbers, not 10"),
        ("500.5", "wide", "not a number"),
        ("500.5", "nan", "not finite"),
        ("500.5", "0", "never calibrated"),
        ("322, 0, 501, 238, 0, 0", "0, 0, 501, 0, 322, 238", "should be fx, 0, cx"),
        ("plumb_bob", "omni", "'omni' is not one of"),
        ("  rows: 1", "\trows: 1", "line 10 is not valid YAML"),
        ("camera_name", "camera_matrix: [1]\ncamera_name", "camera_matrix is given twice"),
    ],
)
def test_a_broken_file_is_refused_in_one_line(tmp_path, old, new, said):
    (tmp_path / "c.yaml").write_text(ROS_FILE.replace(old, new))
    with pytest.raises(InputError, match=said) as raised:
        load_calibration(tmp_path / "c.yaml")
    assert "c.yaml" in str(raised.value) and "\n" not in str(raised.value)


@pytest.mark.parametrize("ros1", [False, True])
def test_camera_info_gives_its_camera_and_zeros_give_none(ros1):
    assert camera_from_info(Messages(ros1).camera_info(CAMERA)) == CAMERA
    assert camera_from_info(Messages(ros1).camera_info(CAMERA, k=np.zeros(9))) is None


def test_binning_and_a_region_keep_each_pixel_on_its_ray():
    binned = camera_from_info(Messages().camera_info(CAMERA, roi=(100, 40, 400, 300), binning=2))
    assert (binned.width, binned.height) == (200, 150)
    ray = CAMERA.rays(np.array([[100 + 20.5, 40 + 60.5]]))
    assert np.allclose(binned.rays(np.array([[10.0, 30.0]])), ray)


def test_rectified_images_use_the_projection_matrix_and_no_lens():
    info = Messages().camera_info(
        CAMERA, p=np.array([450.0, 0, 320, 0, 0, 450, 240, 0, 0, 0, 1, 0])
    )
    expected = replace(CAMERA, fx=450, fy=450, cx=320, cy=240, distortion=())
    assert camera_from_info(info, calibration.is_rectified("/a/image_rect/compressed")) == expected
    assert not calibration.is_rectified("/rect/direct_image")


def test_camera_info_is_beside_the_image():
    assert calibration.info_topic("/a/image_raw/compressed") == "/a/camera_info"
    assert calibration.info_topic("image_raw") == "camera_info"
