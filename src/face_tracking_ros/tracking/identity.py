"""Tells whether a face is one that was tracked moments ago. It is no biometric."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.geometry.warping import project
from face_tracking_ros.tracking.scene import Scene
from face_tracking_ros.tracking.shape import Shape

# A logistic regression on pairs of frames of one person and of two, from four data sets. For
# each difference: where it speaks for neither, and the odds' logarithm that a factor of e moves.
_DETAIL = (0.22, 1.5)
_TONES = (0.045, 1.7)
_HAIR = (0.25, 2.7)
_HUE = (0.022, 3.2)
_SOFTENING = 0.01
# Every fourth point of the fine patch is enough for medians.
_SOME = slice(None, None, 4)
_LEAST_WEIGHT = 0.1
_LEAST_POINTS = 20


class Complexion(NamedTuple):
    """Logarithms of colours, each of shape (points, channels)."""

    skin: Floats
    hair: Floats


def complexion(scene: Scene, shape: Shape, pose: Pose) -> Complexion:
    """Sample the colours of a face and of what surrounds it."""
    skin = shape.model.fine.surface.at(shape.vertices)[_SOME]
    pixels = project(np.concatenate([skin, shape.model.hair]), pose, scene.camera)
    x, y = np.ascontiguousarray(pixels.T[:, None], np.float32)
    colours = cv2.remap(scene.image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    colours = colours.reshape(len(pixels), -1)
    # The offsets keep noise in the dark from counting.
    return Complexion(np.log(colours[: len(skin)] + 5.0), np.log(colours[len(skin) :] + 15.0))


def likeness(
    old: Complexion, new: Complexion, weights: Floats, normals: Floats, error: float
) -> float:
    """Return the logarithm of the odds that two complexions are one person's.

    `weights` says which points of the fine patch count, and `error` is the typical error of the
    fine band once the two frames are aligned.
    """
    seen = weights[_SOME] > _LEAST_WEIGHT
    if seen.sum() < _LEAST_POINTS:
        return -math.inf
    coloured = all(np.ptp(each.skin, axis=1).any() for each in (old, new))
    if not coloured:
        old, new = (Complexion(*(c.mean(1, keepdims=True) for c in each)) for each in (old, new))
    ratios = new.skin[seen] - old.skin[seen]
    cast = np.median(ratios, axis=0)
    # Exposure and the direction of the light change the ratio smoothly with the normal.
    light = np.c_[normals[_SOME][seen], np.ones(len(ratios))]
    tones = ratios.mean(axis=1)
    tones -= light @ np.linalg.lstsq(light, tones, rcond=None)[0]
    hair = np.sort(np.abs(new.hair - old.hair - cast).mean(axis=1))
    differences = [
        (error, _DETAIL),
        (np.median(np.abs(tones)), _TONES),
        (hair[int(0.7 * len(hair))], _HAIR),
    ]
    if coloured:
        differences.append((cast.std(), _HUE))
    return sum(
        slope * math.log((neutral + _SOFTENING) / (difference + _SOFTENING))
        for difference, (neutral, slope) in differences
    )
