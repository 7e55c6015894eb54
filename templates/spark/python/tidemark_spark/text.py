"""A file's bytes to text. No byte is ever replaced or dropped."""

import codecs
import re

from .errors import FileError

_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
]
_NOT_CSV = re.compile(
    rb"\xd0\xcf\x11\xe0|%PDF-|PAR1[\x00\x15]|BZh.1AY&SY"
    rb"|.{257}ustar[\0 ]|(?:\xef\xbb\xbf)?\s*(?i:<\?xml\s|<!doctype\s+html|<(?:html|head|body|table)[\s>])",
    re.DOTALL,
)
_ZERO_IN_WORD = re.compile(rb"[\0a-zA-Z0-9]\0|\0[a-zA-Z0-9]")
_SET_ENCODING = "set csv.encoding to the encoding that the file was saved in"


def decode(content: bytes, declared: str | None) -> tuple[str, list[str]]:
    """Returns the text, and any warning."""
    if _NOT_CSV.match(content[:2048]):
        raise FileError("it is a workbook, an archive or a document, not CSV; save or export it as CSV")
    # A byte order mark is the writer's own word, so it outranks the manifest.
    for mark, encoding in _MARKS:
        if content.startswith(mark) and not (mark == codecs.BOM_UTF32_LE and _starts_with_nul_cell(content)):
            return _decode(content[len(mark) :], encoding), []
    wide = _wide_encoding(content[:2048])
    if wide and not (declared or "").startswith("utf-16") and not _ZERO_IN_WORD.search(content[:2048]):
        wide = None  # each zero is a cell of its own, as bcp writes empty text
    if wide == "utf-32":
        return _decode(content, wide), []
    if wide and declared not in ("utf-16", wide):
        raise FileError(f"it looks like UTF-16 with no byte order mark; set csv.encoding: {wide}")
    if declared:
        return _decode(content, wide or ("utf-16le" if declared == "utf-16" else declared)), []
    try:
        return content.decode(), []
    except UnicodeDecodeError as error:
        if not content.decode(errors="ignore").isascii():
            reason = "it mixes UTF-8 with another encoding, or is cut off inside a character; save it in one encoding"
            raise FileError(reason, _line_of(error)) from None
    return _decode(content, "windows-1252"), ["it is not UTF-8, and was read as Windows-1252; set csv.encoding"]


def _starts_with_nul_cell(content: bytes) -> bool:
    """Tells UTF-16 whose first cell is a NUL from UTF-32, which starts with the same four bytes."""
    return content[6:7] >= b" "


def _wide_encoding(head: bytes) -> str | None:
    """Recognises UTF-16 and UTF-32 by the zeros beside each ASCII character of the first line, and beside its end."""
    end = len(re.split(rb"[\r\n]", head)[0])
    line, unended = head[: end + 4], end == len(head)
    zeros = [line[i::4].count(0) for i in range(4)]
    even, odd, units = zeros[0] + zeros[2], zeros[1] + zeros[3], len(line) // 4
    if even + odd < 2 or even + odd == len(line) or 0 not in head[:end]:
        return None
    if units > 1 and ((min(zeros[2:]) >= units and not zeros[0]) or (min(zeros[:2]) >= units and not zeros[3])):
        return "utf-32"
    if odd > 4 * even and (unended or head[end + 1 : end + 2] == b"\0"):
        return "utf-16le"
    return "utf-16be" if even > 4 * odd and (unended or head[end - 1] == 0) else None


def _decode(content: bytes, encoding: str) -> str:
    if encoding == "utf-32":
        raise FileError("it is in UTF-32; save it as UTF-8")
    try:
        text = content.decode(encoding)
    except LookupError:
        raise FileError(f"Python does not know csv.encoding {encoding}; name it otherwise, or use UTF-8") from None
    except UnicodeDecodeError as error:
        reason = f"byte 0x{content[error.start]:02X} is not a character in {encoding}; {_SET_ENCODING}"
        raise FileError(reason, _line_of(error)) from None
    # No text has a C1 control: it is a Windows € or quote, read as ISO 8859.
    if len(text) == len(content) and not text.isascii() and (control := re.search("[\x80-\x9f]", text)):
        raise FileError(f"byte 0x{ord(control[0]):02X} is not a character in {encoding}; {_SET_ENCODING}")
    return text


def _line_of(error: UnicodeDecodeError) -> int:
    return error.object.count(b"\n", 0, error.start) + 1
