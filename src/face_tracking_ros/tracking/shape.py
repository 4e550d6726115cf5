"""One person's face at rest."""

from functools import cached_property

import numpy as np

from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.geometry.surface import depth_behind, depth_inside
from face_tracking_ros.tracking.layout import Layout
from face_tracking_ros.tracking.model import HeadModel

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
    def normals(self) -> Floats:
        """The normal at each vertex."""
        return self.model.mesh.normals(self.vertices)

    @cached_property
    def animated_points(self) -> list[Floats]:
        """The points of each group of animation units, at rest."""
        return [group.layout.surface.at(self.vertices) for group in self.model.unit_groups]

    def visibility(self, layout: Layout, view: Floats) -> Floats:
        """Return how well each point is seen from a direction, from 0 to 1."""
        facing = layout.surface.at(self.normals) @ view
        points = layout.surface.at(self.vertices)
        clear = depth_behind(points, self.vertices, self.model.mesh.triangles, view) < _HIDDEN_M
        inside = np.interp(depth_inside(points, self.vertices, view), _RIM_M, (0, 1))
        return np.asarray(np.interp(facing, (_GRAZING, _SQUARE), (0, 1)) * clear * inside)
