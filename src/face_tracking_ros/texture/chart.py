"""Where each texel of the map lies on the built-in mesh."""

from functools import cache

import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Image, Indices, Mask
from face_tracking_ros.geometry.compiled import FRAME, compiled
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
# A texel's four pixels lie this share of its width apart, so that fine detail does not alias.
_APART = 0.8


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
        texture, confidence = _sampled(
            image if image.ndim == 3 else image[:, :, None],
            np.ascontiguousarray(pixels),
            ratios,
            self.surface.corners,
            self.surface.shares,
            self._owners,
            self._texels,
            px_per_m * SIDE_M / SIZE,
        )
        return texture.reshape(SIZE, SIZE, *image.shape[2:]), confidence


@cache
def built_in_chart() -> Chart:
    """Return the one chart that every texture is on."""
    return Chart(load_mesh())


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
    "Tuple((u1[:, ::1], f4[:, ::1]))"
    f"({FRAME}, f8[:, ::1], f4[::1], i8[:, ::1], f8[:, ::1], i8[::1], i8[::1], f8)"
)
def _sampled(
    image: Image,
    pixels: Floats,
    ratios: Floats,
    corners: Indices,
    shares: Floats,
    owners: Indices,
    texels: Indices,
    pixels_a_texel: float,
) -> tuple[Image, Floats]:
    """Return each texel's channels and its confidence. Four pixels make a texel at any scale."""
    height, width, channels = image.shape
    texture = np.zeros((SIZE * SIZE, channels), np.uint8)
    confidence = np.zeros(SIZE * SIZE, np.float32)
    apart = max(round(_APART * pixels_a_texel), 1)
    back = (apart - 1) / 2
    for i in range(len(texels)):
        a, b, c = np.uint64(corners[i, 0]), np.uint64(corners[i, 1]), np.uint64(corners[i, 2])
        u = shares[i, 0] * pixels[a, 0] + shares[i, 1] * pixels[b, 0] + shares[i, 2] * pixels[c, 0]
        v = shares[i, 0] * pixels[a, 1] + shares[i, 1] * pixels[b, 1] + shares[i, 2] * pixels[c, 1]
        u, v = u - back, v - back
        if 0 <= u < width - apart and 0 <= v < height - apart:
            left, top, texel = np.uint64(u), np.uint64(v), np.uint64(texels[i])
            right, bottom = left + np.uint64(apart), top + np.uint64(apart)
            # The share of the right pair and of the lower pair, in 256ths.
            x, y = int(256 * (u - left + back) / apart), int(256 * (v - top + back) / apart)
            for k in range(np.uint64(channels)):
                upper = (256 - x) * image[top, left, k] + x * image[top, right, k]
                lower = (256 - x) * image[bottom, left, k] + x * image[bottom, right, k]
                texture[texel, k] = ((256 - y) * upper + y * lower + 32768) >> 16
            confidence[texel] = ratios[np.uint64(owners[i])]
    return texture, confidence.reshape(SIZE, SIZE)
