"""Testing a claim whose notation a theory first writes out as equations between numbers."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from slipcheck.checks import witness
from slipcheck.checks.doubts.text import doubts_in_text
from slipcheck.checks.repair.edits import Edit
from slipcheck.checks.repair.search import Repair, describe_repair, edited_sides, small_repairs
from slipcheck.checks.roles import is_presented_as_consequence
from slipcheck.checks.trials import Trial, attempt
from slipcheck.document.step import Sides, Step
from slipcheck.evidence import Evidence, Mark, Reason, Remark, failing, holding, observed, remark, untested
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import Cause, Obstacle, UndecidedError, obstacle_of
from slipcheck.expr.facts import Fact, Facts, is_atom
from slipcheck.expr.symbols import NUMBER_KINDS
from slipcheck.findings import Label, Span
from slipcheck.limits import LimitError
from slipcheck.numeric.compare import confirm
from slipcheck.numeric.evaluate import Budget
from slipcheck.prose.cues import Cue
from slipcheck.read.readings import Reading


class Component(NamedTuple):
    """One equation between numbers."""

    sides: Sides
    place: Remark | None = None  # such as the values of the indices
    shown: Remark | None = None  # what shows a failure, if the values of the sides would say nothing


Writing = Callable[[Sides], Iterable[Component]]


class Test(NamedTuple):
    """All the components hold, or `trial` is that of one that fails, or else there may be an obstacle."""

    holds: bool = False
    trial: Trial | None = None
    component: Component | None = None
    obstacle: Obstacle | None = None
    grounds: tuple[object, ...] = ()

    @property
    def is_too_large(self) -> bool:
        return self.obstacle is not None and self.obstacle.cause == Cause.TOO_MANY_COMPONENTS


def test(step: Step, sides: Sides, write: Writing, budget: Budget) -> Test:
    symbols = step.facts.symbols.keeping(NUMBER_KINDS | {"positive", "constant"})
    facts = Facts(conditions=step.facts.conditions, symbols=symbols, topics=step.facts.topics & {"pauli"})
    seen: set[Sides] = set()
    grounds: list[object] = []
    try:
        for component in write(sides):
            pair = component.sides
            if pair in seen or (grounds and pair[0] == pair[1]):
                # No trial pays for writing this one out.
                budget.spend(pair[0].size + pair[1].size)
                continue
            seen.add(pair)
            trial = attempt(Reading(pair), facts, budget)
            if not trial.agrees:
                return Test(False, trial if trial.differs else None, component, trial.obstacle)
            grounds += trial.grounds
    except (UndecidedError, LimitError) as error:
        return Test(obstacle=obstacle_of(error))
    return Test(True, grounds=tuple(grounds))


def agreement(step: Step, sides: Sides, result: Test, used: Iterable[Fact], notes: Iterable[Remark]) -> Evidence:
    facts, reading = tuple(dict.fromkeys(used)), witness.reading_text(step, sides)
    found = remark("follows", facts[:3]) if facts else remark("equal")
    return holding(found, reading=reading, notes=tuple(notes), used=facts, grounds=result.grounds)


def unproven(step: Step, reason: Reason) -> Evidence:
    left, right = step.sides
    names = (is_atom(right) and not right.free <= left.free) or (is_atom(left) and step.link.position == 0)
    claimed = step.must_hold or (not names and (step.is_later or is_presented_as_consequence(step)))
    return untested(reason, premise=None if claimed else remark("premise"))


def doubts_about_facts(step: Step, used: Iterable[Fact]) -> list[Remark]:
    seen = {
        "maybe-approximate": step.link.sign not in words.EQUALS or Cue.APPROXIMATION in step.cues,
        "stale-fact": not all(fact.firm or tree.Kind.COMMUTATOR in fact.left.kinds for fact in used),
        "maybe-carried": any(is_atom(fact.left) and fact.left.free <= step.sides[0].free for fact in step.retracted),
    }
    return [] if step.must_hold else [*(remark(name) for name in seen if seen[name]), *doubts_in_text(step)]


def doubted(step: Step, found: Evidence, doubts: list[Remark]) -> Evidence:
    """A failure with the signs that it is no slip. If there are any, what the text may be imposing stays a fact."""
    if not doubts:
        return found
    premise = unproven(step, doubts[0]).premise
    is_disputed = found.is_disputed and not premise and remark("maybe-approximate") not in doubts
    return found.with_signs(*doubts)._replace(premise=premise, is_disputed=is_disputed)


def may_be_condition(step: Step) -> bool:
    return (
        not step.is_later and not step.must_hold and not step.cues.isdisjoint((Cue.PREMISE, Cue.PASSING, Cue.CONDITION))
    )


def find_slip(step: Step, sides: Sides, write: Writing, budget: Budget) -> Repair | None:
    """A wrong sign or number. Other edits are left out, since an unstated fact could explain them as well."""
    for repair in small_repairs(step, sides):
        result = test(step, repair.sides, write, budget)
        if result.holds:
            return repair
        if budget.work <= 0 or result.is_too_large:
            break
    return None


def failure(
    step: Step, result: Test, repair: Repair | None, write: Writing, used: Iterable[Fact], notes: Iterable[Remark]
) -> Evidence:
    trial, component = result.trial, result.component
    assert trial and trial.problem and trial.comparison and component
    seen, sides = trial.comparison.witness, trial.problem.sides
    if not confirm(trial.problem, seen, step.budget()):
        return untested(remark("unconfirmed"))
    random = remark("random-components") if any(side.free for side in sides) else None
    random = remark("random-function") if tree.Kind.CALL in sides[0].kinds else random
    values = remark("against", witness.format_value(seen.left), witness.format_value(seen.right), random, None)
    shown = remark("joined", component.shown or values, component.place)
    fix = _checked_fix(step, repair.edit, write) if repair else None
    return failing(
        remark("because", remark("differs"), describe_repair(step, repair) if repair and fix else shown),
        signs=observed({"written-out": True, "telling-repair": repair, "plain": not repair}),
        is_demanded=step.must_hold,
        reading=witness.reading_text(step, step.sides),
        notes=tuple(notes),
        marks=(Mark(Span(step.link.right.start, step.link.right.end), shown),),
        fix=fix,
        used=tuple(dict.fromkeys(used)),
        grounds=trial.grounds,
    )


def plain_failure(step: Step, trial: Trial, repair: Repair | None, shown: Remark | None = None) -> Evidence:
    """The failure of a trial whose sides needed no writing out, with its doubts."""
    result = Test(False, trial, Component(trial.reading.value[:2], shown=shown))
    found = failure(step, result, repair, lambda sides: [Component(sides)], trial.used, ())
    return doubted(step, found, doubts_about_facts(step, trial.used))


def _checked_fix(step: Step, edit: Edit, write: Writing) -> Label | None:
    sides = edited_sides(step, edit.fix)
    return edit.fix if sides and test(step, sides, write, step.budget()).holds else None
