"""ROS's standard messages."""

from typing import Any, Protocol

import numpy as np

from face_tracking_ros.geometry.arrays import Image
from face_tracking_ros.geometry.camera import LENS_COEFFICIENTS, Camera
from face_tracking_ros.geometry.pose import Pose

Message = Any
"""A message of rclpy's or of rosbags': their fields have the same names."""


class Make(Protocol):
    """Builds a message from the name of its type.

    Give every field, since rosbags has no defaults, and give numbers as flat numpy arrays of the
    field's own type.
    """

    def __call__(self, type_name: str, /, **fields: Any) -> Message: ...


def time_message(make: Make, stamp_ns: int) -> Message:
    """Return a builtin_interfaces/Time."""
    sec, nanosec = divmod(stamp_ns, 10**9)
    return make("builtin_interfaces/msg/Time", sec=sec, nanosec=nanosec)


def header_message(make: Make, stamp_ns: int, frame_id: str) -> Message:
    """Return a std_msgs/Header."""
    return make("std_msgs/msg/Header", stamp=time_message(make, stamp_ns), frame_id=frame_id)


def pose_message(make: Make, pose: Pose) -> Message:
    """Return a geometry_msgs/Pose."""
    x, y, z = pose.translation.tolist()
    position = make("geometry_msgs/msg/Point", x=x, y=y, z=z)
    return make("geometry_msgs/msg/Pose", position=position, orientation=_quaternion(make, pose))


def transform_message(make: Make, header: Message, child: str, parent_from_child: Pose) -> Message:
    """Return a geometry_msgs/TransformStamped whose parent is the header's frame."""
    x, y, z = parent_from_child.translation.tolist()
    transform = make(
        "geometry_msgs/msg/Transform",
        translation=make("geometry_msgs/msg/Vector3", x=x, y=y, z=z),
        rotation=_quaternion(make, parent_from_child),
    )
    return make(
        "geometry_msgs/msg/TransformStamped",
        header=header,
        child_frame_id=child,
        transform=transform,
    )


def pose_from(position: Message, orientation: Message) -> Pose:
    """Read a Point or Vector3 and a Quaternion."""
    xyzw = (orientation.x, orientation.y, orientation.z, orientation.w)
    return Pose.from_quaternion(xyzw, (position.x, position.y, position.z))


def image_message(make: Make, header: Message, image: Image) -> Message:
    """Return a sensor_msgs/Image in bgr8 or mono8."""
    height, width = image.shape[:2]
    return make(
        "sensor_msgs/msg/Image",
        header=header,
        height=height,
        width=width,
        encoding=encoding_of(image),
        is_bigendian=0,
        step=image.size // height,
        data=image.reshape(-1),
    )


def encoding_of(image: Image) -> str:
    """Return ROS's name for the layout of one of our images."""
    return "mono8" if image.ndim == 2 else "bgr8"


def camera_info_message(make: Make, header: Message, camera: Camera) -> Message:
    """Return a sensor_msgs/CameraInfo."""
    terms = LENS_COEFFICIENTS[camera.lens]
    whole_image = make(
        "sensor_msgs/msg/RegionOfInterest",
        x_offset=0,
        y_offset=0,
        height=0,
        width=0,
        do_rectify=False,
    )
    return make(
        "sensor_msgs/msg/CameraInfo",
        header=header,
        height=camera.height,
        width=camera.width,
        distortion_model=camera.lens,
        d=np.array((*camera.distortion, *[0.0] * terms)[:terms], float),
        k=camera.matrix.flatten(),
        r=np.eye(3).ravel(),
        p=np.column_stack([camera.matrix, np.zeros(3)]).ravel(),
        binning_x=0,
        binning_y=0,
        roi=whole_image,
    )


def _quaternion(make: Make, pose: Pose) -> Message:
    x, y, z, w = pose.quaternion
    return make("geometry_msgs/msg/Quaternion", x=x, y=y, z=z, w=w)
