"""One view of a person, and the alignment of new frames with it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from face_tracking_ros.estimators.loading import Plugin
from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.geometry.steps import moved, view_of
from face_tracking_ros.geometry.surface import view_axes
from face_tracking_ros.tracking.corrector import Corrector, perturbations
from face_tracking_ros.tracking.identity import Complexion
from face_tracking_ros.tracking.layout import Layout
from face_tracking_ros.tracking.patch import Comparison, Patch
from face_tracking_ros.tracking.shape import Shape
from face_tracking_ros.tracking.window import Band, Window


@dataclass(frozen=True)
class Schedule:
    """How one level of the patch is trained and iterated."""

    reach: float
    """The size of the training perturbations, in units of `_SPREAD`."""
    examples: int
    iterations: int
    settled: float
    """Iteration ends with a correction smaller than this, in units of the perturbations."""
    stiffness: float


FINE = Schedule(reach=0.8, examples=32, iterations=6, settled=0.4, stiffness=0.01)
COARSE = Schedule(reach=3.0, examples=24, iterations=4, settled=0.25, stiffness=0.1)
# Perturbations that each move the patch by about half a pixel of the window: turns about the
# line of sight and across it (rad), then shifts along it (of the distance) and across it (m).
_SPREAD = np.array([0.018, 0.04, 0.04, 0.018, 0.0008, 0.0008])
# A step that lowers the match by more than this has overshot, and is halved or dropped.
_WORSE = 0.03
# A keyframe whose view has been corrected this far sees other points, and is trained again.
_STALE_COS = math.cos(math.radians(4))
_LEAST_WEIGHT = 0.03


class Alignment(NamedTuple):
    """The pose at which a frame agrees best with a keyframe."""

    pose: Pose
    comparison: Comparison
    key: "Keyframe"

    @property
    def match(self) -> float:
        """How well it agrees, from 0 to 1."""
        return self.comparison.match

    @property
    def error(self) -> float:
        """The typical cell's error."""
        return self.comparison.error


class _Level:
    """One band of a keyframe: the visible points, their reference and their estimator."""

    def __init__(
        self, key: "Keyframe", band: Band, layout: Layout, weights: Floats, schedule: Schedule
    ) -> None:
        self._band = band
        self._schedule = schedule
        seen = np.flatnonzero(weights > _LEAST_WEIGHT)
        layout = layout.part(seen)
        self._surface = layout.surface
        self._points = self._surface.at(key.shape.vertices)
        self._pose = key.pose
        self.patch = Patch(layout, weights[seen], band.sample(self._points, key.pose))
        self.corrector: Corrector | None = None

    def reshape(self, shape: Shape, pose: Pose) -> None:
        self._points, self._pose = self._surface.at(shape.vertices), pose
        self.patch.refer_to(self._band.sample(self._points, pose))

    def compare(self, band: Band, pose: Pose) -> Comparison:
        return self.patch.compare(band.sample(self._points, pose))

    def align(
        self, band: Band, pose: Pose, comparison: Comparison, plugin: Plugin
    ) -> tuple[Pose, Comparison]:
        """Correct the pose again and again (equation 12), from its `comparison`."""
        corrector = self.corrector or self._train(plugin)
        for _ in range(self._schedule.iterations):
            step, length = corrector.correction(comparison, self._schedule.stiffness)
            stepped = moved(pose, step)
            if length < self._schedule.settled:
                return stepped, comparison
            after = self.compare(band, stepped)
            if after.match < comparison.match - _WORSE:
                stepped = moved(pose, step / 2)
                after = self.compare(band, stepped)
                if after.match < comparison.match - _WORSE:
                    break
            pose, comparison = stepped, after
        return pose, comparison

    def _train(self, plugin: Plugin) -> Corrector:
        view, distance = view_of(self._pose)
        steps = np.zeros((6, 6))
        steps[:3, :3] = steps[3:, 3:] = view_axes(view)
        steps *= self._schedule.reach * _SPREAD * (1, 1, 1, distance, 1, 1)
        shifts = perturbations(self._schedule.examples, 6)
        samples = self._band.sample_around(self._points, self._pose, shifts @ steps.T)
        self.corrector = Corrector(plugin, self.patch, samples, shifts, steps)
        return self.corrector


class Keyframe:
    """A window with its pose. Its estimators are trained when they are first needed."""

    def __init__(
        self, window: Window, pose: Pose, shape: Shape, trust: Floats, complexion: Complexion
    ) -> None:
        """`trust` gives each cell of the fine patch a weight, to leave out what covers it."""
        self.window = window
        self.complexion = complexion
        self.pose = pose
        self.shape = shape
        self._trust = trust
        self._coarse: _Level | None = None
        self._lay_out()

    def reshape(self, shape: Shape, pose: Pose) -> None:
        """Take a refined shape, and the pose that goes with it."""
        self.shape, self.pose = shape, pose
        if view_of(pose)[0].dot(self.view) < _STALE_COS:
            self._lay_out()
        else:
            for level in filter(None, (self._fine, self._coarse)):
                level.reshape(shape, pose)

    @property
    def probed(self) -> Floats:
        """(5, n): the fine band at `Shape.probes`."""
        return self.window.fine.sample(self.shape.probes, self.pose).reshape(5, -1)

    def forget_estimators(self) -> None:
        """Free them, or have another plugin's trained."""
        self._fine.corrector = self._coarse = None

    def align(self, window: Window, pose: Pose, plugin: Plugin, near: float) -> Alignment:
        """Align a frame, starting in the coarse band if it matches worse than `near`."""
        comparison = self._fine.compare(window.fine, pose)
        if comparison.match < near:
            coarse = self._coarse or self._make_coarse()
            start = coarse.compare(window.coarse, pose)
            closer, _ = coarse.align(window.coarse, pose, start, plugin)
            better = self._fine.compare(window.fine, closer)
            if better.match > comparison.match:
                pose, comparison = closer, better
        return Alignment(*self._fine.align(window.fine, pose, comparison, plugin), self)

    def learn(self, comparison: Comparison) -> None:
        """Update the running reference."""
        self._fine.patch.learn(comparison)

    def _lay_out(self) -> None:
        layout, band = self.shape.model.fine, self.window.fine
        self.view = view_of(self.pose)[0]
        self.weights = self._weights(layout, band) * self._trust[layout.cells]
        self._fine = _Level(self, band, layout, self.weights, FINE)
        self._coarse = None

    def _make_coarse(self) -> _Level:
        layout, band = self.shape.model.coarse, self.window.coarse
        self._coarse = _Level(self, band, layout, self._weights(layout, band), COARSE)
        return self._coarse

    def _weights(self, layout: Layout, band: Band) -> Floats:
        points = layout.surface.at(self.shape.vertices)
        inside = ~np.isnan(band.sample(points, self.pose))
        return np.asarray(
            inside * layout.weights * self.shape.visibility(layout, points, self.view)
        )
