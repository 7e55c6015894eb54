"""Unpacks gzip, zstd and zip, whatever the file's name."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import pyarrow as pa

from .errors import FileError, shown

MAX_BYTES = 512 << 20
TOO_LARGE = "it is over 512 MiB, and one task reads a whole file; split it"

_MOST_GZIP_LAYERS = 3
_MOST_ENTRIES = 10_000
_GZIP = b"\x1f\x8b"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
# pzstd starts a file with a frame to skip.
_is_zstd = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18").match
_ARCHIVES = (".zip", ".gz", ".tgz", ".zst", ".tar", ".bz2", ".xz", ".7z", ".rar")
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # flags of a zip's entry
_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, NotImplementedError)


class Container(NamedTuple):
    members: dict[str, Callable[[], bytes]]
    """A zip's CSV members by name. Any other file is one member, whose name is empty."""
    nested: list[str]
    """The archives inside a zip, which are not read."""


def unpack(content: bytes) -> Container:
    if not content.startswith(_ZIP):
        return Container({"": partial(_decompress, content)}, [])
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except _BROKEN_ZIP:
        raise _broken("zip") from None
    entries = archive.infolist()
    if len(entries) > _MOST_ENTRIES:
        raise FileError(f"the zip has more than {_MOST_ENTRIES} members; deliver them in several zips")
    chosen = _with_ending(entries, ".csv", ".tsv") or _with_ending(entries, ".txt")
    if not chosen:
        raise FileError("the zip has no .csv, .tsv or .txt member that is not hidden; save a workbook as CSV")
    # Otherwise the list is that of another zip: one that was appended, or one inside a zip that is cut off.
    if min(entry.header_offset for entry in entries) != 0:
        raise _broken("zip")
    if sum(entry.file_size for entry in chosen) > MAX_BYTES:
        raise FileError(TOO_LARGE)
    members: dict[str, Callable[[], bytes]] = {}
    for entry in chosen:
        if (name := _tidy_name(entry)) in members:
            raise FileError(f"the zip has two members named {shown(name)}; zip the files again")
        members[name] = partial(_extract, archive, entry)
    return Container(members, [_tidy_name(entry) for entry in _with_ending(entries, *_ARCHIVES)])


def _decompress(content: bytes) -> bytes:
    if _is_zstd(content):
        try:
            return _checked(pa.CompressedInputStream(pa.BufferReader(content), "zstd").read(MAX_BYTES + 1))
        except OSError:
            raise _broken("zstd") from None
    for _ in range(_MOST_GZIP_LAYERS):
        if content.startswith(_GZIP) and len(content) <= MAX_BYTES:
            try:
                content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
            except (EOFError, gzip.BadGzipFile, zlib.error):
                raise _broken("gzip") from None
    return _checked(content)


def _extract(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.flag_bits & _ENCRYPTED:
        raise FileError("it is encrypted; unpack it with its password, or have it sent without one")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise FileError("only deflate is read; unpack it, or zip it again with deflate")
    try:
        with archive.open(entry) as member:
            return _checked(member.read(entry.file_size + 1))
    except _BROKEN_ZIP:
        raise _broken("zip") from None


def _checked(content: bytes) -> bytes:
    if len(content) > MAX_BYTES:
        raise FileError(TOO_LARGE)
    if content.startswith((_GZIP, *_ZIP)) or _is_zstd(content):
        raise FileError("it is an archive inside an archive; unpack it, or compress the CSV only once")
    return content


def _broken(kind: str) -> FileError:
    return FileError(f"the {kind} data is cut off or damaged; wait for the upload to finish, or have it sent again")


def _with_ending(entries: list[zipfile.ZipInfo], *endings: str) -> list[zipfile.ZipInfo]:
    def is_wanted(name: str) -> bool:
        hidden = any(part == "__MACOSX" or (part.startswith(".") and part != "..") for part in name.split("/"))
        return name.lower().endswith(endings) and not hidden

    return [entry for entry in entries if is_wanted(_tidy_name(entry))]


def _tidy_name(entry: zipfile.ZipInfo) -> str:
    """Gives one spelling to the names that different tools write."""
    name = entry.orig_filename
    if not entry.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()  # many tools write UTF-8 without saying so
    *folders, base = re.sub("[\0-\x1f\x7f-\x9f]", "\ufffd", name).replace("\\", "/").split("/")
    return "/".join([*(folder for folder in folders if folder not in ("", ".")), base])
