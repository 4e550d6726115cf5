"""Whether a face is the one that a reference was taken from."""

import numpy as np

from face_tracking_ros.expression.features import shared_observer
from face_tracking_ros.geometry.arrays import Floats

# Above the mouth, a face changes least with its expression.
_LOWEST_M = -0.055
# Above the correlation of any two different people in the training data.
_ALIKE = 0.72
# Below that of nearly every face with its own rest, seen from within this angle.
_UNLIKE = 0.4
FRONTAL_DEG = 20.0


def likeness(pattern: Floats, other: Floats, mean: Floats) -> float:
    """Return the correlation of how two faces' patterns differ from the mean face's."""
    upper = shared_observer().pattern_spots[:, 1] > _LOWEST_M
    a, b = (pattern - mean)[upper], (other - mean)[upper]
    return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-9))


def unlike(pattern: Floats, other: Floats, mean: Floats) -> bool:
    """Return whether these are probably different people."""
    return likeness(pattern, other, mean) < _UNLIKE


def alike(pattern: Floats, other: Floats, mean: Floats) -> bool:
    """Return whether these are surely the same person."""
    return likeness(pattern, other, mean) > _ALIKE
