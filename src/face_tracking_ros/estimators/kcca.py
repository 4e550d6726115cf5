"""Regularised kernel CCA with the Gaussian RBF kernel."""

import numpy as np

from face_tracking_ros.estimators.cca import correlate
from face_tracking_ros.geometry.arrays import Floats


class KCCA:
    """The kernel estimator (equations 16 to 20), with a linear kernel on the perturbations.

    The kernel is exp(-|a - b|² / (width · s)), where s is the mean squared distance between
    examples. `ridge` is the paper's κ, as a share of the centred kernel's mean eigenvalue.
    Both were chosen by `benchmarks.estimators`.
    """

    def __init__(self, width: float = 4.0, ridge: float = 0.3) -> None:
        self.width = width
        self.ridge = ridge

    def fit(self, residuals: Floats, perturbations: Floats) -> "KCCA":
        """Learn from (m, n) residuals and their (m, p) perturbations."""
        products = (residuals @ residuals.T).astype(float)
        lengths = products.diagonal()
        distances = lengths + lengths[:, None] - 2 * products
        self._rate = 1 / (self.width * float(distances.mean()) + 1e-20)
        kernel = np.exp(-self._rate * distances)
        means, target_mean = kernel.mean(axis=0), perturbations.mean(axis=0)
        centred = kernel - means - means[:, None] + means.mean()
        canonical = correlate(centred, perturbations - target_mean, self.ridge)
        # Duals that sum to zero do the centring of each new row of the kernel.
        duals = canonical.duals - canonical.duals.mean(axis=0)
        self._g = duals @ canonical.targets_from_scores
        self._offset = target_mean - means @ self._g
        self._examples = (residuals * (2 * self._rate)).T
        self._lengths = self._rate * lengths
        return self

    def predict(self, residuals: Floats) -> Floats:
        """Return the (k, p) perturbations for (k, n) residuals."""
        exponents = residuals.dot(self._examples) - self._lengths
        exponents -= self._rate * np.einsum("ij,ij->i", residuals, residuals)[:, None]
        return np.asarray(np.exp(exponents).dot(self._g) + self._offset)
