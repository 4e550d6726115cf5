"""Starts the nodes as real processes, and talks to them over DDS on loopback.

The benchmarks and the tests share it.
"""

import atexit
import itertools
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import rclpy
import yaml
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import GetParameters, SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import Image

from face_tracking_ros.media.image_messages import stamp_ns
from face_tracking_ros.messages.standard import header_message, image_message
from face_tracking_ros.ros.environment import prepare_ros
from face_tracking_ros.ros.message_types import make

COMMAND = (sys.executable, "-m", "face_tracking_ros.cli.main")
# Long enough for a loaded machine to compile the tracker. No passing run waits for it.
PATIENCE_S = 90
_numbers = itertools.count()


def join_private_domain():
    """Start ROS for this process and its children, away from any robot and from other runs."""
    if not rclpy.ok():
        prepare_ros(loopback=True)
        os.environ["ROS_DOMAIN_ID"] = str(20 + os.getpid() % 80)
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        atexit.register(rclpy.try_shutdown)


class Process(subprocess.Popen):
    """A child whose output is kept."""

    def __init__(self, command, log_path, environment):
        self._log_path = log_path
        with log_path.open("w") as log:
            super().__init__(
                [*map(str, command)], stdout=log, stderr=subprocess.STDOUT, env=environment
            )

    @property
    def log(self):
        return self._log_path.read_text()

    def stop(self, number=signal.SIGINT):
        """Signal the process, and return its exit status."""
        self.send_signal(number)
        try:
            return self.wait(PATIENCE_S)
        finally:
            self.kill()


class ImageFeed:
    """A camera driver, as far as the nodes can tell."""

    def __init__(self, rig, topic="image_raw", message_type=Image, qos=10):
        self._rig = rig
        self.publisher = rig.publisher(message_type, topic, qos)
        self.sent_ns = []

    def send(self, message, at_ns=None, frame_id="optical"):
        """Publish an image, an Image or a CompressedImage, by default stamped now."""
        self.sent_ns.append(time.time_ns() if at_ns is None else at_ns)
        header = header_message(make, self.sent_ns[-1], frame_id)
        if isinstance(message, np.ndarray):
            message = image_message(make, header, message)
        message.header = header
        self.publisher.publish(message)

    def until(self, answers, message, condition=lambda answer: answer.faces, **header):
        """Send an image again and again, until an answer to it meets the condition."""
        self.sent_ns.clear()
        answers.clear()

        def answer():
            ours = (each for each in answers if stamp_ns(each.header) in self.sent_ns)
            return next(filter(condition, ours), None)

        return self._rig.until(answer, lambda: self.send(message, **header), period_s=1 / 30)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._rig.node.destroy_publisher(self.publisher)


class Rig:
    """A node in a namespace of its own, and the processes that were started there."""

    def __init__(self):
        join_private_domain()
        self.namespace = f"/rig{os.getpid()}_{next(_numbers)}"
        self.node = rclpy.create_node("rig", namespace=self.namespace, enable_rosout=False)
        self.processes = []
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self._scratch = tempfile.TemporaryDirectory()
        self._clients = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.send_signal(signal.SIGCONT)
            process.terminate()
        for process in self.processes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(PATIENCE_S)
            process.kill()
        self._executor.shutdown()
        self.node.destroy_node()
        self._scratch.cleanup()

    def spawn(self, *command, environment=()):
        """Start any program."""
        log = Path(self._scratch.name, f"{len(self.processes)}.log")
        variables = dict(os.environ, ROS_LOG_DIR=self._scratch.name) | dict(environment)
        variables = {name: value for name, value in variables.items() if value is not None}
        self.processes.append(Process(command, log, variables))
        return self.processes[-1]

    def run(
        self, *flags, parameters=(), ros_arguments=(), namespace="", environment=(), command=COMMAND
    ):
        """Start `face-tracking run` in the rig's namespace, or in one below it."""
        full = f"{self.namespace}/{namespace}".rstrip("/")
        arguments = ["--ros-args", "-r", f"__ns:={full}", *ros_arguments]
        if parameters:
            file = Path(self._scratch.name, f"{len(self.processes)}.yaml")
            file.write_text(yaml.safe_dump({"/**": {"ros__parameters": dict(parameters)}}))
            arguments += ["--params-file", file]
        return self.spawn(*command, "run", *flags, *arguments, environment=environment)

    def record(self, message_type, topic, qos=1000):
        """Return a list that fills with a topic's messages while the rig waits."""
        messages = []
        self.node.create_subscription(message_type, topic, lambda m: messages.append(m), qos)
        return messages

    def publisher(self, message_type, topic, qos=10):
        return self.node.create_publisher(message_type, topic, qos)

    def until(self, condition, doing=None, period_s=0.05, timeout_s=PATIENCE_S):
        """Spin until the condition holds, and return its value. `doing` is called each period."""
        next_s = time.monotonic()
        deadline_s = next_s + timeout_s
        while not (value := condition()):
            now_s = time.monotonic()
            crashed = any((each.poll() or 0) > 0 for each in self.processes)
            if now_s > deadline_s or (crashed and not condition()):
                logs = "\n".join(each.log for each in self.processes)
                raise TimeoutError(f"the condition never held. The processes said:\n{logs}")
            if now_s >= next_s:
                next_s = max(next_s + period_s, now_s)
                if doing:
                    doing()
            self._executor.spin_once(max(next_s - time.monotonic(), 0))
        return value

    def call(self, service_type, name, **fields):
        """Call a service, and return its response."""
        if name not in self._clients:
            self._clients[name] = self.node.create_client(service_type, name)
        client, asked = self._clients[name], []
        self.until(client.service_is_ready)
        # A server that has yet to discover the client drops its response, so ask again.
        self.until(
            lambda: any(future.done() for future in asked),
            lambda: asked.append(client.call_async(service_type.Request(**fields))),
            period_s=15,
        )
        return next(future.result() for future in asked if future.done())

    def state(self, node):
        return self.call(GetState, f"{node}/get_state").current_state.label

    def transition(self, node, label):
        """Ask for a lifecycle transition by its label, and say whether it was made."""
        wanted = Transition(label=label)
        return self.call(ChangeState, f"{node}/change_state", transition=wanted).success

    def set(self, node, **values):
        """Set parameters, and return the result with its `successful` and `reason`."""
        wanted = [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]
        service = f"{node}/set_parameters_atomically"
        return self.call(SetParametersAtomically, service, parameters=wanted).result

    def get(self, node, name):
        (value,) = self.call(GetParameters, f"{node}/get_parameters", names=[name]).values
        return parameter_value_to_python(value)

    def diagnosis(self, node, condition=lambda report: True, doing=None):
        """Wait for a report of the node's that meets the condition, and return it as a dict."""
        reports = []

        def keep(array):
            for status in array.status:
                if status.name == f"{self.namespace}/{node}":
                    values = {each.key: each.value for each in status.values}
                    reports.append(dict(values, level=status.level[0], message=status.message))

        subscription = self.node.create_subscription(DiagnosticArray, "/diagnostics", keep, 20)
        try:
            return self.until(lambda: next(filter(condition, reports), None), doing)
        finally:
            self.node.destroy_subscription(subscription)
