"""Exact values of expressions that hold only rational arithmetic."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

from slipcheck.expr import tree
from slipcheck.expr.tree import Kind, Node

LARGEST_BITS = 40_000


def _sum(*terms: Fraction) -> Fraction:
    return sum(terms, Fraction())


def _product(*factors: Fraction) -> Fraction:
    return math.prod(factors, start=Fraction(1))


def _power(base: Fraction, exponent: Fraction) -> Fraction | None:
    bits = max(base.numerator.bit_length(), base.denominator.bit_length())
    if exponent.denominator != 1 or abs(exponent) * bits > LARGEST_BITS:
        return None
    return base**exponent.numerator


OPERATIONS: dict[Kind, Callable[..., Fraction | None]] = {
    Kind.ADD: _sum,
    Kind.NEGATE: lambda term: -term,
    Kind.MULTIPLY: _product,
    Kind.DIVIDE: lambda top, bottom: top / bottom,
    Kind.POWER: _power,
}
FUNCTIONS: dict[str, Callable[..., Fraction | int | None]] = {
    "abs": abs,
    "floor": math.floor,
    "ceiling": math.ceil,
    "max": max,
    "min": min,
    "factorial": lambda n: math.factorial(int(n)) if n.denominator == 1 and 0 <= n <= 2000 else None,
}


@lru_cache(maxsize=4096)
def exact_value(node: Node) -> Fraction | None:
    """None if the expression is not rational arithmetic, is undefined, or would be huge."""
    if node.kind == Kind.NUMBER:
        return Fraction(node.text.removesuffix("..."))
    operation = FUNCTIONS.get(node.text) if node.kind == Kind.FUNCTION else OPERATIONS.get(node.kind)
    if operation is None or node.free:
        return None
    values = [exact_value(child) for child in node.children]
    try:
        result = None if None in values else operation(*values)
    except ZeroDivisionError:
        return None
    return None if result is None else Fraction(result)


def is_bare(node: Node) -> bool:
    """Whether it is a number with no unit."""
    return not node.free and Kind.UNIT not in node.kinds


def is_power_of_ten(node: Node) -> bool:
    return node.kind == Kind.POWER and node.children[0] == tree.TEN and not node.free
