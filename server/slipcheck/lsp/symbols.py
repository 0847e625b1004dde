"""The symbol at a place, and where the document defines or introduces it. This is told from the text, at once."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from slipcheck.document.bindings import BINDING, DECORATED, FRAMING, PLAIN, key_of
from slipcheck.document.places import PlacedPassage
from slipcheck.expr.vocabulary import LETTERS
from slipcheck.lsp.projects import Project
from slipcheck.results import Verdict
from slipcheck.sources.items import Item, ItemKind, Located

ACCENT = re.compile(r"\\(?:(?:wide)?(?:hat|tilde)|bar|overline|vec|bm|boldsymbol|math[a-z]+)(?![a-zA-Z])")
WORDS = re.compile(r"\\(?:text[a-z]*|mbox|intertext|operatorname\*?|eqref|ref)\s*\{[^{}]*\}|\\mathrm\s*\{[^{}]{2,}\}")
FIRST_TOKEN = re.compile(r"\\[a-zA-Z]+|.")
LET = re.compile(r"\Alet\b")
# What may follow a symbol in a formula that only names it: `$k$`, `$f(x)$`, `$n \ge 1$`, `$m = 2$`, `$a, b$`.
NAMED = re.compile(r"\s*(?:\([^()]*\)\s*)?(?:[,.;:<>=≤≥∈]|\\(?:in|[lg]eq?|colon)\b|\Z)")
LONGEST_NAMING, WORDS_AROUND = 40, 50


class Origin(NamedTuple):
    place: Located
    start: int  # of the symbol, in the item
    end: int
    is_defined: bool  # by an equation, and not by the words around it


class Symbol(NamedTuple):
    text: str
    origin: Origin | None


def symbol_at(project: Project, path: Path, offset: int) -> Symbol | None:
    if (formula := project.formula_at(path, offset)) is None:
        return None
    unit, index, place = formula
    found = next((own for own in _symbols(place.item) if own.start() <= offset - place.start < own.end()), None)
    if found is None:
        return None
    key = key_of(found[0])
    # `a_n = 1/n` defines `a_{n+1}` too.
    keys = dict.fromkeys((key, key.partition("_")[0] + "_" if "_" in key else key))
    row, first = index - unit.task.placed.passage.lead_in, FIRST_TOKEN.findall(found[0])[0]
    origins = (_origin(project, unit.task.placed, row, offset - place.start, own, first) for own in keys)
    return Symbol(found[0], next(filter(None, origins), None))


def _masked(item: Item) -> str:
    """Its mathematics, with blanks in place of delimiters, labels, comments and words."""
    text = LET.sub("   ", item.text) if item.kind == ItemKind.DIRECTIVE else item.text
    for pattern in (FRAMING, WORDS):
        text = pattern.sub(lambda found: " " * len(found[0]), text)
    return text


def _symbols(item: Item) -> Iterator[re.Match[str]]:
    text, at, macros = _masked(item), 0, {macro.name for macro in item.macros}
    while found := PLAIN.search(text, at):
        is_accent = ACCENT.match(found[0]) or found[0] in macros
        token, decorated = FIRST_TOKEN.findall(found[0])[0], is_accent and DECORATED.match(text, found.start())
        if decorated or len(token) == 1 or token in LETTERS or token in macros:
            yield (found := decorated or found)
            at = found.end()
        else:
            at = found.start() + len(token)


def _origin(project: Project, placed: PlacedPassage, row: int, offset: int, key: str, token: str) -> Origin | None:
    """In the nearest section that has either: the last definition before the place, or else the first naming."""
    for distance, section in enumerate(_sections(placed)):
        # As in the checks, a bare small letter is reused too freely to outlast its section, unless as a function.
        must_be_function = distance > 0 and len(key) == 1 and key.islower()
        near = [
            (own, at)
            for own in section
            for at, item in enumerate(own.block.items)
            if token in item.text and (item.is_formula or LET.match(item.text))
        ]
        for own, at in reversed([pair for pair in near if (pair[0].number, pair[1]) <= (placed.number, row)]):
            limit = offset if (own.number, at) == (placed.number, row) else len(own.block.items[at].text)
            if found := _definition(project, own, at, key, limit, must_be_function):
                return found
        if not must_be_function and (found := next(filter(None, (_naming(own, at, key) for own, at in near)), None)):
            return found
    return None


def _sections(placed: PlacedPassage) -> Iterator[list[PlacedPassage]]:
    """The passages of each, from that of the place back to the first."""
    index, section = placed.document, list[PlacedPassage]()
    for number in range(placed.number, -1, -1):
        section.insert(0, PlacedPassage(index.entries[number].passage, index, number))
        if number == 0 or section[0].block.items[0].text == "section":
            yield section
            section = []


def _definition(
    project: Project, placed: PlacedPassage, row: int, key: str, limit: int, must_be_function: bool
) -> Origin | None:
    """An equation that was checked follows from others, and the `x = 0` of running text is only a place."""
    item = placed.block.items[row]
    for found in reversed(list(BINDING.finditer(_masked(item)))):
        is_formula = item.kind != ItemKind.INLINE or found["value"].strip(" .,;") not in ("0", "1")
        if key_of(found["name"]) != key or found.start("name") > limit or not is_formula:
            continue
        if must_be_function and not found["variables"]:
            continue
        place = placed.place(placed.passage.lead_in + row)
        assert place is not None
        start, end = place.start + found.start("name"), place.start + found.end()
        own = (spot for spot in project.spots(place.source.path, start, end) if start <= spot.sign < end)
        if not any(spot.verdict == Verdict.VERIFIED for spot in own):
            return Origin(place, *found.span("name"), is_defined=True)
    return None


def _naming(placed: PlacedPassage, row: int, key: str) -> Origin | None:
    item = placed.block.items[row]
    if item.kind != ItemKind.INLINE or len(item.text) > LONGEST_NAMING:
        return None
    for found in _symbols(item):
        is_first = found.string[: found.start()].strip()[-1:] in ("", ",") and "(" not in found.string[: found.start()]
        if key_of(found[0]) == key and is_first and NAMED.match(found.string, found.end()):
            place = placed.place(placed.passage.lead_in + row)
            return place and Origin(place, *found.span(), is_defined=False)
    return None


def formula_words(text: str) -> str:
    """Its first row, without delimiters and alignment."""
    return re.split(r"\\\\", FRAMING.sub(" ", text))[0].replace("&", "").strip().rstrip(" .,;")


def words_around(place: Located) -> str:
    """An inline formula, between backticks, with the whole words of its clause on each side."""
    text, end = place.source.text, place.start + len(place.item.text)
    before = re.split(r"[.;:%}>]\s|\n\s*\n", place.item.prose)[-1]
    before = before if len(before) <= WORDS_AROUND else before[-WORDS_AROUND:].partition(" ")[2]
    after = re.split(r"[.,;:%$\\<]|\n\s*\n", text[end : end + WORDS_AROUND])[0]
    after = after if len(after) < WORDS_AROUND else after.rpartition(" ")[0]
    return f"{before.replace('`', '')}`{formula_words(place.item.text)}`{after.replace('`', '')}".strip(" ,\r\n")
