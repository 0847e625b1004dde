"""What a passage says of its letters: which are random, independent or of a named law, and what `E` and `p` mean."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.symbols import Trait
from slipcheck.expr.tree import Node
from slipcheck.parse.links import Formula
from slipcheck.prose.sentences import Prose
from slipcheck.theories.probability.laws import Law, variants_of
from slipcheck.theories.probability.mentions import (
    LAW_WORDS,
    WORDS,
    Sentence,
    has_dots,
    law_in,
    law_in_words,
    members_of,
    names_in,
)
from slipcheck.theories.probability.usage import letters_used
from slipcheck.theories.probability.variables import DESCRIPTIONS, read_detail

RELATIONS = ("independent", "uncorrelated", "disjoint")
EVERY_TRAIT = (*RELATIONS, *DESCRIPTIONS, "correlated", "identical", "size", "index")
# The key of some words, the trait that they give, and its value in terms of what follows them.
STATED = (
    ("mean", "mean", "{}"),
    ("centred", "mean", "0"),
    ("variance", "variance", "{}"),
    ("deviation", "variance", "({})^2"),
    ("unit variance", "variance", "1"),
)
# A law that is this many items old is more likely to have been replaced in words that we missed.
LONGEST_LIFE = 40


@dataclass
class State:
    recent: list[str] = field(default_factory=list)  # the variables that "they" would mean
    living: dict[tuple[str, str], int] = field(default_factory=dict)  # the item that gave each name each trait
    supposed: set[tuple[str, str]] = field(default_factory=set)  # those of the above that followed an "if"


def declare(prose: Prose, formulas: Mapping[int, Formula]) -> dict[int, list[Trait]] | None:
    used = letters_used(prose, formulas)
    if used is None and not WORDS["about"].search(prose.text):
        return None
    declared, state, read_to = used or {}, State(), 0
    for (start, end), group in groupby(sorted(formulas), prose.sentence):
        items = list(group)
        notes = " ".join(link.note + link.prose for item in items for link in formulas[item].links).lower()
        sentence = Sentence(
            prose.text[start:end] + " " + notes.replace("§", ""),
            {prose.offsets[item] - start: formulas[item] for item in items},
        )
        skipped = prose.text[read_to:start].rpartition("¶")[2] if "¶" not in sentence.text[:1] else ""
        traits = [*_lapsed(state, prose, items[0]), *_said(Sentence(skipped, {}), state), *_said(sentence, state)]
        laws = [(item, own) for item in items for own in _laws(formulas[item], sentence, prose.text[start : end + 200])]
        names = [own.name for _, own in laws if own.trait == "law"]
        if WORDS["supposing"].search(sentence.text):
            # "If heads, ..., and if tails, ..." describes a mixture, which has neither law.
            mixed = {name for name in names if names.count(name) > 1}
            laws = [(item, own) for item, own in laws if own.trait != "law" or own.name not in mixed]
        # A law holds for the whole of its sentence, unless that gives the variable another too.
        placed = [(items[0] if names.count(own.name) < 2 else item, own) for item, own in laws]
        renewed = [name for name in names if (name, "law") in state.living]
        traits = [*(Trait(name, own, holds=False) for name in renewed for own in EVERY_TRAIT), *traits]
        for item, own in (*((items[0], own) for own in traits), *placed):
            declared.setdefault(item, []).append(own)
            state.supposed.discard(own[:2])
            state.living.pop(own[:2], None)
            state.living |= {own[:2]: item} if own.holds else {}
        if WORDS["supposing"].search(sentence.text):
            state.supposed |= {own[:2] for own in traits if own.holds and own.trait in RELATIONS}
        read_to = end
    return declared


def _lapsed(state: State, prose: Prose, item: int) -> Iterator[Trait]:
    is_general = prose.leaves_case(item)
    for (name, trait), age in list(state.living.items()):
        is_left = (name, trait) in state.supposed and not prose.carries_on(item)
        if is_left or (is_general and trait in RELATIONS) or (item - age > LONGEST_LIFE and trait != "random"):
            yield Trait(name, trait, holds=False)


class Subjects(NamedTuple):
    """The variables of which a sentence may speak."""

    lists: list[tuple[int, list[str]]]
    recent: list[str]

    @property
    def everyone(self) -> list[str]:
        return list(dict.fromkeys(name for _, names in self.lists for name in names))

    def of(self, word: re.Match[str]) -> list[str]:
        """The last list before a word, or else the first after it, or else those of an earlier sentence."""
        before = [names for start, names in self.lists if start < word.start()]
        return before[-1] if before else self.after(word) or self.recent

    def after(self, word: re.Match[str]) -> list[str]:
        return next((names for start, names in self.lists if start >= word.end()), [])


def _said(sentence: Sentence, state: State) -> Iterator[Trait]:
    text = sentence.text
    subjects = Subjects(sentence.lists(is_sure=bool(WORDS["about"].search(text))), state.recent)
    if WORDS["hypothesis"].search(text):
        yield from (Trait(*key, holds=False) for key in state.living if key[1] in DESCRIPTIONS)
    for match in WORDS["random"].finditer(text) if sentence.formulas else ():
        names = sentence.declared(match) or (subjects.of(match) if subjects.lists else [])
        is_new = not WORDS["known"].search(text[: match.start()])
        yield from (Trait(name, own, holds=False) for name in names * is_new for own in EVERY_TRAIT)
        yield from (Trait(name, "random") for name in names)
    yield from _relations(text, subjects, state)
    yield from _descriptions(sentence, subjects)
    for formula in sentence.formulas.values():
        yield from _of_formula(formula)
    if everyone := subjects.everyone:
        is_more = not WORDS["random"].search(text) and len(everyone) == 1
        state.recent = list(dict.fromkeys([*state.recent[-2:] * is_more, *everyone]))


def _relations(text: str, subjects: Subjects, state: State) -> Iterator[Trait]:
    everyone = subjects.everyone
    if denial := WORDS["dependent"].search(text):
        ended = (key for key in state.living if key[1] in RELATIONS and (not everyone or key[0] in everyone))
        yield from (Trait(*key, holds=False) for key in ended)
        yield from (Trait(name, "correlated") for name in subjects.of(denial) if WORDS["correlated"].search(text))
    for trait in RELATIONS if not denial and not WORDS["qualified"].search(text) else ():
        if match := WORDS[trait].search(text):
            names = others = subjects.of(match)
            if WORDS["of"].match(text, match.end() + 1):
                others = subjects.after(match)
            elif len(names) < 2 and not any(name.endswith("_{}") for name in names):
                names = others = everyone if len(everyone) > 1 else [*subjects.recent[-2:], *everyone]
            yield from (Trait(name, trait, tuple(others)) for name in names if others)


def _descriptions(sentence: Sentence, subjects: Subjects) -> Iterator[Trait]:
    text = sentence.text
    if alike := WORDS["identical"].search(text):
        yield from (Trait(name, own) for name in subjects.of(alike) for own in ("identical", "random"))
    for key, trait, form in STATED:
        for match in WORDS[key].finditer(text):
            names = subjects.of(match)
            values = sentence.values(match.end()) if "{}" in form else [""]
            values = values * len(names) if len(values) == 1 else values
            for name, value in zip(names, values, strict=True) if len(values) == len(names) else ():
                yield from (Trait(name, trait, (form.format(value),)), Trait(name, "random"))
    for name, pattern in LAW_WORDS.items() if subjects.lists else ():
        if (word := pattern.search(text)) and (law := law_in_words(name, sentence, word.end())):
            yield from (own for subject in subjects.of(word) for own in _lawful(subject, *law, text))


def _of_formula(formula: Formula) -> Iterator[Trait]:
    """The size and the index of a sample, and `X \\perp Y`."""
    members, names = members_of(formula), [name for name, _ in names_in(formula)]
    if any(piece.is_sign((r"\perp",)) for side in formula.loose for piece in side.run) and len(names) == 2:
        if not any(piece.is_sign(("|", r"\mid")) for side in formula.loose for piece in side.run):
            yield Trait(names[0], "independent", (names[1],))
    if len(members) > 1 and has_dots(formula) and members[0].children == (tree.ONE,) and members[-1].children:
        below = members[-1].text.partition("_{")[2][:-1]
        yield from [Trait(names[0], "size", (below,))] * (below.isdigit() or not below[-1].isdigit())
    elif len(members) == 1 and names[0].endswith("_{}") and not has_dots(formula):
        yield Trait(names[0], "index", (members[0].children[0].text,))


def _laws(formula: Formula, sentence: Sentence, around: str) -> Iterator[Trait]:
    for link in (own for own in formula.links if own.sign == r"\sim"):
        names = [name for name, _ in names_in(Formula((link,)))]
        if law := law_in(link.right.run):
            yield from (own for name in names for own in _lawful(name, *law, around.partition("¶")[0] or around))
        # The words on a sign are not kept, but a whole sample is drawn from one law only independently.
        if has_dots(Formula((link,))) and not WORDS["dependent"].search(sentence.text):
            yield from (Trait(name, "independent", tuple(names)) for name in names)


def _lawful(name: str, law: Law, parameters: list[str], text: str) -> Iterator[Trait]:
    """The words around a law may say how it is parametrized. If they don't, the other way can excuse a step."""
    try:
        last = [read_detail(own) for own in parameters][-1]
    except UndecidedError:
        return
    if _is_another_law(law, last, text):
        yield from (Trait(name, "law", holds=False), Trait(name, "random"))
        return
    variants = variants_of(law, last)
    stated = [own for own in variants if own and WORDS["as " + own].search(text)]
    likeliest, rival, *_ = (*(stated if len(stated) == 1 else variants), "", "")
    yield Trait(name, "law", (law.name, likeliest, rival, *parameters))
    yield Trait(name, "random")


def _is_another_law(law: Law, last: Node, text: str) -> bool:
    """`U(1, 6)` may be a die, and `B(2, 3)` is a beta law."""
    is_die = law.name == "uniform" and WORDS["discrete"].search(text)
    is_beta = law.name == "binomial" and ((exact_value(last) or 0) > 1 or last.text in ("b", r"\beta"))
    return bool(is_die or is_beta or WORDS["altered"].search(text))
