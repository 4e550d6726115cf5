"""The topics that carry textures and expressions from node to node."""

from functools import partial

from face_tracking_ros.messages.expressions import (
    Expressions,
    expressions_from,
    expressions_message,
)
from face_tracking_ros.messages.textures import Textures, textures_from, textures_message
from face_tracking_ros.msg import ExpressionArray, FaceTextureArray
from face_tracking_ros.ros.message_types import make
from face_tracking_ros.ros.ports import Topic

TEXTURES: Topic[Textures] = Topic(
    "face_textures", FaceTextureArray, partial(textures_message, make), textures_from
)
EXPRESSIONS: Topic[Expressions] = Topic(
    "expressions", ExpressionArray, partial(expressions_message, make), expressions_from
)
