"""The image adapter: on cv_bridge where that is installed, and otherwise by itself."""

import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from face_tracking_ros.media.image_messages import decode_image
from face_tracking_ros.ros.image_bridge import to_image_message

PIXELS = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)


@pytest.mark.parametrize(
    ("image", "encoding"),
    [(PIXELS, "bgr8"), (PIXELS[1:, ::2], "bgr8"), (PIXELS[..., 0], "mono8")],
    ids=["colour", "a view", "grey"],
)
def test_an_image_survives_the_wire(image, encoding):
    sent = to_image_message(Header(frame_id="optical"), image)
    message = deserialize_message(serialize_message(sent), Image)
    assert (message.encoding, message.header.frame_id) == (encoding, "optical")
    assert message.step == image[0].size and np.array_equal(decode_image(message), image)
