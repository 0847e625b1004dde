"""Equations between dimensions, as in `[F] = [m][a] = M L T^{-2}` and `[E] = \\mathrm{J}`."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from slipcheck.checks.dimensions.directives import BRACKETS
from slipcheck.checks.dimensions.inference import Inference, MismatchError
from slipcheck.checks.dimensions.reading import name_of_quantity
from slipcheck.checks.dimensions.statements import Statements, Trust, stating
from slipcheck.document.account import Account, Judged
from slipcheck.expr.dimension import DIMENSIONLESS, Basis, Dimension, Source, unknown
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.measures import dimension_of
from slipcheck.expr.tree import Node
from slipcheck.expr.unit_names import parse_unit
from slipcheck.languages import GRAMMAR
from slipcheck.parse.pieces import ROUND, SQUARE, Piece, Run, descend, spell
from slipcheck.read.members import read_quietly

LETTERS = {**BRACKETS, r"\Theta": BRACKETS["Θ"]}
MECHANICAL = frozenset("MLT")
TIMES = (r"\cdot", r"\times", "*")
ABOUT_DIMENSIONS = re.compile(GRAMMAR["dimension"])


class Comparison(NamedTuple):
    left: Dimension
    right: Dimension


@dataclass(frozen=True)
class Notation:
    measure: Callable[[Node], Dimension]  # the dimension of an expression in brackets
    bracketed_bases: bool  # `[T]` is time, rather than the dimension of a symbol `T`
    upright_bases: bool  # an upright `T` is time, rather than the tesla


def is_dimension_of(run: Run) -> bool:
    """Whether a side is one expression in square brackets."""
    return len(run) == 1 and run[0].text == SQUARE and not run[0].scripts and read_quietly(run[0].parts[0]) is not None


def compare(account: Account, judged: Judged, statements: Statements) -> Comparison | None:
    """Both sides, if both are known. Otherwise the equation may state the dimension of a symbol."""

    def lookup(node: Node) -> Dimension:
        own = statements.about(name_of_quantity(node), judged.item)
        is_known = own and own.trust >= Trust.NAMED and own.item <= judged.item
        return own.dimension if own and own.dimension and is_known else unknown()

    link, is_later, at = judged.step.link, judged.step.is_later, account.prose.offsets[judged.item]
    try:
        left = _side(link.left.run, Inference(lookup).of, is_subject=not is_later)
        right = _side(link.right.run, Inference(lookup).of, is_subject=False)
    except MismatchError:
        return None
    if left is None or right is None or right.unknowns or not link.right.run or link.sign not in ("=", r"\equiv"):
        return None
    # `[x] = 1` and `[A] = M` have other meanings.
    is_announced = ABOUT_DIMENSIONS.search(account.prose.text, max(at - 400, 0), at) or statements.has_printed
    if not is_announced and len(right.powers) < 2 and link.right.run[0].kind in ("number", "letter"):
        return None
    subject = None if is_later else read_quietly(link.left.run[0].parts[0])
    name = name_of_quantity(subject) if subject else ""
    if name and (left.unknowns or any(source.basis == Basis.PRINTED for source in left.sources)):
        statements.add(stating(name, right, Source(Basis.PRINTED, name, judged.item)))
        return None
    return None if left.unknowns else Comparison(left, right)


def _side(run: Run, measure: Callable[[Node], Dimension], is_subject: bool) -> Dimension | None:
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
