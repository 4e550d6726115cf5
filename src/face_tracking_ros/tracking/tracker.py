"""The facade: images in, faces out."""

import math
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from face_tracking_ros.errors import InputError
from face_tracking_ros.estimators.loading import load_estimator
from face_tracking_ros.geometry.arrays import Image
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.warping import bounds
from face_tracking_ros.geometry.wfm import load_mesh
from face_tracking_ros.settings.tracker import TrackerSettings
from face_tracking_ros.tracking.face import Face
from face_tracking_ros.tracking.landmarks import LandmarkFinder
from face_tracking_ros.tracking.model import HeadModel
from face_tracking_ros.tracking.model_files import fetch_models
from face_tracking_ros.tracking.scene import Scene
from face_tracking_ros.tracking.search import Search
from face_tracking_ros.tracking.track import Track


class Tracker:
    """Tracks the heads in a stream of images."""

    def __init__(self, settings: TrackerSettings | None = None, **changes: Any) -> None:
        self.settings = replace(settings or TrackerSettings(), **changes)
        threadpool_limits(1)
        cv2.setNumThreads(1)
        self._plugin = load_estimator(self.settings.estimator)
        self.mesh = load_mesh(self.settings.mesh)
        self._model = HeadModel(self.mesh)
        folder = fetch_models(self.settings.model_dir)
        self._finder = LandmarkFinder(folder)
        self._search = Search(folder)
        self.camera = Camera.guess(640, 480)
        self._time_s = self._stamp_s = 0.0
        self._ids = 0
        self.reset()

    def reset(self) -> None:
        self._tracks: dict[Track, Face] = {}
        self._search.reset()

    def set_estimator(self, name: str) -> None:
        self._plugin = load_estimator(name)
        self.settings = replace(self.settings, estimator=name)
        self.reset()

    def update(self, image: Image, stamp_s: float, camera: Camera | None = None) -> list[Face]:
        if not isinstance(image, np.ndarray) or image.dtype != np.uint8:
            raise InputError("the image must be uint8")
        height, width = image.shape[:2]
        if camera:
            self.camera = camera.resized(width, height)
        elif (self.camera.width, self.camera.height) != (width, height):
            self.camera = Camera.guess(width, height)
        if self.settings.stills or stamp_s < self._stamp_s:
            self.reset()
        self._time_s += stamp_s - self._stamp_s if stamp_s > self._stamp_s else 1 / 30
        self._stamp_s = stamp_s
        scene = Scene(image, self.camera, self._time_s, self._model, self._plugin, self._finder)
        for track, face in list(self._tracks.items()):
            if track.follow(scene, True):
                self._tracks[track] = self._face(track, face.id, face.slot)
            else:
                del self._tracks[track]
                self._search.lost(face.box, self._time_s)
        if len(self._tracks) < self.settings.max_faces:
            boxes = [face.box for face in self._tracks.values()]
            for region in self._search.candidates(image, self._time_s, boxes):
                boxes = [face.box for face in self._tracks.values()]
                if len(boxes) == self.settings.max_faces or any(
                    0 < region.x - x < w and 0 < region.y - y < h for x, y, w, h in boxes
                ):
                    continue
                sighting = scene.sight_in(region)
                if sighting:
                    track = Track(scene, sighting)
                    slot = min(set(range(17)) - {face.slot for face in self._tracks.values()})
                    self._tracks[track] = self._face(track, self._ids, slot)
                    self._ids += 1
        return list(self._tracks.values())

    def _face(self, track: Track, id: int, slot: int) -> Face:
        pose = track.pose
        l, t, r, b = bounds(track.vertices, pose.rotation, pose.translation, self.camera.packed)
        return Face(
            id,
            slot,
            pose,
            np.eye(6) * 1e-3,
            track.match,
            track.state,
            track.animator.values,
            (l, t, r - l, b - t),
            track.vertices,
        )
