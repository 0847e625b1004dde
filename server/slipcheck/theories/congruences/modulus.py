"""Finding a link's modulus: at the end of a side, further on in its formula, or in the words around it."""

import re
from dataclasses import replace
from typing import NamedTuple

from slipcheck.document.account import Account
from slipcheck.parse.links import Link, Side
from slipcheck.parse.pieces import ROUND, SQUARE, Run, spell
from slipcheck.prose.cues import Cue
from slipcheck.read.reader import parse_text

CONGRUENT = r"\equiv"
MARK = re.compile(r"\\[bp]?mod|(?:\\operatorname\{)?m[oó]d(?:ulo|\.)?\}?")
SPOKEN = re.compile(r"\bm[oó]d(?:ulo)? ?(§|\d{1,18}\b)")


class Congruence(NamedTuple):
    left: Side  # without its modulus, as the right one is
    right: Side
    modulus: Side
    is_remainder: bool  # as in `17 \bmod 5 = 2`, where 7 would not do
    is_quoted: bool  # the words speak of a mistake. The step's own cue is set by any modulus


class Parted(NamedTuple):
    body: Run
    modulus: Run = ()
    is_operator: bool = False


def gather(account: Account, index: int, link: Link) -> Congruence | None:
    formula = account.formulas[index]
    if link.sign != CONGRUENT and not (link.sign == "=" and formula.modular):
        return None
    left, right = (_parted(side.run, link.sign) for side in (link.left, link.right))
    if left.modulus and right.modulus and spell(left.modulus) != spell(right.modulus):
        return None
    is_remainder = link.sign == "=" and left.is_operator and not right.modulus and not link.position
    modulus = right.modulus or (left.modulus if left.is_operator or link.sign == CONGRUENT else ())
    if link.sign == CONGRUENT and not modulus:
        modulus = _further_on(account, index, link) or _spoken(account, index)
    if not (modulus and left.body and right.body):
        return None
    sides = (replace(side, run=own.body) for side, own in ((link.left, left), (link.right, right)))
    return Congruence(
        next(sides), next(sides), Side(modulus, 0, 0), is_remainder, Cue.MISTAKE in account.prose.cues(index)
    )


def _parted(run: Run, sign: str) -> Parted:
    for at in range(len(run)):
        if modulus := _after_mark(run[at:]):
            return Parted(run[:at], modulus, run[at].text != r"\pmod")
    last = run[-1] if run else None
    if last and last.text == ROUND and (modulus := _after_mark(last.parts[0])):
        return Parted(run[:-1], modulus)
    # French books print the modulus in square brackets.
    if last and last.text == SQUARE and sign == CONGRUENT and len(last.parts[0]) == 1 and not last.scripts:
        is_number = last.parts[0][0].kind == "number"
        return Parted(run[:-1], last.parts[0]) if is_number and (last.spaced or not run[:-1]) else Parted(run)
    return Parted(run)


def _after_mark(run: Run) -> Run:
    """The word may be one piece, or three letters."""
    return next((run[size:] for size in (1, 3) if MARK.fullmatch(spell(run[:size]))), ())


def _further_on(account: Account, index: int, link: Link) -> Run:
    formula = account.formulas[index]
    sides = sorted((*formula.loose, *(own.right for own in formula.links)), key=lambda side: side.start)
    moduli = (_parted(side.run, CONGRUENT).modulus for side in sides if side.start > link.start)
    return next(filter(None, moduli), ())


def _spoken(account: Account, index: int) -> Run:
    prose = account.prose
    found = list(
        SPOKEN.finditer(prose.text, prose.offsets[index] - len(prose.introduction(index)), prose.sentence(index)[1])
    )
    if len(found) != 1:
        return ()
    if found[0][1] != "§":
        return parse_text(found[0][1])
    named = (own for at, own in account.formulas.items() if prose.offsets[at] == found[0].start(1))
    return next((own.loose[0].run for own in named if len(own.loose) == 1 and not own.links), ())
