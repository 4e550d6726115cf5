"""Trains the estimator plugin on one patch, and turns its answers into corrections."""

from functools import cache

import numpy as np

from face_tracking_ros.estimators.loading import Plugin
from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.geometry.compiled import compiled
from face_tracking_ros.tracking.patch import Comparison, Patch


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
    """A trained estimator, and its response to each cell of the patch.

    With some cells distrusted, the estimator sees only part of a movement. Knowing each cell's
    part lets the whole be recovered without training again, whatever the plugin is.
    """

    def __init__(self, plugin: Plugin, patch: Patch, samples: Floats, shifts: Floats) -> None:
        """Train on (m, n) samples of the reference's image, taken at `perturbations` `shifts`."""
        residuals = patch.differences(samples)
        self._predict = plugin.train(residuals, shifts.copy())
        size, count = shifts.shape[1], residuals.shape[1]
        slopes = (shifts.T / len(shifts)).astype(np.float32) @ residuals
        probes = np.zeros((patch.layout.cell_count * size + 1, count), np.float32)
        probes[:-1].reshape(-1, size, count)[patch.layout.cells, :, np.arange(count)] = slopes.T
        answers = self._predict(probes)
        self._at_rest = answers[-1].copy()
        self._responses = (answers[:-1] - self._at_rest).reshape(-1, size, size)

    def correction(self, comparison: Comparison, stiffness: float) -> Floats:
        """Return what to add to the parameters, in the perturbations' units.

        `stiffness` holds back the directions that the patch says little about.
        """
        answer = self._predict(comparison.residual)
        return _solve(self._responses, comparison.trust, answer, self._at_rest, stiffness)


@compiled("f8[::1](f8[:, :, ::1], f8[::1], f8[:, ::1], f8[::1], f8)")
def _solve(
    responses: Floats, trust: Floats, answer: Floats, rest: Floats, stiffness: float
) -> Floats:
    size = len(rest)
    gain, x = np.zeros((size, size)), np.empty(size)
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
    for i in range(size):
        x[i] /= gain[i, i]
    return x
