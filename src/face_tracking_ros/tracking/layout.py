"""Where on the face the shape-free patch is sampled."""

from dataclasses import dataclass

import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Indices, Mask
from face_tracking_ros.geometry.mesh import Mesh
from face_tracking_ros.geometry.pose import rotation_from_angles
from face_tracking_ros.geometry.surface import Surface, surface_under

# The semi-profile views, which see the sides that the frontal view foreshortens.
_PROFILE_DEG = 55.0
# A cell is trusted or distrusted as a whole. This is about the size of an eye.
_CELL_M = 0.024


@dataclass(frozen=True, eq=False)
class Layout:
    """The patch's points, in the order of their cells."""

    surface: Surface
    weights: Floats
    """(n,): how much each point counts, from 0 to 1."""
    cells: Indices
    """(n,): rising."""
    cell_count: int

    def __getitem__(self, which: Indices | Mask) -> "Layout":
        return Layout(self.surface[which], self.weights[which], self.cells[which], self.cell_count)


def lay_out(mesh: Mesh, spacing_m: float, vertex_weights: Floats, least_weight: float) -> Layout:
    """Lay a grid over the mean face's frontal view and over its two semi-profiles.

    Each part of the face is taken from the view that sees it most squarely.
    """
    normals = mesh.normals(mesh.vertices)
    yaws_deg = (0, -_PROFILE_DEG, _PROFILE_DEG)
    head_from_views = np.array([rotation_from_angles(yaw, 0, 0) for yaw in yaws_deg])
    steps = np.arange(-0.14, 0.14, spacing_m)
    steps -= steps.mean()
    grid = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    surface = Surface(np.empty((0, 3), np.int64), np.empty((0, 3)))
    for index, head_from_view in enumerate(head_from_views):
        seen, _ = surface_under(grid, mesh.vertices @ head_from_view, mesh.triangles)
        surface += seen[(seen.at(normals) @ head_from_views[:, :, 0].T).argmax(axis=1) == index]
    weights = surface.at(vertex_weights[:, None])[:, 0]
    surface, weights = surface[weights > least_weight], weights[weights > least_weight]
    places = np.round(surface.at(mesh.vertices)[:, 1:] / _CELL_M) @ (1, 100)
    _, cells = np.unique(places, return_inverse=True)
    layout = Layout(surface, weights, cells, int(cells.max(initial=0)) + 1)
    return layout[np.argsort(cells, kind="stable")]
