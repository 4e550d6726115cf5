"""`face-tracking analyze`: recordings in; tables, reports, bags and overlays out."""

import sys
import warnings
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from face_tracking_ros.cli.flags import with_settings
from face_tracking_ros.cli.start_up import importing
from face_tracking_ros.errors import InputError
from face_tracking_ros.settings.analysis import BatchSettings, OutputSettings, ReadingSettings
from face_tracking_ros.settings.camera import CalibrationSettings
from face_tracking_ros.settings.expression import ExpressionSettings
from face_tracking_ros.settings.facing import FacingSettings
from face_tracking_ros.settings.tracker import TrackerSettings

if TYPE_CHECKING:
    from rich.progress import Progress

    from face_tracking_ros.analysis.options import Options


@with_settings
def command(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="INPUT...", help="Bags, videos, photos, or folders of any of them."),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write results in.")],
    output: OutputSettings,
    reading: ReadingSettings,
    calibration: CalibrationSettings,
    tracker: TrackerSettings,
    expression: ExpressionSettings,
    facing: FacingSettings,
    batch: BatchSettings,
) -> None:
    """Analyse every frame of recordings, with no ROS.

    One recording gives faces.csv, summary.json and report.html in DIR. Several give a folder each
    and index.html. What is already finished with the same settings is not done again.
    """
    from face_tracking_ros.analysis.discovery import find_recordings
    from face_tracking_ros.analysis.options import Options

    groups = (output, reading, calibration, tracker, expression, facing)
    options = Options.of(**{name: value for each in groups for name, value in asdict(each).items()})
    recordings, out = find_recordings(inputs, tracker.stills), out.expanduser()
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: _warn(str(message))
        if len(recordings) == 1 and not batch.scheduler:
            _analyze_one(recordings[0], out, options, batch)
        else:
            _analyze_many(recordings, out, options, batch)


def _analyze_one(recording: Path, out: Path, options: "Options", batch: BatchSettings) -> None:
    with importing():
        from face_tracking_ros.analysis.results import REPORT
        from face_tracking_ros.analysis.run import analyze_with

    with _progress_bar("frames") as bar:
        task = bar.add_task(recording.name, total=None)

        def advance(done: int, total: int | None) -> None:
            bar.update(task, completed=done, total=total and max(total, done))

        summary, done_before = analyze_with(
            recording, out, options, batch.overwrite, advance, spare_core=batch.workers != 1
        )
    _tell(recording.name, summary, done_before)
    print(f"Open {out / REPORT}")


def _analyze_many(
    recordings: Sequence[Path], out: Path, options: "Options", batch: BatchSettings
) -> None:
    from face_tracking_ros.analysis.batch import analyze_all
    from face_tracking_ros.analysis.discovery import INDEX
    from face_tracking_ros.analysis.results import REPORT

    failures = 0
    with _progress_bar("recordings") as bar:
        task = bar.add_task("Analysing", total=len(recordings))
        for outcome in analyze_all(recordings, out, options, batch):
            if outcome.summary:
                _tell(outcome.folder.name, outcome.summary, outcome.done_before)
            else:
                failures += 1
                print(f"error: {outcome.folder.name}: {outcome.error}", file=sys.stderr)
            bar.advance(task)
    if len(recordings) > 1 or not failures:
        print(f"Open {out / (INDEX if len(recordings) > 1 else REPORT)}")
    if failures:
        raise InputError(f"{failures} of {len(recordings)} recordings could not be analysed")


def _progress_bar(unit: str) -> "Progress":
    from rich import console, progress

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        unit,
        progress.TimeRemainingColumn(),
        console=console.Console(stderr=True),
        refresh_per_second=4,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not sys.stderr.isatty(),
    )


def _tell(name: str, summary: dict[str, Any], done_before: bool) -> None:
    from face_tracking_ros.analysis.wording import counted, percent, warnings_about

    frames = summary["frames"]
    found = f"a face in {percent(frames['with_face'], frames['analysed'])}"
    for text in warnings_about(summary["notes"], frames["skipped"]):
        _warn(f"{name}: {text}")
    print(
        f"{name}: {found if summary['rows'] else 'no face in any'} of"
        f" {counted(frames['analysed'], 'frame')}{' (already done, skipped)' * done_before}",
        flush=True,
    )


def _warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)
