"""How the basic expressions are posed, after Ekman and Friesen's Facial Action Coding System."""

from collections.abc import Sequence

import numpy as np

from face_tracking_ros.geometry.arrays import Floats

NEUTRAL = "neutral"

# For each animation unit: the chance that it takes part, and its least and greatest amount.
PROTOTYPES: dict[str, dict[str, tuple[float, float, float]]] = {
    NEUTRAL: {"eyes_closed": (0.15, 0.2, 1.0), "jaw_drop": (0.25, 0.02, 0.16)},
    "angry": {
        "brow_lowerer": (1.0, 0.8, 1.5),
        "lid_tightener": (0.8, 0.4, 1.1),
        "lip_presser": (0.7, 0.3, 1.0),
        "lip_stretcher": (0.6, -0.4, 0.0),
        "chin_raiser": (0.4, 0.1, 0.6),
        "upper_lip_raiser": (0.2, 0.2, 0.6),
    },
    "disgusted": {
        "nose_wrinkler": (0.9, 0.5, 1.2),
        "upper_lip_raiser": (0.9, 0.4, 1.1),
        "brow_lowerer": (0.9, 0.3, 0.9),
        "lid_tightener": (0.9, 0.4, 1.0),
        "lip_corner_depressor": (0.4, 0.1, 0.5),
        "chin_raiser": (0.5, 0.2, 0.8),
    },
    "scared": {
        "inner_brow_raiser": (1.0, 0.5, 1.2),
        "outer_brow_raiser": (0.6, 0.1, 0.6),
        "brow_lowerer": (0.9, 0.3, 0.8),
        "eyes_closed": (0.8, -0.3, -0.1),
        "lip_stretcher": (1.0, 0.3, 0.9),
        "lower_lip_depressor": (0.9, 0.3, 0.8),
        "lip_corner_depressor": (0.7, 0.1, 0.5),
        "jaw_drop": (0.7, 0.05, 0.3),
    },
    "happy": {
        "lip_corner_puller": (1.0, 0.45, 1.2),
        "lid_tightener": (0.7, 0.2, 0.8),
        "upper_lip_raiser": (0.4, 0.1, 0.5),
        "lower_lip_depressor": (0.4, 0.1, 0.6),
        "jaw_drop": (0.25, 0.05, 0.4),
    },
    "sad": {
        "inner_brow_raiser": (0.8, 0.2, 0.9),
        "outer_brow_raiser": (0.5, -0.3, 0.0),
        "brow_lowerer": (0.7, 0.2, 0.6),
        "lip_corner_depressor": (0.9, 0.2, 0.9),
        "chin_raiser": (0.7, 0.2, 0.9),
        "eyes_closed": (0.7, 0.05, 0.3),
    },
    "surprised": {
        "inner_brow_raiser": (0.95, 0.4, 1.2),
        "outer_brow_raiser": (0.95, 0.4, 1.2),
        "eyes_closed": (0.9, -0.35, -0.1),
        "jaw_drop": (0.9, 0.15, 1.1),
        "lip_stretcher": (0.7, -0.5, 0.0),
    },
}
LABELS = tuple(PROTOTYPES)

# No face holds perfectly still, whatever it expresses.
_RESTLESS = 0.05


def draw_animation(label: str, names: Sequence[str], random: np.random.Generator) -> Floats:
    """Return the animation units of one way to pose this expression."""
    animation = random.normal(0, _RESTLESS, len(names))
    for name, (chance, least, most) in PROTOTYPES[label].items():
        animation[names.index(name)] += (random.random() < chance) * random.uniform(least, most)
    return animation
