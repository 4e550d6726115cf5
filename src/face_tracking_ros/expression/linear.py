"""Logistic classifiers, as they are run."""

from dataclasses import dataclass

import numpy as np

from face_tracking_ros.geometry.arrays import Floats


@dataclass(frozen=True, eq=False)
class Linear:
    """Scores that are linear in the features."""

    weights: Floats
    """(features, scores)"""
    biases: Floats

    def scores(self, features: Floats) -> Floats:
        """Return the logits."""
        return np.asarray(features @ self.weights + self.biases)


def softmax(logits: Floats) -> Floats:
    """Return probabilities along the last axis."""
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def log_sum_exp(logs: Floats) -> Floats:
    """Add along the last axis. SciPy's takes ten times as long on arrays this small."""
    most = logs.max(axis=-1)
    return np.asarray(most + np.log(np.exp(logs - most[..., None]).sum(axis=-1)))
