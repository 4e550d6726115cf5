"""Images out: through cv_bridge where the ROS distribution has it.

Images in go through `media.image_messages`, as those of bags do, since cv_bridge refuses padded
rows and several encodings that cameras send.
"""

from face_tracking_ros.geometry.arrays import Image
from face_tracking_ros.messages.standard import Message, encoding_of, image_message
from face_tracking_ros.ros.message_types import make

try:
    from cv_bridge import CvBridge

    _bridge = CvBridge()
except (ImportError, AttributeError, KeyError):  # absent, or built for another numpy or OpenCV
    _bridge = None


def to_image_message(header: Message, image: Image) -> Message:
    """Return a sensor_msgs/Image in bgr8 or mono8."""
    if _bridge is None:
        return image_message(make, header, image)
    # Naming the encoding here keeps out of cv_bridge's compiled part, which breaks when pip has
    # put a newer OpenCV beside it.
    message = _bridge.cv2_to_imgmsg(image, header=header)
    message.encoding = encoding_of(image)
    return message
