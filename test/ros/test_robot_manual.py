"""docs/robot.md, and the launch file, parameter file and RViz layout that it describes."""

import re
import shlex
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml
from face_tracking_ros.msg import HeadGesture
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory

from benchmarks import pan_tilt
from face_tracking_ros.ros.catalogue import NODES
from face_tracking_ros.ros.gaze import GazeNode
from face_tracking_ros.settings.camera import CameraSettings
from face_tracking_ros.settings.viewer import ViewerSettings

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/robot.md").read_text()
SETTINGS = {
    name: declared.default
    for group in (*GazeNode.SETTINGS, CameraSettings)
    for name, declared in group.declared().items()
}


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_parameter_file_holds_real_parameters_at_their_defaults():
    file = yaml.safe_load((ROOT / "config/look_at_people.yaml").read_text())
    assert file["/**"]["ros__parameters"].items() <= SETTINGS.items()


def test_the_page_names_real_parameters_nodes_and_files():
    advice = re.search(r"\| Your robot.*?\n\n", PAGE, re.DOTALL)[0]
    assert set(re.findall(r"`([a-z_]+)", advice)) - SETTINGS.keys() == {"gaze_target"}
    assert set(re.search(r"nodes:=([\w,]+)", PAGE)[1].split(",")) <= NODES.keys()
    assert f"http://127.0.0.1:{ViewerSettings().view_port}/" in PAGE
    assert all((ROOT / "docs" / link).exists() for link in re.findall(r"\((\.\./\S+)\)", PAGE))


def test_the_table_of_step_responses_is_what_the_simulation_gives():
    for case, (settled_s, overshoot_deg) in pan_tilt.step_responses().items():
        assert f"| {case} | {settled_s:.2f} s | {overshoot_deg:.1f}° |" in PAGE


def test_the_python_example_hears_a_nod(ros):
    arguments = ("--ros-args", "-r", f"__ns:={ros.namespace}")
    process = ros.spawn(sys.executable, "-u", "-c", *blocks("python"), *arguments)
    gestures, nod = ros.publisher(HeadGesture, "head_gestures"), HeadGesture(id=3, kind="nod")
    ros.until(lambda: "person 3 says yes" in process.log, lambda: gestures.publish(nod))


def test_the_rviz_layout_shows_topics_that_the_suite_publishes(ros):
    layout = yaml.safe_load((ROOT / "config/face_tracking.rviz").read_text())
    displays = [each for each in layout["Visualization Manager"]["Displays"] if "Topic" in each]
    shown = {(each["Topic"]["Value"], each["Class"].rpartition("/")[2]) for each in displays}

    def published():
        return {
            (topic.removeprefix(f"{ros.namespace}/"), kinds[0].rpartition("/")[2])
            for topic, kinds in ros.node.get_topic_names_and_types()
        }

    ros.run("--nodes=head_pose,texture,gaze", parameters={"autostart": False})
    ros.until(lambda: shown <= published())


@pytest.mark.skipif(
    not (find_spec("launch_ros") and shutil.which("ros2")),
    reason="launch_ros has no wheel: this runs under colcon",
)
@pytest.mark.parametrize("language", ["sh", "xml"])
def test_the_launch_examples_wire_the_gaze_node_to_the_robot(ros, tmp_path, language):
    example = blocks(language)[0].replace("/head_controller", f"{ros.namespace}/head_controller")
    command = shlex.split(example.replace("\\\n", " "))
    if language == "xml":
        (tmp_path / "robot.launch.xml").write_text(f"<launch>{example}</launch>")
        command = ["ros2", "launch", tmp_path / "robot.launch.xml"]
    process = ros.spawn(*command, f"namespace:={ros.namespace}")
    assert ros.get("gaze", "pan_joint") == "head_pan"
    assert ros.get("gaze", "tilt_joint") == "head_tilt"

    urdf = String(data=re.sub('name="(pan|tilt)"', r'name="head_\1"', pan_tilt.PanTilt().urdf))
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    ros.publisher(String, "robot_description", latched).publish(urdf)
    ros.record(JointTrajectory, "head_controller/joint_trajectory")
    ros.until(lambda: ros.node.count_publishers("head_controller/joint_trajectory"))
    ros.diagnosis("gaze", lambda report: report.get("joints") == "head_pan, head_tilt")
    assert process.stop() == 0 and "Traceback" not in process.log
