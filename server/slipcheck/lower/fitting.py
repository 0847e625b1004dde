"""Shapes that fit together. In `w^T x + b` only `w` is marked as an array, but the sum leaves `x` no choice."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count

from slipcheck.expr import tree
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter

Shape = tuple[int, int]
SCALAR = (1, 1)
USUAL_SCALARS = frozenset({*"cknt", r"\alpha", r"\gamma", r"\eta", r"\lambda", r"\rho", r"\sigma", r"\tau"})
MOST_TRIALS = 120


@dataclass(frozen=True)
class Choice:
    """Another shape that a letter may have, and how far-fetched that is."""

    shape: Shape
    cost: int


Choices = Mapping[str, list[Choice]]


def fitted(equations: list[Node], shapes: Mapping[str, Shape], choices: Choices, size: int) -> dict[str, Shape]:
    """The likeliest change of the shapes that leaves the fewest clashes. It tries only letters inside a clash."""
    order, seen = count(), {frozenset(shapes.items())}
    first = Fit(dict(shapes), size).of(equations)
    waiting = [best := (len(first.clashes), 0, next(order), first)]
    while waiting and best[0] and len(seen) < MOST_TRIALS:
        _, cost, _, fit = heappop(waiting)
        for name in sorted(fit.clashes[0].free & choices.keys()):
            for choice in choices[name] if fit.shapes.get(name) == shapes.get(name) else ():
                changed = {own: shape for own, shape in {**fit.shapes, name: choice.shape}.items() if shape != SCALAR}
                if (key := frozenset(changed.items())) not in seen:
                    seen.add(key)
                    other = Fit(changed, size).of(equations)
                    heappush(waiting, entry := (len(other.clashes), cost + choice.cost, next(order), other))
                    best = min(best, entry)
    return best[3].shapes


@dataclass(frozen=True)
class Fit:
    """A part has no shape if it clashes, if any would do, as for zero, or if we cannot tell."""

    shapes: dict[str, Shape]
    size: int
    clashes: list[Node] = field(default_factory=list)

    def of(self, equations: list[Node]) -> "Fit":
        for equation in equations:
            self.shape(equation)
        return self

    def shape(self, node: Node) -> Shape | None:
        return RULES[node.kind](self, node) if node.kind in RULES else None

    def known(self, nodes: tuple[Node, ...]) -> Iterator[Shape]:
        return filter(None, [self.shape(node) for node in nodes])

    def provided(self, fits: bool, node: Node, shape: Shape | None) -> Shape | None:
        if not fits:
            self.clashes.append(node)
        return shape if fits else None


def _named(fit: Fit, node: Node) -> Shape:
    return fit.shapes.get((node.children[0] if node.kind == Kind.CALL else node).text, SCALAR)


def _sum(fit: Fit, node: Node) -> Shape | None:
    shapes = list(fit.known(node.children))
    # Each term that is mended counts, so that a search can see its progress.
    usual = max(shapes, key=lambda shape: (shape != SCALAR, shapes.count(shape)), default=None)
    fit.clashes.extend(node for shape in shapes if shape != usual)
    return usual


def _product(fit: Fit, node: Node) -> Shape | None:
    shapes, product = [fit.shape(factor) for factor in node.children], SCALAR
    if node.kind == Kind.DOT and shapes[0] and shapes[0] == shapes[1] and 1 in shapes[0]:
        return SCALAR
    for shape in shapes:
        if shape is None or not fit.provided(SCALAR in (product, shape) or product[1] == shape[0], node, shape):
            return None
        product = shape if product == SCALAR else product if shape == SCALAR else (product[0], shape[1])
    # What a row or a transposed matrix acts on is a vector.
    acts = product[1] > 1 and (product[0] == 1 or node.children[-2].text == "transpose")
    if acts and shapes[-1] == SCALAR and _is_bare(fit, node.children[-1]):
        # It is better to leave a claim untested than to pass it by taking a vector for a number.
        fit.clashes.extend([node] * (1 if {*map(core_letter, node.children[-1].free)} <= USUAL_SCALARS else 2))
        return None
    return product


def _is_bare(fit: Fit, node: Node) -> bool:
    """Whether it has letters, and none of them is an array."""
    return bool(node.free) and node.free.isdisjoint(fit.shapes)


def _quotient(fit: Fit, node: Node) -> Shape | None:
    above, below = map(fit.shape, node.children)
    return fit.provided(below in (SCALAR, None), node, above)


def _power(fit: Fit, node: Node) -> Shape | None:
    base = fit.shape(node.children[0])
    if base is None or base[0] == base[1]:
        return base
    return fit.provided(1 in base and node.children[1] == tree.TWO, node, SCALAR)


def _function(fit: Fit, node: Node) -> Shape | None:
    shape = next(fit.known(node.children), None)
    if node.text in ("norm", "abs"):
        return SCALAR
    if shape is None or node.text in ("conjugate", "re", "im"):
        return shape
    if node.text in ("transpose", "adjoint"):
        # Nobody transposes a number.
        return fit.provided(node.text == "adjoint" or not _is_bare(fit, node), node, (shape[1], shape[0]))
    if node.text in ("det", "trace", "exp"):
        return fit.provided(shape[0] == shape[1], node, shape if node.text == "exp" else SCALAR)
    return fit.provided(shape == SCALAR, node, SCALAR)


def _body(fit: Fit, node: Node) -> Shape | None:
    shape = fit.shape(node.children[0])
    # A derivative by a vector has a shape of its own.
    return shape if all(own.free.isdisjoint(fit.shapes) for own in node.children[1:]) else None


def _printed(fit: Fit, node: Node) -> Shape | None:
    columns = int(node.text)
    return (len(node.children) // columns, columns) if node.free.isdisjoint(fit.shapes) else None


RULES: dict[Kind, Callable[[Fit, Node], Shape | None]] = {
    Kind.NUMBER: lambda fit, node: None if node == tree.ZERO else SCALAR,
    Kind.CONSTANT: lambda fit, node: (fit.size, fit.size) if node == tree.IDENTITY else SCALAR,
    **dict.fromkeys((Kind.SYMBOL, Kind.KET, Kind.CALL), _named),
    **dict.fromkeys((Kind.NEGATE, Kind.DIFFERENTIAL, Kind.DERIVATIVE, *tree.BINDERS), _body),
    Kind.ADD: _sum,
    **dict.fromkeys((Kind.MULTIPLY, Kind.DOT), _product),
    Kind.DIVIDE: _quotient,
    Kind.POWER: _power,
    Kind.FUNCTION: _function,
    Kind.MATRIX: _printed,
}
