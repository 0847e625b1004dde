"""The most general state space that obeys some laws, seen at one point.

Each variable and each of its derivatives by the coordinates is a number: `P#01` is a mixed one. A law and its own
derivatives are equations between these numbers, and each is solved for one. Those that are left stay random.
"""

from collections.abc import Set
from dataclasses import dataclass, field
from functools import reduce
from itertools import combinations, combinations_with_replacement

from slipcheck.checks.trials import attempt
from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.facts import Facts
from slipcheck.expr.tree import ONE, ZERO, Kind, Node
from slipcheck.lower.derivatives import Variation, derivative
from slipcheck.lower.linear import determinant, put, quotient, tidy
from slipcheck.numeric.evaluate import Budget
from slipcheck.read.readings import Reading
from slipcheck.theories.thermodynamics.reading import halves, is_jacobian

DIRECTION = tree.symbol("direction~")


def depth(node: Node) -> int:
    """The highest order of the derivatives in an expression."""
    own = is_jacobian(node) or node.kind == Kind.DIFFERENTIAL
    return own + max(map(depth, node.children if node.kind != Kind.SYMBOL else ()), default=0)


@dataclass
class States:
    coordinates: tuple[str, ...]
    varying: frozenset[str]
    order: int  # how often each law is differentiated
    budget: Budget
    conjugates: frozenset[str]  # the variables whose values a differential may fix
    solved: dict[str, Node] = field(default_factory=dict)

    @property
    def axes(self) -> range:
        return range(len(self.coordinates))

    def value(self, node: Node) -> Node:
        """A differential is the change along a random direction."""

        def change(part: Node) -> Node:
            if part.kind != Kind.DIFFERENTIAL:
                return part
            steps = (tree.symbol(f"d~{name}") for name in self.coordinates)
            return tree.add(*(tree.multiply(self._slope(part.children[0], at), own) for at, own in enumerate(steps)))

        return put(tree.rewrite(self._written(node), change), self.solved)

    def is_determined(self, node: Node) -> bool:
        """Whether the laws fix an expression, given the values of the variables."""
        value = self.value(node)
        others = {name: tree.symbol(name + "~") for name in value.free if "#" in name}
        return not others or self._vanishes(tree.subtract(value, put(value, others)))

    def obey(self, residual: Node) -> bool:
        """Make an expression vanish in every state. If that leaves no room for the coordinates, nothing changes."""
        before = dict(self.solved)
        try:
            is_met = self._obey(residual) and not any(map(self._is_frozen, self.varying))
        except UndecidedError:
            is_met = False
        self.solved = self.solved if is_met else before
        return is_met

    def _obey(self, residual: Node) -> bool:
        written = self._written(residual)
        if Kind.DIFFERENTIAL in written.kinds:
            laws, order = self._components(written), self.order - 1
        elif self._vanishes(put(written, self.solved)):
            return True
        else:
            laws, order = [written], self.order
        # A differential can say what a conjugate variable is. A statement about derivatives must not fix the state.
        is_form = Kind.DIFFERENTIAL in written.kinds
        values = self.conjugates if is_form else self.varying if not depth(residual) else set()
        for count in range(order + 1):
            for axes in combinations_with_replacement(self.axes, count):
                slopes = (reduce(self._slope, axes, law) for law in laws)
                if not all(self._solve(own, set() if count else values) for own in slopes):
                    return False
        return True

    def _components(self, form: Node) -> list[Node]:
        """A form that vanishes is also closed, and that is where Maxwell's relations come from."""
        differentials = list(dict.fromkeys(tree.find(Kind.DIFFERENTIAL, form)))
        names = [f"d~{at}" for at in range(len(differentials))]
        for own, name in zip(differentials, names, strict=True):
            form = tree.replace(form, own, tree.symbol(name))
        terms = [
            (derivative(form, Variation(name)), own.children[0]) for own, name in zip(differentials, names, strict=True)
        ]
        if put(form, dict.fromkeys(names, ZERO)) != ZERO or any(not own.free.isdisjoint(names) for own, _ in terms):
            raise UndecidedError("the equation is not linear in its differentials")
        along = [tree.add(*(tree.multiply(own, self._slope(body, at)) for own, body in terms)) for at in self.axes]
        planes = combinations(self.axes, 2)
        return along + [tree.add(*(self._minor(term, plane) for term in terms)) for plane in planes]

    def _written(self, node: Node) -> Node:
        def change(part: Node) -> Node:
            if part.kind == Kind.DERIVATIVE:
                raise UndecidedError("a derivative does not say what is held fixed")
            if not is_jacobian(part):
                return part
            top, bottom = halves(part)
            if len(top) != len(self.coordinates):
                raise UndecidedError("the derivatives hold different numbers of variables fixed")
            return quotient(self._minor(top, tuple(self.axes)), self._minor(bottom, tuple(self.axes)))

        return tree.rewrite(node, change)

    def _minor(self, members: tuple[Node, ...], axes: tuple[int, ...]) -> Node:
        return determinant([[self._slope(member, at) for at in axes] for member in members])

    def _slope(self, node: Node, axis: int) -> Node:
        def change(part: Node) -> Node:
            if part.kind != Kind.CALL or part.children[1:] != (DIRECTION,):
                return tidy(part)
            name, _, taken = part.children[0].text.partition("#")
            if name in self.coordinates:
                return ONE if name == self.coordinates[axis] else ZERO
            return tree.symbol(f"{name}#{''.join(sorted(taken + str(axis)))}")

        moving = dict.fromkeys(self._unknowns(node), (DIRECTION.text,))
        return tree.rewrite(derivative(node, Variation(DIRECTION.text, moving)), change)

    def _unknowns(self, node: Node) -> list[str]:
        """The highest derivatives first, and then in the order of the formula."""
        names = (own.text for own in tree.find(Kind.SYMBOL, node) if own.text.partition("#")[0] in self.varying)
        return sorted(dict.fromkeys(names), key=lambda name: -len(name.partition("#")[2]))

    def _solve(self, law: Node, values: Set[str]) -> bool:
        """For a derivative, or else for one of some values."""
        residual = put(law, self.solved)
        if self._vanishes(residual):
            return True
        for name in (name for name in self._unknowns(residual) if "#" in name or name in values):
            rate = derivative(residual, Variation(name))
            if name not in rate.free and not self._vanishes(rate):
                found = {name: quotient(tree.negate(put(residual, {name: ZERO})), rate)}
                self.solved = {other: put(value, found) for other, value in self.solved.items()} | found
                return True
        return False

    def _is_frozen(self, name: str) -> bool:
        slopes = [self.solved.get(f"{name}#{at}") for at in self.axes]
        return all(slopes) and all(self._vanishes(own) for own in slopes if own)

    def _vanishes(self, node: Node) -> bool:
        if node == ZERO or tree.unsigned(node).kind in (Kind.SYMBOL, Kind.NUMBER):
            return node == ZERO
        trial = attempt(Reading((node, ZERO)), Facts(), self.budget)
        if trial.obstacle:
            raise UndecidedError(trial.obstacle)
        return trial.agrees
