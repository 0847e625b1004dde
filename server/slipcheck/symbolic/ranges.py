"""Proofs of inequalities over the range of one variable: piece by piece if it is bounded, by induction if it counts."""

from collections.abc import Iterator
from dataclasses import replace

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError, UndefinedError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.functions import FUNCTIONS
from slipcheck.expr.tree import Kind, Node
from slipcheck.limits import LimitError
from slipcheck.lower.derivatives import Variation, derivative
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.inequalities import Signs
from slipcheck.numeric.intervals import is_nonnegative
from slipcheck.numeric.sampling import Model
from slipcheck.symbolic.inequalities import ARITHMETIC, prove
from slipcheck.symbolic.polynomial_signs import NONNEGATIVE, NONPOSITIVE

DERIVATIVES = 4
SMOOTH = ARITHMETIC | {Kind.DIVIDE, Kind.POWER, Kind.FUNCTION}
SIGNS = {NONNEGATIVE: r"\ge", NONPOSITIVE: r"\le", frozenset({1}): ">", frozenset({-1}): "<"}


def prove_on_range(gap: Node, wanted: Signs, conditions: tuple[Node, ...], model: Model, budget: Budget) -> bool:
    try:
        return wanted in SIGNS and any(
            (_by_induction if model.domain(name).integer else _piece_by_piece)(
                gap, wanted, name, conditions, model, budget
            )
            for name in sorted(gap.free)
        )
    except (UndecidedError, UndefinedError, LimitError, RecursionError):
        return False


def _ends(name: str, conditions: tuple[Node, ...]) -> Iterator[tuple[bool, Node, bool]]:
    """Each number that bounds a variable: whether from above, the number, and whether strictly."""
    variable = tree.symbol(name)
    for test in (own for own in conditions if own.text != r"\ne"):
        small, large = test.children[:: 1 if test.text in ("<", r"\le") else -1]
        is_strict = test.text in ("<", ">")
        if small in (variable, tree.function("abs", variable)) and not large.free:
            yield True, large, is_strict
            yield from [(False, tree.negate(large), is_strict)] * (small != variable)
        elif large == variable and not small.free:
            yield False, small, is_strict


def _piece_by_piece(
    gap: Node, wanted: Signs, name: str, conditions: tuple[Node, ...], model: Model, budget: Budget
) -> bool:
    ends = {is_upper: end for is_upper, end, _ in _ends(name, conditions)}
    # Balls show where a root or a logarithm has no value, but not where a function has a corner.
    calls = (own.text for own in tree.find(Kind.FUNCTION, gap) if own.text not in ("ln", "sqrt"))
    is_smooth = gap.kinds <= SMOOTH and all(FUNCTIONS[own].flint and not FUNCTIONS[own].kinked for own in calls)
    domain = model.domain(name)
    if len(ends) < 2 or len(gap.free) > 1 or 0 not in wanted or not is_smooth or domain.complex or domain.shape:
        return False
    derivatives = [gap if wanted == NONNEGATIVE else tree.negate(gap)]
    for _ in range(DERIVATIVES):
        derivatives.append(derivative(derivatives[-1], Variation(name)))
    return is_nonnegative(derivatives, name, (ends[False], tree.ZERO, tree.ONE, ends[True]), budget)


def _by_induction(
    gap: Node, wanted: Signs, name: str, conditions: tuple[Node, ...], model: Model, budget: Budget
) -> bool:
    """Other conditions on the counter are left out, since they need not hold at each step on the way."""
    lows = [(exact_value(end), is_strict) for is_upper, end, is_strict in _ends(name, conditions) if not is_upper]
    starts = [int(value) + is_strict for value, is_strict in lows if value is not None and value.denominator == 1]
    if not starts or max(starts) < 0:
        return False
    first, counter = tree.number(max(starts)), tree.symbol(name)
    kept = tuple(own for own in conditions if name not in own.free)
    base = tree.rewrite(tree.substitute(gap, {name: first}), _written_out)
    given = (*kept, Node(Kind.RELATION, r"\ge", (counter, first)), Node(Kind.RELATION, SIGNS[wanted], (gap, tree.ZERO)))
    plain = replace(model, counters=frozenset())
    after = _next(gap, counter)
    steps = (tree.subtract(after, gap), after)
    return prove(base, wanted, kept, plain, budget) and any(prove(own, wanted, given, plain, budget) for own in steps)


def _written_out(node: Node) -> Node:
    """A sum of one term."""
    is_single = node.kind == Kind.SUM and node.children[2] == node.children[3]
    return tree.substitute(node.children[0], {node.children[1].text: node.children[2]}) if is_single else node


def _next(node: Node, counter: Node) -> Node:
    """The expression at the next value of the counter, in terms of its parts at this one."""
    after, children = tree.add(counter, tree.ONE), node.children
    if node.kind == Kind.SUM and children[3] == counter and counter.text not in children[0].free | children[2].free:
        if children[2] in (tree.ZERO, tree.ONE):
            return tree.add(node, tree.substitute(children[0], {children[1].text: after}))
    if node == tree.function("factorial", counter):
        return tree.multiply(after, node)
    if node.kind == Kind.POWER and children[1] == counter and counter.text not in children[0].free:
        return tree.multiply(children[0], node)
    if node.kind in SMOOTH and node.kind != Kind.SYMBOL:
        return node.rebuilt(_next(child, counter) for child in children)
    return tree.substitute(node, {counter.text: after})
