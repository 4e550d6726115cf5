"""What cameras and streams share: a reader that nobody has to wait for."""

import atexit
import threading
import time
from abc import abstractmethod
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace

from face_tracking_ros.errors import InputError
from face_tracking_ros.media.frame import Frame, Skipped
from face_tracking_ros.media.source import Entry, Source

_LAST_FRAME_S = 0.3  # A reader that takes longer is stalled, and will not come back.


class LiveSource(Source):
    """Reads on its own thread and keeps only the newest frame.

    Drivers block in C, where neither a signal nor `close` could reach them, and they queue old
    frames for a reader that falls behind.
    """

    live = True

    def __init__(self, name: str, kind: str, timeout_s: float) -> None:
        super().__init__(name, kind)
        self._timeout_s = timeout_s
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._newest: Frame | Skipped | None = None
        self._error: Exception | None = None
        self._ended = False
        self._reader = threading.Thread(target=self._read, name=f"read {kind}", daemon=True)
        atexit.register(self._finish)
        self._reader.start()
        self._wait()

    @abstractmethod
    def _entries(self) -> Generator[Entry, None, None]:
        """Open the source, yield its frames and let go of it, all on the reader's thread."""

    def __iter__(self) -> Iterator[Frame | Skipped]:
        while True:
            with self._changed:
                self._wait()
                item, self._newest = self._newest, None
            if item is None or self._closed.is_set():
                return
            yield item

    def close(self) -> None:
        """End the iteration, from any thread and without waiting for the driver."""
        with self._changed:
            self._closed.set()
            self._changed.notify_all()

    def _finish(self) -> None:
        # Python aborts if a thread comes back from OpenCV while the interpreter is ending.
        self.close()
        self._reader.join(_LAST_FRAME_S)

    def _wait(self) -> None:
        with self._changed:
            try:
                if not self._changed.wait_for(self._has_news, self._timeout_s):
                    raise InputError(f"{self.name} sent no frame for {self._timeout_s:g} s")
                if self._error and self._newest is None and not self._closed.is_set():
                    raise self._error
            except BaseException:
                self.close()
                raise

    def _has_news(self) -> bool:
        return self._newest is not None or self._ended or self._closed.is_set()

    def _read(self) -> None:
        try:
            with closing(self._entries()) as entries:
                for index, entry in enumerate(entries):
                    if self._closed.is_set():
                        break
                    item = replace(entry, stamp_ns=time.time_ns()).decoded(index)
                    with self._changed:
                        self._newest = item
                        self._changed.notify_all()
        except Exception as error:
            self._error = error
        atexit.unregister(self._finish)
        with self._changed:
            self._ended = True
            self._changed.notify_all()
