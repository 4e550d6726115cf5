"""Runs a LiteRT network on a square region of an image."""

import math
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from face_tracking_ros.geometry.arrays import Floats, Image

with warnings.catch_warnings():
    # LiteRT asks for a newer Python than Humble's, which its users cannot change.
    warnings.simplefilter("ignore", FutureWarning)
    from ai_edge_litert.interpreter import Interpreter

# A dim crop is brightened until its brightest part has this level, by no more than this factor.
_WELL_LIT = 170.0
_MOST_GAIN = 5.0


@dataclass(frozen=True)
class Region:
    """A square in an image, in pixels, turned clockwise by `roll_rad`."""

    x: float
    y: float
    side: float
    roll_rad: float = 0.0

    def image_from_crop(self, size: int) -> Floats:
        """Return the (2, 3) affine map from the pixels of a `size` by `size` crop."""
        cos, sin = (self.side / size * f(self.roll_rad) for f in (math.cos, math.sin))
        middle = (size - 1) / 2
        return np.array(
            [[cos, -sin, self.x - middle * (cos - sin)], [sin, cos, self.y - middle * (sin + cos)]]
        )


class Network:
    """One network on one thread. Its input runs from `black` to 1.

    The exposure is judged without a `border` of this share on each side of the crop.
    """

    def __init__(self, file: Path, black: float, border: float) -> None:
        self._black = black
        interpreter: Any = Interpreter  # it has no types
        self._interpreter = interpreter(str(file), num_threads=1)
        with _without_stderr():
            self._interpreter.allocate_tensors()
        (given,) = self._interpreter.get_input_details()
        self.size = int(given["shape"][1])
        self._metered = slice(int(border * self.size), int((1 - border) * self.size), 4)
        self._input = self._interpreter.tensor(given["index"])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def run(self, image: Image, region: Region) -> tuple[Floats, Floats]:
        """Return the network's coordinates, in the crop's pixels, and its logits."""
        size = self.size
        crop = cv2.warpAffine(
            image,
            region.image_from_crop(size),
            (size, size),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        )
        rgb = cv2.cvtColor(crop, cv2.COLOR_BGR2RGB if crop.ndim == 3 else cv2.COLOR_GRAY2RGB)
        level = float(rgb[self._metered, self._metered, 0].max())
        if level < _WELL_LIT:
            rgb = cv2.convertScaleAbs(rgb, alpha=min(_WELL_LIT / (level + 1), _MOST_GAIN))
        self._fill(rgb)
        self._interpreter.invoke()
        coordinates, logits = map(self._interpreter.get_tensor, self._outputs)
        return coordinates, logits.ravel()

    def _fill(self, rgb: np.ndarray) -> None:
        # A method of its own, as LiteRT refuses to run while a view of its input is alive.
        tensor = self._input()[0]
        np.multiply(rgb, np.float32((1 - self._black) / 255), out=tensor)
        if self._black:
            tensor += self._black


@contextmanager
def _without_stderr() -> Iterator[None]:
    """Hide the banner that LiteRT's native code prints, for which it has no switch."""
    kept = os.dup(2)
    try:
        with open(os.devnull, "w") as nothing:
            os.dup2(nothing.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
