"""Trains the discriminant for silent faces, from photos, clips and posed examples."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from face_tracking_ros.expression.discriminant import Discriminant
from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.learning.blocks import Block, bases_of, joined, typical_distance
from face_tracking_ros.learning.example import POSED, RECORDED, RESTAGED, Example
from face_tracking_ros.learning.subspace import ridged, scatter

# Each source's share in a label's mean, and in the covariance. Speech blurs an expression, but
# it is the only source of real wrinkles for some labels.
_MEAN_SHARES = {"silent": 0.45, "posed": 0.45, "talking": 0.1}
_COVARIANCE_SHARES = {"silent": 0.15, "posed": 0.6, "talking": 0.25}
# A source has its full share from this many people on, so that one odd clip does not get it.
_ENOUGH_PEOPLE = 8
# Either the face or its reference may be the poorer picture, by this many times the mean.
_SPOILING = 2.0
_RIDGE = 0.5
# Posing moves the skin but does not crease it, so appearance is trusted less.
_WEIGHTS = (1.0, 0.4)
# The share of the variance that is put down to the person, which adaptation may remove.
_PERSONAL = 0.5
_SHARPNESS = 1.3


def fit_held(
    examples: Sequence[Example], labels: Sequence[str], rests: Mapping[str, Floats]
) -> tuple[Discriminant, Floats]:
    """Return the discriminant, and each label's mean change from rest."""
    cells: dict[tuple[str, int], list[Example]] = {}
    for example in examples:
        if example.kind in (RECORDED, RESTAGED, POSED):
            source = (
                "posed" if example.kind == POSED else "talking" if example.talking else "silent"
            )
            cells.setdefault((source, labels.index(example.label)), []).append(example)
    changes = {
        cell: np.vstack(
            [e.vectors - (rests[e.person] if e.origin is None else e.origin) for e in found]
        )
        for cell, found in cells.items()
    }
    rendering = changes["posed", 0].mean(axis=0)  # what blur, noise and lamps do to any face
    changes = {cell: rows - rendering * (cell[0] == "posed") for cell, rows in changes.items()}
    shares = np.zeros((len(labels), len(cells)))
    for column, ((source, label), found) in enumerate(cells.items()):
        people = len({example.person for example in found})
        shares[label, column] = _MEAN_SHARES[source] * min(people / _ENOUGH_PEOPLE, 1) ** 2
    means = shares @ [rows.mean(axis=0) for rows in changes.values()] / shares.sum(axis=1)[:, None]
    means[0] = 0
    errors = {
        source: np.vstack(
            [rows - rows.mean(axis=0) for (s, _), rows in changes.items() if s == source]
        )
        for source in dict.fromkeys(source for source, _ in cells)
    }
    errors["posed"] += np.outer(np.resize([-_SPOILING, _SPOILING], len(errors["posed"])), rendering)
    everything = np.vstack([rows[:: len(rows) // 300 + 1] for rows in changes.values()])
    blocks = []
    for basis in bases_of(everything):
        parts = [
            _COVARIANCE_SHARES[source] * scatter(rows @ basis) for source, rows in errors.items()
        ]
        total = ridged(
            np.sum(parts, axis=0) / sum(map(_COVARIANCE_SHARES.__getitem__, errors)), _RIDGE
        )
        blocks.append(Block(basis, means @ basis, (1 - _PERSONAL) * total, _PERSONAL * total))
    fitted = joined(blocks, _WEIGHTS)
    typical = typical_distance(fitted, errors["posed"])
    return replace(fitted, typical=typical, sharpness=_SHARPNESS), means
