"""Trains the paper's classifier, and the subspace of people that constrains its adaptation."""

import warnings
from collections.abc import Mapping, Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from face_tracking_ros.expression.average import Average
from face_tracking_ros.expression.exemplars import COMPONENTS, Cues, Exemplars, Mixtures
from face_tracking_ros.expression.linear import Linear
from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.learning.example import RECORDED, Example
from face_tracking_ros.learning.fit_linear import logistic

# A floor under the variances, of features whose length is 1.
_LEAST_VARIANCE = 0.01
# As in the paper: the axes that account for 90% of how people differ, and at most 11.
_EXPLAINED = 0.9
_MOST_AXES = 11


def fit_exemplars(
    examples: Sequence[Example], labels: Sequence[str], rests: Mapping[str, Average]
) -> Exemplars:
    """Return the exemplars of the recorded examples."""
    rows = [
        (e, Cues.of(seen, rests[e.person]))
        for e in examples
        if e.kind == RECORDED
        for seen in e.looks
    ]
    classes = np.array([labels.index(example.label) for example, _ in rows])
    people = np.array([example.person for example, _ in rows])
    geometry = np.array([cues.geometry for _, cues in rows])
    appearance = np.array([cues.appearance for _, cues in rows])
    masks = [classes == label for label in range(1, len(labels))]
    regions = [_mixtures(region, masks) for region in appearance.swapaxes(0, 1)]
    return Exemplars(
        _neutral(np.array([cues.sizes for _, cues in rows]), classes),
        Mixtures(*_mixtures(geometry, masks)),
        Mixtures(*map(np.array, zip(*regions, strict=True))),
        *_subspace(appearance, masks, people),
    )


def _neutral(sizes: Floats, classes: np.ndarray) -> Linear:
    # Each label weighs the same, so that the priors are uniform as in the paper.
    weights = len(classes) / (classes.max() + 1) / np.bincount(classes)[classes]
    return logistic(sizes, np.minimum(classes, 1), 1.0, weights)


def _mixtures(features: Floats, masks: Sequence[np.ndarray]) -> list[Floats]:
    fitted = []
    for mask in masks:
        mixture = GaussianMixture(
            COMPONENTS, covariance_type="diag", reg_covar=_LEAST_VARIANCE, random_state=0
        )
        rows = np.tile(features[mask], (-(-COMPONENTS // int(mask.sum())), 1))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # fewer faces than components
            mixture.fit(rows)
        fitted.append((np.log(mixture.weights_), mixture.means_, mixture.precisions_))
    return [np.array(part) for part in zip(*fitted, strict=True)]


def _subspace(
    appearance: Floats, masks: Sequence[np.ndarray], people: np.ndarray
) -> tuple[Floats, Floats]:
    """Return the mean and the principal axes of the translations to each person's own means."""
    shown = {
        person: [mask & (people == person) for mask in masks] for person in sorted(set(people))
    }
    most = max(sum(mask.any() for mask in own) for own in shown.values())
    common = [appearance[mask].mean(axis=0) for mask in masks]
    rows = [
        np.hstack(
            [
                appearance[m].mean(axis=0) - c if m.any() else 0 * c
                for m, c in zip(own, common, strict=True)
            ]
        )
        for own in shown.values()
        if 2 * sum(mask.any() for mask in own) > most
    ]
    translations = np.array(rows).swapaxes(0, 1)
    mean = translations.mean(axis=1)
    _, sizes, axes = np.linalg.svd(translations - mean[:, None], full_matrices=False)
    variances = sizes**2
    needed = variances.cumsum(axis=1) - variances < _EXPLAINED * variances.sum(
        axis=1, keepdims=True
    )
    return mean, (axes * needed[..., None])[:, :_MOST_AXES].swapaxes(1, 2)
