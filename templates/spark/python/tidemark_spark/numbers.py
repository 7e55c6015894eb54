"""Numbers, read exactly. One that would be rounded, or has two readings, is rejected."""

import re
import sys
from decimal import Decimal

from .errors import CellError
from .records import SPACES

_NUMBER = re.compile(r"(.*?)(?:[eE]([-+\u2212]?)0*([0-9]+))?", re.DOTALL)
_WHOLE = re.compile(r"[0-9]*|[1-9][0-9]{0,2}([., \xa0\u2009\u202f'\u2019])[0-9]{3}(?:\1[0-9]{3})*")
_MAY_GROUP = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_NOT_DIGIT = re.compile("[^0-9]")
_MINUS = ("-", "\u2212")
_HUGE_EXPONENT = 100_000_000


class Numbers:
    """Reads the numbers of one column of one file."""

    def __init__(
        self, mark: str | None, point_may_group: bool, precision: int = 0, scale: int = 0, unit: str | None = None
    ) -> None:
        self._mark, self._point_may_group, self._unit = mark, point_may_group, unit
        self._precision, self._scale = precision, scale
        # The commonest spelling, which Python reads as it stands once the mark is a point.
        places = "(?![0-9]{3}$)" if mark is None and point_may_group else ""
        self._is_plain = re.compile(rf"-?[0-9]{{1,18}}(?:[{mark or '.'}]{places}[0-9]{{1,18}})?").fullmatch

    def read_int(self, text: str) -> int:
        if text.isdigit() and text.isascii() and len(text) <= 18:
            return int(text)
        sign, digits, exponent = self._scan(text)
        if exponent < 0:
            raise CellError("is not a whole number; use type: decimal or float")
        if len(digits) + exponent > 19 or not -(2**63) <= (value := int(f"{sign}0{digits}{'0' * exponent}")) < 2**63:
            raise CellError("is too large for a 64-bit int; use type: decimal or string")
        return value

    def read_decimal(self, text: str) -> Decimal:
        if self._is_plain(text):
            whole, _, fraction = text.replace(",", ".").partition(".")
            if len(fraction) <= self._scale and len(whole) <= self._precision - self._scale:
                return Decimal(f"{whole}.{fraction.ljust(self._scale, '0')}")
        sign, digits, exponent = self._scan(text)
        zeros = exponent + self._scale if digits else 0
        if zeros < 0:
            raise CellError(f"is finer than scale {self._scale}; raise scale, since numbers are never rounded")
        if len(digits) + zeros > self._precision:
            raise CellError(f"is too large for precision {self._precision} with scale {self._scale}; raise precision")
        return Decimal(f"{sign}0{digits}{'0' * zeros}e-{self._scale}")

    def read_float(self, text: str) -> float:
        if self._is_plain(text):
            return float(text.replace(",", ".")) or 0.0
        sign, digits, exponent = self._scan(text)
        value = float(f"{sign}0{digits}e{exponent}")
        if digits and not sys.float_info.min <= abs(value) <= sys.float_info.max:
            raise CellError("is too large or too near zero for a float; use type: string")
        return value

    def read_scaled(self, text: str, places: int) -> int:
        """Returns a number that has no exponent, times 10 ** places and cut towards minus infinity."""
        sign, digits, exponent = self._scan(text)
        exponent += places
        whole = int(f"{sign}0{(digits + '0' * exponent)[: max(0, len(digits) + exponent)][:40]}")
        return whole - 1 if sign and exponent < 0 else whole

    def _scan(self, text: str) -> tuple[str, str, int]:
        """Returns a sign, digits with no zero at either end, and their power of ten."""
        bare, negative = self._cut_affixes(text)
        match = _NUMBER.fullmatch(bare)
        assert match is not None
        body, power_sign, power = match.groups()
        mark = self._mark or self._find_mark(body, has_power=power is not None)
        whole, _, fraction = body.partition(mark) if mark else (body, "", "")
        digits = _NOT_DIGIT.sub("", whole) + fraction
        grouped = _NOT_DIGIT.search(whole)
        if not digits or not _WHOLE.fullmatch(whole) or _NOT_DIGIT.search(fraction) or (grouped and power):
            raise CellError(self._describe_malformed(text))
        significant = digits.rstrip("0")
        if not significant:
            return "", "", 0
        exponent = min(int((power or "0")[:10]), _HUGE_EXPONENT) * (-1 if power_sign in _MINUS else 1)
        exponent += len(digits) - len(significant) - len(fraction)
        return "-" if negative else "", significant.lstrip("0"), exponent

    def _cut_affixes(self, text: str) -> tuple[str, bool]:
        """Takes the sign and the unit off. Either may be the outer one, as in -$5 and $-5."""
        if self._unit is None:
            return _cut_sign(text)
        if (bare := _cut_unit(text, self._unit)) is not None:
            return _cut_sign(bare)
        rest, negative = _cut_sign(text)
        bare = _cut_unit(rest.strip(SPACES), self._unit)
        return rest if bare is None else bare, negative

    def _describe_malformed(self, text: str) -> str:
        if not any(map(str.isdigit, text)):
            return "is not a number; set csv.footer if the row is a total, or list it in nulls if it means no value"
        mark = f" with decimal {self._mark!r}" if self._mark else ""
        if self._unit:
            return f"is not a number{mark} in the unit {self._unit!r}; correct the file, or use type: string"
        return f"is not a number{mark}; give the column a unit if it has one, or use type: string"

    def _find_mark(self, body: str, has_power: bool) -> str | None:
        at = max(body.rfind("."), body.rfind(","))
        if at < 0 or body.count(body[at]) > 1:
            return None
        if not has_power and _MAY_GROUP.fullmatch(body) and (body[at] == "," or self._point_may_group):
            raise CellError('may have decimals or thousands; set csv: {decimal: "."} or {decimal: ","}')
        return body[at]


def _cut_unit(text: str, unit: str) -> str | None:
    bare = text.removeprefix(unit) if text.startswith(unit) else text.removesuffix(unit)
    return None if bare == text else bare.strip(SPACES)


def _cut_sign(text: str) -> tuple[str, bool]:
    """Also knows how accounts write a negative number: (7.25) and 9.10-."""
    if text.startswith(("+", *_MINUS)):
        return text[1:], text[0] != "+"
    if text.startswith("(") and text.endswith(")"):
        return text[1:-1].strip(SPACES), True
    return (text[:-1], True) if text.endswith(_MINUS) else (text, False)
