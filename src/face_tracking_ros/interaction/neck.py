"""Turns the robot's head towards a point, within its joints' limits.

The goal is worked out from where the joints were when the image was taken. So it stays put while
the head turns, and the camera's delay is outside the control loop.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from face_tracking_ros.errors import SettingError
from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.interaction.urdf import Joint

Lookup = Callable[[str, str], Pose]
"""Gives `target_from_source` for two frames, at one moment."""

# The time to reach each command. A controller that gets a new one with every image then eases in
# and out with this time constant, and stops this soon after the last.
_EASING_S = 0.15
# Nearer than this to its goal, the head rests and does not hum along with the tracker's jitter.
_AT_REST = math.radians(0.5)
# After a longer gap, commands start again from where the joints are.
_PAUSE_S = 0.3
# Commands lead a joint that is blocked, or whose controller is off, by at most this much travel.
_LEASH_S = 0.5
# Each pass leaves a share of the error: about the camera's offset over the person's distance.
_PASSES = 3
# When joints have turned this far, whatever they carry has turned by well over half as much.
_PROOF_OF_RIDING = math.radians(4)


@dataclass(frozen=True, eq=False)
class Posture:
    """The neck at one moment, in the frame of the link that carries it."""

    positions: Floats
    links: Sequence[Pose]
    """Each joint's child link."""
    eye: Floats
    sight: Floats
    """With `eye`, the ray that is to meet the person."""
    aim_rotation: Floats


@dataclass(frozen=True)
class Command:
    """Joint positions, and the time in which to reach them."""

    positions: tuple[float, ...]
    duration_s: float


class Neck:
    """One or two joints, of which the first carries the second."""

    def __init__(self, joints: Sequence[Joint]) -> None:
        self.joints = joints
        self.base = joints[0].parent
        """The link that carries the neck."""
        self._lower, self._upper, self._speed = np.array(
            [(joint.lower, joint.upper, joint.speed) for joint in joints]
        ).T
        self._commanded: Floats = np.zeros(len(joints))
        self._commanded_s = -math.inf
        self._reference: Posture | None = None
        self._refusal = ""

    def positions(self, lookup: Lookup) -> Floats:
        """Return the position of each joint."""
        return np.array([each.position(lookup(each.parent, each.child)) for each in self.joints])

    def posture(self, lookup: Lookup, base_from_aim: Pose, optical: bool) -> Posture:
        """Measure the neck. The aimed frame points along z if it is optical, or else along x."""
        links = [lookup(self.base, joint.child) for joint in self.joints]
        rotation = base_from_aim.rotation
        sight = rotation[:, 2 if optical else 0]
        return Posture(self.positions(lookup), links, base_from_aim.translation, sight, rotation)

    def goal(self, posture: Posture, point: Floats) -> Floats:
        """Return the positions within the limits that aim best at a point in the base link.

        Raises SettingError once the joints have been seen to move without the aimed frame.
        """
        self._check_riding(posture)
        goal, eye, sight = posture.positions.copy(), posture.eye, posture.sight
        pivots = np.array([link.translation for link in posture.links])
        axes = np.array(
            [a.rotation @ b.axis for a, b in zip(posture.links, self.joints, strict=True)]
        )
        for index, joint in list(enumerate(self.joints)) * _PASSES:
            axis, pivot = axes[index], pivots[index]
            # Turn the point of the ray that is as far from the joint as the person onto the person.
            along = float((eye - pivot) @ sight)
            reach = along**2 + math.dist(point, pivot) ** 2 - math.dist(eye, pivot) ** 2
            aimed = eye + sight * max(math.sqrt(max(reach, 0)) - along, 0)
            wanted = joint.unwrapped(goal[index] + _angle_about(axis, aimed - pivot, point - pivot))
            wanted = min(max(wanted, joint.lower), joint.upper)
            turn = cv2.Rodrigues(axis * (wanted - goal[index]))[0]
            goal[index], eye, sight = wanted, pivot + turn @ (eye - pivot), turn @ sight
            axes[index + 1 :] = axes[index + 1 :] @ turn.T
            pivots[index + 1 :] = pivot + (pivots[index + 1 :] - pivot) @ turn.T
        return goal

    def step(self, now_s: float, goal: Floats, positions: Floats) -> Command | None:
        """Return the next command towards a goal from the latest positions, or None at rest."""
        elapsed_s = now_s - self._commanded_s
        if not 0 <= elapsed_s <= _PAUSE_S:
            self._commanded, elapsed_s = positions, _EASING_S
        if np.abs([goal - positions, goal - self._commanded]).max() < _AT_REST:
            return None
        reach, leash = self._speed * elapsed_s, self._speed * _LEASH_S
        commanded = goal.clip(self._commanded - reach, self._commanded + reach)
        commanded = commanded.clip(positions - leash, positions + leash)
        self._commanded, self._commanded_s = commanded.clip(self._lower, self._upper), now_s
        travel_s = float((np.abs(self._commanded - positions) / self._speed).max())
        return Command(tuple(self._commanded.tolist()), max(travel_s, _EASING_S))

    def _check_riding(self, posture: Posture) -> None:
        # Aiming a camera that does not move would drive the joints to their limits.
        before = self._reference = self._reference or posture
        if _turned(before.links[-1].rotation, posture.links[-1].rotation) > _PROOF_OF_RIDING:
            if _turned(before.aim_rotation, posture.aim_rotation) < _PROOF_OF_RIDING / 2:
                self._refusal = (
                    f"the frame that is aimed does not turn with {self.joints[-1].child!r}:"
                    " set aim_frame to the robot's face"
                )
            self._reference = posture
        if self._refusal:
            raise SettingError(self._refusal)


def _angle_about(axis: Floats, start: Floats, end: Floats) -> float:
    sine = np.linalg.det(np.array([axis, start, end]))
    return math.atan2(sine, start @ end - (start @ axis) * (end @ axis))


def _turned(first: Floats, second: Floats) -> float:
    return math.acos(min(max((float(np.vdot(first, second)) - 1) / 2, -1), 1))
