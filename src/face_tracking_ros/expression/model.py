"""A trained expression model, and its file."""

import hashlib
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from face_tracking_ros.errors import ModelError
from face_tracking_ros.expression.discriminant import Discriminant
from face_tracking_ros.expression.exemplars import COMPONENTS, Exemplars, Mixtures
from face_tracking_ros.expression.features import shared_observer
from face_tracking_ros.expression.gabor import CHANNELS
from face_tracking_ros.expression.linear import Linear
from face_tracking_ros.expression.ratio import REGIONS
from face_tracking_ros.expression.storage import Archive, write_archive
from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.texture.chart import built_in_chart

SHIPPED = Path(__file__).with_name("default.npz")
KIND = "expression model"
_TINY = 1e-9


@dataclass(frozen=True, eq=False)
class Model:
    """All that is learned from other people."""

    labels: tuple[str, ...]
    """Neutral first."""
    notes: str
    """What it was trained on, and on what terms."""
    alone: Linear
    """Reads a face whose rest is not known, from its vector and pattern."""
    handicaps: Floats
    """What has been taken from those logits, for labels that are often just how a face is made."""
    cover: Linear
    """The logits that the mouth and that the eyes are covered."""
    held: Discriminant
    """Reads a silent face."""
    talking: Discriminant
    speech: Floats
    """What speaking adds to the mean vector of a face at rest."""
    mean_pattern: Floats
    exemplars: Exemplars

    @cached_property
    def fingerprint(self) -> str:
        """Tells these exemplars from another model's."""
        return hashlib.sha256(self.exemplars.appearance.means.astype("<f4").tobytes()).hexdigest()

    def save(self, path: Path) -> None:
        """Write the model."""
        parts = asdict(self)
        header = {name: parts.pop(name) for name in ("labels", "notes")}
        write_archive(path, KIND, header, _flattened(parts))


def load_model(path: str | Path = "") -> Model:
    """Read a model, the shipped one by default, or raise ModelError."""
    file = Archive(Path(path).expanduser() if path else SHIPPED, KIND)
    observer, labels = shared_observer(), len(file.labels)
    vector, pattern = observer.vector_size, len(observer.pattern_spots)
    units = len(built_in_chart().mesh.animation_names)
    if labels < 2:
        raise ModelError(f"the {KIND} {path} is damaged: it has only one label")

    def linear(name: str, features: int, scores: int) -> Linear:
        return Linear(
            file.take(f"{name}-weights", features, scores), file.take(f"{name}-biases", scores)
        )

    def discriminant(name: str) -> Discriminant:
        axes = file.take(f"{name}-axes", vector, None)
        return Discriminant(
            axes,
            file.take(f"{name}-means", labels, axes.shape[1]),
            file.take(f"{name}-spreads", axes.shape[1], least=0),
            float(file.take(f"{name}-typical", least=_TINY)),
            float(file.take(f"{name}-sharpness", least=0)),
        )

    def mixtures(name: str, *shape: int) -> Mixtures:
        return Mixtures(
            file.take(f"exemplars-{name}-log_weights", *shape[:-1]),
            file.take(f"exemplars-{name}-means", *shape),
            file.take(f"exemplars-{name}-precisions", *shape, least=_TINY),
        )

    return Model(
        labels=file.labels,
        notes=str(file.header.get("notes", "")),
        alone=linear("alone", vector + pattern, labels),
        handicaps=file.take("handicaps", labels),
        cover=linear("cover", vector + pattern + 1, 2),
        held=discriminant("held"),
        talking=discriminant("talking"),
        speech=file.take("speech", vector),
        mean_pattern=file.take("mean_pattern", pattern),
        exemplars=Exemplars(
            linear("exemplars-neutral", 2 * units + 1 + REGIONS, 2),
            mixtures("geometry", labels - 1, COMPONENTS, units),
            mixtures("appearance", REGIONS, labels - 1, COMPONENTS, CHANNELS),
            file.take("exemplars-people_mean", REGIONS, (labels - 1) * CHANNELS),
            file.take("exemplars-people_axes", REGIONS, (labels - 1) * CHANNELS, None),
        ),
    )


def _flattened(parts: dict[str, Any], prefix: str = "") -> dict[str, np.ndarray]:
    flat: dict[str, np.ndarray] = {}
    for name, part in parts.items():
        nested = isinstance(part, dict)
        flat.update(_flattened(part, f"{prefix}{name}-") if nested else {prefix + name: part})
    return flat
