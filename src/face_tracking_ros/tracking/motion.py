"""Where a head will be next."""

import numpy as np

from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.geometry.steps import moved, step_between

# Below one, so that noise in the last two poses does not grow.
_PERSISTENCE = 0.95
# A head does not keep its speed for longer than this.
_HORIZON_S = 0.1


class Motion:
    """Constant velocity. It only says where to start looking: no pose comes from it."""

    def __init__(self, pose: Pose, time_s: float) -> None:
        self.pose = pose
        self.time_s = time_s
        self._velocity: Floats = np.zeros(6)

    def predict(self, time_s: float) -> Pose:
        """Return the likeliest pose at a later time."""
        ahead_s = _PERSISTENCE * min(time_s - self.time_s, _HORIZON_S)
        return moved(self.pose, self._velocity * ahead_s)

    def observe(self, pose: Pose, time_s: float) -> None:
        """Take a later frame's pose."""
        self._velocity = step_between(self.pose, pose) / (time_s - self.time_s)
        self.pose, self.time_s = pose, time_s
