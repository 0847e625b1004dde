"""What is struck out of both sides of an equation, so that the rest of its chain goes on without it."""

from collections.abc import Iterator

from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UnreadableError
from slipcheck.parse.lexemes import STRUCK, STRUCK_END, Lexeme
from slipcheck.parse.parser import parse
from slipcheck.parse.pieces import Run, split

MARK = r"\struck@"
LAYOUT = ("GAP", "HEDGE", "LABEL", "ROW", "CELL")
Span = tuple[int, int]


def without_struck(members: list[list[Lexeme]]) -> list[list[Lexeme]]:
    """The first members of a chain without the factor or the term that is struck out of each, if more follow.

    If it is struck out of only some terms, or of a denominator, the step is no such cancelling, and none are given.
    """
    spans = [list(_spans(member)) for member in members]
    count = next((at for at, found in enumerate(spans) if not found), 0)
    struck = list(zip(members[:count], spans, strict=False))
    texts = {tuple(own.text for own in member[start:end]) for member, found in struck for start, end in found}
    if count < 2 or len(texts) != 1:
        return []
    try:
        runs = [parse([own for own in _replaced(*pair, "LETTER", MARK) if own.type not in LAYOUT]) for pair in struck]
    except UnreadableError:
        return []
    counts = [len(found) for _, found in struck]
    if list(map(_count_as_factor, runs)) == counts:
        return [_replaced(*pair, "NUMBER", "1") for pair in struck]
    if {*counts} == {1} and {*map(_sign_as_term, runs)} in ({"+"}, {"-"}):
        return [_replaced(*pair, "NUMBER", "0") for pair in struck]
    return []


def _spans(member: list[Lexeme]) -> Iterator[Span]:
    start = None
    for at, lexeme in enumerate(member):
        if lexeme.type == "HEDGE" and lexeme.text == STRUCK:
            start = at
        elif lexeme.type == "HEDGE" and lexeme.text == STRUCK_END and start is not None and start + 1 < at:
            yield start, at + 1
            start = None


def _replaced(member: list[Lexeme], spans: list[Span], type: str, text: str) -> list[Lexeme]:
    """The braces keep a digit apart from its neighbours."""
    changed = list(member)
    for start, end in reversed(spans):
        place = member[start].start, max(own.end for own in member[start:end])
        changed[start:end] = [Lexeme(*own, *place) for own in (("LBRACE", "{"), (type, text), ("RBRACE", "}"))]
    return changed


def _is_mark(run: Run) -> bool:
    return len(run) == 1 and run[0].kind == "group" and [own.text for own in run[0].parts[0]] == [MARK]


def _count_as_factor(run: Run) -> int:
    """How often the mark stands in a sum if each term has it once as a plain factor; otherwise 0."""
    counts = [_count_in_term(term) for term in split(run, words.ADDITIVE) if term]
    return sum(counts) if all(counts) else 0


def _count_in_term(term: Run) -> int:
    for piece in term:
        # What follows a function, an operator or a slash may belong to it.
        if piece.kind in ("name", "sign") and not piece.is_sign((r"\cdot", r"\times")):
            break
        if _is_mark((piece,)):
            return 1
        if piece.text == r"\frac" and not piece.scripts and (count := _count_as_factor(piece.parts[0])):
            return count
    return 0


def _sign_as_term(run: Run) -> str:
    signs = ["+", *(piece.text for piece in run if piece.is_sign(words.ADDITIVE))]
    return next((sign for sign, term in zip(signs, split(run, words.ADDITIVE), strict=True) if _is_mark(term)), "")
