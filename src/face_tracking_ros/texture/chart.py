"""Where each texel of the map lies on the built-in mesh."""

from functools import cache

import cv2
import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Image, Indices, Mask
from face_tracking_ros.geometry.compiled import compiled
from face_tracking_ros.geometry.mesh import Mesh
from face_tracking_ros.geometry.surface import surface_under
from face_tracking_ros.geometry.wfm import load_mesh

SIZE = 96
"""Texels along each side of the map."""
SIDE_M = 0.17
TOP_M = 0.052
"""The map is a square this large on the mean face, which starts this far above the sellion."""

# The chart's mouth is ajar, so that teeth and the dark between the lips get texels.
_JAW_DROP = 0.3
# A face with more pixels than this for each texel is shrunk first, or fine detail would alias.
_MOST_PIXELS_A_TEXEL = 1.5


class Chart:
    """The mean face seen from the front. It is its own mirror image."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh = mesh
        jaw = mesh.animation_units[mesh.animation_names.index("jaw_drop")]
        self.vertices: Floats = mesh.vertices + _JAW_DROP * jaw
        self.middle: Floats = mesh.vertices.mean(axis=0)
        steps = (np.arange(SIZE) + 0.5) * SIDE_M / SIZE
        self.spots: Floats = np.stack(np.meshgrid(steps - SIDE_M / 2, TOP_M - steps), axis=-1)
        """(SIZE, SIZE, 2): each texel's y and z in the head frame."""
        self.surface, hit = surface_under(self.spots.reshape(-1, 2), self.vertices, mesh.triangles)
        self.inside: Mask = hit.reshape(SIZE, SIZE)
        self._texels = np.flatnonzero(hit)
        numbers = {tuple(corners): n for n, corners in enumerate(mesh.triangles.tolist())}
        self._owners = np.array([numbers[tuple(c)] for c in self.surface.corners.tolist()])
        self._triangles = np.ascontiguousarray(mesh.triangles, np.int64)
        opposite = mesh.vertices[:, None] * (1, -1, 1) - mesh.vertices
        self.mirror: Indices = np.linalg.norm(opposite, axis=2).argmin(axis=1)
        """The vertex on the other side of the face from each vertex."""

    def unwarp(
        self, image: Image, pixels: Floats, shape: Floats, px_per_m: float
    ) -> tuple[Image, Floats]:
        """Return the texture and its confidence, for a mesh whose vertices are at `pixels`.

        The confidence is each triangle's area in the image over its area from the front, which
        `shape` and `px_per_m` give.
        """
        ratios = _area_ratios(
            np.ascontiguousarray(pixels),
            np.multiply(shape, px_per_m, dtype=float, order="C"),
            self._triangles,
        )
        crowding = px_per_m * SIDE_M / SIZE
        if crowding > _MOST_PIXELS_A_TEXEL:
            image, pixels = _shrunk(image, pixels, crowding)
        places, confidence = _places(
            np.ascontiguousarray(pixels),
            ratios,
            self.surface.corners,
            self.surface.shares,
            self._owners,
            self._texels,
            *image.shape[:2],
        )
        return np.asarray(cv2.remap(image, places[0], places[1], cv2.INTER_LINEAR)), confidence


@cache
def built_in_chart() -> Chart:
    """Return the one chart that every texture is on."""
    return Chart(load_mesh())


def _shrunk(image: Image, pixels: Floats, crowding: float) -> tuple[Image, Floats]:
    """Return the part of the image under the face at about a pixel a texel, and the new pixels."""
    last = np.array(image.shape[1::-1]) - 1
    low = np.clip(pixels.min(axis=0) - 2 * crowding, 0, last).astype(int)
    high = np.clip(pixels.max(axis=0) + 2 * crowding, low, last).astype(int) + 1
    size = np.clip((high - low) / crowding, 1, 4 * SIZE).astype(int)
    # Four samples for each new pixel, so that the cost does not grow with the face.
    double = cv2.resize(image[low[1] : high[1], low[0] : high[0]], (2 * size).tolist())
    small = cv2.resize(double, size.tolist(), interpolation=cv2.INTER_AREA)
    return np.asarray(small), (pixels - low + 0.5) * size / (high - low) - 0.5


@compiled("f4[::1](f8[:, ::1], f8[:, ::1], i8[:, ::1])")
def _area_ratios(pixels: Floats, front: Floats, triangles: Indices) -> Floats:
    ratios = np.empty(len(triangles), np.float32)
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        seen = (pixels[c, 0] - pixels[a, 0]) * (pixels[b, 1] - pixels[a, 1])
        seen -= (pixels[b, 0] - pixels[a, 0]) * (pixels[c, 1] - pixels[a, 1])
        whole = (front[b, 1] - front[a, 1]) * (front[c, 2] - front[a, 2])
        whole -= (front[c, 1] - front[a, 1]) * (front[b, 2] - front[a, 2])
        # Closed lips and eyes have no area from any side, and are not foreshortened for that.
        ratio = seen / whole if abs(whole) > 1 else 1.0
        # In 255ths, so that a message carries it exactly.
        ratios[t] = np.float32(round(255 * min(max(ratio, 0.0), 1.0))) / np.float64(255)
    return ratios


@compiled(
    "Tuple((f4[:, :, ::1], f4[:, ::1]))"
    "(f8[:, ::1], f4[::1], i8[:, ::1], f8[:, ::1], i8[::1], i8[::1], i8, i8)"
)
def _places(
    pixels: Floats,
    ratios: Floats,
    corners: Indices,
    shares: Floats,
    owners: Indices,
    texels: Indices,
    height: int,
    width: int,
) -> tuple[Floats, Floats]:
    """Return each texel's column and row in the image, and its confidence."""
    places = np.full((2, SIZE * SIZE), -2, np.float32)
    confidence = np.zeros(SIZE * SIZE, np.float32)
    for i in range(len(texels)):
        a, b, c = np.uint64(corners[i, 0]), np.uint64(corners[i, 1]), np.uint64(corners[i, 2])
        u = shares[i, 0] * pixels[a, 0] + shares[i, 1] * pixels[b, 0] + shares[i, 2] * pixels[c, 0]
        v = shares[i, 0] * pixels[a, 1] + shares[i, 1] * pixels[b, 1] + shares[i, 2] * pixels[c, 1]
        if 0 <= u <= width - 1 and 0 <= v <= height - 1:
            texel = np.uint64(texels[i])
            places[0, texel], places[1, texel] = u, v
            confidence[texel] = ratios[np.uint64(owners[i])]
    return places.reshape(2, SIZE, SIZE), confidence.reshape(SIZE, SIZE)
