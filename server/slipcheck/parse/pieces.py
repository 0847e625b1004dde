"""What the grammar yields: runs of pieces, nested but not yet given a meaning."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from slipcheck.expr.vocabulary import ADDITIVE


class Piece(NamedTuple):
    """`kind` is a terminal in lower case, or `group`, `bracket`, `environment` or `command`."""

    kind: str
    text: str  # for a bracket, its opener and closer
    start: int
    end: int
    spaced: bool = False
    parts: tuple[Run, ...] = ()
    scripts: tuple[tuple[str, Run], ...] = ()  # each `^`, `_` or `'`, in the order typed

    def script(self, mark: str) -> Run:
        return tuple([piece for own, run in self.scripts if own == mark for piece in run]) if self.scripts else ()

    def without(self, marks: str = "^_'") -> Piece:
        return Piece(*self[:-1], tuple([script for script in self.scripts if script[0] not in marks]))

    @property
    def primes(self) -> int:
        return sum(mark == "'" for mark, _ in self.scripts) if self.scripts else 0

    def is_sign(self, signs: Collection[str]) -> bool:
        return self.kind == "sign" and self.text in signs


Run = tuple[Piece, ...]

ROUND, SQUARE, CURLY = "()", "[]", r"\{\}"
PARENTHESES = (ROUND, SQUARE, CURLY)
KET, BRA, ANGLE, EVALUATED = r"|\rangle", r"\langle|", r"\langle\rangle", ".|"


def split(run: Run, separators: Collection[str]) -> list[Run]:
    parts: list[list[Piece]] = [[]]
    for piece in run:
        if piece.text in separators and piece.kind in ("sign", "cell", "row"):
            parts.append([])
        else:
            parts[-1].append(piece)
    return [tuple(part) for part in parts]


def ends_term(piece: Piece | None) -> bool:
    return piece is None or piece.is_sign(ADDITIVE)


def term_end(run: Run, start: int) -> int:
    """Where the next plus or minus sign stands, or else the end of the run."""
    return next((at for at in range(start, len(run)) if ends_term(run[at])), len(run))


def descend(*runs: Run) -> Iterator[Run]:
    """Some runs, and every run inside them."""
    pending = list(reversed(runs))
    while pending:
        yield (current := pending.pop())
        for piece in current:
            if piece.parts:
                pending += piece.parts
            if piece.scripts:
                pending += (script for _, script in piece.scripts)


def letters_in(run: Run) -> set[str]:
    return {piece.text for inner in descend(run) for piece in inner if piece.kind == "letter"}


@lru_cache(maxsize=4096)
def spell(run: Run) -> str:
    """One spelling for all the ways to type a name: `V_\\mathrm{in}`, `V_{in}` and `V_\\text{in}` agree."""
    text = ""
    for piece in run:
        word = _spell_piece(piece)
        text += " " + word if word[:1].isalpha() and re.search(r"\\[a-zA-Z]+$", text) else word
    return text


def _spell_piece(piece: Piece) -> str:
    inner = [spell(part) for part in piece.parts]
    if piece.kind == "bracket":
        opener, closer = re.findall(r"\\[a-z]+|\\?.", piece.text)
        text = f"{opener}{' ' * opener[-1].isalpha()}{inner[0]}{closer}"
    elif piece.kind in ("command", "environment"):
        text = piece.text + "".join(f"{{{part}}}" for part in inner)
    elif piece.kind == "group":
        text = inner[0]
    elif piece.kind in ("word", "text") or piece.text.startswith(r"\mathrm{"):
        text = re.sub(r"\\(?:mathrm|text|rm|,)|[{}\s]", "", piece.text)
    else:
        text = "|" if piece.text == r"\mid" else piece.text
    return text + "".join(mark if mark == "'" else f"{mark}{{{spell(run)}}}" for mark, run in piece.scripts)
