"""Decoding the next frames while the last is being worked on."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

_DEPTH = 3  # Rides out a slow frame on either side, and is 75 MB at 4K.


def read_ahead(items: Iterator[T]) -> Iterator[T]:
    """Yield the same items, made on another thread. Decoders let go of Python's lock."""
    # Finding the first frame can take long, and only this thread hears Ctrl-C.
    item = next(items, None)
    with ThreadPoolExecutor(1, "decode") as pool:
        coming = deque(pool.submit(next, items, None) for _ in range(_DEPTH - 1))
        while item is not None:
            coming.append(pool.submit(next, items, None))
            yield item
            item = coming.popleft().result()
