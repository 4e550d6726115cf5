"""Where on the face the shape-free patch is sampled."""

from dataclasses import dataclass

import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Indices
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
    normals: Floats
    """(n, 3), on the mean face."""
    shading: Floats
    """(n, 2): how each point changes when the light moves sideways, and upwards."""
    cells: Indices
    """(n,): rising."""
    starts: Indices
    """(cells + 1,): where each cell's points begin, and where the last one's end."""

    @property
    def cell_count(self) -> int:
        """How many cells there are, empty ones included."""
        return len(self.starts) - 1

    def part(self, which: Indices) -> "Layout":
        """Return the points at these places, which must keep the cells in order."""
        cells = self.cells[which]
        starts = np.searchsorted(cells, np.arange(len(self.starts)))
        normals, shading = self.normals.take(which, axis=0), self.shading.take(which, axis=0)
        return Layout(self.surface[which], self.weights[which], normals, shading, cells, starts)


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
        squarest = (seen.at(normals) @ head_from_views[:, :, 0].T).argmax(axis=1)
        surface += seen[np.flatnonzero(squarest == index)]
    points, normals = surface.at(mesh.vertices), surface.at(normals)
    tilts = normals[:, 1:]
    shading = _blurred(points, tilts, grid.blurs[0]) - _blurred(points, tilts, grid.blurs[1])
    weights = surface.at(vertex_weights[:, None])[:, 0]
    kept = np.flatnonzero(weights > grid.least_weight)
    places = np.round(points[:, 1:] / grid.cell) @ (1, 100)
    used = np.unique(places[kept])
    cells = np.searchsorted(used, places)
    starts = np.zeros(len(used) + 1, np.int64)
    everything = Layout(surface, weights, normals, shading, cells, starts)
    return everything.part(kept[np.argsort(places[kept], kind="stable")])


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
