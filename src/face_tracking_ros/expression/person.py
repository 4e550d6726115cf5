"""All that is known of one person, and how one more look at them is read."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from face_tracking_ros.errors import InputError
from face_tracking_ros.expression.average import Average, mean_of
from face_tracking_ros.expression.classifiers import AdaptedExemplars, Classifier, Discriminants
from face_tracking_ros.expression.exemplars import Cues
from face_tracking_ros.expression.expression import UNKNOWN, Expression
from face_tracking_ros.expression.facs import NEUTRAL
from face_tracking_ros.expression.features import Observation
from face_tracking_ros.expression.likeness import Appearance
from face_tracking_ros.expression.linear import softmax
from face_tracking_ros.expression.model import Model
from face_tracking_ros.expression.profile import Profile
from face_tracking_ros.expression.reference import Reference
from face_tracking_ros.expression.smoothing import Latch, Smoother
from face_tracking_ros.expression.speech import Speech
from face_tracking_ros.expression.visibility import why_unreadable
from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.settings.expression import ExpressionSettings

USUAL_STEP_S = 5 / 30
"""What a look stands for when the stamps do not say."""
_LONGEST_STEP_S = 0.5
# After a gap this long, a face does not follow from the last one.
_GAP_S = 1.5
# A tracker that is restarted counts its ids from zero again. None does so sooner than this.
_ABSENCE_S = 0.5
_ALONE_S = 0.5
# Most people arrive at rest, and some rest with a look of smiling. This is a logit.
_REST_HANDICAP = 1.5
# A face stays unknown this long after the cause has gone, so that it does not flicker.
_UNKNOWN_S = 0.2
# "This is my happy face" means the last second and a half.
_LESSON_LOOKS = 9


class Person:
    """One person's reference, adaptation and recent past. Nothing in it is shared."""

    def __init__(
        self,
        model: Model,
        settings: ExpressionSettings,
        profile: Profile | None = None,
        stills: bool = False,
        constrained: bool = True,
    ) -> None:
        self._model, self._stills = model, stills
        self.adapt = settings.adapt and not stills
        self._discriminants = Discriminants(model, stills, constrained)
        self._exemplars = AdaptedExemplars(model, constrained)
        papers = settings.classifier == "exemplars"
        self._classifier: Classifier = self._exemplars if papers else self._discriminants
        self._reference = Reference(profile.rest if profile else None)
        self._taught = dict(profile.taught) if profile else {}
        self._adapted_s = profile.adapted_s if profile else 0.0
        self.frozen = False
        """While true, neither the reference nor the adaptation changes by itself."""
        self.appearance = Appearance(model.mean_pattern)
        self._speech = Speech()
        self._lately: deque[tuple[Observation, Average]] = deque(maxlen=_LESSON_LOOKS)
        self._stamp_s, self._unknown_s, self._reason = -np.inf, 0.0, ""
        if profile:
            for manner, episodes in zip(self._discriminants.manners, profile.episodes, strict=True):
                manner.episodes.extend(episodes)
            free, _ = profile.translations
            if profile.fingerprint == model.fingerprint and free.shape[1] == len(model.labels) - 1:
                self._exemplars.translations.restore(*profile.translations)
        self._cut()
        self._fit()

    @property
    def has_looked(self) -> bool:
        """Whether there is a reading yet."""
        return self._stamp_s > -np.inf

    def see(self, seen: Observation, stamp_s: float) -> bool:
        """Read one more look at the face. Return False if it is plainly someone else's."""
        step_s, self._stamp_s = stamp_s - self._stamp_s, stamp_s
        if seen.resumed or not 0 <= step_s < _ABSENCE_S:
            self.appearance.doubt()
        if seen.resumed or not 0 <= step_s < _GAP_S:
            self._cut()
            step_s = USUAL_STEP_S
        step_s = min(step_s, _LONGEST_STEP_S) or USUAL_STEP_S / 4
        reason = why_unreadable(seen, self._model.cover, self._reason)
        self._unknown_s = _UNKNOWN_S if reason else self._unknown_s - step_s
        self._reason = reason or (self._reason if self._unknown_s > 0 else "")
        if self._reason:
            self._lately.clear()
            self._latch = Latch()
            return True
        face = Average.of(seen, step_s, self._speech.update(seen.lip_gap_mm, step_s))
        self._lately.append((seen, face))
        self._probabilities = self._read(seen, face)
        self._label = self.labels[self._latch.update(self._probabilities, step_s)]
        return self.appearance.add(seen, stamp_s, step_s)

    def expression(self, face_id: int, animation: Floats, labels: tuple[str, ...]) -> Expression:
        """Return the last reading, with the present animation, over labels that include ours."""
        rest = self._reference.rest
        probabilities = (
            np.full(len(labels), 1 / len(labels)) if self._reason else self._probabilities
        )
        if not self._reason and (labels != self.labels or len(probabilities) < len(labels)):
            own = dict(zip(self.labels, probabilities.tolist(), strict=False))
            probabilities = np.array([own.get(label, 0.0) for label in labels])
        return Expression(
            face_id=face_id,
            label=UNKNOWN if self._reason else self._label,
            labels=labels,
            probabilities=probabilities,
            action_units=animation - rest.animation if rest else animation,
            reference=self._reference.state,
            adaptation="frozen" if self.frozen else "adapting" if self.adapt else "off",
            adapted_s=self._adapted_s,
            reason=self._reason,
        )

    def teach(self, label: str, lesson: Sequence[tuple[Observation, Average]] = ()) -> None:
        """Take these looks, or else the latest ones, as the person's way to show a label."""
        lesson = lesson or tuple(self._lately)
        if not lesson:
            raise InputError(f"the face cannot be read now: it is {self._reason or 'not in view'}")
        face, rest = mean_of(face for _, face in lesson), self._reference.rest
        if label == NEUTRAL:
            self._restart(Reference(face))
            return
        if not rest:
            raise InputError("this person's neutral face is not known yet: set it first")
        if label in self._model.labels:
            owner = np.eye(len(self._model.labels))[self._model.labels.index(label), 1:]
            for seen, _ in lesson:
                self._exemplars.translations.learn(Cues.of(seen, rest), owner)
        self._taught[label] = self._taught[label].joined(face) if label in self._taught else face
        self._fit()

    def profile(self) -> Profile:
        """Return what has been learned, or raise InputError if nothing has."""
        if not self._reference.rest:
            raise InputError("this person's neutral face is not known yet, so there is no profile")
        translations = self._exemplars.translations
        return Profile(
            self._reference.rest,
            dict(self._taught),
            [tuple(manner.episodes) for manner in self._discriminants.manners],
            self._adapted_s,
            self._model.fingerprint,
            (translations.free, translations.betas),
        )

    def _read(self, seen: Observation, face: Average) -> Floats:
        logits = self._model.alone.scores(np.concatenate([seen.vector, seen.pattern]))
        logits[0] += 0.0 if self._stills else _REST_HANDICAP
        logits = self._alone.add(logits, face.seconds)
        alone, strictly = softmax(np.array([logits, logits + self._model.handicaps]))
        reference, rest = self._reference, self._reference.rest
        probabilities: Floats = alone
        if rest:
            learn = self.adapt and reference.settled and not self.frozen
            self._adapted_s += learn * face.seconds
            probabilities = self._classifier.read(seen, face, rest, learn)
        if not (self.frozen or self._stills):
            replaced = reference.offer(face, alone[0], strictly[0], probabilities[0])
            if replaced or (reference.rest and not rest):
                self._restart(reference)
        return probabilities

    def _restart(self, reference: Reference) -> None:
        """Take up another rest. What was guessed against the old one is void."""
        self._reference, self._adapted_s = reference, 0.0
        self._classifier.cut()
        for manner in self._discriminants.manners:
            manner.episodes.clear()
        if not self._taught:
            self._exemplars.translations.forget()
        self._fit()

    def _fit(self) -> None:
        self.labels = tuple(dict.fromkeys([*self._model.labels, *self._taught]))
        """The model's labels, and then any more that this person taught."""
        if self._reference.rest:
            taught = {self.labels.index(label): face for label, face in self._taught.items()}
            self._classifier.fit(self._reference.rest, taught, len(self.labels))

    def _cut(self) -> None:
        self._reference.cut()
        self._classifier.cut()
        self._alone, self._latch = Smoother(_ALONE_S), Latch()
        self._lately.clear()
        self._reason = ""
