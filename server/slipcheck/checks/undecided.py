"""Equations that numbers could not evaluate."""

from slipcheck.checks import weighing
from slipcheck.checks.step import Judgement, Step, given, inconclusive
from slipcheck.checks.trials import Trial
from slipcheck.claims.facts import is_atom


def settle_undecided(step: Step, trial: Trial) -> Judgement:
    if is_atom(step.sides[0]) and not step.is_later and not weighing.is_presented_as_consequence(step):
        return given("a definition, law or condition")
    return inconclusive(trial.error)
