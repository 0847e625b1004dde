"""Notation whose scope is not printed: derivatives, integrals, sums, limits and evaluation bars."""

from collections.abc import Callable
from itertools import takewhile

from slipcheck import limits
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import Cause, Obstacle, UnreadableError
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.pieces import CURLY, PARENTHESES, ROUND, Piece, Run, letters_in, spell, split
from slipcheck.read.letters import USUAL_VARIABLES, name_of, opaque, read_variable
from slipcheck.read.readings import DOUBTFUL, Cursor, Meaning, Reader
from slipcheck.read.superscripts import raised, refuse_scripts

D_MARKS = {"d": "total", words.UPRIGHT_D: "total", r"\partial": "partial"}
# The upper limit of a sum that prints none.
HIDDEN_COUNT = tree.symbol("#")
SELECTING = (r"\in", r"\ne", r"\notin")
EXPONENTIALS = ("e", r"\mathrm{e}")
NABLAS = {r"\cdot": "div", r"\times": "curl"}


def ends_term(piece: Piece | None) -> bool:
    return piece is None or piece.is_sign(words.ADDITIVE)


def read_leibniz(reader: Reader, top: Run, bottom: Run, cursor: Cursor) -> Node | None:
    """A fraction as a derivative, or None. With nothing on top but the `d`, it acts on what follows."""
    if not top or len(bottom) < 2 or top[0].text not in D_MARKS:
        return None
    if bottom[0].text not in D_MARKS:
        return _scaled_derivative(reader, top, bottom, cursor)
    if top[0].script("_") or bottom[0].scripts:
        return None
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
    if following is None or piece.script("_") or not (name_of(following) or following.text == ROUND):
        return None
    if piece.text == "d":
        found = reader.survey
        if found.lone_d or "d" in reader.symbols.values or (following.text == ROUND and not found.differentials):
            return None
        options = ("a differential", Meaning.VARIABLE)
        order = 1 if len(found.differentials) > 1 else -1
        if reader.choose("`d` before a letter", *options[::order], letter="d") != options[0]:
            return None
    if piece.scripts:
        return opaque((piece, cursor.take()))
    if following.kind != "bracket" and spell(following.script("^")) == "2":
        cursor.take()
        return raised(reader, Node(Kind.DIFFERENTIAL, "", (reader.expression((following.without("^"),)),)), following)
    return Node(Kind.DIFFERENTIAL, "", (reader.factor(cursor),))


def read_integral(reader: Reader, piece: Piece, cursor: Cursor) -> Node:
    lower, upper = piece.script("_"), piece.script("^")
    if piece.text != r"\int" or bool(lower) != bool(upper):
        raise UnreadableError("an integral over a region or a curve is not modelled")
    if not lower and (whole := _without_measure(reader, cursor)):
        return whole
    run, start, named = cursor.run, cursor.at, named_in_limit(piece)
    if not any(_measure_at(run, at) for at in range(start, _term_end(run, start))):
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
    stop = _term_end(run, end)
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
    integrand = _binding(reader, variable, lambda: reader.expression(body))
    # Limits that name the variable, or are angles, cannot be those of the measure.
    is_open = ends and not named and r"\pi" not in spell(lower + upper)
    if measure and is_open and (changed := _in_its_measure(reader, integrand, measure, variable)):
        integrand = changed
    elif measure:
        integrand = Node(Kind.MULTIPLY, "", (integrand, Node(Kind.DERIVATIVE, "partial", (measure, variable))))
    return Node(Kind.INTEGRAL, "", (integrand, variable, *ends))


def _in_its_measure(reader: Reader, integrand: Node, measure: Node, variable: Node) -> Node | None:
    """The integrand with the variable standing for the measure, in a reading in which the limits are the measure's."""
    if measure == tree.function("cos", tree.symbol(r"\theta")):
        raise UnreadableError("cannot tell whether the limits are those of the angle or of its cosine")
    changed = tree.replace(integrand, measure, tree.HOLE)
    options = ("those of the variable", DOUBTFUL + "those of the measure")
    if variable.text in changed.free or reader.choose("an integral's limits", *options) == options[0]:
        return None
    return tree.replace(changed, tree.HOLE, variable)


def _term_end(run: Run, start: int) -> int:
    return next((at for at in range(start, len(run)) if ends_term(run[at])), len(run))


def _with_bracketed_measure(run: Run, start: int) -> Run:
    """Where a term has no `dx`, the function after its `d` is the measure, as in `x \\, d\\sin x` and `x \\, de^x`."""
    end = _term_end(run, start)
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
    return Node(Kind.INTEGRAL, "", (_binding(reader, variable, lambda: reader.factor(cursor)), variable))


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


def _binding(reader: Reader, variable: Node, read: Callable[[], Node]) -> Node:
    outer, reader.bound = reader.bound, (*reader.bound, variable.text)
    try:
        return read()
    finally:
        reader.bound = outer


def read_big_operator(reader: Reader, piece: Piece, cursor: Cursor) -> Node:
    refuse_scripts(piece, "'")
    kind, below, above = Kind.SUM if piece.text == r"\sum" else Kind.PRODUCT, piece.script("_"), piece.script("^")
    names, *start = split(below, ("=", r"\ge", *SELECTING))
    between = split(below, (r"\le",))
    if len(between) == 3:
        names, start, above = between[1], [between[0]], between[2]
    pieces = [part for part in names if not part.is_sign(",")]
    if not pieces or len(start) > 1 or any(part.kind != "letter" for part in pieces):
        raise UnreadableError("cannot tell what the sum or product runs over")
    indices = [read_variable(reader, (part,)) for part in pieces]
    outer, reader.bound = reader.bound, reader.bound + tuple(index.text for index in indices)
    try:
        body = _summand(reader, cursor, {part.text for part in pieces}, kind)
    finally:
        reader.bound = outer
    if any(part.is_sign(SELECTING) for part in below):
        return _over_set(reader, kind, body, indices, below[len(names) :] + above)
    unbounded = any(part.is_sign((r"\ge",)) for part in below)
    lower = reader.expression(start[0]) if start else tree.ONE
    upper = reader.expression(above) if above else tree.INFINITY if unbounded else HIDDEN_COUNT
    for index in reversed(indices):
        body = Node(kind, "", (body, index, lower, upper))
    return body


def _over_set(reader: Reader, kind: Kind, body: Node, indices: list[Node], condition: Run) -> Node:
    """`condition` is the `\\in S` or `\\ne k` after the index. Unless it lists the members, their number is unknown."""
    members = condition[1:]
    if len(indices) > 1 or not members or not letters_in(members).isdisjoint(reader.bound):
        raise UnreadableError("a sum or product over a set is not modelled")
    if len(members) > 1 or members[0].text != CURLY or condition[0].text != r"\in":
        # The members start at a random number, since sums from 1 have identities of their own.
        first, count = (tree.symbol(HIDDEN_COUNT.text + part + spell(condition)) for part in ("first", "count"))
        return Node(kind, "", (body, indices[0], first, tree.add(first, count)))
    values = dict.fromkeys(reader.expression(part) for part in split(members[0].parts[0], ","))
    parts = tuple(tree.substitute(body, {indices[0].text: value}) for value in values)
    return Node(Kind.ADD if kind == Kind.SUM else Kind.MULTIPLY, "", parts)


def _summand(reader: Reader, cursor: Cursor, indices: set[str], kind: Kind) -> Node:
    """The rest of the term, and the terms after it for as long as they use the index."""
    run, start = cursor.run, cursor.at
    stops = [at for at in range(start + 1, len(run)) if ends_term(run[at]) and not _is_operator(run[at - 1])]
    stops.append(len(run))
    end = stops[0]
    if any(piece.is_sign(words.INTEGRALS) for piece in run[start:end]):
        return reader.term(cursor)
    if kind == Kind.PRODUCT:
        others = (at for at in range(start + 1, end) if run[at].is_sign(words.BIG_OPERATORS))
        end = next((at for at in others if indices.isdisjoint(letters_in(run[at:end]))), end)
        end -= run[end - 1].is_sign(words.MULTIPLICATIVE)
    for stop, following in zip(stops, stops[1:] if end == stops[0] else (), strict=False):
        term = run[stop:following]
        if any(piece.is_sign(words.BIG_OPERATORS) or piece.text == "lim" for piece in term) or _hides_operator(term):
            break
        if indices.isdisjoint(letters_in(term)):
            if reader.choose("a sum's reach", Meaning.ONE_TERM, "?all later terms") == Meaning.ONE_TERM:
                break
        end = following
    cursor.at = end
    return reader.expression(run[start:end])


def _is_operator(piece: Piece) -> bool:
    return piece.is_sign(words.MULTIPLICATIVE | words.BIG_OPERATORS)


def _hides_operator(term: Run) -> bool:
    return any(r"\sum" in spell(part) or r"\prod" in spell(part) for piece in term for part in piece.parts)


def read_limit(reader: Reader, piece: Piece, cursor: Cursor) -> Node:
    refuse_scripts(piece, "^'")
    below = piece.script("_")
    arrows = {r"\to": "", r"\downarrow": "+", r"\uparrow": "-"}
    parts = split(below, arrows)
    if len(parts) != 2 or not parts[1]:
        raise UnreadableError("cannot tell where the limit is taken")
    names, point = parts
    side = next(arrows[part.text] for part in below if part.is_sign(arrows))
    if spell(point[-1].script("^")) in ("+", "-"):
        side, point = spell(point[-1].script("^")), (*point[:-1], point[-1].without("^"))
    elif point[-1].is_sign("+-") and len(point) > 1:
        side, point = point[-1].text, point[:-1]
    if len(names) == 1 and spell(names[0].script("^")) == "2" and spell(point) in ("0", r"\infty"):
        # A variance tends to zero or to infinity with its positive root.
        names, side = (names[0].without("^"),), "+" * (spell(point) == "0")
    variable = reader.expression(names) if len(names) > 1 else read_variable(reader, names)
    if variable.kind != Kind.SYMBOL:
        raise UnreadableError("a limit in several variables is not modelled")
    body = _binding(reader, variable, lambda: _summand(reader, cursor, {names[-1].text}, Kind.SUM))
    return Node(Kind.LIMIT, side, (body, variable, reader.expression(point)))


def is_evaluation(piece: Piece) -> bool:
    """Whether a bracket's scripts are points to evaluate it at."""
    below = piece.script("_")
    named = any(part.is_sign("=") for part in below)
    return piece.text in PARENTHESES and bool(below) and (named or (bool(piece.script("^")) and piece.text != ROUND))


def read_evaluation(reader: Reader, body: Node, piece: Piece) -> Node:
    refuse_scripts(piece, "'")
    lower, upper = piece.script("_"), piece.script("^")
    if not lower:
        raise UnreadableError("cannot tell where the bar evaluates")
    if not upper and all(len(split(part, "=")) == 2 for part in split(lower, ",")):
        for name, value in (split(part, "=") for part in split(lower, ",")):
            body = Node(Kind.AT, "", (body, read_variable(reader, name), reader.expression(value)))
        return body
    if not upper:
        raise UnreadableError("the bar does not name its variable")
    ends = [split(limit, "=") for limit in (lower, upper)]
    values = tuple(reader.expression(parts[-1]) for parts in ends)
    named = next((parts[0] for parts in ends if len(parts) == 2), None)
    variable = read_variable(reader, named) if named else _evaluated_variable(reader, body, values)
    return Node(Kind.AT, "", (body, variable, *values))


def _evaluated_variable(reader: Reader, body: Node, values: tuple[Node, ...]) -> Node:
    called = {call.children[0].text for call in tree.find(Kind.CALL, body)}
    present = body.free - called
    for name in (*reader.survey.differentials, *reader.lexicon.variables):
        if name in present and name not in reader.bound:
            return tree.symbol(name)
    candidates = sorted(present - {*reader.bound}.union(*(value.free for value in values))) or sorted(present)
    if not candidates:
        raise UnreadableError("the bar has no variable to evaluate")
    candidates.sort(key=lambda name: USUAL_VARIABLES.index(name) if name in USUAL_VARIABLES else len(USUAL_VARIABLES))
    if len(candidates) == 1:
        return tree.symbol(candidates[0])
    return tree.symbol(reader.choose(f"the variable among {', '.join(candidates)}", *candidates))
