"""What keeps probabilities and labels from flickering."""

from typing import Any

from face_tracking_ros.geometry.arrays import Floats

# Another label must lead by this much probability, for this long, to take over.
_LEAD = 0.1
_DWELL_S = 0.25
# A label that has only just taken over stays at least this long.
_SHORTEST_S = 0.5


class Smoother:
    """A plain mean at first, and an exponential one once it has seen `memory_s`."""

    def __init__(self, memory_s: float) -> None:
        self._memory_s = memory_s
        self.seconds = 0.0
        self.value: Any = 0.0

    def add(self, value: Any, step_s: float) -> Any:
        """Return the mean, with a number or array that stands for this long."""
        self.seconds = min(self.seconds + step_s, max(self._memory_s, step_s))
        self.value = self.value + step_s / self.seconds * (value - self.value)
        return self.value


class Latch:
    """Holds a label until another has clearly won."""

    def __init__(self) -> None:
        self._held: int | None = None
        self._held_s = self._losing_s = 0.0

    def update(self, probabilities: Floats, step_s: float) -> int:
        """Return the label to report."""
        best = int(probabilities.argmax())
        losing = self._held is not None and probabilities[best] > probabilities[self._held] + _LEAD
        self._losing_s = self._losing_s + step_s if losing else 0.0
        self._held_s += step_s
        if self._held is None or (self._losing_s > _DWELL_S and self._held_s > _SHORTEST_S):
            self._held, self._held_s, self._losing_s = best, 0.0, 0.0
        return self._held
