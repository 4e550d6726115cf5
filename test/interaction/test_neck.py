import math

import numpy as np
import pytest

from benchmarks.pan_tilt import FRAME_S, JOINTS, PanTilt, follow
from face_tracking_ros.errors import SettingError
from face_tracking_ros.interaction.neck import Neck
from face_tracking_ros.interaction.urdf import read_joints
from face_tracking_ros.settings.gaze import NeckSettings


def neck_of(robot, **settings):
    return Neck(read_joints(robot.urdf, NeckSettings(**JOINTS | settings)))


def goal_for(neck, robot, point):
    lookup = robot.lookup()
    return neck.goal(neck.posture(lookup, lookup("torso", "eye"), optical=True), point)


@pytest.mark.parametrize("faults", [{}, {"command_delay": 3}, {"delay": 8}])
@pytest.mark.parametrize("step", [(20, 0), (0, -20), (-14, 14)])
def test_a_step_of_20_degrees_settles_within_a_second_and_never_swings_back(step, faults):
    robot = PanTilt()
    errors, _ = follow(robot, robot.point_at(*step), **faults)
    assert errors[30:].max() < 2
    assert np.diff(errors).max() < 0.01
    assert errors[-1] < 0.75


def test_stamps_that_are_late_do_not_set_the_head_swinging():
    robot = PanTilt()
    errors, _ = follow(robot, robot.point_at(20), stamp_error=2)
    assert errors[30:].max() < 2


def test_the_goal_is_right_for_any_axes_mounting_and_posture():
    random = np.random.default_rng(0)
    for _ in range(60):
        pan, tilt = random.choice([-1, 1], 2)
        robot = PanTilt(((0, 0, pan), (0, tilt, 0)), mount_rpy=random.uniform(-3, 3, 3))
        robot.positions = random.uniform(-0.2, 0.2, 2)
        point = robot.point_at(*random.uniform((-35, -20, 0.3), (35, 20, 5)))
        robot.positions = goal_for(neck_of(robot), robot, point)
        assert robot.error_deg(point) < 0.1


def test_a_neck_whose_tilt_carries_its_pan_works_too():
    robot = PanTilt(axes=((0, 1, 0), (0, 0, 1)))
    errors, _ = follow(robot, robot.point_at(20, 10), pan_joint="tilt", tilt_joint="pan")
    assert errors[-1] < 0.75


def test_one_joint_alone_does_what_it_can():
    robot = PanTilt()
    point = robot.point_at(20, 10)
    (robot.positions[0],) = goal_for(neck_of(robot, tilt_joint=""), robot, point)
    assert robot.lookup()("eye", "torso").apply(point)[0] == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("command_delay", [0, 3])
def test_joints_stay_within_the_limits_of_the_urdf_and_of_the_settings(command_delay):
    robot = PanTilt(limits=(0.5, 0.7))
    limits = {"tilt_min_deg": -10, "max_speed_deg_s": 25}
    _, positions = follow(robot, robot.point_at(50, -30), 3, command_delay=command_delay, **limits)
    assert positions[-1] == pytest.approx((math.degrees(0.5), -10), abs=0.5)
    assert positions[:, 0].max() <= math.degrees(0.5) and positions[:, 1].min() >= -10
    assert np.abs(np.diff(positions, axis=0)).max() / FRAME_S <= 25.001


def test_commands_keep_to_the_speed_limit_however_the_goal_jumps():
    robot, random = PanTilt(), np.random.default_rng(1)
    neck, last = neck_of(robot), np.zeros(2)
    for frame in range(300):
        if frame % 7 == 0:
            goal = random.uniform(-0.7, 0.7, 2)
        command = neck.step(frame * FRAME_S, goal, robot.positions)
        travel = np.abs(command.positions - robot.positions).max()
        assert math.degrees(travel) / command.duration_s <= 60.001
        # For servos that jump to each command, and pay no heed to its time.
        assert not frame or np.degrees(np.abs(command.positions - last)).max() <= 60.001 * FRAME_S
        last = np.array(command.positions)
        robot.command(command.positions, command.duration_s)
        robot.advance()


def test_commands_do_not_run_away_from_a_blocked_joint():
    neck = neck_of(PanTilt())
    commands = [neck.step(k * FRAME_S, np.array([1.5, 0]), np.zeros(2)) for k in range(90)]
    assert math.degrees(commands[-1].positions[0]) == pytest.approx(30)


def test_a_head_that_is_on_target_gets_no_commands():
    assert neck_of(PanTilt()).step(0.0, np.radians([10.2, 0]), np.radians([10, 0.1])) is None


def test_a_camera_that_does_not_ride_on_the_neck_is_refused_before_it_runs_away():
    robot = PanTilt()
    neck, camera, point = neck_of(robot), robot.lookup()("torso", "eye"), robot.point_at(20)
    neck.goal(neck.posture(robot.lookup(), camera, optical=True), point)
    robot.positions = np.radians([5, 0])
    for _ in range(2):
        with pytest.raises(SettingError, match="set aim_frame"):
            neck.goal(neck.posture(robot.lookup(), camera, optical=True), point)
