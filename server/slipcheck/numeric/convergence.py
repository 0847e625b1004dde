"""Infinite sums and limits, by numbers. What diverges, oscillates or settles too slowly has no value here."""

import math
from collections.abc import Callable
from itertools import accumulate

from slipcheck.numeric.backends import Backend, Scalar, precision
from slipcheck.numeric.errors import InfiniteError, UndefinedError

SERIES_BITS = 448
DIRECT_TERMS, LEVIN_ORDERS = 400, (34, 46)
FAR_INDICES = (2**12, 2**24)
NOT_SUMMABLE = "the sum does not converge numerically"
NO_LIMIT = "the limit does not settle numerically"


def infinite_sum(backend: Backend, term: Callable[[int], Scalar], start: int) -> Scalar:
    with precision(backend, max(backend.bits, SERIES_BITS)):
        # Acceleration also "sums" divergent series, so first look far out at how the terms decay.
        near, far = (max(backend.magnitude(term(index + shift)) for shift in (0, 1, 2)) for index in FAR_INDICES)
        decay = math.inf if far == -math.inf else (near - far) / 12
        one, other = (term(FAR_INDICES[1] + shift) for shift in (0, 1))
        alternates = backend.magnitude(one + other) < backend.magnitude(one) - 10
        if not decay > (0.05 if alternates else 1.15):
            if decay < 1.001 and backend.is_real(one) and one.real * other.real > 0 and _is_steady(backend, term):
                raise InfiniteError(1 if one.real > 0 else -1)
            raise UndefinedError(NOT_SUMMABLE)
        terms = [term(index) for index in range(start, start + LEVIN_ORDERS[1] + 8)]
        size = max(map(backend.magnitude, terms))
        while decay > 20 and len(terms) < DIRECT_TERMS and near < size - 100:
            if max(map(backend.magnitude, terms[-4:])) < size - 100:
                return backend.widen(sum(terms), 1000 * sum(map(backend.absolute, terms[-4:])))
            if backend.magnitude(terms[-1]) > size - len(terms) / 4 and len(terms) > 100:
                break
            terms += [term(index) for index in range(start + len(terms), start + len(terms) + 16)]
            size = max(size, *map(backend.magnitude, terms[-16:]))
        if size == -math.inf and near == -math.inf:
            return sum(terms)
        rough, fine = (_levin(backend, terms[: LEVIN_ORDERS[1] + 8], order) for order in LEVIN_ORDERS)
        if not backend.magnitude(fine - rough) < size - 56:
            raise UndefinedError(NOT_SUMMABLE)
        return backend.widen(fine, backend.absolute(fine - rough) + backend.absolute(fine) * 2.0**-120)


def _is_steady(backend: Backend, term: Callable[[int], Scalar]) -> bool:
    """Whether terms keep one sign far out, rather than by the luck of two samples."""
    signs = {term(FAR_INDICES[0] + shift).real > 0 for shift in range(24)}
    return len(signs) == 1


def _levin(backend: Backend, terms: list[Scalar], order: int) -> Scalar:
    """Levin's u-transform, which skips the first terms because they may be zero."""
    sums, skipped = list(accumulate(terms)), 6
    top = bottom = backend.number(0)
    for step in range(order + 1):
        index = skipped + step
        if backend.magnitude(terms[index]) == -math.inf:
            raise UndefinedError(NOT_SUMMABLE)
        weight = backend.number((-1) ** step * math.comb(order, step) * (index + 1) ** (order - 2)) / terms[index]
        top, bottom = top + weight * sums[index], bottom + weight
    result = top / bottom
    if not backend.is_finite(result):
        raise UndefinedError(NOT_SUMMABLE)
    return backend.middle(result)


def limit(backend: Backend, at: Callable[[Scalar], Scalar], depth: int, whole: bool) -> Scalar:
    """The limit of `at(n)` as n grows. `depth` is how many binary digits n needs to dwarf the formula's numbers."""
    with precision(backend, max(backend.bits, min(24 * depth, 12_000))):
        scales = [backend.number(2) ** (depth * factor) for factor in (1, 2, 3, 4)]
        # Offsets that are odd and even, or else irregular, show up an oscillation.
        offsets = (0, 1, 2, 7) if whole else (0.3183, 0.7071, 1.4427, 2.6651)
        values = [at(scale + offset) for scale, offset in zip(scales, offsets, strict=True)]
        sizes = [backend.magnitude(value) for value in values]
        steps = [backend.absolute(after - before) for before, after in zip(values, values[1:], strict=False)]
        if all(after > before + 0.35 for before, after in zip(sizes, sizes[1:], strict=False)) and sizes[0] > 0:
            signs = {1 if value.real > 0 else -1 for value in values}
            if len(signs) == 1 and all(map(backend.is_real, values)):
                raise InfiniteError(signs.pop())
        changes = [max(backend.magnitude(step), backend.radius(step)) for step in steps]
        floor = max(sizes[-1], 0) - 8 * depth
        shrinking = all(after < max(before - 8, floor) for before, after in zip(changes, changes[1:], strict=False))
        if not shrinking or changes[-1] > max(sizes[-1], 0) - 60:
            raise UndefinedError(NO_LIMIT)
        return backend.widen(values[-1], steps[-1] * 4)
