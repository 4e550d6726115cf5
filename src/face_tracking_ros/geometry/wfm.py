"""Candide's .wfm files.

A file is a series of sections, each under a comment in capitals such as `# VERTEX LIST:`.
Our own adds `# LANDMARK LIST:`, the Face Mesh landmark of each vertex. A file without that
section must number its vertices as Candide-3 does.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from face_tracking_ros.errors import InputError
from face_tracking_ros.geometry.arrays import Floats, Indices
from face_tracking_ros.geometry.mesh import (
    LEFT_EYE_CORNERS,
    PUPIL_DISTANCE_M,
    RIGHT_EYE_CORNERS,
    SELLION,
    Mesh,
)
from face_tracking_ros.geometry.similarity import fit_similarity

BUILT_IN = Path(__file__).with_name("face.wfm")
MAX_BYTES = 2_000_000
MAX_ITEMS = {"VERTEX": 1000, "FACE": 2000, "ANIMATION UNITS": 200, "SHAPE UNITS": 200}
"""Each limit is several times what Candide-3 has."""

_HEADING = re.compile(r"#\s*([A-Z][A-Z ]*?)(?: LIST)?\s*:$")
_CANDIDE_VERTICES = 113
_CANDIDE_LANDMARKS = {
    2: 151,
    3: 8,
    4: 168,
    94: 197,
    5: 4,
    6: 2,
    7: 0,
    87: 13,
    40: 14,
    8: 17,
    9: 18,
    10: 152,
    46: 104,
    47: 21,
    62: 127,
    61: 132,
    63: 172,
    65: 176,
    60: 50,
    91: 214,  # right outline
    13: 333,
    14: 251,
    29: 356,
    28: 361,
    30: 397,
    32: 400,
    27: 280,
    90: 434,
    48: 70,
    49: 105,
    51: 52,
    50: 55,
    15: 300,
    16: 334,
    18: 282,
    17: 285,  # brows
    53: 33,
    56: 133,
    54: 159,
    55: 145,
    98: 160,
    106: 158,
    100: 144,
    108: 153,  # right eye
    20: 263,
    23: 362,
    21: 386,
    22: 374,
    97: 387,
    105: 385,
    99: 373,
    107: 380,
    58: 198,
    59: 129,
    76: 220,
    112: 98,
    25: 420,
    26: 358,
    75: 440,
    111: 327,  # nose
    66: 37,
    80: 40,
    64: 61,
    89: 78,
    82: 81,
    84: 178,
    86: 181,  # right of the mouth
    33: 267,
    79: 270,
    31: 291,
    88: 308,
    81: 311,
    83: 402,
    85: 405,
}
# Candide's x is the person's left, y is up and z is out of the face.
_HEAD_FROM_CANDIDE = np.array([[0.0, 0, 1], [1, 0, 0], [0, 1, 0]])
# A point inside every head, from which each triangle must face away.
_INSIDE = np.array([-0.09, 0.0, -0.02])
# Candide-3 is 8 mm from our mean face. Much more means that the vertices are in another order.
_MOST_MISFIT_M = 0.02


class _Section:
    """The lines of one section, read in order."""

    def __init__(self, name: str, lines: list[tuple[int, str]]) -> None:
        self._name = name
        self._lines: Iterator[tuple[int, str]] = iter(lines)
        self._number = 0
        self.comments: list[str] = []

    def row(self, width: int) -> list[float]:
        for number, line in self._lines:
            self._number = number
            if line.startswith("#"):
                self.comments.append(line.lstrip("# "))
                continue
            try:
                values = [float(word) for word in line.partition("#")[0].split()]
            except ValueError:
                values = []
            if len(values) != width or not all(map(math.isfinite, values)):
                raise ValueError(f"line {self._number} should hold {width} numbers: {line[:60]!r}")
            return values
        raise ValueError(f"the {self._name} list is missing, or shorter than its count says")

    def finish(self) -> None:
        for number, line in self._lines:
            if not line.startswith("#"):
                raise ValueError(f"the {self._name} list has more than its count, at line {number}")

    def whole(self, value: float, limit: int) -> int:
        if value != int(value) or not 0 <= value < limit:
            raise ValueError(
                f"line {self._number} holds {value:g}, not a whole number from 0 to {limit - 1}"
            )
        return int(value)

    def count(self, most: int) -> range:
        return range(self.whole(self.row(1)[0], most + 1))

    def table(self, width: int, limit: int) -> Indices:
        rows = self.count(MAX_ITEMS["FACE"])
        table = [[self.whole(value, limit) for value in self.row(width)] for _ in rows]
        return np.array(table, int).reshape(-1, width)

    def units(self, vertices: int) -> dict[str, Floats]:
        units: dict[str, Floats] = {}
        for index in self.count(MAX_ITEMS[self._name]):
            self.comments.clear()
            unit = np.zeros((vertices, 3))
            for _ in self.count(MAX_ITEMS["VERTEX"]):
                vertex, *shift = self.row(4)
                unit[self.whole(vertex, vertices)] = shift
            name = " ".join(self.comments[0].split()) if self.comments else f"unit {index}"
            # MPEG-4's FAPs move single points, in units of their own, and repeat the others.
            if not name.startswith("FAP"):
                units[f"{name} {index}" if name in units else name] = unit
        return units


def load_mesh(path: str | Path = "") -> Mesh:
    """Read a .wfm file, or the built-in mesh, and bring it into the head frame."""
    file = Path(path).expanduser() if path else BUILT_IN
    try:
        if file.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_BYTES} bytes")
        # Only comments hold anything but ASCII, and real files differ in how they encode it.
        mesh = _parse(file.read_text("utf-8-sig", errors="replace"))
        return _in_head_frame(mesh, load_mesh() if path else None)
    except OSError as error:
        raise InputError(f"cannot read the mesh {file}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{file} is not a usable Candide mesh: {error}") from error


def _parse(text: str) -> Mesh:
    lines: dict[str, list[tuple[int, str]]] = {}
    current: list[tuple[int, str]] = []
    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        heading = _HEADING.match(line)
        if heading:
            current = lines.setdefault(heading[1], [])
        elif line:
            current.append((number, line))
    sections = {name: _Section(name, lines.get(name, [])) for name in (*MAX_ITEMS, "LANDMARK")}
    rows = sections["VERTEX"].count(MAX_ITEMS["VERTEX"])
    vertices = np.array([sections["VERTEX"].row(3) for _ in rows]).reshape(-1, 3)
    sections["VERTEX"].finish()
    count = len(vertices)
    triangles = sections["FACE"].table(3, count)
    if not len(triangles):
        raise ValueError("it has no triangles")
    animation, shape = (sections[name].units(count) for name in ("ANIMATION UNITS", "SHAPE UNITS"))
    if "LANDMARK" in lines:
        landmarks = sections["LANDMARK"].table(1, 468).ravel()
    elif count >= _CANDIDE_VERTICES:
        landmarks = np.array([_CANDIDE_LANDMARKS.get(vertex, -1) for vertex in range(count)])
    else:
        raise ValueError(f"it has {count} vertices, and Candide-3 has {_CANDIDE_VERTICES}")
    for section in sections.values():
        section.finish()
    needed = {SELLION, *LEFT_EYE_CORNERS, *RIGHT_EYE_CORNERS}
    if len(landmarks) != count or not needed <= set(landmarks):
        raise ValueError(f"the LANDMARK list needs a row a vertex, with {sorted(needed)} in it")
    return Mesh(
        vertices,
        triangles,
        np.reshape(list(shape.values()), (-1, count, 3)),
        tuple(shape),
        np.reshape(list(animation.values()), (-1, count, 3)),
        tuple(animation),
        landmarks,
    )


def _in_head_frame(mesh: Mesh, reference: Mesh | None) -> Mesh:
    """Scale and shift a mesh, and turn it like the reference so that zero angles agree."""
    pupils = np.linalg.norm(mesh.pupil_offset(mesh.vertices))
    if not pupils:
        raise ValueError("both eyes are in one place")
    rotation = _HEAD_FROM_CANDIDE
    if reference:
        _, ours, theirs = np.intersect1d(mesh.landmarks, reference.landmarks, return_indices=True)
        source, target = mesh.vertices[ours], reference.vertices[theirs]
        scale, pose = fit_similarity(source, target)
        if np.linalg.norm(scale * pose.apply(source) - target, axis=1).mean() > _MOST_MISFIT_M:
            raise ValueError("its vertices do not form a face in Candide-3's order")
        rotation = pose.rotation
    linear = rotation.T * (PUPIL_DISTANCE_M / pupils)
    vertices = (mesh.vertices - mesh.vertices[mesh.vertices_at(SELLION)]) @ linear
    a, b, c = vertices[mesh.triangles.T]
    inward = np.einsum("ij,ij->i", np.cross(b - a, c - a), (a + b + c) / 3 - _INSIDE) < 0
    return replace(
        mesh,
        vertices=vertices,
        triangles=np.where(inward[:, None], mesh.triangles[:, ::-1], mesh.triangles),
        shape_units=mesh.shape_units @ linear,
        animation_units=mesh.animation_units @ linear,
    )


def format_mesh(mesh: Mesh, header: str) -> str:
    """Return the text of a .wfm file, in millimetres."""

    def triple(point: Floats) -> str:
        return " ".join(
            f"{value + 0:.2f}" for value in (1000 * point @ _HEAD_FROM_CANDIDE).round(2)
        )

    def counted(heading: str, rows: list[str]) -> str:
        return "\n".join([f"\n# {heading}", str(len(rows)), *rows])

    def units(names: tuple[str, ...], shifts: Floats) -> list[str]:
        return [
            counted(name, [f"{i} {triple(s)}" for i, s in enumerate(unit) if abs(s).max() > 5e-5])
            for name, unit in zip(names, shifts, strict=True)
        ]

    parts = [
        *(f"# {line}".rstrip() for line in header.splitlines()),
        counted("VERTEX LIST:", [triple(vertex) for vertex in mesh.vertices]),
        counted("FACE LIST:", [" ".join(map(str, corners)) for corners in mesh.triangles]),
        counted("ANIMATION UNITS LIST:", units(mesh.animation_names, mesh.animation_units)),
        counted("SHAPE UNITS LIST:", units(mesh.shape_names, mesh.shape_units)),
        counted("LANDMARK LIST:", [str(landmark) for landmark in mesh.landmarks]),
        "\n# END OF FILE\n",
    ]
    return "\n".join(parts)
