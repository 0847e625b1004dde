"""The evidence on an equation that fails: its role, the edit that mends it, and every sign for or against a slip."""

from dataclasses import replace
from functools import partial
from itertools import islice

from slipcheck.checks import witness
from slipcheck.checks.doubts.alternatives import other_explanation
from slipcheck.checks.doubts.edits import convinces, is_near_miss, is_within_reach, may_be_near_miss
from slipcheck.checks.doubts.equations import Case, doubt_without_repair, doubts_about_sides
from slipcheck.checks.doubts.signs import commutes_wrongly, distributes_wrongly, signs_of_repair, signs_of_sides
from slipcheck.checks.doubts.text import doubts_in_text
from slipcheck.checks.repair.changed_side import find_rework
from slipcheck.checks.repair.search import (
    Repair,
    Repairs,
    checked_fix,
    describe_repair,
    find_repair,
    is_in_row_above,
)
from slipcheck.checks.roles import Role, role_of
from slipcheck.checks.trials import Trial
from slipcheck.checks.values import rounding
from slipcheck.checks.values.assumptions import missing_assumption
from slipcheck.checks.values.rounding import Miss
from slipcheck.document.step import Step
from slipcheck.evidence import Evidence, Reason, Remark, failing, imposed, observed, remark, untested
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import Obstacle
from slipcheck.expr.exact import exact_value
from slipcheck.expr.facts import Fact, head_name
from slipcheck.expr.tree import Kind
from slipcheck.numeric.compare import confirm, is_costly
from slipcheck.numeric.evaluate import Budget
from slipcheck.prose.cues import Cue
from slipcheck.theory import theories

FAR = 0.1
NEAR_MISS_TRIALS, NEAR_MISS_SHARE, COSTLY_NEAR_MISS_SHARE = 3, 25, 6
REPAIR_SHARE, OTHER_READING_SHARE = 5, 40
Misses = list[tuple[Trial, Miss | None]]


def examine_failure(step: Step, failed: list[Trial], misses: Misses, budget: Budget, role: Role | None) -> Evidence:
    unread = step.unread
    is_exact = step.link.sign not in words.APPROXIMATES and not any(map(rounding.is_decimal, tree.walk(*step.sides)))
    if is_exact and not unread and (reworked := _wrong_rework(step, failed, budget)):
        return failure_evidence(*reworked, failed, misses)
    case = _case_by_role(step, failed, misses, role or role_of(step, failed[0]))
    if unread:
        return _unsettled(case, Obstacle(unread)) if isinstance(case, Case) else case
    repairs = Repairs()
    if isinstance(case, Case):
        case, repairs = _repaired(case, failed, budget)
    is_explained = isinstance(case, Case) and (repairs.accepted is not None or not doubt_without_repair(case))
    # A bare statement may be a law, so one that is a sign or digit from the facts says more than any other repair.
    is_settled = is_explained and isinstance(case, Case) and case.role != Role.STATEMENT
    if is_exact and not is_settled and (near := _near_miss(step, failed, budget, widely=not is_explained)):
        return failure_evidence(*near, failed, misses)
    return failure_evidence(case, repairs, failed, misses) if isinstance(case, Case) else case


def _case_by_role(step: Step, failed: list[Trial], misses: Misses, role: Role) -> Case | Evidence:
    """The trial that the equation's role calls for; or, if it claims nothing that was tested, why not."""
    if role in (Role.PREMISE, Role.STATEMENT) and commutes_wrongly(Case(step, role, failed[0])):
        role = Role.REWRITING
    if role == Role.PREMISE:
        return imposed("premise")
    trial = failed[0] if role != Role.CONSEQUENCE else _premised(step, failed)
    if trial is None:
        return imposed("premise") if head_name(step.sides[0]) and not step.is_later else untested(remark("underived"))
    case, miss = Case(step, role, trial), next((miss for own, miss in misses if own is trial), None)
    if role == Role.STATEMENT and distributes_wrongly(case):
        case = replace(case, role=Role.REWRITING)
    is_far = case.is_closed and miss and miss.relative > FAR
    if step.link.sign in words.APPROXIMATES and not (is_far and _is_definite(case)):
        close = miss and case.is_closed and miss.relative < 1
        return untested(remark("approximation-off-by", miss.relative) if miss and close else remark("approximation"))
    return case


def _wrong_rework(step: Step, failed: list[Trial], budget: Budget) -> tuple[Case, Repairs] | None:
    trial = _premised(step, failed) if step.previous else None
    if trial is None:
        return None
    with budget.capped(step.budget().work // NEAR_MISS_SHARE) as share:
        repair = find_rework(step, trial, share)
    return (Case(step, Role.CONSEQUENCE, trial, reworked=True), Repairs(repair, repair)) if repair else None


def _near_miss(step: Step, failed: list[Trial], budget: Budget, widely: bool) -> tuple[Case, Repairs] | None:
    """However it is introduced, a long equation that is one sign or digit from following may be a slip."""
    likely = [trial for trial in failed if may_be_near_miss(step, trial)]
    # One that the text seems to impose stays a fact, and can only become a suspect.
    possible = [trial for trial in failed if widely and not likely and is_within_reach(step, trial)]
    for trial in (likely or possible)[: NEAR_MISS_TRIALS if likely else 2]:
        left, right = trial.reading.value[:2]
        # A name that both sides keep is only carried along, so nothing is drawn from its definition.
        is_drawn = any(fact.name not in left.free & right.free for fact in trial.used)
        role = Role.CONSEQUENCE if is_drawn and not step.is_later else Role.REWRITING
        case = Case(step, role if likely else Role.PREMISE, trial)
        dear = trial is failed[0] and is_costly(case.problem)
        with budget.capped(step.budget().work // (COSTLY_NEAR_MISS_SHARE if dear else NEAR_MISS_SHARE)) as share:
            repairs = find_repair(step, trial, share, partial(is_near_miss, case), slight=True)
        if repairs.accepted:
            return case, repairs
    return None


def _repaired(case: Case, failed: list[Trial], budget: Budget) -> tuple[Case, Repairs]:
    """A telling repair, under the likeliest reading or one of the next few; or else any under the likeliest."""
    # With a letter fixed as a size, an edit of a number could stand in for any change in that letter.
    general = (own for own in failed if own.differs and not own.options.size_name)
    others = (own for own in general if own.facts == case.trial.facts and own is not case.trial)
    with budget.capped(budget.work // REPAIR_SHARE) as share:
        likeliest = find_repair(case.step, case.trial, share, partial(convinces, case), with_first=True)
    for other in (replace(case, trial=trial) for trial in islice(others, 0 if likeliest.accepted else 2)):
        with budget.capped(budget.work // OTHER_READING_SHARE) as share:
            repairs = find_repair(case.step, other.trial, share, partial(convinces, other, unlikely=True))
        if repairs.accepted:
            return other, repairs
    return case, likeliest


def failure_evidence(case: Case, repairs: Repairs, failed: list[Trial], misses: Misses) -> Evidence:
    step, trial, follows = case.step, case.trial, case.role == Role.CONSEQUENCE
    distributes = distributes_wrongly(case) or commutes_wrongly(case)
    unexplained = None if repairs.accepted or distributes else doubt_without_repair(case)
    roundings = [found for _, own in misses if own and (found := rounding.rounding_doubt(own))]
    doubts = [*roundings, *_doubts_in_text(case), *doubts_about_sides(case)]
    if unexplained and not repairs.first and _as_premise(case):
        return _unsettled(case, (*doubts, unexplained)[0])
    explanation = other_explanation(case, repairs.accepted, failed)
    if isinstance(explanation, Obstacle):
        return _unsettled(case, explanation)
    doubts += [explanation] if explanation else []
    if step.must_hold and doubts:
        return _unsettled(case, doubts[0])
    assert trial.comparison is not None
    if not confirm(case.problem, trial.comparison.witness, step.budget()):
        return _unsettled(case, (*doubts, remark("unconfirmed"))[0])
    signs = [*signs_of_sides(case), *signs_of_repair(case, repairs), *observed({"distributes": distributes})]
    signs += filter(None, (theory.signs(case.sides) for theory in theories()))
    signs += [unexplained] if unexplained else [] if repairs.accepted else [remark("plain")]
    marks, values = witness.counterexample(step, trial, step.budget())
    repair = _repair_to_show(step, repairs)
    fix = checked_fix(step, trial, repair, step.budget()) if repair else None
    found, shown = (
        remark("does-not-follow" if follows else "differs"),
        describe_repair(step, repair) if repair and fix else values,
    )
    return failing(
        remark("because", found, shown) if shown else found,
        is_disputed=not (unexplained or explanation or roundings or case.role == Role.PREMISE),
        is_demanded=step.must_hold,
        signs=(*doubts, *signs),
        premise=_as_premise(case),
        directive=missing_assumption(case, explanation),
        method="exact" if None not in map(exact_value, case.sides) else "numeric",
        rule="false-consequence" if follows else "false-step",
        marks=marks,
        fix=fix,
        **witness.details(step, trial),
    )


def _doubts_in_text(case: Case) -> list[Remark]:
    """An exercise poses equations, but a step that it works out is mostly meant to be right."""
    is_worked = case.step.is_later or case.role == Role.COMPUTATION
    found = doubts_in_text(case.step)
    return [remark("worked-exercise") if is_worked and own.name == "exercise" else own for own in found]


def _repair_to_show(step: Step, repairs: Repairs) -> Repair | None:
    """One on the underlined row comes first: an edit above it would have the wrong answer verified."""
    first, accepted = repairs
    if first and first.side and (not accepted or is_in_row_above(step, accepted)):
        return first
    return accepted


def _as_premise(case: Case) -> Remark | None:
    """How the text may be imposing the equation, if it is no slip."""
    left, right = case.sides
    if case.step.is_later or not (case.role in (Role.STATEMENT, Role.PREMISE) or head_name(left)):
        return None
    is_alone = case.role == Role.STATEMENT and left.free == right.free and not case.trial.used
    return remark("fails-as-identity" if is_alone else "premise")


def _unsettled(case: Case, reason: Reason) -> Evidence:
    return untested(reason, premise=_as_premise(case))


def _is_definite(case: Case) -> bool:
    """Zero and a bare power of ten are orders of magnitude, and a function's value may be some method's estimate."""
    left, right = case.sides
    if Kind.CALL in left.kinds or (Cue.APPROXIMATION in case.step.cues and case.trial.used):
        return False
    printed = rounding.printed_number(right)
    return bool(exact_value(printed)) if printed else right.kind == Kind.DIVIDE


def _premised(step: Step, failed: list[Trial]) -> Trial | None:
    """The trial with the equations that the step claims to follow from."""
    wanted: set[Fact | None] = {*step.cited} or {step.previous}
    compared = [trial for trial in failed if trial.comparison]
    names = {head_name(step.sides[0])} if head_name(step.sides[0]) else step.sides[0].free
    redone = (trial for trial in compared[:1] if names and names <= {fact.name for fact in trial.used})
    return next((trial for trial in compared if wanted <= {*trial.used}), None) or next(redone, None)
