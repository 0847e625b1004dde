"""Which letters a side binds, and which it leaves free, told from its pieces alone. In doubt, a letter is bound."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from slipcheck.expr import vocabulary as words
from slipcheck.parse.pieces import ROUND, SQUARE, Piece, Run, descend, letters_in, spell, split
from slipcheck.read.applications import INCREMENTS
from slipcheck.read.integrals import named_in_limit

D_MARKS = ("d", words.UPRIGHT_D)
COUNTERS = frozenset("ijklmn")
RANGING = ("=", r"\in", r"\ge", r"\ne", r"\to")
# Before a bracket, these take a mean or a transform, and so may bind any letter in it.
OPERATORS = ("E", "P", "L", "Z", "Var", r"\math")


class Binder(NamedTuple):
    piece: Piece
    letters: frozenset[str]
    body: Run  # as far as it may reach
    is_certain: bool = False  # it is a sum, a limit or a definite integral, and its one variable is plain to see

    @property
    def is_sum(self) -> bool:
        return self.piece.is_sign((r"\sum", r"\prod"))


class Use(NamedTuple):
    """A letter where it stands."""

    piece: Piece
    binders: tuple[Binder, ...]  # all that reach it
    owner: Piece | None = None  # what carries it as a script
    mark: str = ""

    @property
    def letter(self) -> str:
        return self.piece.text

    @property
    def is_free(self) -> bool:
        return all(self.letter not in own.letters for own in self.binders)

    @property
    def may_be_free(self) -> bool:
        return all(self.letter not in own.letters or own.piece.parts for own in self.binders)


def uses_in(run: Run, binders: tuple[Binder, ...] = (), owner: Piece | None = None, mark: str = "") -> Iterator[Use]:
    """A letter with a subscript, label, prime, accent or delta is another name, so only its scripts are listed."""
    if bar := next((own for own in run if own.is_sign("|") and own.scripts), None):
        binders += (Binder(bar, frozenset(letters_in(run)), run),)
    for at, piece in enumerate(run):
        binder, inside = binder_at(run, at), binders
        is_labelled = any(own.kind in ("word", "text") for own in piece.script("^")[:1])
        is_labelled |= at > 0 and run[at - 1].text in INCREMENTS and not (run[at - 1].scripts or piece.spaced)
        if piece.kind == "letter" and not (piece.script("_") or piece.primes or is_labelled):
            yield Use(piece, binders, owner, mark)
        is_mean = piece.text == r"\bar" and len(piece.parts[0]) > 1
        if is_mean or (piece.kind == "bracket" and _may_bind(run[at - 1] if at else None, piece)):
            inside += (Binder(piece, frozenset(letters_in(piece.parts[0])), piece.parts[0]),)
        for part in piece.parts:
            found = uses_in(part, inside, owner, mark)
            yield from (own for own in found if piece.text not in words.ACCENTS or own.owner is not owner)
        for own, script in piece.scripts:
            # Below a sum, the index is being named. In an integral's limits, its letter is free.
            names = (*binders, binder) if binder and own == "_" and not piece.is_sign(words.INTEGRALS) else binders
            for part in (part for part in split(script, ",") if not _is_word(part, own)):
                # In `[F]_{t=a}`, the letter before the sign is being named.
                yield from uses_in(part if binder else split(part, "=")[-1], names, piece, own)
        binders += (binder,) if binder else ()


def _is_word(script: Run, mark: str) -> bool:
    """As in `V_{out}` and `c_{min}`, but not in `a_{ij}`."""
    is_spelled = mark == "_" and len(script) > 1 and all(own.text.isalpha() for own in script)
    return is_spelled and (not letters_in(script) <= COUNTERS or "in" in spell(script))


def _may_bind(before: Piece | None, bracket: Piece) -> bool:
    is_named = before is not None and (before.text.startswith(OPERATORS) or before.kind in ("word", "text", "unknown"))
    return is_named or bool(bracket.script("_")) or bracket.text not in (ROUND, SQUARE, "||", r"\|\|")


def binders_in(run: Run) -> list[Binder]:
    return [binder for inner in descend(run) for at in range(len(inner)) if (binder := binder_at(inner, at))]


def binder_at(run: Run, at: int) -> Binder | None:
    piece = run[at]
    if piece.is_sign(words.INTEGRALS):
        return _integral(piece, run[at + 1 :])
    below = piece.script("_")
    if not piece.is_sign(words.BIG_OPERATORS) and not (piece.kind == "name" and below and piece.text != "log"):
        return None
    rest, (named, *others) = run[at + 1 :], split(below, RANGING)
    # Over `i \ne j`, both may run.
    if any(own.is_sign((r"\ne",)) for own in below):
        return Binder(piece, frozenset(letters_in(below)), rest)
    is_plain = len(named) == 1 and named[0].kind == "letter" and not named[0].scripts and len(others) < 2
    is_certain = is_plain and (piece.kind == "sign" or piece.text == "lim")
    # With no index shown, it may run over any.
    return Binder(piece, frozenset(letters_in(named if is_plain else below or rest)), rest, is_certain)


def _integral(piece: Piece, rest: Run) -> Binder:
    """With several integrals in a term, each is given all the variables."""
    pairs = (pair for run in descend(rest) for pair in pairwise(run))
    measures = [own for mark, own in pairs if mark.text in D_MARKS and own.kind in ("letter", "bracket")]
    letters = frozenset(own.text for own in measures if own.kind == "letter")
    letters = letters.union(*(letters_in(own.parts[0]) for own in measures if own.kind == "bracket"))
    if piece.text == r"\oint" or (piece.script("_") and not piece.script("^")):
        # Along a path, any letter may be a coordinate.
        return Binder(piece, letters | (letters_in(rest) - COUNTERS), rest)
    plain = [own for mark, own in pairwise(rest) if mark.text in D_MARKS and not mark.scripts and not own.scripts]
    is_certain = bool(piece.script("_") and piece.script("^")) and {own.text for own in plain} == letters
    named = {named_in_limit(piece)} - {""}
    return Binder(piece, letters | named, rest, is_certain and len(letters | named) == 1)
