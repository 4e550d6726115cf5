"""The SQLite files of ROS 2 bags."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from face_tracking_ros.media.bags.storage import Record, Storage, Topic

MAGIC = b"SQLite format 3\0"

# One lost page of the table's tree takes some hundreds of rows with it. More is the file's end.
_MOST_LOST_ROWS = 5000
# Small rows outlast the large ones between them on the page where a file is cut.
_ROWS_AT_A_CUT = 100


def pending_log(path: Path) -> Path | None:
    """Return the write-ahead log of a recorder that crashed, which holds its last messages."""
    log = path.with_name(f"{path.name}-wal")
    return log if log.is_file() and log.stat().st_size else None


def torn_bytes(path: Path) -> int:
    """Return the length of a last page that is cut, which SQLite would fill up with zeros."""
    with path.open("rb") as file:
        head = file.read(len(MAGIC) + 2)
    page_bytes = int.from_bytes(head[len(MAGIC) :], "big")
    if not head.startswith(MAGIC) or not page_bytes:
        return 0
    return path.stat().st_size % (1 << 16 if page_bytes == 1 else page_bytes)


class Sqlite(Storage):
    """A .db3 file. With a pending log, it must be a copy: SQLite will write the log into it."""

    @contextmanager
    def _opened(self) -> Iterator[tuple[sqlite3.Connection, dict[int, Topic]]]:
        # `immutable` keeps SQLite from making lock and log files beside the user's bag.
        uri = self._path.absolute().as_uri() + ("" if pending_log(self._path) else "?immutable=1")
        with closing(sqlite3.connect(uri, uri=True, check_same_thread=False)) as database:
            # This also lets SQLite open a file that is shorter than its header says.
            database.execute("PRAGMA writable_schema = ON")
            rows = database.execute("SELECT id, name, type FROM topics")
            yield database, {number: Topic(name, kind) for number, name, kind in rows}

    def _listed(self) -> Counter[Topic]:
        counts: Counter[Topic] = Counter()
        with self._opened() as (database, topics):
            rows = database.execute("SELECT topic_id, count(*) FROM messages GROUP BY topic_id")
            for number, count in rows:
                counts[topics[number]] += count
        return counts

    def _indexed(self, topics: Collection[Topic]) -> Iterator[Record]:
        with self._opened() as (database, known):
            numbers = [number for number, topic in known.items() if topic in topics]
            rows = database.execute(
                "SELECT topic_id, timestamp, data FROM messages"
                f" WHERE topic_id IN ({', '.join('?' * len(numbers))}) ORDER BY timestamp",
                numbers,
            )
            for number, logged_ns, data in rows:
                yield Record(known[number], logged_ns, data)

    def _scanned(self) -> Iterator[Record]:
        query = "SELECT id, topic_id, timestamp, data FROM messages WHERE id >= ? LIMIT 1"
        last_ns, next_id, lost = None, 1, 0
        damaged_id, damaged_ns = 0, None
        try:
            with self._opened() as (database, topics):
                while lost < _MOST_LOST_ROWS:
                    try:
                        row = database.execute(query, (next_id + lost,)).fetchone()
                    except sqlite3.DatabaseError:
                        lost += 1
                        continue
                    if row is None:
                        break
                    row_id, number, logged_ns, data = row
                    if row_id < next_id or number not in topics or not isinstance(data, bytes):
                        lost += 1
                        continue
                    if lost and not damaged_id:
                        damaged_id, damaged_ns = row_id, last_ns
                    last_ns, next_id, lost = logged_ns, row_id + 1, 0
                    yield Record(topics[number], logged_ns, data)
        except sqlite3.DatabaseError:
            lost = 1
        if damaged_id and (not lost or next_id - damaged_id > _ROWS_AT_A_CUT):
            self._note_damage(damaged_ns)
        if lost:
            self._note_cut(last_ns)
