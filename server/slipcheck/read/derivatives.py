"""Derivatives and differentials, and how far they reach."""

from itertools import pairwise

from slipcheck import limits
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import Cause, Obstacle, UnreadableError
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.pieces import ROUND, Piece, Run, descend, ends_term, letters_in, spell, split
from slipcheck.read.letters import USUAL_VARIABLES, name_of, opaque, read_variable
from slipcheck.read.readings import DOUBTFUL, Cursor, Meaning, Reader
from slipcheck.read.superscripts import raised, refuse_scripts
from slipcheck.read.survey import Survey, arguments, is_compound

D_MARKS = {"d": "total", words.UPRIGHT_D: "total", r"\partial": "partial"}
DIFFERENTIAL = "a differential"
NABLAS = {r"\cdot": "div", r"\times": "curl"}


def read_leibniz(reader: Reader, top: Run, bottom: Run, cursor: Cursor) -> Node | None:
    """A fraction as a derivative, or None. With nothing on top but the `d`, it acts on what follows."""
    if not top or len(bottom) < 2 or top[0].text not in D_MARKS:
        return None
    if bottom[0].text not in D_MARKS:
        return _scaled_derivative(reader, top, bottom, cursor)
    if top[0].script("_") or bottom[0].scripts:
        return None
    if slope := _by_an_argument(reader, top, bottom):
        return slope
    if top[0].text == "d" and ((reader.survey.lone_d and len(top) > 1) or "d" in reader.symbols.values):
        options = ("a derivative", "a fraction")
        if reader.choose("`d` over `d`", *options) != options[0]:
            return None
    variables: list[Node] = []
    for part in _split_at_marks(bottom):
        if len(part) != 1 or (name := name_of(part[0])) is None or name.dots:
            return _unmodelled_derivative(top, bottom, cursor)
        count = spell(part[0].script("^")) or "1"
        if not count.isdigit() or not int(count):
            return _unmodelled_derivative(top, bottom, cursor)
        if int(count) > limits.DERIVATIVE_ORDER:
            raise limits.LimitError(f"the derivative's order is past the limit of {limits.DERIVATIVE_ORDER}")
        variables += [read_variable(reader, (part[0].without("^"),))] * int(count)
    if (spell(top[0].script("^")) or "1") != str(len(variables)):
        raise UnreadableError(Obstacle("the orders above and below the derivative's bar differ", Cause.UNEQUAL_ORDERS))
    body = reader.expression(top[1:]) if len(top) > 1 else operand(reader, cursor, wide=True)
    return Node(Kind.DERIVATIVE, D_MARKS[top[0].text], (body, *variables))


def _by_an_argument(reader: Reader, top: Run, bottom: Run) -> Node | None:
    """Beside `L(q, \\dot q)`, a partial derivative of the bare `L` is by one of these, and holds the other fixed."""
    if len(top) != 2 or len(bottom) != 2 or spell((top[0], bottom[0])) != r"\partial\partial":
        return None
    name, by = spell(top[1:]), spell(bottom[1:])
    pairs = (pair for run in descend(*reader.survey.sides) for pair in pairwise(run))
    for head, bracket in (pair for pair in pairs if pair[1].text == ROUND and spell(pair[:1]) == name):
        listed = arguments(bracket)
        names = [name_of(part[0]) if len(part) == 1 and not part[0].script("^") else None for part in listed]
        if all(names) and any(own and own.dots for own in names) and by in map(spell, listed):
            call = reader.expression((head, bracket.without()))
            orders = ",".join(str(int(spell(part) == by)) for part in listed)
            return Node(Kind.CALL, orders, call.children) if call.kind == Kind.CALL else None
    return None


def _scaled_derivative(reader: Reader, top: Run, bottom: Run, cursor: Cursor) -> Node | None:
    """`\\partial u` over `r \\partial \\theta`. With `du` on top, it is a quotient of differentials already."""
    at = next((at for at, piece in enumerate(bottom) if piece.text == top[0].text), 0)
    is_operator = len(top) == 1 or top[0].text == r"\partial"
    if not at or not is_operator or any(piece.kind == "sign" and piece.text not in D_MARKS for piece in bottom):
        return None
    # An italic `d` is as often a length, as in `d^2` over `4dL`.
    is_shown = bottom[at].spaced or bottom[-1].text in USUAL_VARIABLES
    if top[0].text == "d" and (ends_term(cursor.peek()) or not is_shown):
        return None
    derivative = read_leibniz(reader, top, bottom[at:], cursor)
    if derivative is None:
        return None
    return Node(Kind.MULTIPLY, "", (tree.divide(tree.ONE, reader.expression(bottom[:at])), derivative))


def _split_at_marks(bottom: Run) -> list[Run]:
    starts = [index for index, piece in enumerate(bottom) if piece.text in D_MARKS]
    return [bottom[start + 1 : end] for start, end in zip(starts, [*starts[1:], len(bottom)], strict=True)]


def _unmodelled_derivative(top: Run, bottom: Run, cursor: Cursor) -> Node:
    if len(top) == 1:
        raise UnreadableError(f"a derivative by `{spell(bottom[1:])}` is not modelled")
    return opaque((Piece("command", r"\frac", top[0].start, bottom[-1].end, False, (top, bottom)),))


def read_slashed_derivative(reader: Reader, cursor: Cursor) -> Node | None:
    """`dy/dx`, where the cursor stands on the first `d`."""
    run, at = cursor.run, cursor.at
    for slash in range(at + 1, min(at + 4, len(run) - 2)):
        if run[slash].is_sign("/") and run[slash + 1].text == run[at].text:
            end = slash + 3
            while end + 1 < len(run) and run[end].text == r"\partial" and run[at].scripts:
                end += 2
            cursor.at = end
            if derivative := read_leibniz(reader, run[at:slash], run[slash + 1 : end], cursor):
                return derivative
            cursor.at = at
    return None


def operand(reader: Reader, cursor: Cursor, wide: bool) -> Node:
    """What a derivative operator acts on: the next factor, or the rest of the term."""
    following, start = cursor.peek(), cursor.at
    if following is None or following.is_sign(words.ADDITIVE | words.MULTIPLICATIVE):
        return tree.HOLE
    narrow = reader.factor(cursor)
    rest = cursor.peek()
    if rest is None or ends_term(rest) or rest.is_sign("|"):
        return narrow
    wide &= following.kind != "bracket" and narrow.kind != Kind.CALL
    options = ("the rest of the term", "the next factor")
    # To differentiate only the first factor of `x^2 e^x` is the usual slip, and no way to write half a product rule.
    is_explicit = narrow.kind in (Kind.NUMBER, Kind.POWER, Kind.FUNCTION) or narrow.text in reader.survey.differentials
    is_joined = wide and is_explicit and rest.kind != "sign" and not rest.spaced
    offered = (options[0], DOUBTFUL * is_joined + options[1]) if wide else options[::-1]
    if reader.choose("a derivative's reach", *offered) == options[1]:
        return narrow
    cursor.at = start
    return reader.term(cursor)


def read_partial(reader: Reader, piece: Piece, cursor: Cursor) -> Node:
    refuse_scripts(piece, "'")
    below, order = piece.script("_"), spell(piece.script("^")) or "1"
    if not below or not order.isdigit() or not 0 < int(order) <= limits.DERIVATIVE_ORDER:
        raise UnreadableError(r"cannot tell what `\partial` differentiates by")
    variables = [read_variable(reader, (part,)) for part in below] * int(order)
    return Node(Kind.DERIVATIVE, "partial", (operand(reader, cursor, wide=False), *variables))


def read_nabla(reader: Reader, piece: Piece, cursor: Cursor) -> Node:
    above, following = spell(piece.script("^")), cursor.peek()
    if above not in ("", "2") or piece.primes:
        raise UnreadableError(f"`{spell((piece,))}` is not modelled")
    variable = (read_variable(reader, piece.script("_")),) if piece.script("_") else ()
    name = "laplacian" if above else "grad"
    if following and following.is_sign(NABLAS) and not above:
        name = NABLAS[cursor.take().text]
    return Node(Kind.NABLA, name, (operand(reader, cursor, wide=name in NABLAS.values()), *variable))


def read_differential(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    """`dx` outside an integral, or None if the `d` is a variable."""
    following = cursor.peek()
    if following is None or piece.script("_") or not (name_of(following) or is_compound(following)):
        return None
    if piece.text == "d":
        options = () if "d" in reader.symbols.values else _meanings_of_d(reader.survey)
        if not options or reader.choose("`d` before a letter", *options, letter="d") != DIFFERENTIAL:
            return None
    if piece.scripts:
        return opaque((piece, cursor.take()))
    if not is_compound(following) and spell(following.script("^")) == "2":
        cursor.take()
        return raised(reader, Node(Kind.DIFFERENTIAL, "", (reader.expression((following.without("^"),)),)), following)
    return Node(Kind.DIFFERENTIAL, "", (reader.factor(cursor),))


def _meanings_of_d(found: Survey) -> tuple[str, ...]:
    """What a plain `d` may be throughout a claim, the likeliest first. With none, it is no differential."""
    if found.lone_d:
        return ()
    inside = letters_in(sum(found.compounds, ()))
    is_bracketed = any(map(_is_needlessly_bracketed, found.compounds))
    if not found.differentials:
        # On one side only, the `d` of `d(p^2)` is the name of a function.
        is_kept = all("d" in letters_in(side) for side in found.sides) and len(found.sides) > 1
        return (
            (DIFFERENTIAL, DOUBTFUL + Meaning.VARIABLE) if is_bracketed and is_kept and "d" not in found.called else ()
        )
    if not inside.isdisjoint(found.differentials):
        is_function = any(run[0].kind == "name" or run[0].text == r"\sqrt" for run in found.compounds)
        if is_bracketed or (is_function and _ends_in_a_differential(found.sides)):
            return DIFFERENTIAL, DOUBTFUL * is_bracketed + Meaning.VARIABLE
    if any(run[0].kind == "name" for run in found.compounds):
        # As in the path difference `d \\sin\\theta`.
        return ()
    # A factor in front of both sides would have been cancelled.
    is_leading = len(found.sides) > 1 and all(side and side[0].text == "d" for side in found.sides)
    if is_leading or len(found.differentials) > 1:
        return DIFFERENTIAL, Meaning.VARIABLE
    # A differential is not added to a finite term, as the `d` of `a + d(n - 1)` is.
    terms = (term for side in found.sides for term in split(side, words.ADDITIVE) if letters_in(term))
    is_added = bool(found.compounds) and any("d" not in letters_in(term) for term in terms)
    return Meaning.VARIABLE, DOUBTFUL * is_added + DIFFERENTIAL


def _is_needlessly_bracketed(run: Run) -> bool:
    """A product or a power needs no bracket to be multiplied."""
    bracket = run[0]
    inside = bracket.parts[0] if bracket.text == ROUND and not bracket.scripts else ()
    if not letters_in(inside) or any(ends_term(own) or own.is_sign(",;/") or own.text == r"\frac" for own in inside):
        return False
    return len(inside) > 1 or bool(inside[0].script("^")) or inside[0].kind != "letter"


def _ends_in_a_differential(sides: tuple[Run, ...]) -> bool:
    return any(len(run) > 1 and run[-2].text == "d" and run[-1].text in USUAL_VARIABLES for run in descend(*sides))
