"""How hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

FRAME = "Array(u1, 3, 'A', readonly=True)"
"""In a signature: a caller's image with its channels, however it lies in memory."""


def compiled(signature: str) -> Callable[[F], F]:
    """Compile a function on import, for these types alone, and keep the result on disk.

    Numba notices a change only in the function's own file, so a compiled function calls none
    from another file. NaN and infinity keep their meaning.
    """
    shortcuts = {"reassoc", "contract", "arcp", "nsz"}
    jit = numba.njit(signature, cache=True, fastmath=shortcuts, error_model="numpy")
    return cast("Callable[[F], F]", jit)
