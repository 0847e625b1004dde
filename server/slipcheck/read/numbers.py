"""Numbers as they are printed: digit groups, decimal marks, other bases, uncertainties and mixed numbers."""

import re
from itertools import pairwise

from slipcheck import limits
from slipcheck.expr import tree
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.pieces import ROUND, Piece, spell
from slipcheck.read.readings import DOUBTFUL, Cursor, Meaning, Reader
from slipcheck.read.superscripts import raised

SCIENTIFIC = re.compile(r"([+-]?)(\d*+[.,]?\d*+)(?:[eEdD]([+-]?\d+))?")
E_NOTATION = re.compile(r"[eE][+-]?\d{1,3}")
UNCERTAIN_DIGITS = re.compile(r"\d{1,2}")
WITH_UNCERTAINTY = re.compile(rf"\.\d+\({UNCERTAIN_DIGITS.pattern}\)")
LIKELY_DECIMAL = re.compile(r"0,\d+|\d+,(?:\d{1,2}|\d{2,}[1-9])")
TIMES_TEN = re.compile(r"(?:\\times|\\cdot)10\^")


def read_number(reader: Reader, piece: Piece, cursor: Cursor) -> Node:
    if len(piece.text) > limits.NUMBER_DIGITS:
        raise limits.LimitError(f"a number is longer than the limit of {limits.NUMBER_DIGITS:,} digits")
    if not piece.primes and not piece.script("^") and (whole := in_base(piece.text, spell(piece.script("_")))):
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


def in_base(digits: str, base: str) -> str:
    """`1011_2` in decimal digits, or nothing. In a rarer base, two digits may name a knot or a screw axis."""
    shortest = 2 if base in ("2", "8", "10") else 3 if base in ("3", "4", "5", "6", "7", "9") else 0
    fits = 0 < shortest <= len(digits) and digits.isdigit() and int(max(digits)) < int(base)
    return str(int(digits, int(base))) if fits else ""


def _read_e_notation(reader: Reader, number: Piece, cursor: Cursor) -> Node | None:
    """`1.5e-3` as programs print it, which may also be a multiple of Euler's number, less three."""
    rest = cursor.run[cursor.at : cursor.at + 3]
    if rest and rest[0].text == "e" and re.fullmatch(r"-?\d{1,3}", above := spell(rest[0].script("^"))):
        if reader.choose("a power of `e` after a number", Meaning.LETTER, "?a power of ten") != Meaning.LETTER:
            return scientific_number(f"{number.text}e{above}").spanning(number.start, cursor.take().end)
    rest = rest[:2] if len(rest) > 1 and rest[1].kind == "number" else rest
    if not E_NOTATION.fullmatch(spell(rest)) or rest[-1].end - number.end > len(r"\mathrm{e}{-000}"):
        return None
    touching = all(one.end + (one.text != "e") >= other.start for one, other in pairwise(rest))
    likely = touching and ("." in number.text or number.text == "1" or reader.survey.letters["e"] > 1)
    options = ("a power of ten", DOUBTFUL + Meaning.LETTER) if likely else (Meaning.LETTER, "a power of ten")
    if reader.choose("`e` in a number", *options) != "a power of ten":
        return None
    cursor.at += len(rest)
    return scientific_number(number.text + spell(rest)).spanning(number.start, rest[-1].end)


def _digits(reader: Reader, text: str) -> str:
    if _may_be_binary(reader, text) and reader.choose("the numbers", Meaning.DECIMAL, "?binary") == "binary":
        return str(int(text, 2))
    if "," not in text:
        dotted = re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text) and all(
            re.fullmatch(r"\d+(\.\d{3})?", own) for own in reader.survey.numbers
        )
        grouping = (
            dotted
            and reader.choose("a point in a number", Meaning.DECIMAL_MARK, "?a thousands separator")
            != Meaning.DECIMAL_MARK
        )
        return text.replace(".", "") if grouping else text
    grouped = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text)
    if grouped and (text.count(",") > 1 or "." in text):
        return text.replace(",", "")
    if grouped and _choose_comma(reader) != Meaning.DECIMAL_MARK:
        return text.replace(",", "")
    return text.replace(",", ".")


def _choose_comma(reader: Reader) -> str:
    """A decimal seldom ends in a zero, so `1,500` is one only among other decimal commas."""
    is_shown = "decimal comma" in reader.lexicon.topics or any(map(LIKELY_DECIMAL.fullmatch, reader.survey.numbers))
    return reader.choose(
        "a comma in a number", "a thousands separator", DOUBTFUL * (not is_shown) + Meaning.DECIMAL_MARK
    )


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
    options = ("an uncertainty", Meaning.FACTOR) if likely else (Meaning.FACTOR, "?an uncertainty")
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


def scientific_number(text: str, start: int | None = None) -> Node:
    found = SCIENTIFIC.fullmatch(TIMES_TEN.sub("e", re.sub(r"\s|\\,|[{}]|(?<=\d)\(\d+\)", "", text)))
    if found is None or not re.search(r"\d", found[0]) or len(found[0]) > limits.NUMBER_DIGITS:
        raise UnreadableError(f"cannot read the number `{text}`")
    node = Node(Kind.NUMBER, found[2].replace(",", ".").rstrip(".") or "1")
    if start is not None and found[2] and text.startswith(found[1] + found[2]):
        node = node.spanning(start + found.start(2), start + found.end(2))
    if found[3]:
        node = Node(Kind.MULTIPLY, "", (node, Node(Kind.POWER, "", (tree.number(10), tree.number(int(found[3]))))))
    return tree.negate(node) if found[1] == "-" else node
