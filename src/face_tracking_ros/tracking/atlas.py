"""A person's keyframes and shape, kept consistent with each other and with the landmarks."""

import math
from dataclasses import dataclass, field

import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Indices
from face_tracking_ros.geometry.compiled import compiled
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.geometry.steps import moved, turn_of
from face_tracking_ros.tracking.fitting import Evidence, Fit, Sighting
from face_tracking_ros.tracking.keyframe import Keyframe
from face_tracking_ros.tracking.parallax import parallax_evidence
from face_tracking_ros.tracking.shape import Shape

MOST_KEYFRAMES = 24
# A new keyframe is compared with this many others, up to this far away.
_LINKS = 3
_LINK_COS = math.cos(math.radians(32))
# The network's errors grow with the turn and with the expression. Its weight halves at these.
_FRONTAL_RAD = math.radians(25)
_AT_REST = 0.5
_UNCLEAR_WEIGHT = 0.2
# The network errs much the same way each time, so n sightings weigh as this many times √n.
_SIGHTINGS_WEIGHT = 0.15
# Keeps a keyframe that nothing else holds where it is: 1 / (6°)² and 1 / (1 cm)².
_DAMPING = np.array([100.0] * 3 + [1e4] * 3)


@dataclass
class _Entry:
    """A keyframe's unknown, a step from the pose that it began with, and its landmarks."""

    origin: Pose
    last_used: int
    step: Floats = field(default_factory=lambda: np.zeros(6))
    sightings: Evidence | None = None
    weight: float = 0.0


class Atlas:
    """A bounded bundle adjustment over the keyframes' poses and the shape."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.keys: list[Keyframe] = []
        self._entries: dict[Keyframe, _Entry] = {}
        self._views: Floats = np.zeros((0, 3))
        self._uses = 0
        self._links: dict[tuple[Keyframe, Keyframe], Evidence] = {}
        self._pending: list[tuple[Keyframe, Keyframe]] = []
        self._unsolved = False

    def nearest(self, view: Floats) -> Keyframe:
        """Return the keyframe nearest to a view."""
        return self.keys[int(self._views.dot(view).argmax())]

    def around(self, view: Floats) -> list[Keyframe]:
        """Return the keyframes that look like a view, the nearest first."""
        cosines = self._views.dot(view)
        return [self.keys[index] for index in np.argsort(-cosines) if cosines[index] > _LINK_COS]

    def ready(self, key: Keyframe) -> Keyframe:
        """Bring a keyframe up to the present shape, and count it as used."""
        self._uses += 1
        self._entries[key].last_used = self._uses
        return self._reshaped(key)

    def add(self, key: Keyframe) -> None:
        """Add a keyframe, if need be in place of the one least recently used.

        The most frontal one stays for good, since it holds the others in place.
        """
        if len(self.keys) == MOST_KEYFRAMES:
            frontal = self.nearest(np.array([1.0, 0, 0]))
            others = (other for other in self.keys if other is not frontal)
            self.remove(min(others, key=lambda other: self._entries[other].last_used))
        near = self.around(key.view)
        # The furthest has the most parallax.
        pairs = [(other, key) for other in dict.fromkeys(near[: _LINKS - 1] + near[-1:])]
        self._pending += pairs
        self._entries[key] = _Entry(key.pose, self._uses)
        self._list_keys()

    def remove(self, key: Keyframe) -> None:
        """Forget a keyframe and all that it told."""
        del self._entries[key]
        self._links = {pair: link for pair, link in self._links.items() if key not in pair}
        self._pending = [pair for pair in self._pending if key not in pair]
        self._list_keys()

    def sight(self, key: Keyframe, sighting: Sighting, pose: Pose, animation: Floats) -> None:
        """Add the landmarks of a frame that `key` aligned at `pose`."""
        entry = self._entries[key]
        turn = turn_of(pose)
        weight = (
            1 / (1 + (turn / _FRONTAL_RAD) ** 2) / (1 + float(animation @ animation) / _AT_REST**2)
        )
        weight *= 1 if sighting.clear else _UNCLEAR_WEIGHT
        new = sighting.evidence(Fit(pose, self.shape.coefficients, animation), entry.step)
        old = entry.sightings or Evidence(0 * new.hessian, 0 * new.pull)
        entry.sightings = Evidence(old.hessian + weight * new.hessian, old.pull + weight * new.pull)
        entry.weight += weight
        self._unsolved = True

    def refine(self) -> bool:
        """Do the waiting work. Return whether the shape and poses changed."""
        while self._pending:
            pair = self._pending.pop()
            at = np.concatenate([*(self._entries[k].step for k in pair), self.shape.coefficients])
            link = parallax_evidence(
                self._reshaped(pair[0]), self._reshaped(pair[1]), self.shape, at
            )
            if link:
                self._links[pair] = link
                self._unsolved = True
        if not self._unsolved:
            return False
        self._solve()
        self._unsolved = False
        return True

    def _solve(self) -> None:
        entries = self._entries
        count = len(self.shape.coefficients)
        places = dict(zip(entries, np.arange(6 * len(entries)).reshape(-1, 6) + count, strict=True))
        hessian = np.diag(np.concatenate([np.ones(count), *[_DAMPING] * len(entries)]))
        pull = np.concatenate([np.zeros(count), *(_DAMPING * e.step for e in entries.values())])
        # The same view seen again adds little, so each keyframe's sightings weigh one at most.
        shares = {key: 1 / max(entry.weight, 1) for key, entry in entries.items()}
        total = sum(shares[key] * entry.weight for key, entry in entries.items())
        scale = _SIGHTINGS_WEIGHT / math.sqrt(total + 1e-9)
        terms: list[tuple[tuple[Keyframe, ...], float, Evidence | None]]
        terms = [((key,), scale * shares[key], entry.sightings) for key, entry in entries.items()]
        for keys, weight, evidence in terms + [(k, 1.0, link) for k, link in self._links.items()]:
            if evidence:
                indices = np.concatenate([*(places[key] for key in keys), np.arange(count)])
                _accumulate(hessian, pull, indices, evidence.hessian, evidence.pull, weight)
        solution = np.linalg.solve(hessian, pull)
        for key, entry in entries.items():
            entry.step = solution[places[key]]
        self.shape = Shape(self.shape.model, solution[:count])

    def _reshaped(self, key: Keyframe) -> Keyframe:
        if key.shape is not self.shape:
            entry = self._entries[key]
            key.reshape(self.shape, moved(entry.origin, entry.step))
            self._views[self.keys.index(key)] = key.view
        return key

    def _list_keys(self) -> None:
        self.keys = list(self._entries)
        self._views = np.array([key.view for key in self.keys]).reshape(-1, 3)


@compiled("void(f8[:, ::1], f8[::1], i8[::1], f8[:, ::1], f8[::1], f8)")
def _accumulate(
    hessian: Floats, pull: Floats, indices: Indices, part: Floats, part_pull: Floats, weight: float
) -> None:
    for i in range(len(indices)):
        pull[indices[i]] += weight * part_pull[i]
        for j in range(len(indices)):
            hessian[indices[i], indices[j]] += weight * part[i, j]
