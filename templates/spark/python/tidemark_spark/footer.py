"""Records that are not data, and the control totals that they give."""

import re
from contextlib import suppress
from decimal import Context, Decimal

from .cells import spells_null
from .errors import CellError, FileError, shown
from .manifest import Column, Source
from .numbers import Numbers
from .records import SPACES, Record

_EXACT = Context(prec=1000)  # more digits than lie between the largest float and the smallest
_FLOAT_TOLERANCE = Decimal("1e-13")
"""The share of the magnitudes by which a float total may be off, since its sender rounded as it added."""
_CURE = "have the file sent again, or correct csv.footer"


class _Total:
    """One control total. A figure may cover the rows since the figure before it, all above it, or the whole file."""

    def __init__(self, column: Column, mark: str | None, delimiter: str) -> None:
        self._name, self._is_float = column.name, column.type == "float"
        scale = 20 if self._is_float else column.scale
        readers = (Numbers(each, delimiter != ",", 38, scale, column.unit) for each in (mark, ".", ","))
        # A figure may use either decimal mark. If one reading agrees, that is no accident.
        self._cell_reader, *self._figure_readers = readers
        self._sum = self._size = self._sum_at_last = Decimal(0)
        self._open: list[tuple[int, str]] = []
        """The figures that only the whole file can bear out."""
        self.last: tuple[int, str] | None = None

    def add(self, text: str) -> None:
        """Adds a cell as its sender did: as written, with no rule or default applied."""
        with suppress(CellError):
            value = _read(self._cell_reader, text)
            self._sum, self._size = _EXACT.add(self._sum, value), _EXACT.add(self._size, value.copy_abs())

    def note(self, line: int, figure: str) -> None:
        if not self._agrees(figure, _EXACT.subtract(self._sum, self._sum_at_last), self._sum):
            self._open.append((line, figure))
        self.last, self._sum_at_last = (line, figure), self._sum

    def check(self) -> None:
        found = f"the data rows come to {self._sum:f}"
        if self.last and not self._open and self._sum != self._sum_at_last:
            raise FileError(f"rows follow the last footer that gives {self._name}, and {found}; {_CURE}", self.last[0])
        for line, figure in self._open:
            if not self._agrees(figure, self._sum):
                raise FileError(f"the footer gives {self._name} as {shown(figure)}, but {found}; {_CURE}", line)

    def _agrees(self, figure: str, *sums: Decimal) -> bool:
        allowed = self._size * _FLOAT_TOLERANCE if self._is_float else 0
        for reader in self._figure_readers:
            with suppress(CellError):
                if any(_EXACT.subtract(_read(reader, figure), total).copy_abs() <= allowed for total in sums):
                    return True
        return False


class Footer:
    """Follows one text. It must see the rows and the footers in their order."""

    def __init__(self, source: Source, delimiter: str) -> None:
        self._csv, self._pattern = source.csv, source.csv.footer and re.compile(source.csv.footer, re.ASCII)
        self._totals: dict[str, _Total] = {}
        for _, name, _ in source.csv.totals:
            column = Column(name, "int") if name == "rows" else source.column(name)
            self._totals[name] = _Total(column, source.csv.decimal, delimiter)
        self._summed = [(i, c.name) for i, c in enumerate(source.columns) if c.name in self._totals.keys() - {"rows"}]
        self.count = 0

    def match(self, record: Record) -> re.Match[str] | None:
        """One whose quotes may have swallowed rows is no footer, so that it holds the file as any record would."""
        return self._pattern.search(record.raw) if self._pattern and not record.fault else None

    def note(self, line: int, match: re.Match[str]) -> None:
        self.count += 1
        for group, name, _ in self._csv.totals:
            if match[group] is not None:
                self._totals[name].note(line, match[group].strip(SPACES).strip("\"'").strip(SPACES))

    def count_row(self) -> None:
        if "rows" in self._totals:
            self._totals["rows"].add("1")

    def add(self, cells: list[str]) -> None:
        """Takes the cells of a row, valid or not, in the manifest's order."""
        for column, name in self._summed:
            self._totals[name].add(cells[column])

    def check(self) -> None:
        """Holds a file that its footers do not show to be complete."""
        any_given = any(total.last for total in self._totals.values())
        for _, name, need in self._csv.totals:
            if not self._totals[name].last and (need == "needed" or not any_given):
                raise FileError(f"no footer gives the control total {name}, so it may be cut off; {_CURE}")
            self._totals[name].check()


def _read(numbers: Numbers, text: str) -> Decimal:
    if not text or spells_null(text):
        return Decimal(0)
    try:
        return numbers.read_decimal(text)
    except CellError:
        return Decimal(repr(numbers.read_float(text)))
