"""Builds the texture mapper and the recogniser from settings, with the files that they name."""

from dataclasses import replace

from face_tracking_ros.expression.facs import NEUTRAL
from face_tracking_ros.expression.profile import Profile, load_profile
from face_tracking_ros.expression.recogniser import Recogniser
from face_tracking_ros.learning.enrolment import read_example
from face_tracking_ros.learning.example import average_of
from face_tracking_ros.learning.reading import Reader
from face_tracking_ros.settings.expression import ExpressionSettings
from face_tracking_ros.settings.tracker import TrackerSettings
from face_tracking_ros.texture.mapper import TextureMapper


def open_pipeline(
    tracker: TrackerSettings | None = None, settings: ExpressionSettings | None = None
) -> tuple[TextureMapper, Recogniser]:
    """Return the two stages that follow a tracker with these settings, for one stream."""
    tracker = tracker or TrackerSettings()
    recogniser = open_recogniser(tracker, settings or ExpressionSettings())
    return TextureMapper(tracker.model_dir, tracker.stills), recogniser


def open_recogniser(tracker: TrackerSettings, settings: ExpressionSettings) -> Recogniser:
    """Return a recogniser. With both a neutral face and a profile, the face replaces its rest."""
    if not settings.neutral:
        return Recogniser(settings, tracker.stills)
    rest = average_of([read_example(settings.neutral, NEUTRAL, Reader(tracker))])
    profile = (
        replace(load_profile(settings.profile), rest=rest) if settings.profile else Profile(rest)
    )
    return Recogniser(settings, tracker.stills, profile)
