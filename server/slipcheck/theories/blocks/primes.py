"""The prime that transposes, as in `(X'X)^{-1}X'y`."""

from itertools import pairwise

from slipcheck.expr import tree
from slipcheck.expr.tree import Node
from slipcheck.expr.vocabulary import core_letter, is_bold
from slipcheck.lower.domains import is_capital
from slipcheck.parse.pieces import ROUND, SQUARE, Piece, Run, descend, spell
from slipcheck.read.letters import FUNCTION_LETTERS, name_of
from slipcheck.read.readings import Cursor, Reader
from slipcheck.read.superscripts import raised


def read_transpose(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    if not piece.scripts or piece.primes != 1 or not (name_of(piece) or piece.text in (ROUND, SQUARE)):
        return None
    following = cursor.peek()
    if (following and _is_argument(piece, following)) or not _primes_transpose(reader):
        return None
    if reader.choose("a prime", "a transpose", "?a derivative or a label") != "a transpose":
        return None
    marks = "".join(mark for mark, _ in piece.scripts)
    inner = reader.factor(Cursor((piece.without("'" if "^" in marks.partition("'")[0] else "'^"),)))
    node = tree.function("transpose", inner).spanning(piece.start, piece.end)
    return node if "^" in marks.partition("'")[0] else raised(reader, node, piece)


def _is_argument(piece: Piece, bracket: Piece) -> bool:
    return piece.kind != "bracket" and bracket.text == ROUND and len(bracket.parts[0]) == 1


def _primes_transpose(reader: Reader) -> bool:
    """Whether something primed multiplies an array, or is made of arrays, in a text that has cause to transpose."""
    topics, declared = reader.lexicon.topics, reader.symbols.arrays
    is_fitting = not topics.isdisjoint(("regression", "fitting"))
    if not is_fitting and not (declared and "matrices" in topics):
        return False

    def is_array(piece: Piece) -> bool:
        names = [own.base for run in descend((piece.without(),)) for part in run if (own := name_of(part))]
        is_usual = is_fitting and any(is_capital(own) or is_bold(own) for own in {*names} - FUNCTION_LETTERS)
        return is_usual or not declared.isdisjoint(names)

    runs = [run for side in reader.survey.sides for run in descend(side)]
    primed = [piece for run in runs for piece in run if piece.primes]
    pairs = [(one, other) for run in runs for one, other in pairwise(run) if one.primes and other.kind != "sign"]
    if any(piece.primes > 1 for piece in primed) or any(_is_argument(*pair) for pair in pairs):
        return False
    if "regression" not in topics:
        # Elsewhere `A'` is as often a second matrix, but not in `A'A` or `x'Ax`.
        return any(_is_mirrored(run) for run in runs) and any(map(is_array, primed))
    is_product = any(is_array(one) or is_array(other) for one, other in pairs) or any(map(_is_mirrored, runs))
    return is_product or any(own.kind == "bracket" and is_array(own) for own in primed)


def _is_mirrored(run: Run) -> bool:
    """Whether a product starts with a primed factor, and has the same one without its prime."""
    for at, piece in enumerate(run):
        rest = [*run[at + 1 :], piece._replace(kind="sign")]
        factors = rest[: next(place for place, own in enumerate(rest) if own.kind == "sign")]
        if piece.primes and spell((piece.without("'"),)) in [spell((own,)) for own in factors]:
            return core_letter(piece.text) not in ("f", "g")
    return False
