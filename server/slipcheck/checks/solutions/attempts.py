"""Putting a proposal into its equations: under which reading, and with which conditions."""

from dataclasses import dataclass, replace
from typing import Any

from slipcheck.checks import witness
from slipcheck.checks.demands import (
    Demand,
    first_unmet,
    other_readings,
)
from slipcheck.checks.solutions.differential import Equation
from slipcheck.checks.solutions.proposals import CONSTANT, Proposal, proposals
from slipcheck.checks.trials import Trial
from slipcheck.document.step import Step
from slipcheck.expr.facts import Fact, head_name
from slipcheck.numeric.evaluate import Budget
from slipcheck.prose.cues import Cue

COMPLEMENTARY = frozenset({"c", "h", "H", "hom", "homog", "comp", "cf", "CF", "tr"})
PARTICULAR = frozenset({"p", "P", "part", "pi", "PI"})
ANNOUNCING = frozenset({Cue.SOLUTION, Cue.CONSERVED})
HEDGING = frozenset({Cue.GUESS, Cue.AHEAD, Cue.APPROXIMATION, Cue.PASSING})


@dataclass(frozen=True)
class Attempt:
    """A proposal with the first demand that it does not meet, or its first demand if it meets all."""

    proposal: Proposal
    demand: Demand
    trial: Trial

    @property
    def misses_condition(self) -> bool:
        return self.demand.source in self.proposal.conditions


def best_result(step: Step, first: Proposal, known: list[Equation], budget: Budget) -> Attempt:
    """The result under a supported reading that solves the equation, or else under the likeliest."""
    result = _test(step, first, budget)
    if result.trial.agrees:
        return result
    for sides in (own.value for own in other_readings(step.readings()) if own.supported):
        for proposal in proposals(step, sides, first.equations[:1], known):
            if (other := _test(step, proposal, budget)).trial.agrees:
                return other
    return result


def _test(step: Step, proposal: Proposal, budget: Budget) -> Attempt:
    result = try_proposal(proposal, budget)
    if not result.trial.agrees and proposal.conditions and proposal.constants:
        # A general solution has yet to be fitted to the conditions.
        return _test(step, replace(proposal, conditions=()), budget)
    if not result.trial.agrees and not result.misses_condition and _is_complementary(step, proposal):
        return try_proposal(replace(proposal, homogeneous=True, conditions=()), budget)
    return result


def try_proposal(proposal: Proposal, budget: Budget) -> Attempt:
    return Attempt(proposal, *first_unmet(proposal.demands(proposal.sides), budget))


def _is_complementary(step: Step, proposal: Proposal) -> bool:
    if (
        not proposal.unknown
        or proposal.subscript in PARTICULAR
        or (Cue.PARTICULAR in step.cues and proposal.subscript not in COMPLEMENTARY)
    ):
        return False
    return proposal.subscript in COMPLEMENTARY or proposal.subscript.isdigit() or Cue.HOMOGENEOUS in step.cues


def details_of(step: Step, result: Attempt) -> dict[str, Any]:
    reading = witness.reading_text(step, result.proposal.sides)
    return witness.details(step, result.trial) | {"reading": reading, "used": facts_used(result)}


def facts_used(result: Attempt) -> tuple[Fact, ...]:
    stated = [*(equation.fact for equation in result.proposal.equations), *result.proposal.conditions]
    defining = [fact for fact in result.trial.used if fact in result.proposal.facts.definitions]
    # The scope files `y' = k` as a definition of `k`. Listing it as an equation too lets the solution become a fact.
    turned = [Fact("=", fact.right, fact.left) for fact in stated[:1] if head_name(fact.left)]
    return (*stated, *defining, *turned)


def general_solution(step: Step, proposal: Proposal) -> Fact | None:
    """An earlier formula for the same unknown, with constants that this one no longer has."""
    earlier = next((fact for fact in step.facts.definitions if fact.name == head_name(proposal.sides[0])), None)
    if earlier is None or earlier.age < proposal.equations[0].fact.age or not proposal.unknown:
        return None
    general = replace(proposal, sides=(earlier.left, earlier.right), conditions=())
    has_constants = any(map(CONSTANT.fullmatch, earlier.right.free - proposal.parameters))
    return earlier if has_constants and try_proposal(general, step.budget()).trial.agrees else None
