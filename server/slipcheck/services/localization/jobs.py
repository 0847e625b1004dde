"""The worker's side of localization. Each job stands alone, so a worker that dies loses only its current query.

A derivation is folded on the presumption that its steps hold, which gives each step its facts without judging any.
"""

import pickle
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from slipcheck.checks.trials import imposing, may_not_commute
from slipcheck.decide.verdicts import decide, verdict_of
from slipcheck.document.account import Account, Guard, Judged
from slipcheck.document.passages import Passage
from slipcheck.document.step import Step, try_reading
from slipcheck.engine.examine import examine
from slipcheck.engine.fold import fold_passage
from slipcheck.engine.passage import finding_of
from slipcheck.engine.placing import is_same_slip
from slipcheck.evidence import Evidence, holding, remark, untested
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import Obstacle
from slipcheck.expr.facts import head_name, is_atom
from slipcheck.expr.tree import Kind
from slipcheck.findings import Finding, Span
from slipcheck.prose.cues import Cue
from slipcheck.read.unknown_macros import unknown_macro
from slipcheck.results import Verdict
from slipcheck.services.localization import pools
from slipcheck.services.localization.outline import Outline, Selection, StepOutline
from slipcheck.settings import Options

Place = tuple[int, int]  # an item, and the offset of a relation sign in it
Examine = Callable[[Place, Step], Evidence | None]
FOLLOWS = ("implies", "iff")
UNASKED = untested(remark("not-asked"))


class Sealed(NamedTuple):
    passage: Passage
    steps: tuple[Judged, ...]
    equations: tuple[pools.Equation | None, ...]  # None for a step that must be judged alone
    refusals: dict[str, str]  # the claims that ran out of time or memory


def survey(passage: Passage, selection: Selection, guard: Guard) -> Outline:
    """The steps of the selected derivations. The claims before them, and their premises, are judged as usual."""
    claims = _selected(_fold(passage, lambda place, step: UNASKED, guard).judged, selection)
    if not claims:
        return Outline((), b"")
    places = {_place(claim): claim for claim in claims}
    chains = [claim.derivation for claim in claims if not claim.step.is_later]
    presumed: set[Place] = set()
    refusals: dict[str, str] = {}

    def examiner(place: Place, step: Step) -> Evidence | None:
        if place not in places or not _is_step(step, chains.count(places[place].derivation) == 1):
            return UNASKED if place > _place(claims[-1]) else None
        presumed.add(place)
        return _presume(step)

    @contextmanager
    def remembering(key: str) -> Iterator[str]:
        with guard(key) as refusal:
            refusals.update({key: refusal} if refusal else {})
            yield refusal

    judged = _fold(passage, examiner, remembering).judged
    chosen = [
        (before, claim)
        for before, claim in _with_predecessors(judged)
        if _place(claim) in places and (_place(claim) in presumed or _is_claimed(claim))
    ]
    steps = tuple(claim for _, claim in chosen)
    equations = tuple(_equation(claim, steps) if _place(claim) in presumed else None for claim in steps)
    outlines = tuple(
        _outline(passage, claim, before, at > 0 and before is steps[at - 1], equations[at] is not None)
        for at, (before, claim) in enumerate(chosen)
    )
    return Outline(outlines, pickle.dumps(Sealed(passage, steps, equations, refusals)))


def ask_span(sealed: bytes, first: int, last: int, guard: Guard) -> bool | None:
    one, other = (_open(sealed).equations[number] for number in (first, last))
    with guard("span") as refusal:
        return None if refusal or not one or not other else pools.span_differs(one, other)


def ask_sum(sealed: bytes, pool: tuple[int, ...], guard: Guard) -> tuple[bool, tuple[int, ...]]:
    equations = _open(sealed).equations
    return pools.sum_differs({number: equation for number in pool if (equation := equations[number])}, guard)


def ask_step(sealed: bytes, number: int, guard: Guard) -> tuple[Verdict, str]:
    """A first verdict, and why the step was stopped if it was."""
    with guard("step") as refusal:
        step = _open(sealed).steps[number].step
        evidence = untested(Obstacle(refusal)) if refusal else examine(replace(step, deep=True))
    return verdict_of(evidence), refusal


def settle(sealed: bytes, asked: Mapping[int, str], cleared: frozenset[int], guard: Guard) -> dict[int, Finding]:
    """The last word on the steps that were asked about alone, now that each knows the true verdicts before it."""
    derivation = _open(sealed)
    account = _refold(derivation, derivation.passage, asked, cleared, guard)
    numbers = {(claim.item, claim.step.link): number for number, claim in enumerate(derivation.steps)}
    findings = {}
    for before, claim in _with_predecessors(account.judged):
        if (number := numbers.get((claim.item, claim.step.link), -1)) in asked:
            both = before is not None and _is_refuted(before) and _is_refuted(claim)
            with guard(f"repeat {number}") as refusal:
                repeats = before is not None and both and not refusal and is_same_slip(before, claim)
            findings[number] = finding_of(account, claim, [])._replace(repeats=repeats)
    return findings


def bridge(
    sealed: bytes, first: int, last: int, asked: Mapping[int, str], cleared: frozenset[int], guard: Guard
) -> Finding | None:
    """Judge the step that remains when the lines between two others are blanked out."""
    derivation = _open(sealed)
    items, target = list(derivation.passage.items), derivation.steps[last]
    for claim, following in pairwise(derivation.steps[first : last + 1]):
        start = _line_start(claim, target)
        end = _line_start(following, target) if following.item == claim.item else claim.step.link.right.end
        text = items[claim.item].text
        items[claim.item] = items[claim.item]._replace(text=text[:start] + " " * len(text[start:end]) + text[end:])
    earlier = {number: refusal for number, refusal in asked.items() if number < first}
    account = _refold(
        derivation, derivation.passage._replace(items=tuple(items)), {**earlier, last: ""}, cleared, guard
    )
    return next((finding_of(account, claim, []) for claim in account.judged if _place(claim) == _place(target)), None)


@lru_cache(maxsize=1)
def _open(sealed: bytes) -> Sealed:
    opened: Sealed = pickle.loads(sealed)
    return opened


def _place(claim: Judged) -> Place:
    return claim.item, claim.step.link.start


def _with_predecessors(claims: list[Judged]) -> Iterator[tuple[Judged | None, Judged]]:
    return zip([None, *claims], claims, strict=False)


def _line_start(claim: Judged, target: Judged) -> int:
    return claim.step.link.start if target.step.is_later else claim.step.link.left.start


def _is_refuted(claim: Judged) -> bool:
    return verdict_of(claim.evidence) == Verdict.REFUTED


def _fold(passage: Passage, examiner: Examine, guard: Guard) -> Account:
    def presume(key: str, step: Step) -> Evidence | None:
        return examiner((int(key.partition(":")[0]), step.link.start), step)

    return fold_passage(passage, Options(), guard, presume)


def _refold(
    derivation: Sealed, passage: Passage, asked: Mapping[int, str], cleared: frozenset[int], guard: Guard
) -> Account:
    """Only steps that a pool has cleared are still presumed: any other may be a premise that a later step needs."""
    refusals = {_place(derivation.steps[number]): refusal for number, refusal in asked.items()}
    presumed = {_place(derivation.steps[number]) for number in cleared}
    end = max(refusals)

    def examiner(place: Place, step: Step) -> Evidence | None:
        if refusal := refusals.get(place):
            return untested(Obstacle(refusal))
        if place in refusals:
            return examine(replace(step, deep=True))
        return _presume(step) if place in presumed else UNASKED if place > end else None

    @contextmanager
    def remembering(key: str) -> Iterator[str]:
        with guard(key) as refusal:
            yield refusal or derivation.refusals.get(key, "")

    return _fold(passage, examiner, remembering)


def _selected(judged: list[Judged], selection: Selection) -> list[Judged]:
    own = [claim for claim in judged if claim.item in selection.own]
    begun = {claim.derivation for claim in own if claim.item <= selection.last}
    wanted = begun & {claim.derivation for claim in own if claim.item >= selection.first}
    return [claim for claim in own if claim.derivation in wanted and not claim.ignored]


def _is_step(step: Step, is_only_chain: bool) -> bool:
    """Whether its place in the text makes it a step. Only judging tells that of any other claim."""
    link, sides = step.link, try_reading((step.link.left, step.link.right), step.lexicon)
    if link.sign not in words.EQUALS or sides is None or step.alternatives:
        return False
    if bool(unknown_macro(link.left.run)) != bool(unknown_macro(link.right.run)):
        return False
    if step.is_later:
        return not is_atom(sides[1]) or sides[1].free <= sides[0].free
    if step.previous:
        follows = link.joint in (*FOLLOWS, "row") or Cue.MANIPULATION in step.cues
        return follows and step.previous.sign == "=" and sides[0].free | sides[1].free <= step.previous.free
    goes_on = step.following is not None and step.following.chain == link.chain
    return is_only_chain and goes_on and not is_atom(sides[0]) and not is_atom(sides[1])


def _is_claimed(claim: Judged) -> bool:
    """Whether a claim that had to be judged is a step. After a line that cannot be read, one looks like a premise."""
    step, follows = claim.step, claim.step.link.joint in FOLLOWS
    is_cut_off = follows and not step.is_later and step.previous is None
    is_open = is_cut_off or ((step.is_later or follows) and bool(_unknown(claim)))
    return not claim.evidence.is_assumed or (is_open and "given" not in claim.marks)


def _unknown(claim: Judged) -> str:
    """A macro that we do not know is read as an opaque name, so a line with one seldom compares with its neighbours."""
    return unknown_macro(claim.step.link.left.run + claim.step.link.right.run)


def _presume(step: Step) -> Evidence:
    used = (step.previous,) if step.previous and not step.is_later else ()
    return holding(remark("holds"), used=used)


def _equation(claim: Judged, steps: tuple[Judged, ...]) -> pools.Equation | None:
    step, sides = claim.step, claim.sides
    if sides is None or "other algebra" in step.facts.topics or may_not_commute(step, sides):
        return None
    if any(not side.kinds.isdisjoint((Kind.ORDER, Kind.PLUS_MINUS)) for side in sides):
        return None
    # What another step concludes is only presumed, so it is no ground for this one.
    presumed = {other.sides[1] for other in steps if other.sides and not other.step.is_later}
    previous = (step.previous,) if step.previous and not step.is_later else ()
    # The line before is imposed as an equation, so what it solves for must not be substituted away.
    replaced = {head_name(fact.left) for fact in previous if fact in step.facts.definitions or fact.left == sides[0]}
    definitions = tuple(
        fact
        for fact in step.facts.definitions
        if fact.name not in replaced and not (previous and fact.right in presumed)
    )
    return pools.Equation(sides, imposing(replace(step.facts, definitions=definitions), *previous))


def _outline(passage: Passage, claim: Judged, before: Judged | None, is_next: bool, poolable: bool) -> StepOutline:
    step, link = claim.step, claim.step.link
    follows = step.previous is not None or link.joint in FOLLOWS
    is_consequence = before is not None and not step.is_later and follows
    left, right = Span(link.left.start, link.left.end, claim.item), Span(link.right.start, link.right.end, claim.item)
    left = left._replace(item=before.item) if before and step.continued else left
    text = f"{_quote(passage, left)} {link.sign} {_quote(passage, right)}"
    readable = [
        bool(try_reading((own,), step.lexicon)) and not unknown_macro(own.run) for own in (link.left, link.right)
    ]
    if before and is_consequence:
        earlier = before.step.link
        left = Span(earlier.start if before.step.is_later else earlier.left.start, earlier.right.end, before.item)
        text = rf"{_quote(passage, left)} \implies {text}"
        readable = [own.sides is not None and not _unknown(own) for own in (before, claim)]
    joins = (
        before is not None
        and is_next
        and {link.sign, before.step.link.sign} <= words.EQUALS
        and (not before.step.is_later if is_consequence else step.is_later)
    )
    return StepOutline(
        sign=Span(link.start, link.end, claim.item),
        span=Span(link.start, max(link.end, link.right.end), claim.item),
        before=left,
        text=text,
        context=_context(passage, claim),
        is_consequence=is_consequence,
        joins=joins,
        poolable=poolable,
        readable=(readable[0], readable[1]),
        refusal=_refusal(passage, claim),
    )


def _quote(passage: Passage, span: Span) -> str:
    """A side's span leaves out the braces at its ends, which a verifier needs."""
    text = passage.items[span.item].text[span.start : span.end]
    depths = list(accumulate(({"{": 1, "}": -1}.get(mark, 0) for mark in re.findall(r"\\.|[{}]", text)), initial=0))
    return "{" * -min(depths) + " ".join(text.split()) + "}" * (depths[-1] - min(depths))


def _refusal(passage: Passage, claim: Judged) -> str:
    outcome = decide(claim.evidence)
    reason = outcome.message if claim.sides is None else "" if outcome.verdict == Verdict.VERIFIED else _unknown(claim)
    return "it cannot be read" if reason and passage.has_outside_macros else reason


def _context(passage: Passage, claim: Judged) -> tuple[str, ...]:
    """Macros and facts, but nothing that could show what a macro from outside the project expands to."""
    macros = [f"{macro.name} stands for {macro.body}" for macro in claim.step.formula.macros if not macro.outside]
    facts = claim.step.facts
    known = [] if passage.has_outside_macros else [*facts.definitions, *facts.conditions]
    return (*macros, *(str(fact) for fact in known if fact.age < claim.item))
