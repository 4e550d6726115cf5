"""One person's face at rest."""

from functools import cached_property

import numpy as np

from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.geometry.steps import PIVOT
from face_tracking_ros.geometry.surface import depth_behind, depth_inside
from face_tracking_ros.tracking.layout import Layout
from face_tracking_ros.tracking.model import HeadModel

PROBE_M = 0.001
"""How far to each side of a point its gradient is measured."""

# A point counts not at all, and fully, at these cosines between its normal and the view.
_GRAZING, _SQUARE = 0.25, 0.7
_HIDDEN_M = 0.002
# The same, at these distances from the silhouette, across which the filters see the background.
_RIM_M = (0.003, 0.009)


class Shape:
    """The mesh with given shape coefficients, and the patches' points on it."""

    def __init__(self, model: HeadModel, coefficients: Floats) -> None:
        self.model = model
        self.coefficients = coefficients
        self.vertices = model.neutral(coefficients)
        self.outline = self.vertices[model.hull]

    @cached_property
    def probes(self) -> Floats:
        """(5n, 3): the fine patch's points, then those ahead on each tangent, then those behind."""
        points = self.model.fine.surface.at(self.vertices)
        return np.asarray(points + PROBE_M * self.model.fine_probes).reshape(-1, 3)

    @cached_property
    def arms(self) -> Floats:
        """(n, 3): the fine patch's points, from the pivot of a step."""
        return self.probes[: len(self.model.fine.cells)] - PIVOT

    @cached_property
    def animated_points(self) -> list[Floats]:
        """The points of each group of animation units, at rest."""
        return [group.layout.surface.at(self.vertices) for group in self.model.unit_groups]

    def visibility(self, layout: Layout, points: Floats, view: Floats) -> Floats:
        """Return how well each of a layout's points is seen from a direction, from 0 to 1."""
        facing = layout.normals @ view
        clear = depth_behind(points, self.vertices, self.model.mesh.triangles, view) < _HIDDEN_M
        inside = np.interp(depth_inside(points, self.vertices, view), _RIM_M, (0, 1))
        return np.asarray(np.interp(facing, (_GRAZING, _SQUARE), (0, 1)) * clear * inside)
