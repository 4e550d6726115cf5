"""What the mapper reports for one face in one frame."""

from dataclasses import dataclass

from face_tracking_ros.geometry.arrays import Floats, Image


@dataclass(frozen=True, eq=False)
class Texture:
    """One face in one frame, on the built-in mesh whichever mesh tracked it."""

    face_id: int
    image: Image
    """The square texture map, BGR or grey like the frame, and black around the face."""
    confidence: Floats
    """For each texel, 1 where the camera sees it as well as from the front and 0 where not."""
    animation: Floats
    """The built-in animation units, against the mean face: 0 is at rest and 1 is strong."""
    shape: Floats
    """(n, 3): the built-in mesh's vertices as measured, turned and scaled onto the mean face."""
    view_deg: tuple[float, float]
    """Yaw and pitch of the face, counted from looking straight at the camera."""
    pupil_distance_px: float
    """The face's size in the image: how far apart its pupils would be from the front."""
    presence: float
    """The logit of the landmark network's belief in a face, when it last looked."""
    measured: bool
    """Whether the landmark network looked at this very frame."""
    resumed: bool
    """Whether the face is new, or back after a loss or a cut."""
