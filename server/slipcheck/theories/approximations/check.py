"""The value check for `\\approx` and `\\sim`, and for an equals sign that the text calls approximate."""

from contextlib import suppress
from dataclasses import replace

from slipcheck.checks import witness
from slipcheck.checks.trials import Trial
from slipcheck.checks.values import equality
from slipcheck.document.step import Step, try_reading
from slipcheck.evidence import Evidence, Remark, Result, holding, remark, untested
from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.facts import Fact, is_atom
from slipcheck.expr.tree import Kind, Node
from slipcheck.limits import LimitError
from slipcheck.parse.links import Link
from slipcheck.read.readings import Lexicon
from slipcheck.theories.approximations import approaches
from slipcheck.theories.approximations.approaches import Approach
from slipcheck.theories.approximations.claims import UNMODELLED, Claim, claims_of, is_exact, meant_by, only_drops
from slipcheck.theories.approximations.regime import SIMILAR, Regime
from slipcheck.theories.approximations.remainder import measure
from slipcheck.theories.approximations.slips import find_slip


def makes_claim(link: Link, lexicon: Lexicon) -> bool:
    """A distribution or an order of magnitude brings in symbols of its own, or has none."""
    regime = lexicon.gathered_as(Regime)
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
    regime = step.lexicon.gathered_as(Regime)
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
    claims = [(claim, meant_by(claim)) for claim in claims_of(step, regime)]
    # An approximation that only repeats a definition holds in every limit.
    if not claims or any(is_exact(claim, claim.problem) for claim, _ in claims):
        return None
    for claim, meant in (pair for pair in claims if not _rereads_both_sides(pair[0])):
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


def _rereads_both_sides(claim: Claim) -> bool:
    """With `E/kT` on both sides, nothing speaks for `(E/k)T`, under which the opposite limit would pass."""
    pairs = zip(claim.reading.value, claim.step.sides, strict=True)
    return all(_divisors(own) != _divisors(usual) for own, usual in pairs)


def _divisors(side: Node) -> list[frozenset[str]]:
    return [own.children[1].free for own in tree.find(Kind.DIVIDE, side) if own.children[1].free]


def _unsettled(usual: Evidence, reason: Remark) -> Evidence:
    return usual._replace(found=reason) if usual.result == Result.UNKNOWN else usual


def _agreement(claim: Claim, approach: Approach, trial: Trial, usual: Evidence) -> Evidence:
    step, order = claim.step, claim.regime.order
    if not claim.reading.supported or step.link.right.hedged or only_drops(claim, claim.problem, approach):
        return _unsettled(usual, remark("other-limit-holds", approach.described))
    # The terms are right, but the usual check has not confirmed the order of the rest.
    if any(own.text != "dots" for own in tree.find(Kind.ORDER, *step.sides)):
        return usual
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


def _without_centres(step: Step, regime: Regime) -> Step:
    """The `x = a` of "around `x = a`" is no fact about a right side that still varies with `x`."""
    names, facts = step.sides[1].free, step.facts

    def holds(fact: Fact) -> bool:
        return fact.name not in names or tree.subtract(fact.left, fact.right) not in regime.smalls

    definitions, equations = (tuple(filter(holds, own)) for own in (facts.definitions, facts.equations))
    previous = step.previous if step.previous and holds(step.previous) else None
    return replace(step, facts=replace(facts, definitions=definitions, equations=equations), previous=previous)
