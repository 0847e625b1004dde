"""How a claim uses its letters. All sides are surveyed before any is read, so that they are read alike."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from slipcheck.expr import vocabulary as words
from slipcheck.parse.pieces import ROUND, SQUARE, Piece, Run, descend, letters_in, spell, split

RATES = frozenset({"e", "q", "r", "R", r"\frac", r"\beta", r"\gamma", r"\delta", r"\lambda", r"\rho"})
SPELLED = re.compile(r"\\[a-zA-Z]+|_\{[^{}]*\}|.")


@dataclass
class Survey:
    letters: Counter[str] = field(default_factory=Counter)
    bare: set[str] = field(default_factory=set)  # names that somewhere have no bracket after them
    called: dict[str, tuple[str, ...]] = field(default_factory=dict)  # names used like `f(x)`, with their variables
    superscripts: set[tuple[str, str]] = field(default_factory=set)  # letters with what stands above them
    subscripts: set[tuple[str, str]] = field(default_factory=set)
    in_subscripts: set[str] = field(default_factory=set)
    differentials: list[str] = field(default_factory=list)  # names that follow a `d` or a `\\partial`
    lone_d: bool = False
    compounds: list[Run] = field(default_factory=list)  # what follows a plain `d`, if that is more than a name
    has_unknowns: bool = False
    numbers: set[str] = field(default_factory=set)
    signs: set[str] = field(default_factory=set)
    has_arrays: bool = False
    transposes: bool = False  # whether the formula alone shows that a raised `T` is no power
    sides: tuple[Run, ...] = ()
    indices: frozenset[str] | None = None  # the letters that are tensor indices, once the reader has asked

    @cached_property
    def phase(self) -> tuple[str, ...]:
        """`i` and `j` in the order in which they stand above an `e`, if both do."""
        for above in sorted(above for letter, above in self.superscripts if letter == "e"):
            found = tuple(dict.fromkeys(own for own in SPELLED.findall(above) if own in ("i", "j")))
            if len(found) == 2:
                return found
        return ()


def survey(sides: Iterable[Run]) -> Survey:
    found = Survey(sides=tuple(sides))
    for side in found.sides:
        for run in descend(side):
            for index, piece in enumerate(run):
                following = run[index + 1] if index + 1 < len(run) else None
                found.has_unknowns |= piece.kind == "unknown"
                if piece.kind == "sign":
                    found.signs.add(piece.text)
                elif piece.kind == "number":
                    found.numbers.add(piece.text)
                elif piece.kind == "letter":
                    _letter(found, piece, following)
                    if piece.text == "d" and not piece.scripts and following and is_compound(following):
                        found.compounds.append(run[index + 1 : index + 2 + (following.kind == "name")])
                elif piece.kind in ("command", "environment", "bracket"):
                    found.has_arrays |= piece.text in (r"\vec", r"\hat") or piece.kind == "environment"
                    found.has_arrays |= piece.kind == "bracket" and any(p.text == "," for p in piece.parts[0])
                if following and piece.text in ("d", words.UPRIGHT_D, r"\partial") and following.kind == "letter":
                    found.differentials.append(plain_name(following) + "'" * following.primes)
    found.transposes = _transposes(found)
    found.has_arrays |= found.transposes or r"\nabla" in found.signs
    return found


def _transposes(found: Survey) -> bool:
    """As a power, `T` counts periods: it stands on a rate, and mostly elsewhere too, as in `T + 1`."""
    if r"\top" in found.signs or not found.letters["T"]:
        return r"\top" in found.signs
    pieces = [piece for run in descend(*found.sides) for piece in run]
    # The limits of a sum, an integral or an evaluation are raised too.
    bases = (own for own in pieces if own.kind != "sign" and not (own.kind == "bracket" and own.script("_")))
    raised = [piece for piece in bases if spell(piece.script("^")) in ("T", "-T")]

    def is_rate(piece: Piece) -> bool:
        terms = split(piece.parts[0], ("+", "-")) if piece.kind == "bracket" else []
        has_number = any(len(term) == 1 and term[0].kind == "number" for term in terms)
        return has_number or piece.kind == "number" or piece.text in RATES

    return len(raised) == found.letters["T"] and not all(map(is_rate, raised))


def _letter(found: Survey, piece: Piece, following: Piece | None) -> None:
    name = plain_name(piece)
    found.letters[piece.text] += 1
    found.has_arrays |= piece.text.startswith(words.BOLD)
    for mark, run in piece.scripts:
        if mark != "'":
            (found.superscripts if mark == "^" else found.subscripts).add((piece.text, spell(run)))
        if mark == "_":
            found.in_subscripts |= letters_in(run)
    if piece.text == "d" and not piece.script("_"):
        found.lone_d |= following is None or following.kind not in (
            "letter",
            "bracket",
            "command",
            "environment",
            "name",
        )
    if not (following and following.kind == "bracket" and following.text in (ROUND, SQUARE) and not following.spaced):
        found.bare.add(name)
    elif variables := plain_arguments(piece, following):
        found.called.setdefault(name, variables)


def plain_arguments(piece: Piece, following: Piece) -> tuple[str, ...]:
    """The variables of a letter that is used like `f(x, y)`, or nothing."""
    if piece.kind != "letter" or piece.script("^") or following.text != ROUND or following.spaced:
        return ()
    parts = arguments(following)
    letters = [part[0] for part in parts if len(part) == 1 and part[0].kind == "letter" and not part[0].script("^")]
    is_plain = len(letters) == len(parts) and all(own.text != piece.text for own in letters)
    return tuple(map(plain_name, letters)) if is_plain else ()


def is_compound(piece: Piece) -> bool:
    """Whether it starts a bracket, a matrix, a root, a fraction or a named function."""
    return piece.kind in ("environment", "name") or piece.text in (ROUND, r"\sqrt", r"\frac")


def arguments(bracket: Piece) -> list[Run]:
    return split(bracket.parts[0], (",", ";"))


def plain_name(piece: Piece) -> str:
    """A letter with its subscript."""
    subscript = piece.script("_")
    return f"{piece.text}_{{{spell(subscript)}}}" if subscript else piece.text
