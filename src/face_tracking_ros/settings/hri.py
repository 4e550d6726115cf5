"""Settings of the REP-155 bridge."""

import re
from dataclasses import dataclass

from face_tracking_ros.errors import SettingError
from face_tracking_ros.settings.declare import Settings, setting
from face_tracking_ros.settings.tracker import TrackerSettings

_MESH = TrackerSettings.declared()["mesh"]


@dataclass(frozen=True)
class HriSettings(Settings):
    """Where the bridge publishes, and the mesh that the heads come with."""

    faces_namespace: str = setting(
        "/humans/faces", "Where the bridge's topics are. Each of two cameras needs its own."
    )
    mesh: str = setting("", _MESH.doc)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not re.fullmatch(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", self.faces_namespace, re.ASCII):
            raise SettingError(f"faces_namespace must be a ROS name, not {self.faces_namespace!r}")
