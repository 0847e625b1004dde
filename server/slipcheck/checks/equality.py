"""The value check for `=` and `\\approx`: verify if some supported reading holds, refute only if all fail."""

from dataclasses import replace

from slipcheck.checks import explain, rounding, weighing
from slipcheck.checks.repair import Repair, checked_fix, describe_repair, find_repair
from slipcheck.checks.step import Judgement, Step, given, inconclusive
from slipcheck.checks.trials import Trial, attempt, imposing, may_not_commute, search
from slipcheck.checks.undecided import settle_undecided
from slipcheck.checks.weighing import Case, Role
from slipcheck.claims.facts import Fact, head_name
from slipcheck.findings import Outcome
from slipcheck.numeric.compare import confirm, free_names, is_stated, observe
from slipcheck.numeric.errors import UndecidedError, UndefinedError
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.lowering import Options
from slipcheck.numeric.sampling import Sample
from slipcheck.results import Verdict
from slipcheck.syntax import tree
from slipcheck.syntax import vocabulary as words
from slipcheck.syntax.exact import exact_value

FAR = 0.1
OTHER_DOMAINS = [
    Sample(500 + seed, style) for seed, style in enumerate(("signed", "signed", "whole", "whole", "whole"))
]
PREMISE = "a definition, law or condition"


def check(step: Step) -> Judgement | None:
    if step.link.sign not in words.EQUALS | words.APPROXIMATES | {words.DEMANDED}:
        return None
    left, right = step.sides
    if _is_fresh_definition(step):
        return given(f"it defines `{head_name(left)}`")
    if any({fact.left, fact.right} == {left, right} for fact in (*step.facts.definitions, *step.facts.equations)):
        return given("it repeats an earlier equation")
    budget = step.budget()
    holding, failed = search(step, budget)
    return _verify(step, holding, budget) if holding else _judge_failure(step, failed, budget)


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


def _verify(step: Step, trial: Trial, budget: Budget, note: str = "") -> Judgement:
    sides = trial.reading.value
    if doubt := _doubt(step, trial, budget):
        return doubt
    values = [exact_value(side) for side in sides]
    used = [fact for fact in trial.used if fact not in step.facts.conditions]
    message = (
        "it follows from " + ", ".join(f"`{_short(fact)}`" for fact in used[:3]) if used else "the two sides are equal"
    )
    outcome = Outcome(
        "value",
        Verdict.VERIFIED,
        note or message,
        "exact" if values[0] is not None and values[0] == values[1] else "numeric",
        reading=explain.reading_text(step, sides),
        notes=explain.assumptions(trial),
    )
    return Judgement(outcome, trial.used)


def _short(fact: Fact) -> str:
    text = str(fact)
    return text if len(text) <= 60 else text[:57] + "…"


def _doubt(step: Step, trial: Trial, budget: Budget) -> Judgement | None:
    """Why agreement is not enough, if it is not."""
    sides, facts = trial.reading.value, trial.facts
    if "other algebra" in facts.topics and not step.must_hold and any(side.free for side in sides):
        if any(len(product.free) > 1 for product in tree.find(tree.Kind.MULTIPLY, *sides)):
            return inconclusive("the text speaks of an algebra with other rules")
    if trial.agrees and may_not_commute(step, sides):
        careful = attempt(trial.reading, facts, budget, replace(trial.options, cautious=True))
        if careful.comparison and not careful.agrees:
            names = ", ".join(sorted(name for side in sides for name in side.free if name[0].isupper())[:6]) or "x"
            return inconclusive("it holds for numbers, but these symbols may not commute", f"assume {names} variable")
    kept = [fact for fact in trial.used if not fact.right.free and fact.name in sides[0].free & sides[1].free]
    if step.is_later and trial.agrees and kept and sides[0].free == sides[1].free:
        general = replace(facts, definitions=tuple(fact for fact in facts.definitions if fact not in kept))
        trivial = any(not fact.firm or fact.right in (tree.ZERO, tree.ONE) for fact in kept)
        if trivial and attempt(trial.reading, general, budget, trial.options).differs:
            return inconclusive(f"it holds only for `{kept[0]}`")
    for at in range(0, len(sides), 2) if len(sides) > 2 else ():
        # Each root that is listed must be one.
        for premise in facts.equations[:1] if len(facts.equations) == 1 else ():
            reverse = trial.reading._replace(value=(premise.left, premise.right))
            back = attempt(reverse, imposing(facts, Fact("=", *sides[at : at + 2])), budget)
            if back.comparison and not back.agrees:
                return inconclusive("one of the listed solutions does not satisfy the equation")
    return None


def _judge_failure(step: Step, failed: list[Trial], budget: Budget) -> Judgement:
    plain, approximate = failed[0], step.link.sign in words.APPROXIMATES
    if plain.comparison is None:
        return settle_undecided(step, plain)
    misses = [(trial, rounding.measure_miss(trial, trial.reading.value, approximate, budget)) for trial in failed[:6]]
    for trial, miss in misses:
        if (
            miss
            and rounding.is_rounded(miss, approximate)
            and not (head_name(step.sides[0]) and not step.is_later and not trial.facts.equations and not approximate)
        ):
            return _verify(step, trial, budget, "it holds to the digits printed")
    role = weighing.role_of(step, plain)
    if role == Role.PREMISE:
        return given(PREMISE)
    trial = plain if role != Role.CONSEQUENCE else _premised(step, failed)
    if trial is None or trial.comparison is None:
        return (
            given(PREMISE) if head_name(step.sides[0]) else inconclusive("we could not derive it from the lines before")
        )
    case = Case(step, role, trial)
    miss = next((miss for own, miss in misses if own is trial), None)
    if approximate and not (case.is_closed and miss and miss.relative > FAR and _is_definite(case)):
        return inconclusive(
            "an approximation"
            + (f", off by {miss.relative:.1%}" if miss and case.is_closed and miss.relative < 10 else "")
        )
    excuse = next((found for _, own in misses if own and (found := rounding.rounding_excuse(own))), "")
    if reason := excuse or weighing.silence(step) or weighing.objection(case):
        return _unproven(case, reason)
    repair = find_repair(step, trial, budget, both_sides=not head_name(step.sides[0]))
    if repair and not weighing.convinces(case, repair):
        repair = None
    if repair is None and weighing.needs_repair(case):
        return _unproven(case, "the sides differ, but no small slip explains it, so a fact may be missing")
    if reason := _other_explanation(case, failed, budget):
        return _unproven(case, reason)
    return _refute(case, repair, budget)


def _is_definite(case: Case) -> bool:
    """Zero and a bare power of ten are only orders of magnitude."""
    printed = rounding.printed_number(case.sides[1])
    return (
        printed is not None and bool(exact_value(printed)) or printed is None and case.sides[1].kind == tree.Kind.DIVIDE
    )


def _premised(step: Step, failed: list[Trial]) -> Trial | None:
    """The trial with the equations that the step claims to follow from."""
    wanted = step.cited or ((step.previous,) if step.previous else ())
    return next((trial for trial in failed if trial.comparison and set(wanted) <= set(trial.used)), None)


def _unproven(case: Case, reason: str) -> Judgement:
    if not case.step.is_later and (case.role == Role.STATEMENT or head_name(case.sides[0])):
        return given(PREMISE)
    return inconclusive(reason, "expect identity" if case.role != Role.CONSEQUENCE else "")


def _other_explanation(case: Case, failed: list[Trial], budget: Budget) -> str:
    """A reading, domain or earlier slip under which the step holds after all, or nothing."""
    step, trial = case.step, case.trial
    assert trial.problem is not None and trial.comparison is not None
    everywhere = attempt(trial.reading, trial.facts, budget, trial.options, thorough=True)
    if not everywhere.differs and not (everywhere.comparison and weighing.partial_failure_counts(case)):
        return everywhere.error or "it holds for some values and fails for others"
    if any(other.comparison and not other.differs and other.facts.equations for other in failed):
        return "it holds for some solutions of an earlier equation"
    unstated = [name for name in free_names(trial.problem) if not is_stated(trial.problem, name)]
    if unstated and not step.must_hold and not case.is_closed:
        if domain := _other_domain(trial, budget):
            return f"it holds for {domain} values"
    others = [attempt(reading, trial.facts, budget) for reading in step.readings() if not reading.supported]
    others += [attempt(trial.reading, imposing(step.facts, fact), budget) for fact in step.retracted]
    if any(not fact.firm for fact in trial.facts.conditions):
        others.append(attempt(trial.reading, replace(trial.facts, conditions=()), budget))
    if trial.used and not trial.facts.equations and not step.must_hold:
        others.append(
            attempt(trial.reading, replace(trial.facts, definitions=()), budget) if not _has_arrays(trial) else trial
        )
    if (
        _has_arrays(trial)
        and not step.must_hold
        and step.facts.named("matrix", "operator").isdisjoint(free_names(trial.problem))
    ):
        others.append(attempt(trial.reading, trial.facts, budget, Options(commuting=True)))
    for other in others:
        miss = other.comparison and rounding.measure_miss(other, other.reading.value, False, budget)
        if other.agrees or (miss and (rounding.is_rounded(miss, False) or rounding.rounding_excuse(miss))):
            return "it holds under another reading, or follows from a line that is already flagged"
    if budget.work <= 0:
        return "the budget for this step ran out; try --deep"
    return (
        ""
        if confirm(trial.problem, trial.comparison.witness, step.budget())
        else "a second evaluation did not confirm the difference"
    )


def _has_arrays(trial: Trial) -> bool:
    assert trial.problem is not None
    explicit = any(tree.Kind.MATRIX in side.kinds for side in trial.problem.sides)
    return explicit or any(domain.shape for domain in trial.problem.model.domains.values())


def _other_domain(trial: Trial, budget: Budget) -> str:
    assert trial.problem is not None
    agreeing: dict[str, list[bool]] = {"signed": [], "whole": []}
    for sample in OTHER_DOMAINS:
        try:
            agreeing[sample.style] += [seen.agrees for seen in observe(trial.problem, sample, budget)]
        except (UndefinedError, UndecidedError):
            continue
    return "whole" if agreeing["whole"] and all(agreeing["whole"]) else "negative" if any(agreeing["signed"]) else ""


def _refute(case: Case, repair: Repair | None, budget: Budget) -> Judgement:
    step, trial = case.step, case.trial
    labels, values = explain.counterexample(step, trial, step.budget())
    follows = case.role == Role.CONSEQUENCE
    message = "it does not follow from the line before" if follows else "the two sides differ"
    message += f": it {describe_repair(step, repair)}" if repair else f": {values}" if values else ""
    outcome = Outcome(
        "value",
        Verdict.REFUTED,
        message,
        "exact" if None not in map(exact_value, case.sides) else "numeric",
        "false-consequence" if follows else "false-step",
        reading=explain.reading_text(step, case.sides),
        notes=explain.assumptions(trial),
        labels=labels,
        fix=checked_fix(step, trial, repair, budget) if repair else None,
    )
    return Judgement(outcome, trial.used)
