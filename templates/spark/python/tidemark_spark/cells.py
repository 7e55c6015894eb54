"""A record's cells to a typed row that obeys the manifest's rules, or to a reject."""

import re
import uuid
from collections.abc import Callable, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from .errors import CellError, shown
from .manifest import Column, Csv, Source
from .numbers import Numbers
from .times import Times

_TRUE, _FALSE = ["true", "t", "yes", "y", "1"], ["false", "f", "no", "n", "0"]
_is_uuid = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}").fullmatch
_is_bare_uuid = re.compile(r"[0-9a-fA-F]{32}").fullmatch
# Excel saves a number of twelve or more digits cut to six, which would merge keys.
_is_shortened = re.compile(r"-?[1-9](?:[.,][0-9]{1,5})?E\+1[1-8]").fullmatch

# A key must fit the narrowest index among Tidemark's targets, so that all of them accept the same rows.
_INDEX_BYTES = 900
_BYTES_IN_INDEX = {"string": 0, "int": 8, "decimal": 17, "float": 8, "bool": 1, "date": 3, "timestamp": 8, "uuid": 16}


class Row(NamedTuple):
    line: int
    values: list[Any]
    is_delete: bool = False
    rescued: str | None = None
    """JSON of its values in columns that the manifest lacks."""


class Reject(NamedTuple):
    line: int
    column: str | None
    reason: str
    raw: str


class Decoder:
    """Decodes the records of one file. Its delimiter decides whether 1.500 may mean 1500.

    Canonical cells are spelled as export spells them, unless they come from the path.
    """

    def __init__(self, source: Source, delimiter: str, canonical: bool = False) -> None:
        self._source = source
        self._readers = [
            _CellReader(c, _canonical_parser(c) if canonical and not c.from_file else _parser(c, source.csv, delimiter))
            for c in source.columns
        ]
        for column, reader in zip(source.columns, self._readers, strict=True):
            reader.is_int_key = column.type == "int" and column.name in source.key
            if source.delete_column and column.name in source.sequence_by:
                # A default would rank a delete below the rows that it should remove.
                reader.if_empty = "have the source fill it in, or take the column out of sequence_by"
        self._reads = [reader.read for reader in self._readers]
        identity = {*source.key, *source.sequence_by}
        self._key_texts = [i for i, c in enumerate(source.columns) if c.name in identity and c.type == "string"]
        self._key_units = (_INDEX_BYTES - sum(_BYTES_IN_INDEX[source.column(name).type] for name in identity)) // 2
        names = [column.name for column in source.columns]
        self._delete_at = names.index(source.delete_column) if source.delete_column else None
        self._delete_values = [_setting(source.column(source.delete_column or ""), v) for v in source.delete_values]
        self._delete_reads = [
            r.read
            if name in identity or name == source.delete_column
            else r.peek
            if name == source.watermark
            else _null
            for name, r in zip(names, self._readers, strict=True)
        ]

    def decode(self, line: int, cells: Sequence[str], raw: str) -> Row | Reject:
        at = self._delete_at
        is_delete = at is not None and self._deletes(self._readers[at].peek(cells[at]))
        values: list[Any] = []
        try:
            for read, text in zip(self._delete_reads if is_delete else self._reads, cells, strict=True):
                values.append(read(text))
        except CellError as error:
            return self._reject(line, cells, raw, len(values), str(error))
        if self._key_texts and sum(len(values[i].encode("utf-16-le")) for i in self._key_texts) > 2 * self._key_units:
            longest = max(self._key_texts, key=lambda i: len(values[i].encode()))
            return self._reject(line, cells, raw, longest, f"is too long: a key takes {self._key_units} UTF-16 units")
        return Row(line, values, is_delete)

    def accepts(self, column: int, text: str, in_delete: bool) -> bool:
        """Reports whether one cell would be valid in a row, or in a delete."""
        read = (self._delete_reads if in_delete else self._reads)[column]
        try:
            value = read(text)
        except CellError:
            return False
        return not in_delete or column != self._delete_at or self._deletes(value)

    def _deletes(self, value: Any) -> bool:
        return value is not None if self._source.delete_not_null else value in self._delete_values

    def _reject(self, line: int, cells: Sequence[str], raw: str, at: int, problem: str) -> Reject:
        subject = shown(cells[at]) if cells[at] else "the cell"
        return Reject(line, self._source.columns[at].name, f"{subject} {problem}", raw)


class _CellReader:
    def __init__(self, column: Column, parse: Callable[[str], Any]) -> None:
        self._parse = parse
        self.is_int_key = False
        self.if_empty = "give the column a default"
        self._required, self._typed = column.required, column.type != "string"
        self._default = None if column.default is None else _setting(column, column.default)
        self._rules = _rules(column)

    def read(self, text: str) -> Any:
        if not text or (self._typed and len(text) <= 4 and spells_null(text)):
            if self._required and self._default is None:
                raise CellError(f"is empty, but required; {self.if_empty}")
            return self._default
        value = self._parse(text)
        if self.is_int_key and "E" in text and _is_shortened(text):
            raise CellError("is shortened by a spreadsheet; save the file again with the column formatted as text")
        for obeys, problem in self._rules:
            if not obeys(value):
                raise CellError(problem)
        return value

    def peek(self, text: str) -> Any:
        """Reads without the rules, and gives None for what cannot be read."""
        try:
            return self._default if not text or (self._typed and spells_null(text)) else self._parse(text)
        except CellError:
            return None


def spell(value: Any) -> str:
    """Spells a value as "tidemark export" does."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):
        return value.replace(tzinfo=None).isoformat(timespec="microseconds").rstrip("0").rstrip(".") + "Z"
    if isinstance(value, Decimal):
        return f"{value if value else abs(value):f}"
    if isinstance(value, float):
        digits = Decimal(repr(value)).normalize()
        return f"{digits:f}" if value == 0 or 1e-6 <= abs(value) < 1e21 else f"{digits:e}"
    return str(value)


def _parser(column: Column, csv: Csv, delimiter: str) -> Callable[[str], Any]:
    if column.type in ("date", "timestamp"):
        return Times(column, csv, delimiter).read
    point_may_group = column.type == "int" or delimiter != ","
    numbers = Numbers(csv.decimal, point_may_group, column.precision, column.scale, column.unit)
    parsers: dict[str, Callable[[str], Any]] = {
        "string": _read_text,
        "int": numbers.read_int,
        "decimal": numbers.read_decimal,
        "float": numbers.read_float,
        "bool": _bool_parser(column),
        "uuid": _read_uuid,
    }
    return parsers[column.type]


def _canonical_parser(column: Column) -> Callable[[str], Any]:
    return _parser(Column("", column.type, column.precision, column.scale), Csv(decimal="."), ",")


def _setting(column: Column, text: str) -> Any:
    """Reads a value from the manifest, whatever the source's files look like."""
    return _canonical_parser(column)(text)


def _rules(column: Column) -> list[tuple[Callable[[Any], object], str]]:
    rules: list[tuple[Callable[[Any], object], str]] = []
    text: Callable[[Any], str] = str if column.type == "string" else spell
    if column.min is not None:
        least = _setting(column, column.min)
        rules.append((lambda value: value >= least, f"is below min {column.min}"))
    if column.max is not None:
        most = _setting(column, column.max)
        rules.append((lambda value: value <= most, f"is above max {column.max}"))
    if shortest := column.min_length:
        rules.append((lambda value: len(text(value)) >= shortest, f"is shorter than min_length {shortest}"))
    if longest := column.max_length:
        rules.append((lambda value: len(text(value)) <= longest, f"is longer than max_length {longest}"))
    if column.enum:
        allowed = {_setting(column, value) for value in column.enum}
        rules.append((lambda value: value in allowed, f"is not in enum {shown(', '.join(column.enum))}"))
    if column.pattern is not None:
        pattern = re.compile(column.pattern, re.ASCII)
        rules.append((lambda value: pattern.fullmatch(text(value)), f"is not matched by pattern {column.pattern}"))
    return rules


def spells_null(text: str) -> bool:
    return text == r"\N" or text.lower() == "null"


def _null(_: str) -> None:
    return None


def _read_text(text: str) -> str:
    if "\0" in text:
        raise CellError("has a NUL byte; remove it")
    return text


def _bool_parser(column: Column) -> Callable[[str], bool]:
    """A declared word outranks a built-in one of the other value."""
    built_in = dict.fromkeys([] if column.true_values else _TRUE, True)
    built_in |= dict.fromkeys([] if column.false_values else _FALSE, False)
    declared = {_any_case(word): False for word in column.false_values}
    declared |= {_any_case(word): True for word in column.true_values}
    problem = f"is not one of {shown(', '.join([*column.true_values, *column.false_values, *built_in]))}"

    def read(text: str) -> bool:
        value = built_in.get(text.lower())
        if declared:
            value = declared.get(_any_case(text), value)
        if value is None:
            raise CellError(f"{problem}; list it in true_values or false_values")
        return value

    return read


def _any_case(text: str) -> str:
    """Folds each letter to one letter, as Tidemark's loader does, so ß is not ss."""
    return "".join(folded if len(folded := c.casefold()) == 1 else c.lower() for c in text)


def _read_uuid(text: str) -> str:
    if _is_uuid(text):
        return text.lower()
    if _is_bare_uuid(text) or (text[0] + text[-1] == "{}" and _is_uuid(text[1:-1])):
        return str(uuid.UUID(text))
    raise CellError("is not a UUID; list it in nulls if it means no value, or use type: string")
