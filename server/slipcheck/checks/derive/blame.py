"""A wrong definition or law shows when the lines that use it all hold with one edit to it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from slipcheck.checks.derive.ways import is_met, try_way, ways_to
from slipcheck.checks.doubts.edits import is_alike
from slipcheck.checks.doubts.text import INTRODUCING, doubts_in_words
from slipcheck.checks.repair import edits
from slipcheck.checks.repair.edits import Edit
from slipcheck.checks.repair.search import describe_edit
from slipcheck.checks.roles import is_given_as_result
from slipcheck.document.account import Account, Judged
from slipcheck.document.step import Step
from slipcheck.evidence import Evidence, Mark, Result, failing, observed, remark
from slipcheck.expr import vocabulary as words
from slipcheck.expr.facts import Fact
from slipcheck.expr.tree import Kind
from slipcheck.findings import Span
from slipcheck.sources.items import ItemKind

RULE = "contradicted-premise"
MOST_EDITS, MOST_WITNESSES, SMALLEST_PREMISE, LONG_PREMISE = 24, 4, 3, 12
# The edits of one equation get this fraction of a claim's budget.
SHARE = 8
Sources = tuple[Fact, ...]


class Witness(NamedTuple):
    """A later claim that does not follow from a set of equations."""

    position: int
    sources: Sources


def blame_upstream(account: Account) -> None:
    """This comes after the fold, so that no fact depends on it."""
    for premise, witnesses in _witnesses(account).items():
        if len(witnesses) == 1 and account.judged[witnesses[0].position].evidence.is_disputed:
            # With one line against another, the later is the likelier slip.
            continue
        with account.guard(f"blame {premise.age}") as refusal:
            edit, mended = _best_edit(account, premise, witnesses) if not refusal else (None, [])
        if edit and not (len(mended) == 1 and account.judged[mended[0]].evidence.is_disputed):
            _accuse(account, premise, edit, mended)


def _witnesses(account: Account) -> dict[Fact, list[Witness]]:
    found: dict[Fact, list[Witness]] = {}
    for position, judged in enumerate(account.judged):
        evidence, step = judged.evidence, judged.step
        if judged.item < account.passage.lead_in or judged.marks or step.link.sign not in words.EQUALS:
            continue
        # A line that goes on from a flagged one says nothing more against the premise.
        if evidence.is_carried:
            continue
        # A value in passing, such as a table's `p = 1`, is not drawn from anything.
        if account.passage.items[judged.item].kind == ItemKind.INLINE and not (
            step.is_later or is_given_as_result(step)
        ):
            continue
        used = tuple(fact for fact in evidence.used if fact.sign == "=")
        choices = dict.fromkeys((*[used] * (evidence.result == Result.FAILS), *evidence.missed))
        for fact, sources in {fact: own for own in reversed(choices) for fact in own}.items():
            premise = step.current(fact)
            if premise and premise.right.size >= SMALLEST_PREMISE and premise.age != judged.item:
                found.setdefault(premise, []).append(Witness(position, sources))
    return {premise: own[:MOST_WITNESSES] for premise, own in found.items() if not _is_settled(account, premise)}


def _stating(account: Account, premise: Fact) -> int | None:
    """The claim whose right side it is."""
    found = (at for at, own in enumerate(account.judged) if own.item == premise.age and _right_of(own, premise))
    return next(found, None)


def _right_of(judged: Judged, premise: Fact) -> bool:
    return judged.step.link.right.start <= premise.right.start < judged.step.link.right.end


def _is_settled(account: Account, premise: Fact) -> bool:
    at = _stating(account, premise)
    own = None if at is None else account.judged[at]
    is_directive = not account.passage.items[premise.age].is_formula
    return is_directive or (own is not None and (own.evidence.holds or own.evidence.is_disputed or bool(own.marks)))


def _best_edit(account: Account, premise: Fact, witnesses: list[Witness]) -> tuple[Edit | None, list[int]]:
    source, mended = account.passage.items[premise.age].text, dict[int, list[int]]()
    found = list(_edits(premise, source))
    for position, sources in witnesses:
        edited = tuple(replace(premise, right=edits.applied(premise.right, own.site.path, own.new)) for own in found)
        for at in _mending(account.judged[position].step.tolerant, sources, premise, edited):
            mended.setdefault(at, []).append(position)
    best = max(mended, key=lambda at: len(mended[at]), default=None)
    return (None, []) if best is None else (found[best], mended[best])


def _edits(premise: Fact, source: str) -> Iterator[Edit]:
    sites = [site for site in edits.sites(premise.right) if site.node.end <= len(source)]
    typed = (site for site in sites if not site.parent or site.node.kind == Kind.NEGATE or site.parent.kind == Kind.ADD)
    signs = (own for site in typed for own in edits.signs(site, source))
    digits = (own for site in sites for own in islice(edits.digits(site, source), 2 if site.is_exponent else 4))
    return islice((own for own in (*signs, *digits) if own.end), MOST_EDITS)


@lru_cache(maxsize=1024)
def _mending(step: Step, sources: Sources, premise: Fact, edited: Sources) -> tuple[int, ...]:
    """Which of the edited premises lead to the claim. One that becomes a copy of the claim shows nothing."""
    budget, found = step.budget(), []
    budget.work //= SHARE
    for at, fact in enumerate(edited):
        if budget.work <= 0:
            break
        own = tuple(fact if source == premise else source for source in sources)
        alone = replace(
            step, earlier=own, recent=own, cited=(), facts=replace(step.facts, definitions=(), equations=())
        )
        trials = (try_way(alone, way, budget) for way in ways_to(alone) if {*way.sources} == {*own})
        is_copy = len(own) == 1 and is_alike(fact.left, step.sides[0]) and is_alike(fact.right, step.sides[1])
        if not is_copy and is_met(next((trial for trial in trials if trial is None or trial.comparison), None)):
            found.append(at)
    return tuple(found)


def _accuse(account: Account, premise: Fact, edit: Edit, mended: list[int]) -> None:
    """A premise from another passage is reported there, so its first witness carries the finding."""
    claims, at = account.judged, _stating(account, premise)
    is_own = at is not None and premise.age >= account.passage.lead_in
    target = at if at is not None and is_own else mended[0]
    witnesses = [claims[own] for own in mended]
    chains = {(own.item, own.step.link.chain) for own in witnesses}
    evidence = _evidence(account, premise, edit, claims[target], witnesses, is_own)
    claims[target] = replace(
        claims[target], evidence=evidence.with_signs(*observed({"several-witnesses": len(chains) > 1}))
    )
    for position in (own for own in mended if own != target and len(chains) > 1):
        claims[position] = replace(claims[position], evidence=claims[position].evidence.with_signs(remark("carried")))


def _evidence(
    account: Account, premise: Fact, edit: Edit, target: Judged, witnesses: list[Judged], is_own: bool
) -> Evidence:
    item = account.passage.items[premise.age]
    change = describe_edit(replace(target.step, formula=item), edit)
    others = [own for own in witnesses if own is not target]
    marks = [Mark(_span(own), remark("needs-the-edit")) for own in others]
    signs = {
        "telling-repair": True,
        "wrong-sign": edit.kind == "sign",
        "wrong-number": edit.kind != "sign",
        "relied-on": any(own.evidence.holds and _rests_on(own, premise) for own in account.judged),
        "long": premise.right.size > LONG_PREMISE,
        "distant-fact": not is_own,
        "stale-fact": not premise.firm,
        "running-text": all(own.step.formula.kind == ItemKind.INLINE for own in witnesses),
        "introduced": all(_is_introduced(own.step) for own in witnesses),
        "gives-a-reason": any(premise in own.step.cited for own in witnesses),
    }
    doubts = dict.fromkeys(doubt for own in (target, *witnesses) for doubt in doubts_in_words(own.step))
    return failing(
        remark("contradicted" if is_own else "premise-at-fault", change),
        rule=RULE,
        signs=(*doubts, *observed(signs)),
        premise=target.evidence.premise,
        is_derived=target.evidence.is_derived,
        reading=target.evidence.reading,
        marks=tuple(marks),
        fix=edit.fix if is_own else None,
        used=() if is_own else (premise,),
    )


def _rests_on(judged: Judged, premise: Fact) -> bool:
    """The next link of its chain does too."""
    is_next = judged.item == premise.age and judged.sides is not None and judged.sides[0] == premise.right
    return is_next or premise in judged.evidence.used


def _span(judged: Judged) -> Span:
    link = judged.step.link
    return Span(link.start if judged.step.continued else link.left.start, link.right.end, judged.item)


def _is_introduced(step: Step) -> bool:
    return not step.is_later and not step.cues.isdisjoint(INTRODUCING)
