"""Tells a mouth that speaks from one that is held."""

from face_tracking_ros.expression.smoothing import Smoother

# Speech turns the lips back every look or two; a smile or a gasp only opens them.
_NOISE_MM = 0.8
_ENOUGH_MM = 1.5
_MEMORY_S = 2.5
# The mean size of those turns in silence and in speech.
_SILENT_MM, _SPEAKING_MM = 0.12, 0.35


class Speech:
    """Follows the gap between one person's lips."""

    def __init__(self) -> None:
        self._turns = Smoother(_MEMORY_S)
        self._gaps: tuple[float, ...] = ()
        self.share = 0.0
        """From 0 in silence to 1 in speech."""

    def update(self, lip_gap_mm: float, step_s: float) -> float:
        """Return the share after one more look."""
        self._gaps = (*self._gaps[-2:], lip_gap_mm)
        if len(self._gaps) == 3:
            first, middle, last = self._gaps
            turn = max(min(first, last) - middle, middle - max(first, last))
            size = self._turns.add(min(max(turn - _NOISE_MM, 0), _ENOUGH_MM), step_s)
            self.share = min(max((size - _SILENT_MM) / (_SPEAKING_MM - _SILENT_MM), 0), 1)
        return self.share
