"""Where one file keeps a source's columns, and so what each of its records is."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import partial

from .cells import Decoder, Reject, Row, spells_null
from .doubts import Doubt, Doubts
from .errors import FileError, shown
from .footer import Footer
from .manifest import Source
from .names import Names
from .records import SPACES, Record, raw_cells
from .widths import CellTest, Widths

_REPEATS_HEADER = "the row repeats the header; remove it"
_LONGEST_KEY = 64
_MOST_NEW_COLUMNS = 100


def constant_cells(source: Source, path: str) -> dict[int, str]:
    """Returns the cells that no record holds. A line or an occurrence is 1 until the row's own is known."""
    found = {i: re.search(c.from_file, path, re.ASCII) for i, c in enumerate(source.columns) if c.from_file}
    cells = {i: cell for i, match in found.items() if match and (cell := (match[1] or "").strip(SPACES))}
    return cells | {i: path if c.origin == "file" else "1" for i, c in enumerate(source.columns) if c.origin}


class Layout:
    def __init__(self, source: Source, names: Names, path: str, delimiter: str, header: Record) -> None:
        self._source, self._names, self._delimiter = source, names, delimiter
        self._header, self._header_line = [name.replace("\0", "\ufffd") for name in header.cells], header.line
        self._decoder = Decoder(source, delimiter)
        self._positions = names.match(self._header, header.line)
        self._constants = constant_cells(source, path)
        self._line_columns = [i for i, column in enumerate(source.columns) if column.origin == "line"]
        known = set(self._positions.values())
        self._width = max((i + 1 for i, name in enumerate(header.cells) if name or i in known), default=0)
        self._unknown = [position for position in range(len(header.cells)) if position not in known]
        self._ignores = source.new_columns == "ignore"
        self._extras = {} if self._ignores else self._name_extras()
        self._defaulted_sequence = [
            i
            for i, column in enumerate(source.columns)
            if source.delete_column and column.name in source.sequence_by and column.default is not None
        ]
        self._in_order = list(self._positions.items()) == [(i, i) for i in range(len(source.columns))]
        self._all_text = all(source.columns[i].type == "string" for i in self._positions)
        self._nulls = set(source.csv.nulls)
        self._column_at = {position: column for column, position in self._positions.items()}
        self._cell_tests: list[CellTest] = [partial(self._accepts, in_delete=False)]
        if source.delete_column:
            self._cell_tests.append(partial(self._accepts, in_delete=True))
        self._widths: Widths | None = None
        self._footer: Footer | None = None
        self.doubts = Doubts(source)
        self.notices = self._check_drift(header.line)

    def survey(self, records: Iterable[Record], footer: Footer) -> None:
        """Learns from the rows below the header, and forgets those above it that were tried as data."""
        self._widths = Widths(self._width, len(self._header), self._delimiter, records)
        self._footer = footer if self._source.csv.totals else None
        self.doubts = Doubts(self._source)
        self.doubts.in_header = list(self._doubt_positions())

    def check_quotes(self, record: Record) -> None:
        """Holds the file if it is unclear where a record ends."""
        if self._widths and not self._source.csv.quote and self._widths.joins_rows(record):
            raise FileError(
                f"a quote in {record.excerpt(self._source)} runs over lines that each have the header's number of "
                "cells, so rows may have run together; set csv.quote: none if quotes are text, or '\"' if this is "
                "one row",
                record.line,
            )
        record.check(self._source)

    def read(self, record: Record) -> Row | Reject:
        if not self._source.csv.footer:
            self.doubts.last = record
        self.check_quotes(record)
        item = self._read(record)
        if self._footer and not (isinstance(item, Reject) and item.reason == _REPEATS_HEADER):
            self._footer.count_row()
        if isinstance(item, Row):
            return item
        item = self._without_ignored(item, record) if self._ignores else item
        return item._replace(raw=item.raw.replace("\0", "\ufffd"))

    def _read(self, record: Record) -> Row | Reject:
        if problem := self._malformed(record):
            reject = Reject(record.line, None, f"the row {problem}", record.raw)
            return self._repeated_header(record, invalid=True) or reject
        if self._all_text and (repeated := self._repeated_header(record, invalid=False)):
            return repeated
        cells = self._arrange(record.cells)
        for column in self._line_columns:
            cells[column] = str(record.line)
        self.doubts.weigh_dates(record.line, cells)
        if self._footer:
            self._footer.add(cells)
        item = self._decoder.decode(record.line, cells, record.raw)
        if isinstance(item, Reject):
            return self._repeated_header(record, invalid=True) or item
        if item.is_delete:
            self._weigh_delete(record.line, cells)
        if record.split_quotes and not (self.doubts.split_quotes or self._source.csv.quote):
            self.doubts.split_quotes = record.line
        return item._replace(rescued=self._rescue(record)) if self._extras else item

    def _weigh_delete(self, line: int, cells: list[str]) -> None:
        for i in self._defaulted_sequence:
            column = self._source.columns[i]
            if not cells[i] or (column.type != "string" and spells_null(cells[i])):
                self.doubts.unordered_delete = self.doubts.unordered_delete or (line, column.name)

    def _doubt_positions(self) -> Iterator[Doubt]:
        """Finds the positions that nothing in the header bears out, as when the columns have shifted."""
        for i, position in self._positions.items():
            column, name = self._source.columns[i], self._header[position]
            if column.position and name and not self._names.fits(name, i) and self._header.count(name) == 1:
                yield Doubt(
                    "position",
                    self._header_line,
                    f"column {column.name} is read from cell {column.position}, whose header {shown(name)} is "
                    "neither its name nor repeated; check position, or add the header to its aliases",
                )

    def _without_ignored(self, reject: Reject, record: Record) -> Reject:
        """Empties the ignored cells in a reject's text. If they may lie anywhere in it, none of it is kept."""
        count, spans_lines = len(record.cells), "\n" in record.raw or "\r" in record.raw
        shifted = self._unknown and (count < self._width or spans_lines)
        if shifted or record.text_after_quote or (self._widths and self._widths.has_surplus(count)):
            reason = "the cell is not valid" if reject.column else reject.reason
            return reject._replace(reason=f"{reason}; the row's text is not kept, since new_columns is ignore", raw="")
        cells = enumerate(raw_cells(record, self._delimiter, self._source.csv))
        return reject._replace(raw=self._delimiter.join(text if at in self._column_at else "" for at, text in cells))

    def allow_new(self, columns: str, line: int) -> None:
        if self._source.new_columns == "hold":
            raise FileError(f"the manifest lacks {shown(columns)}, and new_columns is hold; declare it", line)

    def _name_extras(self) -> dict[int, str]:
        """Returns the key of each unknown column in a row's rescued values."""
        extras: dict[int, str] = {}
        taken: set[str] = set()
        for position in self._unknown:
            name = self._header[position] or f"column {position + 1}"
            while name in taken:
                name += f" ({position + 1})"
            extras[position] = name
            taken.add(name)
        return {position: _short_key(name, position + 1, taken) for position, name in extras.items()}

    def _check_drift(self, line: int) -> list[str]:
        unknown = [self._header[position] for position in self._extras if self._header[position]]
        listed = [shown(name) for name in unknown[:_MOST_NEW_COLUMNS]]
        notices = [f"new column {name} is not in the manifest; it is kept in the history" for name in listed]
        if unlisted := len(unknown) - len(listed):
            notices.append(f"the manifest lacks {unlisted} more of the columns; they are kept in the history")
        hint = f"; if it is now one of {', '.join(listed)}, add that to its aliases" if unknown else ""
        for i, column in enumerate(self._source.columns):
            if i in self._positions or i in self._constants:
                continue
            where = "path" if column.from_file else "header" if self._source.csv.header else "rows"
            missing = f"column {column.name} is missing from the {where}"
            if self._source.missing_columns == "hold":
                raise FileError(f"{missing}, and missing_columns is hold{hint}", line)
            if self._source.needs(column):
                raise FileError(f"{missing}, and has no default{hint}", line)
            notices.append(f"{missing}, and is read as {'NULL' if column.default is None else 'its default'}{hint}")
        if unknown:
            self.allow_new(", ".join(unknown), line)
        return notices

    def _malformed(self, record: Record) -> str | None:
        cells = record.cells
        if "\0" in record.raw and any("\0" in cell for cell in cells):
            return "has a NUL byte; remove it, or set csv.encoding if this is UTF-16"
        if record.text_after_quote:
            return "has text after a closing quote; quote the whole cell, and double the quotes inside it"
        if len(cells) < self._width:
            return f"has {len(cells)} of {self._width} cells; add the missing ones, or check csv.delimiter"
        if len(cells) > len(self._header) and any(cells[self._width :]):
            return f"has more than {self._width} cells; put quotes round a cell that contains the delimiter"
        if self._widths and self._widths.hides_delimiter(cells, self._cell_tests):
            return (
                f"has {len(cells)} cells for {self._width} columns, and is also valid if a value contains the "
                "delimiter; put quotes round that value, or remove the empty cells at the end"
            )
        return None

    def _accepts(self, position: int, text: str, in_delete: bool) -> bool:
        column = self._column_at.get(position)
        return column is None or self._decoder.accepts(column, "" if text in self._nulls else text, in_delete)

    def _arrange(self, cells: list[str]) -> list[str]:
        count = len(self._source.columns)
        if self._nulls:
            cells = ["" if cell in self._nulls else cell for cell in cells]
        if self._in_order:
            return cells[:count]
        at = self._positions
        return [cells[at[i]] if i in at else self._constants.get(i, "") for i in range(count)]

    def _rescue(self, record: Record) -> str | None:
        cells = record.cells
        values = {self._extras[at]: text for at, text in enumerate(cells) if text and at in self._extras}
        return json.dumps(values, ensure_ascii=False, separators=(",", ":")) if values else None

    def _repeated_header(self, record: Record, invalid: bool) -> Reject | None:
        """Files joined end to end repeat the header. In another order, the rows below it would be misread."""
        named = self._names.look_up(record.cells)
        kept = moved = strangers = 0
        for position, (text, column) in enumerate(zip(record.cells, named, strict=True)):
            if position < len(self._header) and text == self._header[position]:
                kept += position in self._column_at
            elif column is not None and self._positions.get(column) == position:
                kept += 1
            elif column is not None or (text and text in self._header):
                moved += 1
            elif text:
                strangers += 1
        if moved and kept + moved >= 2:
            lacking = [self._source.columns[i] for i in self._positions if i not in named]
            if not strangers or not any(column.required or not invalid for column in lacking):
                raise FileError("the header is repeated in another order; split the file there", record.line)
        if invalid and strangers and kept < len(self._positions) and self._names_typed_key(named):
            raise FileError("the header is repeated with other columns; split the file there", record.line)
        if kept == len(self._positions) and (kept >= 2 or record.cells[: self._width] == self._header[: self._width]):
            return Reject(record.line, None, _REPEATS_HEADER, record.raw)
        return None

    def _names_typed_key(self, named: list[int | None]) -> bool:
        """Only a header has a key column's name in its cell, unless that column is text."""
        columns = self._source.columns
        return any(
            columns[i].name in self._source.key and columns[i].type != "string" and named[at : at + 1] == [i]
            for i, at in self._positions.items()
        )


def _short_key(name: str, place: int, taken: set[str]) -> str:
    """Every row repeats its keys, so a long name gives way to its start and its place."""
    if _json_bytes(name) <= _LONGEST_KEY:
        return name
    start = name[:_LONGEST_KEY]
    while _json_bytes(start + "… (16384)") > _LONGEST_KEY:
        start = start[:-1]
    key, attempt = f"{start}… ({place})", 1
    while key in taken:
        attempt += 1
        key = f"{start}… ({place}.{attempt})"
    taken.add(key)
    return key


def _json_bytes(text: str) -> int:
    """Counts as Tidemark's loader does, which has no short escape for a control character but the line feed."""
    return len(text.encode()) + sum(1 if c in '"\\\n' else 5 if c < " " else 0 for c in text)
