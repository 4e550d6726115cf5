"""Follows the animation units between anchors, with the same plugin as the pose."""

import math
from dataclasses import replace

import numpy as np

from face_tracking_ros.estimators.loading import Plugin
from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.geometry.steps import view_of
from face_tracking_ros.tracking.corrector import Corrector, perturbations
from face_tracking_ros.tracking.model import HeadModel
from face_tracking_ros.tracking.patch import Patch
from face_tracking_ros.tracking.shape import Shape
from face_tracking_ros.tracking.window import Band

# Each unit is perturbed so that the vertex that it moves most goes this far.
_REACH_M = 0.0012
_EXAMPLES_A_UNIT = 3
_ITERATIONS = 3
_SETTLED = 0.6
_STIFFNESS = 0.03
# Past this turn, parallax would pass for movement, so the reference is taken anew.
_SAME_VIEW_COS = math.cos(math.radians(6))
_TRAINED_VIEW_COS = math.cos(math.radians(25))
# The estimator is trained again when the face matches its training image worse than this.
_STALE = 0.6
_RANGE = 2.0


class Animator:
    """One face's animation, measured against a reference frame whose animation is known."""

    def __init__(self, model: HeadModel) -> None:
        self._model = model
        units = model.mesh.animation_units
        self._reach = _REACH_M / np.abs(units).max(axis=(1, 2), initial=1e-6)
        self.values: Floats = np.zeros(len(units))
        self.match = 1.0
        """How well the last frame was explained."""
        self._anchored = self.values
        self._view: Floats = np.zeros(3)
        self._trained_view = self._view
        self._trained: tuple[Patch, Patch, Corrector] | None = None

    def forget_estimator(self) -> None:
        """Free it, or have another plugin's trained."""
        self._trained = None

    def anchor(self, values: Floats) -> None:
        """Make the next call of `follow` take its frame as the reference, with these values."""
        self.values = self._anchored = values
        self._view = np.zeros(3)

    def follow(self, band: Band, shape: Shape, pose: Pose, plugin: Plugin) -> Floats:
        """Return the animation in a frame whose pose is known."""
        if not len(self.values):
            return self.values
        view = view_of(pose)[0]
        if self._trained and self._view.any():
            patch, _, corrector = self._trained
            for _ in range(_ITERATIONS):
                comparison = patch.compare(self._sample(band, shape, pose, self.values))
                offset = (self.values - self._anchored) / self._reach
                change = corrector.correction(comparison, offset, _STIFFNESS)
                self.values = (self.values + change * self._reach).clip(-_RANGE, _RANGE)
                if change.dot(change) < _SETTLED**2:
                    break
            self.match = comparison.match
            if view.dot(self._view) > _SAME_VIEW_COS:
                return self.values
        self._refer_to(band, shape, pose, view, plugin)
        return self.values

    def _refer_to(self, band: Band, shape: Shape, pose: Pose, view: Floats, plugin: Plugin) -> None:
        values = self._sample(band, shape, pose, self.values)
        self.match = 1.0
        if self._trained and view.dot(self._trained_view) > _TRAINED_VIEW_COS:
            patch, original, _ = self._trained
            if original.compare(values).match > _STALE:
                patch.refer_to(values)
                self._view = view
                return
        layout = self._model.animated
        weights = shape.visibility(layout, view) * ~np.isnan(values)
        seen = replace(layout, weights=weights)
        patch, original = Patch(seen, values), Patch(seen, values)
        shifts = perturbations(
            2 * math.ceil(_EXAMPLES_A_UNIT * len(self.values) / 2), len(self.values)
        )
        samples = [self._sample(band, shape, pose, self.values + s) for s in shifts * self._reach]
        self._trained = patch, original, Corrector(plugin, patch, np.array(samples), shifts)
        self._view = self._trained_view = view

    def _sample(self, band: Band, shape: Shape, pose: Pose, values: Floats) -> Floats:
        vertices = self._model.animate(shape.vertices, values)
        return band.sample(self._model.animated.surface.at(vertices), pose)
