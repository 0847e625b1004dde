"""Continued fractions that end in dots or an open sign, nested or set in a row as `\\frac{a}{b+}\\frac{c}{d+}`."""

from typing import NamedTuple

from slipcheck.expr import tree
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.pieces import Piece, Run
from slipcheck.read.readings import Cursor, Reader

DOTS = (r"\dots", r"\ddots", r"\vdots")
# The period, and how many of the last levels set the pattern.
PATTERNS = ((1, 3), (2, 6), (2, 4), (1, 2), (1, 4))


class Level(NamedTuple):
    top: Run
    bottom: Run
    sign: str  # before the next level


def is_open(piece: Piece) -> bool:
    """Whether the innermost denominator of a fraction breaks off after a sign."""
    if piece.text != r"\frac" or piece.scripts or len(bottom := piece.parts[1]) < 2:
        return False
    if bottom[-1].is_sign(("+", "-")):
        return True
    return bottom[-2].is_sign(("+", "-")) and (is_open(bottom[-1]) or bottom[-1].is_sign(DOTS))


def _levels(piece: Piece, cursor: Cursor) -> list[Level]:
    levels = []
    while True:
        top, bottom = piece.parts
        inner = None if bottom[-1].is_sign(("+", "-")) else bottom[-1]
        *kept, sign = bottom[:-1] if inner else bottom
        levels.append(Level(top, tuple(kept), sign.text))
        if inner is None and (following := cursor.peek()) and is_open(following):
            inner = cursor.take()
        if inner is None or inner.is_sign(DOTS):
            return levels
        piece = inner


def read_continued(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    """The printed levels, with the last few going on in a pattern. Only agreement shows which one is meant."""
    if not is_open(piece):
        return None
    levels = _levels(piece, ahead := Cursor(cursor.run, cursor.at))
    if len(levels) < 3:
        return None
    cursor.at = ahead.at + any(own.is_sign(DOTS) for own in cursor.run[ahead.at : ahead.at + 1])
    signs = ["+", *(level.sign for level in levels)]
    fitting = {
        f"the last {count}, in runs of {period}": (period, count)
        for period, count in PATTERNS
        if count <= len(levels) and signs[-count - 1 : -period] == signs[-count - 1 + period :]
    }
    if not fitting:
        raise UnreadableError("the levels of the continued fraction show no clear pattern")
    period, count = fitting[reader.choose("the levels that go on", *fitting)]
    terms: list[Node] = []
    for sign, level in zip(signs, levels, strict=False):
        top = reader.expression(level.top)
        terms += [tree.negate(top) if sign == "-" else top, reader.expression(level.bottom)]
    last = terms[-2 * count :]
    if count == 2 * period:
        last += map(_following, last[: 2 * period], last[2 * period :])
    node = tree.function("continuedfraction", tree.number(period), *last)
    for at in range(len(terms) - 2 * count - 2, -1, -2):
        node = tree.divide(terms[at], tree.add(terms[at + 1], node))
    return node


def _following(first: Node, second: Node) -> Node:
    """The third term after two. Each factor goes on in even steps, so 1·2 and 3·4 lead to 5·6."""
    is_alike = (first.kind, len(first.children)) == (second.kind, len(second.children))
    if is_alike and first.kind in (Kind.MULTIPLY, Kind.NEGATE):
        return Node(first.kind, "", tuple(map(_following, first.children, second.children)))
    return first if first == second else tree.subtract(tree.multiply(tree.TWO, second), first)
