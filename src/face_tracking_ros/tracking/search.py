"""Decides when and where to look for faces that are not being tracked."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from face_tracking_ros.geometry.arrays import Image
from face_tracking_ros.geometry.boxes import Box, centre_of
from face_tracking_ros.tracking.change import ChangeMap
from face_tracking_ros.tracking.detection import Detector
from face_tracking_ros.tracking.network import Region

# The image is compared with its last searched state this often. A detector runs on a change
# at once, but then rests, so that a newcomer is found within half a second at a bounded cost.
_GLANCE_S = 0.13
_REST_S = 0.45
# Where nothing has changed, look again only this often, for a face that was missed.
_SWEEP_S = 5.0
# Around the place where a face was lost, look this often, for this long, this many faces wide.
_RETRY_S, _RETRYING_S, _RETRY_SIZE = 0.13, 1.0, 3.5
# In a region up to this share of the image's longer side, the cheap detector sees every face.
_NEAR_SHARE = 0.4
# A face that overflows the image is found in a region this much larger than it.
_OVERFLOW = 2.2
# Candidates that a frame had no time for are kept this long.
_FRESH_S = 0.35
_MOST_CANDIDATES = 32


class Search:
    """Runs the detectors where the image has changed since they last ran."""

    def __init__(self, folder: Path) -> None:
        self._near, self._far = Detector.near(folder), Detector.far(folder)
        self._change = ChangeMap()
        self.reset()

    def reset(self) -> None:
        """Have the next frame searched whole."""
        self._glanced_s = self._looked_s = self._swept_s = -math.inf
        self._retried_s = self._lost_s = self._found_s = -math.inf
        self._change.forget()
        self._lost = Region(0, 0, 0)
        self._waiting: list[Region] = []

    def lost(self, box: Box, time_s: float) -> None:
        """Note where a face went missing. The whole image is searched at once, in case of a cut."""
        if time_s - self._lost_s > _REST_S:
            self._swept_s = self._looked_s = self._glanced_s = -math.inf
        self._change.forget()
        self.watch(box, time_s)
        self._retried_s = -math.inf

    def watch(self, box: Box, time_s: float) -> None:
        """Look around a place again and again, for a while."""
        self._lost = Region(*centre_of(box), _RETRY_SIZE * max(*box[2:], 1))
        self._lost_s = time_s

    def everywhere(self, image: Image, thorough: bool) -> list[Region]:
        """Return the candidates in a whole image. Unless `thorough`, one detector's are enough."""
        found = self._far.detect(image, _whole(image, 1))
        if thorough or not found:
            found += self._near.detect(image, _whole(image, 1))
        return (found or self._near.detect(image, _whole(image, _OVERFLOW)))[:_MOST_CANDIDATES]

    def candidates(self, image: Image, time_s: float, tracked: Sequence[Box]) -> Iterator[Region]:
        """Yield places where there may be a new face. In most frames this does nothing."""
        if not self._waiting or time_s - self._found_s > _FRESH_S:
            self._waiting, self._found_s = self._look(image, time_s, tracked), time_s
        while self._waiting:
            yield self._waiting.pop(0)

    def _look(self, image: Image, time_s: float, tracked: Sequence[Box]) -> list[Region]:
        if time_s - self._glanced_s >= _GLANCE_S and time_s - self._looked_s >= _REST_S:
            self._glanced_s = time_s
            found = self._where_changed(image, time_s, tracked)
            if found is not None:
                self._looked_s = time_s
                return found
        if time_s - self._lost_s < _RETRYING_S and time_s - self._retried_s >= _RETRY_S:
            self._retried_s = time_s
            return self._near.detect(image, self._lost)
        return []

    def _where_changed(
        self, image: Image, time_s: float, tracked: Sequence[Box]
    ) -> list[Region] | None:
        """Search what has changed, or return None if nothing has."""
        changed = self._change.glance(image, tracked)
        if not changed:  # blank, as between two clips: glance again at once
            self._glanced_s = self._swept_s = -math.inf
            return None
        side, sweep = _NEAR_SHARE * max(image.shape), time_s - self._swept_s >= _SWEEP_S
        if not (changed[2] or sweep):
            return None
        self._change.searched()
        if max(changed[2:]) < side and not sweep:
            return self._near.detect(image, Region(*centre_of(changed), side), routine=True)
        if tracked or sweep:
            self._swept_s = time_s
        if tracked or not sweep:  # a face too large for this detector would hide the others
            return self._far.detect(image, _whole(image, 1), routine=not sweep)
        return self.everywhere(image, thorough=False)


def _whole(image: Image, size: float) -> Region:
    height, width = image.shape[:2]
    return Region((width - 1) / 2, (height - 1) / 2, size * max(width, height))
