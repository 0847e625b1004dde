"""The ways to take a limit: each puts expressions in one vanishing variable in place of some symbols."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from slipcheck.evidence import Remark, remark
from slipcheck.expr import tree
from slipcheck.expr.exact import exact_value
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.numeric.approach import VANISHING
from slipcheck.theories.approximations.regime import COUNTS

SCALE = "~scale"
SMALL_LETTERS = (r"\epsilon", r"\varepsilon", r"\delta", r"\Delta", "h", "x", r"\theta", r"\phi", r"\beta", "v", "t")
LARGE_LETTERS = ("n", "N", "r", "x", "z", "t", "y", "R")
MOST_WAYS, MOST_TRIED = 3, 6
# A quantity that is subtracted from another must stay this many times smaller, as the `k` of `(n - k)!` must.
SUBTRACTED = tree.number(6)


class Approach(NamedTuple):
    smalls: tuple[Node, ...]  # what tends to zero
    values: Mapping[str, Node]

    @property
    def names(self) -> frozenset[str]:
        return frozenset[str]().union(*(small.free for small in self.smalls))

    @property
    def described(self) -> Remark:
        return remark("in-limit", tuple(map(_described, self.smalls)))


def _described(small: Node) -> Remark:
    if is_large(small):
        return remark("tends", latex(small.children[1]), "infinity")
    return remark("tends", latex(small), "0")


def is_large(small: Node) -> bool:
    return small.kind == Kind.DIVIDE and small.children[0] == tree.ONE


def large(name: str) -> Node:
    return tree.divide(tree.ONE, tree.symbol(name))


def stated(smalls: Sequence[Node], sides: Sequence[Node]) -> list[Approach]:
    """All of some limits at once, each alone, and one far ahead of another."""
    found = [*together(smalls, sides)] if len(smalls) > 1 else []
    found += [own for small in smalls for own in alone(small, sides)]
    found += [own for one, other in combinations(smalls, 2) for own in in_turn(one, other, sides)]
    # Stirling's formula is applied to every factorial, though the text may call only one number large.
    counts = _factorial_limits(sides)
    return [*found, *together(counts, sides)] if len(counts) > 1 and {*counts} & {*smalls} else found


def alone(small: Node, sides: Sequence[Node]) -> list[Approach]:
    names = sides[0].free | sides[1].free
    is_two_sided = Kind.ADD in small.kinds and not is_large(small)
    return [
        Approach((small,), {name: value})
        for target in (VANISHING, tree.negate(VANISHING))[: 1 + is_two_sided]
        for name, value in [own for own in _solved(small, target) if own[0] in names][:MOST_WAYS]
    ]


def together(smalls: Sequence[Node], sides: Sequence[Node], powers: Sequence[int] = ()) -> Iterator[Approach]:
    names, values = sides[0].free | sides[1].free, dict[str, Node]()
    subtracted = {tree.unsigned(own).text for own in tree.find(Kind.NEGATE, *_factorials(sides))}
    for at, small in enumerate(smalls):
        lag = tree.ONE if small.free.isdisjoint(subtracted) else SUBTRACTED
        power = tree.power(VANISHING, tree.number(powers[at] if powers else 1))
        solutions = _solved(tree.substitute(small, values), tree.multiply(lag, tree.symbol(f"{at}{SCALE}"), power))
        found = next((own for own in solutions if own[0] in names), None)
        if found is None:
            return
        values = {name: tree.substitute(value, dict([found])) for name, value in values.items()} | dict([found])
    yield Approach(tuple(smalls), values)


def in_turn(one: Node, other: Node, sides: Sequence[Node]) -> list[Approach]:
    return [own for powers in ((3, 1), (1, 3)) for own in together((one, other), sides, powers)]


def tried(sides: Sequence[Node]) -> list[Approach]:
    """The limits that an author may take without saying so, the likeliest first."""
    names = variables(sides)
    smalls = [tree.symbol(name) for name in _ranked(names, SMALL_LETTERS)]
    larges = [large(name) for name in _ranked(names, LARGE_LETTERS)]
    shifts = [own for own in tree.find(Kind.ADD, sides[1]) if _is_shift(own)]
    counts = _factorial_limits(sides)
    counted = [own for own in larges if own in counts or own.free <= COUNTS]
    singles = dict.fromkeys((*counted, *smalls, *larges, *shifts[:2]))
    groups = dict.fromkeys((tuple(counts), tuple(smalls), *combinations(smalls[:4], 2), tuple(larges)))
    found = [own for small in singles for own in alone(small, sides)[:1]]
    return found + [own for group in groups if len(group) > 1 for own in together(group, sides)]


def with_another(smalls: Sequence[Node], sides: Sequence[Node]) -> Iterator[Approach]:
    """A stated limit with one that the text may take for granted."""
    for small in smalls:
        for name in _ranked(variables(sides) - (small.free if len(small.free) == 1 else set()), SMALL_LETTERS):
            for other in (tree.symbol(name), large(name)):
                yield from (*together((small, other), sides), *in_turn(small, other, sides))


def variables(sides: Sequence[Node]) -> frozenset[str]:
    functions = {call.children[0].text for call in tree.find(Kind.CALL, *sides)}
    return (sides[0].free | sides[1].free) - functions


def _ranked(names: frozenset[str], usual: tuple[str, ...]) -> list[str]:
    def rank(name: str) -> tuple[int, str]:
        return next((at for at, letter in enumerate(usual) if name.split()[0] == letter), len(usual)), name

    return sorted(names, key=rank)[:MOST_TRIED]


def _is_shift(node: Node) -> bool:
    """As the `x - 1` of an expansion around 1 is."""
    first, last = node.children[0], node.children[-1]
    return len(node.children) == 2 and first.kind == Kind.SYMBOL and last.kind == Kind.NEGATE and last.size <= 4


def _factorials(sides: Sequence[Node]) -> list[Node]:
    calls = [own for own in tree.find(Kind.FUNCTION, sides[0]) if own.text in ("factorial", "binomial", "gamma")]
    return [tree.subtract(*own.children) if own.text == "binomial" else own for own in calls]


def _factorial_limits(sides: Sequence[Node]) -> list[Node]:
    return [large(name) for name in sorted({name for own in _factorials(sides) for name in own.free})]


def _solved(node: Node, target: Node) -> Iterator[tuple[str, Node]]:
    """For each symbol that stands once in an expression, the value at which that equals the target."""
    if node.kind == Kind.SYMBOL:
        yield node.text, target
    for at, child in enumerate(node.children if node.kind != Kind.SYMBOL else ()):
        others = (*node.children[:at], *node.children[at + 1 :])
        if child.free and (inner := _undone(node, at, others, target)):
            yield from (own for own in _solved(child, inner) if not any(own[0] in other.free for other in others))


def _undone(node: Node, at: int, others: tuple[Node, ...], target: Node) -> Node | None:
    """What one child must be for the node to equal the target."""
    if node.kind == Kind.FUNCTION:
        inverses = {"sqrt": tree.power(target, tree.TWO), "exp": tree.function("ln", target)}
        return target if node.text in ("abs", "norm") else inverses.get(node.text)
    if node.kind == Kind.POWER:
        exponent = exact_value(node.children[1])
        return tree.power(target, tree.number(1 / exponent)) if exponent else None
    if node.kind == Kind.DIVIDE:
        return tree.divide(others[0], target) if at else tree.multiply(target, others[0])
    if node.kind == Kind.MULTIPLY:
        return tree.divide(target, tree.multiply(*others))
    if node.kind == Kind.ADD:
        return tree.subtract(target, tree.add(*others))
    return tree.negate(target) if node.kind == Kind.NEGATE else None
