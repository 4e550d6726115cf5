import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

from benchmarks.recordings import Messages
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.media.transforms import TransformError, TransformTree

tf, SECOND = Messages().tf, 10**9


def random_poses(count, seed=0):
    random = np.random.default_rng(seed)
    return [
        Pose.from_quaternion(random.normal(size=4), random.normal(size=3)) for _ in range(count)
    ]


@pytest.mark.parametrize("seed", range(10))
def test_a_path_up_and_down_the_tree_is_interpolated_as_scipy_does(seed):
    early, late, camera, table = random_poses(4, seed)
    tree = TransformTree()
    tree.add(tf("base", "head", late, 5 * SECOND))
    tree.add(tf("base", "head", early, SECOND))
    tree.add(tf("/head", "camera", camera), static=True)
    tree.add(tf("base", "table", table), static=True)
    turn = Slerp([1, 5], Rotation.from_matrix([early.rotation, late.rotation]))(2).as_matrix()
    head = Pose(turn, 0.75 * early.translation + 0.25 * late.translation)
    found, expected = tree.lookup("table", "/camera", 2 * SECOND), table.inverse() @ head @ camera
    assert np.allclose(found.apply(np.eye(3)), expected.apply(np.eye(3)))


def test_nothing_is_extrapolated_or_remembered_for_long():
    (pose,), tree = random_poses(1), TransformTree()
    for second in range(100):
        tree.add(tf("base", "head", pose, second * SECOND))
    assert np.allclose(tree.lookup("base", "head", 99 * SECOND).rotation, pose.rotation)
    for second in (50, 100):
        with pytest.raises(TransformError, match="not known at"):
            tree.lookup("base", "head", second * SECOND)


def test_a_loop_of_frames_is_no_path():
    (pose,), tree = random_poses(1), TransformTree()
    tree.add(tf("a", "b", pose), static=True)
    tree.add(tf("b", "a", pose), static=True)
    with pytest.raises(TransformError, match="no transform connects"):
        tree.lookup("map", "a", 0)
