"""A simulated pan/tilt head with a camera, driven as joint_trajectory_controller drives one.

The tests of the neck and of the gaze node share it. Run it for the figures in docs/robot.md:
python -m benchmarks.pan_tilt
"""

import math
from collections import deque

import numpy as np
from scipy.spatial.transform import Rotation

from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.interaction.neck import Neck
from face_tracking_ros.interaction.urdf import read_joints
from face_tracking_ros.settings.gaze import NeckSettings

FRAME_S = 1 / 30
JOINTS = {"pan_joint": "pan", "tilt_joint": "tilt"}
_LINKS = ("torso", "neck", "head")
_LOOKING_ALONG_X = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])


def moved(*xyz, rotation=None):
    return Pose(np.eye(3) if rotation is None else rotation, np.array(xyz, float))


class PanTilt:
    """torso -pan-> neck -tilt-> head -> eye, an optical frame that is off both axes."""

    def __init__(self, axes=((0, 0, 1), (0, 1, 0)), mount_rpy=(0, 0, 0), limits=(1.5, 0.7)):
        self._axes, self._rpys, self._limits = axes, (mount_rpy, (0, 0, 0)), limits
        self._origins = ((0.0, 0.0, 1.2), (0.02, 0.0, 0.06))
        self.head_from_eye = moved(0.06, 0.02, 0.05, rotation=_LOOKING_ALONG_X)
        self.positions, self._wanted, self._left_s = np.zeros(2), np.zeros(2), 0.0

    @property
    def urdf(self):
        def words(numbers):
            return " ".join(map(str, numbers))

        joints = "".join(
            f'<joint name="{name}" type="revolute"><parent link="{_LINKS[index]}"/>'
            f'<child link="{_LINKS[index + 1]}"/><axis xyz="{words(self._axes[index])}"/>'
            f'<origin xyz="{words(self._origins[index])}" rpy="{words(self._rpys[index])}"/>'
            f'<limit lower="-{limit}" upper="{limit}" velocity="3" effort="5"/></joint>'
            for index, (name, limit) in enumerate(zip(JOINTS.values(), self._limits, strict=True))
        )
        links = "".join(f'<link name="{link}"/>' for link in _LINKS)
        return f'<?xml version="1.0"?><robot name="pan_tilt">{links}{joints}</robot>'

    def transforms(self):
        """Return the parent, child and `parent_from_child` of each joint."""
        for index, position in enumerate(self.positions):
            turn = Rotation.from_rotvec(np.multiply(self._axes[index], position))
            rotation = (Rotation.from_euler("xyz", self._rpys[index]) * turn).as_matrix()
            yield _LINKS[index], _LINKS[index + 1], moved(*self._origins[index], rotation=rotation)

    def lookup(self):
        """Return a function that gives `target_from_source` as it is now, whenever it is asked."""
        poses = {"torso": moved(0, 0, 0)}
        for parent, child, pose in self.transforms():
            poses[child] = poses[parent] @ pose
        poses["eye"] = poses["head"] @ self.head_from_eye
        return lambda target, source: poses[target].inverse() @ poses[source]

    def command(self, positions, duration_s):
        """Replace the trajectory by a straight line from here to one waypoint."""
        self._wanted, self._left_s = np.array(positions), duration_s

    def advance(self, seconds=FRAME_S):
        share = min(seconds / max(self._left_s, 1e-9), 1)
        self.positions = self.positions + (self._wanted - self.positions) * share
        self._left_s -= seconds

    def point_at(self, yaw_deg, pitch_deg=0.0, distance_m=1.0):
        """Return the point in the torso frame that the camera now sees this far left and down."""
        turn = Rotation.from_euler("YX", (-yaw_deg, -pitch_deg), degrees=True)
        return self.lookup()("torso", "eye").apply(turn.apply((0, 0, distance_m)))

    def error_deg(self, point):
        """Return how far a point in the torso frame is from the optical axis."""
        x, y, z = self.lookup()("eye", "torso").apply(point)
        return math.degrees(math.atan2(math.hypot(x, y), z))


def follow(robot, point, seconds=2.0, delay=3, stamp_error=0, command_delay=0, **settings):
    """Close the loop without ROS, and return the errors and joint positions, frame by frame.

    Images arrive `delay` frames after they are taken, and are stamped `stamp_error` frames late.
    """
    neck = Neck(read_joints(robot.urdf, NeckSettings(**JOINTS | settings)))
    past, commands = deque(maxlen=delay + 1), deque([None] * command_delay)
    errors, positions = [], []
    for frame in range(round(seconds / FRAME_S) + 1):
        errors.append(robot.error_deg(point))
        positions.append(robot.positions)
        past.append(robot.lookup())
        if len(past) > delay:
            seen, stamped = past[0]("eye", "torso").apply(point), past[stamp_error]
            camera = stamped("torso", "eye")
            goal = neck.goal(neck.posture(stamped, camera, optical=True), camera.apply(seen))
            commands.append(neck.step(frame * FRAME_S, goal, neck.positions(past[-1])))
            if command := commands.popleft():
                robot.command(command.positions, command.duration_s)
        robot.advance()
    return np.array(errors), np.degrees(positions)


def step_responses():
    """Return the seconds until a 20° step is within 2°, and the overshoot, in several cases."""
    responses = {}
    for case, faults in {
        "true stamps": {},
        "commands 100 ms late too": {"command_delay": 3},
        "stamps 33 ms late": {"stamp_error": 1},
        "stamps 100 ms late": {"stamp_error": 3},
    }.items():
        head = PanTilt()
        errors, positions = follow(head, head.point_at(20), seconds=4, **faults)
        settled_s = (np.flatnonzero(errors > 2)[-1] + 1) * FRAME_S
        responses[case] = settled_s, positions[:, 0].max() - positions[-1, 0]
    return responses


if __name__ == "__main__":
    print("A 20° step, with 100 ms from the image to its pose")
    for case, (settled_s, overshoot) in step_responses().items():
        print(f"{case:26} within 2° after {settled_s:.2f} s, overshoot {overshoot:.1f}°")
