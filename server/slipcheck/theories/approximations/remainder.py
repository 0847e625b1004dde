"""An approximation as a problem for the core: its error must vanish beside everything that it keeps.

A ratio that tends to 1 would pass any coefficient after the first. So each term, argument and exponent on the right is
nudged in turn, and the error must become small beside the change that this makes.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from enum import Enum, auto
from fractions import Fraction

from slipcheck.checks.trials import Trial
from slipcheck.expr import tree
from slipcheck.expr.errors import OutOfWorkError, UndecidedError, obstacle_of
from slipcheck.expr.facts import Facts
from slipcheck.expr.tree import Kind, Node
from slipcheck.limits import LimitError
from slipcheck.numeric.approach import VANISHING
from slipcheck.numeric.compare import compare
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.problem import Problem
from slipcheck.numeric.sampling import Domain
from slipcheck.read.readings import Reading
from slipcheck.theories.approximations.approaches import SCALE, Approach

NUDGE = Fraction(1, 16)
SCALES = Domain(low=1, high=2)


class Gauge(Enum):
    """What the error is measured against."""

    WHOLE = auto()
    EVERY_PART = auto()


def measure(
    problem: Problem,
    approach: Approach,
    budget: Budget,
    gauge: Gauge = Gauge.EVERY_PART,
    order: int = 0,
    thorough: bool = False,
) -> Trial:
    """With an `order`, the error must also be smaller than that power. Raises OutOfWorkError."""
    reading = Reading(problem.sides)
    try:
        moved = _in_limit(problem, approach, gauge, order)
        return Trial(reading, Facts(), problem=moved, comparison=compare(moved, budget, thorough))
    except OutOfWorkError:
        raise
    except (UndecidedError, LimitError) as error:
        return Trial(reading, Facts(), obstacle=obstacle_of(error))


def _in_limit(problem: Problem, approach: Approach, gauge: Gauge, order: int) -> Problem:
    values = approach.values
    if any(own.children and own.mentions & values.keys() - {own.text} for own in _members(problem)):
        raise UndecidedError("the terms of an unknown sequence have no known limit")
    left, right = (tree.substitute(side, values) for side in problem.sides)
    if VANISHING.text not in left.free | right.free:
        raise UndecidedError("the limit does not bear on it")
    nudged = _nudged(right, values) if gauge == Gauge.EVERY_PART else ()
    changes = [tree.divide(tree.subtract(own, right), tree.number(NUDGE)) for own in nudged]
    if order:
        # The order may be counted from 1 or from the leading term.
        size = tree.add(tree.ONE, tree.function("abs", right))
        changes.append(tree.multiply(size, tree.power(VANISHING, tree.number(order))))
    remainder = Node(Kind.ORDER, "o", (right, *changes))
    scales = {name: SCALES for name in left.free | right.free if name.endswith(SCALE)}
    return replace(
        problem,
        sides=(left, Node(Kind.ADD, "", (right, remainder))),
        model=replace(problem.model, domains={**problem.model.domains, **scales}),
        conditions=tuple(own for own in problem.conditions if own.free.isdisjoint(values)),
    )


def _members(problem: Problem) -> list[Node]:
    """Symbols such as `a_n`. The `x` of `v_x` is only a label."""
    return [own for own in tree.find(Kind.SYMBOL, *problem.sides) if own.mentions & {"n", "N"}]


def _nudged(node: Node, values: Mapping[str, Node]) -> Iterator[Node]:
    """Copies of an expression, each with one part a little larger."""
    if VANISHING.text not in node.free or node.binds or any(node is value for value in values.values()):
        return
    for at, child in enumerate(node.children):
        larger = [tree.multiply(tree.number(1 + NUDGE), child)] if _is_kept(node, at) else []
        for own in (*larger, *_nudged(child, values)):
            yield node.rebuilt((*node.children[:at], own, *node.children[at + 1 :]))


def _is_kept(node: Node, at: int) -> bool:
    """Whether the size of a child is something that the author vouches for."""
    child = node.children[at]
    if node.kind == Kind.ADD:
        return child != tree.ZERO
    if node.kind == Kind.FUNCTION and node.text == "ln":
        # `\ln n` stands for `\ln 2n` as well, but whoever writes the 2 means it.
        return has_coefficient(child)
    is_argument = node.kind == Kind.FUNCTION and node.text not in ("factorial", "binomial", "doublefactorial")
    return VANISHING.text in child.free and (is_argument or (node.kind == Kind.POWER and at == 1))


def has_coefficient(node: Node) -> bool:
    """Whether a product has a numerical factor."""
    if node.kind in (Kind.MULTIPLY, Kind.DIVIDE, Kind.NEGATE) or node.text == "sqrt":
        return any(map(has_coefficient, node.children))
    if node.kind == Kind.POWER and node.free and not node.children[1].free:
        return has_coefficient(node.children[0])
    return not node.free and node != tree.ONE
