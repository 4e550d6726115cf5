"""The REP-155 bridge, which stands in for hri_face_detect and hri_emotion_recognizer."""

import random
import string
import time
from collections.abc import Callable
from functools import partial

from rclpy.publisher import PublisherEventCallbacks
from sensor_msgs.msg import Image as ImageMessage

from face_tracking_ros.errors import FaceTrackingError, SettingError
from face_tracking_ros.geometry.arrays import Floats, Image
from face_tracking_ros.geometry.warping import project
from face_tracking_ros.geometry.wfm import load_mesh
from face_tracking_ros.interaction.keypoints import LEFT_PUPIL, RIGHT_PUPIL, keypoint_weights
from face_tracking_ros.interaction.portraits import aligned, cropped, frontalized
from face_tracking_ros.messages import hri
from face_tracking_ros.messages.expressions import Expressions
from face_tracking_ros.messages.heads import Heads
from face_tracking_ros.messages.standard import Message, header_message
from face_tracking_ros.messages.textures import Textures
from face_tracking_ros.ros.expression_topics import EXPRESSIONS, TEXTURES
from face_tracking_ros.ros.image_bridge import to_image_message
from face_tracking_ros.ros.image_input import HeadsWithImages
from face_tracking_ros.ros.message_types import make
from face_tracking_ros.ros.node import SuiteNode
from face_tracking_ros.ros.tf import TransformSender
from face_tracking_ros.ros.topics import HEADS
from face_tracking_ros.settings.hri import HriSettings
from face_tracking_ros.tracking.face import Face

try:
    from hri_msgs import msg as hri_msgs
except ImportError as error:
    raise FaceTrackingError(
        "the REP-155 bridge needs the ROS package hri_msgs:"
        " install ros-$ROS_DISTRO-hri-msgs, or build it in your workspace"
    ) from error

_TYPES = {
    "roi": hri_msgs.NormalizedRegionOfInterest2D,
    "landmarks": hri_msgs.FacialLandmarks,
    "facs": hri_msgs.FacialActionUnits,
    "expression": hri_msgs.Expression,
    **dict.fromkeys(("cropped", "aligned", "frontalized"), ImageMessage),
}
# Other labels, such as `unknown` or a user's own, are not sent: ROS4HRI has no word for them.
_LABELS = {name.lower() for name in dir(hri_msgs.Expression) if name.isupper()}
# Topics outlast a brief loss of the face, since discovering new ones takes as long.
_GONE_S = 1.0
# Ids are letters, as a ROS name may not start with a digit. Eight do not repeat in years of use.
_ID_LETTERS = 8


class _Channel:
    """One face's id and topics."""

    def __init__(self, node: SuiteNode, namespace: str) -> None:
        self.name = "".join(random.choices(string.ascii_lowercase, k=_ID_LETTERS))
        self.seen_at, self.confidence = time.monotonic(), 0.0
        self.publishers = {
            topic: node.create_publisher(
                kind,
                f"{namespace}/{self.name}/{topic}",
                1,
                # Each default handler would be one more thing for the executor to wait on.
                event_callbacks=PublisherEventCallbacks(use_default_callbacks=False),
            )
            for topic, kind in _TYPES.items()
        }

    def wanted(self, topic: str) -> bool:
        return bool(self.publishers[topic].get_subscription_count())

    def send(self, topic: str, build: Callable[[], Message]) -> None:
        if self.wanted(topic):
            self.publishers[topic].publish(build())

    def show(self, topic: str, header: Message, draw: Callable[[], Image]) -> None:
        self.send(topic, lambda: to_image_message(header, draw()))


class HriNode(SuiteNode):
    """Gives each face a fresh id, its frames and its topics, and removes them when it leaves."""

    SETTINGS = (HriSettings,)

    def connect(self) -> None:
        self._channels: dict[int, _Channel] = {}
        self._listed = False
        self._transforms = TransformSender(self)
        self._namespace = self.settings[HriSettings].faces_namespace
        self._tracked = self.create_publisher(hri_msgs.IdsList, f"{self._namespace}/tracked", 1)
        self.receive(HEADS, self._on_heads)
        wanted = partial(self._wanted, "cropped", "aligned")
        HeadsWithImages(self, self._on_image, when=wanted, monitored=False)
        wanted = partial(self._wanted, "frontalized")
        self.receive(TEXTURES, self._on_textures, when=wanted, monitored=False)
        wanted = partial(self._wanted, "facs", "expression")
        self.receive(EXPRESSIONS, self._on_expressions, when=wanted, monitored=False)
        self.on_refresh(lambda: self._remove_unseen(time.monotonic() - _GONE_S))

    def configure(self) -> None:
        if self.settings[HriSettings].faces_namespace != self._namespace:
            raise SettingError("faces_namespace can be set only when the node starts")
        self._keypoints = keypoint_weights(load_mesh(self.settings[HriSettings].mesh))
        self._unit_names = load_mesh("").animation_names

    def deactivate(self) -> None:
        self._remove_unseen(time.monotonic())

    def _wanted(self, *topics: str) -> bool:
        return any(each.wanted(topic) for each in self._channels.values() for topic in topics)

    def _on_heads(self, heads: Heads) -> None:
        # To TF a stamp of zero means "the latest", so a transform cannot bear it.
        stamp_ns = heads.stamp_ns or self.get_clock().now().nanoseconds
        header = header_message(make, stamp_ns, heads.frame_id)
        transforms = []
        for face in heads.faces:
            if face.id not in self._channels:
                self._channels[face.id] = _Channel(self, self._namespace)
            channel = self._channels[face.id]
            channel.seen_at, channel.confidence = time.monotonic(), face.confidence
            transforms += hri.face_transforms(make, header, channel.name, face)
        self._transforms.send(transforms)
        self._list(header, [self._channels[face.id].name for face in heads.faces])
        for face in heads.faces:
            channel = self._channels[face.id]
            channel.send("roi", partial(hri.roi_message, make, header, face, heads.camera))
            channel.send("landmarks", partial(self._landmarks, header, face, heads))

    def _on_image(self, heads: Heads, image: Image) -> None:
        header = header_message(make, heads.stamp_ns, heads.frame_id)
        for face in heads.faces:
            if channel := self._channels.get(face.id):
                channel.show("cropped", header, partial(cropped, image, face.box))
                channel.show("aligned", header, partial(self._aligned, image, face, heads))

    def _on_textures(self, found: Textures) -> None:
        header = header_message(make, found.stamp_ns, found.frame_id)
        for each in found.textures:
            if channel := self._channels.get(each.face_id):
                channel.show("frontalized", header, partial(frontalized, each.image))

    def _on_expressions(self, found: Expressions) -> None:
        header = header_message(make, found.stamp_ns, found.frame_id)
        for each in found.expressions:
            if channel := self._channels.get(each.face_id):
                units = dict(zip(self._unit_names, each.action_units.tolist(), strict=True))
                confidence = 0.0 if each.reason else channel.confidence
                channel.send("facs", partial(hri.facs_message, make, header, units, confidence))
                if each.label in _LABELS:
                    fields = (make, header, each.label, float(each.probability))
                    channel.send("expression", partial(hri.expression_message, *fields))

    def _landmarks(self, header: Message, face: Face, heads: Heads) -> Message:
        pixels = self._points(face, heads)
        return hri.landmarks_message(make, header, pixels, face.confidence, heads.camera)

    def _aligned(self, image: Image, face: Face, heads: Heads) -> Image:
        return aligned(image, face.box, *self._points(face, heads)[[RIGHT_PUPIL, LEFT_PUPIL]])

    def _points(self, face: Face, heads: Heads) -> Floats:
        if len(face.vertices) != self._keypoints.shape[1]:
            raise SettingError("the heads have another mesh: give this node the tracker's `mesh`")
        return project(self._keypoints @ face.vertices, face.camera_from_head, heads.camera)

    def _list(self, header: Message, names: list[str]) -> None:
        self._listed = bool(names)
        self._tracked.publish(hri_msgs.IdsList(header=header, ids=names))

    def _remove_unseen(self, since: float) -> None:
        for face_id in [key for key, each in self._channels.items() if each.seen_at <= since]:
            for publisher in self._channels.pop(face_id).publishers.values():
                self.destroy_publisher(publisher)
        if self._listed and not self._channels:  # the camera has stopped with someone in view
            self._list(header_message(make, self.get_clock().now().nanoseconds, ""), [])
