"""Makes a photo of a face move, turn and catch the light, for training."""

import cv2
import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Image
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.pose import rotation_from_angles
from face_tracking_ros.geometry.similarity import fit_similarity
from face_tracking_ros.geometry.surface import surface_under
from face_tracking_ros.texture.chart import built_in_chart
from face_tracking_ros.texture.gauge import Measurement

_SIDE_PX = 256
_PX_PER_M = 900
CAMERA = Camera(_SIDE_PX, _SIDE_PX, 1e4, 1e4, (_SIDE_PX - 1) / 2, (_SIDE_PX - 1) / 2)
"""So far away that it sees no perspective, like the renderer."""

# Hair and neck hang on a skirt that spreads this much wider than the face, and this far back.
_SKIRT = 2.4
_SKIRT_DEPTH_M = 0.05
_INNER_LIPS = (78, 81, 13, 311, 308, 402, 14, 178)
_TEETH_M = 0.006
# The grey of the mouth's inside and of the teeth, as shares of the skin's.
_MOUTH_SHADE = (0.15, 0.4)
_TEETH_SHADE = (0.7, 1.3)


class Puppet:
    """A photo on its own mesh."""

    def __init__(self, photo: Image, found: Measurement) -> None:
        self._mesh = mesh = built_in_chart().mesh
        shrink = _PX_PER_M / found.px_per_m
        middle = found.pixels.mean(axis=0)
        blurred = cv2.GaussianBlur(photo, (0, 0), 0.4 / shrink)
        to_crop = np.c_[shrink * np.eye(2), CAMERA.cx - shrink * middle]
        self._photo = cv2.warpAffine(
            blurred, to_crop, (_SIDE_PX,) * 2, borderMode=cv2.BORDER_REPLICATE
        )
        self._face = np.c_[-found.depths_m, (found.pixels - middle) * (1, -1) / found.px_per_m]
        self._from_head = fit_similarity(found.shape, self._face)[1].rotation
        rim = mesh.outline[np.argsort(np.arctan2(*self._face[mesh.outline, 1:].T))]
        self._skirt = self._face[rim] * (1, _SKIRT, _SKIRT) - (_SKIRT_DEPTH_M, 0, 0)
        hem = len(self._face) + np.arange(len(rim))
        self._triangles = np.r_[
            mesh.triangles,
            np.c_[rim, hem, np.roll(hem, 1)],
            np.c_[rim, np.roll(hem, 1), np.roll(rim, 1)],
        ]
        steps = (np.arange(_SIDE_PX // 2) * 2 + 0.5 - CAMERA.cx) / _PX_PER_M
        self._spots = np.stack(np.meshgrid(steps, -steps), axis=-1).reshape(-1, 2)

    def pose(
        self, animation: Floats, angles_deg: Floats, light: Floats, random: np.random.Generator
    ) -> tuple[Image, Floats]:
        """Return a picture, and the vertices' pixels in it.

        `light` points at a lamp in the head frame; its length is the lamp's share of all light.
        """
        turn = rotation_from_angles(*angles_deg)
        shifts = np.tensordot(animation, self._mesh.animation_units, 1) @ self._from_head.T
        face = (self._face + shifts) @ turn.T
        surface, hit = surface_under(
            self._spots, np.r_[face, self._skirt @ turn.T], self._triangles
        )
        shades = np.maximum(self._mesh.normals(face) @ light, 0) + 1 - np.linalg.norm(light)
        fields = np.c_[_pixels(self._spots), np.ones(len(hit))]
        sources = _pixels(np.r_[self._face, self._skirt][:, 1:])
        fields[hit] = surface.at(np.c_[sources, np.r_[shades, np.ones(len(self._skirt))]])
        half = _SIDE_PX // 2
        dense = cv2.resize(fields.astype(np.float32).reshape(half, half, 3), (_SIDE_PX,) * 2)
        picture = cv2.remap(
            self._photo,
            dense[..., 0],
            dense[..., 1],
            cv2.INTER_LINEAR,
            borderMode=cv2.BORDER_REPLICATE,
        )
        pixels = _pixels(face[:, 1:])
        self._open_mouth(np.asarray(picture), pixels, shifts, random)
        shading = dense[..., 2:] if picture.ndim == 3 else dense[..., 2]
        return np.clip(picture * shading, 0, 255).astype(np.uint8), pixels

    def _open_mouth(
        self, picture: Image, pixels: Floats, shifts: Floats, random: np.random.Generator
    ) -> None:
        """Paint teeth and darkness between lips that the animation has parted."""
        lips = self._mesh.vertices_at(*_INNER_LIPS)
        if (shifts[lips[2], 2] - shifts[lips[6], 2]) * _PX_PER_M < 1:
            return
        skin = float(
            np.median(picture[_SIDE_PX // 3 : -_SIDE_PX // 3, _SIDE_PX // 3 : -_SIDE_PX // 3])
        )
        hole, inside = np.zeros((2, _SIDE_PX, _SIDE_PX), np.uint8)
        cv2.fillPoly(hole, [(16 * pixels[lips]).astype(np.int32)], 255, cv2.LINE_AA, 4)
        inside[:] = skin * random.uniform(*_MOUTH_SHADE)
        teeth = pixels[lips[1:4]]
        teeth = np.r_[
            teeth - (0, 3), np.add(teeth[::-1], (0, random.uniform(0, _TEETH_M) * _PX_PER_M))
        ]
        shade = min(skin * random.uniform(*_TEETH_SHADE), 255)
        cv2.fillPoly(inside, [(16 * teeth).astype(np.int32)], shade, cv2.LINE_AA, 4)
        share = cv2.GaussianBlur(hole, (3, 3), 0) / np.float32(255)
        picture.T[:] = picture.T * (1 - share.T) + (inside * share).T


def _pixels(spots: Floats) -> Floats:
    return np.asarray(spots * (_PX_PER_M, -_PX_PER_M) + CAMERA.cx)
