"""Arithmetic on trees that drops zeros as it goes, so that sparse formulas stay small."""

from collections.abc import Mapping, Sequence

from slipcheck.expr import tree
from slipcheck.expr.tree import ONE, ZERO, Kind, Node

Rows = Sequence[Sequence[Node]]


def put(node: Node, values: Mapping[str, Node]) -> Node:
    """Substitute in a tree that has no derivatives, and remove the zeros and ones that this leaves."""
    if node.free.isdisjoint(values):
        return node
    if node.kind in (Kind.SYMBOL, Kind.CALL) or node.binds:
        return tree.substitute(node, values)
    return tidy(node.rebuilt(put(child, values) for child in node.children))


def tidy(node: Node) -> Node:
    parts = node.children
    if node.kind == Kind.ADD:
        return tree.add(*parts)
    if node.kind == Kind.MULTIPLY:
        return tree.multiply(*parts)
    if node.kind == Kind.NEGATE:
        return tree.negate(parts[0])
    if node.kind == Kind.DIVIDE:
        return quotient(*parts)
    is_fixed = node.kind == Kind.POWER and parts[0] in (ZERO, ONE) and parts[1].text.isdigit() and parts[1] != ZERO
    return parts[0] if is_fixed else node


def quotient(top: Node, bottom: Node) -> Node:
    return ZERO if top == ZERO and bottom != ZERO else tree.divide(top, bottom)


def cofactor(rows: Rows, row: int, column: int) -> Node:
    minor = determinant([[*own[:column], *own[column + 1 :]] for at, own in enumerate(rows) if at != row])
    return tree.negate(minor) if (row + column) % 2 else minor


def determinant(rows: Rows) -> Node:
    if not rows:
        return ONE
    return tree.add(*(tree.multiply(own, cofactor(rows, 0, at)) for at, own in enumerate(rows[0]) if own != ZERO))


def rows_of(matrix: Node) -> list[list[Node]]:
    columns = int(matrix.text)
    return [list(matrix.children[at : at + columns]) for at in range(0, len(matrix.children), columns)]
