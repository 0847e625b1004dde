"""The formulas of a system itself, which the core would take for definitions; and the other systems as excuses."""

from collections.abc import Iterator

from slipcheck.checks.conventions import Convention, judge
from slipcheck.checks.trials import Trial, attempt
from slipcheck.checks.written_out import Component, Writing
from slipcheck.document.step import Sides, Step
from slipcheck.evidence import Evidence, Remark, remark
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.facts import Facts, is_atom, reaching
from slipcheck.expr.tree import Kind
from slipcheck.expr.vocabulary import core_letter
from slipcheck.limits import LimitError
from slipcheck.lower.definitions import expand_all
from slipcheck.numeric.evaluate import Budget
from slipcheck.read.readings import Reading
from slipcheck.theories.curvilinear.fields import in_system
from slipcheck.theories.curvilinear.systems import System, direction_of, find_system, rivals, stated_kind

OTHER_GEOMETRY = "other geometry"


def _writing(facts: Facts, system: System) -> Writing:
    def write(sides: Sides) -> Iterator[Component]:
        expanded = expand_all(list(sides), reaching(facts.definitions, sides[0].free | sides[1].free))[0]
        yield Component(tuple(in_system(expanded, facts, system)))

    return write


def examine(step: Step) -> Evidence | None:
    if step.link.sign not in words.EQUALS or not (step.facts.scene or Kind.NABLA in step.sides[0].kinds):
        return None
    (left, right), facts = step.sides, step.facts
    nablas = tree.find(Kind.NABLA, left)
    differentiates = Kind.DERIVATIVE in right.kinds or any(own.text for own in tree.find(Kind.CALL, right))
    is_operator = differentiates and any(map(is_atom, nablas))
    if not (is_operator or (not nablas and any(map(direction_of, left.free)))) or step.is_repeated:
        return None
    used = reaching(facts.definitions, left.free | right.free)
    try:
        system = find_system(expand_all([left, right], used)[0], facts)
    except UndecidedError:
        return None
    if system is None:
        return None
    excuses = (
        (remark("other-coordinates", own.kind), _writing(facts, own))
        for own in rivals(system, facts, left.free | right.free)
    )
    convention = Convention(_writing(facts, system), used, (remark("in-coordinates", system.kind),))
    found = judge(step, [convention], excuses, lambda: bool(stated_kind(facts)) and _is_whole_formula(step, system))
    is_in_doubt = found and found.is_disputed and OTHER_GEOMETRY in facts.topics
    return found.with_signs(remark("other-geometry")) if found and is_in_doubt else found


def _is_whole_formula(step: Step, system: System) -> bool:
    """Whether it has a derivative by every coordinate, so that no symmetry has dropped a term, and no new symbol."""
    (left, right), coordinates = step.sides, {axis.name for axis in system.axes()}
    variables = {own.text for part in tree.find(Kind.DERIVATIVE, right) for own in part.children[1:]}
    letters = {core_letter(name) for name in right.free - coordinates if not direction_of(name)}
    return left.kind == Kind.NABLA and variables == coordinates and letters == {*map(core_letter, left.free)}


def explain_difference(trial: Trial, sides: Sides, budget: Budget) -> Remark | None:
    facts = trial.facts
    if all(Kind.NABLA not in side.kinds for side in sides):
        return None
    try:
        system = find_system(expand_all(list(sides), trial.facts.definitions)[0], facts)
        for other in rivals(system, facts, sides[0].free | sides[1].free) if system else ():
            (component,) = _writing(facts, other)(sides)
            if attempt(Reading(component.sides), Facts(symbols=facts.symbols), budget).agrees:
                return remark("other-coordinates", other.kind)
    except (UndecidedError, LimitError):
        return None
    return remark("other-geometry") if system and OTHER_GEOMETRY in facts.topics else None
