"""The raw pixel encodings of sensor_msgs/Image."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from face_tracking_ros.geometry.arrays import Image
from face_tracking_ros.media.frame import FrameError, check_size


class _Layout(NamedTuple):
    channels: int
    to_bgr: int | None = None
    sample_bytes: int = 1
    rows_per_row: float = 1.0
    """More than one where the colour planes follow the rows of brightness."""


# OpenCV names a Bayer pattern by its second row and column, ROS by its first.
BAYER_TO_BGR = {
    "bayer_rggb": cv2.COLOR_BayerBG2BGR,
    "bayer_bggr": cv2.COLOR_BayerRG2BGR,
    "bayer_gbrg": cv2.COLOR_BayerGR2BGR,
    "bayer_grbg": cv2.COLOR_BayerGB2BGR,
}
_EITHER_DEPTH = {
    "mono": _Layout(1),
    "bgr": _Layout(3),
    "rgb": _Layout(3, cv2.COLOR_RGB2BGR),
    "bgra": _Layout(4, cv2.COLOR_BGRA2BGR),
    "rgba": _Layout(4, cv2.COLOR_RGBA2BGR),
    **{name: _Layout(1, code) for name, code in BAYER_TO_BGR.items()},
}
_LAYOUTS = {
    **{f"{name}8": layout for name, layout in _EITHER_DEPTH.items()},
    **{f"{name}16": layout._replace(sample_bytes=2) for name, layout in _EITHER_DEPTH.items()},
    **dict.fromkeys(("yuv422", "uyvy"), _Layout(2, cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), _Layout(2, cv2.COLOR_YUV2BGR_YUY2)),
    "nv12": _Layout(1, cv2.COLOR_YUV2BGR_NV12, rows_per_row=1.5),
    "nv21": _Layout(1, cv2.COLOR_YUV2BGR_NV21, rows_per_row=1.5),
    # What cv_bridge calls an OpenCV image when its caller names no encoding.
    "8uc1": _Layout(1),
    "8uc3": _Layout(3),
    "8uc4": _Layout(4, cv2.COLOR_BGRA2BGR),
}
DEPTH_ENCODINGS = ("16uc1", "32fc1", "64fc1")


def unpack(
    data: NDArray[np.uint8], encoding: str, width: int, height: int, step: int, big_endian: bool
) -> Image:
    """Return raw pixels as BGR or grey: a view of `data` where they are that already."""
    check_size(width, height)
    layout = _LAYOUTS.get(encoding.lower())
    if layout is None:
        why = "holds depths, not a picture" if encoding.lower() in DEPTH_ENCODINGS else "is unknown"
        raise FrameError(f"the encoding {encoding[:40]!r} {why}", "unsupported encoding")
    rows, row_bytes = (
        int(height * layout.rows_per_row),
        width * layout.channels * layout.sample_bytes,
    )
    if len(data) == rows * row_bytes:
        step = row_bytes  # Whatever the message claims, the rows can only be packed.
    elif step < row_bytes or len(data) != rows * step:
        raise FrameError(
            f"a {width}x{height} {encoding} image with a step of {step} should have"
            f" {rows * max(step, row_bytes)} bytes of data, not {len(data)}",
            "wrong data length",
        )
    samples: NDArray[Any] = np.ascontiguousarray(data.reshape(rows, step)[:, :row_bytes])
    if layout.sample_bytes == 2:
        samples = to_8_bits(samples.view(">u2" if big_endian else "<u2").astype(np.uint16))
    if layout.channels > 1:
        samples = samples.reshape(rows, width, layout.channels)
    if layout.to_bgr is None:
        return samples
    try:
        return np.asarray(cv2.cvtColor(samples, layout.to_bgr), np.uint8)
    except cv2.error:
        raise FrameError(f"a {encoding} image cannot be {width}x{height}") from None


def to_8_bits(image: NDArray[Any]) -> Image:
    """Scale 16-bit samples down. Many cameras fill only the lowest 10, 12 or 14 bits."""
    if image.dtype == np.uint8:
        return image
    if image.dtype != np.uint16:
        raise FrameError(f"samples of type {image.dtype} are not a picture", "unsupported encoding")
    used_bits = int(image.max()).bit_length()
    return np.asarray(image >> max(used_bits + used_bits % 2 - 8, 0), np.uint8)
