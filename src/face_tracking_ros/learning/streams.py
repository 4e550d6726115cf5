"""Scores a model as a robot would meet a new person: in one unbroken stream of clips."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from face_tracking_ros.expression.facs import NEUTRAL
from face_tracking_ros.expression.person import USUAL_STEP_S, Person
from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.learning.example import Example


@dataclass(frozen=True, eq=False)
class Verdict:
    """The mean probabilities of one clip, whose highest is its label."""

    person: str
    truth: int
    probabilities: Floats


def shuffled(clips: Sequence[Example], seed: int) -> list[Example]:
    """Return one person's clips in a random order that starts with a neutral one."""
    order = [clips[place] for place in np.random.default_rng(seed).permutation(len(clips))]
    first = next(clip for clip in order if clip.label == NEUTRAL)
    return [first, *(clip for clip in order if clip is not first)]


def watch(person: Person, clips: Iterable[Example]) -> list[Verdict]:
    """Show a person these clips, joined by hard cuts."""
    verdicts, start_s = [], 0.0
    for clip in clips:
        rows = []
        for place, (seen, stamp_s) in enumerate(zip(clip.looks, clip.stamps_s, strict=True)):
            person.see(seen if place else replace(seen, resumed=True), start_s + stamp_s)
            rows.append(person.expression(0, seen.animation, person.labels).probabilities)
        start_s += clip.stamps_s[-1] + USUAL_STEP_S
        verdicts.append(
            Verdict(clip.person, person.labels.index(clip.label), np.mean(rows, axis=0))
        )
    return verdicts


def confusion(verdicts: Sequence[Verdict]) -> Floats:
    """Return the share of each label's clips (row) that got each label (column), or NaN."""
    count = len(verdicts[0].probabilities)
    counts = np.zeros((count, count))
    for verdict in verdicts:
        if np.ptp(verdict.probabilities) > 0:
            counts[verdict.truth, verdict.probabilities.argmax()] += 1
    totals = np.bincount([verdict.truth for verdict in verdicts], minlength=count)
    return np.asarray(counts / np.where(totals, totals, np.nan)[:, None])


def mean_recall(verdicts: Sequence[Verdict]) -> float:
    """Return the mean of the labels' recalls. A clip that was unknown throughout is wrong."""
    return float(np.nanmean(confusion(verdicts).diagonal()))


def recalls_by_person(verdicts: Sequence[Verdict]) -> dict[str, float]:
    """Return each person's mean recall."""
    people = sorted({verdict.person for verdict in verdicts})
    return {who: mean_recall([v for v in verdicts if v.person == who]) for who in people}
