"""The head-pose node: images in, and each head's pose out as messages and TF."""

from dataclasses import replace

from geometry_msgs.msg import PoseStamped
from visualization_msgs.msg import MarkerArray

from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.media.calibration import load_calibration
from face_tracking_ros.media.frame import Frame, Stopwatch
from face_tracking_ros.media.overlay import draw_overlay
from face_tracking_ros.messages.heads import OPTICAL_FRAME, Heads, head_transforms
from face_tracking_ros.messages.standard import Message, header_message, pose_message
from face_tracking_ros.ros.calibration_input import CalibrationInput
from face_tracking_ros.ros.image_input import ImageInput
from face_tracking_ros.ros.markers import head_markers
from face_tracking_ros.ros.message_types import make
from face_tracking_ros.ros.node import SuiteNode
from face_tracking_ros.ros.ports import Topic
from face_tracking_ros.ros.tf import TransformSender
from face_tracking_ros.ros.topics import HEADS, image_topic
from face_tracking_ros.settings.camera import CalibrationSettings
from face_tracking_ros.settings.tracker import TrackerSettings
from face_tracking_ros.tracking import Tracker


class HeadPoseNode(SuiteNode):
    """Runs the tracker on the newest image."""

    SETTINGS = (TrackerSettings, CalibrationSettings)

    def connect(self) -> None:
        images = self._images = ImageInput(self, self._on_frame)
        self._info = CalibrationInput(self, images.name, when=lambda: not images.local)
        self._transforms = TransformSender(self)
        self._main = self.output(Topic("head_pose", PoseStamped, _main_pose))
        self._heads = self.output(HEADS)
        self._markers = self.output(Topic("head_markers", MarkerArray, self._markers_of))
        self._debug = self.output(image_topic("debug_image"), qos=1)
        self._stopwatch = Stopwatch()

    def configure(self) -> None:
        calibration = self._load_calibration()
        self._tracker = Tracker(self.settings[TrackerSettings])
        self._calibration = calibration

    def reconfigure(self, changed: set[str]) -> None:
        # People keep their ids through the changes that need no new tracker.
        if changed == {"estimator"}:
            self._tracker.set_estimator(self.settings[TrackerSettings].estimator)
        elif changed == {"camera_info"}:
            self._calibration = self._load_calibration()
        else:
            self.configure()

    def activate(self) -> None:
        if not self._images.local:
            self.get_logger().info(f"waiting for images on {self._images.name}")

    def cleanup(self) -> None:
        del self._tracker

    def _load_calibration(self) -> Camera | None:
        path = self.settings[CalibrationSettings].camera_info
        return load_calibration(path) if path else None

    def _on_frame(self, frame: Frame) -> None:
        tracker = self._tracker
        camera = self._calibration or frame.camera or self._info.camera
        faces = tracker.update(frame.image, self._stopwatch.seconds(frame.stamp_ns), camera)
        heads = Heads(
            stamp_ns=frame.stamp_ns,
            frame_id=frame.frame_id.lstrip("/") or self.prefix + OPTICAL_FRAME,
            faces=faces,
            camera=tracker.camera,
            animation_names=tracker.mesh.animation_names,
            prefix=self.prefix,
            image=frame.image,
        )
        if faces:
            # To TF a stamp of zero means "the latest", so a transform cannot bear it.
            stamped = heads if heads.stamp_ns else replace(heads, stamp_ns=self._now_ns())
            self._transforms.send(head_transforms(make, stamped))
            self._main.send(heads)
        self._heads.send(heads)
        self._markers.send(heads)
        if self._debug.wanted:
            drawn = draw_overlay(frame.image, faces, heads.camera, tracker.mesh)
            self._debug.send(Frame(drawn, heads.stamp_ns, frame_id=heads.frame_id))
        self.health.details.update(
            faces=str(len(faces)),
            estimator=self.settings[TrackerSettings].estimator,
            calibration="yes" if camera else "none: the focal length is a guess",
        )

    def _now_ns(self) -> int:
        return int(self.get_clock().now().nanoseconds)

    def _markers_of(self, heads: Heads) -> Message:
        return head_markers(heads, self._tracker.mesh)


def _main_pose(heads: Heads) -> Message:
    header = header_message(make, heads.stamp_ns, heads.frame_id)
    return PoseStamped(header=header, pose=pose_message(make, heads.faces[0].camera_from_head))
