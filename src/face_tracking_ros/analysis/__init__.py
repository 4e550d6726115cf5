"""Offline analysis: every frame of a recording, with no ROS."""

from face_tracking_ros.analysis.run import analyze, rows

__all__ = ["analyze", "rows"]
