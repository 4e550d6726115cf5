"""The Candide model: a mean face with shape units and animation units."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Indices

PUPIL_DISTANCE_M = 0.063
"""The size of the mean face."""

SELLION = 168
RIGHT_EYE_CORNERS = (33, 133)
LEFT_EYE_CORNERS = (263, 362)
"""Face Mesh landmarks that fix the head frame's origin and scale. Every mesh has them."""


@dataclass(frozen=True, eq=False)
class Mesh:
    """A face is `vertices + shape @ shape_units + animation @ animation_units` (equation 1).

    Coordinates are metres in the head frame: x out of the face, y to its left, z up.
    """

    vertices: Floats
    """(n, 3)"""
    triangles: Indices
    """(m, 3), anticlockwise as seen from outside."""
    shape_units: Floats
    """(s, n, 3): how faces differ from person to person."""
    shape_names: tuple[str, ...]
    animation_units: Floats
    """(a, n, 3): how a face moves."""
    animation_names: tuple[str, ...]
    landmarks: Indices
    """(n,): the Face Mesh landmark at each vertex, or -1 where there is none."""

    def vertices_at(self, *landmarks: int) -> Indices:
        """Return the vertex at each of these landmarks."""
        known = self.landmarks.tolist()
        return np.array([known.index(landmark) for landmark in landmarks])

    def pupil_offset(self, vertices: Floats) -> Floats:
        """Return the left pupil less the right, for vertices or units of shape (..., n, 3)."""
        left, right = self.vertices_at(*LEFT_EYE_CORNERS), self.vertices_at(*RIGHT_EYE_CORNERS)
        return np.asarray((vertices[..., left, :] - vertices[..., right, :]).mean(axis=-2))

    @cached_property
    def edges(self) -> Indices:
        """(k, 2): each edge once."""
        return np.asarray(np.unique(self._sides, axis=0))

    @cached_property
    def outline(self) -> Indices:
        """The vertices around the face, leaving out those around holes in its middle."""
        edges, uses = np.unique(self._sides, axis=0, return_counts=True)
        open_ends = np.unique(edges[uses == 1])
        return np.asarray(open_ends[np.hypot(*(self.uv[open_ends] - 0.5).T) > 0.42])

    @cached_property
    def uv(self) -> Floats:
        """(n, 2): the mean face seen from the front, from (0, 0) at top left to (1, 1)."""
        front = self.vertices[:, 1:] * (1, -1)
        return np.asarray((front - front.min(axis=0)) / np.ptp(front, axis=0))

    def normals(self, vertices: Floats) -> Floats:
        """Return the outward unit normal at each of these (n, 3) vertices."""
        a, b, c = vertices[self.triangles.T]
        sums = self._corners @ np.cross(b - a, c - a)
        return np.asarray(sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-12))

    @property
    def _sides(self) -> Indices:
        return np.sort(self.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))

    @cached_property
    def _corners(self) -> Floats:
        corners = np.zeros((len(self.vertices), len(self.triangles)))
        corners[self.triangles.T, np.arange(len(self.triangles))] = 1
        return corners
