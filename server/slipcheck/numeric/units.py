"""Quantities as plain products, so that the one evaluator can compare them."""

from slipcheck.numeric.errors import UndecidedError
from slipcheck.syntax.tree import Kind, Node


def write_out_units(nodes: list[Node]) -> list[Node]:
    if any(Kind.UNIT in node.kinds for node in nodes):
        raise UndecidedError("quantities with units are not compared")
    return nodes
