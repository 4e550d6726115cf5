"""Receives `camera_info`, whether it comes with every image or was latched once."""

from collections.abc import Callable

from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CameraInfo

from face_tracking_ros.errors import InputError
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.media.calibration import camera_from_info, info_topic, is_rectified
from face_tracking_ros.messages.standard import Message
from face_tracking_ros.ros.node import SuiteNode
from face_tracking_ros.ros.ports import NEWEST, Topic

_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class CalibrationInput:
    """Keeps the newest calibration of an image topic."""

    def __init__(self, node: SuiteNode, image_topic: str, when: Callable[[], bool]) -> None:
        self.camera: Camera | None = None
        self._node, self._when, self._rectified = node, when, is_rectified(image_topic)
        self._name: str = node.resolve_topic_name("camera_info")
        if self._name == node.resolve_topic_name("camera_info", only_expand=True):
            # As with image_transport, it follows a remapped image unless it is remapped itself.
            self._name = info_topic(image_topic)
        topic: Topic[Message] = Topic(self._name, CameraInfo)
        node.receive(topic, self._on_info, qos=NEWEST, when=when, monitored=False)
        # No one QoS takes both kinds, and a needless latched subscription makes the driver warn.
        node.receive(topic, self._on_info, qos=_LATCHED, when=self._is_latched, monitored=False)

    def _is_latched(self) -> bool:
        publishers = self._node.get_publishers_info_by_topic(self._name) if self._when() else ()
        return any(each.qos_profile.durability == _LATCHED.durability for each in publishers)

    def _on_info(self, message: Message) -> None:
        try:
            self.camera = camera_from_info(message, self._rectified)
        except InputError as error:
            self._node.health.warn(f"ignoring {self._name}: {error}")
