"""The text of one file, however it was saved, and the lines in it."""

import codecs
import re
import stat
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from slipcheck import limits

STRIDE = 2**14
LINE_END = re.compile(r"\r\n?|\n")
# UTF-32 comes first because its little-endian mark starts with UTF-16's.
BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
DECLARED_ENCODING = re.compile(rb"\\usepackage\[([\w-]+)\]\{inputenc\}|!TeX +encoding *= *([\w-]+)", re.IGNORECASE)
INPUTENC_NAMES = {"applemac": "mac-roman", "ansinew": "cp1252", "latin1": "cp1252"}


class Change(NamedTuple):
    """The one stretch in which two versions of a text differ."""

    start: int
    old_end: int
    new_end: int

    @property
    def shift(self) -> int:
        return self.new_end - self.old_end


def difference(before: str, after: str) -> Change:
    shortest = min(len(before), len(after))
    start = _longest(lambda low, high: after.startswith(before[low:high], low), shortest)
    old, new = len(before), len(after)
    kept = _longest(lambda low, high: after.startswith(before[old - high : old - low], new - high), shortest - start)
    return Change(start, old - kept, new - kept)


def _longest(agrees: Callable[[int, int], bool], most: int) -> int:
    """Comparing stretches is far quicker than comparing characters."""
    length, stride = 0, STRIDE
    while stride:
        if length + stride <= most and agrees(length, length + stride):
            length += stride
        else:
            stride //= 2
    return length


class UnreadableFileError(Exception):
    """A file cannot be used as text. The message names the cause."""


@dataclass(frozen=True, eq=False)
class Source:
    path: Path
    text: str

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in LINE_END.finditer(self.text))]

    def edited(self, text: str, change: Change) -> "Source":
        """The next version. Its lines are found only where it has changed."""
        starts, source, shift = self.line_starts, Source(self.path, text), change.shift
        # One line more on each side, since an edit can join or part the two characters of a line ending.
        first, last = max(bisect_right(starts, change.start) - 2, 0), bisect_right(starts, change.old_end) + 1
        end = starts[last] + shift if last < len(starts) else len(text)
        fresh = [match.end() for match in LINE_END.finditer(text, starts[first], end)]
        vars(source)["line_starts"] = starts[: first + 1] + fresh + [start + shift for start in starts[last + 1 :]]
        return source

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, from 1, in code points."""
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def offset(self, line: int, column: int = 1) -> int:
        if line > len(self.line_starts):
            return len(self.text)
        return self.line_starts[line - 1] + min(column - 1, len(self.line(line)))

    def line(self, number: int) -> str:
        """One line without its ending."""
        end = self.line_starts[number] if number < len(self.line_starts) else len(self.text)
        return self.text[self.line_starts[number - 1] : end].rstrip("\r\n")


def read_text(path: Path) -> str:
    """Read a regular file. A pipe or a device could block for ever, so it is refused."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableFileError("it is not a regular file")
        with path.open("rb") as file:
            return decode(file.read(limits.FILE_BYTES + 1))
    except (OSError, ValueError) as error:
        raise UnreadableFileError(str(getattr(error, "strerror", None) or error).lower()) from error


def decode(data: bytes) -> str:
    if len(data) > limits.FILE_BYTES:
        raise UnreadableFileError(f"it is larger than the limit of {limits.FILE_BYTES // 10**6} MB")
    for mark, encoding in BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace").lstrip("\ufeff")
    if b"\0" in data:
        return _decode_unmarked_utf16(data)
    for encoding in ("utf-8", _declared_encoding(data), "cp1252"):
        try:
            return data.decode(encoding)
        except (UnicodeError, LookupError):
            continue
    return data.decode("latin-1")


def _decode_unmarked_utf16(data: bytes) -> str:
    for encoding, high_bytes in (("utf-16-le", data[1::2]), ("utf-16-be", data[::2])):
        if high_bytes.count(0) > 0.6 * len(high_bytes):
            return data.decode(encoding, "replace")
    raise UnreadableFileError("it holds NUL bytes, so it is not a text file")


def _declared_encoding(data: bytes) -> str:
    found = DECLARED_ENCODING.search(data)
    name = (found[1] or found[2]).decode("ascii").lower() if found else "cp1252"
    return INPUTENC_NAMES.get(name, name)
