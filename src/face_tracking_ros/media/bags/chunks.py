"""Reading the compressed blocks of a bag, as far as they go."""

import bz2
import sys
from collections.abc import Callable
from typing import Any, BinaryIO

import lz4.frame  # type: ignore[import-untyped]

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_CHUNK_BYTES = 1 << 29
"""Holds the largest image. A greater length is damage."""

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"

_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "bz2": bz2.BZ2Decompressor,
    "lz4": lz4.frame.LZ4FrameDecompressor,
    "zstd": zstd.ZstdDecompressor,
}
_STEP_BYTES = 1 << 20


def expand(data: bytes, compression: str) -> bytes:
    """Return what precedes the end of the data, or the first fault in it."""
    if compression in ("", "none"):
        return data
    pieces: list[bytes] = []
    try:
        decompressor = _DECOMPRESSORS[compression]()
        pieces.append(decompressor.decompress(data, _STEP_BYTES))
        while pieces[-1] and not decompressor.eof and len(pieces) * _STEP_BYTES < MAX_CHUNK_BYTES:
            pieces.append(decompressor.decompress(b"", _STEP_BYTES))
    except (KeyError, OSError, RuntimeError, zstd.ZstdError):
        pass
    return b"".join(pieces)


def expand_file(packed: BinaryIO, plain: BinaryIO) -> None:
    """Copy out a .zstd file, up to its end or its first fault."""
    try:
        with zstd.ZstdFile(packed) as source:
            while piece := source.read1(_STEP_BYTES):
                plain.write(piece)
    except (EOFError, zstd.ZstdError):
        pass  # The storage that reads the copy finds it cut short, and says where.
