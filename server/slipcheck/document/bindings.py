"""The names that an item binds and those that it mentions, told from its text alone.

This only finds the items that a passage may need from further back. A worker reads them, and decides what they say.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, TypeVar

from slipcheck.expr.symbols import ARRAY_KINDS
from slipcheck.prose.declaring import kinds_declared
from slipcheck.prose.quantities import describe_symbols
from slipcheck.prose.sentences import read_prose
from slipcheck.sources.items import Item, ItemKind

_LETTER = r"(?:\\[a-zA-Z]++|[^\W\d_])"
_SUBSCRIPT = r"(?:\s*_\s*(?:\{(?:[^{}]|\{[^{}]*\}){0,40}+\}|\\[a-zA-Z]+(?:\{[^{}]*\})?|\w))?"
_ACCENT = r"\\(?:hat|bar|tilde|vec|bm|mathbf|mathcal|boldsymbol)\s+"
PLAIN = re.compile(_LETTER + _SUBSCRIPT)
DECORATED = re.compile(rf"(?:\\[a-zA-Z]++\s*\{{\s*(?:\\[a-zA-Z]++|[a-zA-Z]++)\s*\}}|{_ACCENT}{_LETTER}){_SUBSCRIPT}")
_VARIABLES = r"(?P<variables>\s*(?:\\left)?\((?:[\s,;{}a-zA-Z]|\\[a-zA-Z]++){1,60}\))?"
BINDING = re.compile(
    rf"(?:^|\\\\|[,;]|\\q?quad\b)[\s&]*+(?P<name>{DECORATED.pattern}|{PLAIN.pattern}){_VARIABLES}[\s&]*+"
    r"(?::?=|\\(?:equiv|coloneqq|triangleq|defeq)\b)(?=(?P<value>(?:(?!\\\\|\\q?quad)[^=]){0,40}))"
)
FRAMING = re.compile(r"\\(?:begin|end|label|tag)\s*\{[^{}]*\}|\$|(?<!\\)\\[\[\]()]|(?<!\\)%[^\r\n]*|\\displaystyle")
RELATION = re.compile(r"[=<>≤≥≈]|\\(?:[lg]e|approx|simeq|equiv)")
FAMILY = re.compile(r"_[ijkmn]$")
ARRAY = "array "  # before a name, for the key under which its kind is kept
# Likewise for what the running text last said of its dimension, and for its entry in a list of symbols.
DESCRIBED, LISTED = "described ", "listed "
LONGEST_DECLARED = 60
Bound = TypeVar("Bound")


class Binding(NamedTuple):
    item: Item
    traits: tuple[str, ...] = ()  # if the words around the item declare an array
    is_function: bool = False


def bind(tables: list[dict[str, Bound | None]], key: str, bound: Bound | None, is_function: bool) -> None:
    """What the running text defines outlasts its section. A bare small letter does not: it is reused too freely."""
    tables[-1][key] = bound
    if len(tables) == 2:
        tables[0][key] = bound if is_function or not (len(key) == 1 and key.islower()) else None


def key_of(name: str) -> str:
    """`a_n = 1/n` binds every member of the family `a_`."""
    return FAMILY.sub("_", re.sub(r"[\s{}]", "", name))


@lru_cache(maxsize=16384)
def mentioned_in(formula: str) -> tuple[str, ...]:
    text = FRAMING.sub(" ", formula)
    keys = dict.fromkeys(map(key_of, dict.fromkeys(DECORATED.findall(text) + PLAIN.findall(text))))
    return (*keys, *dict.fromkeys(key.partition("_")[0] + "_" for key in keys if "_" in key))


def is_claim(item: Item) -> bool:
    return item.is_formula and bool(RELATION.search(item.text))


@lru_cache(maxsize=16384)
def defined_in(formula: str) -> tuple[tuple[str, bool, bool], ...]:
    """Each name on the left of an equation, whether it has variables, and whether it is given more than a number."""
    found = BINDING.finditer(FRAMING.sub(" ", formula))
    return tuple((key_of(own["name"]), bool(own["variables"]), any(map(str.isalpha, own["value"]))) for own in found)


def _described(items: tuple[Item, ...]) -> dict[int, list[tuple[str, Binding | None]]]:
    """The traits of each are the symbol as typed, its unit, and the words that name its quantity."""
    found: dict[int, list[tuple[str, Binding | None]]] = {}
    for own in describe_symbols(items, with_equations=False):
        if own.symbol and (own.unit or own.is_explained) and not own.is_valued:
            key = (LISTED if own.is_listed and own.unit else DESCRIBED) + key_of(own.symbol.partition("(")[0])
            binding = Binding(items[own.item]._replace(prose=""), (own.symbol, own.unit, own.words), is_function=True)
            found.setdefault(own.item, []).append((key, binding))
    return found


def find_bindings(items: tuple[Item, ...], following: str = "") -> Iterator[list[tuple[str, Binding | None]]]:
    """For each item, the keys that it binds. None ends a key's earlier binding, and gives nothing to recall."""
    prose = read_prose(items)
    kinds = kinds_declared(prose)
    described = _described((*items, Item(ItemKind.BOUNDARY, "end", following)))
    for index, item in enumerate(items):
        found = described.get(index, [])
        if item.kind == ItemKind.INLINE and len(item.text) < LONGEST_DECLARED:
            traits = kinds.get(prose.offsets[index], frozenset())
            is_renamed = prose.renames(index)
            names = (
                mentioned_in(re.split(r"[=(]|\\in\b", FRAMING.sub("", item.text))[0]) if traits or is_renamed else ()
            )
            array = Binding(item, tuple(sorted(traits))) if traits & ARRAY_KINDS else None
            found += [(name, None) for name in names if is_renamed]
            found += [(ARRAY + name, array) for name in names if array or is_renamed or "variable" in traits]
        for name, is_function, is_formula in defined_in(item.text) if item.is_formula else ():
            found += [(name, Binding(item, (), is_function))] + [(ARRAY + name, None)] * (not is_formula)
        yield found
