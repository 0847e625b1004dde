"""What the text around an approximation says of its limit."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from slipcheck.document.account import Account
from slipcheck.document.step import try_reading
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.facts import Fact, relate
from slipcheck.expr.tree import Kind, Node
from slipcheck.languages import WORD_END, WORD_START, phrases
from slipcheck.parse.links import Formula, Link, Side, read_formula
from slipcheck.parse.pieces import spell
from slipcheck.prose.cues import Cue, plain
from slipcheck.read.members import read_quietly
from slipcheck.read.readings import Lexicon
from slipcheck.sources.items import ItemKind

SIMILAR = r"\sim"
SIGNS = words.APPROXIMATES | {SIMILAR}
SUPPOSING = frozenset({Cue.PASSING, Cue.PREMISE})
COUNTS = frozenset("nN")
# In characters of prose: how far back a limit still counts, and how far it can be the ground for an alarm.
REACH, FIRM_REACH, LONGEST_PHRASE = 900, 300, 90
FARTHEST_ITEM, MOST_LIMITS = 30, 3

PHRASES = phrases("limits")
ORDERS = ("first_order", "second_order", "third_order", "fourth_order")
# With one of these, even an equals sign is approximate.
ANNOUNCERS = ("truncation", *ORDERS)
HINTS = ("small", "large", "expansion", *ANNOUNCERS)
ANYWHERE = {
    key: re.compile(WORD_START + PHRASES[key] + WORD_END) for key in (*HINTS, "rough", "turn", "parting", "validity")
}
BEFORE = {
    key: re.compile(rf"{WORD_START}{PHRASES[key]}[ ,-]*(?:§(?:, ?| {PHRASES['parting']} ))*$")
    for key in ("small_before", "large_before", "variable_before", "near")
}
AFTER = {
    key: re.compile(rf"§(?:(?:, ?| {PHRASES['parting']} )§)* {PHRASES[key]}{WORD_END}")
    for key in ("small_after", "large_after")
}
BETWEEN = {key: re.compile(rf"§ (?:\w+ )?{PHRASES[key]} §") for key in ("smaller_than", "larger_than", "near")}
USUAL_LETTERS = {"temperature": ("T",), "time": ("t",), "frequency": (r"\omega", r"\nu"), "distance": ("r",)}
NOUNS = "|".join(f"(?P<{noun}>{PHRASES[noun]})" for noun in USUAL_LETTERS)
BY_NOUN = re.compile(f"{WORD_START}(?:(?P<low>{PHRASES['low']})|{PHRASES['high']})[ -](?:{NOUNS}){WORD_END}")
ANNOUNCING = re.compile(
    WORD_START + f"(?:{'|'.join(PHRASES[key] for key in ('small', 'large', *ANNOUNCERS))}|order in)"
)
ON_THE_SIGN = re.compile(r"\\(?:underset|overset|stackrel)\s*\{((?:[^{}]|\{[^{}]*\})*)\}\s*+\{?\s*+\\(?:sim|approx)")


class Regime(NamedTuple):
    smalls: tuple[Node, ...]  # the quantities that tend to zero, the nearest mention first
    firm: tuple[Node, ...]  # those of them that were mentioned just before
    hints: frozenset[str]  # the keys of `words.toml` that its sentence matches
    original: Fact | None  # the exact formula for its left side, which an earlier approximation may have replaced

    @property
    def order(self) -> int:
        return next((order for order, key in enumerate(ORDERS, 1) if key in self.hints), 0)


def gather(account: Account, index: int, link: Link) -> Regime | None:
    is_plain = link.sign == "="
    if link.sign not in SIGNS and not (is_plain and _is_announced(account, index, link)):
        return None
    prose, at = account.prose, account.prose.offsets[index]
    start, end = prose.sentence(index)
    notes = plain(link.prose + link.note)
    sentence = f"{prose.introduction(index)} {notes} {prose.text[at:end].split('§')[1]}"
    hints = {key for key in HINTS if ANYWHERE[key].search(sentence)}
    hints |= {"rough"} if ANYWHERE["rough"].search(prose.text[max(at - FIRM_REACH, 0) : end] + notes) else set()
    mentions = [(0, small) for small in (*_in_formula(account, index, link), *_trailing(account, index))]
    mentions += _earlier(account, index, at - len(prose.introduction(index)) if is_plain else at - REACH, start)
    if not is_plain:
        named = [] if any(distance == 0 for distance, _ in mentions) else _by_noun(sentence)
        mentions = [*((0, small) for small in named), *mentions]
        mentions += [(FIRM_REACH, small) for small in _afterwards(account, index)]
    kept: dict[Node, int] = {}
    for distance, small in mentions:
        # A nearer mention of the same symbols replaces one from another sentence.
        if not any(small.free == own.free or (distance and small.free <= own.free) for own in kept):
            kept[small] = distance
    smalls = tuple(kept)[:MOST_LIMITS]
    if is_plain and not smalls and hints.isdisjoint(ANNOUNCERS):
        return None
    firm = tuple(small for small in smalls if kept[small] <= FIRM_REACH)
    return Regime(smalls, firm, frozenset(hints), _original(account, index, link))


def _is_announced(account: Account, index: int, link: Link) -> bool:
    """Whoever types `\\approx` in a formula means its equals signs exactly."""
    prose = account.prose
    near = (account.formulas[at] for at in prose.neighbours(index) if at in account.formulas)
    is_compared = any(own.sign in (r"\ll", r"\gg") for formula in near for own in formula.links)
    start, end = prose.sentence(index)
    start = max(start, prose.offsets[index] - FIRM_REACH)
    if not is_compared and not ANNOUNCING.search(prose.text[start : min(end, start + REACH)] + link.note):
        return False
    return not any(own.sign in SIGNS for own in account.formulas[index].links)


def _in_formula(account: Account, index: int, link: Link) -> Iterator[Node]:
    """On the sign itself, or beside it. Each row may have a limit of its own."""
    item, formula = account.passage.items[index], account.formulas[index]
    for found in ON_THE_SIGN.finditer(item.text):
        if found.start() <= link.start <= found.end():
            yield from _in_links(read_formula(item._replace(text=found[1], prose="")).links)
    later = [own for own in formula.links if own.start > link.start and own.chain != link.chain]
    beside = _in_links(tuple(takewhile(lambda own: own.sign not in SIGNS, later)))
    everywhere = _in_links(tuple(own for own in formula.links if own.chain != link.chain))
    yield from beside or (everywhere if len(everywhere) == 1 else ())
    named = [side for side in formula.loose if side.start > link.start][:1]
    if named and link.note and (quantity := _read(named[0])):
        note = plain(link.note)
        yield from _described(quantity, note + "§" + note.rstrip(), len(note))


def _trailing(account: Account, index: int) -> Iterator[Node]:
    prose = account.prose
    for later in (at for at in prose.neighbours(index) if at > index and at in account.formulas):
        is_parted = ANYWHERE["parting"].search(prose.text[prose.offsets[index] : prose.offsets[later]].split("§")[1])
        found = _mentioned(account, later)
        if is_parted or (not found and any(own.sign in SIGNS for own in account.formulas[later].links)):
            return
        yield from found


def _by_noun(sentence: str) -> list[Node]:
    """A phrase such as "at low temperature" speaks of `T`, if the formula has one."""
    found = [own.groupdict() for own in BY_NOUN.finditer(sentence)][-1:]
    symbols = [
        tree.symbol(name) for own in found for noun in USUAL_LETTERS if own[noun] for name in USUAL_LETTERS[noun]
    ]
    return [own if found[0]["low"] else tree.divide(tree.ONE, own) for own in symbols]


def _afterwards(account: Account, index: int) -> list[Node]:
    """As in a next sentence that starts "This holds for"."""
    prose, later = account.prose, index + 1
    end = prose.sentence(index)[1]
    is_next = later in account.formulas and prose.sentence(later)[0] == end
    return (
        _mentioned(account, later)
        if is_next and ANYWHERE["validity"].match(prose.text[end:].lstrip()[:LONGEST_PHRASE])
        else []
    )


def _earlier(account: Account, index: int, reach: int, start: int) -> Iterator[tuple[int, Node]]:
    """Each with the length of the text from there to the `start` of the approximation's sentence."""
    prose = account.prose
    first = max(index - FARTHEST_ITEM, account.passage.distant, *account.resets[-1:])
    for before in (at for at in range(index - 1, first - 1, -1) if at in account.formulas):
        offset = prose.offsets[before]
        if offset < reach or ANYWHERE["turn"].search(prose.text, prose.sentence(before)[1], prose.offsets[index]):
            return
        yield from ((max(start - offset, 0), small) for small in _mentioned(account, before))


def _mentioned(account: Account, index: int) -> list[Node]:
    """The limits that a formula states, alone or with the words around it."""
    formula, text, at = account.formulas[index], account.prose.text, account.prose.offsets[index]
    if found := _in_links(formula.links):
        return found
    if not (quantity := _subject(formula)):
        return []
    is_near = BEFORE["near"].search(text, max(at - LONGEST_PHRASE, 0), at)
    first = formula.links[0] if formula.links else None
    if first and quantity.kind == Kind.SYMBOL and (centre := _read(first.right)) and len(formula.links) == 1:
        is_close = first.sign in words.APPROXIMATES and (centre.kind == Kind.SYMBOL or centre in (tree.ZERO, tree.ONE))
        if (is_close and not SUPPOSING.isdisjoint(account.prose.cues(index))) or (is_near and first.sign == "="):
            return [tree.subtract(quantity, centre)]
    key = next((key for key, pattern in BETWEEN.items() if pattern.match(text, at)), "")
    if key and index + 1 in account.formulas and (other := _subject(account.formulas[index + 1], closed=True)):
        if key == "near":
            return [tree.subtract(quantity, other)]
        return [tree.divide(quantity, other) if key == "smaller_than" else tree.divide(other, quantity)]
    # In "for small §, §", the second formula is the result, and no further small quantity.
    is_result = first and (first.sign in SIGNS or account.passage.items[index].kind == ItemKind.DISPLAY)
    return [] if is_result and text[:at].rstrip(" ,").endswith("§") else list(_described(quantity, text, at))


def _described(quantity: Node, text: str, at: int) -> Iterator[Node]:
    keys = {key for key, pattern in BEFORE.items() if pattern.search(text, max(at - LONGEST_PHRASE, 0), at)}
    keys |= {key for key, pattern in AFTER.items() if pattern.match(text, at)}
    if keys & {"large_before", "large_after"} or ("variable_before" in keys and quantity.text in COUNTS):
        yield tree.divide(tree.ONE, quantity)
    elif keys - {"near"}:
        yield quantity


def _subject(formula: Formula, closed: bool = False) -> Node | None:
    """What a short formula is about: the `x` of `x`, of `x = a/r` and of `x > 0`."""
    sides = [link.left for link in formula.links] or list(formula.loose)
    found = _read(sides[0]) if len(sides) == 1 else None
    return found if found and (found.free or closed) else None


def _read(side: Side) -> Node | None:
    return read_quietly(side.run)


def _in_links(links: tuple[Link, ...]) -> list[Node]:
    found: list[Node] = []
    for at, link in enumerate(links):
        sign, right = link.sign, link.right
        if sign in "<>" and not right.run and at + 1 < len(links) and links[at + 1].sign == sign:
            sign, right = r"\ll" if sign == "<" else r"\gg", links[at + 1].right
        for left in filter(None, map(_read, (*link.others, link.left) if sign in (r"\ll", r"\gg", r"\to") else ())):
            if sign == r"\to":
                found += _tending(left, right)
            elif other := _read(right):
                found.append(tree.divide(left, other) if sign == r"\ll" else tree.divide(other, left))
    return [small for small in found if small.free]


def _tending(quantity: Node, target: Side) -> list[Node]:
    run = target.run
    side = spell(run[-1].script("^")) if run else ""
    point = read_quietly((*run[:-1], run[-1].without("^")) if side in ("+", "-") else run)
    if point is None or point.free & quantity.free:
        return []
    if tree.unsigned(point) == tree.INFINITY:
        return [tree.divide(tree.ONE, quantity if point == tree.INFINITY else tree.negate(quantity))]
    return [tree.subtract(point, quantity) if side == "-" else tree.subtract(quantity, point)]


def _original(account: Account, index: int, link: Link) -> Fact | None:
    if link.position or try_reading((link.left,), Lexicon()) is None:
        return None
    name = spell(link.left.run)
    for judged in account.claims_before(index, FARTHEST_ITEM):
        step, sides, regime = judged.step, judged.sides, judged.step.lexicon.gathered_as(Regime)
        if step.is_later or step.link.sign not in words.EQUALS | words.DEFINES or spell(step.link.left.run) != name:
            continue
        if judged.evidence.is_approximate or (Cue.APPROXIMATION in step.cues and regime is not None):
            continue
        is_sound = sides and sides[1].free and not (judged.evidence.is_disputed or step.link.right.hedged)
        return relate("=", sides, age=judged.item) if sides and is_sound and not judged.ignored else None
    return None
