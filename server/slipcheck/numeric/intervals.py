"""The sign of a function on a closed interval, by ball arithmetic on ever smaller pieces."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from slipcheck.expr.errors import UndefinedError
from slipcheck.expr.tree import Node
from slipcheck.numeric.backends import BALLS, Scalar, precision
from slipcheck.numeric.binders import new_point
from slipcheck.numeric.evaluate import Budget, Point
from slipcheck.numeric.sampling import Model, Sample

BITS, HALVINGS = 256, 9
# In binary digits: a ball around zero that is this tight is taken for zero, as it is between the sides of an equation.
TIGHT = -200


def is_nonnegative(derivatives: Sequence[Node], name: str, stops: Sequence[Node], budget: Budget) -> bool:
    """Whether a function, given with its first derivatives, is nowhere negative from the first stop to the last.

    It may touch zero only at a stop. Raises UndecidedError.
    """
    point = new_point(BALLS, Model(), Sample(0, "unit"), budget)
    with precision(BALLS, BITS):
        low, *inner, high = (point.scalar(stop) for stop in stops)
        ends = [low, *(own for own in inner if low.real < own.real < high.real), high]
        pieces = pairwise(ends)
        return low.real < high.real and all(_holds(point, derivatives, name, *own, HALVINGS) for own in pieces)


def _holds(point: Point, derivatives: Sequence[Node], name: str, low: Scalar, high: Scalar, depth: int) -> bool:
    middle = (low + high) / 2
    whole = BALLS.widen(middle, (high - low) / 2)
    if any(_rises_from(point, derivatives, name, end, whole, way) for end, way in ((low, 1), (high, -1))):
        return True
    halves = ((low, middle), (middle, high))
    return depth > 0 and all(_holds(point, derivatives, name, *own, depth - 1) for own in halves)


def _rises_from(point: Point, derivatives: Sequence[Node], name: str, end: Scalar, whole: Scalar, way: int) -> bool:
    """By Taylor's theorem: no term at one end is negative, and nor is the remainder anywhere."""
    for order, node in enumerate(derivatives):
        everywhere, there = (_value(point, node, name, own) for own in (whole, end))
        if everywhere is None or there is None:
            return False
        if everywhere * way**order > 0:
            return True
        if not (there * way**order > 0 or (there.contains(0) and BALLS.radius(there) < TIGHT)):
            return False
    return False


def _value(point: Point, node: Node, name: str, at: Scalar) -> Scalar | None:
    try:
        value = replace(point, bound={name: at}, watching=False).scalar(node)
    except UndefinedError:
        return None
    return value.real if value.imag.is_zero() else None
