"""Forms in which numbers can follow a handbook's formula to the edge of a cut, or far out along a series."""

from slipcheck.expr import tree
from slipcheck.expr.tree import Kind, Node
from slipcheck.theories.transforms.terms import is_call

GAP = tree.symbol("gap~")
ON_A_CUT = Node(Kind.MULTIPLY, "", (tree.IMAGINARY, tree.ZERO))


def computable(side: Node) -> Node:
    if ON_A_CUT in side.parts:
        near = tree.replace(side, ON_A_CUT, tree.multiply(tree.IMAGINARY, GAP))
        side = Node(Kind.LIMIT, "+", (near, GAP, tree.ZERO))
    return tree.rewrite(side, _steady) if Kind.SUM in side.kinds else side


def _steady(node: Node) -> Node:
    if node.kind == Kind.ADD and node.children[1:] == (tree.number(-1),) and is_call(node.children[0], "zeta"):
        # Subtracting would leave only rounding.
        return tree.function("hurwitz", *node.children[0].children, tree.TWO)
    if node.kind != Kind.DIVIDE:
        return node
    # At a pole of the gamma function, the term is zero.
    top, below = node.children[0], tree.factors_of(node.children[1])
    reciprocals = [tree.function("rgamma", *factor.children) for factor in below if is_call(factor, "gamma")]
    rest = tree.multiply(*(factor for factor in below if not is_call(factor, "gamma")))
    return tree.divide(tree.multiply(top, *reciprocals), rest) if reciprocals else node
