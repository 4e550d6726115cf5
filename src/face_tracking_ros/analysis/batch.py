"""Many recordings: side by side, each on its own, with an index of them all."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from face_tracking_ros.analysis.discovery import INDEX, result_folders
from face_tracking_ros.analysis.options import Options
from face_tracking_ros.analysis.pages import write_index
from face_tracking_ros.analysis.results import Results, Summary, clear_unfinished, read_summary
from face_tracking_ros.analysis.workers import run_each
from face_tracking_ros.atomic import atomic_path
from face_tracking_ros.errors import (
    EstimatorError,
    FaceTrackingError,
    InputError,
    ModelError,
    SettingError,
)
from face_tracking_ros.media.kinds import visible_entries
from face_tracking_ros.settings.analysis import BatchSettings

# These come from the settings or the install, so they would repeat for every recording.
_FAULTS_OF_ALL = (EstimatorError, ModelError, SettingError)
_OUR_PAGE = b'<meta name="generator" content="face_tracking_ros">'


@dataclass(frozen=True)
class Outcome:
    """What became of one recording: a summary or an error."""

    recording: Path
    folder: Path
    summary: Summary | None = None
    done_before: bool = False
    error: str = ""


@dataclass(frozen=True)
class _Job:
    recording: Path
    folder: Path
    options: Options
    overwrite: bool

    def __call__(self) -> Outcome:
        from face_tracking_ros.analysis.run import analyze_with

        try:
            summary, before = analyze_with(
                self.recording, self.folder, self.options, self.overwrite, spare_core=False
            )
        except _FAULTS_OF_ALL:
            raise
        except Exception as error:  # Not even a fault of ours may cost the other recordings.
            return self.failed(error)
        return Outcome(self.recording, self.folder, summary, before)

    def failed(self, error: Exception) -> Outcome:
        text = str(error) if isinstance(error, FaceTrackingError) else repr(error)
        return Outcome(self.recording, self.folder, error=text)

    def finished(self) -> Summary | None:
        with suppress(InputError):
            results = Results(self.recording, self.folder, self.options, self.overwrite)
            return results.finished()
        return None

    def size(self) -> int:
        files = visible_entries(self.recording) or [self.recording]
        return sum(file.stat().st_size for file in files if file.is_file())


def analyze_all(
    recordings: Sequence[Path], out: Path, options: Options, batch: BatchSettings
) -> Iterator[Outcome]:
    """Yield each recording's outcome as it ends, then write an index if there are several."""
    out, index = out.absolute(), out / INDEX
    several = len(recordings) > 1
    if several and index.exists() and not batch.overwrite and _OUR_PAGE not in index.read_bytes():
        raise InputError(f"{index} is not one of ours: choose another --out, or add --overwrite")
    if options.calibration.camera_info:
        from face_tracking_ros.media.calibration import load_calibration

        load_calibration(options.calibration.camera_info)
    waiting = []
    for recording, folder in result_folders(recordings, out).items():
        job = _Job(recording, folder, options, batch.overwrite)
        if summary := job.finished():
            yield Outcome(recording, folder, summary, done_before=True)
        else:
            waiting.append(job)
    # The longest first, so that no worker is left with one at the end.
    waiting.sort(key=_Job.size, reverse=True)
    failed = {}
    with (
        _cleared_after(waiting),
        closing(run_each(waiting, batch.workers, batch.scheduler)) as ended,
    ):
        for job, result in ended:
            if isinstance(result, _FAULTS_OF_ALL):
                raise result
            outcome = job.failed(result) if isinstance(result, Exception) else result
            if outcome.error:
                failed[outcome.folder.name] = outcome.error
            yield outcome
    if not several:
        return
    finished = {each.name: found for each in visible_entries(out) if (found := read_summary(each))}
    with atomic_path(index) as partial:
        write_index(partial, finished, failed)


@contextmanager
def _cleared_after(jobs: Sequence[_Job]) -> Iterator[None]:
    """A worker that is stopped cannot delete its unfinished files, which may show faces."""
    try:
        yield
    finally:
        for job in jobs:
            with suppress(OSError):
                clear_unfinished(job.folder)
