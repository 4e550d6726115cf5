"""What the summary and the report need to know of a recording, gathered frame by frame."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from face_tracking_ros.analysis.options import Options
from face_tracking_ros.analysis.person import Person, Stretch
from face_tracking_ros.analysis.pipeline import Observation
from face_tracking_ros.analysis.table import Row
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.media.frame import Skipped

MOST_BINS = 800
"""About one for each pixel across a plot."""

_MOST_LISTED_PHOTOS = 200
_MOST_LISTED_CAMERAS = 8
# A pause is a gap when it is this many usual periods, and long enough to hide a movement.
_GAP_PERIODS, _LEAST_GAP_S = 3.5, 0.25
_LEAST_ABSENCE_S = 1.0


class Digest:
    """Its size follows the number of people and events, not the number of frames."""

    def __init__(self, options: Options, fps: float) -> None:
        self._options = options
        self.people: dict[int, Person] = {}
        self.photo_rows: list[Row] = []
        """The first rows, where the images are unrelated photos."""
        self.bin_s = 1 / 128
        self.skipped: Counter[str] = Counter()
        self._first_skipped: dict[str, dict[str, Any]] = {}
        self._frames = self._frames_with_face = self._first_stamp_ns = 0
        self._rows_by_label: Counter[str] = Counter()
        self._gaps: list[dict[str, Any]] = []
        self._cameras: Counter[Camera] = Counter()
        self._period_s = 1 / fps
        self._start_s = self._last_s = self._face_until_s = 0.0

    def skip(self, skipped: Skipped) -> None:
        """Count a frame that gave no result."""
        self.skipped[skipped.cause] += 1
        first = {"frame": skipped.index, "detail": skipped.detail}
        self._first_skipped.setdefault(skipped.cause, first)

    def add(self, seen: Observation, rows: Sequence[Row]) -> None:
        """Take in a frame and its rows."""
        time_s = seen.frame.elapsed_s
        if self._frames:
            self._advance(time_s)
        else:
            self._start_s = self._last_s = self._face_until_s = time_s
            self._first_stamp_ns = seen.frame.stamp_ns
        self._frames += 1
        if seen.heads.camera in self._cameras or len(self._cameras) < _MOST_LISTED_CAMERAS:
            self._cameras[seen.heads.camera] += 1
        if not rows:
            return
        self._frames_with_face += 1
        self._rows_by_label.update(row["expression"] for row in rows)
        if self._options.tracker.stills:
            self.photo_rows += rows[: _MOST_LISTED_PHOTOS - len(self.photo_rows)]
            return
        self._gaps += self._absence(time_s)
        self._face_until_s = time_s + self._period_s
        for row, face, behaviour in zip(rows, seen.heads.faces, seen.behaviours, strict=True):
            person = self.people.get(face.id) or self.people.setdefault(face.id, Person(face.id))
            distance_m = math.hypot(*face.camera_from_head.translation.tolist())
            place = int((time_s - self._start_s) / self.bin_s)
            person.add(Stretch.of(row, distance_m, self._period_s), place)
            if behaviour.gesture:
                person.gestures.append(behaviour.gesture)
            if self._options.output.portraits:
                person.consider_portrait(seen.frame.image, face)

    def _advance(self, time_s: float) -> None:
        step_s, longest_s = time_s - self._last_s, max(_GAP_PERIODS * self._period_s, _LEAST_GAP_S)
        if step_s > longest_s:
            self._gaps += self._absence(self._end_s)
            self._gaps.append(_gap(self._end_s, time_s, "no frames"))
            self._face_until_s = time_s
            self._period_s *= 1.1  # So that a rate that has fallen for good is soon usual.
        else:
            self._period_s = max(self._period_s + 0.2 * (step_s - self._period_s), 1e-6)
        self._last_s = time_s
        while time_s - self._start_s >= MOST_BINS * self.bin_s:
            self.bin_s *= 2
            for person in self.people.values():
                person.widen_bins()

    @property
    def _end_s(self) -> float:
        return self._last_s + self._period_s

    def _absence(self, until_s: float) -> list[dict[str, Any]]:
        long = until_s - self._face_until_s >= max(_LEAST_ABSENCE_S, self._period_s / 2)
        return [_gap(self._face_until_s, until_s, "no face")] if long else []

    def summary(self) -> dict[str, Any]:
        """Return the findings, as summary.json holds them."""
        stills = self._options.tracker.stills
        return {
            "frames": {
                "analysed": self._frames,
                "with_face": self._frames_with_face,
                "skipped": dict(self.skipped),
                "first_skipped": self._first_skipped,
            },
            "rows": self._rows_by_label.total(),
            "rows_by_expression": dict(self._rows_by_label),
            "first_stamp_ns": self._first_stamp_ns,
            "start_s": round(self._start_s, 6),
            "end_s": round(self._end_s, 6),
            "cameras": [asdict(each) | {"frames": n} for each, n in self._cameras.most_common()],
            "gaps": [] if stills else self._gaps + self._absence(self._end_s),
            "people": [person.summary() for person in self.people.values()],
        }


def _gap(start_s: float, end_s: float, cause: str) -> dict[str, Any]:
    return {"start_s": round(start_s, 3), "end_s": round(end_s, 3), "cause": cause}
