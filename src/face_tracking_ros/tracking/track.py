"""Follows one person from frame to frame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from face_tracking_ros.geometry.boxes import Box, coincide
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.geometry.steps import step_between, turn_of, view_of
from face_tracking_ros.tracking.animation import Animator
from face_tracking_ros.tracking.atlas import Atlas
from face_tracking_ros.tracking.face import FaceState
from face_tracking_ros.tracking.fitting import Sighting
from face_tracking_ros.tracking.identity import complexion, likeness
from face_tracking_ros.tracking.keyframe import Alignment, Keyframe
from face_tracking_ros.tracking.measurement import Measurement
from face_tracking_ros.tracking.motion import Motion
from face_tracking_ros.tracking.scene import WIDEST_RAD, Scene
from face_tracking_ros.tracking.shape import Shape
from face_tracking_ros.tracking.steadying import Steadier
from face_tracking_ros.tracking.window import Window

# One keyframe's estimator holds this far from its view.
_SPACING_COS = math.cos(math.radians(12))
# A nearer keyframe takes over when its cosine is this much higher and it matches about as well.
_NEARER = 0.002
_AS_WELL = 0.05
# Matches: above the first the estimator needs no second opinion, below the second the keyframe
# is out of date, and below the third the estimator has lost the face.
_SURE, _GOOD, _HELD = 0.9, 0.7, 0.45
# A frame that starts at less than this share of the last one's match begins in the coarse band.
_NEAR = 0.75
# The network checks a face this often, and at most this often while something is amiss.
_ANCHOR_S, _SOONEST_ANCHOR_S = 2.5, 0.25
# With the animation matching worse than this, the expression has outrun the estimator.
_EXPLAINED = 0.65
# How long the estimator may go on while the network sees no face, as behind a hand.
_UNCONFIRMED_S = 2.0
# The network overrules the estimator beyond this angle, plus this share of the turn.
_ASTRAY_RAD, _ASTRAY_SHARE = math.radians(8), 0.15
# A typical error that leaps by this factor, to above this level, may be another person's face.
_LEAP, _LEAPT = 2.5, 0.09
# The logarithm of the odds that a face in the same place is the same person, before looking:
# when the match faded, and when it leapt or the face was lost.
_FADED_ODDS, _LEAPT_ODDS = 6.0, 0.0
# A cell with this error is left half out of a new keyframe, since something may cover it.
_CHANGED = 0.5


@dataclass(frozen=True, eq=False)
class Recognition:
    """How a face that the network found compares with a track."""

    odds: float
    """The logarithm of the odds that it is the track's person."""
    alignment: Alignment | None


class Track:
    """A person's atlas, and the state of their head in the last frame that showed it."""

    def __init__(self, scene: Scene, sighting: Sighting) -> None:
        self.atlas = Atlas(Shape(scene.model, sighting.fit().shape))
        self._animator = Animator(scene.model)
        self.resume(scene, sighting, None)

    def resume(
        self,
        scene: Scene,
        sighting: Sighting,
        known: Alignment | None,
        state: FaceState = FaceState.FOUND,
    ) -> None:
        """Start from the network's face, or from its alignment with a keyframe if that is good."""
        fit = sighting.fit(self.atlas.shape.coefficients)
        if known and (known.match < _GOOD or self._astray(known, fit.pose, sighting)):
            known = None
        pose = known.pose if known else fit.pose
        window = self._window(scene, pose)
        self._key = known.key if known else self._add_key(scene, window, pose, None)
        self._motion = Motion(pose, scene.time_s)
        self._steadier = Steadier(pose)
        self._last_match, self._last_error = (known.match, known.error) if known else (_GOOD, 0.1)
        self._anchor(scene, window, sighting, pose)
        self.busy = True
        """Whether the last frame ran a network or trained an estimator."""
        self._animate(scene, window, pose, pose, known.match if known else sighting.match, state)

    def follow(self, scene: Scene, others: Sequence[Box], spare: bool) -> bool:
        """Measure the head in a new frame, and return whether it is still there.

        `others` are the other people's faces. Without `spare` time, upkeep waits for a later frame.
        """
        self.busy = False
        guess = self._motion.predict(scene.time_s)
        window = self._window(scene, guess)
        best = self._best_alignment(scene, window, guess)
        leapt = best.error > max(_LEAP * self._last_error, _LEAPT)
        doubted = best.match < _HELD or leapt
        sighting = None
        if doubted or (spare and self._anchor_is_due(scene, best)):
            self._anchor_s, self.busy = scene.time_s, True
            sighting = scene.sight(self.atlas.shape, best.pose if best.match > _HELD else guess)
            if not sighting:
                waited_s = scene.time_s - self._confirmed_s
                if best.match < _GOOD or waited_s > _ANCHOR_S + _UNCONFIRMED_S:
                    return False
            elif any(coincide(sighting.box, box) for box in others):
                return False  # hidden behind someone else
        if sighting and doubted:
            known = self.recognise(scene, sighting)
            if known.odds + (_LEAPT_ODDS if leapt else _FADED_ODDS) < 0:
                return False
            if best.match < _GOOD:
                self.resume(scene, sighting, known.alignment, FaceState.ANCHORED)
                return True
        if sighting and self._astray(
            best, sighting.fit(self.atlas.shape.coefficients).pose, sighting
        ):
            self.atlas.remove(best.key)
            self.resume(scene, sighting, None, FaceState.ANCHORED)
            return True
        if turn_of(best.pose) > WIDEST_RAD:
            return False
        self._accept(scene, window, best, sighting, spare)
        return True

    def recognise(self, scene: Scene, sighting: Sighting) -> Recognition:
        """Compare a face that the network found with the keyframes nearest its view."""
        pose = sighting.fit(self.atlas.shape.coefficients).pose
        window = self._window(scene, pose)
        best = Recognition(0.0, None)
        for key in self.atlas.around(view_of(pose)[0])[:3]:
            found = self._align(scene, window, key, pose, _HELD)
            colours = complexion(scene, self.atlas.shape, found.pose)
            odds = likeness(
                key.complexion, colours, key.weights, scene.model.fine.normals, found.error
            )
            if not best.alignment or odds > best.odds:
                best = Recognition(odds, found)
            if odds > _FADED_ODDS:
                break
        return best

    def forget_estimators(self) -> None:
        """Free them. They are trained again, by the scene's plugin, when they are next needed."""
        self._animator.forget_estimators()
        for key in self.atlas.keys:
            key.forget_estimators()

    def _best_alignment(self, scene: Scene, window: Window, guess: Pose) -> Alignment:
        near = _NEAR * self._last_match
        best = self._align(scene, window, self._key, guess, near)
        if best.match < min(_GOOD, near):  # the head may have stopped, or the look changed
            for key in self.atlas.around(view_of(guess)[0])[:2]:
                other = self._align(scene, window, key, self._motion.pose, 1.0)
                best = other if other.match > best.match else best
        return best

    def _anchor_is_due(self, scene: Scene, best: Alignment) -> bool:
        waited_s = scene.time_s - self._anchor_s
        if waited_s < _SOONEST_ANCHOR_S:
            return False
        unconfirmed = self._confirmed_s < self._anchor_s
        if waited_s > _ANCHOR_S or unconfirmed or best.match < _GOOD:
            return True
        if self._animator.match < _EXPLAINED:
            return True
        view = view_of(best.pose)[0]
        return bool(best.match < _SURE and self.atlas.nearest(view).view.dot(view) < _SPACING_COS)

    def _astray(self, found: Alignment, seen: Pose, sighting: Sighting) -> bool:
        """Return whether the network, with a clear look, contradicts a doubtful alignment."""
        angle = np.linalg.norm(step_between(found.pose, seen)[:3])
        far = angle > _ASTRAY_RAD + _ASTRAY_SHARE * turn_of(seen)
        return bool(far and sighting.clear and (found.match < _SURE or angle > 3 * _ASTRAY_RAD))

    def _accept(
        self, scene: Scene, window: Window, best: Alignment, sighting: Sighting | None, spare: bool
    ) -> None:
        elapsed_s = scene.time_s - self._motion.time_s
        self._motion.observe(best.pose, scene.time_s)
        self._key = best.key
        if best.match > _GOOD:
            best.key.learn(best.comparison)
        if sighting:
            self._anchor(scene, window, sighting, best.pose)
        best = self._keep_up(scene, window, best, spare)
        self._last_match, self._last_error = best.match, best.error
        steady = self._steadier.report(best.pose, elapsed_s)
        state = FaceState.ANCHORED if self._anchor_s == scene.time_s else FaceState.TRACKED
        self._animate(scene, window, best.pose, steady, best.match, state)

    def _animate(
        self, scene: Scene, window: Window, pose: Pose, steady: Pose, match: float, state: FaceState
    ) -> None:
        animation = self._animator.follow(window.fine, self.atlas.shape, pose, scene.plugin)
        vertices = scene.model.animate(self.atlas.shape.vertices, animation)
        self.measurement = Measurement(steady, vertices, animation, match, state)

    def _keep_up(self, scene: Scene, window: Window, best: Alignment, spare: bool) -> Alignment:
        """Move to a nearer keyframe, make a new one or refine the atlas, as is called for."""
        view = view_of(best.pose)[0]
        nearest = self.atlas.nearest(view)
        if nearest is not best.key and (nearest.view - best.key.view).dot(view) > _NEARER:
            other = self._align(scene, window, nearest, best.pose, 0.0)
            if other.match > best.match - _AS_WELL:
                best = self._switch(best, other)
        if not spare:
            return best
        outdated = self._confirmed_s == scene.time_s and best.match < _GOOD
        vouched = self._confirmed_s == self._anchor_s or best.match > _SURE
        if outdated or (vouched and best.key.view.dot(view) < _SPACING_COS):
            self._key, self.busy = self._add_key(scene, window, best.pose, best), True
        elif self.atlas.refine():
            self.busy = True
            best = self._switch(best, self._align(scene, window, best.key, best.pose, 0.0))
        return best

    def _switch(self, old: Alignment, new: Alignment) -> Alignment:
        self._steadier.absorb(old.pose, new.pose)
        self._motion.pose, self._key = new.pose, new.key
        return new

    def _anchor(self, scene: Scene, window: Window, sighting: Sighting, pose: Pose) -> None:
        self._anchor_s = self._confirmed_s = scene.time_s
        animation = sighting.fit(self.atlas.shape.coefficients).animation
        self.atlas.sight(self._key, sighting, pose, animation)
        self._animator.learn(window.fine, self.atlas.shape, pose, animation)

    def _add_key(self, scene: Scene, window: Window, pose: Pose, by: Alignment | None) -> Keyframe:
        errors = by.comparison.errors if by else np.zeros(scene.model.fine.cell_count)
        shape, trust = self.atlas.shape, 1 / (1 + (errors / _CHANGED) ** 2)
        key = Keyframe(window, pose, shape, trust, complexion(scene, shape, pose))
        self.atlas.add(key)
        return key

    def _align(
        self, scene: Scene, window: Window, key: Keyframe, pose: Pose, near: float
    ) -> Alignment:
        return self.atlas.ready(key).align(window, pose, scene.plugin, near)

    def _window(self, scene: Scene, pose: Pose) -> Window:
        return Window(scene.image, scene.camera, self.atlas.shape.outline, pose)
