"""Keeping the memory of one frame for the next."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
# The most that glibc allows, which is above a 4K frame, and room for several such.
_LARGEST_BLOCK, _MOST_KEPT = 32 << 20, 256 << 20


def keep_freed_memory() -> None:
    """Stop glibc from giving each image's memory back, only to fault it in again page by page.

    That is three quarters of the cost of receiving a 1080p image, and Dask's workers are set to
    give back even sooner.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, _LARGEST_BLOCK)
        mallopt(_M_TRIM_THRESHOLD, _MOST_KEPT)
