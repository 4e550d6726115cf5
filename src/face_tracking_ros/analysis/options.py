"""All the settings of one analysis."""

from dataclasses import asdict, dataclass, fields
from typing import Any

from face_tracking_ros.errors import SettingError
from face_tracking_ros.media.kinds import local_path
from face_tracking_ros.settings.analysis import OutputSettings, ReadingSettings
from face_tracking_ros.settings.camera import CalibrationSettings
from face_tracking_ros.settings.expression import ExpressionSettings
from face_tracking_ros.settings.facing import FacingSettings
from face_tracking_ros.settings.tracker import TrackerSettings

PATH_SETTINGS = ("camera_info", "mesh", "model_dir", "expression_model", "neutral", "profile")


@dataclass(frozen=True)
class Options:
    """The groups of settings. Their names do not overlap, so users give them flat."""

    reading: ReadingSettings
    output: OutputSettings
    calibration: CalibrationSettings
    tracker: TrackerSettings
    expression: ExpressionSettings
    facing: FacingSettings

    @classmethod
    def of(cls, **settings: Any) -> "Options":
        """Sort settings into their groups. Paths become absolute, for workers elsewhere."""
        for name in PATH_SETTINGS:
            if settings.get(name):
                settings[name] = str(local_path(settings[name]).absolute())
        groups = {}
        for field in fields(cls):
            group: Any = field.type
            given = settings.keys() & group.declared()
            groups[field.name] = group(**{name: settings.pop(name) for name in given})
        options = cls(**groups)
        if settings:
            known = ", ".join(options.flat())
            raise SettingError(f"{min(settings)} is not a setting; they are {known}")
        return options

    def flat(self) -> dict[str, Any]:
        """Return every setting by its name."""
        return {name: value for group in asdict(self).values() for name, value in group.items()}
