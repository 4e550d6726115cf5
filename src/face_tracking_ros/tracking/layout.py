"""Where on the face the shape-free patch is sampled."""

from dataclasses import dataclass

import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Indices, Mask
from face_tracking_ros.geometry.mesh import Mesh
from face_tracking_ros.geometry.pose import rotation_from_angles
from face_tracking_ros.geometry.surface import Surface, surface_under

# The semi-profile views, which see the sides that the frontal view foreshortens.
_PROFILE_DEG = 55.0


@dataclass(frozen=True)
class Grid:
    """How a patch is laid out. Lengths are in metres."""

    spacing: float
    cell: float
    """The side of a cell, which is trusted or distrusted as a whole."""
    blurs: tuple[float, float]
    """The band of the image that it is sampled from."""
    least_weight: float


@dataclass(frozen=True, eq=False)
class Layout:
    """The patch's points, in the order of their cells."""

    surface: Surface
    weights: Floats
    """(n,): how much each point counts, from 0 to 1."""
    shading: Floats
    """(n, 2): how each point changes when the light moves sideways, and upwards."""
    cells: Indices
    """(n,): rising."""
    cell_count: int

    def part(self, which: Indices | Mask, weights: Floats) -> "Layout":
        """Return some of the points, with those of these (n,) weights."""
        picked = self.surface[which], weights[which], self.shading[which], self.cells[which]
        return Layout(*picked, self.cell_count)


def lay_out(mesh: Mesh, grid: Grid, vertex_weights: Floats) -> Layout:
    """Lay a grid over the mean face's frontal view and over its two semi-profiles.

    Each part of the face is taken from the view that sees it most squarely.
    """
    normals = mesh.normals(mesh.vertices)
    yaws_deg = (0, -_PROFILE_DEG, _PROFILE_DEG)
    head_from_views = np.array([rotation_from_angles(yaw, 0, 0) for yaw in yaws_deg])
    steps = np.arange(-0.14, 0.14, grid.spacing)
    steps -= steps.mean()
    spots = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    surface = Surface(np.empty((0, 3), np.int64), np.empty((0, 3)))
    for index, head_from_view in enumerate(head_from_views):
        seen, _ = surface_under(spots, mesh.vertices @ head_from_view, mesh.triangles)
        surface += seen[(seen.at(normals) @ head_from_views[:, :, 0].T).argmax(axis=1) == index]
    points, tilts = surface.at(mesh.vertices), surface.at(normals)[:, 1:]
    shading = _blurred(points, tilts, grid.blurs[0]) - _blurred(points, tilts, grid.blurs[1])
    weights = surface.at(vertex_weights[:, None])[:, 0]
    kept = np.flatnonzero(weights > grid.least_weight)
    places = np.round(points[:, 1:] / grid.cell) @ (1, 100)
    used = np.unique(places[kept])
    everything = Layout(surface, weights, shading, np.searchsorted(used, places), len(used))
    return everything.part(kept[np.argsort(places[kept], kind="stable")], weights)


def _blurred(points: Floats, values: Floats, sigma: float) -> Floats:
    """Return the Gaussian mean of each point's neighbours, a few rows at a time for memory."""
    scaled = (points / sigma).astype(np.float32)
    halves = np.square(scaled).sum(axis=1) / 2
    means = []
    for rows in np.array_split(np.arange(len(points)), 16):
        # Clipped, since numbers near underflow are slow.
        kernel = np.exp(np.maximum(scaled[rows] @ scaled.T - halves[rows, None] - halves, -20))
        means.append(kernel @ values / kernel.sum(axis=1, keepdims=True))
    return np.concatenate(means)
