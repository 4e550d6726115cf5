"""Principal axes, which keep the classifiers small enough for the little data that there is."""

import numpy as np

from face_tracking_ros.geometry.arrays import Floats


def principal_axes(rows: Floats, most: int, whitening: float = 0.0) -> Floats:
    """Return (features, axes), scaled so that the rows' total variance along them is 1.

    A `whitening` of 1 would give every axis the same variance.
    """
    if len(rows) < rows.shape[1]:
        variances, weights = np.linalg.eigh(rows @ rows.T)
        axes = rows.T @ weights[:, -most:]
        axes /= np.linalg.norm(axes, axis=0) + 1e-12
    else:
        variances, axes = np.linalg.eigh(rows.T @ rows)
    variances = np.maximum(variances[-most:], 1e-6 * variances[-1] + 1e-12)
    axes = axes[:, -most:] / variances ** (whitening / 2)
    return np.asarray(axes / np.sqrt(np.square(rows @ axes).sum() / len(rows) + 1e-12))


def scatter(rows: Floats) -> Floats:
    """Return the mean outer product of some rows, or zeros if there are none."""
    return np.asarray(rows.T @ rows / max(len(rows), 1))


def ridged(covariance: Floats, ridge: float) -> Floats:
    """Add this many times the mean variance to the diagonal."""
    mean = np.trace(covariance) / len(covariance)
    return np.asarray(covariance + (ridge * mean + 1e-9) * np.eye(len(covariance)))
