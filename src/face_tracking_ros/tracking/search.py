"""Decides when and where to look for faces that are not being tracked."""

import math
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Image
from face_tracking_ros.tracking.detection import Detector
from face_tracking_ros.tracking.network import Region

Box = tuple[float, float, float, float]

# A newcomer is found within half a second, down to a 10 Hz camera's next frame.
_PERIOD_S = 0.4
# Where nothing has changed, look again only this often, for a face that was missed.
_SWEEP_S = 4.0
# Around the place where a face was lost, look this often, for this long.
_RETRY_S = 0.1
_RETRYING_S = 1.0
# The smallest face, a sixteenth of the width, covers a block of the change map.
_COLUMNS = 48
_BLOCK = 3
_CHANGED = 12.0
# A head with its hair is this much larger than its face.
_HEAD_SIZE = 1.6
# In a region up to this share of the image's longer side, the cheap detector sees every face.
_NEAR_SHARE = 0.45


class Search:
    """Runs the detectors where the image has changed since they last ran."""

    def __init__(self, folder: Path) -> None:
        self._near, self._far = Detector.near(folder), Detector.far(folder)
        self.reset()

    def reset(self) -> None:
        """Have the next frame searched whole."""
        self._looked_s = self._swept_s = self._retried_s = self._lost_s = -math.inf
        self._thumbnail: Floats = np.zeros((0, 0), np.float32)
        self._heads: Sequence[Box] = ()
        self._lost = Region(0, 0, 0)

    def lost(self, box: Box, time_s: float) -> None:
        """Note where a face went missing."""
        left, top, width, height = box
        self._lost = Region(left + width / 2, top + height / 2, 3.5 * max(width, height))
        self._lost_s, self._retried_s = time_s, -math.inf
        self._swept_s = -math.inf
        self._looked_s = -math.inf

    def everywhere(self, image: Image) -> list[Region]:
        """Return the candidates of both detectors in a whole image."""
        height, width = image.shape[:2]
        whole = Region((width - 1) / 2, (height - 1) / 2, max(width, height))
        return self._far.detect(image, whole) or self._near.detect(image, whole)

    def candidates(self, image: Image, time_s: float, tracked: Sequence[Box]) -> list[Region]:
        """Return places where there may be a new face. In most frames this does nothing."""
        if time_s - self._looked_s >= _PERIOD_S - 1e-3:
            self._looked_s = time_s
            return self._look(image, time_s, tracked)
        if time_s - self._lost_s < _RETRYING_S and time_s - self._retried_s >= _RETRY_S:
            self._retried_s = time_s
            return self._near.detect(image, self._lost)
        return []

    def _look(self, image: Image, time_s: float, tracked: Sequence[Box]) -> list[Region]:
        height, width = image.shape[:2]
        cell = max(width, height) / _COLUMNS
        size = max(round(width / cell), 1), max(round(height / cell), 1)
        thumbnail = cv2.resize(image, (2 * size[0], 2 * size[1]))
        thumbnail = cv2.resize(thumbnail, size, interpolation=cv2.INTER_AREA).astype(np.float32)
        before, heads = self._thumbnail, [*self._heads, *tracked]
        self._thumbnail, self._heads = thumbnail, tracked
        if time_s - self._swept_s >= _SWEEP_S or before.shape != thumbnail.shape:
            self._swept_s = time_s
            return self.everywhere(image)
        change = np.atleast_3d(cv2.absdiff(thumbnail, before)).max(axis=2)
        for left, top, across, down in np.array(heads).reshape(-1, 4) / cell:
            x, y = (_HEAD_SIZE - 1) / 2 * across, (_HEAD_SIZE - 1) / 2 * down
            rows = slice(max(int(top - 1.5 * y), 0), math.ceil(top + down + y))
            change[rows, max(int(left - x), 0) : math.ceil(left + across + x)] = 0
        changed = cv2.blur((change > _CHANGED).astype(np.float32), (_BLOCK, _BLOCK)) > 0.6
        if not changed.any():
            return []
        left, top, across, down = cv2.boundingRect(changed.astype(np.uint8))
        side = max(across, down) + 2 * _BLOCK
        if side > _NEAR_SHARE * _COLUMNS:
            self._swept_s = time_s
            return self._far.detect(image, Region(width / 2, height / 2, max(width, height)))
        centre = (left + across / 2) * cell, (top + down / 2) * cell
        return self._near.detect(image, Region(*centre, _NEAR_SHARE * _COLUMNS * cell))
