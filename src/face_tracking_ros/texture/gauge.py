"""Measures a face's shape with the landmark network, and explains it by animation units."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Image
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.mesh import Mesh
from face_tracking_ros.geometry.similarity import fit_similarity
from face_tracking_ros.tracking.landmarks import LandmarkFinder
from face_tracking_ros.tracking.network import Region

# The network's answer depends a little on its crop, so one further off centre is taken again.
_CENTRED = 0.04
_LOOKS = 3
# Vertices that all the animation units together move less than this fix the head's pose.
_RIGID_M = 0.0033
# A vertex's error and a unit's spread, which weigh the two in the least squares.
_ERROR_M = 0.001
_UNIT_SPREAD = 0.5


@dataclass(frozen=True, eq=False)
class Measurement:
    """The built-in mesh on one frame."""

    pixels: Floats
    """(n, 2)"""
    rays: Floats
    """(n, 3): unit vectors from the camera."""
    depths_m: Floats
    """(n,): distance from the camera, less the mean."""
    shape: Floats
    """(n, 3): the vertices, turned and scaled onto the mean face."""
    view_deg: tuple[float, float]
    px_per_m: float
    presence: float


class Gauge:
    """The landmark network, read at the built-in mesh's vertices."""

    def __init__(self, mesh: Mesh, folder: Path) -> None:
        self._mesh = mesh
        self._finder = LandmarkFinder(folder)
        self._rigid = np.linalg.norm(mesh.animation_units, axis=(0, 2)) < _RIGID_M
        self._from_shape = _least_squares(mesh)

    def measure(
        self, image: Image, camera: Camera, region: Region, looks: int = _LOOKS
    ) -> Measurement:
        """Run the network on a face that is about in this region."""
        found = self._finder.find(image, region)
        better = found.region
        off = max(
            math.hypot(better.x - region.x, better.y - region.y), abs(better.side - region.side) / 2
        )
        if looks > 1 and found.presence > 0 and off > _CENTRED * better.side:
            return self.measure(image, camera, better, looks - 1)
        pixels, depths_px = (part[self._mesh.landmarks] for part in (found.pixels, found.depths_px))
        depths_px = depths_px - depths_px.mean()
        # Seen along its own ray, a face has the same shape anywhere in the image, with any lens.
        rays = np.c_[camera.rays(pixels), np.ones(len(pixels))]
        rays /= np.linalg.norm(rays, axis=1, keepdims=True)
        ahead = rays.mean(axis=0)
        ahead /= np.linalg.norm(ahead)
        across = rays - np.outer(rays @ ahead, ahead)
        px_per_rad = math.sqrt(pixels.var(axis=0).sum() / across.var(axis=0).sum())
        points = across * px_per_rad + np.outer(depths_px, ahead)
        scale, pose = fit_similarity(points[self._rigid], self._mesh.vertices[self._rigid])
        x, y, z = (pose.rotation @ -ahead).tolist()
        view_deg = math.degrees(math.atan2(-y, x)), math.degrees(math.atan2(z, math.hypot(x, y)))
        shape = scale * pose.apply(points)
        return Measurement(
            pixels, rays, depths_px * scale, shape, view_deg, 1 / scale, found.presence
        )

    def units_of(self, shape: Floats) -> Floats:
        """Return the animation that, with some person's shape, best explains these vertices."""
        return np.asarray(self._from_shape @ (shape - self._mesh.vertices)[:, 1:].ravel())


def _least_squares(mesh: Mesh) -> Floats:
    """Return the matrix from shifts across the face to amounts of the animation units."""
    moving, units = len(mesh.animation_units), np.r_[mesh.animation_units, mesh.shape_units]
    units = units[:, :, 1:].reshape(len(units), -1)
    spreads = np.where(np.arange(len(units)) < moving, _UNIT_SPREAD, 1)
    normal = units @ units.T + np.diag((_ERROR_M / spreads) ** 2)
    return np.asarray(np.linalg.solve(normal, units)[:moving])
