"""Exact rewritings that make a sum or an integral easier for numbers."""

from functools import lru_cache
from itertools import product

from slipcheck.expr import tree
from slipcheck.expr.exact import exact_value
from slipcheck.expr.tree import IMAGINARY, ONE, TWO, Kind, Node

MOST_TERMS = 8


@lru_cache(maxsize=256)
def separated(integral: Node) -> Node:
    """An integral of numbers with its constant factors in front. An inner one then often needs evaluating only once."""
    body, variable, *ends = integral.children
    factors = _factors(body, variable.text)
    outside = [factor for factor in factors if variable.text not in factor.mentions]
    if not any(factor.mentions for factor in outside):
        return integral
    inside = tree.multiply(*(factor for factor in factors if variable.text in factor.mentions))
    return Node(Kind.MULTIPLY, "", (*outside, integral.rebuilt((inside, variable, *ends))))


def _factors(node: Node, name: str) -> list[Node]:
    if node.kind == Kind.INTEGRAL and node.binds and (inner := separated(node)) != node:
        return [factor for child in inner.children[:-1] for factor in _factors(child, name)] + [inner.children[-1]]
    if name not in node.mentions:
        return [node]
    if node.kind == Kind.MULTIPLY:
        return [factor for child in node.children for factor in _factors(child, name)]
    if node.kind == Kind.NEGATE:
        return [tree.number(-1), *_factors(node.children[0], name)]
    if node.kind == Kind.DIVIDE:
        return [*_factors(node.children[0], name), *(tree.divide(ONE, f) for f in _factors(node.children[1], name))]
    if node.kind == Kind.FUNCTION and node.text == "exp":
        terms = spread(node.children[0], name, waves=False)
        if len(terms) > 1 and all(len(term.mentions) < len(node.mentions) for term in terms) and _are_even(terms):
            return [tree.function("exp", term) for term in terms]
    return [node]


def _are_even(terms: list[Node]) -> bool:
    """Splitting `e^{-(x^2+y^2)}` helps. Splitting `e^{1000 - x}` would only trade one large number for another."""
    return all(term.mentions for term in terms)


def spread(node: Node, name: str, waves: bool = True) -> list[Node]:
    """The terms of a node with its brackets multiplied out, and with `waves` its sines and cosines as exponentials."""
    children, found = node.children, [node]
    if name not in node.mentions:
        return found
    if node.kind == Kind.ADD:
        found = [term for child in children for term in spread(child, name, waves)]
    elif node.kind == Kind.NEGATE:
        found = [tree.negate(term) for term in spread(children[0], name, waves)]
    elif node.kind == Kind.DIVIDE:
        found = [tree.divide(term, children[1]) for term in spread(children[0], name, waves)]
    elif node.kind == Kind.MULTIPLY and len(children) <= 6:
        found = [tree.multiply(*terms) for terms in product(*(spread(child, name, waves) for child in children))]
    elif waves and node.kind == Kind.POWER and exact_value(children[1]) == 2:
        found = spread(tree.multiply(children[0], children[0]), name)
    elif waves and node.kind == Kind.FUNCTION and node.text in ("sin", "cos"):
        phase = tree.multiply(IMAGINARY, children[0])
        below = TWO if node.text == "cos" else tree.multiply(TWO, IMAGINARY)
        up, down = (tree.divide(tree.function("exp", own), below) for own in (phase, tree.negate(phase)))
        found = [up, down if node.text == "cos" else tree.negate(down)]
    return found if len(found) <= MOST_TERMS else [node]
