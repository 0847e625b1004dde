"""A wrapper is an unknown function of its inside, so equal insides prove a step. A linear one is a weighted sum."""

import re

from slipcheck.expr import tree
from slipcheck.expr.facts import Facts
from slipcheck.expr.tree import Kind, Node
from slipcheck.lower.domains import find_counters

# The second argument of a wrapper says what it is. Being a number, it also keeps its value from defining a function.
OPTIMUM, INTEGRAL = tree.ZERO, tree.ONE
# With two points, a square would be a linear function.
POINTS = 3
KINKS = frozenset({"abs", "max", "min", "sign"})
CONSTANT = re.compile(
    r"[abcmGN]|\\(?:alpha|beta|lambda|mu|sigma|hbar)|k_\{B\}|[^_]+_\{0\}|\\(?:bar(?!\{\\psi)|langle).*"
)
LETTER = re.compile(r"\\[a-zA-Z]+|[a-zA-Z]")
UNSAMPLED = frozenset({Kind.DERIVATIVE, Kind.NABLA, Kind.DIFFERENTIAL, Kind.TENSOR, Kind.KET, Kind.HOLE})


def wrapped(name: str, kind: Node, body: Node) -> Node:
    return Node(Kind.CALL, "", (tree.symbol(name + "~"), body, kind))


def is_wrapper(node: Node) -> bool:
    is_tagged = node.kind == Kind.CALL and node.children[2:] in ((OPTIMUM,), (INTEGRAL,))
    return is_tagged and node.children[0].text.endswith("~")


def wrappers_in(*nodes: Node) -> list[Node]:
    return [call for call in tree.find(Kind.CALL, *nodes) if is_wrapper(call)]


def write_out_wrappers(nodes: list[Node], facts: Facts) -> list[Node] | None:
    if not wrappers_in(*nodes):
        return None
    constants = frozenset(name for name in outside(*nodes[:2]) if is_constant(name, facts))
    operators = [part for part in tree.walk(*nodes) if part.kind in (*tree.BINDERS, Kind.DERIVATIVE)]
    moving = {part.children[1].text for part in operators if wrappers_in(part)}

    def change(part: Node) -> Node:
        return _sampled(part, constants, moving) if is_wrapper(part) else part

    return [tree.rewrite(node, change) for node in nodes]


def outside(*nodes: Node) -> frozenset[str]:
    """The symbols that stand outside every wrapper."""
    parts = (
        node.free if node.kind in tree.NAMED else outside(*node.children) for node in nodes if not is_wrapper(node)
    )
    return frozenset[str]().union(*parts)


def is_constant(name: str, facts: Facts) -> bool:
    """Whether a factor may be taken out: the text says so, or its letter is one that seldom varies."""
    traits = facts.symbols[name].traits
    return "constant" in traits or (traits.isdisjoint(("function", "varying")) and bool(CONSTANT.fullmatch(name)))


def _sampled(wrapper: Node, constants: frozenset[str], moving: set[str]) -> Node:
    """`moving` are the variables of the sums, limits and derivatives around wrappers. A region may change with them."""
    name, body, kind = wrapper.children
    changes = sorted(moving.intersection(LETTER.findall(name.text)))
    if changes or kind == OPTIMUM or not body.kinds.isdisjoint(UNSAMPLED):
        return wrapper.rebuilt((*wrapper.children, *map(tree.symbol, changes)))
    bare = {own.text for own in tree.find(Kind.SYMBOL, body)} & body.free
    varying = [own for own in bare - constants - find_counters([body]) if "~weight" not in own]
    weights = [tree.symbol(f"{name.text}weight{point}") for point in range(POINTS)]
    terms = []
    for point, weight in enumerate(weights):
        values = {own: Node(Kind.CALL, "", (tree.symbol(own), tree.number(point))) for own in varying}
        terms.append(Node(Kind.MULTIPLY, "", (weight, tree.substitute(body, values))))
    return tree.add(*terms)
