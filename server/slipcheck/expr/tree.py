"""The expression tree: one node type, so that walking, hashing and substituting are written once."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from fractions import Fraction
from operator import is_
from typing import TYPE_CHECKING

from slipcheck import limits
from slipcheck.expr.vocabulary import INDEX_LETTERS

if TYPE_CHECKING:
    from enum import StrEnum as Names
else:
    # Python 3.11 reads an enum's member five times slower than a plain attribute, which cost 7% of a whole check.
    Names = object


class Kind(Names):
    """What a node is. Each comment gives its text, then its children."""

    NUMBER = "number"  # digits as printed, with `...` if they go on
    CONSTANT = "constant"  # pi, e, i, infinity or identity
    SYMBOL = "symbol"  # the full name; the expressions in its subscript
    OPAQUE = "opaque"  # notation that stands for an unknown number; the symbols in it
    UNIT = "unit"  # the unit as printed; the number in front of it, if any
    ADD = "add"
    NEGATE = "negate"
    PLUS_MINUS = "plus-minus"  # `+` or `-`, the upper sign; the term
    MULTIPLY = "multiply"  # the factors, in order
    DIVIDE = "divide"
    POWER = "power"
    FUNCTION = "function"  # a row of the function table; the arguments
    CALL = "call"  # how often each argument is differentiated, as `0,2`, or nothing; the symbol, then the arguments
    DERIVATIVE = "derivative"  # `total` or `partial`; the body, then a variable for each order
    DIFFERENTIAL = "differential"  # the body
    INTEGRAL = "integral"  # the body, the variable, then both limits or none
    SUM = "sum"  # `pattern` if read from an ellipsis; the body, the index, the limits
    PRODUCT = "product"  # as SUM
    LIMIT = "limit"  # `+`, `-` or nothing; the body, the variable, the point
    AT = "at"  # the body, the variable, then one value, or the lower and the upper one
    ORDER = "order"  # `O`, `o`, or `dots` for terms smaller than the last; the size
    CASES = "cases"  # values and conditions in turn; a last value alone means otherwise
    RELATION = "relation"  # the sign; both sides
    MATRIX = "matrix"  # the number of columns; the entries, row by row
    DOT = "dot"
    CROSS = "cross"
    KRONECKER = "kronecker"
    ENTRY = "entry"  # the position from 0, or `scalar` to insist on a number; a vector
    NABLA = "nabla"  # grad, div, curl, laplacian or along; the body, then a named variable or the direction
    COMMUTATOR = "commutator"  # `-`, or `+` for the anticommutator
    KET = "ket"  # the ket as printed; the letters in it. A bra is the adjoint of its ket
    TENSOR = "tensor"  # the base; its INDEX nodes, then the body if the base is a derivative
    INDEX = "index"  # `^` or `_`, then the name
    HOLE = "hole"  # where an operator's operand will go


KINDS: tuple[Kind, ...] = tuple(kind for name, kind in vars(Kind).items() if name.isupper())
BINDERS = frozenset({Kind.INTEGRAL, Kind.SUM, Kind.PRODUCT, Kind.LIMIT, Kind.AT})
NAMED = frozenset({Kind.SYMBOL, Kind.OPAQUE, Kind.KET, Kind.TENSOR})
NO_NAMES = frozenset[str]()
ONLY = {kind: frozenset({kind}) for kind in KINDS}


class Node:
    """An immutable expression. Equality ignores the source span, `start` to `end`; a made-up node has none.

    This is not a frozen dataclass because building nodes is the hottest path, and that would triple its cost.
    Its sets are asked for many times as often as it is built, so they are plain attributes. Most are a child's set.
    """

    __slots__ = (
        "_parts",
        "binds",
        "children",
        "code",
        "end",
        "free",
        "kind",
        "kinds",
        "mentions",
        "size",
        "start",
        "text",
    )

    def __init__(self, kind: Kind, text: str = "", children: tuple[Node, ...] = (), start: int = 0, end: int = 0):
        self.kind, self.text, self.children = kind, text, children
        self.start, self.end = start, end
        size, code, kinds = 1, hash((kind, text)), ONLY[kind]
        free = mentions = own = frozenset((text,)) if kind in NAMED else NO_NAMES
        for child in children:
            size += child.size
            code = hash((code, child.code))
            if not child.kinds <= kinds:
                kinds = child.kinds if kinds <= child.kinds else kinds | child.kinds
            if child.mentions:
                is_plain = free is mentions and child.free is child.mentions
                if not child.mentions <= mentions:
                    mentions = child.mentions if mentions <= child.mentions else mentions | child.mentions
                free = mentions if is_plain else free | child.free
        if size > limits.TREE_NODES:
            raise limits.LimitError(f"the expression grows past the limit of {limits.TREE_NODES:,} parts")
        self.binds: bool = kind in BINDERS and len(children) > 2
        if self.binds:
            free = (children[0].free - {children[1].text}).union(*[child.free for child in children[2:]])
        elif children and kind == Kind.SYMBOL:
            free, kinds = own, ONLY[kind]
        elif kind == Kind.KET:
            free = own
        self.size: int = size
        self.code: int = code  # its hash
        self.free: frozenset[str] = free  # the names whose values it depends on, unknown functions included
        self.mentions: frozenset[str] = mentions  # every name in it: also bound ones, and those in subscripts
        self.kinds: frozenset[Kind] = kinds  # its own, and those of its parts
        self._parts: list[Node] | None = None

    def __hash__(self) -> int:
        return self.code

    def __eq__(self, other: object) -> bool:
        return self is other or (
            type(other) is Node
            and self.code == other.code
            and (self.kind, self.text, self.children) == (other.kind, other.text, other.children)
        )

    def __ne__(self, other: object) -> bool:
        return not (type(other) is Node and self.code == other.code and self == other)

    def __repr__(self) -> str:
        return f"({' '.join((self.kind, *filter(None, [self.text]), *map(repr, self.children)))})"

    def __reduce__(self) -> tuple[type[Node], tuple[Kind, str, tuple[Node, ...], int, int]]:
        return Node, (self.kind, self.text, self.children, self.start, self.end)

    @property
    def parts(self) -> list[Node]:
        """Every node below this one. A symbol's subscript is part of its name, so it is left out."""
        if self._parts is None:
            self._parts = []
            for child in self.children if self.kind != Kind.SYMBOL else ():
                self._parts.append(child)
                if child.children:
                    self._parts += child.parts
        return self._parts

    def rebuilt(self, children: Iterable[Node]) -> Node:
        fresh = tuple(children)
        if all(map(is_, fresh, self.children)) and len(fresh) == len(self.children):
            return self
        return Node(self.kind, self.text, fresh, self.start, self.end)

    def spanning(self, start: int, end: int) -> Node:
        return Node(self.kind, self.text, self.children, start, end)


def symbol(name: str) -> Node:
    return Node(Kind.SYMBOL, name)


def number(value: int | Fraction) -> Node:
    if value < 0:
        return negate(number(-value))
    top = Node(Kind.NUMBER, str(value.numerator))
    return top if value.denominator == 1 else Node(Kind.DIVIDE, "", (top, number(value.denominator)))


ZERO, ONE, TWO, TEN = (Node(Kind.NUMBER, digits) for digits in ("0", "1", "2", "10"))
PI, EULER, IMAGINARY, INFINITY, IDENTITY = (
    Node(Kind.CONSTANT, name) for name in ("pi", "e", "i", "infinity", "identity")
)
HOLE = Node(Kind.HOLE)


def add(*terms: Node) -> Node:
    kept = tuple([term for term in terms if term.kind != Kind.NUMBER or term != ZERO])
    return Node(Kind.ADD, "", kept) if len(kept) > 1 else kept[0] if kept else ZERO


def negate(term: Node) -> Node:
    if term.kind == Kind.NEGATE:
        return term.children[0]
    return ZERO if term == ZERO else Node(Kind.NEGATE, "", (term,))


def subtract(left: Node, right: Node) -> Node:
    return add(left, negate(right))


def multiply(*factors: Node) -> Node:
    if ZERO in [factor for factor in factors if factor.kind == Kind.NUMBER]:
        return ZERO
    kept = tuple([factor for factor in factors if factor.kind != Kind.NUMBER or factor != ONE])
    return Node(Kind.MULTIPLY, "", kept) if len(kept) > 1 else kept[0] if kept else ONE


def divide(top: Node, bottom: Node) -> Node:
    return top if bottom == ONE else Node(Kind.DIVIDE, "", (top, bottom))


def power(base: Node, exponent: Node) -> Node:
    return base if exponent == ONE else Node(Kind.POWER, "", (base, exponent))


def function(name: str, *arguments: Node) -> Node:
    return Node(Kind.FUNCTION, name, arguments)


def walk(*roots: Node) -> Iterator[Node]:
    """Every node, parents first and left to right."""
    found: list[Node] = []
    for root in roots:
        found.append(root)
        if root.children:
            found += root.parts
    return iter(found)


def find(kind: Kind, *roots: Node) -> list[Node]:
    found = []
    for root in roots:
        if kind in root.kinds:
            if root.kind == kind:
                found.append(root)
            found += [node for node in root.parts if node.kind == kind]
    return found


def contains(part: Node, *roots: Node) -> bool:
    return part in [node for node in find(part.kind, *roots) if node.code == part.code]


def kinds_of(nodes: Iterable[Node]) -> frozenset[Kind]:
    return frozenset[Kind]().union(*[node.kinds for node in nodes])


def rewrite(node: Node, change: Callable[[Node], Node], kinds: Set[Kind] | None = None) -> Node:
    """Apply `change` to every node, children first. With `kinds`, a part that holds none of them is left alone."""
    if kinds and kinds.isdisjoint(node.kinds):
        return node
    if node.children and node.kind != Kind.SYMBOL:
        node = node.rebuilt([rewrite(child, change, kinds) for child in node.children])
    return change(node)


def replace(node: Node, old: Node, new: Node) -> Node:
    """Replace a whole subexpression wherever it stands, except where one of its symbols is bound."""
    if node.size <= old.size or node.kind == Kind.SYMBOL:
        return new if node.code == old.code and node == old else node
    if not old.mentions <= node.mentions:
        return node
    kept = 2 if node.kind in BINDERS and node.children[1].text in old.mentions else int(node.kind == Kind.CALL)
    return node.rebuilt([*node.children[:kept], *[replace(child, old, new) for child in node.children[kept:]]])


def substitute(node: Node, values: Mapping[str, Node]) -> Node:
    """Put values in place of free symbols, respecting bound variables and those of differentiation."""
    if node.mentions.isdisjoint(values):
        return node
    if node.kind == Kind.SYMBOL:
        return values.get(node.text) or _substitute_indices(node, values)
    if node.binds:
        body, variable, *rest = node.children
        inner = {name: value for name, value in values.items() if name != variable.text and name in body.mentions}
        if any(variable.text in value.mentions for value in inner.values()):
            inner[variable.text] = variable = symbol(variable.text + "~")
        return node.rebuilt((substitute(body, inner), variable, *(substitute(child, values) for child in rest)))
    if node.kind in (Kind.DERIVATIVE, Kind.INTEGRAL):
        return _substitute_around(node, values)
    if node.kind == Kind.CALL and node.children[0].text in values:
        return node.rebuilt((node.children[0], *(substitute(child, values) for child in node.children[1:])))
    return node.rebuilt([substitute(child, values) for child in node.children])


def _substitute_indices(node: Node, values: Mapping[str, Node]) -> Node:
    """The `n` of `a_n` takes a value, but the `x` of `v_x` is only a label."""
    counters = {name: value for name, value in values.items() if name.rstrip("~") in INDEX_LETTERS}
    indices = tuple(substitute(child, counters) for child in node.children)
    if indices == node.children:
        return node
    return _member(base_name(node.text), indices)


def _member(family: str, indices: tuple[Node, ...]) -> Node:
    """A symbol with a subscript, named as an author would type it."""
    from slipcheck.expr.printer import latex  # It prints the nodes of this module.

    joint = "," * any(index.children or (index.kind == Kind.NUMBER and index.text[1:]) for index in indices)
    spelled = joint.join(
        latex(own).replace(" + ", "+").replace(" - ", "-") if own.children else own.text for own in indices
    )
    return Node(Kind.SYMBOL, f"{family}_{{{spelled}}}", indices)


def _substitute_around(node: Node, values: Mapping[str, Node]) -> Node:
    """A derivative or antiderivative is taken first, and only then is its variable given a value."""
    body, *variables = node.children
    fresh = {name: symbol(name + "~") for name in dict.fromkeys(v.text for v in variables) if name in values}
    result = node.rebuilt((substitute(body, {**values, **fresh}), *(fresh.get(v.text, v) for v in variables)))
    for name, variable in fresh.items():
        result = Node(Kind.AT, "", (result, variable, values[name]))
    return result


def terms_of(node: Node) -> tuple[Node, ...]:
    return node.children if node.kind == Kind.ADD else (node,)


def factors_of(node: Node) -> tuple[Node, ...]:
    return node.children if node.kind == Kind.MULTIPLY else (node,)


def unsigned(node: Node) -> Node:
    return node.children[0] if node.kind in (Kind.NEGATE, Kind.PLUS_MINUS) else node


def base_name(name: str) -> str:
    """A symbol's name without its subscript."""
    return name.partition("_{")[0]
