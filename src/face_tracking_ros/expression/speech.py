"""Tells a mouth that speaks from one that is held."""

import math

# Speech turns the lips back every look or two; a smile or a gasp only opens them.
_NOISE_MM = 1.2
_ENOUGH_MM = 1.5
_MEMORY_S = 2.0
# The mean size of those turns that starts speech, and that keeps it going.
_STARTS_MM, _GOES_ON_MM = 0.19, 0.07
# Speech lasts through a pause this long, and then fades.
_PAUSE_S, _FADE_S = 2.0, 1.0


class Speech:
    """Follows the gap between one person's lips."""

    def __init__(self) -> None:
        self._gaps: tuple[float, ...] = ()
        self._turns_mm, self._quiet_s = 0.0, math.inf

    def update(self, lip_gap_mm: float, step_s: float) -> float:
        """Return 0 in silence and 1 in speech, after one more look."""
        self._gaps = (*self._gaps[-2:], lip_gap_mm)
        first, middle, last = self._gaps if len(self._gaps) == 3 else (0, 0, 0)
        turn = max(min(first, last) - middle, middle - max(first, last))
        size = min(max(turn - _NOISE_MM, 0), _ENOUGH_MM)
        self._turns_mm += (size - self._turns_mm) * min(step_s / _MEMORY_S, 1)
        speaks = self._turns_mm > (_GOES_ON_MM if self._quiet_s < _PAUSE_S else _STARTS_MM)
        self._quiet_s = 0.0 if speaks else self._quiet_s + step_s
        return min(max(1 - (self._quiet_s - _PAUSE_S) / _FADE_S, 0.0), 1.0)
