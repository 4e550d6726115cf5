from dataclasses import replace

import numpy as np
import pytest

from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.geometry.wfm import load_mesh
from face_tracking_ros.media.overlay import draw_overlay
from face_tracking_ros.tracking import Face, FaceState

CAMERA, MESH = Camera.guess(320, 240), load_mesh("")
BLACK = np.zeros((240, 320), np.uint8)
POSE = Pose.from_head_angles((0, 0, 0), (0, 0, 0.5))
FACE = Face(0, 0, POSE, np.eye(6), 1, FaceState.FOUND, [], (110, 70, 100, 125), MESH.vertices)


def test_mesh_axes_and_caption_are_drawn_on_a_copy():
    drawn = draw_overlay(BLACK, [FACE], CAMERA, MESH)
    assert not BLACK.any() and not drawn[:, :60].any()
    assert drawn[130:160, 130:190].any(axis=2).mean() > 0.3
    assert drawn[90, 159].argmax() == 0 and drawn[119, 190].argmax() == 1
    assert (draw_overlay(BLACK, [FACE], CAMERA, MESH, {0: "happy 93%"}) != drawn).any()


@pytest.mark.parametrize("position", [(0.25, 0.2, 0.5), (9, 0, 0.5), (0, 0, 0.07)])
def test_a_face_may_leave_the_image_or_fill_it(position):
    face = replace(FACE, camera_from_head=Pose.from_head_angles((0, 0, 0), position))
    face = replace(face, box=(300, 220, 20, 20))
    assert draw_overlay(BLACK, [face], CAMERA, MESH, {0: "überrascht 喜"})[200:].any()
