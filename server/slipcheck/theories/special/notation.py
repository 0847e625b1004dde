"""Handbook notation other than letters: shifted factorials, `{}_pF_q`, repeated integrals and n-th derivatives."""

import re

from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.functions import BY_FORM
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.pieces import PARENTHESES, ROUND, Piece, Run, letters_in, spell, split
from slipcheck.read.applications import function_name, read_application
from slipcheck.read.derivatives import D_MARKS, operand, read_leibniz
from slipcheck.read.letters import applied, read_variable
from slipcheck.read.readings import DOUBTFUL, Cursor, Reader
from slipcheck.read.superscripts import raised
from slipcheck.theories.special.continued import is_open, read_continued
from slipcheck.theories.special.letters import GUESSING, guessed, of_any_order, read_letter

HYPERGEOMETRIC = re.compile(r"F\^\{\[_ \{(\d)\}\]\}")
NAMED_SERIES = {(0, 1): "limitkummer", (1, 1): "kummer", (2, 1): "gauss"}
UNITS = ("i", r"\mathrm{i}")
FALLING = "a falling factorial"
SEPARATORS = (",", ";", "&", r"\\", "|", r"\mid")


def read_special(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    topics = reader.lexicon.topics
    if piece.kind == "command":
        return _fraction(reader, piece, cursor) if piece.text == r"\frac" else None
    if piece.kind == "bracket":
        is_meant = "pochhammer" in topics or GUESSING in topics
        return _rising(reader, piece) if is_meant and is_rising(piece) and "falling factorial" not in topics else None
    if piece.text.startswith("F^") and (found := HYPERGEOMETRIC.fullmatch(piece.text)):
        return _hypergeometric(reader, int(found[1]), piece, cursor)
    if GUESSING in topics:
        if name := operator_name(piece):
            return read_application(reader, piece._replace(kind="name", text=name), cursor)
        if piece.is_sign((r"\dots",)):
            return _general_term(reader, cursor)
        if is_repeated_integral(piece, cursor.peek()):
            return _repeated_integral(reader, piece, cursor)
    return read_letter(reader, piece, cursor)


def needs_a_guess(piece: Piece, following: Piece | None) -> bool:
    """Whether a piece has a handbook reading that is tried only when guessing."""
    if piece.kind == "command":
        return is_open(piece) or (piece.text == r"\frac" and bool(_any_order(*piece.parts)))
    if piece.kind == "bracket":
        return is_rising(piece)
    is_on_a_cut = piece.text in UNITS and following is not None and following.text == "0"
    return is_on_a_cut or bool(operator_name(piece)) or is_repeated_integral(piece, following) or piece.text == "arccot"


def operator_name(piece: Piece) -> str:
    """The name of the principal value of `Arcsin` and its like."""
    if piece.kind not in ("name", "word") or function_name(piece):
        return ""
    name = piece.text.replace("Arc", "arc")
    return name if name in BY_FORM else ""


def is_rising(piece: Piece) -> bool:
    below = piece.script("_")
    if piece.text != ROUND or not below or piece.primes:
        return False
    return not any(own.kind in ("word", "text") or own.is_sign(("=", ",")) for own in (*below, *piece.parts[0]))


def _rising(reader: Reader, piece: Piece) -> Node | None:
    meaning = reader.choose("a bracket with a subscript", "a rising factorial", DOUBTFUL + FALLING, "?an entry")
    if meaning == "an entry":
        return None
    count, first = reader.expression(piece.script("_")), reader.expression(piece.parts[0])
    least = tree.add(first, tree.negate(count), tree.ONE) if meaning == FALLING else first
    return raised(reader, guessed(reader, "rising", (count, least)), piece)


def _hypergeometric(reader: Reader, above: int, piece: Piece, cursor: Cursor) -> Node | None:
    bracket, below = cursor.peek(), spell(piece.script("_"))
    if bracket is None or bracket.text not in PARENTHESES or not below.isdigit():
        return None
    entries = [part for part in _entries(bracket.parts[0]) if spell(part) not in ("", "-")]
    if len(entries) != above + int(below) + 1:
        raise UnreadableError("the hypergeometric function has the wrong number of parameters")
    values, name = tuple(map(reader.expression, entries)), NAMED_SERIES.get((above, int(below)))
    node = applied(name or "pFq", values if name else (tree.number(above), *values), piece.primes)
    return raised(reader, raised(reader, node, piece), cursor.take())


def _entries(run: Run) -> list[Run]:
    """The parameters, whether they are listed or set in two rows."""
    flat = (own for piece in run for own in (piece.parts[0] if piece.kind == "environment" else (piece,)))
    return split(tuple(flat), SEPARATORS)


def is_repeated_integral(piece: Piece, following: Piece | None) -> bool:
    return piece.text in UNITS and following is not None and following.text == "erfc"


def _repeated_integral(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    if reader.choose("`i` before `erfc`", "a repeated integral", "a factor") == "a factor":
        return None
    order = reader.expression(piece.script("^")) if piece.script("^") else tree.ONE
    call = reader.factor(cursor)
    if call.text != "erfc":
        raise UnreadableError("this repeated integral is not modelled")
    return tree.function("repeatederfc", order, *call.children)


def has_general_term(run: Run) -> bool:
    """Whether a sum ends in dots, one term, and dots again."""
    terms = [term for term in split(run, words.ADDITIVE) if term] if run and run[-1].is_sign((r"\dots",)) else []
    return len(terms) > 3 and all(len(term) == 1 and term[0].is_sign((r"\dots",)) for term in (terms[-3], terms[-1]))


def _general_term(reader: Reader, cursor: Cursor) -> Node | None:
    """All the terms from the first dots on. Only agreement shows at which index they start."""
    run, at = cursor.run, cursor.at
    if not has_general_term(run) or at > len(run) - 4:
        return None
    names = letters_in(run[at:]) & {*"nkmj"} - letters_in(run[:at])
    if len(names) != 1:
        return None
    term, printed = reader.expression(run[at:-2]), sum(map(bool, split(run[: at - 1], words.ADDITIVE)))
    start = int(reader.choose("the first index in the dots", *(str(printed + shift) for shift in (1, 0, -1, 2))))
    cursor.at = len(run)
    total = Node(Kind.SUM, "", (term, tree.symbol(names.pop()), tree.number(start), tree.INFINITY))
    return tree.negate(total) if run[at - 2].text == "-" else total


def _fraction(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    top, bottom = piece.parts
    if GUESSING in reader.lexicon.topics:
        if variable := _any_order(top, bottom):
            return _derivative(reader, top, variable, cursor)
        if continued := read_continued(reader, piece, cursor):
            return continued
    ungrouped = _ungrouped(bottom)
    return read_leibniz(reader, top, ungrouped, cursor) if ungrouped is not bottom and not piece.scripts else None


def _ungrouped(bottom: Run) -> Run:
    """`{dz}^2` as `dz^2`."""
    if len(bottom) != 1 or bottom[0].kind != "group" or len(inner := bottom[0].parts[0]) != 2:
        return bottom
    return (inner[0], inner[1]._replace(scripts=inner[1].scripts + bottom[0].scripts))


def _any_order(top: Run, bottom: Run) -> Run:
    """The variable of a derivative whose order is not a plain number."""
    if not top or top[0].text not in D_MARKS or len(bottom := _ungrouped(bottom)) != 2 or bottom[0].text not in D_MARKS:
        return ()
    order = spell(top[0].script("^"))
    is_open_order = order and not order.isdigit() and order == spell(bottom[1].script("^"))
    return (bottom[1].without("^"),) if is_open_order else ()


def _derivative(reader: Reader, top: Run, name: Run, cursor: Cursor) -> Node:
    order, variable = reader.expression(top[0].script("^")), read_variable(reader, name)
    body = reader.expression(top[1:]) if len(top) > 1 else operand(reader, cursor, wide=True)
    kind = D_MARKS[top[0].text]
    return of_any_order(
        order, lambda count: Node(Kind.DERIVATIVE, kind, (body, *[variable] * count)) if count else body
    )
