"""A term that cannot be read, as its coefficient times a name. Algebra can still move it about."""

from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.pieces import Piece, Run, descend, spell, term_end
from slipcheck.read.derivatives import D_MARKS
from slipcheck.read.readings import Cursor, Reader

LINEAR = words.INTEGRALS | {r"\sum", r"\partial", r"\nabla"}
# These bind more tightly than a plus sign, and let a coefficient out. Any other sign may be a separator.
PRODUCTS = LINEAR | {r"\cdot", r"\times", r"\otimes", r"\circ", r"\wedge", r"\odot", r"\star", r"\prod", "*", "/", "!"}


def read_unread(reader: Reader, cursor: Cursor) -> Node | None:
    """The term at the cursor. None if it is not sure to be a term."""
    run, start = cursor.run, cursor.at
    end = term_end(run, start + 1)
    term = run[start:end]
    if not term or term[-1].kind == "sign" or not all(map(_stays_in_term, term)):
        return None
    # A macro before a sign may be an operator on what follows, or a sign itself.
    if end < len(run) and term[-1].kind in ("unknown", "name") and "{" not in term[-1].text and not term[-1].scripts:
        return None
    count = 0
    while count < len(term) - 1 and _is_coefficient(reader, term[count], term[count + 1]):
        count += 1
    factors = [reader.expression((piece,)) for piece in term[:count]] + [_rest(reader, term[count:])]
    cursor.at = end
    return Node(Kind.MULTIPLY, "", tuple(factors), term[0].start, term[-1].end) if count else factors[0]


def _stays_in_term(piece: Piece) -> bool:
    is_macro = piece.text[1:2].isalpha() and piece.text not in words.OPENERS and piece.text not in words.CLOSERS
    return piece.text in PRODUCTS if piece.kind == "sign" else piece.kind not in ("unknown", "row", "cell") or is_macro


def _is_coefficient(reader: Reader, piece: Piece, following: Piece) -> bool:
    """What stands before an operation, a bracket or a lone macro may be its operand or its name."""
    if following.kind == "sign" and following.text not in LINEAR:
        return False
    if following.kind == "unknown" and "{" not in following.text and not following.scripts:
        return False
    if piece.kind not in ("number", "letter", "command") or (piece.kind != "number" and following.kind == "bracket"):
        return False
    if any(own.text in D_MARKS for run in descend((piece,)) for own in run):
        return False
    try:
        reader.expression((piece,))
    except UnreadableError:
        return False
    return True


def _rest(reader: Reader, run: Run) -> Node:
    """A tensor has a name and no value, and one with a body is a linear operator."""
    first = run[0]
    if first.is_sign(LINEAR) and len(run) > 1 and (first.text in words.BIG_OPERATORS or len(run) == 2):
        try:
            return Node(Kind.TENSOR, spell(run[:1]), (reader.expression(run[1:]),), first.start, run[-1].end)
        except UnreadableError:
            pass
    return Node(Kind.TENSOR, spell(run), (), first.start, run[-1].end)
