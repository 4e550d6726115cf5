"""Makes a model from examples. The same examples give the same model."""

from collections.abc import Sequence

import numpy as np

from face_tracking_ros.expression.average import Average
from face_tracking_ros.expression.facs import NEUTRAL
from face_tracking_ros.expression.model import Model
from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.learning.corpus import labels_of
from face_tracking_ros.learning.example import RECORDED, Example, average_of
from face_tracking_ros.learning.fit_exemplars import fit_exemplars
from face_tracking_ros.learning.fit_held import fit_held
from face_tracking_ros.learning.fit_linear import fit_alone, fit_cover
from face_tracking_ros.learning.fit_talking import fit_talking

# In the share of a talker's frames whose lips are closest, the face is as it is in silence.
_CLOSED_PERCENT = 20


def train(examples: Sequence[Example], notes: str = "") -> Model:
    """Return the model, or raise InputError if the examples are too few."""
    recorded = [example for example in examples if example.kind == RECORDED]
    labels = labels_of((example.person, example.label) for example in recorded)
    rests = rests_of(recorded)
    held, held_means = fit_held(examples, labels, {who: rest.vector for who, rest in rests.items()})
    clips = [example for example in recorded if example.is_clip]
    alone, handicaps = fit_alone(examples, labels)
    return Model(
        labels=labels,
        notes=notes,
        alone=alone,
        handicaps=handicaps,
        cover=fit_cover(examples),
        held=held,
        talking=fit_talking(clips, labels, held_means) or held,
        speech=_speech(recorded),
        mean_pattern=np.mean([rest.pattern for rest in rests.values()], axis=0),
        exemplars=fit_exemplars(recorded, labels, rests),
    )


def rests_of(recorded: Sequence[Example]) -> dict[str, Average]:
    """Return each person's mean neutral face."""
    neutral: dict[str, list[Example]] = {}
    for example in recorded:
        if example.label == NEUTRAL:
            neutral.setdefault(example.person, []).append(example)
    return {person: average_of(found) for person, found in neutral.items()}


def _speech(recorded: Sequence[Example]) -> Floats:
    changes = []
    for example in recorded:
        if example.label == NEUTRAL and example.talking:
            gaps = np.array([seen.lip_gap_mm for seen in example.looks])
            closed = gaps <= np.percentile(gaps, _CLOSED_PERCENT)
            changes.append(example.vectors.mean(axis=0) - example.vectors[closed].mean(axis=0))
    return np.asarray(np.mean(changes or [0 * recorded[0].vectors[0]], axis=0))
