"""Between offsets and the protocol's positions.

pygls's own conversion is not used: it is slow, and it also breaks lines at form feeds and Unicode separators.
"""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from lsprotocol import types

from slipcheck.results import Range
from slipcheck.sources.source import Change, Source

CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@dataclass(frozen=True)
class Page:
    """One version of a file, as the editor addresses it. Offsets are into the text that was scanned.

    That of a notebook is its Markdown, which an editor shows either as the JSON that holds it or as `cells`.
    """

    uri: str
    source: Source
    encoding: str
    marked: bool = False  # the editor's copy starts with a byte order mark, which `source` lacks
    cells: tuple[str, ...] = ()  # the URI of each; `uri` is one of them, if the editor has named one

    @cached_property
    def plain(self) -> Source:
        """The scanned text, counted in its own lines."""
        return self.source if self.source.saved is self.source else Source(self.source.path, self.source.text)

    def position(self, offset: int) -> types.Position:
        line, column = (self.plain if self.cells else self.source).position(offset)
        character = self._width(self._line(line)[: column - 1]) + self._indent(line)
        return types.Position(line=line - 1 - self._lines_above(self.cell_at(offset)), character=character)

    def offset(self, position: types.Position) -> int:
        line = position.line + 1 + self._lines_above(self.cells.index(self.uri) if self.uri in self.cells else 0)
        if line > len((self.plain if self.cells else self.source.saved).line_starts):
            return len(self.source.text)
        column, left = 1, position.character - self._indent(line)
        for character in self._line(line):
            if (left := left - self._width(character)) < 0:
                break
            column += 1
        return (self.plain if self.cells else self.source).offset(line, column)

    def between(self, start: int, end: int) -> types.Range:
        return types.Range(start=self.position(start), end=self.position(end))

    def offsets(self, span: Range) -> tuple[int, int]:
        start, end = (self.source.offset(at.line, at.column) for at in (span.start, span.end))
        return start, end

    def location(self, start: int, end: int) -> types.Location:
        uri = self.cells[self.cell_at(start)] if self.cells else self.uri
        return types.Location(uri=uri, range=self.between(start, end))

    def edit(self, start: int, end: int, text: str) -> types.TextEdit:
        return types.TextEdit(
            range=self.between(start, end), new_text=text if self.cells else self.source.spelled(text)
        )

    def line_around(self, offset: int) -> tuple[int, int]:
        """Where a line of the scanned text starts and ends, without its ending."""
        line, column = self.plain.position(offset)
        return offset - column + 1, offset - column + 1 + len(self.plain.line(line))

    def line_name(self, offset: int) -> str:
        return f"line {self.position(offset).line + 1}" + f" of cell {self.cell_at(offset) + 1}" * bool(self.cells)

    def file_line(self, line: int) -> int:
        """The line of the saved file for one of the editor's. Both count from 1."""
        if not self.cells:
            return line
        return self.source.position(self.offset(types.Position(line=max(line - 1, 0), character=0)))[0]

    def cell_at(self, offset: int) -> int:
        """From 0, which is also the answer if the editor shows no cells."""
        return min(bisect_right(self.source.cell_ends, offset), len(self.cells) - 1) if self.cells else 0

    def cell_start(self, cell: int) -> int:
        return self.source.cell_ends[cell - 1] if cell else 0

    def _lines_above(self, cell: int) -> int:
        return self.plain.position(self.cell_start(cell))[0] - 1 if cell else 0

    def _line(self, number: int) -> str:
        return (self.plain if self.cells else self.source.saved).line(number)

    def _indent(self, line: int) -> int:
        return self._width("\ufeff") if self.marked and line == 1 else 0

    def _width(self, text: str) -> int:
        codec, unit = CODECS[self.encoding]
        return len(text.encode(codec, "surrogatepass")) // unit


def apply_changes(
    source: Source, changes: Iterable[types.TextDocumentContentChangeEvent], encoding: str, breaks_at_returns: bool
) -> Source:
    for change in changes:
        if isinstance(change, types.TextDocumentContentChangeWholeDocument):
            source = Source(source.path, change.text)
            continue
        counted = (
            source
            if breaks_at_returns or "\r" not in source.text
            else Source(source.path, source.text.replace("\r", " "))
        )
        start, end = sorted(map(Page("", counted, encoding).offset, (change.range.start, change.range.end)))
        text = "".join((source.text[:start], change.text, source.text[end:]))
        source = source.edited(text, Change(start, end, start + len(change.text)))
    return source
