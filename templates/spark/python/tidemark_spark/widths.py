"""How many cells a file's rows should have, and the rows whose width gives them a second reading."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import pairwise

from .records import Record

SURVEYED_ROWS = 100
_MOST_JOINS = 8
"""Bounds the work on one row. One that needs more is doubted if it has enough neighbours to join."""

CellTest = Callable[[int, str], bool]
"""Reports whether a text is valid at a position."""


class Widths:
    def __init__(self, named: int, header: int, delimiter: str, records: Iterable[Record]) -> None:
        """The header has `header` cells, and its last name is in cell number `named`."""
        self._named, self._header, self._delimiter = named, header, delimiter
        first = [record.cells for record in records]
        counts = Counter(len(cells) for cells in first if len(cells) >= named and not any(cells[named:]))
        self._usual = next((width for width, count in counts.items() if 2 * count > len(first)), 0)
        self._expected = {named, header, self._usual}

    def joins_rows(self, record: Record) -> bool:
        """Between tabs a quote is often plain text, and two of them would swallow the rows between."""
        if self._delimiter != "\t" or '"' not in record.raw:
            return False
        lines = re.findall(r"[^\r\n]+", record.raw)
        return len(lines) > 1 and all(line.count("\t") + 1 in self._expected for line in lines)

    def has_surplus(self, count: int) -> bool:
        """Reports whether a row has more cells than the header or the other rows explain."""
        explained = count == self._usual or (count == self._header and not 0 < self._usual < count)
        return count > self._named and not explained

    def hides_delimiter(self, cells: list[str], tests: list[CellTest]) -> bool:
        """Reports whether surplus empty cells may come from delimiters inside values, as in 2,1,234.50,"""
        count = len(cells)
        if not self.has_surplus(count) or any(cells[self._named :]):
            return False
        neighbours = sum(map(all, pairwise(cells[: self._named])))
        possible = range(1, min(neighbours, count - self._named) + 1)
        joins = {n for n in possible if count - n in self._expected}
        if not joins:
            return False
        return max(joins) > _MOST_JOINS or any(joins & self._valid_joins(cells, max(joins), test) for test in tests)

    def _valid_joins(self, cells: list[str], most: int, is_valid: CellTest) -> set[int]:
        """Returns the numbers of joins that give a valid row. Columns are valid one by one."""
        possible = {0}
        for position in range(self._named):
            following = set()
            for before in possible:
                for after in range(before, most + 1):
                    parts = cells[position + before : position + after + 1]
                    if len(parts) > 1 and not all(parts):
                        break
                    if is_valid(position, self._delimiter.join(parts)):
                        following.add(after)
            possible = following
        return possible
