"""Whether two faces are one person's."""

import math

import numpy as np

from face_tracking_ros.expression.features import Observation, shared_observer
from face_tracking_ros.expression.smoothing import Smoother
from face_tracking_ros.geometry.arrays import Floats

# Above the mouth, a face changes least with its expression.
_LOWEST_M = -0.055
# Above the correlation of nearly any two different people in the training data.
_ALIKE = 0.72
# Below that of nearly every face with its usual self, seen from within this angle.
_UNLIKE = 0.36
_FRONTAL_DEG = 20.0
_MEMORY_S = 60.0
# One look may be a blink or a blur.
_ENOUGH_S = 0.3
# A face that arrives this soon after another has gone is compared with it for this long.
_SOON_S, _NEW_S = 2.0, 10.0


def likeness(pattern: Floats, other: Floats, mean: Floats) -> float:
    """Return the correlation of how two faces' patterns differ from the mean face's."""
    upper = shared_observer().pattern_spots[:, 1] > _LOWEST_M
    a, b = (pattern - mean)[upper], (other - mean)[upper]
    return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-9))


def alike(pattern: Floats, other: Floats, mean: Floats) -> bool:
    """Return whether these are surely the same person."""
    return likeness(pattern, other, mean) > _ALIKE


class Appearance:
    """How someone usually looks from the front.

    The tracker must name a face from its first frame. This has many looks to go by, so it can
    overrule the tracker either way.
    """

    def __init__(self, mean: Floats) -> None:
        self._mean, self._usual = mean, Smoother(_MEMORY_S)
        self._on_trial: Smoother | None = None
        self._first_s = self._last_s = math.nan

    def doubt(self) -> None:
        """Note that the next looks may be of someone else."""
        self._on_trial = Smoother(_MEMORY_S) if self._usual.seconds else None

    def add(self, seen: Observation, stamp_s: float, step_s: float) -> bool:
        """Take a readable look. Return False if the face has turned out to be someone else's."""
        self._first_s = self._first_s if self._first_s <= stamp_s else stamp_s
        self._last_s = stamp_s
        if math.hypot(*seen.view_deg) > _FRONTAL_DEG:
            return True
        trial = self._on_trial
        pattern = (trial or self._usual).add(seen.pattern, step_s)
        if not trial or trial.seconds < _ENOUGH_S:
            return True
        self._on_trial = None
        return likeness(pattern, self._usual.value, self._mean) > _UNLIKE

    def continues(self, other: "Appearance") -> bool:
        """Whether this is a newcomer who is surely the other, who left as they came."""
        return (
            0 <= self._first_s - other._last_s < _SOON_S
            and self._last_s - self._first_s < _NEW_S
            and min(self._usual.seconds, other._usual.seconds) > _ENOUGH_S
            and alike(self._usual.value, other._usual.value, self._mean)
        )
