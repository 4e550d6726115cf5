"""Texture maps as one picture, for people to look at."""

from collections.abc import Sequence

import cv2
import numpy as np

from face_tracking_ros.geometry.arrays import Image
from face_tracking_ros.texture.chart import SIZE
from face_tracking_ros.texture.texture import Texture


def contact_sheet(textures: Sequence[Texture]) -> Image:
    """Return the maps side by side in BGR, or one black square if there is no face."""
    maps = [texture.image for texture in textures] or [np.zeros((SIZE, SIZE), np.uint8)]
    return np.hstack([m if m.ndim == 3 else cv2.cvtColor(m, cv2.COLOR_GRAY2BGR) for m in maps])
