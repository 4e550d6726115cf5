"""A node's inputs and outputs: by reference within a process, and through DDS beyond it."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from rclpy.qos import QoSPolicyKind, QoSProfile, ReliabilityPolicy
from rclpy.qos_overriding_options import QoSOverridingOptions
from rclpy.subscription import Subscription

from face_tracking_ros.messages.standard import Message

if TYPE_CHECKING:
    from face_tracking_ros.ros.node import SuiteNode

T = TypeVar("T")

NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""For images. Best effort matches publishers of either kind."""
RECENT = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
"""For small messages: it rides out a hiccup, and falls at most a sixth of a second behind."""


def _same(value: Any) -> Any:
    return value


@dataclass(frozen=True)
class Topic(Generic[T]):
    """A topic, and how its values become messages and back. By default they are messages."""

    name: str
    message_type: Any
    encode: Callable[[T], Message] = _same
    decode: Callable[[Message], T] = _same


def _overridden(node: "SuiteNode", topic: str, end: str) -> QoSOverridingOptions:
    """Return the policies that the user has set, since rclpy would freeze any others too."""
    start = f"qos_overrides.{node.resolve_topic_name(topic)}.{end}."
    return QoSOverridingOptions(
        [kind for kind in QoSPolicyKind if start + kind.name.lower() in node.settings.given]
    )


class Output(Generic[T]):
    """Publishes a topic, and builds its message only for subscribers outside the process."""

    def __init__(self, node: "SuiteNode", topic: Topic[T], qos: QoSProfile | int) -> None:
        self._node, self.topic = node, topic
        self._publisher = node.create_publisher(
            topic.message_type,
            topic.name,
            qos,
            qos_overriding_options=_overridden(node, topic.name, "publisher"),
        )
        self.name: str = self._publisher.topic_name
        node.handover.published.add(self.name)

    @property
    def wanted(self) -> bool:
        """Whether anyone listens, inside the process or outside."""
        subscribed = self._publisher.get_subscription_count() > 0
        return subscribed or self._node.handover.wanted(self.name)

    def send(self, value: T) -> None:
        """Publish a value, unless the node is inactive."""
        if not self._node.active:
            return
        if self._publisher.get_subscription_count():
            self._publisher.publish(self.topic.encode(value))
        self._node.handover.hand_over(self.name, value)


class Input(Generic[T]):
    """Calls back with each value of a topic, while the node is active and `when()` holds."""

    def __init__(
        self,
        node: "SuiteNode",
        topic: Topic[T],
        callback: Callable[[T], None],
        qos: QoSProfile,
        when: Callable[[], bool],
        monitored: bool,
    ) -> None:
        self._node, self.topic, self._callback = node, topic, callback
        self._qos, self._when, self.monitored = qos, when, monitored
        self._subscription: Subscription | None = None
        self._last_number = 0
        self.name: str = node.resolve_topic_name(topic.name)
        node.handover.receivers[self.name].append(self)

    @property
    def wanted(self) -> bool:
        """Whether the node wants this topic now."""
        return self._node.active and self._when()

    @property
    def local(self) -> bool:
        """Whether this process publishes the topic."""
        return self.name in self._node.handover.published

    def refresh(self) -> None:
        """Subscribe or unsubscribe, so that an unwanted topic costs nothing."""
        needed = not self.local and self.wanted
        if needed and self._subscription is None:
            # Humble passes no sequence numbers.
            numbered = self.monitored and hasattr(Subscription, "CallbackType")
            self._last_number = 0
            self._subscription = self._node.create_subscription(
                self.topic.message_type,
                self.topic.name,
                self._on_numbered_message if numbered else self._on_message,
                copy(self._qos),  # rclpy writes the overrides into it
                qos_overriding_options=_overridden(self._node, self.topic.name, "subscription"),
            )
        elif not needed and self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None

    def deliver(self, value: T) -> None:
        """Run the callback. What it raises is reported, and never reaches the sender."""
        with self._node.health.surviving(self.name):
            self._callback(value)
            if self.monitored:
                self._node.health.handled(getattr(value, "stamp_ns", 0))

    def _on_message(self, message: Message) -> None:
        if self.wanted:
            with self._node.health.surviving(self.name):
                self.deliver(self.topic.decode(message))

    def _on_numbered_message(self, message: Message, info: Any) -> None:
        number, last = info.get("publication_sequence_number") or 0, self._last_number
        self._last_number = number
        # Each publisher counts for itself, so a gap means a loss only when there is one.
        if 0 < last < number - 1 and self._node.count_publishers(self.name) == 1:
            self._node.health.dropped["overtaken or lost"] += number - last - 1
        self._on_message(message)
