"""Signs of a slip that come from where a failing claim stands, and from how its neighbours fared."""

import re
from collections import Counter
from dataclasses import replace

from slipcheck.checks.trials import attempt, imposing
from slipcheck.checks.values.rounding import is_rounded, measure_miss
from slipcheck.document.account import Account, Judged, Review
from slipcheck.document.step import Sides
from slipcheck.evidence import Remark, Result, observed, remark
from slipcheck.expr.vocabulary import core_letter, is_bold
from slipcheck.parse.pieces import letters_in
from slipcheck.read.readings import Reading
from slipcheck.sources.items import ItemKind

FLOAT = re.compile(r"(begin|end) \w*(tab|figure)")
ABOUT_SYMBOLS = ("unstated-fact", "unknown-values", "new-symbols")
# So many claims on each side make up a claim's surroundings.
NEAR = 12


def place_failures(account: Account) -> None:
    """This comes after the fold, so that no fact depends on it."""
    for position, judged in enumerate(account.judged):
        if judged.evidence.result == Result.FAILS:
            signs = (*_place(account, judged), *_neighbours(account.judged, position), *_facts(account.judged, judged))
            account.judged[position] = replace(judged, evidence=judged.evidence.with_signs(*signs))


def place_review(account: Account, review: Review) -> None:
    """A check that fails again and again in one passage has probably misread its notation."""
    failed = [position for position, own in review.evidence.items() if own.result == Result.FAILS]
    formulas, held = {account.judged[at].item for at in failed}, sum(own.holds for own in review.evidence.values())
    record = observed({"check-fails-again": len(formulas) > 1, "check-mostly-holds": held > 3 * len(failed)})
    record = () if review.has_own_record else record
    for at in failed:
        review.evidence[at] = review.evidence[at].with_signs(*_place(account, account.judged[at]), *record)
    signs = {at: {own.name for own in review.evidence[at].signs} for at in failed}
    misfits = [at for at in failed if "power-mends" in signs[at] and "scales-differently" not in signs[at]]
    _excuse_later_lines(account, misfits)


def _excuse_later_lines(account: Account, misfits: list[int]) -> None:
    """A line that has lost a power is likelier to be wrong than one that does not follow from it."""
    stated = {(own.item, own.sides[1]) for at in misfits if (own := account.judged[at]).sides}
    for position, judged in enumerate(account.judged if stated else ()):
        facts = filter(None, map(judged.step.current, judged.evidence.used if _fails(judged) else ()))
        if position not in misfits and any((fact.age, fact.right) in stated for fact in facts):
            evidence = judged.evidence.with_signs(remark("rests-on-a-misfit"))
            account.judged[position] = replace(judged, evidence=evidence)


def _place(account: Account, judged: Judged) -> tuple[Remark, ...]:
    items = account.passage.items
    boundaries = (FLOAT.match(item.text) for item in items[judged.item :: -1] if item.kind == ItemKind.BOUNDARY)
    edge = next(filter(None, boundaries), None)
    is_in_float = edge is not None and edge[1] == "begin"
    is_inline = items[judged.item].kind == ItemKind.INLINE
    return observed({"running-text": is_inline and not is_in_float, "in-float": is_in_float})


def _facts(claims: list[Judged], own: Judged) -> tuple[Remark, ...]:
    """How far the equations that the test used can be trusted."""
    used = [fact for fact in own.evidence.used if fact.sign == "="]
    values = {fact.left for fact in used if not fact.right.free}
    stated = Counter(other.sides[0] for other in claims if other.sides and other.step.link.sign == "=")
    failed = {other.sides for other in claims if other is not own and _fails(other)}
    return observed(
        {
            "several-values": any(stated[name] > 1 for name in values),
            "related-components": _relates_components(claims, own),
            "rests-on-a-failure": any((fact.left, fact.right) in failed for fact in used),
        }
    )


def _relates_components(claims: list[Judged], own: Judged) -> bool:
    """Whether an earlier equation gives the components of one of its vectors by those of another."""
    vectors = {core_letter(name) for side in own.sides or () for name in side.free if is_bold(name)}
    earlier = (other.step.link for other in claims if len(vectors) > 1 and own.item - NEAR <= other.item < own.item)
    for link in (link for link in earlier if link.sign == "=" and len(link.left.run) == 1):
        runs = (link.left.run, link.right.run)
        left, right = ({piece.text for piece in run if letters_in(piece.script("_"))} & vectors for run in runs)
        if left and right - left:
            return True
    return False


def _neighbours(claims: list[Judged], position: int) -> tuple[Remark, ...]:
    own = claims[position]
    before = claims[position - 1] if position and own.step.is_later else None
    after = next((other for other in claims[position + 1 : position + 2] if other.step.is_later), None)
    pairs = [(one, other) for one, other in ((before, own), (own, after)) if one and other]
    bridged = any(_fails(one) and _fails(other) and is_same_slip(one, other) for one, other in pairs)
    near = [other for other in claims[max(position - NEAR, 0) : position + NEAR + 1] if other is not own]
    failed, held = sum(map(_fails, near)), sum(other.evidence.holds for other in near)
    twins = (other for other in claims if other.item != own.item and _fails(other))
    strange = {name for sign in own.evidence.signs if sign.name in ABOUT_SYMBOLS for name in _names(sign)}
    elsewhere = (side for other in claims if other.item != own.item for side in other.sides or ())
    return observed(
        {
            "stray-symbol": len(strange) == 1 and not any(strange <= side.mentions for side in elsewhere),
            "link-before-holds": own.step.in_derivation,
            "link-after-holds": after and after.evidence.holds,
            "bridged": bridged,
            "neighbour-fails": not bridged and any(other and _fails(other) for other in (before, after)),
            "sound-surroundings": held > 2 * failed + 1,
            "failing-surroundings": failed > held + 1,
            "failed-before": any(other.sides == own.sides and _fails(other) for other in claims[:position]),
            "recurs": any(other.sides == own.sides or other.evidence.found == own.evidence.found for other in twins),
        }
    )


def _names(sign: Remark) -> tuple[str, ...]:
    (names,) = sign.values
    assert isinstance(names, tuple)
    return names


def _fails(judged: Judged) -> bool:
    return judged.evidence.result == Result.FAILS


def is_same_slip(before: Judged, after: Judged) -> bool:
    """A wrong middle line breaks the link before it and the link after it, but is one slip."""
    if not after.step.is_later or not before.sides or not after.sides or before.sides[1] != after.sides[0]:
        return False
    outer: Reading[Sides] = Reading((before.sides[0], after.sides[1]))
    # Each step holds only the facts that reach its own sides.
    definitions = tuple(dict.fromkeys((*before.step.facts.definitions, *after.step.facts.definitions)))
    trial = attempt(outer, replace(imposing(after.step.facts), definitions=definitions), after.step.budget())
    miss = measure_miss(trial, outer.value, True, after.step.budget()) if not trial.agrees else None
    return trial.agrees or (miss is not None and is_rounded(miss, True))
