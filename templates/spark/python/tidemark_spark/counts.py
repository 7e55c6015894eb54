"""Times that are written as a number of units since some day."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

_DAY = 10**11
_FALSE_LEAP_DAY = 60
"""Excel counts a 29 February 1900, which never was."""


def _since_epoch(microseconds: int) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=microseconds)


def _since_excel_epoch(scaled: int) -> datetime:
    """Reads days of the 1900 date system, as a local time."""
    days, fraction = divmod(scaled, _DAY)
    if days < 1 or days == _FALSE_LEAP_DAY:
        raise OverflowError
    # A third of a day has no exact decimal, so this rounds to Excel's own precision.
    milliseconds = (fraction * 86_400_000 + _DAY // 2) // _DAY
    start = datetime.fromisoformat("1899-12-31" if days < _FALSE_LEAP_DAY else "1899-12-30")
    return start + timedelta(days=days, milliseconds=milliseconds)


COUNTS: dict[str, tuple[int, Callable[[int], datetime]]] = {
    "epoch_seconds": (6, _since_epoch),
    "epoch_millis": (3, _since_epoch),
    "excel_serial": (11, _since_excel_epoch),
}
"""For each format, how many decimal places matter, and what makes a time of the number with its point moved so far.

That raises OverflowError if there is no such time.
"""
