"""Each transform as its defining integral or sum. The node's text says which one it is."""

from typing import NamedTuple

from slipcheck.expr import tree
from slipcheck.expr.tree import IMAGINARY, INFINITY, ONE, ZERO, Kind, Node

LAPLACE, FOURIER, Z, CONVOLUTION = "laplace", "fourier", "z", "convolution"
TWO_SIDED, INVERSE = "two-sided ", "inverse "
# The usual letters, the likeliest first.
TIMES = {LAPLACE: ("t", "x"), FOURIER: ("t", "x"), Z: ("n", "k")}
FREQUENCIES = {
    LAPLACE: ("s", "p"),
    FOURIER: (r"\omega", "w", "k", r"\xi", r"\nu", "f", r"\Omega", "p", "q", "s", "u"),
    Z: ("z",),
}
TURN = tree.multiply(tree.TWO, tree.PI)
FULL_TURN = tree.multiply(TURN, IMAGINARY)
WHOLE_LINE, HALF_LINE = (tree.negate(INFINITY), INFINITY), (ZERO, INFINITY)


class Transform(NamedTuple):
    """The kernel is `scale` times the exponential of `rate`, the variable and the point; for Z it is a power."""

    family: str
    rate: Node
    scale: Node
    ends: tuple[Node, Node]


def convention(sign: str, scaling: str) -> str:
    return f"{FOURIER} {sign} {scaling}"


def _table() -> dict[str, Transform]:
    minus, contour = tree.negate(ONE), tree.divide(ONE, FULL_TURN)
    # These paths are only printed: an inverse is checked by transforming both sides.
    height = tree.multiply(IMAGINARY, INFINITY)
    line, circle = (tree.negate(height), height), (ONE, tree.function("exp", FULL_TURN))
    table = {}
    for family, path in ((LAPLACE, line), (Z, circle)):
        for key, ends in ((family, HALF_LINE), (TWO_SIDED + family, WHOLE_LINE)):
            table[key], table[INVERSE + key] = (
                Transform(family, minus, ONE, ends),
                Transform(family, ONE, contour, path),
            )
    per_turn, shared = tree.divide(ONE, TURN), tree.divide(ONE, tree.function("sqrt", TURN))
    scalings = {"plain": (ONE, per_turn), "unitary": (shared, shared), "mean": (per_turn, ONE), "cyclic": (ONE, ONE)}
    for scaling, (there, back) in scalings.items():
        rate = FULL_TURN if scaling == "cyclic" else IMAGINARY
        for sign, own in (("-", tree.negate(rate)), ("+", rate)):
            table[convention(sign, scaling)] = Transform(FOURIER, own, there, WHOLE_LINE)
            table[INVERSE + convention(sign, scaling)] = Transform(FOURIER, tree.negate(own), back, WHOLE_LINE)
    return table


TRANSFORMS = _table()


def opposite(key: str) -> str:
    return key.removeprefix(INVERSE) if key.startswith(INVERSE) else INVERSE + key


def transformed(key: str, body: Node, variable: Node, point: Node) -> Node:
    own, kind = TRANSFORMS[key], Kind.INTEGRAL
    if own.family != Z:
        kernel = tree.function("exp", Node(Kind.MULTIPLY, "", (own.rate, variable, point)))
    elif key.startswith(INVERSE):
        kernel = Node(Kind.POWER, "", (variable, Node(Kind.ADD, "", (point, tree.negate(ONE)))))
    else:
        kind, kernel = Kind.SUM, Node(Kind.POWER, "", (point, tree.negate(variable)))
    factors = (kernel, body) if own.scale == ONE else (own.scale, kernel, body)
    return Node(kind, key, (Node(Kind.MULTIPLY, "", factors), variable, *own.ends))


def is_transform(node: Node) -> bool:
    """A repair or a derivation may keep the node's text and yet change its kernel."""
    if node.text not in TRANSFORMS or not node.binds:
        return False
    try:
        return node == transformed(node.text, operand_of(node), node.children[1], point_of(node))
    except IndexError:
        return False


def is_marked(node: Node) -> bool:
    """Whether an operator was printed, and not the integral or sum that it stands for."""
    return node.binds and (node.text in TRANSFORMS or node.text == CONVOLUTION)


def binders_in(*nodes: Node) -> list[Node]:
    return [part for part in (*tree.find(Kind.INTEGRAL, *nodes), *tree.find(Kind.SUM, *nodes)) if part.binds]


def operand_of(transform: Node) -> Node:
    return transform.children[0].children[-1]


def point_of(transform: Node) -> Node:
    kernel = transform.children[0].children[-2]
    if kernel.kind == Kind.FUNCTION:
        return kernel.children[0].children[-1]
    return kernel.children[0] if transform.kind == Kind.SUM else kernel.children[1].children[0]


def convolved(one: Node, other: Node, variable: Node, point: Node, *, is_discrete: bool) -> Node:
    running = tree.symbol("k~" if is_discrete else r"\tau~")
    while running.text in one.mentions | other.mentions | point.mentions:
        running = tree.symbol(running.text + "~")
    shifted = tree.substitute(other, {variable.text: tree.subtract(point, running)})
    body = Node(Kind.MULTIPLY, "", (tree.substitute(one, {variable.text: running}), shifted))
    # The upper limit keeps the point, since for causal signals the range will end there.
    ends = (WHOLE_LINE[0], Node(Kind.ADD, "", (INFINITY, point)))
    return Node(Kind.SUM if is_discrete else Kind.INTEGRAL, CONVOLUTION, (body, running, *ends))
