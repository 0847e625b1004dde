"""`5\\angle 30^\\circ`, `\\angle H` and `R_1 \\parallel R_2`."""

import re

from slipcheck.expr import tree
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.tree import IMAGINARY, ONE, Kind, Node
from slipcheck.parse.pieces import Piece, descend, ends_term, spell
from slipcheck.read.readings import Cursor, Reader

ANGLE, POLAR = "angle", "polar"
PARALLEL = (r"\parallel", r"\|")
IMPEDANCE = re.compile(r"[RrZzX](?:_|$)|\\Omega")
ELEMENT = re.compile(r"[RrZzXLCGgYh](?:[_'^]|$)|\\Omega|\\[a-z]+\{[RZ]\}")
OHMS = re.compile("Omega|ohm")


def is_polar(node: Node) -> bool:
    return node.kind == Kind.MULTIPLY and node.text == POLAR


def _is_angle(piece: Piece) -> bool:
    return piece.text == ANGLE and piece.kind == "name" and not piece.scripts


def read_factor(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    if piece.text == "j" and not piece.scripts and "j" not in (*reader.bound, *reader.survey.in_subscripts):
        pieces = (own for side in reader.survey.sides for run in descend(side) for own in run)
        return IMAGINARY if any(map(_is_angle, pieces)) else None
    if not _is_angle(piece):
        return None
    operand = reader.factor(cursor) if "phasor" in reader.lexicon.topics or "j" in reader.survey.letters else None
    if operand is None or operand.kind == Kind.NUMBER or (cursor.peek() and cursor.run[cursor.at].kind == "letter"):
        raise UnreadableError("an angle of a figure is not modelled")
    return tree.function("arg", operand)


def read_polar(reader: Reader, piece: Piece, cursor: Cursor, factors: list[Node]) -> Node | None:
    """The magnitude is all that stands before the sign."""
    if not _is_angle(piece) or (first := cursor.peek()) is None:
        return None
    is_degrees = any(
        spell(own.script("^")) == r"\circ" for run in descend(cursor.run[cursor.at : cursor.at + 2]) for own in run
    )
    if not is_degrees and ("phasor" not in reader.lexicon.topics or (first.kind == "letter" and first.text.isupper())):
        raise UnreadableError("an angle of a figure is not modelled")
    sign = cursor.take() if first.is_sign("+-") else None
    phase = reader.factor(cursor)
    while not is_degrees and (after := cursor.peek()) and (after.text == r"\pi" or after.is_sign("/")):
        cursor.at += after.is_sign("/")
        phase = (tree.divide if after.is_sign("/") else tree.multiply)(phase, reader.factor(cursor))
    phase = Node(Kind.NEGATE, "", (phase,), sign.start, phase.end) if sign and sign.text == "-" else phase
    # In `5\angle 30^\circ - 10^\circ`, the phase goes on.
    while (
        is_degrees and (after := cursor.peek(1)) and ends_term(cursor.peek()) and spell(after.script("^")) == r"\circ"
    ):
        is_minus = cursor.take().text == "-"
        phase = tree.add(phase, tree.negate(reader.factor(cursor)) if is_minus else reader.factor(cursor))
    if not is_degrees and not phase.free and tree.PI not in tree.walk(phase):
        if reader.choose("a phase with no unit", "radians", "degrees") == "degrees":
            phase = Node(Kind.MULTIPLY, "degrees", (phase, tree.divide(tree.PI, tree.number(180))))
    magnitude, start = tree.multiply(*factors), factors[0].start
    factors.clear()
    turned = tree.function("exp", Node(Kind.MULTIPLY, "", (IMAGINARY, phase)))
    return Node(Kind.MULTIPLY, POLAR, (magnitude, turned), start, cursor.run[cursor.at - 1].end)


def read_parallel(reader: Reader, sign: Piece, cursor: Cursor, factors: list[Node]) -> Node | None:
    """It binds more tightly than a sum. The sign also joins strings, lines and distributions."""
    following = cursor.peek()
    is_doubled = sign.text == "/" and following is not None and following.is_sign("/")
    if not (sign.text in PARALLEL or is_doubled) or sign.scripts:
        return None
    is_circuit, has_ohms = "circuit" in reader.lexicon.topics, bool(OHMS.search(spell(cursor.run)))
    # With no word of circuits, only a side that works it out shows what is meant.
    is_worked = not all(any(own.is_sign(PARALLEL) for own in side) for side in reader.survey.sides)
    is_likely = has_ohms or (is_worked and any(map(IMPEDANCE.match, reader.survey.letters)))
    if not is_circuit and (is_doubled or not is_likely):
        return None
    run, start = cursor.run, cursor.at + is_doubled
    stops = (
        at
        for at in range(start + 1, len(run))
        if ends_term(run[at]) or run[at].is_sign(PARALLEL) or spell(run[at : at + 2]) == "//"
    )
    end = next(stops, len(run))
    other, outside = reader.expression(run[start:end]), []
    letters = ELEMENT if is_circuit else IMPEDANCE
    if any(own.free and not any(map(letters.match, own.free)) for own in (tree.multiply(*factors), other)):
        return None
    cursor.at = end
    if len(factors) > 1 and factors[-1].kind == Kind.SYMBOL and IMPEDANCE.match(factors[-1].text):
        # `g_m R_C \parallel R_L` is a gain, and `2R \parallel R` a resistance.
        options = ("the last factor", "the whole product")[:: 1 if factors[0].text.startswith("g") else -1]
        outside = (
            factors[:-1] if reader.choose("what stands before `\\parallel`", *options) == "the last factor" else []
        )
    one = tree.multiply(*factors[len(outside) :])
    if tree.INFINITY in (one, other):
        return tree.multiply(*outside, other if one == tree.INFINITY else one)
    return tree.multiply(*outside, tree.divide(ONE, tree.add(tree.divide(ONE, one), tree.divide(ONE, other))))
