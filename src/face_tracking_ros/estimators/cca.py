"""Canonical correlation analysis by three singular value decompositions."""

from dataclasses import dataclass

import numpy as np

from face_tracking_ros.geometry.arrays import Floats

# Directions with less than this share of the largest variance are rounding error.
_NEGLIGIBLE = 1e-6


def principal_axes(gram: Floats) -> tuple[Floats, Floats]:
    """Return U and the squares of D in A = U D V', given A A'.

    With a few dozen examples of a thousand points, this is the SVD at a fifth of the cost.
    """
    squares, axes = np.linalg.eigh(gram)
    kept = squares > max(_NEGLIGIBLE * squares[-1], 1e-20)
    return axes[:, kept].astype(float), squares[kept].astype(float)


@dataclass(frozen=True, eq=False)
class Canonical:
    """Pairs of directions along which examples and their targets correlate best."""

    correlations: Floats
    """(p,), the highest first."""
    duals: Floats
    """(m, p): the first set's directions, as combinations of its examples."""
    targets_from_scores: Floats
    """(p, p): the regression from the first set's scores to the centred targets."""


def correlate(gram: Floats, targets: Floats, ridge: float) -> Canonical:
    """Solve CCA for centred examples, given by their inner products, and centred targets.

    These are the three decompositions of equation 5. `ridge` is added to the examples'
    variances, as a share of their mean. The regression is equation 10, with the correlations
    kept where the paper takes them as one.
    """
    u1, squares = principal_axes(gram)
    u2, d2, v2t = np.linalg.svd(targets, full_matrices=False)
    damped = squares + ridge * squares.sum() / len(gram)
    u, correlations, vt = np.linalg.svd((u1 * np.sqrt(squares / damped)).T @ u2, False)
    duals = u1 / np.sqrt(squares * damped) @ u
    return Canonical(correlations, duals, correlations[:, None] * vt * d2 @ v2t)


class CCA:
    """The linear estimator: a correction is the residual times one matrix, G (equation 9)."""

    def __init__(self, ridge: float = 0.3) -> None:
        self.ridge = ridge

    def fit(self, residuals: Floats, perturbations: Floats) -> "CCA":
        """Learn G from (m, n) residuals and their (m, p) perturbations."""
        mean, target_mean = residuals.mean(axis=0), perturbations.mean(axis=0)
        centred = residuals - mean
        canonical = correlate(centred @ centred.T, perturbations - target_mean, self.ridge)
        self.correlations = canonical.correlations
        self.directions = (canonical.duals.T.astype(centred.dtype) @ centred).T
        self._g = np.asfortranarray(self.directions @ canonical.targets_from_scores, centred.dtype)
        self._offset = target_mean - mean @ self._g
        return self

    def predict(self, residuals: Floats) -> Floats:
        """Return the (k, p) perturbations for (k, n) residuals."""
        return np.asarray(residuals.dot(self._g) + self._offset)
