"""Where one file keeps a source's columns, and so what each of its records is."""

import json
import re
from collections.abc import Iterable
from functools import partial

from .cells import Decoder, Reject, Row
from .doubts import Doubts
from .errors import FileError, shown
from .manifest import Source
from .names import Names
from .records import SPACES, Record
from .widths import CellTest, Widths

_LONGEST_KEY = 64
_MOST_NEW_COLUMNS = 100


def cells_from_path(source: Source, path: str) -> dict[int, str]:
    """Returns the cell of each from_file column that the path has."""
    found = {i: re.search(c.from_file, path, re.ASCII) for i, c in enumerate(source.columns) if c.from_file}
    return {i: cell for i, match in found.items() if match and (cell := (match[1] or "").strip(SPACES))}


class Layout:
    def __init__(self, source: Source, names: Names, path: str, delimiter: str, header: Record) -> None:
        self._source, self._names, self._header = source, names, header.cells
        self._delimiter = delimiter
        self._decoder = Decoder(source, delimiter)
        self._positions = names.match(header.cells, header.line)
        self._constants = cells_from_path(source, path)
        self._width = max((i + 1 for i, name in enumerate(header.cells) if name), default=0)
        self._extras = self._name_extras()
        self._in_order = list(self._positions.items()) == [(i, i) for i in range(len(source.columns))]
        self._all_text = all(source.columns[i].type == "string" for i in self._positions)
        self._nulls = set(source.csv.nulls)
        self._column_at = {position: column for column, position in self._positions.items()}
        self._cell_tests: list[CellTest] = [partial(self._accepts, in_delete=False)]
        if source.delete_column:
            self._cell_tests.append(partial(self._accepts, in_delete=True))
        self._widths: Widths | None = None
        self.doubts = Doubts(source)
        self.notices = self._check_drift(header.line)

    def survey(self, records: Iterable[Record]) -> None:
        """Learns from the rows below the header, and forgets those above it that were tried as data."""
        self._widths = Widths(self._width, len(self._header), self._delimiter, records)
        self.doubts = Doubts(self._source)

    def read(self, record: Record) -> Row | Reject:
        self.doubts.last = record
        if self._widths:
            self._widths.check_quotes(record)
        record.check()
        if problem := self._malformed(record):
            reject = Reject(record.line, None, f"the row {problem}", record.raw.replace("\0", "\ufffd"))
            return self._repeated_header(record, invalid=True) or reject
        if self._all_text and (repeated := self._repeated_header(record, invalid=False)):
            return repeated
        cells = self._arrange(record.cells)
        self.doubts.weigh_dates(record.line, cells)
        item = self._decoder.decode(record.line, cells, record.raw)
        if isinstance(item, Reject):
            return self._repeated_header(record, invalid=True) or item
        if record.split_quotes and not self.doubts.split_quotes:
            self.doubts.split_quotes = record.line
        return item._replace(rescued=self._rescue(record)) if self._extras else item

    def allow_new(self, columns: str, line: int) -> None:
        if self._source.new_columns == "hold":
            raise FileError(f"the manifest lacks {shown(columns)}, and new_columns is hold; declare it", line)

    def _name_extras(self) -> dict[int, str]:
        """Returns the key of each unknown column in a row's rescued values."""
        extras: dict[int, str] = {}
        taken: set[str] = set()
        for position in sorted(set(range(len(self._header))) - set(self._positions.values())):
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
            missing = f"column {column.name} is missing from the {'path' if column.from_file else 'header'}"
            if column.default is None and (column.required or column.name == self._source.delete_column):
                raise FileError(f"{missing}, and has no default{hint}", line)
            notices.append(f"{missing}, and is read as {'NULL' if column.default is None else 'its default'}{hint}")
        if unknown:
            self.allow_new(", ".join(unknown), line)
        return notices

    def _malformed(self, record: Record) -> str | None:
        cells = record.cells
        if "\0" in record.raw:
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
                kept += position not in self._extras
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
        if kept == len(self._positions) and (kept >= 2 or record.cells[: self._width] == self._header[: self._width]):
            return Reject(record.line, None, "the row repeats the header; remove it", record.raw)
        return None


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
