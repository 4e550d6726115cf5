"""Offline analysis: every frame of a recording, with no ROS."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from face_tracking_ros.analysis.run import analyze, rows

__all__ = ["analyze", "rows"]


def __getattr__(name: str) -> Any:
    # Loaded on first use: the process that hands out a batch, and Dask's scheduler, track nothing.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.run"), name)
