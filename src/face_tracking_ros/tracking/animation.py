"""Measures the animation units between anchors, with the same plugin as the pose.

No warp of a closed mouth shows teeth, so perturbations of one frame are not enough here. The
plugin also learns from the person's own anchor frames, whose animation the landmarks gave.
"""

import math
from collections.abc import Callable

import numpy as np

from face_tracking_ros.estimators.loading import Plugin
from face_tracking_ros.geometry.arrays import Floats, Indices
from face_tracking_ros.geometry.compiled import compiled
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.geometry.steps import turn_of
from face_tracking_ros.tracking.model import HeadModel, UnitGroup
from face_tracking_ros.tracking.patch import Patch
from face_tracking_ros.tracking.shape import Shape
from face_tracking_ros.tracking.window import Band

_MOST_EXEMPLARS = 20
# An anchor that correlates this well with an exemplar teaches nothing new.
_KNOWN = 0.95
# The network's animation counts half at this turn, where it starts to guess.
_FRONTAL_RAD = math.radians(30)
# Between these correlations with the nearest exemplar, the estimator comes to be believed.
_STRANGE, _FAMILIAR = 0.2, 0.5
_RANGE = 2.0


class Animator:
    """One face's animation."""

    def __init__(self, model: HeadModel) -> None:
        self._groups = [_Exemplars(group) for group in model.unit_groups]
        self._values: Floats = np.zeros(len(model.mesh.animation_names))
        self.match = 1.0
        """How much the last frame looked like one that was learned, up to 1."""

    def forget_estimators(self) -> None:
        """Free them, or have another plugin's trained."""
        for group in self._groups:
            group.predict = None

    def learn(self, band: Band, shape: Shape, pose: Pose, seen: Floats) -> None:
        """Take a frame for which the network saw these values."""
        self._values += (seen - self._values) / (1 + (turn_of(pose) / _FRONTAL_RAD) ** 4)
        for group, points in zip(self._groups, shape.animated_points, strict=True):
            group.add(band, points, pose, self._values[group.units])

    def follow(self, band: Band, shape: Shape, pose: Pose, plugin: Plugin) -> Floats:
        """Return the animation in a frame whose pose is known."""
        self.match = 1.0
        for group, points in zip(self._groups, shape.animated_points, strict=True):
            look = group.look(band, points, pose)
            answer = (group.predict or group.train(plugin))(look)
            match = _blend(self._values, group.units, answer, group.scaling, group.looks, look)
            self.match = min(self.match, match)
        return self._values.copy()


class _Exemplars:
    """Looks of one part of the face, with their units' values."""

    def __init__(self, group: UnitGroup) -> None:
        self.units = group.units
        self._shifts, self._motions = group.perturbed
        weights = group.layout.weights
        self._patch = Patch(group.layout, weights, np.zeros(len(weights), np.float32))
        self.looks: Floats = np.zeros((0, len(weights)), np.float32)
        self._values: Floats = np.zeros((0, len(group.units)))
        self._perturbed = self.looks, self._values
        self.predict: Callable[[Floats], Floats] | None = None

    def look(self, band: Band, points: Floats, pose: Pose) -> Floats:
        """Return a row of length one for each whole set of this part's points."""
        samples = band.sample(points, pose).reshape(-1, self.looks.shape[1])
        return self._patch.differences(samples, unit_length=True)

    def add(self, band: Band, points: Floats, pose: Pose, values: Floats) -> None:
        look = self.look(band, points, pose)
        if self.looks.dot(look[0]).max(initial=0) > _KNOWN:
            return
        looks, known = np.concatenate([self.looks, look]), np.vstack([self._values, values])
        if len(looks) > _MOST_EXEMPLARS:  # of the two that are most alike, the older goes
            spare = np.triu(looks @ looks.T, 1).max(axis=1).argmax()
            looks, known = np.delete(looks, spare, 0), np.delete(known, spare, 0)
        self.looks, self._values = looks, known
        # The face as it would look with more of a unit is the image sampled with less of it.
        shifted = (points - self._motions).reshape(-1, 3)
        self._perturbed = self.look(band, shifted, pose), values + self._shifts
        self.predict = None

    def train(self, plugin: Plugin) -> Callable[[Floats], Floats]:
        values = np.concatenate([self._values, self._perturbed[1]])
        mean, spread = self.scaling = np.array([values.mean(axis=0), values.std(axis=0)])
        looks = np.concatenate([self.looks, self._perturbed[0]])
        self.predict = plugin.train(looks, (values - mean) / spread)
        return self.predict


@compiled("f8(f8[::1], i8[::1], f8[:, ::1], f8[:, ::1], f4[:, ::1], f4[:, ::1])")
def _blend(
    values: Floats, units: Indices, answer: Floats, scaling: Floats, looks: Floats, look: Floats
) -> float:
    """Move the values towards the answer if the look is familiar. Return how familiar it is."""
    match = 0.0
    for known in range(len(looks)):
        correlation = np.float32(0)
        for i in range(look.shape[1]):
            correlation += looks[known, i] * look[0, i]
        match = max(match, float(correlation))
    belief = min(max((match - _STRANGE) / (_FAMILIAR - _STRANGE), 0), 1)
    for i in range(len(units)):
        estimate = min(max(scaling[0, i] + scaling[1, i] * answer[0, i], -_RANGE), _RANGE)
        values[units[i]] += belief * (estimate - values[units[i]])
    return match
