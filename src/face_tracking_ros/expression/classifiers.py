"""The two classifiers as one person has them, behind one interface."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from face_tracking_ros.expression.adaptation import EPISODE_S, Adaptation
from face_tracking_ros.expression.average import Average
from face_tracking_ros.expression.exemplars import Cues
from face_tracking_ros.expression.features import Observation
from face_tracking_ros.expression.mllr import Translations
from face_tracking_ros.expression.model import Model
from face_tracking_ros.expression.smoothing import Smoother
from face_tracking_ros.geometry.arrays import Floats

# A silent face in a video is nearly always at rest, so neutral starts this logit ahead.
_REST_HANDICAP = 2.0
# A held face is read at once. Speech moves the mouth so much that it takes longer.
_HELD_S, _TALKING_S = 0.3, 2.0
# A talking face that has been seen this long gives half of its evidence.
_GLIMPSE_S = 0.8
_SHORTEST_EPISODE_S = 0.8
# What a face that was taught in silence tells of it in speech, and the other way round.
_OTHER_MANNER = 0.5


class Classifier(Protocol):
    """Reads one person's face against their rest."""

    def fit(self, rest: Average, taught: Mapping[int, Average], count: int) -> None:
        """Take up a new rest or newly taught faces, among `count` labels."""

    def read(self, seen: Observation, face: Average, rest: Average, learn: bool) -> Floats:
        """Return each label's probability. `face` is `seen` with its duration and speech."""

    def cut(self) -> None:
        """Note that the next face does not follow from the last."""


class Discriminants:
    """One discriminant for silence and one for speech, mixed by how much the person speaks."""

    def __init__(self, model: Model, stills: bool, constrained: bool) -> None:
        self._speech = model.speech
        self.manners: Sequence[Adaptation] = (
            Adaptation(model.held, 0.0 if stills else _REST_HANDICAP, False, constrained),
            Adaptation(model.talking, 0.0, True, constrained),
        )
        self._episode: Average | None = None
        self.cut()

    def fit(self, rest: Average, taught: Mapping[int, Average], count: int) -> None:
        self._known = rest, taught, count
        for talking in range(len(self.manners)):
            self._fit(talking)

    def read(self, seen: Observation, face: Average, rest: Average, learn: bool) -> Floats:
        probabilities = np.zeros(self._known[2])
        for talking, share in enumerate((1 - face.talking, face.talking)):
            manner, recent = self.manners[talking], self._recent[talking]
            vector = recent.add(seen.vector, face.seconds)
            if rest is not self._known[0]:
                manner.follow(self._spoken(rest, talking))
            if share:
                trust = recent.seconds / (recent.seconds + talking * _GLIMPSE_S)
                probabilities += share * manner.probabilities(vector, trust)
        self._known = (rest, *self._known[1:])
        self._episode = (self._episode.joined(face) if self._episode else face) if learn else None
        if self._episode and self._episode.seconds >= EPISODE_S:
            self._remember()
        return probabilities

    def cut(self) -> None:
        self._recent = Smoother(_HELD_S), Smoother(_TALKING_S)
        self._remember()

    def _remember(self) -> None:
        episode, self._episode = self._episode, None
        if episode and episode.seconds > _SHORTEST_EPISODE_S:
            talking = round(episode.talking)
            self.manners[talking].episodes.append((episode.vector, episode.seconds))
            self._fit(talking)

    def _fit(self, talking: int) -> None:
        rest, taught, count = self._known
        examples = {
            label: (
                self._spoken(face, talking),
                max(face.seconds / EPISODE_S, 1)
                * (1 - _OTHER_MANNER * abs(face.talking - talking)),
            )
            for label, face in taught.items()
        }
        self.manners[talking].fit(self._spoken(rest, talking), examples, count)

    def _spoken(self, face: Average, talking: int) -> Floats:
        """Return a face's vector as it would be in speech, or in silence."""
        return face.vector + (talking - face.talking) * self._speech


class AdaptedExemplars:
    """The paper's classifier, frame by frame, with a short mean to steady it."""

    def __init__(self, model: Model, constrained: bool) -> None:
        self.translations = Translations(model.exemplars, constrained)
        self.cut()

    def fit(self, rest: Average, taught: Mapping[int, Average], count: int) -> None:
        """Do nothing: a lesson moves the translations as it is given."""

    def read(self, seen: Observation, face: Average, rest: Average, learn: bool) -> Floats:
        cues = Cues.of(seen, rest)
        probabilities = self.translations.probabilities(cues)
        if learn:
            self.translations.learn(cues, probabilities[1:])
        return np.asarray(self._recent.add(probabilities, face.seconds))

    def cut(self) -> None:
        self._recent = Smoother(_TALKING_S / 2)
