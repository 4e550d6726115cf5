"""The least-squares similarity between two sets of points (Umeyama, 1991)."""

import numpy as np

from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.geometry.pose import Pose


def fit_similarity(source: Floats, target: Floats) -> tuple[float, Pose]:
    """Return the scale and pose with which `scale * pose.apply(source)` is nearest `target`."""
    source_centre, target_centre = source.mean(axis=0), target.mean(axis=0)
    centred = source - source_centre
    left, spread, right = np.linalg.svd((target - target_centre).T @ centred)
    signs = np.array([1, 1, np.sign(np.linalg.det(left @ right))])
    rotation = left * signs @ right
    scale = float(spread @ signs / np.square(centred).sum())
    return scale, Pose(rotation, target_centre / scale - rotation @ source_centre)
