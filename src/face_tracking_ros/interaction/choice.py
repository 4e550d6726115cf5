"""Choosing among rivals without dithering."""

from collections.abc import Mapping
from typing import Generic, TypeVar

K = TypeVar("K")


class Choice(Generic[K]):
    """Keeps what it chose until the rest have been clearly better for a while."""

    def __init__(self, margin: float, dwell_s: float) -> None:
        self._margin, self._dwell_s = margin, dwell_s
        self.chosen: K | None = None
        self._beaten_since_s: float | None = None

    def update(self, stamp_s: float, costs: Mapping[K, float]) -> K | None:
        """Take the cost of each candidate, and return the choice."""
        best = min(costs, key=costs.__getitem__, default=None)
        if best is None or self.chosen is None or self.chosen not in costs:
            self.chosen, self._beaten_since_s = best, None
        elif costs[best] + self._margin >= costs[self.chosen]:
            self._beaten_since_s = None
        else:
            if self._beaten_since_s is None:
                self._beaten_since_s = stamp_s
            if stamp_s - self._beaten_since_s >= self._dwell_s:
                self.chosen, self._beaten_since_s = best, None
        return self.chosen
