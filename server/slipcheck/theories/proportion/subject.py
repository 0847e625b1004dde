"""The variables in which a constant is constant: from the words around a chain, or from the function at its head."""

import re
from itertools import pairwise
from typing import NamedTuple

from slipcheck.document.account import Account
from slipcheck.expr.vocabulary import PROPORTIONAL
from slipcheck.languages import GRAMMAR, phrases
from slipcheck.parse.links import Link
from slipcheck.parse.pieces import ROUND, Run, descend, letters_in, spell, split
from slipcheck.read.members import read_quietly
from slipcheck.read.readings import Lexicon

CONSTANT_WORD = r"(?:[CcKk]onst(?:ante?)?|[Cc](?:ste?|te))\.?"
LAST_TERM = re.compile(rf"(?:{CONSTANT_WORD}|[CcK])'*(?:_\{{\w\}})?")
NAMING = re.compile(rf"(?:{phrases('proportion')['variable']}) (§(?:(?:, ?|,? (?:{GRAMMAR['and']}|or) )§)*)")
NEAR = 8


class Subject(NamedTuple):
    named: frozenset[str]  # by the words around it
    arguments: frozenset[str]  # of the function at the head of the chain
    given: frozenset[str]  # its arguments after a bar or a semicolon
    is_logarithm: bool


def _names(run: Run) -> frozenset[str]:
    return frozenset[str]().union(*(node.free for part in split(run, ",") if (node := read_quietly(part))))


def _has_constant(run: Run) -> bool:
    terms = split(run, "+") if len(run) > 2 else []
    return len(terms) > 1 and any(len(term) < 9 and LAST_TERM.fullmatch(spell(term)) for term in (terms[0], terms[-1]))


def gather(account: Account, index: int, link: Link) -> Subject | None:
    if link.sign != PROPORTIONAL and not (_has_constant(link.right.run) or _has_constant(link.left.run)):
        return None
    prose, links = account.prose, account.formulas[index].links
    start = prose.sentence(max(prose.first_item(index) - 1, 0))[0]
    start = max(start, prose.text.rfind("¶", 0, prose.offsets[index] - len(prose.introduction(index))) + 1)
    # The last mention before the formula counts, unless its own sentence goes on to make one.
    matches = list(NAMING.finditer(prose.text, start, prose.sentence(index)[1]))
    places = range(*matches[-1].span(1)) if matches else range(0)
    near = (at for at in range(index - NEAR, index + NEAR) if at in account.formulas and prose.offsets[at] in places)
    named = frozenset[str]().union(*(_names(side.run) for at in near for side in account.formulas[at].loose))
    head = next((own.left.run for own in links if own.chain == link.chain and not own.position), ())
    calls = (
        pair for run in descend(head) for pair in pairwise(run) if pair[0].kind != "sign" and pair[1].text == ROUND
    )
    brackets = [bracket.parts[0] for name, bracket in calls if name.kind != "name" or len(name.text) == 1]
    before, *after = split(brackets[0], ("|", r"\mid", ";")) if len(brackets) == 1 else [()]
    is_likelihood = 0 < len(head) <= 2 and head[0].text in (r"\ell", "l") and len(head) == 1 + len(brackets)
    is_logarithm = is_likelihood or any(piece.text in ("log", "ln") for piece in head)
    return Subject(named, _names(before), frozenset[str]().union(*map(_names, after)), is_logarithm)


def makes_claim(link: Link, lexicon: Lexicon) -> bool | None:
    """`F \\propto 1/r^2` states a law. Only between two formulas, or two densities, is there something to check."""
    if link.sign != PROPORTIONAL or letters_in(link.left.run).isdisjoint(letters_in(link.right.run)):
        return None
    left, right = link.left.run, link.right.run
    applied = [head.text for head, after in pairwise(right) if after.text == ROUND and head.kind == "letter"]
    is_name = len(left) == 1 and left[0].kind == "letter"
    is_call = left[-1].text == ROUND and [piece.kind for piece in left[:-1]] in (["letter"], ["name", "letter"])
    return not is_name and (not is_call or link.position > 0 or applied.count(left[-2].text) > 0)
