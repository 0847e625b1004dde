"""Named functions, and how far their arguments reach when no bracket says so."""

from fractions import Fraction

from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.functions import BY_FORM, TRIGONOMETRIC, Function
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.pieces import PARENTHESES, Piece, Run, ends_term, spell
from slipcheck.read.derivatives import D_MARKS, operand
from slipcheck.read.letters import applied, by_convention, name_of, opaque
from slipcheck.read.readings import DOUBTFUL, Cursor, Meaning, Reader
from slipcheck.read.superscripts import raised, refuse_scripts
from slipcheck.read.survey import arguments

LOG_BASES = {"base e": tree.EULER, "base 10": tree.number(10), "base 2": tree.TWO}
VECTOR_OPERATORS = {"grad": "grad", "div": "div", "curl": "curl", "rot": "curl"}
FULL_TURN = 7
# Before another letter, these multiply it inside the argument.
RATES = frozenset({r"\omega", r"\Omega", r"\pi", r"\nu", r"\kappa", "k", "m", "n"})
# Set as text, these are words of some language, or labels.
PLAIN_WORDS = frozenset({"si", "ph", "gd", "Ein", "Cin", "rising"})
# These are whole angles, so a letter after one is a factor of the term.
ANGLES = (r"\theta", r"\vartheta", r"\phi", r"\varphi")
INCREMENTS = (r"\Delta", r"\delta")


def function_name(piece: Piece) -> str:
    """The name of the known function that a piece prints, or nothing."""
    if piece.kind not in ("name", "word", "text"):
        return ""
    name = spell((piece.without(),))
    if name in PLAIN_WORDS and piece.kind == "text":
        return ""
    return name if name in BY_FORM or name in VECTOR_OPERATORS or name == "log" else ""


def read_application(reader: Reader, piece: Piece, cursor: Cursor) -> Node:
    name = function_name(piece)
    if name in VECTOR_OPERATORS:
        refuse_scripts(piece, "^_'")
        return Node(Kind.NABLA, VECTOR_OPERATORS[name], (operand(reader, cursor, wide=False),))
    row = BY_FORM["ln" if name == "log" else name]
    below, above = piece.script("_"), piece.script("^")
    if below and name not in ("log", "Li"):
        raise UnreadableError(f"`{name}` with a subscript is not modelled")
    if spell(above) == "-1":
        if not row.inverse:
            raise UnreadableError(f"cannot tell whether `{name}^{{-1}}` is an inverse or a reciprocal")
        if reader.choose("a function's superscript -1", "its inverse", "?its reciprocal") == "its inverse":
            row, piece = BY_FORM[row.inverse], piece.without("^")
    values, bracket = _arguments(reader, row, cursor)
    if name == "log" or below:
        row, values = (BY_FORM["logarithm"] if name == "log" else row), (_base(reader, below), *values)
        if values[0] == tree.EULER:
            row, values = BY_FORM["ln"], values[1:]
    if row.arity and len(values) != row.arity:
        raise UnreadableError(f"`{name}` takes {row.arity} argument{'s' * (row.arity > 1)}")
    node = _apply(reader, by_convention(reader, row), values, piece.primes).spanning(
        piece.start, cursor.run[cursor.at - 1].end
    )
    return raised(reader, raised(reader, node, piece), bracket) if bracket else raised(reader, node, piece)


def read_unknown_operator(reader: Reader, piece: Piece, cursor: Cursor) -> Node:
    """An operator name that we don't know is an unknown number, if brackets show all of its argument."""
    bracket = cursor.peek()
    if bracket is None or bracket.kind != "bracket" or bracket.text not in PARENTHESES:
        raise UnreadableError(f"unknown operator `{piece.text}`")
    return raised(reader, opaque((piece, cursor.take().without("^"))), bracket)


def _base(reader: Reader, below: Run) -> Node:
    if below:
        return reader.expression(below)
    stated = [base for base in LOG_BASES if f"log {base}" in reader.lexicon.topics]
    return LOG_BASES[reader.choose(r"`\log`", *(stated if len(stated) == 1 else LOG_BASES))]


def _apply(reader: Reader, row: Function, values: tuple[Node, ...], primes: int) -> Node:
    last = values[-1]
    # `\sin 30 = 0.5` leaves out the degree sign.
    topics = reader.lexicon.topics
    size = abs(exact_value(last) or Fraction(0)) if row.name in TRIGONOMETRIC and not last.free else 0
    if size >= FULL_TURN or (size and "degrees" in topics):
        stated = size >= FULL_TURN and "degrees" in topics and Meaning.RADIANS not in topics
        options = ("degrees", DOUBTFUL + Meaning.RADIANS) if stated else (Meaning.RADIANS, "?degrees")
        if reader.choose("a bare angle", *options) == "degrees":
            last = tree.multiply(last, tree.divide(tree.PI, tree.number(180)))
    if primes:
        return applied(row.name, (*values[:-1], last), primes)
    node = tree.function(row.name, *values[:-1], last)
    if row.name in ("asin", "acos", "atan") and not last.free:
        if reader.choose("an angle's unit", Meaning.RADIANS, "?degrees") == "degrees":
            return tree.multiply(node, tree.divide(tree.number(180), tree.PI))
    return node


def _arguments(reader: Reader, row: Function, cursor: Cursor) -> tuple[tuple[Node, ...], Piece | None]:
    """The arguments, and their bracket if its scripts belong to the function's value."""
    first = cursor.peek()
    if first is None:
        raise UnreadableError(f"`{row.name}` has no argument")
    if first.kind == "group":
        return (reader.factor(cursor),), None
    if first.kind != "bracket" or first.text not in PARENTHESES or first.script("_") or first.primes:
        return (_unbracketed(reader, cursor),), None
    if row.name == "ln" and first.scripts:
        options = ("part of the argument", "a power of the logarithm")
        if reader.choose("a power after a logarithm's bracket", *options) == options[0]:
            return (reader.factor(cursor),), None
    following = cursor.peek(1)
    if following and not first.scripts and _may_continue(following) and len(first.parts[0]) > 1:
        # `\sin(n+1)x` is usual in Fourier series.
        if (
            reader.choose("a letter after a function's bracket", Meaning.FACTOR, "part of the argument")
            != Meaning.FACTOR
        ):
            return (reader.expression((cursor.take(), cursor.take())),), None
    cursor.take()
    if len(first.parts[0]) == 1 and first.parts[0][0].kind == "environment":
        return (reader.expression((first.without(),)),), first
    return tuple(reader.expression(part) for part in arguments(first)), first


def _may_continue(piece: Piece) -> bool:
    return piece.kind == "letter" and not piece.spaced and not piece.script("^") and piece.text not in D_MARKS


def _unbracketed(reader: Reader, cursor: Cursor) -> Node:
    run, start = cursor.run, cursor.at
    at = start + run[start].is_sign(words.ADDITIVE)
    if at < len(run) and (function_name(run[at]) or run[at].is_sign(words.BIG_OPERATORS)):
        return reader.factor(cursor)
    while at < len(run) - 1 and _is_coefficient(run[at]) and _joins(run[at + 1]):
        at += 1
    if at == start + 1 and run[start].kind == "number" and run[at].text == r"\frac":
        if reader.choose("a fraction after a function's number", "part of the argument", "?a factor") == Meaning.FACTOR:
            return reader.expression((cursor.take(),))
    probe = Cursor(run, at)
    reader.factor(probe)
    shortest = usual = probe.at
    while usual < len(run) and _joins(run[usual]) and _is_plain(run[usual], run[usual - 1]):
        usual += 1
    longest = usual
    while longest < len(run) and not _ends_argument(run[longest]):
        longest += 1
    ends = {"the adjacent letters": usual, Meaning.FIRST_FACTOR: shortest, "the rest of the term": longest}
    if longest == usual and usual + 1 < len(run) and run[usual].is_sign("/") and not _ends_argument(run[usual + 1]):
        ends["the whole quotient"] = usual + 2
    options = [name for index, (name, end) in enumerate(ends.items()) if end not in list(ends.values())[:index]]
    if shortest < usual and _is_one_argument(run[shortest - 1], run[shortest]):
        options[1] = DOUBTFUL + Meaning.FIRST_FACTOR
    question = f"the argument in `{spell(run[start - 1 : max(ends.values())])}`"
    cursor.at = ends[reader.choose(question, *options)] if len(options) > 1 else usual
    return reader.expression(run[start : cursor.at])


def _is_one_argument(first: Piece, second: Piece) -> bool:
    """`\\cos\\omega t` and `\\ln xy` are, but `\\cos\\theta v`, `\\tan x y` and `\\cos yy'` may not be."""
    is_one_word = len(first.text + second.text) == 2 and first.start + 1 == second.start
    return (first.text in RATES or is_one_word) and not second.primes


def _is_coefficient(piece: Piece) -> bool:
    """An angle in degrees is complete as it stands."""
    return (piece.kind == "number" and spell(piece.script("^")) != r"\circ") or piece.text in INCREMENTS


def _joins(piece: Piece) -> bool:
    return not piece.spaced and not _ends_argument(piece)


def _is_plain(piece: Piece, before: Piece) -> bool:
    """Whether a factor still looks like part of an angle such as `n \\pi x`."""
    name = name_of(piece)
    if name is None or piece.kind in ("word", "text") or name.dots or words.is_bold(name.base):
        return False
    if before.text in ANGLES and piece.text not in ("t", "x", *ANGLES):
        return False
    after_fraction = before.kind == "command" and before.text == r"\frac" and piece.text not in ("t", "x", r"\pi")
    return not after_fraction and not (piece.text in ("e", r"\mathrm{e}") and piece.scripts) and "hat" not in name.base


def _ends_argument(piece: Piece) -> bool:
    if ends_term(piece) or function_name(piece) or piece.kind in ("name", "quantity") or piece.text in D_MARKS:
        return True
    return piece.kind == "sign" and piece.text not in ("!", r"\infty")
