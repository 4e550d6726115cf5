"""Settings of the head tracker."""

from dataclasses import dataclass

from face_tracking_ros.settings.declare import Settings, setting


@dataclass(frozen=True)
class TrackerSettings(Settings):
    """What a user can choose about tracking."""

    estimator: str = setting("cca", "Estimator plugin: cca, kcca or one that you installed.")
    max_faces: int = setting(4, "Most faces to track at once.", bounds=(1, 16))
    mesh: str = setting("", "A Candide-3 .wfm file to use in place of the built-in mesh.")
    model_dir: str = setting("", "Folder that holds the networks. Empty means the user's cache.")
    pupil_distance_m: float = setting(
        0.063, "Distance between the pupils, which sets the scale.", bounds=(0.03, 0.09)
    )
    stills: bool = setting(False, "Treat each image as an unrelated photo.")
