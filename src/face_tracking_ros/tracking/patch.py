"""The reference patch, and the robust comparison of a new sample with it."""

from typing import NamedTuple

import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Indices
from face_tracking_ros.geometry.compiled import compiled

# A cell's error is measured against its own contrast plus this share of the face's.
_SHARED_CONTRAST = 0.5
# A cell counts half when its error is this many times the typical cell's, plus the least.
_OUTLIER = 2.0
_LEAST_ERROR = 0.02
# The running reference and variance forget at this rate a frame (equations 14 and 15).
_FORGETTING = 0.03
# How much of the running difference joins the reference. Below one, the keyframe still anchors it.
_RUNNING_SHARE = 0.5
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


class Patch:
    """What some points of the face looked like, with what has been learned of them since."""

    def __init__(self, values: Floats, weights: Floats, cells: Indices, cell_count: int) -> None:
        self.cells = cells
        self.cell_count = cell_count
        self._starts = np.searchsorted(cells, np.arange(cell_count + 1))
        self._roots = np.sqrt(weights, dtype=np.float32)
        self._variances = np.zeros(cell_count)
        self._running = np.zeros(len(values), np.float32)
        self.refer_to(values)

    def refer_to(self, values: Floats) -> None:
        """Take another sample as the reference."""
        self._reference = self.weighted(values)

    def weighted(self, values: Floats) -> Floats:
        """Weight samples of shape (..., n), with zero for those that are missing."""
        return np.where(np.isnan(values), np.float32(0), values * self._roots)

    def differences(self, values: Floats) -> Floats:
        """Return the plain residuals of (m, n) samples, on which estimators are trained."""
        residuals = values * self._roots - self._reference
        residuals[np.isnan(residuals)] = 0
        return residuals

    def compare(self, values: Floats) -> Comparison:
        """Compare a sample with the reference, cell by cell."""
        return Comparison(
            *_compare(
                values, self._reference, self._running, self._roots, self._starts, self._variances
            )
        )

    def learn(self, comparison: Comparison) -> None:
        """Move the running reference and variance towards a sample that was well aligned."""
        _learn(self._running, self._variances, comparison.residual, comparison.errors)


@compiled("void(f4[::1], f8[::1], f4[:, ::1], f8[::1])")
def _learn(running: Floats, variances: Floats, residual: Floats, errors: Floats) -> None:
    for i in range(len(running)):
        running[i] += _FORGETTING * (_RUNNING_SHARE * (residual[0, i] + running[i]) - running[i])
    for cell in range(len(variances)):
        variances[cell] += _FORGETTING * (errors[cell] - variances[cell])


@compiled(
    "Tuple((f4[:, ::1], f8[::1], f8[::1], f8))"
    "(f4[::1], f4[::1], f4[::1], f4[::1], i8[::1], f8[::1])"
)
def _compare(
    values: Floats, key: Floats, running: Floats, roots: Floats, starts: Indices, variances: Floats
) -> tuple[Floats, Floats, Floats, float]:
    cells = len(variances)
    residual, trust, errors = (
        np.empty((1, len(values)), np.float32),
        np.empty(cells),
        np.empty(cells),
    )
    # For each cell: weight seen, weight in all, and the products of reference and sample.
    seen, whole, olds, news, both = np.empty((5, cells))
    all_seen = all_whole = all_old = all_new = 1e-12
    for cell in range(cells):
        s = w = o = n = b = 0.0
        for i in range(np.uint64(starts[cell]), np.uint64(starts[cell + 1])):
            old, new, weight = key[i] + running[i], values[i] * roots[i], roots[i] * roots[i]
            w += weight
            if not np.isnan(new):
                s, o, n, b = s + weight, o + old * old, n + new * new, b + old * new
        seen[cell], whole[cell], olds[cell], news[cell], both[cell] = s, w, o, n, b
        all_seen, all_whole, all_old, all_new = (
            all_seen + s,
            all_whole + w,
            all_old + o,
            all_new + n,
        )
    gains = np.empty(cells)
    matched = importance = typical = 1e-12
    for cell in range(cells):
        shared = _SHARED_CONTRAST * seen[cell] / all_seen + 1e-12
        contrast = olds[cell] + shared * all_old
        gain = gains[cell] = np.sqrt(contrast / (news[cell] + shared * all_new))
        squares = olds[cell] - 2 * gain * both[cell] + gain * gain * news[cell]
        errors[cell] = max(squares, 0) / contrast
        weight = seen[cell] * olds[cell] / contrast
        matched += weight * max(1 - squares / (olds[cell] + gain * gain * news[cell] + 1e-12), 0)
        # A harmonic mean, which an occluded half of the face hardly moves.
        typical += weight / (errors[cell] + _LEAST_ERROR)
        importance += weight
    limit = _OUTLIER * importance / typical
    for cell in range(cells):
        weight = 1 / (1 + ((errors[cell] + variances[cell]) / limit) ** 2)
        trust[cell] = weight * seen[cell] / (whole[cell] + 1e-12)
        for i in range(np.uint64(starts[cell]), np.uint64(starts[cell + 1])):
            difference = gains[cell] * values[i] * roots[i] - key[i] - running[i]
            residual[0, i] = 0 if np.isnan(difference) else weight * difference
    enough = all_seen > _LEAST_SHARE_SEEN * all_whole and importance > 1e-9 and all_new > 1e-9
    return residual, trust, errors, matched / importance if enough else 0.0
