"""The evaluator's rules for nodes that bind a variable: sums, products, integrals, limits and evaluation bars."""

import math
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import lru_cache, partial, reduce
from itertools import pairwise
from operator import add, mul

from slipcheck import limits
from slipcheck.expr import tree
from slipcheck.expr.errors import Cause, InfiniteError, Obstacle, UndecidedError, UndefinedError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.functions import FUNCTIONS, TRIGONOMETRIC
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import INDEX_LETTERS
from slipcheck.numeric import breakpoints, convergence, matrices, monomials, quadrature, rearranging
from slipcheck.numeric.algebra import ALGEBRA, printed
from slipcheck.numeric.backends import Backend, Scalar
from slipcheck.numeric.chirps import with_steady_waves
from slipcheck.numeric.evaluate import Budget, Point, Rule
from slipcheck.numeric.integral_cache import remembering
from slipcheck.numeric.matrices import Matrix, Value
from slipcheck.numeric.sampling import Model, Sample

TAIL_ALLOWANCE = 26  # binary digits: with the margin for estimates, a tail must be 16 times the error
STEPPED = frozenset({"abs", "sign", "max", "min", "floor", "ceiling"})
# Numbers in a summand or an integrand that are beyond these, or their reciprocals, can hide a change from the rules.
LATEST_CHANGE, SHARPEST_CHANGE = 2000, 1e9
LONGEST_RUN = 1000
WAVE = tree.symbol("wave~")


def new_point(backend: Backend, model: Model, sample: Sample, budget: Budget) -> Point:
    return Point(backend, model, sample, budget, RULES)


def infinite_sign(node: Node) -> int:
    """1 or -1 for a limit at infinity, such as `-\\infty - \\mu`; otherwise 0."""
    for term in tree.terms_of(node):
        if tree.unsigned(term) == tree.INFINITY:
            return -1 if term.kind == Kind.NEGATE else 1
    return 0


@lru_cache(maxsize=1024)
def literal_sizes(node: Node) -> tuple[float, ...]:
    """The sizes of the largest parts that are plain numbers."""
    value = exact_value(node)
    if value is not None:
        return (float(abs(value)),) if 1e-300 < abs(value) < 1e300 else (1e300,) if value else ()
    return () if node.kind == Kind.SYMBOL else tuple(size for child in node.children for size in literal_sizes(child))


def _function_of(point: Point, body: Node, name: str) -> Callable[[Scalar], Value]:
    def at(value: Scalar) -> Value:
        point.bound[name] = value
        return point.finite(body)

    return at


def _entrywise(
    at: Callable[[Scalar], Value], probe: Value, apply: Callable[[Callable[[Scalar], Scalar]], Scalar]
) -> Value:
    """Apply a scalar method, such as quadrature, to each entry of a function whose values are like `probe`."""
    if type(probe) is not Matrix:
        return apply(at)

    def entry(row: int, column: int) -> Scalar:
        return apply(lambda x: at(x).at(row, column))

    return matrices.build(probe.rows, probe.columns, entry)


def _series(point: Point, node: Node) -> Value:
    body, index, lower, upper = node.children
    backend, summed = point.backend, node.kind == Kind.SUM
    if infinite_sign(lower) > 0 or infinite_sign(upper) < 0:
        raise UndecidedError("the sum or product starts at infinity")
    low, high = (None if infinite_sign(end) else point.integer(end) for end in (lower, upper))
    if low is None or high is None:
        return _endless(point, node, low, high)
    if node.text == "pattern" and not summed and not 0 <= high <= LONGEST_RUN and _is_progression(body, index):
        return _progression(point, body, index.text, high)
    if high - low > limits.SUM_TERMS:
        raise UndefinedError(f"the sum or product has more than the limit of {limits.SUM_TERMS:,} terms")
    if high < low - 1:
        raise UndefinedError("the limits of a sum or product are in the wrong order")
    with point.binding(index.text, watching=True):
        terms = [_term(point, body, index.text, 1, count) for count in range(low, high + 1)]
        for value in terms:
            point.note(value)
    return reduce(add if summed else mul, terms, backend.number(int(not summed)))


def _is_progression(body: Node, index: Node) -> bool:
    moving = [term for term in tree.terms_of(body) if index.text in term.free]
    factors = [factor for term in moving for factor in tree.factors_of(term) if factor.free]
    return factors == [index]


def _progression(point: Point, body: Node, name: str, count: int) -> Scalar:
    """A product such as 1·3⋯(2n+1), where it is too long to multiply out or ends among its printed factors."""
    with point.binding(name):
        first, second = (_term(point, body, name, 1, at) for at in (1, 2))
    step, length = second - first, point.backend.number(count)
    return step**length * point.backend.call(FUNCTIONS["rising"], [length, first / step])


def _term(point: Point, body: Node, name: str, direction: int, count: int) -> Value:
    point.counters[name], point.bound[name] = direction * count, point.backend.number(direction * count)
    return point.finite(body)


def _endless(point: Point, node: Node, low: int | None, high: int | None) -> Value:
    body, name = node.children[0], node.children[1].text
    jumps = [part for part in tree.walk(body) if part.text in STEPPED or part.kind == Kind.CASES]
    if any(name in part.free and part != tree.function("abs", node.children[1]) for part in jumps):
        raise UndecidedError("an infinite sum or product of terms with jumps is beyond the numeric check")
    settled = 2 * _scale(point, body, name)
    start = low if low is not None else 1 if high is None else high + 1
    if max(settled, -start, start * (low is None)) > LATEST_CHANGE or _is_too_sharp(body, name):
        raise UndecidedError("the terms may change far beyond those that can be added up")
    point.estimated = True
    halves = [(1, start)] * (high is None) + [(-1, 1 - start)] * (low is None)
    with point.afresh(convergence.SERIES_BITS), point.binding(name):
        if node.kind == Kind.PRODUCT:
            return math.prod(_endless_product(point, body, name, *half, int(settled)) for half in halves)
        return reduce(add, (_endless_sum(point, body, name, *half, int(settled)) for half in halves))


def _is_too_sharp(body: Node, name: str) -> bool:
    varying = [part for part in tree.walk(body) if part.kind in (Kind.ADD, Kind.FUNCTION) and name in part.free]
    return any(not 1 / SHARPEST_CHANGE < size < SHARPEST_CHANGE for part in varying for size in literal_sizes(part))


def _scale(point: Point, body: Node, name: str) -> float:
    """How large the variable may be before the body takes its final course: the 500 of `(n - 500)^2`."""
    # A power grows until a factorial overtakes it.
    powers = [part for part in tree.find(Kind.POWER, body) if name in part.children[1].free]
    counted = any(part.text in ("factorial", "gamma") for part in tree.find(Kind.FUNCTION, body))
    scale = max([1.0, *(size for part in powers * counted for size in literal_sizes(part.children[0]))])
    inner = {part.children[1].text for part in tree.walk(body) if part.binds}
    for part in tree.walk(body):
        if (
            part.kind in (Kind.ADD, Kind.FUNCTION)
            and name in part.free
            and (part.kind == Kind.ADD or part.children[1:])
        ):
            sizes = [size for child in part.children if name not in child.free for size in literal_sizes(child)]
            for own in tree.find(Kind.SYMBOL, part):
                if own.mentions.isdisjoint({name, *inner}) and type(value := point.value(own)) is not Matrix:
                    sizes.append(2 ** min(point.backend.magnitude(value), 100))
            least = min((1.0, *literal_sizes(part)))
            scale = max(scale, max(sizes, default=1) / least)
    return scale


def _endless_sum(point: Point, body: Node, name: str, direction: int, start: int, settled: int) -> Value:
    def total(summand: Node) -> Value:
        term = partial(_term, point, summand, name, direction)
        return _entrywise(term, term(start), lambda own: convergence.infinite_sum(point.backend, own, start, settled))

    try:
        return total(body)
    except InfiniteError:
        raise
    except UndefinedError as error:
        # A Fourier series has no one pattern, but each of its exponentials has.
        if len(parts := rearranging.spread(body, name)) == 1:
            raise
        sums, slow = [], None
        for part in parts:
            try:
                sums.append(total(part))
            except convergence.SlowError as own:
                slow = own
            except UndefinedError:
                raise error from None
        if slow:
            raise slow from None
        return reduce(add, sums)


def _endless_product(point: Point, body: Node, name: str, direction: int, start: int, settled: int) -> Scalar:
    """The first factors as they are, since they may be zero or negative, and the rest through their logarithms."""
    backend, tail = point.backend, max(start, settled) + convergence.LEAST_HEAD

    def factor(count: int) -> Scalar:
        if type(value := _term(point, body, name, direction, count)) is Matrix:
            raise UndecidedError("an infinite product of arrays is not modelled")
        return value

    try:
        rest = convergence.infinite_sum(backend, lambda count: backend.call(FUNCTIONS["ln"], [factor(count)]), tail)
    except UndefinedError:
        raise UndefinedError(Obstacle("the product does not converge numerically", Cause.DIVERGENT)) from None
    return math.prod(map(factor, range(start, tail)), start=backend.call(FUNCTIONS["exp"], [rest]))


def _integral(point: Point, node: Node) -> Value:
    try:
        return _as_printed(point, node)
    except UndefinedError:
        if not node.binds or (steady := with_steady_waves(node)) is None:
            raise
        return point.value(steady)


def _as_printed(point: Point, node: Node) -> Value:
    if not node.binds:
        # An antiderivative that could not be differentiated away is some unknown function of its symbols.
        return point.value(Node(Kind.CALL, "", (tree.symbol(printed(node)), *map(tree.symbol, sorted(node.free)))))
    body, variable, lower, upper = node.children
    signs = (infinite_sign(lower), infinite_sign(upper))
    if signs[0] > 0 or signs[1] < 0:
        if signs[0] == signs[1]:
            raise UndecidedError("both limits of the integral are the same infinity")
        return point.value(tree.negate(node.rebuilt((body, variable, upper, lower))))
    numbers = Kind.MATRIX not in body.kinds and not any(point.model.domain(name).shape for name in body.free)
    if numbers and Kind.INTEGRAL in body.kinds and (simpler := rearranging.separated(node)) != node:
        return point.value(simpler)
    if numbers and not any(signs) and (exact := monomials.integral(point, node)) is not None:
        return exact
    point.estimated, sizes = True, list[Scalar]()
    with point.afresh(quadrature.BITS) if point.backend.bits < quadrature.BITS else nullcontext():
        ends = [None if sign else point.scalar(end) for sign, end in zip(signs, (lower, upper), strict=True)]
        with point.binding(variable.text):
            result = _definite(point, body, variable.text, ends, sizes)
            tails = [] if node.free else _tail_sizes(point, body, variable.text, ends)
    point.note(sum(sizes))
    for size in tails:
        point.note_size(size + TAIL_ALLOWANCE)
    return result


def _tail_sizes(point: Point, body: Node, name: str, ends: list[Scalar | None]) -> list[float]:
    """The integrand at its finite limits. Where it is lost in the error, the estimate would fit any further limit."""
    sizes: list[float] = []
    for end in (end for end in ends if end is not None):
        with suppress(UndefinedError, UndecidedError):
            sizes += map(point.backend.magnitude, matrices.entries(_function_of(point, body, name)(end)))
    return [size for size in sizes if size < -TAIL_ALLOWANCE]


def _definite(point: Point, body: Node, name: str, ends: list[Scalar | None], sizes: list[Scalar]) -> Value:
    backend, function_of = point.backend, partial(_function_of, point, name=name)
    if _is_too_sharp(body, name):
        raise UndecidedError("the integrand may change too fast for quadrature")
    inner, steep = breakpoints.find_cuts(backend, body, name, ends, function_of)
    cuts = [ends[0], *inner, ends[1]]

    def piece(integrand: quadrature.Integrand, low: Scalar | None, high: Scalar | None) -> quadrature.Estimate:
        try:
            return quadrature.integrate(backend, integrand, low, high, steep)
        except UndefinedError:
            if (low is not None and high is not None) or any(part.text in STEPPED for part in tree.walk(body)):
                raise
            with point.afresh(convergence.SERIES_BITS):
                period = breakpoints.find_period(backend, body, name, function_of)
                settled = _scale(point, body, name) * 2 ** -backend.magnitude(period) if period is not None else 0
                if period is None or settled > 100:
                    raise
                start, step = (low, period) if high is None else (high, -period)
                return quadrature.integrate_waves(backend, integrand, backend.middle(start), step, int(2 * settled))

    def integrate(integrand: quadrature.Integrand) -> Scalar:
        parts = [piece(integrand, *pair) for pair in pairwise(cuts)]
        sizes.extend(size for _, size in parts)
        return sum(value for value, _ in parts)

    low, high = (cuts[0], cuts[1])
    inside = (high or 0) - 0.618 if low is None else low + 0.618 * (1 if high is None else high - low)
    fewest = sum(quadrature.fewest_places(*pair) for pair in pairwise(cuts))
    return _entrywise(function_of(body), point.budget.foresee(partial(function_of(body), inside), fewest), integrate)


def _limit(point: Point, node: Node) -> Value:
    body, variable, target = node.children
    ranged = body.kind in (Kind.SUM, Kind.PRODUCT, Kind.INTEGRAL) and variable.text not in body.children[0].free
    if ranged and body.binds and not any(part.text in STEPPED for part in tree.walk(*body.children[2:])):
        return point.value(tree.substitute(body, {variable.text: target}))
    if target == tree.INFINITY and _lengthens(body, variable.text):
        return _extrapolated(point, body, variable.text)
    if infinite_sign(target) or node.text:
        return _approach(point, body, variable.text, target, -1 if node.text == "-" else 1)
    found: list[Value] = []
    for side in (1, -1):
        before, point.left_reals = point.left_reals, False
        try:
            value = _approach(point, body, variable.text, target, side)
        except InfiniteError as infinite:
            value = infinite
        # A side on which the function is not real is outside its domain.
        found += [value] if not point.left_reals or (side < 0 and not found) else []
        point.left_reals = before
    if all(isinstance(value, InfiniteError) and value.sign == found[0].sign for value in found):
        raise found[0]
    if not any(isinstance(value, InfiniteError) for value in found):
        pairs = zip(matrices.entries(found[0]), matrices.entries(found[-1]), strict=True)
        if all(point.backend.magnitude(a - b) < max(point.backend.magnitude(a), 0) - 50 for a, b in pairs):
            return found[0]
    raise UndefinedError("the limits from the left and the right differ")


def _lengthens(body: Node, name: str) -> bool:
    """Whether the variable is the number of terms of a smooth sum or product."""
    parts = list(tree.walk(body))
    if any(part.kind in (Kind.LIMIT, Kind.INTEGRAL, Kind.CASES) or part.text in STEPPED for part in parts):
        return False
    return tree.INFINITY not in parts and any(name in part.children[-1].free for part in parts if part.binds)


def _extrapolated(point: Point, body: Node, name: str) -> Value:
    settled = 2 * max(
        _scale(point, *own)
        for own in [(body, name), *((p.children[0], p.children[1].text) for p in tree.walk(body) if p.binds)]
    )
    if settled > LATEST_CHANGE / 10 or _is_too_sharp(body, name):
        raise UndecidedError("the terms may change far beyond those that can be added up")
    point.estimated = True
    with point.afresh(convergence.SERIES_BITS), point.binding(name):
        term = partial(_term, point, body, name, 1)
        return _entrywise(term, term(20), lambda own: convergence.extrapolate(point.backend, own, int(settled)))


def _approach(point: Point, body: Node, name: str, target: Node, side: int) -> Value:
    backend, sign = point.backend, infinite_sign(target)
    if not body.kinds.isdisjoint((Kind.LIMIT, Kind.INTEGRAL)) or (Kind.SUM in body.kinds and sign):
        raise UndecidedError("a limit of an integral, a sum or a limit is beyond the numeric check")
    depth = 80 + 2 * int(max((abs(math.log2(size)) for size in literal_sizes(body)), default=0))
    whole = bool(sign) and name in INDEX_LETTERS and not point.model.domain(name).signed
    point.estimated = True
    point.budget.spend(30 * body.size)
    with point.afresh(min(24 * depth, 12_000)):
        centre = None if sign else point.scalar(target)
        with point.binding(name):
            value_at = _function_of(point, body, name)

            def at(far: Scalar) -> Value:
                return value_at(sign * far if sign else centre + side / far)

            probe = at(backend.number(2) ** depth)
            spread = _over_all_phases(point, body, name, whole)
            try:
                value = _entrywise(at, probe, lambda entry: convergence.limit(backend, entry, depth, whole))
            except InfiniteError:
                if any(backend.magnitude(entry) == -math.inf for entry in spread):
                    raise UndefinedError(convergence.NO_LIMIT) from None
                raise
            if any(backend.radius(entry) > -8 for entry in spread):
                raise UndefinedError(convergence.NO_LIMIT)
            return value


def _over_all_phases(point: Point, body: Node, name: str, whole: bool) -> tuple[Scalar, ...]:
    """The body's entries with each fast wave as the whole interval from -1 to 1. A few samples would miss a pole."""
    backend, blurred = point.backend, body
    for wave in (part for part in tree.find(Kind.FUNCTION, body) if part.text in TRIGONOMETRIC and name in part.free):
        if any(part.binds and part.children[1].text in wave.free for part in tree.walk(body)):
            continue
        phase = point.scalar(wave.children[0])
        # At whole numbers, sin(πn) does not oscillate.
        locked = whole and backend.magnitude(backend.call(FUNCTIONS["sin"], [12 * phase])) < -40
        if backend.magnitude(phase) > 5 and backend.is_real(phase) and not locked:
            if wave.text not in ("sin", "cos"):
                raise UndefinedError(convergence.NO_LIMIT)
            blurred = tree.replace(blurred, wave, WAVE)
    if blurred is body:
        return ()
    point.bound[WAVE.text] = backend.widen(backend.number(0), backend.number(1))
    return matrices.entries(point.finite(blurred))


def _at(point: Point, node: Node) -> Value:
    body, variable, *ends = node.children
    values = []
    for end, side in zip(ends, (1, -1), strict=False):
        try:
            if infinite_sign(end):
                raise UndefinedError("")
            value = point.finite(end)
            with point.binding(variable.text, watching=True):
                values.append(_function_of(point, body, variable.text)(value))
        except UndefinedError:
            if len(ends) == 1 and not infinite_sign(end):
                raise
            values.append(_approach(point, body, variable.text, end, side))
        point.note(values[-1])
    return values[0] if len(values) == 1 else values[1] - values[0]


def _unsupported(point: Point, node: Node) -> Value:
    raise UndecidedError(f"`{latex(node)}` is not modelled here")


RULES: dict[Kind, Rule] = {
    **dict.fromkeys(tree.KINDS, _unsupported),
    **ALGEBRA,
    Kind.SUM: remembering(_series),
    Kind.PRODUCT: _series,
    Kind.INTEGRAL: remembering(_integral),
    Kind.LIMIT: _limit,
    Kind.AT: _at,
}
