"""Text to records, each with the line at which it starts.

Spark's CSV reader has no line numbers, and Python's joins text after a closing
quote to the cell, so neither is used.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from .errors import FileError, shown
from .manifest import Csv, Source

SPACES = " \t\n\v\f\r\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200C)))

_LINE_END = re.compile(r"\r\n?|\n")
_NO_QUOTE = "\ud800"  # no decoded text holds half a surrogate pair


class Record(NamedTuple):
    line: int
    cells: list[str]
    """Unquoted and trimmed. One NUL, as bcp writes empty text, is an empty cell."""
    raw: str
    text_after_quote: bool = False
    fault: str | None = None
    """Why it is unclear where the record ends."""
    split_quotes: bool = False
    """Whether an unquoted cell has a quote, and a later one ends in a quote."""

    @property
    def blank(self) -> bool:
        return not (any(self.cells) or self.text_after_quote or self.fault)

    def excerpt(self, source: Source) -> str:
        """Shows the record in a message, unless it may hold values that are to be stored nowhere."""
        return "the record" if source.new_columns == "ignore" else shown(self.raw)

    def check(self, source: Source) -> None:
        if self.fault:
            raise FileError(f"a quote in {self.excerpt(source)} {self.fault}; check csv.quote and escape", self.line)


def split(text: str, delimiter: str, csv: Csv) -> Iterator[Record]:
    """Yields every record, blank ones too."""
    records = _split(text, delimiter, csv)
    if "\0" not in text:
        return records
    return (record._replace(cells=["" if cell == "\0" else cell for cell in record.cells]) for record in records)


def raw_cells(record: Record, delimiter: str, csv: Csv) -> list[str]:
    """Returns the cells of a record that has no fault, as they are written."""
    matches = islice(_cell_pattern(delimiter, csv).finditer(record.raw), len(record.cells))
    return [record.raw[match.start() : match.end(2)] for match in matches]


def _cell_pattern(delimiter: str, csv: Csv) -> re.Pattern[str]:
    """Its groups are what stands in quotes, the rest, and the delimiter. A quote opens a cell only at its start."""
    mark, q = re.escape(delimiter), _quote(csv)
    quoted = rf"(?:[^{q}\\]++|\\.|{q}{q})*+" if csv.escape else f"(?:[^{q}]++|{q}{q})*+"
    rest = rf"[^\r\n{mark}]*+" if len(delimiter) == 1 else rf"(?:(?!{mark})[^\r\n])*+"
    padding = f"(?:(?!{mark})[ \t\ufeff])*+"
    return re.compile(rf"{padding}(?:{q}({quoted}){q}|(?!{q}))({rest})(?:({mark})|\r\n?|\n|\Z)", re.DOTALL)


def _quote(csv: Csv) -> str:
    return _NO_QUOTE if csv.quote == "none" else csv.quote or '"'


def _split(text: str, delimiter: str, csv: Csv) -> Iterator[Record]:
    q, cell = _quote(csv), _cell_pattern(delimiter, csv)
    unquoted_line = re.compile(rf"([^{q}\r\n]*+)(?:\r\n?|\n|\Z)")
    escape = re.compile(rf"{q}({q})|\\([{q}\\])" if csv.escape else f"{q}({q})()")
    start, line = 0, 1
    while start < len(text):
        if match := unquoted_line.match(text, start):
            raw = match[1]
            yield Record(line, [part.strip(SPACES) for part in raw.split(delimiter)], raw)
            start, line = match.end(), line + 1
            continue
        cells, text_after_quote, end = [], False, start
        opened = split_quotes = False
        while match := cell.match(text, end):
            content, rest, end = match[1], match[2].strip(SPACES), match.end()
            if content is not None:
                text_after_quote = text_after_quote or bool(rest)
                rest = (escape.sub(r"\1\2", content) if q in content or "\\" in content else content).strip(SPACES)
            else:
                split_quotes = split_quotes or (opened and rest.endswith('"'))
                opened = opened or '"' in rest
            cells.append(rest)
            if match[3] is None:
                break
        else:
            yield Record(line, [*cells, ""], text[start : start + 128], fault="is never closed")
            return
        raw = text[start : match.end(2)]
        breaks = len(_LINE_END.findall(raw))
        fault = "is closed on a later line, with text after it" if text_after_quote and breaks else None
        yield Record(line, cells, raw, text_after_quote, fault, split_quotes)
        start, line = end, line + 1 + breaks
