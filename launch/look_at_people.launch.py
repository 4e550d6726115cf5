"""Makes a robot look at the person who is looking at it. See docs/robot.md."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
)
from launch_ros.actions import SetParameter, SetRemap

from face_tracking_ros.package_data import CONFIG_FOLDER

JOINTS = ("pan_joint", "tilt_joint")
ARGUMENTS = [
    ("pan_joint", "", "The URDF joint that turns the head. Empty leaves it to params_file"),
    ("tilt_joint", "", "The URDF joint that raises the head. Empty leaves it to params_file"),
    ("command_topic", "joint_trajectory", "The head controller's JointTrajectory topic"),
    ("description_topic", "robot_description", "Where robot_state_publisher latches the URDF"),
    ("params_file", str(CONFIG_FOLDER / "look_at_people.yaml"), "A ROS parameter file"),
    ("nodes", "camera,head_pose,gaze", "Which nodes to run"),
    ("respawn", "true", "Start the process again if it ends"),
]


def wiring(context):
    given = context.launch_configurations
    return [
        SetRemap("joint_trajectory", given["command_topic"]),
        SetRemap("robot_description", given["description_topic"]),
        *[SetParameter(name, given[name]) for name in JOINTS if given[name]],
    ]


def generate_launch_description():
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=text)
        for name, default, text in ARGUMENTS
    ]
    suite = IncludeLaunchDescription(str(Path(__file__).with_name("one_process.launch.py")))
    # The group keeps these arguments, parameters and remappings from the robot's other nodes.
    return LaunchDescription([GroupAction([*declarations, OpaqueFunction(function=wiring), suite])])
