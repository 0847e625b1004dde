"""The integral or sum of a signal's terms, in closed form. Quadrature could not follow a wave that grows."""

import math
from typing import NamedTuple

from slipcheck.expr import tree
from slipcheck.expr.exact import exact_value
from slipcheck.expr.tree import IMAGINARY, ONE, TWO, ZERO, Kind, Node
from slipcheck.lower.derivatives import Variation, derivative
from slipcheck.numeric.binders import infinite_sign
from slipcheck.theories.transforms.terms import (
    DELTA,
    HALF,
    HIGHEST_POWER,
    NotClosedError,
    Term,
    exponential,
    folded,
    polynomial,
    raised,
    signal_terms,
    step,
    typical,
    vanishes,
)

RATIO = tree.symbol("ratio~")


class Tails(NamedTuple):
    """What to make of a term that goes on for ever."""

    continued: bool = False  # it has the value that it takes where it converges, as in a table of transforms
    impulsive: bool = False  # a wave that does not die down gives a delta
    causal: bool = False  # with no step of its own, it starts at zero


def closed(binder: Node, tails: Tails) -> Node:
    """Raises NotClosedError."""
    body, variable, lower, upper = binder.children
    name, is_discrete = variable.text, binder.kind == Kind.SUM
    if infinite_sign(lower) > 0 or infinite_sign(upper) < 0:
        raise NotClosedError
    outside = [factor for factor in tree.factors_of(body) if name not in factor.mentions]
    inside = tree.multiply(*(factor for factor in tree.factors_of(body) if name in factor.mentions))
    parts = []
    for term in signal_terms(inside, name, is_discrete=is_discrete):
        start = ZERO if tails.causal and not term.steps else lower
        lows, highs = ([end] * (not infinite_sign(end)) for end in (start, upper))
        factors = [term.coefficient, *_cut(term, name, lows, highs, is_discrete)]
        low, high = _extreme("max", lows), _extreme("min", highs)
        if low and high and term.steps:
            factors.append(_is_positive(tree.add(high, tree.negate(low), HALF if is_discrete else ZERO)))
        if ZERO not in factors:
            parts.append(tree.multiply(*factors, (_sum if is_discrete else _integral)(term, low, high, tails)))
    return tree.multiply(*outside, tree.add(*parts))


def _cut(term: Term, name: str, lows: list[Node], highs: list[Node], is_discrete: bool) -> list[Node]:
    """Add the ends that the term's steps set, and return the conditions under which they face that way."""
    guards = []
    for argument in term.steps:
        constant, slope = polynomial(argument, name, 1)
        size = typical(slope)
        if size.imag or not size or (is_discrete and abs(size) != 1):
            raise NotClosedError
        rises = size.real > 0
        steepness = folded(slope if rises else tree.negate(slope))
        offset = tree.subtract(constant, HALF) if is_discrete else constant
        # A sum's ends are whole numbers only if the step stands half way between two.
        if is_discrete and (exact_value(tree.substitute(offset, dict.fromkeys(offset.free, TWO))) or 0) % 1:
            raise NotClosedError
        (lows if rises else highs).append(folded(tree.divide(tree.negate(offset) if rises else offset, steepness)))
        guards += [_provided(ZERO, steepness)] * bool(slope.free)
    return guards


def _extreme(name: str, ends: list[Node]) -> Node | None:
    kept: list[Node] = []
    for end in ends:
        gaps = [tree.subtract(end, old) for old in kept]
        # Ends such as `t` and `t - 1` are in the same order everywhere.
        fixed = [typical(gap) == typical(tree.substitute(gap, dict.fromkeys(gap.free, tree.PI))) for gap in gaps]
        if True not in fixed:
            kept.append(end)
        elif (typical(gaps[at := fixed.index(True)]).real > 0) == (name == "max"):
            kept[at] = end
    return tree.function(name, *kept) if len(kept) > 1 else next(iter(kept), None)


def _is_positive(width: Node) -> Node:
    if not width.free:
        return ONE if typical(width).real > 0 else ZERO
    return step(width) if any(part.text in ("max", "min") for part in width.parts) or not vanishes(width) else ZERO


def _provided(small: Node, large: Node) -> Node:
    """One where the inequality holds. Elsewhere there is no value."""
    if small.free or large.free:
        return Node(Kind.CASES, "", (ONE, Node(Kind.RELATION, "<", (small, large))))
    if typical(small).real >= typical(large).real:
        raise NotClosedError
    return ONE


def _dies_down(growth: Node, side: int, tails: Tails) -> Node:
    size = tree.function("abs", growth)
    return ONE if tails.continued else _provided(*(size, ONE)[::side])


def _whole(degree: Node) -> int | None:
    value = exact_value(degree)
    if value is not None and not -1 < value <= 2 * HIGHEST_POWER:
        raise NotClosedError
    return int(value) if value is not None and value.denominator == 1 else None


def _integral(term: Term, low: Node | None, high: Node | None, tails: Tails) -> Node:
    rate = term.rate if term.ratio == ONE else tree.add(term.rate, tree.function("ln", term.ratio))
    degree, is_flat = _whole(term.degree), vanishes(rate)
    if not vanishes(term.curvature):
        return _gaussian(term._replace(rate=ZERO if is_flat else rate), degree, low, high)
    if is_flat and not (low and high):
        raise NotClosedError
    if degree is None:
        if low != ZERO or high:
            raise NotClosedError
        count = tree.add(term.degree, ONE)
        value = tree.divide(tree.function("gamma", count), tree.power(tree.negate(rate), count))
        return tree.multiply(_provided(ZERO, count), _dies_down(exponential(rate), 1, tails), value)
    values, guards = [], []
    for end, side in ((high, 1), (low, -1)):
        if end:
            value = _primitive(degree, ZERO if is_flat else rate, end)
            values.append(value if side > 0 else tree.negate(value))
        elif tails.continued or abs(typical(rate).real) > 1e-12 * abs(typical(rate)):
            guards.append(_dies_down(exponential(rate), side, tails))
        elif tails.impulsive and rate.free:
            impulse = tree.function(DELTA, tree.number(degree), tree.divide(rate, IMAGINARY))
            values.append(tree.multiply(tree.PI, raised(tree.negate(IMAGINARY), tree.number(degree)), impulse))
        else:
            raise NotClosedError
    if not values:
        raise NotClosedError
    return tree.multiply(*guards, tree.add(*values))


def _primitive(degree: int, rate: Node, at: Node) -> Node:
    if rate == ZERO:
        return tree.divide(tree.power(at, tree.number(degree + 1)), tree.number(degree + 1))
    parts = (
        tree.divide(
            tree.multiply(tree.number((-1) ** k * math.perm(degree, k)), raised(at, tree.number(degree - k))),
            tree.power(rate, tree.number(k + 1)),
        )
        for k in range(degree if at == ZERO else 0, degree + 1)
    )
    return tree.multiply(exponential(tree.multiply(rate, at)), tree.add(*parts))


def _gaussian(term: Term, degree: int | None, low: Node | None, high: Node | None) -> Node:
    width = tree.negate(term.curvature)
    guard = _dies_down(exponential(term.curvature), 1, Tails())
    if low == ZERO and not high and term.rate == ZERO and degree is not None:
        count = folded(tree.multiply(tree.number(degree + 1), HALF))
        return tree.multiply(guard, HALF, tree.divide(tree.function("gamma", count), tree.power(width, count)))
    if low or high or degree is None:
        raise NotClosedError
    variance = tree.divide(HALF, width)
    mean = tree.multiply(term.rate, variance)
    before, moment = ZERO, ONE
    for k in range(degree):
        before, moment = moment, tree.add(tree.multiply(mean, moment), tree.multiply(tree.number(k), variance, before))
    area = tree.function("sqrt", tree.divide(tree.PI, width))
    return tree.multiply(
        guard, area, exponential(tree.divide(tree.multiply(term.rate, mean), TWO) if mean != ZERO else ZERO), moment
    )


def _sum(term: Term, low: Node | None, high: Node | None, tails: Tails) -> Node:
    degree, ratio = _whole(term.degree), tree.multiply(term.ratio, exponential(term.rate))
    if degree is None or not vanishes(term.curvature) or not (low or high):
        raise NotClosedError
    if vanishes(tree.subtract(ratio, ONE)):
        if not (low and high) or degree > 1:
            raise NotClosedError
        count = tree.add(high, tree.negate(low), ONE)
        return tree.multiply(count, HALF, tree.add(low, high)) if degree else count

    def before(end: Node) -> Node:
        """The sum of all terms before this one, up to a constant."""
        total = tree.divide(tree.power(RATIO, end), tree.subtract(RATIO, ONE))
        for _ in range(degree):
            total = tree.multiply(RATIO, derivative(total, Variation(RATIO.text)))
        return tree.substitute(total, {RATIO.text: ratio})

    total = tree.subtract(before(folded(tree.add(high, ONE))) if high else ZERO, before(low) if low else ZERO)
    return total if low and high else tree.multiply(_dies_down(ratio, 1 if low else -1, tails), total)
