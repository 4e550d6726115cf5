"""The part of a frame around one face, filtered so that light matters little."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Image
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.geometry.steps import view_of
from face_tracking_ros.geometry.warping import bounds, sample

# Every face is resampled to this scale, so the cost is the same at any resolution.
PIXEL_M = 0.002
# Room for the face to be away from where it was expected.
_MARGIN_PX = 8
# The fine band lies between the first two blurs and the coarse one between the last two.
BLURS_PX = (1.0, 3.0, 8.0)
# Added before the logarithm, as a share of the mean brightness, to keep shadows' noise down.
_FLOOR = 0.2
_LEAST_SIDE_PX = 8
_MOST_SIDE_PX = 320


@dataclass(frozen=True, eq=False)
class Band:
    """A band-passed image with the lens that projects into it."""

    values: Floats
    lens: Floats

    def sample(self, points: Floats, pose: Pose) -> Floats:
        """Return the value under each point of the head, or NaN outside the window."""
        return sample(self.values, points, pose.rotation, pose.translation, self.lens)


class Window:
    """Two bands of the logarithm of brightness. It keeps no reference to the frame."""

    def __init__(self, image: Image, camera: Camera, outline: Floats, pose: Pose) -> None:
        scale = camera.fx * PIXEL_M / view_of(pose)[1]
        margin = _MARGIN_PX * scale
        left, top, right, bottom = bounds(outline, pose.rotation, pose.translation, camera.packed)
        x0, x1, width = _span(left - margin, right + margin, camera.width, scale)
        y0, y1, height = _span(top - margin, bottom + margin, camera.height, scale)
        small = cv2.resize(image[y0:y1, x0:x1], (width, height))
        grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY) if small.ndim == 3 else small
        brightness = grey.astype(np.float32)
        brightness += (
            1 + _FLOOR * cv2.mean(grey[height // 4 : -height // 4, width // 4 : -width // 4])[0]
        )
        logs = np.log(brightness, out=brightness)
        self._smooth = cv2.GaussianBlur(logs, (0, 0), BLURS_PX[1])
        across, down = width / (x1 - x0), height / (y1 - y0)
        self._lens = camera.packed.copy()
        self._lens[:4] = (
            camera.fx * across,
            camera.fy * down,
            (camera.cx - x0 + 0.5) * across - 0.5,
            (camera.cy - y0 + 0.5) * down - 0.5,
        )
        self.fine = Band(cv2.GaussianBlur(logs, (0, 0), BLURS_PX[0]) - self._smooth, self._lens)

    @cached_property
    def coarse(self) -> Band:
        """The band in which a face is found from further away."""
        return Band(self._smooth - cv2.GaussianBlur(self._smooth, (0, 0), BLURS_PX[2]), self._lens)


def _span(low: float, high: float, size: int, scale: float) -> tuple[int, int, int]:
    """Return a range of pixels inside the image, and its length once it is scaled."""
    start = int(min(max(low, 0), size - 1))
    end = int(min(max(high, start + 1), size))
    return start, end, min(max(math.ceil((end - start) / scale), _LEAST_SIDE_PX), _MOST_SIDE_PX)
