"""The rows of faces.csv: one for each face in each frame."""

import csv
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from face_tracking_ros.analysis.pipeline import Observation
from face_tracking_ros.errors import SettingError
from face_tracking_ros.geometry.pose import angles_of

Row = dict[str, Any]
WriteRows = Callable[[Sequence[Row]], None]

_ROWS_A_GROUP = 4096  # Parquet is written in groups of rows, which wait in memory.


class Table:
    """The columns of one analysis, and how an observation fills them."""

    def __init__(
        self, labels: Sequence[str], units: Sequence[str], in_frame: bool, from_files: bool
    ) -> None:
        self._in_frame, self._from_files = in_frame, from_files
        self.columns: dict[str, type] = {
            "frame": int,
            "stamp": float,
            "face_id": int,
            **_floats("x y z qx qy qz qw yaw pitch roll confidence"),
            "expression": str,
            **{f"p_{label}": float for label in labels},
            "time": float,
            "stamp_ns": int,
            "frame_id": str,
            "state": str,
            "facing": int,
            "gesture": str,
            **_floats("box_left box_top box_width box_height"),
            **{f"au_{unit}": float for unit in units},
            **_floats("frame_yaw frame_pitch frame_roll" if in_frame else ""),
            **({"file": str} if from_files else {}),
        }

    def rows(self, seen: Observation) -> list[Row]:
        """Return the rows of one frame, rounded far below the tracker's noise."""
        frame, rows = seen.frame, []
        found = zip(seen.heads.faces, seen.poses, seen.expressions, seen.behaviours, strict=True)
        for face, pose, expression, behaviour in found:
            values = (
                frame.index,
                frame.stamp_s,
                face.id,
                *_rounded(pose.translation.tolist(), 6),
                *_rounded(pose.quaternion, 8),
                *_rounded((*face.camera_from_head.head_angles_deg, face.confidence), 4),
                expression.label,
                *_rounded(expression.probabilities.tolist(), 6),
                frame.elapsed_s,
                frame.stamp_ns,
                seen.pose_frame,
                face.state.name.lower(),
                int(behaviour.facing),
                behaviour.gesture.kind if behaviour.gesture else "",
                *_rounded(face.box, 1),
                *_rounded(expression.action_units.tolist(), 3),
                *_rounded(angles_of(pose.rotation) if self._in_frame else (), 4),
                *([_unicode(frame.file)] if self._from_files else ()),
            )
            rows.append(dict(zip(self.columns, values, strict=True)))
        return rows

    @contextmanager
    def csv_writer(self, path: Path) -> Iterator[WriteRows]:
        """Write the header, and give a function that adds rows."""
        texts = [place for place, kind in enumerate(self.columns.values()) if kind is str]

        def write(rows: Sequence[Row]) -> None:
            for row in rows:
                values = list(row.values())
                for place in texts:
                    values[place] = _no_formula(values[place])
                writer.writerow(values)

        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(self.columns)
            yield write

    @contextmanager
    def parquet_writer(self, path: Path) -> Iterator[WriteRows]:
        """The same for Parquet."""
        try:
            import pyarrow
            import pyarrow.parquet
        except ImportError:
            raise SettingError("--parquet needs pyarrow: pip install pyarrow") from None
        types = {int: "int64", float: "float64", str: "string"}
        schema = pyarrow.schema([(name, types[kind]) for name, kind in self.columns.items()])
        waiting: list[Row] = []

        def write(rows: Sequence[Row], least: int = _ROWS_A_GROUP) -> None:
            waiting.extend(rows)
            if len(waiting) >= least:
                writer.write_table(pyarrow.Table.from_pylist(waiting, schema))
                waiting.clear()

        with path.open("wb") as file, pyarrow.parquet.ParquetWriter(file, schema) as writer:
            yield write
            write([], least=1)


def _floats(names: str) -> dict[str, type]:
    return dict.fromkeys(names.split(), float)


def _rounded(values: Sequence[float], digits: int) -> list[float]:
    scale = 10.0**digits  # round(value, digits) goes through text, which is slow.
    return [round(value * scale) / scale for value in values]


def _unicode(file_name: str) -> str:
    """A file's name may hold any bytes."""
    return file_name.encode(errors="backslashreplace").decode()


def _no_formula(text: str) -> str:
    """A spreadsheet would run a cell that starts with one of these."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text
