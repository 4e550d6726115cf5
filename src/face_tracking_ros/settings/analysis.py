"""Settings of offline analysis."""

from dataclasses import dataclass

from face_tracking_ros.errors import SettingError
from face_tracking_ros.settings.declare import Settings, setting

_LONGEST_S = 1e7


@dataclass(frozen=True)
class ReadingSettings(Settings):
    """What to take from a recording."""

    topic: str = setting("", "The image topic, for a bag that has several.")
    frame: str = setting("", "Give poses in this TF frame of a bag, such as base_link.")
    start: float = setting(
        0.0, "Start this many seconds after the first frame.", bounds=(0, _LONGEST_S)
    )
    end: float = setting(
        0.0, "Stop this many seconds after the first frame.", bounds=(0, _LONGEST_S)
    )
    fps: float = setting(30.0, "The frame rate of a folder of images.", bounds=(0.001, 1000))

    def __post_init__(self) -> None:
        super().__post_init__()
        if 0 < self.end <= self.start:
            raise SettingError(f"end ({self.end:g} s) must come after start ({self.start:g} s)")


@dataclass(frozen=True)
class OutputSettings(Settings):
    """What to write besides faces.csv, summary.json and report.html."""

    overlay: bool = setting(False, "Write overlay.mp4, with mesh, axes and labels on the video.")
    bag: bool = setting(False, "Write an MCAP bag of poses, TF, face textures and expressions.")
    parquet: bool = setting(False, "Write the table as faces.parquet too.")
    portraits: bool = setting(False, "Show a small photo of each person in the report.")


@dataclass(frozen=True)
class BatchSettings(Settings):
    """How the work is done. None of it changes a result."""

    overwrite: bool = setting(False, "Replace earlier results.")
    workers: int = setting(
        0, "Cores to use, for a recording each. By default all, up to 8.", bounds=(0, 256)
    )
    scheduler: str = setting("", "Address of a Dask cluster whose workers see the same paths.")
