"""Reads a file, or each member of a zip, as Tidemark's loader does. It needs no Spark."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from .cells import Reject, Row
from .container import unpack
from .doubts import Doubt
from .errors import FileError
from .manifest import Source
from .order import Order
from .reader import TextReader

_MOST_KEYS = 10_000_000


class Scan:
    """Any step may raise FileError, which voids the rows that came before it."""

    def __init__(self, source: Source, path: str, content: bytes) -> None:
        self._source, self._path, self._container = source, path, unpack(content)
        order = Order(source)
        # The globs choose zips, not members, and so have no say.
        self.members = sorted(self._container.members, key=lambda name: order.place(name)._replace(glob=0))
        self.doubts: list[tuple[str, Doubt]] = []
        self.notices = [
            f"{name}: an archive inside a zip is not read; if it holds rows, deliver it on its own"
            for name in self._container.nested
        ]
        self.footers = 0

    def rows(self) -> Iterator[tuple[int, Row | Reject]]:
        """Yields each row with the number of its member."""
        for number, name in enumerate(self.members):
            path, label = (f"{self._path}/{name}", f"{name}: ") if name else (self._path, "")
            try:
                reader = TextReader(self._source, path, self._container.members[name]())
                for item in _limit_rejects(self._source, _count_occurrences(self._source, reader.rows())):
                    yield number, item
            except FileError as error:
                raise FileError(f"{label}{error}") from None
            self.doubts += [(name, doubt) for doubt in reader.doubts]
            self.notices += [f"{label}line {doubt.line}: {doubt.message}" for doubt in reader.doubts]
            self.notices += [label + notice for notice in reader.notices]
            self.footers += reader.footers


def excess_of_rejects(source: Source, rejected: int, rows: int, first: str | None) -> str | None:
    """Gives the reason to hold a file that has more rejects than max_rejected allows."""
    # The margin keeps a share that is exactly the limit from being rounded over it.
    if rejected <= source.max_rejected * rows * (1 + 1e-12):
        return None
    return (
        f"{rejected} of {rows} rows are rejected, more than max_rejected "
        f"({100 * source.max_rejected:g}%) allows; the first is on {first}"
    )


def _limit_rejects(source: Source, items: Iterable[Row | Reject]) -> Iterator[Row | Reject]:
    rows, rejected, first = 0, 0, None
    for item in items:
        rows += 1
        if isinstance(item, Reject):
            rejected, first = rejected + 1, first or f"line {item.line}: {item.reason}"
        yield item
    if reason := excess_of_rejects(source, rejected, rows, first):
        raise FileError(reason)


def _count_occurrences(source: Source, items: Iterable[Row | Reject]) -> Iterator[Row | Reject]:
    at = next((i for i, column in enumerate(source.columns) if column.origin == "occurrence"), None)
    if at is None:
        yield from items
        return
    others = [i for i, column in enumerate(source.columns) if column.name in source.key and i != at]
    seen: Counter[tuple[Any, ...]] = Counter()
    for item in items:
        if isinstance(item, Row):
            key = tuple(item.values[i] for i in others)
            seen[key] += 1
            if len(seen) > _MOST_KEYS:
                raise FileError(f"it has more than {_MOST_KEYS} keys, the limit for from: occurrence; split it")
            item.values[at] = seen[key]
        yield item
