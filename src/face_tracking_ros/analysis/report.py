"""report.html and index.html: single files that need no network and run no script."""

import base64
import math
from collections.abc import Iterable, Mapping
from datetime import datetime, timezone
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from face_tracking_ros.analysis import plots, wording
from face_tracking_ros.analysis.digest import Digest
from face_tracking_ros.analysis.options import PATH_SETTINGS
from face_tracking_ros.analysis.results import Summary
from face_tracking_ros.media.overlay import PERSON_COLOURS

# Past these, a page is no longer read. summary.json and faces.csv hold everyone.
_MOST_LANES, _MOST_PLOTTED, _MOST_GAPS, _MOST_MARKS = 30, 8, 10, 150

# From Okabe and Ito's palette, which people with colour blindness can tell apart.
_LABEL_COLOURS = {
    "neutral": "#b6c0cc",
    "happy": "#e69f00",
    "sad": "#0072b2",
    "angry": "#d55e00",
    "surprised": "#56b4e9",
    "scared": "#cc79a7",
    "disgusted": "#009e73",
    "unknown": "#edf0f3",
}
_OTHER_COLOURS = ("#332288", "#88ccaa", "#999933", "#882255", "#ddcc77", "#117733", "#aa4499")

_YEAR_2000_NS = 946_684_800 * 10**9  # Earlier stamps count from a start-up or a simulation.


def write_report(path: Path, summary: Summary, digest: Digest) -> None:
    """Write the page of one recording."""
    longest = sorted(summary["people"], key=lambda person: -person["present_s"])
    gaps = sorted(summary["gaps"], key=lambda gap: gap["start_s"] - gap["end_s"])[:_MOST_GAPS]
    _render(
        "report.html",
        path,
        run=summary,
        digest=digest,
        timeline=plots.Timeline(summary["start_s"], summary["end_s"], digest.bin_s),
        listed=sorted(longest[:_MOST_LANES], key=lambda person: person["face_id"]),
        plotted=sorted(longest[:_MOST_PLOTTED], key=lambda person: person["face_id"]),
        gaps=sorted(gaps, key=lambda gap: gap["start_s"]),
        colours=_label_colours(summary["labels"]),
    )


def write_index(path: Path, finished: Mapping[str, Summary], failed: Mapping[str, str]) -> None:
    """Write the page that compares recordings, given their summaries by folder name."""
    labels = dict.fromkeys(label for run in finished.values() for label in run["labels"])
    _render("index.html", path, finished=finished, failed=failed, colours=_label_colours(labels))


def _label_colours(labels: Iterable[str]) -> dict[str, str]:
    others = cycle(_OTHER_COLOURS)
    return {label: _LABEL_COLOURS.get(label) or next(others) for label in (*labels, "unknown")}


def _totals(run: Summary) -> dict[str, float]:
    people = run["people"]
    return {
        "length_s": run["end_s"] - run["start_s"],
        "present_s": sum(person["present_s"] for person in people),
        "facing_s": sum(person["facing_s"] for person in people),
        "nods": sum(len(person["nods_s"]) for person in people),
        "shakes": sum(len(person["shakes_s"]) for person in people),
    }


def _date(stamp_ns: int) -> str:
    if stamp_ns < _YEAR_2000_NS:
        return ""
    return f"{datetime.fromtimestamp(stamp_ns // 10**9, timezone.utc):%d %B %Y, %H:%M:%S} UTC"


def _marks(timeline: plots.Timeline, times_s: list[float]) -> Iterable[tuple[int, float]]:
    """Return places and times, without those that would be drawn on top of each other."""
    places = ((max(timeline.x(time_s), 0), time_s) for time_s in times_s)
    return {x * _MOST_MARKS // plots.WIDTH: (x, time_s) for x, time_s in places}.values()


def _render(template: str, path: Path, **values: Any) -> None:
    page = _templates().get_template(template).render(values)
    path.write_text(page, encoding="utf-8", errors="replace")


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(
        PATH_SETTINGS=PATH_SETTINGS,
        WIDTH=plots.WIDTH,
        HEIGHT=plots.HEIGHT,
        clock=wording.clock,
        counted=wording.counted,
        duration=wording.duration,
        percent=wording.percent,
        warnings_about=wording.warnings_about,
        totals=_totals,
        date=_date,
        marks=_marks,
        base64=lambda data: base64.b64encode(data).decode(),
        file_name=lambda path: Path(path).name,
        link=lambda name: quote(name, errors="surrogateescape"),
        person_colour=lambda face_id: PERSON_COLOURS[face_id % len(PERSON_COLOURS)],
        view_deg=lambda pixels, focal: round(math.degrees(2 * math.atan(pixels / 2 / focal))),
    )
    return templates
