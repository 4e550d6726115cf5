"""Makes training examples from one photo: posed, turned, relit and covered."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from face_tracking_ros.expression.facs import NEUTRAL, PROTOTYPES, draw_animation
from face_tracking_ros.expression.features import Observation, shared_observer
from face_tracking_ros.geometry.arrays import Floats, Image
from face_tracking_ros.learning.example import COVERS, POSED, RESTAGED, Example
from face_tracking_ros.learning.puppet import CAMERA, Puppet
from face_tracking_ros.learning.reading import Shot
from face_tracking_ros.texture.chart import built_in_chart
from face_tracking_ros.texture.mapper import TextureMapper

_ANGLE_SPREADS_DEG = (12.0, 7.0, 3.0)
_MOST_LAMP = 0.85
_BLURS_PX = (0.3, 1.3)
_LEAST_EXPOSURE = 0.25
_MOST_NOISE = 2.0
# Where a hand or a mask goes, as a landmark, and the least and most of its half width in pixels.
_COVER_SPOTS = dict(zip(COVERS, (13, 168), strict=True))
_COVER_WIDTHS_PX = (34, 62)


class Stage:
    """One shot, ready to be changed."""

    def __init__(self, shot: Shot, mapper: TextureMapper, random: np.random.Generator) -> None:
        self._mapper, self._random, self._shot = mapper, random, shot
        self._puppet = Puppet(shot.image, mapper.map_photo(shot.image, shot.camera, shot.pixels)[1])
        self._still = np.zeros(len(mapper.animation_names))

    def posed(self, person: str, labels: Sequence[str]) -> Iterator[Example]:
        """Give one example of each label that FACS describes, from a neutral shot."""
        for label in (NEUTRAL, *labels):
            if label in PROTOTYPES:
                animation = draw_animation(label, self._mapper.animation_names, self._random)
                seen = self._observed(*self._anywhere(animation))
                yield Example(person, label, POSED, [seen], origin=self._shot.seen.vector)

    def restaged(self, person: str, label: str) -> Example:
        """Return the shot's own expression, under another pose and light."""
        return Example(person, label, RESTAGED, [self._observed(*self._anywhere(self._still))])

    def covered(self, person: str) -> Iterator[Example]:
        """Give the shot with something before its mouth, and before its eyes."""
        for kind, landmark in _COVER_SPOTS.items():
            picture, pixels = self._anywhere(self._still)
            spot = pixels[built_in_chart().mesh.vertices_at(landmark)[0]]
            seen = self._observed(_covered(picture, spot, self._random), pixels)
            yield Example(person, NEUTRAL, kind, [seen])

    def changed(self, angles_deg: Sequence[float], light: Sequence[float]) -> Observation:
        """Return the shot under this turn and this lamp."""
        parts = self._still, np.array(angles_deg), np.array(light)
        return self._observed(*self._puppet.pose(*parts, self._random))

    def _anywhere(self, animation: Floats) -> tuple[Image, Floats]:
        random = self._random
        light = random.normal(size=3)
        light *= np.sign(light[0]) * random.uniform(0, _MOST_LAMP) / np.linalg.norm(light)
        angles_deg = random.normal(0, _ANGLE_SPREADS_DEG)
        picture, pixels = self._puppet.pose(animation, angles_deg, light, random)
        if picture.ndim == 3 and random.random() < 0.5:
            picture = np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY))
        blurred = cv2.GaussianBlur(picture, (0, 0), random.uniform(*_BLURS_PX))
        exposed = blurred * np.float32(min(random.uniform(_LEAST_EXPOSURE, 1.5), 1))
        noise = random.standard_normal(picture.shape[:2], np.float32) * random.uniform(
            0, _MOST_NOISE
        )
        return np.clip(exposed.T + noise.T, 0, 255).T.astype(np.uint8, order="C"), pixels

    def _observed(self, picture: Image, pixels: Floats) -> Observation:
        return shared_observer().observe(self._mapper.map_photo(picture, CAMERA, pixels)[0])


def _covered(picture: Image, spot: Floats, random: np.random.Generator) -> Image:
    """Paint a streaked oval, of the skin's colour or of any, over a spot."""
    height, width = picture.shape[:2]
    half = random.uniform(*_COVER_WIDTHS_PX)
    size = 2 * half, 2 * half * random.uniform(0.5, 1.0)
    oval = (spot + random.normal(0, 5, 2)).tolist(), size, random.normal(0, 15)
    mask = cv2.ellipse(np.zeros((height, width), np.uint8), oval, 255, -1) > 0
    colour = np.median(picture[mask], axis=0) * random.uniform(0.7, 1.3)
    if random.random() < 0.4:
        colour = random.uniform(20, 240, np.shape(colour))
    grain = random.normal(1, random.uniform(0.02, 0.2), random.integers(3, 40, 2))
    streaks = cv2.resize(grain, (width, height), interpolation=cv2.INTER_CUBIC)
    covered = picture.copy()
    covered[mask] = np.clip(np.multiply.outer(streaks[mask], colour), 0, 255)
    return covered
