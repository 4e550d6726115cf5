"""Settings of the gaze node: what people may face, whom the robot attends to, and its neck."""

from dataclasses import dataclass

from face_tracking_ros.errors import SettingError
from face_tracking_ros.settings.declare import Settings, setting

_NO_FRAMES: tuple[str, ...] = ()
_TURN = (-360, 360)
# Each costs a TF look-up for every image.
_MOST_TARGETS = 64


@dataclass(frozen=True)
class GazeSettings(Settings):
    """How an image is placed in space and time."""

    fixed_frame: str = setting(
        "",
        "A TF frame that does not turn with the camera, in which nods and shakes are judged."
        " Empty means the link below the neck, or else the camera.",
    )
    target_frames: tuple[str, ...] = setting(
        _NO_FRAMES, f"TF frames that people may face, such as a screen. At most {_MOST_TARGETS}."
    )
    aim_frame: str = setting(
        "",
        "The robot's face, where that is not the camera. It points along x, or along z if its"
        " name holds `optical`.",
    )
    stale_after_s: float = setting(
        0.5, "An image older than this gives no target and moves no joint.", bounds=(0.05, 5)
    )
    camera_delay_s: float = setting(
        0.0, "How long before its stamp an image is really taken.", bounds=(0, 1)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not all(isinstance(name, str) and name for name in self.target_frames):
            raise SettingError(f"target_frames must be names, not {list(self.target_frames)}")
        if len(self.target_frames) > _MOST_TARGETS:
            raise SettingError(f"target_frames may hold at most {_MOST_TARGETS} frames")


@dataclass(frozen=True)
class AttentionSettings(Settings):
    """Whom the robot attends to."""

    attend_to: str = setting(
        "facing",
        "`facing`: only people who face the robot. `anyone`: the others too, if nobody does.",
        choices=("facing", "anyone"),
    )
    attention_switch_s: float = setting(
        1.0, "How long someone must be the better choice to take the attention.", bounds=(0, 60)
    )
    attention_linger_s: float = setting(
        2.0, "How long the robot follows someone who has looked away.", bounds=(0, 60)
    )


@dataclass(frozen=True)
class NeckSettings(Settings):
    """The joints that turn the robot's head. The limits only ever narrow those of the URDF."""

    pan_joint: str = setting("", "The URDF joint that turns the head. Empty leaves it alone.")
    tilt_joint: str = setting("", "The URDF joint that raises the head. Empty leaves it alone.")
    urdf_file: str = setting("", "The robot's URDF, if nothing publishes `robot_description`.")
    urdf_frame_prefix: str = setting("", "The `frame_prefix` of robot_state_publisher, if any.")
    pan_min_deg: float = setting(-180.0, "The lowest pan that is commanded.", bounds=_TURN)
    pan_max_deg: float = setting(180.0, "The highest pan that is commanded.", bounds=_TURN)
    tilt_min_deg: float = setting(-180.0, "The lowest tilt that is commanded.", bounds=_TURN)
    tilt_max_deg: float = setting(180.0, "The highest tilt that is commanded.", bounds=_TURN)
    max_speed_deg_s: float = setting(60.0, "The speed limit of each joint.", bounds=(1, 720))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.pan_joint and self.pan_joint == self.tilt_joint:
            raise SettingError(f"pan_joint and tilt_joint are both {self.pan_joint!r}")
        if self.pan_min_deg > self.pan_max_deg:
            raise SettingError("pan_min_deg must not be above pan_max_deg")
        if self.tilt_min_deg > self.tilt_max_deg:
            raise SettingError("tilt_min_deg must not be above tilt_max_deg")

    @property
    def ranges_deg(self) -> dict[str, tuple[float, float]]:
        """The lowest and highest position of each joint that is named."""
        ranges = {
            self.pan_joint: (self.pan_min_deg, self.pan_max_deg),
            self.tilt_joint: (self.tilt_min_deg, self.tilt_max_deg),
        }
        return {name: limits for name, limits in ranges.items() if name}
