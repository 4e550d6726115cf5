"""Receives images as robots send them, alone or joined to the heads that were found in them."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product

from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage

from face_tracking_ros.geometry.arrays import Image
from face_tracking_ros.media.frame import Frame
from face_tracking_ros.messages.heads import Heads
from face_tracking_ros.ros.node import SuiteNode, always
from face_tracking_ros.ros.ports import NEWEST
from face_tracking_ros.ros.topics import HEADS, IMAGE

# A quarter of a second at 30 Hz, which is longer than the tracker's slowest frame.
_WAITING = 8
_NEWEST_RELIABLY = QoSProfile(depth=1, reliability=ReliabilityPolicy.RELIABLE)


class ImageInput:
    """Takes `image_raw`, or `image_raw/compressed` when only that is published.

    It starts as best effort, which matches any publisher, and turns reliable when the publishers
    are: with DDS's default buffers, best effort loses half of a camera's images.
    """

    def __init__(
        self,
        node: SuiteNode,
        callback: Callable[[Frame], None],
        when: Callable[[], bool] = always,
        monitored: bool = True,
    ) -> None:
        self._node, self._callback, self._when = node, callback, when
        self.name: str = node.resolve_topic_name(IMAGE.name)
        """The base topic, after remapping."""
        self._compressed_name = self.name.removesuffix("/compressed") + "/compressed"
        self._compressed = self.name == self._compressed_name
        self._reliable_offered = self._reliable_flowing = False
        self._last_stamp_ns: int | None = None
        compressed_topic = replace(IMAGE, name=self._compressed_name, message_type=CompressedImage)
        for compressed, reliable in product((False, True), repeat=2):
            node.receive(
                compressed_topic if compressed else IMAGE,
                partial(self._on_frame, reliable),
                qos=_NEWEST_RELIABLY if reliable else NEWEST,
                when=partial(self._wanted, compressed, reliable),
                monitored=monitored,
            )
        node.on_refresh(self._choose)

    @property
    def local(self) -> bool:
        """Whether the frames come from this process, and so bring their calibration."""
        return self.name in self._node.handover.published

    def _wanted(self, compressed: bool, reliable: bool) -> bool:
        # Best effort stays until the first reliable image, so that none is lost in the change.
        suits = self._reliable_offered if reliable else not self._reliable_flowing
        return suits and compressed == self._compressed and self._when()

    def _choose(self) -> None:
        if self.local or not self._when():
            self._reliable_offered = self._reliable_flowing = False
            return
        publishers_of = self._node.get_publishers_info_by_topic
        raw = publishers_of(self.name) if self.name != self._compressed_name else []
        # Never both: a driver compresses only while someone subscribes to the result.
        publishers = raw or publishers_of(self._compressed_name)
        self._compressed = self.name == self._compressed_name or bool(publishers and not raw)
        kinds = {each.qos_profile.reliability for each in publishers}
        self._reliable_offered = kinds == {ReliabilityPolicy.RELIABLE}
        self._reliable_flowing &= self._reliable_offered

    def _on_frame(self, reliable: bool, frame: Frame) -> None:
        came_twice = reliable != self._reliable_flowing and frame.stamp_ns == self._last_stamp_ns
        self._reliable_flowing, self._last_stamp_ns = reliable, frame.stamp_ns
        if not came_twice:
            self._callback(frame)


class HeadsWithImages:
    """Calls back with each `head_poses` and the image that has its stamp."""

    def __init__(
        self,
        node: SuiteNode,
        callback: Callable[[Heads, Image], None],
        when: Callable[[], bool] = always,
        monitored: bool = True,
    ) -> None:
        self._callback = callback
        self._frames: deque[Frame] = deque(maxlen=_WAITING)
        self._heads: deque[Heads] = deque(maxlen=_WAITING)
        self._health = node.health
        heads = node.receive(HEADS, self._on_heads, when=when, monitored=monitored)
        # Heads from this process bring their image with them.
        ImageInput(node, self._on_frame, lambda: not heads.local and when(), monitored=False)

    def _on_heads(self, heads: Heads) -> None:
        if heads.image is not None:
            self._callback(heads, heads.image)
            return
        if len(self._heads) == _WAITING:
            self._health.dropped["no image with its stamp"] += 1
        self._heads.append(heads)
        self._join()

    def _on_frame(self, frame: Frame) -> None:
        self._frames.append(frame)
        self._join()

    def _join(self) -> None:
        # Newest first, for cameras that repeat a stamp. Whatever is older will never be joined.
        for heads in reversed(self._heads):
            for frame in reversed(self._frames):
                if frame.stamp_ns == heads.stamp_ns:
                    while self._heads.popleft() is not heads:
                        self._health.dropped["no image with its stamp"] += 1
                    while self._frames.popleft() is not frame:
                        pass
                    self._callback(heads, frame.image)
                    return
