"""A face that is averaged over time: a person's rest, or an expression that they taught."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import reduce

from face_tracking_ros.expression.features import Observation
from face_tracking_ros.geometry.arrays import Floats


@dataclass(frozen=True, eq=False)
class Average:
    """The mean of some observations."""

    seconds: float
    talking: float
    """The share of the time in which the person spoke."""
    vector: Floats
    pattern: Floats
    magnitudes: Floats
    animation: Floats

    @classmethod
    def of(cls, seen: Observation, seconds: float, talking: float) -> "Average":
        """Return one observation that stands for this long."""
        return cls(seconds, talking, seen.vector, seen.pattern, seen.magnitudes, seen.animation)

    def joined(self, other: "Average", longest_s: float = 60.0) -> "Average":
        """Return the mean of both. Past `longest_s` the old part fades exponentially."""
        seconds = min(self.seconds + other.seconds, longest_s)
        share = min(other.seconds / seconds, 1.0)
        pairs = ((getattr(self, f.name), getattr(other, f.name)) for f in fields(self)[1:])
        return Average(seconds, *(old + share * (new - old) for old, new in pairs))


def mean_of(parts: Iterable[Average]) -> Average:
    """Join one or more averages."""
    return reduce(Average.joined, parts)
