"""The value check for `\\approx` and `\\sim`, and for an equals sign that the text calls approximate."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from slipcheck.checks import witness
from slipcheck.checks.doubts.omissions import only_omits
from slipcheck.checks.trials import Trial, imposing
from slipcheck.checks.values import equality
from slipcheck.document.step import Step, try_reading
from slipcheck.evidence import Evidence, Remark, Result, holding, remark, untested
from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.facts import Fact, Facts, head_name, is_atom, is_value, symbols_behind
from slipcheck.expr.tree import Kind
from slipcheck.expr.vocabulary import INDEX_LETTERS
from slipcheck.limits import LimitError
from slipcheck.lower.lowering import lower
from slipcheck.parse.links import Link
from slipcheck.read.readings import Lexicon
from slipcheck.theories.approximations import approaches
from slipcheck.theories.approximations.approaches import Approach
from slipcheck.theories.approximations.regime import SIMILAR, Regime, regime_of
from slipcheck.theories.approximations.remainder import measure
from slipcheck.theories.approximations.slips import Claim, find_slip, has_sum, is_exact, is_expansion, without_dots

LARGEST_SIDE, MOST_READINGS, WORK_SHARE = 200, 3, 2
UNMODELLED = frozenset({Kind.UNIT, Kind.TENSOR, Kind.KET, Kind.MATRIX, Kind.NABLA, Kind.DIFFERENTIAL})


def makes_claim(link: Link, lexicon: Lexicon) -> bool:
    """A distribution or an order of magnitude brings in symbols of its own, or has none."""
    regime = regime_of(lexicon)
    if link.sign != SIMILAR or regime is None or "rough" in regime.hints:
        return False
    sides = try_reading((link.left, link.right), lexicon)
    if sides is None or not sides[1].free or not sides[1].kinds.isdisjoint(UNMODELLED):
        return False
    left = regime.original.right if regime.original else sides[0]
    return (
        not is_atom(left) and bool(sides[1].free & left.free) and len(sides[1].free - left.free) <= bool(regime.smalls)
    )


def examine(step: Step) -> Evidence | None:
    regime = regime_of(step.lexicon)
    if regime is None:
        return None
    step = _without_centres(step, regime)
    usual = equality.check(step) or untested(remark("approximation"))
    if usual.holds or step.must_hold or step.is_repeated or (usual.is_disputed and step.link.sign != "="):
        return usual
    with suppress(UndecidedError, LimitError):
        return _in_a_limit(step, regime, usual) or usual
    return usual


def _in_a_limit(step: Step, regime: Regime, usual: Evidence) -> Evidence | None:
    claims = [(claim, _meant(claim)) for claim in _claims(step, regime)]
    # An approximation that only repeats a definition holds in every limit.
    if not claims or any(is_exact(claim, claim.problem) for claim, _ in claims):
        return None
    for claim, meant in claims:
        for approach in meant:
            if (trial := measure(claim.problem, approach, claim.budget)).agrees:
                return _agreement(claim, approach, trial, usual)
    first, meant = claims[0]
    found = find_slip(first, meant) if "rough" not in regime.hints and not usual.is_disputed else None
    if not isinstance(found, Evidence):
        return _unsettled(usual, found) if found else None
    others = (*approaches.tried(first.problem.sides), *approaches.with_another(first.smalls, first.problem.sides))
    for approach in (own for own in others if own not in meant):
        if measure(first.problem, approach, first.budget).agrees:
            return _unsettled(usual, remark("other-limit-holds", approach.described))
    # A failure that is in doubt leaves the line what it was: a new formula for its quantity, perhaps.
    return found._replace(premise=usual.premise)


def _unsettled(usual: Evidence, reason: Remark) -> Evidence:
    return usual._replace(found=reason) if usual.result == Result.UNKNOWN else usual


def _agreement(claim: Claim, approach: Approach, trial: Trial, usual: Evidence) -> Evidence:
    step, order = claim.step, claim.regime.order
    if not claim.reading.supported or step.link.right.hedged or (not claim.smalls and _only_drops(claim, approach)):
        return _unsettled(usual, remark("other-limit-holds", approach.described))
    if order and not (trial := measure(claim.problem, approach, claim.budget, order=order)).agrees:
        return _unsettled(usual, remark("lower-order", approach.described))
    return holding(
        remark("holds-in-limit", approach.described),
        is_approximate=True,
        reading=witness.reading_text(step, claim.reading.value),
        notes=witness.answers_of(claim.reading),
        used=claim.used,
        grounds=trial.grounds,
    )


def _only_drops(claim: Claim, approach: Approach) -> bool:
    """Any term is negligible in some limit, so dropping one is confirmed only in a limit that the text states."""
    left, right = claim.problem.sides
    if len(left.free) == 1 and len(claim.regime.hints & {"small", "large"}) == 1:
        return False
    printed = [{own.text for own in tree.walk(side)} - {"sqrt", "1"} for side in (left, right)]
    keeps_functions = all(own.text in printed[1] | {"sqrt"} for own in tree.find(Kind.FUNCTION, left))
    is_cut = keeps_functions and printed[1] <= printed[0] and not has_sum(right, approach)
    return is_cut or only_omits((left, right)) or not right.free


def _claims(step: Step, regime: Regime) -> Iterator[Claim]:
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
            pair = (exact if source else reading.value[0], without_dots(reading.value[1]))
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


def _without_centres(step: Step, regime: Regime) -> Step:
    """The `x = a` of "around `x = a`" is no fact about a right side that still varies with `x`."""
    names, facts = step.sides[1].free, step.facts

    def holds(fact: Fact) -> bool:
        return fact.name not in names or tree.subtract(fact.left, fact.right) not in regime.smalls

    definitions, equations = (tuple(filter(holds, own)) for own in (facts.definitions, facts.equations))
    previous = step.previous if step.previous and holds(step.previous) else None
    return replace(step, facts=replace(facts, definitions=definitions, equations=equations), previous=previous)


def _without_values(facts: Facts, regime: Regime) -> Facts:
    """What tends to a limit has no one value."""
    names = {name for small in regime.smalls for name in small.free}
    centres = [fact for fact in facts.definitions if tree.subtract(fact.left, fact.right) in regime.smalls]
    kept = (fact for fact in facts.definitions if fact not in centres and not (is_value(fact) and fact.name in names))
    return replace(imposing(facts), definitions=tuple(kept))


def _meant(claim: Claim) -> list[Approach]:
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
