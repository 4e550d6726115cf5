"""Faces and expressions as the hri_msgs of REP-155."""

from collections.abc import Mapping

import numpy as np

from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.interaction.keypoints import LEFT_PUPIL, RIGHT_PUPIL
from face_tracking_ros.messages.standard import Make, Message, transform_message
from face_tracking_ros.tracking.face import Face

FACS_CODES = {
    "inner_brow_raiser": 1,
    "outer_brow_raiser": 2,
    "brow_lowerer": 4,
    "lid_tightener": 7,
    "nose_wrinkler": 9,
    "upper_lip_raiser": 10,
    "lip_corner_puller": 12,
    "lip_corner_depressor": 15,
    "lower_lip_depressor": 16,
    "chin_raiser": 17,
    "lip_stretcher": 20,
    "lip_presser": 24,
    "jaw_drop": 26,
    "eyes_closed": 43,
}
"""The number in the Facial Action Coding System of each of our units that has one."""

_FACS_SLOTS = 99
# An optical frame: z along the face's x, x to the person's right and y down.
_FACE_FROM_GAZE = Pose.from_quaternion((-0.5, 0.5, -0.5, 0.5), (0, 0, 0))


def face_transforms(make: Make, header: Message, name: str, face: Face) -> list[Message]:
    """Return the frames `face_<name>` and `gaze_<name>`."""
    on_face = make("std_msgs/msg/Header", stamp=header.stamp, frame_id=f"face_{name}")
    return [
        transform_message(make, header, f"face_{name}", face.camera_from_head),
        transform_message(make, on_face, f"gaze_{name}", _FACE_FROM_GAZE),
    ]


def roi_message(make: Make, header: Message, face: Face, camera: Camera) -> Message:
    """Return a hri_msgs/NormalizedRegionOfInterest2D."""
    left, top, width, height = face.box
    corners = np.array([(left, top), (left + width, top + height)]) / (camera.width, camera.height)
    xmin, ymin, xmax, ymax = corners.clip(0, 1).ravel().tolist()
    return make(
        "hri_msgs/msg/NormalizedRegionOfInterest2D",
        header=header,
        xmin=xmin,
        ymin=ymin,
        xmax=xmax,
        ymax=ymax,
        c=float(face.confidence),
    )


def landmarks_message(
    make: Make, header: Message, pixels: Floats, confidence: float, camera: Camera
) -> Message:
    """Return a hri_msgs/FacialLandmarks from the (70, 2) keypoints."""
    shares = (pixels + 0.5) / (camera.width, camera.height)
    inside = shares.clip(0, 1)
    confidences = np.where((inside == shares).all(axis=1), confidence, 0.0)
    confidences[[RIGHT_PUPIL, LEFT_PUPIL]] = 0  # the pupils themselves are not tracked
    points = [
        make("hri_msgs/msg/NormalizedPointOfInterest2D", x=x, y=y, c=c)
        for x, y, c in np.column_stack([inside, confidences]).tolist()
    ]
    return make(
        "hri_msgs/msg/FacialLandmarks",
        header=header,
        landmarks=points,
        height=camera.height,
        width=camera.width,
    )


def facs_message(
    make: Make, header: Message, units: Mapping[str, float], confidence: float
) -> Message:
    """Return a hri_msgs/FacialActionUnits. Units that are not measured have no confidence."""
    intensities, confidences = np.zeros((2, _FACS_SLOTS), np.float32)
    for name in units.keys() & FACS_CODES.keys():
        intensities[FACS_CODES[name]] = min(max(units[name], 0), 1)
        confidences[FACS_CODES[name]] = confidence
    return make(
        "hri_msgs/msg/FacialActionUnits",
        header=header,
        intensity=intensities,
        confidence=confidences,
    )


def expression_message(make: Make, header: Message, label: str, probability: float) -> Message:
    """Return a hri_msgs/Expression. Valence and arousal are not estimated."""
    return make(
        "hri_msgs/msg/Expression",
        header=header,
        expression=label,
        valence=0.0,
        arousal=0.0,
        confidence=probability,
    )
