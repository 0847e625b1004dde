"""A model for algebra around parts that have no value: each part is sealed, and becomes an unknown number.

What holds for all such numbers holds for the parts, whatever they mean. Two things need care. Factors that may not
commute, or cancel, stay together as one *word*, and the word is the unknown. And a linear operator is a weighted sum
of its body at two points, so that it can be split and have constants taken out.
"""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import pairwise
from typing import NamedTuple

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.facts import Facts, head_name
from slipcheck.expr.symbols import NUMBER_KINDS, SIGNS
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import PHYSICAL_CONSTANTS, is_bold
from slipcheck.lower.domains import MATRIX_FUNCTIONS, is_capital
from slipcheck.numeric.sampling import uniform

Word = tuple[str, ...]
Terms = dict[Word, Node]  # the coefficient of each word; that of the empty word is the part that is a plain number
POINTS, MOST_WORDS, DEEPEST = 2, 64, 5
MAY_NOT_COMMUTE = frozenset({"matrices", "operators", "pauli", "noncommuting"})
VANISHING = frozenset({("div", "curl"), ("curl", "grad")})
NUMBER_VALUED = frozenset({"abs", "norm", "det", "trace"})
# A function that a theory made up has an array for its value if it has one inside. This word stands for all such.
WRAPPED = "wrapped"
# How the name of each unknown starts. One with `#` takes either sign, and one with `~` is not shown.
SEALED = "~#"


class Place(NamedTuple):
    """Where a part stands: under which operators, and at which of their points."""

    arrays: frozenset[str]
    plain: frozenset[str]  # the functions that always have the same variables, so that `f(t)` is `f`
    constants: frozenset[str]
    bound: tuple[tuple[str, Node], ...] = ()
    # For each operator a tag, and the letter that makes a part vary under it; with none, every part does.
    tags: tuple[tuple[str, str], ...] = ()

    def name(self, text: str) -> str:
        """Sorted, since the operators may be taken in any order."""
        if not self.tags or text in self.constants:
            return text
        return text + "".join(sorted([tag for tag, letter in self.tags if letter in text]))

    def under(self, tag: str, letter: str = "") -> "Place":
        if len(self.tags) >= DEEPEST:
            raise UndecidedError("too many operators act on one another")
        return self._replace(tags=(*self.tags, (f"#{tag}", letter)))


def seal(nodes: list[Node], facts: Facts) -> list[Node]:
    """Raises UndecidedError."""
    calls = [call for call in dict.fromkeys(tree.find(Kind.CALL, *nodes)) if not call.text]
    heads = [call.children[0].text for call in calls]
    once = (call for call in calls if heads.count(call.children[0].text) == 1)
    plain = frozenset(name for name in map(head_name, once) if not name.startswith(SEALED))
    place = Place(
        _arrays(nodes, facts),
        plain,
        facts.symbols.named("constant") | _constants(nodes) - facts.symbols.functions.keys(),
    )
    return [_sealed(node, place) for node in nodes]


@lru_cache(maxsize=1024)
def _sealed(node: Node, place: Place) -> Node:
    """A search tries one claim with many equations, and many edits of one side."""
    return _number(node, place)


def _constants(nodes: list[Node]) -> frozenset[str]:
    """A `c` may be a concentration, but that is rarely squared or divided by."""
    powers = (own.children[0] for own in tree.find(Kind.POWER, *nodes))
    divisors = (own.children[1] for own in tree.find(Kind.DIVIDE, *nodes))
    return PHYSICAL_CONSTANTS - ({"c", "G"} - {own.text for own in (*powers, *divisors)})


def operands(parts: list[Node]) -> Iterator[Node]:
    """An operator with what it acts on, and what stands between a bra and a ket."""
    for factors in (part.children for part in parts if part.kind == Kind.MULTIPLY):
        states = [at for at, own in enumerate(factors) if Kind.KET in own.kinds]
        yield from factors[states[0] + 1 : states[-1]] if states else ()
        for one, other in pairwise(factors):
            if one.text.startswith(r"\hat") and is_capital(one.text):
                yield from (one, other.children[0] if other.kind == Kind.CALL else other)


def _arrays(nodes: list[Node], facts: Facts) -> frozenset[str]:
    """Every symbol that might be one. Beside a matrix, a small letter may be a vector."""
    parts = list(tree.walk(*nodes))
    names = {part.text for part in parts if part.kind == Kind.SYMBOL and not part.text.startswith(SEALED)}
    marked = {name for name in names if is_bold(name) or name in facts.symbols.arrays or r"\underline" in name}
    marked |= {own.text for own in operands(parts) if own.kind == Kind.SYMBOL}
    has_states = any(part.kind == Kind.KET for part in parts)
    takes_arrays = any(part.kind == Kind.FUNCTION and part.text in MATRIX_FUNCTIONS for part in parts)
    if "other algebra" in facts.topics:
        return frozenset(names)
    large = {name for name in names if is_capital(name) or r"\hat" in name or name.startswith(r"\sigma_")}
    if has_states or "quantum" in facts.topics:
        marked |= {name for name in large if r"\hat" in name or r"\mathcal" in name or (has_states and name[0] != "E")}
    is_algebra = (takes_arrays and not has_states) or (large and not MAY_NOT_COMMUTE.isdisjoint(facts.topics))
    numbers = (part.children[1].free for part in parts if part.kind in (Kind.DIVIDE, Kind.POWER))
    scalars = facts.symbols.named("variable", "constant", *NUMBER_KINDS, *SIGNS).union(*numbers)
    return frozenset(marked | (names - scalars if is_algebra else set()))


def _unknown(name: str) -> Node:
    return tree.symbol(name if name.startswith(SEALED) else f"{SEALED}{name}#")


@lru_cache(maxsize=1024)
def _weight(name: str) -> Node:
    """A number, so that no equation is solved for it."""
    return tree.number(Fraction(round(2**30 * (0.5 + uniform(name, 0))), 2**30))


def _joined(terms: Terms) -> Node:
    return tree.add(*(tree.multiply(own, _unknown("|".join(word))) if word else own for word, own in terms.items()))


def _number(node: Node, place: Place) -> Node:
    return _joined(_terms(node, place))


def _terms(node: Node, place: Place) -> Terms:
    return RULES.get(node.kind, _word)(node, place)


def _word(node: Node, place: Place) -> Terms:
    return {(place.name(repr(node)),): tree.ONE}


def _added(parts: Iterable[Terms]) -> Terms:
    total: Terms = {}
    for terms in parts:
        for word, own in terms.items():
            total[word] = tree.add(total[word], own) if word in total else own
    return total


def _times(left: Terms, right: Terms, join: Callable[[Word, Word], Word] = tuple.__add__) -> Terms:
    if len(left) * len(right) > MOST_WORDS or all(any(WRAPPED in word for word in side) for side in (left, right)):
        raise UndecidedError("the order of these factors is not modelled")
    pairs = ((one, other) for one in left for other in right)
    return _added(
        {join(one, other) if one and other else one + other: _product(left[one], right[other])} for one, other in pairs
    )


def _product(one: Node, other: Node) -> Node:
    """A zero must not hide a number that has no value, such as `1/0`."""
    is_closed = not one.free and not other.free
    return (
        Node(Kind.MULTIPLY, "", (one, other)) if is_closed and tree.ZERO in (one, other) else tree.multiply(one, other)
    )


def _each(change: Callable[[Node], Node], terms: Terms) -> Terms:
    return {word: change(own) for word, own in terms.items()}


def _signed(node: Node, place: Place) -> Terms:
    return _each(lambda own: node.rebuilt((own,)), _terms(node.children[0], place))


def _quotient(node: Node, place: Place) -> Terms:
    below = _number(node.children[1], place)
    return _each(lambda own: tree.divide(own, below), _terms(node.children[0], place))


def _bilinear(node: Node, place: Place) -> Terms:
    def join(one: Word, other: Word) -> Word:
        return (f"{node.kind}{node.text}{sorted((one, other)) if node.kind == Kind.DOT else [one, other]}",)

    left, right = (_terms(child, place) for child in node.children)
    # Plain letters may be vectors here, so their product is no product of numbers.
    is_hidden = node.kind != Kind.DOT and all(own.free for own in node.children) and (() in left or () in right)
    return _word(node, place) if is_hidden else _times(left, right, join)


def _symbol(node: Node, place: Place) -> Terms:
    if place.bound and (value := dict(place.bound).get(node.text)):
        return {(): value}
    name = place.name(node.text)
    return {(name,): tree.ONE} if node.text in place.arrays else {(): node if name == node.text else _unknown(name)}


def _function(node: Node, place: Place) -> Terms:
    """A power or a known function."""
    arguments = [_terms(child, place) for child in node.children]
    if all(own.keys() == {()} for own in arguments) and node.text not in MATRIX_FUNCTIONS:
        return {(): node.rebuilt(own[()] for own in arguments)}
    if node.kind == Kind.POWER and node.children[1] == tree.TWO:
        return _times(arguments[0], arguments[0])
    if node.text == "transpose" and not any(WRAPPED in word for word in arguments[0]):
        return {tuple(map(_flipped, reversed(word))): own for word, own in arguments[0].items()}
    if node.text in NUMBER_VALUED:
        return {(): Node(Kind.CALL, "", (_unknown(node.text), *map(_joined, arguments)))}
    return _word(node, place)


def _flipped(name: str) -> str:
    return name.removesuffix("ᵀ") if name.endswith("ᵀ") else name + "ᵀ"


def _call(node: Node, place: Place) -> Terms:
    head, *arguments = node.children
    if head.text in place.plain and not node.text and node.free.isdisjoint(dict(place.bound)):
        return _symbol(head, place)
    values = [_terms(argument, place) for argument in arguments]
    if head.text.endswith("~"):
        word = (WRAPPED,) if any(own.keys() - {()} for own in values) else ()
        return {word: node.rebuilt((head, *map(_joined, values)))}
    if head.text in place.arrays:
        return _word(node, place)
    return {(): node.rebuilt((_unknown(head.text), *map(_joined, values)))}


@lru_cache(maxsize=1024)
def _operator(node: Node, place: Place) -> Terms:
    """A derivative of any kind, or an operator that was not read. A tensor with no body is a name."""
    bodies = [child for child in node.children if child.kind != Kind.INDEX][:1]
    if not bodies or node.text == "along":
        return _word(node, place)
    if (node.text, bodies[0].text) in VANISHING:
        return {(): tree.ZERO}
    at = node.children.index(bodies[0])
    name = repr(node.rebuilt(node.children[:at] + node.children[at + 1 :]))
    # Its order among other factors matters if it has an index or a direction.
    word = () if node.kind in (Kind.DERIVATIVE, Kind.DIFFERENTIAL, Kind.INTEGRAL) else (name,)
    return _added(
        _times({word: _weight(f"{name}{point}")}, _terms(bodies[0], place.under(f"{name}{point}")))
        for point in range(POINTS)
    )


@lru_cache(maxsize=1024)
def _binder(node: Node, place: Place) -> Terms:
    if not node.binds:
        return _operator(node, place)
    body, variable, *ends = node.children
    is_named = any(own.children for own in tree.find(Kind.SYMBOL, body)) or not place.arrays.isdisjoint(body.free)
    is_unknown = is_named or not body.kinds.isdisjoint((Kind.CALL, Kind.OPAQUE, Kind.TENSOR, Kind.KET))
    if not is_unknown and not place.tags:
        # It may diverge, which only its evaluation can show.
        return {(): node}
    if node.kind not in (Kind.SUM, Kind.INTEGRAL):
        return _word(node, place)
    limits = [_number(end, place) for end in ends]
    # Under an integral whose variable does not show, any letter may hide it.
    letter = variable.text if node.kind == Kind.SUM or variable.text in body.mentions else ""

    def at(point: int) -> Terms:
        value = tree.number(point + 2) if node.kind == Kind.SUM else _unknown(f"point{point}")
        inside = place.under(f"{variable.text}{point}", letter)._replace(bound=(*place.bound, (variable.text, value)))
        return _times({(): _weight(f"{node.kind}{point}{limits}")}, _terms(body, inside))

    return _added(map(at, range(POINTS)))


def _refused(node: Node, place: Place) -> Terms:
    raise UndecidedError("terms that are left out need not be the same")


RULES: dict[Kind, Callable[[Node, Place], Terms]] = {
    Kind.NUMBER: lambda node, place: {(): node},
    Kind.UNIT: lambda node, place: {(): node},
    Kind.CONSTANT: lambda node, place: {(): tree.ONE if node == tree.IDENTITY else node},
    Kind.SYMBOL: _symbol,
    Kind.ADD: lambda node, place: _added(_terms(child, place) for child in node.children),
    Kind.MULTIPLY: lambda node, place: reduce(_times, (_terms(child, place) for child in node.children)),
    Kind.DIVIDE: _quotient,
    Kind.CALL: _call,
    Kind.ORDER: _refused,
    **dict.fromkeys((Kind.NEGATE, Kind.PLUS_MINUS), _signed),
    **dict.fromkeys((Kind.POWER, Kind.FUNCTION), _function),
    **dict.fromkeys((Kind.DOT, Kind.CROSS, Kind.KRONECKER), _bilinear),
    **dict.fromkeys((Kind.DERIVATIVE, Kind.DIFFERENTIAL, Kind.NABLA, Kind.TENSOR), _operator),
    **dict.fromkeys(tree.BINDERS, _binder),
}
