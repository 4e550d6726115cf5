"""Nods and shakes, from a head's angles as they arrive."""

import math
from collections import deque
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

# Three strokes (down, up, down) tell a gesture from a glance, which goes and returns.
_STROKES = 3
# Deliberate nods and shakes swing at 1 to 5 Hz; a slower stroke is looking around.
_LONGEST_STROKE_S = 0.7
# Well above the tracker's jitter, and above most of the bobbing that goes with speech.
_LEAST_STROKE_DEG = {"nod": 4.0, "shake": 6.0}
# The gesture's axis must move this many times as far as the other, or it is a circle or a jolt.
_DOMINANCE = 1.5
# The middle stroke must undo this share of the longest, or it is a falter in one turn.
_RETURN = 0.4
# A movement back by this share of the least stroke ends a stroke.
_REVERSAL = 0.5
# Frames further apart could hide a whole stroke.
_LONGEST_GAP_S = 0.35
_MOST_SAMPLES = 1000  # Bounds the history when stamps barely advance.


@dataclass(frozen=True)
class Gesture:
    """A nod or a shake, reported once however long it goes on."""

    kind: str
    """nod or shake"""
    start_s: float
    end_s: float
    """When it was recognised."""
    amplitude_deg: float
    """The mean swing from one extreme to the other."""


class _Sample(NamedTuple):
    stamp_s: float
    along_deg: float
    across_deg: float


class _Swings:
    """The strokes of one angle."""

    def __init__(self, kind: str) -> None:
        self._kind, self._least_deg = kind, _LEAST_STROKE_DEG[kind]
        self._samples: deque[_Sample] = deque(maxlen=_MOST_SAMPLES)
        self._turns: deque[_Sample] = deque(maxlen=_STROKES)
        self._extreme = _Sample(0, 0, 0)
        self._direction = 0.0
        self._reported = False

    def update(self, sample: _Sample) -> Gesture | None:
        self._samples.append(sample)
        while sample.stamp_s - self._samples[0].stamp_s > (_STROKES + 1) * _LONGEST_STROKE_S:
            self._samples.popleft()
        if self._direction:
            self._follow(sample)
        else:
            self._await_movement(sample)
        if self._reported or len(self._turns) < _STROKES:
            return None
        points = [*self._turns, self._extreme]
        strokes = [abs(b.along_deg - a.along_deg) for a, b in pairwise(points)]
        if min(strokes) < self._least_deg or strokes[1] < _RETURN * max(strokes):
            return None
        amplitude = sum(strokes) / _STROKES
        across = [each.across_deg for each in self._samples if each.stamp_s >= points[0].stamp_s]
        if amplitude < _DOMINANCE * (max(across) - min(across)):
            return None
        self._reported = True
        return Gesture(self._kind, points[0].stamp_s, sample.stamp_s, amplitude)

    def _await_movement(self, sample: _Sample) -> None:
        # Only from half a stroke ago, so that a slow drift never adds up to a start.
        recent = sample.stamp_s - _LONGEST_STROKE_S / 2
        start = max(
            (each for each in reversed(self._samples) if each.stamp_s >= recent),
            key=lambda each: abs(sample.along_deg - each.along_deg),
        )
        moved = sample.along_deg - start.along_deg
        if abs(moved) >= _REVERSAL * self._least_deg:
            self._turns.append(start)
            self._extreme, self._direction = sample, math.copysign(1, moved)

    def _follow(self, sample: _Sample) -> None:
        onward = (sample.along_deg - self._extreme.along_deg) * self._direction
        if onward > 0:
            self._extreme = sample
        elif -onward >= _REVERSAL * self._least_deg:
            self._turns.append(self._extreme)
            self._extreme, self._direction = sample, -self._direction
        slow = self._extreme.stamp_s - self._turns[-1].stamp_s > _LONGEST_STROKE_S
        if slow or sample.stamp_s - self._extreme.stamp_s > _LONGEST_STROKE_S:
            self._turns.clear()
            self._direction, self._reported = 0.0, False


class GestureDetector:
    """Watches one person. Give it angles in a frame that does not itself swing."""

    def __init__(self) -> None:
        self._last_s = -math.inf
        self._nods, self._shakes = _Swings("nod"), _Swings("shake")

    def update(self, stamp_s: float, yaw_deg: float, pitch_deg: float) -> Gesture | None:
        """Take one frame's angles, and return the gesture that they complete, if any."""
        if not 0 <= stamp_s - self._last_s <= _LONGEST_GAP_S:
            self._nods, self._shakes = _Swings("nod"), _Swings("shake")
        self._last_s = stamp_s
        nod = self._nods.update(_Sample(stamp_s, pitch_deg, yaw_deg))
        shake = self._shakes.update(_Sample(stamp_s, yaw_deg, pitch_deg))
        return nod or shake
