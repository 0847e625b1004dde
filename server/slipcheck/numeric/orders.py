"""Expansions that end in `O()`, `o()` or dots: the remainder must shrink as fast as they say."""

import math
from dataclasses import replace

from slipcheck.numeric.backends import precision
from slipcheck.numeric.errors import UndecidedError
from slipcheck.numeric.evaluate import Point
from slipcheck.numeric.lowering import Problem
from slipcheck.numeric.matrices import Value
from slipcheck.syntax import tree
from slipcheck.syntax.tree import Kind, Node

BITS = 2560
# The small quantity is 2 to the minus each of these.
DEPTHS = (40, 80)


def within_order(problem: Problem, point: Point) -> tuple[bool, Point, Value, Value]:
    left, right = problem.sides[:2]
    gauged, other = (right, left) if Kind.ORDER in right.kinds else (left, right)
    orders = tree.find(Kind.ORDER, gauged)
    strict = all(order.text != "O" for order in orders)
    bare, full = _filled(gauged, tree.ZERO), _filled(gauged, tree.ONE)
    # The other side's own remainder may be anything of its order.
    other = _filled(other, tree.divide(tree.number(7), tree.number(10)), keep_small=False)
    answers, values = [], (None, None)
    with precision(point.backend, BITS):
        for name, centre in _approaches(orders):
            found = [_sizes(point, (other, bare, full), name, centre, depth) for depth in DEPTHS]
            (gap, gauge, whole, values), (later_gap, later_gauge, later_whole, _) = found
            # The stated order must be small beside the printed terms, or this is not the limit that is meant.
            if later_gauge - later_whole > gauge - whole - 8:
                continue
            growth = (later_gap - later_gauge) - (gap - gauge) if later_gap > -math.inf else -math.inf
            answers.append(growth < (-8 if strict else 0.5))
    if not answers:
        raise UndecidedError("cannot tell in which limit the expansion is meant")
    return any(answers) if strict else all(answers), point, *values


def _filled(side: Node, factor: Node, keep_small: bool = True) -> Node:
    def change(node: Node) -> Node:
        if node.kind != Kind.ORDER:
            return node
        return tree.multiply(factor if keep_small or node.text == "O" else tree.ZERO, node.children[0])

    return tree.rewrite(side, change)


def _approaches(orders: list[Node]) -> list[tuple[str, Node | None]]:
    """Each variable that may be the small one, with the point that it nears; None is infinity."""
    found: dict[tuple[str, Node | None], None] = {}
    for size in (order.children[0] for order in orders):
        hidden = {name for part in tree.walk(size) if _hides_powers(part, orders) for name in part.free}
        for name in sorted(size.free - hidden):
            shifts = [
                tree.negate(tree.add(*(term for term in part.children if term.text != name)))
                for part in tree.find(Kind.ADD, size)
                if any(term.kind == Kind.SYMBOL and term.text == name for term in part.children)
            ]
            found |= dict.fromkeys(
                [(name, shifts[0])] if shifts and name not in shifts[0].free else [(name, tree.ZERO), (name, None)]
            )
    return list(found)


def _hides_powers(part: Node, orders: list[Node]) -> bool:
    """Dots after `\\sin 3x` or `x^n` don't end a power series in those letters."""
    if part.kind == Kind.POWER and part.children[1].free:
        return orders[0].text == "dots" or not part.children[0].free
    return orders[0].text == "dots" and (part.kind == Kind.FUNCTION and part.text != "sqrt" or part.binds)


def _sizes(
    point: Point, sides: tuple[Node, Node, Node], name: str, centre: Node | None, depth: int
) -> tuple[float, float, float, tuple[Value, Value]]:
    """The sizes of the remainder, of the stated order and of the printed terms, and the two sides' values."""
    backend = point.backend
    fresh = replace(point, known={}, watching=False, bound={})
    small = backend.number(2) ** -depth
    fresh.bound = {name: 1 / small if centre is None else fresh.scalar(centre) + small}
    point.budget.spend(10 * sides[0].size)
    other, bare, full = map(fresh.scalar, sides)
    gap, gauge = other - bare, backend.magnitude(full - bare)
    if backend.radius(gap) > gauge - 20 or (
        fresh.estimated and backend.magnitude(bare) - 40 > gauge and backend.radius(gap) == -math.inf
    ):
        raise UndecidedError("the remainder is too small to measure")
    whole = backend.magnitude(bare)
    return backend.magnitude(gap), gauge, whole if whole > -math.inf else 0, (other, bare)
