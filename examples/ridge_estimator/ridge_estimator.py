"""Ridge regression as an estimator plugin."""

import numpy as np


class Ridge:
    def fit(self, residuals: np.ndarray, perturbations: np.ndarray) -> None:
        gram = residuals @ residuals.T
        gram += (0.3 * gram.diagonal().mean() + 1e-9) * np.eye(len(gram))
        self.weights = residuals.T @ np.linalg.solve(gram, perturbations)

    def predict(self, residuals: np.ndarray) -> np.ndarray:
        return residuals @ self.weights
