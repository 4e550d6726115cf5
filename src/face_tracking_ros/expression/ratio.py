"""The paper's appearance feature: Gabor magnitudes of the ratio image, in eleven regions."""

from functools import cache

import cv2
import numpy as np

from face_tracking_ros.expression.gabor import CHANNELS, GRID, STRIDE
from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.texture.chart import built_in_chart

# After the paper's figure 2: the middle (y, z), and half the width and height, in millimetres.
_MIDDLE = {"forehead": (0, 34, 40, 10), "glabella": (0, 11, 12, 13), "chin": (0, -96, 22, 11)}
_SIDES = {
    "eye corner": (52, -4, 10, 14),
    "under eye": (29, -19, 16, 9),
    "nasolabial fold": (28, -47, 12, 15),
    "mouth corner": (26, -73, 17, 12),
}
REGIONS = len(_MIDDLE) + 2 * len(_SIDES)
_PATCH = (3, 3)


@cache
def _regions() -> Floats:
    """Return (REGIONS, GRID * GRID) weights that average each region."""
    spots = built_in_chart().spots.reshape(GRID, STRIDE, GRID, STRIDE, 2).mean(axis=(1, 3))
    sides = [(side * y, *rest) for y, *rest in _SIDES.values() for side in (-1, 1)]
    boxes = np.array([*_MIDDLE.values(), *sides])[:, None] / 1000
    inside = (np.abs(spots.reshape(-1, 2) - boxes[..., :2]) <= boxes[..., 2:]).all(axis=2)
    return np.asarray(inside / inside.sum(axis=1, keepdims=True), np.float32)


def ratio_features(magnitudes: Floats, neutral: Floats) -> Floats:
    """Return (REGIONS, CHANNELS): what a face's texture has gained over its neutral one.

    This is equation 4 with its negatives dropped, averaged with the weight 1 - correlation.
    """
    gained = np.maximum(magnitudes - neutral, 0).reshape(CHANNELS, -1)
    parts = (magnitudes, neutral, magnitudes * magnitudes, neutral * neutral, magnitudes * neutral)
    a, b, aa, bb, ab = (cv2.blur(part.mean(axis=0), _PATCH) for part in parts)
    spread = np.sqrt(np.maximum((aa - a * a) * (bb - b * b), 1e-20))
    weights = _regions() * np.clip(1 - (ab - a * b) / spread, 1e-3, 2).ravel()
    return np.asarray(weights @ gained.T / weights.sum(axis=1, keepdims=True))


def region_confidences(confidence: Floats) -> Floats:
    """Return each region's mean foreshortening confidence, the c of equation 8."""
    return np.asarray(_regions() @ confidence.ravel())
