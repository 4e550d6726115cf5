from types import SimpleNamespace

import numpy as np
import pytest

from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.geometry.wfm import load_mesh
from face_tracking_ros.messages import hri
from face_tracking_ros.messages.standard import header_message, pose_from


def make(type_name, /, **fields):
    return SimpleNamespace(**fields)


HEADER = header_message(make, 5, "camera")
CAMERA = Camera.guess(640, 480)
FACE = SimpleNamespace(
    camera_from_head=Pose.from_head_angles((10, 5, 0), (0, 0, 1)),
    box=(160, 120, 320, 360),
    confidence=0.9,
)


def test_the_gaze_frame_is_an_optical_frame_that_looks_out_of_the_face():
    face, gaze = hri.face_transforms(make, HEADER, "abc", FACE)
    assert (face.header.frame_id, face.child_frame_id) == ("camera", "face_abc")
    assert (gaze.header.frame_id, gaze.child_frame_id) == ("face_abc", "gaze_abc")
    pose = pose_from(gaze.transform.translation, gaze.transform.rotation)
    right, down, forward = (0, -1, 0), (0, 0, -1), (1, 0, 0)
    assert pose.apply(np.eye(3)) == pytest.approx(np.array([right, down, forward]))


def test_the_region_is_in_shares_of_the_image():
    roi = hri.roi_message(make, HEADER, FACE, CAMERA)
    assert (roi.xmin, roi.ymin, roi.xmax, roi.ymax, roi.c) == (0.25, 0.25, 0.75, 1, 0.9)


def test_pupils_and_points_outside_the_image_have_no_confidence():
    pixels = np.full((70, 2), (319.5, 119.5))
    pixels[8] = (319.5, 500)
    points = hri.landmarks_message(make, HEADER, pixels, 0.9, CAMERA).landmarks
    assert [index for index, point in enumerate(points) if not point.c] == [8, 68, 69]
    assert (points[0].x, points[0].y, points[8].y) == (0.5, 0.25, 1)


def test_action_units_are_placed_by_their_facs_numbers():
    units = dict.fromkeys(load_mesh("").animation_names, -0.2)
    facs = hri.facs_message(make, HEADER, units | {"lip_corner_puller": 1.4, "jaw_drop": 0.5}, 0.9)
    assert {code: facs.intensity[code] for code in facs.intensity.nonzero()[0]} == {12: 1, 26: 0.5}
    assert len(facs.confidence) == 99 and np.count_nonzero(facs.confidence) == 14
