"""The one evaluator: the state of an evaluation at one point of a random model, on either back end."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction

from slipcheck import limits
from slipcheck.expr.errors import Cause, OutOfWorkError, UndefinedError
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.numeric import matrices
from slipcheck.numeric.backends import Backend, Scalar, precision
from slipcheck.numeric.matrices import Matrix, Value
from slipcheck.numeric.sampling import Model, Sample


@dataclass(slots=True)
class Budget:
    work: int = limits.CLAIM_WORK

    def spend(self, work: int) -> None:
        self.work -= work
        if self.work < 0:
            raise OutOfWorkError

    def foresee(self, task: Callable[[], Value], times: int) -> Value:
        """Do a task that stands for many like it. If those would use up the budget, it is used up at once."""
        before, value = self.work, task()
        if (before - self.work) * times > self.work:
            # The first time includes what is worked out only once.
            before, value = self.work, task()
            if (before - self.work) * times > self.work:
                self.spend(self.work + 1)
        return value

    @contextmanager
    def capped(self, work: int) -> Iterator["Budget"]:
        """A share of what is left, for one attempt among many."""
        share = Budget(start := min(work, self.work))
        try:
            yield share
        finally:
            self.work -= start - share.work


Rule = Callable[["Point", Node], Value]


@dataclass(slots=True)
class Point:
    """The state of an evaluation. `rules` holds the rule for each kind of node."""

    backend: Backend
    model: Model
    sample: Sample
    budget: Budget
    rules: dict[Kind, Rule]
    pinned: dict[Node, Value] = field(default_factory=dict)  # values that an equation fixes
    drawn: dict[str, Value] = field(default_factory=dict)
    bound: dict[str, Scalar] = field(default_factory=dict)
    counters: dict[str, int] = field(default_factory=dict)  # the bound variables that are indices
    known: dict[int, tuple[Node, Value, bool]] = field(default_factory=dict)
    # The sizes of the least and greatest terms seen, as binary logarithms. They say how tight a result must be.
    least: float = 0.0
    greatest: float = 0.0
    watching: bool = True
    left_reals: bool = False  # a root or logarithm of a real number was not real
    estimated: bool = False  # an error bound is an estimate, so more precision would not help
    rounding: bool = False  # decimals stand for their rounding intervals

    def value(self, node: Node) -> Value:
        self.budget.work -= 1
        if self.bound and not node.mentions.isdisjoint(self.bound):
            return self.rules[node.kind](self, node)
        if known := self.known.get(id(node)):
            self.left_reals |= known[2]
            return known[1]
        if self.pinned and node in self.pinned:
            return self.pinned[node]
        before, self.left_reals = self.left_reals, False
        try:
            value = self.rules[node.kind](self, node)
            self.known[id(node)] = (node, value, self.left_reals)
        finally:
            self.left_reals |= before
        return value

    def finite(self, node: Node) -> Value:
        try:
            value = self.value(node)
        except (ZeroDivisionError, OverflowError) as error:
            raise UndefinedError("it divides by zero") from error
        if self.budget.work < 0:
            raise OutOfWorkError
        is_finite = self.backend.is_finite
        if not (all(map(is_finite, value.entries)) if type(value) is Matrix else is_finite(value)):
            raise UndefinedError("it is undefined, or too large to compute")
        return value

    def scalar(self, node: Node) -> Scalar:
        value = self.finite(node)
        if type(value) is Matrix:
            text = f"`{latex(node)}` is {matrices.describe(value)} where a number is needed"
            raise matrices.ShapeError(text, Cause.NOT_A_NUMBER, value)
        return value

    def integer(self, node: Node) -> int:
        if node.kind == Kind.SYMBOL and node.text in self.counters:
            return self.counters[node.text]
        whole = as_integer(self.backend, self.scalar(node))
        if whole is None:
            raise UndefinedError(f"`{latex(node)}` is not a whole number of a usable size")
        return whole

    def note(self, value: Value, weight: float = 1.0) -> None:
        if self.watching:
            for entry in value.entries if type(value) is Matrix else (value,):
                self.note_size(self.backend.magnitude(entry) * weight)

    def note_size(self, size: float) -> None:
        if size > self.greatest:
            self.greatest = size
        elif self.least > size > -math.inf:
            self.least = size

    @contextmanager
    def binding(self, name: str, watching: bool = False) -> Iterator[None]:
        """Within this, the caller sets `bound[name]`, and `counters[name]` too for an index."""
        outer = self.bound, self.counters, self.watching
        self.bound, self.counters = dict(self.bound), {key: n for key, n in self.counters.items() if key != name}
        self.watching &= watching
        try:
            yield
        finally:
            self.bound, self.counters, self.watching = outer

    @contextmanager
    def afresh(self, bits: int) -> Iterator[None]:
        """Work at a higher precision, without the values remembered from the lower one."""
        outer, self.known = self.known, {}
        try:
            with precision(self.backend, max(bits, self.backend.bits)):
                yield
        finally:
            self.known = outer


def as_integer(backend: Backend, value: Scalar) -> int | None:
    estimate = complex(value).real
    if not abs(estimate) <= 2**50 or abs(estimate - (nearest := round(estimate))) > 0.01:
        return None
    if value == nearest:
        return nearest
    is_tight = backend.is_finite(value) and backend.radius(value) <= -40
    return nearest if is_tight and backend.magnitude(value - nearest) < -backend.bits / 2 else None


def last_place(number: Node) -> Fraction:
    """The worth of a printed number's last digit."""
    return Fraction(1, 10 ** len(number.text.removesuffix("...").partition(".")[2]))
