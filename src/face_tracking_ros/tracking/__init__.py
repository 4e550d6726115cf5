"""Finds heads and follows them. `Tracker` is the facade."""

from face_tracking_ros.tracking.face import Face, FaceState
from face_tracking_ros.tracking.tracker import Tracker

__all__ = ["Face", "FaceState", "Tracker"]
