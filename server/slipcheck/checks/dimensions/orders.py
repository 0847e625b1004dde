"""A derivative with one order above the bar and another below, as `d^2 x / dt`. It needs no dimensions."""

from collections.abc import Iterator
from typing import NamedTuple

from slipcheck.document.step import Step
from slipcheck.expr.vocabulary import is_bold
from slipcheck.parse.pieces import Piece, descend, spell
from slipcheck.read.derivatives import D_MARKS

ORDERS = {"": 1, "2": 2, "3": 3, "4": 4}
# Each of these may stand for several variables: a solid angle, an area, a volume, a momentum.
MEASURES = frozenset({r"\Omega", r"\Phi", r"\Gamma", "A", "S", "V", "p", "k"})


class Uneven(NamedTuple):
    fraction: Piece
    above: int
    below: int

    @property
    def may_be_a_measure(self) -> bool:
        """As in the cross-section `d^2 \\sigma / d \\Omega`."""
        name = spell((self.fraction.parts[1][1].without(),))
        return self.below == 1 and (name in MEASURES or is_bold(name))


def uneven_orders(piece: Piece) -> Uneven | None:
    """`d \\sigma / d Q^2` is none, since it is a derivative by a square."""
    top, bottom, *_ = (*piece.parts, (), ())
    if piece.text != r"\frac" or not top or len(bottom) != 2 or top[0].text not in D_MARKS:
        return None
    if bottom[0].text != top[0].text or bottom[0].scripts or "^" in spell((bottom[1].without(),)):
        return None
    above, below = (ORDERS.get(spell(own.script("^")), 0) for own in (top[0], bottom[1]))
    return Uneven(piece, above, below) if above > 1 and below and above != below else None


def uneven_derivatives(step: Step) -> Iterator[Uneven]:
    """Those of a link, but for the side that it shares with the link before."""
    link = step.link
    for run in descend(link.right.run if step.is_later or step.continued else link.left.run + link.right.run):
        yield from filter(None, (uneven_orders(piece) for piece in run if piece.text == r"\frac"))
