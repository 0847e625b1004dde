"""Decibels name what a logarithm did, so between levels they are only labels."""

import math
import re

from slipcheck.evidence import Remark, remark
from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.measures import dimension_named, dimension_of, result_unit
from slipcheck.expr.tree import Kind, Node

LEVEL = re.compile(r"\\?(?:dB|deci ?\\?bel)(m|W|i|)")
LOGARITHMS = ("logarithm", "lg", "ln")
REFERENCES = {"m": "mW", "W": "W"}


def _level(node: Node) -> str | None:
    """What follows the `dB`, if the node is a level."""
    found = LEVEL.fullmatch(re.sub(r"\\[, ]|[{}~]", "", node.text).strip()) if node.kind == Kind.UNIT else None
    return found[1] if found else None


def _levels(*nodes: Node) -> set[str]:
    return {own for node in tree.find(Kind.UNIT, *nodes) if (own := _level(node)) is not None}


def without_decibels(nodes: list[Node]) -> list[Node]:
    """The nodes are pairs of sides. A plain ratio is left undecided: it may be one of powers or of amplitudes."""
    kinds = _levels(*nodes)
    if not kinds:
        return nodes
    if len(nodes) == 2 and len(kinds) == 1 and (reference := REFERENCES.get(min(kinds))):
        nodes = [_as_level(node, reference) for node in nodes]
    for node in nodes[:2]:
        is_level = _levels(node) or any(map(_is_scaled_logarithm, tree.find(Kind.MULTIPLY, node)))
        if not is_level and (node.kind != Kind.ADD or Kind.UNIT in node.kinds):
            raise UndecidedError("cannot tell whether the ratio is one of powers or of amplitudes")
    if any(map(_combines_powers, nodes[:2])):
        raise UndecidedError("levels of power are not added or scaled as numbers are")
    alone = [_levels(node) for node in nodes[:2] if Kind.ADD not in node.kinds and _levels(node)]
    if len({own.isdisjoint(REFERENCES) for own in alone}) > 1:
        raise UndecidedError("one side is a level of power, and the other a ratio")
    if {"m", "W"} <= kinds:
        nodes = [_in_milliwatts(node) for node in nodes]
    return [tree.rewrite(node, _bare) for node in nodes]


def _combines_powers(side: Node) -> bool:
    """Two powers of 10 dBm make 13 dBm, and so does twice one of them."""
    terms = tree.terms_of(side)
    if any(_levels(term).isdisjoint(REFERENCES) for term in terms) or tree.find(Kind.FUNCTION, side):
        return False
    return len(tree.find(Kind.NUMBER, side)) > 1 and all(term.kind != Kind.NEGATE for term in terms[1:])


def _is_scaled_logarithm(product: Node) -> bool:
    has_logarithm = any(part.text in LOGARITHMS for part in tree.find(Kind.FUNCTION, product))
    return has_logarithm and any(not -10 < (exact_value(factor) or 0) < 10 for factor in product.children)


def _bare(part: Node) -> Node:
    return part if _level(part) is None else tree.ONE


def _as_level(side: Node, reference: str) -> Node:
    unit = result_unit(side)
    if not unit or dimension_of(unit) != dimension_named("W"):
        return side
    return tree.multiply(tree.TEN, tree.function("lg", tree.divide(side, Node(Kind.UNIT, reference, (tree.ONE,)))))


def _in_milliwatts(side: Node) -> Node:
    terms = tree.terms_of(side)
    watts = [at for at, term in enumerate(terms) if "W" in _levels(term)]
    if watts not in ([], [0]):
        raise UndecidedError("levels with different references are mixed")
    return tree.add(side, tree.number(30)) if watts else side


def adds_powers(sides: tuple[Node, ...]) -> Remark | None:
    """Two sources of 60 dB make 63 dB, or 66 dB if they are in phase."""
    parts = (*tree.terms_of(sides[0]), sides[1])
    if len(parts) < 3 or not all(map(_levels, parts)):
        return None
    *levels, total = (exact_value(tree.rewrite(own, _bare)) or 0 for own in parts)
    return remark("added-powers") if 0 <= total - max(levels) <= 20 * math.log10(len(levels)) + 0.5 else None
