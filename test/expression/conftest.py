from dataclasses import replace
from functools import cache

import cv2
import pytest

from face_tracking_ros.expression import Recogniser
from face_tracking_ros.media.demo_clip import PortraitAnimation
from face_tracking_ros.settings.expression import ExpressionSettings
from face_tracking_ros.texture import TextureMapper
from face_tracking_ros.tracking import Tracker


@pytest.fixture(scope="session")
def texture_of():
    tracker, mapper = Tracker(stills=True), TextureMapper(stills=True)

    def texture(image):
        found = mapper.update(image, 0.0, tracker.update(image, 0.0), tracker.camera)[0]
        return replace(found, face_id=0, resumed=False)

    return texture


@pytest.fixture(scope="session")
def rest(texture_of):
    return texture_of(PortraitAnimation().image())


@pytest.fixture(scope="session")
def smile(texture_of):
    return texture_of(PortraitAnimation().image(smile=1))


@pytest.fixture(scope="session")
def london(data, texture_of):
    """Return the texture of a portrait, such as "030_03"."""
    return cache(lambda name: texture_of(cv2.imread(str(data / "london" / f"{name}.jpg"))))


class Stream:
    """Shows a recogniser textures at six looks a second."""

    def __init__(self, **settings):
        self.recogniser = Recogniser(ExpressionSettings(**settings))
        self.stamp_s = 0.0

    def show(self, texture, seconds, face_id=0):
        found = []
        for _ in range(round(6 * seconds)):
            self.stamp_s += 1 / 6
            found += self.recogniser.update([replace(texture, face_id=face_id)], self.stamp_s)
        return found


@pytest.fixture
def stream():
    return Stream
