"""Finds estimator plugins by their entry points. The built-in ones come the same way."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import entry_points

import numpy as np

from face_tracking_ros.errors import EstimatorError
from face_tracking_ros.estimators.protocol import Estimator
from face_tracking_ros.geometry.arrays import Floats

GROUP = "face_tracking_ros.estimators"


@dataclass(frozen=True)
class Plugin:
    """An estimator class, behind a guard that reports whatever goes wrong as EstimatorError."""

    name: str
    create: Callable[[], Estimator]

    def train(self, residuals: Floats, perturbations: Floats) -> Callable[[Floats], Floats]:
        """Fit a new estimator. Return its `predict`, whose answers are finite and in shape."""
        try:
            estimator = self.create()
            estimator.fit(residuals, perturbations)
        except Exception as error:
            raise _blame(self.name, "failed in training", error) from error
        outputs = perturbations.shape[1]

        def predict(rows: Floats) -> Floats:
            try:
                answer = np.ascontiguousarray(estimator.predict(rows), float)
            except Exception as error:
                raise _blame(self.name, "failed to predict", error) from error
            if answer.shape != (len(rows), outputs):
                raise EstimatorError(
                    f"the estimator {self.name!r} returned shape {answer.shape},"
                    f" not {(len(rows), outputs)}"
                )
            if not np.vdot(answer, answer) < np.inf:
                raise EstimatorError(f"the estimator {self.name!r} returned NaN or infinity")
            return answer

        return predict


def estimator_names() -> list[str]:
    """Return the names of the installed estimators, without loading any."""
    return sorted(entry_points(group=GROUP).names)


def load_estimator(name: str) -> Plugin:
    """Load a plugin and try it once, so that a broken one fails here and not on a face."""
    found = entry_points(group=GROUP, name=name)
    if not found:
        installed = ", ".join(estimator_names()) or "none, so reinstall face_tracking_ros"
        raise EstimatorError(f"there is no estimator {name!r}; installed: {installed}")
    try:
        plugin = Plugin(name, next(iter(found)).load())
    except Exception as error:
        raise _blame(name, "cannot be loaded", error) from error
    random = np.random.default_rng(0)
    residuals = random.standard_normal((32, 64), np.float32)
    plugin.train(residuals, random.standard_normal((32, 6)))(residuals[:1])
    return plugin


def _blame(name: str, what: str, error: Exception) -> EstimatorError:
    cause = " ".join(str(error).split())
    return EstimatorError(f"the estimator {name!r} {what}: {type(error).__name__}: {cause}")
