"""Asymptotic series. They need not converge: the remainder after some terms must be as small as the next term."""

from slipcheck.document.step import Sides
from slipcheck.expr import tree
from slipcheck.expr.exact import exact_value
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.links import Link
from slipcheck.parse.pieces import descend, spell

SIGN = r"\sim"
TESTED_TERMS = 6


def is_series(link: Link) -> bool:
    """Whether `\\sim` stands before an endless sum, or before terms that end in dots."""
    if link.sign != SIGN:
        return False
    for run in descend(link.right.run):
        if len(run) > 3 and run[-1].is_sign((r"\dots",)) and run[-2].is_sign(("+", "-")):
            return True
        if any(piece.is_sign((r"\sum",)) and spell(piece.script("^")) == r"\infty" for piece in run):
            return True
    return False


def as_expansion(sides: Sides) -> Sides:
    """The sides with an order term. A factor in front goes to the left, lest it dwarf the remainder."""
    left, right = sides[0], tree.rewrite(sides[1], _cut_off)
    factors = tree.factors_of(right)
    series = [factor for factor in factors if Kind.ORDER in factor.kinds]
    front = tree.multiply(*(factor for factor in factors if Kind.ORDER not in factor.kinds))
    return (tree.divide(left, front), series[0]) if len(series) == 1 else (left, right)


def _cut_off(node: Node) -> Node:
    if node.kind != Kind.SUM or node.children[3] != tree.INFINITY or (first := exact_value(node.children[2])) is None:
        return node
    body, index = node.children[:2]
    *terms, following = (tree.substitute(body, {index.text: tree.number(first + at)}) for at in range(TESTED_TERMS + 1))
    return tree.add(*terms, Node(Kind.ORDER, "O", (following,)))
