"""The reference patch, and the robust comparison of a new sample with it."""

from typing import NamedTuple

import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Indices
from face_tracking_ros.geometry.compiled import compiled
from face_tracking_ros.tracking.layout import Layout

# A cell's error is measured against its own contrast plus this share of the face's.
_SHARED_CONTRAST = 0.5
# A cell counts half when its error is this many times the typical cell's, plus the least.
_OUTLIER = 2.0
_LEAST_ERROR = 0.02
# The running reference and variance forget at this rate a frame (equations 14 and 15).
_FORGETTING = 0.03
# How much of the running difference joins the reference. The rest is the keyframe's own image,
# which keeps it from drifting.
_RUNNING_SHARE = 0.3
# With less of the patch than this inside the image, nothing matches.
_LEAST_SHARE_SEEN = 0.3


class Comparison(NamedTuple):
    """How a sample differs from the reference."""

    residual: Floats
    """(1, n): the difference, weighted for the estimator."""
    trust: Floats
    """(cells,): the weight of each cell in it, from 0 to 1."""
    errors: Floats
    """(cells,): the squared difference, normalised by the contrast (equation 13)."""
    match: float
    """From 0 for an unrelated image to 1 for the reference itself."""
    error: float
    """The typical cell's error, which an occluded part of the face hardly moves."""


class Patch:
    """What some points of the face looked like, with what has been learned of them since."""

    def __init__(self, layout: Layout, weights: Floats, values: Floats) -> None:
        self.layout = layout
        self._roots, self.shading = _weighted(weights, layout.shading)
        """(2, n): orthonormal changes that a move of the light makes."""
        self._variances = np.zeros(layout.cell_count)
        self._running = np.zeros(len(values), np.float32)
        self.refer_to(values)

    def refer_to(self, values: Floats) -> None:
        """Take another sample as the reference."""
        self._reference = values * self._roots
        self._reference[np.isnan(values)] = 0

    def differences(self, values: Floats, unit_length: bool = False) -> Floats:
        """Return the plain residuals of (m, n) samples, less what a move of the light explains."""
        return _differences(values, self._reference, self._roots, self.shading, unit_length)

    def compare(self, values: Floats) -> Comparison:
        """Compare a sample with the reference, cell by cell."""
        return Comparison(
            *_compare(
                values,
                self._reference,
                self._running,
                self._roots,
                self.shading,
                self.layout.starts,
                self._variances,
            )
        )

    def learn(self, comparison: Comparison) -> None:
        """Move the running reference and variance towards a sample that was well aligned."""
        _learn(self._running, self._variances, comparison.residual, comparison.errors)


@compiled("Tuple((f4[::1], f4[:, ::1]))(f8[::1], f8[:, ::1])")
def _weighted(weights: Floats, shading: Floats) -> tuple[Floats, Floats]:
    """Return the weights' roots, and the weighted shading made orthonormal."""
    first = both = second = 1e-24
    for i in range(len(weights)):
        first += weights[i] * shading[i, 0] ** 2
        both += weights[i] * shading[i, 0] * shading[i, 1]
        second += weights[i] * shading[i, 1] ** 2
    lean = both / first
    first, second = np.sqrt(first), np.sqrt(max(second - lean * both, 1e-24))
    roots, pair = np.empty(len(weights), np.float32), np.empty((2, len(weights)), np.float32)
    for i in range(len(weights)):
        roots[i] = np.sqrt(weights[i])
        pair[0, i] = roots[i] * shading[i, 0] / first
        pair[1, i] = roots[i] * (shading[i, 1] - lean * shading[i, 0]) / second
    return roots, pair


@compiled("void(f4[::1], f8[::1], f4[:, ::1], f8[::1])")
def _learn(running: Floats, variances: Floats, residual: Floats, errors: Floats) -> None:
    for i in range(len(running)):
        running[i] += _FORGETTING * (_RUNNING_SHARE * (residual[0, i] + running[i]) - running[i])
    for cell in range(len(variances)):
        variances[cell] += _FORGETTING * (errors[cell] - variances[cell])


@compiled("f4[:, ::1](f4[::1], f4[::1], f4[::1], f4[::1], f4[:, ::1])")
def _paired(values: Floats, key: Floats, running: Floats, roots: Floats, shading: Floats) -> Floats:
    """Return rows of weights, the reference and the relit sample, zero where it is missing."""
    rows = np.empty((3, len(values)), np.float32)
    zero = sideways = upwards = np.float32(0)
    for i in range(len(values)):
        missing = np.isnan(values[i])
        old = zero if missing else key[i] + running[i]
        new = zero if missing else values[i] * roots[i]
        rows[0, i], rows[1, i], rows[2, i] = zero if missing else roots[i] * roots[i], old, new
        sideways += (new - old) * shading[0, i]
        upwards += (new - old) * shading[1, i]
    for i in range(len(values)):
        relit = rows[2, i] - sideways * shading[0, i] - upwards * shading[1, i]
        rows[2, i] = relit if rows[0, i] > 0 else zero
    return rows


@compiled("f4[:, ::1](f4[:, ::1], f4[::1], f4[::1], f4[:, ::1], b1)")
def _differences(
    values: Floats, key: Floats, roots: Floats, shading: Floats, unit_length: bool
) -> Floats:
    count, size = values.shape
    out = np.empty((count, size), np.float32)
    for row in range(count):
        zero = sideways = upwards = squares = np.float32(0)
        for i in range(size):
            change = zero if np.isnan(values[row, i]) else values[row, i] * roots[i] - key[i]
            out[row, i] = change
            sideways += change * shading[0, i]
            upwards += change * shading[1, i]
            squares += change * change
        left = max(float(squares - sideways * sideways - upwards * upwards), 1e-12)
        scale = np.float32(1 / np.sqrt(left) if unit_length else 1)
        for i in range(size):
            out[row, i] = scale * (out[row, i] - sideways * shading[0, i] - upwards * shading[1, i])
    return out


@compiled(
    "Tuple((f4[:, ::1], f8[::1], f8[::1], f8, f8))"
    "(f4[::1], f4[::1], f4[::1], f4[::1], f4[:, ::1], i8[::1], f8[::1])"
)
def _compare(
    values: Floats,
    key: Floats,
    running: Floats,
    roots: Floats,
    shading: Floats,
    starts: Indices,
    variances: Floats,
) -> tuple[Floats, Floats, Floats, float, float]:
    cells = len(variances)
    rows = _paired(values, key, running, roots, shading)
    # For each cell: its weight seen and in all, and the products of reference and sample.
    sums = np.empty((5, cells))
    seen, whole, olds, news, both = sums[0], sums[1], sums[2], sums[3], sums[4]
    all_seen = all_whole = all_old = all_new = 1e-12
    for cell in range(cells):
        s = w = o = n = b = np.float32(0)
        for i in range(np.uint64(starts[cell]), np.uint64(starts[cell + 1])):
            old, new = rows[1, i], rows[2, i]
            s, w = s + rows[0, i], w + roots[i] * roots[i]
            o, n, b = o + old * old, n + new * new, b + old * new
        seen[cell], whole[cell], olds[cell], news[cell], both[cell] = s, w, o, n, b
        all_seen, all_whole = all_seen + seen[cell], all_whole + whole[cell]
        all_old, all_new = all_old + olds[cell], all_new + news[cell]
    gains, trust, errors = np.empty(cells), np.empty(cells), np.empty(cells)
    matched = importance = typical = 1e-12
    for cell in range(cells):
        shared = _SHARED_CONTRAST * seen[cell] / all_seen + 1e-12
        contrast = olds[cell] + shared * all_old
        gain = gains[cell] = np.sqrt(contrast / (news[cell] + shared * all_new))
        energy = olds[cell] + gain * gain * news[cell]
        errors[cell] = max(energy - 2 * gain * both[cell], 0) / contrast
        weight = seen[cell] * olds[cell] / contrast
        matched += weight * max(2 * gain * both[cell] / (energy + 1e-12), 0)
        typical += weight / (errors[cell] + _LEAST_ERROR)  # for a harmonic mean
        importance += weight
    limit = _OUTLIER * importance / typical
    residual = np.empty((1, len(values)), np.float32)
    for cell in range(cells):
        weight = 1 / (1 + ((errors[cell] + variances[cell]) / limit) ** 2)
        trust[cell] = weight * seen[cell] / (whole[cell] + 1e-12)
        of_new, of_old = np.float32(weight * gains[cell]), np.float32(weight)
        for i in range(np.uint64(starts[cell]), np.uint64(starts[cell + 1])):
            residual[0, i] = of_new * rows[2, i] - of_old * rows[1, i]
    enough = all_seen > _LEAST_SHARE_SEEN * all_whole and min(importance, all_new) > 1e-6
    return residual, trust, errors, matched / importance if enough else 0.0, importance / typical
