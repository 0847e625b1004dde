"""Kets and Pauli matrices as explicit arrays, where the text names their basis."""

import re
from collections.abc import Iterable
from functools import partial

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.facts import Facts
from slipcheck.expr.tree import IMAGINARY, ONE, ZERO, Kind, Node
from slipcheck.expr.vocabulary import core_letter, is_bold
from slipcheck.lower.domains import symbols_of
from slipcheck.read.sums import HIDDEN_COUNT

PAULI = re.compile(r"(?:\\hat\{\\sigma\}|\\sigma)(?:_\{|#)([xyz0123])\}?")
PAULI_ENTRIES = {
    "0": (ONE, ZERO, ZERO, ONE),
    **dict.fromkeys("x1X", (ZERO, ONE, ONE, ZERO)),
    **dict.fromkeys("y2Y", (ZERO, tree.negate(IMAGINARY), IMAGINARY, ZERO)),
    **dict.fromkeys("z3Z", (ONE, ZERO, ZERO, tree.negate(ONE))),
}
VECTORS = frozenset({r"\vec{\sigma}", r"\mathbf{\sigma}"})
UNIT_NORMAL = r"\hat{n}"
GATES = frozenset("XYZ")
BITS = re.compile(r"\|((?:[01]|\\uparrow ?|\\downarrow ?){1,4})\\rangle")
LEVEL = re.compile(r"\|(\d)\\rangle")
DIAGONAL = {r"|+\rangle": 1, r"|-\rangle": -1}
# The size of the space in which a sum over a basis is written out.
BASIS_SIZE = 3


def has_known_values(sides: Iterable[Node], topics: frozenset[str]) -> bool:
    """Whether a claim is about Pauli matrices, which need no stated relations."""
    sigmas = [name for side in sides for name in side.free if core_letter(name) == r"\sigma"]
    return "pauli" in topics and bool(sigmas) and all(PAULI.fullmatch(name) or name in VECTORS for name in sigmas)


def write_out_states(nodes: list[Node], facts: Facts) -> list[Node]:
    topics = facts.topics
    if any(Kind.KET in node.kinds for node in nodes):
        nodes = [tree.rewrite(node, _join_kets) for node in nodes]
    if topics.isdisjoint(("pauli", "basis")):
        return nodes
    if "pauli" in topics and any(not node.free.isdisjoint(VECTORS) for node in nodes):
        names = frozenset().union(*(node.free for node in nodes))
        nodes = [tree.rewrite(node, partial(_pauli_vector, names)) for node in nodes]
        if any(not node.free.isdisjoint(VECTORS) for node in nodes):
            raise UndecidedError("the vector of Pauli matrices is modelled only in a dot product")
    values = _paulis(nodes) if "pauli" in topics else {}
    if "basis" in topics and any(_sums_basis(part) for part in tree.find(Kind.SUM, *nodes)):
        nodes = [tree.rewrite(node, _unroll) for node in nodes]
    elif "basis" in topics or values:
        values |= _basis_kets(nodes, bool(values))
    if not values:
        return nodes
    nodes = [tree.rewrite(node, _unroll_paulis) for node in nodes]
    return [
        tree.rewrite(node, lambda part: values.get(part.text, part) if part.kind in tree.NAMED else part)
        for node in nodes
    ]


def _paulis(nodes: list[Node]) -> dict[str, Node]:
    names = symbols_of(nodes)
    counters = {rf"\sigma_{{{part.children[1].text}}}" for part in tree.find(Kind.SUM, *nodes) if _sums_paulis(part)}
    sigmas = {name for name in names if name.startswith(r"\sigma_")} - counters
    axes = {name: found[1] for name in names if (found := PAULI.fullmatch(name))}
    # Beside `\sigma_p`, `\sigma_x` is a standard deviation.
    if any(not PAULI.fullmatch(name) and name[8:-1] not in ("+", "-", r"\pm", *"ijkl") for name in sigmas):
        return {}
    axes |= {rf"\sigma_{{{axis}}}": axis for axis in "123" if counters}
    if axes and "I" in names:
        axes["I"] = "0"
    if _uses_gates(nodes, names):
        axes |= {name: name for name in names & GATES}
    return {name: Node(Kind.MATRIX, "2", PAULI_ENTRIES[axis]) for name, axis in axes.items()}


def _pauli_vector(names: frozenset[str], node: Node) -> Node:
    """`v \\cdot \\sigma` as a sum. The vectors get three components, whatever the size of the matrices."""
    if node.kind == Kind.SYMBOL and (is_bold(node.text) or node.text == UNIT_NORMAL) and node.text not in VECTORS:
        return _ordinary_vector(node, names)
    if node.kind != Kind.DOT:
        return node
    (*before, last), (first, *after) = map(tree.factors_of, node.children)
    if {first.text, last.text}.isdisjoint(VECTORS):
        return node

    def component(vector: Node, at: int) -> Node:
        return tree.symbol(rf"\sigma_{{{at + 1}}}") if vector.text in VECTORS else Node(Kind.ENTRY, str(at), (vector,))

    terms = (tree.multiply(component(last, at), component(first, at)) for at in range(3))
    return tree.multiply(*before, tree.add(*terms), *after)


def _ordinary_vector(node: Node, names: frozenset[str]) -> Node:
    letter = core_letter(node.text)
    if len(letter) > 1 or not (letter.islower() or letter == "B"):
        return node
    if "_" in node.text or "'" in node.text or (r"\hat" in node.text and letter != "n"):
        raise UndecidedError(f"the components of `{node.text}` are not named")
    axes = "123" if names.isdisjoint(f"{letter}_{{{axis}}}" for axis in "xyz") else "xyz"
    vector = Node(Kind.MATRIX, "1", tuple(tree.symbol(f"{letter}_{{{axis}}}") for axis in axes))
    is_unit = r"\hat" in node.text and names.isdisjoint(vector.free)
    return tree.divide(vector, tree.function("norm", vector)) if is_unit else vector


def _uses_gates(nodes: list[Node], names: set[str]) -> bool:
    """X, Y and Z are Pauli's only where no other capital suggests that they are any operators."""
    capitals = {name for name in names if name[0].isupper()}
    parts = list(tree.walk(*nodes))
    explicit = any(part.kind in (Kind.MATRIX, Kind.KET) or part in (IMAGINARY, tree.IDENTITY) for part in parts)
    return capitals <= GATES and explicit


def _column(size: int, position: int) -> Node:
    return Node(Kind.MATRIX, "1", tuple(tree.number(int(at == position)) for at in range(size)))


def _basis_kets(nodes: list[Node], qubit: bool) -> dict[str, Node]:
    names = {part.text for part in tree.find(Kind.KET, *nodes)}
    levels = {name: int(found[1]) for name in names if (found := LEVEL.fullmatch(name))}
    if max(levels.values(), default=0) > 1:
        if any(part.kind == Kind.MATRIX or part == tree.IDENTITY for part in tree.walk(*nodes)):
            raise UndecidedError("the text does not say how many states the basis has")
        # One more state than is named keeps the named ones from being taken as complete.
        return {name: _column(max(levels.values()) + 2, level) for name, level in levels.items()}
    values = {}
    for name in names:
        if found := BITS.fullmatch(name):
            bits = found[1].replace(r"\uparrow", "0").replace(r"\downarrow", "1").replace(" ", "")
            values[name] = _column(2 ** len(bits), int(bits, 2))
    # Alone with Pauli matrices, |+> may be spin up. Beside |0> it is the diagonal state.
    if any(LEVEL.fullmatch(name) for name in values) or not (
        qubit or values or any(Kind.MATRIX in n.kinds for n in nodes)
    ):
        for name in names & DIAGONAL.keys():
            column = Node(Kind.MATRIX, "1", (ONE, tree.number(DIAGONAL[name])))
            values[name] = tree.divide(column, tree.function("sqrt", tree.TWO))
    return values


def _is_bra(node: Node) -> bool:
    return node.kind == Kind.FUNCTION and node.text == "adjoint" and _is_ket(node.children[0])


def _is_ket(node: Node) -> bool:
    if node.kind in (Kind.ADD, Kind.KRONECKER):
        return all(_is_ket(tree.unsigned(child)) for child in node.children)
    if node.kind == Kind.MULTIPLY:
        return _is_ket(node.children[-1]) and all(Kind.KET not in own.kinds for own in node.children[:-1])
    return node.kind == Kind.KET or (node.kind == Kind.DIVIDE and _is_ket(node.children[0]))


def _join_kets(node: Node) -> Node:
    """Two kets side by side are a tensor product, and so are two bras; but in <a|b>|c> the first ket is used up."""
    if node.kind != Kind.MULTIPLY:
        return node
    factors = node.children
    bras, kets = sum(map(_is_bra, factors)), sum(map(_is_ket, factors))
    if bras and kets:
        return node
    joined = [factors[0]]
    for factor in factors[1:]:
        if _is_ket(factor) and _is_ket(joined[-1]):
            joined[-1] = Node(Kind.KRONECKER, "", (joined[-1], factor))
        else:
            joined.append(factor)
    return node.rebuilt(joined) if len(joined) > 1 else joined[0]


def _sums_basis(node: Node) -> bool:
    ket = rf"|{node.children[1].text}\rangle"
    return node.kind == Kind.SUM and node.children[3] == HIDDEN_COUNT and ket in node.children[0].free


def _unroll(node: Node) -> Node:
    """Every sum without limits runs over the basis, in which |i> is a column of the identity."""
    if node.kind != Kind.SUM or node.children[3] != HIDDEN_COUNT:
        return node
    body, counter = node.children[0], node.children[1].text
    terms = (tree.rewrite(body, partial(_basis_state, counter, at)) for at in range(BASIS_SIZE))
    return tree.add(*(tree.substitute(term, {counter: tree.number(at + 1)}) for at, term in enumerate(terms)))


def _basis_state(counter: str, at: int, node: Node) -> Node:
    if node.kind not in (Kind.KET, Kind.OPAQUE) or counter not in node.mentions:
        return node
    if node.text != rf"|{counter}\rangle":
        raise UndecidedError(f"`{node.text}` under a sum over a basis is not modelled")
    return _column(BASIS_SIZE, at)


def _sums_paulis(node: Node) -> bool:
    sigma = rf"\sigma_{{{node.children[1].text}}}"
    return node.children[2:] == (ONE, tree.number(3)) and sigma in node.children[0].free


def _unroll_paulis(node: Node) -> Node:
    if node.kind != Kind.SUM or not _sums_paulis(node):
        return node
    return tree.add(*(tree.substitute(node.children[0], {node.children[1].text: tree.number(at)}) for at in (1, 2, 3)))
