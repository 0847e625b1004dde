"""Index notation, where a superscript is no power and a repeated index is a sum."""

import re
from typing import NamedTuple

from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.pieces import ROUND, Piece, Run, descend, ends_term, letters_in, spell
from slipcheck.read.letters import TIME, name_of
from slipcheck.read.readings import Cursor, Reader
from slipcheck.read.superscripts import raised
from slipcheck.theories.tensors.indices import DELTA, EPSILONS, NABLA, PARTIAL, SPACETIME, base_of, find_indices, is_row

COMPONENT = r"\mathrm{component}"  # the base of `(a \times b)_i`
DERIVATIVES = frozenset({PARTIAL, NABLA})
METRICS = frozenset({"g", r"\eta"})
INVARIANTS = EPSILONS | METRICS | {DELTA}
WAVE_OPERATOR = r"\square"
POSITION = "x"
ZERO_ROW = re.compile(r"0[0-3ijk]+|[ijk]0")
# One subscript on these names a particle or a species.
LABELLED = frozenset({"m", r"\rho", r"\Omega", r"\nu", r"\bar{\nu}"})
ARGUMENTS = frozenset({"x", "y", "z", "t", r"\tau", r"\mathbf{x}", r"\mathbf{r}", r"\vec{x}", r"\vec{r}", "x'"})


class Index(NamedTuple):
    """The name of a fixed component, such as `0` or `t`, is in braces."""

    mark: str
    name: str

    @property
    def is_fixed(self) -> bool:
        return self.name.startswith("{")

    @property
    def letter(self) -> str:
        return self.name.rstrip("'~")


def tensor(base: str, indices: list[Index] | tuple[Index, ...], *body: Node) -> Node:
    return Node(Kind.TENSOR, base, (*(Node(Kind.INDEX, index.mark + index.name) for index in indices), *body))


def indices_of(node: Node) -> tuple[Index, ...]:
    return tuple(Index(child.text[0], child.text[1:]) for child in node.children if child.kind == Kind.INDEX)


def body_of(node: Node) -> Node | None:
    """What a derivative acts on, or what a component is taken of."""
    return node.children[-1] if node.children[-1].kind != Kind.INDEX else None


def read_tensor(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    """None unless the piece belongs to index notation."""
    found = reader.survey
    if found.indices is None:
        scripted = found.in_subscripts or found.superscripts or found.has_arrays or PARTIAL in found.signs
        found.indices = find_indices(found.sides, reader.lexicon.topics) if scripted else frozenset()
    if not found.indices:
        return _plain_component(reader, piece) if piece.scripts and piece.kind == "letter" else None
    if piece.text == "i" and not piece.scripts and "i" in found.indices and "i" not in reader.bound:
        return tree.IMAGINARY
    if piece.text == WAVE_OPERATOR and not piece.scripts:
        inner = _derivative(reader, PARTIAL, [Index("^", r"\mu~")], cursor)
        return tensor(PARTIAL, [Index("_", r"\mu~")], inner)
    if piece.text == r"\frac":
        return _leibniz(reader, piece, cursor)
    following = cursor.peek()
    if piece.text in (DELTA, r"\Delta") and not piece.scripts and following and _carries_indices(reader, following):
        return _indexed(reader, cursor.take(), cursor, piece.text + " ")
    if piece.kind == "letter" and following and _is_indexed_call(reader, piece, following):
        call = piece._replace(text=spell((piece, following.without())), scripts=cursor.take().scripts)
        return _indexed(reader, call, cursor)
    return _indexed(reader, piece, cursor) if _carries_indices(reader, piece) else None


def _is_indexed_call(reader: Reader, piece: Piece, bracket: Piece) -> bool:
    """`N(U, W)^k_m` is one tensor, named with its arguments."""
    if piece.scripts or bracket.text != ROUND or bracket.spaced or not _carries_indices(reader, bracket):
        return False
    inside = bracket.parts[0]
    plain = all(own.is_sign(",") or (own.kind == "letter" and not own.scripts) for own in inside)
    return plain and (len(inside) == 1 or any(own.is_sign(",") for own in inside))


def _plain_component(reader: Reader, piece: Piece) -> Node | None:
    """Superscripts that are no powers even without an index nearby: `T^{00}`, and Pauli's `\\sigma^x`."""
    above = piece.script("^")
    if not above or above[0].text[0] not in "0123ijkxyz" or piece.text in ("e", r"\mathrm{e}"):
        return None
    axis = piece.text == r"\sigma" and "pauli" in reader.lexicon.topics and _is_pauli_axis(reader, piece)
    if axis and not piece.script("_"):
        return tree.symbol(rf"\sigma_{{{spell(above)}}}")
    return tree.symbol(spell((piece,))) if axis or ZERO_ROW.fullmatch(spell(above)) else None


def _is_pauli_axis(reader: Reader, piece: Piece) -> bool:
    """`\\sigma^2` is a square, unless `\\sigma^1` or `\\sigma^3` stands beside it."""
    above, is_numbered = spell(piece.script("^")), {(piece.text, "1"), (piece.text, "3")} & reader.survey.superscripts
    return above in ("x", "y", "z") or (above in ("1", "2", "3") and bool(is_numbered) and not piece.script("_"))


def _carries_indices(reader: Reader, piece: Piece) -> bool:
    base, scripts = base_of(piece)
    letters = reader.survey.indices or frozenset()
    runs = [run for mark, run in scripts if mark != "'"]
    if not base or not runs:
        return False
    if base in LABELLED and len(runs) == 1 and len(runs[0]) == 1 and scripts[-1][0] == "_":
        return False
    if any(is_row(run) and not letters.isdisjoint(letters_in(run)) for run in runs):
        return piece.kind != "bracket" or bool(piece.script("_")) or _has_vector(piece)
    if any(mark == "^" and run[0].kind == "bracket" and letters & letters_in(run) for mark, run in scripts):
        raise UnreadableError("brackets around indices are not modelled")
    return all(len(run) == 1 and run[0].text.isdigit() for run in runs) and _names_component(reader, base, piece)


def _has_vector(bracket: Piece) -> bool:
    return any(words.is_bold(base_of(piece)[0]) or piece.scripts for piece in bracket.parts[0])


def _names_component(reader: Reader, base: str, piece: Piece) -> bool:
    """Whether the digits of `A^0` or `T_{12}` stand where this symbol has indices elsewhere in the claim."""
    above, below = spell(piece.script("^")), spell(piece.script("_"))
    if base == PARTIAL:
        return len(above + below) == 1 and above != "2"
    letters = reader.survey.indices or frozenset()
    others = [own for side in reader.survey.sides for run in descend(side) for own in run if own.text == piece.text]
    rows = [own.script("^") + own.script("_") for own in others]
    counted = any(spell(own.script("^")) in ("0", "1") for own in others)
    if above in ("2", "3") and not counted and not below:
        return False
    sizes = {len(row) for row in rows if is_row(row) and letters & letters_in(row)}
    return piece.kind == "letter" and len(above + below) in sizes


def _indexed(reader: Reader, piece: Piece, cursor: Cursor, prefix: str = "") -> Node:
    base, scripts = base_of(piece)
    letters = reader.survey.indices or frozenset()
    label, rows, powers = prefix + base, [], []
    for mark, run in _in_order(reader, scripts):
        text = spell(run)
        squared = text in ("2", "3") and base not in (r"\Gamma", *INVARIANTS) and bool(piece.script("_"))
        if mark == "^" and (squared or text in ("*", r"\dagger")):
            powers.append((mark, run))
        elif mark != "'" and is_row(run) and (letters & letters_in(run) or _is_component(piece, text)):
            rows.append((mark, run))
        elif letters & letters_in(run) and not text.isalpha():
            raise UnreadableError(f"cannot tell which parts of `{spell((piece,))}` are indices")
        else:
            label += mark if mark == "'" else f"{mark}{{{text}}}"
    own, *slopes = _split_at_derivatives(base, rows, letters)
    if base in DERIVATIVES:
        if powers or slopes or label != base or not own[1]:
            raise UnreadableError(f"`{spell((piece,))}` is not modelled")
        return _derivative(reader, base, own[1], cursor)
    if piece.kind == "bracket":
        inside = reader.expression(piece.parts[0])
        if label != base:
            raise UnreadableError(f"`{spell((piece,))}` is not modelled")
        node = tensor(COMPONENT, own[1], inside) if own[1] else inside
    else:
        label += _argument(base, cursor)
        node = tensor(label, own[1]) if own[1] else tree.symbol(label)
    for operator, indices in slopes:
        for index in indices:
            node = tensor(operator, [index], node)
    if (name := name_of(piece)) and name.dots:
        node = Node(Kind.DERIVATIVE, "total", (node, *[TIME] * name.dots))
    return raised(reader, node, piece._replace(scripts=tuple(powers)))


def _is_component(piece: Piece, text: str) -> bool:
    """Beside a row of indices, `0` above or `tt` below is a component; but the `0` of `u_0^\\mu` is a label."""
    alone = not (piece.script("^") and piece.script("_"))
    return (
        alone
        or piece.text in (r"\Gamma", r"\Lambda", "R", "T", "F", *INVARIANTS)
        or text == "0" == spell(piece.script("^"))
    )


def _in_order(reader: Reader, scripts: tuple[tuple[str, Run], ...]) -> list[tuple[str, Run]]:
    """`T_\\nu^\\mu` prints like `T^\\mu_\\nu`, and the parser cannot tell it from `T_\\nu{}^\\mu`."""
    stacked = [mark for mark, run in scripts if mark != "'" and is_row(run)] == ["_", "^"]
    flipped = stacked and reader.choose("stacked indices", "in the order typed", "?upper first") == "upper first"
    return list(reversed(scripts) if flipped else scripts)


def _split_at_derivatives(
    base: str, rows: list[tuple[str, Run]], letters: frozenset[str]
) -> list[tuple[str, list[Index]]]:
    """The symbol's own indices, then those after each comma or semicolon."""
    groups: list[tuple[str, list[Index]]] = [(base, [])]
    for mark, row in rows:
        for piece in row:
            if piece.kind == "sign":
                groups += [(PARTIAL if piece.text == "," else NABLA, [])] * (base not in (DELTA, POSITION, *EPSILONS))
            elif piece.text in letters:
                groups[-1][1].append(Index(mark, piece.text + "'" * piece.primes))
            else:
                names = list(piece.text) if piece.kind == "number" else [spell((piece,))]
                groups[-1][1].extend(Index(mark, f"{{{name}}}") for name in names)
    return groups


def _argument(base: str, cursor: Cursor) -> str:
    """The `(x, t)` of a field is part of its name."""
    bracket = cursor.peek()
    if bracket is None or bracket.text != ROUND or bracket.scripts or bracket.spaced:
        return ""
    inside = bracket.parts[0]
    parts = [spell((piece,)) for piece in inside if piece.kind not in ("sign", "number")]
    simple = len(inside) == 1 and (inside[0].kind == "number" or not inside[0].without("'").scripts)
    if simple or (base not in INVARIANTS and ARGUMENTS.issuperset(parts)) or any(p.is_sign(",") for p in inside):
        return spell((cursor.take(),))
    return ""


def _derivative(reader: Reader, base: str, indices: list[Index], cursor: Cursor) -> Node:
    """It acts on the next factor. With nothing to act on it stays bare, and may yet act from inside a bracket."""
    following = cursor.peek()
    acts = not ends_term(following) and following is not None and not following.is_sign(words.MULTIPLICATIVE)
    body = [_operand(reader, cursor)] if acts else []
    for index in reversed(indices):
        body = [tensor(base, [index], *body)]
    return body[0]


def _operand(reader: Reader, cursor: Cursor) -> Node:
    start, bracketed = cursor.at, cursor.run[cursor.at].kind == "bracket"
    node = reader.factor(cursor)
    rest = cursor.peek()
    if rest is None or rest.kind == "sign" or bracketed:
        return node
    if reader.choose("a derivative's reach", "the next factor", "?the rest of the term") == "the next factor":
        return node
    cursor.at = start
    return reader.term(cursor)


def _leibniz(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    """A derivative by `x^\\mu` carries a lower index. One by another tensor is named after it."""
    top, bottom = piece.parts
    marks, variables = bottom[::2], bottom[1::2]
    if not top or top[0].text != PARTIAL or not variables or any(mark.text != PARTIAL for mark in marks):
        return None
    if (reader.survey.indices or frozenset()).isdisjoint(letters_in(bottom)):
        return None
    if len(marks) != len(variables) or (spell(top[0].script("^")) or "1") != str(len(marks)):
        raise UnreadableError("cannot count the indices of this derivative")
    body = [reader.expression(top[1:])] if len(top) > 1 else []
    if not body and not ends_term(cursor.peek()):
        body = [_operand(reader, cursor)]
    # Cartesian texts write every index below.
    raises = any(text in (reader.survey.indices or ()) for _, text in reader.survey.superscripts)
    for variable in (reader.expression((part,)) for part in reversed(variables)):
        if variable.kind == Kind.SYMBOL and body:
            body = [Node(Kind.DERIVATIVE, "partial", (*body, variable))]
            continue
        rows = [index for node in tree.find(Kind.TENSOR, variable) for index in indices_of(node)]
        if not rows or not variable.kinds <= {Kind.TENSOR, Kind.INDEX, Kind.SYMBOL, Kind.DERIVATIVE}:
            raise UnreadableError("a derivative by this expression is not modelled")
        flipped = [
            Index("^" if own.mark == "_" and (raises or own.letter in SPACETIME) else "_", own.name) for own in rows
        ]
        name = " ".join(sorted(variable.free))
        base = PARTIAL if variable.text == POSITION else rf"\frac{{\partial}}{{\partial {name}}}"
        body = [tensor(base, flipped, *body)]
    return raised(reader, body[0], piece)
