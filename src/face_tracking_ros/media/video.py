"""Video files, with each frame's true time and a phone's rotation."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache, partial
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from face_tracking_ros.errors import InputError
from face_tracking_ros.geometry.arrays import Image
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.media.frame import NS_PER_S, FrameError, check_size
from face_tracking_ros.media.source import DEFAULT_FPS, Entry, Recording

# By quarter turns anticlockwise, as FFmpeg counts them.
_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}

# Whole files end a frame or two before their stated length; more than this was lost.
_END_SLACK_S = 0.5


class Decoder:
    """The frames of a file or stream that FFmpeg has opened."""

    def __init__(self, container: InputContainer, name: str) -> None:
        # FFmpeg would render any text file as a video of a terminal.
        if not container.streams.video or container.format.name == "tty":
            raise InputError(f"{name} holds no video")
        self._container = container
        self.stream = container.streams.video[0]
        codec = self.stream.codec_context
        if codec is None:
            raise InputError(f"{name} is in a video codec that FFmpeg cannot decode")
        codec.thread_count = 1
        try:
            check_size(codec.width or 1, codec.height or 1)  # Zero until a stream's first frame.
        except FrameError as error:
            raise InputError(f"{name}: {error}") from None
        self.fps = float(self.stream.average_rate or self.stream.guessed_rate or DEFAULT_FPS)
        self._pixel_aspect = float(self.stream.sample_aspect_ratio or 1)
        self._reformatter = VideoReformatter()

    def entries(self) -> Iterator[Entry]:
        """Yield the frames, stamped from zero. An error in reading is FFmpeg's own."""
        origin_ns, stamp_ns, period_ns = None, None, round(NS_PER_S / self.fps)
        for packet in self._container.demux(self.stream):
            try:
                frames = self.stream.decode(packet)
            except av.FFmpegError as error:
                yield Entry(stamp_ns or 0, FrameError(f"a frame is damaged: {error.strerror}"))
                continue
            for frame in frames:
                stamp_ns = 0 if stamp_ns is None else stamp_ns + period_ns
                if frame.pts is not None and (base := self.stream.time_base):
                    pts_ns = round(
                        Fraction(frame.pts * base.numerator * NS_PER_S, base.denominator)
                    )
                    origin_ns = pts_ns - stamp_ns if origin_ns is None else origin_ns
                    stamp_ns = pts_ns - origin_ns
                turns = round(frame.rotation / 90) % 4
                camera = _camera(frame.width, frame.height, self._pixel_aspect, turns)
                yield Entry(stamp_ns, partial(self._image, frame, turns), camera=camera)

    def _image(self, frame: av.VideoFrame, turns: int) -> Image:
        if frame.is_corrupt:
            raise FrameError("a frame is damaged")
        check_size(frame.width, frame.height)
        layout = "gray" if frame.format.name.startswith("gray") else "bgr24"
        image = self._reformatter.reformat(frame, format=layout, threads=1).to_ndarray()
        return np.ascontiguousarray(cv2.rotate(image, _TURNS[turns]) if turns else image, np.uint8)


@lru_cache(maxsize=4)
def _camera(width: int, height: int, pixel_aspect: float, turns: int) -> Camera | None:
    """Return a guess that allows for pixels that are not square, as on DV tapes, or else None."""
    if pixel_aspect == 1:
        return None
    order = -1 if turns % 2 else 1
    shown, stored = (round(width * pixel_aspect), height), (width, height)
    return Camera.guess(*shown[::order]).resized(*stored[::order])


class Video(Recording):
    """A video file."""

    def __init__(self, path: Path) -> None:
        super().__init__(str(path), "video")
        self._path = path.absolute()  # FFmpeg takes what precedes a colon for a protocol.
        with self._open() as container:
            decoder = Decoder(container, self.name)
            stream, self.fps = decoder.stream, decoder.fps
            self._length_s = (container.duration or 0) / av.time_base
            if stream.duration and stream.time_base:
                self._length_s = stream.duration * float(stream.time_base)
            self._listed = stream.frames
            self.count = stream.frames or round(self._length_s * self.fps) or None

    def _open(self) -> InputContainer:
        try:
            return av.open(str(self._path), "r")
        except av.FFmpegError as error:
            raise InputError(
                f"{self.name} is not a video, or is damaged or unfinished: {error.strerror}"
            ) from None

    def _entries(self) -> Iterator[Entry]:
        seen, reached_s, broke = 0, 0.0, False
        with self._open() as container:
            try:
                for entry in Decoder(container, self.name).entries():
                    seen, reached_s = seen + 1, entry.stamp_ns / NS_PER_S
                    yield entry
            except av.FFmpegError:
                broke = True
        stopped_early = self._length_s - reached_s > _END_SLACK_S + 1 / self.fps
        if broke or (stopped_early and seen < (self.count or 0)):
            self.missing = max(self._listed - seen, 0)
            self.note(
                f"{self._path.name} may be cut short: its frames end at {reached_s:.2f} s"
                f" of {self._length_s:.2f} s"
            )
