"""The launch files under the real `launch`, in a workspace that has built this package."""

import shutil
import signal
import socket

import psutil
import pytest
from face_tracking_ros.msg import ExpressionArray, HeadPoseArray

from face_tracking_ros.ros.catalogue import USUAL_NODES

pytest.importorskip("launch_ros", reason="launch_ros has no wheel: this runs under colcon")
pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="ros2 is not on the path")


def launch(ros, file, **arguments):
    given = [f"{name}:={value}" for name, value in arguments.items()]
    return ros.spawn(
        "ros2", "launch", "face_tracking_ros", file, f"namespace:={ros.namespace}", *given
    )


@pytest.mark.parametrize(
    ("file", "processes"),
    [("one_process.launch.py", 1), ("process_per_node.launch.py", len(USUAL_NODES))],
)
def test_a_launch_file_runs_the_suite_with_its_arguments(ros, clip, tmp_path, file, processes):
    parameters = tmp_path / "my parameters.yaml"
    parameters.write_text("/**/head_pose:\n  ros__parameters: {max_faces: 2, estimator: cca}\n")
    process = launch(ros, file, source=clip, loop=True, estimator="kcca", params_file=parameters)
    poses = ros.record(HeadPoseArray, "head_poses")
    expressions = ros.record(ExpressionArray, "expressions")
    ros.until(lambda: poses and poses[-1].faces and expressions)
    assert poses[-1].header.frame_id == f"{ros.namespace[1:]}/camera_optical_frame"
    assert (ros.get("head_pose", "estimator"), ros.get("head_pose", "max_faces")) == ("kcca", 2)

    children = psutil.Process(process.pid).children(recursive=True)
    assert len(children) == processes
    assert process.stop() == 0 and not any(child.is_running() for child in children)
    assert "Traceback" not in process.log and "ERROR" not in process.log


def test_a_topic_needs_no_camera_and_sigterm_leaves_no_orphan(ros):
    process = launch(ros, "one_process.launch.py", source="/driver/image", use_sim_time=True)
    assert ros.get("head_pose", "use_sim_time") is True
    assert ros.diagnosis("head_pose", lambda report: "/driver/image" in report["message"])
    assert ("camera", ros.namespace) not in ros.node.get_node_names_and_namespaces()

    (child,) = psutil.Process(process.pid).children()
    process.stop(signal.SIGTERM)
    child.wait(30)


def test_launch_does_not_log_the_password_of_a_stream_that_fails(ros):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        url = f"http://admin:hunter2@127.0.0.1:{unanswered.getsockname()[1]}/video"
        process = launch(ros, "one_process.launch.py", source=url)
        process.wait(90)
    assert "process has died" in process.log and "hunter2" not in process.log
