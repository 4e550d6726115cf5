"""Plays a source in real time on a thread of its own, and reopens a live one that fails."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Protocol

from face_tracking_ros.errors import InputError
from face_tracking_ros.media.frame import NS_PER_S, Frame, Skipped
from face_tracking_ros.media.source import Source

# Quick for a cable that was knocked, and gentle on a camera that is away for an hour.
_FIRST_RETRY_S, _SLOWEST_RETRY_S = 0.25, 4.0
# A recording catches up after a slow frame, but drops what is later than this.
_LATEST_NS = 100_000_000
# After dropping for this long, decoding itself is too slow: the recording slips instead.
_LONGEST_DROP_NS = 200_000_000
# A change between the system's clock and the steady one that is a setting, not a drift.
_CLOCK_STEP_NS = 10_000_000


class Audience(Protocol):
    """What a playback reports to, always while it holds the process's turn."""

    def show(self, frame: Frame) -> None: ...

    def drop(self, cause: str, detail: str = "", count: int = 1) -> None: ...

    def interrupt(self, reason: str) -> None: ...

    def end(self, error: Exception | None) -> None: ...


class Playback:
    """Runs the whole pipeline on its thread, so that a frame waits in no queue."""

    def __init__(
        self,
        source: Source | None,
        reopen: Callable[[], Source],
        audience: Audience,
        turn: "threading.RLock",
        loop: bool,
        speed: float,
    ) -> None:
        self._source, self._reopen, self._audience, self._turn = source, reopen, audience, turn
        self.loop, self._speed = loop, speed
        self._stopped = threading.Event()
        self._due_ns = time.monotonic_ns()
        self._epoch_ns = 0
        self.thread = threading.Thread(target=self._run, name="playback", daemon=True)
        self.thread.start()

    def stop(self) -> None:
        """Return at once. If the caller holds the turn, nothing more is reported."""
        self._stopped.set()
        if (source := self._source) and source.live:
            source.close()

    def _run(self) -> None:
        try:
            self._play_until_done()
        except Exception as error:
            self._tell(self._audience.end, error)
        else:
            self._tell(self._audience.end, None)
        finally:
            self._close()

    def _play_until_done(self) -> None:
        retry_s = _FIRST_RETRY_S
        while not self._stopped.is_set():
            try:
                source = self._source = self._source or self._reopen()
                for frame in self._decoded(source) if source.live else self._paced(source):
                    if self._stopped.is_set():
                        break
                    retry_s = _FIRST_RETRY_S
                    self._tell(self._audience.show, frame)
                for note in source.notes:
                    self._tell(self._audience.interrupt, note)
                if not self.loop:
                    return
                if source.live:  # a file on a server; a recording is simply read again
                    self._close()
            except InputError as error:
                if self._source and not self._source.live:
                    raise
                self._tell(self._audience.interrupt, f"{error}; trying again")
                self._close()
                self._stopped.wait(retry_s)
                retry_s = min(2 * retry_s, _SLOWEST_RETRY_S)

    def _close(self) -> None:
        source, self._source = self._source, None
        if source:
            source.close()

    def _decoded(self, source: Source) -> Iterator[Frame]:
        expected = None
        for item in source:
            if source.live and expected and item.index > expected:
                self._tell(self._audience.drop, "overtaken", "", item.index - expected)
            expected = item.index + 1
            if isinstance(item, Skipped):
                self._tell(self._audience.drop, item.cause, item.detail)
            else:
                yield item

    def _paced(self, source: Source) -> Iterator[Frame]:
        """Yield each frame when it is due, stamped with that time unless it is from a bag."""
        elapsed_s, shown_ns = None, time.monotonic_ns()
        for frame in self._decoded(source):
            if elapsed_s is None:
                step_ns = round(NS_PER_S / source.fps)
                self._due_ns = max(self._due_ns, time.monotonic_ns() - step_ns)
            else:
                step_ns = round((frame.elapsed_s - elapsed_s) * NS_PER_S)
            elapsed_s = frame.elapsed_s
            self._due_ns += round(step_ns / (self._speed or 1))
            now_ns = time.monotonic_ns()
            if self._speed and now_ns - self._due_ns > _LATEST_NS:
                if now_ns - shown_ns < _LONGEST_DROP_NS:
                    self._tell(self._audience.drop, "late")
                    continue
                self._due_ns = now_ns
            if self._speed and self._stopped.wait((self._due_ns - now_ns) / NS_PER_S):
                return
            yield frame if source.kind == "bag" else replace(frame, stamp_ns=self._stamp_ns())
            shown_ns = time.monotonic_ns()

    def _stamp_ns(self) -> int:
        # Held steady, so that stamps are exactly as far apart as in the recording.
        epoch_ns = time.time_ns() - time.monotonic_ns()
        if abs(epoch_ns - self._epoch_ns) > _CLOCK_STEP_NS:
            self._epoch_ns = epoch_ns
        return self._epoch_ns + self._due_ns

    def _tell(self, report: Callable[..., None], *what: object) -> None:
        with self._turn:
            if not self._stopped.is_set():
                report(*what)
