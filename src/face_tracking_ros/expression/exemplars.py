"""The paper's classifier: a neutral classifier, and a mixture for each exemplar (section 5)."""

from dataclasses import dataclass

import numpy as np

from face_tracking_ros.expression.average import Average
from face_tracking_ros.expression.features import Observation
from face_tracking_ros.expression.linear import Linear, log_sum_exp, softmax
from face_tracking_ros.expression.ratio import ratio_features, region_confidences
from face_tracking_ros.geometry.arrays import Floats

COMPONENTS = 4
# Keeps the logarithm of a feature's size finite on the reference photo itself.
_LEAST_UNITS, _LEAST_MAGNITUDE = 0.05, 1e-3


@dataclass(frozen=True, eq=False)
class Cues:
    """A face against its neutral self. Vectors are normalised by their magnitudes."""

    geometry: Floats
    """(units,)"""
    appearance: Floats
    """(regions, channels)"""
    confidences: Floats
    """(regions,)"""
    sizes: Floats
    """How far the face has moved, which the neutral classifier reads."""

    @classmethod
    def of(cls, seen: Observation, rest: Average) -> "Cues":
        """Compare an observation with the person's rest."""
        units = seen.animation - rest.animation
        regions = ratio_features(seen.magnitudes, rest.magnitudes)
        size = np.linalg.norm(units) + _LEAST_UNITS
        sizes = np.linalg.norm(regions, axis=1) + _LEAST_MAGNITUDE
        moved = np.concatenate([units, np.abs(units), [np.log(size)], np.log(sizes)])
        return cls(
            units / size, regions / sizes[:, None], region_confidences(seen.confidence), moved
        )


@dataclass(frozen=True, eq=False)
class Mixtures:
    """Gaussian mixtures with diagonal covariances, of shape (..., exemplars, components, d)."""

    log_weights: Floats
    means: Floats
    precisions: Floats

    def log_joint(self, features: Floats) -> Floats:
        """Return each component's log density times its weight, for (..., exemplars, d)."""
        errors = features[..., None, :] - self.means
        terms = np.log(self.precisions) - errors * errors * self.precisions
        return np.asarray(self.log_weights + 0.5 * terms.sum(axis=-1))


@dataclass(frozen=True, eq=False)
class Exemplars:
    """One exemplar for each label but the first, which is neutral."""

    neutral: Linear
    geometry: Mixtures
    appearance: Mixtures
    """One set for each region."""
    people_mean: Floats
    """(regions, exemplars * channels): the mean translation of people's own models."""
    people_axes: Floats
    """(regions, exemplars * channels, axes): their principal components, padded with zeros."""

    def log_likelihoods(
        self, cues: Cues, translations: Floats | float = 0.0
    ) -> tuple[Floats, Floats]:
        """Return each exemplar's, from geometry and from appearance (equations 7 and 8)."""
        regions = log_sum_exp(self.appearance.log_joint(cues.appearance[:, None] - translations))
        return log_sum_exp(self.geometry.log_joint(cues.geometry)), cues.confidences @ regions

    def probabilities(self, cues: Cues, log_likelihoods: Floats) -> Floats:
        """Return each label's. The ownerships of equation 9 share what neutral leaves."""
        neutral, moved = softmax(self.neutral.scores(cues.sizes))
        return np.concatenate([[neutral], moved * softmax(log_likelihoods)])
