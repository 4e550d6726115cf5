"""Settings that every node has."""

from dataclasses import dataclass

from face_tracking_ros.settings.declare import Settings, setting


@dataclass(frozen=True)
class NodeSettings(Settings):
    """How a node starts."""

    autostart: bool = setting(True, "Configure and activate at start, with no lifecycle manager.")
