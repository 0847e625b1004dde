"""Expansions that end in `O()`, `o()` or dots: the remainder must shrink as fast as they say."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError, UndefinedError
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import INDEX_LETTERS
from slipcheck.numeric.approach import VANISHING, is_negligible
from slipcheck.numeric.backends import BALLS, Scalar, precision
from slipcheck.numeric.evaluate import Point
from slipcheck.numeric.matrices import Value
from slipcheck.numeric.problem import Problem

BITS, FEWER_BITS, SHARP = 2560, 640, 40
# The small quantity is about 2 to the minus each of these. Several points at each depth show up an oscillation.
DEPTHS, SHIFTS = (40, 80), (0, 1, 2, 5, 11)
SMALL_LETTERS = ("h", r"\epsilon", r"\varepsilon", r"\delta", r"\Delta")
UNCLEAR = "cannot tell in which limit the expansion is meant"


class Approach(NamedTuple):
    """The variables that near a point together; a centre of None is infinity."""

    names: tuple[str, ...]
    centre: Node | None


class Expansion(NamedTuple):
    other: Node  # without its order terms, as `printed` is
    printed: Node
    allowed: tuple[Node, ...]  # `printed` with one order term at a time put back
    carried: tuple[Node, ...]  # the same for `other`, whose remainders must fit too
    little: bool  # the remainder must be smaller than the order, not just as small


class Sizes(NamedTuple):
    """Binary logarithms, at one point."""

    gap: float
    gauge: float
    printed: float
    radius: float
    values: tuple[Value, Value]


def within_order(problem: Problem, point: Point) -> tuple[bool, Point, Value, Value]:
    left, right = problem.sides[:2]
    gauged, other = (right, left) if Kind.ORDER in right.kinds else (left, right)
    orders = tree.find(Kind.ORDER, gauged)
    if VANISHING.text in left.free | right.free:
        holds, one, another = is_negligible(point, _filled(other), _filled(gauged), orders[0].children)
        return holds, point, one, another
    little = all(order.text != "O" for order in orders)
    carried = tuple(_filled(other, order) for order in tree.find(Kind.ORDER, other) if order.text == "O")
    expansion = Expansion(_filled(other), _filled(gauged), tuple(_filled(gauged, o) for o in orders), carried, little)
    with precision(point.backend, BITS):
        alone = all(tree.unsigned(term).kind == Kind.ORDER for term in tree.terms_of(gauged))
        found = (_bare_bound if alone else _expansion)(point, expansion, orders)
    answers = [answer for answer, _ in found]
    if not answers:
        raise UndecidedError(UNCLEAR)
    return any(answers) if little else all(answers), point, *found[0][1]


Answers = list[tuple[bool, tuple[Value, Value]]]


def _expansion(point: Point, expansion: Expansion, orders: list[Node]) -> Answers:
    """The limit that is meant is one in which the stated order is small beside the printed terms."""
    approaches = _approaches(orders)
    together = tuple(dict.fromkeys(name for approach in approaches for name in approach.names))
    for group in (approaches, [Approach(together, tree.ZERO)] * (len(together) > 1)):
        meant = [approach for approach in group if _is_meant(point, expansion, approach)]
        if meant:
            return [_holds(point, expansion, approach) for approach in meant]
    return []


def _is_meant(point: Point, expansion: Expansion, approach: Approach) -> bool:
    alone = expansion._replace(other=expansion.printed, carried=())
    try:
        near, far = (_measure(point, alone, approach, depth, 0) for depth in DEPTHS)
    except (UndefinedError, UndecidedError):
        return False
    return far.gauge - far.printed < near.gauge - near.printed - 8


def _bare_bound(point: Point, expansion: Expansion, orders: list[Node]) -> Answers:
    """`f = O(g)` has no printed terms to show the limit. The letter may, or terms that cancel; else both must do."""
    approaches = _approaches(orders)
    names = {name for approach in approaches for name in approach.names}
    if len(names) != 1:
        return []
    name = names.pop()
    if len(approaches) == 1:
        return [_holds(point, expansion, approaches[0])]
    if name in INDEX_LETTERS or name.startswith(SMALL_LETTERS):
        return [_holds(point, expansion, Approach((name,), None if name in INDEX_LETTERS else tree.ZERO))]
    meant = [approach for approach in approaches if _cancels(point, expansion.other, approach)] or approaches
    found = [_holds(point, expansion, approach) for approach in meant]
    return found if len({answer for answer, _ in found}) == 1 else []


def _cancels(point: Point, side: Node, approach: Approach) -> bool:
    near = _moved(point, approach, DEPTHS[0], 0)
    try:
        for part in tree.find(Kind.ADD, side):
            largest = max(point.backend.magnitude(near.scalar(term)) for term in part.children)
            if point.backend.magnitude(near.scalar(part)) < largest - 8:
                return True
    except UndefinedError:
        pass
    return False


def _holds(point: Point, expansion: Expansion, approach: Approach) -> tuple[bool, tuple[Value, Value]]:
    waves = any(part.kind in (Kind.FUNCTION, Kind.POWER, Kind.CALL) for part in tree.walk(expansion.other))
    shifts = SHIFTS if waves and approach.centre is None else SHIFTS[:2]
    near, far = ([_measure(point, expansion, approach, depth, shift) for shift in shifts] for depth in DEPTHS)
    ratios = [max(s.gap for s in sizes) - max(s.gauge for s in sizes) for sizes in (near, far)]
    if ratios[1] == -math.inf:
        return True, near[0].values
    growth = ratios[1] - ratios[0]
    steady = all(max(s.gap for s in sizes) - min(s.gap for s in sizes) < 1e-3 for sizes in (near, far))
    # A steady ratio shows even a logarithm's drift. One that oscillates shows only a power.
    passes, fails = ((-0.1, -0.01) if steady else (-8, -2)) if expansion.little else (0.01, 0.1) if steady else (2, 8)
    if not growth < passes and not growth > fails:
        raise UndecidedError("the size of the remainder is too close to call")
    return growth < passes, near[0].values


def _filled(side: Node, kept: Node | None = None) -> Node:
    """The side with its order terms as zero, but for one, which stands for its size."""

    def change(node: Node) -> Node:
        if node is kept:
            return tree.add(*node.children)
        if node.kind == Kind.ORDER:
            return tree.ZERO
        return node.rebuilt(map(change, node.children)) if Kind.ORDER in node.kinds else node

    return change(side)


def _approaches(orders: list[Node]) -> list[Approach]:
    """Each variable that may be the small one, with the point that it nears."""
    found: dict[Approach, None] = {}
    for size in (child for order in orders for child in order.children):
        hidden = {name for part in tree.walk(size) if _hides_powers(part, orders) for name in part.free}
        heads = {call.children[0].text for call in tree.find(Kind.CALL, size)}
        for name in sorted(size.free - hidden - heads):
            shifts = [
                tree.negate(tree.add(*(term for term in part.children if term.text != name)))
                for part in tree.find(Kind.ADD, size)
                if any(term.kind == Kind.SYMBOL and term.text == name for term in part.children)
            ]
            centres: list[Node | None] = [tree.ZERO, None]
            if shifts and name not in shifts[0].free:
                centres = [shifts[0], None] if name in INDEX_LETTERS else [shifts[0]]
            found |= dict.fromkeys(Approach((name,), centre) for centre in centres)
    return list(found)


def _hides_powers(part: Node, orders: list[Node]) -> bool:
    """Dots after `\\sin 3x` or `x^n` don't end a power series in those letters."""
    if part.kind == Kind.POWER and part.children[1].free:
        return orders[0].text == "dots" or not part.children[0].free
    return orders[0].text == "dots" and ((part.kind == Kind.FUNCTION and part.text != "sqrt") or part.binds)


def _moved(point: Point, approach: Approach, depth: int, shift: int) -> Point:
    fresh = replace(point, known={}, watching=False, bound={})
    far = point.backend.number(2) ** depth + shift
    centre = None if approach.centre is None else fresh.scalar(approach.centre)

    def place(name: str, rank: int) -> Scalar:
        # Where the text allows negative values, the sample says from which side to come.
        own = fresh.scalar(tree.symbol(name))
        step = far * (1 + 0.37 * rank) * (-1 if own.real < 0 else 1)
        return step if centre is None else centre + 1 / step

    fresh.bound = {name: place(name, rank) for rank, name in enumerate(approach.names)}
    return fresh


def _measure(point: Point, expansion: Expansion, approach: Approach, depth: int, shift: int) -> Sizes:
    """Balls can tell whether fewer digits were enough, and those take a tenth of the time."""
    if point.backend is BALLS:
        work = point.budget.work
        with suppress(UndefinedError, UndecidedError), precision(BALLS, FEWER_BITS):
            sizes = _sizes(point, expansion, approach, depth, shift)
            if sizes.radius < min(sizes.gap, sizes.gauge) - SHARP:
                return sizes
        point.budget.work = work
    return _sizes(point, expansion, approach, depth, shift)


def _sizes(point: Point, expansion: Expansion, approach: Approach, depth: int, shift: int) -> Sizes:
    backend, fresh = point.backend, _moved(point, approach, depth, shift)
    point.budget.spend(4 * expansion.other.size)
    other, printed = fresh.scalar(expansion.other), fresh.scalar(expansion.printed)
    gauge = max(backend.magnitude(fresh.scalar(side) - printed) for side in expansion.allowed)
    gaps = [other - printed, *(fresh.scalar(side) - other for side in expansion.carried)]
    gap, radius, whole = max(map(backend.magnitude, gaps)), backend.radius(gaps[0]), backend.magnitude(printed)
    # mpmath reports no radius, but an integral or a sum is no more exact there.
    blurred = fresh.estimated and radius == -math.inf and whole - 40 > max(gauge, gap)
    if gauge == -math.inf or blurred or radius > max(gauge, gap) - 20:
        raise UndecidedError("the remainder is too small to measure")
    return Sizes(gap, gauge, whole if whole > -math.inf else 0, max(map(backend.radius, gaps)), (other, printed))
