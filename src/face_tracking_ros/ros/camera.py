"""The camera node: a device, stream or recording as `image_raw` and `camera_info`."""

from dataclasses import replace
from functools import partial

from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo

from face_tracking_ros.errors import SettingError
from face_tracking_ros.media.calibration import load_calibration
from face_tracking_ros.media.frame import Frame
from face_tracking_ros.media.source import Source
from face_tracking_ros.media.sources import open_source, redact
from face_tracking_ros.messages.heads import OPTICAL_FRAME
from face_tracking_ros.messages.standard import (
    Message,
    camera_info_message,
    header_message,
    time_message,
)
from face_tracking_ros.ros.message_types import make
from face_tracking_ros.ros.node import SuiteNode
from face_tracking_ros.ros.playback import Playback
from face_tracking_ros.ros.ports import Topic
from face_tracking_ros.ros.topics import IMAGE
from face_tracking_ros.settings.camera import CalibrationSettings, CameraSettings

_REOPENING = {"source", "topic", "width", "height", "fps", "speed", "stall_timeout_s"}


class CameraNode(SuiteNode):
    """Holds its source open only while it is active, or about to be."""

    SETTINGS = (CameraSettings, CalibrationSettings)

    def connect(self) -> None:
        self._images = self.output(IMAGE, qos=1)
        self._infos = self.output(Topic("camera_info", CameraInfo, _info_message))
        self._clock_publisher = None
        self._opened: Source | None = None
        self._playback: Playback | None = None
        self._interruption = ""

    def configure(self) -> None:
        self._load(validate_source=True)

    def reconfigure(self, changed: set[str]) -> None:
        # A device cannot be opened twice, so only a new source can be tried before it is taken.
        is_new = bool(changed & {"source", "topic"})
        self._load(validate_source=is_new)
        if self._playback and changed & _REOPENING:
            self.deactivate()
            self.activate()
        elif self._playback:
            self._playback.loop = self.settings[CameraSettings].loop
        elif changed & _REOPENING and not is_new:
            self.cleanup()

    def activate(self) -> None:
        settings, (source, self._opened) = self.settings[CameraSettings], (self._opened, None)
        reopen, turn = partial(_open, settings), self.handover.turn
        self._playback = Playback(source, reopen, self, turn, settings.loop, settings.speed)
        self.threads = [self._playback.thread]

    def deactivate(self) -> None:
        if self._playback:
            self._playback.stop()
        self._playback, self._interruption = None, ""

    def cleanup(self) -> None:
        if self._opened:
            self._opened.close()
        self._opened = None

    def trouble(self) -> str:
        return self._interruption

    def show(self, frame: Frame) -> None:
        """Publish a frame."""
        settings = self.settings[CameraSettings]
        camera = self._calibration or frame.camera
        frame_id = settings.frame_id or frame.frame_id or self.prefix + OPTICAL_FRAME
        frame = replace(frame, frame_id=frame_id, camera=camera)
        if frame.logged_ns is None and self.get_clock().ros_time_is_active:
            frame = replace(frame, stamp_ns=self.get_clock().now().nanoseconds)
        elif frame.logged_ns is not None and settings.publish_clock:
            self._publish_clock(frame.logged_ns)
        self._interruption = ""
        self.health.details["calibration"] = "yes" if camera else "none"
        self.health.handled(frame.stamp_ns)
        with self.health.surviving(self._images.name):
            self._infos.send(frame)
            self._images.send(frame)

    def drop(self, cause: str, detail: str = "", count: int = 1) -> None:
        """Count frames that are not published."""
        self.health.dropped[cause] += count
        if detail:
            self.health.warn(f"dropped a frame: {detail}")

    def interrupt(self, reason: str) -> None:
        """Say why frames have stopped."""
        self._interruption = reason

    def end(self, error: Exception | None) -> None:
        """End the process, since there will be no more frames."""
        if error:
            self.finished.set_exception(error)
        else:
            self.get_logger().info(self._interruption or "the recording has ended")
            self.finished.set_result(None)

    def _load(self, validate_source: bool) -> None:
        settings, path = (
            self.settings[CameraSettings],
            self.settings[CalibrationSettings].camera_info,
        )
        if not settings.source:
            raise SettingError("source is empty: name a device, video, folder, stream or bag")
        calibration = load_calibration(path) if path else None
        if validate_source:
            source = _open(settings)
            self.cleanup()
            self._opened = source
        self._calibration = calibration
        self.health.details["source"] = redact(settings.source)

    def _publish_clock(self, now_ns: int) -> None:
        # Not before a bag plays: a second publisher of /clock misleads a simulation's users.
        self._clock_publisher = self._clock_publisher or self.create_publisher(Clock, "/clock", 1)
        self._clock_publisher.publish(Clock(clock=time_message(make, now_ns)))


def _open(settings: CameraSettings) -> Source:
    size = (settings.width, settings.height)
    return open_source(
        settings.source, settings.topic, settings.fps, size, settings.stall_timeout_s
    )


def _info_message(frame: Frame) -> Message:
    header = header_message(make, frame.stamp_ns, frame.frame_id)
    height, width = frame.image.shape[:2]
    if frame.camera is None:  # a focal length of zero is how ROS says "uncalibrated"
        return CameraInfo(header=header, width=width, height=height)
    return camera_info_message(make, header, frame.camera.fitted(width, height))
