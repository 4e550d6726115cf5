"""Rigid poses, and the one place where quaternions and angles are converted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from face_tracking_ros.geometry.arrays import Floats

FACING_CAMERA: Floats = np.array([[0.0, 1.0, 0.0], [0.0, 0.0, -1.0], [-1.0, 0.0, 0.0]])
"""The rotation, in the optical frame, of a head that looks straight back along the axis."""


def rotation_from_angles(yaw_deg: float, pitch_deg: float, roll_deg: float) -> Floats:
    """Return the matrix of intrinsic z-y-x angles."""
    radians = np.radians([yaw_deg, pitch_deg, roll_deg])
    (cy, cp, cr), (sy, sp, sr) = np.cos(radians), np.sin(radians)
    return np.array(
        [
            [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr],
            [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr],
            [-sp, cp * sr, cp * cr],
        ]
    )


def angles_of(rotation: Floats) -> tuple[float, float, float]:
    """Return the intrinsic z-y-x angles of a matrix, in degrees."""
    (xx, _, _), (yx, _, _), (zx, zy, zz) = rotation.tolist()
    return (
        math.degrees(math.atan2(yx, xx)),
        math.degrees(math.atan2(-zx, math.hypot(zy, zz))),
        math.degrees(math.atan2(zy, zz)),
    )


@dataclass(frozen=True, eq=False)
class Pose:
    """A rigid transform, named `a_from_b`: it takes points in frame b to frame a."""

    rotation: Floats
    """(3, 3)"""
    translation: Floats
    """(3,), in metres"""

    @classmethod
    def from_quaternion(cls, xyzw: Sequence[float], translation: Sequence[float]) -> "Pose":
        """Make a pose from a quaternion of any length but zero."""
        x, y, z, w = np.asarray(xyzw, float) / np.linalg.norm(xyzw)
        rotation = [
            [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
        ]
        return cls(np.array(rotation), np.array(translation, float))

    @classmethod
    def from_head_angles(cls, angles_deg: Sequence[float], translation: Sequence[float]) -> "Pose":
        """Make a `camera_from_head` from yaw, pitch and roll."""
        return cls(FACING_CAMERA @ rotation_from_angles(*angles_deg), np.array(translation, float))

    @property
    def head_angles_deg(self) -> tuple[float, float, float]:
        """Yaw, pitch and roll of a `camera_from_head`.

        All are zero for a face that looks back along the optical axis. Positive yaw turns to
        the person's left, positive pitch looks down, positive roll leans to their right shoulder.
        """
        return angles_of(FACING_CAMERA.T @ self.rotation)

    @property
    def quaternion(self) -> tuple[float, float, float, float]:
        """The rotation as (x, y, z, w), with w not negative."""
        (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = self.rotation.tolist()
        # Each row is the quaternion times four of one of its parts; the largest is the exactest.
        rows = (
            (1 + xx - yy - zz, xy + yx, xz + zx, zy - yz),
            (xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx),
            (xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy),
            (zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz),
        )
        x, y, z, w = rows[max(range(4), key=lambda part: rows[part][part])]
        length = math.copysign(math.hypot(x, y, z, w), w)
        return x / length, y / length, z / length, w / length

    def inverse(self) -> "Pose":
        """Return `b_from_a`."""
        return Pose(self.rotation.T.copy(), -self.translation @ self.rotation)

    def apply(self, points: Floats) -> Floats:
        """Transform points of shape (..., 3)."""
        return points @ self.rotation.T + self.translation

    def __matmul__(self, other: "Pose") -> "Pose":
        return Pose(self.rotation @ other.rotation, self.apply(other.translation))
