"""Writing that never leaves a half-made file under its final name."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from face_tracking_ros.errors import FaceTrackingError

PARTIAL_PREFIX = ".partial-"


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a hidden path to write a file or folder at, which becomes `path` if all goes well."""
    final = Path(path)
    partial = final.with_name(f"{PARTIAL_PREFIX}{os.urandom(4).hex()}{final.suffix}")
    with writing(final):
        try:
            final.parent.mkdir(parents=True, exist_ok=True)
            yield partial
            flush_to_disk(partial)
            partial.replace(final)
        finally:
            remove(partial)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a full disk, a missing permission and the like into an error that names `path`."""
    try:
        yield
    except OSError as error:
        raise FaceTrackingError(f"cannot write {path}: {error.strerror or error}") from error


def flush_to_disk(path: Path) -> None:
    """Make a file, or all in a folder, outlast a power cut. A rename alone does not."""
    for file in filter(Path.is_file, (path, *path.rglob("*"))):
        with file.open("rb+") as opened:
            os.fsync(opened.fileno())


def remove(path: Path) -> None:
    """Delete a file or a folder, if it is there."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif os.path.lexists(path):
        path.unlink()
