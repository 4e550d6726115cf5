"""The default classifier: Gaussians that share a covariance, about a person's own rest."""

from dataclasses import dataclass

import numpy as np

from face_tracking_ros.expression.linear import log_sum_exp
from face_tracking_ros.geometry.arrays import Floats

# An expression comes weak, middling or strong: a mixture along the line from the neutral face.
_INTENSITIES = np.array([0.65, 1.0, 1.5])
# The share of a typical distance that is added to each, so that a near match is no certainty.
_HEAVY_TAIL = 0.4


@dataclass(frozen=True, eq=False)
class Discriminant:
    """Axes along which a person's repeats of an expression vary by 1, and people independently.

    They are the principal components of how people's expressions differ from the common ones.
    """

    axes: Floats
    """(vector size, d)"""
    means: Floats
    """(labels, d), counted from the first label, which is neutral."""
    spreads: Floats
    """(d,): the variance between people of one expression's mean."""
    typical: float
    """The usual squared distance of a face from its label's mean."""
    sharpness: float
    """What calibrates the logits."""

    def logits(self, points: Floats, means: Floats, spreads: Floats) -> Floats:
        """Return (..., labels) logits of (..., d) points, for a person with these means.

        The tails are heavy: a face that is far from every label, through light or pose, gives
        weak evidence for all of them.
        """
        lines, offsets = means - means[0], points - means[0]
        weighted = lines / (1 + spreads)
        along, lengths = offsets @ weighted.T, (lines * weighted).sum(axis=1)
        gains = along[..., None] * _INTENSITIES - 0.5 * lengths[:, None] * _INTENSITIES**2
        least = (offsets * offsets) @ (1 / (1 + spreads)) - 2 * gains.max(axis=(-2, -1))
        trust = (1 + _HEAVY_TAIL) / (least / self.typical + _HEAVY_TAIL)
        return log_sum_exp(gains * (self.sharpness * np.asarray(trust))[..., None, None])

    def variety(self, points: Floats, weights: Floats) -> float:
        """Return how much weighted points vary along the labels' lines, over how much labels do."""
        lines = (self.means - self.means.mean(axis=0)) / (1 + self.spreads)
        along = points @ lines.T
        along -= weights @ along / (weights.sum() + 1e-9)
        spread = weights @ np.square(along).sum(axis=1) / (weights.sum() + 1e-9)
        return float(spread / ((self.means @ lines.T).var(axis=0).sum() + 1e-9))
