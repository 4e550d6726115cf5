"""Trains the logistic classifiers: of a face alone, and of what covers it."""

import warnings
from collections import Counter
from collections.abc import Sequence

import numpy as np
import scipy.linalg
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from face_tracking_ros.expression.features import Observation, shared_observer
from face_tracking_ros.expression.linear import Linear
from face_tracking_ros.expression.visibility import cover_features
from face_tracking_ros.geometry.arrays import Floats, Indices
from face_tracking_ros.learning.example import COVERS, POSED, RECORDED, RESTAGED, Example
from face_tracking_ros.learning.subspace import principal_axes

# Axes kept and whitening, for geometry, appearance and the pattern.
_COVER_AXES = ((50, 0.4), (60, 0.0), (80, 0.3))
# A faint smile lies in the small axes, and the wrinkles of one face pass for those of a smile.
_ALONE_AXES = ((50, 0.8), (20, 0.0), (160, 0.7))
_LOOKS_A_CLIP = 4
# A person's silent recordings of a label are worth this many synthetic faces.
_RECORDED_WEIGHT = 20.0
# Where those are plenty, posed and talking faces count this little: they blur the label.
_SPARE_WEIGHT = 0.05
_ALONE_C = 0.2
# Without the person's rest, a label that is known only from posing or speech is often just
# how their face is made. Its logit is lowered by this much.
_UNPROVEN_HANDICAP = 3.0
_ENOUGH_PEOPLE = 0.25
_COVER_C = 3.0
_PRESENCE_SPREAD = 20.0


def logistic(features: Floats, classes: Indices, c: float, weights: Floats | None = None) -> Linear:
    """Return a score for each class, even when there are only two."""
    mean = features.mean(axis=0)
    # Heavier rows are a weaker penalty, whose own name depends on scikit-learn's release.
    weights = c * (np.ones(len(classes)) if weights is None else weights)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # 300 steps come near enough
        fitted = LogisticRegression(max_iter=300).fit(features - mean, classes, weights)
    slopes, biases = fitted.coef_.T, fitted.intercept_
    if len(biases) == 1:
        slopes, biases = np.c_[0 * slopes, slopes], np.r_[0, biases]
    return Linear(slopes, biases - mean @ slopes)


def fit_alone(examples: Sequence[Example], labels: Sequence[str]) -> tuple[Linear, Floats]:
    """Return the classifier of faces whose rest is not known, and its handicaps."""
    silent = Counter((e.label, e.person) for e in examples if e.kind == RECORDED and not e.talking)
    people = Counter(label for label, _ in silent)
    proven = {label for label in people if people[label] >= _ENOUGH_PEOPLE * people[labels[0]]}
    rows, weights = [], []
    for example in examples:
        weight = float(example.kind in (RECORDED, RESTAGED, POSED))
        if example.kind == RECORDED and not example.talking:
            weight = _RECORDED_WEIGHT / silent[example.label, example.person]
        elif example.kind != RESTAGED and example.label in proven - {labels[0]}:
            weight *= _SPARE_WEIGHT
        looks = _few(example) if weight else ()
        rows += [(labels.index(example.label), np.r_[s.vector, s.pattern]) for s in looks]
        weights += [weight / len(looks) for _ in looks]
    classes, features = (np.array(part) for part in zip(*rows, strict=True))
    balanced = (
        np.array(weights) * sum(weights) / len(labels) / np.bincount(classes, weights)[classes]
    )
    basis = _basis(features, _ALONE_AXES)
    fitted = logistic(features @ basis, classes, _ALONE_C, balanced)
    handicaps = _UNPROVEN_HANDICAP * np.r_[0, [label not in proven for label in labels[1:]]]
    return Linear(basis @ fitted.weights, fitted.biases - handicaps), handicaps


def fit_cover(examples: Sequence[Example]) -> Linear:
    """Return the logits that the mouth and that the eyes are covered."""
    kinds = (RECORDED, RESTAGED, POSED, *COVERS)
    rows = [(e.kind, seen) for e in examples if e.kind in kinds for seen in _few(e)]
    features = np.array([cover_features(seen) for _, seen in rows])
    classes = np.array([COVERS.index(kind) + 1 if kind in COVERS else 0 for kind, _ in rows])
    basis = scipy.linalg.block_diag(_basis(features[:, :-1], _COVER_AXES), 1 / _PRESENCE_SPREAD)
    fitted = logistic(features @ basis, classes, _COVER_C)
    weights = fitted.weights[:, 1:] - fitted.weights[:, :1]
    return Linear(basis @ weights, fitted.biases[1:] - fitted.biases[0])


def _few(example: Example) -> Sequence[Observation]:
    return example.looks[:: -(-len(example.looks) // _LOOKS_A_CLIP)]


def _basis(features: Floats, sizes: Sequence[tuple[int, float]]) -> Floats:
    observer = shared_observer()
    some = features[:: len(features) // 900 + 1]
    centred = some - some.mean(axis=0)
    parts = (observer.geometry, observer.appearance, slice(observer.vector_size, None))
    axes = [
        principal_axes(centred[:, part], *kept) for part, kept in zip(parts, sizes, strict=True)
    ]
    return np.asarray(scipy.linalg.block_diag(*axes))
