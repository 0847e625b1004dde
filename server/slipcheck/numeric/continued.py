"""Endless continued fractions. The terms in each place of the period go on as the lowest polynomial through them."""

from collections.abc import Iterator
from itertools import cycle, islice, pairwise

from slipcheck.expr.errors import Cause, Obstacle, UndefinedError
from slipcheck.numeric.backends import Scalar
from slipcheck.numeric.evaluate import Point, as_integer

# Odd and even depths in turn show up a fraction that swings between two values.
DEPTHS, AGREEMENT = (12, 25, 50, 101, 202, 405, 810), 56


def continued_fraction(point: Point, period: Scalar, *terms: Scalar) -> Scalar:
    backend, count = point.backend, 2 * (as_integer(point.backend, period) or 1)
    runs = cycle([_going_on([backend.middle(term) for term in terms[first::count]]) for first in range(count)])
    known: list[Scalar] = []
    point.estimated, before = True, None
    for depth in DEPTHS:
        point.budget.spend(3 * depth)
        known += map(next, islice(runs, 2 * depth - len(known)))
        value = backend.number(0)
        for at in range(2 * depth - 2, -1, -2):
            value = backend.middle(known[at] / (known[at + 1] + value))
        if not backend.is_finite(value):
            break
        if before is not None and backend.magnitude(value - before) < backend.magnitude(value) - AGREEMENT:
            return backend.widen(value, backend.absolute(value - before) + backend.absolute(value) * 2.0**-100)
        before = value
    raise UndefinedError(Obstacle("the continued fraction does not settle", Cause.INACCURATE))


def _going_on(values: list[Scalar]) -> Iterator[Scalar]:
    differences = []
    while values:
        differences.append(values[0])
        values = [after - before for before, after in pairwise(values)]
    while True:
        yield differences[0]
        differences = [*(own + higher for own, higher in pairwise(differences)), differences[-1]]
