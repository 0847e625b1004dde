"""The integral of one power of its variable, in closed form.

A series that is integrated term by term needs these at exponents far beyond what quadrature can follow.
"""

from functools import lru_cache

from slipcheck.expr import tree
from slipcheck.expr.tree import Kind, Node
from slipcheck.numeric.backends import Scalar
from slipcheck.numeric.evaluate import Point


def integral(point: Point, node: Node) -> Scalar | None:
    """None unless the integrand is c t^p with p > -1, between finite limits of which neither is negative."""
    body, variable, *limits = node.children
    degree = _degree(body, variable)
    if degree is None:
        return None
    backend, raised, ends = point.backend, point.scalar(degree) + 1, [point.scalar(end) for end in limits]
    if not all(map(backend.is_real, (raised, *ends))) or not raised.real > 0:
        return None
    if not all(end == 0 or end.real > 0 for end in ends) or all(end == 0 for end in ends):
        return None
    values = []
    with point.binding(variable.text, watching=True):
        for end in ends:
            point.bound[variable.text] = end
            values.append(end if end == 0 else end * point.scalar(body) / raised)
            point.note(values[-1])
    return values[1] - values[0]


@lru_cache(maxsize=256)
def _degree(node: Node, variable: Node) -> Node | None:
    if variable.text not in node.mentions:
        return tree.ZERO
    if node == variable:
        return tree.ONE
    if node.kind not in (Kind.NEGATE, Kind.MULTIPLY, Kind.DIVIDE, Kind.POWER):
        return None
    degrees = [degree for child in node.children if (degree := _degree(child, variable)) is not None]
    if len(degrees) < len(node.children):
        return None
    if node.kind == Kind.POWER:
        exponent = node.children[1]
        return None if variable.text in exponent.mentions else tree.multiply(degrees[0], exponent)
    return tree.subtract(*degrees) if node.kind == Kind.DIVIDE else tree.add(*degrees)
