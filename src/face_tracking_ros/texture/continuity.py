"""Notices a cut in a recording, after which a face does not follow from the last one."""

import math

import cv2

from face_tracking_ros.geometry.arrays import Image
from face_tracking_ros.geometry.pose import Pose

# No head changes its speed as suddenly as this, and noise is less than the distance.
_JOLT_M_PER_S2 = 5.4
_JOLT_M = 0.006
# A camera that shakes does, but it leaves the texture map within this share of its brightness.
_CHANGED = 0.05


class Continuity:
    """One face's last place, speed and texture map."""

    def __init__(self, pose: Pose, grey: Image) -> None:
        self._position, self._grey = pose.translation.tolist(), grey
        self._velocity = 0.0, 0.0

    def is_cut(self, pose: Pose, grey: Image, step_s: float) -> bool:
        """Take the next frame. Distance is left out, being the noisiest part of a pose."""
        (x, y, z), last = self._position, self._grey
        u, v, w = self._position = pose.translation.tolist()
        shift = u - x * w / z, v - y * w / z
        expected = [speed * step_s for speed in self._velocity]
        jolt_m = min(math.hypot(*shift), math.dist(shift, expected))
        self._grey = grey
        self._velocity = (shift[0] / step_s, shift[1] / step_s) if step_s else (0.0, 0.0)
        return jolt_m > max(_JOLT_M, _JOLT_M_PER_S2 * step_s**2) and differ(grey, last, _CHANGED)


def differ(grey: Image, other: Image, share: float) -> bool:
    """Whether two texture maps differ by more than this share of their brightness."""
    return cv2.norm(grey, other, cv2.NORM_L1) > share * cv2.norm(grey, cv2.NORM_L1)
