"""Runs of pieces into expression trees: sums, products and the dispatch to each notation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache

from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.symbols import all_of
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.brackets import pair_brackets
from slipcheck.parse.lexer import lex
from slipcheck.parse.parser import parse
from slipcheck.parse.pieces import ROUND, Piece, Run, ends_term
from slipcheck.read import derivatives, integrals, sums
from slipcheck.read.applications import INCREMENTS, function_name, read_application, read_unknown_operator
from slipcheck.read.arrays import read_bracket, read_environment
from slipcheck.read.ellipsis import DOTS, fill_dots
from slipcheck.read.evaluations import read_evaluation
from slipcheck.read.letters import DOTS as DOT_ACCENTS
from slipcheck.read.letters import TIME, name_of, opaque, read_symbol, unknown_piece
from slipcheck.read.numbers import read_number
from slipcheck.read.operators import read_acting
from slipcheck.read.readings import DOUBTFUL, Cursor, Lexicon, Meaning, Reader, Reading, enumerate_readings
from slipcheck.read.superscripts import raised, refuse_scripts
from slipcheck.read.survey import plain_name, survey
from slipcheck.read.unknown_macros import read_sealed, refuse_operators
from slipcheck.read.unread import read_unread
from slipcheck.sources.tex.expand import expand
from slipcheck.sources.tex.macros import Macro
from slipcheck.theory import theories

NO_CONTEXT = Lexicon()
SIGNED = {"-": (Kind.NEGATE, ""), r"\pm": (Kind.PLUS_MINUS, "+"), r"\mp": (Kind.PLUS_MINUS, "-")}
VECTOR_PRODUCTS = {r"\cdot": Kind.DOT, r"\times": Kind.CROSS, r"\otimes": Kind.KRONECKER}


def readings(sides: Sequence[Run], lexicon: Lexicon = NO_CONTEXT) -> Iterator[Reading[tuple[Node, ...]]]:
    """Every way to read some sides alike, the likeliest first. Raises UnreadableError or LimitError."""
    found = survey(sides)

    def make(chosen: Mapping[str, str]) -> Reader:
        return Reader(lexicon, found, _sum, _term, _factor, chosen)

    return enumerate_readings(make, lambda reader: tuple(_whole(reader, side) for side in sides))


def parse_text(latex: str, macros: tuple[Macro, ...] = ()) -> Run:
    """One expression, without delimiters."""
    lexemes = pair_brackets(lex(expand(latex, macros)))
    return parse([lexeme for lexeme in lexemes if lexeme.type not in ("GAP", "HEDGE", "LABEL")])


def read_text(latex: str, lexicon: Lexicon = NO_CONTEXT, macros: tuple[Macro, ...] = ()) -> Node:
    """The likeliest reading of one expression."""
    return next(readings([parse_text(latex, macros)], lexicon)).value[0]


@cache
def template(latex: str) -> Node:
    """A formula from the function table."""
    return read_text(latex, Lexicon(all_of("variable", "nmkx")))


def _whole(reader: Reader, side: Run) -> Node:
    node = _sum(reader, side)
    refuse_operators(side, node)
    if Kind.HOLE in node.kinds:
        raise UnreadableError("a derivative has nothing to act on")
    if Kind.ORDER in node.kinds and DOTS in tree.walk(node):
        raise UnreadableError("cannot tell what the dots stand for")
    return node


def _sum(reader: Reader, run: Run) -> Node:
    if not run:
        raise UnreadableError("the formula is unfinished")
    if len(run) == 1 and run[0].is_sign((r"\cdot",)):
        # The place of an argument that is left open, as in `f(\cdot)`.
        return tree.symbol(r"\cdot").spanning(run[0].start, run[0].end)
    cursor, terms = Cursor(_widen_bar(reader, _unpair_bars(reader, run))), []
    while cursor.peek():
        terms.append(_signed(reader, cursor, _tolerant_term if reader.lexicon.is_tolerant else _term))
        if not ends_term(cursor.peek()):
            raise unknown_piece(cursor.take())
    if len(terms) == 1:
        return terms[0]
    if any(tree.unsigned(term) == DOTS for term in terms):
        terms = fill_dots(Kind.SUM, terms)
    return Node(Kind.ADD, "", tuple(terms), run[0].start, run[-1].end)


def _unpair_bars(reader: Reader, run: Run) -> Run:
    """In `20 \\| 30 \\| 60` and `R_1 \\| R_2 \\| R_3`, the bars stand between three things, and not around one."""
    for at in range(1, len(run) - 1):
        bars = run[at]
        if bars.text != r"\|\|" or bars.scripts or len(bars.parts[0]) != 1:
            continue
        three = (run[at - 1], bars.parts[0][0], run[at + 1])
        is_alike = len({own.text if own.kind == "letter" else own.kind for own in three}) == 1
        # The `x \\|x\\| x` of a vector names one thing three times.
        is_listed = three[1].kind == "number" or len({*map(plain_name, three)}) == len(three)
        if is_alike and is_listed and not words.is_bold(three[1].text):
            if reader.choose("double bars", "between three things", DOUBTFUL + "a norm") != "a norm":
                first, last = Piece("sign", r"\|", bars.start, bars.start), Piece("sign", r"\|", bars.end, bars.end)
                return _unpair_bars(reader, (*run[:at], first, three[1], last, *run[at + 1 :]))
    return run


def _widen_bar(reader: Reader, run: Run) -> Run:
    """An evaluation bar without `\\left.` may reach back over the whole sum."""
    bar = next((at for at, piece in enumerate(run) if piece.text == "|" and piece.kind == "sign" and piece.scripts), 0)
    before = run[:bar]
    if not any(ends_term(piece) for piece in before[1:]) or any(p.is_sign(words.INTEGRALS) for p in before):
        return run
    if reader.choose("an evaluation bar's reach", Meaning.ONE_TERM, "the whole sum") == Meaning.ONE_TERM:
        return run
    return (Piece("bracket", ROUND, run[0].start, before[-1].end, False, (before,)), *run[bar:])


def _signed(reader: Reader, cursor: Cursor, read: Callable[[Reader, Cursor], Node]) -> Node:
    sign = cursor.peek()
    if sign is None or not ends_term(sign):
        return read(reader, cursor)
    cursor.take()
    if sign.scripts:
        raise unknown_piece(sign)
    following = cursor.peek()
    if following and following.text == sign.text and following.start > sign.end + 1 and sign.text in "+-":
        # Some authors repeat the sign that ends a row at the start of the next.
        if reader.choose("a sign printed twice", Meaning.TWO_SIGNS, "one sign") == "one sign":
            cursor.take()
    node = _signed(reader, cursor, read)
    if sign.text == "+":
        return node
    return Node(*SIGNED[sign.text], (node,), sign.start, cursor.run[cursor.at - 1].end)


def _tolerant_term(reader: Reader, cursor: Cursor) -> Node:
    start = cursor.at
    with suppress(UnreadableError):
        node = _term(reader, cursor)
        if ends_term(cursor.peek()) and Kind.HOLE not in node.kinds:
            return node
    cursor.at = start
    return read_unread(reader, cursor) or _term(reader, cursor)


def _term(reader: Reader, cursor: Cursor) -> Node:
    start = cursor.at
    if reader.survey.has_unknowns and not reader.lexicon.is_tolerant and (sealed := read_sealed(cursor)):
        return sealed
    factors = _juxtaposed(reader, cursor)
    while (sign := cursor.peek()) and sign.kind == "sign" and not ends_term(sign):
        if joined := _infix(reader, cursor, factors):
            factors = [joined.spanning(cursor.run[start].start, cursor.run[cursor.at - 1].end)]
        elif sign.text == "|" and sign.scripts:
            factors = [read_evaluation(reader, _product(factors), cursor.take())]
            factors += _juxtaposed(reader, cursor) if _starts_factor(cursor.peek()) else []
        elif sign.text in words.MULTIPLICATIVE and not sign.scripts:
            cursor.take()
            factors = _combine(reader, factors, sign.text, cursor)
        else:
            break
    node = _product(factors)
    return node.spanning(cursor.run[start].start, cursor.run[cursor.at - 1].end) if len(factors) > 1 else node


def _infix(reader: Reader, cursor: Cursor, factors: list[Node]) -> Node | None:
    sign = cursor.take()
    joined = next((node for own in theories() if (node := own.read_infix(reader, sign, cursor, factors))), None)
    cursor.at -= joined is None
    return joined


def _combine(reader: Reader, left: list[Node], sign: str, cursor: Cursor) -> list[Node]:
    first = cursor.peek()
    if first and first.text == sign and first.kind == "sign":
        # The sign that ends a row may be repeated on the next, but `**` and `//` are other operations.
        if cursor.run[cursor.at - 1].end == cursor.take().start:
            raise UnreadableError(f"`{sign}{sign}` is not modelled")
    signed = first is not None and ends_term(first)
    start = cursor.at
    right = (
        [_signed(reader, cursor, lambda r, c: _product(_juxtaposed(r, c)))] if signed else _juxtaposed(reader, cursor)
    )
    if sign in ("/", r"\div"):
        if len(right) > 1:
            options = ("in the denominator", "beside the fraction")
            beside = cursor.run[start].kind == "bracket" or any(p.spaced for p in cursor.run[start + 1 : start + 2])
            beside |= right[1].kind in (Kind.DIFFERENTIAL, Kind.FUNCTION, Kind.UNIT, Kind.INTEGRAL, Kind.SUM)
            if reader.choose("the factors after a slash", *options[:: -1 if beside else 1]) == options[0]:
                right = [_product(right)]
        top = _product(left)
        return [Node(Kind.DIVIDE, "", (top, right[0]), top.start, right[0].end), *right[1:]]
    if sign == "*" and all(node.kind in (Kind.SYMBOL, Kind.CALL, Kind.FUNCTION) for node in (left[-1], right[0])):
        if not any(node.kind == Kind.NUMBER for node in (*left, *right)):
            raise UnreadableError("`*` between functions may be a convolution")
    arrays = reader.survey.has_arrays or reader.symbols.arrays or sign == r"\otimes"
    if sign not in VECTOR_PRODUCTS or not arrays or DOTS in (*left, *right):
        return left + right
    one, other = _product(left), _product(right)
    if not any(node.free or not node.kinds.isdisjoint((Kind.MATRIX, Kind.HOLE)) for node in (one, other)):
        return left + right
    if sign == r"\times" and one.kind == Kind.DOT:
        return [Node(Kind.DOT, "", (one.children[0], Node(Kind.CROSS, "", (one.children[1], other))))]
    return [Node(VECTOR_PRODUCTS[sign], "", (one, other), one.start, other.end)]


def _starts_factor(piece: Piece | None) -> bool:
    return piece is not None and (piece.kind != "sign" or piece.text in PREFIXES)


def _juxtaposed(reader: Reader, cursor: Cursor) -> list[Node]:
    factors = [_factor(reader, cursor)]
    while (piece := cursor.peek()) and _starts_factor(piece):
        cursor.take()
        suffix = next((node for own in theories() if (node := own.read_suffix(reader, piece, cursor, factors))), None)
        cursor.at -= suffix is None
        factors.append(suffix or _factor(reader, cursor))
    return factors


def _product(factors: list[Node]) -> Node:
    if len(factors) == 1:
        return factors[0]
    for index in range(len(factors) - 2, -1, -1):
        if Kind.HOLE in factors[index].kinds:
            return _product([*factors[:index], _apply_operator(factors[index], _product(factors[index + 1 :]))])
    if DOTS in factors:
        factors = fill_dots(Kind.PRODUCT, factors)
    return Node(Kind.MULTIPLY, "", tuple(factors), factors[0].start, factors[-1].end)


def _apply_operator(operator: Node, operand: Node) -> Node:
    """Let a bracket such as `(\\partial_t - c)` act on what follows it."""
    if Kind.HOLE not in operator.kinds:
        return Node(Kind.MULTIPLY, "", (operator, operand))
    if operator.kind == Kind.HOLE:
        return operand
    if operator.kind in (Kind.ADD, Kind.NEGATE):
        return operator.rebuilt(_apply_operator(term, operand) for term in operator.children)
    if operator.kind in (Kind.DERIVATIVE, Kind.NABLA):
        return operator.rebuilt((_apply_operator(operator.children[0], operand), *operator.children[1:]))
    if operator.kind == Kind.POWER and operator.children[1] == tree.TWO:
        return _apply_operator(operator.children[0], _apply_operator(operator.children[0], operand))
    if operator.kind == Kind.DOT and operator.children[1] == Node(Kind.NABLA, "grad", (tree.HOLE,)):
        return Node(Kind.NABLA, "along", (operand, operator.children[0]))
    if operator.kind == Kind.MULTIPLY:
        return operator.rebuilt((*operator.children[:-1], _apply_operator(operator.children[-1], operand)))
    raise UnreadableError("this operator is not modelled")


def _factor(reader: Reader, cursor: Cursor) -> Node:
    first = cursor.peek()
    node = _primary(reader, cursor)
    while (sign := cursor.peek()) and sign.is_sign(("!", r"\%")):
        refuse_scripts(cursor.take(), "_'")
        following = cursor.peek()
        if sign.text == r"\%" and following and following.kind == "number":
            raise UnreadableError("a remainder after division is not modelled")
        if sign.text == r"\%":
            # In `3/4 \times 100 = 75\%`, the sign only names what the factor did.
            named = (
                "100" in reader.survey.numbers and reader.choose(r"`\%`", Meaning.HUNDREDTH, "?a label") == "a label"
            )
            node = node if named else Node(Kind.DIVIDE, "percent", (node, tree.number(100)))
        elif following and following.is_sign("!"):
            node = raised(reader, tree.function("doublefactorial", node), cursor.take())
        else:
            node = raised(reader, tree.function("factorial", node), sign)
    end = cursor.run[cursor.at - 1].end
    return node.spanning(first.start, end) if first and (node.start, node.end) != (first.start, end) else node


def _primary(reader: Reader, cursor: Cursor) -> Node:
    piece = cursor.peek()
    if piece and piece.text in derivatives.D_MARKS and (slashed := derivatives.read_slashed_derivative(reader, cursor)):
        return slashed
    piece = cursor.take()
    for theory in theories():
        if node := theory.read_factor(reader, piece, cursor):
            return node
    if not function_name(piece) and (node := read_acting(reader, piece, cursor)):
        return node
    read = (PREFIXES.get(piece.text) if piece.kind == "sign" else None) or PRIMARIES.get(piece.kind)
    if read is None:
        raise unknown_piece(piece)
    return read(reader, piece, cursor)


def _letter(reader: Reader, piece: Piece, cursor: Cursor) -> Node:
    following = cursor.peek()
    if piece.text in derivatives.D_MARKS and (differential := derivatives.read_differential(reader, piece, cursor)):
        return differential
    if piece.text in INCREMENTS and not piece.scripts and following and not following.spaced:
        name = name_of(following)
        options = ("one symbol", "a product" if piece.text == r"\delta" else "?a product")
        if (
            name
            and following.kind != "name"
            and reader.choose(f"`{piece.text}` before a letter", *options, letter=piece.text) == options[0]
        ):
            cursor.take()
            joined = name._replace(base=f"{piece.text} {name.base}")
            return read_symbol(reader, joined, following._replace(kind="command", start=piece.start), cursor)
        if piece.text == r"\Delta" and following.text == ROUND:
            return raised(reader, opaque((piece, cursor.take().without("^"))), following)
    return _named(reader, piece, cursor)


def _named(reader: Reader, piece: Piece, cursor: Cursor) -> Node:
    if piece.kind == "name" and piece.text == "lim":
        return sums.read_limit(reader, piece, cursor)
    if function_name(piece):
        return read_application(reader, piece, cursor)
    if piece.kind == "name":
        return read_unknown_operator(reader, piece, cursor)
    name = name_of(piece)
    if name is None:
        raise UnreadableError(f"cannot read `{piece.text.strip()}` as mathematics")
    return read_symbol(reader, name, piece, cursor)


def _command(reader: Reader, piece: Piece, cursor: Cursor) -> Node:
    if piece.text in words.ACCENTS:
        return _named(reader, piece, cursor) if name_of(piece) else _wide_accent(reader, piece)
    refuse_scripts(piece, "_'")
    if piece.text == r"\frac" and (
        derivative := derivatives.read_leibniz(reader, piece.parts[0], piece.parts[1], cursor)
    ):
        return raised(reader, _at_point(reader, derivative, cursor), piece)
    parts = tuple(_sum(reader, part) for part in piece.parts)
    if piece.text == r"\root":
        node = Node(Kind.POWER, "", (parts[1], Node(Kind.DIVIDE, "", (tree.ONE, parts[0]))))
    elif piece.text == r"\frac":
        node = Node(Kind.DIVIDE, "", parts)
    else:
        node = Node(Kind.FUNCTION, "sqrt" if piece.text == r"\sqrt" else "binomial", parts)
    return raised(reader, node, piece)


def _at_point(reader: Reader, derivative: Node, cursor: Cursor) -> Node:
    """The bracket in `\\frac{\\partial g}{\\partial u}(2, 1)` is a point, not a factor."""
    bracket, body = cursor.peek(), derivative.children[0] if derivative.children else derivative
    if bracket is None or bracket.text != ROUND or bracket.scripts or body.kind != Kind.SYMBOL:
        return derivative
    variables = [variable.text for variable in derivative.children[1:]]
    point = _factor(reader, Cursor((bracket,)))
    values = point.children if point.kind == Kind.MATRIX else (point,)
    names = reader.signature(body.text) or tuple(dict.fromkeys(variables))
    if len(values) == 1 and len(bracket.parts[0]) > 1:
        if reader.choose("a bracket after a derivative", Meaning.FACTOR, "a point") == Meaning.FACTOR:
            return derivative
    if len(names) != len(values) or not set(variables) <= set(names):
        raise UnreadableError(f"cannot tell which argument of `{body.text}` is differentiated")
    cursor.take()
    return Node(Kind.CALL, ",".join(str(variables.count(name)) for name in names), (body, *values))


def _wide_accent(reader: Reader, piece: Piece) -> Node:
    """An accent over more than one letter."""
    if any(part.kind == "number" for part in piece.parts[0]) and len(piece.parts[0]) == 1:
        raise UnreadableError("an accent on a number is not modelled")
    if any(part.is_sign((r"\nabla",)) for part in piece.parts[0][-1:]):
        raise UnreadableError("a gradient with an accent, as in scaled coordinates, is not modelled")
    if piece.text in DOT_ACCENTS and not piece.script("_"):
        node = Node(Kind.DERIVATIVE, "total", (_sum(reader, piece.parts[0]), *[TIME] * DOT_ACCENTS[piece.text]))
    elif piece.text == r"\bar" and not piece.script("_") and _conjugates(reader):
        node = tree.function("conjugate", _sum(reader, piece.parts[0]))
    else:
        node = opaque((piece.without("^"),))
    return raised(reader, node, piece)


def _conjugates(reader: Reader) -> bool:
    likely = "complex" in reader.lexicon.topics or not {"i", "z", r"\mathrm{i}"}.isdisjoint(reader.survey.letters)
    return likely and reader.choose("a bar", "the conjugate", "part of the name") == "the conjugate"


PREFIXES: dict[str, Callable[[Reader, Piece, Cursor], Node]] = {
    **dict.fromkeys(words.INTEGRALS, integrals.read_integral),
    **dict.fromkeys((r"\sum", r"\prod"), sums.read_big_operator),
    r"\partial": derivatives.read_partial,
    r"\nabla": derivatives.read_nabla,
    r"\infty": lambda reader, piece, cursor: raised(reader, tree.INFINITY, piece),
    r"\dots": lambda reader, piece, cursor: DOTS,
}
PRIMARIES: dict[str, Callable[[Reader, Piece, Cursor], Node]] = {
    "number": read_number,
    "letter": _letter,
    **dict.fromkeys(("name", "word", "text"), _named),
    "command": _command,
    **dict.fromkeys(("bracket", "group"), lambda reader, piece, cursor: read_bracket(reader, piece)),
    "environment": lambda reader, piece, cursor: read_environment(reader, piece),
}
