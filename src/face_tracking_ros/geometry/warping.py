"""Projects points of the head into an image, and samples the image there."""

import math

import numpy as np

from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.compiled import compiled
from face_tracking_ros.geometry.pose import Pose

# Points behind the camera are put this far before it, which sends them far out of the image.
_NEAREST_M = 1e-3


@compiled("f8[:, ::1](f8[:, ::1], f8[:, ::1], f8[::1], f8[::1])")
def _pixels(points: Floats, rotation: Floats, translation: Floats, lens: Floats) -> Floats:
    """Return the points' columns and rows, of shape (2, n). `lens` is `Camera.packed`."""
    count = len(points)
    pixels = np.empty((2, count))
    us, vs = pixels[0], pixels[1]
    xx, xy, xz, yx, yy, yz, zx, zy, zz = rotation.ravel()
    tx, ty, tz = translation
    fx, fy, cx, cy, kind, k1, k2, p1, p2, k3, k4, k5, k6 = lens
    for i in range(count):
        a, b, c = points[i, 0], points[i, 1], points[i, 2]
        nearness = 1 / max(zx * a + zy * b + zz * c + tz, _NEAREST_M)
        us[i] = (xx * a + xy * b + xz * c + tx) * nearness
        vs[i] = (yx * a + yy * b + yz * c + ty) * nearness
    if kind == 1:
        for i in range(count):
            x, y = us[i], vs[i]
            r2 = x * x + y * y
            radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)))
            us[i] = x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x)
            vs[i] = y * radial + 2 * p2 * x * y + p1 * (r2 + 2 * y * y)
    elif kind == 2:
        for i in range(count):
            radius = max(math.sqrt(us[i] * us[i] + vs[i] * vs[i]), 1e-12)
            angle = math.atan(radius)
            a2 = angle * angle
            radial = angle * (1 + a2 * (k1 + a2 * (k2 + a2 * (p1 + a2 * p2)))) / radius
            us[i] *= radial
            vs[i] *= radial
    for i in range(count):
        us[i] = fx * us[i] + cx
        vs[i] = fy * vs[i] + cy
    return pixels


def project(points: Floats, camera_from_head: Pose, camera: Camera) -> Floats:
    """Return the (n, 2) pixels at which (n, 3) points of the head appear."""
    return _pixels(
        np.ascontiguousarray(points, float),
        np.ascontiguousarray(camera_from_head.rotation, float),
        np.ascontiguousarray(camera_from_head.translation, float),
        camera.packed,
    ).T


@compiled("UniTuple(f8, 4)(f8[:, ::1], f8[:, ::1], f8[::1], f8[::1])")
def bounds(
    points: Floats, rotation: Floats, translation: Floats, lens: Floats
) -> tuple[float, float, float, float]:
    """Return the left, top, right and bottom of the points' pixels."""
    left = top = math.inf
    right = bottom = -math.inf
    pixels = _pixels(points, rotation, translation, lens)
    for i in range(len(points)):
        left, right = min(left, pixels[0, i]), max(right, pixels[0, i])
        top, bottom = min(top, pixels[1, i]), max(bottom, pixels[1, i])
    return left, top, right, bottom


@compiled("f4[::1](f4[:, ::1], f8[:, ::1], f8[:, ::1], f8[::1], f8[::1])")
def sample(
    image: Floats, points: Floats, rotation: Floats, translation: Floats, lens: Floats
) -> Floats:
    """Return the image's value under each point, interpolated, or NaN outside the image."""
    pixels = _pixels(points, rotation, translation, lens)
    height, width = image.shape
    flat = image.ravel()
    values = np.empty(len(points), np.float32)
    one, row = np.uint64(1), np.uint64(width)  # unsigned, which spares a test at each look-up
    for i in range(len(points)):
        u, v = pixels[0, i], pixels[1, i]
        if 0 <= u < width - 1 and 0 <= v < height - 1:
            left, top = int(u), int(v)
            across, down = np.float32(u - left), np.float32(v - top)
            at = np.uint64(top * width + left)
            upper = flat[at] + across * (flat[at + one] - flat[at])
            lower = flat[at + row] + across * (flat[at + row + one] - flat[at + row])
            values[i] = upper + down * (lower - upper)
        else:
            values[i] = np.nan
    return values


@compiled("f4[:, ::1](f4[:, ::1], f8[:, ::1], f8[:, :, ::1], f8[:, ::1], f8[::1])")
def sample_each(
    image: Floats, points: Floats, rotations: Floats, translations: Floats, lens: Floats
) -> Floats:
    """Return a row of `sample` for each of several poses."""
    rows = np.empty((len(rotations), len(points)), np.float32)
    for row in range(len(rotations)):
        values = sample(image, points, rotations[row], translations[row], lens)
        for i in range(len(points)):
            rows[row, i] = values[i]
    return rows
