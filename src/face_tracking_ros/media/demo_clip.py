"""The built-in clip: matplotlib's public-domain portrait of Grace Hopper, set in motion."""

import math
from importlib.resources import files
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from scipy.sparse import csr_matrix
from scipy.spatial import Delaunay

from face_tracking_ros.errors import ModelError
from face_tracking_ros.geometry.arrays import Floats, Image
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.pose import Pose, rotation_from_angles
from face_tracking_ros.geometry.warping import project
from face_tracking_ros.media.photos import read_photo
from face_tracking_ros.media.video_writer import VideoWriter
from face_tracking_ros.tracking import Tracker

WIDTH, HEIGHT, FPS = 640, 480, 30.0
DURATION_S = 10.0

# The head turns about the top of the neck, which is here in the head frame.
_NECK_M = np.array([-0.09, 0.0, -0.07])
# Points around the cap and the ears, as (y, z) in the head frame, which turn with the head.
_AROUND_M = [(y, z) for y in (-0.1, 0.1) for z in (-0.03, 0.04, 0.11)] + [(0, 0.11), (0, 0.15)]
# The warp is smooth, so it is worked out for every fourth pixel.
_STEP_PX = 4
_SMILE = {"lip_corner_puller": 1.0, "lip_stretcher": 0.3, "upper_lip_raiser": 0.3}


class PortraitAnimation:
    """Moves the portrait's pixels as the points of a mesh that was fitted to it would move."""

    def __init__(self, model_dir: str = "") -> None:
        self._image = _framed_portrait()
        self._camera = Camera.guess(WIDTH, HEIGHT)
        tracker = Tracker(max_faces=1, stills=True, model_dir=model_dir)
        faces = tracker.update(self._image, 0.0, self._camera)
        if not faces:
            raise ModelError("the networks found no face in the built-in portrait")
        self._mesh, self._camera_from_head = tracker.mesh, faces[0].camera_from_head
        around = [(_NECK_M[0], y, z) for y, z in _AROUND_M]
        self._points = np.vstack([faces[0].vertices, around])
        self._at_rest = project(self._points, self._camera_from_head, self._camera)
        self._pixels = np.dstack(np.meshgrid(range(WIDTH), range(HEIGHT))).astype(np.float32)
        self._grid = self._pixels[::_STEP_PX, ::_STEP_PX].copy()
        self._spread = _spreading(self._at_rest, self._grid.reshape(-1, 2))

    def image(
        self, yaw_deg: float = 0, pitch_deg: float = 0, roll_deg: float = 0, smile: float = 0
    ) -> Image:
        """Return the portrait with its head turned by these angles, and a smile from 0 to 1."""
        amounts = [smile * _SMILE.get(name, 0.0) for name in self._mesh.animation_names]
        points = self._points.copy()
        points[: len(self._mesh.vertices)] += np.tensordot(amounts, self._mesh.animation_units, 1)
        turn = rotation_from_angles(yaw_deg, pitch_deg, roll_deg)
        pose = self._camera_from_head @ Pose(turn, _NECK_M - turn @ _NECK_M)
        moves = (project(points, pose, self._camera) - self._at_rest).astype(np.float32)
        flow = np.asarray(self._spread @ moves).reshape(self._grid.shape)
        # The flow says where each pixel goes; a few rounds find where each came from.
        back = flow
        for _ in range(4):
            origins = (self._grid - back) / _STEP_PX
            back = _sample(flow, origins)
        origins = self._pixels - _sample(back, self._pixels / _STEP_PX)
        return np.asarray(_sample(self._image, origins), np.uint8)

    def image_at(self, time_s: float) -> Image:
        """Return a frame of the clip: she looks to each side, nods, and then smiles."""

        def swell(start_s: float, end_s: float, waves: float = 0.5) -> float:
            phase = min(max((time_s - start_s) / (end_s - start_s), 0), 1)
            return math.sin(math.pi * phase) * math.sin(2 * math.pi * waves * phase)

        return self.image(
            yaw_deg=20 * swell(0.3, 4.8, waves=1),
            pitch_deg=9 * swell(4.8, 6.6, waves=2.5),
            roll_deg=4 * swell(0.3, 4.8, waves=1) - 5 * swell(6.6, DURATION_S),
            smile=min(2.5 * swell(6.6, DURATION_S), 1),
        )


def write_demo_clip(path: Path, animation: PortraitAnimation, seconds: float = DURATION_S) -> Path:
    """Write the clip, or its first seconds, as an .mp4."""
    with VideoWriter(path, FPS) as video:
        for index in range(round(seconds * FPS)):
            video.write(animation.image_at(index / FPS), index / FPS)
    return path


def _framed_portrait() -> Image:
    portrait = read_photo(str(files("matplotlib") / "mpl-data/sample_data/grace_hopper.jpg"))
    top = portrait[: portrait.shape[1] * HEIGHT // WIDTH]
    return np.asarray(cv2.resize(top, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC), np.uint8)


def _spreading(points: Floats, pixels: Floats) -> Any:
    """Return the sparse matrix that interpolates moves of the points; the border stays still."""
    border = [
        (x, y)
        for x in np.linspace(-1, WIDTH, 9)
        for y in np.linspace(-40, HEIGHT, 7)
        if x in (-1, WIDTH) or y in (-40, HEIGHT)
    ]
    mesh = Delaunay(np.vstack([points, border]))
    triangles = mesh.find_simplex(pixels)
    maps = mesh.transform[triangles]
    weights = np.einsum("nij,nj->ni", maps[:, :2], pixels - maps[:, 2])
    weights = np.column_stack([weights, 1 - weights.sum(axis=1)]).astype(np.float32)
    rows = np.arange(len(pixels)).repeat(3)
    spread = csr_matrix((weights.ravel(), (rows, mesh.simplices[triangles].ravel())))
    return spread[:, : len(points)]


def _sample(field: Any, at: Any) -> Any:
    x, y = cv2.split(at)
    return cv2.remap(field, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
