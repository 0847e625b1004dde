"""Derivatives by `\\sigma^2`, by a transpose or by an inverse."""

from slipcheck.expr import tree
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter
from slipcheck.lower.domains import is_capital
from slipcheck.parse.pieces import ROUND, Piece, spell
from slipcheck.read.derivatives import D_MARKS, operand
from slipcheck.read.letters import name_of, read_variable
from slipcheck.read.readings import Cursor, Reader
from slipcheck.read.superscripts import raised

LIKELIHOODS = frozenset({r"\ell", "L", "l", r"\mathcal{L}"})
# The squares of these are variables in their own right, as a variance is.
SQUARED_PARAMETERS = frozenset({r"\sigma", r"\omega", "m", "k", "Q"})
TRANSPOSED, SQUARED, INVERTED = ("T", r"\top"), "2", "-1"


def read_factor(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    if piece.text == r"\frac":
        return _leibniz(reader, piece, cursor)
    if piece.scripts and piece.text in (r"\nabla", r"\partial") and not piece.script("^"):
        below = piece.script("_")
        if len(below) == 1 and name_of(below[0]) and spell(below[0].script("^")) in (SQUARED, INVERTED):
            return _by(reader, operand(reader, cursor, wide=False), below[0], "partial")
    return _likelihood(reader, piece, cursor) if piece.text in LIKELIHOODS else None


def _leibniz(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    top, bottom = piece.parts
    if not top or not bottom or len(bottom) % 2 or not all(own.text in D_MARKS for own in (top[0], *bottom[::2])):
        return None
    variables: list[Piece] = []
    for own in bottom[1::2]:
        count = spell(own.script("^")) or "1"
        is_bracketed = own.text == ROUND and len(own.parts[0]) == 1 and count in ("1", "2")
        variables += [own.parts[0][0]] * int(count) if is_bracketed else [own]
    marks = [spell(own.script("^")) for own in variables]
    if not any(marks) or (spell(top[0].script("^")) or "1") != str(len(variables)) or top[0].script("_"):
        return None
    if not all(map(_is_variable, variables)):
        return None
    node = reader.expression(top[1:]) if len(top) > 1 else operand(reader, cursor, wide=True)
    if len(variables) == 2 and variables[0].text == variables[1].text and not {*marks}.isdisjoint(TRANSPOSED):
        return Node(Kind.NABLA, "laplacian", (node, read_variable(reader, (variables[0].without("^"),))))
    for variable in reversed(variables):
        node = _by(reader, node, variable, D_MARKS[top[0].text])
    return raised(reader, node, piece)


def _is_variable(piece: Piece) -> bool:
    name, mark = name_of(piece), spell(piece.script("^"))
    is_square = name is not None and mark == SQUARED and core_letter(name.base) in SQUARED_PARAMETERS
    return name is not None and not name.dots and (is_square or mark in ("", INVERTED, *TRANSPOSED))


def _by(reader: Reader, body: Node, piece: Piece, text: str) -> Node:
    """The chain rule leads from the plain variable to what its superscript makes of it."""
    variable, mark = read_variable(reader, (piece.without("^"),)), spell(piece.script("^"))
    slope = Node(Kind.DERIVATIVE, text, (body, variable))
    if mark == INVERTED:
        side = tree.function("transpose", variable) if is_capital(variable.text) else variable
        return tree.negate(tree.multiply(side, slope, side))
    if mark in TRANSPOSED:
        return tree.function("transpose", slope)
    return tree.divide(slope, tree.multiply(tree.TWO, variable)) if mark else slope


def _likelihood(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    """A function of the variance is one of its root, which can be a parameter of a definition."""
    bracket = cursor.peek()
    if bracket is None or bracket.text != ROUND or not any(own.is_sign(",;") for own in bracket.parts[0]):
        return None
    inside = tuple(own.without("^") if _is_variance(own) else own for own in bracket.parts[0])
    if inside == bracket.parts[0] or any(own.kind == "sign" and not own.is_sign(",;") for own in inside):
        return None
    return reader.factor(Cursor((piece, cursor.take()._replace(parts=(inside,)))))


def _is_variance(piece: Piece) -> bool:
    name = name_of(piece)
    return name is not None and core_letter(name.base) == r"\sigma" and spell(piece.script("^")) == SQUARED
