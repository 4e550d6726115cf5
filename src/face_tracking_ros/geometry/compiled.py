"""How hot loops are compiled."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

FRAME = "Array(u1, 3, 'A', readonly=True)"
"""In a signature: a caller's image with its channels, however it lies in memory."""


def _load_numba_without_blas() -> None:
    """Spare a quarter of a second and 25 MB.

    Numba imports SciPy's linear algebra to see whether `np.correlate` may use it, which we never
    call. Elsewhere it asks again when it needs it.
    """
    blas = "scipy.linalg.cython_blas"
    if blas not in sys.modules:
        sys.modules[blas] = None  # type: ignore[assignment]
        try:
            import_module("numba.np.arraymath")
        finally:
            del sys.modules[blas]


_load_numba_without_blas()


def compiled(signature: str) -> Callable[[F], F]:
    """Compile a function on import, for these types alone, and keep the result on disk.

    Numba notices a change only in the function's own file, so a compiled function calls none
    from another file. NaN and infinity keep their meaning.
    """
    shortcuts = {"reassoc", "contract", "arcp", "nsz"}
    jit = numba.njit(signature, cache=True, fastmath=shortcuts, error_model="numpy")
    return cast("Callable[[F], F]", jit)
