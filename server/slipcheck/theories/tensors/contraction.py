"""The bookkeeping of indices: which are free in an expression, which are summed, and where they don't balance."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.tree import Kind, Node
from slipcheck.theories.tensors.indices import GREEK
from slipcheck.theories.tensors.reading import COMPONENT, Index, body_of, indices_of

PRODUCTS = frozenset({Kind.MULTIPLY, Kind.COMMUTATOR, Kind.DOT, Kind.CROSS, Kind.KRONECKER})
# These have the free indices of their first child.
LINEAR = frozenset(
    {Kind.NEGATE, Kind.PLUS_MINUS, Kind.DERIVATIVE, Kind.DIFFERENTIAL, Kind.INTEGRAL, Kind.LIMIT, Kind.AT, Kind.NABLA}
)
NONLINEAR = frozenset({Kind.POWER, Kind.FUNCTION, Kind.CALL, Kind.DIVIDE, Kind.PRODUCT})
LINEAR_FUNCTIONS = frozenset({"conjugate", "adjoint", "re", "im", "trace", "transpose"})


class Fault(NamedTuple):
    """`kind` is `name` or `position` for two terms that disagree, and `excess` or `pairing` for one term."""

    kind: str
    letters: frozenset[str]
    terms: tuple[Node, ...]


def is_linear(node: Node) -> bool:
    return node.kind in LINEAR or (node.kind == Kind.FUNCTION and node.text in LINEAR_FUNCTIONS)


def written_indices(node: Node) -> list[Index]:
    """The indices of one term before its own pairs are summed. A bracket shows those of its first term."""
    if Kind.TENSOR not in node.kinds:
        return []
    if node.kind == Kind.TENSOR:
        body = body_of(node)
        return [index for index in indices_of(node) if not index.is_fixed] + (free_indices(body) if body else [])
    if node.kind in PRODUCTS:
        return [index for factor in node.children for index in free_indices(factor)]
    if node.kind == Kind.ADD:
        return max(map(free_indices, node.children), key=len)
    if node.kind == Kind.SUM:
        return [
            index
            for index in free_indices(node.children[0], node.children[1].text)
            if index.name != node.children[1].text
        ]
    return free_indices(node.children[0]) if is_linear(node) or node.kind == Kind.DIVIDE else []


def free_indices(node: Node, counter: str = "") -> list[Index]:
    written = written_indices(node)
    counts = Counter(index.name for index in written)
    return [index for index in written if counts[index.name] == 1 or index.name == counter]


@lru_cache(maxsize=1024)
def dummies(node: Node) -> tuple[str, ...]:
    """The names that this very product or tensor sums over."""
    if node.kind != Kind.TENSOR and node.kind not in PRODUCTS:
        return ()
    return tuple(name for name, count in Counter(index.name for index in written_indices(node)).items() if count > 1)


def is_nonlinear(*sides: Node) -> bool:
    """Whether a free index stands in a power, a denominator or an argument, where it can only be a label."""
    curved = [node for node in tree.walk(*sides) if node.kind in NONLINEAR and not is_linear(node)]
    return any(free_indices(child) for node in curved for child in node.children[node.kind == Kind.DIVIDE :])


def find_faults(sides: tuple[Node, ...]) -> list[Fault]:
    faults = _disagreements(sides)
    counters = {node.children[1].text for node in tree.find(Kind.SUM, *sides)}
    for node in tree.walk(*sides):
        if node.kind == Kind.ADD:
            faults += _disagreements(node.children)
        for name in (name for name in dummies(node) if name not in counters):
            marks = [index.mark for index in written_indices(node) if index.name == name]
            if len(marks) > 2 or marks[0] == marks[1]:
                faults.append(Fault("excess" if len(marks) > 2 else "pairing", frozenset({name}), (node,)))
        if node.kind == Kind.MULTIPLY:
            # In `\partial_l(v_k B_k) u_k` the pair is closed, but in `A^\mu{}_\mu B_\mu` the letter stands three times.
            own = Counter(
                index.name for part in node.children if part.kind == Kind.TENSOR for index in indices_of(part)
            )
            crowded = {name for name, count in own.items() if count > 2 and name[0] != "{"} - counters
            faults += [Fault("excess", frozenset({name}), (node,)) for name in sorted(crowded)]
    return faults


def _disagreements(terms: tuple[Node, ...]) -> list[Fault]:
    shown = [(term, set(free_indices(term))) for term in terms if not fits_any_indices(term)]
    faults = []
    for term, indices in shown[1:]:
        if different := indices ^ shown[0][1]:
            names = {index.name for index in indices} ^ {index.name for index in shown[0][1]}
            letters = frozenset(names or {index.name for index in different})
            faults.append(Fault("name" if names else "position", letters, (shown[0][0], term)))
    return faults


def fits_any_indices(term: Node) -> bool:
    """Zero, a remainder, a constant of integration, or an array that stands for all its components."""
    if term == tree.ZERO or not term.kinds.isdisjoint((Kind.ORDER, Kind.MATRIX, Kind.CASES)):
        return True
    unnamed = any(node.kind == Kind.TENSOR and node.text == COMPONENT for node in tree.walk(term))
    vague = any(words.is_bold(name) or name.startswith(r"\mathrm{") for name in term.free - {COMPONENT})
    listed = any(
        node.text == "diag"
        or node.kind in (Kind.NABLA, Kind.OPAQUE)
        or (node.kind == Kind.CALL and len(node.children) > 3)
        for node in tree.walk(term)
    )
    return (vague or listed) and not unnamed and not free_indices(term)


def is_greek(name: str) -> bool:
    return name.rstrip("'~") in GREEK


def all_indices(*roots: Node) -> list[Index]:
    return [index for node in tree.find(Kind.TENSOR, *roots) for index in indices_of(node)]


def hides_indices(*sides: Node) -> bool:
    """Whether an index letter also stands where it was not read as one: in an average, a ket or a label."""
    letters = {index.letter for index in all_indices(*sides)}
    for node in tree.walk(*sides):
        if node.kind in (Kind.OPAQUE, Kind.KET, Kind.SYMBOL):
            if any(not letters.isdisjoint(child.mentions) for child in node.children) or (
                node.kind == Kind.OPAQUE and any(letter in node.text for letter in letters & GREEK)
            ):
                return True
        elif node.kind == Kind.POWER and not letters.isdisjoint(node.children[1].free):
            return True
        elif node.text == "exp" and "i" in letters and node.children == (tree.IMAGINARY,):
            # The basis vector `e^i`.
            return True
    return False
