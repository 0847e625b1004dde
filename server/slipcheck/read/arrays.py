"""Brackets and environments: tuples, matrices, cases, absolute values, commutators, bras and kets."""

import re
from itertools import pairwise

from slipcheck import limits
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.tree import Kind, Node
from slipcheck.languages import GRAMMAR
from slipcheck.parse.pieces import (
    ANGLE,
    BRA,
    CURLY,
    EVALUATED,
    KET,
    PARENTHESES,
    ROUND,
    SQUARE,
    Piece,
    Run,
    descend,
    letters_in,
    spell,
    split,
)
from slipcheck.read.evaluations import is_evaluation, read_evaluation
from slipcheck.read.letters import opaque, prime_variable
from slipcheck.read.readings import Reader
from slipcheck.read.superscripts import TRANSPOSES, raised

ENCLOSING = {"||": "abs", r"\|\|": "norm", r"\lfloor\rfloor": "floor", r"\lceil\rceil": "ceiling"}
TRACES = ("tr", "Tr", "trace")
OTHERWISE, DENYING = re.compile(GRAMMAR["otherwise"]), re.compile(GRAMMAR["denying"])
COMPARISONS = words.ORDERS | {"=", r"\ne"}


def read_bracket(reader: Reader, piece: Piece) -> Node:
    inside, below = piece.parts[0], spell(piece.script("_"))
    if piece.kind == "group" and piece.primes and len(inside) == 1 and _has_label(reader, inside[0]):
        # The braces of `{a^*}'` only make room for the prime.
        return reader.expression((inside[0]._replace(scripts=inside[0].scripts + piece.scripts, end=piece.end),))
    # The bar of a thermodynamic derivative names what is held fixed.
    if piece.text == EVALUATED and below and "=" not in below and not piece.script("^"):
        return opaque((piece._replace(text=ROUND),))
    if piece.text == EVALUATED or is_evaluation(piece):
        return read_evaluation(reader, reader.expression(inside), piece)
    if piece.text in (KET, BRA):
        label = opaque((piece._replace(text=KET).without("^"),))
        ket = Node(Kind.KET, label.text, label.children, piece.start, piece.end)
        return raised(reader, ket if piece.text == KET else tree.function("adjoint", ket), piece)
    if (piece.text == ANGLE and len(split(inside, ",")) < 3) or (
        below and not (piece.text == r"\|\|" and below in "2F")
    ):
        return raised(reader, opaque((piece.without("^"),)), piece)
    # Notation that we don't model: an integral such as `[ab|cd]`, or the hat and vee maps of a Lie algebra.
    is_parted = piece.text in (ROUND, SQUARE) and any(own.is_sign(("|", r"\mid")) and not own.scripts for own in inside)
    if is_parted or spell(piece.script("^")) in (r"\wedge", r"\vee"):
        return raised(reader, opaque((piece.without("^"),)), piece) if is_parted else opaque((piece,))
    if piece.text in (SQUARE, CURLY) and [(own.text, own.scripts) for own in inside] == [(piece.text, ())]:
        if not any(own.is_sign(",") for own in inside[0].parts[0]):
            # Doubled brackets stand for an operation, such as a jump or a mean.
            return raised(reader, opaque((piece.without("^"),)), piece)
    if piece.text in ENCLOSING:
        name = ENCLOSING[piece.text]
        node = tree.function(name, reader.expression(inside))
        if name == "abs" and (_is_bare_matrix(inside) or _is_determinant(reader, node)):
            node = Node(Kind.FUNCTION, "det", node.children)
        elif (below == "2" and _is_matrix(reader, node.children[0])) or _is_own_norm(reader, piece):
            # The spectral norm is not that of the entries, nor need the author's own be.
            return raised(reader, opaque((piece.without("^"),)), piece)
    elif piece.kind == "bracket" and piece.text not in (*PARENTHESES, ANGLE):
        raise UnreadableError("intervals are not modelled")
    else:
        node = _contents(reader, piece)
    node = node.spanning(piece.start, piece.end) if not piece.scripts else node
    order = spell(piece.script("^"))
    if re.fullmatch(r"\(\w+\)", order):
        raise UnreadableError(f"cannot tell whether the superscript `{order}` is a derivative or a power")
    if piece.primes:
        node = Node(Kind.DERIVATIVE, "total", (node, *[prime_variable(reader, node)] * piece.primes))
    return raised(reader, node, piece)


def _has_label(reader: Reader, piece: Piece) -> bool:
    return piece.kind == "letter" and bool(piece.script("^")) and reader.expression((piece,)).kind == Kind.SYMBOL


def _prints_one_half(rows: list[list[Run]]) -> bool:
    """All of one side of the diagonal is blank, as it may be in a symmetric matrix too."""
    blanks = [at < column for at, row in enumerate(rows) for column, cell in enumerate(row) if not cell]
    return len({*blanks}) == 1 and 2 * len(blanks) == len(rows) * (len(rows) - 1)


def _is_bare_matrix(run: Run) -> bool:
    return len(run) == 1 and run[0].kind == "environment" and run[0].text in ("array", "matrix")


def _is_matrix(reader: Reader, node: Node) -> bool:
    if node.kind == Kind.MATRIX:
        return 1 < int(node.text) < len(node.children)
    return bool(node.free) and node.free <= reader.symbols.named("matrix") and Kind.MATRIX not in node.kinds


def _contents(reader: Reader, piece: Piece) -> Node:
    parts = split(piece.parts[0], ",")
    if len(parts) == 1 and spell(parts[0]) == "-" and piece.script("^"):
        return tree.number(-1)
    if len(parts) == 1:
        return reader.expression(parts[0])
    entries = tuple(reader.expression(part) for part in parts)
    if len(entries) == 2 and piece.text in (SQUARE, CURLY) and any(entry.free for entry in entries):
        if (
            piece.text == CURLY and reader.lexicon.topics.isdisjoint(("operators", "pauli"))
        ) or "poisson" in reader.lexicon.topics:
            return opaque((piece.without(),))
        if "group commutator" in reader.lexicon.topics and "quantum" not in reader.lexicon.topics:
            raise UnreadableError("the commutator of a group is not modelled")
        return Node(Kind.COMMUTATOR, "-" if piece.text == SQUARE else "+", entries)
    if len(entries) == 2 and piece.text == ROUND and "inner product" in reader.lexicon.topics and entries[0].free:
        return opaque((piece.without(),))
    if piece.text not in (ROUND, SQUARE, ANGLE):
        raise UnreadableError("sets are not modelled")
    # A list is a column, but one that is transposed is the row that it looks like.
    return Node(Kind.MATRIX, str(len(entries)) if spell(piece.script("^")) in TRANSPOSES else "1", entries)


def read_environment(reader: Reader, piece: Piece) -> Node:
    rows = [split(row, "&") for row in split(piece.parts[0], (r"\\",)) if row]
    if piece.text in words.CASES:
        return _cases(reader, rows)
    if piece.text not in words.MATRICES | words.DETERMINANTS or not rows:
        raise UnreadableError(f"the environment `{piece.text}` is not modelled")
    if max(len(rows), len(rows[0])) > limits.MATRIX_ROWS:
        raise limits.LimitError(f"the matrix is larger than the limit of {limits.MATRIX_ROWS} rows or columns")
    # The zeros of a triangular or banded matrix are often left blank, and with them the last `&`s of a row.
    width = max(map(len, rows))
    rows = [row + [()] * (width - len(row)) for row in rows]
    has_diagonal = width == len(rows) and all(row[at] for at, row in enumerate(rows))
    if not has_diagonal and not all(map(all, rows)):
        raise UnreadableError("the matrix has empty entries")
    if _prints_one_half(rows) and reader.choose("a blank half", "zeros", "?the mirror image") != "zeros":
        rows = [[cell or rows[column][at] for column, cell in enumerate(row)] for at, row in enumerate(rows)]
    # A subscript may give its size. Any other names a basis or an entry.
    if piece.primes or (piece.script("_") and not any(own.is_sign((r"\times",)) for own in piece.script("_"))):
        raise UnreadableError("a matrix with a subscript or a prime is not modelled")
    entries = tuple(reader.expression(_unpunctuated(cell)) if cell else tree.ZERO for row in rows for cell in row)
    node = Node(Kind.MATRIX, str(width), entries, piece.start, piece.end)
    return raised(reader, tree.function("det", node) if piece.text in words.DETERMINANTS else node, piece)


def _unpunctuated(run: Run) -> Run:
    return run[:-1] if run and run[-1].is_sign(",.;") else run


def _cases(reader: Reader, rows: list[list[Run]]) -> Node:
    children: list[Node] = []
    for row in rows:
        cells = [_unpunctuated(cell) for cell in row if cell]
        if len(cells) != 2 or len(children) % 2:
            raise UnreadableError("cannot read the cases")
        children.append(reader.expression(cells[0]))
        if not OTHERWISE.search(spell(cells[1])) or any(own.is_sign(COMPARISONS) for own in cells[1]):
            children.append(_condition(reader, cells[1]))
    return Node(Kind.CASES, "", tuple(children))


def _condition(reader: Reader, run: Run) -> Node:
    """A chain of comparisons; its text lists the signs. Words may lead up to it, but any after that add to it."""
    texts = [(at, spell((piece,))) for at, piece in enumerate(run) if piece.kind == "text"]
    is_plain = not any(DENYING.search(text) or (at and re.search("[a-z]", text)) for at, text in texts)
    run = tuple(piece for piece in run if piece.kind != "text")
    signs = [piece.text for piece in run if piece.is_sign(COMPARISONS)]
    if not signs or not is_plain:
        raise UnreadableError("cannot read the condition of a case")
    return Node(Kind.RELATION, " ".join(signs), tuple(reader.expression(part) for part in split(run, signs)))


def _is_determinant(reader: Reader, bars: Node) -> bool:
    """Whether single bars stand around a product of what the text calls matrices."""
    matrices, inside = reader.symbols.named("matrix"), bars.children[0]
    if matrices.isdisjoint(inside.free) or not inside.free.isdisjoint(reader.symbols.arrays - matrices):
        return False
    is_whole = inside.kinds.isdisjoint((Kind.FUNCTION, Kind.ENTRY, Kind.KET)) and "quantum" not in reader.lexicon.topics
    return is_whole and reader.choose("bars around a matrix", "its determinant", "?its size") == "its determinant"


def _is_own_norm(reader: Reader, bars: Piece) -> bool:
    """Single bars have no fixed meaning around a matrix. Squared and set beside its trace, they are being defined."""
    if bars.text != "||" or spell(bars.script("^")) != "2" or any(own.text in TRACES for own in bars.parts[0]):
        return False
    pairs = (pair for run in descend(*reader.survey.sides) for pair in pairwise(run))
    traced = letters_in(tuple(after for name, after in pairs if name.text in TRACES))
    if not traced or not letters_in(bars.parts[0]) <= traced:
        return False
    return reader.choose("bars around what has a trace", "a norm of the author's", "?its size") != "its size"
