"""The value check for a closed form: term by term, it must do what the recurrence says."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice

from slipcheck.checks import written_out
from slipcheck.checks.doubts.text import doubts_in_text
from slipcheck.checks.repair.search import describe_repair
from slipcheck.checks.values.rounding import is_decimal
from slipcheck.checks.written_out import Component, Writing
from slipcheck.document.step import Sides, Step
from slipcheck.evidence import Evidence, Result, observed, remark, untested
from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.facts import Fact
from slipcheck.expr.tree import Kind, Node
from slipcheck.lower.definitions import expand_all
from slipcheck.prose.cues import Cue
from slipcheck.theories.recurrences.sequences import Sequence, index_of, indices_in

# A recurrence that halves its index is met only at powers.
COUNTS = sorted({*range(30), *(base**power for base in (2, 3, 4, 5) for power in range(2, 7))})
MOST_TERMS, FEWEST_TERMS = 14, 5
PROPOSING = frozenset({Cue.GUESS, Cue.HOMOGENEOUS, Cue.PREMISE, Cue.PASSING, Cue.MENTIONED, Cue.VARIANT})
UNMODELLED = frozenset({Kind.ORDER, Kind.DERIVATIVE, Kind.MATRIX, Kind.UNIT, Kind.PLUS_MINUS, Kind.TENSOR})


def examine(step: Step) -> Evidence | None:
    sequence = step.lexicon.gathered_as(Sequence)
    if sequence is None or not _is_closed_form(step, sequence):
        return None
    sides, budget, is_general = step.sides, step.budget(), _has_constants(step, sequence)
    used = (sequence.recurrence, *reversed(sequence.starts * (not is_general)))
    write = partial(_components, step, sequence, is_general)
    result = written_out.test(step, sides, write, budget)
    if result.holds:
        found = remark("solves-recurrence", tuple(map(str, used)))
        return written_out.agreement(step, sides, result, used, ())._replace(found=found)
    if result.trial is None or not step.cues.isdisjoint(PROPOSING):
        return None
    if r"\log" in step.formula.text and written_out.test(step, sides, partial(_in_base_two, write), budget).holds:
        return untested(remark("binary-logarithm"))
    repair = written_out.find_slip(step, sides, write, budget)
    is_rounded = any(own.text in ("floor", "ceiling") for own in tree.walk(sequence.recurrence.right))
    if is_rounded or (repair is None and (is_general or not sequence.is_solved)):
        return None
    evidence = written_out.failure(step, result, repair, write, used, ())
    if evidence.result != Result.FAILS:
        return None
    shown = describe_repair(step, repair) if repair and evidence.fix else evidence.marks[0].remark
    found = remark("because", remark("fails-recurrence", tuple(map(str, used))), shown)
    has_decimals = any(map(is_decimal, tree.walk(sides[1])))
    seen = {"found-by-search": not sequence.is_solved, "rounded-inputs": has_decimals and not repair}
    doubts = (*doubts_in_text(step), *observed(seen))
    return evidence._replace(found=found, rule="false-consequence").with_signs(*doubts)


def _in_base_two(write: Writing, sides: Sides) -> Iterator[Component]:
    def change(part: Node) -> Node:
        return tree.function("lb", *part.children) if part.kind == Kind.FUNCTION and part.text == "ln" else part

    return (Component(tuple(tree.rewrite(side, change) for side in own.sides)) for own in write(sides))


def _is_closed_form(step: Step, sequence: Sequence) -> bool:
    (left, right), rule = step.sides, sequence.recurrence
    variable, parts = index_of(left, sequence.name), (right, rule.left, rule.right)
    if variable is None or variable.text not in right.free or any(own.free for own in indices_in(sequence.name, right)):
        return False
    # Another sequence, or a sum over this one, has no known terms.
    unknown = (own for own in tree.walk(*parts) if own.kind == Kind.CALL or (own.kind == Kind.SYMBOL and own.children))
    is_explicit = all(
        index_of(own, sequence.name) or (own.kind == Kind.SYMBOL and variable.text not in own.mentions)
        for own in unknown
    )
    return is_explicit and all(own.kinds.isdisjoint(UNMODELLED) for own in parts)


def _definitions(step: Step, name: str) -> tuple[Fact, ...]:
    variable = step.sides[0].children[-1].text
    return tuple(fact for fact in step.facts.definitions if tree.base_name(fact.name) not in (name, variable))


def _has_constants(step: Step, sequence: Sequence) -> bool:
    """Whether it is a general solution, which no first values bind."""
    facts = (sequence.recurrence, *sequence.starts)
    given = [side for fact in facts for side in (fact.left, fact.right)]
    right, *known = expand_all([step.sides[1], *given], _definitions(step, sequence.name))[0]
    new = right.free.difference(step.sides[0].mentions, *(own.mentions for own in known))
    return any(tree.base_name(name) != sequence.name for name in new)


def _starts(sequence: Sequence, formula: Node) -> dict[int, Node]:
    """The first values by their index. One that the formula names, as `x_0 r^n` does, stands for itself."""
    name = sequence.name
    found = {_whole(at): own for own in tree.walk(formula) if (at := index_of(own, name))}
    found |= {_whole(fact.left.children[-1]): fact.right for fact in reversed(sequence.starts)}
    starts = {index: value for index, value in found.items() if index is not None}
    # In `a_0 = a_1 = 1`, each takes the value of the next.
    for index in sorted(starts, reverse=True):
        starts[index] = _with_terms(starts[index], name, starts)
    return starts


def _whole(index: Node) -> int | None:
    value = exact_value(index)
    return value.numerator if value is not None and value.denominator == 1 else None


def _with_terms(node: Node, name: str, terms: Mapping[int, Node], counter: Mapping[str, Node] | None = None) -> Node:
    def change(part: Node) -> Node:
        at = index_of(part, name)
        index = _whole(tree.substitute(at, counter or {})) if at else None
        return terms.get(index, part) if index is not None else part

    return tree.substitute(tree.rewrite(node, change), counter or {})


def _components(step: Step, sequence: Sequence, is_general: bool, sides: Sides) -> Iterator[Component]:
    definitions, name = _definitions(step, sequence.name), sequence.name
    starts = {} if is_general else _starts(sequence, sides[1])
    formula, variable = _with_terms(sides[1], name, starts), step.sides[0].children[-1].text

    def term(index: int) -> Node:
        return tree.substitute(formula, {variable: tree.number(index)})

    def component(left: Node, right: Node, index: int) -> Component:
        return Component(tuple(expand_all([left, right], definitions)[0]), remark("at", (f"{variable} = {index}",)))

    # Under a condition on the index, the formula need not give the first values, only go on from them.
    if not any(variable in fact.free for fact in step.facts.conditions):
        yield from (component(term(index), value, index) for index, value in sorted(starts.items()))
    terms, found = dict(starts), 0
    for counter, indices in islice(_instances(sequence, None if is_general else set(starts)), MOST_TERMS):
        terms |= {index: term(index) for index in indices if index not in terms}
        left, right = (
            _with_terms(side, name, terms, counter) for side in (sequence.recurrence.left, sequence.recurrence.right)
        )
        found += 1
        yield component(left, right, max(indices))
    if found < FEWEST_TERMS:
        raise UndecidedError("the first values do not fix the sequence")


def _instances(sequence: Sequence, reached: set[int] | None) -> Iterator[tuple[dict[str, Node], list[int]]]:
    """Each value of the counter at which the recurrence gives a new term from known ones, with the terms' indices."""
    indices = [
        own for own in indices_in(sequence.name, sequence.recurrence.left, sequence.recurrence.right) if own.free
    ]
    (variable,) = indices[0].free
    for count in COUNTS:
        counter = {variable: tree.number(count)}
        values = [value for own in indices if (value := _whole(tree.substitute(own, counter))) is not None]
        if len(values) < len(indices):
            continue
        *earlier, last = sorted(values)
        if min(values) > 0 if reached is None else (last not in reached and reached.issuperset(earlier)):
            reached = reached if reached is None else reached | {last}
            yield counter, values
