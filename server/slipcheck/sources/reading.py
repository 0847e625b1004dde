"""Reading a file in the encoding that it declares. Nothing is guessed: what does not decode is named as the cause."""

import codecs
import re
import stat
from pathlib import Path

from slipcheck import limits
from slipcheck.sources.source import Source

# UTF-32 comes first because its little-endian mark starts with UTF-16's.
BYTE_ORDER_MARKS = {
    **dict.fromkeys((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    **dict.fromkeys((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    codecs.BOM_UTF8: "utf-8-sig",
}
DECLARATION = re.compile(
    rb"(?<![^\r\n])(?:[^%\r\n]{0,80}\\usepackage *\[([\w-]+)\] *\{inputenc\}"
    rb"|%[ %]*(?:! *TeX +encoding *= *+|-\*-.{0,200}coding: *+)([\w -]*\w))",
    re.IGNORECASE,
)
# As inputenc and the editors call them, where Python does not.
NAMES = {
    **dict.fromkeys(("applemac", "macosroman"), "mac-roman"),
    **dict.fromkeys(("ansinew", "latin1", "isolatin"), "cp1252"),
    **dict.fromkeys(("utf8x", "utf-8 unicode"), "utf-8"),
}
UNDECODED = re.compile(r"\\.|%[^\r\n]*|\ufffd")


class UnreadableFileError(Exception):
    """A file cannot be used as text. The message names the cause."""


def read_text(path: Path) -> str:
    return read_source(path).text


def read_source(path: Path, encoding: str = "utf-8") -> Source:
    """Read a regular file. A pipe or a device could block for ever, so it is refused."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise UnreadableFileError("it is not a regular file")
        with path.open("rb") as file:
            return decode(path, file.read(limits.FILE_BYTES + 1), encoding)
    except (OSError, ValueError) as error:
        raise UnreadableFileError(str(getattr(error, "strerror", None) or error).lower()) from error


def refuse_if_large(content: bytes | str) -> None:
    if len(content) > limits.FILE_BYTES:
        raise UnreadableFileError(f"it is larger than the limit of {limits.FILE_BYTES // 10**6} MB")


def decode(path: Path, data: bytes, usual: str = "utf-8") -> Source:
    """`usual` holds if the file declares no encoding."""
    refuse_if_large(data)
    marked = next((name for mark, name in BYTE_ORDER_MARKS.items() if data.startswith(mark)), "")
    declared = DECLARATION.search(data, 0, 20_000)
    encoding = marked or (declared and codec_named((declared[1] or declared[2]).decode())) or usual
    text = data.decode(encoding, "replace").lstrip("\ufeff")
    if "\0" in text:
        raise UnreadableFileError(
            "it holds NUL bytes, so it is no text file, or is in UTF-16 without a byte order mark"
        )
    # A file's byte order mark says nothing about the files that it includes.
    return Source(path, text, usual if marked else encoding)


def codec_named(name: str) -> str:
    """Python's name for a text encoding, or nothing."""
    try:
        found = codecs.lookup(NAMES.get(name.lower(), name)).name
        return found if b"a\\x".decode(found, "replace") == "a\\x" else ""
    except (LookupError, ValueError):
        return ""


def first_undecoded(source: Source, has_comments: bool) -> int | None:
    """Where a byte could not be read. One in a comment harms no formula."""
    if "\ufffd" not in source.text:
        return None
    if not has_comments:
        return source.text.index("\ufffd")
    return next(
        (found.start() for found in UNDECODED.finditer(source.text) if found[0][0] != "%" and "\ufffd" in found[0]),
        None,
    )
