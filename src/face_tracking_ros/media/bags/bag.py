"""A bag of any kind as topics and messages."""

import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from face_tracking_ros.atomic import remove
from face_tracking_ros.errors import InputError
from face_tracking_ros.media.bags import mcap, ros1, sqlite
from face_tracking_ros.media.bags.chunks import ZSTD_MAGIC, expand, expand_file
from face_tracking_ros.media.bags.storage import Record, Storage, Topic
from face_tracking_ros.media.frame import FrameError
from face_tracking_ros.media.kinds import is_bag_file, visible_entries

TF_MESSAGE = "tf2_msgs/msg/TFMessage"
OLD_TF_MESSAGE = "tf/msg/tfMessage"

_STORAGES: dict[bytes, type[Storage]] = {
    mcap.MAGIC: mcap.Mcap,
    ros1.MAGIC: ros1.Ros1,
    sqlite.MAGIC: sqlite.Sqlite,
}
# Images and transforms are read side by side, so two files can be in use at once.
_COPIES_KEPT = 2


class Bag:
    """Reads the files of a bag in turn, and never writes beside them."""

    def __init__(self, path: Path, note: Callable[[str], None]) -> None:
        self._note = note
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._storages: dict[Path, Storage] = {}
        self._copies: dict[Path, Path] = {}
        self._files = _files_in(path) if path.is_dir() else [path]
        listed, self.topics = _metadata(path)
        """How many messages each topic has."""
        names = {file.name.removesuffix(".zstd") for file in self._files}
        for name in sorted(listed - names):
            note(f"{name} is missing from the bag")
        if names != listed:
            self.topics = sum((self._storage(file).topics for file in self._files), Counter())

    def records(self, topics: Collection[Topic]) -> Iterator[Record]:
        """Yield the messages of some topics, in the order in which they were recorded."""
        for file in self._files:
            try:
                yield from self._storage(file).records(topics)
            except OSError as error:
                raise InputError(f"cannot read {file}: {error.strerror}") from None

    def close(self) -> None:
        """Close the files, and delete the temporary copies of compressed files."""
        for storage in self._storages.values():
            storage.close()
        if self._scratch:
            self._scratch.cleanup()

    def _storage(self, file: Path) -> Storage:
        if file not in self._storages:
            try:
                self._storages[file] = self._open(file)
            except OSError as error:
                raise InputError(f"cannot read {file}: {error.strerror}") from None
        return self._storages[file]

    def _open(self, file: Path) -> Storage:
        plain = file
        if _head(file).startswith(ZSTD_MAGIC):
            plain = self._place_for_copy(file)
            with file.open("rb") as packed, plain.open("wb") as copy:
                expand_file(packed, copy)
        elif (log := sqlite.pending_log(file)) or sqlite.torn_bytes(file):
            plain = self._place_for_copy(file)
            shutil.copyfile(file, plain)
            if log:
                shutil.copyfile(log, plain.with_name(log.name))
        if plain != file:
            os.truncate(plain, plain.stat().st_size - sqlite.torn_bytes(plain))
        head = _head(plain)
        kind = next((kind for magic, kind in _STORAGES.items() if head.startswith(magic)), None)
        if kind is None and len(self._files) == 1:
            raise InputError(f"{file} is not a ROS bag" if head else f"{file} is empty")
        # A part that a crash left empty reads as any kind that is cut short.
        return (kind or mcap.Mcap)(plain, lambda fault: self._note(f"{file.name} {fault}"))

    def _place_for_copy(self, file: Path) -> Path:
        self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="face-tracking-")
        if len(self._copies) == _COPIES_KEPT:
            oldest = next(iter(self._copies))
            remove(self._copies.pop(oldest))
            if storage := self._storages.pop(oldest, None):
                storage.close()
        self._copies[file] = Path(tempfile.mkdtemp(dir=self._scratch.name))
        return self._copies[file] / file.name.removesuffix(".zstd")


def deserialize(record: Record) -> Any:
    """Return the message of a record whose type is one of ROS's own."""
    topic, _, data = record
    types = typestore(topic.ros1)
    try:
        if topic.ros1:
            return types.deserialize_ros1(data, topic.type)
        # No CDR message starts like a zstd frame, so this needs no metadata.yaml.
        plain = expand(data, "zstd") if data.startswith(ZSTD_MAGIC) else data
        return types.deserialize_cdr(plain, topic.type)
    except Exception:  # Damage surfaces in the generated code as any error at all.
        raise FrameError(f"a message on {topic.name} is damaged", "corrupt message") from None


@cache
def typestore(ros1: bool) -> Typestore:
    """Return the standard types. Those that we read are the same in every distribution."""
    if not ros1:
        return get_typestore(Stores.ROS2_JAZZY)
    types = get_typestore(Stores.ROS1_NOETIC)
    for name in (TF_MESSAGE, OLD_TF_MESSAGE):
        types.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", name))
    return types


def _head(file: Path) -> bytes:
    with file.open("rb") as opened:
        return opened.read(16)


def _files_in(folder: Path) -> list[Path]:
    files = [file for file in visible_entries(folder) if is_bag_file(file)]
    # A file that was being compressed, or that someone unpacked, is there twice.
    packed_twins = {file.with_name(f"{file.name}.zstd") for file in files}
    return [file for file in files if file not in packed_twins]


def _metadata(bag: Path) -> tuple[set[str], Counter[Topic]]:
    """Return the files and topics that metadata.yaml lists, to save unpacking every file."""
    try:
        fields = yaml.safe_load((bag / "metadata.yaml").read_bytes())["rosbag2_bagfile_information"]
        files = {Path(name).name.removesuffix(".zstd") for name in fields["relative_file_paths"]}
        topics: Counter[Topic] = Counter()
        for entry in fields["topics_with_message_count"]:
            about = entry["topic_metadata"]
            topics[Topic(about["name"], about["type"])] += int(entry["message_count"])
    except (OSError, yaml.YAMLError, LookupError, TypeError, ValueError):
        return set(), Counter()
    return files, +topics
