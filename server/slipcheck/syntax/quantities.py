"""Numbers as they are printed, and the units that follow them."""

import re
from itertools import pairwise

from slipcheck import limits
from slipcheck.syntax import tree
from slipcheck.syntax.applications import function_name
from slipcheck.syntax.pieces import ROUND, Piece, Run, UnreadableError, spell
from slipcheck.syntax.readings import Cursor, Reader
from slipcheck.syntax.superscripts import raised
from slipcheck.syntax.tree import Kind, Node
from slipcheck.syntax.unit_names import parse_unit

SCIENTIFIC = re.compile(r"([+-]?)(\d*[.,]?\d*)(?:[eEdD]([+-]?\d+))?")
E_NOTATION = re.compile(r"[eE][+-]?\d{1,3}")
UNCERTAIN_DIGITS = re.compile(r"\d{1,2}")
WITH_UNCERTAINTY = re.compile(rf"\.\d+\({UNCERTAIN_DIGITS.pattern}\)")
TIMES_TEN = re.compile(r"(?:\\times|\\cdot)10\^")
UNIT_SIGNS = {"/": "/", r"\cdot": r"\cdot", r"\mu": r"\mu ", r"\Omega": r"\Omega ", r"\AA": "Å"}
MOST_UNIT_PIECES = 12
# Side by side these add up, as in `5 ft 6 in`.
SUBDIVISIONS = {
    (parse_unit(larger), parse_unit(smaller))
    for larger, smaller in map(str.split, ("ft in", "lb oz", "day h", "h min", "min s", "m cm", "km m", "kg g"))
}


def read_number(reader: Reader, piece: Piece, cursor: Cursor) -> Node:
    if len(piece.text) > limits.NUMBER_DIGITS:
        raise limits.LimitError(f"a number is longer than the limit of {limits.NUMBER_DIGITS:,} digits")
    if not piece.primes and not piece.script("^") and (whole := _in_base(piece.text, spell(piece.script("_")))):
        return Node(Kind.NUMBER, whole)
    if piece.script("_") or piece.primes:
        raise UnreadableError("a number with a subscript or a prime is not modelled")
    digits, following = _digits(reader, piece.text), cursor.peek()
    if following and following.kind == "number" and not piece.scripts:
        raise UnreadableError("two numbers stand side by side")
    if following and following.is_sign((r"\dots",)) and "." in digits:
        return Node(Kind.NUMBER, digits + "...", (), piece.start, cursor.take().end)
    if not piece.scripts and (scientific := _read_e_notation(reader, piece, cursor)):
        return scientific
    node = Node(Kind.NUMBER, digits, (), piece.start, min(piece.end, piece.start + len(piece.text)))
    if following and not piece.scripts and _is_uncertainty(reader, digits, following):
        return node.spanning(piece.start, cursor.take().end)
    if following and digits.isdigit() and not piece.scripts and _is_mixed(reader, following):
        return Node(Kind.ADD, "mixed", (node, reader.factor(cursor)), piece.start, following.end)
    return raised(reader, node if piece.scripts else node.spanning(piece.start, piece.end), piece)


def _in_base(digits: str, base: str) -> str:
    """`1011_2` in decimal digits, or nothing."""
    fits = base in ("2", "8", "10") and digits.isdigit() and len(digits) > 1 and int(max(digits)) < int(base)
    return str(int(digits, int(base))) if fits else ""


def _read_e_notation(reader: Reader, number: Piece, cursor: Cursor) -> Node | None:
    """`1.5e-3` as programs print it, which may also be a multiple of Euler's number, less three."""
    rest = cursor.run[cursor.at : cursor.at + 3]
    rest = rest[:2] if len(rest) > 1 and rest[1].kind == "number" else rest
    if not E_NOTATION.fullmatch(spell(rest)) or rest[-1].end - number.end > len(r"\mathrm{e}{-000}"):
        return None
    touching = all(one.end + (one.text != "e") >= other.start for one, other in pairwise(rest))
    likely = touching and ("." in number.text or number.text == "1" or reader.survey.letters["e"] > 1)
    options = ("a power of ten", "?a letter") if likely else ("a letter", "a power of ten")
    if reader.choose("`e` in a number", *options) != "a power of ten":
        return None
    cursor.at += len(rest)
    return _scientific(number.text + spell(rest)).spanning(number.start, rest[-1].end)


def _digits(reader: Reader, text: str) -> str:
    if _may_be_binary(reader, text) and reader.choose("the numbers", "decimal", "?binary") == "binary":
        return str(int(text, 2))
    if "," not in text:
        dotted = re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text) and all(
            re.fullmatch(r"\d+(\.\d{3})?", own) for own in reader.survey.numbers
        )
        grouping = (
            dotted
            and reader.choose("a point in a number", "a decimal mark", "?a thousands separator") != "a decimal mark"
        )
        return text.replace(".", "") if grouping else text
    grouped = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text)
    if grouped and (text.count(",") > 1 or "." in text):
        return text.replace(",", "")
    if grouped and reader.choose("a comma in a number", "a thousands separator", "a decimal mark") != "a decimal mark":
        return text.replace(",", "")
    return text.replace(",", ".")


def _may_be_binary(reader: Reader, text: str) -> bool:
    found = reader.survey
    return len(text) > 1 and not found.letters and {*"".join(found.numbers)} == {"0", "1"}


def _is_uncertainty(reader: Reader, digits: str, bracket: Piece) -> bool:
    """The `(5)` of `1.234(5)`. After few decimals it is more likely a factor."""
    decimals = len(digits.partition(".")[2])
    if not decimals or bracket.text != ROUND or bracket.scripts or bracket.spaced:
        return False
    if not UNCERTAIN_DIGITS.fullmatch(spell(bracket.parts[0])):
        return False
    # An uncertainty is carried to the result. Where it is gone, a multiplication may have been forgotten.
    numerical = (text for text in map(spell, reader.survey.sides) if any(map(str.isdigit, text)))
    likely = decimals > 3 and all(map(WITH_UNCERTAINTY.search, numerical))
    options = ("an uncertainty", "a factor") if likely else ("a factor", "?an uncertainty")
    return reader.choose("bracketed digits after a decimal", *options) == "an uncertainty"


def _is_mixed(reader: Reader, fraction: Piece) -> bool:
    if (parts := _whole_parts(fraction)) is None:
        return False
    # While mixed numbers are being added, the fraction may be improper for a moment.
    options = ("a mixed number", "?a product") if parts[0] < parts[1] else ("a product", "?a mixed number")
    return reader.choose("a whole number before a fraction", *options) == "a mixed number"


def _whole_parts(piece: Piece) -> tuple[int, int] | None:
    if piece.text != r"\frac" or piece.scripts or any(len(part) != 1 or part[0].scripts for part in piece.parts):
        return None
    top, bottom = (part[0].text for part in piece.parts)
    return (int(top), int(bottom)) if top.isdigit() and bottom.isdigit() and len(top + bottom) < 12 else None


def read_quantity(reader: Reader, piece: Piece) -> Node:
    """A siunitx command."""
    value, _, unit = piece.text.partition("|")
    if not unit:
        return raised(reader, _scientific(value).spanning(piece.start, piece.end) if value else tree.ONE, piece)
    # A repair changes the digits alone. Their place is known only if the command was typed out, with no options.
    start = piece.end - len(f"{value}}}{{{unit}}}")
    typed = start - piece.start in (len(r"\SI{"), len(r"\qty{")) and not piece.scripts
    number = (_scientific(value, start if typed else None),) if value else ()
    # `\\SI{5}{m}^2` prints as five square metres, but is often meant as a square.
    powered, options = unit + _exponent(piece), ("of all of it", "of its unit") if value else ("of its unit",)
    if piece.scripts and parse_unit(powered) and reader.choose("a power after a quantity", *options) == "of its unit":
        return Node(Kind.UNIT, powered, number, piece.start, piece.end)
    return raised(reader, Node(Kind.UNIT, unit, number, piece.start, piece.end), piece)


def _scientific(text: str, start: int | None = None) -> Node:
    found = SCIENTIFIC.fullmatch(TIMES_TEN.sub("e", re.sub(r"\s|\\,|[{}]|(?<=\d)\(\d+\)", "", text)))
    if found is None or not re.search(r"\d", found[0]) or len(found[0]) > limits.NUMBER_DIGITS:
        raise UnreadableError(f"cannot read the number `{text}`")
    node = Node(Kind.NUMBER, found[2].replace(",", ".").rstrip(".") or "1")
    if start is not None and found[2] and text.startswith(found[1] + found[2]):
        node = node.spanning(start + found.start(2), start + found.end(2))
    if found[3]:
        node = Node(Kind.MULTIPLY, "", (node, Node(Kind.POWER, "", (tree.number(10), tree.number(int(found[3]))))))
    return tree.negate(node) if found[1] == "-" else node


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
    return reader.choose(r"`\Omega` after a number", *("ohms", "a variable")[:: 1 if likely else -1]) == "ohms"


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
