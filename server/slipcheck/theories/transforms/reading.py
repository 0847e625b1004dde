"""Transforms, and the signals beside them, as they are typed."""

import re
from itertools import pairwise

from slipcheck.expr import tree
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.pieces import CURLY, PARENTHESES, ROUND, SQUARE, Piece, Run, descend, letters_in, spell, split
from slipcheck.read.constants import first_in_a_phase
from slipcheck.read.letters import read_variable
from slipcheck.read.readings import Cursor, Reader
from slipcheck.read.superscripts import raised
from slipcheck.read.survey import Survey, arguments, plain_name
from slipcheck.theories.transforms import kernels
from slipcheck.theories.transforms.context import SIGNALS, context_of, is_about_signals
from slipcheck.theories.transforms.conventions import keys_for
from slipcheck.theories.transforms.deltas import is_kronecker
from slipcheck.theories.transforms.kernels import (
    FOURIER,
    FREQUENCIES,
    INVERSE,
    LAPLACE,
    TIMES,
    TWO_SIDED,
    Z,
)
from slipcheck.theories.transforms.signals import arguments_of
from slipcheck.theories.transforms.terms import HALF

SCRIPTS = {r"\mathcal{L}": LAPLACE, r"\mathcal{F}": FOURIER, r"\mathcal{Z}": Z}
OPERATORS = SCRIPTS | {r"\mathfrak{L}": LAPLACE, r"\mathfrak{F}": FOURIER, r"\mathfrak{Z}": Z}
# These are operators only before braces, or where the text speaks of the transform.
PLAIN = {"L": LAPLACE, "F": FOURIER, "Z": Z, "FT": FOURIER, "TF": FOURIER, "DTFT": FOURIER}
SIGNAL_LETTERS = frozenset("fghxyuv")
ON_AN_AXIS = re.compile(r"[ij](?:\\omega|w)|e\^\{[ij](?:\\omega|\\Omega)\}")


def _frequency(family: str, reader: Reader) -> Node:
    """The usual letter that stands outside every operator's brackets; or else the one last used."""
    pairs = (pair for side in reader.survey.sides for run in descend(side) for pair in pairwise(run))
    operands = [
        after.parts[0]
        for own, after in pairs
        if own.text in OPERATORS | PLAIN and after.text in (CURLY, SQUARE) and not own.scripts
    ]
    taken = {plain_name(piece) for operand in operands for run in descend(operand) for piece in run}
    letters = [own for own in FREQUENCIES[family] if own in reader.survey.bare and own not in taken]
    last = [own for own in FREQUENCIES[family] if own == context_of(reader.lexicon).frequency and own not in taken]
    return tree.symbol((letters or last or FREQUENCIES[family])[0])


def read_transform(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    bracket, name = cursor.peek(), piece.text if piece.kind == "letter" else piece.text.strip()
    family = OPERATORS.get(name) or PLAIN.get(name)
    if not family or not bracket or bracket.text not in PARENTHESES or not bracket.parts[0] or bracket.script("_"):
        return None
    if piece.script("_") or piece.primes or spell(piece.script("^")) not in ("", "-1"):
        return None
    inside, is_inverse = bracket.parts[0], bool(piece.script("^"))
    if not _is_operator(reader, family, name, bracket) or any(own.is_sign((",", ";")) for own in inside):
        return None
    cursor.take()
    body, letters = reader.expression(inside), letters_in(inside)
    point = _point(reader, cursor)
    if family == FOURIER and _is_discrete(body, letters):
        frequency = _frequency(family, reader)
        if is_inverse or point:
            raise UnreadableError("this transform of a sequence is not modelled")
        point = tree.function("exp", tree.multiply(tree.IMAGINARY, frequency))
        return kernels.transformed(TWO_SIDED + Z, body, tree.symbol("n"), point)
    if is_inverse:
        shown = [own for own in FREQUENCIES[family] if own in arguments_of(body)]
        variable = tree.symbol(shown[0]) if shown else _frequency(family, reader)
        times = [own for own in TIMES[family] if own in reader.survey.bare and own not in arguments_of(body)]
        point, frequency = point or tree.symbol((times or TIMES[family])[0]), variable
    else:
        variable = _time(body, TIMES[family])
        frequency = point or _frequency(family, reader)
        point, body = frequency, as_signal(body, variable, reader)
    if variable.text in point.free or not point.free.isdisjoint(body.free):
        raise UnreadableError("cannot tell the variables of the transform")
    lexicon, has_j = reader.lexicon, not {"j", r"\mathrm{j}"}.isdisjoint(reader.survey.letters)
    keys = keys_for(family, frequency.text, context_of(lexicon).stated, lexicon.topics, has_j=has_j)
    key = reader.choose(f"`{name}`", *keys)
    return raised(reader, kernels.transformed(INVERSE * is_inverse + key, body, variable, point), bracket)


def _is_operator(reader: Reader, family: str, name: str, bracket: Piece) -> bool:
    """A script L is also a Lagrangian or a differential operator, and a script F a free energy."""
    if family in reader.lexicon.topics:
        # Without braces, something must show the other domain: its letter, a second transform or a delta.
        shown = reader.survey.letters
        is_crossing = shown[name] != 1 or not shown.keys().isdisjoint((*FREQUENCIES[family], r"\delta"))
        return (is_crossing or bracket.text == CURLY) and (
            name in OPERATORS
            or len(name) > 1
            or (bracket.text == CURLY and name not in reader.survey.called)
            or (bracket.text == SQUARE and name != "F")
        )
    letters, bare = letters_in(bracket.parts[0]), reader.survey.bare
    time, frequency = TIMES[family][0], FREQUENCIES[family][0]
    crosses = (time in letters) != (frequency in letters) and {time, frequency} <= bare
    return name in OPERATORS and bracket.text == CURLY and crosses


def _point(reader: Reader, cursor: Cursor) -> Node | None:
    """The `(s)` of `\\mathcal L\\{f\\}(s)`."""
    bracket = cursor.peek()
    if bracket is None or bracket.text not in (ROUND, SQUARE) or bracket.spaced or bracket.scripts:
        return None
    if (
        len(bracket.parts[0]) > 1
        and reader.choose("a bracket after a transform", "its argument", "a factor") != "its argument"
    ):
        return None
    return reader.expression(cursor.take().parts[0])


def _time(body: Node, usual: tuple[str, ...]) -> Node:
    """In `\\mathcal L\\{x'\\}` and `\\mathcal L\\{2x + y\\}`, the `x` is a signal."""
    if any(own.children[0].kind == Kind.SYMBOL for own in tree.find(Kind.DERIVATIVE, body)):
        return tree.symbol(usual[0])
    applied = (own.free for own in tree.walk(body) if own.kind in (Kind.FUNCTION, Kind.CALL, Kind.POWER, Kind.CASES))
    names = arguments_of(body)
    is_second = usual[0] not in names and usual[1] in names and any(usual[1] in own for own in applied)
    return tree.symbol(usual[is_second])


def _is_discrete(body: Node, letters: set[str]) -> bool:
    counts = any(is_kronecker(own) or own == HALF for own in tree.walk(body)) or bool(tree.find(Kind.CALL, body))
    return "n" in letters and letters.isdisjoint("tx") and counts


def as_signal(body: Node, variable: Node, reader: Reader) -> Node:
    """With its variable after each function that was printed without one."""
    heads = {call.children[0].text for call in tree.find(Kind.CALL, body)}
    names = {name for name in body.free - heads - {variable.text} if _may_be_signal(name, reader, body, variable)}

    def change(part: Node) -> Node:
        if part.kind == Kind.DERIVATIVE and part.children[0].kind == Kind.SYMBOL and part.children[0] != variable:
            return Node(Kind.CALL, str(len(part.children) - 1), (part.children[0], variable), part.start, part.end)
        if part.kind == Kind.SYMBOL:
            return Node(Kind.CALL, "", (part, variable), part.start, part.end) if part.text in names else part
        return part if part.kind in (Kind.CALL, Kind.OPAQUE) else part.rebuilt(map(change, part.children))

    return change(body)


def _may_be_signal(name: str, reader: Reader, body: Node, variable: Node) -> bool:
    if name in reader.symbols.functions or name in reader.survey.called:
        return True
    is_usual = tree.base_name(name) in SIGNAL_LETTERS and not name.endswith("_{0}")
    return is_usual and name not in reader.symbols.values and (variable.text not in body.free or name in ("f", "y"))


def read_imaginary_unit(reader: Reader, piece: Piece) -> Node | None:
    """Among signals, `j` is no counter unless it stands in a subscript."""
    is_counter = "j" in (*reader.bound, *reader.survey.in_subscripts, *reader.symbols.values)
    is_counter |= first_in_a_phase(reader) == "i"
    # A convolution has no complex numbers of its own, and an image has its rows and columns.
    if reader.lexicon.topics.intersection(SIGNALS) == {kernels.CONVOLUTION}:
        is_counter |= reader.survey.letters.keys().isdisjoint(("e", r"\pi", *FREQUENCIES[FOURIER]))
    return None if piece.scripts or is_counter or not is_about_signals(reader.lexicon) else tree.IMAGINARY


def read_signal(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    """Among signals, `x(t - 1)`, `x[n - 1]`, `y'(0)` and `X(j\\omega)` are values and no products."""
    bracket = cursor.run[cursor.at]
    if piece.kind != "letter" or piece.script("^") or bracket.text not in (ROUND, SQUARE) or bracket.spaced:
        return None
    if not is_about_signals(reader.lexicon) or bracket.script("_") or bracket.primes or len(arguments(bracket)) > 1:
        return None
    if not _is_value(reader.survey, piece, bracket):
        return None
    parts = (read_variable(reader, (piece.without("'"),)), reader.expression(split(bracket.parts[0], "=")[-1]))
    return raised(reader, Node(Kind.CALL, str(piece.primes or ""), parts, piece.start, bracket.end), cursor.take())


def _is_value(found: Survey, piece: Piece, bracket: Piece) -> bool:
    name, inside, letters = piece.text, spell(bracket.parts[0]), letters_in(bracket.parts[0])
    is_signal = name.lower() in SIGNAL_LETTERS and ("*" in found.signs or has_operator(found.sides))
    if is_signal and name.islower() and inside.removeprefix("t=") in ("0", "0^{-}", "0^{+}"):
        return True
    if plain_name(piece) in found.bare or "=" in inside:
        return False
    if name.isupper():
        is_paired = is_signal and name.lower() in found.letters and not letters.isdisjoint(("s", "z", r"\omega"))
        return is_paired or bool(ON_AN_AXIS.fullmatch(inside))
    return "n" in letters and name in SIGNAL_LETTERS if bracket.text == SQUARE else is_signal and "t" in letters


def has_operator(sides: tuple[Run, ...]) -> bool:
    return any(piece.text in OPERATORS for side in sides for run in descend(side) for piece in run)
