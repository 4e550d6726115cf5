"""Hands the newest snapshot from the node to whichever browsers wait for it."""

import math
import threading
import time
from collections import deque
from typing import Any

from face_tracking_ros.ros.viewer.snapshot import Snapshot

# With no new image the page still gets an answer this often, to say what is wrong.
_WAIT_S = 0.5
# A page that has not asked for this long is closed or hidden.
_WATCHED_S = 2.0
# The rate and latency are means over this long.
_MEAN_S = 2.0


class Feed:
    """A browser asks for one frame at a time, so a slow one skips frames and delays nothing."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._snapshot: Snapshot | None = None
        self._number = 0
        self._arrivals: deque[tuple[float, float | None]] = deque()
        self._asked_at = -math.inf

    @property
    def watched(self) -> bool:
        """Whether a page is open and in view."""
        return time.monotonic() - self._asked_at < _WATCHED_S

    def put(self, snapshot: Snapshot, latency_s: float | None) -> None:
        """Offer a snapshot in place of the last."""
        with self._changed:
            self._snapshot, self._number = snapshot, self._number + 1
            self._arrivals.append((time.monotonic(), latency_s))
            self._forget_old_arrivals()
            self._changed.notify_all()

    def clear(self) -> None:
        """Let go of the last image."""
        with self._changed:
            self._snapshot = None

    def after(self, number: int) -> dict[str, Any]:
        """Wait briefly for a frame other than this one, and describe it and the stream."""
        self._asked_at = time.monotonic()
        with self._changed:
            new = self._changed.wait_for(lambda: self._number != number and self._snapshot, _WAIT_S)
            self._forget_old_arrivals()
            number, arrivals = self._number, list(self._arrivals)
        span_s = arrivals[-1][0] - arrivals[0][0] if arrivals else 0
        latencies_s = [each for _, each in arrivals if each is not None]
        return {
            "number": number,
            "frame": new.describe() if new else None,
            "rate_hz": (len(arrivals) - 1) / span_s if span_s else None,
            "latency_ms": 1e3 * sum(latencies_s) / len(latencies_s) if latencies_s else None,
        }

    def _forget_old_arrivals(self) -> None:
        while self._arrivals and self._arrivals[0][0] < time.monotonic() - _MEAN_S:
            self._arrivals.popleft()
