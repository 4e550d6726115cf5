"""Runs the nodes' callbacks, one at a time."""

import threading
import traceback
from collections.abc import Callable, Sequence
from typing import Any

from rclpy.exceptions import InvalidHandle
from rclpy.executors import ExternalShutdownException, ShutdownException, SingleThreadedExecutor

from face_tracking_ros.ros.node import SuiteNode

# rclpy walks every entity that it waits on, twice for each callback, and a lifecycle node has a
# dozen services. Waiting on those in a thread of their own takes them out of each frame's path.
_BUSY = ("subscriptions", "timers", "guards")
_QUIET = ("services", "clients")


class _Part:
    """A node as one executor sees it: with only some kinds of entity."""

    def __init__(self, node: SuiteNode, kinds: Sequence[str]) -> None:
        self._node, self._subscribed = node, "subscriptions" in kinds
        for kind in {*_BUSY, *_QUIET} - {*kinds}:
            setattr(self, kind, ())

    @property
    def waitables(self) -> list[Any]:
        """A subscription's QoS events go with it.

        Fast DDS wakes whoever waits on them for each message too, so any other thread would spin
        until the message was taken.
        """
        events = [event for each in self._node.subscriptions for event in each.event_handlers]
        return events if self._subscribed else [w for w in self._node.waitables if w not in events]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._node, name)


class _PartExecutor(SingleThreadedExecutor):
    def __init__(self, parts: list[_Part], wake_others: Callable[[], None]) -> None:
        self._parts, self._wake_others = parts, wake_others
        super().__init__()

    def get_nodes(self) -> list[_Part]:
        return self._parts

    def wake(self) -> None:
        super().wake()
        self._wake_others()


class Spinner:
    """Two threads that wait on the nodes, and take turns with every other thread."""

    def __init__(self, nodes: Sequence[SuiteNode]) -> None:
        self._health, self._turn = nodes[0].health, nodes[0].handover.turn
        self._stopping = False
        quiet = _PartExecutor([_Part(node, _QUIET) for node in nodes], lambda: None)
        self._busy = _PartExecutor([_Part(node, _BUSY) for node in nodes], quiet.wake)
        for node in nodes:
            self._busy.add_node(node)  # so that a node wakes both when its entities change
        self._executors = (self._busy, quiet)
        self._threads = [
            threading.Thread(target=self._spin, args=(executor,), daemon=True)
            for executor in self._executors
        ]
        for thread in self._threads:
            thread.start()

    def stop(self, timeout_s: float) -> None:
        """End the threads."""
        self._stopping = True
        for executor, thread in zip(self._executors, self._threads, strict=True):
            executor.create_task(lambda: None)
            thread.join(timeout_s)

    def _spin(self, executor: _PartExecutor) -> None:
        while not self._stopping:
            try:
                task, _, _ = executor.wait_for_ready_callbacks()
                with self._turn:
                    task()
                task.result()
            except (ShutdownException, ExternalShutdownException):
                return
            except InvalidHandle:
                pass  # another thread has just destroyed a subscription or publisher
            except Exception:
                with self._turn:
                    self._health.warn(traceback.format_exc())
