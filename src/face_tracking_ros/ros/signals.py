"""Ending on Ctrl-C or SIGTERM, whenever it comes.

KeyboardInterrupt alone is not enough: while numba loads compiled code it runs Python callbacks
whose exceptions are printed and forgotten.
"""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

LAUNCHER_VARIABLE = "FACE_TRACKING_LAUNCHER"
"""The id of a process that this one must not outlive."""

_ENDINGS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def nothing_to_tidy() -> Iterator[None]:
    """Let a signal end the process at once, as is right while it only imports."""
    before = {number: signal.signal(number, signal.SIG_DFL) for number in _ENDINGS}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def is_orphaned() -> bool:
    """Say whether `ros2 launch` has gone, as it does on SIGTERM without ending its children."""
    launcher = os.environ.get(LAUNCHER_VARIABLE)
    return bool(launcher) and not os.path.exists(f"/proc/{launcher}")


class Interruption:
    """Raises KeyboardInterrupt at the first signal, and remembers it in case that is swallowed."""

    def __init__(self) -> None:
        self.came = False
        for number in _ENDINGS:
            signal.signal(number, self._on_signal)

    def ignore_more(self) -> None:
        """Let tidying finish: a terminal and `ros2 launch` each send their own Ctrl-C."""
        for number in _ENDINGS:
            signal.signal(number, signal.SIG_IGN)

    def _on_signal(self, *_: Any) -> None:
        if not self.came:
            self.came = True
            sys.unraisablehook = lambda _: None
            raise KeyboardInterrupt
