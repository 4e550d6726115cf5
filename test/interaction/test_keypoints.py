import numpy as np
import pytest

from face_tracking_ros.geometry.wfm import load_mesh
from face_tracking_ros.interaction.keypoints import LEFT_PUPIL, RIGHT_PUPIL, keypoint_weights

MESH = load_mesh("")
POINTS = keypoint_weights(MESH) @ MESH.vertices
# In the numbering of hri_msgs/FacialLandmarks, from the person's right to their left.
ROWS = {
    "jaw": range(1, 16),
    "brows": range(17, 27),
    "nostrils": range(31, 36),
    "upper lids": (*range(36, 40), *range(42, 46)),
    "lower lids": (41, 40, 47, 46),
    "upper lip": range(48, 55),
    "lower lip": range(59, 54, -1),
    "inside the upper lip": range(60, 65),
    "inside the lower lip": (67, 66, 65),
    "pupils": (RIGHT_PUPIL, LEFT_PUPIL),
}


@pytest.mark.parametrize("row", ROWS)
def test_each_row_runs_from_right_to_left_and_is_its_own_mirror_image(row):
    points = POINTS[list(ROWS[row])]
    assert (np.diff(points[:, 1]) > 0).all()
    assert points[::-1] * (1, -1, 1) == pytest.approx(points, abs=0.002)


def test_there_are_seventy_from_the_sellion_down_to_the_chin():
    assert POINTS.shape == (70, 3) and POINTS[27] == pytest.approx(0, abs=0.001)
    assert (np.diff(POINTS[[19, 27, 28, 29, 30, 33, 51, 62, 57, 8], 2]) < 0).all()
    assert POINTS[LEFT_PUPIL, 1] - POINTS[RIGHT_PUPIL, 1] == pytest.approx(0.063, abs=0.003)


def test_a_candide_mesh_gives_much_the_same_points(data):
    for path in (data / "candide").glob("*.wfm"):
        mesh = load_mesh(str(path))
        misses = np.linalg.norm((keypoint_weights(mesh) @ mesh.vertices - POINTS)[:, 1:], axis=1)
        assert np.median(misses) < 0.01 and misses.max() < 0.035
