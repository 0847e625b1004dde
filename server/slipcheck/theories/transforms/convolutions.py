"""Convolutions as they are typed. Elsewhere a star is a product."""

from slipcheck.expr import tree
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.pieces import PARENTHESES, ROUND, SQUARE, Piece, split
from slipcheck.read.readings import DOUBTFUL, Cursor, Reader
from slipcheck.theories.transforms import kernels
from slipcheck.theories.transforms.context import is_about_signals
from slipcheck.theories.transforms.deltas import is_kronecker
from slipcheck.theories.transforms.kernels import CONVOLUTION
from slipcheck.theories.transforms.reading import as_signal
from slipcheck.theories.transforms.signals import arguments_of
from slipcheck.theories.transforms.terms import DELTA, STEP

STARS = ("*", r"\star")


def read_convolution_at(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    """`(f * g)(t)`."""
    bracket = cursor.peek()
    if piece.text not in PARENTHESES or piece.scripts or not bracket or bracket.text not in (ROUND, SQUARE):
        return None
    parts = split(piece.parts[0], STARS)
    if len(parts) < 2 or not all(parts) or bracket.scripts or any(own.is_sign(",") for own in bracket.parts[0]):
        return None
    if not is_about_signals(reader.lexicon) or any(own.is_sign("+-") for own in piece.parts[0]):
        return None
    operands, point = [reader.expression(part) for part in parts], reader.expression(bracket.parts[0])
    is_discrete = bracket.text == SQUARE or point.text == "n"
    variable = point if point.kind == Kind.SYMBOL else tree.symbol("n" if is_discrete else "t")
    signals = [
        Node(Kind.CALL, "", (own, variable))
        if own.kind == Kind.SYMBOL and own != variable
        else as_signal(own, variable, reader)
        for own in operands
    ]
    if not all(variable.text in own.free or own == tree.ONE for own in signals):
        return None
    cursor.take()
    result = signals[0]
    for at, other in enumerate(signals[1:], 2):
        result = kernels.convolved(
            result, other, variable, point if at == len(signals) else variable, is_discrete=is_discrete
        )
    return result


def read_convolution(reader: Reader, sign: Piece, cursor: Cursor, factors: list[Node]) -> Node | None:
    """`x(t) * h(t)`. The star binds less tightly than factors side by side."""
    if sign.text not in STARS or not is_about_signals(reader.lexicon) or not cursor.peek():
        return None
    run = cursor.run
    end = next((at for at in range(cursor.at + 1, len(run)) if run[at].is_sign(("+", "-", *STARS))), len(run))
    operands = (tree.multiply(*factors), reader.expression(run[cursor.at : end]))
    names = arguments_of(operands[0]) | arguments_of(operands[1])
    called = {name for own in operands for call in tree.find(Kind.CALL, own) for name in call.children[-1].free}
    usual = [own for own in ("t", "n") if own in names] + [own for own in ("x", r"\omega", "w", "k") if own in called]
    variable = tree.symbol(usual[0] if usual else "t")
    one, other = (as_signal(own, variable, reader) for own in operands)
    is_named = [bool(tree.find(Kind.CALL, own)) or _has_jump(own) for own in (one, other)]
    if not all(variable.text in own.free or own == tree.ONE for own in (one, other)):
        return None
    if not all(is_named) and (CONVOLUTION not in reader.lexicon.topics or variable.text != "t"):
        return None
    if reader.choose("`*`", "a convolution", DOUBTFUL + "a product") != "a convolution":
        return None
    cursor.at = end
    return kernels.convolved(one, other, variable, variable, is_discrete=variable.text == "n")


def _has_jump(node: Node) -> bool:
    return any(part.text in (STEP, DELTA, CONVOLUTION) or is_kronecker(part) for part in tree.walk(node))
