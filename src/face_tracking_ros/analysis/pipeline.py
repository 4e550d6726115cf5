"""A recording through the same core objects as the nodes run."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from face_tracking_ros.analysis.behaviour import Behaviour, Behaviours
from face_tracking_ros.analysis.options import Options
from face_tracking_ros.errors import EstimatorError, InputError
from face_tracking_ros.expression import Expression
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.learning.pipeline import open_pipeline
from face_tracking_ros.media.bags.camera_poses import CameraPoses
from face_tracking_ros.media.bags.images import BagImages
from face_tracking_ros.media.calibration import load_calibration
from face_tracking_ros.media.frame import Frame, Skipped, Stopwatch
from face_tracking_ros.media.read_ahead import read_ahead
from face_tracking_ros.media.source import Recording
from face_tracking_ros.media.transforms import TransformError
from face_tracking_ros.messages.heads import OPTICAL_FRAME, Heads
from face_tracking_ros.texture import Texture
from face_tracking_ros.tracking import Tracker

# Sizes such as 854x480 and 1280x720 are one shape but for rounding.
_SAME_SHAPE = 0.01


@dataclass(frozen=True, eq=False)
class Observation:
    """All that was found in one frame. The lists follow `heads.faces`."""

    frame: Frame
    heads: Heads
    textures: list[Texture]
    expressions: list[Expression]
    behaviours: list[Behaviour]
    pose_frame: str
    """The TF frame that the user wants poses in."""
    poses: list[Pose]
    """The heads in that frame."""


class Pipeline:
    """Iterate it once. With a `spare_core`, frames are decoded on it."""

    def __init__(self, recording: Recording, options: Options, spare_core: bool = True) -> None:
        self._recording, self._options = recording, options
        # With a frame, transforms are read from the same bag, which one thread must have alone.
        self._read_ahead = spare_core and not options.reading.frame
        path, target = options.calibration.camera_info, options.reading.frame
        self._calibration = load_calibration(path) if path else None
        self._camera_poses = None
        if isinstance(recording, BagImages):
            self._camera_poses = CameraPoses(recording.bag, target) if target else None
        elif target:
            raise InputError(f"--frame needs a bag with transforms, and {recording.name} is none")
        self.tracker = Tracker(options.tracker)
        self._mapper, self.recogniser = open_pipeline(options.tracker, options.expression)
        self._behaviours = Behaviours(options.facing, options.tracker.stills)
        self._stopwatch = Stopwatch()

    def __iter__(self) -> Iterator[Observation | Skipped]:
        reading, any_observed, fault = self._options.reading, False, None
        frames = self._recording.read(reading.start, reading.end or math.inf)
        for frame in read_ahead(frames) if self._read_ahead else frames:
            if isinstance(frame, Skipped):
                yield frame
                continue
            try:
                observation = self._observe(frame)
            except (TransformError, EstimatorError) as error:
                fault = fault or error
                cause = "no transform" if isinstance(error, TransformError) else "estimator failed"
                yield Skipped(frame.index, frame.stamp_ns, cause, str(error))
            else:
                any_observed = True
                yield observation
        if fault and not any_observed:
            raise InputError(f"no frame of {self._recording.name} can be used: {fault}")

    def _observe(self, frame: Frame) -> Observation:
        tracker, stamp_s = self.tracker, self._stopwatch.seconds(frame.stamp_ns)
        faces = tracker.update(frame.image, stamp_s, self._camera_of(frame))
        textures = self._mapper.update(frame.image, stamp_s, faces, tracker.camera)
        expressions = self.recogniser.update(textures, stamp_s)
        frame_id = frame.frame_id.lstrip("/") or OPTICAL_FRAME
        names = tracker.mesh.animation_names
        heads = Heads(frame.stamp_ns, frame_id, faces, tracker.camera, names, image=frame.image)
        poses, pose_frame, mount = [face.camera_from_head for face in faces], frame_id, None
        if self._camera_poses:
            mount = self._camera_poses.target_from_camera(frame)
            poses, pose_frame = [mount @ pose for pose in poses], self._camera_poses.target
        behaviours = self._behaviours.update(frame.elapsed_s, faces, mount)
        return Observation(frame, heads, textures, expressions, behaviours, pose_frame, poses)

    def _camera_of(self, frame: Frame) -> Camera | None:
        camera = self._calibration or frame.camera
        height, width = frame.image.shape[:2]
        if camera and abs(camera.width * height / (camera.height * width) - 1) > _SAME_SHAPE:
            sizes = f"is for {camera.width}x{camera.height}, but the images are {width}x{height}"
            if (camera.width - camera.height) * (width - height) < 0:
                raise InputError(f"the calibration {sizes}: calibrate the camera as it was held")
            self._recording.note(
                f"the calibration {sizes}, so it was taken to be cut about its middle"
            )
        return camera
