import math

import pytest

from benchmarks.pan_tilt import JOINTS, PanTilt
from face_tracking_ros.errors import FaceTrackingError
from face_tracking_ros.interaction.urdf import read_joints
from face_tracking_ros.settings.gaze import NeckSettings

URDF = PanTilt().urdf


def read(urdf=URDF, **settings):
    return read_joints(urdf, NeckSettings(**JOINTS | settings))


def test_settings_narrow_the_limits_of_the_urdf_and_never_widen_them():
    pan, tilt = read(pan_min_deg=-30, tilt_max_deg=90, max_speed_deg_s=700)
    assert (pan.lower, pan.upper, pan.speed) == (pytest.approx(-math.pi / 6), 1.5, 3)
    assert (tilt.lower, tilt.upper, tilt.parent, tilt.child) == (-0.7, 0.7, "neck", "head")


def test_the_frames_take_the_prefix_that_the_robot_gives_them():
    pan, _ = read(urdf_frame_prefix="r1/")
    assert (pan.name, pan.parent, pan.child) == ("pan", "r1/torso", "r1/neck")


def test_a_continuous_joint_turns_half_way_round_at_most():
    pan, _ = read(URDF.replace("revolute", "continuous").replace("<limit", "<dynamics"))
    assert (pan.lower, pan.upper, pan.speed) == (-math.pi, math.pi, math.radians(60))


def test_a_position_past_half_a_turn_is_read_as_the_joint_counts_it():
    robot = PanTilt(mount_rpy=(0.3, -1, 2))
    robot.positions[0] = 4.0
    pan, _ = read(robot.urdf.replace('"-1.5" upper="1.5"', '"0" upper="5.2"'), pan_max_deg=360)
    assert pan.position(robot.lookup()("torso", "neck")) == pytest.approx(4.0)


def test_the_joints_of_ros2_control_and_of_transmissions_are_not_taken_for_the_real_ones():
    extra = '<ros2_control><joint name="pan"><command_interface/></joint></ros2_control></robot>'
    assert read(URDF.replace("</robot>", extra))[0].upper == 1.5


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_windows_saved_reads_the_same(encoding):
    assert read(URDF.replace("><", ">\r\n<").encode(encoding))[1].upper == 0.7


@pytest.mark.parametrize(
    ("urdf", "settings", "cause"),
    [
        (URDF, {"pan_joint": "pen"}, "no turning joint 'pen'; it has pan, tilt"),
        (URDF.replace("revolute", "fixed"), {}, "no turning joint 'pan'; it has none"),
        (URDF[:-9], {}, "not valid XML"),
        ("", {}, "not valid XML"),
        (URDF.replace('upper="1.5"', 'upper="${pi/2}"'), {}, "limit upper"),
        (URDF.replace('upper="1.5"', 'upper="nan"'), {}, "limit upper"),
        (URDF.replace('xyz="0 0 1"', 'xyz="0 0 0"'), {}, "axis of zeros"),
        (URDF.replace("<limit", "<dynamics"), {}, "leave no range"),
        (URDF, {"pan_min_deg": 100}, "leave no range"),
        (URDF.replace('parent link="neck"', 'parent link="torso"'), {}, "not one neck"),
        (URDF, {"tilt_joint": "pan"}, "both 'pan'"),
        (URDF, {"tilt_min_deg": 5, "tilt_max_deg": 0}, "must not be above"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_neck_that_cannot_be_used_is_refused_with_its_cause(urdf, settings, cause):
    with pytest.raises(FaceTrackingError, match=cause):
        read(urdf, **settings)
