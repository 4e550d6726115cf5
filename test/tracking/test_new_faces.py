"""The landmark network answers for any crop. These are crops on which it is easily wrong."""

import itertools

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks import clips
from face_tracking_ros.estimators.loading import load_estimator
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.wfm import load_mesh
from face_tracking_ros.tracking import Tracker
from face_tracking_ros.tracking.landmarks import LandmarkFinder
from face_tracking_ros.tracking.model import HeadModel
from face_tracking_ros.tracking.model_files import fetch_models
from face_tracking_ros.tracking.network import Region
from face_tracking_ros.tracking.scene import Scene


def test_a_cheek_and_an_ear_are_not_taken_for_a_leaning_face(data):
    random = np.random.default_rng(0)
    parts = HeadModel(load_mesh()), load_estimator("cca"), LandmarkFinder(fetch_models())
    frames = clips.video(data / "video" / "full_turn.mp4").frames()
    for profile in itertools.islice(frames, 226, 246):
        scene = Scene(profile, Camera.guess(*profile.shape[1::-1]), 0.0, *parts)
        for crop in random.uniform((230, 170, 230, -1.3), (260, 210, 290, -0.9), (10, 4)):
            sighting = scene.sight_in(Region(*crop), new=True)
            assert not sighting or abs(sighting.region.roll_rad) < 0.5


def test_faces_on_their_side_or_upside_down_are_not_read_as_upright(data):
    tracker, errors = Tracker(stills=True), {1: [], 2: [], 3: []}
    for path in sorted((data / "london").glob("*.jpg"))[1::6]:
        image = cv2.imread(str(path))
        (upright,) = tracker.update(image, 0)
        for turns, found in errors.items():
            roll = Rotation.from_euler("z", -90 * turns, degrees=True)
            truth = roll * Rotation.from_matrix(upright.camera_from_head.rotation)
            for face in tracker.update(np.rot90(image, turns), 0):
                seen = Rotation.from_matrix(face.camera_from_head.rotation)
                found.append(np.degrees((truth.inv() * seen).magnitude()))
    for found in errors.values():
        assert np.median(found) < 6
        assert max(found) < 35
