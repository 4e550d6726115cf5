"""ROS 1 bags (http://wiki.ros.org/Bags/Format/2.0)."""

import io
import struct
from collections.abc import Iterator
from typing import BinaryIO

from rosbags.rosbag1 import Reader
from rosbags.rosbag1.reader import normalize
from rosbags.typesys.msg import normalize_msgtype

from face_tracking_ros.media.bags.chunks import MAX_CHUNK_BYTES, expand
from face_tracking_ros.media.bags.storage import Record, RosbagsStorage, Topic
from face_tracking_ros.media.frame import NS_PER_S

MAGIC = b"#ROSBAG V2.0\n"

_MESSAGE, _CHUNK, _CHUNK_INFO, _CONNECTION = b"\2", b"\5", b"\6", b"\7"

Fields = dict[bytes, bytes]


class Ros1(RosbagsStorage):
    """A .bag or .bag.active file."""

    _reader = Reader
    _ros1 = True

    def _scanned(self) -> Iterator[Record]:
        connections: dict[bytes, Topic] = {}
        last_ns = None
        for header, data in self._flattened():
            try:
                if header[b"op"] == _CHUNK_INFO:  # The index, which follows the last message.
                    return
                if header[b"op"] == _CONNECTION:
                    kind = normalize_msgtype(_fields(data)[b"type"].decode())
                    name = normalize(header[b"topic"].decode())
                    connections[header[b"conn"]] = Topic(name, kind, ros1=True)
                elif header[b"op"] == _MESSAGE:
                    seconds, nanoseconds = struct.unpack("<II", header[b"time"])
                    topic, last_ns = connections[header[b"conn"]], seconds * NS_PER_S + nanoseconds
                    yield Record(topic, last_ns, data)
                elif header[b"op"] == _CHUNK:
                    self._note_damage(last_ns)
            except (LookupError, ValueError, struct.error):
                self._note_damage(last_ns)
        self._note_cut(last_ns)

    def _flattened(self) -> Iterator[tuple[Fields, bytes]]:
        """Yield the records, each chunk replaced by what it holds. A damaged chunk follows that."""
        with self._path.open("rb") as file:
            file.seek(len(MAGIC))
            for header, data, whole in _records(file):
                if header.get(b"op") != _CHUNK:
                    if whole:
                        yield header, data
                    continue
                if not data:  # The recorder fills in a chunk's length when it ends the chunk.
                    data, whole = file.read(MAX_CHUNK_BYTES), False
                content = io.BytesIO(
                    expand(data, header.get(b"compression", b"").decode("latin-1"))
                )
                yield from ((fields, body) for fields, body, ok in _records(content) if ok)
                if whole and content.tell() != int.from_bytes(header.get(b"size", b""), "little"):
                    yield header, b""


def _records(file: BinaryIO) -> Iterator[tuple[Fields, bytes, bool]]:
    while True:
        header, whole = _sized(file)
        if not (header and whole):
            return
        yield _fields(header), *_sized(file)


def _sized(file: BinaryIO) -> tuple[bytes, bool]:
    prefix = file.read(4)
    length = int.from_bytes(prefix, "little")
    if len(prefix) < 4 or length > MAX_CHUNK_BYTES:
        return b"", False
    data = file.read(length)
    return data, len(data) == length


def _fields(header: bytes) -> Fields:
    fields, file = {}, io.BytesIO(header)
    while field := _sized(file)[0]:
        name, _, value = field.partition(b"=")
        fields[name] = value
    return fields
