"""Which plain letters are vectors, in a formula that is differentiated by one."""

from collections.abc import Iterable
from itertools import pairwise

from slipcheck.expr import tree
from slipcheck.expr.facts import Facts
from slipcheck.expr.symbols import Symbols, Trait
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter, is_bold
from slipcheck.lower.domains import MATRIX_FUNCTIONS, find_counters, is_capital, symbols_of

PARAMETERS = frozenset(
    {r"\theta", r"\phi", r"\varphi", r"\psi", r"\mu", r"\sigma", r"\lambda", r"\beta", r"\eta", "w", "b"}
)


def array_operands(*nodes: Node) -> list[Node]:
    return [call.children[0] for call in tree.find(Kind.FUNCTION, *nodes) if call.text in {*MATRIX_FUNCTIONS, "norm"}]


def write_out(nodes: list[Node], facts: Facts) -> list[Node] | None:
    """With no array in sight, a gradient by a parameter is checked for one of its entries."""
    gradients = {part for part in tree.find(Kind.NABLA, *nodes) if part.text == "grad" and len(part.children) == 2}
    if not gradients or array_operands(*nodes) or any(Kind.DOT in node.kinds for node in nodes):
        return None
    names = symbols_of(nodes)
    is_about_fits = "fitting" in facts.topics or any(call.text == "ln" for call in tree.find(Kind.FUNCTION, *nodes))
    # In `Xw - y`, the capital is a matrix although nothing is transposed.
    variables = {own.children[1] for own in gradients}
    pairs = (pair for own in tree.find(Kind.MULTIPLY, *nodes) for pair in pairwise(own.children))
    is_acted_on = any(one.kind == Kind.SYMBOL and is_capital(one.text) and other in variables for one, other in pairs)
    if not is_about_fits or is_acted_on or any(is_bold(name) or name in facts.symbols.arrays for name in names):
        return None

    def change(part: Node) -> Node:
        is_gradient = part.kind == Kind.NABLA and part.text == "grad" and len(part.children) == 2
        is_shown = is_gradient and part.children[1].text in part.children[0].free
        is_plain = is_shown and core_letter(part.children[1].text) in PARAMETERS
        return Node(Kind.DERIVATIVE, "partial", part.children) if is_plain else part

    return [tree.rewrite(node, change) for node in nodes]


def with_arrays(nodes: list[Node], variables: Iterable[Node], symbols: Symbols) -> Symbols:
    """Capitals are matrices. Vectors are what these act on, what is transposed, and what is added to another."""
    names = symbols_of(nodes) - {call.children[0].text for call in tree.find(Kind.CALL, *nodes)}
    divisors = {part.children[1].text for part in tree.find(Kind.DIVIDE, *nodes)}
    numbers = symbols.named("variable", "integer", "real", "positive") | find_counters(nodes) | divisors
    names -= numbers | {name for name in names if not is_bold(name) and any(map(is_bold, names))}
    matrices = {name for name in names if is_capital(name)} - symbols.named("vector") | symbols.named("matrix")
    vectors = set(symbols.named("vector")) | {name for name in names - matrices if is_bold(name)}

    def is_vector(node: Node) -> bool:
        node = tree.unsigned(node)
        if node.kind == Kind.MULTIPLY:
            return is_vector(node.children[-1]) and not any(map(is_row, node.children))
        return any(map(is_vector, node.children)) if node.kind == Kind.ADD else node.text in vectors

    def is_row(node: Node) -> bool:
        return node.kind == Kind.FUNCTION and node.text == "transpose" and is_vector(node.children[0])

    def expect(node: Node) -> None:
        node = tree.unsigned(node)
        if node.kind == Kind.ADD:
            for term in node.children:
                expect(term)
        elif node.kind == Kind.MULTIPLY and not any(map(is_vector, node.children)):
            expect(node.children[-1])
        elif node.kind == Kind.SYMBOL and node.text in names - matrices:
            vectors.add(node.text)

    for node in (*variables, *(own for own in array_operands(*nodes) if own.kind != Kind.ADD or own.free - matrices)):
        expect(node)
    for product in tree.find(Kind.MULTIPLY, *nodes):
        before, last = product.children[-2:]
        if is_row(before) or (before.free and before.free <= matrices and before.text not in ("det", "trace", "abs")):
            expect(last)
    for total in filter(is_vector, tree.find(Kind.ADD, *nodes)):
        expect(total)
    kinds = (("matrix", matrices & names), ("vector", vectors))
    return symbols.declare(Trait(name, kind) for kind, own in kinds for name in sorted(own - symbols.arrays))
