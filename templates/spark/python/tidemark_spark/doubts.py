"""What a file's rows show that may have a second reading."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .errors import CellError, FileError, shown
from .manifest import Source
from .names import fold
from .records import Record
from .times import Times

_FIRST_DOUBTED_YEAR = 50
_LONGEST_LABEL = 64
_DAY_AND_MONTH = re.compile(r"(\D*)(\d\d?)([-/. ])(\d\d?)(?!\d)", re.ASCII)
_is_total = re.compile(
    "totals?|grandtotals?|subtotals?|sum|sumtotal|overalltotal|reporttotals?"
    "|totalgeneral|totalgeral|totaux|soustotal|totale|totalecomplessivo|totaal|eindtotaal|totalt"
    f"|summe|gesamt|gesamtsumme|gesamtergebnis|razem|итого|всего|合计|总计|合計|総計|{fold('합계')}"
).fullmatch


class Doubt(NamedTuple):
    kind: str
    line: int
    message: str


@dataclass
class _Dates:
    """What the cells of one column show of how its dates are written."""

    name: str
    times: Times
    century_is_declared: bool
    shows_declared_order: bool = False
    first_swapped: tuple[int, str] | None = None
    century_line: int = 0

    def weigh(self, line: int, text: str) -> None:
        doubted = not (self.century_is_declared or self.century_line)
        if doubted and self.times.two_digit_year(text) >= _FIRST_DOUBTED_YEAR:
            self.century_line = line
        if self.shows_declared_order or not (match := _DAY_AND_MONTH.match(text)):
            return
        low, high = sorted((int(match[2]), int(match[4])))
        if not 0 < low <= 12 < high:
            return
        as_declared, swapped = self._reads(text), self._reads(match.expand(r"\1\4\3\2") + text[match.end() :])
        self.shows_declared_order = as_declared and not swapped
        if swapped and not as_declared:
            self.first_swapped = self.first_swapped or (line, text)

    def _reads(self, text: str) -> bool:
        try:
            self.times.read(text)
        except CellError:
            return False
        return True


class Doubts:
    def __init__(self, source: Source) -> None:
        csv = source.csv
        self._dates = {
            i: _Dates(c.name, Times(c, csv), bool(csv.century_start))
            for i, c in enumerate(source.columns)
            if c.type in ("date", "timestamp") and (csv.date_order or c.formats)
        }
        self.split_quotes = 0
        """The line of the first accepted row that has them."""
        self.in_header: list[Doubt] = []
        self.unordered_delete: tuple[int, str] | None = None
        """The first delete that takes a default for a sequence_by column, and that column."""
        self.last: Record | None = None

    def weigh_dates(self, line: int, cells: Sequence[str]) -> None:
        """Takes rejected rows too, so that another fault in a row hides nothing."""
        for i, dates in self._dates.items():
            dates.weigh(line, cells[i])

    def check_date_order(self) -> None:
        """Holds a file that seems to be in the other order, since its dates up to the 12th would load as other days."""
        for dates in self._dates.values():
            if dates.first_swapped and not dates.shows_declared_order:
                line, text = dates.first_swapped
                raise FileError(
                    f"{dates.name}: {shown(text)} is a date only with day and month swapped, and no date in the "
                    "column shows the declared order; correct the file, or change csv.date_order or formats",
                    line,
                )

    def __iter__(self) -> Iterator[Doubt]:
        yield from self.in_header
        if self.unordered_delete:
            line, name = self.unordered_delete
            yield Doubt(
                "delete_sequence",
                line,
                f"a delete takes the default of {name}, and so may lose to the row that it should remove; "
                "have the source fill the cell in, or take the column out of sequence_by",
            )
        if self.split_quotes:
            yield Doubt(
                "stray_quote",
                self.split_quotes,
                "a quote inside a cell and one at the end of a later cell are read as text, but may have been "
                "meant to enclose one value; put quotes round the whole cell, or declare csv.quote",
            )
        for dates in self._dates.values():
            if dates.century_line:
                yield Doubt(
                    "century",
                    dates.century_line,
                    f"column {dates.name} has a two-digit year of 50 or more, which is read as 20yy; "
                    "set csv.century_start to say which century is meant",
                )
        if self.last:
            label = next(filter(None, self.last.cells), "")
            if len(label.encode()) <= _LONGEST_LABEL and _is_total(fold(label)):
                yield Doubt(
                    "total_row",
                    self.last.line,
                    "the last row looks like a total, but is read as data; set csv.footer if it is not data",
                )
