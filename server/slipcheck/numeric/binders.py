"""The evaluator's rules for nodes that bind a variable: sums, products, integrals, limits and evaluation bars."""

import math
from collections.abc import Callable
from functools import lru_cache, reduce

from slipcheck import limits
from slipcheck.numeric import convergence, matrices, quadrature
from slipcheck.numeric.backends import Backend, Scalar, precision
from slipcheck.numeric.errors import InfiniteError, UndecidedError, UndefinedError
from slipcheck.numeric.evaluate import ALGEBRA, Budget, Point, Rule
from slipcheck.numeric.matrices import Matrix, Value
from slipcheck.numeric.sampling import Model, Sample
from slipcheck.syntax import tree
from slipcheck.syntax.exact import exact_value
from slipcheck.syntax.printer import latex
from slipcheck.syntax.tree import Kind, Node
from slipcheck.syntax.vocabulary import INDEX_LETTERS

STEPPED = frozenset({"abs", "sign", "max", "min", "floor", "ceiling"})
KINK_GRID = 24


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
    ends = [None if infinite_sign(end) else point.integer(end) for end in (lower, upper)]
    with point.binding(index.text, watching=None not in ends):

        def term(count: int) -> Value:
            point.counters[index.text], point.bound[index.text] = count, backend.number(count)
            return point.finite(body)

        if ends[0] is not None and ends[1] is not None:
            if ends[1] - ends[0] > limits.SUM_TERMS:
                raise UndefinedError(f"the sum or product has more than the limit of {limits.SUM_TERMS:,} terms")
            if ends[1] < ends[0] - 1:
                raise UndefinedError("the limits of a sum or product are in the wrong order")
            terms = [term(count) for count in range(ends[0], ends[1] + 1)]
            for value in terms:
                point.note(value)
            return reduce(matrices.add if summed else matrices.multiply, terms, backend.number(int(not summed)))
        if not summed or any(part.text in STEPPED or part.kind == Kind.CASES for part in tree.walk(body)):
            raise UndecidedError("this infinite sum or product is beyond the numeric check")
        if max(literal_sizes(body), default=1) > 1e6:
            raise UndecidedError("the sum's terms may change far beyond those that can be added up")
        point.estimated = True
        start = ends[0] if ends[0] is not None else (ends[1] or 0) + 1
        halves = [(term, start)] * (ends[1] is None) + [(lambda count: term(-count), 1 - start)] * (ends[0] is None)
        with point.afresh(convergence.SERIES_BITS):
            sums = [
                _entrywise(half, half(first), lambda f, first=first: convergence.infinite_sum(backend, f, first))  # type: ignore[misc]
                for half, first in halves
            ]
        return reduce(matrices.add, sums)


def _integral(point: Point, node: Node) -> Value:
    if not node.binds:
        # An antiderivative that could not be differentiated away is some unknown function of its symbols.
        return point.value(Node(Kind.CALL, "", (tree.symbol(latex(node)), *map(tree.symbol, sorted(node.free)))))
    body, variable, lower, upper = node.children
    backend, signs = point.backend, (infinite_sign(lower), infinite_sign(upper))
    ends = [None if sign else point.scalar(end) for sign, end in zip(signs, (lower, upper), strict=True)]
    if signs[0] > 0 or signs[1] < 0:
        if signs[0] == signs[1]:
            raise UndecidedError("both limits of the integral are the same infinity")
        return point.value(tree.negate(node.rebuilt((body, variable, upper, lower))))
    if any(max(literal_sizes(part), default=1) > 1e4 for part in tree.find(Kind.FUNCTION, body)):
        raise UndecidedError("the integrand may change too fast for quadrature")
    point.estimated, sizes = True, []
    with precision(backend, quadrature.BITS), point.binding(variable.text):
        at = _function_of(point, body, variable.text)
        cuts = [ends[0], *_cuts(point, body, variable.text, ends), ends[1]]

        def integrate(integrand: quadrature.Integrand) -> Scalar:
            parts = [quadrature.integrate(backend, integrand, *pair) for pair in zip(cuts, cuts[1:], strict=False)]
            sizes.extend(size for _, size in parts)
            return sum(value for value, _ in parts)

        low, high = (cuts[0], cuts[1])
        inside = high - 0.618 if low is None else low + 0.618 * (1 if high is None else high - low)
        result = _entrywise(at, at(inside), integrate)
    point.note(sum(sizes))
    return result


def _cuts(point: Point, body: Node, name: str, ends: list[Scalar | None]) -> list[Scalar]:
    """Where to split a range: at the integrand's corners, and somewhere if both ends are infinite."""
    backend, (low, high) = point.backend, ends
    corners = [part.children[0] for part in tree.find(Kind.FUNCTION, body) if part.text in ("abs", "sign")]
    corners += [
        tree.subtract(*pair)
        for part in tree.find(Kind.RELATION, body)
        for pair in zip(part.children, part.children[1:], strict=False)
    ]
    cuts: list[Scalar] = []
    if corners := [corner for corner in corners if name in corner.free]:
        first = low if low is not None else (high if high is not None else backend.number(50)) - 100
        last = high if high is not None else first + 100
        grid = [first + (last - first) * (step + 0.01) / (KINK_GRID + 0.02) for step in range(KINK_GRID + 1)]
        for corner in corners:
            at = _function_of(point, corner, name)
            if type(at(grid[1])) is not Matrix:
                cuts += map(backend.middle, quadrature.sign_changes(backend, at, grid))
        cuts.sort(key=lambda cut: complex(cut - first).real * complex(last - first).real)
    return cuts or [backend.number(0)] * (low is None and high is None)


def _limit(point: Point, node: Node) -> Value:
    body, variable, target = node.children
    if body.kind in (Kind.SUM, Kind.INTEGRAL) and variable.text not in body.children[0].free:
        return point.value(tree.substitute(body, {variable.text: target}))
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
            return _entrywise(at, probe, lambda entry: convergence.limit(backend, entry, depth, whole))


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
    return values[0] if len(values) == 1 else matrices.add(values[1], matrices.entrywise(values[0], lambda x: -x))


def _unsupported(point: Point, node: Node) -> Value:
    raise UndecidedError(f"`{latex(node)}` is not modelled here")


RULES: dict[Kind, Rule] = {
    **dict.fromkeys(Kind, _unsupported),
    **ALGEBRA,
    Kind.SUM: _series,
    Kind.PRODUCT: _series,
    Kind.INTEGRAL: _integral,
    Kind.LIMIT: _limit,
    Kind.AT: _at,
}
