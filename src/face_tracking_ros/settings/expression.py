"""Settings of the expression recogniser."""

from dataclasses import dataclass

from face_tracking_ros.settings.declare import Settings, setting


@dataclass(frozen=True)
class ExpressionSettings(Settings):
    """What a user can choose about expressions."""

    expression_model: str = setting("", "A model from `train`. Empty means the shipped one.")
    classifier: str = setting(
        "discriminant",
        "Expression classifier: discriminant, or the paper's exemplars.",
        choices=("discriminant", "exemplars"),
    )
    adapt: bool = setting(True, "Adapt to each person's way of showing expressions.")
    neutral: str = setting("", "A photo or clip of the person at rest.")
    profile: str = setting("", "The person's profile, from `enrol` or the save_profile service.")
