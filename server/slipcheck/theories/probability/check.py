"""Judging a claim with this notation: which facts it may use, and when its failure is a slip."""

from collections.abc import Iterator
from dataclasses import replace

from slipcheck.checks.roles import ARROWS, Role
from slipcheck.checks.trials import LIKELY_SHARE, Trial, attempt, imposing, search
from slipcheck.checks.values import equality
from slipcheck.checks.written_out import doubted
from slipcheck.document.step import Step
from slipcheck.evidence import Evidence, Result, imposed, remark, untested
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.facts import Fact, head_name, is_atom, symbols_behind
from slipcheck.expr.tree import Kind
from slipcheck.expr.vocabulary import core_letter
from slipcheck.numeric.evaluate import Budget
from slipcheck.prose.cues import Cue
from slipcheck.read.readings import Reading
from slipcheck.sources.items import ItemKind
from slipcheck.theories.probability.notation import density, notation_in, statistic
from slipcheck.theories.probability.slips import exchanged, may_be_a_function, uncorrelated
from slipcheck.theories.probability.variables import (
    DESCRIPTIONS,
    RIVAL_LAWS,
    Variables,
    family,
    plain_names,
    read_detail,
)

INTRODUCING = frozenset({Cue.PREMISE, Cue.PASSING, Cue.MENTIONED, Cue.CONDITION})
MOMENTS = ("mean", "variance")


def examine(step: Step) -> Evidence | None:
    if step.link.sign not in words.EQUALS | words.APPROXIMATES or not notation_in(*step.sides) or step.is_repeated:
        return None
    left, right = step.sides
    if head_name(left) and not step.is_later and not (density(left) and notation_in(right)):
        return None
    found = _judged(step)
    is_in_doubt = found.result == Result.FAILS and may_be_a_function(step)
    return doubted(step, found, [remark("may-be-a-function")] * is_in_doubt)


def _judged(step: Step) -> Evidence:
    budget = step.budget()
    step = _with_chosen_laws(step, budget)
    agreeing, failed = search(step, budget)
    plain = failed[0] if failed else None
    for trial in _further_trials(step, budget) if agreeing is None else ():
        if trial.agrees:
            agreeing = trial
            break
        failed.insert(0 if trial.comparison and (_is_fixed(trial) or _is_in_moments(step)) else len(failed), trial)
    if agreeing and _is_description(step):
        return imposed("premise")
    if agreeing:
        return equality.agreement(step, agreeing, budget)
    if _is_new(step, failed[0]):
        return untested(remark("unstated-distribution")) if step.is_later else imposed("premise")
    if plain and plain.differs and (slip := exchanged(step, plain, budget) or uncorrelated(step, plain, budget)):
        return slip
    found = equality.judge_failure(step, failed, budget, _role(step, failed[0]))
    if failed[0].problem and not any(Kind.INTEGRAL in side.kinds for side in failed[0].problem.sides):
        # The integrals without limits were taken over all values, as they are meant.
        found = found._replace(signs=tuple(own for own in found.signs if own.name != "omitted-limits"))
    # An edit that only copies the other side is also what a symmetry or an independence does.
    is_copy = remark("mended-to-a-copy") in found.signs and not {remark("long"), remark("later-link")} <= {*found.signs}
    is_copy |= {remark("mended-to-a-copy"), remark("wrong-symbol")} <= {*found.signs}
    is_telling = remark("telling-repair") in found.signs and not is_copy
    if found.result != Result.FAILS or is_telling or step.must_hold or _is_fixed(failed[0], 1):
        return found
    return untested(remark("unstated-distribution")) if step.is_later else imposed("premise")


def _is_description(step: Step) -> bool:
    """In "with variance `E[X^2] = v`", the words took the value from the claim, so they cannot vouch for it."""
    if step.formula.kind != ItemKind.INLINE or step.is_later or step.must_hold or Cue.CONSEQUENCE in step.cues:
        return False
    described = (Variables(step.facts).known(name) for name in plain_names(step.sides[0]))
    return any(step.sides[1] == read_detail(text) for own in described for key in MOMENTS for text in own.detail(key))


def _is_new(step: Step, trial: Trial) -> bool:
    """Whether it says something of an open distribution that no small edit could make a rule. Most claims do."""
    if step.must_hold or not trial.differs or _is_fixed(trial) or trial.facts.equations:
        return False
    left, right = (symbols_behind(step.facts, plain_names(side)) for side in step.sides)
    is_one_sided = not all(map(notation_in, step.sides)) and not step.is_later and not trial.used
    is_described = any(step.facts.symbols.named(*DESCRIPTIONS) & {name, family(name)} for name in left)
    letters = [{core_letter(name).lower() for name in own if "~" not in name} - {"p", "q"} for own in (left, right)]
    return not is_described and (is_one_sided or len(letters[0] ^ letters[1]) > 2)


def _with_chosen_laws(step: Step, budget: Budget) -> Step:
    """An earlier formula for a moment may show how a law is parametrized. It is no condition on the parameters."""
    facts, known = step.facts, Variables(step.facts)
    formulas = []
    for fact in (
        own for own in facts.equations if statistic(own.left) and own.right.free and facts.symbols.named("law")
    ):
        laws = filter(None, map(known.law, tree.find(Kind.SYMBOL, fact.left)))
        formulas += [fact] * (fact.right.free <= {name for law in laws for own in law.parameters for name in own.free})
    if not formulas:
        return step
    facts = imposing(facts, *(fact for fact in facts.equations if fact not in formulas))
    rival = replace(facts, topics=facts.topics | {RIVAL_LAWS})
    is_rival = attempt(Reading((formulas[0].left, formulas[0].right)), imposing(rival), budget).agrees
    previous, cited = (
        None if step.previous in formulas else step.previous,
        tuple(own for own in step.cited if own not in formulas),
    )
    return replace(step, facts=rival if is_rival else facts, previous=previous, cited=cited)


def _further_trials(step: Step, budget: Budget) -> Iterator[Trial]:
    """With all that the text has stated of the same variables; and with no formula in place of a density."""
    readings = [reading for reading in step.readings() if reading.supported][:3]
    if stated := _stated(step, budget):
        yield from (attempt(reading, imposing(step.facts, *stated), budget) for reading in readings[::-1])
    kept = tuple(fact for fact in step.facts.definitions if not density(fact.left))
    if len(kept) < len(step.facts.definitions) and len(notation_in(*step.sides)) > 1:
        trial = attempt(readings[0], replace(step.facts, definitions=kept, equations=()), budget)
        yield from [trial] * trial.agrees


def _stated(step: Step, budget: Budget) -> list[Fact]:
    """The latest value of each statistic, but none that the others already fix."""
    latest = {fact.left: fact for fact in reversed(step.facts.equations) if notation_in(fact.left, fact.right)}
    latest.pop(tree.ZERO if step.is_later else step.sides[0], None)
    names = plain_names(*step.sides, *(fact.right for fact in step.facts.definitions))
    for _ in latest:
        names = names.union(*(own for fact in latest.values() if names & (own := plain_names(fact.left, fact.right))))
    chosen: list[Fact] = []
    for fact in (own for own in latest.values() if names & plain_names(own.left, own.right) and not step.must_hold):
        with budget.capped(budget.work // LIKELY_SHARE) as share:
            trial = attempt(Reading((fact.left, fact.right)), imposing(step.facts, *chosen), share)
        if not trial.agrees and not (_is_fixed(trial) and _is_fixed(trial, 1) and not plain_names(fact.right)):
            chosen.append(fact)
        elif trial.differs:
            # Two sets of values have run together, or one is rounded.
            chosen = [replace(own, firm=False) for own in chosen]
    return chosen


def _is_fixed(trial: Trial, side: int = 0) -> bool:
    """Whether laws and facts leave nothing about the distribution open on the left side, or on both."""
    if trial.problem is None:
        return False
    solved = trial.problem.unknown.atom.free if trial.problem.unknown else frozenset()
    names = frozenset[str]().union(*(own.free for own in trial.problem.sides[: side + 1])) - solved
    calls = any(Kind.CALL in own.kinds for own in trial.problem.sides[: side + 1])
    return not calls and not any("[" in name for name in names)


def _role(step: Step, trial: Trial) -> Role | None:
    """None leaves it to the core."""
    left, right = step.sides
    if step.must_hold or (step.is_later and not notation_in(left)):
        return None
    if right.kind == Kind.POWER and right.children[0].kind == Kind.SYMBOL and _names(trial):
        # A variance is given its name as a square.
        return Role.PREMISE
    is_passing = step.formula.kind == ItemKind.INLINE and trial.facts.equations and Cue.CONSEQUENCE not in step.cues
    if not step.is_later and (not step.cues.isdisjoint(INTRODUCING) or is_passing) and not notation_in(right):
        return Role.PREMISE
    if _is_fixed(trial) and notation_in(left):
        return (
            Role.PREMISE
            if is_atom(right) and right.free and not notation_in(right) and _names(trial)
            else Role.COMPUTATION
        )
    # After an arrow it goes on from the line before, and its sides need not be equal by themselves.
    if not step.is_later and step.link.joint in ARROWS and step.previous:
        return None
    return Role.REWRITING if notation_in(left) and (notation_in(right) or _is_in_moments(step)) else None


def _is_in_moments(step: Step) -> bool:
    """Whether the right side is a formula in letters that the text has introduced for statistics."""
    facts = (*step.facts.definitions, *step.facts.equations)
    named = [plain_names(fact.left, fact.right) for fact in facts if notation_in(fact.left, fact.right)]
    return len(step.sides[1].free) > 1 and step.sides[1].free <= set[str]().union(*named)


def _names(trial: Trial) -> bool:
    """Whether the right side is a new name for the result."""
    return trial.problem is not None and not trial.problem.sides[1].free <= trial.problem.sides[0].free
