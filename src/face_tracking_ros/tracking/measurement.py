"""One head in one frame, before it has an id."""

from typing import NamedTuple

from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.tracking.face import FaceState
from face_tracking_ros.tracking.fitting import Sighting


class Measurement(NamedTuple):
    """A head at the mean face's size."""

    pose: Pose
    vertices: Floats
    animation: Floats
    match: float
    """How well the image supports it, from 0 to 1."""
    state: FaceState

    @classmethod
    def of(cls, sighting: Sighting) -> "Measurement":
        """Measure a head by its landmarks alone."""
        fit, model = sighting.fit(), sighting.model
        vertices = model.animate(model.neutral(fit.shape), fit.animation)
        return cls(fit.pose, vertices, fit.animation, sighting.match, FaceState.FOUND)
