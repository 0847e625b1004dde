"""Judging a claim whose notation is first written out as equations between numbers."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

from slipcheck.checks import witness
from slipcheck.checks.doubts import equations as weighing
from slipcheck.checks.repair import edits
from slipcheck.checks.repair.edits import Edit
from slipcheck.checks.repair.search import Repair, describe_repair, edited_sides
from slipcheck.checks.roles import is_presented_as_consequence
from slipcheck.checks.trials import Trial, attempt
from slipcheck.document.step import Judgement, Sides, Step, given, inconclusive
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.facts import NUMBER_KINDS, Fact, Facts, is_atom
from slipcheck.findings import Label, Outcome, Span
from slipcheck.limits import LimitError
from slipcheck.numeric.compare import confirm
from slipcheck.numeric.evaluate import Budget
from slipcheck.prose.cues import Cue
from slipcheck.read.readings import Reading
from slipcheck.results import Verdict
from slipcheck.theories.tensors.components import TOO_MANY

MOST_EDITS = 120
FACTORS = tuple(tree.number(Fraction(factor)) for factor in ("2", "1/2", "3", "4", "6"))
# Each equation comes with the words that show its failure. In them, this mark stands for the values of its sides.
VALUES = "\0"
Writing = Callable[[Sides], Iterable[tuple[str, Sides]]]


@dataclass(frozen=True)
class Result:
    """All the equations hold, or `trial` is one that fails, or else there is an error."""

    holds: bool = False
    trial: Trial | None = None
    where: str = ""
    error: str = ""
    grounds: tuple[object, ...] = ()


def decide(step: Step, sides: Sides, write: Writing, budget: Budget) -> Result:
    known = step.facts
    traits = frozenset(trait for trait in known.traits if trait.trait in NUMBER_KINDS | {"positive", "constant"})
    facts = Facts(conditions=known.conditions, traits=traits, topics=known.topics & {"pauli"})
    seen: set[Sides] = set()
    grounds: list[object] = []
    try:
        for where, pair in write(sides):
            budget.spend(pair[0].size + pair[1].size)
            if pair in seen or (grounds and pair[0] == pair[1]):
                continue
            seen.add(pair)
            trial = attempt(Reading(pair, True, ()), facts, budget)
            if not trial.agrees:
                return Result(False, trial if trial.differs else None, where, trial.error)
            grounds += trial.grounds
    except (UndecidedError, LimitError) as error:
        return Result(error=str(error))
    return Result(True, grounds=tuple(grounds))


def verified(step: Step, sides: Sides, result: Result, used: Iterable[Fact], notes: Iterable[str]) -> Judgement:
    facts = tuple(dict.fromkeys(used))
    message = "it follows from " + ", ".join(f"`{fact}`" for fact in facts[:3]) if facts else "the two sides are equal"
    reading = witness.reading_text(step, sides)
    outcome = Outcome("value", Verdict.VERIFIED, message, "numeric", reading=reading, notes=tuple(notes))
    return Judgement(outcome._replace(grounds=result.grounds), facts)


def unproven(step: Step, reason: str) -> Judgement:
    left, right = step.sides
    names = (is_atom(right) and not right.free <= left.free) or (is_atom(left) and step.link.position == 0)
    claimed = step.is_later or is_presented_as_consequence(step)
    return (
        inconclusive(reason) if step.must_hold or (claimed and not names) else given("a definition, law or condition")
    )


def objection(step: Step, used: Iterable[Fact]) -> str:
    """Why a failure is no ground for an alarm, or nothing."""
    if step.must_hold:
        return ""
    if step.link.sign not in words.EQUALS or Cue.APPROXIMATION in step.cues:
        return "it may be an approximation"
    if not all(fact.firm or tree.Kind.COMMUTATOR in fact.left.kinds for fact in used):
        return "it fails only with an earlier fact that may no longer hold"
    if any(is_atom(fact.left) and fact.left.free <= step.sides[0].free for fact in step.retracted):
        return "it may follow from a line that is already flagged"
    return weighing.silence(step)


def may_be_condition(step: Step) -> bool:
    return (
        not step.is_later and not step.must_hold and not step.cues.isdisjoint((Cue.PREMISE, Cue.PASSING, Cue.CONDITION))
    )


def find_slip(step: Step, sides: Sides, write: Writing, budget: Budget) -> Repair | None:
    """A wrong sign or number. Other edits are left out, since an unstated fact could explain them as well."""
    for side in (1,) if step.continued else (1, 0):
        for edit in islice(_small_edits(sides[side], step.formula.text), MOST_EDITS):
            changed = edits.applied(sides[side], edit.site.path, edit.new)
            repaired = (sides[0], changed) if side else (changed, sides[1])
            result = decide(step, repaired, write, budget)
            if result.holds and edit.new != tree.ZERO:
                return Repair(edit, side, repaired)
            if budget.work <= 0 or result.error == TOO_MANY:
                return None
    return None


def _small_edits(side: tree.Node, source: str) -> Iterator[Edit]:
    places = edits.sites(side)
    yield from (edit for site in places for edit in edits.signs(site, source))
    yield from (edit for site in places for edit in edits.digits(site, source))
    yield from (edits.scaled(site, factor, source) for factor in FACTORS for site in places if site.is_term)


def refuted(
    step: Step,
    sides: Sides,
    failure: Result,
    repair: Repair | None,
    write: Writing,
    used: Iterable[Fact],
    notes: Iterable[str],
) -> Judgement:
    trial = failure.trial
    assert trial is not None and trial.problem is not None and trial.comparison is not None
    if not confirm(trial.problem, trial.comparison.witness, step.budget()):
        return inconclusive("a second evaluation did not confirm the difference")
    seen = trial.comparison.witness
    values = f"{witness.format_value(seen.left)} against {witness.format_value(seen.right)}"
    random = (
        " for a random function"
        if tree.Kind.CALL in trial.problem.sides[0].kinds
        else " for random components" * any(side.free for side in trial.problem.sides)
    )
    evidence = failure.where.replace(VALUES, values + random)
    outcome = Outcome(
        "value",
        Verdict.REFUTED,
        f"the two sides differ: {'it ' + describe_repair(step, repair) if repair else evidence}",
        "numeric",
        "false-step",
        reading=witness.reading_text(step, sides),
        notes=tuple(notes),
        labels=(Label(Span(step.link.right.start, step.link.right.end), evidence),),
        fix=_checked_fix(step, repair.edit, write) if repair else None,
        grounds=trial.grounds,
    )
    return Judgement(outcome, tuple(dict.fromkeys(used)))


def _checked_fix(step: Step, edit: Edit, write: Writing) -> Label | None:
    sides = edited_sides(step, edit.fix)
    return edit.fix if sides and decide(step, sides, write, step.budget()).holds else None
