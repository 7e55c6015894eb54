"""Notices a header that is split by several characters, or by one that is not ASCII.

Names match without their punctuation, so id~|~name would pass, and every value would keep a ~.
"""

import unicodedata
from itertools import groupby, islice

from .errors import FileError, shown
from .names import Names
from .records import Record

_MOST_RUNS = 8
_MOST_BYTES = 8
DELIMITER_SIGNS = "~^|;¦§¬"  # these never decorate a name, as * or # may


def check(names: Names, row: Record, delimiter: str, is_header: bool) -> None:
    text = row.raw.strip(" \r\n")
    runs = ("".join(run) for is_sign, run in groupby(text, _is_sign) if is_sign)
    for run in islice(runs, _MOST_RUNS):
        if 1 < len(run.encode()) <= _MOST_BYTES and _separates(run, text, names, row, delimiter, is_header):
            raise FileError(
                f"the cells seem to be separated by {shown(run)}; set csv.delimiter to that, "
                f"or to {shown(delimiter)} if the rest is part of the cells",
                row.line,
            )


def _is_sign(character: str) -> bool:
    """Leaves out quotes, brackets, and what joins the words of a name."""
    category = unicodedata.category(character)
    return category[0] not in "LNMZ" and category not in ("Ps", "Pe", "Cf") and character not in "\"'_./\r\n-"


def _separates(separator: str, text: str, names: Names, row: Record, delimiter: str, is_header: bool) -> bool:
    """Reports whether a separator explains a row at least as well as the delimiter that was found."""
    parts = [part for part in text.split(separator) if part or not is_header]
    if delimiter not in separator:
        named = names.count(parts)
        return is_header and named > names.count(row.cells) and named >= min(2, len(names.wanted)) and not row.cells[1:]
    if len(parts) < 2 or any(delimiter in part for part in parts):
        return False
    signs, symmetric = separator.replace(delimiter, ""), separator == separator[::-1]
    only_delimiter_signs = not signs.strip(DELIMITER_SIGNS)
    if not is_header:
        return bool(signs) and only_delimiter_signs and symmetric and len(parts) <= len(names.implied)
    if not signs:
        return delimiter == "|"  # spreadsheets write the other delimiters twice round a spacer column
    if any(names.is_exact(name) and set(name) & set(signs) for name in row.cells):
        return False
    # Neither *id*,*name* nor id,#,name has a separator of three characters.
    plausible = symmetric and text[0] not in signs and (delimiter == "|" or separator.count(delimiter) == 1)
    return only_delimiter_signs or plausible
