"""The topics that carry images and head poses from node to node."""

from functools import partial

from sensor_msgs.msg import Image

from face_tracking_ros.media.frame import Frame
from face_tracking_ros.media.image_messages import decode_image, stamp_ns
from face_tracking_ros.messages.heads import Heads, heads_from, heads_message
from face_tracking_ros.messages.standard import Message, header_message
from face_tracking_ros.msg import HeadPoseArray
from face_tracking_ros.ros.image_bridge import to_image_message
from face_tracking_ros.ros.message_types import make
from face_tracking_ros.ros.ports import Topic


def _frame_message(frame: Frame) -> Message:
    return to_image_message(header_message(make, frame.stamp_ns, frame.frame_id), frame.image)


def _frame_from(message: Message) -> Frame:
    header = message.header
    return Frame(decode_image(message), stamp_ns(header), frame_id=header.frame_id)


def image_topic(name: str) -> Topic[Frame]:
    """Return a sensor_msgs/Image topic whose values are frames."""
    return Topic(name, Image, _frame_message, _frame_from)


IMAGE = image_topic("image_raw")
HEADS: Topic[Heads] = Topic("head_poses", HeadPoseArray, partial(heads_message, make), heads_from)
