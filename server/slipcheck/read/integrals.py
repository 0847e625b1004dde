"""Integrals: where the differential stands, and how far the integrand reaches."""

from itertools import takewhile

from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.pieces import PARENTHESES, ROUND, Piece, Run, letters_in, spell, split, term_end
from slipcheck.read.derivatives import (
    D_MARKS,
)
from slipcheck.read.letters import USUAL_VARIABLES, name_of, read_variable
from slipcheck.read.readings import DOUBTFUL, Cursor, Reader

IN_ORDER = "in the order of the signs"
EXPONENTIALS = ("e", r"\mathrm{e}")


def read_integral(reader: Reader, piece: Piece, cursor: Cursor) -> Node:
    piece = _outermost_sign(reader, piece, cursor)
    lower, upper = piece.script("_"), piece.script("^")
    if piece.text != r"\int" or bool(lower) != bool(upper):
        raise UnreadableError("an integral over a region or a curve is not modelled")
    if not lower and (whole := _without_measure(reader, cursor)):
        return whole
    run, start, named = cursor.run, cursor.at, named_in_limit(piece)
    if not any(_measure_at(run, at) for at in range(start, term_end(run, start))):
        run = _with_bracketed_measure(run, start)
    position, variable_piece, stripped = _find_measure(run, start)
    measure = reader.expression((variable_piece,)) if variable_piece.kind == "bracket" else None
    if measure:
        # In `d(z + \mu)`, the variable is the one that the integrand shares.
        around = letters_in(run[start:position]) if position > start else measure.free
        shared = [name for name in USUAL_VARIABLES if name in measure.free & around]
        shared = [named] if named in measure.free else shared
        if len(shared) != 1:
            raise UnreadableError("cannot tell the variable of integration")
        variable_piece = variable_piece._replace(kind="letter", text=shared[0], parts=())
    if named not in ("", variable_piece.text):
        raise UnreadableError("the limits are those of another variable than the differential")
    variable = read_variable(reader, (variable_piece,))
    end = position + (1 if run[position].kind == "command" or run[position].kind == "bracket" else 2)
    stop = term_end(run, end)
    # The integrand goes on after a measure that stands first, stands in a fraction, or is followed by its variable.
    tail = run[end:stop]
    separate = any(part.is_sign(words.INTEGRALS) for part in tail) and position > start
    if tail and (
        position == start or tail[0].is_sign("/") or (variable_piece.text in letters_in(tail) and not separate)
    ):
        end = stop
    else:
        tail = ()
    body = run[start:position] + stripped + tail
    while body and body[-1].is_sign((r"\cdot", r"\times")):
        body = body[:-1]
    body = body[1:] if body and body[0].is_sign((r"\cdot", r"\times")) else body
    if not body or body[0].is_sign("/"):
        body = (_one(piece), *body)
    elif body[-1].is_sign(words.ADDITIVE | words.INTEGRALS):
        body = (*body, _one(piece))
    cursor.at = end + len(cursor.run) - len(run)
    ends = tuple(reader.expression(split(limit, "=")[-1]) for limit in (lower, upper) if limit)
    with reader.binding(variable.text):
        integrand = reader.expression(body)
    # Limits that name the variable, or are angles, cannot be those of the measure.
    is_open = ends and not named and r"\pi" not in spell(lower + upper)
    if measure and is_open and (changed := _in_its_measure(reader, integrand, measure, variable)):
        integrand = changed
    elif measure:
        integrand = Node(Kind.MULTIPLY, "", (integrand, Node(Kind.DERIVATIVE, "partial", (measure, variable))))
    return Node(Kind.INTEGRAL, "", (integrand, variable, *ends))


def _outermost_sign(reader: Reader, piece: Piece, cursor: Cursor) -> Piece:
    """Some list the differentials in the order of the signs. The last sign then goes with the last of them."""
    run, at = cursor.run, cursor.at
    signs = [piece, *takewhile(lambda own: own.text == r"\int" and own.scripts, run[at:])]
    if len(signs) < 2 or not piece.scripts or any(map(named_in_limit, signs)):
        return piece
    if reader.choose("the differentials", "from the inside out", DOUBTFUL + IN_ORDER) != IN_ORDER:
        return piece
    cursor.run = (*run[:at], *signs[:-1], *run[at + len(signs) - 1 :])
    return signs[-1]


def _in_its_measure(reader: Reader, integrand: Node, measure: Node, variable: Node) -> Node | None:
    """The integrand with the variable standing for the measure, in a reading in which the limits are the measure's."""
    if measure == tree.function("cos", tree.symbol(r"\theta")):
        raise UnreadableError("cannot tell whether the limits are those of the angle or of its cosine")
    changed = tree.replace(integrand, measure, tree.HOLE)
    options = ("those of the variable", DOUBTFUL + "those of the measure")
    if variable.text in changed.free or reader.choose("an integral's limits", *options) == options[0]:
        return None
    return tree.replace(changed, tree.HOLE, variable)


def _with_bracketed_measure(run: Run, start: int) -> Run:
    """Where a term has no `dx`, the function after its `d` is the measure, as in `x \\, d\\sin x` and `x \\, de^x`."""
    end = term_end(run, start)
    marks = [at for at in range(start, end - 1) if run[at].text in ("d", words.UPRIGHT_D) and not run[at].scripts]
    # The term may be only the first of an integrand, whose `d` is a coefficient.
    later = takewhile(lambda at: not run[at].is_sign(words.INTEGRALS), range(end, len(run)))
    if len(marks) != 1 or any(_measure_at(run, at) for at in later):
        return run
    mark, inside = run[marks[0]], run[marks[0] + 1 : end]
    if not _is_one_function(inside):
        return run
    measure = Piece("bracket", ROUND, inside[0].start, inside[-1].end, False, (inside,))
    return (*run[: marks[0]], mark._replace(text=words.UPRIGHT_D), measure, *run[end:])


def _is_one_function(run: Run) -> bool:
    """With a further factor, as in `d\\ln k \\, P(k)`, the integrand may follow its measure."""
    first, further = run[0], run[2:]
    if first.kind == "name":
        return not any(piece.spaced or piece.kind not in ("letter", "number") for piece in further)
    return len(run) == 1 and (first.kind == "bracket" or (first.text in EXPONENTIALS and bool(first.script("^"))))


def named_in_limit(integral: Piece) -> str:
    """The `t` of `\\int_{t=0}^1`."""
    name, *value = split(integral.script("_"), "=")
    return name[0].text if value and len(name) == 1 and name[0].kind == "letter" else ""


def _without_measure(reader: Reader, cursor: Cursor) -> Node | None:
    """Tables leave out the `dx` of an antiderivative, where it is of one fraction or root and `x` has no rival."""
    body, variable = cursor.run[cursor.at :], tree.symbol(USUAL_VARIABLES[0])
    if len(body) != 1 or body[0].text not in (r"\frac", r"\sqrt") or reader.survey.differentials:
        return None
    if letters_in(body) & {*USUAL_VARIABLES, *D_MARKS} != {variable.text}:
        return None
    with reader.binding(variable.text):
        return Node(Kind.INTEGRAL, "", (reader.factor(cursor), variable))


def _one(near: Piece) -> Piece:
    return Piece("number", "1", near.end, near.end)


def _find_measure(run: Run, start: int) -> tuple[int, Piece, Run]:
    """This integral's `dx`: its position, its variable, and what is left there once it is taken out."""
    inner = 0
    for position in range(start, len(run)):
        piece = run[position]
        if piece.is_sign(words.INTEGRALS):
            inner += 1
            continue
        found = _measure_at(run, position)
        if found and inner == 0:
            return position, *found
        inner -= bool(found)
    raise UnreadableError("the integral has no plain differential")


def _measure_at(run: Run, position: int) -> tuple[Piece, Run] | None:
    piece = run[position]
    following = run[position + 1] if position + 1 < len(run) else None
    if piece.text in ("d", words.UPRIGHT_D) and piece.kind == "letter" and not piece.scripts:
        plain = following and name_of(following) and following.text != "d" and not following.script("^")
        plain = plain and following and following.kind != "name"
        plain = plain or (piece.text != "d" and following and following.text in PARENTHESES and not following.scripts)
        slashed = [part.text for part in run[position + 2 : position + 4]] == ["/", piece.text]
        below = position > 0 and run[position - 1].is_sign("/")
        return (following, ()) if following and plain and not slashed and not below else None
    if piece.text == r"\frac" and not (
        piece.parts[1] and piece.parts[1][0].text in D_MARKS and len(piece.parts[1]) > 1
    ):
        top = piece.parts[0]
        for index in range(len(top)):
            if top[index].kind == "letter" and (found := _measure_at(top, index)):
                rest = top[:index] + top[index + 2 :]
                rest = (*rest, _one(piece)) if not rest or (rest[-1].kind == "sign" and rest[-1].text != "!") else rest
                return found[0], (piece._replace(parts=(rest, piece.parts[1])),)
    return None
