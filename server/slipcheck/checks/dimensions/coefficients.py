"""Whether a bare number in a formula may be a quantity whose unit is left out, as in `x = 4.9 t^2`."""

from slipcheck.document.step import Sides
from slipcheck.expr import tree
from slipcheck.expr.exact import is_bare, is_power_of_ten
from slipcheck.expr.tree import Kind, Node

# Simple fractions, and mathematical constants as laws print them: roots, logarithms, parts of pi, Bessel zeros.
_PURE = """0.5 0.25 0.75 1.5 0.707 1.41 1.414 1.73 1.732 0.866 0.577 0.69 0.693 2.303 0.368 0.632
3.14 6.28 0.785 0.637 0.318 0.159 1.11 4.44 1.22 0.61 2.44 2.405"""
PURE_DECIMALS = frozenset(_PURE.split())
SMALL = 9


def looks_measured(number: Node, sides: Sides, numerical: bool) -> bool:
    """In a `numerical` text, even a small whole number may be."""
    number = tree.unsigned(number)
    parts = list(tree.walk(number))
    digits = [part.text for part in parts if part.kind == Kind.NUMBER]
    if any(map(is_power_of_ten, parts)) or any(not own.isdigit() and own not in PURE_DECIMALS for own in digits):
        return True
    largest = max((float(own) for own in digits), default=1)
    if not digits or (number.kind == Kind.DIVIDE and largest <= SMALL):
        return False
    # The 32 of `32 \pi` and the 12 of `m L^2 / 12` come from geometry.
    geometric = largest < 100 and largest % 10 != 0
    if not any(side.free for side in sides):
        in_formula = largest == 2 and len(tree.find(Kind.UNIT, *sides)) > 2
        return not (in_formula or (geometric and _beside_pi(number, sides)))
    if numerical and largest != 1 and not any(Kind.UNIT in side.kinds for side in sides):
        return True
    return largest > SMALL and not (geometric and (_beside_pi(number, sides) or _divides(number, sides)))


def _beside_pi(number: Node, sides: Sides) -> bool:
    products = (number, *(node for node in tree.find(Kind.MULTIPLY, *sides) if number in node.children))
    return any(tree.PI in tree.walk(part) for node in products for part in tree.factors_of(node) if is_bare(part))


def _divides(number: Node, sides: Sides) -> bool:
    below = (part for node in tree.find(Kind.DIVIDE, *sides) for part in tree.factors_of(node.children[1]))
    return number.kind == Kind.DIVIDE or number in below
