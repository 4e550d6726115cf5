"""Reads a corpus into examples, and adds the synthetic ones."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from face_tracking_ros.errors import InputError
from face_tracking_ros.expression.facs import NEUTRAL
from face_tracking_ros.expression.features import Observation
from face_tracking_ros.expression.visibility import why_out_of_view
from face_tracking_ros.learning.corpus import Item, labels_of
from face_tracking_ros.learning.example import RECORDED, RELIT, TURNED, Example
from face_tracking_ros.learning.reading import Reader, Shot, no_face
from face_tracking_ros.learning.synthesis import Stage

Progress = Callable[[Sequence[Item]], Iterable[Item]]

# Each person is posed enough times to give about this many examples of a label.
_POSED_A_LABEL = 240
_MOST_ROUNDS = 12
_RESTAGINGS = 2
# Looks are kept in memory, at about 35 kB each.
MOST_LOOKS = 120_000
# The changed conditions of `evaluate`: one look in this many is turned, and relit from the side.
_CHANGED_STRIDE = 3
_TURN_DEG = (20.0, 8.0, 0.0)
_LAMP = (0.2, 0.75, 0.2)


def gather(
    items: Sequence[Item], reader: Reader, progress: Progress = iter, changed: bool = False
) -> list[Example]:
    """Return the examples. With `changed`, turned and relit copies follow each recording.

    A recording with no face is left out with a warning. Too little data raises InputError.
    """
    labels = labels_of((item.person, item.label) for item in items)
    rounds = min(math.ceil(_POSED_A_LABEL / len({item.person for item in items})), _MOST_ROUNDS)
    examples: list[Example] = []
    posed: set[str] = set()
    looks = 0
    for number, item in enumerate(progress(items)):
        random = np.random.default_rng(number)
        made, best = _recorded(item, reader, random, changed)
        if not best:
            logging.getLogger(__name__).warning("Left out: %s", no_face(item.path))
            continue
        if item.label == NEUTRAL and item.person not in posed:
            posed.add(item.person)
            made += _posed(Stage(best, reader.mapper, random), item.person, labels, rounds)
        elif not made[0].is_clip:
            stage = Stage(best, reader.mapper, random)
            made += [stage.restaged(item.person, item.label) for _ in range(_RESTAGINGS)]
        examples += made
        looks += sum(len(example.looks) for example in made)
        if looks > MOST_LOOKS:
            raise InputError(f"the corpus is over the limit of {MOST_LOOKS} looks, about 5 hours")
    return examples


def _recorded(
    item: Item, reader: Reader, random: np.random.Generator, changed: bool
) -> tuple[list[Example], Shot | None]:
    """Return a recording's examples, and the shot that is best to pose. Frames are not kept."""
    rows: dict[str, list[tuple[Observation, float]]] = {RECORDED: [], TURNED: [], RELIT: []}
    best, side = None, random.choice([-1, 1])
    for shot in reader.shots(item.path):
        if why_out_of_view(shot.seen):
            continue
        if changed and len(rows[RECORDED]) % _CHANGED_STRIDE == 0:
            stage = Stage(shot, reader.mapper, np.random.default_rng(0))  # training is the same
            turned = stage.changed(np.multiply(side, _TURN_DEG).tolist(), (0, 0, 0))
            relit = stage.changed((0, 0, 0), np.multiply(np.array([1, side, 1]), _LAMP).tolist())
            for kind, seen in ((TURNED, turned), (RELIT, relit)):
                rows[kind].append((replace(seen, resumed=shot.seen.resumed), shot.stamp_s))
        rows[RECORDED].append((shot.seen, shot.stamp_s))
        best = min(best or shot, shot, key=_unrest)
    made = [
        Example(item.person, item.label, kind, [seen for seen, _ in row], [s for _, s in row])
        for kind, row in rows.items()
        if row
    ]
    return made, best


def _posed(stage: Stage, person: str, labels: Sequence[str], rounds: int) -> Iterator[Example]:
    for _ in range(rounds):
        yield from stage.posed(person, labels)
        yield from stage.covered(person)


def _unrest(shot: Shot) -> float:
    """How far a face is from looking at the camera with its lips closed and its eyes open."""
    seen = shot.seen
    return (
        seen.lip_gap_mm / 5 + math.hypot(*seen.view_deg) / 30 + float(np.abs(seen.animation).max())
    )
