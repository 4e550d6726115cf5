"""One recording, from its file to its rows and results."""

import json
import math
import os
import platform
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

import cv2

from face_tracking_ros import __version__
from face_tracking_ros.analysis import results as names
from face_tracking_ros.analysis.digest import Digest
from face_tracking_ros.analysis.options import Options
from face_tracking_ros.analysis.output_bag import bag_writer
from face_tracking_ros.analysis.pipeline import Observation, Pipeline
from face_tracking_ros.analysis.report import write_report
from face_tracking_ros.analysis.results import ON_REQUEST, Results, Summary
from face_tracking_ros.analysis.table import Row, Table
from face_tracking_ros.analysis.wording import warnings_about
from face_tracking_ros.media.frame import Skipped
from face_tracking_ros.media.kinds import local_path
from face_tracking_ros.media.overlay import draw_overlay
from face_tracking_ros.media.source import Recording
from face_tracking_ros.media.sources import open_recording
from face_tracking_ros.media.video_writer import VideoWriter
from face_tracking_ros.tracking import Tracker

Progress = Callable[[int, int | None], None]
"""Told the frames done, and how many there are if that is known."""

_LIBRARIES = ("numpy", "av", "rosbags")
_PHOTO_SHOWN_S = 1.0


def rows(source: str | os.PathLike[str], **settings: Any) -> Iterator[Row]:
    """Yield the rows of faces.csv as dictionaries, and write nothing.

    The settings are the flags of `face-tracking analyze`, as in `max_faces=1`. Frames that are
    skipped and damage to the file are reported as warnings at the end.
    """
    options = Options.of(**settings)
    with _open(source, options) as recording:
        pipeline = Pipeline(recording, options)
        table, skipped = _table(recording, pipeline, options), Counter[str]()
        for item in pipeline:
            if isinstance(item, Skipped):
                skipped[item.cause] += 1
            else:
                yield from table.rows(item)
        for text in warnings_about(recording.notes, skipped):
            warnings.warn(f"{recording.name}: {text}", stacklevel=2)


def analyze(
    source: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    overwrite: bool = False,
    **settings: Any,
) -> Summary:
    """Write the results of one recording into a folder, and return what summary.json holds."""
    return analyze_with(source, local_path(out), Options.of(**settings), overwrite)[0]


def analyze_with(
    source: str | os.PathLike[str],
    folder: Path,
    options: Options,
    overwrite: bool,
    progress: Progress | None = None,
    spare_core: bool = True,
) -> tuple[Summary, bool]:
    """Return the summary, and whether it is that of an earlier run with the same settings."""
    results = Results(local_path(source), folder, options, overwrite)
    if finished := results.finished():
        return finished, True
    with _open(source, options) as recording, results.staged() as stage:
        pipeline = Pipeline(recording, options, spare_core)
        digest = _write_frames(recording, pipeline, options, stage, progress)
        summary: Summary = {
            "format": names.FORMAT,
            "format_version": names.FORMAT_VERSION,
            "input": {
                "path": str(local_path(source).resolve()),
                "kind": recording.kind,
                "topic": getattr(recording, "topic", ""),
            },
            "notes": recording.notes,
            "labels": pipeline.recogniser.labels,
            **digest.summary(),
            "settings": options.flat(),
            "versions": _versions(),
            "files": results.names,
            "fingerprint": results.fingerprint,
        }
        text = json.dumps(summary, indent=1)
        write_report(stage / names.REPORT, summary, digest)
        (stage / names.SUMMARY).write_text(text + "\n", encoding="utf-8")
    return json.loads(text), False


def _open(source: str | os.PathLike[str], options: Options) -> Recording:
    reading = options.reading
    return open_recording(source, reading.topic, reading.fps, options.tracker.stills)


def _table(recording: Recording, pipeline: Pipeline, options: Options) -> Table:
    from_files = recording.kind in ("folder", "photo")
    labels, units = pipeline.recogniser.labels, pipeline.recogniser.action_names
    return Table(labels, units, bool(options.reading.frame), from_files)


def _write_frames(
    recording: Recording,
    pipeline: Pipeline,
    options: Options,
    stage: Path,
    progress: Progress | None,
) -> Digest:
    table, digest = _table(recording, pipeline, options), Digest(options, recording.fps)
    output, reading = options.output, options.reading
    passed, total = round(reading.start * recording.fps), recording.count
    if reading.end:
        total = round(min(total or math.inf, reading.end * recording.fps))
    total = max(total - passed, 1) if total else None
    with ExitStack() as files:
        row_writers = [files.enter_context(table.csv_writer(stage / names.CSV))]
        if output.parquet:
            parquet = table.parquet_writer(stage / ON_REQUEST["parquet"])
            row_writers.append(files.enter_context(parquet))
        frame_writers = []
        if output.bag:
            frame_writers.append(files.enter_context(bag_writer(stage / ON_REQUEST["bag"])))
        if output.overlay:
            video = files.enter_context(VideoWriter(stage / ON_REQUEST["overlay"], recording.fps))
            frame_writers.append(partial(_write_overlay, video, pipeline.tracker))
        for done, item in enumerate(pipeline, 1):
            if isinstance(item, Skipped):
                digest.skip(item)
            else:
                found = table.rows(item)
                digest.add(item, found)
                for write_rows in row_writers:
                    write_rows(found)
                for write_frame in frame_writers:
                    write_frame(item)
            if progress:
                progress(done, total)
    if recording.missing:
        digest.skipped["lost from the file"] = recording.missing
    return digest


def _write_overlay(video: VideoWriter, tracker: Tracker, seen: Observation) -> None:
    frame, heads = seen.frame, seen.heads
    time_s = frame.index * _PHOTO_SHOWN_S if tracker.settings.stills else frame.elapsed_s
    captions = {expression.face_id: expression.caption for expression in seen.expressions}
    video.write(
        draw_overlay(frame.image, heads.faces, heads.camera, tracker.mesh, captions), time_s
    )


def _versions() -> dict[str, str]:
    return {
        "face_tracking_ros": __version__,
        "python": platform.python_version(),
        "opencv": cv2.__version__,
        **{name: metadata.version(name) for name in _LIBRARIES},
    }
