"""Tracks the main face through a recording, and observes it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from face_tracking_ros.errors import InputError
from face_tracking_ros.expression.features import Observation, shared_observer
from face_tracking_ros.geometry.arrays import Floats, Image
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.warping import project
from face_tracking_ros.media.frame import Frame, Stopwatch
from face_tracking_ros.media.sources import open_recording
from face_tracking_ros.settings.tracker import TrackerSettings
from face_tracking_ros.texture.mapper import TextureMapper
from face_tracking_ros.tracking import Tracker

LONGEST_S = 60.0
"""Only this much of a recording is read."""


@dataclass(frozen=True, eq=False)
class Shot:
    """One look at a face, with the frame that it came from."""

    stamp_s: float
    seen: Observation
    image: Image
    camera: Camera
    pixels: Floats
    """About where the face is."""


class Reader:
    """Runs the same tracker and mapper as the nodes."""

    def __init__(self, settings: TrackerSettings | None = None) -> None:
        self._settings = replace(settings or TrackerSettings(), max_faces=1)
        self._trackers: dict[bool, Tracker] = {}
        self.mapper = TextureMapper(self._settings.model_dir)

    def shots(self, path: str | Path) -> Iterator[Shot]:
        """Give the frames that the landmark network measured."""
        with open_recording(path) as recording:
            stills = recording.kind == "photo"
            if stills not in self._trackers:
                self._trackers[stills] = Tracker(self._settings, stills=stills)
            tracker, clock = self._trackers[stills], Stopwatch()
            tracker.reset()
            self.mapper.reset()
            for frame in recording:
                if not isinstance(frame, Frame):
                    continue
                stamp_s = clock.seconds(frame.stamp_ns)
                if stamp_s > LONGEST_S:
                    return
                faces = tracker.update(frame.image, stamp_s, frame.camera)
                camera = tracker.camera
                for texture in self.mapper.update(frame.image, stamp_s, faces, camera):
                    if texture.measured:
                        pixels = project(faces[0].vertices, faces[0].camera_from_head, camera)
                        seen = shared_observer().observe(texture)
                        yield Shot(stamp_s, seen, frame.image, camera, pixels)


def no_face(path: str | Path) -> InputError:
    """Return the error for a recording that gave no usable look."""
    return InputError(f"{path} shows no face that is large enough, uncovered and facing the camera")
