"""From a line element, a matrix or a list of components to coordinates and a table of entries."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from slipcheck.expr import tree
from slipcheck.expr.facts import Fact
from slipcheck.expr.tree import ONE, ZERO, Kind, Node
from slipcheck.expr.vocabulary import core_letter, is_bold
from slipcheck.lower.derivatives import Variation, derivative
from slipcheck.lower.linear import Rows, put, rows_of
from slipcheck.read.reader import template
from slipcheck.theories.curvature.geometry import half
from slipcheck.theories.curvature.reading import COORDINATES
from slipcheck.theories.tensors.indices import DELTA
from slipcheck.theories.tensors.reading import indices_of

TIMES = ("t", r"\tau", r"\eta")
VARIANTS = {r"\varphi": r"\phi", r"\vartheta": r"\theta"}
SPHERE = r"\mathrm{d}\theta^2 + \sin^2\theta\,\mathrm{d}\phi^2"
FLAT = r"\mathrm{d}x^2 + \mathrm{d}y^2 + \mathrm{d}z^2"
# The square of one of these is a line element of its own.
LENGTHS = frozenset({"s", r"\sigma", r"\Sigma", r"\Omega"})
USUAL = r"""r \theta, \theta \phi, r \phi, \rho \phi, x y, t x, t r, u v,
    r \theta \phi, r \theta z, r \phi z, \rho \phi z, x y z,
    t r \theta \phi, t x y z, t \chi \theta \phi, t r \phi z, \eta x y z"""
LARGEST = 5


class Metric(NamedTuple):
    coordinates: tuple[str, ...]
    entries: Rows
    used: tuple[Fact, ...]
    is_guessed: bool = False  # its coordinates, or the entries that the text leaves out


def one_spelling(node: Node) -> Node:
    return tree.substitute(node, {variant: tree.symbol(usual) for variant, usual in VARIANTS.items()})


def from_statement(fact: Fact, named: Sequence[str], wanted: set[str]) -> Iterator[Metric]:
    """`named` are the coordinates that the text lists, and `wanted` those that the claim has as indices."""
    right = one_spelling(fact.right)
    if Kind.DIFFERENTIAL in right.kinds:
        yield from _from_line_element(fact, tree.rewrite(right, _spelled_out), named)
        return
    *factors, array = tree.factors_of(right)
    if array.kind == Kind.MATRIX:
        rows = rows_of(array)
    elif array.text in ("diag", DELTA):
        diagonal = array.children if array.text == "diag" else (ONE,) * len(named)
        rows = [[own if i == j else ZERO for j in range(len(diagonal))] for i, own in enumerate(diagonal)]
    else:
        return
    if not 1 < len(rows) == len(rows[0]) <= LARGEST:
        return
    entries = [[tree.multiply(*factors, own) for own in row] for row in rows]
    if len(named) == len(rows):
        yield Metric(tuple(named), entries, (fact,))
        return
    # A matrix does not name its coordinates. They include its angles, and as many of its letters as can be.
    needed = wanted | right.free & {r"\theta", r"\phi", r"\chi"}
    fitting = [tuple(own) for own in map(str.split, USUAL.split(",")) if len(own) == len(rows) and needed <= {*own}]
    # A coordinate whose own entry is all that it changes shows nothing, as the radius of a sphere does.
    fitting = [own for own in fitting if own[0] not in entries[0][0].free or own[0] != "r"] or fitting
    if best := max(fitting, key=lambda own: len(right.free & {*own}), default=None):
        yield Metric(best, entries, (fact,), is_guessed=True)


def _spelled_out(node: Node) -> Node:
    if node.kind != Kind.POWER or node.children[0].kind != Kind.DIFFERENTIAL or node.children[1] != tree.TWO:
        return node
    name = node.children[0].children[0].text
    if name in (r"\Omega", r"\Omega_{2}"):
        return template(SPHERE)
    return template(FLAT) if is_bold(name) and core_letter(name) in ("x", "r") and "_" not in name else node


def _from_line_element(fact: Fact, form: Node, named: Sequence[str]) -> Iterator[Metric]:
    bodies = list(dict.fromkeys(own.children[0] for own in tree.find(Kind.DIFFERENTIAL, form)))
    if not 1 < len(bodies) <= LARGEST or any(
        own.kind != Kind.SYMBOL or core_letter(own.text) in LENGTHS for own in bodies
    ):
        return
    names = sorted((own.text for own in bodies), key=lambda name: name not in TIMES)
    names = list(named) if {*named} == {*names} else names
    steps = [f"d~{at}" for at in range(len(names))]
    for name, step in zip(names, steps, strict=True):
        form = tree.replace(form, Node(Kind.DIFFERENTIAL, "", (tree.symbol(name),)), tree.symbol(step))
    still = dict.fromkeys(steps, ZERO)

    def entry(one: str, other: str) -> Node:
        if one == other:
            return put(form, still | {one: ONE})
        return half(put(derivative(derivative(form, Variation(one)), Variation(other)), still))

    is_quadratic = all(put(own, still) == ZERO for own in (form, *(derivative(form, Variation(one)) for one in steps)))
    if is_quadratic and not any(map(is_bold, names)):
        yield Metric(tuple(names), [[entry(*sorted((one, other))) for other in steps] for one in steps], (fact,))


def from_components(facts: Sequence[Fact], named: Sequence[str]) -> Iterator[Metric]:
    places: Mapping[tuple[str, ...], Node] = {
        tuple(VARIANTS.get(own.name[1:-1], own.name[1:-1]) for own in indices_of(fact.left)): one_spelling(fact.right)
        for fact in facts
    }
    labels = sorted({name for place in places for name in place}, key=lambda own: (*COORDINATES, *"01234").index(own))
    coordinates = named if all(map(str.isdigit, labels)) else labels
    if 1 < len(labels) == len(coordinates) and (all((own, own) in places for own in labels)):
        entries = [[places.get((one, other)) or places.get((other, one), ZERO) for other in labels] for one in labels]
        yield Metric(tuple(coordinates), entries, tuple(facts), is_guessed=True)
