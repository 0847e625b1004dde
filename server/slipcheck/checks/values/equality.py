"""The value check for `=` and `\\approx`: one supported reading that holds is enough; a failure needs all to fail."""

from dataclasses import replace
from functools import partial
from itertools import islice

from slipcheck.checks import witness
from slipcheck.checks.doubts.alternatives import other_explanation
from slipcheck.checks.doubts.equations import (
    Case,
    convinces,
    doubt_without_repair,
    doubts_about_sides,
    doubts_in_text,
    is_near_miss,
    may_be_near_miss,
)
from slipcheck.checks.repair.changed_side import find_rework
from slipcheck.checks.repair.search import Repair, checked_fix, describe_repair, find_repair, vanishes
from slipcheck.checks.roles import Role, role_of
from slipcheck.checks.trials import Trial, attempt, branches, imposing, may_not_commute, might_be_array, search
from slipcheck.checks.values import rounding
from slipcheck.checks.values.rounding import Miss
from slipcheck.checks.values.undecided import settle_undecided
from slipcheck.document.step import Step
from slipcheck.evidence import Evidence, Reason, Remark, doubted, failing, holding, imposed, remark, untested
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.exact import exact_value
from slipcheck.expr.facts import Fact, Facts, head_name, relate
from slipcheck.expr.tree import Kind
from slipcheck.lower.domains import symbols_of
from slipcheck.numeric.compare import is_costly
from slipcheck.numeric.endpoints import failing_end, lone_pole
from slipcheck.numeric.evaluate import Budget
from slipcheck.prose.cues import Cue

FAR, LARGEST_VANISHING, ENDS_SHARE = 0.1, 8, 8
NEAR_MISS_TRIALS, NEAR_MISS_SHARE, COSTLY_NEAR_MISS_SHARE = 3, 25, 6


def check(step: Step) -> Evidence | None:
    if step.link.sign not in words.EQUALS | words.APPROXIMATES | {words.DEMANDED}:
        return None
    left = step.sides[0]
    if _is_fresh_definition(step):
        return imposed("defines", head_name(left))
    if step.is_repeated:
        # A "where" clause was learnt ahead, for the formula before it.
        defines = head_name(left) and Cue.PREMISE in step.cues
        return imposed("defines", head_name(left)) if defines else imposed("repeats")
    budget = step.budget()
    agreeing, failed = search(step, budget)
    return _agreement(step, agreeing, budget) if agreeing else _judge_failure(step, failed, budget)


def _is_fresh_definition(step: Step) -> bool:
    left, right = step.sides
    name, facts = head_name(left), step.facts
    known = (*facts.definitions, *facts.equations, *step.cited, *([step.previous] if step.previous else []))
    family = tree.base_name(name)
    mentioned = any(family == tree.base_name(other) for fact in known for other in fact.free) or name in right.free
    return bool(name) and not mentioned and not step.must_hold and not _is_special(step)


def _is_special(step: Step) -> bool:
    """Pauli matrices and basis kets have values without being defined."""
    return not step.facts.topics.isdisjoint(("pauli", "basis")) and head_name(step.sides[0]).startswith(
        (r"\sigma", "|")
    )


def _agreement(step: Step, trial: Trial, budget: Budget, found: Remark | None = None) -> Evidence:
    if doubt := _doubt_about_agreement(step, trial, budget):
        return doubt
    values = [exact_value(side) for side in trial.reading.value]
    used = tuple(_short(fact) for fact in trial.used if fact not in step.facts.conditions)
    method = "exact" if values[0] is not None and values[0] == values[1] else "numeric"
    found = found or (remark("follows", used[:3]) if used else remark("equal"))
    return holding(found, method=method, **witness.details(step, trial))


def _short(fact: Fact) -> str:
    text = str(fact)
    return text if len(text) <= 60 else text[:57] + "…"


def _doubt_about_agreement(step: Step, trial: Trial, budget: Budget) -> Evidence | None:
    """Why agreement is not enough, if it is not."""
    sides, facts = trial.reading.value, trial.facts
    products = tree.find(Kind.MULTIPLY, *sides) + tree.find(Kind.POWER, *sides)
    if (
        "other algebra" in facts.topics
        and not step.must_hold
        and any(len(product.free) > (product.kind == Kind.MULTIPLY) for product in products)
    ):
        return untested(remark("other-algebra"))
    if trial.agrees and may_not_commute(step, sides):
        careful = attempt(trial.reading, facts, budget, replace(trial.options, cautious=True))
        if careful.comparison and not careful.agrees:
            names = ", ".join(sorted(filter(might_be_array, symbols_of(sides))))
            return untested(remark("may-not-commute"), directive=f"assume {names} variable")
    if trial.agrees and trial.problem:
        with budget.capped(step.budget().work // ENDS_SHARE) as share:
            if end := failing_end(trial.problem, share):
                return untested(remark("fails-at-end", *end))
            if Cue.UNIVERSAL in step.cues and (pole := lone_pole(trial.problem, share)):
                return untested(remark("pole", pole[0], pole[1]))
    if _is_vacuous(trial, budget):
        return untested(remark("vacuous"))
    if len(sides) > 2 and len(facts.equations) == 1 and not _leads_back(step, trial, facts.equations[0], budget):
        return untested(remark("false-root"))
    premise = (
        step.previous if step.link.joint == "iff" and not step.is_later and trial.used == (step.previous,) else None
    )
    if premise and not _leads_back(step, trial, premise, budget):
        return untested(remark("one-way"))
    return None


def _is_vacuous(trial: Trial, budget: Budget) -> bool:
    """Whether two formulas agree only because the facts, stale ones perhaps, make both zero."""
    left, right = trial.reading.value[:2]
    rewrites = head_name(left) or (left.size > LARGEST_VANISHING // 2 and left.free and right.free)
    if not (trial.used and rewrites and right.size > LARGEST_VANISHING and trial.agrees and vanishes(trial)):
        return False
    return attempt(trial.reading._replace(value=(right, tree.ZERO)), Facts(), budget).differs


def _leads_back(step: Step, trial: Trial, premise: Fact, budget: Budget) -> bool:
    """Whether each branch of a step gives its premise again, as far as that can be told."""
    sides = trial.reading.value
    facts = replace(trial.facts, definitions=tuple(fact for fact in trial.facts.definitions if fact != premise))
    reverse = trial.reading._replace(value=branches(replace(step, alternatives=()), (premise.left, premise.right)))
    backwards = (
        attempt(reverse, imposing(facts, relate("=", sides[at : at + 2])), budget) for at in range(0, len(sides), 2)
    )
    return all(back.agrees or back.comparison is None for back in backwards)


def _judge_failure(step: Step, failed: list[Trial], budget: Budget) -> Evidence:
    plain, approximate = failed[0], step.link.sign in words.APPROXIMATES
    if plain.comparison is None:
        return settle_undecided(step, plain)
    misses = [(trial, rounding.measure_miss(trial, trial.reading.value, approximate, budget)) for trial in failed[:6]]
    # A new value for a symbol is a new definition, even if it is close to the old one.
    assigns = bool(head_name(step.sides[0])) and not step.is_later and not approximate
    exact = Cue.EXACT in step.cues and Cue.ROUNDED not in step.cues and not approximate
    for own, miss in misses if not exact else ():
        if miss and rounding.is_rounded(miss, approximate) and (not assigns or _derives(own)):
            return _agreement(step, own, budget, remark("rounded"))
    decimals = any(map(rounding.is_decimal, tree.walk(*step.sides)))
    if not decimals and (reworked := _wrong_rework(step, failed, budget)):
        return reworked
    found = _by_role(step, failed, misses, budget)
    if found.is_disputed or approximate or decimals:
        return found
    return _near_miss(step, failed, budget) or found


def _wrong_rework(step: Step, failed: list[Trial], budget: Budget) -> Evidence | None:
    trial = _premised(step, failed) if step.previous and not doubts_in_text(step) else None
    if trial is None:
        return None
    with budget.capped(step.budget().work // NEAR_MISS_SHARE) as share:
        repair = find_rework(step, trial, share)
    case = Case(step, Role.CONSEQUENCE, trial, reworked=True)
    if repair is None or doubts_about_sides(case) or other_explanation(case, repair, failed):
        return None
    return _failure(case, repair)


def _near_miss(step: Step, failed: list[Trial], budget: Budget) -> Evidence | None:
    """However it is introduced, a long equation that is one sign or digit from following is a slip."""
    for trial in islice(filter(partial(may_be_near_miss, step), failed), NEAR_MISS_TRIALS):
        case = Case(step, Role.CONSEQUENCE if trial.used and not step.is_later else Role.REWRITING, trial)
        dear = trial is failed[0] and is_costly(case.problem)
        with budget.capped(step.budget().work // (COSTLY_NEAR_MISS_SHARE if dear else NEAR_MISS_SHARE)) as share:
            repair = find_repair(step, trial, share, partial(is_near_miss, case), slight=True)
        if repair:
            return None if other_explanation(case, repair, failed) else _failure(case, repair)
    return None


def _by_role(step: Step, failed: list[Trial], misses: list[tuple[Trial, Miss | None]], budget: Budget) -> Evidence:
    plain, approximate = failed[0], step.link.sign in words.APPROXIMATES
    assigns = bool(head_name(step.sides[0])) and not step.is_later
    role = role_of(step, plain)
    if role == Role.PREMISE:
        return imposed("premise")
    trial = plain if role != Role.CONSEQUENCE else _premised(step, failed)
    if trial is None:
        return imposed("premise") if assigns else untested(remark("underived"))
    case, miss = Case(step, role, trial), next((miss for own, miss in misses if own is trial), None)
    if approximate and not (case.is_closed and miss and miss.relative > FAR and _is_definite(case)):
        close = miss and case.is_closed and miss.relative < 1
        return untested(remark("approximation-off-by", miss.relative) if miss and close else remark("approximation"))
    roundings = [found for _, own in misses if own and (found := rounding.rounding_doubt(own))]
    if doubts := (*roundings, *doubts_in_text(step), *doubts_about_sides(case)):
        return _doubted(case, *doubts)
    case, repair = _repaired(case, failed, budget)
    doubt = (None if repair else doubt_without_repair(case)) or other_explanation(case, repair, failed)
    return _doubted(case, doubt) if doubt else _failure(case, repair)


def _doubted(case: Case, *doubts: Reason) -> Evidence:
    left, right = case.sides
    if not case.step.is_later and case.role == Role.STATEMENT and left.free == right.free and not case.trial.used:
        return doubted(*doubts, premise=remark("fails-as-identity"), directive="expect identity")
    if not case.step.is_later and (case.role == Role.STATEMENT or head_name(left)):
        return doubted(*doubts, premise=remark("premise"))
    return doubted(*doubts, directive="expect identity" if case.role != Role.CONSEQUENCE else "")


def _failure(case: Case, repair: Repair | None) -> Evidence:
    step, trial, follows = case.step, case.trial, case.role == Role.CONSEQUENCE
    marks, values = witness.counterexample(step, trial, step.budget())
    found = remark("does-not-follow" if follows else "differs")
    shown = describe_repair(step, repair) if repair else values
    return failing(
        remark("because", found, shown) if shown else found,
        method="exact" if None not in map(exact_value, case.sides) else "numeric",
        rule="false-consequence" if follows else "false-step",
        marks=marks,
        fix=checked_fix(step, trial, repair, step.budget()) if repair else None,
        **witness.details(step, trial),
    )


def _derives(trial: Trial) -> bool:
    return bool(trial.facts.equations) or any(fact.right.free for fact in trial.used)


def _repaired(case: Case, failed: list[Trial], budget: Budget) -> tuple[Case, Repair | None]:
    """A convincing repair, under the likeliest reading or one of the next few."""
    others = [
        trial for trial in failed if trial.differs and trial.facts == case.trial.facts and trial is not case.trial
    ]
    for trial in (case.trial, *others[:2]):
        own = replace(case, trial=trial)
        with budget.capped(budget.work // (3 if trial is case.trial else 20)) as share:
            repair = find_repair(case.step, trial, share, partial(convinces, own, unlikely=trial is not case.trial))
        if repair:
            return own, repair
    return case, None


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
