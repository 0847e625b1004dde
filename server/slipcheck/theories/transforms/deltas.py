"""Deltas: one under an integral or a sum picks out a value, and any other is tried against a random test function."""

from slipcheck.expr import tree
from slipcheck.expr.exact import exact_value
from slipcheck.expr.tree import ONE, TWO, ZERO, Kind, Node
from slipcheck.expr.vocabulary import INDEX_LETTERS
from slipcheck.lower.derivatives import Variation, derivative
from slipcheck.numeric.binders import infinite_sign
from slipcheck.theories.transforms.terms import (
    DELTA,
    HALF,
    NotClosedError,
    is_call,
    linear_parts,
    polynomial,
    raised,
    step,
    vanishes,
)

VARIABLES = ("t", r"\omega", "w", "x", "k", "f", r"\nu", r"\tau", "r", "E", "p")


def kronecker(gap: Node) -> Node:
    return Node(Kind.CASES, "", (ONE, Node(Kind.RELATION, "=", (gap, ZERO)), ZERO))


def is_kronecker(node: Node) -> bool:
    return node.kind == Kind.CASES and node.children[::2] == (ONE, ZERO) and node.children[1].text == "="


def is_indexed_delta(node: Node) -> bool:
    """`\\delta_{mn}` or `\\delta_{n,0}`."""
    if node.kind != Kind.SYMBOL or len(node.children) != 2 or not node.text.startswith(r"\delta_"):
        return False
    names = node.children[0].free | node.children[1].free
    return bool(names) and {name.rstrip("'") for name in names} <= INDEX_LETTERS | {r"\ell"}


def as_periodic(node: Node, period: Node) -> Node:
    if not is_indexed_delta(node):
        return node
    gap = tree.subtract(*node.children)
    # The half keeps the floor away from its steps.
    turns = tree.function("floor", tree.divide(tree.add(gap, tree.divide(ONE, tree.TWO)), period))
    return kronecker(tree.subtract(gap, tree.multiply(period, turns)))


def as_kronecker(node: Node) -> Node:
    return kronecker(tree.subtract(*node.children)) if is_indexed_delta(node) else node


def has_delta(node: Node, name: str) -> bool:
    return any(name in part.free and (is_call(part, DELTA) or is_kronecker(part)) for part in tree.walk(node))


def sifted(binder: Node, *, counts_edges: bool) -> tuple[Node, Node]:
    """What is left of the body, and the value of the rest. With `counts_edges`, a delta at a limit counts."""
    body, variable, *ends = binder.children
    name, is_discrete = variable.text, binder.kind == Kind.SUM

    def is_delta(part: Node) -> bool:
        return name in part.free and (is_kronecker(part) if is_discrete else is_call(part, DELTA))

    rest, pairs = linear_parts(body, is_delta)
    values = []
    for coefficient, delta in pairs:
        if is_discrete:
            constant, slope = polynomial(tree.subtract(*delta.children[1].children), name, 1)
            if exact_value(slope) not in (1, -1):
                raise NotClosedError
            root = tree.negate(constant) if exact_value(slope) == 1 else constant
            values.append(tree.multiply(_is_counted(root, ends), tree.substitute(coefficient, {name: root})))
            continue
        for root, value in _picked(coefficient, delta, name):
            before, after = (_is_past(end, root, side * counts_edges) for side, end in zip("-+", ends, strict=True))
            inside = tree.subtract(after, before)
            # Outside the range the value need not exist.
            is_within = Node(Kind.RELATION, r"\ne", (inside, ZERO))
            lazy = Node(Kind.CASES, "", (tree.multiply(inside, value), is_within, ZERO))
            values.append(value if inside == ONE else lazy if not inside.free else tree.multiply(inside, value))
    return rest, tree.add(*values)


def _is_counted(root: Node, ends: list[Node]) -> Node:
    """An index that is only a letter runs over the same range as the sum's own, unless it bounds that."""
    if root.kind == Kind.SYMBOL and ends[1].free and root.text not in ends[0].free | ends[1].free:
        return ONE
    gaps = (tree.subtract(root, ends[0]), tree.subtract(ends[1], root))
    return tree.multiply(
        *(step(tree.add(gap, HALF)) for gap, end in zip(gaps, ends, strict=True) if not infinite_sign(end))
    )


def _is_past(end: Node, root: Node, lean: str) -> Node:
    if sign := infinite_sign(end):
        return ONE if sign > 0 else ZERO
    if not vanishes(gap := tree.subtract(end, root)):
        return step(gap)
    side = (end.kind == Kind.ADD and end.text) or lean
    if not side:
        # Authors count all of it, half or none.
        raise NotClosedError
    return ONE if side == "+" else ZERO


def _picked(coefficient: Node, delta: Node, name: str) -> list[tuple[Node, Node]]:
    """Each zero of the delta's argument, with the integral of the product across it."""
    order, argument = delta.children
    constant, slope, curvature = polynomial(argument, name, 2)
    count = exact_value(order)
    if count is None or (curvature != ZERO and count) or (curvature == ZERO and vanishes(slope)):
        raise NotClosedError
    if curvature == ZERO:
        for _ in range(int(count)):
            coefficient = derivative(coefficient, Variation(name))
        root = tree.divide(tree.negate(constant), slope)
        weight = tree.multiply(raised(tree.negate(slope), order), tree.function("abs", slope))
        return [(root, tree.divide(tree.substitute(coefficient, {name: root}), weight))]
    square = tree.subtract(tree.power(slope, TWO), tree.multiply(tree.number(4), curvature, constant))
    spread = tree.function("sqrt", tree.function("abs", square))
    roots = [
        tree.divide(tree.subtract(own, slope), tree.multiply(TWO, curvature)) for own in (spread, tree.negate(spread))
    ]
    return [
        (root, tree.divide(tree.multiply(step(square), tree.substitute(coefficient, {name: root})), spread))
        for root in roots
    ]


def tried_out(nodes: list[Node]) -> list[Node]:
    """Each delta as its integral against a test function with a random height and place. The rest stays as it is."""
    deltas = [part for part in tree.find(Kind.FUNCTION, *nodes) if part.text == DELTA]
    shared = frozenset.intersection(*(delta.free for delta in deltas))
    name = next((own for own in (*VARIABLES, *sorted(shared)) if own in shared), "")
    if not name or len({frozenset(delta.free) & {*VARIABLES[:5]} for delta in deltas}) > 1:
        raise NotClosedError
    offset = tree.subtract(tree.symbol(name), tree.symbol("place~"))
    test = tree.divide(tree.symbol("height~"), tree.add(ONE, tree.power(offset, TWO)))

    def write(node: Node) -> Node:
        rest, pairs = linear_parts(node, lambda part: is_call(part, DELTA))
        if any(has_delta(coefficient, name) for coefficient, _ in pairs):
            raise NotClosedError
        picked = (_picked(tree.multiply(coefficient, test), delta, name) for coefficient, delta in pairs)
        return tree.add(rest, *(value for own in picked for _, value in own))

    return list(map(write, nodes))
