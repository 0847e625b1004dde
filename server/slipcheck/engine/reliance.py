"""Which earlier claims each claim rests on. What a verdict used is known; the rest is told from the text."""

from collections.abc import Iterator
from typing import NamedTuple

from slipcheck.checks.doubts.text import INTRODUCING
from slipcheck.checks.roles import ARROWS
from slipcheck.document.account import Account, Judged
from slipcheck.document.bindings import key_of
from slipcheck.document.step import try_reading
from slipcheck.expr import vocabulary as words
from slipcheck.expr.facts import Fact, head_name
from slipcheck.expr.vocabulary import core_letter
from slipcheck.findings import Span
from slipcheck.parse.links import Link
from slipcheck.parse.pieces import letters_in, spell
from slipcheck.prose.sentences import REFERENCE
from slipcheck.sources.items import ItemKind

NEAR_CHAINS, LEAST_LIKENESS = 12, 0.4


class Chain(NamedTuple):
    """A chain as far as it has come."""

    head: str  # as typed
    name: str  # of the quantity that it gives, if any
    letters: frozenset[str]
    end: Span  # its last sign


def reliances(account: Account) -> list[tuple[Span, ...]]:
    """For each of the judged claims, the signs of those that it rests on directly."""
    recalled = (own for own in account.passage.recalled if own.item >= 0)
    defined = {own.key: sign for own in recalled for sign in _ends(account, own.item)[:1]}
    chains: list[Chain] = []
    found = []
    for judged in account.judged:
        step, link, sign = judged.step, judged.step.link, _sign(judged.item, judged.step.link)
        letters = frozenset(letters_in(link.left.run + link.right.run))
        is_later = bool(chains) and step.is_later
        chain = chains.pop() if is_later else Chain(spell(link.left.run), _name(judged), letters, sign)
        sources = [*[chain.end] * is_later, *_used(account, judged), *_cited(account, judged)]
        names = {key_of(name) for name in _names(judged, letters) - {chain.name}} & defined.keys()
        # A formula in quantities that were given earlier does not come from that of a quantity which it lacks.
        near = [own for own in chains[-NEAR_CHAINS:] if not (names and own.name) or core_letter(own.name) in letters]
        if not (is_later or sources) and (earlier := _likeliest(account, judged, chain, near)):
            sources.append(earlier.end)
        if not is_later or not judged.evidence.holds:
            sources += [defined[key] for key in sorted(names)]
        found.append(tuple(own for own in dict.fromkeys(sources) if own != sign))
        chains.append(chain._replace(letters=chain.letters | letters, end=sign))
        if chain.name and link.sign in words.EQUATIONS and not _is_in_passing(judged):
            defined[key_of(chain.name)] = sign
    return found


def _sign(item: int, link: Link) -> Span:
    return Span(link.start, link.end, item)


def _ends(account: Account, item: int, label: str = "") -> list[Span]:
    """The last sign of each chain of a formula, or of the rows that have a label."""
    links = [own for own in account.formulas[item].links if own.is_claim and own.joint != "note"]
    is_shared = len(account.formulas[item].labels) == 1
    labelled = [own for own in links if label and own.label == label and not is_shared] or links
    return list({own.chain: _sign(item, own) for own in labelled}.values())


def _name(judged: Judged) -> str:
    left = judged.sides or try_reading((judged.step.link.left,), judged.step.lexicon)
    return head_name(left[0]) if left else ""


def _names(judged: Judged, letters: frozenset[str]) -> frozenset[str]:
    return judged.sides[0].free | judged.sides[1].free if judged.sides else letters


def _is_in_passing(judged: Judged) -> bool:
    """The `x = 0` of running text is a place, and defines nothing."""
    return judged.step.formula.kind == ItemKind.INLINE and spell(judged.step.link.right.run) in ("0", "1")


def _used(account: Account, judged: Judged) -> Iterator[Span]:
    """The trial of a claim that stayed open may have taken any equation."""
    is_decided = judged.evidence.holds or judged.evidence.is_disputed
    for fact in filter(None, map(judged.step.current, judged.evidence.used if is_decided else ())):
        yield from _stating(account, fact)


def _stating(account: Account, fact: Fact) -> list[Span]:
    stated = account.stated.get((fact.age, fact.right))
    links = account.formulas[fact.age].links if stated and fact.age in account.formulas else ()
    return [_sign(fact.age, own) for own in links if stated and max(own.end, own.right.end) == stated.end][:1]


def _cited(account: Account, judged: Judged) -> Iterator[Span]:
    link = judged.step.link
    labels = REFERENCE.findall(link.note + link.prose) + (
        [] if judged.step.is_later else account.prose.cited(judged.item)
    )
    for label in labels:
        items = (at for at, formula in account.formulas.items() if label in formula.labels and at < judged.item)
        yield from (sign for item in items for sign in _ends(account, item, label))


def _likeliest(account: Account, judged: Judged, own: Chain, chains: list[Chain]) -> Chain | None:
    """Of the chains just before, the one that an equation which is neither introduced nor explained comes from."""
    step = judged.step
    if step.link.joint in ARROWS:
        return chains[-1] if chains else None
    if not step.cues.isdisjoint(INTRODUCING) or step.link.sign in words.DEFINES or judged.evidence.holds:
        return None
    start = max((at for at in account.resets if at <= judged.item), default=0)

    def likeness(other: Chain) -> float:
        shared = len(own.letters & other.letters) / max(len(own.letters | other.letters), 1)
        return shared + (other.head == own.head)

    # The rows of a list of equations do not come from one another.
    others = (other for other in reversed(chains) if start <= other.end.item < judged.item + (step.link.joint == "row"))
    best = max(others, key=likeness, default=None)
    return best if best and likeness(best) >= LEAST_LIKENESS else None
