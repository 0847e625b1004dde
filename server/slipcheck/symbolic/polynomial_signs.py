"""The signs that a polynomial can take, given those of others. Each rule is exact; if none applies, any sign may."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise
from typing import Any

from flint import arb, arb_poly, fmpq_mpoly_ctx, fmpq_poly

from slipcheck.expr.errors import UndecidedError
from slipcheck.numeric.backends import BALLS, precision
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.inequalities import Signs

Polynomial = Any  # an `fmpq_mpoly` over RING
ANY, NIL, POSITIVE, NEGATIVE = map(frozenset[int], ((-1, 0, 1), (0,), (1,), (-1,)))
NONNEGATIVE, NONPOSITIVE = POSITIVE | NIL, NEGATIVE | NIL
RING: Any = fmpq_mpoly_ctx.get(("x", 14), "lex")
VARIABLES = RING.gens()
LARGEST_DEGREE, MOST_TERMS, DEPTH, STEP_WORK = 40, 400, 6, 200


def times(one: Signs, other: Signs) -> Signs:
    return frozenset(a * b for a in one for b in other)


def plus(one: Signs, other: Signs) -> Signs:
    sums = frozenset(a or b for a in one for b in other)
    return ANY if -1 in times(one, other) else sums


def is_definite(signs: Signs) -> bool:
    return not signs >= POSITIVE | NEGATIVE


def checked(polynomial: Polynomial) -> Polynomial:
    if len(polynomial) > MOST_TERMS or polynomial.total_degree() > LARGEST_DEGREE:
        raise UndecidedError("the inequality is too large for a sign analysis")
    return polynomial


@dataclass
class Knowledge:
    budget: Budget
    known: list[tuple[Polynomial, Signs]] = field(default_factory=list)
    # The variables that stand for a square root or an absolute value, each with its square, the innermost first.
    squares: dict[int, Polynomial] = field(default_factory=dict)
    found: dict[str, tuple[Signs, int]] = field(default_factory=dict)

    def assume(self, polynomial: Polynomial, signs: Signs) -> None:
        """Factors of known sign are divided out, so that `x(y - 1) > 0` with a positive `x` bounds `y`."""
        scale, factors = checked(polynomial).factor()
        rest, signs = RING.constant(1), times(signs, _sign(scale))
        for factor, count in factors:
            own = self.signs(factor, 2) if len(factors) > 1 else ANY
            if own in (POSITIVE, NEGATIVE):
                signs = times(signs, own) if count % 2 else signs
            else:
                rest *= factor**count
        if not rest.is_constant():
            self.known.append((rest, signs))
            self.found.clear()

    def signs(self, polynomial: Polynomial, depth: int = DEPTH) -> Signs:
        for index, square in reversed(self.squares.items()):
            if polynomial.degrees()[index] > 1:
                parts = enumerate(_coefficients(polynomial, index))
                polynomial = checked(sum(c * square ** (k // 2) * VARIABLES[index] ** (k % 2) for k, c in parts))
        if polynomial.is_constant():
            return NIL if polynomial.is_zero() else _sign(polynomial.coeffs()[0])
        key = str(checked(polynomial))
        signs, tried = self.found.get(key, (ANY, -1))
        if tried >= depth or len(signs) == 1:
            return signs
        self.budget.spend(STEP_WORK + len(polynomial))
        self.found[key] = (signs, depth)
        for rule in RULES if depth else RULES[:2]:
            for answer in rule(self, polynomial, depth - 1):
                signs &= answer
                if len(signs) <= 1:
                    break
            if len(signs) <= 1 or (is_definite(signs) and rule not in RULES[:2]):
                break
        self.found[key] = (signs, depth)
        return signs


def _sign(value: Any) -> Signs:
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else NIL if value == 0 else ANY


def _used(polynomial: Polynomial) -> list[int]:
    return [index for index, degree in enumerate(polynomial.degrees()) if degree > 0]


def _coefficients(polynomial: Polynomial, index: int) -> list[Polynomial]:
    """By rising power of one variable."""
    parts: list[dict[tuple[int, ...], Any]] = [{} for _ in range(max(polynomial.degrees()[index], 0) + 1)]
    for powers, value in polynomial.terms():
        parts[powers[index]][(*powers[:index], 0, *powers[index + 1 :])] = value
    return [RING.from_dict(part) for part in parts]


def _univariate(polynomial: Polynomial, index: int) -> Any:
    return fmpq_poly([part.coeffs()[0] if len(part) else 0 for part in _coefficients(polynomial, index)])


def _as_stated(knowledge: Knowledge, polynomial: Polynomial, depth: int) -> Iterator[Signs]:
    for known, signs in knowledge.known:
        ratio = polynomial.leading_coefficient() / known.leading_coefficient()
        if polynomial == ratio * known:
            yield times(signs, _sign(ratio))


def _by_sign_chart(knowledge: Knowledge, polynomial: Polynomial, depth: int) -> Iterator[Signs]:
    """In one variable, nothing changes sign between the roots."""
    if len(used := _used(polynomial)) > 1:
        return
    rows = [(polynomial, ANY), *(row for row in knowledge.known if _used(row[0]) == used)]
    curves = [_univariate(own, used[0]) for own, _ in rows]
    factors = {str(factor): factor for curve in curves for factor, _ in curve.factor()[1]}
    with precision(BALLS, 256):
        roots = [(z.real, f) for f in factors.values() for z, _ in f.complex_roots() if z.imag.is_zero()]
        roots.sort(key=lambda root: root[0].mid())
        if not all(a[0] < b[0] for a, b in pairwise(roots)):
            return
        marks = [root for root, _ in roots] or [arb(0)]
        between = [(a + b) / 2 for a, b in pairwise([marks[0] - 2, *marks, marks[-1] + 2])]
        chart = [
            [NIL if factor and (curve % factor).is_zero() else _sign(arb_poly(curve.coeffs())(x)) for curve in curves]
            for x, factor in (*roots, *((x, None) for x in between))
        ]
    possible = [line[0] for line in chart if all(own & row[1] for own, row in zip(line, rows, strict=True))]
    yield frozenset[int]().union(*possible)


def _by_factors(knowledge: Knowledge, polynomial: Polynomial, depth: int) -> Iterator[Signs]:
    scale, factors = polynomial.factor()
    if len(factors) > 1 or factors[0][1] > 1:
        result = _sign(scale)
        for factor, count in factors:
            own = knowledge.signs(factor, depth + 1 if count % 2 else min(depth, 1))
            result = times(result, own if count % 2 else frozenset(map(abs, own)))
        yield result


def _bounds(knowledge: Knowledge, index: int) -> tuple[Any, Any]:
    lows: list[Any] = []
    highs: list[Any] = []
    for known, signs in knowledge.known:
        if _used(known) == [index] and known.total_degree() == 1 and is_definite(signs):
            line = _univariate(known, index)
            (highs if -1 in times(signs, _sign(line[1])) else lows).append(-line[0] / line[1])
    return max(lows, default=None), min(highs, default=None)


def _total(terms: Iterable[Signs]) -> Signs:
    total = NIL
    for term in terms:
        if (total := plus(total, term)) == ANY:
            break
    return total


def _by_coefficients(knowledge: Knowledge, polynomial: Polynomial, depth: int) -> Iterator[Signs]:
    """Write it in powers of a variable's distances from its bounds, which are not negative."""
    for index in _used(polynomial) if len(_used(polynomial)) > 1 else ():
        variable, (low, high) = VARIABLES[index], _bounds(knowledge, index)
        parts = _coefficients(polynomial, index)
        degree, ends = len(parts) - 1, ANY
        if low is not None and high is not None and low < high:
            moved = sum(c * (low + high * variable) ** k * (1 + variable) ** (degree - k) for k, c in enumerate(parts))
            above, below = variable - low, high - variable
        else:
            start, direction = (high, -1) if high is not None else (low or 0, 1)
            moved = sum(c * (start + direction * variable) ** k for k, c in enumerate(parts))
            above, below = direction * (variable - start), RING.constant(1)
        parts = (_coefficients(checked(moved), index) + [RING.constant(0)] * degree)[: degree + 1]
        rising, falling = knowledge.signs(above, 0), knowledge.signs(below, 0)
        total = _total(
            times(knowledge.signs(part, depth), times(_raised(rising, k), _raised(falling, degree - k)))
            for k, part in enumerate(parts)
        )
        if is_definite(total) and not below.is_constant():
            # The two distances are never zero together.
            ends = knowledge.signs(parts[0], depth) | knowledge.signs(parts[-1], depth)
        yield total - NIL if ends in (POSITIVE, NEGATIVE) else total
        if is_definite(total):
            return


def _raised(signs: Signs, count: int) -> Signs:
    return reduce(times, [signs] * (count % 2), frozenset(map(abs, signs)) if count else POSITIVE)


def _by_squaring(knowledge: Knowledge, polynomial: Polynomial, depth: int) -> Iterator[Signs]:
    """Of the two terms in `a + b√u`, the one with the larger square decides."""
    for index in [index for index in reversed(knowledge.squares) if index in _used(polynomial)][:4]:
        rest, factor = _coefficients(polynomial, index)
        lead = knowledge.signs(rest**2 - factor**2 * knowledge.squares[index], depth)
        for side, term in ((NONNEGATIVE, rest), (NONPOSITIVE, factor * VARIABLES[index])):
            if lead <= side:
                winner = knowledge.signs(term, depth)
                yield winner | NIL if 0 in lead else winner - NIL


def _by_discriminant(knowledge: Knowledge, polynomial: Polynomial, depth: int) -> Iterator[Signs]:
    for index in [index for index in _used(polynomial) if polynomial.degrees()[index] == 2][:2]:
        constant, linear, square = _coefficients(polynomial, index)
        discriminant = knowledge.signs(linear**2 - 4 * square * constant, depth)
        if discriminant <= NONPOSITIVE:
            yield knowledge.signs(square, depth) | (
                knowledge.signs(constant, depth) | NIL if 0 in discriminant else set()
            )


def _by_hypothesis(knowledge: Knowledge, polynomial: Polynomial, depth: int) -> Iterator[Signs]:
    """Take away a multiple of something whose sign is known."""
    own = polynomial.to_dict()
    for known, signs in knowledge.known:
        if is_definite(signs) and (len(_used(known)) > 1 or known.total_degree() > 1):
            ratios = [RING.constant(own[powers] / value) for powers, value in known.terms() if powers in own]
            for multiple in (polynomial // known, *ratios[:3]):
                if not multiple.is_zero() and is_definite(part := times(signs, knowledge.signs(multiple, depth // 2))):
                    yield plus(part, knowledge.signs(polynomial - multiple * known, min(depth, 3)))


RULES: tuple[Callable[[Knowledge, Polynomial, int], Iterator[Signs]], ...] = (
    _as_stated,
    _by_sign_chart,
    _by_factors,
    _by_coefficients,
    _by_squaring,
    _by_discriminant,
    _by_hypothesis,
)
