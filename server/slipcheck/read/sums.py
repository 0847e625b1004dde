"""Sums, products and limits, whose reach is not printed."""

from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.pieces import CURLY, Piece, Run, descend, ends_term, letters_in, spell, split, term_end
from slipcheck.read.letters import lists_names, read_variable
from slipcheck.read.readings import DOUBTFUL, Cursor, Meaning, Reader
from slipcheck.read.superscripts import refuse_scripts

# The upper limit of a sum that prints none.
HIDDEN_COUNT = tree.symbol("#")
COUNTERS = frozenset("ijklmnt")
SELECTING = (r"\in", r"\ne", r"\notin")


def read_big_operator(reader: Reader, piece: Piece, cursor: Cursor) -> Node:
    refuse_scripts(piece, "'")
    kind, below, above = Kind.SUM if piece.text == r"\sum" else Kind.PRODUCT, piece.script("_"), piece.script("^")
    if pairs := _over_pairs(reader, kind, piece, cursor):
        return pairs
    below = _with_index(reader, below, above, cursor)
    # Some repeat the index above, as in `\\sum_{k=0}^{k=n}`.
    above = above[2:] if above[1:] and above[1].is_sign("=") and spell(above[:1]) == spell(below[:1]) else above
    names, *start = split(below, ("=", r"\ge", *SELECTING))
    between = split(below, (r"\le",))
    if len(between) == 3:
        names, start, above = between[1], [between[0]], between[2]
    pieces = [part for part in names if not part.is_sign(",")]
    if not pieces or len(start) > 1 or any(part.kind != "letter" for part in pieces):
        raise UnreadableError("cannot tell what the sum or product runs over")
    indices = [read_variable(reader, (part,)) for part in pieces]
    with reader.binding(*(index.text for index in indices)):
        body = _summand(reader, cursor, {part.text for part in pieces}, kind)
    if any(part.is_sign(SELECTING) for part in below):
        return _over_set(reader, kind, body, indices, below[len(names) :] + above)
    unbounded = any(part.is_sign((r"\ge",)) for part in below)
    lower = reader.expression(start[0]) if start else tree.ONE
    upper = reader.expression(above) if above else tree.INFINITY if unbounded else HIDDEN_COUNT
    for index in reversed(indices):
        body = Node(kind, "", (body, index, lower, upper))
    return body


def _with_index(reader: Reader, below: Run, above: Run, cursor: Cursor) -> Run:
    """A sum that prints no index, as in `\\sum x_i` or `\\sum_0^n x_i`, runs over the one that its term has."""
    if letters_in(below) or any(own.kind not in ("number", "sign") or own.is_sign(words.RELATIONS) for own in below):
        return below
    term = cursor.run[cursor.at : term_end(cursor.run, cursor.at)]
    pieces = [own for run in descend(term) for own in run]
    if any(own.is_sign(words.BIG_OPERATORS) for own in pieces) or bool(below) != bool(above):
        return below
    scripted = (run for own in pieces for mark, run in own.scripts if mark == "_" or below)
    found = {own.text: own for run in scripted for inner in descend(run) for own in inner if own.text in COUNTERS}
    known = _known_outside(reader) | letters_in(above)
    indices = [own for name, own in found.items() if name not in known]
    if len(indices) != 1:
        return below
    index = indices[0].without()
    return (index, index._replace(kind="sign", text="="), *below) if below else (index,)


def _known_outside(reader: Reader) -> set[str]:
    """The letters that no sum here can run over: those bound already, and those of a side that has no sum."""
    plain = (side for side in reader.survey.sides if not _has_operator(side))
    return {*reader.bound}.union(*map(letters_in, plain))


def _over_pairs(reader: Reader, kind: Kind, piece: Piece, cursor: Cursor) -> Node | None:
    """`\\sum_{i<j}` runs over both letters, unless one of them is known outside it."""
    below = piece.script("_")
    if len(below) != 3 or not below[1].is_sign(("<", ">")) or any(own.kind != "letter" for own in below[::2]):
        return None
    first, second = (read_variable(reader, (own,)) for own in below[::2])
    small, large = (first, second) if below[1].text == "<" else (second, first)
    count = reader.expression(piece.script("^")) if piece.script("^") else HIDDEN_COUNT
    known = _known_outside(reader)
    indices = [own for own in (small, large) if own.text not in known]
    if not indices or not {own.text for own in indices} <= COUNTERS:
        return None
    with reader.binding(*(own.text for own in indices)):
        body = _summand(reader, cursor, {own.text for own in indices}, kind)
    if indices == [large]:
        is_endless = count == HIDDEN_COUNT and reader.choose("a sum's end", "a count", DOUBTFUL + "none") == "none"
        return Node(kind, "", (body, large, tree.add(small, tree.ONE), tree.INFINITY if is_endless else count))
    start = int(reader.choose("a sum's start", "1", DOUBTFUL + "0"))
    body = Node(kind, "", (body, small, tree.number(start), tree.subtract(large, tree.ONE)))
    return Node(kind, "", (body, large, tree.number(start + 1), count)) if large in indices else body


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
        elif _only_lists(term, indices):
            if reader.choose("a sum's reach to a function", Meaning.ONE_TERM, "that term too") == Meaning.ONE_TERM:
                break
        end = following
    cursor.at = end
    return reader.expression(run[start:end])


def _only_lists(term: Run, indices: set[str]) -> bool:
    """Whether an index stands only among several arguments, where the `q_i` of `H(q_i, t)` means all of them."""

    def is_outside(run: Run) -> bool:
        for at, piece in enumerate(run):
            if at and run[at - 1].kind == "letter" and lists_names(piece):
                continue
            if piece.text in indices or any(map(is_outside, (*piece.parts, *(own for _, own in piece.scripts)))):
                return True
        return False

    return not is_outside(term)


def _is_operator(piece: Piece) -> bool:
    return piece.is_sign(words.MULTIPLICATIVE | words.BIG_OPERATORS)


def _hides_operator(term: Run) -> bool:
    return any(_has_operator(part) for piece in term for part in piece.parts)


def _has_operator(run: Run) -> bool:
    return r"\sum" in spell(run) or r"\prod" in spell(run)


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
    with reader.binding(variable.text):
        body = _summand(reader, cursor, {names[-1].text}, Kind.SUM)
    return Node(Kind.LIMIT, side, (body, variable, reader.expression(point)))
