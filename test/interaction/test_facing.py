import numpy as np
import pytest

from face_tracking_ros.errors import SettingError
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.interaction.facing import Facing, off_axis_deg
from face_tracking_ros.settings.facing import FacingSettings


def follow(angles):
    facing = Facing()
    return [facing.update(index / 10, angle) for index, angle in enumerate(angles)]


def test_a_head_at_the_side_of_the_image_must_turn_to_face_the_camera():
    assert off_axis_deg(Pose.from_head_angles((0, 0, 0), (1, 0, 1))) == pytest.approx(45)
    assert off_axis_deg(Pose.from_head_angles((-45, 0, 20), (1, 0, 1))) == pytest.approx(0)
    assert off_axis_deg(Pose.from_head_angles((0, 0, 0), (1, 0, 1)), (1, 0, 2)) == 180


def test_a_change_counts_only_after_the_dwell_time():
    assert follow([5, 5, 5, 60, 5, 5, 5, 5, 60, 60, 5]) == [False] * 7 + [True] * 4
    assert follow([5] * 4 + [60] * 4)[-2:] == [True, False]


def test_an_angle_that_hovers_at_the_edge_does_not_flicker():
    hovering = list(20 + 8 * np.sin(np.arange(100) / 5))
    assert all(follow([0] * 4 + hovering)[3:])


@pytest.mark.parametrize("next_s", [5.0, 0.0])
def test_an_absence_or_a_jump_back_starts_afresh(next_s):
    facing = Facing()
    assert [facing.update(stamp_s, 0) for stamp_s in (1, 1.5, next_s)] == [False, True, False]


def test_the_cone_to_leave_cannot_be_the_narrower():
    with pytest.raises(SettingError, match="at least facing_enter_deg"):
        FacingSettings(facing_enter_deg=40)
