"""Settings of what counts as facing something."""

from dataclasses import dataclass

from face_tracking_ros.errors import SettingError
from face_tracking_ros.settings.declare import Settings, setting


@dataclass(frozen=True)
class FacingSettings(Settings):
    """The cone around the head's direction, and how long a change must last."""

    facing_enter_deg: float = setting(
        20.0, "A head that points within this angle of a target starts facing it.", bounds=(1, 90)
    )
    facing_leave_deg: float = setting(
        30.0, "A head that points further from the target stops facing it.", bounds=(1, 120)
    )
    facing_dwell_s: float = setting(
        0.3, "How long a head must stay in or out before that counts.", bounds=(0, 10)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.facing_leave_deg < self.facing_enter_deg:
            raise SettingError(
                f"facing_leave_deg ({self.facing_leave_deg:g}) must be at least"
                f" facing_enter_deg ({self.facing_enter_deg:g})"
            )
