"""Writing out a claim about operators: its sides are put in normal order by the relations that the text states."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from slipcheck.checks.written_out import Component
from slipcheck.document.step import Sides
from slipcheck.evidence import remark
from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.facts import Fact, Facts, reaching
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.limits import LimitError
from slipcheck.lower.definitions import expand_all
from slipcheck.theories.operators.normal_order import as_numbers, as_tree, normal_form, operators_in, polynomial
from slipcheck.theories.operators.relations import (
    Pair,
    as_components,
    build_algebra,
    is_basic,
    states_order,
    with_squares,
)
from slipcheck.theories.operators.states import PAULI
from slipcheck.theories.tensors.components import Frame, components, prepare

LONGEST_SHOWN = 40


def relation_pairs(facts: Facts, frame: Frame) -> tuple[list[Fact], list[Pair]]:
    """The equations that bear on the order of operators, and their sides for each value of an index."""
    latest = {fact.left: fact for fact in reversed(facts.equations)}.values()
    stated: list[Fact] = []
    for fact in latest:
        # A bracket of long expressions in operators that are already related is a result, and may be a wrong one.
        known = {name for earlier in stated for name in earlier.free}
        if states_order(fact, facts) and (is_basic(fact.left) or not fact.left.free <= known):
            stated.append(fact)
    names = {name for fact in stated for name in fact.free}
    stated += [fact for fact in latest if fact.left.kind == Kind.POWER and fact.left.size < 5 and fact.free <= names]
    pairs: list[Pair] = []
    for fact in stated:
        try:
            if Kind.TENSOR in fact.left.kinds | fact.right.kinds:
                pairs += [(own[0], own[1]) for _, own in components(*prepare((fact.left, fact.right), frame))]
            else:
                pairs.append((fact.left, fact.right))
        except (UndecidedError, LimitError):
            continue
    return stated, pairs


@dataclass
class Ordering:
    facts: Facts
    relations: list[Fact]
    pairs: list[Pair]
    indexed: bool = False
    used: list[Fact] = field(default_factory=list)
    complete: bool = True  # different normal forms are different operators
    operators: tuple[set[str], ...] = ()  # those of each side, before it is ordered

    def __call__(self, sides: Sides) -> Iterator[Component]:
        related = {name for left, _ in self.pairs for name in left.free}
        definitions = tuple(fact for fact in self.facts.definitions if fact.name not in related)
        nodes = [*sides, *(right for _, right in self.pairs)]
        expanded, used = expand_all(nodes, reaching(definitions, frozenset().union(*(node.free for node in nodes))))
        if any(Kind.MATRIX in node.kinds for node in expanded):
            raise UndecidedError("these operators are explicit matrices")
        pairs = [(left, right) for (left, _), right in zip(self.pairs, expanded[2:], strict=True)]
        found = self.rewrite(tuple(expanded[:2]), pairs)
        self.used += used
        yield found

    def applies(self, sides: Sides) -> bool:
        """Whether components need ordering. Pauli's matrices are known to the evaluator."""
        names = sides[0].free | sides[1].free
        algebra = build_algebra(
            sides, self.pairs if any(own[0].free & names for own in self.pairs) else [], self.facts, True
        )
        operators = {name for name in names if algebra.is_operator(name)}
        if "pauli" in self.facts.topics and operators and all(map(PAULI.fullmatch, operators)):
            return False
        return bool(operators) or any(Kind.COMMUTATOR in side.kinds for side in sides)

    def rewrite(self, sides: Sides, pairs: list[Pair] | None = None) -> Component:
        known = {name for left, _ in self.pairs for name in left.free if "#" in name}
        related = {name for pair in self.pairs for side in pair for name in side.free}
        sides = tuple(as_components(with_squares(side, related), known) for side in sides)
        algebra = build_algebra(sides, self.pairs if pairs is None else pairs, self.facts, self.indexed)
        written = [polynomial(side, algebra) for side in sides]
        ordered = [normal_form(terms, algebra) for terms in written]
        if written[0] != written[1] and all(written) and not any(ordered):
            # An old `[A, B] = 0` would pass any sign or factor.
            raise UndecidedError("both sides vanish by an earlier relation, which shows nothing about the step")
        self.used = list(self.relations) if ordered != written and written[0] != written[1] else []
        self.operators = tuple(operators_in(terms) for terms in written)
        self.complete = algebra.orders(operators_in(*written, *ordered))
        shown = [as_tree(terms, lambda word: tree.multiply(*map(_printable, word))) for terms in ordered]
        short = all(side.size <= LONGEST_SHOWN for side in shown)
        forms = remark("ordered-forms", *map(latex, shown)) if short else remark("ordered-forms-differ")
        return Component(as_numbers(ordered), shown=forms)


def _printable(name: str) -> Node:
    base, _, component = name.partition("#")
    return tree.symbol(f"{base}_{component}" if component else name)
