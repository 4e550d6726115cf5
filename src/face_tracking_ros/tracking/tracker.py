"""The facade: images in, faces out."""

import math
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from face_tracking_ros.errors import InputError, SettingError
from face_tracking_ros.estimators.loading import load_estimator
from face_tracking_ros.geometry.arrays import Image
from face_tracking_ros.geometry.boxes import Box, centre_of, coincide
from face_tracking_ros.geometry.camera import MAX_SIDE_PX, Camera
from face_tracking_ros.geometry.mesh import PUPIL_DISTANCE_M
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.geometry.steps import turn_of
from face_tracking_ros.geometry.wfm import load_mesh
from face_tracking_ros.settings.tracker import TrackerSettings
from face_tracking_ros.tracking import uncertainty
from face_tracking_ros.tracking.face import Face
from face_tracking_ros.tracking.fitting import Sighting
from face_tracking_ros.tracking.landmarks import LandmarkFinder
from face_tracking_ros.tracking.measurement import Measurement
from face_tracking_ros.tracking.model import HeadModel
from face_tracking_ros.tracking.model_files import fetch_models
from face_tracking_ros.tracking.network import Region
from face_tracking_ros.tracking.roster import Roster
from face_tracking_ros.tracking.scene import Scene
from face_tracking_ros.tracking.search import Search

# The time between frames whose stamps do not rise.
_NOMINAL_PERIOD_S = 1 / 30
_SHORTEST_PERIOD_S = 1e-3


class Tracker:
    """Tracks the heads in a stream of images. The same frames and stamps give the same faces.

    Settings are those of `TrackerSettings`, given whole or by name: `Tracker(max_faces=1)`.
    OpenCV and BLAS are set to one thread, since their pools only spin on work this small.
    """

    def __init__(self, settings: TrackerSettings | None = None, **changes: Any) -> None:
        for name in changes.keys() - TrackerSettings.declared().keys():
            known = ", ".join(TrackerSettings.declared())
            raise SettingError(f"the tracker has no setting {name!r}; it has {known}")
        self.settings = replace(settings or TrackerSettings(), **changes)
        threadpool_limits(1)
        cv2.setNumThreads(1)
        self._plugin = load_estimator(self.settings.estimator)
        self.mesh = load_mesh(self.settings.mesh)
        self._model = HeadModel(self.mesh)
        folder = fetch_models(self.settings.model_dir)
        self._finder = LandmarkFinder(folder)
        self._search = Search(folder)
        self._roster = Roster()
        self.camera = Camera.guess(640, 480)
        """The camera that the last frame was measured with."""
        self._given: tuple[Camera | None, int, int] | None = None
        self._time_s = 0.0
        self.reset()

    def reset(self) -> None:
        """Forget every face, as between unrelated clips. Ids go on rising."""
        self._roster.clear()
        self._search.reset()
        self._stamp_s = -math.inf
        self._started = False

    def set_estimator(self, name: str) -> None:
        """Change the plugin. Faces keep their ids and shapes. On an error the old one stays."""
        self._plugin = load_estimator(name)
        self.settings = replace(self.settings, estimator=name)
        self._roster.forget_estimators()

    def update(self, image: Image, stamp_s: float, camera: Camera | None = None) -> list[Face]:
        """Return the faces in the next frame, the main one first.

        Args:
            image: uint8, (height, width, 3) in BGR order or (height, width) in grey.
            stamp_s: When it was taken. If time jumps back, every face is forgotten.
            camera: Its calibration, for this or another resolution. None means a typical webcam.
        """
        image = _checked(image)
        self._advance(stamp_s)
        self._use(camera, image.shape[1], image.shape[0])
        scene = Scene(image, self.camera, self._time_s, self._model, self._plugin, self._finder)
        if self.settings.stills:
            return self._in_still(scene)
        roster = self._roster
        for box in roster.follow(scene):
            self._search.lost(box, scene.time_s)
        alone = not roster.present
        if len(roster.present) < self.settings.max_faces and not roster.busy:
            for region in self._search.candidates(image, scene.time_s, roster.boxes):
                sighting = _new_face(scene, region, roster.boxes)
                if sighting and not roster.admit(scene, sighting):
                    self._search.watch(sighting.box, scene.time_s)
                # The search keeps the other candidates for the next frame, to keep this short.
                full = len(roster.present) == self.settings.max_faces
                if full or (sighting and self._started):
                    break
        self._started = True
        roster.choose_main(scene.time_s, at_once=alone)
        return [self._face(p.id, p.slot, p.track.measurement, p.box) for p in roster.present]

    def _advance(self, stamp_s: float) -> None:
        if not math.isfinite(stamp_s):
            raise InputError(f"the image's stamp is {stamp_s}")
        if stamp_s < self._stamp_s:
            self.reset()
        elapsed_s = stamp_s - self._stamp_s
        # Rounded, so that the results do not depend on the epoch of the stamps.
        rising = 0 < elapsed_s < math.inf
        self._time_s += (
            max(round(elapsed_s, 5), _SHORTEST_PERIOD_S) if rising else _NOMINAL_PERIOD_S
        )
        self._stamp_s = stamp_s

    def _use(self, given: Camera | None, width: int, height: int) -> None:
        if (given, width, height) == self._given:
            return
        self._given = given, width, height
        camera = given.fitted(width, height) if given else Camera.guess(width, height)
        if camera != self.camera:  # poses and boxes no longer fit, so find everyone again
            for person in self._roster.present[:]:
                self._roster.lose(person)
            self._search.reset()
            self._started = False
        self.camera = camera

    def _in_still(self, scene: Scene) -> list[Face]:
        sightings: list[Sighting] = []
        for region in self._search.everywhere(scene.image, thorough=True):
            sighting = _new_face(scene, region, [other.box for other in sightings])
            sightings += [sighting] if sighting else []
        found = sorted(map(Measurement.of, sightings), key=lambda m: m.pose.translation[2])
        return [
            self._face(next(self._roster.ids), slot, m, scene.box_of(m.vertices, m.pose))
            for slot, m in enumerate(found[: self.settings.max_faces])
        ]

    def _face(self, id: int, slot: int, measured: Measurement, box: Box) -> Face:
        pose, vertices = measured.pose, measured.vertices
        spread_rad = uncertainty.angle_spread(turn_of(pose), measured.match)
        size = self.settings.pupil_distance_m / PUPIL_DISTANCE_M
        # Copies, so that what a caller does to a face cannot reach the tracker.
        pose, vertices = Pose(pose.rotation.copy(), size * pose.translation), size * vertices
        return Face(
            id,
            slot,
            pose,
            uncertainty.covariance(pose.translation, spread_rad, self.camera.calibrated),
            uncertainty.confidence(spread_rad),
            measured.state,
            measured.animation.copy(),
            box,
            vertices,
        )


def _new_face(scene: Scene, region: Region, known: list[Box]) -> Sighting | None:
    """Return the face in a candidate region, unless there is none or it is known."""
    if any(math.dist((region.x, region.y), centre_of(box)) < 0.3 * max(box[2:]) for box in known):
        return None
    sighting = scene.sight_in(region, new=True)
    return None if sighting and any(coincide(sighting.box, box) for box in known) else sighting


def _checked(image: Image) -> Image:
    if not isinstance(image, np.ndarray):
        raise InputError(f"the image must be a numpy array, not {type(image).__name__}")
    if image.dtype != np.uint8 or image.ndim < 2 or image.shape[2:] not in ((), (1,), (3,)):
        raise InputError(f"the image must be uint8 BGR or grey, not {image.dtype} {image.shape}")
    if not image.size or max(image.shape) > MAX_SIDE_PX:
        height, width = image.shape[:2]
        raise InputError(f"the image is {width}x{height}; each side must be 1 to {MAX_SIDE_PX}")
    if min(image.strides) < 0:  # a flipped view, which OpenCV would copy for each call
        image = image.copy()
    # OpenCV 4.5 cannot take a lone colour pixel.
    return image[:, :, 0] if image.shape[2:] == (1,) or image.shape == (1, 1, 3) else image
