"""Trains the discriminant for talking faces, and chooses its settings by cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from face_tracking_ros.expression.adaptation import EPISODE_S
from face_tracking_ros.expression.discriminant import Discriminant
from face_tracking_ros.expression.linear import softmax
from face_tracking_ros.expression.person import USUAL_STEP_S
from face_tracking_ros.geometry.arrays import Floats, Indices
from face_tracking_ros.learning.blocks import Block, bases_of, joined, typical_distance
from face_tracking_ros.learning.example import Example
from face_tracking_ros.learning.subspace import ridged, scatter

# The settings that cross-validation chooses among: the weight of appearance, the share of the
# held expressions in the geometric means, and how far the people in hand stand for all people.
_APPEARANCE_WEIGHTS = (0.35, 0.7, 1.4)
_HELD_SHARES = (0.0, 0.15, 0.3)
_PEOPLE_SHARES = (0.5, 0.8)
_SHARPNESSES = np.geomspace(0.05, 2.5, 12)
_MOST_FOLDS = 8
# For geometry and for appearance.
_RIDGES = (0.5, 1.5)
# The share of the frames' own scatter that is left in the mean of an episode.
_FRAME_SHARE = 0.15


@dataclass(frozen=True, eq=False)
class _Episodes:
    """Stretches of about a sentence."""

    people: Indices
    labels: Indices
    vectors: Floats
    frames: Floats
    """Every frame's vector, less its episode's."""

    def of(self, chosen: np.ndarray) -> "_Episodes":
        return _Episodes(
            self.people[chosen], self.labels[chosen], self.vectors[chosen], self.frames
        )

    def effects(self, count: int) -> tuple[Floats, Floats]:
        """Return each label's mean and each episode's person's offset, by least squares."""
        people = np.unique(self.people, return_inverse=True)[1]
        design = np.c_[np.eye(count)[self.labels][:, 1:], np.eye(people.max() + 1)[people]]
        effects = np.linalg.pinv(design) @ self.vectors
        return np.r_[0 * effects[:1], effects[: count - 1]], effects[count - 1 :][people]


def fit_talking(
    clips: Sequence[Example], labels: Sequence[str], held_means: Floats
) -> Discriminant | None:
    """Return the discriminant, or None unless three people have clips of every label."""
    if any(len({c.person for c in clips if c.label == label}) < 3 for label in labels):
        return None
    episodes = _episodes(clips, labels)
    changes = episodes.vectors - episodes.effects(len(labels))[1]
    changes -= changes.mean(axis=0)
    bases = bases_of(
        np.r_[episodes.frames, np.repeat(changes, len(episodes.frames) // len(changes), 0)]
    )
    settings = list(product(_APPEARANCE_WEIGHTS, _HELD_SHARES, _PEOPLE_SHARES))
    fits = np.zeros((len(settings), len(_SHARPNESSES)))
    for fold in np.unique(episodes.people % _MOST_FOLDS):
        left_out = episodes.people % _MOST_FOLDS == fold
        trainer = _Trainer(episodes.of(~left_out), bases, held_means)
        for row, chosen in enumerate(settings):
            fits[row] += _log_likelihoods(trainer.fit(*chosen), episodes.of(left_out))
    row, column = divmod(int(fits.argmax()), len(_SHARPNESSES))
    fitted = _Trainer(episodes, bases, held_means).fit(*settings[row])
    return replace(fitted, sharpness=float(_SHARPNESSES[column]))


def _episodes(clips: Sequence[Example], labels: Sequence[str]) -> _Episodes:
    people = sorted({clip.person for clip in clips})
    rows = [
        (people.index(clip.person), labels.index(clip.label), part)
        for clip in clips
        for part in np.array_split(
            clip.vectors, max(int(len(clip.looks) * USUAL_STEP_S / EPISODE_S), 1)
        )
    ]
    who, what, parts = zip(*rows, strict=True)
    means = np.array([part.mean(axis=0) for part in parts])
    return _Episodes(
        np.array(who), np.array(what), means, np.vstack([p - p.mean(axis=0) for p in parts])
    )


class _Trainer:
    """Splits the variance of some episodes into labels, people, repeats and frames."""

    def __init__(self, episodes: _Episodes, bases: Sequence[Floats], held_means: Floats) -> None:
        count = len(held_means)
        self._bases, self._held = bases, held_means - held_means.mean(axis=0)
        means, offsets = episodes.effects(count)
        self._errors = episodes.vectors - offsets - means[episodes.labels]
        self._means = means - means.mean(axis=0)
        cells = np.unique(episodes.people * count + episodes.labels, return_inverse=True)[1]
        own = np.array(
            [self._errors[cells == cell].mean(axis=0) for cell in range(cells.max() + 1)]
        )
        repeats = self._errors - own[cells]
        # Each mean that was fitted took a degree of freedom from the scatter about it.
        for_repeats = len(repeats) / max(len(repeats) - len(own), 1)
        for_people = len(own) / max(len(own) - len(set(episodes.people)) - count + 1, 1)
        self._within = [
            ridged(
                for_repeats * scatter(repeats @ b) + _FRAME_SHARE * scatter(episodes.frames @ b),
                ridge,
            )
            for b, ridge in zip(bases, _RIDGES, strict=True)
        ]
        self._between = [for_people * scatter(own @ basis) for basis in bases]

    def fit(self, appearance_weight: float, held_share: float, people_share: float) -> Discriminant:
        blocks: list[Block] = []
        for basis, within, between in zip(self._bases, self._within, self._between, strict=True):
            means, held = self._means @ basis, self._held @ basis
            if not blocks:
                means += held_share * (held * np.linalg.norm(means) / np.linalg.norm(held) - means)
            vague = within * np.trace(between) / np.trace(within)
            blocks.append(Block(basis, means, within, vague + people_share * (between - vague)))
        fitted = joined(blocks, (1.0, appearance_weight))
        return replace(fitted, typical=typical_distance(fitted, self._errors))


def _log_likelihoods(fitted: Discriminant, episodes: _Episodes) -> Floats:
    """Score each sharpness on new people, whose rest is known as if half adapted."""
    points = episodes.vectors @ fitted.axes
    rests = points - fitted.means[episodes.labels]
    for person in np.unique(episodes.people):
        own = np.flatnonzero(episodes.people == person)
        points[own] -= (rests[own].mean(axis=0) + rests[own[episodes.labels[own].argmin()]]) / 2
    right = np.arange(len(points)), episodes.labels
    candidates = (replace(fitted, sharpness=sharpness) for sharpness in _SHARPNESSES)
    logits = (each.logits(points, each.means, each.spreads) for each in candidates)
    return np.array([np.log(softmax(each)[right] + 1e-6).sum() for each in logits])
