import math

import numpy as np
import pytest

from face_tracking_ros.geometry.pose import Pose, rotation_from_angles
from face_tracking_ros.interaction.audience import Audience, Surroundings

TIMES = np.arange(60) / 30


def head(yaw=0.0, pitch=0.0, at=(0, 0, 1)):
    return Pose.from_head_angles((yaw, pitch, 0), at)


def watch(pose_at, around_at=lambda t: None, times=TIMES):
    audience = Audience()
    return [audience.update(t, {7: pose_at(t)}, around_at(t))[0] for t in times]


def swing(time_s):
    return 10 * math.sin(2 * math.pi * 2 * time_s)


def test_the_ray_starts_at_the_head_and_runs_out_of_the_face():
    gaze = watch(lambda t: head(yaw=90, at=(0.1, 0.2, 1)))[0]
    assert gaze.origin == pytest.approx((0.1, 0.2, 1))
    assert gaze.direction == pytest.approx((1, 0, 0))  # their left is the image's right


def test_facing_means_towards_the_robot_and_not_along_the_optical_axis():
    assert not watch(lambda t: head(at=(0.7, 0, 1)))[-1].facing_robot
    gazes = watch(lambda t: head(yaw=-35, at=(0.7, 0, 1)))
    assert [gaze.attended for gaze in gazes].index(True) == 9
    assert gazes[-1].facing_s == pytest.approx(TIMES[-1] - 0.3)


def test_the_robot_may_have_its_face_away_from_its_camera():
    above = Surroundings(robot=np.array([0, -0.7, 0]))
    assert watch(lambda t: head(pitch=-35), lambda t: above)[-1].facing_robot
    assert not watch(lambda t: head(), lambda t: above)[-1].facing_robot


@pytest.mark.parametrize(("yaw", "faced"), [(44, "screen"), (33, "cup"), (-30, "")])
def test_the_target_nearest_to_the_ray_is_faced(yaw, faced):
    around = Surroundings(targets={"cup": np.array([0.6, 0, 0]), "screen": np.array([1.0, 0, 0])})
    assert watch(lambda t: head(yaw), lambda t: around)[-1].faced_target == faced


def test_a_head_that_wavers_between_two_targets_keeps_one():
    around = Surroundings(targets={"a": np.array([-0.1, 0, 0]), "b": np.array([0.1, 0, 0])})
    gazes = watch(lambda t: head(math.sin(3 * t)), lambda t: around)
    assert len({gaze.faced_target for gaze in gazes[10:]}) == 1


@pytest.mark.parametrize("mount", [(0, 0, 0), (180, 0, 0), (-90, 0, -90), (10, 90, 40)])
@pytest.mark.parametrize(("angle", "kind"), [("pitch", "nod"), ("yaw", "shake")])
def test_gestures_are_found_whichever_way_up_the_fixed_frame_is(angle, kind, mount):
    around = Surroundings(fixed_from_camera=rotation_from_angles(*mount))
    gazes = watch(lambda t: head(**{angle: swing(t)}), lambda t: around)
    assert [gaze.gesture.kind for gaze in gazes if gaze.gesture] == [kind]


def test_a_camera_that_swings_is_not_taken_for_a_head_that_shakes():
    def camera(time_s):
        return Pose(rotation_from_angles(0, swing(time_s), 0), np.zeros(3))

    def seen(time_s):
        return camera(time_s).inverse() @ head()

    assert any(gaze.gesture for gaze in watch(seen))
    known = watch(seen, lambda t: Surroundings(fixed_from_camera=camera(t).rotation))
    assert not any(gaze.gesture for gaze in known)


def test_time_that_runs_back_starts_afresh():
    gazes = watch(lambda t: head(), times=[*TIMES, *TIMES])
    assert [gaze.attended for gaze in gazes[60:]] == [gaze.attended for gaze in gazes[:60]]


def test_people_who_have_left_take_no_memory():
    audience = Audience()
    for frame in range(600):
        audience.update(frame / 30, {frame // 10: head()})
    assert len(audience._people) <= 5
