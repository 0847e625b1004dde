"""Definite integrals with an error estimate. What does not converge has no value here.

`acb.integral` cannot take infinite limits or endpoint singularities, and `mpmath.quad` returns wrong numbers without
complaint, so the two classical rules are run on either back end's numbers under one test of convergence.
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache

from flint import arb

from slipcheck.numeric.backends import BALLS, Backend, Scalar, precision
from slipcheck.numeric.errors import UndefinedError

Integrand = Callable[[Scalar], Scalar]
Estimate = tuple[Scalar, Scalar]  # of the integral, and of the integral of the absolute value

BITS = 192
# Two successive estimates must agree to this many bits of the integrand's size.
AGREEMENT = 46
NEGLIGIBLE = 70
LEVELS, REACH = 7, 4.2
NOT_CONVERGING = "the integral does not converge numerically"


def integrate(backend: Backend, integrand: Integrand, low: Scalar | None, high: Scalar | None) -> Estimate:
    """A missing limit is infinite; at most one may be missing."""
    if low is not None and high is not None:
        try:
            return _converged(backend, _gauss(backend, integrand, low, high))
        except UndefinedError:
            pass
    return _converged(backend, _double_exponential(backend, integrand, low, high))


def _converged(backend: Backend, estimates: Iterator[Estimate]) -> Estimate:
    before, before_size = next(estimates)
    for value, size in estimates:
        scale = backend.magnitude(size)
        # A principal value such as that of 1/x settles by symmetry, but the integral of its size does not.
        steady = backend.magnitude(size - before_size) <= scale - 4.5
        if steady and backend.magnitude(value - before) <= scale - AGREEMENT:
            error = backend.absolute(value - before) + size * 2.0**-NEGLIGIBLE * 1000
            return backend.widen(value, error), size
        before, before_size = value, size
    raise UndefinedError(NOT_CONVERGING)


def _gauss(backend: Backend, integrand: Integrand, low: Scalar, high: Scalar) -> Iterator[Estimate]:
    middle, half = (low + high) / 2, (high - low) / 2
    for order in backend.gauss_orders:
        terms = [integrand(middle + half * node) * weight * half for node, weight in _gauss_nodes(backend, order)]
        yield backend.middle(sum(terms)), backend.middle(sum(map(backend.absolute, terms)))


def _double_exponential(backend: Backend, integrand: Integrand, low: Scalar, high: Scalar) -> Iterator[Estimate]:
    def term(step: float) -> Scalar:
        growth, slope = _exponential_node(backend, step)
        if low is None or high is None:
            return integrand(low + growth if high is None else high - growth) * growth * slope
        share, width = 1 / (1 + growth * growth), high - low
        return integrand(high - width * share) * 2 * width * share * (1 - share) * slope

    total = backend.middle(term(0.0))
    size, reach = backend.absolute(total), {1: REACH, -1: REACH}
    limit = REACH if low is not None and high is not None else REACH + 1
    for level in range(1, LEVELS + 1):
        width = 0.5**level
        for side in reach:
            step, small = width, 0
            while step <= (limit if level == 1 else reach[side]) and (level > 1 or small < 2):
                value = backend.middle(term(side * step))
                total, size = total + value, size + backend.absolute(value)
                small = small + 1 if backend.magnitude(value) <= backend.magnitude(size) - NEGLIGIBLE else 0
                step += width if level == 1 else 2 * width
            if level == 1:
                if not small:
                    raise UndefinedError(NOT_CONVERGING)
                reach[side] = step - width * small
        yield total * width, size * width


def _fraction(value: arb) -> Fraction:
    mantissa, exponent = value.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


@lru_cache(maxsize=16)
def _gauss_nodes(backend: Backend, order: int) -> list[tuple[Scalar, Scalar]]:
    with precision(BALLS, BITS), precision(backend, BITS):
        roots = [arb.legendre_p_root(order, index, weight=True) for index in range(order)]
        return [(backend.number(_fraction(node)), backend.number(_fraction(weight))) for node, weight in roots]


@lru_cache(maxsize=8192)
def _exponential_node(backend: Backend, step: float) -> tuple[Scalar, Scalar]:
    """exp(π/2 sinh t), and the derivative of its exponent."""
    with precision(BALLS, BITS), precision(backend, BITS):
        half_pi = arb(math.pi / 2)
        growth, slope = (half_pi * arb(step).sinh()).exp(), half_pi * arb(step).cosh()
        return backend.number(_fraction(growth)), backend.number(_fraction(slope))


def sign_changes(backend: Backend, function: Integrand, grid: list[Scalar]) -> list[Scalar]:
    """The zeros that a real function crosses between the points of a grid."""
    known = []
    for point in grid:
        try:
            value = backend.middle(function(point))
        except UndefinedError:
            value = None
        known.append((point, value if value is not None and backend.is_real(value) else None))
    zeros = [point for point, value in known if value is not None and value == 0]
    for (left, before), (right, after) in zip(known, known[1:], strict=False):
        if before is not None and after is not None and before.real * after.real < 0:
            zeros += _refine(backend, function, (left, before), (right, after))
    return zeros


def _refine(backend: Backend, function: Integrand, old: Estimate, new: Estimate) -> list[Scalar]:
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
        if backend.magnitude(value) < min(start, 0) - backend.bits + 24:
            return [backend.widen(point, point * backend.number(2) ** (44 - backend.bits))]
        value = backend.middle(value)
        old = new if value.real * new[1].real < 0 else old if halve else (old[0], old[1] / 2)
        new = (point, value)
    return []
