"""What every node of the suite shares: its lifecycle, settings, topics and diagnostics."""

import threading
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import cached_property
from typing import Any, ClassVar, TypeVar

from diagnostic_msgs.msg import DiagnosticStatus
from lifecycle_msgs.srv import ChangeState
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile

from face_tracking_ros.errors import FaceTrackingError
from face_tracking_ros.media.sources import redact
from face_tracking_ros.messages.standard import Message
from face_tracking_ros.ros.handover import Handover
from face_tracking_ros.ros.health import Health
from face_tracking_ros.ros.parameters import Parameters
from face_tracking_ros.ros.ports import RECENT, Input, Output, Topic
from face_tracking_ros.settings.declare import Settings
from face_tracking_ros.settings.node import NodeSettings

T = TypeVar("T")

# Longer than the gap between the frames of the slowest camera that is useful.
_SILENCE_S = 2.0


def always() -> bool:
    return True


class SuiteNode(LifecycleNode):
    """A lifecycle node. A subclass names its settings and fills in the hooks that it needs.

    Only one hook or callback runs at a time in a process.
    """

    SETTINGS: ClassVar[tuple[type[Settings], ...]] = ()

    def __init__(self, name: str, handover: Handover, overrides: Mapping[str, Any]) -> None:
        given = [Parameter(key, value=value) for key, value in overrides.items()]
        super().__init__(name, parameter_overrides=given)
        self.handover = handover
        self.health = Health(self)
        self.finished: Future[None] = Future()
        """Ends the process when it is given a result or an exception."""
        self.prefix: str = f"{self.get_namespace()}/".lstrip("/")
        """The namespace, as the start of a TF frame's name."""
        self.state = "unconfigured"
        self.active = False
        self.inputs: list[Input[Any]] = []
        self.threads: list[threading.Thread] = []
        """Threads that `deactivate` tells to stop. The process waits briefly for them."""
        self._refreshers: list[Callable[[], None]] = []
        self._failure: Exception | None = None
        self._starting = False
        self._trouble = ""
        self.settings = Parameters(self, (NodeSettings, *self.SETTINGS), self._on_settings)
        self._refuse_invalid_transitions()
        self.connect()

    @cached_property
    def default_callback_group(self) -> ReentrantCallbackGroup:
        """The turn already keeps callbacks apart.

        With rclpy's exclusive group, an executor that starts to wait while the other runs one of
        this node's callbacks would leave the node out, and never hear of it again.
        """
        return ReentrantCallbackGroup()

    def connect(self) -> None:
        """Hook: create inputs, outputs and services, once."""

    def configure(self) -> None:
        """Hook: load what the settings name. Raise FaceTrackingError before changing anything."""

    def reconfigure(self, changed: set[str]) -> None:
        """Hook: take new settings while configured. Raising keeps the old values."""
        self.configure()

    def activate(self) -> None:
        """Hook: start whatever runs by itself, and forget what was seen before the pause."""

    def deactivate(self) -> None:
        """Hook: stop whatever `activate` started."""

    def cleanup(self) -> None:
        """Hook: release what `configure` loaded."""

    def trouble(self) -> str:
        """Hook: say why nothing is arriving, or return ''."""
        awaited = next((each for each in self.inputs if each.monitored and each.wanted), None)
        if awaited is None or self.health.silent_s < _SILENCE_S:
            return ""
        publishers = self.get_publishers_info_by_topic(awaited.name)
        if not publishers:
            return f"waiting for {awaited.name}: nothing publishes it"
        wanted_type = awaited.topic.message_type.__name__
        if not any(each.topic_type.endswith(f"/{wanted_type}") for each in publishers):
            return f"{awaited.name} carries {publishers[0].topic_type}, not {wanted_type}"
        return f"waiting for {awaited.name}: it has a publisher, but nothing arrives"

    def output(self, topic: Topic[T], qos: QoSProfile | int = 10) -> Output[T]:
        """Offer a topic."""
        return Output(self, topic, qos)

    def receive(
        self,
        topic: Topic[T],
        callback: Callable[[T], None],
        *,
        qos: QoSProfile = RECENT,
        when: Callable[[], bool] = always,
        monitored: bool = True,
    ) -> Input[T]:
        """Take a topic. Diagnostics give the rate and latency of the `monitored` one."""
        self.inputs.append(Input(self, topic, callback, qos, when, monitored))
        return self.inputs[-1]

    def serve(self, service_type: Any, name: str, handler: Callable[[Message], str]) -> None:
        """Offer a service whose response has `success` and `message`, which the handler returns."""

        def answer(request: Message, response: Message) -> Message:
            try:
                if not self.active:
                    raise FaceTrackingError(f"{self.get_name()} is {self.state}")
                response.message, response.success = handler(request), True
            except FaceTrackingError as error:
                response.message = str(error)
            except Exception as error:
                self.health.warn(traceback.format_exc())
                response.message = repr(error)
            return response

        self.create_service(service_type, name, answer)

    def on_refresh(self, callback: Callable[[], None]) -> None:
        """Call back four times a second of real time, while the node is active."""
        self._refreshers.append(callback)

    def refresh(self) -> None:
        """Bring the subscriptions in line with what is wanted."""
        for callback in self._refreshers if self.active else ():
            callback()
        for each in self.inputs:
            each.refresh()

    def diagnose(self) -> DiagnosticStatus:
        """Return the node's entry for /diagnostics."""
        trouble = self.trouble() if self.active else ""
        if trouble and trouble != self._trouble:
            self.get_logger().warning(redact(trouble))
        self._trouble = trouble
        return self.health.report(self.state, trouble)

    def start(self, transition: Callable[[], Any]) -> None:
        """Make a transition at start-up, where a failure is raised and not logged."""
        self._failure = None
        self._starting = True
        try:
            transition()
        finally:
            self._starting = False
        if self._failure:
            raise self._failure

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._enter("inactive", self.configure)

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._enter("active", self.activate)

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._enter("inactive", self.deactivate)

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._enter("unconfigured", self.cleanup)

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        hooks = {"active": (self.deactivate, self.cleanup), "inactive": (self.cleanup,)}
        return self._enter("finalized", *hooks.get(self.state, ()))

    def _enter(self, state: str, *hooks: Callable[[], None]) -> TransitionCallbackReturn:
        try:
            for hook in hooks:
                hook()
        except Exception as error:  # rclpy would swallow it without a word
            self._failure = error
            if not self._starting:
                known = isinstance(error, FaceTrackingError)
                self.health.warn(str(error) if known else traceback.format_exc())
            return TransitionCallbackReturn.FAILURE
        self.state, self.active = state, state == "active"
        self.refresh()
        return TransitionCallbackReturn.SUCCESS

    def _on_settings(self, changed: set[str]) -> None:
        changed = changed - NodeSettings.declared().keys()
        if changed and self.state in ("inactive", "active"):
            self.reconfigure(changed)

    def _refuse_invalid_transitions(self) -> None:
        # rclpy raises out of the executor, and leaves the caller waiting for ever.
        service = next(each for each in self.services if each.srv_type is ChangeState)
        change_state = service.callback

        def answer(request: Message, response: Message) -> Message:
            try:
                return change_state(request, response)
            except RuntimeError:
                self.health.warn(f"transition {request.transition.id} is invalid when {self.state}")
                return ChangeState.Response(success=False)

        service.callback = answer
