"""When a formula that does not solve its equation is a slip."""

from dataclasses import replace

from slipcheck.checks.demands import (
    doubt_about,
    other_readings,
    quoted,
    residual,
    unknown_functions,
)
from slipcheck.checks.doubts.edits import SMALLEST_NEAR_MISS
from slipcheck.checks.doubts.text import doubts_in_text
from slipcheck.checks.repair.residual import repair_solution, solution_fix
from slipcheck.checks.repair.search import Repair, describe_repair
from slipcheck.checks.solutions.attempts import (
    ANNOUNCING,
    COMPLEMENTARY,
    HEDGING,
    PARTICULAR,
    Attempt,
    details_of,
    facts_used,
    general_solution,
    try_proposal,
)
from slipcheck.checks.solutions.differential import Equation
from slipcheck.checks.solutions.proposals import CONSTANT, proposals
from slipcheck.document.step import Step
from slipcheck.evidence import Evidence, Mark, failing, observed, remark
from slipcheck.expr import tree
from slipcheck.expr.tree import Kind
from slipcheck.findings import Span
from slipcheck.numeric.evaluate import Budget
from slipcheck.prose.cues import Cue

ANSWERING = frozenset({Cue.SOLUTION, Cue.SOLVING})
CONCLUDING = frozenset({Cue.CONSEQUENCE, Cue.SOLVING, Cue.REWRITING})


def judge_failure(step: Step, result: Attempt, known: list[Equation], budget: Budget) -> Evidence | None:
    proposal = result.proposal
    if not _may_accuse(step, result) or _is_excused(step, result, known, budget):
        return None
    editable = (1,) if proposal.unknown else (1, 0)
    repair = repair_solution(step, proposal.sides, result.trial, proposal.demands, proposal.parameters, editable)
    if _is_announced(step, result):
        is_slip = repair is not None or _is_plainly_wrong(step, result, budget)
    else:
        is_slip = repair is not None and repair.edit.kind in ("sign", "number")
    return _failure(step, result, repair) if is_slip and not doubt_about(result.trial, step.budget()) else None


def _may_accuse(step: Step, result: Attempt) -> bool:
    proposal, trial = result.proposal, result.trial
    if not trial.differs or doubts_in_text(step) or not step.cues.isdisjoint(HEDGING):
        return False
    if unknown_functions(trial) - proposal.unknowns or not proposal.symbols & (proposal.variables | proposal.unknowns):
        return False
    if result.misses_condition and step.cues.isdisjoint(ANSWERING) and not general_solution(step, proposal):
        return False
    return _is_announced(step, result) or proposal.sides[1].size >= SMALLEST_NEAR_MISS


def _is_announced(step: Step, result: Attempt) -> bool:
    """If not, only a long formula that is one sign or digit from a solution is a slip."""
    if step.cues.isdisjoint(ANNOUNCING | CONCLUDING) and step.link.joint not in ("implies", "iff"):
        return False
    # A fact that may have lapsed does not count, unless the text points to it. Conditions last with their equation.
    return all(fact.firm for fact in facts_used(result) if fact not in (*step.cited, *result.proposal.conditions))


def _is_excused(step: Step, result: Attempt, known: list[Equation], budget: Budget) -> bool:
    """Whether it solves something that the text may have meant instead."""
    proposal = result.proposal
    others = [replace(proposal, facts=replace(proposal.facts, definitions=()))]
    if proposal.unknown and not result.misses_condition and (proposal.subscript or not step.cited):
        others.append(replace(proposal, homogeneous=not proposal.homogeneous, conditions=()))
    doubtful = [own.value for own in other_readings(step.readings()) if not own.supported]
    others += [own for sides in doubtful for own in proposals(step, sides, proposal.equations[:1], known)]
    return any(try_proposal(other, budget).trial.agrees for other in others)


def _is_plainly_wrong(step: Step, result: Attempt, budget: Budget) -> bool:
    """With no small edit to show a slip, the text must leave no doubt about what is solved, and by what."""
    proposal = result.proposal
    if Cue.SOLUTION not in step.cues or not proposal.unknown or proposal.partners:
        return False
    if proposal.subscript not in {"", *PARTICULAR, *COMPLEMENTARY} or not proposal.parameters <= proposal.symbols:
        return False
    if any("." in part.text for part in tree.find(Kind.NUMBER, proposal.sides[1])):
        return False
    stated = (*(equation.fact for equation in proposal.equations), *proposal.conditions)
    adjacent = step.previous in stated or any(fact in step.cited for fact in stated)
    if result.misses_condition:
        return adjacent or general_solution(step, proposal) is not None
    if not proposal.constants:
        return adjacent
    general = len(proposal.constants) == proposal.order and all(map(CONSTANT.fullmatch, proposal.constants))
    # Constants in the solution of a forced equation may be undetermined coefficients.
    unforced = try_proposal(replace(proposal, sides=(proposal.sides[0], tree.ZERO), conditions=()), budget).trial.agrees
    return adjacent and general and unforced


def _failure(step: Step, result: Attempt, repair: Repair | None) -> Evidence:
    proposal, left, source = result.proposal, residual(result.trial, step.budget()), quoted(result.demand.source)
    stated = remark("homogeneous-part", (source,)) if proposal.homogeneous else source
    fix = solution_fix(step, repair, proposal.demands) if repair else None
    shown = describe_repair(step, repair) if repair and fix else remark("residual", left)
    return failing(
        remark("does-not-meet" if result.misses_condition else "does-not-solve", stated, shown),
        rule="not-a-solution",
        marks=(Mark(Span(step.link.right.start, step.link.right.end), remark("leaves-residual", left)),),
        signs=observed({"telling-repair": repair, "plain": not repair}),
        fix=fix,
        **details_of(step, result),
    )
