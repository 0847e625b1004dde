"""Index notation, where a superscript is no power and a repeated index is a sum."""

from slipcheck.syntax.pieces import Piece, UnreadableError, spell
from slipcheck.syntax.readings import Cursor, Reader
from slipcheck.syntax.tree import Node

SPACETIME_INDICES = frozenset({r"\mu", r"\nu", r"\alpha", r"\beta", r"\rho", r"\sigma", r"\lambda", r"\gamma"})


def read_tensor(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    """None unless the piece carries tensor indices."""
    raised = [part.text for part in piece.script("^")]
    summed = "summation convention" in reader.lexicon.topics
    if (
        raised
        and SPACETIME_INDICES.issuperset(raised)
        and (summed or not reader.survey.in_subscripts.isdisjoint(raised))
    ):
        raise UnreadableError(f"`{spell((piece,))}` is index notation")
    return None
