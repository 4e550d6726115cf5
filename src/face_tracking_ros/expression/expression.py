"""What the recogniser reports for one face in one frame."""

from dataclasses import dataclass

from face_tracking_ros.geometry.arrays import Floats

UNKNOWN = "unknown"
"""The label of a face that cannot be read."""


@dataclass(frozen=True, eq=False)
class Expression:
    """How one face moves in one frame. It says nothing certain of what the person feels."""

    face_id: int
    label: str
    """One of `labels`, or UNKNOWN. It lags the probabilities a little, so as not to flicker."""
    labels: tuple[str, ...]
    probabilities: Floats
    """One for each of `labels`. They sum to 1, and are all equal for an unknown face."""
    action_units: Floats
    """The built-in animation units, against the person's rest: 0 is at rest and 1 is strong."""
    reference: str
    """The person's neutral face: "none" yet, "found" with no help, or "given" by the user."""
    adaptation: str
    """Whether it is "off", "adapting" or "frozen"."""
    adapted_s: float
    """How much of this face the adaptation has seen."""
    reason: str
    """Why the face is unknown: "small", "turned" or "covered". Otherwise empty."""

    @property
    def probability(self) -> float:
        """The probability of the label, or 0 for an unknown face."""
        known = self.label in self.labels
        return float(self.probabilities[self.labels.index(self.label)]) if known else 0.0

    @property
    def caption(self) -> str:
        """Words for an overlay, such as "happy 93%"."""
        return UNKNOWN if self.label == UNKNOWN else f"{self.label} {self.probability:.0%}"
