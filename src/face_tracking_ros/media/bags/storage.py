"""One file of a bag: read through its index, or from front to back where that fails."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple


class Topic(NamedTuple):
    """A topic's name, and how its messages are read."""

    name: str
    type: str
    """As ROS 2 writes it: sensor_msgs/msg/Image."""
    ros1: bool = False


class Record(NamedTuple):
    """A message, still serialised."""

    topic: Topic
    logged_ns: int
    data: bytes


class Storage(ABC):
    """A recorder that crashes leaves no index, and libraries refuse such a file altogether."""

    def __init__(self, path: Path, note: Callable[[str], None]) -> None:
        self._path = path
        self._note = note

    @abstractmethod
    def _listed(self) -> Counter[Topic]:
        """Count the messages by the index."""

    @abstractmethod
    def _indexed(self, topics: Collection[Topic]) -> Iterator[Record]:
        """Yield messages in order of time."""

    @abstractmethod
    def _scanned(self) -> Iterator[Record]:
        """Yield every message that can be read, in the file's order, and note any damage."""

    @cached_property
    def topics(self) -> Counter[Topic]:
        """How many messages each topic has."""
        try:
            return self._listed()
        except Exception:  # Damage surfaces in the libraries as any error at all.
            return Counter(record.topic for record in self._scanned())

    def records(self, topics: Collection[Topic]) -> Iterator[Record]:
        """Yield the messages of some topics."""
        expected = sum(self.topics[topic] for topic in topics)
        if not expected:
            return
        given: Counter[Topic] = Counter()
        try:
            for record in self._indexed(topics):
                given[record.topic] += 1
                yield record
            if given.total() >= expected:
                return
        except Exception:  # As above. The scan says what is wrong.
            pass
        for record in self._scanned():
            given[record.topic] -= 1
            if record.topic in topics and given[record.topic] < 0:
                yield record

    def close(self) -> None:  # noqa: B027
        """Let go of whatever is kept open between readings."""

    def _note_cut(self, last_ns: int | None) -> None:
        where = "before any message" if last_ns is None else f"at time {last_ns / 1e9:.3f}"
        self._note(f"is cut short: it ends {where}")

    def _note_damage(self, last_ns: int | None) -> None:
        where = "at its start" if last_ns is None else f"after time {last_ns / 1e9:.3f}"
        self._note(f"has a damaged part {where}")


class RosbagsStorage(Storage):
    """A kind of file whose index rosbags reads."""

    _reader: ClassVar[Any]
    _ros1 = False
    _idle: Any = None

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        """Lend a reader. One is kept, because reading the index of a long bag takes seconds."""
        reader, self._idle = self._idle, None
        if reader is None:
            reader = self._reader(self._path)
            reader.open()
        try:
            yield reader
        finally:
            self.close()
            self._idle = reader

    def close(self) -> None:
        """Close the reader that is kept."""
        reader, self._idle = self._idle, None
        if reader is not None:
            reader.close()

    def _topic(self, connection: Any) -> Topic:
        return Topic(connection.topic, connection.msgtype, self._ros1)

    def _listed(self) -> Counter[Topic]:
        counts: Counter[Topic] = Counter()
        with self._opened() as reader:
            for connection in reader.connections:  # One for each publisher.
                counts[self._topic(connection)] += connection.msgcount
        return counts

    def _indexed(self, topics: Collection[Topic]) -> Iterator[Record]:
        with self._opened() as reader:
            wanted = [each for each in reader.connections if self._topic(each) in topics]
            for connection, logged_ns, data in reader.messages(wanted):
                yield Record(self._topic(connection), logged_ns, data)
