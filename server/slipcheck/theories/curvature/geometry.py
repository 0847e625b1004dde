"""The connection and the curvature of a metric, as trees. The signs are those of Misner, Thorne and Wheeler."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

from slipcheck.expr import tree
from slipcheck.expr.tree import ZERO, Kind, Node
from slipcheck.lower.derivatives import Variation, derivative
from slipcheck.lower.linear import Rows, cofactor, determinant, quotient
from slipcheck.theories.curvature.reading import CHRISTOFFEL

Place = tuple[int, ...]


def half(node: Node) -> Node:
    return quotient(node, tree.TWO)


def collected(terms: Iterable[Node]) -> Node:
    """A sum in which equal products are counted. The symmetries of the curvature repeat each one many times."""
    counts: Counter[Node] = Counter()
    for term in terms:
        factors = tree.factors_of(term)
        sign = (-1) ** sum(own.kind == Kind.NEGATE for own in factors)
        counts[tree.multiply(*(own.children[0] if own.kind == Kind.NEGATE else own for own in factors))] += sign
    sizes = ((tree.multiply(tree.number(abs(count)), term), count) for term, count in counts.items())
    return tree.add(*(term if count > 0 else tree.negate(term) for term, count in sizes))


@dataclass
class Geometry:
    coordinates: tuple[str, ...]
    metric: Rows
    known: dict[tuple[str, Place], Node] = field(default_factory=dict)

    @property
    def axes(self) -> range:
        return range(len(self.coordinates))

    def slope(self, node: Node, axis: int) -> Node:
        return derivative(node, Variation(self.coordinates[axis]))

    @cached_property
    def inverse(self) -> Rows:
        """Coordinates that mix with no other are inverted on their own, which keeps the trees small."""
        mixed = [i for i in self.axes if any(self.metric[i][j] != ZERO for j in self.axes if j != i)]
        block = [[self.metric[i][j] for j in mixed] for i in mixed]

        def entry(i: int, j: int) -> Node:
            if i in mixed and j in mixed:
                return quotient(cofactor(block, mixed.index(j), mixed.index(i)), determinant(block))
            return tree.divide(tree.ONE, self.metric[i][i]) if i == j else ZERO

        return [[entry(i, j) for j in self.axes] for i in self.axes]

    def component(self, base: str, marks: str, at: Place) -> Node:
        if base == "g" and marks != "__":
            return self.inverse[at[0]][at[1]] if marks == "^^" else tree.number(int(at[0] == at[1]))
        if (first := marks.find("^")) < 0:
            return self.lowered(base, at)
        lower, row = marks.replace("^", "_", 1), self.inverse[at[first]]
        places = ((own, (*at[:first], axis, *at[first + 1 :])) for axis, own in enumerate(row) if own != ZERO)
        return collected(tree.multiply(own, self.component(base, lower, place)) for own, place in places)

    def lowered(self, base: str, at: Place) -> Node:
        if (base, at) not in self.known:
            self.known[base, at] = self._worked_out(base, at)
        return self.known[base, at]

    def _worked_out(self, base: str, at: Place) -> Node:
        metric = self.metric
        if base == "g":
            return metric[at[0]][at[1]]
        if base == CHRISTOFFEL:
            a, b, c = at[0], *sorted(at[1:])
            rising = tree.add(self.slope(metric[a][b], c), self.slope(metric[a][c], b))
            return half(tree.subtract(rising, self.slope(metric[b][c], a)))
        if base == "G":
            return tree.subtract(
                self.lowered("R", at), half(tree.multiply(self.lowered("R", ()), metric[at[0]][at[1]]))
            )
        if len(at) == 4:
            return self._riemann(*at)
        pairs = [(self.inverse[i][j], i, j) for i, j in product(self.axes, repeat=2) if self.inverse[i][j] != ZERO]
        return collected(
            tree.multiply(own, self.lowered("R", (i, at[0], j, at[1]) if at else (i, j))) for own, i, j in pairs
        )

    def _riemann(self, a: int, b: int, c: int, d: int) -> Node:
        if a == b or c == d:
            return ZERO
        if a > b or c > d:
            return tree.negate(self.lowered("R", (b, a, c, d) if a > b else (a, b, d, c)))

        def part(c: int, d: int) -> Node:
            bends = (self.slope(self.slope(self.metric[i][j], k), m) for i, j, k, m in ((a, d, b, c), (b, c, a, d)))
            turns = (
                tree.multiply(self.component(CHRISTOFFEL, "^__", (e, b, c)), self.lowered(CHRISTOFFEL, (e, a, d)))
                for e in self.axes
            )
            return tree.add(half(tree.add(*bends)), *turns)

        return tree.subtract(part(c, d), part(d, c))
