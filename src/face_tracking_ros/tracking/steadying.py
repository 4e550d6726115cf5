"""Turns measured poses into reported ones, without jumps and with less noise."""

import math

import numpy as np

from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.geometry.steps import moved, step_between

# A correction of the model, such as a new keyframe's, is blended in over this time.
_BLEND_S = 0.3
# What a correction has beyond this is taken at once, since the old pose was plainly wrong.
_MOST_JUMP_RAD = math.radians(3)
# Noise in the rotation is averaged over this time.
_AVERAGING_S = 0.06
# A surprise this large is mostly movement. The result is never half of it from the measurement.
_SURPRISE_RAD = math.radians(0.8)


class Steadier:
    """An alpha-beta filter on the rotation, whose gain rises to one with the surprise.

    It follows a steady turn with no lag and any change however small. The middle of the face
    stays where it was measured, since that measurement has little noise.
    """

    def __init__(self, pose: Pose) -> None:
        self._rotation = pose
        self._spin = np.zeros(6)
        self._jump = np.zeros(6)

    def absorb(self, old: Pose, new: Pose) -> None:
        """Note that one frame, measured again with a better model, gave another pose."""
        self._jump += step_between(new, old)
        self._jump *= _MOST_JUMP_RAD / max(math.hypot(*self._jump[:3]), _MOST_JUMP_RAD)

    def report(self, measured: Pose, elapsed_s: float) -> Pose:
        """Return the pose to report for a frame."""
        self._jump *= math.exp(-elapsed_s / _BLEND_S)
        pose = moved(measured, self._jump)
        miss = step_between(pose, moved(self._rotation, self._spin * elapsed_s))
        miss[3:] = 0
        kept = math.exp(-elapsed_s / _AVERAGING_S) / (1 + miss.dot(miss) / _SURPRISE_RAD**2)
        self._spin -= (1 - kept) ** 2 / (1 + kept) / elapsed_s * miss
        self._rotation = moved(pose, kept * miss)
        return self._rotation
