"""Passes values by reference between the nodes of one process.

Sending an image through DDS costs ten times what tracking it does. So a node whose topic is
published in its own process is called directly, and does not subscribe.
"""

import threading
from collections import defaultdict
from typing import Any, Protocol


class Receiver(Protocol):
    """The receiving end of a topic."""

    @property
    def wanted(self) -> bool: ...

    def deliver(self, value: Any) -> None: ...


class Handover:
    """The topics of one process, by their full names."""

    def __init__(self) -> None:
        self.turn = threading.RLock()
        """Held by whichever thread runs a node's code, so that nodes need no locks."""
        self.published: set[str] = set()
        self.receivers: defaultdict[str, list[Receiver]] = defaultdict(list)

    def wanted(self, name: str) -> bool:
        """Say whether a node in this process wants a topic now."""
        return any(receiver.wanted for receiver in self.receivers[name])

    def hand_over(self, name: str, value: Any) -> None:
        """Run each receiver on the value, which none of them may change."""
        for receiver in self.receivers[name]:
            if receiver.wanted:
                receiver.deliver(value)
