"""Settings of the texture mapper."""

from dataclasses import dataclass

from face_tracking_ros.settings.declare import Settings, setting
from face_tracking_ros.settings.tracker import TrackerSettings

_TRACKER = TrackerSettings.declared()


@dataclass(frozen=True)
class TextureSettings(Settings):
    """What the texture and expression nodes share with the tracker, in any process."""

    model_dir: str = setting("", _TRACKER["model_dir"].doc)
    stills: bool = setting(False, _TRACKER["stills"].doc)
