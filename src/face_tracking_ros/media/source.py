"""What every source of frames offers, and what all recordings share."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from face_tracking_ros.errors import InputError
from face_tracking_ros.geometry.arrays import Image
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.media.frame import NS_PER_S, Frame, FrameError, Skipped

DEFAULT_FPS = 30.0

# Stamps that gain this much on the recorder's clock in one frame were set, not counted.
_CLOCK_STEP_NS = 10 * NS_PER_S

S = TypeVar("S", bound="Source")


class Source(ABC):
    """Frames in order. Close it, or use it in a `with`."""

    live = False
    """Whether frames come at their own pace."""

    def __init__(self, name: str, kind: str) -> None:
        self.name = name
        self.kind = kind
        self.fps = DEFAULT_FPS
        self.count: int | None = None
        self.notes: list[str] = []
        """What the user should know, such as where a damaged file ended."""

    @abstractmethod
    def __iter__(self) -> Iterator[Frame | Skipped]: ...

    def close(self) -> None:  # noqa: B027
        """Let go of files and devices."""

    def note(self, text: str) -> None:
        """Add to the notes, once."""
        if text not in self.notes:
            self.notes.append(text)

    def __enter__(self: S) -> S:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@dataclass(frozen=True)
class Entry:
    """A frame that is not decoded yet, so that passing over it is cheap."""

    stamp_ns: int
    image: Callable[[], Image] | FrameError
    frame_id: str = ""
    camera: Camera | None = None
    logged_ns: int | None = None
    file: str = ""

    def decoded(self, index: int, elapsed_s: float = 0.0) -> Frame | Skipped:
        """Return the frame, or why there is none."""
        try:
            if isinstance(self.image, FrameError):
                raise self.image
            image = self.image()
        except FrameError as error:
            return Skipped(index, self.stamp_ns, error.cause, str(error))
        origin = self.frame_id, self.camera, self.logged_ns
        return Frame(image, self.stamp_ns, index, *origin, elapsed_s, self.file)

    def ns_since(self, earlier: "Entry") -> int:
        """Return the time between two entries, by the recorder's clock where stamps jump."""
        stamped = self.stamp_ns - earlier.stamp_ns
        if self.logged_ns is None or earlier.logged_ns is None:
            return max(stamped, 0)
        logged = max(self.logged_ns - earlier.logged_ns, 0)
        return stamped if 0 < stamped < logged + _CLOCK_STEP_NS else logged


class Recording(Source):
    """A source that ends, and that can be read again."""

    missing = 0
    """Frames that the file says it holds, but that a whole reading did not come to."""

    @abstractmethod
    def _entries(self) -> Iterator[Entry]: ...

    def __iter__(self) -> Iterator[Frame | Skipped]:
        return self.read()

    def read(self, start_s: float = 0.0, end_s: float = math.inf) -> Iterator[Frame | Skipped]:
        """Yield the frames from `start_s` up to `end_s`, in seconds after the first frame."""
        elapsed_ns, previous, first_fault, any_frame = 0, None, "", False
        for index, entry in enumerate(self._entries()):
            elapsed_ns += entry.ns_since(previous or entry)
            previous, elapsed_s = entry, elapsed_ns / NS_PER_S
            if elapsed_s >= end_s:
                break
            if elapsed_s >= start_s:
                item = entry.decoded(index, elapsed_s)
                if isinstance(item, Frame):
                    any_frame = True
                else:
                    first_fault = first_fault or item.detail
                yield item
        if any_frame:
            return
        if first_fault:
            raise InputError(f"no frame of {self.name} can be decoded: {first_fault}")
        if previous is None:
            raise InputError("; ".join([f"{self.name} holds no frames", *self.notes]))
        raise InputError(
            f"{self.name} has no frame from {start_s:g} s to {min(end_s, elapsed_s):g} s;"
            " times count from its first frame"
            if elapsed_s >= start_s
            else f"{self.name} ends at {elapsed_s:.2f} s, before the start at {start_s:g} s"
        )
