"""The facade: frames and their tracked faces in, textures out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from face_tracking_ros.errors import InputError
from face_tracking_ros.geometry.arrays import Floats, Image, Indices
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.mesh import PUPIL_DISTANCE_M
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.geometry.warping import project
from face_tracking_ros.texture.chart import built_in_chart
from face_tracking_ros.texture.gauge import Gauge, Measurement
from face_tracking_ros.texture.texture import Texture
from face_tracking_ros.tracking.face import Face, FaceState
from face_tracking_ros.tracking.landmarks import region_around
from face_tracking_ros.tracking.model_files import fetch_models

# The landmark network is most of the cost, so it looks at every fourth frame of a 30 Hz camera.
_PERIOD_S = 0.115
# A head that seems to move this far in a frame, and this fast, was cut to.
_JUMP_M = 0.012
_JUMP_M_PER_S = 0.45


@dataclass(eq=False)
class _Anchor:
    """A face as last measured. The tracker's pose and animation carry it from there."""

    measurement: Measurement
    stamp_s: float
    points: Floats
    """The measured vertices, in the tracker's head frame."""
    tracked: Floats
    """The tracker's vertices at the time, on whichever mesh it uses."""
    nearest: Indices
    """The tracker's vertex that moves each of ours."""
    pose: Pose
    """The pose in the latest frame."""


class TextureMapper:
    """Maps the faces in a stream of frames. With `stills`, no frame is related to another."""

    def __init__(self, model_dir: str = "", stills: bool = False) -> None:
        self._chart = built_in_chart()
        self.animation_names = self._chart.mesh.animation_names
        self._gauge = Gauge(self._chart.mesh, fetch_models(model_dir))
        self._stills = stills
        self._anchors: dict[int, _Anchor] = {}
        self._stamp_s = -math.inf

    def reset(self) -> None:
        """Forget every face."""
        self._anchors = {}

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
        before, self._anchors = {} if self._stills or step_s < 0 else self._anchors, {}
        return [self._map(image, face, camera, before.get(face.id), step_s) for face in faces]

    def map_photo(
        self, image: Image, camera: Camera, pixels: Floats
    ) -> tuple[Texture, Measurement]:
        """Map an upright face that covers about these pixels, with no tracker."""
        found = self._gauge.measure(image, camera, region_around(pixels, 0))
        return self._texture(0, image, found.pixels, found, 0 * found.shape, True, True), found

    def _map(
        self, image: Image, face: Face, camera: Camera, anchor: _Anchor | None, step_s: float
    ) -> Texture:
        pose = face.camera_from_head
        if anchor and anchor.tracked.shape != face.vertices.shape:
            anchor = None
        resumed = not anchor or face.state == FaceState.FOUND or _cut(anchor.pose, pose, step_s)
        shifts = np.zeros_like(self._chart.vertices)
        if anchor:
            shifts = (face.vertices - anchor.tracked)[anchor.nearest]
        pixels = project(anchor.points + shifts if anchor else face.vertices, pose, camera)
        # Stamps that stand still say nothing of how old the anchor is.
        measured = resumed or not step_s
        if not anchor or measured or self._stamp_s - anchor.stamp_s > _PERIOD_S:
            anchor = self._anchor(image, face, camera, pixels, anchor)
            measured, pixels, shifts = True, anchor.measurement.pixels, 0 * shifts
        anchor.pose = pose
        self._anchors[face.id] = anchor
        return self._texture(face.id, image, pixels, anchor.measurement, shifts, measured, resumed)

    def _anchor(
        self, image: Image, face: Face, camera: Camera, pixels: Floats, old: _Anchor | None
    ) -> _Anchor:
        pose = face.camera_from_head
        up = pose.rotation[:, 2]
        region = region_around(pixels, math.atan2(up[0], -up[1]))
        found = self._gauge.measure(image, camera, region)
        rays = np.c_[camera.rays(found.pixels), np.ones(len(found.pixels))]
        middle = np.linalg.norm(pose.apply(self._chart.vertices.mean(axis=0)))
        ranges = (middle + found.depths_m) / np.linalg.norm(rays, axis=1)
        points = pose.inverse().apply(rays * ranges[:, None])
        if old:
            nearest = old.nearest
        else:
            nearest = np.linalg.norm(found.shape[:, None] - face.vertices, axis=2).argmin(axis=1)
        return _Anchor(found, self._stamp_s, points, face.vertices, nearest, pose)

    def _texture(
        self,
        face_id: int,
        image: Image,
        pixels: Floats,
        found: Measurement,
        shifts: Floats,
        measured: bool,
        resumed: bool,
    ) -> Texture:
        shape = found.shape + shifts
        texels, confidence = self._chart.unwarp(image, pixels, shape, found.px_per_m)
        animation = self._gauge.units_of_shape(found.shape) + self._gauge.units_of_motion(shifts)
        return Texture(
            face_id=face_id,
            image=texels,
            confidence=confidence,
            animation=animation.astype(np.float32),
            shape=shape.astype(np.float32),
            view_deg=found.view_deg,
            pupil_distance_px=found.px_per_m * PUPIL_DISTANCE_M,
            presence=found.presence,
            measured=measured,
            resumed=resumed,
        )


def _cut(before: Pose, after: Pose, step_s: float) -> bool:
    """Whether the head jumped. Distance is left out, being the noisiest part of a pose."""
    (x, y, z), (u, v, w) = before.translation.tolist(), after.translation.tolist()
    return math.hypot(x * w / z - u, y * w / z - v) > max(_JUMP_M, _JUMP_M_PER_S * step_s)
