"""A region's integral as nested ones in polar or Cartesian coordinates, each in closed form where there is one."""

import cmath
from contextlib import suppress

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.facts import Facts
from slipcheck.expr.tree import ONE, PI, TWO, ZERO, Kind, Node
from slipcheck.expr.vocabulary import core_letter, is_bold
from slipcheck.lower.vector_calculus import AXES
from slipcheck.theories.regions.shapes import Region
from slipcheck.theories.transforms.closed_forms import Tails, closed
from slipcheck.theories.transforms.terms import NotClosedError, typical

# The texts of the outermost integral. A polar one goes on with its dimension and the letter of its radius.
POLAR, BOX = "polar", "box"
WHOLE, GUESSED = f"{POLAR} 3 r", f"{POLAR} 3 r perhaps"
POLE, AZIMUTH, HEIGHT = tree.symbol(r"\theta"), tree.symbol(r"\phi"), tree.symbol("u~")
ANGLES = {r"\vartheta": POLE, r"\varphi": AZIMUTH}
SINE, COSINE = tree.function("sin", POLE), tree.function("cos", POLE)


def _integral(body: Node, variable: Node, low: Node, high: Node, mark: str = "") -> Node:
    return Node(Kind.INTEGRAL, mark, (body, variable, low, high))


def over_sphere(body: Node, mark: str) -> Node:
    around = _integral(in_polar(body, 3, "r") if mark else body, AZIMUTH, ZERO, tree.multiply(TWO, PI))
    return _integral(Node(Kind.MULTIPLY, "", (SINE, around)), POLE, ZERO, PI, mark)


def over_region(body: Node, region: Region, dimension: int, letter: str) -> Node:
    radius = tree.symbol(letter)
    if region.edges:
        length = tree.function("sqrt", tree.add(*(tree.power(tree.symbol(axis), TWO) for axis in AXES[:dimension])))
        body = tree.substitute(body, {"r": length})
        for axis, low, high in reversed(region.edges[:dimension]):
            body = _integral(body, tree.symbol(axis), low, high)
        return Node(Kind.INTEGRAL, BOX, body.children)
    body = in_polar(body, dimension, letter)
    shell = over_sphere(body, "") if dimension == 3 else _integral(body, AZIMUTH, ZERO, tree.multiply(TWO, PI))
    inside = tree.multiply(tree.power(radius, tree.number(dimension - 1)), shell)
    return _integral(inside, radius, region.radii[0], region.radii[1], f"{POLAR} {dimension} {letter}")


def in_polar(body: Node, dimension: int, letter: str) -> Node:
    radius = tree.symbol(letter)
    across = (SINE,) * (dimension == 3)
    values = [tree.multiply(radius, *across, tree.function(name, AZIMUTH)) for name in ("cos", "sin")]
    values += [tree.multiply(radius, COSINE)] * (dimension == 3)
    names = AXES if letter == "r" else tuple(f"{letter}_{{{axis}}}" for axis in AXES)
    components = dict(zip(names, values, strict=False))
    on_axis = dict(zip(components, (radius, ZERO, ZERO), strict=False))
    angles = ANGLES if dimension == 3 else dict.fromkeys((POLE.text, *ANGLES), AZIMUTH)

    def is_position(node: Node) -> bool:
        return (
            node.kind == Kind.SYMBOL
            and not node.children
            and is_bold(node.text)
            and core_letter(node.text) in (letter, "x" * (letter == "r"))
        )

    others = {
        own
        for dot in tree.find(Kind.DOT, body)
        if any(map(is_position, dot.children))
        for own in dot.children
        if not is_position(own)
    }
    is_free_to_turn = len(others) == 1 and body.free.isdisjoint((*components, POLE.text, AZIMUTH.text, *ANGLES))

    def change(part: Node) -> Node:
        if part.kind == Kind.FUNCTION and part.text in ("abs", "norm") and is_position(part.children[0]):
            return radius
        if (part.kind == Kind.POWER and part.children[1] == TWO and is_position(part.children[0])) or (
            part.kind == Kind.DOT and all(map(is_position, part.children))
        ):
            return tree.power(radius, TWO)
        if part.kind == Kind.DOT and is_free_to_turn and any(map(is_position, part.children)):
            # The axis is laid along the one other vector.
            angle = COSINE if dimension == 3 else tree.function("cos", AZIMUTH)
            return tree.multiply(tree.rewrite(next(iter(others)), _as_length), radius, angle)
        if part.kind == Kind.ADD and components.keys() <= part.free:
            with suppress(NotClosedError):
                if cmath.isclose(*(typical(tree.substitute(part, own)) for own in (components, on_axis))):
                    return tree.substitute(part, on_axis)
        return part

    named = components | angles
    return tree.rewrite(
        tree.rewrite(body, change), lambda part: named.get(part.text, part) if part.kind == Kind.SYMBOL else part
    )


def _as_length(node: Node) -> Node:
    if node.kind == Kind.ADD and any(map(is_bold, node.free)):
        return tree.function("norm", node)
    return (
        tree.symbol(core_letter(node.text))
        if node.kind == Kind.SYMBOL and is_bold(node.text) and "_" not in node.text and "'" not in node.text
        else node
    )


def regions_in(*nodes: Node) -> list[Node]:
    return [part for part in tree.find(Kind.INTEGRAL, *nodes) if part.text.startswith((POLAR, BOX))]


def write_out_regions(nodes: list[Node], facts: Facts) -> list[Node] | None:
    if not regions_in(*nodes):
        return None
    return [
        tree.rewrite(node, lambda part: _worked(part) if regions_in(part)[:1] == [part] else part) for node in nodes
    ]


def _worked(region: Node) -> Node:
    body, *rest = region.children
    if region.text != BOX:
        # Definitions may have brought in more coordinates.
        dimension, letter = region.text.split()[1:3]
        body = in_polar(body, int(dimension), letter)
    bound = {part.children[1].text for part in tree.find(Kind.INTEGRAL, region)}
    is_indexed = any(part.children and not bound.isdisjoint(part.mentions) for part in tree.find(Kind.SYMBOL, body))
    if (
        is_indexed
        or any(map(is_bold, body.free))
        or not body.kinds.isdisjoint((Kind.CALL, Kind.OPAQUE, Kind.NABLA, Kind.DERIVATIVE))
    ):
        raise UndecidedError("an integral over a region is worked out only if its integrand is explicit")
    if region.text == BOX and not body.free.isdisjoint(("r", POLE.text, AZIMUTH.text, *ANGLES)):
        raise UndecidedError("polar coordinates in a box are not modelled")
    return tree.rewrite(Node(Kind.INTEGRAL, "", (body, *rest)), _closed)


def _closed(node: Node) -> Node:
    if node.kind != Kind.INTEGRAL or not node.binds:
        return node
    body, variable = node.children[:2]
    if (
        variable == POLE
        and body.children[:1] == (SINE,)
        and POLE.text not in (flat := tree.replace(body.children[1], COSINE, HEIGHT)).free
    ):
        node = _integral(flat, HEIGHT, tree.negate(ONE), ONE)
    try:
        return closed(node, Tails())
    except NotClosedError:
        return node
