"""The three square pictures of a face that REP-155 names."""

import math

import cv2
import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Image

SIDE_PX = 128
"""The REP's default."""

Box = tuple[float, float, float, float]
"""Left, top, width and height."""


def cropped(image: Image, box: Box) -> Image:
    """Return the box, scaled, centred and padded with black."""
    return _fitted(image, box, 0.0)


def aligned(image: Image, box: Box, right_eye: Floats, left_eye: Floats) -> Image:
    """Return the same crop, turned so that the eyes are level."""
    across, down = (left_eye - right_eye).tolist()
    return _fitted(image, box, math.degrees(math.atan2(down, across)))


def frontalized(texture: Image) -> Image:
    """Return a texture map, which is the face as seen from the front, at the same size."""
    return _fitted(texture, (0, 0, texture.shape[1], texture.shape[0]), 0.0)


def _fitted(image: Image, box: Box, turn_deg: float) -> Image:
    left, top, width, height = box
    size = max(round(width), 1), max(round(height), 1)
    middle = left + width / 2, top + height / 2
    matrix = np.asarray(cv2.getRotationMatrix2D(middle, turn_deg, 1.0), float)
    matrix[:, 2] -= (left, top)
    # Cut at full size first: shrinking in the same warp would alias.
    cut = cv2.warpAffine(image, matrix, size)
    across, down = (max(round(side * SIDE_PX / max(size)), 1) for side in size)
    method = cv2.INTER_AREA if max(size) > SIDE_PX else cv2.INTER_LINEAR
    square = np.zeros((SIDE_PX, SIDE_PX, *image.shape[2:]), np.uint8)
    x, y = (SIDE_PX - across) // 2, (SIDE_PX - down) // 2
    square[y : y + down, x : x + across] = cv2.resize(cut, (across, down), interpolation=method)
    # ROS4HRI's nodes take these pictures to be bgr8.
    return np.repeat(square[..., None], 3, 2) if square.ndim == 2 else square
