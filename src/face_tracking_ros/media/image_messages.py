"""Image and CompressedImage messages, whether rclpy or rosbags made them."""

from typing import Any

import cv2
import numpy as np

from face_tracking_ros.geometry.arrays import Image
from face_tracking_ros.media.frame import NS_PER_S, FrameError
from face_tracking_ros.media.photos import decompress
from face_tracking_ros.media.pixels import BAYER_TO_BGR, DEPTH_ENCODINGS, unpack


def stamp_ns(header: Any) -> int:
    """Return the stamp of a std_msgs/Header."""
    return int(header.stamp.sec) * NS_PER_S + int(header.stamp.nanosec)


def decode_image(message: Any) -> Image:
    """Return a message's image as BGR or grey, or raise an InputError that names the fault."""
    if hasattr(message, "encoding"):
        shape = int(message.width), int(message.height), int(message.step)
        data = np.frombuffer(message.data, np.uint8)
        return unpack(data, message.encoding, *shape, bool(message.is_bigendian))
    # `format` is often wrong, so the data decides how it is decoded.
    try:
        image = decompress(bytes(message.data), upright=False)
    except FrameError as error:
        raise FrameError(f"{error} (format {message.format[:40]!r})", error.cause) from None
    mosaic = BAYER_TO_BGR.get(message.format[: len("bayer_rggb")])
    if mosaic is not None and image.ndim == 2:
        return np.asarray(cv2.cvtColor(image, mosaic), np.uint8)
    return image


def is_depth(message: Any) -> bool:
    """Whether a message holds distances, in which there is no face to see."""
    described: str = message.encoding if hasattr(message, "encoding") else message.format
    return described.lower().startswith(DEPTH_ENCODINGS)
