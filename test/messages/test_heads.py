"""Head poses as messages, built with rosbags as the offline bag writer builds them."""

from dataclasses import replace

import numpy as np
import pytest
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from face_tracking_ros.errors import InputError
from face_tracking_ros.geometry.camera import Camera
from face_tracking_ros.geometry.pose import Pose
from face_tracking_ros.messages.definitions import message_definitions
from face_tracking_ros.messages.heads import Heads, head_transforms, heads_from, heads_message
from face_tracking_ros.tracking import Face, FaceState

TYPE = "face_tracking_ros/msg/HeadPoseArray"
RANDOM = np.random.default_rng(0)
FACE = Face(
    id=7,
    slot=1,
    camera_from_head=Pose.from_head_angles((30, -10, 5), (0.1, -0.2, 0.9)),
    covariance=RANDOM.random((6, 6)),
    confidence=0.75,
    state=FaceState.ANCHORED,
    animation=np.array([0.5, -0.25]),
    box=(1.0, 2.0, 30.0, 40.0),
    vertices=RANDOM.random((5, 3)),
)
FISHEYE = Camera(640, 480, 500.0, 501.0, 320.0, 240.0, "equidistant", (0.1, 0.0, 0.0, 0.01))
HEADS = Heads(1_700_000_000_123_456_789, "optical", [FACE], FISHEYE, ("jaw", "brow"), "left/")


@pytest.fixture(scope="module")
def store():
    store = get_typestore(Stores.ROS2_JAZZY)
    for name, text in message_definitions().items():
        store.register(get_types_from_msg(text, name))
    return store


@pytest.fixture
def make(store):
    return lambda name, /, **fields: store.types[name](**fields)


def test_heads_come_back_from_their_message(store, make):
    message = store.deserialize_cdr(store.serialize_cdr(heads_message(make, HEADS), TYPE), TYPE)
    head, back = message.faces[0], heads_from(message)
    assert np.degrees([head.yaw, head.pitch, head.roll]) == pytest.approx([30, -10, 5])
    assert head.state == head.ANCHORED
    assert (back.stamp_ns, back.frame_id, back.camera) == (HEADS.stamp_ns, "optical", FISHEYE)
    assert (back.animation_names, back.prefix) == (("jaw", "brow"), "left/")
    (face,) = back.faces
    assert (face.id, face.slot, face.confidence, face.box) == (7, 1, 0.75, FACE.box)
    assert face.camera_from_head.rotation == pytest.approx(FACE.camera_from_head.rotation)
    for name in ("covariance", "animation", "vertices"):
        assert getattr(face, name) == pytest.approx(getattr(FACE, name))


def test_a_guessed_camera_stays_a_guess(make):
    heads = replace(HEADS, faces=[], camera=Camera.guess(640, 480))
    assert not heads_from(heads_message(make, heads)).camera.calibrated


def test_a_face_that_looks_back_along_the_axis_has_the_documented_transform(make):
    face = replace(FACE, camera_from_head=Pose.from_head_angles((0, 0, 0), (0, 0, 1)))
    (stamped,) = head_transforms(make, replace(HEADS, faces=[face]))
    turn = stamped.transform.rotation
    assert (stamped.header.frame_id, stamped.child_frame_id) == ("optical", "left/face_1")
    assert (turn.x, turn.y, turn.z, turn.w) == pytest.approx((0.5, 0.5, -0.5, 0.5))


@pytest.mark.parametrize(
    ("field", "value"),
    [("vertices", np.zeros(4)), ("vertices", np.full(3, np.nan)), ("state", 9)],
)
def test_a_malformed_face_is_refused(make, field, value):
    message = heads_message(make, HEADS)
    setattr(message.faces[0], field, value)
    with pytest.raises(InputError, match="face 7"):
        heads_from(message)


def test_rclpy_reads_what_rosbags_wrote(store, make):
    serialization = pytest.importorskip("rclpy.serialization")
    from face_tracking_ros.msg import HeadPoseArray

    from face_tracking_ros.ros import message_types

    written = bytes(store.serialize_cdr(heads_message(make, HEADS), TYPE))
    live = heads_message(message_types.make, HEADS)
    assert serialization.deserialize_message(written, HeadPoseArray) == live
