"""Vector calculus in Cartesian components: unit vectors, the position vector, and what nabla stands for."""

import re
from functools import lru_cache

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter, is_bold

AXES = ("x", "y", "z")
AXIS_LETTERS = {"i": 0, r"\imath": 0, "j": 1, r"\jmath": 1, "k": 2}
POSITIONS = frozenset({r"\mathbf{r}", r"\vec{r}"})
OPERATORS = frozenset({Kind.NABLA, Kind.DERIVATIVE})
BASIS_VECTOR = re.compile(r".*\{[eu]\}+_\{([xyz])\}")


def vector(*entries: Node) -> Node:
    return Node(Kind.MATRIX, "1", entries)


def explicit_size(nodes: list[Node]) -> int | None:
    """The dimension that the printed vectors and square matrices have."""
    if Kind.MATRIX not in tree.kinds_of(nodes):
        return None
    shapes = [(len(part.children) // int(part.text), int(part.text)) for part in tree.find(Kind.MATRIX, *nodes)]
    return next((rows for rows, columns in shapes if rows == columns), max(map(max, shapes), default=None))


def write_out_vectors(nodes: list[Node], topics: frozenset[str]) -> list[Node]:
    """Put components in place of unit vectors, and of the position vector where nabla acts on it."""
    names = {name for node in nodes for name in node.free if "{" in name and _may_be_geometric(name)}
    if not names:
        return nodes
    kinds = tree.kinds_of(nodes)
    geometric = "vectors" in topics or not kinds.isdisjoint((Kind.NABLA, Kind.CROSS))
    axes = {
        name: axis for name in names if (axis := axis_of(name, geometric and "operators" not in topics)) is not None
    }
    size = explicit_size(nodes) or 3
    values = {}
    if len(set(axes.values())) > 1 or any(BASIS_VECTOR.fullmatch(name) or "math}" in name for name in axes):
        if max(axes.values()) < size:
            values = {
                name: vector(*(tree.number(int(at == axis)) for at in range(size))) for name, axis in axes.items()
            }
    if any(len(nabla.children) == 1 for nabla in tree.find(Kind.NABLA, *nodes)):
        position = vector(*map(tree.symbol, AXES[:size]))
        for name in names & POSITIONS:
            values |= {name: position, "r": tree.function("norm", position)}
    return [tree.rewrite(tree.substitute(node, values), _spread_arguments) for node in nodes] if values else nodes


@lru_cache(maxsize=4096)
def _may_be_geometric(name: str) -> bool:
    return name in POSITIONS or axis_of(name, geometric=True) is not None


def axis_of(name: str, geometric: bool) -> int | None:
    hatted, letter = r"\hat" in name, core_letter(name)
    if found := BASIS_VECTOR.fullmatch(name):
        return AXES.index(found[1])
    if "_" in name or "'" in name or not (hatted or is_bold(name)):
        return None
    return (
        AXES.index(letter) if letter in AXES and hatted and (geometric or is_bold(name)) else AXIS_LETTERS.get(letter)
    )


def _spread_arguments(node: Node) -> Node:
    if node.kind != Kind.CALL or node.text:
        return node
    parts = [part.children if part.kind == Kind.MATRIX else (part,) for part in node.children]
    return node.rebuilt(entry for part in parts for entry in part)


def write_out_nablas(nodes: list[Node], shapes: dict[str, tuple[int, int]], size: int) -> list[Node]:
    """Turn each nabla, and each derivative by an array, into partial derivatives."""
    kinds = tree.kinds_of(nodes)
    if Kind.NABLA not in kinds and not (shapes and Kind.DERIVATIVE in kinds):
        return nodes
    operators = [part for part in tree.walk(*nodes) if part.kind in OPERATORS]
    arrays = {variable.text for part in operators for variable in _variables(part) if variable.text in shapes}
    entries = {
        name: Node(
            Kind.MATRIX, str(shapes[name][1]), tuple(tree.symbol(f"{name}#{at}") for at in range(rows * columns))
        )
        for name in arrays
        for rows, columns in [shapes[name]]
    }

    def change(node: Node) -> Node:
        variables = _variables(node) if node.kind in OPERATORS else ()
        if any(variable.text in entries for variable in variables):
            if len(variables) > 1 or node.text in ("div", "curl", "laplacian"):
                raise UndecidedError("this derivative by a vector or matrix is not modelled")
            parts = entries[variables[0].text]
            scalar = Node(Kind.ENTRY, "scalar", node.children[:1])
            return parts.rebuilt(_partial(scalar, part) for part in parts.children)
        if node.kind == Kind.NABLA and variables:
            raise UndecidedError(f"`{variables[0].text}` is not known to be a vector")
        return _nabla(node, min(size, 3)) if node.kind == Kind.NABLA else node

    changed = [tree.rewrite(node, change, OPERATORS) for node in nodes]
    return [tree.substitute(node, entries) for node in changed] if entries else changed


def _variables(operator: Node) -> tuple[Node, ...]:
    return () if operator.text == "along" else operator.children[1:]


def _partial(body: Node, *variables: Node) -> Node:
    return Node(Kind.DERIVATIVE, "field", (body, *variables))


def _nabla(node: Node, size: int) -> Node:
    body, axes = node.children[0], [tree.symbol(axis) for axis in AXES[:size]]

    def entry(of: Node, index: int) -> Node:
        return Node(Kind.ENTRY, str(index % size), (of,))

    if node.text == "grad":
        return vector(*(_partial(Node(Kind.ENTRY, "scalar", (body,)), axis) for axis in axes))
    if node.text == "laplacian":
        return tree.add(*(_partial(body, axis, axis) for axis in axes))
    if node.text == "div":
        return tree.add(*(_partial(entry(body, index), axis) for index, axis in enumerate(axes)))
    if node.text == "along":
        return tree.add(
            *(tree.multiply(entry(node.children[1], at), _partial(body, axis)) for at, axis in enumerate(axes))
        )
    if size != 3:
        raise UndecidedError("a curl needs three dimensions")
    turns = [
        (_partial(entry(body, at + 2), axes[at - 2]), _partial(entry(body, at + 1), axes[at - 1])) for at in range(3)
    ]
    return vector(*(tree.subtract(*pair) for pair in turns))
