"""Finding the recurrence, and the first values, of the sequence that a link gives a formula for."""

import re
from typing import NamedTuple

from slipcheck.document.account import Account, Judged
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.facts import Fact, relate
from slipcheck.expr.tree import Kind, Node
from slipcheck.languages import WORD_END, WORD_START, phrases
from slipcheck.parse.links import Link
from slipcheck.parse.pieces import spell

GENERAL_TERM = re.compile(r"(\\?[a-zA-Z]+)(?:_\{[nkmtijN]\}|\([nkN]\)|\[[nk]\])")
WORDS = {key: re.compile(WORD_START + own + WORD_END) for key, own in phrases("sequences").items()}
FARTHEST_ITEM, FARTHEST_START = 30, 8


class Sequence(NamedTuple):
    name: str
    recurrence: Fact
    starts: tuple[Fact, ...]
    is_solved: bool  # the words say that the formula solves it


def index_of(node: Node, name: str) -> Node | None:
    """The `n - 1` of `a_{n-1}` or of `a(n-1)`."""
    if node.kind == Kind.SYMBOL and len(node.children) == 1 and tree.base_name(node.text) == name:
        return node.children[0]
    is_call = node.kind == Kind.CALL and not node.text and len(node.children) == 2 and node.children[0].text == name
    return node.children[1] if is_call else None


def indices_in(name: str, *sides: Node) -> list[Node]:
    return list(dict.fromkeys(filter(None, (index_of(part, name) for part in tree.walk(*sides)))))


def gather(account: Account, index: int, link: Link) -> Sequence | None:
    is_first = link.sign == "=" and not link.position and 0 < len(link.left.run) <= 2
    if not is_first or not (found := GENERAL_TERM.fullmatch(spell(link.left.run))):
        return None
    name, near = found[1], account.claims_before(index, FARTHEST_ITEM)
    stated = [(own, fact) for own in near if (fact := _equation(own, name))]
    rules = [fact for own, fact in stated if not own.step.is_later and _is_recurrence(fact, name)]
    if not rules:
        return None
    starts = [fact for _, fact in stated if (at := index_of(fact.left, name)) and not at.free]
    # Later recurrences may only unroll the one that came with the first values. One with values of its own starts anew.
    latest = next((fact for fact in starts if fact.left.children[-1] in (tree.ZERO, tree.ONE)), None)
    rule = min(rules, key=lambda fact: abs(fact.age - latest.age)) if latest else rules[0]
    opening = account.prose.first_item(rule.age) if rule != rules[-1] else rule.age - FARTHEST_START
    sentence = (
        account.prose.introduction(index) + account.prose.text[account.prose.offsets[index] :][:40].partition(".")[0]
    )
    if WORDS["partial"].search(sentence):
        return None
    # A later recurrence that we cannot tell from a new sequence leaves a failure in doubt.
    is_solved = bool(WORDS["solved"].search(sentence)) and rule == rules[0]
    return Sequence(name, rule, tuple(fact for fact in starts if fact.age >= opening), is_solved)


def _equation(judged: Judged, name: str) -> Fact | None:
    if not judged.sides or judged.step.link.sign not in words.EQUALS | words.DEFINES or judged.ignored:
        return None
    is_about = any(tree.base_name(own) == name for own in judged.sides[0].free)
    return relate("=", judged.sides, age=judged.item) if is_about and not judged.evidence.is_disputed else None


def _is_recurrence(fact: Fact, name: str) -> bool:
    indices = [own for own in indices_in(name, fact.left, fact.right) if own.free]
    return len(indices) > 1 and len({own.free for own in indices}) == 1 and len(indices[0].free) == 1
