"""The file format of models and profiles: a NumPy archive with a JSON header and no pickle."""

import io
import json
import math
import os
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from face_tracking_ros.atomic import atomic_path
from face_tracking_ros.errors import ModelError
from face_tracking_ros.expression.expression import UNKNOWN
from face_tracking_ros.expression.facs import NEUTRAL
from face_tracking_ros.geometry.arrays import Floats

VERSION = 1
MOST_LABELS = 32
_LONGEST_LABEL = 64
_MOST_BYTES = 64_000_000
_LARGEST_VALUE = 1e9
_UNREADABLE = (
    ValueError,
    KeyError,
    TypeError,
    EOFError,
    RuntimeError,
    zipfile.BadZipFile,
    zlib.error,
)


def check_labels(labels: tuple[str, ...]) -> None:
    """Raise ModelError unless these can be the labels of a model or a profile."""
    for label in labels:
        if not (0 < len(label) <= _LONGEST_LABEL and label.isprintable()) or label == UNKNOWN:
            raise ModelError(
                f"{label!r} cannot be a label: use 1 to {_LONGEST_LABEL} printable characters,"
                f" other than {UNKNOWN!r}"
            )
    if len(labels) > MOST_LABELS:
        raise ModelError(f"{len(labels)} labels are too many: the most is {MOST_LABELS}")


def check_replaceable(path: Path, kind: str, overwrite: bool = True) -> None:
    """Raise ModelError if writing here would destroy something else."""
    if os.path.exists(path):
        try:
            Archive(path, kind)
        except ModelError as error:
            raise ModelError(f"{path} exists and is no {kind}: choose another name") from error
        if not overwrite:
            raise ModelError(f"{path} exists: choose another name, or add --overwrite")


def write_archive(
    path: Path, kind: str, header: Mapping[str, Any], arrays: Mapping[str, Any]
) -> None:
    """Write a file whole or not at all. Only a file of the same kind is replaced."""
    check_replaceable(path, kind)
    text = json.dumps({"kind": kind, "version": VERSION, **header})
    stored: dict[str, Any] = {name: np.asarray(part, np.float32) for name, part in arrays.items()}
    with atomic_path(path) as partial, partial.open("wb") as file:
        np.savez_compressed(file, header=np.frombuffer(text.encode(), np.uint8), **stored)


class Archive:
    """A file that has been read. Whatever is wrong with it raises ModelError."""

    def __init__(self, path: Path, kind: str) -> None:
        self._name = f"the {kind} {path}"
        try:
            self._arrays = _read(path)
            self.header: dict[str, Any] = dict(json.loads(self._arrays["header"].tobytes()))
            found, version = self.header["kind"], int(self.header["version"])
            self.labels = tuple(map(str, self.header["labels"]))
        except OSError as error:
            raise ModelError(f"cannot read {self._name}: {error.strerror or error}") from error
        except _UNREADABLE as error:
            raise ModelError(f"{path} is damaged, or is no {kind}") from error
        if found != kind:
            raise ModelError(f"{path} is an {found}, not an {kind}")
        if version != VERSION:
            raise ModelError(
                f"{self._name} has format version {version}, and this release reads {VERSION}:"
                " upgrade face_tracking_ros"
            )
        check_labels(self.labels)
        if self.labels[:1] != (NEUTRAL,) or len(set(self.labels)) < len(self.labels):
            raise ModelError(f"{self._name} is damaged: its labels are {self.labels}")

    def take(self, name: str, *shape: int | None, least: float = -_LARGEST_VALUE) -> Floats:
        """Return an array of this shape, in which None is any length."""
        array = self._arrays.get(name)
        if (
            array is None
            or array.dtype != np.float32
            or array.ndim != len(shape)
            or any(want not in (None, got) for want, got in zip(shape, array.shape, strict=True))
            or not ((array >= least) & (array <= _LARGEST_VALUE)).all()
        ):
            raise ModelError(f"{self._name} is damaged or mismatched: {name} is missing or wrong")
        return array.astype(float)


def _read(path: Path) -> dict[str, np.ndarray]:
    if path.exists() and not path.is_file():  # a pipe or a device would never end
        raise ValueError("not a file")
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
            raise ValueError("too large")
        return {Path(name).stem: _array(archive.read(name)) for name in archive.namelist()}


def _array(data: bytes) -> np.ndarray:
    """Read a .npy file. `np.load` would allocate whatever size a damaged header asks for."""
    file = io.BytesIO(data)
    np.lib.format.read_magic(file)
    shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    if math.prod(shape) * dtype.itemsize > len(data):
        raise ValueError("cut short")
    return np.asarray(np.load(io.BytesIO(data), allow_pickle=False))
