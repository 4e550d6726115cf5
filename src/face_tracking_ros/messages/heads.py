"""The heads in one image, as HeadPoseArray and as TF."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from face_tracking_ros.errors import InputError
from face_tracking_ros.geometry.arrays import Image
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.media.calibration import camera_from_info
from face_tracking_ros.media.image_messages import stamp_ns
from face_tracking_ros.messages.standard import (
    Make,
    Message,
    camera_info_message,
    header_message,
    pose_from,
    pose_message,
    transform_message,
)
from face_tracking_ros.tracking.face import Face, FaceState

OPTICAL_FRAME = "camera_optical_frame"
"""The frame of images that name none."""


@dataclass(frozen=True, eq=False)
class Heads:
    """What the tracker found in one image."""

    stamp_ns: int
    frame_id: str
    """The camera's optical frame."""
    faces: Sequence[Face]
    """The main face first."""
    camera: Camera
    animation_names: Sequence[str]
    prefix: str = ""
    """What the names of TF frames start with, such as `left/`."""
    image: Image | None = None
    """The image itself, where it is at hand. It is not part of the message."""

    def frame_of(self, face: Face) -> str:
        """Return the name of a face's TF frame."""
        return f"{self.prefix}face_{face.slot}"


def heads_message(make: Make, heads: Heads) -> Message:
    """Return a face_tracking_ros/HeadPoseArray."""
    header = header_message(make, heads.stamp_ns, heads.frame_id)
    return make(
        "face_tracking_ros/msg/HeadPoseArray",
        header=header,
        faces=[_head_message(make, face, heads.frame_of(face)) for face in heads.faces],
        animation_unit_names=list(heads.animation_names),
        camera=camera_info_message(make, header, heads.camera),
        calibrated=heads.camera.calibrated,
    )


def head_transforms(make: Make, heads: Heads) -> list[Message]:
    """Return a geometry_msgs/TransformStamped for each face."""
    header = header_message(make, heads.stamp_ns, heads.frame_id)
    return [
        transform_message(make, header, heads.frame_of(face), face.camera_from_head)
        for face in heads.faces
    ]


def heads_from(message: Message) -> Heads:
    """Read a HeadPoseArray, or raise InputError."""
    camera = camera_from_info(message.camera)
    if camera is None:
        raise InputError("the head poses hold no camera model")
    return Heads(
        stamp_ns=stamp_ns(message.header),
        frame_id=message.header.frame_id,
        faces=[_face_from(head) for head in message.faces],
        camera=camera if message.calibrated else replace(camera, calibrated=False),
        animation_names=tuple(message.animation_unit_names),
        prefix=message.faces[0].child_frame_id.rpartition("face_")[0] if message.faces else "",
    )


def _head_message(make: Make, face: Face, frame: str) -> Message:
    yaw, pitch, roll = map(math.radians, face.camera_from_head.head_angles_deg)
    pose = make(
        "geometry_msgs/msg/PoseWithCovariance",
        pose=pose_message(make, face.camera_from_head),
        covariance=np.asarray(face.covariance, np.float64).ravel(),
    )
    return make(
        "face_tracking_ros/msg/HeadPose",
        id=int(face.id),
        slot=int(face.slot),
        child_frame_id=frame,
        pose=pose,
        yaw=yaw,
        pitch=pitch,
        roll=roll,
        confidence=float(face.confidence),
        state=int(face.state),
        animation_units=np.asarray(face.animation, np.float32),
        box=np.array(face.box, np.float32),
        vertices=np.asarray(face.vertices, np.float32).ravel(),
    )


def _face_from(head: Message) -> Face:
    try:
        with np.errstate(invalid="ignore"):
            pose = pose_from(head.pose.pose.position, head.pose.pose.orientation)
        vertices = np.array(head.vertices, float).reshape(-1, 3)
        state = FaceState(head.state)
    except ValueError as error:
        raise InputError(f"face {head.id} is malformed: {error}") from error
    animation = np.array(head.animation_units, float)
    parts = (pose.rotation, pose.translation, vertices, animation)
    if not all(np.isfinite(part).all() for part in parts):
        raise InputError(f"face {head.id} holds a value that is not finite")
    left, top, width, height = map(float, head.box)
    return Face(
        id=head.id,
        slot=head.slot,
        camera_from_head=pose,
        covariance=np.array(head.pose.covariance, float).reshape(6, 6),
        confidence=head.confidence,
        state=state,
        animation=animation,
        box=(left, top, width, height),
        vertices=vertices,
    )
