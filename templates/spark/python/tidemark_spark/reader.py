"""Reads a CSV file as Tidemark's loader does. It needs no Spark."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from . import separator
from .cells import Reject, Row
from .doubts import Doubt
from .errors import FileError, shown
from .layout import Layout
from .manifest import Source
from .names import Names
from .records import Record, split
from .text import decode
from .widths import SURVEYED_ROWS

_DELIMITERS = ",;\t|"
_HEADER_ROWS = 100
_SEP_LINE = re.compile(r'"?(?i:sep)=([^"\r\n\x80-\U0010ffff])[" ,;\t|]*(?:[\r\n]|\Z)')


class FileReader:
    """Any step may raise FileError, which voids the rows that came before it."""

    def __init__(self, source: Source, path: str, content: bytes) -> None:
        self._source, self._path, self._names = source, path, Names(source.columns)
        self._text, self.notices = decode(content, source.csv.encoding)
        sep = _SEP_LINE.match(self._text)
        declared = (source.csv.delimiter or "") + (sep[1] if sep else "")
        self._delimiters = declared or _DELIMITERS
        self.doubts: list[Doubt] = []
        self._skip = max(source.csv.skip_rows, 1 if sep else 0)

    def rows(self) -> Iterator[Row | Reject]:
        found = self._find_header()
        if found is None:
            return
        delimiter, header = found
        if not any(record.raw.strip(_DELIMITERS + " ") for record in self._records(delimiter)):
            return
        if self._delimiters == _DELIMITERS:
            separator.check(self._names, header, delimiter, self._source.csv.header)
        records = self._records(delimiter)
        if self._source.csv.header:
            layout = self._read_to_header(delimiter, header, records)
        else:
            layout = self._layout(delimiter, Record(0, self._names.wanted, ""))
        self.notices += layout.notices
        layout.survey(first := list(islice(records, SURVEYED_ROWS)))
        for item in map(layout.read, chain(first, records)):
            if isinstance(item, Row) and item.rescued:
                layout.allow_new(item.rescued, item.line)
            yield item
        layout.doubts.check_date_order()
        self.doubts = list(layout.doubts)

    def _records(self, delimiter: str) -> Iterator[Record]:
        records = split(self._text, delimiter, self._source.csv.escape is not None)
        return (record for record in islice(records, self._skip, None) if not record.blank)

    def _layout(self, delimiter: str, header: Record) -> Layout:
        return Layout(self._source, self._names, self._path, delimiter, header)

    def _find_header(self) -> tuple[str, Record] | None:
        """Returns the row that names the most columns; on a tie, the earliest row and delimiter."""
        cursors = [(delimiter, self._records(delimiter)) for delimiter in self._delimiters]
        perfect = len(self._names.wanted) if self._source.csv.header else 1
        best, best_score = None, -1
        for _ in range(_HEADER_ROWS):
            for delimiter, records in cursors:
                if record := next(records, None):
                    score = self._score(record)
                    if score > best_score or (best and score == best_score and self._splits_better(record, best[1])):
                        best, best_score = (delimiter, record), score
            if best_score >= perfect:
                break
        return best

    def _score(self, record: Record) -> int:
        if self._source.csv.header:
            return self._names.count(record.cells)
        count = len(self._names.wanted)
        return _is_sound(record) and len(record.cells) >= count and not any(record.cells[count:])

    def _splits_better(self, record: Record, best: Record) -> bool:
        """Settles a tie between "id;" as one name and as id with an empty cell."""
        unsplit = self._source.csv.header and len(best.cells) == 1 and not self._names.is_exact(best.cells[0])
        return unsplit and record.line == best.line and len(record.cells) > 1 and _is_sound(record)

    def _read_to_header(self, delimiter: str, header: Record, records: Iterator[Record]) -> Layout:
        """Holds the file if a row above the header is data: by that header, or by an earlier and poorer one."""
        header.check()
        if self._names.wanted and not self._names.count(header.cells):
            raise FileError(
                f"none of the first {_HEADER_ROWS} rows names a column, and the first is {shown(header.raw)}; "
                "add aliases, or check csv.header, csv.skip_rows, csv.delimiter and csv.encoding"
            )
        layouts = [self._layout(delimiter, header)]
        for title in records:
            if title.line == header.line:
                break
            if any(_accepts(layout, title) for layout in layouts):
                raise FileError(
                    f"{shown(title.raw)} would be valid data, but stands above the header on line {header.line}; "
                    "set csv.skip_rows if it is a title",
                    title.line,
                )
            if len(title.cells) > 1 and self._names.count(title.cells):
                with suppress(FileError):
                    layouts[1:] = [self._layout(delimiter, title)]
        return layouts[0]


def too_many_rejected(source: Source, rejected: int, rows: int) -> bool:
    # The margin keeps a share that is exactly the limit from being rounded over it.
    return rejected > source.max_rejected * rows * (1 + 1e-12)


def _is_sound(record: Record) -> bool:
    return not (record.text_after_quote or record.fault)


def _accepts(layout: Layout, record: Record) -> bool:
    try:
        return isinstance(layout.read(record), Row)
    except FileError:
        return False
