"""Turns a texture into the numbers that the classifiers read.

Stored models and profiles hold these numbers, so a change here needs a new format version.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from face_tracking_ros.expression.gabor import CHANNELS, GRID, MIRRORED, GaborBank
from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.texture.chart import SIZE, built_in_chart
from face_tracking_ros.texture.relighting import Relighter
from face_tracking_ros.texture.texture import Texture

# The map fades out over this many texels, or its outline would be its strongest edge.
_FEATHER = 6
# Magnitudes are pooled in this many cells a side: coarse, as wrinkles differ between people.
_CELLS = 8
# They are divided by their mean within this reach, which takes out what is left of the light.
_CONTRAST_REACH = 4
_LEAST_CONTRAST = 0.003
_PATTERN = SIZE // 2
# The outline is the network's guess, except at the chin, which shows the jaw.
_CHIN_M = -0.09
_LIPS = (13, 14)


@dataclass(frozen=True, eq=False)
class Observation:
    """One look at one face."""

    vector: Floats
    """Geometry (mm) and then appearance. Both average the two sides of the face."""
    pattern: Floats
    """The relit texture's fine detail, at even contrast."""
    magnitudes: Floats
    """(CHANNELS, GRID, GRID): Gabor magnitudes of the relit texture's logarithm."""
    confidence: Floats
    """(GRID, GRID)"""
    animation: Floats
    lip_gap_mm: float
    view_deg: tuple[float, float]
    pupil_distance_px: float
    presence: float
    resumed: bool


class Observer:
    """The filters and masks that every face shares."""

    def __init__(self) -> None:
        self._chart = chart = built_in_chart()
        self._relighter, self._bank = Relighter(chart), GaborBank()
        depth = cv2.distanceTransform(chart.inside.astype(np.uint8), cv2.DIST_L2, 3)
        self._feather = np.clip((depth - 1) / _FEATHER, 0, 1).astype(np.float32)
        mean = chart.mesh.vertices
        sure = ~np.isin(np.arange(len(mean)), chart.mesh.outline) | (mean[:, 2] < _CHIN_M)
        self._half = np.flatnonzero(sure & (mean[:, 1] < 1e-6))
        self._lips = chart.mesh.vertices_at(*_LIPS)
        self._pool = np.repeat(np.eye(_CELLS, dtype=np.float32), GRID // _CELLS, 1) * _CELLS / GRID
        self._near = _blur(GRID, _CONTRAST_REACH)
        self._cells = _shrunk(chart.inside.astype(np.float32), _CELLS) > 0.7
        self._cells[:, _CELLS // 2 :] = False
        self._spots = _shrunk(self._feather, _PATTERN) > 0.99
        self._wide, self._wider = _blur(_PATTERN, 4), _blur(_PATTERN, 7)
        self.pattern_spots: Floats = _shrunk(chart.spots, _PATTERN)[self._spots]
        """(p, 2): y and z of each value of a pattern, in the head frame."""
        self.geometry = slice(0, 2 * len(self._half))
        self.vector_size = self.geometry.stop + CHANNELS * int(self._cells.sum())
        self.appearance = slice(self.geometry.stop, self.vector_size)
        """The two parts of a vector."""

    def observe(self, texture: Texture) -> Observation:
        """Measure one texture."""
        albedo = self._relighter.log_albedo(texture.image, texture.confidence) * self._feather
        magnitudes = self._bank.magnitudes(albedo)
        confidence = _shrunk(texture.confidence, GRID)
        upper, lower = texture.shape[self._lips, 2].tolist()
        parts = self._geometry(texture.shape), self._appearance(magnitudes, confidence)
        return Observation(
            vector=np.concatenate(parts),
            pattern=self._pattern(albedo),
            magnitudes=magnitudes,
            confidence=confidence,
            animation=texture.animation,
            lip_gap_mm=1000 * (upper - lower),
            view_deg=texture.view_deg,
            pupil_distance_px=texture.pupil_distance_px,
            presence=texture.presence,
            resumed=texture.resumed,
        )

    def _geometry(self, shape: Floats) -> Floats:
        shifts = (shape - self._chart.mesh.vertices)[:, 1:]
        return 500 * (shifts[self._half] + shifts[self._chart.mirror[self._half]] * (-1, 1)).ravel()

    def _appearance(self, magnitudes: Floats, confidence: Floats) -> Floats:
        contrast = self._near @ magnitudes.mean(axis=0) @ self._near.T + _LEAST_CONTRAST
        pooled = self._pool @ np.sqrt(magnitudes / contrast) @ self._pool.T
        # The side that the camera sees better counts for more.
        weights = np.square(self._pool @ confidence @ self._pool.T) + 1e-3
        pooled *= weights
        both = (pooled + pooled[MIRRORED, :, ::-1]) / (weights + weights[:, ::-1])
        return np.asarray(both[:, self._cells].ravel())

    def _pattern(self, albedo: Floats) -> Floats:
        detail = _shrunk(albedo, _PATTERN)
        detail -= self._wide @ detail @ self._wide.T
        detail /= np.sqrt(self._wider @ (detail * detail) @ self._wider.T + 1e-3)
        return np.asarray(detail[self._spots])


@cache
def shared_observer() -> Observer:
    """Return the one observer. It holds no state."""
    return Observer()


def _shrunk(image: Floats, size: int) -> Floats:
    return np.asarray(cv2.resize(image, (size, size), interpolation=cv2.INTER_AREA))


def _blur(size: int, reach: float) -> Floats:
    """Return a Gaussian blur as a matrix, which is quicker than a filter on so small an image."""
    weights = np.exp(-0.5 * ((np.arange(size)[:, None] - np.arange(size)) / reach) ** 2)
    weights[weights < 1e-6] = 0
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)
