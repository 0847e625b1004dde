"""Letters, words and brackets that look like factors, but may act on what follows them."""

from itertools import pairwise

from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.pieces import ROUND, SQUARE, Piece, Run, descend, letters_in, spell, split
from slipcheck.read.derivatives import D_MARKS
from slipcheck.read.letters import USUAL_VARIABLES, name_of, opaque, prime_variable, read_variable
from slipcheck.read.readings import DOUBTFUL, Cursor, Meaning, Reader
from slipcheck.read.superscripts import raised
from slipcheck.read.survey import arguments, plain_name

FUNCTION_NAMES = frozenset("fghFG")
DATES = ("", "0", "t")
FUNCTION = "a function"


def read_acting(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    """A piece with what it acts on, or None if it is a factor in this reading. The cursor stands after it."""
    following = cursor.peek()
    if following is None or piece.primes or piece.script("^"):
        return None
    read = _word if piece.kind in ("word", "text") else ACTING.get(piece.text) or _outcomes
    return read(reader, piece, following, cursor)


def _successors(reader: Reader, piece: Piece) -> list[Run]:
    """What stands after each use of a name in the claim."""
    places = ((run, at) for run in descend(*reader.survey.sides) for at in range(len(run)))
    return [run[at + 1 :] for run, at in places if run[at].text == piece.text]


def _is_known(reader: Reader, name: str) -> bool:
    return name in reader.symbols.values or name in reader.symbols.arrays


def _derivative(reader: Reader, piece: Piece, following: Piece, cursor: Cursor) -> Node | None:
    """The `D` of `Df(x)` and of `D_i \\ln f`."""
    rests, below = _successors(reader, piece), piece.script("_")
    if _is_known(reader, plain_name(piece)) or not all(rest and rest[0].kind != "sign" for rest in rests):
        return None
    calls = [rest[0] for rest in rests if len(rest) > 1 and rest[0].kind == "letter" and rest[1].text == ROUND]
    if not calls and all(rest[0].kind != "name" for rest in rests):
        return None
    if _is_being_defined(reader, piece):
        return None
    # Before a sine it is mostly a coefficient, and before `u(x)` a diffusivity.
    likely = any(own.text in FUNCTION_NAMES and not (own.spaced or own.primes) for own in calls)
    options = ("a derivative", Meaning.FACTOR)[:: 1 if likely else -1]
    if reader.choose("`D` before a function", *options, letter=piece.text) == Meaning.FACTOR:
        return None
    start, body = cursor.at, reader.factor(cursor)
    points = [call.children[1:] for call in tree.find(Kind.CALL, body)]
    is_scalar = all(len(own) == 1 and own[0].text in USUAL_VARIABLES for own in points)
    is_named = len(below) == 1 and below[0].kind == "letter"
    if not is_scalar or not body.free.isdisjoint(reader.symbols.arrays) or (below and not is_named):
        # A Jacobian, or a derivative along some direction.
        return opaque((piece, *cursor.run[start : cursor.at]))
    variable = read_variable(reader, below) if below else prime_variable(reader, body)
    if below and points and variable.text not in body.free:
        return opaque((piece, *cursor.run[start : cursor.at]))
    return Node(Kind.DERIVATIVE, "partial" if below else "total", (body, variable))


def _is_being_defined(reader: Reader, operator: Piece) -> bool:
    """`Df(x) = f'(x)` says what `D` does to any function."""
    left, *others = reader.survey.sides
    is_action = len(left) == 3 and left[0] == operator and left[1].text not in reader.symbols.functions
    return is_action and any(
        left[1].text in letters_in(side) and operator.text not in letters_in(side) for side in others
    )


def _expectation(reader: Reader, piece: Piece, following: Piece, cursor: Cursor) -> Node | None:
    """The `E_0` before a sum over the future leaves it as it is, if nothing in it is left to chance."""
    if (
        not following.is_sign((r"\sum",))
        or spell(piece.script("_")) not in DATES
        or _is_known(reader, plain_name(piece))
    ):
        return None
    meaning = reader.choose("`E` before a sum", Meaning.FACTOR, DOUBTFUL + "the mean of what is certain")
    return None if meaning == Meaning.FACTOR else reader.factor(cursor)


def _word(reader: Reader, piece: Piece, following: Piece, cursor: Cursor) -> Node | None:
    """The word in `\\mathrm{Sa}\\,z`, if it never stands without something after it."""
    name = name_of(piece)
    if name is None or piece.scripts or len(spell((piece,))) < 2 or _is_known(reader, name.base):
        return None
    rests = _successors(reader, piece)
    if "const" in name.base or not all(rest and rest[0].kind in ("letter", "command") for rest in rests):
        return None
    if following.kind not in ("letter", "command") or following.text in D_MARKS:
        return None
    likely = any(plain_name(rest[0]) in USUAL_VARIABLES for rest in rests)
    options = (FUNCTION, Meaning.FACTOR) if likely else (Meaning.FACTOR, DOUBTFUL + FUNCTION)
    if reader.choose(f"`{name.base}` before a letter", *options) == Meaning.FACTOR:
        return None
    return Node(Kind.CALL, "", (tree.symbol(name.base).spanning(piece.start, piece.end), reader.factor(cursor)))


def _is_spelled(bracket: Piece) -> bool:
    inside = bracket.parts[0] if bracket.text == ROUND and not bracket.spaced else ()
    return len(inside) > 1 and all(len(own.text) == 1 and own.text.isupper() and not own.scripts for own in inside)


def _outcomes(reader: Reader, piece: Piece, following: Piece, cursor: Cursor) -> Node | None:
    """The capitals in `V_2(HT)` spell a sequence of outcomes, in which the order counts."""
    if piece.kind != "letter" or not _is_spelled(following):
        return None
    pairs = (pair for run in descend(*reader.survey.sides) for pair in pairwise(run))
    spelled = [
        own.text for one, after in pairs if one.kind == "letter" and _is_spelled(after) for own in after.parts[0]
    ]
    letters = [own.text for own in following.parts[0]]
    if any(_is_known(reader, own) or spelled.count(own) < reader.survey.letters[own] for own in letters):
        return None
    if not (piece.script("_") or len({*letters}) < len(letters)):
        return None
    if reader.choose("capitals in a bracket", "a label", DOUBTFUL + "a product") != "a label":
        return None
    label = Node(Kind.OPAQUE, spell((piece, cursor.take().without("^"))), (), piece.start, following.end)
    return raised(reader, label, following)


def _combination(reader: Reader, piece: Piece, following: Piece, cursor: Cursor) -> Node | None:
    """`(f + g)(x)` is `f(x) + g(x)`. A product of names may as well be a composition, so it stays unknown."""
    inside = piece.parts[0]
    is_point = following.text == ROUND and not following.spaced and not following.scripts and not piece.scripts
    if not is_point or not all(spell(own) in USUAL_VARIABLES for own in arguments(following)):
        return None
    names = [own for own in inside if own.kind == "letter"]
    if len(names) < 2 or not all(own.text in FUNCTION_NAMES or own.text.isupper() for own in names):
        return None
    if any(plain_name(own) in reader.symbols.values - reader.symbols.functions.keys() for own in names):
        return None
    if not letters_in(inside).isdisjoint(letters_in((following,))):
        return None
    if reader.choose("a letter in brackets after a bracket", "a point", Meaning.FACTOR) == Meaning.FACTOR:
        return None
    cursor.take()
    terms = split(inside, words.ADDITIVE)
    if piece.text != ROUND or any(
        [own.kind for own in term if own.kind != "number"] != ["letter"] for term in terms if term
    ):
        return opaque((piece, following))
    if any(own.script("^") for own in names):
        return opaque((piece, following))
    point = tuple(map(reader.expression, arguments(following)))

    def at_point(node: Node) -> Node:
        return Node(Kind.CALL, "", (node, *point)) if node.kind == Kind.SYMBOL else node

    return tree.rewrite(reader.expression(inside), at_point)


ACTING = {"D": _derivative, "E": _expectation, ROUND: _combination, SQUARE: _combination}
