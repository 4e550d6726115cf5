"""One way to open a camera, a stream or any kind of recording."""

import os

from face_tracking_ros.errors import InputError
from face_tracking_ros.media.kinds import local_path, redact, refuse_live, source_kind
from face_tracking_ros.media.source import DEFAULT_FPS, Recording, Source

__all__ = ["open_recording", "open_source", "redact", "source_kind"]

# Each kind is imported when it is opened: together their libraries take a third of a second.


def open_source(
    source: str | os.PathLike[str],
    topic: str = "",
    fps: float = 0.0,
    size: tuple[int, int] = (0, 0),
    timeout_s: float = 5.0,
) -> Source:
    """Open a device, stream URL, video, photo, folder of images or bag.

    `topic` chooses among a bag's images. `fps` is the rate of a folder, or the rate asked of a
    device, as `size` is; zero leaves the choice to the source. A device or stream that gives
    nothing for `timeout_s` raises InputError, and can be opened anew.
    """
    kind = source_kind(source)
    if kind == "device":
        from face_tracking_ros.media.device import Device

        return Device(os.fspath(source), size, fps, timeout_s)
    if kind == "stream":
        from face_tracking_ros.media.stream import Stream

        return Stream(os.fspath(source), timeout_s)
    return open_recording(source, topic, fps)


def open_recording(
    source: str | os.PathLike[str], topic: str = "", fps: float = 0.0, stills: bool = False
) -> Recording:
    """Open a video, photo, folder or bag. With `stills`, a folder is read in plain name order."""
    kind, path = source_kind(source), local_path(source)
    refuse_live(source)
    if not os.fspath(source) or not os.path.exists(path):
        raise InputError(f"{redact(os.fspath(source)) or 'the source'} does not exist")
    if not os.access(path, os.R_OK):
        raise InputError(f"{path} cannot be read: permission denied")
    if not path.is_dir() and not path.stat().st_size:
        raise InputError(f"{path} is empty")
    if kind == "bag":
        from face_tracking_ros.media.bags.images import BagImages

        return BagImages(path, topic)
    if kind == "video":
        from face_tracking_ros.media.video import Video

        return Video(path)
    from face_tracking_ros.media.photos import Photos

    return Photos(path, fps or DEFAULT_FPS, stills)
