"""The case that an equation is stated for, as in "for r < R", and which equations can therefore hold together."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product, takewhile
from typing import NamedTuple

from slipcheck.document.account import Account
from slipcheck.document.step import Sides, try_reading
from slipcheck.expr import tree
from slipcheck.expr.exact import exact_value
from slipcheck.expr.facts import Fact, relate
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import ORDERS
from slipcheck.languages import GRAMMAR, phrases
from slipcheck.lower.domains import approximately, contradicts
from slipcheck.parse.links import Link
from slipcheck.prose import cues
from slipcheck.prose.cues import CONDITIONAL_NOTE, Cue
from slipcheck.prose.sentences import NEAR
from slipcheck.read.members import membership
from slipcheck.read.readings import Lexicon
from slipcheck.sources.items import ItemKind

EVEN, ODD = (re.compile(rf"\b{phrases('traits')[f'integer {key}']}\b") for key in ("even", "odd"))
LAYOUT = re.compile(r"\\(?:begin|end|tag)\*?\{[^{}]*\}|&")
ONLY_IF = re.compile(rf"\W*{GRAMMAR['if']}\W*")
ENDS_IN_IF = re.compile(rf"\b{GRAMMAR['if']} *$")
WITHIN, BEYOND = (re.compile(GRAMMAR[key]) for key in ("within", "beyond"))
SIDE = re.compile(rf"[ ¶]*({WITHIN.pattern}|{BEYOND.pattern})\b")
LONGEST_WORDS = 80


class Proviso(NamedTuple):
    words: str
    conditions: tuple[Fact, ...]
    sentence: int  # its first item

    @property
    def points(self) -> tuple[Fact, ...]:
        return tuple(own for own in self.conditions if own.sign == "=")


Provided = tuple[Fact, Proviso]


def provisos_of(account: Account, index: int) -> dict[int, Proviso]:
    """By chain. What stands beside a chain comes before what the sentence says of the whole formula."""
    links, text = account.formulas[index].links, account.passage.items[index].text
    stated = [link for link in links if not _is_condition(link)]
    spoken, found = _spoken(account, index), dict[int, Proviso]()
    for link, after in zip(stated, [*stated[1:], None], strict=False):
        clause = list(takewhile(_is_condition, links[links.index(link) + 1 :])) if len(stated) < len(links) else []
        words = ""
        if clause or CONDITIONAL_NOTE.match(link.note):
            words = text[link.right.end : after.left.start if after and after.position == 0 else None]
        elif link.position == 0 and CONDITIONAL_NOTE.match(link.prose):
            words = link.prose
        beside = _proviso(account, index, LAYOUT.sub("", words), clause) if words else None
        if proviso := beside or found.get(link.chain, spoken):
            found[link.chain] = proviso
    return found


def _is_condition(link: Link) -> bool:
    is_announced = link.joint in ("note", "system") and bool(CONDITIONAL_NOTE.match(link.prose))
    return is_announced or (link.joint in ("note", "beside") and link.sign in ORDERS)


def _spoken(account: Account, index: int) -> Proviso | None:
    """The "for ..." just after a formula, or else the last one that leads up to it in its sentence."""
    prose, items = account.prose, account.passage.items
    (start, end), first = prose.sentence(index), prose.first_item(index)

    def clause(item: int) -> Proviso | None:
        is_stated = item in account.formulas and items[item].kind == ItemKind.INLINE and account.formulas[item].links
        return _proviso(account, index, items[item].text, account.formulas[item].links) if is_stated else None

    after = prose.offsets[index] + 1
    words, mark, _ = prose.text[after : min(end, after + LONGEST_WORDS)].partition("§")
    if mark and ONLY_IF.fullmatch(words):
        return clause(index + 1)
    if CONDITIONAL_NOTE.match(words):
        return _proviso(account, index, words, ())
    for item in reversed(range(max(first, index - NEAR), index)):
        lead = prose.text[max(start, prose.offsets[item] - LONGEST_WORDS) : prose.offsets[item]].rpartition("§")[2]
        # Straight after a formula, it speaks of that one.
        if ENDS_IN_IF.search(lead) and (item == first or not ONLY_IF.fullmatch(lead)):
            return clause(item)
    side = SIDE.match(prose.text, start)
    return Proviso(side[1], (), first) if side else None


def _proviso(account: Account, index: int, words: str, links: Sequence[Link]) -> Proviso:
    claims = (link for link in links if link.sign in ORDERS | {"=", r"\ne"} and not link.right.hedged)
    read = ((link.sign, try_reading((link.left, link.right), Lexicon())) for link in claims)
    conditions = tuple(relate(sign, sides, age=index) for sign, sides in read if sides)
    conditions += tuple(
        replace(bound, age=index) for link in links if link.sign == r"\in" for bound in membership(link)[1]
    )
    return Proviso(cues.plain(words).strip(" ,.;:¶"), conditions, account.prose.first_item(index))


def are_rivals(one: Provided, other: Provided) -> bool:
    """Whether two equations are stated for cases that exclude each other."""
    (first, own), (second, theirs) = one, other
    if own == theirs:
        return False
    is_same_quantity = first.left == second.left
    if is_same_quantity and own.sentence == theirs.sentence and not any(map(_is_universal, (own, theirs))):
        return not own.conditions or own.conditions != theirs.conditions
    if on_opposite_sides(own, theirs) or any(
        EVEN.search(a.words) and ODD.search(b.words) for a, b in ((own, theirs), (theirs, own))
    ):
        return True
    # What two values of a variable say of the constants beside it holds together, as in partial fractions.
    return any(
        _exclude(a, b) and ("=" not in (a.sign, b.sign) or is_same_quantity or a.left.free <= first.free & second.free)
        for a, b in product(own.conditions, theirs.conditions)
    )


def on_opposite_sides(one: Proviso, other: Proviso) -> bool:
    """As "inside the sphere" and "outside it" are."""
    return any(WITHIN.fullmatch(a.words) and BEYOND.fullmatch(b.words) for a, b in ((one, other), (other, one)))


def _is_universal(proviso: Proviso) -> bool:
    return not proviso.conditions and Cue.UNIVERSAL in cues.cues_in(proviso.words, "sentence")


def _exclude(one: Fact, other: Fact) -> bool:
    if one.sign in ORDERS and other.sign in ORDERS and _ascending(one) == _ascending(other)[::-1]:
        return True
    if one.left == other.left and {one.sign, other.sign} in ({"="}, {"=", r"\ne"}):
        return (one.right == other.right) != (one.sign == other.sign)
    return bool(contradicts([*_closure(one), *_closure(other)]))


def _ascending(bound: Fact) -> Sides:
    return (bound.left, bound.right)[:: 1 if bound.sign in ("<", r"\le") else -1]


def _closure(condition: Fact) -> Iterator[Fact]:
    """Formulas are matched at the edges of their ranges, so an edge belongs to the range."""
    if condition.sign == "=":
        yield from (Fact(sign, condition.left, condition.right) for sign in (r"\le", r"\ge"))
    elif condition.sign in ORDERS:
        yield relate(r"\le", _ascending(condition))


def is_called_outside(definition: Fact, proviso: Proviso, sides: Sides) -> bool:
    """As `f(3)` is after a formula for `f(x)` with "for x < 1", and `a_3` after one "for even n"."""
    parities = {parity for parity, pattern in enumerate((EVEN, ODD)) if pattern.search(proviso.words)}
    for values in _arguments_given(definition, sides):
        if any(_fails(condition, values) for condition in proviso.conditions):
            return True
        if len(values) == len(parities) == 1 and (value := exact_value(*values.values())) is not None:
            if value % 2 not in parities:
                return True
    return False


def _arguments_given(definition: Fact, sides: Sides) -> Iterator[dict[str, Node]]:
    """The values that a claim gives to a definition's variables. A sum or an integral gives them its two limits."""
    left = definition.left
    ranges = (part for part in tree.walk(*sides) if part.binds and part.kind != Kind.LIMIT)
    ends = (tree.substitute(own.children[0], {own.children[1].text: end}) for own in ranges for end in own.children[2:])
    for part in tree.walk(*sides, *ends) if definition.name else ():
        if left.kind == part.kind == Kind.CALL and part.children[0] == left.children[0]:
            yield {name.text: value for name, value in zip(left.children[1:], part.children[1:], strict=False)}
        elif left.kind == part.kind == Kind.SYMBOL and part.children and tree.base_name(part.text) == definition.family:
            yield {left.children[0].text: part.children[0]}


def _fails(condition: Fact, values: dict[str, Node]) -> bool:
    left, right = (approximately(tree.substitute(side, values)) for side in _ascending(condition))
    if left is None or right is None:
        return False
    # Formulas are matched at the edges of their ranges, so only a point that is left out by name is outside.
    return left > right if condition.sign in ORDERS else condition.sign == r"\ne" and left == right
