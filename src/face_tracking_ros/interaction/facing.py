"""Whether a head points at something. This is head direction, not eye gaze."""

import math
from collections.abc import Sequence

from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.settings.facing import FacingSettings

# After this long unseen, a person may have turned anywhere.
_FORGET_S = 1.0


def off_axis_deg(a_from_head: Pose, target_in_a: Sequence[float] = (0.0, 0.0, 0.0)) -> float:
    """Return the angle between where the head points and the line from it to a target."""
    ahead, left, up = ((target_in_a - a_from_head.translation) @ a_from_head.rotation).tolist()
    return math.degrees(math.atan2(math.hypot(left, up), ahead))


class Facing:
    """One person and one target, with hysteresis and a dwell time against flicker."""

    def __init__(self, settings: FacingSettings | None = None) -> None:
        self.settings = settings or FacingSettings()
        self.facing = False
        self._last_s = -math.inf
        self._differs_since_s: float | None = None

    def update(self, stamp_s: float, off_axis_deg: float) -> bool:
        """Take one frame's angle, and return whether the person now faces the target."""
        if not 0 <= stamp_s - self._last_s <= _FORGET_S:
            self.facing, self._differs_since_s = False, None
        self._last_s = stamp_s
        limit = self.settings.facing_leave_deg if self.facing else self.settings.facing_enter_deg
        inside = off_axis_deg <= limit
        if inside == self.facing:
            self._differs_since_s = None
            return inside
        if self._differs_since_s is None:
            self._differs_since_s = stamp_s
        # The margin keeps a dwell of a whole number of frames from hanging on rounding.
        if stamp_s - self._differs_since_s >= self.settings.facing_dwell_s - 1e-4:
            self.facing, self._differs_since_s = inside, None
        return self.facing
