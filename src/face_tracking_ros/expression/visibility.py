"""Decides whether a face can be read at all."""

import numpy as np

from face_tracking_ros.expression.features import Observation
from face_tracking_ros.expression.linear import Linear
from face_tracking_ros.expression.ratio import region_confidences

# Below this a brow's whole travel is two pixels.
_LEAST_PUPIL_DISTANCE_PX = 22.0
# The network sees about four fifths of a turn, so these are some 45° and 40°.
_MOST_YAW_DEG, _MOST_PITCH_DEG = 38.0, 33.0
# A face at one of those limits must come back this far to be read again.
_HYSTERESIS = 0.93
_LEAST_PRESENCE = 3.0
# The logit of the cover classifier. It is high, as beards and glasses are no reason to give up.
_COVERED = 2.5
# Regions that must be in the image: the glabella, and one corner of the mouth.
_LEAST_CONFIDENCE = 0.25


def cover_features(seen: Observation) -> np.ndarray:
    """Return what the cover classifier reads."""
    return np.concatenate([seen.vector, seen.pattern, [seen.presence]])


def why_unreadable(seen: Observation, cover: Linear, before: str = "") -> str:
    """Return "small", "turned", "covered" or nothing. `before` is the last answer."""
    hidden = cover.scores(cover_features(seen)).max() > (0 if before == "covered" else _COVERED)
    return why_out_of_view(seen, before) or ("covered" if hidden else "")


def why_out_of_view(seen: Observation, before: str = "") -> str:
    """Give the part of `why_unreadable` that needs no model."""
    if (
        seen.pupil_distance_px * (_HYSTERESIS if before == "small" else 1)
        < _LEAST_PUPIL_DISTANCE_PX
    ):
        return "small"
    yaw, pitch = seen.view_deg
    turn = max(abs(yaw) / _MOST_YAW_DEG, abs(pitch) / _MOST_PITCH_DEG)
    if turn > (_HYSTERESIS if before == "turned" else 1):
        return "turned"
    _, glabella, *_, right, left = region_confidences(seen.confidence).tolist()
    cut_off = min(glabella, max(right, left)) < _LEAST_CONFIDENCE
    return "covered" if cut_off or seen.presence < _LEAST_PRESENCE else ""
