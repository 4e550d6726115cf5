"""What a recording showed of one person."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import cv2

from face_tracking_ros.analysis.table import Row
from face_tracking_ros.geometry.arrays import Image
from face_tracking_ros.interaction.facing import off_axis_deg
from face_tracking_ros.interaction.gestures import Gesture
from face_tracking_ros.tracking.face import Face

ANGLES = ("yaw", "pitch", "roll")

CELL_DEG = 5

BRIDGED_S = 0.5
"""A shorter absence does not split a visit in two."""

_PORTRAIT_PX = 128
_PORTRAIT_GAIN_DEG = 2.0  # A view must be this much more frontal to be worth encoding.


@dataclass(slots=True)
class Stretch:
    """Some frames of one person, added up. Sums are weighted by each frame's duration."""

    start_s: float
    end_s: float
    seen_s: float
    facing_s: float
    distance_sum: float
    angle_sums: list[float]
    lows: list[float]
    highs: list[float]
    label_s: defaultdict[str, float]

    @classmethod
    def of(cls, row: Row, distance_m: float, duration_s: float) -> "Stretch":
        """Return the stretch of one frame."""
        angles = [row[name] for name in ANGLES]
        return cls(
            row["time"],
            row["time"] + duration_s,
            duration_s,
            duration_s * row["facing"],
            duration_s * distance_m,
            [duration_s * angle for angle in angles],
            angles,
            angles,
            defaultdict(float, {row["expression"]: duration_s}),
        )

    def extend(self, later: "Stretch") -> None:
        """Take in what follows."""
        self.end_s = later.end_s
        self.seen_s += later.seen_s
        self.facing_s += later.facing_s
        self.distance_sum += later.distance_sum
        self.angle_sums = list(map(float.__add__, self.angle_sums, later.angle_sums))
        self.lows = list(map(min, self.lows, later.lows))
        self.highs = list(map(max, self.highs, later.highs))
        for label, seconds in later.label_s.items():
            self.label_s[label] += seconds


@dataclass
class Person:
    """One face id. The stretches are binned, so that their number does not grow with time."""

    id: int
    frames: int = 0
    bins: dict[int, Stretch] = field(default_factory=dict)
    visits: list[list[float]] = field(default_factory=list)
    gestures: list[Gesture] = field(default_factory=list)
    directions_s: defaultdict[tuple[int, int], float] = field(
        default_factory=lambda: defaultdict(float)
    )
    """Time spent at each yaw and pitch, counted in cells of CELL_DEG."""
    portrait_jpeg: bytes = b""
    _portrait_off_axis_deg: float = 360.0

    def add(self, stretch: Stretch, place: int) -> None:
        """Add one frame to a bin."""
        self.frames += 1
        yaw, pitch, _ = stretch.lows
        self.directions_s[round(yaw / CELL_DEG), round(pitch / CELL_DEG)] += stretch.seen_s
        if self.visits and stretch.start_s - self.visits[-1][1] < BRIDGED_S:
            self.visits[-1][1] = stretch.end_s
        else:
            self.visits.append([stretch.start_s, stretch.end_s])
        self._bin(stretch, place)

    def widen_bins(self) -> None:
        """Join the bins in pairs."""
        narrow, self.bins = self.bins, {}
        for place, stretch in narrow.items():
            self._bin(stretch, place // 2)

    def _bin(self, stretch: Stretch, place: int) -> None:
        if place in self.bins:
            self.bins[place].extend(stretch)
        else:
            self.bins[place] = stretch

    def consider_portrait(self, image: Image, face: Face) -> None:
        """Keep a small photo of the most frontal view."""
        off_axis = off_axis_deg(face.camera_from_head)
        if off_axis > self._portrait_off_axis_deg - _PORTRAIT_GAIN_DEG:
            return
        left, top, width, height = face.box
        side = max(round(1.3 * max(width, height)), 1)
        crop = cv2.getRectSubPix(image, (side, side), (left + width / 2, top + height / 2))
        small = cv2.resize(crop, (_PORTRAIT_PX, _PORTRAIT_PX), interpolation=cv2.INTER_AREA)
        self.portrait_jpeg = cv2.imencode(".jpg", small)[1].tobytes()
        self._portrait_off_axis_deg = off_axis

    def summary(self) -> dict[str, Any]:
        """Return this person's entry in summary.json."""
        bins = self.bins.values()
        seen_s = sum(stretch.seen_s for stretch in bins)
        label_s: defaultdict[str, float] = defaultdict(float)
        for stretch in bins:
            for label, seconds in stretch.label_s.items():
                label_s[label] += seconds
        return {
            "face_id": self.id,
            "frames": self.frames,
            "present_s": round(seen_s, 3),
            "facing_s": round(sum(stretch.facing_s for stretch in bins), 3),
            "mean_distance_m": round(sum(stretch.distance_sum for stretch in bins) / seen_s, 3),
            "expression_s": {label: round(seconds, 3) for label, seconds in label_s.items()},
            "visits_s": [[round(time_s, 3) for time_s in visit] for visit in self.visits],
            "nods_s": self._starts_of("nod"),
            "shakes_s": self._starts_of("shake"),
        }

    def _starts_of(self, kind: str) -> list[float]:
        return [round(each.start_s, 3) for each in self.gestures if each.kind == kind]
