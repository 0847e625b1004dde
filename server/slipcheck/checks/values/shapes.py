"""The rule `shape-mismatch`. A plain letter may be a vector and a bold one a matrix, so few shapes are certain."""

from dataclasses import replace

from slipcheck.checks import witness
from slipcheck.checks.doubts.text import doubts_in_text
from slipcheck.checks.trials import UNLIKELY_SHARE, Trial, attempt, imposing
from slipcheck.document.step import Step
from slipcheck.evidence import Evidence, failing
from slipcheck.expr import tree
from slipcheck.expr.errors import Cause, Obstacle
from slipcheck.expr.facts import head_name, reaching
from slipcheck.expr.symbols import all_of
from slipcheck.expr.tree import Kind
from slipcheck.expr.vocabulary import is_bold
from slipcheck.lower.domains import is_capital
from slipcheck.numeric.compare import free_names
from slipcheck.numeric.problem import Problem

SCALAR_TRAITS = ("constant", "variable", "real", "integer", "positive", "negative")
MOST_UNDECLARED = 3


def misshapen_definition(step: Step) -> Evidence | None:
    """A new name takes any shape, but the products and sums that define it must fit."""
    right, facts = step.sides[1], imposing(step.facts)
    sized = [name for name in right.free if facts.symbols[name].shape]
    printed = tree.find(Kind.MATRIX, right, *(fact.right for fact in reaching(facts.definitions, right.free)))
    if len(sized) + len(printed) < 2 or right.kind == Kind.MATRIX:
        return None
    alone = replace(step, link=replace(step.link, left=step.link.right), continued=False)
    with step.budget().capped(step.budget().work // UNLIKELY_SHARE) as share:
        trial = attempt(alone.readings()[0], facts, share)
    found = shape_mismatch(alone, trial) if trial.misshapen else None
    return found and found._replace(reading=witness.reading_text(step, step.sides))


def shape_mismatch(step: Step, trial: Trial) -> Evidence | None:
    problem, clash = trial.problem, trial.obstacle
    if problem is None or clash is None:
        return None
    if doubts_in_text(step) or not all(fact.firm for fact in trial.used if fact.sign == "="):
        return None
    if head_name(step.sides[0]) and not step.is_later and head_name(step.sides[0]) in {own.name for own in trial.used}:
        # A name that is given anew may change its shape.
        return None
    if not (_adds_to_a_cross_product(trial, clash) or _has_certain_arrays(step, trial, problem, clash)):
        return None
    budget = step.budget()
    if not all(attempt(reading, trial.facts, budget).misshapen for reading in step.readings()):
        return None
    # Each letter that is only assumed to be a number is tried as a vector and as a matrix, alone and with the rest.
    entries = {name for array in tree.find(Kind.MATRIX, *problem.sides) for name in array.free}
    assumed = sorted(name for name in free_names(problem) - entries if not problem.model.domain(name).shape)
    assumed = [name for name in assumed if name not in step.facts.symbols.named(*SCALAR_TRAITS)]
    if len(assumed) > MOST_UNDECLARED:
        return None
    for names in [[name] for name in assumed] + [assumed] * (len(assumed) > 1):
        for kind in ("vector", "matrix"):
            facts = replace(trial.facts, symbols=trial.facts.symbols.merged(all_of(kind, names)))
            if not attempt(trial.reading, facts, budget).misshapen:
                return None
    reading = witness.reading_text(step, trial.reading.value)
    return failing(
        clash, method="exact", rule="shape-mismatch", reading=reading, used=trial.used, is_demanded=step.must_hold
    )


def _adds_to_a_cross_product(trial: Trial, clash: Obstacle) -> bool:
    """Elsewhere a scalar beside an array may be short for a multiple of the identity, or be added to each entry."""
    if clash.cause != Cause.UNLIKE_TERMS or {*clash.shapes} != {(), (3, 1)}:
        return False
    sums = tree.find(Kind.ADD, *trial.reading.value)
    crosses = (cross for own in sums for term in own.children for cross in tree.factors_of(tree.unsigned(term)))
    return trial.facts.topics.isdisjoint(("operators", "pauli")) and any(
        cross.kind == Kind.CROSS and all(any(map(is_bold, side.free)) for side in cross.children) for cross in crosses
    )


def _has_certain_arrays(step: Step, trial: Trial, problem: Problem, clash: Obstacle) -> bool:
    """Whether two arrays clash, and all are printed in full or all have stated sizes."""
    # A vector may be meant as a row, and a matrix beside a scalar as its determinant.
    vectors = [shape[1:] == (1,) for shape in clash.shapes]
    if () in clash.shapes or (vectors[0] if clash.cause == Cause.UNLIKE_FACTORS else len({*vectors}) > 1):
        return False
    named = {name for name in free_names(problem) if problem.model.domain(name).shape}
    printed = tree.find(Kind.MATRIX, *problem.sides)
    if not named:
        # A function of a vector may act on each entry, or be a map of the author's own.
        if (clash.cause == Cause.NOT_A_NUMBER or len(clash.shapes) == 1) and 1 in clash.shapes[0]:
            return False
        typed = tree.find(Kind.MATRIX, *trial.reading.value)
        names = (name for array in (*printed, *typed) for name in array.free)
        blocks = any(is_capital(name) or is_bold(name) or r"\hat" in name for name in names)
        return not blocks and tree.IDENTITY not in tree.walk(*problem.sides)
    sizes = {name: shape for name in step.facts.symbols.arrays if (shape := step.facts.symbols[name].shape)}
    # A size such as n may be the 3 of another array.
    spelled = {size.isdigit() for name in named for size in sizes.get(name, ())}
    return (
        not printed and named <= sizes.keys() and len(spelled) == 1 and tree.IDENTITY not in tree.walk(*problem.sides)
    )
