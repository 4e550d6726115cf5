"""What an estimator plugin must do."""

from typing import Protocol, runtime_checkable

from face_tracking_ros.geometry.arrays import Floats


@runtime_checkable
class Estimator(Protocol):
    """A regression from patch residuals to the perturbations that caused them.

    The class is called with no arguments, once for each model that the tracker trains.
    """

    def fit(self, residuals: Floats, perturbations: Floats) -> object:
        """Learn from m examples, without changing them.

        Args:
            residuals: (m, n), float32. There are many more points n than examples m.
            perturbations: (m, p), each column with a mean of zero and a variance of one.
        """

    def predict(self, residuals: Floats) -> Floats:
        """Return the (k, p) perturbations for (k, n) residuals."""
