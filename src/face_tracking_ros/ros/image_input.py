"""Receives images as robots send them, alone or joined to the heads that were found in them."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from sensor_msgs.msg import CompressedImage

from face_tracking_ros.geometry.arrays import Image
from face_tracking_ros.media.frame import Frame
from face_tracking_ros.messages.heads import Heads
from face_tracking_ros.ros.node import SuiteNode, always
from face_tracking_ros.ros.ports import NEWEST
from face_tracking_ros.ros.topics import HEADS, IMAGE

# A quarter of a second at 30 Hz, which is longer than the tracker's slowest frame.
_WAITING = 8


class ImageInput:
    """Takes `image_raw`, or `image_raw/compressed` when only that is published."""

    def __init__(
        self,
        node: SuiteNode,
        callback: Callable[[Frame], None],
        when: Callable[[], bool] = always,
        monitored: bool = True,
    ) -> None:
        self._node = node
        self.name: str = node.resolve_topic_name(IMAGE.name)
        """The base topic, after remapping."""
        self._compressed_name = self.name.removesuffix("/compressed") + "/compressed"
        self._compressed = self.name == self._compressed_name
        compressed = replace(IMAGE, name=self._compressed_name, message_type=CompressedImage)
        for topic, chosen in ((IMAGE, False), (compressed, True)):

            def wanted(chosen: bool = chosen) -> bool:
                return self._compressed == chosen and when()

            node.receive(topic, callback, qos=NEWEST, when=wanted, monitored=monitored)
        if not self._compressed:
            node.on_refresh(self._choose)

    @property
    def local(self) -> bool:
        """Whether the frames come from this process, and so bring their calibration."""
        return self.name in self._node.handover.published

    def _choose(self) -> None:
        # Never both: a driver compresses only while someone subscribes to the result.
        count = self._node.count_publishers
        self._compressed = not count(self.name) and count(self._compressed_name) > 0


class HeadsWithImages:
    """Calls back with each `head_poses` and the image that has its stamp."""

    def __init__(
        self,
        node: SuiteNode,
        callback: Callable[[Heads, Image], None],
        when: Callable[[], bool] = always,
    ) -> None:
        self._callback = callback
        self._frames: deque[Frame] = deque(maxlen=_WAITING)
        self._heads: deque[Heads] = deque(maxlen=_WAITING)
        self._health = node.health
        heads = node.receive(HEADS, self._on_heads, when=when)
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
