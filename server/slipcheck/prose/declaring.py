"""The phrases that declare a symbol's kind: "for integer $n$", "let $A$ be a matrix". No formula is read here."""

import re
from functools import lru_cache
from typing import NamedTuple

from slipcheck.expr.symbols import SIGNS
from slipcheck.languages import GRAMMAR, phrases
from slipcheck.prose.sentences import Prose

WORDS = {words: traits.split() for traits, words in phrases("traits").items()}
_WORD = "|".join(WORDS)
_LIST = rf"§(?:(?:, ?|,? {GRAMMAR['and']} )§){{0,60}}"
_PHRASE = rf"(?:(?:{_WORD}|{GRAMMAR['fillers']}),? ){{0,12}}(?:{_WORD})(?: fields?| tensors?)?(?![a-zäöü-])"
BEFORE = re.compile(rf"(?<![a-z-])(?P<words>{_PHRASE}) (?P<symbols>{_LIST})")
# "For every real return $r$": any noun can stand between the kind of number and the symbol.
_NOUN = r"(?!part|axis|line|side|root|(?:and|or|for|if|when|since|in|on|of|so) )[a-z]{3,}"
QUALIFIED = re.compile(
    rf"(?<![a-z-])(?P<words>real|complex|integer|positive|negative)(?:-valued)? {_NOUN} (?P<symbols>{_LIST})"
)
VARYING = re.compile(r"(?P<symbols>§)(?: of the [a-z]+)? (?P<words>depends on|(?:changes|varies) (?:with|in|over))")
CHANGING = re.compile(rf"(?<![a-z-])(?P<words>{GRAMMAR['changing']}) (?:[a-z]+ ){{0,2}}(?P<symbols>§)")
FIELD_BEFORE = re.compile(rf"(?<![a-z-])(?P<words>{GRAMMAR['field']}) (?P<symbols>§)")
FIELD_AFTER = re.compile(rf"(?P<symbols>§) {GRAMMAR['is']} (?:[a-z]+ ){{0,3}}(?P<words>{GRAMMAR['field']})")
SOME = re.compile(rf"(?<![a-z-])(?P<words>{GRAMMAR['some']}) (?P<symbols>§)")
ANY = re.compile(rf"for (?P<words>all|every|any) (?P<symbols>{_LIST})")
AFTER = re.compile(rf"(?P<symbols>{_LIST}),? (?:(?:below|above|here) )?{GRAMMAR['is']} (?P<words>{_PHRASE})")
WEAKENED = re.compile(rf"\b{GRAMMAR['weakening']} $")
# The words of any other pattern name the traits.
IMPLIED = {
    ANY: "any",
    VARYING: "varying",
    CHANGING: "changing",
    FIELD_BEFORE: "field",
    FIELD_AFTER: "field",
    SOME: "point",
}
KINDS = frozenset({"function", "matrix", "vector", "operator"})


class Declaration(NamedTuple):
    """The spans are those of the symbols and of the words, in the prose."""

    symbols: range
    words: range
    traits: frozenset[str]


def find_declarations(prose: Prose) -> list[Declaration]:
    found, at = [], 0
    for paragraph in prose.text.split("¶"):
        for symbols, words, traits in _in_paragraph(paragraph) if "§" in paragraph else ():
            found.append(Declaration(_moved(symbols, at), _moved(words, at), traits))
        at += len(paragraph) + 1
    return found


def kinds_declared(prose: Prose) -> dict[int, frozenset[str]]:
    """By the offset of each formula that is declared."""
    kinds: dict[int, frozenset[str]] = {}
    for symbols, _, traits in find_declarations(prose):
        kinds |= {at: traits.union(kinds.get(at, ())) for at in symbols if prose.text[at] == "§"}
    return kinds


def kinds_before(words: str) -> frozenset[str]:
    """What some words declare of a symbol that comes straight after them."""
    return frozenset().union(*(own.traits for own in _in_paragraph(f"{words.strip()} §")))


def _moved(span: range, by: int) -> range:
    return range(span.start + by, span.stop + by)


@lru_cache(maxsize=4096)
def _in_paragraph(text: str) -> tuple[Declaration, ...]:
    found = []
    for pattern in (BEFORE, AFTER, QUALIFIED, *IMPLIED):
        for match in pattern.finditer(text):
            traits = {IMPLIED[pattern]} if pattern in IMPLIED else _traits(match["words"])
            if WEAKENED.search(text, max(match.start("words") - 20, 0), match.start("words")):
                traits &= KINDS
            if not (traits & {"vector", "matrix"} and text.startswith((" space", " element", " entr"), match.end())):
                found.append(Declaration(range(*match.span("symbols")), range(*match.span("words")), frozenset(traits)))
    return tuple(found)


def _traits(phrase: str) -> set[str]:
    found: set[str] = set()
    for word in re.finditer(rf"(?<![a-z-])(?:{_WORD})(?![a-z])", phrase):
        found.update(next(traits for pattern, traits in WORDS.items() if re.fullmatch(pattern, word[0])))
    if found & KINDS:
        found -= {"integer", "even", "odd", "variable", "real", *SIGNS}
    if "positive" in found:
        found.discard("real")
    return found
