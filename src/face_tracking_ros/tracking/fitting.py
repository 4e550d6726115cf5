"""Fits the mesh to landmarks, through the camera."""

import math
from dataclasses import dataclass

import numpy as np

from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.geometry.boxes import Box
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.geometry.similarity import fit_similarity
from face_tracking_ros.geometry.steps import moved, step_slopes, turn_of, view_of
from face_tracking_ros.tracking.landmarks import Landmarks
from face_tracking_ros.tracking.model import HeadModel

# A landmark's error across and along its ray, widened because neighbours err together.
_ACROSS_M = 0.002
_ALONG_M = 0.01
# Landmarks on the outline, and those that face away, are the network's guesses.
_GUESSED_WEIGHT = 0.6
_ANIMATION_SPREAD = 0.5
_ITERATIONS = 2
# The logit of presence is 15 to 25 for a plain face, and less for a covered one.
_CLEAR_PRESENCE = 14.0
_CLEAR_MATCH, _UNCLEAR_MATCH = 0.85, 0.65
# The network reads turns too small. On clips with exact poses it misses this share of a pitch,
# and of a turn past the exact range a share that grows by this much a radian, up to the most.
_MISSED_PITCH = 0.09
_EXACT_RAD = 0.25
_MISSED_A_RADIAN = 0.5
_MOST_MISSED = 0.25


@dataclass(frozen=True, eq=False)
class Fit:
    """The mesh that best explains some landmarks."""

    pose: Pose
    shape: Floats
    animation: Floats


@dataclass(frozen=True, eq=False)
class Evidence:
    """A cost x' H x / 2 - b' x over a step and a shape, with the animation integrated out."""

    hessian: Floats
    pull: Floats


class Sighting:
    """One frame's landmarks, as rays with relative depths."""

    def __init__(self, landmarks: Landmarks, camera: Camera, model: HeadModel) -> None:
        self.model = model
        self.region = landmarks.region
        self.clear = landmarks.presence > _CLEAR_PRESENCE
        """Whether the network is sure, as it is not of a covered or blurred face."""
        self.match = _CLEAR_MATCH if self.clear else _UNCLEAR_MATCH
        """The match of an alignment that is as exact as these landmarks."""
        self._fitted: tuple[Floats | None, Fit] | None = None
        self._bound = np.flatnonzero(model.mesh.landmarks >= 0)
        self._units = model.units[self._bound]
        which = model.mesh.landmarks[self._bound]
        pixels, depths_px = landmarks.pixels[which], landmarks.depths_px[which]
        low, high = pixels.min(axis=0), pixels.max(axis=0)
        self.box: Box = (low[0], low[1], high[0] - low[0], high[1] - low[1])
        rays = np.c_[camera.rays(pixels), np.ones(len(which))]
        rays /= np.linalg.norm(rays, axis=1, keepdims=True)
        radians_per_px = np.sqrt(rays.var(axis=0).sum() / pixels.var(axis=0).sum())
        self._ranges = 1 + (depths_px - depths_px.mean()) * radians_per_px
        x, y, z = rays.T
        level = np.hypot(x, z)
        axes = [[z / level, 0 * x, -x / level], [-x * y / level, level, -y * z / level], [x, y, z]]
        self._axes = np.array(axes).transpose(2, 0, 1)  # two across each ray, and the ray
        _, self._start = fit_similarity(
            model.mesh.vertices[self._bound], rays * self._ranges[:, None]
        )
        view = view_of(self._start)[0]
        self._missed = _missed_step(view)
        self.turn_rad = turn_of(moved(self._start, self._missed))
        facing = model.mean_normals[self._bound] @ view
        sure = np.clip(2 * facing + 0.4, 0, 1) * model.inside[self._bound]
        weights = _GUESSED_WEIGHT + (1 - _GUESSED_WEIGHT) * sure
        self._weights = weights[:, None] / (_ACROSS_M, _ACROSS_M, _ALONG_M)

    def fit(self, shape: Floats | None = None) -> Fit:
        """Fit the pose and the animation, and the shape too unless it is given."""
        if not self._fitted or self._fitted[0] is not shape:
            self._fitted = shape, self._fit(shape)
        return self._fitted[1]

    def _fit(self, shape: Floats | None) -> Fit:
        count = len(self.model.shape_units)
        fixed = 0 if shape is None else count
        amounts = np.zeros(self._units.shape[2])
        amounts[:fixed] = 0 if shape is None else shape
        precision = self._precision()[fixed:]
        pose = self._start
        for _ in range(_ITERATIONS):
            slopes, errors = self._linearise(pose, amounts, fixed)
            hessian = slopes.T @ slopes + np.diag(np.r_[np.zeros(6), precision])
            pull = slopes.T @ errors + np.r_[np.zeros(6), precision * amounts[fixed:]]
            change = np.linalg.solve(hessian, -pull)
            pose = moved(pose, change[:6])
            amounts[fixed:] += change[6:]
        return Fit(moved(pose, self._missed), amounts[:count], amounts[count:])

    def evidence(self, fit: Fit, step: Floats) -> Evidence:
        """Linearise the landmarks' cost at a fit, whose pose counts as `step`."""
        amounts = np.r_[fit.shape, fit.animation]
        slopes, errors = self._linearise(moved(fit.pose, -self._missed), amounts, 0)
        hessian = slopes.T @ slopes
        pull = slopes.T @ (slopes @ np.r_[step, amounts] - errors)
        kept, rest = slice(6 + len(fit.shape)), slice(6 + len(fit.shape), None)
        animated = hessian[rest, rest] + np.eye(len(fit.animation)) / _ANIMATION_SPREAD**2
        absorbed = np.linalg.solve(animated, hessian[rest, kept]).T
        return Evidence(
            hessian[kept, kept] - absorbed @ hessian[rest, kept], pull[kept] - absorbed @ pull[rest]
        )

    def _precision(self) -> Floats:
        precision = np.full(self._units.shape[2], _ANIMATION_SPREAD**-2)
        precision[: len(self.model.shape_units)] = 1
        return precision

    def _linearise(self, pose: Pose, amounts: Floats, fixed: int) -> tuple[Floats, Floats]:
        """Return the weighted errors' slopes, over a step and the free units, and the errors."""
        shifts = self._units.reshape(-1, len(amounts)) @ amounts
        points = self.model.mesh.vertices[self._bound] + shifts.reshape(-1, 3)
        errors = np.einsum("nij,nj->ni", self._axes, pose.apply(points))
        axes = self._axes @ pose.rotation
        slopes = np.concatenate(
            [step_slopes(points[:, None], axes), axes @ self._units[:, :, fixed:]], axis=2
        )
        # The network's depths are relative, so they are measured against the face's distance.
        errors[:, 2] -= errors[:, 2].mean() * self._ranges
        slopes[:, 2] -= slopes[:, 2].mean(axis=0) * self._ranges[:, None]
        slopes *= self._weights[:, :, None]
        return slopes.reshape(errors.size, -1), (errors * self._weights).ravel()


def _missed_step(view: Floats) -> Floats:
    """Return the step from the pose that the landmarks show to the likeliest true one."""
    x, y, z = view.tolist()
    turn = math.acos(min(x, 1))
    share, radians = (
        min(_MISSED_A_RADIAN * max(turn - _EXACT_RAD, 0), _MOST_MISSED),
        turn / (math.hypot(y, z) + 1e-9),
    )
    return np.array([0, (share + _MISSED_PITCH) * z * radians, -share * y * radians, 0, 0, 0])
