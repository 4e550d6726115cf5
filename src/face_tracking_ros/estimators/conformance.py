"""The checks that every estimator must pass, third-party ones too.

In pytest:

    @pytest.mark.parametrize("check", CHECKS)
    def test_conforms(check):
        check(load_estimator("ridge"))
"""

import numpy as np

from face_tracking_ros.errors import EstimatorError
from face_tracking_ros.estimators.loading import Plugin
from face_tracking_ros.geometry.arrays import Floats

_POINTS, _EXAMPLES, _PARAMETERS = 600, 40, 6


def recovers_new_perturbations(plugin: Plugin) -> None:
    """The tracker iterates, so each answer must remove at least half of the error."""
    residuals, shifts = _examples(0)
    unseen, truth = _examples(1)
    miss = plugin.train(residuals, shifts)(unseen) - truth
    _require(plugin, miss.std() < 0.5 * truth.std(), "leaves over half of an unseen perturbation")


def answers_small_residuals_in_proportion(plugin: Plugin) -> None:
    """An answer in steps, as from trees or nearest neighbours, would be a dead band."""
    predict = plugin.train(*_examples(0))
    unseen, truth = _examples(1)
    answers = (predict(unseen / 20) - predict(0 * unseen)) * 20
    _require(plugin, (answers - truth).std() < 0.7 * truth.std(), "misses small movements")


def treats_rows_alike(plugin: Plugin) -> None:
    """A row's answer does not depend on the other rows."""
    predict, unseen = plugin.train(*_examples(0)), _examples(1)[0]
    alone = np.concatenate([predict(row[None]) for row in unseen])
    _require(plugin, np.allclose(alone, predict(unseen), atol=1e-2), "answers batches differently")


def is_repeatable(plugin: Plugin) -> None:
    """The same frames must give the same poses, and models must not share their state."""
    first, unseen = plugin.train(*_examples(0)), _examples(1)[0]
    expected = first(unseen)
    second = plugin.train(*_examples(0))
    plugin.train(*_examples(2))
    same = all(np.array_equal(predict(unseen), expected) for predict in (first, second))
    _require(plugin, same, "answers differently each time")


def leaves_its_input_alone(plugin: Plugin) -> None:
    """The tracker goes on using the arrays that it passes."""
    residuals, shifts = _examples(0)
    plugin.train(residuals, shifts)(residuals)
    same = all(map(np.array_equal, (residuals, shifts), _examples(0)))
    _require(plugin, same, "changes its input")


def survives_a_blank_patch(plugin: Plugin) -> None:
    """A face in the dark has no texture. The answer must still be finite."""
    residuals, shifts = _examples(0)
    plugin.train(0 * residuals, shifts)(residuals)


CHECKS = (
    recovers_new_perturbations,
    answers_small_residuals_in_proportion,
    treats_rows_alike,
    is_repeatable,
    leaves_its_input_alone,
    survives_a_blank_patch,
)


def _examples(seed: int) -> tuple[Floats, Floats]:
    """Return residuals and perturbations of a wavy texture, mildly non-linear as real ones are."""
    texture = np.random.default_rng(7)
    phases = texture.uniform(0, 2 * np.pi, _POINTS)
    slopes = 0.2 * texture.standard_normal((_PARAMETERS, _POINTS))
    half = np.random.default_rng(seed).standard_normal((_EXAMPLES // 2, _PARAMETERS))
    shifts = np.concatenate([half, -half])
    shifts /= shifts.std(axis=0)
    return (0.1 * (np.sin(phases + shifts @ slopes) - np.sin(phases))).astype(np.float32), shifts


def _require(plugin: Plugin, holds: bool | np.bool_, complaint: str) -> None:
    if not holds:
        raise EstimatorError(f"the estimator {plugin.name!r} {complaint}")
