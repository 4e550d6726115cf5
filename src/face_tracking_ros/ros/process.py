"""Runs some nodes in this process, from the start of ROS to a clean end."""

import gc
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import suppress
from itertools import count
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.signals import SignalHandlerOptions

from face_tracking_ros.errors import SettingError
from face_tracking_ros.media.sources import redact
from face_tracking_ros.ros.handover import Handover
from face_tracking_ros.ros.node import SuiteNode
from face_tracking_ros.ros.parameter_files import ignored_keys, read_sections
from face_tracking_ros.ros.signals import Interruption, is_orphaned
from face_tracking_ros.ros.spinning import Spinner
from face_tracking_ros.settings.node import NodeSettings

NodeFactory = Callable[[str, Handover, Mapping[str, Any]], SuiteNode]

_REFRESHES_PER_S = 4
# The longest wait for a busy thread at the end, which must come within two seconds of a signal.
_PATIENCE_S = 0.5


def run_nodes(
    factories: Mapping[str, NodeFactory],
    parameters: Mapping[str, Any],
    ros_arguments: Sequence[str] = (),
) -> None:
    """Run nodes, given in the order in which data flows, until one finishes or a signal comes.

    Each node takes those of `parameters` that it knows. They win over `ros_arguments`.
    """
    sections = read_sections(ros_arguments)
    handover, interruption, spinner = Handover(), Interruption(), None
    nodes: list[SuiteNode] = []
    try:
        _start_ros(ros_arguments)
        for name, factory in factories.items():
            nodes.append(factory(name, handover, parameters))
        for warning in ignored_keys(nodes, sections):
            nodes[0].health.warn(warning)
        diagnostics = nodes[0].create_publisher(DiagnosticArray, "/diagnostics", 10)
        with handover.turn:
            _start_nodes([node for node in nodes if node.settings[NodeSettings].autostart])
            spinner = Spinner(nodes)
        _attend(nodes, diagnostics, interruption)
    except BaseException:
        # Compiled libraries turn KeyboardInterrupt into errors of their own.
        if not interruption.came:
            raise
    finally:
        interruption.ignore_more()
        if spinner:
            spinner.stop(_PATIENCE_S)
        _end(nodes, handover)


def _start_ros(arguments: Sequence[str]) -> None:
    try:
        rclpy.init(
            args=[sys.argv[0], "--ros-args", *arguments],
            signal_handler_options=SignalHandlerOptions.NO,
        )
    except RuntimeError as error:
        why = " ".join(str(error).split()).partition(", at ")[0]
        raise SettingError(f"cannot use the ROS arguments: {redact(why)}") from error


def _start_nodes(nodes: Sequence[SuiteNode]) -> None:
    # A source that will not open fails first, and one that does starts last, to lose no frame.
    for node in nodes:
        node.start(node.trigger_configure)
    # The libraries' objects live for ever. Walking them would stall a frame now and then, and
    # take most of the time that there is for ending.
    gc.freeze()
    for node in reversed(nodes):
        node.start(node.trigger_activate)
    for node in nodes:
        node.refresh()


def _attend(nodes: Sequence[SuiteNode], diagnostics: Any, interruption: Interruption) -> None:
    """Keep real time, which a timer on simulated time would not, until a node finishes."""
    first, endings = nodes[0], [node.finished for node in nodes]
    due_s = time.monotonic()
    for tick in count(1):
        if interruption.came or is_orphaned():
            return
        due_s = max(due_s + 1 / _REFRESHES_PER_S, time.monotonic())
        for ending in wait(endings, due_s - time.monotonic(), FIRST_COMPLETED).done:
            return ending.result()
        with first.handover.turn:
            for node in nodes:
                with node.health.surviving("its subscriptions"):
                    node.refresh()
            if tick % _REFRESHES_PER_S == 0:
                report = DiagnosticArray(status=[node.diagnose() for node in nodes])
                report.header.stamp = first.get_clock().now().to_msg()
                diagnostics.publish(report)


def _end(nodes: Sequence[SuiteNode], handover: Handover) -> None:
    if not handover.turn.acquire(timeout=_PATIENCE_S):
        return  # a plugin hangs: the system will free what the process holds
    try:
        for node in nodes:
            with suppress(RuntimeError):  # it is finalized already
                node.trigger_shutdown()
        for node in nodes:
            node.destroy_node()
        rclpy.try_shutdown()
    finally:
        handover.turn.release()
    # Python would otherwise end these in the middle of a library's C code.
    for thread in [thread for node in nodes for thread in node.threads]:
        thread.join(_PATIENCE_S)
