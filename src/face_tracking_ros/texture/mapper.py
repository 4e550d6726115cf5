"""The facade: frames and their tracked faces in, textures out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from face_tracking_ros.errors import InputError
from face_tracking_ros.geometry.arrays import Floats, Image
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.mesh import PUPIL_DISTANCE_M
from face_tracking_ros.geometry.warping import project
from face_tracking_ros.texture.chart import built_in_chart
from face_tracking_ros.texture.continuity import Continuity, differ
from face_tracking_ros.texture.flow import Flow
from face_tracking_ros.texture.gauge import Gauge, Measurement
from face_tracking_ros.texture.texture import Texture
from face_tracking_ros.tracking.face import Face, FaceState
from face_tracking_ros.tracking.landmarks import region_around
from face_tracking_ros.tracking.model_files import fetch_models

# The landmark network is most of the cost, so it looks at every fifth frame of a 30 Hz camera,
# and at every eleventh once the face has been still for a while.
_PERIOD_S, _STILL_PERIOD_S = 0.15, 0.35
_STILL_S = 0.5
# A face is still while no unit has moved this far, and its map is within this share of brightness.
_STIRRED_UNITS, _STIRRED_SHARE = 0.08, 0.035
# Landmarks this far from the tracked head are those of someone passing, and count as no face.
_ASTRAY_M = 0.05
# No face is this many times larger than the image.
_WIDEST = 20


@dataclass(eq=False)
class _Anchor:
    """A face as last measured. The tracker's pose and optical flow carry it from there."""

    texture: Texture
    grey: Image
    stamp_s: float
    points: Floats
    """The measured vertices, in the tracker's head frame."""
    moved: Floats
    """How far each animation unit had moved by the latest frame."""
    stirred_s: float
    """When the face last moved."""


class TextureMapper:
    """Maps the faces in a stream of frames. With `stills`, no frame is related to another."""

    def __init__(self, model_dir: str = "", stills: bool = False) -> None:
        self._chart = built_in_chart()
        self.animation_names = self._chart.mesh.animation_names
        self._units = self._chart.mesh.animation_units.reshape(len(self.animation_names), -1)
        self._gauge = Gauge(self._chart.mesh, fetch_models(model_dir))
        self._flow = Flow(self._chart)
        self._stills = stills
        self._faces: dict[int, tuple[_Anchor, Continuity]] = {}
        self._stamp_s = -math.inf

    def reset(self) -> None:
        """Forget every face."""
        self._faces = {}

    def update(
        self, image: Image, stamp_s: float, faces: Sequence[Face], camera: Camera
    ) -> list[Texture]:
        """Return a texture for each face that a tracker found in this image with this camera."""
        if image.shape[:2] != (camera.height, camera.width):
            raise InputError(
                f"the image is {image.shape[1]}x{image.shape[0]}, but its faces were tracked in"
                f" one of {camera.width}x{camera.height}"
            )
        step_s, self._stamp_s = stamp_s - self._stamp_s, stamp_s
        before, self._faces = {} if self._stills or step_s < 0 else self._faces, {}
        return [self._map(image, face, camera, before.get(face.id), step_s) for face in faces]

    def map_photo(
        self, image: Image, camera: Camera, pixels: Floats, roll_rad: float = 0.0
    ) -> tuple[Texture, Measurement]:
        """Map a face that covers about these pixels, with no tracker."""
        found = self._gauge.measure(image, camera, region_around(pixels, roll_rad))
        texels, confidence = self._chart.unwarp(image, found.pixels, found.shape, found.px_per_m)
        texture = Texture(
            face_id=0,
            image=texels,
            confidence=confidence,
            animation=self._gauge.units_of(found.shape).astype(np.float32),
            shape=found.shape.astype(np.float32),
            view_deg=found.view_deg,
            pupil_distance_px=found.px_per_m * PUPIL_DISTANCE_M,
            presence=found.presence,
            measured=True,
            resumed=True,
        )
        return texture, found

    def _map(
        self,
        image: Image,
        face: Face,
        camera: Camera,
        known: tuple[_Anchor, Continuity] | None,
        step_s: float,
    ) -> Texture:
        pose = face.camera_from_head
        if known and face.state != FaceState.FOUND:
            anchor, continuity = known
            texture, grey, anchor = self._follow(image, face, camera, anchor, step_s)
            if not continuity.is_cut(pose, grey, step_s):
                self._faces[face.id] = anchor, continuity
                return texture
        anchor = self._measure(image, face, camera, self._expected(face, camera), True)
        self._faces[face.id] = anchor, Continuity(pose, anchor.grey)
        return anchor.texture

    def _follow(
        self, image: Image, face: Face, camera: Camera, anchor: _Anchor, step_s: float
    ) -> tuple[Texture, Image, _Anchor]:
        """Return the texture, its grey image, and the anchor to go on from."""
        pose = face.camera_from_head
        pixels = project(anchor.points + (anchor.moved @ self._units).reshape(-1, 3), pose, camera)
        period_s = _STILL_PERIOD_S if self._stamp_s - anchor.stirred_s > _STILL_S else _PERIOD_S
        # Stamps that stand still say nothing of how old the anchor is.
        if not step_s or self._stamp_s - anchor.stamp_s > period_s:
            pixels = pixels if anchor.texture.presence > 0 else self._expected(face, camera)
            new = self._measure(image, face, camera, pixels, False)
            new.stirred_s = anchor.stirred_s
            return new.texture, new.grey, new
        last = anchor.texture
        px_per_m = last.pupil_distance_px / PUPIL_DISTANCE_M
        texels, confidence = self._chart.unwarp(image, pixels, last.shape, px_per_m)
        grey = _grey(texels)
        anchor.moved = self._flow.refined(anchor.grey, grey, anchor.moved)
        if np.abs(anchor.moved).max() > _STIRRED_UNITS or differ(grey, anchor.grey, _STIRRED_SHARE):
            anchor.stirred_s = self._stamp_s
        texture = replace(
            last,
            image=texels,
            confidence=confidence,
            animation=(last.animation + anchor.moved).astype(np.float32),
            shape=(last.shape + (anchor.moved @ self._units).reshape(-1, 3)).astype(np.float32),
            measured=False,
            resumed=False,
        )
        return texture, grey, anchor

    def _expected(self, face: Face, camera: Camera) -> Floats:
        """Return the pixels of the tracker's mesh, or of the mean face if it gave none."""
        vertices = face.vertices if len(face.vertices) > 2 else self._chart.vertices
        pixels = project(vertices, face.camera_from_head, camera)
        if not 1 < np.ptp(pixels, axis=0).max() < _WIDEST * max(camera.width, camera.height):
            raise InputError(f"the pose of face {face.id} puts it where the camera cannot see it")
        return pixels

    def _measure(
        self, image: Image, face: Face, camera: Camera, pixels: Floats, resumed: bool
    ) -> _Anchor:
        pose = face.camera_from_head
        up = pose.rotation[:, 2]
        texture, found = self.map_photo(image, camera, pixels, math.atan2(up[0], -up[1]))
        middle = np.linalg.norm(pose.apply(self._chart.middle))
        points = pose.inverse().apply(found.rays * (middle + found.depths_m)[:, None])
        astray = np.linalg.norm(points.mean(axis=0) - self._chart.middle) > _ASTRAY_M
        presence = min(found.presence, 0.0) if astray else found.presence
        texture = replace(texture, face_id=face.id, resumed=resumed, presence=presence)
        still = np.zeros(len(self._units))
        return _Anchor(texture, _grey(texture.image), self._stamp_s, points, still, self._stamp_s)


def _grey(image: Image) -> Image:
    return np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)) if image.ndim == 3 else image
