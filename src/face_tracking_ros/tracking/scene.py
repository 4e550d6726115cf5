"""One frame, with the shared parts that work on it."""

import math
from dataclasses import replace
from typing import NamedTuple

from face_tracking_ros.estimators.loading import Plugin
from face_tracking_ros.geometry.arrays import Floats, Image
from face_tracking_ros.geometry.boxes import Box
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.geometry.warping import bounds, project
from face_tracking_ros.tracking.fitting import Sighting
from face_tracking_ros.tracking.landmarks import LandmarkFinder, Landmarks, region_around
from face_tracking_ros.tracking.model import HeadModel
from face_tracking_ros.tracking.network import Region
from face_tracking_ros.tracking.shape import Shape

WIDEST_RAD = math.radians(80)
"""No pose is given for a face that is turned further from the camera."""

# The network must be surer of a face for it to be taken up than to be kept.
_LEAST_PRESENCE, _LEAST_NEW_PRESENCE = 0.0, 6.0
# Below this presence, it may have read a face that is upside down as upright, or made a leaning
# face out of a profile's cheek and ear. The more that a new face leans, the more of it is needed.
_PLAIN_PRESENCE, _LEANING_RAD = 17.0, math.radians(40)
# The network is less exact on a face that is further than this share of the crop from its middle,
# or that leans further than this in it.
_CENTRED, _LEVEL_COS = 0.06, math.cos(math.radians(12))
_LOOKS = 3
# Below this, a face has too few pixels for a pose.
_SMALLEST_CROP_PX = 24


class Scene(NamedTuple):
    """One frame. Its time always rises, whatever the stamps do."""

    image: Image
    camera: Camera
    time_s: float
    model: HeadModel
    plugin: Plugin
    finder: LandmarkFinder

    def sight(self, shape: Shape, pose: Pose) -> Sighting | None:
        """Run the landmark network where a face is expected. Return None if it sees no face."""
        right, down, _ = pose.rotation[:, 1]  # the line from the right eye to the left
        pixels = project(shape.outline, pose, self.camera)
        return self.sight_in(region_around(pixels, math.atan2(down, right)), new=False)

    def sight_in(self, region: Region, new: bool) -> Sighting | None:
        """Run the landmark network on a region. A `new` face needs more proof."""
        landmarks = self._centred(region)
        if landmarks and new:
            landmarks = self._proven(landmarks)
        if not landmarks:
            return None
        sighting = Sighting(landmarks, self.camera, self.model)
        return sighting if sighting.turn_rad < WIDEST_RAD else None

    def _centred(self, region: Region) -> Landmarks | None:
        """Run the network, and again if the face is not level in the crop's middle."""
        for _ in range(_LOOKS):
            landmarks = self.finder.find(self.image, region)
            looked, region = region, landmarks.region
            if not (landmarks.presence > _LEAST_PRESENCE and region.side > _SMALLEST_CROP_PX):
                return None
            shift = math.hypot(region.x - looked.x, region.y - looked.y)
            level = math.cos(region.roll_rad - looked.roll_rad) > _LEVEL_COS
            if level and max(shift, abs(region.side - looked.side) / 2) < _CENTRED * region.side:
                break
        return landmarks

    def _proven(self, landmarks: Landmarks) -> Landmarks | None:
        """Return the best reading of a new face, unless it may be no face or the wrong way up."""
        if landmarks.presence < _LEAST_NEW_PRESENCE:
            return None
        region = landmarks.region
        if landmarks.presence < _PLAIN_PRESENCE or abs(region.roll_rad) > _LEANING_RAD:
            inverted = replace(region, roll_rad=region.roll_rad + math.pi)
            readings = filter(None, (landmarks, self._centred(region), self._centred(inverted)))
            landmarks = max(readings, key=lambda reading: reading.presence)
        lean = min(abs(landmarks.region.roll_rad) / _LEANING_RAD, 1)
        least = _LEAST_NEW_PRESENCE + (_PLAIN_PRESENCE - _LEAST_NEW_PRESENCE) * lean**2
        return landmarks if landmarks.presence >= least else None

    def box_of(self, vertices: Floats, pose: Pose) -> Box:
        """Return the box around a mesh, cut to the image."""
        camera = self.camera
        left, top, right, bottom = bounds(vertices, pose.rotation, pose.translation, camera.packed)
        left, top = min(max(left, 0.0), camera.width), min(max(top, 0.0), camera.height)
        right, bottom = min(right, camera.width), min(bottom, camera.height)
        return left, top, max(right - left, 0.0), max(bottom - top, 0.0)
