"""The suite's nodes by name. Nothing here imports ROS until a class is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

from face_tracking_ros.errors import SettingError

if TYPE_CHECKING:
    from face_tracking_ros.ros.node import SuiteNode

NODES = {
    "camera": "camera:CameraNode",
    "head_pose": "head_pose:HeadPoseNode",
    "texture": "texture:TextureNode",
    "expression": "expression:ExpressionNode",
    "gaze": "gaze:GazeNode",
    "hri": "hri:HriNode",
    "viewer": "viewer:ViewerNode",
}
"""Each node's module in this package and its class, in the order in which data flows."""

USUAL_NODES = ("camera", "head_pose")
"""Those that run unless others are asked for."""


def node_class(name: str) -> type["SuiteNode"]:
    """Import a node's class."""
    if name not in NODES:
        raise SettingError(f"there is no node {name!r}: choose from {', '.join(NODES)}")
    module, class_name = NODES[name].split(":")
    found: type[SuiteNode] = getattr(import_module(f"{__package__}.{module}"), class_name)
    return found
