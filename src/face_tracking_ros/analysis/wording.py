"""Numbers and findings as people read them, for the terminal and the pages alike."""

from collections.abc import Mapping, Sequence


def counted(number: int, one: str, many: str = "") -> str:
    """Return `1 frame` or `1,200 frames`."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def clock(seconds: float, decimals: int = 0) -> str:
    """Return a place in a recording, as `1:05` or `2:01:05`."""
    minutes, rest = divmod(round(seconds, decimals), 60)
    hours, minutes = divmod(int(minutes), 60)
    front = f"{hours}:{minutes:02d}" if hours else f"{minutes}"
    return f"{front}:{rest:0{2 + decimals + bool(decimals)}.{decimals}f}"


def duration(seconds: float) -> str:
    """Return a length of time, as `4.2 s` or `3 min 20 s`."""
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def percent(part: float, whole: float) -> str:
    """Return a share that reads 0% only for none, and 100% only for all."""
    share = 100 * part / whole if whole else 0
    return "<1%" if 0 < share <= 0.5 else ">99%" if 99.5 <= share < 100 else f"{share:.0f}%"


def warnings_about(notes: Sequence[str], skipped: Mapping[str, int]) -> list[str]:
    """Return a line for each thing that went wrong without ending the analysis."""
    return [*notes, *(f"{counted(n, 'frame')} skipped: {cause}" for cause, n in skipped.items())]
