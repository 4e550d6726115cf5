"""Small moves of the head, in its own frame.

A step is six numbers: a rotation vector (rad) about `PIVOT`, then a shift (m). Unlike
camera-frame angles, a step has the same effect on the face wherever the head points.
"""

import math

import numpy as np

from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.geometry.compiled import compiled
from face_tracking_ros.geometry.pose import Pose

PIVOT = (-0.012, 0.0, -0.02)
"""The middle of the face's surface. Turning about it looks least like shifting."""


@compiled("Tuple((f8[:, ::1], f8[::1]))(f8[:, ::1], f8[::1], f8[::1])")
def _moved(rotation: Floats, translation: Floats, step: Floats) -> tuple[Floats, Floats]:
    x, y, z = step[0], step[1], step[2]
    angle = max(math.sqrt(x * x + y * y + z * z), 1e-9)
    cos, sinc, versed = math.cos(angle), math.sin(angle) / angle, (1 - math.cos(angle)) / angle**2
    turned, shifted = np.empty((3, 3)), np.empty(3)
    for i in range(3):  # Rodrigues' formula, a row at a time
        a, b, c = rotation[i, 0], rotation[i, 1], rotation[i, 2]
        along = versed * (a * x + b * y + c * z)
        turned[i, 0] = cos * a + sinc * (b * z - c * y) + along * x
        turned[i, 1] = cos * b + sinc * (c * x - a * z) + along * y
        turned[i, 2] = cos * c + sinc * (a * y - b * x) + along * z
        shifted[i] = translation[i]
        for j in range(3):
            shifted[i] += rotation[i, j] * (PIVOT[j] + step[3 + j]) - turned[i, j] * PIVOT[j]
    return turned, shifted


@compiled("f8[::1](f8[:, ::1], f8[::1], f8[:, ::1], f8[::1])")
def _between(rotation: Floats, translation: Floats, turned: Floats, shifted: Floats) -> Floats:
    step = np.zeros(6)
    cos = -0.5
    for i in range(3):
        shift = shifted[i] - translation[i]
        for j in range(3):
            shift += (turned[i, j] - rotation[i, j]) * PIVOT[j]
        for j in range(3):
            k, m = (j + 1) % 3, (j + 2) % 3
            step[j] += (rotation[i, m] * turned[i, k] - rotation[i, k] * turned[i, m]) / 2
            step[3 + j] += rotation[i, j] * shift
            cos += rotation[i, j] * turned[i, j] / 2
    sin = max(math.sqrt(step[0] ** 2 + step[1] ** 2 + step[2] ** 2), 1e-12)
    for j in range(3):
        step[j] *= math.atan2(sin, cos) / sin
    return step


def moved(pose: Pose, step: Floats) -> Pose:
    """Return the pose after a step."""
    return Pose(*_moved(pose.rotation, pose.translation, step))


@compiled("Tuple((f8[:, :, ::1], f8[:, ::1]))(f8[:, ::1], f8[::1], f8[:, ::1])")
def moved_each(rotation: Floats, translation: Floats, steps: Floats) -> tuple[Floats, Floats]:
    """Return the rotation and the translation after each of (m, 6) steps from one pose."""
    rotations, translations = np.empty((len(steps), 3, 3)), np.empty((len(steps), 3))
    for index in range(len(steps)):
        turned, shifted = _moved(rotation, translation, steps[index])
        for i in range(3):
            translations[index, i] = shifted[i]
            for j in range(3):
                rotations[index, i, j] = turned[i, j]
    return rotations, translations


def step_between(start: Pose, end: Pose) -> Floats:
    """Return the step that leads from one pose to another, less than half a turn away."""
    return _between(start.rotation, start.translation, end.rotation, end.translation)


def step_slopes(points: Floats, gradients: Floats) -> Floats:
    """Return how values change with a step, given their (..., 3) gradients at these points."""
    arms = points - PIVOT
    ahead, behind = [1, 2, 0], [2, 0, 1]
    turning = arms[..., ahead] * gradients[..., behind] - arms[..., behind] * gradients[..., ahead]
    return np.concatenate([turning, gradients], axis=-1)


@compiled("Tuple((f8[::1], f8))(f8[:, ::1], f8[::1])")
def _view(rotation: Floats, translation: Floats) -> tuple[Floats, float]:
    towards, distance = np.zeros(3), 0.0
    for j in range(3):
        for i in range(3):
            towards[j] -= translation[i] * rotation[i, j]
        towards[j] -= PIVOT[j]
        distance = math.hypot(distance, towards[j])
    for j in range(3):
        towards[j] /= distance
    return towards, distance


def view_of(camera_from_head: Pose) -> tuple[Floats, float]:
    """Return the direction of the camera from the face, in the head frame, and its distance."""
    return _view(camera_from_head.rotation, camera_from_head.translation)


def turn_of(camera_from_head: Pose) -> float:
    """Return the angle between where the head points and the camera, in radians."""
    x, y, z = camera_from_head.translation.tolist()
    a, b, c = camera_from_head.rotation[:, 0].tolist()
    return math.acos(max(min(-(a * x + b * y + c * z) / math.hypot(x, y, z), 1), -1))
