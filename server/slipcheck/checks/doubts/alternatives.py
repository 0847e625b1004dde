"""Whether a failing equation holds after all on another domain, under another reading or with other facts."""

from collections.abc import Iterator, Set
from contextlib import suppress
from dataclasses import replace
from itertools import product

from slipcheck.checks.doubts.edits import is_numerical, partial_failure_counts
from slipcheck.checks.doubts.equations import Case, counts_entries, visible
from slipcheck.checks.repair.search import Repair
from slipcheck.checks.roles import OPERATORS
from slipcheck.checks.trials import UNLIKELY_SHARE, Trial, attempt, imposing
from slipcheck.checks.values import rounding
from slipcheck.document.step import Sides, Step
from slipcheck.evidence import Reason, Remark, remark
from slipcheck.expr import tree
from slipcheck.expr.errors import OUT_OF_WORK, UndecidedError, UndefinedError
from slipcheck.expr.facts import Fact, Facts, integrated, is_atom, is_value
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter
from slipcheck.lower.lowering import Options
from slipcheck.numeric.compare import free_names, is_stated, observe
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.sampling import Sample
from slipcheck.read.readings import Reading

LONG, READING_SHARE, MOST_REWRITTEN = 12, 4, 3
# The letters of chances and weights. That two of them add up to one often goes unsaid.
SHARES = {"p": "p", "q": "p", "w": "w", r"\pi": r"\pi"}
CONSTANT, VARIABLES = tree.symbol("C"), frozenset({*"xtuyz", r"\theta"})
OTHER_DOMAINS = [Sample(500 + seed, style) for seed, style in enumerate(("signed",) * 4 + ("whole",) * 4)]


def other_explanation(case: Case, repair: Repair | None, failed: list[Trial]) -> Reason | None:
    step, trial, budget = case.step, case.trial, case.step.budget()
    if repair and rounding.only_rounds(repair.edit, case.sides):
        return remark("rounded-term")
    if repair and _adds_second_order(repair):
        return remark("second-order")
    everywhere = attempt(trial.reading, trial.facts, budget, trial.options, thorough=True)
    if not everywhere.differs and not (everywhere.comparison and partial_failure_counts(case, repair)):
        return everywhere.obstacle or remark("some-values")
    is_partial = any(other.comparison and not other.differs and other.facts.equations for other in failed)
    if is_partial and not case.misses_roots:
        return remark("some-solutions")
    unstated = not all(is_stated(case.problem, name) for name in visible(free_names(case.problem)))
    if unstated and everywhere.differs and not step.must_hold and (domain := _other_domain(case, budget)):
        return remark("other-domain", domain)
    # One changed sign or digit that makes a long step hold everywhere says more than a value at which it holds.
    general = repair and is_numerical(repair) and sum(side.size for side in case.sides) > LONG
    for reason, other in _other_trials(case, budget, with_values=not general):
        miss = rounding.measure_miss(other, other.reading.value, False, budget)
        if other.agrees or (miss and (rounding.is_rounded(miss, False) or rounding.rounding_doubt(miss))):
            return reason
    return OUT_OF_WORK if budget.work <= 0 else None


def _adds_second_order(repair: Repair) -> bool:
    """Whether the missing term is a product of increments, which is dropped without a word."""
    added = repair.edit.added_term or tree.ZERO
    return sum(own.text.startswith((r"\Delta ", r"\delta ")) for own in tree.find(Kind.SYMBOL, added)) > 1


def _other_trials(case: Case, budget: Budget, with_values: bool) -> Iterator[tuple[Remark, Trial]]:
    step, reading, facts = case.step, case.trial.reading, case.trial.facts
    for other in step.readings():
        if not other.supported:
            changed = tuple(remark("as", *answer[:2]) for answer in other.answers if answer not in reading.answers)
            # With `e` as a variable an integral may diverge, and one such reading must not use up the budget.
            with budget.capped(step.budget().work // READING_SHARE) as share:
                trial = attempt(other, facts, share)
            yield remark("other-reading", changed), trial
    if with_values and (values := tuple(filter(is_value, step.retracted))):
        special = replace(facts, definitions=(*facts.definitions, *values))
        yield remark("special-value", values[0]), attempt(reading, special, budget)
    for fact in (fact for fact in step.retracted if with_values or not is_value(fact)):
        for flagged in _with_flagged(step, fact):
            yield remark("carried"), attempt(reading, flagged, budget)
    if step.must_hold:
        return
    if all(CONSTANT in tree.terms_of(side)[1:] for side in case.sides):
        # Each line's constant takes in what the line before left over.
        for name in sorted(visible(free_names(case.problem)) & VARIABLES)[:1]:
            absorbing = replace(case.trial.options, constant_in=name)
            yield remark("integration-constant", CONSTANT.text), attempt(reading, facts, budget, absorbing)
    for total in _totals_of_shares(free_names(case.problem) - step.facts.symbols.named("negative")):
        yield (
            remark("by-an-equation", total),
            attempt(reading, replace(facts, definitions=(*facts.definitions, total)), budget),
        )
    if counts_entries(case):
        for size in (2, 4):
            yield remark("guessed-size"), attempt(reading, facts, budget, replace(case.trial.options, size=size))
    for fact, sides in _rewritten(step, case.sides, budget):
        yield remark("by-an-equation", fact), attempt(reading._replace(value=sides), facts, budget)
    if any(not fact.firm for fact in facts.conditions):
        yield remark("earlier-condition"), attempt(reading, replace(facts, conditions=()), budget)
    if case.trial.used and not facts.equations and not case.has_arrays:
        yield remark("earlier-value"), attempt(reading, replace(facts, definitions=()), budget)
    if case.has_symbolic_arrays and step.facts.symbols.named("matrix", "operator").isdisjoint(free_names(case.problem)):
        yield remark("commuting"), attempt(reading, facts, budget, Options(commuting=True))


def _totals_of_shares(names: Set[str]) -> Iterator[Fact]:
    """For each kind of share of which a claim has several, the last as what the others leave over."""
    kinds: dict[str, list[Node]] = {}
    for name in sorted(names):
        if kind := SHARES.get(core_letter(name)):
            kinds.setdefault(kind, []).append(tree.symbol(name))
    for *others, last in (own for own in kinds.values() if len(own) > 1):
        yield Fact("=", last, tree.add(tree.ONE, *map(tree.negate, others)))


def _rewritten(step: Step, sides: Sides, budget: Budget) -> Iterator[tuple[Fact, Sides]]:
    """An equation that cannot be solved for any one unknown may still give a derivative or an integral its value."""
    kept = set(tree.walk(sides[1]))
    gone = [own for own in tree.walk(sides[0]) if own.kind in OPERATORS and not is_atom(own) and own not in kept]
    for part, fact in product(gone[:MOST_REWRITTEN], step.facts.equations[:MOST_REWRITTEN]):
        for old, new in ((fact.left, fact.right), (fact.right, fact.left)):
            if fact.sign != "=" or old.free != part.free or old.kinds.isdisjoint(OPERATORS):
                continue
            with budget.capped(step.budget().work // UNLIKELY_SHARE) as share:
                is_same = old == part or attempt(Reading((old, part)), imposing(step.facts), share).agrees
            if is_same:
                yield fact, (tree.replace(sides[0], part, new), sides[1])


def _with_flagged(step: Step, fact: Fact) -> Iterator[Facts]:
    """A wrong line alone, with one other equation, or in place of the definitions that it contradicts."""
    yield imposing(step.facts, fact)
    # A wrong derivative is carried into its values, and into the next derivative.
    if function := integrated(fact) or (fact if fact.name and fact.name not in fact.right.free else None):
        others = (own for own in step.facts.definitions if own.name != function.name)
        yield replace(step.facts, definitions=(*others, function), equations=())
    for other in dict.fromkeys((*step.cited, *step.facts.equations[:1])):
        yield imposing(step.facts, fact, other)
    if step.facts.definitions and not fact.name:
        yield replace(step.facts, definitions=(), equations=(fact,))


def _other_domain(case: Case, budget: Budget) -> str:
    def agreements(style: str) -> Iterator[bool]:
        for sample in (own for own in OTHER_DOMAINS if own.style == style):
            with suppress(UndefinedError, UndecidedError):
                yield from [seen.agrees for seen in observe(case.problem, sample, budget)]

    if next(wholes := agreements("whole"), False) and all(wholes):
        return "whole"
    whole = any(case.problem.model.domain(name).integer for name in free_names(case.problem))
    return "negative" if not whole and any(agreements("signed")) else ""
