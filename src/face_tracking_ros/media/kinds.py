"""What a source's name stands for. Nothing here decodes or imports anything heavy."""

import os
import re
from pathlib import Path

from face_tracking_ros.errors import InputError

PHOTO_SUFFIXES = frozenset(
    {".bmp", ".jpeg", ".jpg", ".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}
)
VIDEO_SUFFIXES = frozenset(
    {".avi", ".flv", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".webm", ".wmv"}
)

_URL = re.compile(r"[a-z][a-z0-9+]*://", re.IGNORECASE)
_BAG_FILE = re.compile(r".*\.(bag(\.active)?|(mcap|db3)(\.zstd)?)", re.IGNORECASE)
_PART_ENDING = re.compile(r"_\d+\.(mcap|db3)(\.zstd)?$")


def source_kind(source: str | os.PathLike[str]) -> str:
    """Return device, stream, bag, folder, photo, video or topic."""
    text = os.fspath(source)
    path = local_path(text)
    if _URL.match(text) and not text.startswith("file://"):
        return "stream"
    if os.path.isdir(path):
        return "bag" if _is_bag_folder(path) else "folder"
    if is_bag_file(path):
        return "bag"
    if path.suffix.lower() in PHOTO_SUFFIXES:
        return "photo"
    if os.path.isfile(path):
        return "video"
    if text.isdecimal() or (text.startswith("/dev/") and not text.startswith("/dev/shm/")):
        return "device"
    return "video" if path.suffix else "topic"


def refuse_live(source: str | os.PathLike[str]) -> None:
    """Raise InputError for a source that would never end."""
    kind = source_kind(source)
    if kind in ("device", "stream"):
        raise InputError(f"{redact(os.fspath(source))} is a {kind}, not a recording")


def local_path(source: str | os.PathLike[str]) -> Path:
    """Return the path that a name or a file:// URL gives, with ~ expanded."""
    return Path(os.path.expanduser(os.fspath(source).removeprefix("file://")))


def redact(text: str) -> str:
    """Hide what may be secret in any URL: the user, the password and the query."""
    text = re.sub(r"(://).*@", r"\1***@", text)
    # Some cameras take the password in the path.
    text = re.sub(r"(?i)(://\S*?(?:pass\w*|pwd|token)=)\S*", r"\1***", text)
    return re.sub(r"(://[^\s?]*\?)\S*", r"\1***", text)


def natural_order(path: Path) -> list[str | int]:
    """A sort key that puts frame2 before frame10."""
    parts = re.split(r"(\d+)", path.name)
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def visible_entries(folder: Path) -> list[Path]:
    """Return what a folder holds, in natural order, without hidden files such as `._a.jpg`."""
    return sorted(folder.glob("[!.]*"), key=lambda path: (natural_order(path), path.name))


def is_bag_file(path: Path) -> bool:
    """Whether the name is that of a ROS 1 bag, or of one file of a ROS 2 bag."""
    return bool(_BAG_FILE.fullmatch(path.name))


def _is_bag_folder(folder: Path) -> bool:
    files = [path.name for path in visible_entries(folder) if is_bag_file(path)]
    if not files:
        return False
    # A recorder that crashed wrote no metadata.yaml, but it named its files after the folder.
    named = {_PART_ENDING.sub("", name) for name in files} == {folder.resolve().name}
    return named or (folder / "metadata.yaml").is_file()
