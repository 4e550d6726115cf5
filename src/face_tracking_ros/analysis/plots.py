"""A digest as SVG paths. Drawn directly, a report needs no script and is made in milliseconds."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from face_tracking_ros.analysis.person import ANGLES, BRIDGED_S, CELL_DEG, Person, Stretch
from face_tracking_ros.analysis.wording import clock

WIDTH, HEIGHT = 2000, 200
"""The units of every plot. The page stretches it to its box."""

_LEAST_WIDTH = 3  # So that a moment in an hour can still be seen.
_TICK_STEPS_S = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200)
_MOST_TICKS = 8
_SHADES = 8
_ANGLE_LIMITS_DEG = (10, 20, 30, 45, 60, 90, 180)


def direction_map(person: Person) -> dict[float, str]:
    """Return, for each opacity, a path in degrees over the directions held for that long."""
    longest_s, shades = max(person.directions_s.values()), defaultdict[float, str](str)
    for (across, down), seconds in person.directions_s.items():
        # By the root, so that glances still show beside the resting direction.
        shade = math.ceil(_SHADES * math.sqrt(seconds / longest_s)) / _SHADES
        corner = f"M{(across - 0.5) * CELL_DEG:g} {(down - 0.5) * CELL_DEG:g}"
        shades[shade] += f"{corner}h{CELL_DEG}v{CELL_DEG}h-{CELL_DEG}z"
    return shades


@dataclass(frozen=True)
class AnglePlot:
    """One angle over time."""

    name: str
    limit_deg: int
    line: str
    band: str
    """From the lowest to the highest value, where a point stands for several frames."""


@dataclass(frozen=True)
class Timeline:
    """The time axis that all plots of a report share."""

    WIDTH, HEIGHT = WIDTH, HEIGHT

    start_s: float
    end_s: float
    bin_s: float

    def x(self, time_s: float) -> int:
        """Return where a time falls."""
        return round(WIDTH * (time_s - self.start_s) / max(self.end_s - self.start_s, 1e-6))

    def around(self, person: Person) -> "Timeline":
        """Return the part in which a person was present, where that is a small part."""
        start_s, end_s = person.visits[0][0], person.visits[-1][1]
        is_brief = 5 * self.bin_s < end_s - start_s < (self.end_s - self.start_s) / 3
        return Timeline(start_s, end_s, self.bin_s) if is_brief else self

    def ticks(self) -> list[tuple[int, str]]:
        """Return round times, each with its place."""
        least_s = (self.end_s - self.start_s) / _MOST_TICKS
        whole_hours_s = 3600 * math.ceil(least_s / 3600)
        step_s = next((step for step in _TICK_STEPS_S if step >= least_s), whole_hours_s)
        steps = range(math.ceil(self.start_s / step_s), math.floor(self.end_s / step_s) + 1)
        return [(self.x(n * step_s), clock(n * step_s, int(step_s < 1))) for n in steps]

    def blocks(self, spans: Sequence[Sequence[float]]) -> str:
        """Return a path that fills spans of time."""
        merged: list[list[int]] = []
        for start_s, end_s in spans:
            left = self.x(start_s)
            right = max(self.x(end_s), left + _LEAST_WIDTH)
            if merged and left <= merged[-1][1]:
                merged[-1][1] = right
            else:
                merged.append([left, right])
        return "".join(f"M{left} 0H{right}V{HEIGHT}H{left}z" for left, right in merged)

    def facing(self, person: Person) -> str:
        """Return a path over the times when a person mostly faced the camera."""
        strips = self._strips(person, lambda each: str(each.facing_s > each.seen_s / 2))
        return strips.get("True", "")

    def expressions(self, person: Person) -> dict[str, str]:
        """Return, for each label, a path over the times when it prevailed."""
        return self._strips(person, lambda each: max(each.label_s, key=each.label_s.__getitem__))

    def angles(self, person: Person) -> list[AnglePlot]:
        """Return the plots of yaw, pitch and roll, on one scale."""
        reach = max(abs(angle) for each in person.bins.values() for angle in each.lows + each.highs)
        limit = next(limit for limit in _ANGLE_LIMITS_DEG if limit >= reach)
        return [self._angle(person, axis, limit) for axis in range(len(ANGLES))]

    def _angle(self, person: Person, axis: int, limit_deg: int) -> AnglePlot:
        def points(run: list[Stretch], angle_of: Callable[[Stretch], float]) -> str:
            return " ".join(
                f"{self.x((each.start_s + each.end_s) / 2)},"
                f"{round(HEIGHT / 2 * (1 - angle_of(each) / limit_deg))}"
                for each in run
            )

        line = band = ""
        for run in self._runs(person):
            line += f"M{points(run, lambda each: each.angle_sums[axis] / each.seen_s)}h1"
            top = points(run, lambda each: each.highs[axis])
            band += f"M{top} {points(run[::-1], lambda each: each.lows[axis])}z"
        return AnglePlot(ANGLES[axis], limit_deg, line, band)

    def _strips(self, person: Person, key: Callable[[Stretch], str]) -> dict[str, str]:
        spans: dict[str, list[tuple[float, float]]] = {}
        for run in self._runs(person):
            for value, alike in groupby(run, key):
                stretches = list(alike)
                spans.setdefault(value, []).append((stretches[0].start_s, stretches[-1].end_s))
        return {value: self.blocks(found) for value, found in spans.items()}

    def _runs(self, person: Person) -> Iterator[list[Stretch]]:
        """Yield the bins, split wherever the person was away."""
        run: list[Stretch] = []
        for stretch in person.bins.values():
            if run and stretch.start_s - run[-1].end_s > max(BRIDGED_S, self.bin_s / 2):
                yield run
                run = []
            run.append(stretch)
        yield run
