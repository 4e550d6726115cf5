"""The progress bar of the commands that read a corpus."""

import sys
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.progress import track

from face_tracking_ros.learning.corpus import Item


def with_bar(items: Sequence[Item]) -> Iterable[Item]:
    """Give the items, and show how far they have got if a person is watching."""
    console = Console(stderr=True)
    return track(items, "Reading", console=console, transient=True, disable=not sys.stderr.isatty())
