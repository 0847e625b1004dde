"""Between offsets and the protocol's positions.

pygls's own conversion is not used: it is slow, and it also breaks lines at form feeds and Unicode separators.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from lsprotocol import types

from slipcheck.results import Range
from slipcheck.sources.source import Change, Source

CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@dataclass(frozen=True)
class Page:
    """One version of a file, as the editor addresses it."""

    uri: str
    source: Source
    encoding: str
    marked: bool = False  # the editor's copy starts with a byte order mark, which `source` lacks

    def position(self, offset: int) -> types.Position:
        line, column = self.source.position(offset)
        before = self.source.text[offset - column + 1 : offset]
        return types.Position(line=line - 1, character=self._width(before) + self._indent(line))

    def offset(self, position: types.Position) -> int:
        line = position.line + 1
        if line > len(self.source.line_starts):
            return len(self.source.text)
        column, left = 1, position.character - self._indent(line)
        for character in self.source.line(line):
            if (left := left - self._width(character)) < 0:
                break
            column += 1
        return self.source.offset(line, column)

    def between(self, start: int, end: int) -> types.Range:
        return types.Range(start=self.position(start), end=self.position(end))

    def range(self, span: Range) -> types.Range:
        return self.between(*(self.source.offset(at.line, at.column) for at in (span.start, span.end)))

    def line_end(self, line: int) -> int:
        return self.source.offset(line) + len(self.source.line(line))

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
