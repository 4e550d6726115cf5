"""H.264 video that a browser plays."""

import os
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from face_tracking_ros.atomic import atomic_path, writing
from face_tracking_ros.geometry.arrays import Image

_TICKS_PER_S = 90_000
# The encoder would otherwise take far longer than the tracker; thin lines survive this quality.
_ENCODER = {"preset": "ultrafast", "crf": "25"}
_BT601 = 6  # What the conversion uses. Unless told, browsers assume BT.709 for large videos.


class VideoWriter:
    """Writes an .mp4, which gets its name only when the `with` block has ended well.

    The first image sets the size, and others are fitted into it. Without one there is no file.
    """

    def __init__(self, path: str | os.PathLike[str], fps: float = 30.0) -> None:
        self._path, self._fps = Path(path), fps
        self._cleanup = ExitStack()
        self._stream: av.VideoStream | None = None
        self._reformatter = VideoReformatter()
        self._shift = self._tick = 0

    def write(self, image: Image, stamp_s: float) -> None:
        """Add an image. A stamp that does not advance is taken to be one frame later."""
        with writing(self._path):
            tick = round(stamp_s * _TICKS_PER_S)
            if self._stream is None:
                self._stream, self._shift = self._open(image), -tick
            elif tick + self._shift <= self._tick:
                self._shift = self._tick + max(round(_TICKS_PER_S / self._fps), 1) - tick
            self._tick = tick + self._shift
            codec = self._stream.codec_context
            fitted = _fitted(image, codec.width, codec.height)
            frame = av.VideoFrame.from_ndarray(fitted, "bgr24" if image.ndim == 3 else "gray")
            frame = self._reformatter.reformat(frame, format="yuv420p", threads=1)
            frame.pts, frame.time_base = self._tick, Fraction(1, _TICKS_PER_S)
            self._container.mux(self._stream.encode(frame))

    def _open(self, image: Image) -> av.VideoStream:
        partial = self._cleanup.enter_context(atomic_path(self._path))
        self._container = self._cleanup.enter_context(
            av.open(str(partial.absolute()), "w", "mp4", options={"movflags": "+faststart"})
        )
        rate = Fraction(self._fps).limit_denominator(1001)
        stream = self._container.add_stream("h264", rate, _ENCODER)
        codec = stream.codec_context
        # Colour is stored for blocks of two by two.
        codec.height, codec.width = (side + side % 2 for side in image.shape[:2])
        codec.pix_fmt, codec.colorspace, codec.thread_count = "yuv420p", _BT601, 1
        codec.time_base = Fraction(1, _TICKS_PER_S)
        return stream

    def __enter__(self) -> "VideoWriter":
        return self

    def __exit__(self, *failure: Any) -> None:
        if failure[0] is not None:
            self._cleanup.__exit__(*failure)
            return
        with self._cleanup:
            if self._stream is not None:
                self._container.mux(self._stream.encode(None))


def _fitted(image: Image, width: int, height: int) -> Image:
    rows, columns = image.shape[:2]
    if (columns, rows) == (width, height):
        return image
    if not (0 <= width - columns <= 1 and 0 <= height - rows <= 1):
        scale = min(width / columns, height / rows)
        columns, rows = max(round(columns * scale), 1), max(round(rows * scale), 1)
        image = np.asarray(cv2.resize(image, (columns, rows), interpolation=cv2.INTER_AREA))
    canvas = np.zeros((height, width, *image.shape[2:]), np.uint8)
    top, left = (height - rows) // 2, (width - columns) // 2
    canvas[top : top + rows, left : left + columns] = image
    return canvas
