"""Fits the mesh to landmarks, through the camera."""

import math
from dataclasses import dataclass

import numpy as np

from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.geometry.boxes import Box
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.compiled import compiled
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.geometry.similarity import fit_similarity
from face_tracking_ros.geometry.steps import PIVOT, moved, turn_of, view_of
from face_tracking_ros.tracking.landmarks import Landmarks
from face_tracking_ros.tracking.model import HeadModel

# A landmark's error across and along its ray, widened because neighbours err together.
_ACROSS_M = 0.002
_ALONG_M = 0.01
# Landmarks on the outline, and those that face away, are the network's guesses.
_GUESSED_WEIGHT = 0.6
_ANIMATION_SPREAD = 0.5
_ITERATIONS = 2
# The logit of presence is 15 to 25 for a plain face, and less for a covered one.
_CLEAR_PRESENCE = 14.0
_CLEAR_MATCH, _UNCLEAR_MATCH = 0.85, 0.65
# The network reads turns too small. On clips with exact poses it misses this share of a pitch,
# and of a turn past the exact range a share that grows by this much a radian, up to the most.
_MISSED_PITCH = 0.09
_EXACT_RAD = 0.35
_MISSED_A_RADIAN = 0.5
_MOST_MISSED = 0.25


@dataclass(frozen=True, eq=False)
class Fit:
    """The mesh that best explains some landmarks."""

    pose: Pose
    shape: Floats
    animation: Floats


@dataclass(frozen=True, eq=False)
class Evidence:
    """A cost x' H x / 2 - b' x over a step and a shape, with the animation integrated out."""

    hessian: Floats
    pull: Floats


class Sighting:
    """One frame's landmarks, as rays with relative depths."""

    def __init__(self, landmarks: Landmarks, camera: Camera, model: HeadModel) -> None:
        self.model = model
        self.region = landmarks.region
        self.clear = landmarks.presence > _CLEAR_PRESENCE
        """Whether the network is sure, as it is not of a covered or blurred face."""
        self.match = _CLEAR_MATCH if self.clear else _UNCLEAR_MATCH
        """The match of an alignment that is as exact as these landmarks."""
        self._fitted: tuple[Floats | None, Fit] | None = None
        marked = model.marked
        pixels = landmarks.pixels.take(marked.landmarks, axis=0)
        plane = np.ascontiguousarray(camera.rays(pixels))
        self.box: Box
        self._axes, self._ranges, self.box = _rays(
            pixels, plane, landmarks.depths_px[marked.landmarks]
        )
        _, self._start = fit_similarity(marked.vertices, self._axes[:, 2] * self._ranges[:, None])
        view = view_of(self._start)[0]
        self._missed = _missed_step(view)
        self.turn_rad = turn_of(moved(self._start, self._missed))
        sure = np.minimum(np.maximum(2 * (marked.normals @ view) + 0.4, 0), 1) * marked.inside
        self._weights = _GUESSED_WEIGHT + (1 - _GUESSED_WEIGHT) * sure

    def fit(self, shape: Floats | None = None) -> Fit:
        """Fit the pose and the animation, and the shape too unless it is given."""
        if not self._fitted or self._fitted[0] is not shape:
            self._fitted = shape, self._fit(shape)
        return self._fitted[1]

    def _fit(self, shape: Floats | None) -> Fit:
        count = len(self.model.shape_units)
        fixed = 0 if shape is None else count
        amounts = np.zeros(self.model.marked.units.shape[2])
        amounts[:fixed] = 0 if shape is None else shape
        pose = self._start
        for _ in range(_ITERATIONS):
            products = self._linearise(pose, amounts, fixed, fixed)
            change = np.linalg.solve(products[:-1, :-1], products[-1, :-1])
            pose = moved(pose, -change[:6])
            amounts[fixed:] -= change[6:]
        return Fit(moved(pose, self._missed), amounts[:count], amounts[count:])

    def evidence(self, fit: Fit, step: Floats) -> Evidence:
        """Linearise the landmarks' cost at a fit, whose pose counts as `step`."""
        amounts, count = np.concatenate([fit.shape, fit.animation]), len(fit.shape)
        products = self._linearise(moved(fit.pose, -self._missed), amounts, 0, count)
        kept, rest = slice(6 + count), slice(6 + count, -1)
        absorbed = products[kept, rest] @ np.linalg.inv(products[rest, rest])
        reduced = products[kept] - absorbed @ products[rest]
        hessian = reduced[:, kept].copy()
        return Evidence(hessian, hessian @ np.concatenate([step, fit.shape]) - reduced[:, -1])

    def _linearise(self, pose: Pose, amounts: Floats, fixed: int, bound: int) -> Floats:
        """Return the normal equations of a step and the free units, with the errors last.

        The first `fixed` units are not free, and those from `bound` on are drawn towards zero.
        """
        marked = self.model.marked
        points = marked.vertices + (marked.units.reshape(-1, len(amounts)) @ amounts).reshape(-1, 3)
        rows = _rows(
            points,
            pose.rotation,
            pose.translation,
            self._axes,
            self._ranges,
            self._weights,
            marked.units,
            fixed,
        )
        products = rows.T @ rows
        _add_priors(products, amounts, bound, len(self.model.shape_units))
        return np.asarray(products)


@compiled("Tuple((f8[:, :, ::1], f8[::1], UniTuple(f8, 4)))(f8[:, ::1], f8[:, ::1], f8[::1])")
def _rays(pixels: Floats, plane: Floats, depths_px: Floats) -> tuple[Floats, Floats, Box]:
    """Return two axes across each ray and the ray, the relative ranges, and the pixels' box."""
    count = len(pixels)
    axes, ranges, sums = np.empty((count, 3, 3)), np.empty(count), np.zeros((6, 2))
    left = top = math.inf
    right = bottom = -math.inf
    for i in range(count):
        z = 1 / math.sqrt(plane[i, 0] ** 2 + plane[i, 1] ** 2 + 1)
        x, y, u, v = plane[i, 0] * z, plane[i, 1] * z, pixels[i, 0], pixels[i, 1]
        level = math.hypot(x, z)
        rows = z / level, 0.0, -x / level, -x * y / level, level, -y * z / level, x, y, z
        for j in range(9):
            axes[i, j // 3, j % 3] = rows[j]
        for j, value in enumerate((x, y, z, u, v, depths_px[i])):
            sums[j, 0], sums[j, 1] = sums[j, 0] + value / count, sums[j, 1] + value * value / count
        left, top, right, bottom = min(left, u), min(top, v), max(right, u), max(bottom, v)
    in_radians = in_pixels = 1e-18
    for j in range(5):
        variance = sums[j, 1] - sums[j, 0] ** 2
        in_radians, in_pixels = in_radians + variance * (j < 3), in_pixels + variance * (j >= 3)
    for i in range(count):
        ranges[i] = 1 + (depths_px[i] - sums[5, 0]) * math.sqrt(in_radians / in_pixels)
    return axes, ranges, (left, top, right - left, bottom - top)


@compiled(
    "f8[:, ::1]"
    "(f8[:, ::1], f8[:, ::1], f8[::1], f8[:, :, ::1], f8[::1], f8[::1], f8[:, :, ::1], i8)"
)
def _rows(
    points: Floats,
    rotation: Floats,
    translation: Floats,
    axes: Floats,
    ranges: Floats,
    weights: Floats,
    units: Floats,
    fixed: int,
) -> Floats:
    """Return three weighted rows a landmark: slopes over a step and the free units, then error."""
    count, free = len(points), np.uint64(units.shape[2] - fixed)
    rows, means = np.empty((3 * count, units.shape[2] - fixed + 7)), np.zeros(int(free) + 7)
    for i in range(count):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        for axis in range(3):
            a = b = c = shift = 0.0
            for j in range(3):
                a += axes[i, axis, j] * rotation[j, 0]
                b += axes[i, axis, j] * rotation[j, 1]
                c += axes[i, axis, j] * rotation[j, 2]
                shift += axes[i, axis, j] * translation[j]
            row, (p, q, r) = 3 * i + axis, (x - PIVOT[0], y - PIVOT[1], z - PIVOT[2])
            rows[row, 0], rows[row, 1], rows[row, 2] = q * c - r * b, r * a - p * c, p * b - q * a
            rows[row, 3], rows[row, 4], rows[row, 5] = a, b, c
            for k in range(free):
                unit = k + np.uint64(fixed)
                slope = a * units[i, 0, unit] + b * units[i, 1, unit] + c * units[i, 2, unit]
                rows[row, k + np.uint64(6)] = slope
            rows[row, -1] = a * x + b * y + c * z + shift
        for k in range(len(means)):
            means[k] += rows[3 * i + 2, k] / count
    for i in range(count):
        for k in range(len(means)):
            rows[3 * i, k] *= weights[i] / _ACROSS_M
            rows[3 * i + 1, k] *= weights[i] / _ACROSS_M
            # The network's depths are relative, so they are measured against the face's distance.
            rows[3 * i + 2, k] = (rows[3 * i + 2, k] - means[k] * ranges[i]) * weights[i] / _ALONG_M
    return rows


@compiled("void(f8[:, ::1], f8[::1], i8, i8)")
def _add_priors(products: Floats, amounts: Floats, first: int, shape_units: int) -> None:
    for unit in range(first, len(amounts)):
        precision, at = (
            1.0 if unit < shape_units else _ANIMATION_SPREAD**-2,
            unit - len(amounts) - 1,
        )
        products[at, at] += precision
        products[at, -1] += precision * amounts[unit]
        products[-1, at] += precision * amounts[unit]


def _missed_step(view: Floats) -> Floats:
    """Return the step from the pose that the landmarks show to the likeliest true one."""
    x, y, z = view.tolist()
    turn = math.acos(min(x, 1))
    share, radians = (
        min(_MISSED_A_RADIAN * max(turn - _EXACT_RAD, 0), _MOST_MISSED),
        turn / (math.hypot(y, z) + 1e-9),
    )
    return np.array([0, (share + _MISSED_PITCH) * z * radians, -share * y * radians, 0, 0, 0])
