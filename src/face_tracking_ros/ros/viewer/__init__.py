"""The live page behind `--view`: its node, its server, and what passes between them."""

from face_tracking_ros.ros.viewer.node import ViewerNode

__all__ = ["ViewerNode"]
