"""Units as they are typed: after a number, or in a siunitx command."""

from slipcheck.expr import tree
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.unit_names import parse_unit
from slipcheck.parse.pieces import ROUND, Piece, Run, spell
from slipcheck.read.applications import function_name
from slipcheck.read.numbers import scientific_number
from slipcheck.read.readings import Cursor, Meaning, Reader
from slipcheck.read.superscripts import raised

UNIT_SIGNS = {"/": "/", r"\cdot": r"\cdot", r"\mu": r"\mu ", r"\Omega": r"\Omega ", r"\AA": "Å"}
MOST_UNIT_PIECES = 12
# Side by side these add up, as in `5 ft 6 in`.
SUBDIVISIONS = {
    (parse_unit(larger), parse_unit(smaller))
    for larger, smaller in map(str.split, ("ft in", "lb oz", "day h", "h min", "min s", "m cm", "km m", "kg g"))
}


def read_quantity(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    """A siunitx command."""
    if piece.kind != "quantity":
        return None
    value, _, unit = piece.text.partition("|")
    if not unit:
        return raised(reader, scientific_number(value).spanning(piece.start, piece.end) if value else tree.ONE, piece)
    # A repair changes the digits alone. Their place is known only if the command was typed out, with no options.
    start = piece.end - len(f"{value}}}{{{unit}}}")
    typed = start - piece.start in (len(r"\SI{"), len(r"\qty{")) and not piece.scripts
    number = (scientific_number(value, start if typed else None),) if value else ()
    # `\\SI{5}{m}^2` prints as five square metres, but is often meant as a square.
    powered, options = unit + _exponent(piece), ("of all of it", "of its unit") if value else ("of its unit",)
    if piece.scripts and parse_unit(powered) and reader.choose("a power after a quantity", *options) == "of its unit":
        return Node(Kind.UNIT, powered, number, piece.start, piece.end)
    return raised(reader, Node(Kind.UNIT, unit, number, piece.start, piece.end), piece)


def read_unit(reader: Reader, piece: Piece, cursor: Cursor, factors: list[Node]) -> Node | None:
    """Upright text after a number, as its unit; otherwise None. The number moves from `factors` into the unit."""
    last = factors[-1]
    if last.free or Kind.HOLE in last.kinds or piece.script("_"):
        return None
    start = cursor.at - 1
    degrees = last.text == "degrees" and _spell_unit(piece).strip()[:1] in ("C", "F", "K")
    text, end = _longest_unit(cursor.run, start, r"^\circ " if degrees else "")
    if text and not _may_be_unit(reader, cursor.run, start, end):
        return None
    if not text:
        return _unknown_unit(reader, piece, cursor)
    cursor.at, stop = end, cursor.run[end - 1].end
    if Kind.UNIT in last.kinds or not _binds_to_number(reader, cursor.run, start):
        return Node(Kind.UNIT, text, (), piece.start, stop)
    factors.pop()
    quantity = Node(Kind.UNIT, text, (last.children[0] if degrees else last,), last.start, stop)
    if factors and factors[-1].kind == Kind.UNIT and (parse_unit(factors[-1].text), parse_unit(text)) in SUBDIVISIONS:
        larger = factors.pop()
        return Node(Kind.ADD, "", (larger, quantity), larger.start, stop)
    return quantity


def _longest_unit(run: Run, start: int, text: str) -> tuple[str, int]:
    """A unit may be typed in many pieces, as `\\mu\\mathrm{m}/\\mathrm{s}^2` is."""
    best = "", start
    for at in range(start, min(start + MOST_UNIT_PIECES, len(run))):
        piece = run[at]
        celsius = r"\circ" in text[-8:] and piece.text in ("C", "F") and not piece.scripts
        light = text.endswith("eV/") and piece.text == "c"
        spelled = piece.text + _exponent(piece) if celsius or light else _spell_unit(piece)
        if not spelled:
            break
        joined = text.endswith(r"\mu ") or (piece.text == r"\Omega" and not piece.spaced) or spelled == "/" or light
        text += spelled if joined or not text or text.endswith("/") else " " + spelled
        if piece.kind != "sign" and parse_unit(text):
            best = text.strip(), at + 1
    return best


def _spell_unit(piece: Piece) -> str:
    """Nothing if the piece cannot be part of a unit."""
    if piece.script("_") or piece.primes:
        return ""
    if piece.kind in ("word", "text"):
        return piece.text.strip() + _exponent(piece)
    if piece.kind == "quantity":
        return piece.text[1:] + _exponent(piece) if piece.text.startswith("|") else ""
    if piece.text in UNIT_SIGNS:
        return UNIT_SIGNS[piece.text] + _exponent(piece)
    if piece.text not in (r"\frac", ROUND) and piece.kind != "group":
        return ""
    parts = [[part.text if part.text == "1" else _spell_unit(part) for part in run] for run in piece.parts]
    if not all(map(all, parts)):
        return ""
    inner = "/".join(f"({' '.join(part)})" for part in parts if part)
    return (f"({inner})" if inner else "") + _exponent(piece)


def _exponent(piece: Piece) -> str:
    return f"^{{{spell(piece.script('^'))}}}" if piece.script("^") else ""


def _may_be_unit(reader: Reader, run: Run, start: int, end: int) -> bool:
    """`2\\min(a, b)`, `2\\mathrm{H}(x)` and `2\\Omega` hold no unit."""
    piece, following = run[start], run[end] if end < len(run) else None
    operand = following if following and following.kind != "sign" and end == start + 1 else None
    if operand and (function_name(piece) or (operand.kind == "bracket" and not piece.spaced)):
        return False
    if end > start + 1 or piece.text != r"\Omega":
        return True
    if not piece.spaced or piece.scripts or operand:
        return False
    likely = run[start - 1].text not in ("2", "3", "4") or not {"R", "Z"}.isdisjoint(reader.survey.letters)
    likely |= any(other.kind in ("word", "text") for other in run)
    return reader.choose(r"`\Omega` after a number", *("ohms", Meaning.VARIABLE)[:: 1 if likely else -1]) == "ohms"


def _binds_to_number(reader: Reader, run: Run, start: int) -> bool:
    """The unit in `10 m / 2 s` is below the slash, and that in `1/2 m` is not."""
    if start < 2 or not run[start - 2].is_sign("/") or any(map(_spell_unit, run[max(start - 3, 0) : start - 2])):
        return True
    return reader.choose("a unit after a quotient", "that of all of it", "the divisor's") == "the divisor's"


def _unknown_unit(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    following = cursor.peek()
    if piece.kind not in ("word", "text") or function_name(piece) or (following and following.kind == "bracket"):
        return None
    return raised(reader, Node(Kind.UNIT, piece.text.strip(), (), piece.start, piece.end), piece)
