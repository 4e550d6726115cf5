"""`face-tracking run`: the nodes, in one process."""

import os
import re
from dataclasses import asdict
from typing import Annotated, Any

import typer

from face_tracking_ros.cli.flags import with_settings
from face_tracking_ros.cli.start_up import importing
from face_tracking_ros.errors import SettingError
from face_tracking_ros.media.kinds import redact
from face_tracking_ros.ros.catalogue import NODES, chosen_nodes, is_topic, node_class
from face_tracking_ros.ros.environment import SOURCE_VARIABLE, prepare_ros
from face_tracking_ros.ros.signals import nothing_to_tidy
from face_tracking_ros.settings.camera import CalibrationSettings, CameraSettings
from face_tracking_ros.settings.declare import Settings
from face_tracking_ros.settings.expression import ExpressionSettings
from face_tracking_ros.settings.tracker import TrackerSettings

CONTEXT_SETTINGS = {"allow_extra_args": True, "ignore_unknown_options": True}

View = Annotated[bool, typer.Option("--view", help="Serve a live page on 127.0.0.1.")]


@with_settings
def command(
    context: typer.Context,
    camera: CameraSettings,
    calibration: CalibrationSettings,
    tracker: TrackerSettings,
    expression: ExpressionSettings,
    view: View = False,
    hri: Annotated[bool, typer.Option("--hri", help="Add the REP-155 bridge.")] = False,
    nodes: Annotated[
        str, typer.Option(metavar="A,B", help=f"Run only these of: {', '.join(NODES)}.")
    ] = "",
) -> None:
    """Publish head poses, TF and expressions from a camera, recording or image topic.

    A source that is no existing path, has no extension and is outside /dev is an image topic.
    Remappings and parameters follow --ros-args, as for any node. Traffic stays on this machine
    unless ROS_AUTOMATIC_DISCOVERY_RANGE says otherwise.
    """
    ros_arguments = _ros_arguments(context.args)
    parameters = _given_flags(context, camera, calibration, tracker, expression)
    source = parameters.get("source", os.environ.get(SOURCE_VARIABLE) or None)
    if source is not None:
        parameters["source"] = source
    names = chosen_nodes(nodes, source or "", view, hri)
    if source and is_topic(source):
        ros_arguments = ["-r", f"image_raw:={_topic(source)}", *ros_arguments]
    prepare_ros()
    with nothing_to_tidy(), importing():
        from face_tracking_ros.ros.process import run_nodes

        classes = {name: node_class(name) for name in names}
    run_nodes(classes, parameters, ros_arguments)


def _ros_arguments(extra: list[str]) -> list[str]:
    if extra and extra[0] != "--ros-args":
        raise SettingError(f"{redact(extra[0])} is not an option of run; see run --help")
    return [argument for argument in extra if argument != "--ros-args"]


def _given_flags(context: typer.Context, *groups: Settings) -> dict[str, Any]:
    """Return only what was typed, so that a flag's default does not override a parameter file."""
    return {
        name: value
        for group in groups
        for name, value in asdict(group).items()
        if getattr(context.get_parameter_source(name), "name", "") == "COMMANDLINE"
    }


def _topic(name: str) -> str:
    if not re.fullmatch(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", name, re.ASCII):
        raise SettingError(f"{redact(name)} is neither an existing path nor a topic's name")
    return name
