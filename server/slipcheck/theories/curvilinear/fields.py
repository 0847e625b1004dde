"""Vectors as Cartesian columns whose entries depend on curvilinear coordinates, and nabla by the scale factors."""

from collections.abc import Sequence

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.facts import Facts
from slipcheck.expr.tree import ZERO, Kind, Node
from slipcheck.expr.vocabulary import core_letter, is_bold
from slipcheck.lower.dependence import show_dependence
from slipcheck.lower.derivatives import Variation, derivative
from slipcheck.lower.domains import symbols_of
from slipcheck.lower.linear import quotient
from slipcheck.lower.vector_calculus import AXES, axis_of, explicit_size, vector
from slipcheck.read.letters import DIFFERENTIATED_LETTERS, FUNCTION_LETTERS, TIME
from slipcheck.theories.curvilinear.reading import CYLINDRICAL, POLAR
from slipcheck.theories.curvilinear.systems import (
    POSITIONS,
    SUBSCRIPT,
    Axis,
    System,
    direction_of,
    find_system,
    stated_kind,
)

FIELD_LETTERS = FUNCTION_LETTERS | DIFFERENTIATED_LETTERS | {"V", "U", "T"}


def write_out_fields(nodes: list[Node], facts: Facts) -> list[Node] | None:
    if not facts.scene and all(Kind.NABLA not in node.kinds for node in nodes):
        return None
    if any(len(own.children) > 1 and own.text != "along" for own in tree.find(Kind.NABLA, *nodes)):
        return None
    system = find_system(nodes, facts)
    if system and "other dimension" in facts.topics and not stated_kind(facts) and tree.find(Kind.NABLA, *nodes):
        raise UndecidedError("nabla acts on `r` in two or three dimensions only")
    return system and in_system(nodes, facts, system)


def in_system(nodes: Sequence[Node], facts: Facts, system: System) -> list[Node]:
    size = 2 if system.kind == POLAR and explicit_size(list(nodes)) == 2 else 3
    axes = [axis._replace(direction=axis.direction[:size]) for axis in system.axes()]
    names = symbols_of(nodes)
    vectors = _vectors(names, axes, size)
    if not any(Kind.NABLA in node.kinds for node in nodes):
        return _moving([tree.substitute(node, vectors) for node in nodes], system)
    if any(Kind.DIFFERENTIAL in node.kinds for node in nodes):
        raise UndecidedError("a differential beside nabla is not modelled in these coordinates")
    coordinates = [tree.symbol(axis.name) for axis in axes]
    places = {name: own for name, own in zip(AXES, system.position(), strict=True) if own not in (ZERO, *coordinates)}
    fields = _fields(nodes, facts, axes, {*vectors, *places, *POSITIONS})
    vectors |= dict.fromkeys(POSITIONS, vector(*system.position()[:size]))
    arrays = frozenset(filter(is_bold, names)) | facts.symbols.arrays

    def slope(body: Node, name: str) -> Node:
        if name not in places:
            return derivative(body, Variation(name, arrays=arrays))
        shares = (tree.multiply(axis.direction[AXES.index(name)], slope(body, axis.name)) for axis in axes)
        return tree.add(*(quotient(share, axis.scale) for share, axis in zip(shares, axes, strict=True)))

    def spread(part: Node) -> Node:
        if part.text in ("abs", "norm") and part.children[0].text in POSITIONS and system.kind != CYLINDRICAL:
            return coordinates[0]
        if part.kind != Kind.CALL or part.text:
            return part
        return part.rebuilt(
            own for child in part.children for own in (coordinates if child.text in POSITIONS else [child])
        )

    def change(part: Node) -> Node:
        if part.kind == Kind.SYMBOL:
            return places.get(part.text, part)
        if part.kind == Kind.FUNCTION and part.text in ("abs", "norm") and Kind.MATRIX in part.kinds:
            return _length(part.children[0])
        if part.kind == Kind.NABLA:
            return _nabla(part, axes, arrays)
        if part.kind != Kind.DERIVATIVE:
            return part
        body = part.children[0]
        for variable in part.children[1:]:
            body = slope(body, next((name for name, own in places.items() if own == variable), variable.text))
        return body

    shown = (show_dependence(tree.substitute(tree.rewrite(node, spread), vectors), fields) for node in nodes)
    return [tree.rewrite(node, change) for node in shown]


def _vectors(names: set[str], axes: list[Axis], size: int) -> dict[str, Node]:
    """The unit vectors, and each vector whose components are named beside it."""
    units = {axis.name: vector(*axis.direction) for axis in axes}
    found = {}
    for name in names:
        along, components = axis_of(name, geometric=True), _components(name, names, axes)
        if direction_of(name) in units:
            found[name] = units[direction_of(name)]
        elif along is not None and along < size and (r"\hat" in name or "_" in name or not components):
            found[name] = vector(*(tree.number(int(at == along)) for at in range(size)))
        elif components:
            found[name] = tree.add(*(tree.multiply(tree.symbol(own), units[axis]) for axis, own in components.items()))
    return found


def _components(name: str, names: set[str], axes: list[Axis]) -> dict[str, str]:
    own = {axis.name: f"{core_letter(name)}_{{{axis.name}}}" for axis in axes}
    return own if is_bold(name) and "_" not in name and not names.isdisjoint(own.values()) else {}


def _moving(nodes: list[Node], system: System) -> list[Node]:
    """A moving point turns its unit vectors, whether or not the claim shows an angle's rate."""
    variables = {own.text for part in tree.find(Kind.DERIVATIVE, *nodes) for own in part.children[1:]}
    angles = dict.fromkeys(filter(None, system[2:]), (TIME.text,))
    return [show_dependence(node, angles) for node in nodes] if variables == {TIME.text} else nodes


def _fields(nodes: Sequence[Node], facts: Facts, axes: list[Axis], known: set[str]) -> dict[str, tuple[str, ...]]:
    """The symbols that vary from place to place, with their variables. Those in an explicit formula are constants."""
    coordinates, names = [axis.name for axis in axes], symbols_of(nodes)
    slopes = tree.find(Kind.DERIVATIVE, *nodes)
    variables = dict.fromkeys(own.text for part in slopes for own in part.children[1:])
    known = known | {*coordinates, *variables}
    found = {name for part in slopes for name in part.children[0].free if core_letter(name) in FIELD_LETTERS}
    found |= {name for name in names if (below := SUBSCRIPT.search(name)) and below[1] in coordinates}
    found |= {own for name in names for own in _components(name, names, axes).values()}
    for part in (*slopes, *tree.find(Kind.NABLA, *nodes)):
        body = part.children[0]
        if body.kind == Kind.SYMBOL or (
            part.kind == Kind.NABLA and body.free.isdisjoint(known) and Kind.CALL not in body.kinds
        ):
            found |= body.free
    # A field is taken to have a symmetry only if the text or a total derivative says so.
    is_symmetric = "symmetric field" in facts.topics or all(part.text == "total" for part in slopes)
    shown = [name for name in coordinates if name in variables]
    usual = (
        *(shown if shown and is_symmetric else coordinates),
        *(own for own in variables if own not in (*coordinates, *AXES)),
    )
    fields = dict.fromkeys(found - known - facts.symbols.named("constant"), usual)
    stated = {name: own for name, own in facts.symbols.functions.items() if own and name in names - known}
    for call in tree.find(Kind.CALL, *nodes):
        arguments = tuple(own.text for own in call.children[1:] if own.kind == Kind.SYMBOL)
        stated[call.children[0].text] = arguments if POSITIONS.isdisjoint(arguments) else usual
    return fields | {name: own for name, own in stated.items() if own and stated.keys().isdisjoint(own)}


def _nabla(node: Node, axes: list[Axis], arrays: frozenset[str]) -> Node:
    def slope(body: Node, axis: Axis) -> Node:
        return derivative(body, Variation(axis.name, arrays=arrays))

    rates = [(axis, quotient(slope(node.children[0], axis), axis.scale)) for axis in axes]
    if node.text == "laplacian":
        fluxes = (slope(tree.multiply(*(own.scale for own in axes if own != axis), rate), axis) for axis, rate in rates)
        return quotient(tree.add(*fluxes), tree.multiply(*(axis.scale for axis in axes)))
    terms = []
    for unit, rate in ((vector(*axis.direction), rate) for axis, rate in rates if rate != ZERO):
        if node.text == "grad":
            terms.append(tree.multiply(_scalar(rate), unit))
        elif node.text == "along":
            terms.append(tree.multiply(_scalar(Node(Kind.DOT, "", (unit, node.children[1]))), rate))
        elif node.text == "div":
            terms.append(_scalar(Node(Kind.DOT, "", (unit, rate))))
        else:
            terms.append(Node(Kind.CROSS, "", (unit, vector(*(Node(Kind.ENTRY, str(at), (rate,)) for at in range(3))))))
    is_vector = node.text in ("grad", "curl")
    return tree.add(*terms) if terms or not is_vector else vector(*[ZERO] * len(axes[0].direction))


def _length(of: Node) -> Node:
    """The derivative of a norm would bring in a conjugate, and make the coordinates complex."""
    if tree.IMAGINARY in tree.walk(of):
        raise UndecidedError("the length of a complex vector is not modelled in these coordinates")
    return tree.function("sqrt", _scalar(Node(Kind.DOT, "", (of, of))))


def _scalar(node: Node) -> Node:
    return Node(Kind.ENTRY, "scalar", (node,))
