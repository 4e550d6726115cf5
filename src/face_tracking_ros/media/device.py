"""Cameras on this machine."""

import os
import sys
from collections.abc import Generator
from functools import partial

import cv2
import numpy as np

from face_tracking_ros.errors import InputError
from face_tracking_ros.media.live import LiveSource
from face_tracking_ros.media.source import DEFAULT_FPS, Entry

# USB 2 carries no more than this uncompressed at 30 Hz.
_MOST_RAW_PIXELS = 640 * 480


class Device(LiveSource):
    """A camera by its number or its path under /dev."""

    def __init__(self, device: str, size: tuple[int, int], fps: float, timeout_s: float) -> None:
        if device.isdecimal() and sys.platform == "linux":
            device = f"/dev/video{device}"
        self._size, self._asked_fps = size, fps
        super().__init__(device, "device", timeout_s)

    def _entries(self) -> Generator[Entry, None, None]:
        capture = self._open()
        try:
            self._configure(capture)
            while True:
                delivered, image = capture.read()
                if not delivered:
                    raise InputError(f"the camera {self.name} gives no frames: unplugged or busy?")
                yield Entry(0, partial(np.asarray, image))
        finally:
            capture.release()

    def _open(self) -> cv2.VideoCapture:
        if self.name.isdecimal():
            capture = cv2.VideoCapture(int(self.name))
        elif not os.path.exists(self.name):
            raise InputError(f"there is no camera at {self.name}")
        elif not os.access(self.name, os.R_OK | os.W_OK):
            raise InputError(f"no permission to open {self.name}: join the group `video`")
        else:
            capture = cv2.VideoCapture(self.name, cv2.CAP_V4L2)
        if not capture.isOpened():
            raise InputError(f"{self.name} will not open: it is in use, or is not a camera")
        return capture

    def _configure(self, capture: cv2.VideoCapture) -> None:
        width, height = self._size
        asked = {
            cv2.CAP_PROP_FOURCC: int.from_bytes(b"MJPG", "little")
            * (width * height > _MOST_RAW_PIXELS),
            cv2.CAP_PROP_FRAME_WIDTH: width,
            cv2.CAP_PROP_FRAME_HEIGHT: height,
            cv2.CAP_PROP_FPS: self._asked_fps,
        }
        for setting, value in asked.items():
            if value:
                capture.set(setting, value)
        given_fps = capture.get(cv2.CAP_PROP_FPS)
        self.fps = given_fps if given_fps > 0 else DEFAULT_FPS
