"""The value check for `=` and `\\approx`: one supported reading that holds is enough; a failure needs all to fail."""

import re
from dataclasses import replace

from slipcheck.checks import witness
from slipcheck.checks.repair.search import vanishes
from slipcheck.checks.roles import Role
from slipcheck.checks.trials import (
    Trial,
    as_roots,
    attempt,
    branches,
    cancels_a_matrix,
    imposing,
    may_not_commute,
    might_be_array,
    only_reorders,
    search,
)
from slipcheck.checks.values import rounding
from slipcheck.checks.values.failure import examine_failure
from slipcheck.checks.values.own_value import contradicts_own_value
from slipcheck.checks.values.shapes import misshapen_definition
from slipcheck.checks.values.undecided import settle_undecided
from slipcheck.document.step import Sides, Step
from slipcheck.evidence import Evidence, Remark, holding, imposed, remark, untested
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.exact import exact_value
from slipcheck.expr.facts import Fact, Facts, head_name, relate
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.lower.domains import symbols_of
from slipcheck.numeric.endpoints import failing_end, lone_pole
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.problem import Problem
from slipcheck.prose.cues import Cue
from slipcheck.theory import theories

LARGEST_VANISHING, ENDS_SHARE = 8, 8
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
    if doubt := _doubt_about_agreement(step, trial, budget):
        return doubt
    values = [exact_value(side) for side in trial.reading.value]
    used = tuple(shortened(fact) for fact in trial.used if fact not in step.facts.conditions)
    method = "exact" if values[0] is not None and values[0] == values[1] else "numeric"
    found = found or (remark("follows", used[:3]) if used else remark("equal"))
    return holding(found, method=method, **witness.details(step, trial))


def shortened(fact: Fact) -> str:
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
    if doubt := next(filter(None, (theory.doubt_agreement(step, trial) for theory in theories())), None):
        return untested(doubt)
    if trial.problem and _has_unmodelled_blocks(sides, trial.problem):
        return untested(remark("may-not-commute"))
    if not trial.used and (letters := only_reorders(step, sides)):
        return untested(remark("may-not-commute"), directive=_as_numbers(letters))
    if name := cancels_a_matrix(trial):
        return untested(remark("may-be-singular", name))
    if trial.agrees and may_not_commute(step, sides):
        careful = attempt(trial.reading, facts, budget, replace(trial.options, cautious=True))
        if careful.comparison and not careful.agrees:
            letters = sorted(filter(might_be_array, symbols_of(sides)))
            return untested(remark("may-not-commute"), directive=_as_numbers(letters))
    if trial.agrees and trial.problem and (_has_named_size(trial.problem) or _may_show_size(sides)):
        if attempt(trial.reading, facts, budget, replace(trial.options, size=4)).differs:
            return untested(remark("one-size"))
    if trial.agrees and trial.problem:
        with budget.capped(step.budget().work // ENDS_SHARE) as share:
            if end := failing_end(trial.problem, share):
                return untested(remark("fails-at-end", *end))
            if Cue.UNIVERSAL in step.cues and (pole := lone_pole(trial.problem, share)):
                return untested(remark("pole", pole[0], pole[1]))
    if name := _spelled_twice(trial):
        return untested(remark("unknown-function", name))
    if _is_vacuous(trial, budget):
        return untested(remark("vacuous"))
    if trial.problem and not step.must_hold and (idle := _idle_operator(sides, trial.problem)):
        return untested(remark("idle-operator", latex(idle)))
    if len(sides) > 2 and len(facts.equations) == 1 and not _leads_back(step, trial, facts.equations[0], budget):
        return untested(remark("false-root"))
    premise = (
        step.previous if step.link.joint == "iff" and not step.is_later and trial.used == (step.previous,) else None
    )
    if premise and not _leads_back(step, trial, premise, budget):
        return untested(remark("one-way"))
    return None


def _as_numbers(letters: list[str]) -> str:
    """To call an operator a number would be bad advice."""
    return f"assume {', '.join(letters)} variable" * all(r"\hat" not in own for own in letters)


def _spelled_twice(trial: Trial) -> str:
    """The `P` of `P(f)/P = 1`. Nobody compares a function's value with itself, so the bare letter is another thing."""
    left, right = trial.reading.value[:2]
    is_pair = left.kind in (Kind.DIVIDE, Kind.ADD) and len(left.children) == 2 and not right.free and not trial.used
    names = {own.kind: head_name(own) for own in map(tree.unsigned, left.children if is_pair else ())}
    return names.get(Kind.CALL, "") if names.get(Kind.CALL) == names.get(Kind.SYMBOL) else ""


def _has_named_size(problem: Problem) -> bool:
    """Whether the arrays were given some size for a letter whose value the text leaves open."""
    sizes = {name for name, domain in problem.model.domains.items() if domain.fixed is not None}
    return bool(sizes.difference(*(fact.free for fact in problem.used if fact.sign == "=")))


def _may_show_size(sides: Sides) -> bool:
    """Whether it may hold only for the size that we chose, as `det(2A) = 8 det A` does."""
    calls = (own for own in tree.find(Kind.FUNCTION, *sides) if Kind.MATRIX not in own.kinds)
    return any(own.text == "det" or (own.text == "trace" and tree.IDENTITY in own.parts) for own in calls)


def _has_unmodelled_blocks(sides: Sides, problem: Problem) -> bool:
    """Whether entries of a printed matrix have determinants or traces of their own, and so are matrices too."""
    entries = {name for array in tree.find(Kind.MATRIX, *sides) for name in array.free if might_be_array(name)}
    if all(problem.model.domain(name).shape for name in entries):
        return False
    operands = (call.children[0] for call in tree.find(Kind.FUNCTION, *sides) if call.text in ("det", "trace"))
    return any(Kind.MATRIX not in own.kinds and len(own.free & entries) > 1 for own in operands)


def _is_vacuous(trial: Trial, budget: Budget) -> bool:
    """Whether two formulas agree only because the facts, stale ones perhaps, make both zero."""
    left, right = trial.reading.value[:2]
    rewrites = head_name(left) or (left.size > LARGEST_VANISHING // 2 and left.free and right.free)
    if not (trial.used and rewrites and right.size > LARGEST_VANISHING and trial.agrees and vanishes(trial)):
        return False
    return attempt(trial.reading._replace(value=(right, tree.ZERO)), Facts(), budget).differs


def _idle_operator(sides: Sides, problem: Problem) -> Node | None:
    """Nobody states that numbers commute, or that `f(a)` has no gradient in `x`: such a zero is a misreading."""
    for side in sides[:2] if tree.ZERO in sides[:2] else ():
        for part in tree.factors_of(side):
            is_gradient = part.kind == Kind.NABLA and len(part.children) == 2 and part.children[0].kind == Kind.CALL
            if is_gradient and part.children[1].text not in part.children[0].free:
                return part
            shapes = (any(problem.model.domain(name).shape for name in own.free) for own in part.children)
            if part.kind == Kind.COMMUTATOR and side != part and not all(shapes):
                return part
    return None


def _leads_back(step: Step, trial: Trial, premise: Fact, budget: Budget) -> bool:
    """Whether each branch of a step gives its premise again, as far as that can be told."""
    sides = trial.reading.value
    facts = replace(trial.facts, definitions=tuple(fact for fact in trial.facts.definitions if fact != premise))
    reverse = trial.reading._replace(value=branches(replace(step, alternatives=()), (premise.left, premise.right)))
    backwards = (
        attempt(reverse, imposing(facts, relate("=", sides[at : at + 2])), budget) for at in range(0, len(sides), 2)
    )
    return all(back.agrees or back.comparison is None for back in backwards)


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
