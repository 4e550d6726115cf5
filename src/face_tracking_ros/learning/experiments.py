"""The paper's experiments (section 7), for its classifier and for ours."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from face_tracking_ros.errors import InputError
from face_tracking_ros.expression.exemplars import Mixtures
from face_tracking_ros.expression.facs import NEUTRAL
from face_tracking_ros.expression.features import shared_observer
from face_tracking_ros.expression.model import Model
from face_tracking_ros.expression.person import Person
from face_tracking_ros.expression.profile import Profile
from face_tracking_ros.learning.enrolment import enrol
from face_tracking_ros.learning.example import RECORDED, RELIT, TURNED, Example, average_of
from face_tracking_ros.learning.fit_exemplars import fit_exemplars
from face_tracking_ros.learning.streams import Verdict, shuffled, watch
from face_tracking_ros.learning.training import rests_of, train
from face_tracking_ros.settings.expression import ExpressionSettings

MOST_FOLDS = 10
_TRAINED_SHARE = 0.6


@dataclass(frozen=True)
class Method:
    """One row of the results."""

    experiment: str
    classifier: str
    features: str = "both"
    """Both, geometry, or the appearance alone: ratio or plain."""
    adaptation: str = "none"
    condition: str = RECORDED
    enrolled: bool = False


KNOWN, UNSEEN = "person-dependent", "unseen people"
DEFAULT = Method(UNSEEN, "discriminant", adaptation="constrained")
_PAPER = (
    ("geometry", "none"),
    ("both", "none"),
    ("both", "unconstrained"),
    ("both", "constrained"),
)
METHODS = (
    *(Method(KNOWN, "exemplars", features) for features in ("geometry", "both")),
    *(Method("appearance alone", "exemplars", features) for features in ("ratio", "plain")),
    *(Method(UNSEEN, name, *row) for name in ("exemplars", "discriminant") for row in _PAPER),
    replace(DEFAULT, experiment="enrolled", enrolled=True),
    *(
        replace(method, experiment=f"changed {what}", condition=condition)
        for what, condition in (("pose", TURNED), ("light", RELIT))
        for method in (Method("", "exemplars", "geometry"), Method("", "exemplars"), DEFAULT)
    ),
)


@dataclass(frozen=True, eq=False)
class Fold:
    """A model, with what it was trained on and what it has not seen."""

    model: Model
    trained: Sequence[Example]
    tested: Sequence[Example]


def leave_out(examples: Sequence[Example], most: int = MOST_FOLDS) -> Iterator[Fold]:
    """Leave out each person in turn, or each of `most` groups if there are more people."""
    people = list(dict.fromkeys(example.person for example in examples))
    for number in range(min(len(people), most)):
        unseen = set(people[number::most])
        trained = [example for example in examples if example.person not in unseen]
        yield Fold(train(trained), trained, [e for e in examples if e.person in unseen])


def check_enough_people(pairs: set[tuple[str, str]]) -> None:
    """Raise InputError unless every label of these (person, label) can spare a person."""
    for label in sorted({label for _, label in pairs}):
        if sum(shown == label for _, shown in pairs) < 3:
            raise InputError(f"fewer than three people show {label!r}, so none can be left out")


def score(method: Method, folds: Sequence[Fold], orders: int) -> list[Verdict]:
    """Return a verdict on each clip in each order. There are none if the data does not suffice."""
    verdicts = []
    for fold in _known_people(folds) if method.experiment == KNOWN else folds:
        model = _reduced(fold, method.features)
        for person in dict.fromkeys(example.person for example in fold.tested):
            own = [example for example in fold.tested if example.person == person]
            for order in range(orders):
                verdicts += _stream(method, model, own, order)
    return verdicts


def _stream(method: Method, model: Model, own: Sequence[Example], order: int) -> list[Verdict]:
    first, *clips = shuffled([e for e in own if e.kind == RECORDED], order)
    if method.condition != RECORDED:
        clips = shuffled([e for e in own if e.kind == method.condition], order)[1:]
    profile = None
    if method.enrolled:
        lessons = list({clip.label: clip for clip in [*clips[::-1], first]}.values())
        profile, clips = enrol(lessons, model), [clip for clip in clips if clip not in lessons]
    elif method.features in ("ratio", "plain") or not first.is_clip:
        rest = average_of([first])
        profile = Profile(replace(rest, magnitudes=rest.magnitudes * (method.features != "plain")))
    settings = ExpressionSettings(classifier=method.classifier, adapt=method.adaptation != "none")
    stills = not any(clip.is_clip for clip in own)
    person = Person(model, settings, profile, stills, method.adaptation != "unconstrained")
    return watch(person, clips) if profile else watch(person, [first, *clips])[1:]


def _known_people(folds: Sequence[Fold]) -> list[Fold]:
    """Train on 60% of each person's recordings of each label, and test on the others."""
    cells: dict[tuple[str, str], list[Example]] = {}
    for example in (e for fold in folds for e in fold.tested if e.kind == RECORDED):
        cells.setdefault((example.person, example.label), []).append(example)
    trained, tested = [], []
    for (person, _), found in cells.items():
        count = max(math.floor(_TRAINED_SHARE * len(found) + 0.5), 1)
        trained += found[:count]
        # A stream starts with a neutral recording, so the person must have one to spare.
        tested += found[count:] if len(cells[person, NEUTRAL]) > 1 else []
    model = folds[0].model
    exemplars = fit_exemplars(trained, model.labels, rests_of(trained))
    return [Fold(replace(model, exemplars=exemplars), trained, tested)]


def _reduced(fold: Fold, features: str) -> Model:
    """Return the fold's model, made to read only these features."""
    model, exemplars = fold.model, fold.model.exemplars
    if features == "plain":  # against a blank face, equation 4 gives the plain magnitudes
        recorded = [example for example in fold.trained if example.kind == RECORDED]
        blank = {
            who: replace(r, magnitudes=0 * r.magnitudes) for who, r in rests_of(recorded).items()
        }
        exemplars = fit_exemplars(recorded, model.labels, blank)
    if features in ("ratio", "plain"):
        return replace(model, exemplars=replace(exemplars, geometry=_blind(exemplars.geometry)))
    if features == "geometry":
        held, talking = (
            replace(each, axes=each.axes * kept, means=each.means * kept)
            for each in (model.held, model.talking)
            for kept in [each.axes[shared_observer().geometry].any(axis=0)]
        )
        exemplars = replace(exemplars, appearance=_blind(exemplars.appearance))
        return replace(model, held=held, talking=talking, exemplars=exemplars)
    return model


def _blind(mixtures: Mixtures) -> Mixtures:
    """Return mixtures that are the same for every exemplar."""
    return Mixtures(0 * mixtures.log_weights, 0 * mixtures.means, np.ones_like(mixtures.means))
