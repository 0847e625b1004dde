"""Lines of a source with underlines and labels beneath them."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from slipcheck.report.colour import Paint
from slipcheck.report.wording import printable
from slipcheck.results import Range
from slipcheck.sources.source import Source

TAB = "    "
GAP = "..."
LONGEST_LINE = 140
KEPT_CHARACTERS = 36  # of a longer line, on either side of each end of an underline
KEPT_LINES = 2  # of a long range, at either end
SECONDARY = "margin"


class Mark(NamedTuple):
    range: Range
    text: str = ""
    style: str = SECONDARY


class Stroke(NamedTuple):
    """The part of a mark that is on one line. It counts from 0."""

    start: int
    end: int
    text: str
    style: str


def excerpt(source: Source, marks: Sequence[Mark], margin: int, paint: Paint) -> Iterator[str]:
    """`margin` is the width of the line numbers."""
    strokes: dict[int, list[Stroke]] = {}
    for mark in marks:
        for number, stroke in _strokes(source, mark):
            strokes.setdefault(number, []).append(stroke)
    for number in sorted(strokes):
        if number > min(strokes) and number - 1 not in strokes:
            yield paint("margin", GAP)
        text, placed = _lay_out(source.line(number), strokes[number])
        yield f"{paint('margin', f'{number:>{margin}} |')} {text}".rstrip()
        yield from (f"{paint('margin', ' ' * margin + ' |')} {row}" for row in _underlines(placed, paint))


def _strokes(source: Source, mark: Mark) -> list[tuple[int, Stroke]]:
    first, last = mark.range.start, mark.range.end
    found = []
    for number in range(first.line, min(last.line, len(source.line_starts)) + 1):
        line = source.line(number)
        start = min(first.column - 1, len(line)) if number == first.line else 0
        part = line[start : last.column - 1 if number == last.line else None]
        if part.strip():
            start += len(part) - len(part.lstrip())
            found.append((number, Stroke(start, start + len(part.strip()), "", mark.style)))
    if not found:
        if first.line > len(source.line_starts):
            return []
        start = min(first.column - 1, len(source.line(first.line)))
        found = [(first.line, Stroke(start, start, "", mark.style))]
    del found[KEPT_LINES:-KEPT_LINES]
    number, stroke = found.pop()
    return [*found, (number, stroke._replace(text=printable(mark.text)))]


def _lay_out(line: str, strokes: list[Stroke]) -> tuple[str, list[Stroke]]:
    """The line as it is shown, and the strokes in the terminal's columns."""
    ends = [at for stroke in strokes for at in (stroke.start, stroke.end)]
    near = {at for end in ends for at in range(end - KEPT_CHARACTERS, end + KEPT_CHARACTERS)}
    cells: list[str] = []
    for kept, run in groupby(range(len(line)), lambda at: len(line) <= LONGEST_LINE or at in near):
        places = list(run)
        if kept or len(places) <= len(GAP):
            cells += [TAB if line[at] == "\t" else printable(line[at]) for at in places]
        else:
            cells += [GAP] + [""] * (len(places) - 1)
    columns = [0, *accumulate(map(width, cells))]
    placed = [s._replace(start=columns[s.start], end=max(columns[s.end], columns[s.start] + 1)) for s in strokes]
    return "".join(cells), placed


def width(text: str) -> int:
    """The columns that a terminal gives to printable text."""
    if text.isascii():
        return len(text)
    spacing = (character for character in text if unicodedata.category(character) not in ("Mn", "Me"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in spacing)


def _underlines(strokes: list[Stroke], paint: Paint) -> Iterator[str]:
    """The label of the stroke that ends last follows it; the others hang below, right to left."""
    styles = [""] * max(stroke.end for stroke in strokes)
    for stroke in sorted(strokes, key=lambda stroke: stroke.style != SECONDARY):
        styles[stroke.start : stroke.end] = [stroke.style] * (stroke.end - stroke.start)
    row = "".join(_underline(style, len(list(run)), paint) for style, run in groupby(styles))
    hanging = sorted((stroke for stroke in strokes if stroke.text), key=lambda stroke: stroke.start)
    if hanging and hanging[-1].end == len(styles):
        row += " " + paint(hanging[-1].style, hanging.pop().text)
    yield row
    if hanging:
        yield paint(SECONDARY, _stems(hanging))
    while hanging:
        stroke = hanging.pop()
        yield paint(SECONDARY, _stems(hanging).ljust(stroke.start)[: stroke.start] + stroke.text)


def _underline(style: str, length: int, paint: Paint) -> str:
    return paint(style, ("-" if style == SECONDARY else "^") * length) if style else " " * length


def _stems(strokes: list[Stroke]) -> str:
    starts = {stroke.start for stroke in strokes}
    return "".join("|" if column in starts else " " for column in range(max(starts, default=-1) + 1))
