"""Settings of the camera node, and of the calibration."""

from dataclasses import dataclass

from face_tracking_ros.settings.declare import Settings, setting


@dataclass(frozen=True)
class CameraSettings(Settings):
    """Where images come from, and how they are played."""

    source: str = setting("0", "A device, video, folder of images, stream URL or bag.")
    loop: bool = setting(False, "Start a recording again when it ends.")
    speed: float = setting(
        1.0, "Pace of a recording. 0 plays every frame, as fast as possible.", bounds=(0, 100)
    )
    topic: str = setting("", "The image topic to play from a bag that has several.")
    publish_clock: bool = setting(True, "Publish /clock while playing a bag.")
    frame_id: str = setting(
        "", "The optical frame. Empty means a bag's own, or else camera_optical_frame."
    )
    width: int = setting(0, "Image width to ask of a device. 0 leaves it.", bounds=(0, 8192))
    height: int = setting(0, "Image height to ask of a device. 0 leaves it.", bounds=(0, 8192))
    fps: float = setting(
        0.0, "Rate to ask of a device, or of a folder of images (0 is 30).", bounds=(0, 1000)
    )
    stall_timeout_s: float = setting(
        5.0, "Silence after which a device or stream is reopened.", bounds=(0.1, 600)
    )


@dataclass(frozen=True)
class CalibrationSettings(Settings):
    """Which camera model to use."""

    camera_info: str = setting("", "A calibration YAML file, in place of the source's own.")
