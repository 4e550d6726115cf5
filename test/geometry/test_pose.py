import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from face_tracking_ros.geometry.pose import Pose, rotation_from_angles
from face_tracking_ros.geometry.similarity import fit_similarity
from face_tracking_ros.geometry.steps import PIVOT, moved, step_between, step_slopes, turn_of

seeded = settings(derandomize=True, max_examples=50, deadline=None, database=None)
angles = st.tuples(st.floats(-179, 179), st.floats(-89, 89), st.floats(-179, 179))
triples = st.tuples(*[st.floats(-1, 1)] * 3)
poses = st.builds(Pose.from_head_angles, angles, triples)
POINTS = np.random.default_rng(0).normal(0, 0.05, (10, 3))


def test_a_face_that_looks_back_has_the_documented_quaternion():
    pose = Pose.from_head_angles((0, 0, 0), (0, 0, 1))
    assert pose.quaternion == pytest.approx((0.5, 0.5, -0.5, 0.5))
    assert turn_of(pose) == 0


def test_signs_are_left_down_and_right_shoulder():
    def axes(*degrees):
        return Pose.from_head_angles(degrees, (0, 0, 1)).rotation.T

    assert axes(20, 0, 0)[0][0] > 0  # the nose goes to the image's right, the person's left
    assert axes(0, 20, 0)[0][1] > 0  # the nose goes down
    assert axes(0, 0, 20)[2][0] < 0  # the crown goes to the image's left


@seeded
@given(angles)
def test_angles_are_intrinsic_zyx_and_come_back(degrees):
    expected = Rotation.from_euler("ZYX", degrees, degrees=True).as_matrix()
    assert rotation_from_angles(*degrees) == pytest.approx(expected, abs=1e-9)
    pose = Pose.from_head_angles(degrees, (0, 0, 1))
    assert pose.head_angles_deg == pytest.approx(degrees, abs=1e-6)


@seeded
@given(poses)
def test_quaternions_are_scipys_and_come_back(pose):
    assert Rotation.from_quat(pose.quaternion).as_matrix() == pytest.approx(pose.rotation, abs=1e-9)
    again = Pose.from_quaternion(pose.quaternion, pose.translation)
    assert again.rotation == pytest.approx(pose.rotation, abs=1e-9)


@seeded
@given(poses, poses)
def test_poses_compose_and_invert(outer, inner):
    assert (outer @ inner).apply(POINTS) == pytest.approx(outer.apply(inner.apply(POINTS)))
    assert outer.inverse().apply(outer.apply(POINTS)) == pytest.approx(POINTS)


@seeded
@given(poses, triples, triples)
def test_a_step_turns_about_the_pivot_and_can_be_measured(pose, turn, shift):
    step = np.array(turn + shift)
    expected = pose.apply(Rotation.from_rotvec(turn).apply(POINTS - PIVOT) + PIVOT + shift)
    assert moved(pose, step).apply(POINTS) == pytest.approx(expected, abs=1e-7)
    assert step_between(pose, moved(pose, step)) == pytest.approx(step, abs=1e-7)


def test_slopes_agree_with_small_steps():
    still = Pose(np.eye(3), np.zeros(3))
    gradients = POINTS[::-1]
    changes = [(moved(still, step).apply(POINTS) - POINTS) * gradients for step in 1e-6 * np.eye(6)]
    assert step_slopes(POINTS, gradients) == pytest.approx(np.sum(changes, 2).T / 1e-6, abs=1e-6)


@seeded
@given(poses, st.floats(0.1, 10))
def test_a_similarity_is_recovered(pose, scale):
    found_scale, found = fit_similarity(POINTS, scale * pose.apply(POINTS))
    assert found_scale == pytest.approx(scale)
    assert found.apply(POINTS) == pytest.approx(pose.apply(POINTS), abs=1e-9)
