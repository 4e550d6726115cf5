"""Follows one person from frame to frame."""

import math

import numpy as np

from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.geometry.steps import moved, step_between, view_of
from face_tracking_ros.tracking.animation import Animator
from face_tracking_ros.tracking.atlas import Atlas
from face_tracking_ros.tracking.face import FaceState
from face_tracking_ros.tracking.fitting import Fit, Sighting
from face_tracking_ros.tracking.keyframe import Alignment, Keyframe
from face_tracking_ros.tracking.motion import Motion
from face_tracking_ros.tracking.scene import Scene
from face_tracking_ros.tracking.shape import Shape
from face_tracking_ros.tracking.window import Window

_SPACING_DEG = 12
_WIDEST_COS = math.cos(math.radians(75))
_GOOD = 0.7
_HELD = 0.45
_NEAR = 0.8
_ANCHOR_S = 1.0
_SOONEST_ANCHOR_S = 0.25
_EXPLAINED = 0.7
_BLEND_S = 0.15
_UNCONFIRMED_S = 2.0
_ASTRAY_M = 0.008
_FRONTAL_COS = math.cos(math.radians(35))


class Track:
    """A person's atlas, and the state of their head in the last frame that showed it."""

    def __init__(self, scene: Scene, sighting: Sighting) -> None:
        self._start(scene, sighting)

    def _start(self, scene: Scene, sighting: Sighting) -> None:
        fit = sighting.fit()
        shape = Shape(scene.model, fit.shape)
        self.atlas = Atlas(shape)
        self.animator = Animator(shape)
        self._key_s = -math.inf
        self.resume(scene, sighting, fit, None)

    def resume(self, scene: Scene, sighting: Sighting, fit: Fit, known: Alignment | None) -> None:
        """Go on after a loss, from an alignment with a keyframe if there is one."""
        pose = known.pose if known else fit.pose
        window = self._window(scene, pose)
        self._key = known.key if known else self._add_key(scene, window, pose, None)
        self.motion = Motion(pose, scene.time_s)
        self._jump = np.zeros(6)
        self.match = known.match if known else 1.0
        self._anchor(scene, sighting, fit, pose)
        self.state = FaceState.FOUND
        self._finish(scene, window, pose)

    def follow(self, scene: Scene, spare: bool) -> bool:
        """Measure the head in a new frame, and return whether it is there."""
        guess = self.motion.predict(scene.time_s)
        window = self._window(scene, guess)
        view = view_of(guess)[0]
        best = self._align(scene, window, self._key, guess)
        if best.match < _GOOD and best.match < _NEAR * self.match:
            for key in self.atlas.nearest(view)[:2]:
                other = self._align(scene, window, key, self.motion.pose, 1.0)
                best = other if other.match > best.match else best
        self.state = FaceState.TRACKED
        sighting = fit = None
        since_s = scene.time_s - self._anchor_s
        troubled = best.match < _GOOD or self.animator.match < _EXPLAINED
        if best.match < _HELD or (
            spare and since_s > (_SOONEST_ANCHOR_S if troubled else _ANCHOR_S)
        ):
            self._anchor_s = scene.time_s
            sighting = scene.sight(self.atlas.shape, best.pose if best.match > _HELD else guess)
            if sighting:
                fit = sighting.fit(self.atlas.shape.coefficients)
                self.state = FaceState.ANCHORED
                if best.match < _HELD:
                    return self._recover(scene, sighting, fit)
            elif best.match < _HELD or scene.time_s - self._confirmed_s > _UNCONFIRMED_S:
                return False
        view = view_of(best.pose)[0]
        if view[0] < _WIDEST_COS:
            return False
        self._jump *= math.exp((self.motion.time_s - scene.time_s) / _BLEND_S)
        self.motion.observe(best.pose, scene.time_s)
        self._key = best.key
        if best.match > _GOOD:
            best.key.learn(best.comparison)
        if sighting and fit:
            self._anchor(scene, sighting, fit, best.pose)
        nearest = self.atlas.nearest(view)[0]
        if nearest is not best.key and nearest.view.dot(view) > best.key.view.dot(view) + 0.002:
            other = self._align(scene, window, nearest, best.pose, 0.0)
            if other.match > best.match - 0.05:
                best = self._switch(best, other)
        spacing_cos = math.cos(math.radians(_SPACING_DEG))
        if spare:
            if best.key.view.dot(view) < spacing_cos or (sighting and best.match < _GOOD):
                self._key = self._add_key(scene, window, best.pose, best)
            elif self.atlas.refine():
                best = self._switch(best, self._align(scene, window, best.key, best.pose, 0.0))
        self.match = best.match
        self._finish(scene, window, best.pose)
        return True

    def recognise(self, scene: Scene, fit: Fit) -> Alignment:
        """Align a face that the network found with the keyframes nearest its view."""
        window = self._window(scene, fit.pose)
        keys = self.atlas.nearest(view_of(fit.pose)[0])[:2]
        tries = [self._align(scene, window, key, fit.pose, _GOOD) for key in keys]
        return max(tries, key=lambda alignment: alignment.match)

    def _recover(self, scene: Scene, sighting: Sighting, fit: Fit) -> bool:
        known = self.recognise(scene, fit)
        self.resume(scene, sighting, fit, known if known.match > _HELD else None)
        return True

    def _switch(self, old: Alignment, new: Alignment) -> Alignment:
        self._jump += step_between(new.pose, old.pose)
        self.motion.pose = new.pose
        self._key = new.key
        return new

    def _anchor(self, scene: Scene, sighting: Sighting, fit: Fit, pose: Pose) -> None:
        self._anchor_s = self._confirmed_s = scene.time_s
        self.atlas.sight(self._key, sighting, pose, fit.animation)
        self.animator.anchor(fit.animation)

    def _add_key(self, scene: Scene, window: Window, pose: Pose, by: Alignment | None) -> Keyframe:
        trust = np.ones(scene.model.fine.cell_count)
        if by:
            trust = 1 / (1 + (by.comparison.errors / _CHANGED) ** 2)
        key = Keyframe(window, pose, self.atlas.shape, trust)
        self.atlas.add(key)
        return key

    def _align(
        self, scene: Scene, window: Window, key: Keyframe, pose: Pose, near: float | None = None
    ) -> Alignment:
        near = _NEAR * self.match if near is None else near
        return self.atlas.ready(key).align(window, pose, scene.plugin, near)

    def _window(self, scene: Scene, pose: Pose) -> Window:
        return Window(scene.image, scene.camera, self.atlas.shape.outline, pose)

    def _finish(self, scene: Scene, window: Window, pose: Pose) -> None:
        self.animator.follow(window.fine, self.atlas.shape, pose, view_of(pose)[0], scene.plugin)
        self.pose = moved(pose, self._jump)
        self.vertices: Floats = scene.model.animate(self.atlas.shape.vertices, self.animator.values)


_CHANGED = 0.5
