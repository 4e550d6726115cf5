"""Fits a discriminant to one person: the paper's online EM, made to work in long streams.

As in section 6, means are only translated, old data fades exponentially, and translations are
held to how people differ. The constraint is a Gaussian prior along the principal components of
people in place of a projection onto them. EM runs over a short memory of episodes, so it can
take back an early mistake.
"""

from collections import deque
from collections.abc import Mapping

import numpy as np

from face_tracking_ros.expression.discriminant import Discriminant
from face_tracking_ros.expression.linear import softmax
from face_tracking_ros.geometry.arrays import Floats

EPISODE_S = 3.0
"""About a sentence. The frames of an episode count as one example."""
_MOST_EPISODES = 96
_FORGETTING_EPISODES = 60
_ITERATIONS = 3
# A person who shows a variety of faces is learned best by soft ownerships that are evened out
# among the labels, as the paper's uniform priors assume.
_SOFTNESS = 0.5
_EVENINGS = 2
# That would share out one long mood among all the labels. So as one label's share of the
# episodes before adaptation rises through this range, a label learns only what it is sure of.
_SAMENESS = (0.5, 0.75)
_SURE = 0.9
# The same holds as the episodes' spread falls through this range, in shares of the labels' own.
_VARIETY = (0.2, 0.45)
# However long an expression is held, it counts as no more than this many examples.
_MOST_EXAMPLES = 4.0
# A label that was only guessed may move this share as far as one that the person taught.
_GUESSED = 0.4
# The variance of a mean that nothing holds back.
_UNBOUND = 1e3
# A taught face that is subtle would never get past the whole of the neutral label's head start.
_TAUGHT_HANDICAP = 0.4


class Adaptation:
    """One person's means.

    `handicap` is the logit by which neutral leads before any evidence. Unless it is `bold`, a
    label only ever learns what it is sure of.
    """

    def __init__(
        self, trained: Discriminant, handicap: float, bold: bool, constrained: bool = True
    ) -> None:
        self._trained, self._handicap, self._constrained = trained, handicap, constrained
        self._bold = bold
        self.episodes: deque[tuple[Floats, float]] = deque(maxlen=_MOST_EPISODES)
        """Each one's mean vector and its length in seconds, the oldest first."""

    def fit(self, rest: Floats, taught: Mapping[int, tuple[Floats, float]], count: int) -> None:
        """Set the means of `count` labels, from the episodes and the taught, weighted vectors."""
        trained = self._trained
        self._rest = rest
        prior = np.tile(trained.means.mean(axis=0), (count, 1))
        prior[: len(trained.means)] = trained.means
        freedom = np.tile(_GUESSED * trained.spreads, (count, 1))
        self._biases = np.full(count, -np.inf)
        self._biases[: len(trained.means)] = -self._handicap
        self._biases[0] = 0
        counts, sums = np.zeros(count), np.zeros_like(prior)
        counts[0] = 1
        for label, (vector, weight) in taught.items():
            counts[label], sums[label] = weight, weight * (vector - rest) @ trained.axes
            freedom[[0, label]] = trained.spreads
            freedom[label] += _UNBOUND * (label >= len(trained.means))
            self._biases[label] = -_TAUGHT_HANDICAP * self._handicap
        if not self._constrained:
            freedom[:] = _UNBOUND
        known = len(taught) / (count - 1) * trained.spreads / (1 + trained.spreads)
        self._spreads = trained.spreads * (1 - known)
        self._means = _most_likely(prior, freedom, counts, sums)
        if not self.episodes:
            return
        vectors, seconds = (np.array(part) for part in zip(*self.episodes, strict=True))
        points = (vectors - rest) @ trained.axes
        ages = np.arange(len(points))[::-1]
        weights = np.minimum(seconds / EPISODE_S, 1) * np.exp(-ages / _FORGETTING_EPISODES)
        varied = self._varied(points, weights) if self._bold else 0.0
        for _ in range(_ITERATIONS):
            owned = self._ownerships(points, weights, counts, varied)
            self._means = _most_likely(
                prior, freedom, counts + owned.sum(axis=0), sums + owned.T @ points
            )

    def follow(self, rest: Floats) -> None:
        """Move every mean with a rest that has been improved a little."""
        self._rest = rest

    def probabilities(self, vector: Floats, trust: float) -> Floats:
        """Return each label's. `trust` is below 1 for a glimpse too short to tell."""
        point = (vector - self._rest) @ self._trained.axes
        return softmax(trust * self._logits(point) + self._biases)

    def _varied(self, points: Floats, weights: Floats) -> float:
        """Return 1 if the episodes show many labels, and 0 if they show one long mood."""
        labels = (self._logits(points) + self._biases).argmax(axis=1)
        sameness = np.bincount(labels, weights).max() / (weights.sum() + 1)
        variety = self._trained.variety(points, weights)
        return float(
            min(np.interp(sameness, _SAMENESS, (1, 0)), np.interp(variety, _VARIETY, (0, 1)))
        )

    def _ownerships(self, points: Floats, weights: Floats, known: Floats, varied: float) -> Floats:
        """The E-step: return how many examples of each label each episode counts as."""
        logits = self._logits(points)
        sure = softmax(logits + self._biases)
        sure *= sure > _SURE
        shared = softmax(_SOFTNESS * logits + self._biases)
        for _ in range(_EVENINGS):
            shared /= weights @ shared + known + 1
            shared /= shared.sum(axis=1, keepdims=True)
        owned = (sure + varied * (shared - sure)) * weights[:, None]
        return np.asarray(owned / np.maximum(owned.sum(axis=0) / _MOST_EXAMPLES, 1))

    def _logits(self, points: Floats) -> Floats:
        return self._trained.logits(points, self._means, self._spreads)


def _most_likely(prior: Floats, freedom: Floats, counts: Floats, sums: Floats) -> Floats:
    """The M-step: a translation that all labels share, and one each with the variance `freedom`."""
    n = counts[:, None]
    errors, damping = sums - n * prior, 1 / (1 + n * freedom)
    shared = (errors * damping).sum(axis=0) / (n * damping).sum(axis=0)
    return np.asarray(prior + shared + freedom * (errors - n * shared) * damping)
