"""What the tracker reports for one face in one frame."""

from dataclasses import dataclass
from enum import IntEnum

from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.geometry.pose import Pose


class FaceState(IntEnum):
    """How a frame's pose was measured."""

    FOUND = 0
    """By the landmark network: the face is new, or is back after being lost."""
    TRACKED = 1
    """By the estimator plugin alone."""
    ANCHORED = 2
    """With the landmark network's help, as a check or because the estimator fell short."""


@dataclass(frozen=True, eq=False)
class Face:
    """One face in one frame."""

    id: int
    """Stays with a person through crossings, cuts and brief losses, and is never reused."""
    slot: int
    """The lowest number that was free when the face arrived; it names the TF frame."""
    camera_from_head: Pose
    """The head (origin at the sellion, x out of the face, z up) in the optical frame."""
    covariance: Floats
    """(6, 6): x, y, z (m), then rotation about the camera's x, y and z axes (rad)."""
    confidence: float
    """From 0 to 1: the chance that every angle is within 10° of the truth."""
    state: FaceState
    animation: Floats
    """One value for each of the mesh's animation units: 0 is at rest and 1 a strong movement."""
    box: tuple[float, float, float, float]
    """Left, top, width and height of the mesh in the image, in pixels, cut to the image."""
    vertices: Floats
    """(n, 3): the person's own mesh, as animated in this frame, in the head frame (m)."""
