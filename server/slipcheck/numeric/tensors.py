"""Index notation as explicit sums over components."""

from slipcheck.claims.facts import Facts
from slipcheck.numeric.errors import UndecidedError
from slipcheck.syntax.tree import Kind, Node


def write_out_tensors(nodes: list[Node], facts: Facts) -> list[Node]:
    if any(Kind.TENSOR in node.kinds for node in nodes):
        raise UndecidedError("the values of tensors are not compared")
    return nodes
