"""Everyone before the robot: where each head points, and what that means."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.geometry.pose import Pose, angles_of
from face_tracking_ros.interaction.attention import Attention
from face_tracking_ros.interaction.choice import Choice
from face_tracking_ros.interaction.facing import Facing, off_axis_deg
from face_tracking_ros.interaction.gestures import Gesture, GestureDetector
from face_tracking_ros.settings.facing import FacingSettings
from face_tracking_ros.settings.gaze import AttentionSettings

# Of two targets within the facing cone, the second must be better by the tracker's own error.
_TARGET_MARGIN_DEG = 3.0
# By then the facing and gesture detectors have forgotten the person too.
_GONE_S = 1.0


@dataclass(frozen=True, eq=False)
class Surroundings:
    """Where things were when one image was taken. Points are in the camera's optical frame."""

    robot: Floats = field(default_factory=lambda: np.zeros(3))
    """What people look at when they look at the robot."""
    targets: Mapping[str, Floats] = field(default_factory=dict)
    """Other things that they may face."""
    fixed_from_camera: Floats = field(default_factory=lambda: np.eye(3))
    """The camera's rotation, without which its own turns would pass for nods and shakes."""


@dataclass(frozen=True, eq=False)
class Gaze:
    """Where one head points in one image. This is head direction, not eye gaze."""

    id: int
    origin: Floats
    direction: Floats
    """With `origin`, the ray in the camera's optical frame."""
    off_axis_deg: float
    """Between the ray and the line to the robot."""
    facing_robot: bool
    facing_s: float
    """For how long the person has faced the robot."""
    faced_target: str
    """Empty if none."""
    gesture: Gesture | None
    """The nod or shake that this image completes."""
    attended: bool = False


class _Person:
    def __init__(self, settings: FacingSettings) -> None:
        self._settings = settings
        self._robot = Facing(settings)
        self._targets: dict[str, Facing] = {}
        self._target: Choice[str] = Choice(_TARGET_MARGIN_DEG, settings.facing_dwell_s)
        self._gestures = GestureDetector()
        self._fixed_from_head: Floats | None = None
        self._yaw_deg = self._pitch_deg = self._facing_since_s = self.seen_s = 0.0

    def update(self, face_id: int, stamp_s: float, head: Pose, around: Surroundings) -> Gaze:
        self.seen_s = stamp_s
        if not self._robot.facing:
            self._facing_since_s = stamp_s
        off_deg = off_axis_deg(head, around.robot.tolist())
        facing = self._robot.update(stamp_s, off_deg)
        return Gaze(
            id=face_id,
            origin=head.translation,
            direction=head.rotation[:, 0],
            off_axis_deg=off_deg,
            facing_robot=facing,
            facing_s=stamp_s - self._facing_since_s if facing else 0.0,
            faced_target=self._faced_target(stamp_s, head, around.targets),
            gesture=self._gesture(stamp_s, around.fixed_from_camera @ head.rotation),
        )

    def _faced_target(self, stamp_s: float, head: Pose, targets: Mapping[str, Floats]) -> str:
        faced = {}
        for name, point in targets.items():
            if name not in self._targets:
                self._targets[name] = Facing(self._settings)
            off_deg = off_axis_deg(head, point.tolist())
            if self._targets[name].update(stamp_s, off_deg):
                faced[name] = off_deg
        return self._target.update(stamp_s, faced) or ""

    def _gesture(self, stamp_s: float, fixed_from_head: Floats) -> Gesture | None:
        # Summed turns about the head's own axes never wrap, whichever way up the fixed frame is.
        if self._fixed_from_head is not None:
            yaw_deg, pitch_deg, _ = angles_of(self._fixed_from_head.T @ fixed_from_head)
            self._yaw_deg += yaw_deg
            self._pitch_deg += pitch_deg
        self._fixed_from_head = fixed_from_head
        return self._gestures.update(stamp_s, self._yaw_deg, self._pitch_deg)


class Audience:
    """Follows people from image to image, and starts afresh when time runs back."""

    def __init__(
        self, facing: FacingSettings | None = None, attention: AttentionSettings | None = None
    ) -> None:
        self._facing_settings = facing or FacingSettings()
        self._attention_settings = attention or AttentionSettings()
        self.reset()

    def reset(self) -> None:
        """Forget everyone."""
        self._people: dict[int, _Person] = {}
        self._attention = Attention(self._attention_settings)
        self._last_s = -math.inf

    def update(
        self, stamp_s: float, heads: Mapping[int, Pose], around: Surroundings | None = None
    ) -> list[Gaze]:
        """Take each person's `camera_from_head` by id, and return their gazes in that order."""
        if not 0 <= stamp_s - self._last_s <= _GONE_S:
            self.reset()
        self._last_s, around = stamp_s, around or Surroundings()
        people = {key: one for key, one in self._people.items() if stamp_s - one.seen_s <= _GONE_S}
        self._people = people | {
            key: _Person(self._facing_settings) for key in heads.keys() - people
        }
        gazes = [self._people[key].update(key, stamp_s, heads[key], around) for key in heads]
        attended = self._attention.update(
            stamp_s,
            {gaze.id: math.dist(gaze.origin, around.robot) for gaze in gazes},
            {gaze.id for gaze in gazes if gaze.facing_robot},
        )
        return [replace(gaze, attended=True) if gaze.id == attended else gaze for gaze in gazes]
