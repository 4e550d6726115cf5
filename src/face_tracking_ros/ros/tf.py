"""TF: through tf2_ros where the ROS distribution has it, and otherwise straight on /tf."""

from collections.abc import Callable
from functools import partial

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.time import Time
from tf2_msgs.msg import TFMessage

from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.media.image_messages import stamp_ns
from face_tracking_ros.media.transforms import TransformError, TransformTree
from face_tracking_ros.messages.standard import Message, pose_from
from face_tracking_ros.ros.node import SuiteNode, always
from face_tracking_ros.ros.ports import Topic

try:
    import tf2_ros
except ImportError:
    tf2_ros = None

# tf2_ros's own depth.
_DEPTH = 100
# A step back that is longer than this is a jump of the clock, not a late message.
_JUMP_NS = 10**9


class TransformSender:
    """Broadcasts transforms."""

    def __init__(self, node: SuiteNode) -> None:
        self._node = node
        if tf2_ros:
            self._send = tf2_ros.TransformBroadcaster(node).sendTransform
        else:
            publisher = node.create_publisher(TFMessage, "/tf", _DEPTH)
            self._send = lambda transforms: publisher.publish(TFMessage(transforms=transforms))

    def send(self, transforms: list[Message]) -> None:
        """Send geometry_msgs/TransformStamped messages, if there are any."""
        if transforms and self._node.active:
            self._send(transforms)


class TransformLookup:
    """Listens to /tf and /tf_static while the node is active and `when()` holds."""

    def __init__(self, node: SuiteNode, when: Callable[[], bool] = always) -> None:
        self._store: TransformTree | _Tf2Store = _Tf2Store() if tf2_ros else TransformTree()
        self._newest_ns: dict[str, int] = {}
        self._on_transforms: list[Callable[[], None]] = []
        moving = QoSProfile(depth=_DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT)
        latched = QoSProfile(depth=_DEPTH, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        for name, qos, static in (("/tf", moving, False), ("/tf_static", latched, True)):
            add = partial(self._add, static=static)
            node.receive(Topic(name, TFMessage), add, qos=qos, when=when, monitored=False)

    def lookup(self, target: str, source: str, at_ns: int) -> Pose:
        """Return `target_from_source` at a stamp (0 is the latest), or raise TransformError.

        It never waits: to try again when more has arrived, use `on_transforms`.
        """
        return self._store.lookup(target, source, at_ns or None)

    def on_transforms(self, callback: Callable[[], None]) -> None:
        """Call back after each message of transforms."""
        self._on_transforms.append(callback)

    def _add(self, message: Message, static: bool) -> None:
        for transform in () if static else message.transforms:
            child, at_ns = transform.child_frame_id, stamp_ns(transform.header)
            if at_ns < self._newest_ns.get(child, at_ns) - _JUMP_NS:
                self._store.forget_motion()
                self._newest_ns.clear()
            self._newest_ns[child] = at_ns
        self._store.add(message, static=static)
        for callback in self._on_transforms:
            callback()


class _Tf2Store:
    """tf2's buffer, with the interface of TransformTree."""

    def __init__(self) -> None:
        self._buffer = tf2_ros.Buffer()

    def add(self, message: Message, static: bool) -> None:
        insert = self._buffer.set_transform_static if static else self._buffer.set_transform
        for transform in message.transforms:
            insert(transform, "unknown")

    def forget_motion(self) -> None:
        self._buffer.clear()  # static transforms stay

    def lookup(self, target: str, source: str, at_ns: int | None) -> Pose:
        try:
            found = self._buffer.lookup_transform_core(target, source, Time(nanoseconds=at_ns or 0))
        except tf2_ros.TransformException as error:
            raise TransformError(str(error)) from error
        return pose_from(found.transform.translation, found.transform.rotation)
