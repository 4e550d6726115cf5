"""Trains the estimator plugin on one patch, and turns its answers into corrections."""

from functools import cache

import numpy as np

from face_tracking_ros.estimators.loading import Plugin
from face_tracking_ros.geometry.arrays import Floats, Indices
from face_tracking_ros.geometry.compiled import compiled
from face_tracking_ros.tracking.patch import Comparison, Patch

# No correction is trusted further than this many perturbations.
_LONGEST = 5.0
# Keeps a patch with no texture solvable, as a share of its slopes' energy.
_RIDGE = 1e-4


@cache
def perturbations(count: int, size: int) -> Floats:
    """Return `count` uncorrelated perturbations of `size` parameters, with unit variance.

    They come in opposite pairs, so that what is even in a perturbation teaches no direction,
    and in many lengths, so that both the last small error and the first large one are learned.
    """
    random = np.random.default_rng(0)
    half = random.standard_normal((count // 2, size)) * np.linspace(0.3, 1, count // 2)[:, None]
    left, _, right = np.linalg.svd(half, full_matrices=False)
    half = left @ right * np.sqrt(count // 2)
    return np.concatenate([half, -half])


class Corrector:
    """A trained estimator, and each cell's share in its answers.

    With some cells distrusted, the estimator sees only part of a movement. Knowing each cell's
    part lets the whole be recovered without training again, whatever the plugin is.
    """

    def __init__(
        self, plugin: Plugin, patch: Patch, samples: Floats, shifts: Floats, steps: Floats
    ) -> None:
        """Train on (m, n) samples of the reference's image, taken at `perturbations` `shifts`.

        The columns of `steps` are the steps that one of each parameter stands for.
        """
        self._steps = steps
        residuals = patch.differences(samples)
        self._predict = plugin.train(residuals, shifts.copy())
        # Each row is what one of a parameter does to the patch, and the last is no change.
        mixing = np.zeros((shifts.shape[1] + 1, len(shifts)), np.float32)
        mixing[:-1] = shifts.T / len(shifts)
        slopes = mixing @ residuals
        answers = self._predict(slopes)
        self._at_rest = answers[-1].copy()
        shares, whole = _energies(slopes, patch.layout.starts)
        self._responses = shares @ np.linalg.solve(whole, answers[:-1] - self._at_rest)

    def correction(self, comparison: Comparison, stiffness: float) -> tuple[Floats, float]:
        """Return the step to take, and its length in the perturbations' units.

        `stiffness` holds back the directions that the patch says little about.
        """
        answer = self._predict(comparison.residual)
        trust = comparison.trust
        return _solve(self._responses, trust, answer, self._at_rest, stiffness, self._steps)


@compiled("Tuple((f8[:, :, ::1], f8[:, ::1]))(f4[:, ::1], i8[::1])")
def _energies(slopes: Floats, starts: Indices) -> tuple[Floats, Floats]:
    """Return the inner products of all rows but the last, in each cell and in the whole."""
    size = len(slopes) - 1
    cells, whole, trace = np.empty((len(starts) - 1, size, size)), np.zeros((size, size)), 1e-12
    for cell in range(len(cells)):
        for i in range(size):
            for j in range(size):
                product = np.float32(0)
                for point in range(np.uint64(starts[cell]), np.uint64(starts[cell + 1])):
                    product += slopes[i, point] * slopes[j, point]
                cells[cell, i, j] = product
                whole[i, j] += product
            trace += cells[cell, i, i]
    for i in range(size):
        whole[i, i] += _RIDGE * trace / size
    return cells, whole


@compiled("Tuple((f8[::1], f8))(f8[:, :, ::1], f8[::1], f8[:, ::1], f8[::1], f8, f8[:, ::1])")
def _solve(
    responses: Floats, trust: Floats, answer: Floats, rest: Floats, stiffness: float, steps: Floats
) -> tuple[Floats, float]:
    size = len(rest)
    gain, x, step = np.zeros((size, size)), np.empty(size), np.zeros(size)
    for cell in range(len(trust)):
        for i in range(size):
            for j in range(size):
                gain[i, j] += trust[cell] * responses[cell, i, j]
    for i in range(size):
        gain[i, i] += stiffness
        x[i] = rest[i] - answer[0, i]
    # Gauss-Jordan on the transpose. The gain is near a positive matrix, so it needs no pivoting.
    for i in range(size):
        gain[i, i] = max(gain[i, i], stiffness)
        for j in range(size):
            if j != i:
                factor = gain[i, j] / gain[i, i]
                x[j] -= factor * x[i]
                for k in range(i, size):
                    gain[k, j] -= factor * gain[k, i]
    squares = 0.0
    for i in range(size):
        x[i] /= gain[i, i]
        squares += x[i] * x[i]
    length = np.sqrt(squares)
    for i in range(size):
        for j in range(size):
            step[i] += steps[i, j] * x[j] * _LONGEST / max(length, _LONGEST)
    return step, length
