"""The trees that stand for this theory's notation until they are written out."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from slipcheck.expr import tree
from slipcheck.expr.tree import Kind, Node

MEAN, ANGLES, CHANCE = r"\mathbb{E}", r"\langle\cdot\rangle", r"\mathbb{P}"
VARIANCE, COVARIANCE = r"\operatorname{Var}", r"\operatorname{Cov}"
DEVIATION, CORRELATION = r"\operatorname{SD}", r"\operatorname{Corr}"
DIVERGENCE, ENTROPY, INFORMATION, NOT = r"\operatorname{KL}", "H", "I", r"\neg"
MOMENTS = frozenset({MEAN, ANGLES, VARIANCE, COVARIANCE, DEVIATION, CORRELATION})
MEASURES = frozenset({DIVERGENCE, ENTROPY, INFORMATION})
# The last argument of a statistic. Being a number, it keeps `E[X] = 0` from defining a function.
TAG = tree.number(3)
AND, GIVEN, UNDER = ",", r"\mid", r"\sim"
ANY_VALUE = tree.symbol(r"\cdot")
DENSITY = re.compile(r"(.+?)_\{(.+) \|(?: (.+))?\}")
Slots = dict[str, Node]


class Statistic(NamedTuple):
    """Such as a mean or the chance of an event. The density of a named law has its parameters as `given`."""

    name: str
    arguments: tuple[Node, ...]
    given: tuple[Node, ...] = ()
    measure: Node | None = None  # what the subscript of a mean says

    @property
    def node(self) -> Node:
        groups = ((AND, self.arguments), (GIVEN, self.given), (UNDER, (self.measure,) if self.measure else ()))
        signs = [AND if at else sign for sign, parts in groups for at in range(len(parts))][1:]
        parts = tuple(part for _, own in groups for part in own)
        body = Node(Kind.RELATION, " ".join(signs), parts) if signs else parts[0]
        return Node(Kind.CALL, "", (tree.symbol(self.name + "~"), body, TAG))


class Density(NamedTuple):
    """An ordinary function whose name lists its variables, so that the text can define it as it does any other."""

    letter: str  # with its subscript as a superscript
    targets: Slots  # each variable, and the value that it is given
    given: Slots
    parameters: tuple[Node, ...] = ()

    @property
    def node(self) -> Node:
        name = f"{self.letter}_{{{', '.join(self.targets)} |{' ' * bool(self.given)}{', '.join(self.given)}}}"
        return Node(Kind.CALL, "", (tree.symbol(name), *self.targets.values(), *self.given.values(), *self.parameters))

    @property
    def slots(self) -> Slots:
        return self.targets | self.given


def statistic(node: Node) -> Statistic | None:
    if node.kind != Kind.CALL or node.children[2:] != (TAG,) or not node.children[0].text.endswith("~"):
        return None
    name, body = node.children[0].text[:-1], node.children[1]
    signs = body.text.split() if body.kind == Kind.RELATION else []
    if not signs or signs[0] not in (AND, GIVEN, UNDER):
        return Statistic(name, (body,))
    parts, measure = (body.children[:-1], body.children[-1]) if signs[-1] == UNDER else (body.children, None)
    cut = signs.index(GIVEN) + 1 if GIVEN in signs else len(parts)
    return Statistic(name, parts[:cut], parts[cut:], measure)


def density(node: Node) -> Density | None:
    found = DENSITY.fullmatch(node.children[0].text) if node.kind == Kind.CALL and not node.text else None
    if not found:
        return None
    values = iter(node.children[1:])
    targets, given = (
        dict(zip(names.split(", ") if names else (), values, strict=False)) for names in found.groups()[1:]
    )
    return Density(found[1], targets, given, tuple(values))


def statistics_in(*nodes: Node) -> list[Statistic]:
    return [found for call in tree.find(Kind.CALL, *nodes) if (found := statistic(call))]


def densities_in(*nodes: Node) -> list[Density]:
    return [found for call in tree.find(Kind.CALL, *nodes) if (found := density(call))]


def notation_in(*nodes: Node) -> list[Node]:
    return [call for call in tree.find(Kind.CALL, *nodes) if statistic(call) or density(call)]


def joined(sign: str, events: Sequence[Node]) -> Node:
    """A union or an intersection. As the one term of a sum, an inner one prints in brackets."""
    parts = tuple(Node(Kind.ADD, "", (own,)) if own.kind == Kind.RELATION else own for own in events)
    return Node(Kind.RELATION, " ".join([sign] * (len(parts) - 1)), parts) if len(parts) > 1 else events[0]


def negated(event: Node) -> Node:
    inner = statistic(event)
    return inner.arguments[0] if inner and inner.name == NOT else Statistic(NOT, (event,)).node


def made_up(name: str, indices: tuple[Node, ...] = ()) -> Node:
    """A number that the author did not name, whatever vectors its name quotes."""
    return as_symbol("~" + re.sub(r"(mathbf|vec)\{", r"\1 {", name), indices)


def as_symbol(name: str, indices: tuple[Node, ...] = ()) -> Node:
    """Whatever subscripts its name quotes, it is a family only by these indices."""
    base = name.replace("_{", "_ {")
    below = ",".join(repr(index) if index.children else index.text for index in indices)
    return Node(Kind.SYMBOL, f"{base}_{{{below}}}" if indices else base, indices)
