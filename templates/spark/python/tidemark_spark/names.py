"""Which column a header cell means."""

import unicodedata
from collections import defaultdict
from itertools import count

from .errors import FileError, shown
from .manifest import Column
from .records import SPACES

_PLAIN_LETTERS = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "þ": "th"})
_LAST_ACCENT = "\u06ff"  # in the scripts beyond, such as Devanagari and Thai, marks tell words apart


def fold(name: str) -> str:
    """Drops case, accents, spaces and punctuation."""
    parts = unicodedata.normalize("NFKD", name).upper().casefold().translate(_PLAIN_LETTERS)
    return "".join(c for c in parts if c.isalnum() or (c > _LAST_ACCENT and unicodedata.category(c)[0] == "M"))


class Names:
    def __init__(self, columns: list[Column]) -> None:
        self._columns = columns
        self.wanted = [column.name for column in columns if column.in_file]
        self.implied = _implied_header(columns)
        """The header that a file without one is read by."""
        self._exact: dict[str, list[int]] = defaultdict(list)
        self._folded: dict[str, list[int]] = defaultdict(list)
        for i, column in enumerate(columns):
            spellings = [column.name, *column.aliases] if column.in_file else []
            for name in {name.strip(SPACES) for name in spellings} - {""}:
                self._exact[name].append(i)
            for name in set(map(fold, spellings)) - {""}:
                self._folded[name].append(i)

    def is_exact(self, name: str) -> bool:
        return name in self._exact

    def look_up(self, cells: list[str]) -> list[int | None]:
        """Returns, for each cell, a column that it names."""
        found = (self._exact.get(cell) or self._folded.get(fold(cell)) for cell in cells)
        return [self._likeliest(columns, place) if columns else None for place, columns in enumerate(found, 1)]

    def fits(self, name: str, column: int) -> bool:
        return column in self._exact.get(name, []) or column in self._respelled(name)

    def count(self, cells: list[str]) -> int:
        return len(set(self.look_up(cells)) - {None})

    def match(self, header: list[str], line: int) -> dict[int, int]:
        """Returns each found column's position. Declared positions are settled first, and then exact names."""
        positions = self._place(header, line)
        for exactly in (True, False):
            settled = dict(positions)
            for position, name in enumerate(header):
                candidates = self._exact.get(name, []) if exactly else self._respelled(name)
                columns = [i for i in candidates if i not in settled and not self._columns[i].position]
                if not columns or position in settled.values():
                    continue
                fitting = [self._columns[i].name for i in columns]
                if len(columns) > 1:
                    raise FileError(f"the header {shown(name)} fits all of {fitting}; make it an alias of one", line)
                if columns[0] in positions:
                    rival = shown(header[positions[columns[0]]])
                    raise FileError(f"{rival} and {shown(name)} fit column {fitting[0]} equally well; rename one", line)
                positions[columns[0]] = position
        return positions

    def _likeliest(self, columns: list[int], place: int) -> int:
        """Picks, of the columns that a name fits, the one placed there, or else one with no position."""
        return min(columns, key=lambda i: {place: 0, 0: 1}.get(self._columns[i].position, 2))

    def _place(self, header: list[str], line: int) -> dict[int, int]:
        """Holds a file whose header has a column with a position only elsewhere."""
        placed = {i: column.position - 1 for i, column in enumerate(self._columns) if column.position}
        for i, position in placed.items():
            within = position < len(header)
            if within and self.fits(header[position], i):
                continue
            for place, name in enumerate(header, 1):
                if self.fits(name, i) and (within or set(self._folded.get(fold(name), [])) <= {i}):
                    raise FileError(
                        f"column {self._columns[i].name} has position {position + 1}, but the header has "
                        f"{shown(name)} as cell {place}; correct the file, or change position",
                        line,
                    )
        return {i: position for i, position in placed.items() if position < len(header)}

    def _respelled(self, name: str) -> list[int]:
        """Returns the columns that a name fits loosely: "Price ($)" fits price, but not "Price (€)"."""
        folded, signs = fold(name), _currency_signs(name)

        def fits(column: Column) -> bool:
            spellings = [column.name, *column.aliases]
            return any(fold(known) == folded and _currency_signs(known) in ("", signs) for known in spellings)

        return [i for i in self._folded.get(folded, []) if not signs or fits(self._columns[i])]


def _implied_header(columns: list[Column]) -> list[str]:
    """Columns with a position take it, and the others fill the free places in order."""
    names = {column.position: column.name for column in columns if column.position}
    free = (place for place in count(1) if place not in names)
    names |= {next(free): column.name for column in columns if column.in_file and not column.position}
    return [names.get(place, "") for place in range(1, max(names, default=0) + 1)]


def _currency_signs(name: str) -> str:
    return "".join(c for c in name if unicodedata.category(c) == "Sc")
