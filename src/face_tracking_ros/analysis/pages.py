"""What the HTML pages share. Each is one file that needs no network and runs no script."""

from collections.abc import Iterable, Mapping
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from face_tracking_ros.analysis import wording
from face_tracking_ros.analysis.results import Summary

# Mostly from Okabe and Ito's palette, which people with colour blindness can tell apart.
_LABEL_COLOURS = {
    "neutral": "#b6c0cc",
    "happy": "#e69f00",
    "sad": "#0072b2",
    "angry": "#d55e00",
    "surprised": "#8a63d2",
    "scared": "#cc79a7",
    "disgusted": "#009e73",
    "unknown": "#edf0f3",
}
_OTHER_COLOURS = ("#332288", "#88ccaa", "#999933", "#882255", "#ddcc77", "#117733", "#aa4499")


def write_index(path: Path, finished: Mapping[str, Summary], failed: Mapping[str, str]) -> None:
    """Write the page that compares recordings, given their summaries by folder name."""
    labels = dict.fromkeys(label for run in finished.values() for label in run["labels"])
    render("index.html", path, finished=finished, failed=failed, colours=label_colours(labels))


def label_colours(labels: Iterable[str]) -> dict[str, str]:
    """Return the colour of each expression."""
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


def render(template: str, path: Path, **values: Any) -> None:
    """Fill a template, with all text escaped."""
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
        clock=wording.clock,
        counted=wording.counted,
        duration=wording.duration,
        percent=wording.percent,
        warnings_about=wording.warnings_about,
        totals=_totals,
        link=lambda name: quote(name, errors="surrogateescape"),
    )
    return templates
