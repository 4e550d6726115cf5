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

    def __init__(self, layout: Layout, values: Floats) -> None:
        self.layout = layout
        self._starts = np.searchsorted(layout.cells, np.arange(layout.cell_count + 1))
        self._roots = np.sqrt(layout.weights, dtype=np.float32)
        self._shading = _orthonormal(np.ascontiguousarray(layout.shading.T * self._roots, "f4"))
        self._variances = np.zeros(layout.cell_count)
        self._running = np.zeros(len(values), np.float32)
        self.refer_to(values)

    def refer_to(self, values: Floats) -> None:
        """Take another sample as the reference."""
        self._reference = self.weighted(values)

    def weighted(self, values: Floats) -> Floats:
        """Weight samples of shape (..., n), with zero for those that are missing."""
        return _known(values * self._roots)

    def unshaded(self, changes: Floats) -> Floats:
        """Take from (m, n) weighted changes what a change of the light's direction explains."""
        return changes - changes @ self._shading.T @ self._shading

    def differences(self, values: Floats) -> Floats:
        """Return the plain residuals of (m, n) samples, on which estimators are trained."""
        return self.unshaded(_known(values * self._roots - self._reference))

    def look(self, values: Floats) -> Floats:
        """Return a sample's plain residual, of shape (1, n), scaled to a length of one."""
        return _look(values, self._reference, self._running, self._roots, self._shading)

    def compare(self, values: Floats) -> Comparison:
        """Compare a sample with the reference, cell by cell."""
        return Comparison(
            *_compare(
                values,
                self._reference,
                self._running,
                self._roots,
                self._shading,
                self._starts,
                self._variances,
            )
        )

    def learn(self, comparison: Comparison) -> None:
        """Move the running reference and variance towards a sample that was well aligned."""
        _learn(self._running, self._variances, comparison.residual, comparison.errors)


def _known(values: Floats) -> Floats:
    values[np.isnan(values)] = 0
    return values


def _orthonormal(pair: Floats) -> Floats:
    first, second = pair
    first /= np.sqrt(first.dot(first)) + 1e-12
    second -= first.dot(second) * first
    second /= np.sqrt(second.dot(second)) + 1e-12
    return pair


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


@compiled("f4[:, ::1](f4[::1], f4[::1], f4[::1], f4[::1], f4[:, ::1])")
def _look(values: Floats, key: Floats, running: Floats, roots: Floats, shading: Floats) -> Floats:
    rows = _paired(values, key, running, roots, shading)
    look = np.empty((1, len(values)), np.float32)
    squares = np.float32(1e-12)
    for i in range(len(values)):
        look[0, i] = rows[2, i] - rows[1, i]
        squares += look[0, i] * look[0, i]
    for i in range(len(values)):
        look[0, i] /= np.sqrt(squares)
    return look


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
