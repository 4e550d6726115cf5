"""An MCAP bag of what the nodes would have published."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final

from rosbags.interfaces import Connection
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from face_tracking_ros.analysis.pipeline import Observation
from face_tracking_ros.media.bags.bag import TF_MESSAGE
from face_tracking_ros.messages.definitions import message_definitions
from face_tracking_ros.messages.expressions import Expressions, expressions_message
from face_tracking_ros.messages.heads import heads_message
from face_tracking_ros.messages.standard import (
    Make,
    Message,
    header_message,
    pose_message,
    transform_message,
)
from face_tracking_ros.messages.textures import Textures, textures_message

_METADATA_VERSION: Final = 8  # The oldest that rosbags writes, for older distributions.


@contextmanager
def bag_writer(path: Path) -> Iterator[Callable[[Observation], None]]:
    """Give a function that adds one frame's messages. The bag embeds their definitions."""
    types = get_typestore(Stores.ROS2_JAZZY)
    for name, text in message_definitions().items():
        types.register(get_types_from_msg(text, name))
    connections: dict[str, Connection] = {}

    def make(type_name: str, /, **fields: Any) -> Message:
        return types.types[type_name](**fields)

    def write(seen: Observation) -> None:
        logged_ns = max(seen.frame.logged_ns or seen.frame.stamp_ns, 0)
        for topic, message in _messages(make, seen):
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=types)
            writer.write(connections[topic], logged_ns, types.serialize_cdr(message, kind))

    writer = Writer(path, version=_METADATA_VERSION, storage_plugin=StoragePlugin.MCAP)
    writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
    with writer:
        yield write


def _messages(make: Make, seen: Observation) -> Iterator[tuple[str, Message]]:
    heads = seen.heads
    yield "/head_poses", heads_message(make, heads)
    origin = heads.stamp_ns, heads.frame_id
    yield "/face_textures", textures_message(make, Textures(*origin, seen.textures))
    yield "/expressions", expressions_message(make, Expressions(*origin, seen.expressions))
    if heads.faces:
        header = header_message(make, heads.stamp_ns, seen.pose_frame)
        main = pose_message(make, seen.poses[0])
        yield "/head_pose", make("geometry_msgs/msg/PoseStamped", header=header, pose=main)
        transforms = [
            transform_message(make, header, heads.frame_of(face), pose)
            for face, pose in zip(heads.faces, seen.poses, strict=True)
        ]
        yield "/tf", make(TF_MESSAGE, transforms=transforms)
