"""report.html: the page of one recording."""

import base64
import math
from collections.abc import Iterable
from datetime import datetime, timezone
from pathlib import Path

from face_tracking_ros.analysis import plots
from face_tracking_ros.analysis.digest import Digest
from face_tracking_ros.analysis.options import PATH_SETTINGS
from face_tracking_ros.analysis.pages import label_colours, render
from face_tracking_ros.analysis.results import Summary
from face_tracking_ros.media.overlay import PERSON_COLOURS

# Past these, a page is no longer read. summary.json and faces.csv hold everyone.
_MOST_LANES, _MOST_PLOTTED, _MOST_GAPS, _MOST_MARKS = 30, 8, 10, 150

_YEAR_2000_NS = 946_684_800 * 10**9  # Earlier stamps count from a start-up or a simulation.


def write_report(path: Path, summary: Summary, digest: Digest) -> None:
    """Write the page of one recording."""
    longest = sorted(summary["people"], key=lambda person: -person["present_s"])
    gaps = sorted(summary["gaps"], key=lambda gap: gap["start_s"] - gap["end_s"])[:_MOST_GAPS]
    render(
        "report.html",
        path,
        run=summary,
        digest=digest,
        timeline=plots.Timeline(summary["start_s"], summary["end_s"], digest.bin_s),
        listed=sorted(longest[:_MOST_LANES], key=lambda person: person["face_id"]),
        plotted=sorted(longest[:_MOST_PLOTTED], key=lambda person: person["face_id"]),
        gaps=sorted(gaps, key=lambda gap: gap["start_s"]),
        colours=label_colours(summary["labels"]),
        PATH_SETTINGS=PATH_SETTINGS,
        date=_date,
        marks=_marks,
        direction_map=plots.direction_map,
        base64=lambda data: base64.b64encode(data).decode(),
        file_name=lambda path: Path(path).name,
        person_colour=lambda face_id: PERSON_COLOURS[face_id % len(PERSON_COLOURS)],
        view_deg=lambda pixels, focal: round(math.degrees(2 * math.atan(pixels / 2 / focal))),
    )


def _date(stamp_ns: int) -> str:
    if stamp_ns < _YEAR_2000_NS:
        return ""
    return f"{datetime.fromtimestamp(stamp_ns // 10**9, timezone.utc):%d %B %Y, %H:%M:%S} UTC"


def _marks(timeline: plots.Timeline, times_s: list[float]) -> Iterable[tuple[int, float]]:
    """Return places and times, without those that would be drawn on top of each other."""
    places = ((max(timeline.x(time_s), 0), time_s) for time_s in times_s)
    return {x * _MOST_MARKS // plots.WIDTH: (x, time_s) for x, time_s in places}.values()
