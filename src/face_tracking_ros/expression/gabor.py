"""Gabor magnitudes at two scales and six orientations (section 4.2)."""

import numpy as np

from face_tracking_ros.geometry.arrays import Floats
from face_tracking_ros.texture.chart import SIZE

WAVELENGTHS = (5, 8)
ORIENTATIONS = 6
CHANNELS = len(WAVELENGTHS) * ORIENTATIONS
# Magnitudes are smooth, so they are worked out at one texel in this many, across and down.
STRIDE = 4
GRID = SIZE // STRIDE
MIRRORED = [
    scale * ORIENTATIONS + -turn % ORIENTATIONS
    for scale in range(len(WAVELENGTHS))
    for turn in range(ORIENTATIONS)
]
"""The channel that each one becomes in a mirror."""

# The envelope's deviation in wavelengths. At this width a wavelet all but ignores a constant.
_WIDTH = 0.5


class GaborBank:
    """A round wavelet is a column times a row, so the whole bank is two matrix products."""

    def __init__(self) -> None:
        offsets = np.arange(SIZE) - (STRIDE * np.arange(GRID)[:, None] + (STRIDE - 1) / 2)
        lengths = np.repeat(WAVELENGTHS, ORIENTATIONS)[:, None, None]
        angles = np.tile(np.arange(ORIENTATIONS), len(WAVELENGTHS)) * np.pi / ORIENTATIONS
        envelope = np.exp(-0.5 * (offsets / (_WIDTH * lengths)) ** 2)
        envelope /= np.sqrt(2 * np.pi) * _WIDTH * lengths
        envelope[envelope < 1e-7] = 0  # subnormal floats are slow
        across, down = (
            envelope * np.exp(2j * np.pi * part(angles)[:, None, None] * offsets / lengths)
            for part in (np.cos, np.sin)
        )
        self._down = down.astype(np.complex64)
        # Viewed as pairs of reals, so that a real image is not made complex first.
        self._across = across.transpose(0, 2, 1).astype(np.complex64, order="C").view(np.float32)

    def magnitudes(self, image: Floats) -> Floats:
        """Return (CHANNELS, GRID, GRID) magnitudes of a float32 texture."""
        return np.asarray(np.abs(self._down @ (image @ self._across).view(np.complex64)))
