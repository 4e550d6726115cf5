"""Facing, nods and shakes for everyone in a recording."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.interaction.facing import Facing, off_axis_deg
from face_tracking_ros.interaction.gestures import Gesture, GestureDetector
from face_tracking_ros.settings.facing import FacingSettings
from face_tracking_ros.tracking.face import Face

_FORGET_S = 2.0  # Longer than either detector remembers.


@dataclass(frozen=True)
class Behaviour:
    """One person in one frame."""

    facing: bool
    gesture: Gesture | None


@dataclass
class _Person:
    facing: Facing
    gestures: GestureDetector
    first_view: Pose | None
    """Into the camera as it stood when they arrived, so that its own turning is no shake."""
    seen_s: float = 0.0


class Behaviours:
    """Keeps the detectors of the people who are present."""

    def __init__(self, settings: FacingSettings, stills: bool) -> None:
        self._settings = replace(settings, facing_dwell_s=0.0) if stills else settings
        self._stills = stills
        self._people: dict[int, _Person] = {}

    def update(self, time_s: float, faces: Sequence[Face], mount: Pose | None) -> list[Behaviour]:
        """Take one frame's faces. `mount` is the camera in a steady frame, if that is known."""
        self._people = {
            face_id: person
            for face_id, person in self._people.items()
            if time_s - person.seen_s < _FORGET_S and not self._stills
        }
        return [self._follow(time_s, face, mount) for face in faces]

    def _follow(self, time_s: float, face: Face, mount: Pose | None) -> Behaviour:
        if face.id not in self._people:
            first_view = mount.inverse() if mount else None
            self._people[face.id] = _Person(Facing(self._settings), GestureDetector(), first_view)
        person, pose = self._people[face.id], face.camera_from_head
        person.seen_s = time_s
        steady = person.first_view @ mount @ pose if person.first_view and mount else pose
        yaw, pitch, _ = steady.head_angles_deg
        facing = person.facing.update(time_s, off_axis_deg(pose))
        return Behaviour(facing, person.gestures.update(time_s, yaw, pitch))
