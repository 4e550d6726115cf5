"""Points that are fixed to a mesh's triangles, and which of them a camera sees."""

from dataclasses import dataclass

import cv2
import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Indices, Mask
from face_tracking_ros.geometry.compiled import compiled


@dataclass(frozen=True, eq=False)
class Surface:
    """Points in barycentric coordinates, which move with the mesh."""

    corners: Indices
    """(n, 3): the vertices of each point's triangle."""
    shares: Floats
    """(n, 3): how much of each of them."""

    def at(self, vertices: Floats) -> Floats:
        """Interpolate values of shape (vertices, k) to (n, k)."""
        return _interpolate(self.corners, self.shares, np.ascontiguousarray(vertices, float))

    def __getitem__(self, which: Indices) -> "Surface":
        return Surface(self.corners.take(which, axis=0), self.shares.take(which, axis=0))

    def __add__(self, other: "Surface") -> "Surface":
        return Surface(np.r_[self.corners, other.corners], np.r_[self.shares, other.shares])


def surface_under(spots: Floats, vertices: Floats, triangles: Indices) -> tuple[Surface, Mask]:
    """Look at a mesh along minus x. Return its nearest point at each (y, z) spot that hits it.

    The mask says which of the (n, 2) spots hit.
    """
    hits, shares, _ = _nearest(
        np.ascontiguousarray(spots, float),
        np.ascontiguousarray(vertices, float),
        np.ascontiguousarray(triangles, np.int64),
    )
    hit = hits >= 0
    return Surface(triangles[hits[hit]].astype(np.int64), shares[hit]), hit


def depth_behind(points: Floats, vertices: Floats, triangles: Indices, view: Floats) -> Floats:
    """Return how far each point is behind the mesh's far sides, for a camera towards `view`.

    A point that the face hides from itself, as the nose hides a cheek, has a positive depth.
    """
    head_from_view = view_axes(view)
    seen, points = vertices @ head_from_view, points @ head_from_view
    (_, ay, az), (_, by, bz), (_, cy, cz) = seen[triangles].transpose(1, 2, 0)
    away = (by - ay) * (cz - az) < (bz - az) * (cy - ay)
    depths = _nearest(points[:, 1:].copy(), seen, triangles[away].astype(np.int64))[2]
    return depths - points[:, 0]


def depth_inside(points: Floats, vertices: Floats, view: Floats) -> Floats:
    """Return how far each point is inside the mesh's silhouette, for a camera towards `view`."""
    across = view_axes(view)[:, 1:]
    hull = cv2.convexHull((vertices @ across).astype(np.float32))[:, 0]
    inward = np.diff(hull, axis=0, append=hull[:1])[:, ::-1] * (-1, 1)
    inward /= np.linalg.norm(inward, axis=1, keepdims=True)
    distances = inward @ across.T @ points.T - (inward * hull).sum(axis=1, keepdims=True)
    return np.asarray(distances.min(axis=0))


def view_axes(view: Floats) -> Floats:
    """Return a rotation whose columns are `view`, a level direction, and one that leans up."""
    x, y, z = view.tolist()
    level = max((x * x + y * y) ** 0.5, 1e-9)
    return np.array(
        [[x, -y / level, -x * z / level], [y, x / level, -y * z / level], [z, 0, level]]
    )


@compiled("f8[:, ::1](i8[:, ::1], f8[:, ::1], f8[:, ::1])")
def _interpolate(corners: Indices, shares: Floats, values: Floats) -> Floats:
    out = np.empty((len(corners), values.shape[1]))
    for i in range(len(corners)):
        a, b, c = np.uint64(corners[i, 0]), np.uint64(corners[i, 1]), np.uint64(corners[i, 2])
        for k in range(values.shape[1]):
            out[i, k] = (
                shares[i, 0] * values[a, k]
                + shares[i, 1] * values[b, k]
                + shares[i, 2] * values[c, k]
            )
    return out


@compiled("Tuple((i8[::1], f8[:, ::1], f8[::1]))(f8[:, ::1], f8[:, ::1], i8[:, ::1])")
def _nearest(spots: Floats, vertices: Floats, triangles: Indices) -> tuple[Indices, Floats, Floats]:
    count = len(spots)
    hits, shares, xs = np.empty(count, np.int64), np.empty((count, 3)), np.empty(count)
    for i in range(count):
        hits[i], xs[i] = -1, -np.inf
    for t in range(len(triangles)):
        ax, ay, az = vertices[triangles[t, 0]]
        bx, by, bz = vertices[triangles[t, 1]]
        cx, cy, cz = vertices[triangles[t, 2]]
        per_area = 1 / ((by - ay) * (cz - az) - (bz - az) * (cy - ay))
        for i in range(count):
            y, z = spots[i, 0] - ay, spots[i, 1] - az
            b = (y * (cz - az) - z * (cy - ay)) * per_area
            c = (z * (by - ay) - y * (bz - az)) * per_area
            if (b >= -1e-9) & (c >= -1e-9) & (b + c <= 1 + 1e-9):
                x = ax + b * (bx - ax) + c * (cx - ax)
                if x > xs[i]:
                    hits[i], xs[i] = t, x
                    shares[i, 0], shares[i, 1], shares[i, 2] = 1 - b - c, b, c
    return hits, shares, xs
