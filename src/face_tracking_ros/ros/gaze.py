"""The gaze node: who faces what, who nods, and where the robot should look."""

from collections import deque
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from geometry_msgs.msg import PointStamped

from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.interaction.audience import Audience, Surroundings
from face_tracking_ros.interaction.neck import Posture
from face_tracking_ros.media.frame import NS_PER_S, Stopwatch
from face_tracking_ros.media.transforms import TransformError
from face_tracking_ros.messages.gazes import Gazes, gazes_message, gesture_message, target_message
from face_tracking_ros.messages.heads import Heads
from face_tracking_ros.messages.standard import Message
from face_tracking_ros.msg import HeadGazeArray, HeadGesture
from face_tracking_ros.ros.message_types import make
from face_tracking_ros.ros.node import SuiteNode
from face_tracking_ros.ros.ports import Topic
from face_tracking_ros.ros.steering import Steering
from face_tracking_ros.ros.tf import TransformLookup
from face_tracking_ros.ros.topics import HEADS
from face_tracking_ros.settings.facing import FacingSettings
from face_tracking_ros.settings.gaze import AttentionSettings, GazeSettings, NeckSettings

_GAZES = Topic("head_gazes", HeadGazeArray, partial(gazes_message, make))
_GESTURES: Topic[Message] = Topic("head_gestures", HeadGesture)
_TARGET: Topic[Message] = Topic("gaze_target", PointStamped)

# Images that wait for TF to catch up: half a second's worth at 30 Hz.
_MOST_WAITING = 16
# Targets may be published more slowly than images, and no image waits for them.
_TARGET_AGES_NS = (0, NS_PER_S // 10, NS_PER_S)


class _Place(NamedTuple):
    around: Surroundings
    neck: tuple[Posture, Pose] | None = None
    """The posture, and the camera in the link that carries the neck."""


class GazeNode(SuiteNode):
    """Reads each image's heads against TF as it was when that image was taken."""

    SETTINGS = (GazeSettings, FacingSettings, AttentionSettings, NeckSettings)

    def connect(self) -> None:
        self._gazes = self.output(_GAZES)
        self._gestures = self.output(_GESTURES)
        self._target = self.output(_TARGET)
        self.receive(HEADS, self._on_heads, when=self._wanted)
        self._transforms = TransformLookup(self, when=self._needs_transforms)
        self._transforms.on_transforms(self._catch_up)
        self._steering = Steering(self, self._transforms)
        self._waiting: deque[tuple[Heads, int]] = deque()
        self._stopwatch = Stopwatch()
        self._hindrance = self._tf_failure = ""

    def configure(self) -> None:
        self._steering.configure(self.settings[NeckSettings])
        self._audience = Audience(self.settings[FacingSettings], self.settings[AttentionSettings])

    def activate(self) -> None:
        self._waiting.clear()
        self._audience.reset()

    def trouble(self) -> str:
        return super().trouble() or self._hindrance or self._steering.trouble()

    def _wanted(self) -> bool:
        outputs = (self._gazes, self._gestures, self._target)
        return self._steering.named or any(output.wanted for output in outputs)

    def _needs_transforms(self) -> bool:
        gaze = self.settings[GazeSettings]
        return self._steering.named or bool(
            gaze.fixed_frame or gaze.aim_frame or gaze.target_frames
        )

    def _now_ns(self) -> int:
        return int(self.get_clock().now().nanoseconds)

    def _on_heads(self, heads: Heads) -> None:
        # For a camera that gives no stamps, the arrival is the best there is.
        self._waiting.append((heads, heads.stamp_ns or self._now_ns()))
        self._catch_up()
        if len(self._waiting) > _MOST_WAITING:
            self._drop_oldest()
            # tf2's reasons quote the time, and each new one would be logged.
            if not self._hindrance.startswith("waiting for TF"):
                self._hindrance = f"waiting for TF: {self._tf_failure}"

    def _drop_oldest(self) -> None:
        self._waiting.popleft()
        self.health.dropped["no TF at its stamp"] += 1

    def _catch_up(self) -> None:
        """Handle each waiting image that TF now covers."""
        for heads, stamp_ns in list(self._waiting):
            try:
                place = self._place(heads, stamp_ns)
            except TransformError as error:
                self._tf_failure = str(error)
                continue
            while self._waiting[0][0] is not heads:
                self._drop_oldest()
            self._waiting.popleft()
            self._respond(heads, stamp_ns, place)

    def _place(self, heads: Heads, stamp_ns: int) -> _Place:
        settings, neck, camera = self.settings[GazeSettings], self._steering.neck, heads.frame_id
        if not (heads.faces and self._needs_transforms()):
            return _Place(Surroundings())
        taken_ns = max(stamp_ns - round(settings.camera_delay_s * NS_PER_S), 1)
        lookup = cache(partial(self._look_up, stamp_ns=taken_ns))
        fixed = settings.fixed_frame or (neck.base if neck else camera)
        aim = settings.aim_frame or camera
        fixed_from_camera, robot = lookup(fixed, camera), lookup(camera, aim).translation
        measured = None
        if neck:
            posture = neck.posture(
                lookup, lookup(neck.base, aim), aim == camera or "optical" in aim
            )
            measured = posture, lookup(neck.base, camera)
        targets = {
            name: fixed_from_camera.inverse().apply(point)
            for name in settings.target_frames
            if (point := self._find_target(fixed, name, taken_ns)) is not None
        }
        return _Place(Surroundings(robot, targets, fixed_from_camera.rotation), measured)

    def _look_up(self, target: str, source: str, stamp_ns: int) -> Pose:
        # tf2 refuses a frame that nobody has published, even against itself.
        if target == source:
            return Pose(np.eye(3), np.zeros(3))
        return self._transforms.lookup(target, source, stamp_ns)

    def _find_target(self, fixed: str, name: str, taken_ns: int) -> Floats | None:
        for age_ns in _TARGET_AGES_NS:
            with suppress(TransformError):
                return self._transforms.lookup(fixed, name, max(taken_ns - age_ns, 1)).translation
        return None

    def _respond(self, heads: Heads, stamp_ns: int, place: _Place) -> None:
        settings, now_ns = self.settings[GazeSettings], self._now_ns()
        poses = {face.id: face.camera_from_head for face in heads.faces}
        found = self._audience.update(self._stopwatch.seconds(stamp_ns), poses, place.around)
        gazes = Gazes(heads.stamp_ns, heads.frame_id, found)
        attended = next((gaze for gaze in found if gaze.attended), None)
        self.health.details["attending"] = str(attended.id) if attended else "nobody"
        self._hindrance = ""
        lost = [name for name in settings.target_frames if name not in place.around.targets]
        if found and lost:
            self._hindrance = f"TF does not connect the camera to {', '.join(lost)}"

        if abs(now_ns - stamp_ns) > settings.stale_after_s * NS_PER_S:
            if self._steering.named or self._target.wanted:
                self._hindrance = (
                    f"holding still: image stamps are over {settings.stale_after_s:g} s from this"
                    " node's clock; check use_sim_time, the machines' clocks and stale_after_s"
                )
        elif attended:
            if place.neck:
                posture, base_from_camera = place.neck
                point = base_from_camera.apply(attended.origin)
                self._steering.look_at(point, posture, now_ns / NS_PER_S)
            if self._target.wanted:
                self._target.send(target_message(make, gazes.header(make), attended))
        for gaze in found:
            if gaze.gesture:
                self._gestures.send(
                    gesture_message(make, gazes.header(make), gaze.id, gaze.gesture)
                )
        self._gazes.send(gazes)
