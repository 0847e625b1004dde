"""Polynomials in operators that don't commute, and their normal form under stated relations.

No finite matrices obey `[x, p] = i\\hbar`. So each side is rewritten until no relation applies, and each product of
operators that is left becomes one random number for the evaluator.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from itertools import combinations
from typing import TypeVar

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter, is_bold

T = TypeVar("T")
Word = tuple[str, ...]
Term = tuple[Word, tuple[Node, ...]]  # the operators in order, and the numbers in front of them
Polynomial = dict[Term, Fraction]

DAGGER = r"^\dagger"
IDENTITIES = frozenset({"I", r"\hat{I}", r"\mathbb{1}", r"\mathbb{I}"})
LARGEST_POWER, MOST_STEPS = 8, 40_000
REAL_LETTERS = frozenset({r"\hbar", r"\omega", r"\theta", r"\phi", r"\varphi", r"\ell", "m", "k", "t", "x", "p", "r"})
UNIT: Polynomial = {((), ()): Fraction(1)}


@dataclass
class Algebra:
    is_operator: Callable[[str], bool]
    is_hermitian: Callable[[str], bool]
    rules: dict[Word, Polynomial] = field(default_factory=dict)
    opaque: set[str] = field(default_factory=set)  # functions of operators, each taken as one more operator
    steps: int = 0

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MOST_STEPS:
            raise UndecidedError("the operator products are too long to put in order")

    def orders(self, names: set[str]) -> bool:
        """Whether the relations put every product of these operators in one order, so that forms are unique."""
        pairs = combinations(sorted(names), 2)
        return self.opaque.isdisjoint(names) and all((later, first) in self.rules for first, later in pairs)


def polynomial(node: Node, algebra: Algebra) -> Polynomial:
    kind = node.kind
    if node == tree.IDENTITY or (kind == Kind.SYMBOL and node.text in IDENTITIES):
        return UNIT
    if not node.free and (value := exact_value(node)) is not None:
        return scaled(UNIT, value)
    has_operators = any(map(algebra.is_operator, node.free)) or tree.IDENTITY in tree.walk(node)
    if kind in (Kind.ADD, Kind.NEGATE) and (has_operators or kind == Kind.NEGATE):
        return scaled(total(*(polynomial(child, algebra) for child in node.children)), 1 if kind == Kind.ADD else -1)
    if kind == Kind.MULTIPLY or (kind == Kind.DOT and not any(map(is_bold, node.free))):
        return _product(algebra, *(polynomial(child, algebra) for child in node.children))
    if kind == Kind.COMMUTATOR:
        one, other = (polynomial(child, algebra) for child in node.children)
        return total(_product(algebra, one, other), scaled(_product(algebra, other, one), int(node.text + "1")))
    if not has_operators:
        return _number(node)
    if kind == Kind.PLUS_MINUS:
        return _product(algebra, _number(node.rebuilt((tree.ONE,))), polynomial(node.children[0], algebra))
    if kind == Kind.DIVIDE and not any(map(algebra.is_operator, node.children[1].free)):
        share = polynomial(tree.divide(tree.ONE, node.children[1]), algebra)
        return _product(algebra, share, polynomial(node.children[0], algebra))
    if kind == Kind.POWER and (count := exact_value(node.children[1])) in range(LARGEST_POWER + 1):
        return _product(algebra, *[polynomial(node.children[0], algebra)] * int(count or 0))
    if kind == Kind.FUNCTION and node.text == "adjoint":
        return adjoint(polynomial(node.children[0], algebra), algebra)
    name = node.text if kind in (Kind.SYMBOL, Kind.KET) else f"({latex(node)})"
    if kind != Kind.SYMBOL:
        algebra.opaque.update((name, name + DAGGER))
    return {((name,), ()): Fraction(1)}


def _number(node: Node) -> Polynomial:
    return {((), (node,)): Fraction(1)}


def scaled(terms: dict[T, Fraction], factor: Fraction | int) -> dict[T, Fraction]:
    return {term: count * factor for term, count in terms.items() if factor}


def total(*parts: dict[T, Fraction]) -> dict[T, Fraction]:
    found: dict[T, Fraction] = {}
    for part in parts:
        for term, count in part.items():
            found[term] = found.get(term, 0) + count
    return {term: count for term, count in found.items() if count}


def _term(word: Word, numbers: tuple[Node, ...], count: Fraction) -> Polynomial:
    turns, others = numbers.count(tree.IMAGINARY), sorted((own for own in numbers if own != tree.IMAGINARY), key=repr)
    return {(word, (*[tree.IMAGINARY] * (turns % 2), *others)): -count if turns // 2 % 2 else count}


def _product(algebra: Algebra, *factors: Polynomial) -> Polynomial:
    def times(one: Polynomial, other: Polynomial) -> Polynomial:
        algebra.spend(len(one) * len(other))
        return total(*(_term(a[0] + b[0], a[1] + b[1], one[a] * other[b]) for a in one for b in other))

    return reduce(times, factors, UNIT)


def adjoint(terms: Polynomial, algebra: Algebra) -> Polynomial:
    def flipped(name: str) -> str:
        return name.removesuffix(DAGGER) if name.endswith(DAGGER) or algebra.is_hermitian(name) else name + DAGGER

    parts = []
    for (word, numbers), count in terms.items():
        sign = -1 if tree.IMAGINARY in numbers else 1
        parts.append(_term(tuple(map(flipped, reversed(word))), tuple(map(_conjugate, numbers)), count * sign))
    return total(*parts)


def _conjugate(node: Node) -> Node:
    """A lone `i` is left to the caller, which changes the term's sign."""
    real = REAL_LETTERS.issuperset(map(core_letter, node.free)) and tree.IMAGINARY not in tree.walk(node)
    return node if real or node == tree.IMAGINARY else tree.function("conjugate", node)


def impose(left: Node, right: Node, algebra: Algebra) -> bool:
    """Add an equation and its adjoint as rules that remove their longest product. False if it gives none."""
    residual = total(polynomial(left, algebra), scaled(polynomial(right, algebra), -1))
    return any([_add_rule(residual, algebra), _add_rule(adjoint(residual, algebra), algebra)])


def _add_rule(residual: Polynomial, algebra: Algebra) -> bool:
    residual = normal_form(residual, algebra)
    longest = max((word for word, _ in residual), key=lambda word: (len(word), word), default=())
    # Dividing by a symbol could be dividing by zero.
    if len(longest) < 2 or [term for term in residual if term[0] == longest] != [(longest, ())]:
        return False
    count = residual.pop((longest, ()))
    algebra.rules[longest] = scaled(residual, -1 / count)
    return True


def normal_form(terms: Polynomial, algebra: Algebra) -> Polynomial:
    """Each rule gives only shorter or earlier words, so this ends."""
    done: list[Polynomial] = []
    while terms:
        changed: list[Polynomial] = []
        algebra.spend(len(terms))
        for (word, numbers), count in terms.items():
            places = (
                (at, rule) for at in range(len(word)) for rule in algebra.rules if word[at : at + len(rule)] == rule
            )
            at, rule = next(places, (0, ()))
            if rule:
                before, after = _term(word[:at], numbers, count), _term(word[at + len(rule) :], (), Fraction(1))
                changed.append(_product(algebra, before, algebra.rules[rule], after))
            else:
                done.append({(word, numbers): count})
        terms = total(*changed)
    return total(*done)


def as_tree(terms: Polynomial, spell: Callable[[Word], Node]) -> Node:
    parts = []
    for (word, numbers), count in terms.items():
        part = tree.multiply(tree.number(abs(count)), *numbers, spell(word) if word else tree.ONE)
        parts.append(part if count > 0 else tree.negate(part))
    return tree.add(*parts)


def as_numbers(sides: list[Polynomial], commuting: bool = False) -> tuple[Node, ...]:
    """Each product of operators becomes a symbol of its own. With `commuting`, their order is forgotten."""
    symbols: dict[Word, Node] = {}

    def spell(word: Word) -> Node:
        return symbols.setdefault(tuple(sorted(word)) if commuting else word, tree.symbol(f"word#{len(symbols)}"))

    return tuple(as_tree(terms, spell) for terms in sides)


def operators_in(*parts: Polynomial) -> set[str]:
    return {name for terms in parts for word, _ in terms for name in word}
