"""The part of a frame around one face, filtered so that light matters little."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Image
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.compiled import FRAME, compiled
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.geometry.steps import moved_each, view_of
from face_tracking_ros.geometry.warping import bounds, sample, sample_each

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
# Bytes that the processor fetches at once.
_CACHE_LINE = 64


class Band(NamedTuple):
    """A band-passed image with the lens that projects into it."""

    values: Floats
    lens: Floats

    def sample(self, points: Floats, pose: Pose) -> Floats:
        """Return the value under each point of the head, or NaN outside the window."""
        return sample(self.values, points, pose.rotation, pose.translation, self.lens)

    def sample_around(self, points: Floats, pose: Pose, steps: Floats) -> Floats:
        """Return a sample at each of (m, 6) steps from a pose."""
        poses = moved_each(pose.rotation, pose.translation, steps)
        return sample_each(self.values, points, *poses, self.lens)


class Window:
    """Two bands of the logarithm of brightness. It keeps no reference to the frame."""

    def __init__(self, image: Image, camera: Camera, outline: Floats, pose: Pose) -> None:
        scale = camera.fx * PIXEL_M / view_of(pose)[1]
        box = bounds(outline, pose.rotation, pose.translation, camera.packed)
        x0, x1, y0, y1, size, lens = _placed(box, scale, image.shape[:2], camera.packed)
        crop = image[y0:y1, x0:x1]
        _fetch(crop if crop.ndim == 3 else crop[:, :, None], size[1])
        small = cv2.resize(crop, size)
        grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY) if small.ndim == 3 else small
        logs = _lifted(np.asarray(grey))
        fine, self._smooth = _bands(np.log(logs, out=logs), 0.0, BLURS_PX[0], BLURS_PX[1])
        self.fine = Band(fine, lens)
        self._coarse: Band | None = None

    @property
    def coarse(self) -> Band:
        """The band in which a face is found from further away."""
        if not self._coarse:
            values, _ = _bands(self._smooth, BLURS_PX[1], BLURS_PX[1], BLURS_PX[2])
            self._coarse = Band(values, self.fine.lens)
        return self._coarse


@compiled(
    "Tuple((i8, i8, i8, i8, UniTuple(i8, 2), f8[::1]))"
    "(UniTuple(f8, 4), f8, UniTuple(i8, 2), f8[::1])"
)
def _placed(
    box: tuple[float, ...], scale: float, shape: tuple[int, ...], lens: Floats
) -> tuple[int, int, int, int, tuple[int, int], Floats]:
    """Return the window's columns and rows in the image, its own size, and its own lens."""
    spans, scaled = np.empty((2, 3), np.int64), lens.copy()
    for axis in range(2):
        size = shape[1 - axis]
        start = int(min(max(box[axis] - _MARGIN_PX * scale, 0), size - 1))
        end = int(min(max(box[axis + 2] + _MARGIN_PX * scale, start + 1), size))
        length = min(max(math.ceil((end - start) / scale), _LEAST_SIDE_PX), _MOST_SIDE_PX)
        spans[axis, 0], spans[axis, 1], spans[axis, 2] = start, end, length
        scaled[axis] *= length / (end - start)
        scaled[axis + 2] = (lens[axis + 2] - start + 0.5) * length / (end - start) - 0.5
    (x0, x1, width), (y0, y1, height) = spans
    return x0, x1, y0, y1, (width, height), scaled


@compiled(f"i8({FRAME}, i8)")
def _fetch(crop: Image, height: int) -> int:
    """Read a byte of each cache line that resizing to this height needs.

    The processor then fetches many lines at once. Left to itself, the resize waits for each in
    turn and takes twice as long.
    """
    rows, total, done = len(crop), 0, 0
    for y in range(height):
        upper = int((y + 0.5) * rows / height - 0.5)
        for row in range(max(upper, done), min(upper + 2, rows)):
            for column in range(0, crop.shape[1], _CACHE_LINE // crop.shape[2]):
                total += crop[row, column, 0]
        done = upper + 2
    return total


@compiled("f4[:, ::1](u1[:, ::1])")
def _lifted(grey: Image) -> Floats:
    height, width = grey.shape
    total = 0
    for y in range(height // 4, height // 4 + height // 2):
        for x in range(np.uint64(width // 4), np.uint64(width // 4 + width // 2)):
            total += grey[y, x]
    floor = np.float32(1 + _FLOOR * total / (height // 2 * (width // 2)))
    lifted = np.empty((height, width), np.float32)
    for y in range(height):
        for x in range(width):
            lifted[y, x] = np.float32(grey[y, x]) + floor
    return lifted


@compiled("f4[::1](f4[::1], f8, i8)")
def _smoothed(values: Floats, sigma: float, step: int) -> Floats:
    """Return a Gaussian of seven taps, `step` apart, less the three steps at each end."""
    a, b, c = math.exp(-0.5 / sigma**2), math.exp(-2 / sigma**2), math.exp(-4.5 / sigma**2)
    share = 1 / (1 + 2 * (a + b + c))
    w0, w1 = np.float32(share), np.float32(a * share)
    w2, w3 = np.float32(b * share), np.float32(c * share)
    v0, v1, v2, v3 = values, values[step:], values[2 * step :], values[3 * step :]
    v4, v5, v6 = values[4 * step :], values[5 * step :], values[6 * step :]
    out = np.empty(len(v6), np.float32)
    for i in range(len(out)):
        out[i] = w0 * v3[i] + w1 * (v2[i] + v4[i]) + w2 * (v1[i] + v5[i]) + w3 * (v0[i] + v6[i])
    return out


@compiled("UniTuple(f4[:, ::1], 2)(f4[:, ::1], f8, f8, f8)")
def _bands(image: Floats, blurred: float, inner: float, outer: float) -> tuple[Floats, Floats]:
    """Return the band between two blurs of an image that has one already, and the outer blur.

    Each blur is made from the last, which lets its taps lie apart. The image is padded and taken
    as one long row. On so few pixels this takes a third of the time of OpenCV's filters.
    """
    height, width = image.shape
    more = math.sqrt(outer * outer - inner * inner)
    step, first = round(more / 1.5), 3 * (inner > blurred)
    pad = first + 3 * step
    stride = width + 2 * pad
    values = np.empty((height + 2 * pad) * stride, np.float32)
    for y in range(height + 2 * pad):
        row, at = np.uint64(min(max(y - pad, 0), height - 1)), np.uint64(y * stride)
        for x in range(np.uint64(pad)):
            values[at + x], values[at + np.uint64(pad + width) + x] = image[row, 0], image[row, -1]
        for x in range(np.uint64(width)):
            values[at + np.uint64(pad) + x] = image[row, x]
    if first:
        sigma = math.sqrt(inner * inner - blurred * blurred)
        values = _smoothed(_smoothed(values, sigma, stride), sigma, 1)
    wide = _smoothed(_smoothed(values, more / step, step * stride), more / step, step)
    band, smooth = np.empty((height, width), np.float32), np.empty((height, width), np.float32)
    for y in range(height):
        at, inside = np.uint64(y * stride), np.uint64((y + 3 * step) * stride + 3 * step)
        for x in range(np.uint64(width)):
            smooth[y, x] = wide[at + x]
            band[y, x] = values[inside + x] - wide[at + x]
    return band, smooth
