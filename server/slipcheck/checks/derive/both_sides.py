"""Doing the same to both sides of an earlier equation. The claim's own notation says what that may have been."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from slipcheck.checks.derive.operations import Way
from slipcheck.document.step import Step
from slipcheck.expr import tree
from slipcheck.expr.facts import Fact, head_name
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter, is_bold
from slipcheck.lower.vector_calculus import write_out_vectors
from slipcheck.prose.cues import Cue

MOST_SOURCES = 3
OPERATORS = {
    Kind.DERIVATIVE: "by-differentiating",
    Kind.DIFFERENTIAL: "by-differentials",
    Kind.INTEGRAL: "by-integrating",
    Kind.SUM: "by-summing",
    Kind.LIMIT: "by-limit",
    Kind.NABLA: "by-nabla",
}
CONSERVED = ("E", "H")
AXES = ("xyz", "123")


def on_both_sides(step: Step, pool: list[Fact]) -> Iterator[Way]:
    for source in islice((fact for fact in pool if _may_lead(step, fact)), MOST_SOURCES):
        for operation in (_evaluated, _components, _operated):
            yield from operation(step, source)


def _names(step: Step) -> frozenset[str]:
    return frozenset(core_letter(name) for side in step.sides for name in side.free)


def _may_lead(step: Step, fact: Fact) -> bool:
    """A source has most of the claim's symbols, or is cited."""
    names, own = _names(step), set(map(core_letter, fact.free))
    return fact in step.cited or 2 * len(names & own) > len(names)


def _both(source: Fact, change: Callable[..., Node], *arguments: object) -> Fact:
    return Fact("=", change(source.left, *arguments), change(source.right, *arguments))


def _under(side: Node, operator: Node) -> Node:
    return operator.rebuilt((side, *operator.children[1:]))


def _operated(step: Step, source: Fact) -> Iterator[Way]:
    """An operator that the claim has, or has more often than the source."""
    known = set(tree.walk(source.left, source.right))
    operators: dict[Node, None] = {}
    for part in tree.walk(*step.sides):
        if part.kind in OPERATORS and part not in known and not part.children[0].free.isdisjoint(source.free):
            operators[_under(tree.HOLE, _first_order(part, known))] = None
        elif part.kind == Kind.CALL and part.text.isdigit() and part not in known and head_name(_underived(part)):
            operators[Node(Kind.DERIVATIVE, "total", (tree.HOLE, part.children[1]))] = None
    for operator in islice(operators, 2):
        is_derivative = operator.kind in (Kind.DERIVATIVE, Kind.DIFFERENTIAL)
        premise = _both(source, partial(_differentiated, step, source) if is_derivative else _under, operator)
        details = tuple(own.text for own in operator.children[1:2])
        way = Way(OPERATORS[operator.kind], (source,), (premise,), Cue.CALCULUS, details=details)
        if is_derivative or operator.kind == Kind.NABLA:
            yield way
        if is_derivative and not step.sides[0].free | step.sides[1].free >= source.free:
            # A constant of the source may have been eliminated.
            yield way._replace(premises=(premise, source))
        yield way._replace(is_sealed=True)


def _differentiated(step: Step, source: Fact, side: Node, operator: Node) -> Node:
    """A side that has left no trace in the claim is a constant. Of the names that are defined, only an energy is."""
    names = step.sides[0].free | step.sides[1].free
    if core_letter(source.name) not in CONSERVED and source.name not in step.facts.symbols.named("constant"):
        names |= {source.name}
    is_constant = side.free.isdisjoint(names) and side.kinds.isdisjoint((Kind.CALL, Kind.DERIVATIVE))
    return tree.ZERO if is_constant else _under(side, operator)


def _first_order(part: Node, known: set[Node]) -> Node:
    """After an equation for the first derivative, a second one takes one more."""
    lower = part.rebuilt(part.children[:-1])
    is_next = part.kind == Kind.DERIVATIVE and len(part.children) > 2 and lower in known
    return part.rebuilt((part.children[0], part.children[-1])) if is_next else part


def _underived(call: Node) -> Node:
    return Node(Kind.CALL, "", call.children)


def _evaluated(step: Step, source: Fact) -> Iterator[Way]:
    """The claim has `f(0)` where the source has `f(t)`."""
    general = {call.children[0]: call for call in tree.find(Kind.CALL, source.left, source.right)}
    points: dict[tuple[tuple[str, Node], ...], None] = {}
    for call in tree.find(Kind.CALL, *step.sides):
        other = general.get(call.children[0])
        if other and head_name(_underived(other)) and len(other.children) == len(call.children):
            pairs = zip(other.children[1:], call.children[1:], strict=True)
            points[tuple((name.text, value) for name, value in pairs if name != value)] = None
    for point in islice(filter(None, points), 2):
        premise = _both(source, tree.substitute, dict(point))
        yield Way("by-evaluating", (source,), (premise,), None, details=(point[0][0],))


def _components(step: Step, source: Fact) -> Iterator[Way]:
    """Of an equation between printed vectors; or of a named one, whose components have its letter."""
    left, right = write_out_vectors([source.left, source.right], step.facts.topics)
    sizes = {len(own.children) for own in tree.find(Kind.MATRIX, left, right)}
    if len(sizes) != 1 or Kind.MATRIX in step.sides[0].kinds or not _is_linear(right):
        return
    (size,), names = sizes, {own.text: own for own in tree.find(Kind.SYMBOL, *step.sides)}
    if source.name and Kind.MATRIX not in left.kinds:
        members = ((f"{core_letter(source.name)}_{{{axis}}}", at) for axes in AXES for at, axis in enumerate(axes))
        named = (Fact("=", names[name], _entry(right, at)) for name, at in members if name in names and at < size)
        choices = [tuple(named)]
    else:
        choices = [(_both(Fact("=", left, right), _entry, at),) for at in range(size) if _is_linear(left)]
    yield from (Way("by-components", (source,), premises, None) for premises in choices if premises)


def _is_linear(node: Node) -> bool:
    """Whether it is a sum of printed arrays with numbers for coefficients."""
    if node.kind == Kind.MATRIX or node == tree.ZERO:
        return True
    arrays = [own for own in node.children if Kind.MATRIX in own.kinds or any(map(is_bold, own.free))]
    is_scaled = node.kind in (Kind.MULTIPLY, Kind.DIVIDE, Kind.DERIVATIVE) and len(arrays) == 1
    parts = node.children if node.kind in (Kind.ADD, Kind.NEGATE) else arrays * is_scaled
    return bool(parts) and all(map(_is_linear, parts))


def _entry(node: Node, at: int) -> Node:
    return tree.rewrite(node, lambda part: part.children[at] if part.kind == Kind.MATRIX else part)
