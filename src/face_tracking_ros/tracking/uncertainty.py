"""How wrong a pose may be. `benchmarks.tracking` checks these against the true errors."""

import math

import numpy as np

from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.geometry.compiled import compiled

# The standard deviation of an angle: for a well-matched frontal face, and what is added by
# each radian of turn and by a complete mismatch. Roll about the line of sight is far exacter.
_FRONTAL_RAD = math.radians(1.8)
_A_RADIAN = 0.06
_MISMATCH_RAD = math.radians(12)
_ROLL_SHARE = 0.5
# Faces differ this much in size, and uncalibrated cameras in focal length.
_SIZE_SHARE = 0.045
_FOCAL_SHARE = 0.2
_SELLION_M = 0.003
_HELD_RAD = math.radians(10)


def angle_spread(turn_rad: float, match: float) -> float:
    """Return the standard deviation of yaw and of pitch, in radians."""
    return math.hypot(_FRONTAL_RAD, _A_RADIAN * turn_rad, _MISMATCH_RAD * (1 - match))


def confidence(spread_rad: float) -> float:
    """Return the chance that yaw and pitch are both within 10°."""
    return math.erf(_HELD_RAD / (math.sqrt(2) * spread_rad)) ** 2


@compiled("f8[:, ::1](f8[::1], f8, b1)")
def covariance(position: Floats, spread_rad: float, calibrated: bool) -> Floats:
    """Return the (6, 6) covariance of a head at this position in the optical frame."""
    matrix = np.zeros((6, 6))
    squared = position[0] ** 2 + position[1] ** 2 + position[2] ** 2
    for i in range(3):
        for j in range(3):
            along = position[i] * position[j]
            matrix[i, j] = _SIZE_SHARE**2 * along + _SELLION_M**2 * (i == j)
            matrix[i + 3, j + 3] = spread_rad**2 * (
                (i == j) - (1 - _ROLL_SHARE**2) * along / squared
            )
    if not calibrated:  # the focal length sets the depth, and with it the direction of the ray
        matrix[2, 2] += (_FOCAL_SHARE * position[2]) ** 2
        matrix[3, 3] += _FOCAL_SHARE**2 * position[1] ** 2 / squared
        matrix[4, 4] += _FOCAL_SHARE**2 * position[0] ** 2 / squared
    return matrix
