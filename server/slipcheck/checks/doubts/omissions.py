"""Steps that do nothing but leave something out.

A term is lost by accident while something else is being done. A step that only drops it means to: the term is small,
zero or one, for a reason that the text takes for granted.
"""

from collections.abc import Iterator

from slipcheck.document.step import Sides
from slipcheck.expr import tree
from slipcheck.expr.tree import Kind, Node

LARGEST_SIDE = 80
UNORDERED = (Kind.ADD, Kind.MULTIPLY)


def only_omits(sides: Sides) -> bool:
    """Whether the right side is the left without one term, factor or denominator that has symbols in it."""
    left, right = sides
    if not right.size < left.size <= LARGEST_SIDE or not right.free:
        return False
    wanted = flattened(right)
    return any(flattened(shorter) == wanted for shorter in _shortened(left))


def _shortened(node: Node) -> Iterator[Node]:
    children = node.children if node.kind not in tree.NAMED else ()
    for at, child in enumerate(children):
        before, after = children[:at], children[at + 1 :]
        if child.free and (node.kind in UNORDERED or (node.kind == Kind.DIVIDE and at)):
            rest = (*before, *after)
            yield rest[0] if len(rest) == 1 else node.rebuilt(rest)
        yield from (node.rebuilt((*before, own, *after)) for own in _shortened(child))


def flattened(side: Node) -> Node:
    """Without brackets that do nothing, and with terms and factors in one order."""

    def flat(node: Node) -> Node:
        if node.kind not in UNORDERED:
            return node
        parts = [part for own in node.children for part in (own.children if own.kind == node.kind else (own,))]
        return Node(node.kind, "", tuple(sorted(parts, key=repr)))

    return tree.rewrite(side, flat)
