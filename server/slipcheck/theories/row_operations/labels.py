"""The operations that are written on an arrow, as in `R_2 \\to R_2 - 3R_1`."""

import re
from typing import NamedTuple

from slipcheck.expr import tree
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.tree import Kind, Node
from slipcheck.read.reader import read_text

ROW = r"\xi_{%s}"
ROMAN = ("I", "II", "III", "IV", "V", "VI")
FONT = re.compile(r"\\(?:text|math)(?:rm|bf|it|sf)?\s*\{([^{}]*)\}")
LINE = re.compile(r"(?:(?<![A-Z])(?P<letter>[RrLlZzFfEC])|\\rho|\\ell)\s*+_?\s*+(?:\{\s*(\d)\s*\}|(\d))'?")
NUMERAL = re.compile(r"(?<![A-Za-z])(?:I{1,3}|IV|VI?)(?![A-Za-z])")
# The first command may be the author's own arrow.
ARROW = re.compile(
    r"^\W*\\[a-zA-Z]+(?=\{)|\\(?:x(?:long)?(?:right|Right)arrow|overset|underset|stackrel|substack|sim|scriptstyle)(?![a-z])"
)
LAYOUT = re.compile(
    r"%.*|\\begin\{(?:sub)?array\}\{\w+\}|\\(?:begin|end)\{\w+\}|\\(?:left|right)(?![a-z])|\\\[|\\[,;:! ]|[&$~]"
)
SEPARATOR = re.compile(r"\\\\|\\q?quad|[,;]|\band\b")
SWAP = re.compile(r"\\(?:long)?leftrightarrow|\\(?:leftright|rightleft)arrows|\\Leftrightarrow")
BECOMES = re.compile(r"\\(?:to|mapsto|gets|(?:long)?(?:right|left)arrow)(?![a-z])|:?=")


class Operation(NamedTuple):
    """New rows, each a combination of the old ones."""

    rows: dict[int, Node]
    is_on_columns: bool


def read_label(source: str) -> list[list[Operation]] | None:
    """For each operation on an arrow, what it may mean. None if some part cannot be read."""
    text = LAYOUT.sub(" ", ARROW.sub(" ", FONT.sub(r" \1 ", source.replace("\\\\", ";"))))
    parts = [part.strip() for part in SEPARATOR.split(_ungrouped(text))]
    try:
        return [_meanings(part) for part in parts if part and not BECOMES.fullmatch(part)]
    except UnreadableError:
        return None


def _ungrouped(text: str) -> str:
    """The brackets of the arrow's own arguments part operations. Those of a fraction or a subscript stay."""
    kept, found, is_operand = [], "", False
    for character in text:
        if character == "{":
            kept.append(
                is_operand
                or found.rstrip().endswith(("_", "^", "frac", "sqrt"))
                or bool(re.search(r"frac *\d$", found))
            )
        is_operand = character == "}" and bool(kept) and kept[-1] and bool(re.search(r"frac *\{[^{}]*$", found))
        stays = kept[-1] if character == "{" else kept.pop() if character == "}" and kept else character not in "[]}"
        found += character if stays else ";"
    return found


def _meanings(text: str) -> list[Operation]:
    is_on_columns = any(own["letter"] == "C" for own in LINE.finditer(text))
    text = LINE.sub(lambda own: " " + ROW % (own[2] or own[3]) + " ", text)
    text = NUMERAL.sub(lambda own: " " + ROW % (ROMAN.index(own[0]) + 1) + " ", text)
    sides = [read_text(own.replace(":", "/")) for own in BECOMES.split(SWAP.sub("=", text))]
    rows = [sorted(map(row_number, filter(row_number, side.free))) for side in sides]
    lone = [row_number(side.text) for side in sides]
    if not all(rows) or len(sides) > 2:
        raise UnreadableError("the label names no rows")
    if (len(sides) == 1 and lone[0]) or not all(map(_is_linear, sides)):
        raise UnreadableError("the label names a map, such as an elimination matrix")
    if len(sides) == 1:
        # `R_2 - 3R_1` and `-3R_1 + R_2` both change the second row.
        terms = [row_number(term.text) for term in tree.terms_of(sides[0])]
        return [Operation({row: sides[0]}, is_on_columns) for row in list(filter(None, terms)) or rows[0]]
    if all(lone):
        # A one-way arrow between two rows is a loose way to swap them, or else copies one.
        moves = [{lone[0]: sides[1]}, {lone[1]: sides[0]}]
        return [Operation(own, is_on_columns) for own in (moves[0] | moves[1], *moves * (not SWAP.search(text)))]
    if not any(lone):
        raise UnreadableError("the label does not say which row changes")
    return [Operation({max(lone): sides[bool(lone[0])]}, is_on_columns)]


def _is_linear(node: Node) -> bool:
    holding = [at for at, child in enumerate(node.children) if any(map(row_number, child.free))]
    if node.kind == Kind.SYMBOL or not holding:
        return True
    is_multiple = (node.kind == Kind.MULTIPLY and len(holding) == 1) or (node.kind == Kind.DIVIDE and holding == [0])
    return (is_multiple or node.kind in (Kind.ADD, Kind.NEGATE)) and all(map(_is_linear, node.children))


def names_an_entry(source: str, names: frozenset[str]) -> bool:
    """In a matrix of resistances, `R_1 \\to R_2` is a limit."""
    return any(f"{own['letter']}_{{{own[2] or own[3]}}}" in names for own in LINE.finditer(source))


def row_number(name: str) -> int:
    """Rows count from 1, so 0 says that a name is no row."""
    return int(name[-2]) if name[-2:-1].isdigit() and name == ROW % name[-2] else 0
