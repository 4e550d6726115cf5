"""Upright boxes in an image."""

import math

Box = tuple[float, float, float, float]
"""Left, top, width and height, in pixels."""


def centre_of(box: Box) -> tuple[float, float]:
    """Return the middle of a box."""
    return box[0] + box[2] / 2, box[1] + box[3] / 2


def apart(one: Box, other: Box) -> float:
    """Return the distance between two boxes' centres, in units of their mean longer side."""
    return math.dist(centre_of(one), centre_of(other)) / (
        (max(one[2:]) + max(other[2:])) / 2 + 1e-9
    )


def coincide(one: Box, other: Box) -> bool:
    """Return whether two boxes are so alike that they cannot hold two visible faces."""
    return apart(one, other) < 0.3
