"""Vector notation and bare derivatives beside indices, rewritten as plain index notation."""

from collections.abc import Iterator
from itertools import count

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter, is_bold
from slipcheck.theories.tensors.indices import GREEK, LATIN, NABLA, PARTIAL
from slipcheck.theories.tensors.reading import COMPONENT, DERIVATIVES, POSITION, Index, body_of, indices_of, tensor

Names = Iterator[Index]
TRACED = frozenset("RTh")


def as_index_notation(node: Node, cartesian: bool) -> Node:
    """With `cartesian`, `\\nabla_i` is `\\partial_i`."""
    names = (Index("_", "i" + "~" * size) for size in count(1))

    def change(part: Node) -> Node:
        if part.kind == Kind.TENSOR and part.text == NABLA and cartesian:
            return Node(Kind.TENSOR, PARTIAL, part.children)
        if part.kind == Kind.CALL and not part.text and all(_is_place(own) for own in part.children[1:]):
            return tree.symbol(latex(part))
        return _apply_operators(part) if part.kind == Kind.MULTIPLY else part

    return _scalar(tree.rewrite(node, change), names)


def with_traces(sides: tuple[Node, ...]) -> tuple[Node, ...]:
    """Beside `T_{\\mu\\nu}`, a plain `T` is its trace; beside `x_i`, `r` is its length. A lone one is being defined."""
    square = {node.text for node in tree.find(Kind.TENSOR, *sides) if _is_spacetime_square(node)} & TRACED
    traces = {name: tensor(name, [Index("^", r"\nu~"), Index("_", r"\nu~")]) for name in square}
    places = [node for node in tree.find(Kind.TENSOR, *sides) if node.text == POSITION]
    if places and all(index.mark == "_" and index.letter in LATIN for node in places for index in indices_of(node)):
        position = tensor(POSITION, [Index("_", "j~")])
        traces["r"] = tree.function("sqrt", tree.multiply(position, position))
    return tuple(side if side.kind == Kind.SYMBOL else tree.substitute(side, traces) for side in sides)


def _is_spacetime_square(node: Node) -> bool:
    return len(node.children) == 2 and all(index.letter in GREEK for index in indices_of(node))


def _is_place(argument: Node) -> bool:
    return argument.kind == Kind.SYMBOL and core_letter(argument.text) in ("x", "t")


def _is_bare(node: Node) -> bool:
    """Whether an expression ends in a derivative that has nothing to act on."""
    if node.kind == Kind.TENSOR and node.text in DERIVATIVES:
        body = body_of(node)
        return body is None or _is_bare(body)
    if node.kind == Kind.ADD:
        return any(map(_is_bare, node.children))
    return node.kind in (Kind.MULTIPLY, Kind.NEGATE) and _is_bare(node.children[-1])


def _apply_operators(product: Node) -> Node:
    """Let `(\\partial_\\mu - ieA_\\mu)` act on the factors after it."""
    factors = list(product.children)
    for at in range(len(factors) - 2, -1, -1):
        if _is_bare(factors[at]):
            factors[at:] = [_act(factors[at], tree.multiply(*factors[at + 1 :]))]
    return product.rebuilt(factors) if len(factors) > 1 else factors[0]


def _act(operator: Node, operand: Node) -> Node:
    if not _is_bare(operator):
        return tree.multiply(operator, operand)
    if operator.kind in (Kind.ADD, Kind.NEGATE):
        return operator.rebuilt(_act(term, operand) for term in operator.children)
    if operator.kind == Kind.TENSOR and body_of(operator) is None:
        return operator.rebuilt((*operator.children, operand))
    return operator.rebuilt((*operator.children[:-1], _act(operator.children[-1], operand)))


def _is_vector(node: Node) -> bool:
    if node.kind == Kind.SYMBOL:
        return is_bold(node.text)
    if node.kind == Kind.NABLA:
        return node.text in ("grad", "curl") or (node.text != "div" and _is_vector(node.children[0]))
    if node.kind in (Kind.DOT, Kind.CROSS):
        return sum(map(_is_vector, node.children)) == 1 or (node.kind == Kind.CROSS and _is_vector(node.children[0]))
    linear = node.kind in (Kind.ADD, Kind.NEGATE, Kind.MULTIPLY, Kind.DIVIDE, Kind.DERIVATIVE)
    return linear and any(map(_is_vector, node.children))


def _scalar(node: Node, names: Names) -> Node:
    if node.kind == Kind.TENSOR and node.text == COMPONENT:
        (index, *others), body = indices_of(node), node.children[-1]
        if others or not _is_vector(body):
            raise UndecidedError(f"the components of `{latex(body)}` are not modelled")
        return _component(body, index, names)
    if node.kind == Kind.DOT and all(map(_is_vector, node.children)):
        dummy = next(names)
        return Node(Kind.MULTIPLY, "", tuple(_component(child, dummy, names) for child in node.children))
    if node.kind == Kind.NABLA and node.text in ("div", "laplacian") and len(node.children) == 1:
        dummy, body = next(names), node.children[0]
        inner = _component(body, dummy, names) if node.text == "div" else tensor(PARTIAL, [dummy], _scalar(body, names))
        return tensor(PARTIAL, [dummy], inner)
    if node.kind == Kind.NABLA or _is_vector(node):
        raise UndecidedError(f"`{latex(node)}` is a whole vector, beside components")
    if node.kind in (Kind.SYMBOL, Kind.OPAQUE, Kind.KET):
        return node
    plain = node.rebuilt(_scalar(child, names) for child in node.children)
    return Node(Kind.MULTIPLY, "", plain.children) if node.kind in (Kind.DOT, Kind.CROSS) else plain


def _component(node: Node, index: Index, names: Names) -> Node:
    vectors = [_is_vector(child) for child in node.children]
    if node.kind == Kind.SYMBOL and is_bold(node.text) and "_" not in node.text and r"\hat" not in node.text:
        return tensor(core_letter(node.text) + "'" * node.text.count("'"), [index])
    if node.kind == Kind.CROSS and all(vectors):
        pair = next(names), next(names)
        parts = (_component(child, dummy, names) for child, dummy in zip(node.children, pair, strict=True))
        return tree.multiply(tensor(r"\epsilon", [index, *pair]), *parts)
    if node.kind == Kind.NABLA and len(node.children) == 1 + (node.text == "along") and _is_vector(node):
        return _nabla(node, index, names)
    if node.kind in (Kind.ADD, Kind.NEGATE):
        return node.rebuilt(_component(child, index, names) for child in node.children)
    if node.kind != Kind.SYMBOL and sum(vectors) == 1 and _is_vector(node) and node.kind != Kind.NABLA:
        kind = Kind.MULTIPLY if node.kind in (Kind.DOT, Kind.CROSS) else node.kind
        if vectors[0] or kind == Kind.MULTIPLY:
            parts = (_component(own, index, names) if _is_vector(own) else _scalar(own, names) for own in node.children)
            return Node(kind, node.text, tuple(parts))
    raise UndecidedError(f"the components of `{latex(node)}` are not modelled")


def _nabla(node: Node, index: Index, names: Names) -> Node:
    body, one, other = node.children[0], next(names), next(names)
    if node.text == "grad":
        return tensor(PARTIAL, [index], _scalar(body, names))
    if node.text == "curl":
        slope = tensor(PARTIAL, [one], _component(body, other, names))
        return tree.multiply(tensor(r"\epsilon", [index, one, other]), slope)
    slope = tensor(PARTIAL, [one], _component(body, index, names))
    if node.text == "along":
        return tree.multiply(_component(node.children[1], one, names), slope)
    return tensor(PARTIAL, [one], slope)
