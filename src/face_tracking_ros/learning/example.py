"""A labelled recording, as training and evaluation hold it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from face_tracking_ros.expression.average import Average, mean_of
from face_tracking_ros.expression.features import Observation
from face_tracking_ros.expression.person import USUAL_STEP_S
from face_tracking_ros.expression.speech import Speech
from face_tracking_ros.geometry.arrays import Floats

RECORDED = "recorded"
RESTAGED = "restaged"
"""A recorded photo, turned and lit anew."""
POSED = "posed"
"""A neutral photo, moved along the animation units."""
COVERS = ("mouth covered", "eyes covered")
TURNED, RELIT = "turned", "relit"
"""Recordings that are changed for evaluation, and never trained on."""


@dataclass(frozen=True, eq=False)
class Example:
    """One or more looks at one person who shows one label."""

    person: str
    label: str
    kind: str
    looks: Sequence[Observation]
    stamps_s: Sequence[float] = (0.0,)
    origin: Floats | None = None
    """The vector of the photo that a posed example was made from."""

    @property
    def is_clip(self) -> bool:
        """Whether it is a real recording of more than a photo."""
        return self.kind == RECORDED and len(self.looks) > 1

    @cached_property
    def vectors(self) -> Floats:
        """(looks, vector size)"""
        return np.array([seen.vector for seen in self.looks])

    @cached_property
    def talking(self) -> float:
        """1 if the person speaks in it, and otherwise 0."""
        speech = Speech()
        looks = [*self.looks] * 2  # twice over, as a short clip may end before speech is noticed
        return float(np.mean([speech.update(s.lip_gap_mm, USUAL_STEP_S) for s in looks]) > 0.2)

    @property
    def lesson(self) -> list[tuple[Observation, Average]]:
        """The looks, as `Person.teach` takes them."""
        return [(seen, Average.of(seen, USUAL_STEP_S, self.talking)) for seen in self.looks]


def average_of(examples: Sequence[Example]) -> Average:
    """Return the mean face of some examples."""
    return mean_of(face for example in examples for _, face in example.lesson)
