"""Writing out a claim about the components of one metric's connection and curvature."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

from slipcheck.checks.written_out import Component
from slipcheck.document.step import Sides
from slipcheck.evidence import remark
from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.facts import Fact, Facts, reaching
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.lower.definitions import expand_all
from slipcheck.lower.dependence import show_dependence
from slipcheck.lower.derivatives import Variation, derivative
from slipcheck.lower.linear import determinant, tidy
from slipcheck.theories.curvature.geometry import Geometry, collected, half
from slipcheck.theories.curvature.metric import TIMES, VARIANTS, Metric, one_spelling
from slipcheck.theories.curvature.reading import CHRISTOFFEL, DETERMINANT, INVARIANT, RANKS
from slipcheck.theories.tensors.contraction import dummies, find_faults, free_indices
from slipcheck.theories.tensors.indices import DELTA, LATIN, PARTIAL
from slipcheck.theories.tensors.reading import Index, body_of, indices_of, tensor

LIGHT = tree.symbol("c")
_ROW = (r"\mu", r"\nu", r"\alpha", r"\beta")
KRETSCHMANN = tree.multiply(*(tensor("R", [Index(mark, name + "~") for name in _ROW]) for mark in "_^"))


@dataclass
class Chart:
    """A metric with one choice of conventions."""

    metric: Metric
    facts: Facts
    claim: Sides
    scalars: frozenset[str]  # the bare letters that stand for a curvature or the determinant
    first: int = 0  # the number of the first coordinate
    signs: tuple[int, int] = (1, 1)  # of Riemann's and Ricci's tensors
    metric_sign: int = 1
    counts_light: bool = False  # the coordinate of time is `ct`
    values: Mapping[str, Node] = field(default_factory=dict)  # that are put in last

    def __call__(self, sides: Sides) -> Iterator[Component]:
        if any(fault.kind in ("name", "excess") for fault in find_faults(sides)):
            raise UndecidedError("the indices do not balance")
        plain = [self._plain(side) for side in sides]
        free = sorted({index.name for side in sides for index in free_indices(side)})
        for chosen in product(*map(self._range, free)):
            at = dict(zip(free, chosen, strict=True))
            where = ", ".join(f"{name} = {self.metric.coordinates[axis]}" for name, axis in at.items())
            pair = tuple(tree.substitute(self._write(side, at), self.values) for side in plain)
            yield Component(pair, remark("at-indices", where) if where else None)

    @cached_property
    def definitions(self) -> tuple[Fact, ...]:
        """A value for a coordinate is one place, and a scalar's value is what is being tested."""
        taken = {*self.metric.coordinates, *VARIANTS, *self.scalars}
        usable = tuple(
            fact for fact in self.facts.definitions if fact.name not in taken and Kind.TENSOR not in fact.right.kinds
        )
        return reaching(usable, frozenset(name.rstrip("'") for node in self._nodes for name in node.free))

    @cached_property
    def _nodes(self) -> list[Node]:
        return [*self.claim, *(own for row in self.metric.entries for own in row)]

    @cached_property
    def functions(self) -> dict[str, tuple[str, ...]]:
        """The variables of each function. Unless the text shows them, a dot is by time and a prime by the radius."""
        nodes = [*self._nodes, *(fact.right for fact in self.definitions)]
        coordinates = self.metric.coordinates
        radius = next((own for own in ("r", r"\eta") if own in coordinates), coordinates[coordinates[0] in TIMES])
        found: dict[str, dict[str, None]] = {}
        for part in tree.find(Kind.DERIVATIVE, *nodes):
            if part.children[0].kind == Kind.SYMBOL:
                found.setdefault(part.children[0].text, {}).update({own.text: None for own in part.children[1:]})
        primed = {name.rstrip("'") for node in nodes for name in node.free if name.endswith("'")}
        # The exponent in `e^{2\Phi}` is no constant, or it would have been scaled away.
        exponents = (own.free for own in tree.find(Kind.FUNCTION, *self._nodes[2:]) if own.text == "exp")
        for name in sorted(primed.union(*(own for own in exponents if own.isdisjoint(coordinates)))):
            found.setdefault(name, {})[radius] = None
        stated = dict(self.facts.symbols.functions)
        stated |= {
            own.children[0].text: tuple(part.text for part in own.children[1:]) for own in tree.find(Kind.CALL, *nodes)
        }
        known = {name: tuple(own) for name, own in found.items()} | {name: own for name, own in stated.items() if own}
        return {name: own for name, own in known.items() if name not in coordinates and {*own} <= {*coordinates}}

    def _plain(self, node: Node) -> Node:
        def unprimed(part: Node) -> Node:
            name = part.text.rstrip("'")
            if part.kind != Kind.SYMBOL or name == part.text or name not in self.functions:
                return part
            variable = tree.symbol(max(self.functions[name], key=lambda own: own != "t"))
            return Node(Kind.DERIVATIVE, "partial", (tree.symbol(name), *[variable] * (len(part.text) - len(name))))

        expanded = expand_all([tree.rewrite(node, unprimed)], self.definitions)[0][0]
        return show_dependence(one_spelling(expanded), self.functions)

    @cached_property
    def geometry(self) -> Geometry:
        sign = tree.number(self.metric_sign)
        entries = [
            [tree.rewrite(self._plain(tree.multiply(sign, own)), _differentiated) for own in row]
            for row in self.metric.entries
        ]
        return Geometry(self.metric.coordinates, entries)

    def _range(self, name: str) -> range:
        coordinates = self.metric.coordinates
        return range(name in LATIN and len(coordinates) == 4 and coordinates[0] in TIMES, len(coordinates))

    def _write(self, node: Node, at: Mapping[str, int]) -> Node:
        if node.kind == Kind.SYMBOL:
            return self._scalar(node.text) if node.text in self.scalars else node
        summed = dummies(node)
        choices = product(*map(self._range, summed))
        terms = [self._term(node, {**at, **dict(zip(summed, own, strict=True))}) for own in choices]
        return collected(terms) if summed else terms[0]

    def _term(self, node: Node, at: Mapping[str, int]) -> Node:
        if node.kind == Kind.FUNCTION and node.text == "det" and node.children[0].text == DETERMINANT:
            return self._scalar(DETERMINANT)
        if node.kind == Kind.DERIVATIVE or node.text == PARTIAL:
            self._refuse_other_fields(node)
        if node.kind != Kind.TENSOR:
            return tidy(_differentiated(node.rebuilt(self._write(child, at) for child in node.children)))
        indices, body, base = indices_of(node), body_of(node), node.text
        place, marks = tuple(self._axis(index, at) for index in indices), "".join(index.mark for index in indices)
        if base == DELTA and len(place) == 2:
            return tree.number(int(place[0] == place[1]))
        if base == PARTIAL and body is not None and marks == "_":
            value = self.geometry.slope(self._write(body, at), place[0])
        elif len(place) in RANKS.get(base, ()) and (base != CHRISTOFFEL or sorted(marks) == [*"^__"]):
            first = marks.find("^") if base == CHRISTOFFEL else 0
            value = self.geometry.component(base, marks[first:] + marks[:first], place[first:] + place[:first])
            value = self._signed(value, len(place)) if base in "RG" else value
        else:
            raise UndecidedError(f"`{latex(node)}` is not known from the metric")
        lights = sum(1 if mark == "^" else -1 for mark, axis in zip(marks, place, strict=True) if axis == 0)
        return tree.multiply(tree.power(LIGHT, tree.number(lights)), value) if self.counts_light and lights else value

    def _refuse_other_fields(self, slope: Node) -> None:
        """Only of the metric's own letters is it known how they change, and only along its coordinates."""
        letters = {name for row in self.geometry.metric for own in row for name in own.free}
        known = letters.union(self.metric.coordinates, self.functions, RANKS, self.scalars, (PARTIAL,))
        variables = {own.text for own in slope.children[1:] if own.kind == Kind.SYMBOL and "~" not in own.text}
        strange = {name for name in slope.free - known if "~" not in name}
        if strange or (slope.kind == Kind.DERIVATIVE and not variables <= {*self.metric.coordinates}):
            raise UndecidedError(f"`{latex(slope)}` is not known from the metric")

    def _signed(self, curvature: Node, rank: int) -> Node:
        return curvature if self.signs[rank != 4] > 0 else tree.negate(curvature)

    def _scalar(self, name: str) -> Node:
        if name == DETERMINANT:
            value = determinant(self.geometry.metric)
            return tree.divide(value, tree.power(LIGHT, tree.TWO)) if self.counts_light else value
        if name != INVARIANT:
            return self._signed(self.geometry.lowered("R", ()), 0)
        is_surface = len(self.metric.coordinates) == 2 and "kretschmann" not in self.facts.topics
        return half(self.geometry.lowered("R", ())) if is_surface else self._write(KRETSCHMANN, {})

    def _axis(self, index: Index, at: Mapping[str, int]) -> int:
        name, coordinates = index.name.strip("{}"), self.metric.coordinates
        if not index.is_fixed and name in at:
            return at[name]
        if name.isdigit() and 0 <= int(name) - self.first < len(coordinates):
            return int(name) - self.first
        if (name := VARIANTS.get(name, name)) in coordinates:
            return coordinates.index(name)
        raise UndecidedError(f"`{name}` is no coordinate of the metric")


def _differentiated(node: Node) -> Node:
    if node.kind != Kind.DERIVATIVE:
        return node
    body = node.children[0]
    for variable in node.children[1:]:
        if body.kind == Kind.SYMBOL and body != variable:
            raise UndecidedError(f"the variables of `{body.text}` are not known")
        body = derivative(body, Variation(variable.text))
    return body
