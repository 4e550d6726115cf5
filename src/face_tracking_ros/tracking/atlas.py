"""A person's keyframes and shape, kept consistent with each other and with the landmarks."""

import math
from collections import deque

import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Indices
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.geometry.steps import moved, view_of
from face_tracking_ros.tracking.fitting import Evidence, Fit, Sighting
from face_tracking_ros.tracking.keyframe import Keyframe
from face_tracking_ros.tracking.parallax import parallax_evidence
from face_tracking_ros.tracking.shape import Shape

MOST_KEYFRAMES = 24
# A new keyframe is compared with this many others, up to this far away.
_LINKS = 3
_LINK_COS = math.cos(math.radians(32))
# Each comparison is made again at the shape that the one before it gave.
_PASSES = 2
# The network's errors grow with the view and with the expression. Its weight falls at these.
_FRONTAL_RAD = math.radians(20)
_AT_REST = 0.8
# The network errs the same way each time, so all sightings together weigh as this many.
_SIGHTINGS_WEIGHT = 1.0
# Keeps a keyframe that nothing else holds where it is: 1 / (3°)² and 1 / (1 cm)².
_DAMPING = np.array([400.0] * 3 + [1e4] * 3)


class Atlas:
    """A bounded bundle adjustment. Each keyframe has a slot, which holds its step."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.keys: list[Keyframe] = []
        self._views = np.zeros((0, 3))
        self._origins: list[Pose] = []
        self._last_used: list[int] = []
        self._uses = 0
        self._count = len(shape.coefficients)
        self._state = np.r_[shape.coefficients, np.zeros(6 * MOST_KEYFRAMES)]
        self._links: dict[tuple[int, int], Evidence] = {}
        self._sightings: dict[int, tuple[float, Evidence]] = {}
        self._pending: deque[tuple[int, int]] = deque()
        self._unsolved = False

    def nearest(self, view: Floats) -> list[Keyframe]:
        """Return the keyframes, the nearest to a view first."""
        return [self.keys[slot] for slot in np.argsort(-self._views.dot(view))]

    def ready(self, key: Keyframe) -> Keyframe:
        """Bring a keyframe up to the present shape, and count it as used."""
        slot = self.keys.index(key)
        self._uses += 1
        self._last_used[slot] = self._uses
        return self._reshaped(slot)

    def add(self, key: Keyframe) -> None:
        """Add a keyframe, if need be in place of the one least recently used but for the first."""
        cosines = self._views.dot(key.view)
        slot = len(self.keys)
        if slot == MOST_KEYFRAMES:
            slot = 1 + int(np.argmin(self._last_used[1:]))
            cosines[slot] = -1
            self._links = {pair: link for pair, link in self._links.items() if slot not in pair}
            self._pending = deque(pair for pair in self._pending if slot not in pair)
            self._sightings.pop(slot, None)
        self.keys[slot : slot + 1] = [key]
        self._origins[slot : slot + 1] = [key.pose]
        self._last_used[slot : slot + 1] = [self._uses]
        self._views = np.array([key.view for key in self.keys])
        self._state[self._step(slot)] = 0
        near = [int(other) for other in np.argsort(-cosines) if cosines[other] > _LINK_COS]
        # The furthest has the most parallax.
        pairs = [(other, slot) for other in dict.fromkeys(near[: _LINKS - 1] + near[-1:])]
        self._pending.extend(pairs * _PASSES)

    def sight(self, key: Keyframe, sighting: Sighting, pose: Pose, animation: Floats) -> None:
        """Add the landmarks of a frame that `key` aligned at `pose`."""
        slot = self.keys.index(key)
        turn = math.acos(min(view_of(pose)[0][0], 1))
        weight = 1 / (1 + (turn / _FRONTAL_RAD) ** 4) / (1 + (animation @ animation / _AT_REST**2))
        fit = Fit(pose, self.shape.coefficients, animation)
        new = sighting.evidence(fit, self._state[self._step(slot)])
        total, old = self._sightings.get(slot, (0.0, Evidence(0 * new.hessian, 0 * new.pull)))
        summed = Evidence(old.hessian + weight * new.hessian, old.pull + weight * new.pull)
        self._sightings[slot] = total + weight, summed
        self._unsolved = True

    def refine(self) -> bool:
        """Do a frame's share of the waiting work. Return whether the shape and poses changed."""
        linked = set()
        while self._pending and self._pending[0] not in linked and len(linked) < _LINKS:
            pair = self._pending.popleft()
            linked.add(pair)
            one, other = map(self._reshaped, pair)
            link = parallax_evidence(one, other, self.shape, self._state[self._indices(*pair)])
            if link:
                self._links[pair] = link
                self._unsolved = True
        if not self._unsolved:
            return False
        self._solve()
        self._unsolved = False
        return True

    def _solve(self) -> None:
        size = self._count + 6 * len(self.keys)
        damping = np.r_[np.zeros(self._count), np.tile(_DAMPING, len(self.keys))]
        hessian, pull = np.diag(damping + (damping == 0)), damping * self._state[:size]
        share = _SIGHTINGS_WEIGHT / sum(weight for weight, _ in self._sightings.values())
        terms = [(pair, 1.0, link) for pair, link in self._links.items()]
        terms += [((slot,), share, summed) for slot, (_, summed) in self._sightings.items()]
        for slots, weight, evidence in terms:
            indices = self._indices(*slots)
            hessian[indices[:, None], indices] += weight * evidence.hessian
            pull[indices] += weight * evidence.pull
        self._state[:size] = np.linalg.solve(hessian, pull)
        self.shape = Shape(self.shape.model, self._state[: self._count].copy())

    def _reshaped(self, slot: int) -> Keyframe:
        key = self.keys[slot]
        if key.shape is not self.shape:
            key.reshape(self.shape, moved(self._origins[slot], self._state[self._step(slot)]))
        return key

    def _step(self, slot: int) -> Indices:
        return np.arange(6) + self._count + 6 * slot

    def _indices(self, *slots: int) -> Indices:
        return np.concatenate([*map(self._step, slots), np.arange(self._count)])
