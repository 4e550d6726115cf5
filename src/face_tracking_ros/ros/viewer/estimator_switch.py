"""Reads and sets the head-pose node's `estimator` parameter, in whichever process it runs."""

import threading
import time
from typing import Any

from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter

from face_tracking_ros.errors import FaceTrackingError
from face_tracking_ros.estimators.loading import estimator_names
from face_tracking_ros.ros.node import SuiteNode

# A plugin may take seconds to import.
_PATIENCE_S = 15.0
_POLL_S = 1.0


class EstimatorSwitch:
    """Follows the parameter too, since others may set it."""

    def __init__(self, node: SuiteNode) -> None:
        self._turn = node.handover.turn
        self._getter = node.create_client(GetParameters, "head_pose/get_parameters")
        self._setter = node.create_client(SetParameters, "head_pose/set_parameters")
        self._reading: Any = None
        self._read_at = 0.0
        self.names = estimator_names()
        self.current = ""

    def poll(self) -> None:
        """Ask for the value now and then. For the nodes' threads."""
        if time.monotonic() - self._read_at < _POLL_S or not self._getter.service_is_ready():
            return
        if self._reading and not self._reading.done():
            self._getter.remove_pending_request(self._reading)
        self._read_at = time.monotonic()
        self._reading = self._getter.call_async(GetParameters.Request(names=["estimator"]))
        self._reading.add_done_callback(self._on_value)

    def choose(self, name: str) -> None:
        """Set the value and wait, or raise FaceTrackingError. For the server's threads."""
        if name not in self.names:
            raise FaceTrackingError(f"there is no estimator {name!r}")
        wanted = Parameter("estimator", value=name).to_parameter_msg()
        answered = threading.Event()
        with self._turn:
            if not self._setter.service_is_ready():
                raise FaceTrackingError("no head_pose node runs in this namespace")
            future = self._setter.call_async(SetParameters.Request(parameters=[wanted]))
            future.add_done_callback(lambda _: answered.set())
        if not answered.wait(_PATIENCE_S):
            raise FaceTrackingError("the head_pose node did not answer")
        (result,) = future.result().results
        if not result.successful:
            raise FaceTrackingError(result.reason)
        self.current = name

    def _on_value(self, future: Any) -> None:
        for value in future.result().values:
            self.current = value.string_value
