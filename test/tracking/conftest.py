import cv2
import numpy as np
import pytest

from face_tracking_ros.media.demo_clip import PortraitAnimation


@pytest.fixture(scope="session")
def portrait():
    return PortraitAnimation()


@pytest.fixture(scope="session")
def place():
    """Return a function that scales an image about its middle and puts that at (x, y)."""

    def place(image, x=320, y=240, scale=1.0, size=(640, 480)):
        if scale < 1:
            image, scale = cv2.resize(image, None, None, scale, scale, cv2.INTER_AREA), 1.0
        height, width = image.shape[:2]
        move = np.array([[scale, 0, x - scale * width / 2], [0, scale, y - scale * height / 2]])
        return cv2.warpAffine(image, move, size)

    return place
