"""One frame, with the shared parts that every track works on it with."""

import math
from dataclasses import dataclass

from face_tracking_ros.estimators.loading import Plugin
from face_tracking_ros.geometry.arrays import Image
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.geometry.warping import project
from face_tracking_ros.tracking.fitting import Sighting
from face_tracking_ros.tracking.landmarks import LandmarkFinder, region_around
from face_tracking_ros.tracking.model import HeadModel
from face_tracking_ros.tracking.network import Region
from face_tracking_ros.tracking.shape import Shape

_LEAST_PRESENCE = 0.0
# The network is less exact on a face that is further than this share of the crop from its middle.
_CENTRED = 0.05
_LOOKS = 3


@dataclass(frozen=True, eq=False)
class Scene:
    """One frame. Its time always rises, whatever the stamps do."""

    image: Image
    camera: Camera
    time_s: float
    model: HeadModel
    plugin: Plugin
    finder: LandmarkFinder

    def sight(self, shape: Shape, pose: Pose) -> Sighting | None:
        """Run the landmark network where a face is expected. Return None if it sees no face."""
        pixels = project(shape.outline, pose, self.camera)
        up = pose.rotation[:, 2]
        return self.sight_in(region_around(pixels, math.atan2(up[0], -up[1])))

    def sight_in(self, region: Region) -> Sighting | None:
        """Run the landmark network on a region, and again if the face is not in its middle."""
        for _ in range(_LOOKS):
            landmarks = self.finder.find(self.image, region)
            if landmarks.presence < _LEAST_PRESENCE:
                return None
            looked, region = region, landmarks.region
            shift = math.hypot(region.x - looked.x, region.y - looked.y)
            if max(shift, abs(region.side - looked.side) / 2) < _CENTRED * region.side:
                break
        return Sighting(landmarks, self.camera, self.model)
