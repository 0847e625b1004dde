"""Arithmetic modulo a whole number."""

import math
from fractions import Fraction

from slipcheck.expr import tree
from slipcheck.expr.errors import UndefinedError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.tree import Kind, Node

LARGEST_BINOMIAL = 5_000
POLYNOMIAL = frozenset({Kind.NUMBER, Kind.SYMBOL, Kind.ADD, Kind.NEGATE, Kind.MULTIPLY, Kind.POWER})


def whole(node: Node) -> int:
    """Raises UndefinedError."""
    if node.text == "binomial" and node.kind == Kind.FUNCTION:
        top, bottom = map(whole, node.children)
        if 0 <= top <= LARGEST_BINOMIAL and bottom >= 0:
            return math.comb(top, bottom)
    value = exact_value(node)
    if value is None or value.denominator != 1:
        raise UndefinedError("it is no whole number")
    return value.numerator


def residue(node: Node, modulus: int) -> int:
    """A quotient that is not whole stands for a product with an inverse. Raises UndefinedError."""
    children = node.children
    if node.kind in (Kind.ADD, Kind.MULTIPLY):
        parts = [residue(child, modulus) for child in children]
        return (sum(parts) if node.kind == Kind.ADD else math.prod(parts)) % modulus
    if node.kind == Kind.NEGATE:
        return -residue(children[0], modulus) % modulus
    if node.kind == Kind.POWER:
        return _power(residue(children[0], modulus), whole(children[1]), modulus)
    if node.kind == Kind.DIVIDE and (exact_value(node) or Fraction(1, 2)).denominator != 1:
        return residue(children[0], modulus) * _power(residue(children[1], modulus), -1, modulus) % modulus
    return whole(node) % modulus


def _power(base: int, exponent: int, modulus: int) -> int:
    if exponent < 0 and math.gcd(base, modulus) != 1:
        raise UndefinedError("it has no inverse")
    return pow(base, exponent, modulus)


def reduced(node: Node, modulus: Node) -> Node:
    """A congruent expression for the core's evaluator, with no huge power and no fraction."""
    children = node.children
    if node.kind in (Kind.ADD, Kind.MULTIPLY, Kind.NEGATE):
        return node.rebuilt(reduced(child, modulus) for child in children)
    if node.kind == Kind.POWER:
        return tree.function("powermod", reduced(children[0], modulus), children[1], modulus)
    if node.kind == Kind.DIVIDE and (value := exact_value(node)) and value.denominator != 1:
        return reduced(tree.multiply(children[0], tree.power(children[1], tree.number(-1))), modulus)
    return node


def is_polynomial(node: Node) -> bool:
    """Then only the residues of its symbols matter."""
    powers = tree.find(Kind.POWER, node)
    return node.kinds <= POLYNOMIAL and all(own.children[1].text.isdigit() for own in powers)
