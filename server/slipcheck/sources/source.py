"""The text of one file, and the lines in it."""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

STRIDE = 2**14
LINE_END = re.compile(r"\r\n?|\n")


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


@dataclass(frozen=True, eq=False)
class Source:
    path: Path
    text: str
    encoding: str = "utf-8"

    @property
    def saved(self) -> "Source":
        """The file as it is, to which positions refer. Not cached: the cycle would keep every version in memory."""
        file: Source = vars(self).get("file", self)
        return file

    @cached_property
    def cell_ends(self) -> list[int]:
        return [len(self.text)]

    def cell(self, offset: int) -> int | None:
        """The number of the notebook's cell at an offset."""
        return None

    def spelled(self, latex: str) -> str:
        """As it must be typed in the file."""
        return latex

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in LINE_END.finditer(self.text))]

    def edited(self, text: str, change: Change) -> "Source":
        """The next version. Its lines are found only where it has changed."""
        starts, source, shift = self.line_starts, Source(self.path, text, self.encoding), change.shift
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


class Extract(Source):
    """The text that a file holds in another form, as a notebook holds Markdown. Positions are those of the file."""

    def __init__(self, text: str, file: Source) -> None:
        super().__init__(file.path, text)
        vars(self)["file"] = file
