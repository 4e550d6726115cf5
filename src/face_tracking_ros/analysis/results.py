"""The folder of one recording's results: never half-made, and never overwritten unasked."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from face_tracking_ros import __version__
from face_tracking_ros.analysis.options import PATH_SETTINGS, Options
from face_tracking_ros.atomic import PARTIAL_PREFIX, flush_to_disk, remove, writing
from face_tracking_ros.errors import InputError
from face_tracking_ros.media.kinds import PHOTO_SUFFIXES, is_bag_file, source_kind, visible_entries

FORMAT = "face_tracking_ros/summary"
FORMAT_VERSION = 1

CSV, REPORT, SUMMARY = "faces.csv", "report.html", "summary.json"
ON_REQUEST = {"overlay": "overlay.mp4", "bag": "faces_bag", "parquet": "faces.parquet"}

Summary = dict[str, Any]

_STAGE_PREFIX = f"{PARTIAL_PREFIX}results-"


def read_summary(folder: Path) -> Summary | None:
    """Return the summary of a finished analysis, if the folder holds one."""
    with suppress(OSError, ValueError):
        summary = json.loads((folder / SUMMARY).read_bytes())
        if isinstance(summary, dict) and summary.get("format") == FORMAT:
            return summary
    return None


def clear_unfinished(folder: Path) -> None:
    """Delete what a run that was killed left behind."""
    for stage in folder.glob(f"{_STAGE_PREFIX}*"):
        remove(stage)


class Results:
    """summary.json is put in place last, so it marks a folder as complete."""

    def __init__(self, source: Path, folder: Path, options: Options, overwrite: bool) -> None:
        self._folder, self._overwrite = folder, overwrite
        settings = options.flat()
        asked = [name for setting, name in ON_REQUEST.items() if settings[setting]]
        self.names = [CSV, *asked, REPORT, SUMMARY]
        inputs = [source, *(Path(settings[name]) for name in PATH_SETTINGS if settings[name])]
        self._protect(inputs)
        described = json.dumps([__version__, settings, *map(_file_marks, inputs)])
        self.fingerprint = hashlib.sha256(described.encode()).hexdigest()
        """Changes with the inputs, the settings and the release."""

    def finished(self) -> Summary | None:
        """Return the summary of an earlier run of just this, unless it is to be overwritten."""
        summary = None if self._overwrite else read_summary(self._folder)
        whole = all((self._folder / name).exists() for name in self.names)
        return summary if summary and whole and self._is_same_run(summary) else None

    @contextmanager
    def staged(self) -> Iterator[Path]:
        """Give a hidden folder to write in, whose files become the results if all goes well."""
        self._replaced()
        with writing(self._folder):
            is_new = not self._folder.exists()
            self._folder.mkdir(parents=True, exist_ok=True)
            clear_unfinished(self._folder)
            try:
                with tempfile.TemporaryDirectory("", _STAGE_PREFIX, self._folder) as stage:
                    yield Path(stage)
                    flush_to_disk(Path(stage))
                    for path in self._replaced():
                        remove(path)
                    for name in self.names:
                        Path(stage, name).replace(self._folder / name)
            finally:
                if is_new and not any(self._folder.iterdir()):
                    self._folder.rmdir()

    def _is_same_run(self, summary: Summary) -> bool:
        return summary.get("fingerprint") == self.fingerprint

    def _replaced(self) -> list[Path]:
        """Return the earlier results that must go, the summary first, or refuse."""
        earlier = (read_summary(self._folder) or {}).get("files", ())
        # An earlier overlay would pass for this run's.
        stale = [name for name in ON_REQUEST.values() if name in earlier]
        paths = [self._folder / name for name in (*reversed(self.names), *stale)]
        paths = list(filter(os.path.lexists, paths))
        if paths and not self._overwrite:
            raise InputError(
                f"{self._folder} already holds {paths[0].name}, from another input, other settings"
                " or with files missing: choose another --out, or add --overwrite"
            )
        return paths

    def _protect(self, inputs: list[Path]) -> None:
        folder = self._folder.resolve()
        outputs = [folder / name for name in (*self.names, *ON_REQUEST.values())]
        for path in (each.resolve() for each in inputs):
            if any(path.is_relative_to(output) for output in outputs):
                raise InputError(f"{path} would be replaced by a result: choose another --out")
            if folder.is_relative_to(path) and source_kind(path) == "bag":
                raise InputError(f"{self._folder} is inside the bag: choose another --out")


def _file_marks(path: Path) -> list[Any]:
    """Return sizes and dates, since hashing a bag would take as long as analysing it."""
    files = [path]
    if path.is_dir():
        entries = visible_entries(path)
        files = [e for e in entries if is_bag_file(e) or e.suffix.lower() in PHOTO_SUFFIXES]
    marks: list[Any] = [str(path.resolve())]
    for file in files:
        with suppress(OSError):  # Whatever reads the file will say what is wrong with it.
            status = file.stat()
            marks.append((file.name, status.st_size, status.st_mtime_ns))
    return marks
