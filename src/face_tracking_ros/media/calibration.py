"""Cameras from calibration files and from CameraInfo messages."""

import os
import re
import unicodedata
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import yaml

from face_tracking_ros.errors import InputError
from face_tracking_ros.geometry.camera import LENS_COEFFICIENTS, Camera
from face_tracking_ros.media.kinds import local_path

MAX_FILE_BYTES = 1 << 20
"""Above a file of OpenCV's calibration sample with every view's corners in it."""

# OpenCV's first line is not YAML.
_OPENCV_DIRECTIVE = re.compile(r"\A\s*%YAML[: ]1\.\d")


def info_topic(image_topic: str) -> str:
    """Return the camera_info topic that belongs to an image topic."""
    namespace, slash, _ = image_topic.removesuffix("/compressed").rpartition("/")
    return f"{namespace}{slash}camera_info"


def is_rectified(image_topic: str) -> bool:
    """Whether the topic's name says that the lens has been taken out of its images."""
    name = image_topic.removesuffix("/compressed").rpartition("/")[2]
    return bool({"rect", "rectified"} & set(name.split("_")))


def camera_from_info(info: Any, rectified: bool = False) -> Camera | None:
    """Return the camera of a sensor_msgs/CameraInfo, or None if it is not calibrated."""
    k, d, p = (info.k, info.d, info.p) if hasattr(info, "k") else (info.K, info.D, info.P)
    if not k[0]:
        return None
    size, roi = (int(info.width), int(info.height)), info.roi
    region = int(roi.x_offset), int(roi.y_offset), int(roi.width), int(roi.height)
    binning = int(info.binning_x) or 1, int(info.binning_y) or 1
    if rectified and p[0]:
        return _camera(size, (p[0], p[5], p[2], p[6]), "", (), region, binning)
    return _camera(size, (k[0], k[4], k[2], k[5]), info.distortion_model, tuple(d), region, binning)


@lru_cache(maxsize=16)
def _camera(
    size: tuple[int, int],
    pinhole: tuple[float, ...],
    lens: str,
    distortion: tuple[float, ...],
    region: tuple[int, int, int, int] = (0, 0, 0, 0),
    binning: tuple[int, int] = (1, 1),
) -> Camera:
    lens = {"fisheye": "equidistant"}.get(lens, lens)
    # Drivers name anything, or nothing, where there is no distortion.
    if not lens or (lens not in LENS_COEFFICIENTS and not any(distortion)):
        lens = "rational_polynomial" if any(distortion[5:]) else "plumb_bob"
    fx, fy, cx, cy = map(float, pinhole)
    camera = Camera(*size, fx, fy, cx, cy, lens, tuple(map(float, distortion)))
    left, top, width, height = region
    if width and height:
        camera = replace(camera, width=width, height=height, cx=cx - left, cy=cy - top)
    return camera.resized(camera.width // binning[0], camera.height // binning[1])


class _Loader(yaml.BaseLoader):
    """Builds only text, lists and dictionaries, whatever the tags say."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        # Of two cameras pasted into one file, YAML would silently keep the second.
        for key, count in Counter(str(key.value) for key, _ in node.value).items():
            if count > 1:
                raise InputError(f"{key} is given twice")
        return super().construct_mapping(node, deep)


def load_calibration(source: str | os.PathLike[str]) -> Camera:
    """Read the YAML file that ROS's camera_calibration or OpenCV writes."""
    path = local_path(source)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"it is over the limit of {MAX_FILE_BYTES >> 20} MB")
        text = _OPENCV_DIRECTIVE.sub("", unicodedata.normalize("NFKC", data.decode("utf-8-sig")))
        return _from_fields(yaml.load(text, _Loader))
    except OSError as error:
        why = error.strerror
    except UnicodeDecodeError:
        why = "it is not UTF-8 text"
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        why = f"line {line} is not valid YAML: {error.problem}"
    except (yaml.YAMLError, RecursionError):
        why = "it is not valid YAML"
    except InputError as error:
        why = str(error)
    raise InputError(f"cannot use the calibration {path}: {why}")


def _from_fields(fields: Any) -> Camera:
    if not isinstance(fields, dict):
        raise InputError("it has no camera_matrix" if fields else "it is empty")
    k = _numbers(fields, "camera_matrix", (9,))
    if not k[0]:
        raise InputError("camera_matrix is zero, so the camera was never calibrated")
    if any((k[3], k[6], k[7])):
        raise InputError("camera_matrix should be fx, 0, cx, 0, fy, cy, 0, 0, 1")
    (width,), (height,) = (_numbers(fields, f"image_{side}", (1,)) for side in ("width", "height"))
    lens = fields.get("distortion_model", "fisheye" if fields.get("fisheye_model") == "1" else "")
    distortion = _numbers(fields, "distortion_coefficients", (0, 4, 5, 8, 12, 14))
    return _camera((int(width), int(height)), (k[0], k[4], k[2], k[5]), str(lens), distortion)


def _numbers(fields: dict[str, Any], key: str, counts: tuple[int, ...]) -> tuple[float, ...]:
    if key not in fields:
        raise InputError(f"it has no {key}")
    value = fields[key].get("data") if isinstance(fields[key], dict) else fields[key]
    texts = value if isinstance(value, list) else [value]
    try:
        numbers = tuple(map(float, texts))
    except (TypeError, ValueError):
        raise InputError(f"{key} holds something that is not a number") from None
    if len(numbers) not in counts:
        expected = " or ".join(map(str, filter(None, counts)))
        raise InputError(f"{key} should have {expected} numbers, not {len(numbers)}")
    if not np.isfinite(numbers).all():
        raise InputError(f"{key} holds a number that is not finite")
    return numbers
