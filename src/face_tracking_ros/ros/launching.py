"""What the launch files share: their arguments, and how those become `face-tracking run`."""

import os
from functools import partial

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.conditions import IfCondition
from launch_ros.actions import Node

from face_tracking_ros.package_data import CONFIG_FOLDER
from face_tracking_ros.ros.catalogue import NODES, USUAL_NODES, chosen_nodes
from face_tracking_ros.ros.environment import RANGE_VARIABLE, SOURCE_VARIABLE
from face_tracking_ros.ros.signals import LAUNCHER_VARIABLE

_FLAGS = {
    "estimator": "Estimator plugin: cca, kcca or one that you installed",
    "camera_info": "A calibration YAML file, in place of the source's own",
}
_SWITCHES = {
    "loop": "Start a recording again when it ends",
    "view": "Serve a live page on 127.0.0.1",
    "hri": "Add the REP-155 bridge",
    "use_sim_time": "Take the time from /clock",
    "respawn": "Start a process again if it ends",
}


def launch_description(process_per_node: bool) -> LaunchDescription:
    """Return the suite in one process, or in a process a node."""
    arguments = [
        ("source", "", "A device, video, folder, stream URL, bag or image topic. Empty is 0"),
        ("namespace", "", "Namespace of the nodes and topics, and prefix of the TF frames"),
        ("nodes", ",".join(USUAL_NODES), f"Which to run, of {', '.join(NODES)}"),
        ("params_file", str(CONFIG_FOLDER / "face_tracking.yaml"), "A ROS parameter file"),
        *[(name, "", f"{text}. Empty leaves it to params_file") for name, text in _FLAGS.items()],
        *[(name, "false", text) for name, text in _SWITCHES.items()],
    ]
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=text)
        for name, default, text in arguments
    ]
    processes = OpaqueFunction(function=partial(_processes, process_per_node=process_per_node))
    return LaunchDescription([*declarations, processes])


def _processes(context: LaunchContext, process_per_node: bool) -> list[Node]:
    given = context.launch_configurations
    on = {name for name in _SWITCHES if IfCondition(given[name]).evaluate(context)}
    names = chosen_nodes(given["nodes"], given["source"], "view" in on, "hri" in on)
    flags = [f"--{name.replace('_', '-')}={given[name]}" for name in _FLAGS if given[name]]
    flags += ["--loop"] * ("loop" in on)
    ros_arguments = ["--params-file", given["params_file"]] if given["params_file"] else []
    ros_arguments += ["-p", "use_sim_time:=true"] * ("use_sim_time" in on)
    # Launch logs the command line of a process that fails, and a source may hold a password.
    environment = {SOURCE_VARIABLE: given["source"], LAUNCHER_VARIABLE: str(os.getpid())}
    if "ROS_LOCALHOST_ONLY" not in os.environ:  # ROS's own default, where `run` has another
        environment[RANGE_VARIABLE] = os.environ.get(RANGE_VARIABLE, "SUBNET")
    return [
        Node(
            package="face_tracking_ros",
            executable="face-tracking",
            exec_name=group[0] if process_per_node else "face_tracking",
            namespace=given["namespace"] or None,
            arguments=["run", f"--nodes={','.join(group)}", *flags],
            ros_arguments=ros_arguments,
            additional_env=environment,
            respawn="respawn" in on,
            respawn_delay=2.0,
            output="screen",
        )
        for group in ([[name] for name in names] if process_per_node else [names])
    ]
