"""Terms that hold an unknown macro. Nothing is guessed: the whole term is one unknown number."""

import re

from slipcheck.expr import tree
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import CLOSERS, OPENERS
from slipcheck.parse.pieces import Piece, Run, descend, letters_in, spell, term_end
from slipcheck.parse.symbols import is_guessed
from slipcheck.read.readings import Cursor

MACRO = re.compile(r"\\[a-zA-Z]+(?![a-zA-Z@])")
LETTER = re.compile(r"\\[a-zA-Z]+|([a-zA-Z])")
# The macro may hide the very variable that these act on.
OPERATORS = tree.BINDERS | {Kind.DERIVATIVE, Kind.DIFFERENTIAL, Kind.NABLA, Kind.ORDER, Kind.TENSOR}


def _is_macro(piece: Piece) -> bool:
    bracket = piece.text in OPENERS or piece.text in CLOSERS
    return piece.kind == "unknown" and not bracket and bool(MACRO.match(piece.text))


def unknown_macro(run: Run, *, is_strict: bool = False) -> str:
    """The reason to give if a run holds an unknown macro, or nothing. If strict, one taken for a symbol counts too."""
    pieces = (piece for inner in descend(run) for piece in inner)
    piece = next((own for own in pieces if _is_macro(own) or (is_strict and _is_symbol(own))), None)
    return f"unknown macro `{MACRO.findall(piece.text)[0]}`" if piece else ""


def _is_symbol(piece: Piece) -> bool:
    return piece.kind == "letter" and is_guessed(piece.text)


def read_sealed(cursor: Cursor) -> Node | None:
    """The term at the cursor, if one of its factors is an unknown macro. Only a whole coefficient stays outside."""
    run, end = cursor.run, term_end(cursor.run, cursor.at)
    term = run[cursor.at : end]
    if not any(map(_is_macro, term)):
        return None
    if any(piece.kind == "unknown" and not _is_macro(piece) for piece in term) or term[-1].kind == "sign":
        raise UnreadableError(unknown_macro(term))
    # A macro before a sign may be an operator on what follows, as in `\\foo -x`, or a sign itself.
    if end < len(run) and "{" not in term[-1].text and _is_macro(term[-1]) and len(term) == 1:
        raise UnreadableError(unknown_macro(term))
    counted = term[0].kind == "number" and term[0].text.isdigit() and not term[0].scripts and "{" in term[1].text
    cursor.at, rest = end, term[counted:]
    letters = tuple(map(tree.symbol, sorted(letters_in(rest) | set(LETTER.findall(spell(rest))) - {""})))
    sealed = Node(Kind.OPAQUE, spell(rest), letters, rest[0].start, rest[-1].end)
    if not counted:
        return sealed
    return Node(
        Kind.MULTIPLY,
        "",
        (Node(Kind.NUMBER, term[0].text, (), term[0].start, term[0].end), sealed),
        term[0].start,
        sealed.end,
    )


def refuse_operators(side: Run, node: Node) -> None:
    if not node.kinds.isdisjoint(OPERATORS) and Kind.OPAQUE in node.kinds and (reason := unknown_macro(side)):
        raise UnreadableError(reason)
