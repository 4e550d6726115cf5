"""Finds a person's neutral face with no help, and improves it."""

from dataclasses import replace

import numpy as np

from face_tracking_ros.expression.average import Average
from face_tracking_ros.expression.smoothing import Smoother
from face_tracking_ros.geometry.arrays import Floats

# A first reference is taken over this long, or until a cut.
_FIRST_S = 4.0
_LEAST_S = 0.5
_MEMORY_S = 30.0
# It is taken from a face that looks this likely to be at rest. Speech makes the look unsure.
_SILENT_ODDS, _TALKING_ODDS = 0.5, 0.1
# A doubtful reference gives way to a face that is this much less doubtful for this long.
_DOUBTFUL = (0.12, 0.9)
_CLEARER = 4.0
_RIVAL_S = 1.5
# How sure the classifier must be of a face at rest, for that face to join the reference.
_SURE = 0.85


class Reference:
    """A person's rest. A held expression never gets in, since it never looks like rest."""

    def __init__(self, given: Average | None = None) -> None:
        self.rest = given
        self.by_hand = given is not None
        self.settled = self.by_hand
        """Whether the first reference is complete."""
        self._doubt = Smoother(_MEMORY_S)
        self._rival: Average | None = None

    @property
    def state(self) -> str:
        """As `Expression.reference` has it."""
        return "given" if self.by_hand else "found" if self.rest else "none"

    def cut(self) -> None:
        """Note that the next face does not follow from the last."""
        self.settled |= bool(self.rest and self.rest.seconds > _LEAST_S)
        self._rival = None

    def offer(self, face: Average, alone: float, strictly: float, compared: float) -> bool:
        """Consider a face, and return whether the reference has been replaced by another.

        The numbers are chances of rest: from the face `alone`, the same `strictly`, with no
        allowance for faces that are made to look sad or stern, and `compared` with the reference.
        """
        if self.by_hand:
            return False
        silent = face.talking < 0.5
        doubts = 1 - np.array([alone, strictly])
        if self.rest and silent and self._is_clearer(doubts):
            self._rival = self._rival.joined(face) if self._rival else face
            if self._rival.seconds > _RIVAL_S:
                self.rest, self._rival, self._doubt = self._rival, None, Smoother(_MEMORY_S)
                self._doubt.add(doubts, _RIVAL_S)
                return True
            return False
        self._rival = None
        if self.settled:
            takes = silent and alone > _SILENT_ODDS and compared > _SURE
        else:
            takes = (
                alone > _TALKING_ODDS if face.talking else alone > _SILENT_ODDS and compared > 0.5
            )
            if self.rest and not silent:  # speech is noticed a second or two after it starts
                self.rest = replace(self.rest, talking=face.talking)
        if takes:
            self.rest = self.rest.joined(face, _MEMORY_S) if self.rest else face
            self._doubt.add(doubts, face.seconds)
            self.settled |= self.rest.seconds > _FIRST_S
        return False

    def _is_clearer(self, doubts: Floats) -> bool:
        """Whether one doubt is much less, and the other no more: a frown is no smile either."""
        ours = self._doubt.value
        return bool(
            (ours > np.maximum(_DOUBTFUL, _CLEARER * doubts)).any() and (doubts < ours).all()
        )
