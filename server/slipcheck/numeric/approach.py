"""A remainder in one given limit. The variable that vanishes has a name of its own, so the limit is not guessed."""

import math
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError, UndefinedError
from slipcheck.expr.tree import Kind, Node
from slipcheck.numeric.backends import precision
from slipcheck.numeric.evaluate import Point
from slipcheck.numeric.matrices import Value

VANISHING = tree.symbol("vanishing~")
BITS, SUMMING_BITS = 2048, 192
# The variable is about 2 to the minus each depth. Exponentials, sums and integrals allow only the shallow ladders.
LADDERS = ((16, 48, 144), (4, 6, 8), (2, 3, 4))
SUMMING = frozenset({Kind.SUM, Kind.PRODUCT, Kind.INTEGRAL, Kind.LIMIT})
# In binary digits: a ratio this small, or one that falls this far on one rung, needs no more thought.
NEGLIGIBLE, STEEP = -100, 20


class Rung(NamedTuple):
    depth: float
    ratio: float  # the binary logarithm of the error over the least gauge
    values: tuple[Value, Value]


def is_negligible(point: Point, left: Node, right: Node, gauges: tuple[Node, ...]) -> tuple[bool, Value, Value]:
    """Whether the sides differ by less than each gauge as the variable tends to zero from above."""
    is_summed = not SUMMING.isdisjoint(left.kinds | right.kinds)
    reason = UndefinedError("the remainder cannot be measured")
    with precision(point.backend, SUMMING_BITS if is_summed else BITS):
        for ladder in LADDERS[is_summed:]:
            try:
                rungs = [_rung(point, left, right, gauges, depth, is_summed) for depth in ladder]
            except _UnrealError:
                raise
            except UndefinedError as error:
                reason = error
                continue
            return _falls(rungs), *rungs[-1].values
    raise reason


class _UnrealError(UndefinedError):
    """No other ladder would help."""


def _rung(point: Point, left: Node, right: Node, gauges: tuple[Node, ...], depth: int, is_summed: bool) -> Rung:
    # Each sample takes other points, so that an oscillation or a parity shows.
    backend, far = point.backend, 2**depth + point.sample.seed % 3
    value = 1 / backend.number(far)
    fresh = replace(point, known={}, watching=False, left_reals=False)
    fresh.bound, fresh.pinned = ({VANISHING.text: value}, {}) if is_summed else ({}, {VANISHING: value})
    point.budget.spend(2 * (left.size + right.size))
    one, other = fresh.scalar(left), fresh.scalar(right)
    if fresh.left_reals:
        raise _UnrealError("a side is not real in this limit")
    arguments = (own for call in tree.find(Kind.CALL, left, right) for own in call.children[1:])
    if any(backend.magnitude(fresh.scalar(own)) > max(depth / 4, 8) for own in arguments):
        raise UndecidedError("an unknown function has no known limit")
    sizes = [fresh.scalar(gauge) for gauge in gauges]
    if any(backend.radius(size) > backend.magnitude(size) - 10 or size == 0 for size in sizes):
        raise UndefinedError("a term is too small to measure")
    ratios = [(one - other) / size for size in sizes]
    ratio, blur = max(map(backend.magnitude, ratios)), max(map(backend.radius, ratios))
    if blur > max(ratio - 10, NEGLIGIBLE):
        raise UndefinedError("the remainder is too small to measure")
    return Rung(math.log2(far), max(ratio, blur), (one, other))


def _falls(rungs: list[Rung]) -> bool:
    """A ratio that tends to a constant falls ever more slowly. One that vanishes follows a power or a logarithm."""
    last = rungs[-1].ratio
    if last < NEGLIGIBLE:
        return True
    steps = list(pairwise(rungs))
    drops = [one.ratio - other.ratio for one, other in steps]
    powers = [drop / (other.depth - one.depth) for drop, (one, other) in zip(drops, steps, strict=True)]
    logarithms = [drop / math.log2(other.depth / one.depth) for drop, (one, other) in zip(drops, steps, strict=True)]
    by_power = drops[1] > STEEP or powers[1] > max(0.2, 0.9 * powers[0])
    by_logarithm = logarithms[1] > 0.7 and abs(logarithms[1] - logarithms[0]) < 0.15
    if last < 0 and (by_power or by_logarithm):
        return True
    if logarithms[1] < 0.25:
        return False
    raise UndecidedError("the size of the remainder is too close to call")
