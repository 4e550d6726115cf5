"""Takes the light out of a texture, with nine spherical harmonics (equations 5 and 6)."""

import cv2
import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Image
from face_tracking_ros.texture.chart import SIZE, Chart

# Added before the logarithm, as a share of the mean brightness: the paper's lower bound.
_FLOOR = 0.15
# Light is smooth, so one texel in this many is enough to fit it.
_STRIDE = 7
# Keeps the fit solvable when half of the face is out of sight.
_RIDGE = 1e-3


class Relighter:
    """Relights textures to even light, so that any two are under the same light."""

    def __init__(self, chart: Chart) -> None:
        normals = chart.surface.at(chart.mesh.normals(chart.vertices))
        x, y, z = (normals / np.linalg.norm(normals, axis=1, keepdims=True)).T
        harmonics = [x**0, x, y, z, x * y, x * z, y * z, y * y - z * z, 3 * x * x - 1]
        self._basis = np.zeros((len(harmonics), SIZE * SIZE), np.float32)
        self._basis[:, chart.inside.ravel()] = harmonics
        self._sparse = self._basis[:, ::_STRIDE].copy()

    def log_albedo(self, image: Image, confidence: Floats) -> Floats:
        """Return the logarithm of the texture over its irradiance, and 0 where it is unseen."""
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if image.ndim == 3 else image
        values, weights = grey.ravel().astype(np.float32), confidence.ravel()
        values += np.float32(1 + _FLOOR * values.dot(weights) / (weights.sum() + 1))
        np.log(values, out=values)
        weighted = self._sparse * weights[::_STRIDE]
        normal = weighted @ self._sparse.T + _RIDGE * np.eye(len(weighted))
        light = np.linalg.solve(normal, weighted @ values[::_STRIDE])
        values -= light.astype(np.float32) @ self._basis
        values *= weights > 0
        return values.reshape(SIZE, SIZE)
