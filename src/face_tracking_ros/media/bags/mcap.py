"""MCAP files (https://mcap.dev/spec)."""

import io
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

from rosbags.rosbag2 import Reader
from rosbags.typesys.msg import normalize_msgtype

from face_tracking_ros.media.bags.chunks import MAX_CHUNK_BYTES, expand
from face_tracking_ros.media.bags.storage import Record, RosbagsStorage, Topic

MAGIC = b"\x89MCAP0\r\n"

_SCHEMA, _CHANNEL, _MESSAGE, _CHUNK, _DATA_END = 3, 4, 5, 6, 15
_PREFIX = struct.Struct("<BQ")
_MESSAGE_START = struct.Struct("<H4xQ8x")


class Mcap(RosbagsStorage):
    """An .mcap file."""

    _reader = Reader

    def _scanned(self) -> Iterator[Record]:
        schemas: dict[int, str] = {}
        channels: dict[int, Topic] = {}
        # The summary, if there is one, still names the channels of a damaged first chunk.
        with suppress(Exception), self._opened() as reader:
            channels = {each.id: Topic(each.topic, each.msgtype) for each in reader.connections}
        last_ns = None
        for opcode, body in self._flattened():
            if opcode == _DATA_END:
                return
            try:
                if opcode == _SCHEMA:
                    (name,), _ = _strings(body, 2, 1)
                    schemas[int.from_bytes(body[:2], "little")] = normalize_msgtype(name)
                elif opcode == _CHANNEL:
                    channel, schema = struct.unpack_from("<HH", body)
                    (name, encoding), _ = _strings(body, 4, 2)
                    channels[channel] = Topic(name, schemas.get(schema, ""), encoding == "ros1")
                elif opcode == _MESSAGE:
                    channel, logged_ns = _MESSAGE_START.unpack_from(body)
                    topic, last_ns = channels[channel], logged_ns
                    yield Record(topic, logged_ns, body[_MESSAGE_START.size :])
                elif opcode == _CHUNK:
                    self._note_damage(last_ns)
            except (KeyError, ValueError, struct.error):
                self._note_damage(last_ns)
        self._note_cut(last_ns)

    def _flattened(self) -> Iterator[tuple[int, bytes]]:
        """Yield the records, each chunk replaced by what it holds. A damaged chunk stays."""
        with self._path.open("rb") as file:
            file.seek(len(MAGIC))
            for opcode, body, whole in _records(file):
                if opcode != _CHUNK:
                    if whole:
                        yield opcode, body
                    continue
                try:
                    size, checksum = struct.unpack_from("<QI", body, 16)
                    (compression,), end = _strings(body, 28, 1)
                except (ValueError, struct.error):
                    size, checksum, compression, end = 1, 0, "", len(body)
                content = expand(body[end + 8 :], compression)
                sound = not (whole and checksum) or zlib.crc32(content) == checksum
                if sound:
                    inner = _records(io.BytesIO(content))
                    yield from ((code, data) for code, data, complete in inner if complete)
                if whole and not (sound and len(content) == size):
                    yield opcode, b""


def _records(file: BinaryIO) -> Iterator[tuple[int, bytes, bool]]:
    while len(prefix := file.read(_PREFIX.size)) == _PREFIX.size:
        opcode, length = _PREFIX.unpack(prefix)
        if not opcode or length > MAX_CHUNK_BYTES:  # A power cut leaves zeros.
            return
        body = file.read(length)
        yield opcode, body, len(body) == length


def _strings(body: bytes, offset: int, count: int) -> tuple[list[str], int]:
    strings = []
    for _ in range(count):
        (length,) = struct.unpack_from("<I", body, offset)
        offset += 4 + length
        strings.append(body[offset - length : offset].decode())
    return strings, offset
