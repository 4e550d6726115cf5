"""Which recordings some inputs stand for, and the folder that each one's results go in."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from face_tracking_ros.analysis.results import read_summary
from face_tracking_ros.errors import InputError
from face_tracking_ros.media.kinds import (
    PHOTO_SUFFIXES,
    VIDEO_SUFFIXES,
    local_path,
    refuse_live,
    source_kind,
    visible_entries,
)

INDEX = "index.html"

_FEW_PHOTOS = 9
_LONGEST_NAME = 60  # Four bytes a character and a number still fit in a file's name.


def find_recordings(inputs: Iterable[str | os.PathLike[str]], stills: bool = False) -> list[Path]:
    """Return each recording once. A folder that is not itself one is searched to any depth."""
    found: dict[Path, Path] = {}
    for name in inputs:
        refuse_live(name)
        path = Path(os.path.abspath(local_path(name)))
        recordings = _within(path, stills) if source_kind(path) == "folder" else [path]
        if not recordings:
            raise InputError(f"{path} holds no images, videos or bags")
        for recording in recordings:
            found.setdefault(recording.resolve(), recording)
    return list(found.values())


def _within(folder: Path, stills: bool) -> list[Path]:
    results = (read_summary(folder) or {}).get("files", ())
    entries = [entry for entry in visible_entries(folder) if entry.name not in results]
    photos = sum(entry.suffix.lower() in PHOTO_SUFFIXES for entry in entries)
    if photos and stills:
        return [folder]
    inside = []
    for entry in entries:
        if entry.suffix.lower() in VIDEO_SUFFIXES or source_kind(entry) == "bag":
            inside.append(entry)
        elif entry.is_dir() and not entry.is_symlink():
            inside += _within(entry, stills)
    # A few photos beside recordings show the set-up. Many are a recording, or may be.
    return [folder, *inside] if photos > (_FEW_PHOTOS if inside else 0) else inside


def result_folders(recordings: Sequence[Path], out: Path) -> dict[Path, Path]:
    """Give each recording a folder of its own, and the same one as before on a rerun."""
    if len(recordings) == 1:
        return {recordings[0]: out}
    earlier = {
        summary["input"]["path"]: folder
        for folder in visible_entries(out)
        if (summary := read_summary(folder))
    }
    # Case is ignored, since some disks ignore it.
    taken = {INDEX, *(entry.name.casefold() for entry in visible_entries(out) if _is_used(entry))}
    stems = Counter(_stem(recording).casefold() for recording in recordings)
    folders = {}
    for recording in recordings:
        name = _stem(recording)
        if stems[name.casefold()] > 1 or name.casefold() in taken:
            name = f"{recording.parent.name}_{name}".lstrip(".")[-_LONGEST_NAME:]
        choices = (f"{name}_{number}" if number > 1 else name for number in count(1))
        name = next(choice for choice in choices if choice.casefold() not in taken)
        folders[recording] = earlier.get(str(recording.resolve()), out / name)
        taken.add(folders[recording].name.casefold())
    return folders


def _stem(recording: Path) -> str:
    name = recording.name if recording.is_dir() else recording.stem
    return name.lstrip(".")[:_LONGEST_NAME] or "recording"


def _is_used(entry: Path) -> bool:
    return not entry.is_dir() or bool(visible_entries(entry))
