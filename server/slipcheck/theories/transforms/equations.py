"""The Laplace transform of a linear differential equation with constant coefficients."""

from collections.abc import Mapping

from slipcheck.document.step import Step
from slipcheck.expr import tree
from slipcheck.expr.facts import Fact
from slipcheck.expr.tree import ZERO, Kind, Node
from slipcheck.theories.transforms import kernels
from slipcheck.theories.transforms.context import Context
from slipcheck.theories.transforms.signals import AT_REST, calls_in, signal_of
from slipcheck.theories.transforms.terms import NotClosedError, linear_parts

TIME, FREQUENCY = tree.symbol("t"), tree.symbol("s")


def transformed_equation(step: Step, source: Fact, context: Context) -> Fact | None:
    """In the claim's own names for the transforms, and with the initial values that the claim has put in."""
    mentioned = step.sides[0].free | step.sides[1].free
    spectra = {signal_of(name): tree.symbol(name) for name in mentioned if signal_of(name)}
    if FREQUENCY.text not in mentioned or source.free.isdisjoint(spectra):
        return None
    try:
        forcing, pairs = linear_parts(tree.subtract(source.left, source.right), lambda own: bool(_signal(own, spectra)))
    except NotClosedError:
        return None
    found = [(coefficient, *own) for coefficient, atom in pairs if (own := _signal(atom, spectra))]
    is_constant = all(coefficient.free.isdisjoint((TIME.text, "x", *spectra)) for coefficient, _, _ in found)
    if not is_constant or not any(order for _, _, order in found) or forcing.kinds & {Kind.CALL, Kind.DERIVATIVE}:
        return None
    terms = [kernels.transformed(kernels.LAPLACE, forcing, TIME, FREQUENCY)] * (forcing != ZERO)
    for coefficient, head, order in found:
        value = spectra[head.text]
        value = next((call for call in calls_in(*step.sides) if call.children[0] == value), value)
        for lower in range(order):
            value = tree.subtract(tree.multiply(FREQUENCY, value), _initial_value(step, context, head, lower))
        terms.append(tree.multiply(coefficient, value))
    total = tree.add(*terms)
    return Fact("=", total, ZERO) if total.free <= mentioned | {own.name for own in context.definitions} else None


def _signal(part: Node, spectra: Mapping[str, Node]) -> tuple[Node, int] | None:
    """The function and the order of `y''` or `y'(t)`, if the claim has its transform."""
    if part.kind == Kind.DERIVATIVE and (inner := _signal(part.children[0], spectra)):
        return inner[0], inner[1] + len(part.children) - 1
    is_applied = part.kind == Kind.CALL and part.children[1:] == (TIME,)
    head, order = (part.children[0], int(part.text or 0)) if is_applied else (part, 0)
    return (head, order) if head.kind == Kind.SYMBOL and head.text in spectra else None


def _initial_value(step: Step, context: Context, head: Node, order: int) -> Node:
    value = Node(Kind.CALL, str(order or ""), (head, ZERO))
    if value in tree.walk(*step.sides):
        return value
    stated = (fact.right for fact in (*context.sources, *step.facts.equations) if fact.left == value)
    return next(stated, ZERO if AT_REST in step.facts.topics else value)
