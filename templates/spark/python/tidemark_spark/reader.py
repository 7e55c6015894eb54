"""Finds the delimiter and the header of one text, and reads its rows."""

import re
from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import filterfalse, islice

from . import separator
from .cells import Reject, Row
from .doubts import Doubt
from .errors import FileError, shown
from .footer import Footer
from .layout import Layout
from .manifest import Source
from .names import Names
from .records import Record, split
from .text import decode
from .widths import SURVEYED_ROWS

_DELIMITERS = ",;\t|"
_ANY_DELIMITER = _DELIMITERS + separator.DELIMITER_SIGNS + "\x01\x1f"
_HEADER_ROWS = 100
_SEP_LINE = re.compile(r'"?(?i:sep)=([^"\r\n\x80-\U0010ffff])[" ,;\t|]*(?:[\r\n]|\Z)')


class TextReader:
    """Any step may raise FileError, which voids the rows that came before it."""

    def __init__(self, source: Source, path: str, content: bytes) -> None:
        self._source, self._path, self._names = source, path, Names(source.columns)
        self._text, self.notices = decode(content, source.csv.encoding)
        sep = _SEP_LINE.match(self._text)
        self._declared = [d for d in (source.csv.delimiter, sep and sep[1]) if d and d != source.csv.quote]
        self.doubts: list[Doubt] = []
        self.footers = 0
        self._is_footer = Footer(source, ",").match
        self._skip = max(source.csv.skip_rows, 1 if sep else 0)

    def rows(self) -> Iterator[Row | Reject]:
        found = self._find_header()
        if found and any(record.raw.strip(_DELIMITERS + " ") for record in self._records(found[0])):
            footer = yield from self._read(*found)
        else:
            footer = self._read_empty()
        footer.check()
        self.footers = footer.count

    def _read(self, delimiter: str, header: Record) -> Generator[Row | Reject, None, Footer]:
        self._check_separator(delimiter, header)
        if self._source.csv.header:
            layout, start = self._read_to_header(delimiter, header), header.line + 1
        else:
            delimiter, layout = self._by_position(delimiter, header)
            start = next(self._records(delimiter)).line
        self.notices += layout.notices
        footer = Footer(self._source, delimiter)
        layout.survey(islice((r for r in self._records(delimiter) if r.line >= start), SURVEYED_ROWS), footer)
        for record in self._filled(delimiter):
            if match := footer.match(record):
                layout.check_quotes(record)
                footer.note(record.line, match)
            elif record.line >= start:
                item = layout.read(record)
                if isinstance(item, Row) and item.rescued:
                    layout.allow_new(item.rescued, item.line)
                yield item
        layout.doubts.check_date_order()
        self.doubts = list(layout.doubts)
        return footer

    def _read_empty(self) -> Footer:
        """A text with no rows may have footers, which must still be counted and checked."""
        delimiter = (self._declared or _DELIMITERS)[0]
        footer = Footer(self._source, delimiter)
        for record in self._filled(delimiter):
            if match := footer.match(record):
                footer.note(record.line, match)
        return footer

    def _filled(self, delimiter: str, skip: int = 0) -> Iterator[Record]:
        records = split(self._text, delimiter, self._source.csv)
        return (record for record in islice(records, skip, None) if not record.blank)

    def _records(self, delimiter: str) -> Iterator[Record]:
        """Yields those that may be the header or data."""
        return filterfalse(self._is_footer, self._filled(delimiter, self._skip))

    def _check_separator(self, delimiter: str, row: Record) -> None:
        if not self._declared:
            separator.check(self._names, row, delimiter, self._source.csv.header)

    def _by_position(self, delimiter: str, best: Record) -> tuple[str, Layout]:
        """Lays out a text with no header. If all its rows lack the same last optional columns, so does the layout."""
        names = self._names.implied
        if not self._score(best):
            delimiter, first = self._first_short_row()
            width = len(first.cells)
            optional = not any(self._source.needs(self._source.column(name)) for name in names[width:] if name)
            # With one cell to a row, nothing shows that the delimiter is the right one.
            signs = set(_ANY_DELIMITER if width == 1 and not self._declared else "")
            if optional and all(len(r.cells) == width and signs.isdisjoint(r.raw) for r in self._records(delimiter)):
                names = names[:width]
        return delimiter, self._layout(delimiter, Record(0, names, ""))

    def _first_short_row(self) -> tuple[str, Record]:
        """Returns the delimiter that splits all the first rows most, and the first row."""
        firsts, widths = {}, {}
        for delimiter in self._declared or _DELIMITERS:
            if rows := list(islice(self._records(delimiter), _HEADER_ROWS)):
                counts = [len(row.cells) for row in rows]
                firsts[delimiter], widths[delimiter] = rows[0], (min(counts), max(counts))
        best, *rivals = [delimiter for delimiter in widths if widths[delimiter] == max(widths.values())]
        if rivals and widths[best][0] > 1:
            raise FileError(f"the rows split as well at {shown(best)} as at {shown(rivals[0])}; set csv.delimiter")
        self._check_separator(best, firsts[best])
        return best, firsts[best]

    def _layout(self, delimiter: str, header: Record) -> Layout:
        return Layout(self._source, self._names, self._path, delimiter, header)

    def _find_header(self) -> tuple[str, Record] | None:
        """Returns the row that names the most columns; on a tie, the earliest row and delimiter."""
        cursors = [(delimiter, self._records(delimiter)) for delimiter in self._declared or _DELIMITERS]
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
        count = len(self._names.implied)
        return _is_sound(record) and len(record.cells) >= count and not any(record.cells[count:])

    def _splits_better(self, record: Record, best: Record) -> bool:
        """Settles a tie between "id;" as one name and as id with an empty cell."""
        unsplit = self._source.csv.header and len(best.cells) == 1 and not self._names.is_exact(best.cells[0])
        return unsplit and record.line == best.line and len(record.cells) > 1 and _is_sound(record)

    def _read_to_header(self, delimiter: str, header: Record) -> Layout:
        """Holds the file if a row above the header is data: by that header, or by an earlier and poorer one."""
        header.check(self._source)
        if self._names.wanted and not self._names.count(header.cells):
            raise FileError(
                f"neither {header.excerpt(self._source)} nor another of the first {_HEADER_ROWS} rows names a column; "
                "add aliases, or check csv.header, csv.skip_rows, csv.delimiter, csv.encoding and csv.footer",
                header.line,
            )
        layouts = [self._layout(delimiter, header)]
        for title in self._records(delimiter):
            if title.line == header.line:
                break
            if any(_accepts(layout, title) for layout in layouts):
                raise FileError(
                    f"{title.excerpt(self._source)} would be valid data, but stands above the header on line "
                    f"{header.line}; set csv.skip_rows if it is a title",
                    title.line,
                )
            if len(title.cells) > 1 and self._names.count(title.cells):
                with suppress(FileError):
                    layouts[1:] = [self._layout(delimiter, title)]
        return layouts[0]


def _is_sound(record: Record) -> bool:
    return not (record.text_after_quote or record.fault)


def _accepts(layout: Layout, record: Record) -> bool:
    try:
        return isinstance(layout.read(record), Row)
    except FileError:
        return False
