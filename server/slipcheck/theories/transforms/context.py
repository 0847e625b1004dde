"""What the text before a claim says: its Fourier convention, and the lines that the claim may be a transform of."""

import re
from typing import NamedTuple

from slipcheck.document.account import Account, Judged
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.facts import Fact, Facts
from slipcheck.expr.tree import Kind, Node
from slipcheck.languages import WORD_END, WORD_START, phrases
from slipcheck.parse.links import Link
from slipcheck.read.readings import Lexicon
from slipcheck.theories.transforms import kernels
from slipcheck.theories.transforms.conventions import stated_convention
from slipcheck.theories.transforms.kernels import CONVOLUTION, FOURIER, INVERSE, LAPLACE, Z

RESPONSE = "response"
SIGNALS = (LAPLACE, FOURIER, Z, CONVOLUTION, RESPONSE)
TOPIC = re.compile(WORD_START + "(?:{})".format("|".join(phrases("topics")[name] for name in SIGNALS)))
ANNOUNCED = re.compile(WORD_START + phrases("grammar")["transforming"] + WORD_END)
FARTHEST_SOURCE = 12
# A signal is often given a sentence before its transform is named. This is in characters.
AHEAD = 120


class Context(NamedTuple):
    stated: str = ""  # the Fourier convention
    frequency: str = ""  # the letter at which the last transform was taken
    is_announced: bool = False  # the sentence says that a transform is taken or inverted
    sources: tuple[Fact, ...] = ()  # the equations just before, latest first
    definitions: tuple[Fact, ...] = ()  # those that they rest on


def context_of(lexicon: Lexicon) -> Context:
    return lexicon.gathered_as(Context) or Context()


def is_about_signals(lexicon: Lexicon) -> bool:
    return lexicon.gathered_as(Context) is not None or not lexicon.topics.isdisjoint(SIGNALS)


def gather(account: Account, index: int, link: Link) -> Context | None:
    before = account.judged[-1].step.lexicon.topics if account.judged else account.passage.outline.topics
    prose = account.prose
    since = prose.offsets[account.judged[-1].item] if account.judged else 0
    if before.isdisjoint(SIGNALS) and not TOPIC.search(prose.text, since, prose.offsets[index] + AHEAD):
        return None
    is_announced = bool(ANNOUNCED.search(prose.introduction(index) + link.prose.lower()))
    last = context_of(account.judged[-1].step.lexicon) if account.judged else Context()
    binders = kernels.binders_in(*(side for own in account.judged[-1:] for side in own.sides or ()))
    points = (kernels.point_of(own).text for own in binders if kernels.is_transform(own) and INVERSE not in own.text)
    return Context(
        stated_convention(link) or last.stated,
        next(points, last.frequency),
        is_announced,
        *_sources(account, index, link),
    )


def _sources(account: Account, index: int, link: Link) -> tuple[tuple[Fact, ...], tuple[Fact, ...]]:
    """Each chain as its first side and its last. One that was flagged, or holds on an interval only, is not firm."""
    if link.position or link.sign not in words.EQUALS:
        return (), ()
    start = max([index - FARTHEST_SOURCE, *account.resets[-1:]])
    chains: list[list[Judged]] = []
    for own in (own for own in account.judged[-4 * FARTHEST_SOURCE :] if own.item >= start):
        if own.step.is_later and chains:
            chains[-1].append(own)
        elif not own.step.is_later:
            chains.append([own])
    facts, definitions = [], dict[str, Fact]()
    for chain in reversed(chains):
        first, last = chain[0].sides, chain[-1].sides
        if (
            first
            and last
            and _has_function(first)
            and all(own.step.link.sign in words.EQUALS | words.DEFINES for own in chain)
        ):
            is_sound = not any(own.evidence.is_disputed or own.step.link.right.hedged for own in chain)
            is_sound &= not is_on_an_interval(chain[0].step.facts)
            facts.append(Fact("=", first[0], last[1], is_sound, chain[-1].item))
            definitions = {fact.name: fact for fact in chain[-1].step.facts.definitions} | definitions
    return tuple(facts), tuple(definitions.values())


def is_on_an_interval(facts: Facts) -> bool:
    """Whether the text bounds the time from above, as it does for a pulse or for one period."""
    bounds = (fact for fact in facts.conditions if fact.sign in words.ORDERS)
    return any((fact.left if fact.sign in ("<", r"\le") else fact.right).free & {"t", "x", "n"} for fact in bounds)


def _has_function(sides: tuple[Node, ...]) -> bool:
    return any(part.kind in (Kind.CALL, Kind.DERIVATIVE) for part in tree.walk(*sides))
