"""One image of a source, and the clock that the core is given."""

from dataclasses import dataclass

from face_tracking_ros.errors import InputError
from face_tracking_ros.geometry.arrays import Image
from face_tracking_ros.geometry.camera import MAX_SIDE_PX, Camera

NS_PER_S = 1_000_000_000


@dataclass(frozen=True, eq=False)
class Frame:
    """An image, with when and by what it was taken."""

    image: Image
    """May be a read-only view of a message."""
    stamp_ns: int
    index: int = 0
    """Its place in the source, from 0. Skipped frames count."""
    frame_id: str = ""
    camera: Camera | None = None
    logged_ns: int | None = None
    """When a bag recorded it."""
    elapsed_s: float = 0.0
    """Since a recording's first frame. It never runs back, whatever the stamps do."""
    file: str = ""
    """The name of a photo in its folder."""

    @property
    def stamp_s(self) -> float:
        """The stamp in seconds."""
        return self.stamp_ns / NS_PER_S


@dataclass(frozen=True)
class Skipped:
    """A frame that gave no image."""

    index: int
    stamp_ns: int
    cause: str
    """A few words, the same for every frame with this kind of fault."""
    detail: str


class FrameError(InputError):
    """One image cannot be used. Those after it may be fine."""

    def __init__(self, detail: str, cause: str = "corrupt image") -> None:
        super().__init__(detail)
        self.cause = cause


def check_size(width: int, height: int) -> None:
    """Refuse an image that is empty or too large, before memory is spent on it."""
    if width <= 0 or height <= 0:
        raise FrameError(f"the image is empty ({width}x{height})", "empty image")
    if max(width, height) > MAX_SIDE_PX:
        raise FrameError(
            f"the image is {width}x{height}, over the limit of {MAX_SIDE_PX} pixels a side",
            "image too large",
        )


class Stopwatch:
    """Counts from the first stamp, so that results do not depend on the date.

    As floats, seconds since 1970 are rounded to 0.2 microseconds.
    """

    def __init__(self) -> None:
        self._first_ns: int | None = None

    def seconds(self, stamp_ns: int) -> float:
        """Return the time since the first stamp that was given."""
        if self._first_ns is None:
            self._first_ns = stamp_ns
        return (stamp_ns - self._first_ns) / NS_PER_S
