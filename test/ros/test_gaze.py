"""The gaze node and the tracker as real processes, on a simulated robot and in simulated time."""

import math
from collections import deque

import cv2
import numpy as np
import pytest
from face_tracking_ros.msg import HeadGazeArray, HeadGesture, HeadPoseArray
from geometry_msgs.msg import PointStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage
from trajectory_msgs.msg import JointTrajectory

from benchmarks.pan_tilt import FRAME_S, JOINTS, PanTilt, moved
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.media.image_messages import stamp_ns
from face_tracking_ros.messages.standard import (
    header_message,
    image_message,
    time_message,
    transform_message,
)
from face_tracking_ros.ros.message_types import make

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
DELAY_FRAMES = 3  # 100 ms
K = Camera.guess(640, 480).matrix


class World:
    """A portrait hangs before the robot. Time stands still until the nodes have answered."""

    def __init__(self, ros, portrait):
        self.ros, self.robot, self.picture = ros, PanTilt(), portrait
        self.now_ns, self.bearing_deg = 1000 * 10**9, 0.0
        self._ahead = self.robot.lookup()("torso", "eye")
        self._images = deque(maxlen=DELAY_FRAMES + 1)
        self._clock, self._tf = ros.publisher(Clock, "clock"), ros.publisher(TFMessage, "tf")
        self.camera = ros.publisher(Image, "image_raw")
        self.gazes = ros.record(HeadGazeArray, "head_gazes")
        self.targets = ros.record(PointStamped, "gaze_target")
        self.gestures = ros.record(HeadGesture, "head_gestures")
        self.commands, self._obeyed = ros.record(JointTrajectory, "joint_trajectory"), 0
        ros.publisher(String, "robot_description", LATCHED).publish(String(data=self.robot.urdf))
        fixtures = [
            ("head", "eye", self.robot.head_from_eye),
            ("torso", "screen", moved(0, 0.1, 1.3)),
            ("torso", "door", moved(0, 3, 1.3)),
        ]
        ros.publisher(TFMessage, "tf_static", LATCHED).publish(self._transforms(fixtures))
        private = [f"/{name}:={name}" for name in ("tf", "tf_static", "clock")]
        ros.run(
            "--nodes=head_pose,gaze",
            parameters={"use_sim_time": True},
            ros_arguments=[word for rule in private for word in ("-r", rule)],
        )

    def set(self, **parameters):
        assert (result := self.ros.set("gaze", **parameters)).successful, result.reason

    def play(self, seconds, picture_at=None):
        """Return the pan, in degrees, at each frame."""
        pans = []
        for frame in range(round(seconds / FRAME_S)):
            self.picture = picture_at(frame * FRAME_S) if picture_at else self.picture
            pans.append(math.degrees(self.robot.positions[0]))
            self.tick()
            if len(self._images) > DELAY_FRAMES:
                image = self._images[0]
                self.ros.until(
                    lambda image=image: self.gazes and self.gazes[-1].header == image.header,
                    doing=lambda image=image: self.camera.publish(image),
                    period_s=1,
                )
        return np.array(pans)

    def tick(self):
        for command in self.commands[self._obeyed :]:
            (point,) = command.points
            assert command.joint_names == ["pan", "tilt"]
            took = point.time_from_start
            self.robot.command(point.positions, took.sec + took.nanosec / 1e9)
        self._obeyed = len(self.commands)
        self.robot.advance()
        self.now_ns += round(FRAME_S * 1e9)
        self._clock.publish(Clock(clock=time_message(make, self.now_ns)))
        self._tf.publish(self._transforms(self.robot.transforms()))
        header = header_message(make, self.now_ns, "eye")
        self._images.append(image_message(make, header, self.view()))

    def until(self, condition):
        """Let time run freely, as is needed while the nodes may not answer."""

        def frame():
            self.tick()
            self.camera.publish(self._images[0])

        return self.ros.until(condition, frame, FRAME_S)

    def view(self):
        # The picture is a plane at 0.6 m, carried round the camera's first place to its bearing.
        bearing = cv2.Rodrigues(np.radians([0, -self.bearing_deg, 0]))[0]
        pose = self.robot.lookup()("eye", "torso") @ self._ahead @ moved(0, 0, 0, rotation=bearing)
        warp = K @ (pose.rotation + np.outer(pose.translation, (0, 0, 1 / 0.6))) @ np.linalg.inv(K)
        return cv2.warpPerspective(self.picture, warp, (640, 480))

    def _transforms(self, links):
        return TFMessage(
            transforms=[
                transform_message(make, header_message(make, self.now_ns, parent), child, pose)
                for parent, child, pose in links
            ]
        )


@pytest.fixture(scope="module")
def started(module_ros, portrait):
    world = World(module_ros, portrait)
    world.until(lambda: world.targets)
    assert not world.commands, "joint commands are off until the joints are named"
    world.set(**JOINTS)
    world.until(lambda: world.commands)
    return world


@pytest.fixture
def world(started, portrait):
    """The robot, at rest and looking at the portrait."""
    started.picture, started.bearing_deg = portrait, 0.0
    started.set(target_frames=[], aim_frame="", fixed_frame="", stale_after_s=0.5)
    for _ in range(10):
        pans = started.play(0.3)
        if np.ptp(pans) < 0.3 and any(map(centred, started.gazes[-1].gazes)):
            return started
    pytest.fail("the robot never came to look at the portrait")


def centred(gaze):
    return gaze.attended and gaze.facing_duration > 0 and off_centre_deg(gaze.origin) < 1


def off_centre_deg(point):
    return math.degrees(math.atan2(math.hypot(point.x, point.y), point.z))


def test_after_a_step_of_20_degrees_the_camera_is_within_2_in_a_second_without_swinging(world):
    first, before = len(world.gazes), math.degrees(world.robot.positions[0])
    world.bearing_deg = 20
    pans = world.play(2)
    since_step = world.gazes[first + DELAY_FRAMES :]
    errors = [off_centre_deg(each.gazes[0].origin) if each.gazes else 90 for each in since_step]
    assert pans[-1] - before == pytest.approx(17.5, abs=1)  # the camera is ahead of the axis
    assert max(errors[30:]) < 2
    assert (np.maximum.accumulate(pans) - pans).max() < 0.5
    assert np.abs(np.diff(pans)).max() / FRAME_S <= 60.01
    assert not world.gestures


def test_the_target_is_the_attended_head_and_bears_its_images_header(world):
    wanted = world.gazes[-1]
    target = world.ros.until(
        lambda: next((t for t in world.targets if t.header == wanted.header), 0)
    )
    (gaze,) = wanted.gazes
    assert gaze.attended and gaze.facing_robot and gaze.facing_duration > 0
    assert target.point == gaze.origin and gaze.direction.z < -0.9
    assert stamp_ns(target.header) == world.now_ns - DELAY_FRAMES * round(FRAME_S * 1e9)


def test_with_no_face_the_head_holds_still(world):
    world.bearing_deg = 8
    world.play(0.2)
    world.picture = np.zeros_like(world.picture)
    world.play(0.5)
    commands, targets = len(world.commands), len(world.targets)
    assert np.ptp(world.play(0.5)) == 0
    assert (len(world.commands), len(world.targets)) == (commands, targets)
    assert world.gazes[-1].gazes == []


def test_with_stale_images_the_head_holds_still_and_says_why(world):
    world.set(stale_after_s=0.05)
    world.play(0.5)
    targets, world.bearing_deg = len(world.targets), 5
    assert np.ptp(world.play(0.7)) == 0
    assert len(world.targets) == targets and world.gazes[-1].gazes[0].facing_robot
    says("holding still", world)


def test_the_faced_frame_is_named_and_a_missing_one_is_reported(world):
    world.set(target_frames=["door", "screen", "nowhere"])
    world.play(0.5)
    assert world.gazes[-1].gazes[0].faced_frame == "screen"
    says("does not connect the camera to nowhere", world)


def test_a_nod_is_published_once(world, animation):
    world.gestures.clear()
    nods = [animation.image(pitch_deg=8 * math.sin(2 * math.pi * k / 12)) for k in range(12)]
    world.play(1.2, lambda time_s: nods[round(time_s / FRAME_S) % 12])
    (gesture,) = world.ros.until(lambda: world.gestures)
    assert (gesture.kind, gesture.id) == (HeadGesture.NOD, world.gazes[-1].gazes[0].id)
    assert 0.3 < gesture.duration < 1 and 5 < math.degrees(gesture.amplitude) < 20
    world.gestures.clear()


def test_another_frame_can_be_aimed_in_place_of_the_camera(world):
    world.set(aim_frame="head")
    world.play(1.2)
    eyes = world.gazes[-1].gazes[0].origin
    ahead, left, up = world.robot.head_from_eye.apply(np.array([eyes.x, eyes.y, eyes.z]))
    assert math.degrees(math.atan2(math.hypot(left, up), ahead)) < 1 < off_centre_deg(eyes)


def test_an_image_that_comes_before_its_transforms_waits_for_them(world):
    poses = world.ros.record(HeadPoseArray, "head_poses")
    early = header_message(make, world.now_ns + 1000, "eye")
    image = image_message(make, early, world.view())
    world.ros.until(lambda: poses, lambda: world.camera.publish(image), period_s=0.3)
    assert world.gazes[-1].header != early
    world.ros.until(lambda: world.gazes[-1].header == early, world.tick, period_s=1)


def test_a_joint_that_the_robot_lacks_is_refused_and_the_old_one_stays(started):
    assert "no turning joint 'pen'" in started.ros.set("gaze", pan_joint="pen").reason
    assert "cannot read the URDF" in started.ros.set("gaze", urdf_file="/no/such.urdf").reason
    assert started.ros.get("gaze", "pan_joint") == "pan"


def test_a_frame_that_tf_lacks_moves_nothing_and_is_named(world):
    world.set(fixed_frame="odom")
    commands, world.bearing_deg = len(world.commands), 5
    says("odom", world)
    assert len(world.commands) == commands


def says(text, world):
    world.until(lambda: text in world.ros.processes[0].log)
