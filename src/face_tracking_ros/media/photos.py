"""Compressed images: in memory, in a file and in a folder."""

import io
import os
import re
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import PIL.Image

from face_tracking_ros.errors import InputError
from face_tracking_ros.geometry.arrays import Image
from face_tracking_ros.geometry.camera import MAX_SIDE_PX
from face_tracking_ros.media.frame import NS_PER_S, FrameError, check_size
from face_tracking_ros.media.kinds import PHOTO_SUFFIXES, visible_entries
from face_tracking_ros.media.pixels import to_8_bits
from face_tracking_ros.media.source import Entry, Recording

_FORMATS = ("PNG", "BMP", "PPM", "TIFF", "WEBP")
_JPEG_START, _JPEG_END = b"\xff\xd8", b"\xff\xd9"
_JPEG_SEGMENT = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])(..)", re.DOTALL)
_START_OF_FRAME = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}

# Pillow only reads headers here, and check_size refuses all that it would warn of.
warnings.filterwarnings("ignore", category=PIL.Image.DecompressionBombWarning)


def decompress(data: bytes, upright: bool) -> Image:
    """Decode a JPEG, PNG or the like. With `upright`, turn it as its EXIF data says."""
    if not data:
        raise FrameError("the image is empty (0 bytes)", "empty image")
    # A few bytes can claim gigapixels, and OpenCV cannot be asked before it decodes.
    check_size(*(_jpeg_size(data) if data.startswith(_JPEG_START) else _other_size(data)))
    flags = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH
    try:
        image = cv2.imdecode(
            np.frombuffer(data, np.uint8),
            flags if upright else flags | cv2.IMREAD_IGNORE_ORIENTATION,
        )
    except cv2.error:
        image = None
    if image is None:
        raise FrameError("the image is damaged or cut short")
    return to_8_bits(image)


def _jpeg_size(data: bytes) -> tuple[int, int]:
    """Pillow would parse every table, in Python, for each frame of a camera."""
    offset = 0
    while segment := _JPEG_SEGMENT.search(data, offset):
        offset = segment.end()
        if segment[1][0] in _START_OF_FRAME:
            if data.rfind(_JPEG_END, offset) < 0:  # OpenCV 4 would paint the missing part grey.
                break
            height, width = (
                int.from_bytes(data[at : at + 2], "big") for at in (offset + 1, offset + 3)
            )
            return width, height
        offset += max(int.from_bytes(segment[2], "big") - 2, 0)
    raise FrameError("the JPEG image is damaged or cut short")


def _other_size(data: bytes) -> tuple[int, int]:
    try:
        return PIL.Image.open(io.BytesIO(data), formats=_FORMATS).size
    except PIL.Image.DecompressionBombError:
        detail = f"the image is over the limit of {MAX_SIDE_PX} pixels a side"
        raise FrameError(detail, "image too large") from None
    except (OSError, ValueError):
        raise FrameError("the data is not a JPEG, PNG, BMP, PNM, TIFF or WebP image") from None


def read_photo(path: str | os.PathLike[str]) -> Image:
    """Return the image in a file, upright."""
    try:
        return decompress(Path(path).read_bytes(), upright=True)
    except OSError as error:
        raise FrameError(f"cannot read {path}: {error.strerror}", "unreadable file") from None
    except FrameError as error:
        raise FrameError(f"{path}: {error}", error.cause) from None


class Photos(Recording):
    """One photo, or the images in a folder as frames at a steady rate."""

    def __init__(self, path: Path, fps: float, stills: bool) -> None:
        super().__init__(str(path), "folder" if path.is_dir() else "photo")
        self._files = [path]
        if path.is_dir():
            entries = visible_entries(path)
            self._files = [file for file in entries if file.suffix.lower() in PHOTO_SUFFIXES]
        if not self._files:
            raise InputError(f"{path} holds no images ({' '.join(sorted(PHOTO_SUFFIXES))})")
        if stills:
            self._files.sort()
        self.fps, self.count = fps, len(self._files)

    def _entries(self) -> Iterator[Entry]:
        for index, file in enumerate(self._files):
            stamp_ns = round(index * NS_PER_S / self.fps)
            yield Entry(stamp_ns, partial(read_photo, file), file=file.name)
