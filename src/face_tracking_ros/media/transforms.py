"""A tree of frames over time, for bags and for machines without tf2_ros."""

import math
from bisect import bisect_left
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from face_tracking_ros.errors import InputError
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.media.frame import NS_PER_S
from face_tracking_ros.media.image_messages import stamp_ns

HISTORY_NS = 10 * NS_PER_S
"""As long as tf2 remembers."""

_MOST_SAMPLES = 20_000  # Bounds the history of a publisher whose stamps barely advance.
_IDENTITY = Pose(np.eye(3), np.zeros(3))

_Sample = tuple[float, ...]
"""A translation and a quaternion."""


class TransformError(InputError):
    """Two frames are not connected, or not at that time."""


@dataclass
class _Link:
    parent: str
    static: bool
    stamps_ns: list[int] = field(default_factory=list)
    samples: list[_Sample] = field(default_factory=list)

    def add(self, at_ns: int, sample: _Sample) -> None:
        if self.static or (self.stamps_ns and at_ns < self.stamps_ns[-1] - HISTORY_NS):
            self.stamps_ns, self.samples = [], []
        place = bisect_left(self.stamps_ns, at_ns)
        after = place + (self.stamps_ns[place : place + 1] == [at_ns])
        self.stamps_ns[place:after], self.samples[place:after] = [at_ns], [sample]
        # One older sample stays, to interpolate from.
        old = bisect_left(self.stamps_ns, self.stamps_ns[-1] - HISTORY_NS) - 1
        old = max(old, len(self.samples) - _MOST_SAMPLES, 0)
        del self.stamps_ns[:old], self.samples[:old]

    def parent_from_child(self, at_ns: int | None) -> Pose | None:
        if self.static or at_ns is None:
            return Pose.from_quaternion(self.samples[-1][3:], self.samples[-1][:3])
        if not self.stamps_ns[0] <= at_ns <= self.stamps_ns[-1]:
            return None
        after = bisect_left(self.stamps_ns, at_ns)
        before = max(after - 1, 0)
        span_ns = self.stamps_ns[after] - self.stamps_ns[before]
        share = (at_ns - self.stamps_ns[before]) / span_ns if span_ns else 0.0
        return _between(self.samples[before], self.samples[after], share)


class TransformTree:
    """Interpolates as tf2 does, and like it never extrapolates."""

    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}

    @property
    def frames(self) -> list[str]:
        """The names seen so far, in order."""
        return sorted({*self._links, *(link.parent for link in self._links.values())})

    def add(self, message: Any, static: bool = False) -> None:
        """Take in a tf2_msgs/TFMessage. Transforms that are not valid are left out."""
        for stamped in message.transforms:
            # ROS 1 allowed a leading slash.
            parent, child = stamped.header.frame_id.lstrip("/"), stamped.child_frame_id.lstrip("/")
            move, turn = stamped.transform.translation, stamped.transform.rotation
            sample = (move.x, move.y, move.z, turn.x, turn.y, turn.z, turn.w)
            if parent == child or not any(sample[3:]) or not math.isfinite(sum(sample)):
                continue
            link = self._links.get(child)
            if link is None or (link.parent, link.static) != (parent, static):
                link = self._links[child] = _Link(parent, static)
            link.add(stamp_ns(stamped.header), sample)

    def forget_motion(self) -> None:
        """Drop all but the static transforms, as is needed when time jumps back."""
        self._links = {child: link for child, link in self._links.items() if link.static}

    def lookup(self, target: str, source: str, at_ns: int | None) -> Pose:
        """Return `target_from_source` at a time, or the latest there is for None."""
        from_source, from_target = self._ancestry(source), self._ancestry(target)
        shared = next((frame for frame in from_source if frame in from_target), None)
        if shared is None:
            raise TransformError(f"no transform connects {source!r} to {target!r}")
        shared_from_source = self._chain(from_source[: from_source.index(shared)], at_ns)
        shared_from_target = self._chain(from_target[: from_target.index(shared)], at_ns)
        return shared_from_target.inverse() @ shared_from_source

    def _ancestry(self, frame: str) -> list[str]:
        frames = [frame.lstrip("/")]
        while (link := self._links.get(frames[-1])) and link.parent not in frames:
            frames.append(link.parent)
        return frames

    def _chain(self, children: list[str], at_ns: int | None) -> Pose:
        pose = _IDENTITY
        for child in children:
            step = self._links[child].parent_from_child(at_ns)
            if step is None:
                raise TransformError(f"the transform of {child!r} is not known at the image's time")
            pose = step @ pose
        return pose


def _between(first: _Sample, second: _Sample, share: float) -> Pose:
    start, end = (np.array(sample[3:]) / math.hypot(*sample[3:]) for sample in (first, second))
    cosine = float(start @ end)
    angle = math.acos(min(abs(cosine), 1.0)) or 1e-9
    turn = math.sin((1 - share) * angle) * start
    turn += math.copysign(math.sin(share * angle), cosine) * end
    move = [a + share * (b - a) for a, b in zip(first[:3], second[:3], strict=True)]
    return Pose.from_quaternion(turn.tolist(), move)
