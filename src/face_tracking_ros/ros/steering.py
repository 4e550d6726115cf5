"""Commands the neck's joints, for the gaze node."""

from functools import partial
from pathlib import Path

from rclpy.duration import Duration
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from face_tracking_ros.errors import FaceTrackingError, InputError
from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.interaction.neck import Neck, Posture
from face_tracking_ros.interaction.urdf import read_joints
from face_tracking_ros.messages.standard import Message
from face_tracking_ros.ros.node import SuiteNode
from face_tracking_ros.ros.ports import Topic
from face_tracking_ros.ros.tf import TransformLookup
from face_tracking_ros.settings.gaze import NeckSettings

_COMMANDS: Topic[Message] = Topic("joint_trajectory", JointTrajectory)
_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_LATEST = 0


class Steering:
    """Does nothing until joints are named and the robot's URDF describes them."""

    def __init__(self, node: SuiteNode, transforms: TransformLookup) -> None:
        self._node, self._transforms = node, transforms
        self.neck: Neck | None = None
        self._settings = NeckSettings()
        self._published_urdf = self._fault = ""
        # A depth of one, since a command that has been overtaken must not be carried out.
        self._commands = node.output(_COMMANDS, qos=1)
        self._description = node.receive(
            Topic("robot_description", String),
            self._on_description,
            qos=_LATCHED,
            when=lambda: self.named and not self._settings.urdf_file,
            monitored=False,
        )

    @property
    def named(self) -> bool:
        """Whether the user has named a joint."""
        return bool(self._settings.pan_joint or self._settings.tilt_joint)

    def configure(self, settings: NeckSettings) -> None:
        """Take new settings, or raise FaceTrackingError and keep the old ones."""
        path = settings.urdf_file
        try:
            urdf = Path(path).expanduser().read_bytes() if path else self._published_urdf
        except OSError as error:
            raise InputError(f"cannot read the URDF {path}: {error.strerror}") from error
        joints = read_joints(urdf, settings) if settings.ranges_deg and (path or urdf) else []
        self._settings, self.neck, self._fault = settings, Neck(joints) if joints else None, ""
        self._node.health.details["joints"] = ", ".join(each.name for each in joints) or "none"

    def trouble(self) -> str:
        """Say why the joints that were named cannot move, or return ''."""
        if self.named and not self.neck:
            return self._fault or f"waiting for the robot's URDF on {self._description.name}"
        if self.named and not self._commands.wanted:
            return f"no controller subscribes to {self._commands.name}"
        return self._fault

    def look_at(self, point: Floats, posture: Posture, now_s: float) -> None:
        """Move towards a point in the neck's base link, which was seen from this posture."""
        assert self.neck
        try:
            goal = self.neck.goal(posture, point)
        except FaceTrackingError as error:
            self._fault = str(error)
            return
        latest = self.neck.positions(partial(self._transforms.lookup, at_ns=_LATEST))
        if command := self.neck.step(now_s, goal, latest):
            waypoint = JointTrajectoryPoint(
                positions=command.positions,
                time_from_start=Duration(seconds=command.duration_s).to_msg(),
            )
            # To a controller, a stamp of zero means "start now".
            names = [joint.name for joint in self.neck.joints]
            self._commands.send(JointTrajectory(joint_names=names, points=[waypoint]))

    def _on_description(self, message: Message) -> None:
        self._published_urdf = message.data
        try:
            self.configure(self._settings)
        except FaceTrackingError as error:
            self.neck, self._fault = None, str(error)
            self._node.health.details["joints"] = "none"
