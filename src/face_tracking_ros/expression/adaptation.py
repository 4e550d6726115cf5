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
MOST_EPISODES = 96
_FORGETTING_EPISODES = 60
_ITERATIONS = 3
# EM would share out the episodes of someone who is always calm among all the labels. So as the
# share that is neutral before adaptation rises through this range, a label must own more to learn.
_CALM = (0.5, 0.75)
_CALM_OWNS = 0.8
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

    `handicap` is the logit by which neutral leads before any evidence. A label learns from an
    episode only if it owns more than the `least` share: otherwise a long rest would draw every
    label towards itself, a little at a time.
    """

    def __init__(
        self, trained: Discriminant, handicap: float, least: float, constrained: bool = True
    ) -> None:
        self._trained, self._handicap, self._constrained = trained, handicap, constrained
        self._least = least
        self.episodes: deque[tuple[Floats, float]] = deque(maxlen=MOST_EPISODES)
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
        calm = weights @ (self._logits(points).argmax(axis=1) == 0) / (weights.sum() + 1)
        least = max(self._least, float(np.interp(calm, _CALM, (0, _CALM_OWNS))))
        for _ in range(_ITERATIONS):
            owned = softmax(self._logits(points) + self._biases)
            owned[:, 1:] *= owned[:, 1:] > least
            owned *= weights[:, None]
            owned /= np.maximum(owned.sum(axis=0) / _MOST_EXAMPLES, 1)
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

    def _logits(self, points: Floats) -> Floats:
        return self._trained.logits(points, self._means, self._spreads)


def _most_likely(prior: Floats, freedom: Floats, counts: Floats, sums: Floats) -> Floats:
    """The M-step: a translation that all labels share, and one each with the variance `freedom`."""
    n = counts[:, None]
    errors, damping = sums - n * prior, 1 / (1 + n * freedom)
    shared = (errors * damping).sum(axis=0) / (n * damping).sum(axis=0)
    return np.asarray(prior + shared + freedom * (errors - n * shared) * damping)
