"""Steps, pulses and deltas as they are typed. Their letters have many other uses, so the text must support each."""

import re
from collections.abc import Mapping
from itertools import pairwise

from slipcheck.expr import tree
from slipcheck.expr.symbols import Trait
from slipcheck.expr.tree import ONE, ZERO, Kind, Node
from slipcheck.languages import GRAMMAR
from slipcheck.parse.links import Formula
from slipcheck.parse.pieces import ROUND, SQUARE, Piece, Run, descend, letters_in, spell
from slipcheck.prose.sentences import Prose
from slipcheck.read.integrals import read_integral
from slipcheck.read.readings import DOUBTFUL, Cursor, Reader
from slipcheck.read.superscripts import raised
from slipcheck.theories.transforms.context import is_about_signals
from slipcheck.theories.transforms.deltas import kronecker
from slipcheck.theories.transforms.reading import has_operator
from slipcheck.theories.transforms.terms import DELTA, HALF, step

STEP_LETTERS = frozenset({"u", "H", r"\theta", r"\Theta", r"\sigma", r"\epsilon", r"\varepsilon", r"\mathcal{U}"})
_BEFORE = rf"(?P<before>§),? (?:{GRAMMAR['is']} )?(?:[\w']{{1,40}}[ ']){{0,2}}{GRAMMAR['step']}(?! respon)"
NAMED_STEP = re.compile(rf"{GRAMMAR['step']}(?: [\w']+)?[ ,(]*(?P<after>§)|{_BEFORE}")
FREQUENCY_LETTERS = frozenset({"s", "z", "j", "i", r"\mathrm{j}", r"\mathrm{i}"})
DELAY = re.compile(r"[ac1-9]|\d?\\pi")
# Of one of these alone, a delta is as often a field, such as the contrast of a density.
PLACES = frozenset("xrkz")
COUNTERS = frozenset("nkm")
TIME_LETTERS = COUNTERS | {"t", r"\tau", r"\lambda", r"\omega"}


def declare_steps(prose: Prose, formulas: Mapping[int, Formula]) -> dict[int, list[Trait]]:
    """A step is often named after the formula that uses it, so the name holds from the start of its sentence."""
    declared: dict[int, list[Trait]] = {}
    for found in NAMED_STEP.finditer(prose.text):
        at = found.start("after" if found["after"] else "before")
        index = next((own for own in formulas if prose.offsets[own] == at), None)
        formula = formulas[index] if index is not None else Formula()
        run = next((side.run for side in (*(link.left for link in formula.links[:1]), *formula.loose)), ())
        if index is not None and 0 < len(run) < 3 and (run[0].text in STEP_LETTERS or run[0].text in ("1", "U", "Y")):
            first = min(own for own in formulas if own >= prose.first_item(index))
            declared.setdefault(first, []).append(Trait(run[0].text, "step"))
    return declared


def read_jump(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    bracket = cursor.peek()
    if bracket is None or bracket.text not in (ROUND, SQUARE) or not bracket.parts[0] or bracket.script("_"):
        return None
    inside, name = bracket.parts[0], piece.text.strip()
    if name == r"\delta":
        found = _delta(reader, piece, bracket)
    elif name in ("rect", "tri") or (name in (r"\Pi", r"\Lambda") and "pulse" in reader.lexicon.topics):
        found = None if piece.scripts else _pulse(reader.expression(inside), is_triangle=name in ("tri", r"\Lambda"))
    else:
        found = _step(reader, piece, bracket) if name in STEP_LETTERS or "step" in reader.symbols[name].traits else None
    if found is None or any(own.is_sign((",", ";")) for own in inside) or _is_being_defined(reader, piece):
        return None
    if reader.choose(f"`{name}`", "a delta or a step", DOUBTFUL + "something else") == "something else":
        return None
    return raised(reader, found, cursor.take())


def _is_being_defined(reader: Reader, piece: Piece) -> bool:
    left = reader.survey.sides[0]
    return (
        len(left) == 2
        and left[0].text == piece.text
        and not left[0].scripts
        and spell(left[1].parts[0] if left[1].parts else ()) in ("t", "x", "n", "k", "r")
    )


def _is_discrete(bracket: Piece) -> bool:
    letters = letters_in(bracket.parts[0])
    return (
        bool(letters & COUNTERS)
        and letters <= COUNTERS | {"N", "M", "L"}
        and (bracket.text == SQUARE or "n" in letters)
    )


def _delta(reader: Reader, piece: Piece, bracket: Piece) -> Node | None:
    topics, found, inside = reader.lexicon.topics, reader.survey, bracket.parts[0]
    order = re.fullmatch(r"(?:\(([1-4])\))?", spell(piece.script("^")))
    is_spatial = any(name.startswith(r"\mathbf") for name in letters_in(inside)) or r"\vec" in spell(inside)
    if (
        order is None
        or piece.script("_")
        or is_spatial
        or r"\delta" in found.bare
        or any(own.is_sign(",") for own in inside)
    ):
        return None
    is_sifted = r"\int" in found.signs and any(own.rstrip("'") in letters_in(inside) for own in found.differentials)
    is_taken = r"\delta" in reader.symbols.functions or r"\delta" in reader.symbols.values
    is_field = bracket.text == ROUND and spell(inside) in PLACES and r"\int" not in found.signs
    is_signal = (
        "step" in topics
        or (is_about_signals(reader.lexicon) and not is_field)
        or has_operator(found.sides)
        or (r"\sum" in found.signs and _is_discrete(bracket))
    )
    if "delta" not in topics and (is_taken or not (is_sifted or is_signal)):
        return None
    if _is_discrete(bracket):
        return None if piece.scripts else kronecker(reader.expression(inside))
    return tree.function(DELTA, tree.number(piece.primes + int(order[1] or 0)), reader.expression(inside))


def _step(reader: Reader, piece: Piece, bracket: Piece) -> Node | None:
    inside, delay = bracket.parts[0], piece.script("_")
    is_declared = "step" in reader.symbols[piece.text].traits
    if piece.script("^") or letters_in(inside) & FREQUENCY_LETTERS or any(own.is_sign(",") for own in inside):
        return None
    if not is_declared and (piece.primes or not _is_usual_step(reader, piece, inside)):
        return None
    # `u_c(t)` starts at `c`.
    is_named = (
        "step" in reader.lexicon.topics and has_operator(reader.survey.sides) and "U" not in reader.survey.letters
    )
    if delay and not (is_named and piece.text == "u" and spell(inside) == "t" and DELAY.fullmatch(spell(delay))):
        return None
    argument = tree.subtract(reader.expression(inside), reader.expression(delay) if delay else ZERO)
    if piece.primes:
        return tree.function(DELTA, tree.number(piece.primes - 1), argument)
    return step(tree.add(argument, HALF) if _is_discrete(bracket) else argument)


def _is_usual_step(reader: Reader, piece: Piece, inside: Run) -> bool:
    topics, found, name = reader.lexicon.topics, reader.survey, piece.text
    if (
        name in reader.symbols.functions
        or name in reader.symbols.values
        or name in found.bare
        or (name == "u" and "U" in found.letters)
    ):
        return False
    is_shifted, is_transformed = len(inside) > 1, has_operator(found.sides)
    if not letters_in(inside) or (
        name == "H" and letters_in(inside) & {r"\omega", "w", "f", r"\Omega"} and not is_shifted
    ):
        return False
    if name != "u":
        is_german = name in (r"\sigma", r"\epsilon", r"\varepsilon") and "t" in letters_in(inside) and is_transformed
        is_usual = name in ("H", r"\Theta", r"\theta", r"\mathcal{U}") and (
            is_shifted or is_transformed or r"\int" in found.signs
        )
        return (is_german or is_usual) and ("step" in topics or (is_transformed and is_shifted))
    if "step" not in topics and not is_transformed and letters_in(inside).isdisjoint(TIME_LETTERS):
        # Of a place, it is the unknown of a differential equation.
        return False
    if "step" not in topics and "control" in topics:
        return False
    switches = is_shifted or is_transformed or "*" in found.signs or any("^" in spell(side) for side in found.sides)
    return "step" in topics or (switches and (is_transformed or is_about_signals(reader.lexicon)))


def _pulse(argument: Node, *, is_triangle: bool) -> Node:
    reach = ONE if is_triangle else HALF
    window = tree.multiply(step(tree.add(argument, reach)), step(tree.subtract(reach, argument)))
    return tree.multiply(tree.subtract(ONE, tree.function("abs", argument)), window) if is_triangle else window


def read_sided_zero(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    """The `0^-` of a Laplace transform's lower limit and of its initial values."""
    side, found = spell(piece.script("^")), reader.survey
    if piece.text != "0" or side not in ("+", "-") or not (r"\int" in found.signs or has_operator(found.sides)):
        return None
    return Node(Kind.ADD, side, (ZERO, ZERO))


def read_whole_line(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    """An integral of a delta that prints no limits runs over everything, unless the result keeps its variable."""
    if not piece.is_sign((r"\int",)) or piece.scripts or r"\delta" not in reader.survey.letters:
        return None
    variables, rest = reader.survey.differentials, cursor.run[cursor.at :]
    pairs = [pair for run in descend(rest) for pair in pairwise(run)]
    arguments = [
        after.parts[0]
        for own, after in pairs
        if own.text == r"\delta" and after.text == ROUND and _delta(reader, own, after)
    ]
    others = [side for side in reader.survey.sides if not any(own.is_sign((r"\int",)) for own in side)]
    if len({*variables}) != 1 or not any(variables[0].rstrip("'") in letters_in(own) for own in arguments):
        return None
    if any(spell((own,)) == variables[0] for side in others for run in descend(side) for own in run):
        return None
    infinity = Piece("sign", r"\infty", piece.end, piece.end)
    limited = piece._replace(scripts=(("_", (infinity._replace(text="-"), infinity)), ("^", (infinity,))))
    return read_integral(reader, limited, cursor)
