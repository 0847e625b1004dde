"""The value check for `=` and `\\approx`: one supported reading that holds is enough; a failure needs all to fail."""

import re

from slipcheck.checks import witness
from slipcheck.checks.roles import Role
from slipcheck.checks.trials import (
    Trial,
    as_roots,
    search,
)
from slipcheck.checks.values import rounding
from slipcheck.checks.values.failure import examine_failure
from slipcheck.checks.values.own_value import contradicts_own_value
from slipcheck.checks.values.reservations import reservation_about
from slipcheck.checks.values.shapes import misshapen_definition
from slipcheck.checks.values.undecided import settle_undecided
from slipcheck.document.step import Step
from slipcheck.evidence import Evidence, Remark, holding, imposed, remark
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.exact import exact_value
from slipcheck.expr.facts import Fact, head_name
from slipcheck.numeric.evaluate import Budget
from slipcheck.prose.cues import Cue

NUMBERED = re.compile(r"_\{\d+\}$")


def check(step: Step) -> Evidence | None:
    if step.link.sign not in words.EQUALS | words.APPROXIMATES | {words.DEMANDED}:
        return None
    left = step.sides[0]
    if step.link.sign == "=" and (contradiction := contradicts_own_value(step)):
        return contradiction
    if _is_fresh_definition(step):
        return misshapen_definition(step) or imposed("defines", head_name(left))
    if step.is_repeated:
        # A "where" clause was learnt ahead, for the formula before it.
        defines = head_name(left) and Cue.PREMISE in step.cues
        return imposed("defines", head_name(left)) if defines else imposed("repeats")
    budget = step.budget()
    agreeing, failed = search(step, budget)
    if agreeing:
        return agreement(step, agreeing, budget)
    # In a list of roots, the one that is no root is at fault.
    roots = list(as_roots(step, budget))
    if roots and roots[0].agrees and any(other.differs for other in roots):
        return holding(remark("root"), used=tuple(filter(None, [step.previous])), grounds=roots[0].grounds)
    return judge_failure(step, failed, budget)


def _is_fresh_definition(step: Step) -> bool:
    left, right = step.sides
    name, facts = head_name(left), step.facts
    known = (*facts.definitions, *facts.equations, *step.cited, *([step.previous] if step.previous else []))
    mentioned = any(_may_be_the_same(name, other) for fact in known for other in fact.free) or name in right.free
    return bool(name) and not mentioned and not step.must_hold and not _is_special(step)


def _may_be_the_same(name: str, other: str) -> bool:
    """`a_n` may be `a_2`, but `a_1` is not."""
    is_kin = tree.base_name(name) == tree.base_name(other)
    return is_kin and (name == other or not all(map(NUMBERED.search, (name, other))))


def _is_special(step: Step) -> bool:
    """Pauli matrices and basis kets have values without being defined."""
    return not step.facts.topics.isdisjoint(("pauli", "basis")) and head_name(step.sides[0]).startswith(
        (r"\sigma", "|")
    )


def agreement(step: Step, trial: Trial, budget: Budget, found: Remark | None = None) -> Evidence:
    if reservation := reservation_about(step, trial, budget):
        return reservation
    values = [exact_value(side) for side in trial.reading.value]
    used = tuple(shortened(fact) for fact in trial.used if fact not in step.facts.conditions)
    method = "exact" if values[0] is not None and values[0] == values[1] else "numeric"
    found = found or (remark("follows", used[:3]) if used else remark("equal"))
    chosen = trial.reading.value[:2] if trial.reading.answers else ()
    return holding(found, method=method, chosen=chosen, **witness.details(step, trial))


def shortened(fact: Fact) -> str:
    text = str(fact)
    return text if len(text) <= 60 else text[:57] + "…"


def judge_failure(step: Step, failed: list[Trial], budget: Budget, role: Role | None = None) -> Evidence:
    """A theory may know the equation's role better than its shape shows."""
    plain, approximate = failed[0], step.link.sign in words.APPROXIMATES
    if plain.comparison is None:
        return settle_undecided(step, plain)
    misses = [(trial, rounding.measure_miss(trial, trial.reading.value, approximate, budget)) for trial in failed[:6]]
    # A new value for a symbol is a new definition, even if it is close to the old one.
    assigns = bool(head_name(step.sides[0])) and not step.is_later and not approximate
    exact = Cue.EXACT in step.cues and Cue.ROUNDED not in step.cues and not approximate
    for own, miss in misses if not exact else ():
        if miss and rounding.is_rounded(miss, approximate) and (not assigns or _derives(own)):
            return agreement(step, own, budget, remark("rounded"))
    return examine_failure(step, failed, misses, budget, role)


def _derives(trial: Trial) -> bool:
    return bool(trial.facts.equations) or any(fact.right.free for fact in trial.used)
