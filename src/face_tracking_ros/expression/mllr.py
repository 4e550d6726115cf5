"""The paper's adaptation: online EM with translation-only MLLR (section 6)."""

import numpy as np

from face_tracking_ros.expression.exemplars import Cues, Exemplars
from face_tracking_ros.expression.linear import softmax
from face_tracking_ros.geometry.arrays import Floats

# The paper's alpha of 0.1 suits its one-second clips; in a stream it forgets all but the last.
_ALPHA = 0.005
# The trained model counts as this much ownership, or an exemplar's first glimpse would move it
# all the way.
_TRAINED = 0.1


class Translations:
    """How far one person's appearance mixtures have moved from the trained ones."""

    def __init__(self, exemplars: Exemplars, constrained: bool = True) -> None:
        self._exemplars, self._constrained = exemplars, constrained
        self.forget()

    def forget(self) -> None:
        """Go back to the trained mixtures."""
        regions, count, _, channels = self._exemplars.appearance.means.shape
        self.free: Floats = np.zeros((regions, count, channels))
        self.betas: Floats = np.full(count, _TRAINED)
        self.applied: Floats = self.free

    def restore(self, free: Floats, betas: Floats) -> None:
        """Take up the state of equation 13."""
        self.free, self.betas = free, betas
        self.applied = self._projected(free) if self._constrained else free

    def probabilities(self, cues: Cues) -> Floats:
        """The E-step: return each label's probability, neutral first."""
        geometry, appearance = self._exemplars.log_likelihoods(cues, self.applied)
        return self._exemplars.probabilities(cues, geometry + appearance)

    def learn(self, cues: Cues, ownerships: Floats) -> None:
        """The M-step, for one face that each exemplar owns this much of."""
        mixtures, features = self._exemplars.appearance, cues.appearance[:, None]
        occupancies = softmax(mixtures.log_joint(features - self.applied))
        weights = occupancies[..., None] * mixtures.precisions
        errors = features[:, :, None] - mixtures.means
        step = (weights * errors).sum(axis=2) / weights.sum(axis=2)  # equation 11
        betas = np.maximum((1 - _ALPHA) * self.betas + _ALPHA * ownerships, _TRAINED / 10)
        share = (_ALPHA * ownerships / betas)[:, None]
        self.restore(self.free + share * (step - self.free), betas)  # equation 13

    def _projected(self, translations: Floats) -> Floats:
        """Equations 14 and 15."""
        mean, axes = self._exemplars.people_mean, self._exemplars.people_axes
        amounts = (translations.reshape(mean.shape) - mean)[:, None] @ axes
        return np.asarray(((axes * amounts).sum(axis=2) + mean).reshape(translations.shape))
