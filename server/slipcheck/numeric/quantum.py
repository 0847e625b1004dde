"""Kets and Pauli matrices as explicit arrays, where the text names their basis."""

import re

from slipcheck.syntax import tree
from slipcheck.syntax.tree import IMAGINARY, ONE, ZERO, Kind, Node

PAULI = re.compile(r"(?:\\hat\{\\sigma\}|\\sigma)_\{([xyz123])\}")
PAULI_ENTRIES = {
    **dict.fromkeys("x1", (ZERO, ONE, ONE, ZERO)),
    **dict.fromkeys("y2", (ZERO, tree.negate(IMAGINARY), IMAGINARY, ZERO)),
    **dict.fromkeys("z3", (ONE, ZERO, ZERO, tree.negate(ONE))),
}
BITS = re.compile(r"\|([01]{1,3})\\rangle")


def write_out_states(nodes: list[Node], topics: frozenset[str]) -> list[Node]:
    def change(node: Node) -> Node:
        if node.kind == Kind.SYMBOL and "pauli" in topics and (axis := PAULI.fullmatch(node.text)):
            return Node(Kind.MATRIX, "2", PAULI_ENTRIES[axis[1]])
        if node.kind == Kind.KET and "basis" in topics and (bits := BITS.fullmatch(node.text)):
            return Node(
                Kind.MATRIX, "1", tuple(tree.number(int(at == int(bits[1], 2))) for at in range(2 ** len(bits[1])))
            )
        return node

    return [tree.rewrite(node, change) for node in nodes] if not topics.isdisjoint(("pauli", "basis")) else nodes
