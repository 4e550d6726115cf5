"""The clips that the tracker is scored on, and the running of contenders over them."""

import gc
import itertools
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.media.calibration import load_calibration
from face_tracking_ros.media.sources import open_source

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
# Contenders take turns on this many bytes of frames, so that all meet the same machine.
CHUNK_BYTES = 140e6


@dataclass(frozen=True)
class Clip:
    name: str
    frames: Callable[[], Iterable[np.ndarray]]
    fps: float = 30.0
    camera: Camera | None = None
    truth: tuple[Pose, ...] = ()
    stills: bool = False
    faces: int = 1

    def part(self, which):
        """Return a slice of the clip, which may run backwards or skip frames."""
        return replace(
            self,
            frames=lambda: list(self.frames())[which],
            fps=self.fps / abs(which.step or 1),
            truth=self.truth[which],
        )

    def resized(self, width, height):
        """Return the clip at another height, with grey bars to fill the width."""
        inner = round(height * 4 / 3)

        def frames():
            for frame in self.frames():
                image = np.full((height, width, 3), 110, np.uint8)
                left = (width - inner) // 2
                image[:, left : left + inner] = cv2.resize(frame, (inner, height))
                yield image

        camera = self.camera.resized(inner, height)
        camera = replace(camera, width=width, cx=camera.cx + (width - inner) // 2)
        return replace(self, name=f"{width}x{height}", frames=frames, camera=camera)


def require_data(data):
    if not (data / "rendered").is_dir():
        sys.exit(f"The benchmark's clips are not in {data}; docs/benchmarks.md lists them.")
    return data


def video(path):
    def frames():
        with open_source(str(path)) as source:
            yield from (np.array(frame.image) for frame in source)

    with open_source(str(path)) as source:
        return Clip(path.stem, frames, source.fps)


def rendered(data, name):
    folder = data / "rendered"
    rows = np.loadtxt(folder / f"{name}.csv", delimiter=",", skiprows=1)
    truth = tuple(Pose.from_quaternion(row[4:8], row[1:4]) for row in rows)
    camera = load_calibration(str(folder / "camera.yaml"))
    return replace(video(folder / f"{name}.mp4"), camera=camera, truth=truth)


def moving(data):
    names = sorted(path.stem for path in (data / "rendered").glob("*.csv"))
    return [rendered(data, name) for name in names if not name.startswith("still")]


def tiled(clips, columns):
    """Return clips side by side, each at its own size."""

    def frames():
        for tiles in zip(*(clip.frames() for clip in clips), strict=False):
            rows = range(0, len(tiles), columns)
            yield np.vstack([np.hstack(tiles[row : row + columns]) for row in rows])

    return Clip(f"{len(clips)} faces", frames, faces=len(clips))


def pointing(data):
    """Return Pointing'04 within 60° of pan and 30° of tilt, with its nominal poses."""
    files, truth = [], []
    for file in sorted((data / "pointing04").glob("*.jpg")):
        tilt, pan = map(int, re.findall(r"[+-]\d+", file.name))
        if abs(pan) <= 60 and abs(tilt) <= 30:
            files.append(str(file))
            truth.append(Pose.from_head_angles((-pan, -tilt, 0), (0, 0, 1)))
    return Clip("Pointing'04", lambda: map(cv2.imread, files), truth=tuple(truth), stills=True)


def race(contenders, clip):
    """Return each contender's results, a frame each, by its name."""
    results = {contender.name: [] for contender in contenders}
    for contender in contenders:
        contender.start(clip)
    frames, done = iter(clip.frames()), 0
    for first in frames:
        chunk = [first, *itertools.islice(frames, int(CHUNK_BYTES / first.nbytes))]
        for contender in contenders:
            gc.freeze()  # or one frame would pay for a walk over every result that is kept here
            results[contender.name] += contender.run(chunk, done)
        done += len(chunk)
    return results
