"""Settings of the live page."""

from dataclasses import dataclass

from face_tracking_ros.settings.declare import Settings, setting
from face_tracking_ros.settings.tracker import TrackerSettings

_MESH = TrackerSettings.declared()["mesh"]


@dataclass(frozen=True)
class ViewerSettings(Settings):
    """Where the page is served, and the mesh that the heads come with."""

    view_port: int = setting(
        8642,
        "The page's port on 127.0.0.1. If it is taken, or 0, a free one is used and logged.",
        bounds=(0, 65535),
    )
    mesh: str = setting("", _MESH.doc)
