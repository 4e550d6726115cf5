"""The frames of one camera in a bag."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from face_tracking_ros.errors import InputError
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.media.bags.bag import Bag, deserialize
from face_tracking_ros.media.bags.storage import Record, Topic
from face_tracking_ros.media.calibration import camera_from_info, info_topic, is_rectified
from face_tracking_ros.media.frame import NS_PER_S, FrameError
from face_tracking_ros.media.image_messages import decode_image, is_depth, stamp_ns
from face_tracking_ros.media.source import Entry, Recording

_IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
_FRAMES_FOR_RATE = 9
_EARLY_INFOS = 100  # A camera that is uncalibrated for this long is not searched to its end.


class BagImages(Recording):
    """Each frame has its header's stamp and frame_id, and the camera_info last recorded."""

    def __init__(self, path: Path, topic: str = "") -> None:
        super().__init__(str(path), "bag")
        self.bag = Bag(path, self.note)
        try:
            self._images = self._choose_images(topic)
            self._infos = self._choose_infos()
            self.topic, self.count = self._images.name, self.bag.topics[self._images]
            self._measure_rate()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Delete any temporary files."""
        self.bag.close()

    def _choose_images(self, asked: str) -> Topic:
        topics = sorted(topic for topic in self.bag.topics if topic.type in _IMAGE_TYPES)
        if not topics:
            raise InputError("; ".join([f"{self.name} has no image messages", *self.notes]))
        if asked:
            for name in (asked.strip("/"), f"{asked.strip('/')}/compressed"):
                if named := [topic for topic in topics if topic.name.strip("/") == name]:
                    return named[0]
            raise InputError(f"{self.name} has no images on {asked}, only {self._list(topics)}")
        if len(topics) > 1:
            topics = [topic for topic in topics if not self._holds_depth(topic)] or topics
        if len(topics) > 1:
            raise InputError(
                f"{self.name} has several image topics; choose with --topic: {self._list(topics)}"
            )
        return topics[0]

    def _list(self, topics: list[Topic]) -> str:
        return ", ".join(f"{topic.name} ({self.bag.topics[topic]} frames)" for topic in topics)

    def _holds_depth(self, topic: Topic) -> bool:
        try:
            return is_depth(deserialize(next(self.bag.records([topic]))))
        except (FrameError, StopIteration):
            return False

    def _choose_infos(self) -> list[Topic]:
        infos = [topic for topic in self.bag.topics if topic.type == _CAMERA_INFO]
        beside = info_topic(self._images.name).strip("/")
        if named := [topic for topic in infos if topic.name.strip("/") == beside]:
            return named
        # Under another name it may be another camera's, unless the frames agree.
        frame_id = self._first_frame_id(self._images)
        taken = [info_topic(each.name) for each in self.bag.topics if each.type in _IMAGE_TYPES]
        alone = len(infos) == len(taken) == 1
        matching = [
            topic
            for topic in infos
            if alone or (topic.name not in taken and frame_id == self._first_frame_id(topic) != "")
        ]
        if infos and len(matching) != 1:
            names = ", ".join(topic.name for topic in infos)
            self.note(f"no camera_info is clearly that of {self._images.name}: {names} not used")
        return matching if len(matching) == 1 else []

    def _first_frame_id(self, topic: Topic) -> str | None:
        try:
            return str(deserialize(next(self.bag.records([topic]))).header.frame_id)
        except (FrameError, StopIteration):
            return None

    def _measure_rate(self) -> None:
        records = islice(self.bag.records([self._images]), _FRAMES_FOR_RATE)
        times = [record.logged_ns for record in records]
        if times and times[-1] > times[0]:
            self.fps = min(max((len(times) - 1) * NS_PER_S / (times[-1] - times[0]), 0.1), 1000)

    def _camera(self, record: Record) -> Camera | None:
        try:
            return camera_from_info(deserialize(record), is_rectified(self.topic))
        except InputError as error:
            self.note(f"{record.topic.name} was not used: {error}")
            return None

    def _first_camera(self) -> Camera | None:
        """The first camera_info often follows the first images, and holds for them too."""
        early = islice(self.bag.records(self._infos), _EARLY_INFOS)
        return next(filter(None, map(self._camera, early)), None)

    def _entries(self) -> Iterator[Entry]:
        camera, seen = self._first_camera(), 0
        for record in self.bag.records([self._images, *self._infos]):
            if record.topic != self._images:
                camera = self._camera(record) or camera
                continue
            seen += 1
            try:
                message = deserialize(record)
            except FrameError as error:
                yield Entry(record.logged_ns, error, logged_ns=record.logged_ns)
                continue
            stamp, frame_id = stamp_ns(message.header), message.header.frame_id
            # Simulated time may well start at zero, but only once.
            stamp = stamp or (record.logged_ns if seen > 1 or self._unstamped() else 0)
            yield Entry(stamp, partial(decode_image, message), frame_id, camera, record.logged_ns)
        self.missing = max(self.bag.topics[self._images] - seen, 0)

    def _unstamped(self) -> bool:
        """Whether the second image has no stamp, like the first."""
        records = self.bag.records([self._images])
        try:
            next(records)
            return not stamp_ns(deserialize(next(records)).header)
        except (FrameError, StopIteration):
            return True
