"""Fits the mesh to landmarks, through the camera."""

from dataclasses import dataclass

import numpy as np

from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.geometry.similarity import fit_similarity
from face_tracking_ros.geometry.steps import moved, step_slopes, view_of
from face_tracking_ros.tracking.landmarks import Landmarks
from face_tracking_ros.tracking.model import HeadModel

# A landmark's error across and along its ray, widened because neighbours err together.
_ACROSS_M = 0.002
_ALONG_M = 0.004
# Landmarks on the outline, and those that face away, are the network's guesses.
_GUESSED_WEIGHT = 0.4
_ANIMATION_SPREAD = 0.5
_ITERATIONS = 2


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
        self.landmarks = landmarks
        self._model = model
        self._bound = np.flatnonzero(model.mesh.landmarks >= 0)
        self._units = model.units[self._bound]
        which = model.mesh.landmarks[self._bound]
        pixels, depths_px = landmarks.pixels[which], landmarks.depths_px[which]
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
        facing = model.mean_normals[self._bound] @ view_of(self._start)[0]
        sure = np.clip(2 * facing + 0.4, 0, 1) * model.inside[self._bound]
        weights = _GUESSED_WEIGHT + (1 - _GUESSED_WEIGHT) * sure
        self._weights = weights[:, None] / (_ACROSS_M, _ACROSS_M, _ALONG_M)

    def fit(self, shape: Floats | None = None) -> Fit:
        """Fit the pose and the animation, and the shape too unless it is given."""
        count = len(self._model.shape_units)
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
        return Fit(pose, amounts[:count], amounts[count:])

    def evidence(self, fit: Fit, step: Floats) -> Evidence:
        """Linearise the landmarks' cost at a fit, whose pose counts as `step`."""
        amounts = np.r_[fit.shape, fit.animation]
        slopes, errors = self._linearise(fit.pose, amounts, 0)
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
        precision[: len(self._model.shape_units)] = 1
        return precision

    def _linearise(self, pose: Pose, amounts: Floats, fixed: int) -> tuple[Floats, Floats]:
        """Return the weighted errors' slopes, over a step and the free units, and the errors."""
        shifts = self._units.reshape(-1, len(amounts)) @ amounts
        points = self._model.mesh.vertices[self._bound] + shifts.reshape(-1, 3)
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
