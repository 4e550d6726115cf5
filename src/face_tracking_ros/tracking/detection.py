"""Finds the places where a face may be."""

import math
from pathlib import Path

import numpy as np

from face_tracking_ros.geometry.arrays import Image
from face_tracking_ros.tracking.model_files import FAR_DETECTOR, NEAR_DETECTOR
from face_tracking_ros.tracking.network import Network, Region

# The landmark network has the last word on every candidate, so a single look takes unlikely ones.
# A routine search will look again, and cannot afford to check every pattern in a busy scene.
_LEAST_LOGIT, _LEAST_ROUTINE_LOGIT = -0.5, 0.0
# The landmark network was trained on crops this much larger than a detection.
_CROP_MARGIN = 1.5
# Boxes whose centres are nearer than this share of their side are one face.
_SAME_FACE = 0.5


class Detector:
    """A BlazeFace network, whose anchors are given as (cells a side, anchors a cell)."""

    def __init__(self, file: Path, grids: tuple[tuple[int, int], ...]) -> None:
        self._network = Network(file, black=-1.0, border=0.0)
        centres = [
            (np.mgrid[:cells, :cells][::-1].reshape(2, -1).T.repeat(each, axis=0) + 0.5) / cells
            for cells, each in grids
        ]
        self._anchors = np.concatenate(centres) * self._network.size - 0.5

    @classmethod
    def near(cls, folder: Path) -> "Detector":
        """Return the cheap detector, for faces wider than about a seventh of the region."""
        return cls(folder / NEAR_DETECTOR, ((16, 2), (8, 6)))

    @classmethod
    def far(cls, folder: Path) -> "Detector":
        """Return the detector that costs three times as much and sees faces half that size."""
        return cls(folder / FAR_DETECTOR, ((48, 1),))

    def detect(self, image: Image, region: Region, routine: bool = False) -> list[Region]:
        """Return a crop for the landmark network around each candidate, the likeliest first."""
        coordinates, logits = self._network.run(image, region)
        likely = np.flatnonzero(logits > (_LEAST_ROUTINE_LOGIT if routine else _LEAST_LOGIT))
        likely = likely[np.argsort(-logits[likely])]
        # Each row: the centre, the box's size, the right eye and the left eye.
        boxes = coordinates[0, likely, :8].reshape(-1, 4, 2).astype(float)
        boxes[:, [0, 2, 3]] += self._anchors[likely, None]
        image_from_crop = region.image_from_crop(self._network.size)
        found = []
        while len(boxes):
            same = np.hypot(*(boxes[:, 0] - boxes[0, 0]).T) <= _SAME_FACE * abs(boxes[0, 1, 0])
            centre, size, right_eye, left_eye = boxes[same].mean(axis=0)
            x, y = image_from_crop @ (*centre, 1)
            across, down = left_eye - right_eye
            side = _CROP_MARGIN * size.max() * region.side / self._network.size
            found.append(Region(x, y, side, region.roll_rad + math.atan2(down, across)))
            boxes = boxes[~same]
        return found
