"""Infinite sums and limits, by numbers. What diverges, oscillates or settles too slowly has no value here."""

import math
from collections.abc import Callable
from functools import cache
from itertools import accumulate, pairwise

from slipcheck.expr.errors import Cause, InfiniteError, Obstacle, UndefinedError
from slipcheck.expr.functions import FUNCTIONS
from slipcheck.numeric.backends import Backend, Scalar, precision

Term = Callable[[int], Scalar]

SERIES_BITS = 448
DIRECT_TERMS, LEVIN_ORDERS, LEAST_HEAD = 400, (34, 46), 6
# The terms are looked at near 2 to each of these, to see by which power of the index they fall.
FAR_SCALES = (12, 24, 48)
# The least such power for terms that turn, as those of an alternating series do, and for any others.
TURNING_DECAY, PLAIN_DECAY = 0.05, 1.15
# Less will do for a steady power, which no logarithm can mimic.
STEADY_DECAY = 1.005
# An odd step shows up a sequence that swings between two limits.
FITTED_FROM, FITTED_STEP, FITTED_POINTS = 16, 3, 31
NOT_SUMMABLE = Obstacle("the sum does not converge numerically", Cause.DIVERGENT)
NO_LIMIT = Obstacle("the limit does not converge numerically", Cause.DIVERGENT)


class SlowError(UndefinedError):
    """The terms fall fast enough for a sum to exist, but it could not be found."""

    def __init__(self) -> None:
        super().__init__("the sum settles too slowly to be added up")


def infinite_sum(backend: Backend, term: Term, start: int, settled: int = 0) -> Scalar:
    """Terms are added one by one at least up to the index `settled`; past it they must follow one pattern."""
    term = cache(term)
    with precision(backend, max(backend.bits, SERIES_BITS)):
        # Acceleration also "sums" divergent series, so first look far out at how the terms decay.
        sizes = [max(_size(backend, term(2**scale + shift)) for shift in range(3)) for scale in FAR_SCALES]
        decay = _decay(sizes)
        one, two, three = (term(2 ** FAR_SCALES[-1] + shift) for shift in range(3))
        turns = (
            backend.magnitude(two - one) > sizes[-1] - 10
            and backend.magnitude(one * three - two * two) < 2 * sizes[-1] - 30
        )
        steady = abs((sizes[0] - sizes[1]) / 12 - decay) < 0.002
        if not decay > (TURNING_DECAY if turns else STEADY_DECAY if steady else PLAIN_DECAY):
            if (sizes[1] - sizes[2]) / 24 < 1 + 1e-6 and (sign := _steady_sign(backend, term)):
                raise InfiniteError(sign)
            raise UndefinedError(NOT_SUMMABLE)
        tail = max(start + LEAST_HEAD, settled, LEAST_HEAD)
        terms = [term(index) for index in range(start, tail + LEVIN_ORDERS[1] + 1)]
        size = max(map(backend.magnitude, terms))
        if size == sizes[0] == -math.inf:
            return sum(terms)
        while decay > 20 and start + len(terms) < tail + DIRECT_TERMS and sizes[0] < size - 100:
            if max(map(backend.magnitude, terms[-6:])) < size - 100:
                return backend.widen(sum(terms), 1000 * sum(map(backend.absolute, terms[-6:])))
            if backend.magnitude(terms[-1]) > size - len(terms) / 4 and len(terms) > 100:
                break
            terms += [term(index) for index in range(start + len(terms), start + len(terms) + 16)]
            size = max(size, *map(backend.magnitude, terms[-16:]))
        if [backend.magnitude(own) > -math.inf for own in terms[-12:]] in ([True, False] * 6, [False, True] * 6):
            # Every other term is zero, as with Bernoulli's numbers.
            return infinite_sum(backend, lambda at: term(start + 2 * at) + term(start + 2 * at + 1), 0, settled)
        # Terms that turn or shrink slowly show their pattern only later.
        for first in (tail, tail + 250, tail + 1500) if turns or decay > 20 else (tail,):
            rough, fine = (_levin(backend, term, first, order) for order in LEVIN_ORDERS)
            if backend.magnitude(fine - rough) < size - 56:
                total = sum(map(term, range(start, first))) + fine
                return backend.widen(total, backend.absolute(fine - rough) + backend.absolute(fine) * 2.0**-120)
        if turns or decay > 20:
            raise SlowError
        # Levin's transform cannot follow logarithms in the terms.
        sums = list(accumulate(map(term, range(start, tail + FITTED_FROM + FITTED_STEP * FITTED_POINTS))))
        return extrapolate(backend, lambda count: sums[count - start], tail, (2, 3))


def extrapolate(backend: Backend, at: Term, settled: int, widths: tuple[int, ...] = (1, 2)) -> Scalar:
    """The limit of a sequence that nears it in powers of 1/n, each times as many powers of ln n as a width says."""
    places = [settled + FITTED_FROM + FITTED_STEP * step for step in range(FITTED_POINTS)]
    values = [backend.middle(at(place)) for place in places]
    size = max(map(backend.magnitude, values))
    for width in widths:
        rough, fine = (_fitted(backend, places[first:], values[first:], width) for first in (6, 0))
        if backend.is_finite(fine - rough) and backend.magnitude(fine - rough) < size - 50:
            return backend.widen(fine, backend.absolute(fine - rough) + backend.absolute(values[-1]) * 2.0**-120)
    raise SlowError


def _fitted(backend: Backend, places: list[int], values: list[Scalar], width: int) -> Scalar:
    """Each shape of the error is eliminated in turn, which leaves the constant."""
    numbers = list(map(backend.number, places))
    logarithms = [backend.call(FUNCTIONS["ln"], [number]) for number in numbers]
    shapes = [
        [
            logarithm ** (at % width) / number ** (at // width + 1)
            for number, logarithm in zip(numbers, logarithms, strict=True)
        ]
        for at in range(len(places) - 1)
    ]
    rows = [values, *reversed(shapes)]
    while len(rows) > 1:
        shape = rows.pop()
        shares = [before / (after - before) for before, after in pairwise(shape)]
        rows = [
            [backend.middle(a - (b - a) * share) for (a, b), share in zip(pairwise(row), shares, strict=True)]
            for row in rows
        ]
    return rows[0][0]


def _size(backend: Backend, value: Scalar) -> float:
    """A ball that holds zero is only as small as its radius, unless that is all rounding."""
    radius = backend.radius(value)
    return max(backend.magnitude(value), radius if radius > -backend.bits / 2 else -math.inf)


def _decay(sizes: list[float]) -> float:
    """The power by which the terms fall, or zero if the fall is levelling off."""
    if sizes[2] == -math.inf:
        return math.inf
    early, late = ((a - b) / (n - m) for (a, b), (m, n) in zip(pairwise(sizes), pairwise(FAR_SCALES), strict=True))
    return late if late > 3 or late > 0.75 * early else 0


def _steady_sign(backend: Backend, term: Term) -> int:
    """The sign that the terms keep far out, rather than by the luck of a few samples; otherwise 0."""
    values = [term(2**scale + shift) for scale in FAR_SCALES[1:] for shift in range(12)]
    signs = {(1 if v.real > 0 else -1 if v.real < 0 else 0) * backend.is_real(v) for v in values}
    sizes = [backend.magnitude(value) for value in values[12:]]
    regular = max(sizes) - min(sizes) < 1e-3 or sizes == sorted(sizes)
    return signs.pop() if len(signs) == 1 and regular else 0


def _levin(backend: Backend, term: Term, first: int, order: int) -> Scalar:
    """The sum from `first` on, by Levin's u-transform."""
    terms = [term(first + step) for step in range(order + 1)]
    top = bottom = backend.number(0)
    for step, (value, total) in enumerate(zip(terms, accumulate(terms), strict=True)):
        if backend.magnitude(value) == -math.inf:
            raise UndefinedError(NOT_SUMMABLE)
        weight = backend.number((-1) ** step * math.comb(order, step) * (first + step) ** (order - 2)) / value
        top, bottom = top + weight * total, bottom + weight
    if backend.magnitude(bottom) == -math.inf or not backend.is_finite(result := top / bottom):
        raise UndefinedError(NOT_SUMMABLE)
    return backend.middle(result)


def limit(backend: Backend, at: Callable[[Scalar], Scalar], depth: int, whole: bool) -> Scalar:
    """The limit of `at(n)` as n grows. `depth` is how many binary digits n needs to dwarf the formula's numbers."""
    with precision(backend, max(backend.bits, min(24 * depth, 12_000))):
        # Places that are odd and even, or else irregular, and are no powers of one number, show up an oscillation.
        offsets = (0, 1, 2, 7) if whole else (0.3183, 0.7071, 1.4427, 2.6651)
        scales = [backend.number(2) ** (depth * step) * odd for step, odd in enumerate((11, 13, 9, 15), 1)]
        values = [at(scale + offset) for scale, offset in zip(scales, offsets, strict=True)]
        if _grows(backend, values, scales):
            raise InfiniteError(1 if values[0].real > 0 else -1)
        steps = [backend.absolute(after - before) for before, after in pairwise(values)]
        changes = [max(backend.magnitude(step), backend.radius(step)) for step in steps]
        scale = max(backend.magnitude(values[-1]), 0)
        # The changes must fall like a power. A logarithm's fall slows down, and may yet be overtaken.
        falls = [before - after for before, after in pairwise(changes)]
        lost = all(backend.magnitude(step) == -math.inf for step in steps[-1:]) and changes[-1] < scale - 4 * depth
        settled = changes[-1] < scale - 8 * depth and (backend.radius(values[-1]) == -math.inf or falls[-1] > 2 * depth)
        if not (lost or settled or (8 < 0.8 * falls[0] < falls[1] and changes[-1] < scale - 60)):
            is_slow = 2 < 0.8 * falls[0] < falls[1]
            raise UndefinedError(Obstacle("the limit is neared too slowly", Cause.INACCURATE) if is_slow else NO_LIMIT)
        return backend.widen(values[-1], steps[-1] * 4)


def _grows(backend: Backend, values: list[Scalar], scales: list[Scalar]) -> bool:
    """Whether real values of one sign grow at least like a power, or just like a logarithm."""
    signs = {value.real > 0 for value in values}
    if len(signs) > 1 or not all(map(backend.is_real, values)) or -math.inf in map(backend.magnitude, values):
        return False
    rises = [after - before for before, after in pairwise(map(backend.magnitude, values))]
    runs = [after - before for before, after in pairwise(map(backend.magnitude, scales))]
    if min(rises) > 8 and rises[2] > 0.93 * rises[0]:
        return True
    slopes = [backend.magnitude((b - a) / run) for (a, b), run in zip(pairwise(values), runs, strict=True)]
    return min(rises) > 0.2 and max(slopes) - min(slopes) < 1e-11
