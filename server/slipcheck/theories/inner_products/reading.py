"""`\\langle x, y \\rangle` as the product of real vectors. What holds for that holds for any real inner product."""

from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.pieces import ANGLE, ROUND, Piece, descend, letters_in, spell, split
from slipcheck.read.readings import DOUBTFUL, Cursor, Reader
from slipcheck.read.superscripts import raised

NORM = r"\|\|"
LISTED = "the entries of a vector"
# In a complex space the order matters, and authors differ on which side is conjugated.
CONJUGATING = frozenset({r"\bar", r"\overline", r"\dagger", "*", r"\Re", r"\Im", "Re", "Im"})
COMPLEX_TOPICS = ("complex", "quantum", "operators")
ALGEBRA = frozenset(
    {Kind.NUMBER, Kind.CONSTANT, Kind.SYMBOL, Kind.ADD, Kind.NEGATE, Kind.MULTIPLY, Kind.DIVIDE, Kind.POWER}
    | {Kind.FUNCTION, Kind.SUM}
)


def read_inner_product(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    if not _is_pair(reader, piece) or not _holds_real_vectors(reader):
        return None
    one, other = map(reader.expression, split(piece.parts[0], ","))
    # With functions in it, it is an integral.
    families = {*map(tree.base_name, reader.symbols.functions), *map(tree.base_name, reader.survey.called)}
    if not one.kinds | other.kinds <= ALGEBRA or not families.isdisjoint(map(tree.base_name, one.free | other.free)):
        return None
    if tree.contains(tree.IMAGINARY, one, other):
        return None
    # Unless its letters are known to be arrays, the pair may list the two entries of a vector.
    may_list = not any(words.is_bold(name) or name in reader.symbols.arrays for name in one.free | other.free)
    # As a mere name it still has the value that the text gave it, as in "where `\langle u, v \rangle = 0`".
    meaning = reader.choose("a pair in brackets", "an inner product", "a name", *[DOUBTFUL + LISTED] * may_list)
    if meaning == "a name":
        return None
    if meaning == LISTED:
        return raised(reader, Node(Kind.MATRIX, "1", (one, other), piece.start, piece.end), piece)
    product = Node(Kind.MULTIPLY, "inner", (tree.function("transpose", one), other), piece.start, piece.end)
    return raised(reader, product, piece)


def _is_pair(reader: Reader, piece: Piece) -> bool:
    if piece.kind != "bracket" or piece.script("_") or piece.primes:
        return False
    if piece.text != ANGLE and not (piece.text == ROUND and "inner product" in reader.lexicon.topics):
        return False
    parts = split(piece.parts[0], ",")
    return len(parts) == 2 and all(map(letters_in, parts))


def _holds_real_vectors(reader: Reader) -> bool:
    """The same brackets hold the entries of a vector in calculus, and the generators of a group in algebra."""
    pieces = [piece for run in descend(*reader.survey.sides) for piece in run]
    if not reader.lexicon.topics.isdisjoint(COMPLEX_TOPICS) or any(own.text in CONJUGATING for own in pieces):
        return False
    pairs = [piece for piece in pieces if _is_pair(reader, piece)]
    paired = {letter for own in pairs for letter in letters_in(own.parts[0])}
    if not paired.isdisjoint(reader.symbols.named("complex")):
        return False
    normed = {own.text for piece in pieces if piece.text == NORM for own in piece.parts[0]}
    squares = any(len({*map(spell, split(own.parts[0], ","))}) == 1 for own in pairs)
    return (
        any(words.is_bold(letter) or letter in normed or letter in reader.symbols.arrays for letter in paired)
        or reader.survey.transposes
        or (len(pairs) > 1 and (squares or "inner product" in reader.lexicon.topics))
    )
