"""Fixing the constants of a formula for `x(t)` from values such as `x(0)` and `x'(0)`."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from slipcheck.checks.derive.operations import Way, is_explicit
from slipcheck.checks.solutions.differential import is_condition
from slipcheck.document.step import Step
from slipcheck.expr import tree
from slipcheck.expr.facts import Fact
from slipcheck.expr.tree import Kind, Node
from slipcheck.lower.derivatives import Variation, derivative
from slipcheck.read.letters import USUAL_VARIABLES

MOST_FORMULAS, MOST_CONDITIONS = 2, 3
ODD = frozenset({"sin", "tan", "sinh", "tanh"})
# These drop the terms that are zero, and the products that have such a factor.
BUILDERS: dict[Kind, Callable[..., Node]] = {Kind.ADD: tree.add, Kind.MULTIPLY: tree.multiply, Kind.NEGATE: tree.negate}


def from_conditions(step: Step, pool: list[Fact]) -> Iterator[Way]:
    formulas = (own for own in pool if own.name and step.sides[0].free & own.right.free and is_explicit(own.right))
    for formula in islice(formulas, MOST_FORMULAS):
        stated = (own for own in pool if own != formula and is_condition(own, frozenset({formula.name})))
        conditions = tuple(islice(stated, MOST_CONDITIONS))
        for chosen in dict.fromkeys((*((own,) for own in conditions), conditions)) if conditions else ():
            value = partial(_value, formula)
            premises = (Fact("=", tree.rewrite(own.left, value), tree.rewrite(own.right, value)) for own in chosen)
            yield Way("by-conditions", (formula, *chosen), tuple(premises))


def _value(formula: Fact, part: Node) -> Node:
    """A constant that a zero multiplies must go, or the condition would be solved for it."""
    variables = [own.text for own in formula.left.children[1:]] or [n for n in USUAL_VARIABLES if n in formula.free]
    if part.kind != Kind.CALL or part.children[0].text != formula.name or len(part.children) != 2 or not variables:
        return part
    body, name = formula.right, next(own for own in (*variables, "t") if own != formula.name)
    for _ in range(int(part.text or 0)):
        body = derivative(body, Variation(name))
    return tree.rewrite(tree.substitute(body, {name: part.children[1]}), _without_zeros)


def _without_zeros(node: Node) -> Node:
    vanishes = node.text in ODD or node.kind == Kind.DIVIDE or (node.kind == Kind.POWER and not node.children[1].free)
    if vanishes and node.children[:1] == (tree.ZERO,):
        return tree.ZERO
    return BUILDERS[node.kind](*node.children) if node.kind in BUILDERS else node
