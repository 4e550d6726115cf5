"""Finds a face's landmarks in a region of an image."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Image
from face_tracking_ros.tracking.model_files import LANDMARKS
from face_tracking_ros.tracking.network import Network, Region

# The network was trained on crops this much larger than the face.
_CROP_MARGIN = 1.5


@dataclass(frozen=True, eq=False)
class Landmarks:
    """The network's 468 points."""

    pixels: Floats
    """(468, 2)"""
    depths_px: Floats
    """(468,): distance away from the camera, from an arbitrary plane, at the pixels' scale."""
    presence: float
    """The logit of there being a face at all."""

    @cached_property
    def region(self) -> Region:
        """The crop that suits these landmarks."""
        across, down = self.pixels[263] - self.pixels[33]  # the outer corners of the eyes
        return region_around(self.pixels, math.atan2(down, across))


def region_around(pixels: Floats, roll_rad: float) -> Region:
    """Return the crop for a face that covers these pixels and leans by this angle."""
    cos, sin = math.cos(roll_rad), math.sin(roll_rad)
    upright = np.array([[cos, sin], [-sin, cos]])
    turned = upright @ pixels.T
    low, high = turned.min(axis=1), turned.max(axis=1)
    x, y = (low + high) / 2 @ upright
    return Region(x, y, _CROP_MARGIN * float((high - low).max()), roll_rad)


class LandmarkFinder:
    """The Face Mesh network."""

    def __init__(self, folder: Path) -> None:
        self._network = Network(folder / LANDMARKS, black=0.0, border=0.33)

    def find(self, image: Image, region: Region) -> Landmarks:
        """Return the network's answer, which means nothing unless `presence` is positive."""
        coordinates, logits = self._network.run(image, region)
        points = coordinates.reshape(-1, 3).astype(float)
        image_from_crop = region.image_from_crop(self._network.size)
        pixels = (points[:, :2] - 0.5) @ image_from_crop[:, :2].T + image_from_crop[:, 2]
        return Landmarks(pixels, points[:, 2] * region.side / self._network.size, float(logits[0]))
