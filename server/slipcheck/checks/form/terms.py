"""Terms told from pieces alone, and their outlines: what is left of one when its counters are taken out."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from slipcheck.expr import vocabulary as words
from slipcheck.parse.pieces import PARENTHESES, Piece, Run, spell, split

COUNTING = frozenset("ijklmnpqrKLMNT")
LINEAR_TERM = re.compile(r"([+-]?)(\d{0,4})([a-zA-Z]?)")
LINEAR = re.compile(r"-?(?:\d{1,4}[a-zA-Z]?|[a-zA-Z])(?:[+-](?:\d{1,4}[a-zA-Z]?|[a-zA-Z]))*")
SLOT = "#"
# A whole-number combination of letters. The constant is under the empty name.
Count = Counter[str]


class Fault(NamedTuple):
    kind: str  # the name of a remark
    run: Run  # the part at fault


class Term(NamedTuple):
    sign: str
    run: Run


class Slot(NamedTuple):
    value: Count
    run: Run
    is_script: bool


class Outline(NamedTuple):
    frame: tuple[str, ...]
    slots: tuple[Slot, ...]


def terms_in(run: Run) -> list[Term]:
    found: list[Term] = []
    sign, start = "+", 0
    for at, piece in enumerate(run):
        if piece.is_sign(words.ADDITIVE) and not (at and run[at - 1].is_sign(words.MULTIPLICATIVE)):
            found += [Term(sign, run[start:at])] * (at > start)
            sign, start = piece.text, at + 1
    return found + [Term(sign, run[start:])] * (start < len(run))


def is_dots(run: Run) -> bool:
    return bool(run) and all(piece.is_sign((r"\dots",)) for piece in run)


def outline_of(run: Run) -> Outline:
    parts = list(_outline(run, False))
    frame = tuple(SLOT if isinstance(part, Slot) else part for part in parts)
    return Outline(frame, tuple(part for part in parts if isinstance(part, Slot)))


def _outline(run: Run, is_script: bool) -> Iterator[str | Slot]:
    for piece in (own for own in run if not own.is_sign((r"\cdot",))):
        if not piece.scripts and (slot := _slot((piece,), is_script)):
            yield slot
            continue
        yield "(" if piece.text in PARENTHESES else piece.text
        for mark, inner in (*(("{", part) for part in piece.parts), *sorted(piece.scripts, key=lambda own: own[0])):
            yield mark
            for part in split(inner, ","):
                is_inside = is_script or mark != "{"
                yield from _row(part) if mark == "_" and _is_row(part) else _whole(part, is_inside)
            yield "}"


def _whole(run: Run, is_script: bool) -> Iterator[str | Slot]:
    slot = _slot(run, is_script)
    yield from [slot] if slot else _outline(run, is_script)


def _is_row(run: Run) -> bool:
    """The two indices of `a_{21}` or `a_{k1}`."""
    return len(text := spell(run)) == 2 and text.isalnum() and text.isascii()


def _row(run: Run) -> Iterator[Slot]:
    return (Slot(_count(letter), run, True) for letter in spell(run))


def _slot(run: Run, is_script: bool) -> Slot | None:
    if not all(map(_may_count, run)) or not LINEAR.fullmatch(text := spell(run)):
        return None
    count = _count(text)
    return Slot(count, run, is_script) if is_script or count.keys() <= COUNTING | {""} else None


def _may_count(piece: Piece) -> bool:
    return piece.kind in ("letter", "number", "sign") and not piece.scripts


def _count(text: str) -> Count:
    count = Count()
    for sign, digits, letter in LINEAR_TERM.findall(text):
        if digits or letter:
            count[letter] += int(sign + (digits or "1"))
    return count
