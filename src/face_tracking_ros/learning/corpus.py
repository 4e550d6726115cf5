"""Folders of labelled recordings: LABEL/clip for one person, and PERSON/LABEL/clip for many."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from face_tracking_ros.errors import InputError
from face_tracking_ros.expression.facs import LABELS, NEUTRAL
from face_tracking_ros.expression.storage import check_labels
from face_tracking_ros.media.kinds import (
    PHOTO_SUFFIXES,
    VIDEO_SUFFIXES,
    is_bag_file,
    visible_entries,
)

MOST_RECORDINGS = 20_000


@dataclass(frozen=True)
class Item:
    """A photo, a video, a bag or a folder of frames."""

    person: str
    label: str
    path: Path


def items_of_person(folder: Path, person: str = "") -> list[Item]:
    """List LABEL/clip."""
    return [
        Item(person or folder.name, _label(label.name), path)
        for label in _folders(folder)
        for path in visible_entries(label)
        if path.is_dir()
        or is_bag_file(path)
        or path.suffix.lower() in PHOTO_SUFFIXES | VIDEO_SUFFIXES
    ]


def items_of_people(folders: Sequence[Path]) -> list[Item]:
    """List PERSON/LABEL/clip in each folder. People of one name in two folders are two people."""
    items: list[Item] = []
    for number, folder in enumerate(folders, 1):
        prefix = f"{number}/" if len(folders) > 1 else ""
        found = [i for who in _folders(folder) for i in items_of_person(who, prefix + who.name)]
        if not found:
            raise InputError(f"{folder} holds no clips or photos: lay it out as PERSON/LABEL/clip")
        items += found
    if len(items) > MOST_RECORDINGS:
        raise InputError(f"{len(items)} recordings are too many: the most is {MOST_RECORDINGS}")
    return items


def labels_of(pairs: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    """Return the labels of (person, label) pairs, neutral first, if they suffice for training."""
    known = set(pairs)
    labels = (NEUTRAL, *sorted({label for _, label in known} - {NEUTRAL}))
    check_labels(labels)
    for person in sorted({person for person, _ in known}):
        if (person, NEUTRAL) not in known:
            raise InputError(f"{person} has no face in {NEUTRAL}/, which the rest is measured from")
    if len(labels) < 2:
        raise InputError(f"training needs at least one label besides {NEUTRAL}")
    for label in labels:
        if sum(shown == label for _, shown in known) < 2:
            raise InputError(
                f"only one person shows {label!r}, and training needs two:"
                " add people, or use `enrol` for one person"
            )
    return labels


def _folders(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    # Archives made on a Mac hold a shadow of every folder.
    return [path for path in visible_entries(folder) if path.is_dir() and path.name != "__MACOSX"]


def _label(name: str) -> str:
    return name.strip().lower() if name.strip().lower() in LABELS else name
