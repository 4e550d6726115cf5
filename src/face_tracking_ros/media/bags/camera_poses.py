"""Where the camera was, by the /tf and /tf_static of its bag."""

from contextlib import suppress

from face_tracking_ros.errors import InputError
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.media.bags.bag import OLD_TF_MESSAGE, TF_MESSAGE, Bag, deserialize
from face_tracking_ros.media.bags.storage import Record
from face_tracking_ros.media.frame import NS_PER_S, Frame, FrameError
from face_tracking_ros.media.transforms import HISTORY_NS, TransformError, TransformTree

# A slow publisher's transform is recorded seconds after the image that needs it.
_LOOK_AHEAD_NS = HISTORY_NS // 2
_JUMP_BACK_NS = NS_PER_S // 2  # More than images are ever out of order.


class CameraPoses:
    """Reads transforms beside the images, only as far ahead as each image needs."""

    def __init__(self, bag: Bag, target: str) -> None:
        self.target = target.lstrip("/")
        self._tree = TransformTree()
        topics = [topic for topic in bag.topics if topic.type in (TF_MESSAGE, OLD_TF_MESSAGE)]
        static = [topic for topic in topics if topic.name.endswith("tf_static")]
        for record in bag.records(static):
            self._add(record, static=True)
        self._records = bag.records([topic for topic in topics if topic not in static])
        self._next = next(self._records, None)
        self._last_stamp_ns = 0
        self._bag, self._topics, self._names_checked = bag, topics, False

    def target_from_camera(self, frame: Frame) -> Pose:
        """Return the transform at a frame's stamp. Frames must come in the bag's order."""
        logged_ns = frame.logged_ns or 0
        if frame.stamp_ns < self._last_stamp_ns - _JUMP_BACK_NS:
            self._tree.forget_motion()
        self._last_stamp_ns = frame.stamp_ns
        while self._next and self._next.logged_ns <= logged_ns:
            self._advance(self._next)
        while True:
            try:
                return self._tree.lookup(self.target, frame.frame_id, frame.stamp_ns)
            except TransformError:
                if not self._next or self._next.logged_ns > logged_ns + _LOOK_AHEAD_NS:
                    if not self._names_checked:
                        self._check_names(frame.frame_id)
                        self._names_checked = True
                    raise
                self._advance(self._next)

    def _check_names(self, camera_frame: str) -> None:
        """Refuse a misspelt frame now, rather than after tracking the whole bag."""
        if not self._topics:
            raise InputError(f"--frame {self.target} needs /tf or /tf_static in the bag")
        if not camera_frame:
            raise InputError(f"--frame {self.target} needs images that have a frame_id")
        wanted, names = {self.target, camera_frame.lstrip("/")}, TransformTree()
        for record in self._bag.records(self._topics):
            with suppress(FrameError):
                names.add(deserialize(record), static=True)
            if wanted.issubset(names.frames):
                return
        absent = " or ".join(sorted(wanted.difference(names.frames)))
        raise InputError(f"the bag's transforms have no {absent}, only {', '.join(names.frames)}")

    def _advance(self, record: Record) -> None:
        self._add(record, static=False)
        self._next = next(self._records, None)

    def _add(self, record: Record, static: bool) -> None:
        with suppress(FrameError):  # Its neighbours bridge a damaged message.
            self._tree.add(deserialize(record), static)
