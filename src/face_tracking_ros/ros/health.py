"""How a node is doing: its warnings and its entry in /diagnostics."""

import re
import time
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from rclpy.node import Node

from face_tracking_ros.errors import FaceTrackingError
from face_tracking_ros.media.sources import redact

# A fault that comes with every frame is logged this often, and stays this long in diagnostics.
_REPEAT_S = 5.0
# Warnings can quote their input, so the different ones that are remembered need a bound.
_MOST_WARNINGS = 20
# An older stamp is from another clock, such as a bag's, and says nothing about latency.
_SAME_CLOCK_S = 60.0


class Health:
    """Counts a node's work between reports."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self.details: dict[str, str] = {}
        """Shown with each report."""
        self.dropped: Counter[str] = Counter()
        """Messages dropped since the node started, by cause."""
        self._warned_at: dict[str, float] = {}
        self._last_warning = ""
        self._handled = 0
        self._latencies_s: list[float] = []
        self._reported_at = self._handled_at = time.monotonic()

    @property
    def silent_s(self) -> float:
        """How long it is since the last message was handled or dropped."""
        return time.monotonic() - self._handled_at

    def handled(self, stamp_ns: int = 0) -> None:
        """Count one message as done."""
        self._handled += 1
        self._handled_at = time.monotonic()
        if (age_s := self.age_s(stamp_ns)) is not None:
            self._latencies_s.append(age_s)

    def age_s(self, stamp_ns: int) -> float | None:
        """Return how old a stamp is, or None if it is missing or from another clock."""
        age_s: float = (self._node.get_clock().now().nanoseconds - stamp_ns) / 1e9
        return age_s if stamp_ns and abs(age_s) < _SAME_CLOCK_S else None

    def warn(self, text: str) -> None:
        """Log a warning, unless one that differs only in its numbers was logged just now."""
        text, recent = redact(text), self._recent_warnings()
        gist = re.sub(r"\d+", "", text)
        if gist not in recent and len(recent) < _MOST_WARNINGS:
            recent[gist], self._last_warning = time.monotonic(), text
            self._node.get_logger().warning(text)

    @contextmanager
    def surviving(self, topic: str) -> Iterator[None]:
        """Drop the message in hand if the block raises, and say why."""
        try:
            yield
        except FaceTrackingError as error:
            self._handled_at = time.monotonic()
            self.dropped[getattr(error, "cause", type(error).__name__)] += 1
            self.warn(f"dropped a message on {topic}: {error}")
        except Exception:
            self.dropped["internal error"] += 1
            self.warn(f"dropped a message on {topic}: {traceback.format_exc()}")

    def report(self, state: str, trouble: str) -> DiagnosticStatus:
        """Return the status since the last report. `trouble` says why nothing is arriving."""
        now, latencies = time.monotonic(), self._latencies_s
        values = {
            "state": state,
            "rate_hz": f"{self._handled / (now - self._reported_at):.1f}",
            "latency_ms": f"{1e3 * sum(latencies) / len(latencies):.1f}" if latencies else "",
            "latency_max_ms": f"{1e3 * max(latencies):.1f}" if latencies else "",
            "dropped": str(self.dropped.total()),
            **{f"dropped: {cause}": str(count) for cause, count in self.dropped.items()},
            **self.details,
        }
        self._handled, self._latencies_s, self._reported_at = 0, [], now
        problem = trouble or (self._last_warning if self._recent_warnings() else "")
        return DiagnosticStatus(
            level=DiagnosticStatus.WARN if problem else DiagnosticStatus.OK,
            name=self._node.get_fully_qualified_name(),
            message=redact(problem) or state,
            hardware_id=self._node.get_namespace(),
            values=[KeyValue(key=key, value=redact(value)) for key, value in values.items()],
        )

    def _recent_warnings(self) -> dict[str, float]:
        since = time.monotonic() - _REPEAT_S
        self._warned_at = {text: at for text, at in self._warned_at.items() if at > since}
        return self._warned_at
