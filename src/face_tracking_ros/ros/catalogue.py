"""The suite's nodes by name. Nothing here imports ROS until a class is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

from face_tracking_ros.errors import SettingError
from face_tracking_ros.media.kinds import source_kind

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

USUAL_NODES = ("camera", "head_pose", "texture", "expression", "gaze")
"""Those that run unless others are asked for."""


def is_topic(source: str) -> bool:
    """Say whether a source is an image topic, which needs no camera node."""
    return bool(source) and source_kind(source) == "topic"


def chosen_nodes(asked: str, source: str, view: bool = False, hri: bool = False) -> list[str]:
    """Return the nodes to run, in order, from a list such as `camera,head_pose`."""
    names = {*(asked.replace(",", " ").split() or USUAL_NODES), *["viewer"] * view, *["hri"] * hri}
    for name in sorted(names - NODES.keys()):
        raise SettingError(f"there is no node {name!r}: choose from {', '.join(NODES)}")
    if is_topic(source):
        names.discard("camera")
    if not names:
        raise SettingError(f"{source} is an image topic, so there is no camera to run")
    return [name for name in NODES if name in names]


def node_class(name: str) -> type["SuiteNode"]:
    """Import a node's class."""
    module, class_name = NODES[name].split(":")
    found: type[SuiteNode] = getattr(import_module(f"{__package__}.{module}"), class_name)
    return found
