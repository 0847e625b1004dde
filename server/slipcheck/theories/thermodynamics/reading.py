"""A derivative that holds variables is a Jacobian: `(\\partial U/\\partial S)_V` is `\\partial(U,V)/\\partial(S,V)`.

Its node is opaque to the core. The children are the variables above the bar, and then those below it.
"""

from collections.abc import Sequence

from slipcheck.expr import tree
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.pieces import EVALUATED, ROUND, SQUARE, Piece, Run, spell, split
from slipcheck.read.letters import name_of, read_variable
from slipcheck.read.readings import Cursor, Reader
from slipcheck.read.superscripts import raised

PARTIAL = r"\partial"
HELD, JACOBIAN = r"\left(\frac{\partial ", r"\frac{\partial\left("
# Below a derivative, these number a point of a grid.
PLACES = frozenset("ijk")


def held(body: Node, variable: Node, fixed: Sequence[Node]) -> Node:
    fixed = sorted(fixed, key=latex)
    top, bottom = (f"({latex(own)})" if own.size > 3 else latex(own) for own in (body, variable))
    text = rf"{HELD}{top}}}{{\partial {bottom}}}\right)_{{{','.join(map(latex, fixed))}}}"
    return Node(Kind.OPAQUE, text, (body, *fixed, variable, *fixed))


def is_jacobian(node: Node) -> bool:
    return node.kind == Kind.OPAQUE and node.text.startswith((HELD, JACOBIAN))


def jacobians_in(*roots: Node) -> list[Node]:
    return list(filter(is_jacobian, tree.find(Kind.OPAQUE, *roots)))


def halves(jacobian: Node) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    size = len(jacobian.children) // 2
    return jacobian.children[:size], jacobian.children[size:]


def read_jacobian(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    if PARTIAL not in reader.survey.signs:
        return None
    if piece.kind == "bracket" and piece.text in (ROUND, SQUARE, EVALUATED):
        node = _held(reader, piece.parts[0], piece.script("_"))
        return node and raised(reader, node.spanning(piece.start, piece.end), piece)
    if piece.text != r"\frac" or piece.scripts:
        return None
    bar = cursor.peek()
    if bar and bar.is_sign("|") and not bar.script("^") and (node := _held(reader, (piece,), bar.script("_"))):
        cursor.take()
        return node
    return _whole_jacobian(reader, piece)


def _whole_jacobian(reader: Reader, fraction: Piece) -> Node | None:
    if any([own.text for own in part] != [PARTIAL, ROUND] or part[0].scripts for part in fraction.parts):
        return None
    above, below = (split(part[1].parts[0], ",") for part in fraction.parts)
    if len(above) != len(below) or len(above) < 2:
        return None
    members = [[reader.expression(own) for own in half] for half in (above, below)]
    top, bottom = (",".join(map(latex, half)) for half in members)
    return Node(Kind.OPAQUE, rf"{JACOBIAN}{top}\right)}}{{\partial({bottom})}}", (*members[0], *members[1]))


def _held(reader: Reader, inside: Run, below: Run) -> Node | None:
    first = inside[0].parts[0] if inside and inside[0].text == r"\frac" else inside
    fixed = _fixed(reader, below) if below and first and first[0].text == PARTIAL else None
    if not fixed:
        return None
    top, bottom = inside[0].parts if len(inside) == 1 and inside[0].parts else [*split(inside, "/"), ()][:2]
    is_first_order = [own.text for own in (*top, *bottom)].count(PARTIAL) == 2 and not top[0].scripts
    if is_first_order and len(top) > 1 and len(bottom) > 1 and bottom[0].text == PARTIAL:
        body, variables = reader.expression(top[1:]), [reader.expression(bottom[1:])]
        if len(split(inside, "/")) > 2:
            return None
    elif (slope := reader.expression(inside)).kind == Kind.DERIVATIVE:
        body, *variables = slope.children
    else:
        return None
    if any(own in fixed or not own.free for own in variables):
        return None
    for variable in reversed(variables):
        body = held(body, variable, [*fixed, *{*variables} - {variable}])
    return body


def _fixed(reader: Reader, below: Run) -> list[Node] | None:
    """The variables in `V,N`, `VN` or `V = const`."""
    pieces: list[Piece] = []
    for part in split(below, ",;"):
        names, *value = split(part, "=")
        if value and not spell(value[0]).startswith(("const", "konst", "cte", "cst")):
            return None
        pieces += names
    plain = all(own.kind in ("letter", "command") and name_of(own) and not own.script("^") for own in pieces)
    words = len(pieces) > len(split(below, ",;")) and all(own.text.islower() and own.text.isalpha() for own in pieces)
    if not plain or words or not PLACES.isdisjoint(own.text for own in pieces):
        return None
    return [read_variable(reader, (own,)) for own in pieces]
