"""Integrals to infinity of waves that quicken, as Fresnel's do. In a new variable the waves have one period."""

from functools import lru_cache

from slipcheck.expr import tree
from slipcheck.expr.tree import ONE, Kind, Node


@lru_cache(maxsize=256)
def with_steady_waves(integral: Node) -> Node | None:
    """The same integral, with the power of the variable that is in its phases as the new variable beyond 1."""
    body, variable, lower, upper = integral.children
    waves = (part for part in tree.find(Kind.FUNCTION, body) if variable.text in part.free and _is_wave(part))
    powers = {part for wave in waves for part in tree.find(Kind.POWER, wave) if part.children[0] == variable}
    if len(powers) != 1 or variable.text in (exponent := powers.pop().children[1]).free:
        return None
    inverse = tree.divide(ONE, exponent)
    root = tree.power(variable, inverse)

    def beyond(side: Node) -> Node:
        moved = tree.substitute(body, {variable.text: tree.multiply(side, root)})
        slope = tree.divide(tree.multiply(inverse, root), variable)
        return integral.rebuilt((tree.multiply(moved, slope), variable, ONE, tree.INFINITY))

    back, open_below, open_above = tree.number(-1), lower == tree.negate(tree.INFINITY), upper == tree.INFINITY
    middle = integral.rebuilt((body, variable, back if open_below else lower, ONE if open_above else upper))
    if middle == integral:
        return None
    total = tree.add(middle, *[beyond(back)] * open_below, *[beyond(ONE)] * open_above)
    return Node(Kind.CASES, "", (total, Node(Kind.RELATION, ">", (exponent, tree.ZERO))))


def _is_wave(call: Node) -> bool:
    return call.text in ("sin", "cos") or (call.text == "exp" and tree.IMAGINARY in call.parts)
