"""Keeping the libraries' thread pools off a robot's other cores."""

import os
import sys

_POOL_SIZES = (
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
    "VECLIB_MAXIMUM_THREADS",
)


def use_one_thread() -> None:
    """Limit this process and its children. The arrays are small, so more threads only spin."""
    for name in _POOL_SIZES:
        # Numba refuses a change of size once it is loaded.
        if name != "NUMBA_NUM_THREADS" or "numba" not in sys.modules:
            os.environ[name] = "1"
    # A library that is loaded already has read its variable.
    if "numpy" in sys.modules:
        from threadpoolctl import threadpool_limits

        threadpool_limits(1)
    if "cv2" in sys.modules:
        sys.modules["cv2"].setNumThreads(1)
