"""Equations between dimensions, as in `[F] = [m][a] = M L T^{-2}` and `[E] = \\mathrm{J}`."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from slipcheck.checks.dimensions.directives import BRACKETS
from slipcheck.expr.dimension import DIMENSIONLESS, Dimension
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.measures import dimension_of
from slipcheck.expr.tree import Node
from slipcheck.expr.unit_names import parse_unit
from slipcheck.parse.pieces import ROUND, SQUARE, Piece, Run, descend, spell
from slipcheck.read.members import read_quietly

LETTERS = {**BRACKETS, r"\Theta": BRACKETS["Θ"]}
MECHANICAL = frozenset("MLT")
TIMES = (r"\cdot", r"\times", "*")


@dataclass(frozen=True)
class Notation:
    measure: Callable[[Node], Dimension]  # the dimension of an expression in brackets
    bracketed_bases: bool  # `[T]` is time, rather than the dimension of a symbol `T`
    upright_bases: bool  # an upright `T` is time, rather than the tesla


def is_dimension_of(run: Run) -> bool:
    """Whether a side is one expression in square brackets."""
    return len(run) == 1 and run[0].text == SQUARE and not run[0].scripts and read_quietly(run[0].parts[0]) is not None


def read_side(run: Run, measure: Callable[[Node], Dimension], is_subject: bool) -> Dimension | None:
    """None unless the side holds only base dimensions, units and bracketed expressions."""
    pieces = [piece for inner in descend(run) for piece in inner]
    bracketed = {spell(piece.parts[0]) for piece in pieces if piece.text == SQUARE}
    upright = {spell((piece.without(),)) for piece in pieces if piece.kind in ("word", "text")}
    notation = Notation(
        measure,
        not is_subject and bracketed <= LETTERS.keys(),
        upright <= LETTERS.keys() and not MECHANICAL.isdisjoint(upright),
    )
    try:
        return _product(run, notation)
    except UnreadableError:
        return None


def _product(run: Run, notation: Notation) -> Dimension:
    product, side = DIMENSIONLESS, 1
    for piece in run:
        if piece.is_sign(("/", *TIMES)):
            side = -1 if piece.text == "/" else 1
        else:
            product *= _factor(piece, notation) ** side
    return product


def _factor(piece: Piece, notation: Notation) -> Dimension:
    above = piece.script("^")
    exponent = read_quietly(above)
    power = exact_value(exponent) if exponent else None if above else Fraction(1)
    if power is None or piece.script("_") or piece.primes:
        raise UnreadableError("not a dimension")
    name = spell((piece.without(),))
    if name in LETTERS and (piece.kind == "letter" or notation.upright_bases):
        return LETTERS[name] ** power
    printed = piece.text.removeprefix("|") + (f"^{{{spell(above)}}}" if above else "")
    if piece.kind in ("word", "text", "quantity") and (unit := parse_unit(printed)):
        return dimension_of(unit)
    return _compound(piece, notation) ** power


def _compound(piece: Piece, notation: Notation) -> Dimension:
    if piece.kind == "number" and piece.text == "1":
        return DIMENSIONLESS
    if piece.text == SQUARE and notation.bracketed_bases:
        return LETTERS[spell(piece.parts[0])]
    if piece.text == SQUARE and (node := read_quietly(piece.parts[0])):
        return notation.measure(node)
    if piece.text == r"\frac":
        return _product(piece.parts[0], notation) / _product(piece.parts[1], notation)
    if piece.text in (ROUND, r"\sqrt") or piece.kind == "group":
        return _product(piece.parts[0], notation) ** (Fraction(1, 2) if piece.text == r"\sqrt" else 1)
    raise UnreadableError("not a dimension")
