"""What has been learned of one person, and its file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path

import numpy as np

from face_tracking_ros.expression.average import Average
from face_tracking_ros.expression.facs import NEUTRAL
from face_tracking_ros.expression.features import shared_observer
from face_tracking_ros.expression.gabor import CHANNELS, GRID
from face_tracking_ros.expression.ratio import REGIONS
from face_tracking_ros.expression.storage import Archive, write_archive
from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.texture.chart import built_in_chart

KIND = "expression profile"
_MANNERS = ("held", "talking")
_SHORTEST_S = 1e-6

Episodes = Sequence[tuple[Floats, float]]


@dataclass(frozen=True, eq=False)
class Profile:
    """A person's own faces. All but the translations suit any model. It is personal data."""

    rest: Average
    taught: Mapping[str, Average] = field(default_factory=dict)
    episodes: Sequence[Episodes] = ((), ())
    """What adaptation remembers, of silence and of speech."""
    adapted_s: float = 0.0
    fingerprint: str = ""
    """Of the model that the translations belong to."""
    translations: tuple[Floats, Floats] = (np.zeros((REGIONS, 0, CHANNELS)), np.zeros(0))

    def save(self, path: Path) -> None:
        """Write the profile."""
        faces = [self.rest, *self.taught.values()]
        arrays = {f.name: np.array([getattr(a, f.name) for a in faces]) for f in fields(Average)}
        for manner, episodes in zip(_MANNERS, self.episodes, strict=True):
            rows = [np.r_[seconds, vector] for vector, seconds in episodes]
            arrays[f"episodes-{manner}"] = np.reshape(rows, (-1, 1 + len(self.rest.vector)))
        free, betas = self.translations
        write_archive(
            path,
            KIND,
            {"labels": [NEUTRAL, *self.taught], "fingerprint": self.fingerprint},
            {**arrays, "adapted_s": self.adapted_s, "translations": free, "betas": betas},
        )


def load_profile(path: str | Path) -> Profile:
    """Read a profile, or raise ModelError."""
    file = Archive(Path(path).expanduser(), KIND)
    observer, count = shared_observer(), len(file.labels)
    columns = (
        file.take("seconds", count, least=_SHORTEST_S).tolist(),
        file.take("talking", count, least=0).clip(0, 1).tolist(),
        file.take("vector", count, observer.vector_size),
        file.take("pattern", count, len(observer.pattern_spots)),
        file.take("magnitudes", count, CHANNELS, GRID, GRID, least=0).astype(np.float32),
        file.take("animation", count, len(built_in_chart().mesh.animation_names)),
    )
    rest, *taught = (Average(*row) for row in zip(*columns, strict=True))
    tables = (file.take(f"episodes-{m}", None, 1 + observer.vector_size) for m in _MANNERS)
    betas = file.take("betas", None, least=0)
    return Profile(
        rest,
        dict(zip(file.labels[1:], taught, strict=True)),
        [[(row[1:], max(row[0], 0.0)) for row in table] for table in tables],
        float(file.take("adapted_s", least=0)),
        str(file.header.get("fingerprint", "")),
        (file.take("translations", REGIONS, len(betas), CHANNELS), betas),
    )
