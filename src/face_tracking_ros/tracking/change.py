"""Finds where an image differs from every state of it that was lately searched for faces."""

from collections.abc import Sequence

import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Image, Indices
from face_tracking_ros.geometry.boxes import Box
from face_tracking_ros.geometry.compiled import FRAME, compiled

# The smallest face, a sixteenth of the width, covers a block of three cells a side.
_COLUMNS, _BLOCK = 48, 3
# A block has changed when this share of its cells did, by this many grey levels.
_CHANGED_SHARE, _CHANGED = 0.5, 10
# Several states are kept, so that a shoulder or a curtain that sways is news only at first.
_STATES = 6
# A tracked head with its hair reaches this share of its face's size beyond it.
_HAIR = 0.25
_UNSEEN = -100


class ChangeMap:
    """Thumbnails of the image as it was at the last searches, with the tracked heads left out."""

    def __init__(self) -> None:
        self._states: Indices = np.zeros((_STATES, 0, 0, 2), np.int64)
        self._thumbnail: Indices = self._states[0]
        self._heads = 0

    def forget(self) -> None:
        """Count everything as changed."""
        self._states[:] = _UNSEEN

    def glance(self, image: Image, tracked: Sequence[Box]) -> Box | None:
        """Return the box around all that has changed, which may be empty. None means no picture."""
        cell = max(image.shape) / _COLUMNS
        columns, rows = (max(round(side / cell), 1) for side in image.shape[1::-1])
        if self._states.shape[1:3] != (rows, columns):
            self._states = np.full((_STATES, rows, columns, 2), _UNSEEN, np.int64)
        heads = np.array(tracked, float).reshape(-1, 4) / cell
        coloured = image if image.ndim == 3 else image[:, :, None]
        self._thumbnail, contrast = _thumbnail(coloured, rows, columns, heads)
        if len(tracked) > self._heads:  # the last search saw a face that was not yet left out
            self._states[0][self._thumbnail == _UNSEEN] = _UNSEEN
        self._heads = len(tracked)
        if contrast < _CHANGED / 2:
            return None
        left, top, width, height = _changed(self._thumbnail, self._states)
        return left * cell, top * cell, width * cell, height * cell

    def searched(self) -> None:
        """Keep the image of the last glance. What is behind the heads stays as it was known."""
        newest = np.where(self._thumbnail == _UNSEEN, self._states[0], self._thumbnail)
        self._states[1:] = self._states[:-1]
        self._states[0] = newest


@compiled(f"Tuple((i8[:, :, ::1], i8))({FRAME}, i8, i8, f8[:, ::1])")
def _thumbnail(image: Image, rows: int, columns: int, heads: Floats) -> tuple[Indices, int]:
    """Return each cell's blue and red, from eight pixels, and the range of them all."""
    height, width, channels = image.shape
    cells = np.zeros((rows, columns, 2), np.int64)
    xs = np.empty(4 * columns, np.uint64)
    for i in range(4 * columns):
        xs[i] = (2 * i + 1) * width // (8 * columns)
    for i in range(2 * rows):
        y = np.uint64((2 * i + 1) * height // (4 * rows))
        for column in range(columns):
            blue = red = 0
            for j in range(np.uint64(4 * column), np.uint64(4 * column + 4)):
                blue += image[y, xs[j], 0]
                red += image[y, xs[j], channels - 1]
            cells[i // 2, column, 0] += blue
            cells[i // 2, column, 1] += red
    flat, least, most = cells.ravel(), 255, 0
    for i in range(len(flat)):
        flat[i] //= 8
        least, most = min(least, flat[i]), max(most, flat[i])
    for left, top, across, down in heads:
        first, last = int(top - 1.5 * _HAIR * down), int(top + (1 + _HAIR / 2) * down)
        start, end = int(left - _HAIR * across), int(left + (1 + _HAIR) * across)
        for row in range(max(first, 0), min(last + 1, rows)):
            for column in range(max(start, 0), min(end + 1, columns)):
                cells[row, column, 0] = cells[row, column, 1] = _UNSEEN
    return cells, most - least


@compiled("UniTuple(i8, 4)(i8[:, :, ::1], i8[:, :, :, ::1])")
def _changed(thumbnail: Indices, states: Indices) -> tuple[int, int, int, int]:
    rows, columns, _ = thumbnail.shape
    counts = np.zeros((rows + _BLOCK - 1, columns + _BLOCK - 1), np.int64)
    left, top, right, bottom = columns, rows, -_BLOCK, -_BLOCK
    for row in range(rows):
        for column in range(columns):
            blue, red = thumbnail[row, column, 0], thumbnail[row, column, 1]
            known = blue == _UNSEEN
            for state in range(_STATES):
                if known:
                    break
                old_blue, old_red = states[state, row, column, 0], states[state, row, column, 1]
                known = max(abs(blue - old_blue), abs(red - old_red)) <= _CHANGED
            for y in range(row, row + (0 if known else _BLOCK)):
                for x in range(column, column + _BLOCK):
                    counts[y, x] += 1  # of the block whose last cell this is
                    if counts[y, x] > _CHANGED_SHARE * _BLOCK**2:
                        left, top = min(left, x - _BLOCK + 1), min(top, y - _BLOCK + 1)
                        right, bottom = max(right, x + 1), max(bottom, y + 1)
    return left, top, max(right - left, 0), max(bottom - top, 0)
