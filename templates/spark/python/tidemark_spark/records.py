"""Text to records, each with the line at which it starts.

Spark's CSV reader has no line numbers, and Python's joins text after a closing
quote to the cell, so neither is used.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .errors import FileError, shown

SPACES = " \t\n\v\f\r\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200C)))

_LINE_END = re.compile(r"\r\n?|\n")
_UNQUOTED_LINE = re.compile(r'([^"\r\n]*+)(?:\r\n?|\n|\Z)')


class Record(NamedTuple):
    line: int
    cells: list[str]
    """Unquoted and trimmed."""
    raw: str
    text_after_quote: bool = False
    fault: str | None = None
    """Why it is unclear where the record ends."""
    split_quotes: bool = False
    """Whether an unquoted cell has a quote, and a later one ends in a quote."""

    @property
    def blank(self) -> bool:
        return not (any(self.cells) or self.text_after_quote or self.fault)

    def check(self) -> None:
        if self.fault:
            raise FileError(f"a quote in {shown(self.raw)} {self.fault}; check the quotes and csv.escape", self.line)


def split(text: str, delimiter: str, backslash: bool) -> Iterator[Record]:
    """Yields every record, blank ones too. A quote opens a cell only at its start, padding aside."""
    padding = " \t\ufeff".replace(delimiter, "")
    quoted = r'(?:[^"\\]++|\\.|"")*+' if backslash else r'(?:[^"]++|"")*+'
    mark = re.escape(delimiter)
    cell = re.compile(rf'[{padding}]*+(?:"({quoted})"|(?!"))([^\r\n{mark}]*+)(?:({mark})|\r\n?|\n|\Z)', re.DOTALL)
    escape = re.compile(r'"(")|\\(["\\])' if backslash else '"(")()')
    start, line = 0, 1
    while start < len(text):
        if match := _UNQUOTED_LINE.match(text, start):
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
                rest = (escape.sub(r"\1\2", content) if '"' in content or "\\" in content else content).strip(SPACES)
            else:
                split_quotes = split_quotes or (opened and rest.endswith('"'))
                opened = opened or '"' in rest
            cells.append(rest)
            if match[3] is None:
                break
        else:
            yield Record(line, cells, text[start : start + 128], fault="is never closed")
            return
        raw = text[start : match.end(2)]
        breaks = len(_LINE_END.findall(raw))
        fault = "is closed on a later line, with text after it" if text_after_quote and breaks else None
        yield Record(line, cells, raw, text_after_quote, fault, split_quotes)
        start, line = end, line + 1 + breaks
