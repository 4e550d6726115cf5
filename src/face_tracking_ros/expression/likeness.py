"""Whether a face is the one in a profile. It errs towards no."""

import numpy as np

from face_tracking_ros.expression.features import shared_observer
from face_tracking_ros.geometry.arrays import Floats

# Above the mouth, a face changes least with its expression.
_LOWEST_M = -0.055
# Above the correlation of any two different people in the training data.
_ALIKE = 0.72


def likeness(pattern: Floats, other: Floats, mean: Floats) -> float:
    """Return the correlation of how two faces' patterns differ from the mean face's."""
    upper = shared_observer().pattern_spots[:, 1] > _LOWEST_M
    a, b = (pattern - mean)[upper], (other - mean)[upper]
    return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-9))


def alike(pattern: Floats, other: Floats, mean: Floats) -> bool:
    """Return whether these are surely the same person."""
    return likeness(pattern, other, mean) > _ALIKE
