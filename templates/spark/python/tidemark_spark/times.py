"""Dates and times. Day and month are never guessed."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

from .counts import COUNTS
from .errors import CellError
from .manifest import Column, Csv
from .numbers import Numbers

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_SPACE = "[ \u202f\xa0]"
_MONTH_NAME = (
    "(?P<name>(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?))"
)
_WEEKDAY = "(?i:(?:mon|fri|sun)(?:day)?|tue(?:sday)?|wed(?:nesday)?|thu(?:rsday)?|sat(?:urday)?)"
_HALF_DAY = r"(?P<half>(?i:[ap]m)|[ap]\.m\.)"
_OFFSET = r"(?P<offset>[Zz]|(?i:utc|gmt)?(?P<sign>[-+])(?!\d{3}(?!\d))(?P<oh>\d{1,2}+)(?::?(?P<om>\d\d))?|(?i:utc|gmt))"

_GAP = f"(?:[-/.,]{_SPACE}*|{_SPACE}+)"
_DAY = r"(?P<d>\d{1,2})(?i:st|nd|rd|th)?"
_YEAR = r"(?:(?P<y>\d{4})|(?P<no_century>\d\d))"
_DATES = [
    rf"(?P<y>\d{{4}})(?P<gap>[-/.])(?:(?P<M>\d{{1,2}})|{_MONTH_NAME})(?P=gap)(?P<d>\d{{1,2}})",
    rf"(?P<first>\d{{1,2}})(?P<gap>[-/.])(?P<second>\d{{1,2}})(?P=gap){_YEAR}",
    r"(?P<y>\d{4})(?P<M>\d\d)(?P<d>\d\d)",
    f"{_DAY}{_GAP}?{_MONTH_NAME}{_GAP}?{_YEAR}",
    f"{_MONTH_NAME}{_GAP}{_DAY}{_GAP}{_YEAR}",
]
_TIME_OF_DAY = (
    rf"(?:[Tt]|,?{_SPACE}+)(?=\d{{6}}(?!\d)|\d\d?:\d\d(?!\d))"
    r"(?P<H>\d{1,2}+):?(?P<m>\d\d)(?::?(?P<s>\d\d)(?:[.,](?P<f>\d+))?)?"
    rf"{_SPACE}*{_HALF_DAY}?{_SPACE}*(?:{_OFFSET}(?P<utc_again> UTC)?)?"
)
_BUILT_IN = [re.compile(f"(?:{_WEEKDAY},?{_SPACE}*)?{day}(?:{_TIME_OF_DAY})?", re.ASCII) for day in _DATES]
_is_iso = re.compile(r"\d{4}-\d\d-\d\d(?:[T ](?:[01]\d|2[0-3]):\d\d:\d\d(?:\.\d{1,6})?Z?)?", re.ASCII).fullmatch

_FIELDS = {
    "yyyy": r"(?P<y>\d{4})",
    "uuuu": r"(?P<y>\d{4})",
    "yy": r"(?P<yy>\d\d)",
    **{letter: rf"(?P<{letter.replace('h', 'H')}>\d{{1,2}}+)" for letter in "MdHhms"},
    **{letter * 2: rf"(?P<{letter.replace('h', 'H')}>\d\d)" for letter in "MdHhms"},
    **dict.fromkeys(["MMM", "MMMM"], _MONTH_NAME),
    **dict.fromkeys(["ddd", "dddd", "E"], _WEEKDAY),
    **dict.fromkeys(["a", "tt"], _HALF_DAY),
    **dict.fromkeys("SfF", r"(?P<f>\d++)"),
    **dict.fromkeys("XxZzK", _OFFSET),
    "T": "T",
}

Parts = dict[str, str | None]


class _NoSuchTimeError(CellError):
    pass


class Times:
    """Reads the dates or the timestamps of one column."""

    def __init__(self, column: Column, csv: Csv, delimiter: str = ",") -> None:
        self._dates, self._date_order = column.type == "date", csv.date_order
        self._declared = ", ".join(column.formats)
        self._formats = [_compile(pattern) for pattern in column.formats if pattern not in COUNTS]
        self._counts = [COUNTS[name] for name in column.formats if name in COUNTS]
        self._numbers = Numbers(csv.decimal, delimiter != ",")
        self._short_years = [form for form in self._formats if "yy" in form.groupindex]
        self._century = csv.century_start or 2000
        self._zone = ZoneInfo(csv.timezone) if csv.timezone and csv.timezone != "UTC" else None

    def read(self, text: str) -> date | datetime:
        if self._declared and (readings := self._read_formats(text)):
            if len(readings) > 1:
                raise CellError("is read differently by two formats; keep only one of them in formats")
            return readings.pop()
        if _is_iso(text):
            try:
                return self._resolve(datetime.fromisoformat(text))
            except ValueError:
                pass  # the long way round words the fault
        for form in _BUILT_IN:
            if match := form.fullmatch(text):
                return self._resolve(_moment(self._in_order(match.groupdict())))
        raise self._unknown_form()

    def two_digit_year(self, text: str) -> int:
        """Returns the yy of a cell that a format reads with one, or -1."""
        for form in self._short_years:
            if match := form.fullmatch(text):
                with suppress(CellError):
                    self._resolve(_moment(match.groupdict(), self._century))
                    return int(match["yy"])
        return -1

    def _read_formats(self, text: str) -> set[date | datetime]:
        readings = set()
        for form in self._formats:
            if match := form.fullmatch(text):
                try:
                    readings.add(self._resolve(_moment(match.groupdict(), self._century)))
                except _NoSuchTimeError:
                    continue
        is_count = False
        for places, moment in self._counts:
            if (scaled := self._read_count(text, places)) is not None:
                is_count = True
                with suppress(OverflowError):
                    readings.add(self._resolve(moment(scaled)))
        if is_count and not readings:
            # A count that is out of range, such as 20260403 days, is not a date in another form.
            raise self._unknown_form()
        return readings

    def _read_count(self, text: str, places: int) -> int | None:
        """A number with an exponent is no count: it comes from a spreadsheet that has cut its last digits off."""
        if "e" not in text.lower() and text[-1:].isdigit():
            with suppress(CellError):
                return self._numbers.read_scaled(text, places)
        return None

    def _unknown_form(self) -> CellError:
        if self._declared:
            return CellError(f"is not a date in the formats [{self._declared}]; correct the file, or those formats")
        return CellError("is not a date in a known form; add its pattern to formats, or list it in nulls")

    def _in_order(self, parts: Parts) -> Parts:
        if parts.get("no_century"):
            raise CellError("has a year of two digits; give the column formats, such as M/d/yy, and csv.century_start")
        if "first" not in parts:
            return parts
        if self._date_order is None:
            raise CellError("could swap day and month; set csv: {date_order: dmy} or mdy, or give the column formats")
        day, month = ("first", "second") if self._date_order == "dmy" else ("second", "first")
        return parts | {"d": parts[day], "M": parts[month]}

    def _resolve(self, moment: datetime) -> date | datetime:
        if self._dates:
            if moment.time() != time.min:
                raise CellError("has a time of day; use type: timestamp")
            return moment.date()
        if moment.tzinfo is UTC:
            return moment
        if moment.tzinfo is None:
            if self._zone is None:
                return moment.replace(tzinfo=UTC)
            moment = moment.replace(tzinfo=self._zone)  # of a repeated hour, this is the earlier
            if (moment.utcoffset() or timedelta()) < (moment.replace(fold=1).utcoffset() or timedelta()):
                raise CellError(f"was skipped by a change of the clocks in {self._zone}; correct timezone")
        try:
            return moment.astimezone(UTC)
        except OverflowError:
            raise CellError("is outside the years 1 to 9999 in UTC; list it in nulls if it means no value") from None


def _compile(pattern: str) -> re.Pattern[str]:
    """Turns a pattern such as M/d/yyyy H:mm, which the generator has checked, into a regular expression."""

    def translate(match: re.Match[str]) -> str:
        token = match[0]
        if match["letter"]:
            return _FIELDS.get(token) or _FIELDS[token[0]]
        text = match["quoted"] or ("'" if token == "''" else token)
        return f"{_SPACE}++" if text.strip(" ") == "" else re.escape(text)

    tokens = r"(?P<letter>[A-Za-z])(?P=letter)*|'(?P<quoted>[^']*)'| +|."
    return re.compile(re.sub(tokens, translate, pattern, flags=re.DOTALL), re.ASCII)


def _moment(parts: Parts, century: int = 2000) -> datetime:
    def number(name: str, absent: int = 0) -> int:
        return int(parts.get(name) or absent)

    name = parts.get("name")
    try:
        return datetime(
            number("y", absent=century + (number("yy") - century) % 100),
            _MONTHS.index(name[:3].lower()) + 1 if name else number("M"),
            number("d", absent=1),
            _hour(number("H"), parts.get("half")),
            number("m"),
            number("s"),
            int((parts.get("f") or "")[:6].ljust(6, "0")),
            _offset(parts, number("oh"), number("om")),
        )
    except ValueError:
        raise _NoSuchTimeError("is not on the calendar or clock; check date_order and formats") from None


def _hour(hour: int, half: str | None) -> int:
    if half is None:
        return hour
    afternoon = half[0] in "pP"
    if 1 <= hour <= 12:
        return hour % 12 + 12 * afternoon
    if afternoon != (hour > 12):
        raise ValueError
    return hour


def _offset(parts: Parts, hours: int, minutes: int) -> timezone | None:
    if not parts.get("offset"):
        return None
    if hours > 18 or minutes > 59 or (parts.get("utc_again") and hours + minutes):
        raise ValueError
    return timezone(timedelta(hours=hours, minutes=minutes) * (-1 if parts["sign"] == "-" else 1))
