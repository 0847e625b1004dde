"""Quantities as their SI values, so that the one evaluator can compare them. That is sound once dimensions agree."""

import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

from slipcheck.checks.dimensions.inference import Inference, MismatchError
from slipcheck.expr import tree
from slipcheck.expr.dimension import Dimension, unknown
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.exact import exact_value, is_bare
from slipcheck.expr.facts import Facts
from slipcheck.expr.measures import (
    ANGLES,
    ZEROS,
    dimension_named,
    dimension_of,
    result_unit,
    size_expression,
    size_of,
    unit_names,
)
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.unit_names import Unit, is_temperature_scale, parse_unit
from slipcheck.prose.quantity_names import CONSTANT_SYMBOLS, CONSTANTS
from slipcheck.theories.units.decibels import without_decibels


def write_out_units(nodes: list[Node], facts: Facts) -> list[Node]:
    """The nodes are pairs of sides, the claim's first. Raises UndecidedError unless every pair is alike."""
    if not any(Kind.UNIT in node.kinds for node in nodes):
        return nodes
    nodes = without_decibels(nodes)
    if not any(Kind.UNIT in node.kinds for node in nodes):
        return nodes
    nodes = [tree.rewrite(node, _word_as_unit) for node in nodes]
    if strange := [node for node in tree.find(Kind.UNIT, *nodes) if not parse_unit(node.text)]:
        raise UndecidedError(f"`{strange[0].text}` is not a unit that we know")
    if any(_shares_a_unit(part) for part in tree.find(Kind.ADD, *nodes)):
        raise UndecidedError("cannot tell which terms of a sum its unit belongs to")
    if (at := lone_result(nodes)) is not None:
        return _with_lone_result(nodes, at)
    constants = constants_in(nodes)
    if not are_alike(nodes):
        raise UndecidedError("the units of the two sides do not match, or some are left out")
    values = _in_si([tree.substitute(node, {name: _codata(name) for name in constants}) for node in nodes])
    # Values are shown in the unit of the result.
    shown = result_unit(nodes[1]) if len(nodes) == 2 and not _has_scale(nodes) else None
    size = size_expression(shown, _has_radians(nodes)) if shown else tree.ONE
    return [tree.divide(value, size) for value in values]


def _unit(node: Node) -> Unit:
    return parse_unit(node.text) or ()


def _word_as_unit(node: Node) -> Node:
    """Beside other units, an upright word that follows no number is one too."""
    if node.kind == Kind.SYMBOL and node.text.startswith(r"\mathrm{") and parse_unit(node.text):
        return Node(Kind.UNIT, node.text, (), node.start, node.end)
    return node


def _shares_a_unit(total: Node) -> bool:
    """As in `3 + 4 km`. A term in which units cancel may well stand beside a number."""
    return any(map(is_bare, total.children)) and any(result_unit(term) for term in total.children)


def lone_result(nodes: Sequence[Node]) -> int | None:
    """The side of the claim that has the only unit, if that is written after a result."""
    if len(nodes) < 2 or len(tree.find(Kind.UNIT, *nodes)) != 1 or constants_in(nodes):
        return None
    return next((at for at in (1, 0) if result_unit(nodes[at])), None)


def _with_lone_result(nodes: list[Node], at: int) -> list[Node]:
    """The bare side is in the result's unit; or, if that is an angle or has a prefix, perhaps in SI."""
    unit, bare, printed = result_unit(nodes[at]) or (), nodes[1 - at], without_units(nodes[at])
    if not dimension_of(unit).powers or (bare.free and len(nodes) == 2):
        return _in_si(nodes)
    if size_of(unit) == 1 or not any(factor.prefix for factor in unit):
        return list(map(without_units, nodes))
    value, number = exact_value(bare), exact_value(printed)
    if bare.free or (value is not None and number and abs(value / number - 1) < Fraction(1, 1000)):
        raise UndecidedError("only the result has a unit, so its prefix cannot be checked")
    if value and number and _distance(value / number) < _distance(value / number / size_of(unit)):
        return list(map(without_units, nodes))
    return _in_si(nodes)


def _distance(ratio: Fraction) -> float:
    return abs(math.log(abs(ratio.numerator)) - math.log(ratio.denominator))


def without_units(node: Node) -> Node:
    return tree.rewrite(node, lambda part: (*part.children, tree.ONE)[0] if part.kind == Kind.UNIT else part)


def are_alike(nodes: Sequence[Node], constants: frozenset[str] = frozenset()) -> bool:
    """Whether the symbols have dimensions under which every pair of sides agrees."""
    known: dict[str, Dimension] = defaultdict(unknown)
    known.update((name, dimension_named(CONSTANTS[CONSTANT_SYMBOLS[name]].unit)) for name in constants)
    inference = Inference(lambda node: known[node.children[0].text if node.kind == Kind.CALL else node.text])
    inference.logarithms = True
    try:
        for end in range(len(nodes), 0, -2):
            inference.alike(nodes[max(end - 2, 0) : end])
    except MismatchError:
        return False
    return True


def constants_in(nodes: Sequence[Node]) -> frozenset[str]:
    """The claim's unknown symbols, if all are physical constants and the units agree with that."""
    names = frozenset().union(*(node.free for node in nodes[:2]))
    fixed = any(not names.isdisjoint(node.free) for node in nodes[2:])
    return (
        names if names and names <= CONSTANT_SYMBOLS.keys() and not fixed and are_alike(nodes, names) else frozenset()
    )


def _codata(symbol: str) -> Node:
    from scipy import constants

    return tree.number(Fraction(repr(float(getattr(constants, CONSTANTS[CONSTANT_SYMBOLS[symbol]].codata)))))


def _has_radians(nodes: Sequence[Node]) -> bool:
    degrees = any(part.text == "degrees" for part in tree.find(Kind.MULTIPLY, *nodes))
    return degrees or not unit_names(*nodes).isdisjoint({"radian", *ANGLES})


def _has_scale(nodes: Sequence[Node]) -> bool:
    return any(is_temperature_scale(_unit(node)) for node in tree.find(Kind.UNIT, *nodes))


def counts_from_zero(nodes: Sequence[Node]) -> bool:
    """Whether a temperature in degrees is a point on its scale, rather than a difference."""
    units = [_unit(node) for node in tree.find(Kind.UNIT, *nodes)]
    per_degree = any(not is_temperature_scale(unit) and any(f.name in ZEROS for f in unit) for unit in units)
    return _has_scale(nodes) and not per_degree and not is_sum_of_degrees(nodes)


def is_sum_of_degrees(nodes: Sequence[Node]) -> bool:
    """As in `20 °C + 5 °C = 25 °C`."""
    terms = [term for node in nodes for term in tree.terms_of(node)]
    return len({result_unit(term) for term in terms}) == 1 and _has_scale(nodes)


def _in_si(nodes: list[Node]) -> list[Node]:
    radians, absolute = _has_radians(nodes), counts_from_zero(nodes)

    def write(node: Node, subtracted: bool = False) -> Node:
        if Kind.UNIT not in node.kinds:
            return node
        quantity = node.children[0] if node.kind == Kind.NEGATE and not subtracted else node
        if quantity.kind != Kind.UNIT:
            later = node.kind == Kind.ADD
            return node.rebuilt(write(child, later and at > 0) for at, child in enumerate(node.children))
        unit, number = _unit(quantity), (*quantity.children, tree.ONE)[0]
        number = number if quantity is node else tree.negate(number)
        if absolute and is_temperature_scale(unit):
            number = tree.add(number, tree.number(ZEROS[unit[0].name]))
        return tree.multiply(number, size_expression(unit, radians))

    return list(map(write, nodes))
