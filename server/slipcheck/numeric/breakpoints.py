"""Where an integrand has a corner, a jump or a narrow peak, found from its parts. Quadrature could step over them."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError, UndefinedError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.tree import Kind, Node
from slipcheck.numeric import quadrature
from slipcheck.numeric.backends import Backend, Scalar
from slipcheck.numeric.matrices import Matrix
from slipcheck.numeric.quadrature import Integrand

CORNERED = frozenset({"abs", "sign", "sqrt", "ln", "norm"})
STEEP = frozenset({"exp", "sinh", "cosh", "tanh", "coth", "erf", "erfc"})
# Far out, each of these is a wave in its last argument.
WAVY = frozenset({"sin", "cos", "exp", "plainsinc", "Si", "Ci", "besselj", "bessely"})
GRID, MOST_CUTS = 12, 64
# An exponent that varies by less than this over the range makes no peak that quadrature could miss.
GENTLE = 30
# The distances at which an infinite range is searched.
DISTANCES = (1e-9, 0.3, 0.9, 2.1, 4.3, 8.7, 17.0, 41.0, 170.0, 1e3, 1e4, 1e6, 1e9, 1e12)

Compile = Callable[[Node], Integrand]


class Parts(NamedTuple):
    corners: tuple[Node, ...]  # the integrand has a corner or a jump where one of these is zero
    stairs: tuple[Node, ...]  # or where one of these is a whole number
    exponents: tuple[Node, ...]


@lru_cache(maxsize=256)
def _parts(body: Node, name: str) -> Parts:
    corners, stairs, exponents = [], [], []
    for part in tree.walk(body):
        children, function = part.children, part.text if part.kind == Kind.FUNCTION else ""
        if part.kind == Kind.RELATION or function in ("max", "min"):
            corners += [tree.subtract(*pair) for pair in combinations(children, 2)]
        elif function in CORNERED:
            corners.append(children[0])
        elif function in ("floor", "ceiling"):
            stairs.append(children[0])
        elif function in STEEP:
            exponents.append(children[0])
        elif part.kind == Kind.POWER:
            exact = exact_value(children[1])
            corners += [children[0]] * (exact is None or exact.denominator > 1)
            if exact is None or abs(exact) > GENTLE:
                exponents.append(tree.multiply(children[1], tree.function("ln", tree.function("abs", children[0]))))
    # A part that holds the variable of an inner integral has no one place.
    inner = {part.children[1].text for part in tree.walk(body) if part.binds}
    kept = (
        [n for n in dict.fromkeys(own) if name in n.free and not inner & n.free] for own in (corners, stairs, exponents)
    )
    return Parts(*map(tuple, kept))


def find_cuts(
    backend: Backend, body: Node, name: str, ends: list[Scalar | None], function_of: Compile
) -> tuple[list[Scalar], bool]:
    """Where to split the range, in order, and whether the integrand is steep anywhere."""
    parts, cuts, steep = _parts(body, name), [], False
    grid = _grid(backend, *ends) if any(parts) else []
    for part in parts.corners:
        curve = _real_part(backend, function_of(part))
        turns = _turns(backend, curve, grid)
        # Two zeros may lie between neighbours of the grid, or the curve may only touch zero.
        cuts += quadrature.sign_changes(backend, curve, _ordered([*grid, *turns], grid))
        cuts += [turn for turn in turns if backend.magnitude(_value(curve, turn) or 0 * turn) < -60]
    for part in parts.stairs:
        cuts += _steps(backend, _real_part(backend, function_of(part)), grid)
    for part in parts.exponents:
        curve = _real_part(backend, function_of(part))
        heights = [value for place in grid if (value := _value(curve, place)) is not None]
        if heights and backend.magnitude(
            max(h.real for h in heights) - min(h.real for h in heights) + 0 * grid[0]
        ) > math.log2(GENTLE):
            steep = True
            cuts += [*_turns(backend, curve, grid), *quadrature.sign_changes(backend, curve, grid)]
    if len(cuts) > MOST_CUTS:
        raise UndefinedError("the integrand has too many corners")
    cuts = _ordered([_tidy(backend, cut) for cut in cuts], grid)
    distinct = [b for a, b in pairwise([None, *cuts]) if a is None or backend.magnitude(b - a) > -40]
    return distinct or [backend.number(0)] * (ends[0] is None and ends[1] is None), steep


def _grid(backend: Backend, low: Scalar | None, high: Scalar | None) -> list[Scalar]:
    if low is not None and high is not None:
        shares = (1e-12, *((step - 0.03) / GRID for step in range(1, GRID)), 1 - 1e-12)
        return [backend.middle(low + (high - low) * share) for share in shares]
    below = [(backend.number(0) if high is None else high) - distance for distance in DISTANCES[::-1]] * (low is None)
    above = [(backend.number(0) if low is None else low) + distance for distance in DISTANCES] * (high is None)
    return [backend.middle(place) for place in below + above]


def _ordered(places: list[Scalar], grid: list[Scalar]) -> list[Scalar]:
    return sorted(places, key=lambda place: (complex(place) / complex(grid[-1] - grid[0])).real)


def _tidy(backend: Backend, cut: Scalar) -> Scalar:
    """A cut at a simple number is made exact, so that an integrand that is singular there can be followed in."""
    simple = backend.number(Fraction(complex(cut).real).limit_denominator(10_000))
    return simple if backend.magnitude(backend.middle(cut - simple)) < -60 else backend.middle(cut)


def _real_part(backend: Backend, function: Integrand) -> Integrand:
    def at(place: Scalar) -> Scalar:
        value = function(place)
        if not hasattr(value, "real"):
            raise UndefinedError("an array has no sign")
        return backend.number(value.real)

    return at


def _value(curve: Integrand, place: Scalar) -> Scalar | None:
    try:
        return curve(place)
    except UndefinedError:
        return None


def _turns(backend: Backend, curve: Integrand, grid: list[Scalar]) -> list[Scalar]:
    """The maxima and minima, as zeros of a difference quotient."""

    def slope(place: Scalar) -> Scalar:
        step = (backend.absolute(place) + backend.absolute(grid[1] - grid[0]) * 1e-12) * 2.0**-50
        return (curve(place + step) - curve(place - step)) / step

    return [backend.middle(turn) for turn in quadrature.sign_changes(backend, slope, grid, 90)]


def _steps(backend: Backend, curve: Integrand, grid: list[Scalar]) -> Iterator[Scalar]:
    grid = _ordered([*grid, *_turns(backend, curve, grid)], grid)
    heights = [complex(value).real for place in grid if (value := _value(curve, place)) is not None]
    if not heights or not max(heights) - min(heights) <= MOST_CUTS:
        raise UndecidedError("the integrand has too many jumps")
    for level in range(math.ceil(min(heights)), math.floor(max(heights)) + 1):
        yield from quadrature.sign_changes(backend, lambda place, level=level: curve(place) - level, grid)  # type: ignore[misc]


def find_period(backend: Backend, body: Node, name: str, function_of: Compile) -> Scalar | None:
    """The common period of the integrand's sines, cosines and imaginary exponentials, if they have a short one."""
    rates = []
    for part in tree.find(Kind.FUNCTION, body):
        if part.text in WAVY and name in part.children[-1].free:
            phase = function_of(part.children[-1])
            first, second, third = (phase(backend.number(place)) for place in (100, 101, 102))
            if isinstance(first, Matrix):
                return None
            rate, later = ((own.imag if part.text == "exp" else own.real) for own in (second - first, third - second))
            if backend.magnitude(backend.number(rate - later)) > -backend.bits / 2:
                return None
            rates += [backend.number(abs(rate))] * (backend.magnitude(backend.number(rate)) > -backend.bits / 2)
    if not rates:
        return None
    slowest = min(rates, key=backend.magnitude)
    multiples = [rate / slowest for rate in rates]
    whole = all(any(backend.magnitude(own - n) < -backend.bits / 2 for n in range(1, 5)) for own in multiples)
    return 2 * backend.pi() / slowest if whole else None
