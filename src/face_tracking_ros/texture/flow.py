"""Follows the animation units by optical flow and least squares (section 3.2)."""

import cv2
import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Image
from face_tracking_ros.texture.chart import SIDE_M, SIZE, TOP_M, Chart

# Landmarks with texture around them: brows, lids, nose, lips and chin.
_FOLLOWED = (
    *(105, 334, 55, 285, 159, 386, 145, 374, 33, 263, 129, 358, 2),
    *(61, 291, 0, 40, 270, 17, 91, 321, 199),
)
_WINDOW = (11, 11)
_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 4, 0.05)
# A point's usual error, and how far a unit is likely to have moved since the last measurement.
_ERROR_M = 0.0015
_UNIT_SPREAD = 0.15
# The tracker's pose may have slipped this far, in metres.
_SLIP_M = 0.003
_MOST_ERRORS = 3.0


class Flow:
    """Works on texture maps, which the tracker's pose has already freed of rigid motion."""

    def __init__(self, chart: Chart) -> None:
        vertices = chart.mesh.vertices_at(*_FOLLOWED)
        _, y, z = chart.vertices[vertices].T
        self._spots = (np.c_[y + SIDE_M / 2, TOP_M - z] * SIZE / SIDE_M - 0.5).astype(np.float32)
        units = chart.mesh.animation_units[:, vertices, 1:] * (1, -1)
        slips = np.tile(np.eye(2), len(vertices))
        slopes = np.r_[units.reshape(len(units), -1), slips] / _ERROR_M
        precisions = np.r_[np.full(len(units), _UNIT_SPREAD), _SLIP_M, _SLIP_M] ** -2
        self._slopes = slopes[: len(units)]
        self._solver = np.linalg.solve(slopes @ slopes.T + np.diag(precisions), slopes)[
            : len(units)
        ]

    def refined(self, template: Image, texture: Image, amounts: Floats) -> Floats:
        """Return how far each unit has moved since the template, for a texture of the same face.

        Both are grey. The texture was mapped as if the units had moved by `amounts`.
        """
        moved, found, _ = cv2.calcOpticalFlowPyrLK(
            template,
            texture,
            self._spots,
            self._spots.copy(),
            winSize=_WINDOW,
            maxLevel=1,
            criteria=_UNTIL,
        )
        # Clipping makes it robust, at far less cost than solving again with new weights.
        errors = ((moved - self._spots) * found).ravel() * (SIDE_M / SIZE / _ERROR_M)
        errors = errors.clip(-_MOST_ERRORS, _MOST_ERRORS) + amounts @ self._slopes
        return np.asarray(self._solver @ errors)
