"""Every node in one process that does not start itself, as under a lifecycle manager."""

from importlib.util import find_spec

import psutil
import pytest
from face_tracking_ros.msg import ExpressionArray, HeadPoseArray
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState

from face_tracking_ros.media.image_messages import stamp_ns
from face_tracking_ros.ros.catalogue import NODES

RUNNING = [name for name in NODES if name != "hri" or find_spec("hri_msgs")]


@pytest.fixture(scope="module")
def rig(module_ros, clip):
    parameters = {"autostart": False, "view_port": 0}
    module_ros.run("--source", clip, "--loop", "--nodes", ",".join(RUNNING), parameters=parameters)
    return module_ros


def take_all_through(rig, *labels):
    for label in labels:
        for name in RUNNING:
            assert rig.transition(name, label), f"{name} would not {label}"


def test_without_autostart_the_nodes_wait_and_say_so(rig):
    assert {rig.state(name) for name in RUNNING} == {"unconfigured"}
    assert rig.diagnosis("head_pose")["state"] == "unconfigured"


@pytest.mark.parametrize("wrong", [Transition.TRANSITION_ACTIVATE, 99])
def test_a_wrong_transition_is_refused(rig, wrong):
    answer = rig.call(ChangeState, "head_pose/change_state", transition=Transition(id=wrong))
    assert not answer.success and rig.state("head_pose") == "unconfigured"


def test_a_node_that_cannot_configure_says_why_and_can_be_mended(rig):
    assert rig.set("head_pose", mesh="/absent.wfm").successful
    assert not rig.transition("head_pose", "configure")
    assert "absent.wfm" in rig.processes[0].log
    assert rig.set("head_pose", mesh="").successful


def test_every_transition_works_again_and_again(rig):
    poses = rig.record(HeadPoseArray, "head_poses")
    expressions = rig.record(ExpressionArray, "expressions")
    process, threads = psutil.Process(rig.processes[0].pid), []
    for _ in range(3):
        take_all_through(rig, "configure", "activate", "deactivate", "activate")
        poses.clear()
        expressions.clear()
        rig.until(lambda: any(each.faces for each in poses) and expressions)
        threads.append(process.num_threads())
        take_all_through(rig, "deactivate", "cleanup")
    take_all_through(rig, "configure", "activate")
    rig.until(lambda: process.num_threads() <= threads[0])


def test_an_inactive_node_publishes_nothing(rig):
    poses = rig.record(HeadPoseArray, "head_poses")
    assert rig.transition("head_pose", "deactivate")
    paused_ns = rig.node.get_clock().now().nanoseconds
    rig.diagnosis(
        "head_pose", lambda report: (report["state"], report["rate_hz"]) == ("inactive", "0.0")
    )
    assert not [each for each in poses if stamp_ns(each.header) > paused_ns]
    assert rig.transition("head_pose", "activate")
    rig.until(lambda: poses and stamp_ns(poses[-1].header) > paused_ns)


def test_shutdown_works_from_every_state_and_the_process_still_ends_cleanly(rig):
    assert rig.transition("gaze", "deactivate")
    assert rig.transition("texture", "deactivate") and rig.transition("texture", "cleanup")
    take_all_through(rig, "shutdown")
    assert {rig.state(name) for name in RUNNING} == {"finalized"}
    assert rig.processes[0].stop() == 0 and "Traceback" not in rig.processes[0].log
