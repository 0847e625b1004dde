"""Exact arithmetic in the algebra that the gammas generate. No representation is chosen."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import IMAGINARY, Kind, Node
from slipcheck.numeric.evaluate import Budget
from slipcheck.theories.dirac.reading import GAMMA, SLASHED
from slipcheck.theories.operators.normal_order import scaled, total
from slipcheck.theories.tensors.components import component_name

SPINOR_SIZE, HIGHEST_POWER = 4, 6


class Term(NamedTuple):
    gammas: tuple[int, ...] = ()  # with lower indices, in rising order
    numbers: tuple[Node, ...] = ()
    is_imaginary: bool = False
    slot: int | None = None  # the component of a vector that waits for the other half of its dot product


Element = dict[Term, Fraction]


def scalar(value: int | Fraction, term: Term = Term()) -> Element:  # noqa: B008
    return {term: Fraction(value)} if value else {}


def unslashed(name: str) -> str:
    """The vector in `\\slashed{p}_{1}`, or nothing."""
    if not name.startswith(SLASHED + "{"):
        return ""
    inner = name.removeprefix(SLASHED + "{")
    depths = (at for at in range(len(inner)) if inner[: at + 1].count("}") > inner[: at + 1].count("{"))
    return inner[: (end := next(depths))] + inner[end + 1 :]


def coefficient(element: Element, gammas: tuple[int, ...]) -> Node:
    terms = sorted(((term, value) for term, value in element.items() if term.gammas == gammas), key=repr)
    if any(term.slot is not None for term, _ in terms):
        raise UndecidedError("a vector stands without an index or a dot product")
    return tree.add(
        *(tree.multiply(tree.number(value), *[IMAGINARY] * term.is_imaginary, *term.numbers) for term, value in terms)
    )


@dataclass(frozen=True)
class Algebra:
    metric: Mapping[int, int]  # its diagonal, by the value of an index
    sign: int  # of the anticommutator
    vectors: frozenset[str]
    budget: Budget

    def times(self, one: Element, other: Element) -> Element:
        self.budget.spend(len(one) * len(other))
        return total(*(self._product(a, b, x * y) for a, x in one.items() for b, y in other.items()))

    def _product(self, one: Term, other: Term, value: Fraction) -> Element:
        slot = other.slot if one.slot is None else one.slot
        if one.slot is not None and other.slot is not None:
            value, slot = value * (one.slot == other.slot) * self.metric[one.slot], None
        flips = sum(a > b for a in one.gammas for b in other.gammas) + (one.is_imaginary and other.is_imaginary)
        flips += sum(self._square(at) < 0 for at in one.gammas if at in other.gammas)
        gammas, numbers = sorted({*one.gammas} ^ {*other.gammas}), sorted(one.numbers + other.numbers, key=repr)
        term = Term(tuple(gammas), tuple(numbers), one.is_imaginary != other.is_imaginary, slot)
        return scalar(-value if flips % 2 else value, term)

    def _square(self, at: int) -> int:
        return self.sign * self.metric[at]

    def value(self, node: Node) -> Element:
        if node.kind == Kind.SYMBOL:
            return self._symbol(node)
        if node in (IMAGINARY, tree.IDENTITY):
            return scalar(1, Term(is_imaginary=node == IMAGINARY))
        if not node.free and (exact := exact_value(node)) is not None:
            return scalar(exact)
        if node.kind == Kind.POWER and (count := exact_value(node.children[1])) in range(-1, HIGHEST_POWER + 1):
            base = self.value(node.children[0])
            return self._inverse(base) if count == -1 else reduce(self.times, [base] * int(count or 0), scalar(1))
        parts = [self.value(child) for child in node.children]
        if node.kind == Kind.ADD:
            return total(*parts)
        if node.kind == Kind.NEGATE:
            return scaled(parts[0], -1)
        if node.kind == Kind.MULTIPLY:
            return reduce(self.times, parts)
        if node.kind == Kind.DIVIDE:
            return self.times(parts[0], self._inverse(parts[1]))
        if node.kind == Kind.COMMUTATOR:
            return total(self.times(*parts), scaled(self.times(*parts[::-1]), int(node.text + "1")))
        if node.kind == Kind.FUNCTION and node.text == "trace":
            return {term: value * SPINOR_SIZE for term, value in parts[0].items() if not term.gammas}
        if node.kind == Kind.FUNCTION and node.text == "adjoint":
            return total(*(self._adjoint(term, value) for term, value in parts[0].items()))
        if node.kind not in (Kind.CONSTANT, Kind.FUNCTION, Kind.POWER) or any(
            own.gammas for part in parts for own in part
        ):
            raise UndecidedError(f"`{latex(node)}` is not modelled among Dirac's matrices")
        return scalar(1, Term(numbers=(node.rebuilt(coefficient(part, ()) for part in parts),)))

    def _symbol(self, node: Node) -> Element:
        def component(name: str, at: int) -> tuple[Node]:
            return (tree.symbol(component_name(name, [at])),)

        if node.text.startswith(GAMMA + "#"):
            if (at := int(node.text[-1])) not in self.metric:
                raise UndecidedError("the text numbers the gammas otherwise")
            return scalar(1, Term((at,)))
        if name := unslashed(node.text):
            return {Term((at,), component(name, at)): Fraction(sign) for at, sign in self.metric.items()}
        if node.text in self.vectors:
            return {Term((), component(node.text, at), slot=at): Fraction(1) for at in self.metric}
        return scalar(1, Term(numbers=(node,)))

    def _inverse(self, element: Element) -> Element:
        """That of a number, or of a number plus a slashed vector, as in a propagator."""
        if element.keys() == {Term()}:
            return scalar(1 / element[Term()])
        flipped = {term: -value if term.gammas else value for term, value in element.items()}
        top = flipped if any(term.gammas for term in element) else scalar(1)
        bottom = self.times(element, top)
        if any(term.gammas for term in bottom):
            raise UndecidedError("this inverse is not modelled among Dirac's matrices")
        return self.times(top, scalar(1, Term(numbers=(tree.divide(tree.ONE, coefficient(bottom, ())),))))

    def _adjoint(self, term: Term, value: Fraction) -> Element:
        """In the usual representations, each gamma is unitary. Momenta and masses are real."""
        if any(IMAGINARY in tree.walk(own) for own in term.numbers):
            raise UndecidedError("the conjugate of this number is not modelled")
        count = len(term.gammas)
        flips = count * (count - 1) // 2 + sum(self._square(at) < 0 for at in term.gammas) + term.is_imaginary
        return scalar(-value if flips % 2 else value, term)
