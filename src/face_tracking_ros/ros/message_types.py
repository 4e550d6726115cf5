"""Builds rclpy's messages for the converters in `face_tracking_ros.messages`."""

import array
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from face_tracking_ros.messages.standard import Message


def make(type_name: str, /, **fields: Any) -> Message:
    """Build a message, such as `geometry_msgs/msg/Point`."""
    message_type, sequences = _look_up(type_name)
    for name in sequences:
        # rclpy takes an array.array as it is, but checks an ndarray number by number.
        if isinstance(numbers := fields.get(name), np.ndarray):
            fields[name] = array.array(numbers.dtype.char)
            fields[name].frombytes(np.ascontiguousarray(numbers).view(np.uint8).data)
    return message_type(**fields)


@cache
def _look_up(type_name: str) -> tuple[Any, list[str]]:
    package, _, name = type_name.rpartition("/")
    message_type = getattr(import_module(package.replace("/", ".")), name)
    kinds = message_type.get_fields_and_field_types()
    return message_type, [field for field, kind in kinds.items() if kind.startswith("sequence")]
