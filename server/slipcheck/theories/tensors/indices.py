"""Which letters of a claim are tensor indices, rather than labels, powers or counters."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from slipcheck.expr import vocabulary as words
from slipcheck.parse.pieces import Piece, Run, descend, spell
from slipcheck.read.letters import name_of

GREEK = frozenset(re.findall(r"\S+", r"\mu \nu \rho \sigma \alpha \beta \lambda \gamma \delta \kappa \tau"))
SPACETIME = frozenset({r"\mu", r"\nu"})
# Alone in a subscript, these are more often labels.
GREEK_LABELS = frozenset({r"\gamma", r"\delta", r"\tau"})
LATIN = frozenset("ijkl")
INTERNAL = frozenset("abcdef")
ALPHABETS = (GREEK, LATIN | frozenset("mnpqrs"), INTERNAL)
INDEX_LETTERS = frozenset().union(*ALPHABETS)
COORDINATES = frozenset({"t", "x", "y", "z", "r", r"\theta", r"\phi", r"\varphi"})
ABBREVIATIONS = re.compile(r"[mkl]?in|ini|[ls]im|s[pk]in|slip|rms|mis|eff|de[cf]|acc|a[cd]|dc|fb|s[ps]|nl")
EPSILONS = frozenset({r"\epsilon", r"\varepsilon"})
DELTA, PARTIAL, NABLA = r"\delta", r"\partial", r"\nabla"
SIGMAS = frozenset({r"\sigma", r"\hat{\sigma}"})
SUMMED = "summation convention"


class Script(NamedTuple):
    """A script that could be a row of indices."""

    base: str
    mark: str
    letters: tuple[str, ...]
    size: int  # how many such letters the symbol has, above and below


def base_of(piece: Piece) -> tuple[str, tuple[tuple[str, Run], ...]]:
    """What carries the scripts, or nothing if it cannot carry an index; and the scripts."""
    if piece.kind in ("letter", "command") and (name := name_of(piece)):
        exponential = name.base in ("e", r"\mathrm{e}") and all(mark == "^" for mark, _ in name.scripts)
        return "" if exponential else name.base, name.scripts
    carries = piece.is_sign((PARTIAL, NABLA)) or (piece.kind == "bracket" and piece.text in ("()", "[]"))
    return piece.text if carries else "", piece.scripts


def is_row(run: Run) -> bool:
    """Whether a script holds only index letters, named components and the marks of derivatives."""
    return all(
        (piece.kind == "letter" and piece.text in INDEX_LETTERS | COORDINATES and not piece.without("'").scripts)
        or (piece.kind == "number" and piece.text.isdigit() and not piece.scripts)
        or piece.is_sign(",;")
        for piece in run
    )


def has_wordlike_row(run: Run) -> bool:
    """Whether a script mixes alphabets, as the labels of `D^{el}` and `f_{b,int}` do and rows of indices seldom."""
    scripts = (script for inner in descend(run) for piece in inner for _, script in piece.scripts)
    rows = ({piece.text for piece in script if piece.kind == "letter"} for script in scripts if is_row(script))
    return any(not any(row <= alphabet for alphabet in (*ALPHABETS, COORDINATES)) for row in rows)


def find_indices(sides: tuple[Run, ...], topics: frozenset[str]) -> frozenset[str]:
    """Nothing, unless the claim's own structure or a stated convention shows it to be index notation."""
    bare: set[str] = set()
    counters: set[str] = set()
    scripts = [script for side in sides for script in _scripts(side, bare, counters)]
    if not scripts:
        return frozenset()
    # A bare `i` may be the imaginary unit, and a bare Greek letter a density or an angle.
    taken = bare - GREEK - INTERNAL - {"i", "m", "p", "q", "r", "s"}
    scripts = [script for script in scripts if taken.isdisjoint(script.letters)]
    rows = [own for own in scripts if own.size > 1 and not ABBREVIATIONS.fullmatch("".join(own.letters))]
    scripts = [script for script in scripts if script.size == 1 or script in rows]
    uses = Counter(letter for script in scripts for letter in script.letters)
    above, below = ({letter for own in scripts if own.mark == mark for letter in own.letters} for mark in "^_")
    in_rows = {letter for row in rows for letter in row.letters}
    stated = SUMMED in topics

    repeating = {own.base for own in scripts if own.letters[0] in SPACETIME and uses[own.letters[0]] > 1}
    alone = {own.letters[0] for own in scripts if own.size == 1 and own.mark == "^"}
    invariant = {letter for row in rows if _is_invariant(row, bare) for letter in row.letters}
    invariant |= {letter for row in rows if _is_raised_row(row, bare | alone) for letter in row.letters}
    if "pauli" in topics:
        invariant |= {own.letters[0] for own in scripts if own.base in SIGMAS and own.size == 1} & LATIN - counters
    spacetime = (stated or "coordinates" in topics) and ((above | in_rows) & GREEK) - (bare - in_rows - below)
    greek = "bessel" not in topics and bool(
        spacetime
        or invariant & GREEK
        or (above & below & GREEK) - bare
        or any(len(row.letters) > 1 and {*row.letters} <= GREEK and {*row.letters} & SPACETIME - bare for row in rows)
        or ((stated or "coordinates" in topics or PARTIAL in repeating) and below & SPACETIME - bare)
        or above - bare >= SPACETIME
        or any(
            own.base in (r"\gamma", PARTIAL) and own.mark == "^" and SPACETIME - bare >= {*own.letters}
            for own in scripts
        )
    )
    differentiated = {own.letters[0] for own in scripts if own.base == PARTIAL and uses[own.letters[0]] > 1} & LATIN
    written = (below | (above if "einstein" in topics or greek else set())) & LATIN
    abstract = (stated or "coordinates" in topics) and bool(above & below & in_rows & (INTERNAL | LATIN))
    abstract = abstract or _contracts_a_row(scripts, bare)
    if not (greek or invariant or differentiated or abstract or (stated and written - counters)):
        return frozenset()

    found = invariant | written | (in_rows & LATIN)
    if greek:
        found |= {letter for letter in uses.keys() & GREEK if uses[letter] > 1 or letter in in_rows}
        found |= (uses.keys() & GREEK) - GREEK_LABELS - (bare - SPACETIME)
    # The other Latin letters need company: a row that holds an index, or a symbol that has one elsewhere.
    found |= {letter for letter in in_rows - GREEK - {"r"} if uses[letter] > 1 or abstract}
    found |= {letter for row in rows if found & {*row.letters} - GREEK for letter in row.letters} - {"r"}
    found |= {own.letters[0] for own in scripts if own.base == PARTIAL and abstract} - {"r"}
    tensors = {script.base for script in scripts if not found.isdisjoint(script.letters)}
    found |= {own.letters[0] for own in scripts if own.base in tensors and uses[own.letters[0]] > 1} - {"r"}
    return frozenset(found)


def _contracts_a_row(scripts: list[Script], bare: set[str]) -> bool:
    """`\\omega^{ab} v_b` and `g_{ij} \\partial^j` pair a letter of a row with one at the other height."""
    rows = [own for own in scripts if len({*own.letters}) == own.size == 2 and bare.isdisjoint(own.letters)]
    rows = [own for own in rows if any(alphabet.issuperset(own.letters) for alphabet in (LATIN, frozenset("abcd")))]
    lone = [own for own in scripts if own.size == 1]
    # Beside `\partial_j`, the letter on `\partial^i` is no order.
    heights = {own.mark for own in lone if own.base == PARTIAL and own.letters[0] in "ij"}
    return len(heights) == 2 or any(
        own.letters[0] in row.letters and own.mark != row.mark and (row.mark == "^" or own.base == PARTIAL)
        for row in rows
        for own in lone
    )


def _is_invariant(row: Script, bare: set[str]) -> bool:
    """Kronecker's delta or Levi-Civita's epsilon. In `\\delta_{mn}` beside `\\sin mx`, the letters are numbers."""
    if not any(alphabet.issuperset(row.letters) for alphabet in ALPHABETS):
        return False
    if row.base == DELTA:
        return row.size == 2 and not (bare - GREEK - {"i"}).issuperset(row.letters)
    return row.base in EPSILONS and row.size > 2


def _is_raised_row(row: Script, numbers: set[str]) -> bool:
    """`T^{ij}` is no power of `T`, unless its letters are numbers elsewhere in the claim."""
    usual = any(alphabet.issuperset(row.letters) for alphabet in (GREEK, LATIN, frozenset("abcd")))
    named = row.base.isupper() or row.base in ("g", "h", r"\eta", r"\sigma")
    return row.mark == "^" and len({*row.letters}) > 1 and usual and named and numbers.isdisjoint(row.letters)


def _scripts(run: Run, bare: set[str], counters: set[str]) -> Iterator[Script]:
    for piece in run:
        if piece.kind == "letter" and not piece.scripts:
            bare.add(piece.text)
        for part in piece.parts if not name_of(piece) else ():
            yield from _scripts(part, bare, counters)
        if piece.is_sign(words.BIG_OPERATORS):
            counters.update(part.text for part in piece.script("_"))
        elif piece.scripts or piece.parts:
            base, scripts = base_of(piece)
            rows = [(mark, _letters(own)) for mark, own in scripts if base and is_row(own)]
            size = sum(len(letters) for _, letters in rows)
            yield from (Script(base, mark, letters, size) for mark, letters in rows if letters)
            for _, own in scripts:
                if not (base and is_row(own)) and not spell(own).isalpha():
                    yield from _scripts(own, bare, counters)


def _letters(row: Run) -> tuple[str, ...]:
    return tuple(piece.text for piece in row if piece.text in INDEX_LETTERS)
