"""Our tracker, and the two halves that it is made of, as contenders in a race."""

import time

import cv2
import numpy as np

from benchmarks.scoring import Result
from face_tracking_ros.estimators.cca import CCA
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.geometry.warping import project, sample
from face_tracking_ros.geometry.wfm import load_mesh
from face_tracking_ros.learning.pipeline import open_pipeline
from face_tracking_ros.tracking import FaceState, Tracker
from face_tracking_ros.tracking.landmarks import LandmarkFinder
from face_tracking_ros.tracking.layout import Grid, lay_out
from face_tracking_ros.tracking.measurement import Measurement
from face_tracking_ros.tracking.model import HeadModel
from face_tracking_ros.tracking.model_files import fetch_models
from face_tracking_ros.tracking.scene import Scene
from face_tracking_ros.tracking.search import Search


class Ours:
    """The tracker, with its default settings but for those given."""

    def __init__(self, name, **settings):
        self.name, self._settings = name, settings

    def start(self, clip):
        self._clip = clip
        self.tracker = Tracker(stills=clip.stills, **self._settings)

    def run(self, frames, first):
        timed, tracker, clip = [], self.tracker, self._clip
        for index, frame in enumerate(frames, first):
            began = time.process_time()
            faces = tracker.update(frame, index / clip.fps, clip.camera)
            timed.append((time.process_time() - began, faces))
        return [self._result(*pair) for pair in timed]

    def _result(self, cpu_s, faces):
        if not faces:
            return Result(cpu_s)
        face, bound = faces[0], self.tracker.mesh.landmarks
        pixels = np.full((468, 2), np.nan)
        places = project(face.vertices, face.camera_from_head, self.tracker.camera)
        pixels[bound[bound >= 0]] = places[bound >= 0]
        networked = face.state is not FaceState.TRACKED
        return Result(cpu_s, face.camera_from_head.rotation, face, pixels, networked, len(faces))


class WholePipeline(Ours):
    """The tracker, the mapper and the recogniser."""

    def start(self, clip):
        super().start(clip)
        self._mapper, self._recogniser = open_pipeline(self.tracker.settings)
        self.expressions, self.ours_s = [], []

    def run(self, frames, first):
        results = []
        for index, frame in enumerate(frames, first):
            stamp_s, began = index / self._clip.fps, time.process_time()
            faces = self.tracker.update(frame, stamp_s, self._clip.camera)
            tracked = time.process_time()
            textures = self._mapper.update(frame, stamp_s, faces, self.tracker.camera)
            self.expressions.append(self._recogniser.update(textures, stamp_s))
            ended = time.process_time()
            self.ours_s.append(ended - tracked)
            results.append(Result(ended - began))
        return results


class LandmarksAlone:
    """Our fit of shape and pose to the network's landmarks, in every frame."""

    name = "landmarks alone"

    def __init__(self):
        self._model = HeadModel(load_mesh())
        self._finder, self._search = LandmarkFinder(fetch_models()), Search(fetch_models())

    def start(self, clip):
        self._clip, self._regions = clip, []

    def run(self, frames, first):
        results = []
        for frame in frames:
            began = time.process_time()
            camera = self._clip.camera or Camera.guess(*frame.shape[1::-1])
            pose, networked = self._measure(frame, camera)
            cpu_s = time.process_time() - began
            results.append(Result(cpu_s, pose and pose.rotation, networked=networked))
        return results

    def _measure(self, frame, camera):
        measured = self._fit(frame, camera)
        return measured and measured.pose, True

    def _fit(self, frame, camera):
        scene = Scene(frame, camera, 0.0, self._model, None, self._finder)
        regions = self._regions or self._search.everywhere(frame, thorough=False)
        sighting = scene.sight_in(regions[0], new=False) if regions else None
        self._regions = [sighting.region] if sighting and not self._clip.stills else []
        return sighting and Measurement.of(sighting)


class Paper(LandmarksAlone):
    """The CCA paper's tracker as published, with the landmarks in place of the fit by hand.

    It has one model on raw brightness, adds corrections in the camera's frame, iterates five
    times and updates its reference at 0.99. The paper gives no error threshold, so there is none.
    Nor does it give the perturbations: these and the ridge are the best of nine pairs tried.
    """

    name = "paper as published"
    SPREAD = np.array([14.0, 14.0, 10.5, 0.0105, 0.0105, 0.0525])  # degrees, then metres
    EXAMPLES = 400

    def start(self, clip):
        super().start(clip)
        self._state = None
        mesh = self._model.mesh
        grid = Grid(spacing=0.002, cell=1.0, blurs=(0.002, 0.006), least_weight=0.5)
        self._surface = lay_out(mesh, grid, self._model.inside).surface

    def _measure(self, frame, camera):
        grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY).astype(np.float32)
        if self._state is None:
            measured = self._fit(frame, camera)
            if measured:
                self._train(grey, camera, measured)
            return measured and measured.pose, True
        for _ in range(5):
            patch = self._patch(grey, camera, self._state)
            self._state = (
                self._state - self.SPREAD * self._cca.predict([patch] - self._reference)[0]
            )
        self._reference += 0.01 * (patch - self._reference)
        return Pose.from_head_angles(self._state[:3], self._state[3:]), False

    def _train(self, grey, camera, measured):
        self._points = self._surface.at(measured.vertices)
        self._state = np.r_[measured.pose.head_angles_deg, measured.pose.translation]
        self._reference = self._patch(grey, camera, self._state)
        random = np.random.default_rng(0)
        shifts = random.standard_normal((self.EXAMPLES, 6)) * random.random((self.EXAMPLES, 1))
        patches = [self._patch(grey, camera, self._state + self.SPREAD * s) for s in shifts]
        self._cca = CCA(ridge=1.0).fit(patches - self._reference, shifts)

    def _patch(self, grey, camera, state):
        pose = Pose.from_head_angles(state[:3], state[3:])
        values = sample(grey, self._points, pose.rotation, pose.translation, camera.packed)
        values = np.nan_to_num(values)
        return values / (np.linalg.norm(values) + 1e-6)
