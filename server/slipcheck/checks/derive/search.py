"""The search for a way to a claim that the usual trials left open."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice

from slipcheck.checks.derive.operations import Way, ways_to
from slipcheck.checks.trials import LIKELY_SHARE, Trial, attempt, branches
from slipcheck.checks.values import equality
from slipcheck.document.step import Step
from slipcheck.evidence import Evidence, holding, observed, remark
from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError, UnreadableError
from slipcheck.expr.facts import Fact, Facts
from slipcheck.expr.tree import Kind, Node
from slipcheck.limits import LimitError
from slipcheck.prose.cues import Cue
from slipcheck.read.readings import Reading

MOST_WAYS = 4
# An edit of another kind is what a further assumption or approximation looks like.
SLIGHT = frozenset({remark("wrong-sign"), remark("wrong-number")})


def derive(step: Step) -> Evidence | None:
    """Evidence that the claim follows, or that it is one sign or number from following. Otherwise nothing."""
    with suppress(UnreadableError, UndecidedError, LimitError):
        if step.link.sign == "=" and not step.is_later and Cue.PREMISE not in step.cues:
            return _best([_follow(step, way) for way in islice(ways_to(step), MOST_WAYS)])
    return None


def _best(found: list[Evidence | None]) -> Evidence | None:
    holds = (own for own in found if own and own.holds)
    near = (
        own
        for own in found
        if own and own.is_disputed and remark("telling-repair") in own.signs and SLIGHT & {*own.signs}
    )
    return next(holds, None) or next(near, None)


def _follow(step: Step, way: Way) -> Evidence | None:
    found = remark("derived", tuple(str(source) for source in way.sources), remark(way.name))
    roots = _as_roots(step, way, step.sides[0], branches(step, step.sides)[1::2])
    if roots and all(trial.agrees for trial in roots):
        return holding(found, used=way.sources, grounds=roots[0].grounds)
    if Cue.CONSTRAINED in step.cues:
        return None
    if not way.may_fail:
        if way.total is None or (sibling := _true_sibling(step, way)) is None:
            return None
        way = way._replace(premises=(Fact("=", tree.add(step.sides[0], sibling), way.total),))
    # The claim is put as if an arrow led to it from the premises, with no rival formula for what they give.
    names = {premise.name for premise in way.premises} | {step.sides[0].text}
    definitions = tuple(fact for fact in step.facts.definitions if fact.name not in names)
    facts = replace(step.facts, definitions=definitions, equations=way.premises)
    link = replace(step.link, joint="implies")
    evidence = equality.check(replace(step, link=link, facts=facts, previous=way.premises[0], cited=way.premises))
    if evidence is None or not {*way.premises} <= {*evidence.used}:
        return None
    is_stale = not all(source.firm for source in way.sources)
    signs = observed(
        {"found-by-search": True, "unnamed-way": way.cue not in (None, *step.cues), "stale-fact": is_stale}
    )
    used = (*way.sources, *(fact for fact in evidence.used if fact not in way.premises))
    return evidence._replace(used=used, found=found if evidence.holds else evidence.found).with_signs(*signs)


def _as_roots(step: Step, way: Way, unknown: Node, values: tuple[Node, ...]) -> list[Trial]:
    """The premise with each value put in. A result may be one root among several."""
    name = (unknown.children[0] if unknown.kind == Kind.FUNCTION and unknown.text == "conjugate" else unknown).text
    premise = way.premises[0]
    if premise.right != tree.ZERO or len(way.premises) > 1 or name not in premise.left.free:
        return []
    facts = Facts(conditions=step.facts.conditions, symbols=step.facts.symbols)
    sides = ((tree.substitute(premise.left, {name: value}), tree.ZERO) for value in values)
    with step.budget().capped(step.budget().work // LIKELY_SHARE) as share:
        return [attempt(Reading(pair), facts, share) for pair in sides]


def _true_sibling(step: Step, way: Way) -> Node | None:
    """The value just before the claim's, such as another eigenvalue, if that satisfies the premise."""
    left, latest = step.sides[0], step.recent[0]
    is_sibling = tree.base_name(latest.name) == tree.base_name(left.text)
    return (
        latest.right if is_sibling and any(own.agrees for own in _as_roots(step, way, left, (latest.right,))) else None
    )
