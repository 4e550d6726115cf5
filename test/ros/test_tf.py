"""The TF adapter: on tf2_ros where that is installed, and otherwise on our own tree."""

from contextlib import suppress

import numpy as np
import pytest
import rclpy
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.media.transforms import TransformError
from face_tracking_ros.messages.standard import header_message, transform_message
from face_tracking_ros.ros.handover import Handover
from face_tracking_ros.ros.message_types import make
from face_tracking_ros.ros.node import SuiteNode
from face_tracking_ros.ros.tf import TransformLookup, TransformSender

SECOND = 10**9


class Listener(SuiteNode):
    def connect(self):
        self.sender, self.transforms = TransformSender(self), TransformLookup(self)


@pytest.fixture
def node(ros):
    node = Listener("listener", Handover(), {})
    node.trigger_configure()
    node.trigger_activate()
    yield node
    node.destroy_node()


def shift(parent, child, at_s, x):
    header = header_message(make, at_s * SECOND, parent)
    return transform_message(make, header, child, Pose(np.eye(3), np.array([x, 0.0, 0.0])))


def test_transforms_are_chained_and_interpolated_and_start_anew_after_a_jump(ros, node):
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    mount = TFMessage(transforms=[shift("neck", "camera", 0, 10.0)])
    ros.publisher(TFMessage, "/tf_static", latched).publish(mount)

    def x_at(at_ns):
        rclpy.spin_once(node, timeout_sec=0)
        with suppress(TransformError):
            return node.transforms.lookup("base", "camera", at_ns).translation[0]

    def send_until(expected, *transforms):
        ros.until(lambda: x_at(0) == expected, lambda: node.sender.send(list(transforms)), 0.02)

    send_until(13, shift("base", "neck", 100, 1.0), shift("base", "neck", 101, 3.0))
    assert x_at(100 * SECOND + SECOND // 2) == pytest.approx(12)
    assert x_at(102 * SECOND) is None
    send_until(15, shift("base", "neck", 97, 5.0))
    assert x_at(101 * SECOND) is None
    with pytest.raises(TransformError):
        node.transforms.lookup("base", "nowhere", 0)
