"""An approximation, read and lowered, and the limits in which the text may mean it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from slipcheck.checks.doubts.omissions import only_omits
from slipcheck.checks.trials import attempt, imposing
from slipcheck.document.step import Sides, Step
from slipcheck.expr import tree
from slipcheck.expr.facts import Fact, Facts, head_name, is_value, symbols_behind
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import INDEX_LETTERS
from slipcheck.lower.lowering import lower
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.problem import Problem
from slipcheck.read.readings import Reading
from slipcheck.theories.approximations import approaches
from slipcheck.theories.approximations.approaches import Approach
from slipcheck.theories.approximations.regime import COUNTS, Regime

LARGEST_SIDE, MOST_READINGS, WORK_SHARE = 200, 3, 2
UNMODELLED = frozenset({Kind.UNIT, Kind.TENSOR, Kind.KET, Kind.MATRIX, Kind.NABLA, Kind.DIFFERENTIAL})
COUNTING = frozenset((approaches.large(name),) for name in COUNTS)


class Claim(NamedTuple):
    """One reading of an approximation."""

    step: Step
    regime: Regime
    reading: Reading[Sides]
    facts: Facts
    source: Fact | None  # the formula that was put in place of the left side
    problem: Problem
    smalls: tuple[Node, ...]  # the stated limits that bear on it, lowered
    is_firm: bool  # one of those was stated just before it
    budget: Budget

    @property
    def used(self) -> tuple[Fact, ...]:
        return (*filter(None, [self.source]), *self.problem.used)

    def with_right(self, right: Node) -> Problem:
        return lower(
            (self.source.right if self.source else self.reading.value[0], _without_remainder(right)), self.facts
        )


def claims_of(step: Step, regime: Regime) -> Iterator[Claim]:
    """Each reading, with the exact formula for the left side first and then with the latest one."""
    left, right = step.sides
    kinds, original = left.kinds | right.kinds, regime.original
    if not kinds.isdisjoint(UNMODELLED) or (Kind.ORDER in kinds and step.link.sign == "="):
        return
    if not step.facts.topics.isdisjoint(("other algebra", "degrees")):
        return
    facts = _without_values(step.facts, regime)
    known = (*facts.definitions, *step.facts.equations)
    is_current = original and original.left == left and any(fact.left == left for fact in known)
    budget = replace(step.budget(), work=step.budget().work // WORK_SHARE)
    for source in dict.fromkeys((original if is_current else None, None)):
        exact = source.right if source else left
        behind = symbols_behind(facts, exact.free)
        if not behind or (right.free and behind.isdisjoint(symbols_behind(facts, right.free))):
            continue
        for reading in step.readings()[:MOST_READINGS]:
            pair = (exact if source else reading.value[0], _without_remainder(reading.value[1]))
            problem = lower(pair, facts)
            one, other = problem.sides
            if max(one.size, other.size) > LARGEST_SIDE or Kind.ORDER in one.kinds | other.kinds or problem.guessed:
                continue
            smalls = {small: lower((small, tree.ZERO), facts).sides[0] for small in regime.smalls}
            smalls = {small: own for small, own in smalls.items() if approaches.alone(own, problem.sides)}
            new = other.free - one.free - {name for own in smalls.values() for name in own.free}
            if len(new) <= (not head_name(one) or Kind.CALL in other.kinds) and other != tree.ZERO:
                is_firm = any(small in regime.firm for small in smalls)
                yield Claim(step, regime, reading, facts, source, problem, tuple(smalls.values()), is_firm, budget)


def _without_values(facts: Facts, regime: Regime) -> Facts:
    """What tends to a limit has no one value."""
    names = {name for small in regime.smalls for name in small.free}
    centres = [fact for fact in facts.definitions if tree.subtract(fact.left, fact.right) in regime.smalls]
    kept = (fact for fact in facts.definitions if fact not in centres and not (is_value(fact) and fact.name in names))
    return replace(imposing(facts), definitions=tuple(kept))


def _without_remainder(side: Node) -> Node:
    def cut(node: Node) -> Node:
        if node.kind != Kind.ADD or tree.unsigned(node.children[-1]).kind != Kind.ORDER:
            return node
        return node.rebuilt(node.children[:-1]) if len(node.children) > 2 else node.children[0]

    return tree.rewrite(side, cut)


def meant_by(claim: Claim) -> list[Approach]:
    """The stated limits; or, without any, those that fit such words as "small" and "far"."""
    sides, hints = claim.problem.sides, claim.regime.hints
    if claim.smalls:
        return approaches.stated(claim.smalls, sides)
    found = approaches.tried(sides) if is_expansion(claim) or claim.step.link.sign != "=" else []
    growing = [own for own in found if all(map(approaches.is_large, own.smalls))]
    if "large" in hints and "small" not in hints:
        usual = next((name for name in approaches.LARGE_LETTERS if name in sides[0].free), "")
        return [own for own in growing if not usual or usual in own.names]
    if "small" in hints and "large" not in hints:
        return [own for own in found if own not in growing or own.names <= INDEX_LETTERS]
    return found


def is_expansion(claim: Claim) -> bool:
    """Whether the text says that some limit is taken, though perhaps not which."""
    return bool(claim.regime.hints - {"rough"})


def has_sum(side: Node, approach: Approach) -> bool:
    return any(not own.free.isdisjoint(approach.values) for own in tree.find(Kind.ADD, side))


def is_exact(claim: Claim, problem: Problem) -> bool:
    return attempt(Reading(problem.sides), Facts(), claim.budget).agrees


def only_drops(claim: Claim, problem: Problem, approach: Approach) -> bool:
    """Any term is negligible in some limit, so dropping one is confirmed only in a limit that the text gives."""
    left, right = problem.sides
    is_directed = len(claim.regime.hints & {"small", "large"}) == 1 or approach.smalls in COUNTING
    if claim.smalls or (len(left.free) == 1 and is_directed):
        return False
    printed = [{own.text for own in tree.walk(side)} - {"sqrt", "1"} for side in (left, right)]
    keeps_functions = all(own.text in printed[1] | {"sqrt"} for own in tree.find(Kind.FUNCTION, left))
    is_cut = keeps_functions and printed[1] <= printed[0] and not has_sum(right, approach)
    return is_cut or only_omits((left, right)) or not right.free
