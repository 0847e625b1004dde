"""Definite integrals with an error estimate. What does not converge has no value here.

`acb.integral` cannot take infinite limits or endpoint singularities, and `mpmath.quad` returns wrong numbers without
complaint, so the two classical rules are run on either back end's numbers under one test of convergence.
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, lru_cache
from itertools import pairwise

from flint import arb

from slipcheck.expr.errors import Cause, Obstacle, UndefinedError
from slipcheck.numeric import convergence
from slipcheck.numeric.backends import BALLS, Backend, Scalar, precision

Integrand = Callable[[Scalar], Scalar]
Estimate = tuple[Scalar, Scalar]  # of the integral, and of the integral of the absolute value

BITS = 384
# Two successive estimates must agree to this many bits of the integrand's size.
AGREEMENT = 46
NEGLIGIBLE = 70
# A growing exponential reaches sizes whose logarithms are too large for a float to tell apart.
LARGEST_SIZE = 1e9
LEVELS, REACH = 7, 6.0
NOT_CONVERGING = Obstacle("the integral does not converge numerically", Cause.DIVERGENT_INTEGRAL)


class ElusiveError(UndefinedError):
    """The integral of the absolute value is seen to exist, but the rule cannot reach enough digits."""

    def __init__(self) -> None:
        super().__init__(Obstacle("the integral settles too slowly to be found", Cause.INACCURATE))


def fewest_places(low: Scalar | None, high: Scalar | None) -> int:
    """At how many the integrand is evaluated, at the least, before the rules settle."""
    return 100 if low is None or high is None else 36


def integrate(
    backend: Backend, integrand: Integrand, low: Scalar | None, high: Scalar | None, steep: bool = False
) -> Estimate:
    """A missing limit is infinite; at most one may be missing. Gauss's rule would miss a `steep` rise at an end."""
    if low is not None and high is not None and not steep:
        try:
            return _converged(backend, _gauss(backend, integrand, low, high, backend.gauss_orders))
        except UndefinedError:
            pass
    value, size = _converged(backend, _double_exponential(backend, integrand, low, high))
    # The terms that the rule leaves out.
    return backend.widen(value, size * 2.0 ** (10 - NEGLIGIBLE)), size


def integrate_waves(backend: Backend, integrand: Integrand, start: Scalar, period: Scalar, settled: int) -> Estimate:
    """From a point to infinity, as a series with a term for each period. A negative period leads the other way."""

    @cache
    def wave(count: int) -> Estimate:
        ends = (start + period * count, start + period * (count + 1))
        if count < max(settled, 2):
            return integrate(backend, integrand, *ends)
        rough, fine = _gauss(backend, integrand, *ends, backend.gauss_orders[1:])
        _converged(backend, iter((rough, fine)))
        return fine

    # Whole periods of sin x add up to zero, so the waves themselves must be seen to die down.
    early, middle, late = (backend.magnitude(wave(2**scale)[1]) for scale in convergence.FAR_SCALES)
    steady = abs(middle - late - 2 * (early - middle)) < 0.02
    if not middle - late > max(0.2 if steady else 2, 1.5 * (early - middle)):
        raise UndefinedError(NOT_CONVERGING)
    try:
        value = convergence.infinite_sum(backend, lambda count: wave(count)[0], 0, settled)
    except convergence.SlowError:
        raise ElusiveError from None
    except UndefinedError:
        raise UndefinedError(NOT_CONVERGING) from None
    return value if period.real > 0 else -value, wave(0)[1]


def _converged(backend: Backend, estimates: Iterator[Estimate]) -> Estimate:
    (before, before_size), calm = next(estimates), 0
    for value, size in estimates:
        scale = backend.magnitude(size)
        # A principal value such as that of 1/x settles by symmetry, but the integral of its size does not.
        steady = backend.magnitude(size - before_size) <= scale - 4.5
        if steady and backend.magnitude(value - before) <= scale - AGREEMENT:
            error = backend.absolute(value - before) + size * backend.number(2) ** (
                48 - min(backend.bits, convergence.SERIES_BITS)
            )
            return backend.widen(value, error), size
        calm = (calm + 1) * (backend.magnitude(size - before_size) <= scale - 7)
        before, before_size = value, size
    raise ElusiveError if calm > 2 else UndefinedError(NOT_CONVERGING)


def _gauss(
    backend: Backend, integrand: Integrand, low: Scalar, high: Scalar, orders: tuple[int, ...]
) -> Iterator[Estimate]:
    middle, half = (low + high) / 2, (high - low) / 2
    for order in orders:
        terms = [integrand(middle + half * node) * weight * half for node, weight in _gauss_nodes(backend, order)]
        yield _blurred(backend, sum(terms), size := sum(map(backend.absolute, terms))), backend.middle(size)


def _blurred(backend: Backend, value: Scalar, size: Scalar) -> Scalar:
    """Rounding that has swallowed the terms must not pass for agreement."""
    if backend.radius(value) > max(backend.magnitude(backend.middle(size)) - AGREEMENT, -backend.bits / 2):
        raise UndefinedError(NOT_CONVERGING)
    return value


def _double_exponential(backend: Backend, integrand: Integrand, low: Scalar, high: Scalar) -> Iterator[Estimate]:
    def term(step: float) -> Scalar:
        growth, slope = _exponential_node(backend, step)
        if low is None or high is None:
            return backend.middle(integrand(low + growth if high is None else high - growth) * growth * slope)
        # Measuring from the nearer end keeps the digits that a singularity there needs.
        share, width = 1 / (1 + (growth if step > 0 else 1 / growth) ** 2), high - low
        place = high - width * share if step > 0 else low + width * share
        return backend.middle(integrand(place) * 2 * width * share * (1 - share) * slope)

    total, rows = term(0.0), {side: _outwards(backend, term, side) for side in (1, -1)}
    size = backend.absolute(total) + sum(backend.absolute(value) for row in rows.values() for value in row)
    if backend.magnitude(size) > LARGEST_SIZE:
        raise UndefinedError(NOT_CONVERGING)
    reach = {}
    for side, row in rows.items():
        matters = [
            at for at, value in enumerate(row) if backend.magnitude(value) > backend.magnitude(size) - NEGLIGIBLE
        ]
        reach[side] = (max(matters, default=-1) + 2) / 2
        total += sum(row)
    if cut_short := [row for side, row in rows.items() if reach[side] > len(row) / 2]:
        raise ElusiveError if all(_dies_down(backend, row) for row in cut_short) else UndefinedError(NOT_CONVERGING)
    yield total / 2, size / 2
    for level in range(2, LEVELS + 1):
        width = 0.5**level
        for side, far in reach.items():
            for odd in range(1, int(far / width), 2):
                value = term(side * odd * width)
                total, size = total + value, size + backend.absolute(value)
        yield total * width, size * width


def _dies_down(backend: Backend, row: list[Scalar]) -> bool:
    """Whether the terms fall ever faster, as they do at an end where the integrand is a power just above -1."""
    falls = [before - after for before, after in pairwise(map(backend.magnitude, row[-4:]))]
    return len(row) > 7 and falls[0] > 0 and falls[2] > max(2, 1.4 * falls[1]) and falls[1] > 1.4 * falls[0]


def _outwards(backend: Backend, term: Callable[[float], Scalar], side: int) -> list[Scalar]:
    """The terms of the coarsest rule on one side. Going on after they are small finds a second peak or a slow tail."""
    row: list[Scalar] = []
    for count in range(1, int(2 * REACH) + 1):
        try:
            value = term(side * count / 2)
        except UndefinedError:
            break
        row.append(value)
        # Further out, rounding would leave only noise in an integrand whose terms cancel.
        if count > 6 and backend.magnitude(value) < max(map(backend.magnitude, row)) - NEGLIGIBLE:
            break
    return row


def _fraction(value: arb) -> Fraction:
    mantissa, exponent = value.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


@lru_cache(maxsize=16)
def _gauss_nodes(backend: Backend, order: int) -> list[tuple[Scalar, Scalar]]:
    with precision(BALLS, convergence.SERIES_BITS), precision(backend, convergence.SERIES_BITS):
        roots = [arb.legendre_p_root(order, index, weight=True) for index in range(order)]
        return [(backend.number(_fraction(node)), backend.number(_fraction(weight))) for node, weight in roots]


@lru_cache(maxsize=8192)
def _exponential_node(backend: Backend, step: float) -> tuple[Scalar, Scalar]:
    """exp(π/2 sinh t), and the derivative of its exponent."""
    with precision(BALLS, BITS), precision(backend, BITS):
        half_pi = arb(math.pi / 2)
        growth, slope = (half_pi * arb(step).sinh()).exp(), half_pi * arb(step).cosh()
        return backend.number(_fraction(growth)), backend.number(_fraction(slope))


def sign_changes(backend: Backend, function: Integrand, grid: list[Scalar], noise: int = 24) -> list[Scalar]:
    """The zeros that a real function crosses between the points of a grid. Its last `noise` bits are not trusted."""
    known = []
    for point in grid:
        try:
            value = backend.middle(function(point))
        except UndefinedError:
            value = None
        known.append((point, value if value is not None and backend.is_real(value) else None))
    zeros = [point for point, value in known if value is not None and value == 0]
    for (left, before), (right, after) in pairwise(known):
        if before is not None and after is not None and before.real * after.real < 0:
            zeros += _refine(backend, function, (left, before), (right, after), noise)
    return zeros


def _refine(backend: Backend, function: Integrand, old: Estimate, new: Estimate, noise: int) -> list[Scalar]:
    """The Illinois method. A pole also changes sign, so the function must become small."""
    start = max(backend.magnitude(old[1]), backend.magnitude(new[1]))
    for attempt in range(120):
        halve = attempt < 8
        point = backend.middle(
            (old[0] + new[0]) / 2 if halve else new[0] - new[1] * (new[0] - old[0]) / (new[1] - old[1])
        )
        try:
            value = function(point)
        except UndefinedError:
            return []
        if backend.magnitude(value) < min(start, 0) - backend.bits + noise:
            return [backend.widen(point, point * backend.number(2) ** (noise + 20 - backend.bits))]
        value = backend.middle(value)
        old = new if value.real * new[1].real < 0 else old if halve else (old[0], old[1] / 2)
        new = (point, value)
    return []
