"""Numbers as they are printed, and the units that follow them."""

import re

from slipcheck import limits
from slipcheck.syntax import tree
from slipcheck.syntax.pieces import Piece, UnreadableError
from slipcheck.syntax.readings import Cursor, Reader
from slipcheck.syntax.symbols import raised
from slipcheck.syntax.tree import Kind, Node

SCIENTIFIC = re.compile(r"([+-]?)(\d*[.,]?\d*)(?:[eEdD]([+-]?\d+))?")


def read_number(reader: Reader, piece: Piece, cursor: Cursor) -> Node:
    if len(piece.text) > limits.NUMBER_DIGITS:
        raise limits.LimitError(f"a number is longer than the limit of {limits.NUMBER_DIGITS:,} digits")
    if piece.script("_") or piece.primes:
        raise UnreadableError("a number with a subscript or a prime is not modelled")
    digits, following = _digits(reader, piece.text), cursor.peek()
    if following and following.kind == "number" and not piece.scripts:
        raise UnreadableError("two numbers stand side by side")
    if following and following.is_sign((r"\dots",)) and "." in digits:
        return Node(Kind.NUMBER, digits + "...", (), piece.start, cursor.take().end)
    node = Node(Kind.NUMBER, digits, (), piece.start, min(piece.end, piece.start + len(piece.text)))
    if following and digits.isdigit() and not piece.scripts and _is_proper_fraction(following):
        if reader.choose("a whole number before a fraction", "a mixed number", "?a product") == "a mixed number":
            return Node(Kind.ADD, "mixed", (node, reader.factor(cursor)), piece.start, following.end)
    return raised(reader, node if piece.scripts else node.spanning(piece.start, piece.end), piece)


def _digits(reader: Reader, text: str) -> str:
    if "," not in text:
        return text
    grouped = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text)
    if grouped and (text.count(",") > 1 or "." in text):
        return text.replace(",", "")
    if grouped and reader.choose("a comma in a number", "a thousands separator", "a decimal mark") != "a decimal mark":
        return text.replace(",", "")
    return text.replace(",", ".")


def _is_proper_fraction(piece: Piece) -> bool:
    if piece.text != r"\frac" or piece.scripts or any(len(part) != 1 or part[0].scripts for part in piece.parts):
        return False
    top, bottom = (part[0].text for part in piece.parts)
    return top.isdigit() and bottom.isdigit() and len(top + bottom) < 12 and int(top) < int(bottom)


def read_quantity(reader: Reader, piece: Piece) -> Node:
    """A siunitx command."""
    value, _, unit = piece.text.partition("|")
    number = (_scientific(value).spanning(piece.start, piece.end),) if value else ()
    node = Node(Kind.UNIT, unit, number, piece.start, piece.end) if unit else number[0] if number else tree.ONE
    return raised(reader, node, piece)


def _scientific(text: str) -> Node:
    found = SCIENTIFIC.fullmatch(re.sub(r"\s|\\,|[{}]", "", text))
    if found is None or not re.search(r"\d", found[0]) or len(found[0]) > limits.NUMBER_DIGITS:
        raise UnreadableError(f"cannot read the number `{text}`")
    node = Node(Kind.NUMBER, found[2].replace(",", ".").rstrip(".") or "1")
    if found[3]:
        node = Node(Kind.MULTIPLY, "", (node, Node(Kind.POWER, "", (tree.number(10), tree.number(int(found[3]))))))
    return tree.negate(node) if found[1] == "-" else node


def read_unit(reader: Reader, piece: Piece, cursor: Cursor, factors: list[Node]) -> Node | None:
    """Upright text after a number, as its unit; otherwise None."""
    following = cursor.peek()
    if piece.kind not in ("word", "text") or piece.script("_") or (following and following.kind == "bracket"):
        return None
    if not factors or (factors[-1].free and factors[-1].kind != Kind.UNIT):
        return None
    return raised(reader, Node(Kind.UNIT, piece.text.strip(), (), piece.start, piece.end), piece)
