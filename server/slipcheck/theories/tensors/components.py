"""Index notation as explicit sums over components, in an orthonormal frame. Each component is a random number."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations, product

from slipcheck.expr import tree
from slipcheck.expr.errors import Cause, Obstacle, UndecidedError
from slipcheck.expr.facts import Fact, Facts
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import ONE, ZERO, Kind, Node
from slipcheck.lower.derivatives import Variation, derivative
from slipcheck.read.sums import HIDDEN_COUNT
from slipcheck.theories.tensors.contraction import (
    all_indices,
    dummies,
    find_faults,
    free_indices,
    hides_indices,
    is_greek,
    is_nonlinear,
)
from slipcheck.theories.tensors.indices import DELTA, EPSILONS, INTERNAL, NABLA, PARTIAL, SPACETIME
from slipcheck.theories.tensors.reading import DERIVATIVES, POSITION, Index, body_of, indices_of
from slipcheck.theories.tensors.vector_indices import as_index_notation

MOST_TERMS = 40_000
TOO_MANY = Obstacle("there are too many components to write out", Cause.TOO_MANY_COMPONENTS)
AXES = {"x": 1, "y": 2, "z": 3}
# Under a derivative every other symbol is a field. In a continuum, `c` and `q` are fields too.
CONSTANTS = frozenset({"m", r"\hbar", r"\mu_{0}", r"\epsilon_{0}", r"\varepsilon_{0}"})
SPACETIME_CONSTANTS = CONSTANTS | {"c", "e", "q", "G"}
UNMODELLED = frozenset(
    {Kind.INTEGRAL, Kind.LIMIT, Kind.AT, Kind.PRODUCT, Kind.ORDER, Kind.MATRIX, Kind.CASES, Kind.KET}
)
PLAIN_DERIVATIVES = (Kind.DERIVATIVE, Kind.DIFFERENTIAL)
DIRECTION = tree.symbol("direction#")
Values = Mapping[str, int]


@dataclass(frozen=True)
class Frame:
    """The conventions under which components are written out."""

    greek: int = 4  # how many values a Greek index takes
    latin: int = 3
    time_sign: int = 1  # the metric's first entry; the others have the opposite sign
    orientation: int = 1  # the first entry of epsilon with lower indices
    summed: bool = True
    is_curved: bool = False  # the text speaks of a curved space
    symmetries: frozenset[tuple[str, int]] = frozenset()  # each base, with 1 if symmetric and -1 if antisymmetric
    definitions: tuple[Fact, ...] = ()
    constants: frozenset[str] = frozenset()  # besides the usual ones


@dataclass
class Writer:
    frame: Frame
    spacetime: bool  # some index takes the value 0
    metric: str  # the base that raises and lowers, if any
    related: bool  # an upper component is the lower one times a sign
    work: int = 0
    used: dict[Fact, None] = field(default_factory=dict)
    held: set[str] = field(default_factory=set)  # what a derivative took as constant

    def values(self, name: str) -> range:
        if is_greek(name):
            return range(self.frame.greek) if self.spacetime else range(1, self.frame.greek + 1)
        return range(1, self.frame.latin + 1)

    def sign(self, index: Index, value: int) -> int:
        """The metric's diagonal entry for one value of an index."""
        if not self.spacetime or index.letter in INTERNAL:
            return 1
        return self.frame.time_sign * (1 if value == 0 else -1)


def refuse_tensors(nodes: list[Node], facts: Facts) -> list[Node]:
    """Components are compared by `check.py`, which writes them out before lowering."""
    if any(Kind.TENSOR in node.kinds for node in nodes):
        raise UndecidedError("index notation is not evaluated in this place")
    return nodes


def prepare(sides: tuple[Node, ...], frame: Frame) -> tuple[tuple[Node, ...], Writer]:
    """The sides in plain index notation, and how their metric is modelled. Raises UndecidedError."""
    bodies = [fact.right for fact in frame.definitions]
    if hides_indices(*sides) or any(not side.kinds.isdisjoint(UNMODELLED) for side in sides):
        raise UndecidedError("these indices stand in notation that is not modelled")
    if frame.summed and is_nonlinear(*sides):
        raise UndecidedError("cannot tell whether an index in a power or a function is summed")
    raised = any(index.mark == "^" for index in all_indices(*sides, *bodies))
    is_relativistic = any(index.letter in SPACETIME for index in all_indices(*sides))
    cartesian = not (raised or frame.is_curved or is_relativistic)
    plain = tuple(as_index_notation(side, cartesian) for side in sides)
    bodies = [as_index_notation(body, cartesian) for body in bodies]
    definitions = tuple(replace(fact, right=body) for fact, body in zip(frame.definitions, bodies, strict=True))
    faults = find_faults(plain)
    if frame.summed and any(fault.kind in ("name", "excess") for fault in faults):
        raise UndecidedError("the indices do not balance")
    tensors, indices = tree.find(Kind.TENSOR, *plain, *bodies), all_indices(*plain, *bodies)
    bases = {node.text for node in tensors}
    greek = any(is_greek(index.name) for index in indices)
    spacetime = greek and (raised or r"\eta" in bases or Index("_", "{0}") in indices or frame.greek == 4)
    curved = bool(bases & {"g", NABLA, r"\Gamma"})
    # Any frame will do for a tensor equation, but not for one that singles out components or a background.
    covariant = not faults and not any(index.is_fixed for index in indices) and not _has_background(tensors)
    covariant &= len({is_greek(index.name) for index in indices if index.letter not in INTERNAL}) <= 1
    related = not curved or (covariant and not _differentiates_metric((*plain, *bodies)))
    # The variation of an upper component is not the raised variation of the lower one.
    related &= not (curved and any(base.startswith((DELTA + " ", r"\Delta ")) for base in bases))
    if not spacetime and raised and any(fault.kind == "position" for fault in faults):
        related = False
    metric = "g" if curved and related else r"\eta" if spacetime else ""
    return plain, Writer(replace(frame, definitions=definitions), spacetime, metric, related)


def _has_background(tensors: list[Node]) -> bool:
    flat = (node.text == DELTA and len({index.mark for index in indices_of(node)}) == 1 for node in tensors)
    return any(flat) or any(node.text == r"\eta" for node in tensors)


def _differentiates_metric(nodes: tuple[Node, ...]) -> bool:
    """In curved space a partial derivative does not commute with raising an index."""
    slopes = (node for node in tree.walk(*nodes) if node.text == PARTIAL or node.kind in PLAIN_DERIVATIVES)
    inner = tree.find(Kind.TENSOR, *(child for node in slopes for child in node.children))
    patterns = {(node.text, tuple(index.mark for index in indices_of(node))) for node in inner}
    bases = {base for base, _ in patterns}
    return "g" in bases or len(patterns) > len(bases)


def components(sides: tuple[Node, ...], writer: Writer) -> Iterator[tuple[Values, tuple[Node, ...]]]:
    """The sides for each value of the free indices."""
    if writer.frame.summed:
        names = {index.name for side in sides for index in free_indices(side)}
    else:
        names = {index.name for index in all_indices(*sides) if not index.is_fixed}
    ordered = sorted(names)
    for chosen in product(*map(writer.values, ordered)):
        values = dict(zip(ordered, chosen, strict=True))
        yield values, tuple(_write(side, values, writer, frozenset()) for side in sides)


def _write(node: Node, values: Values, writer: Writer, counters: frozenset[str]) -> Node:
    """`counters` are the indices that an explicit sum runs over, so the convention does not sum them again."""
    if node.kinds.isdisjoint((Kind.TENSOR, Kind.DERIVATIVE, Kind.DIFFERENTIAL)):
        return node
    writer.work += 1
    if writer.work > MOST_TERMS:
        raise UndecidedError(TOO_MANY)
    summed = [name for name in dummies(node) if name not in counters] if writer.frame.summed else []
    if not summed:
        return _term(node, values, writer, counters)
    choices = product(*map(writer.values, summed))
    return tree.add(
        *(_term(node, {**values, **dict(zip(summed, own, strict=True))}, writer, counters) for own in choices)
    )


def _term(node: Node, values: Values, writer: Writer, counters: frozenset[str]) -> Node:
    if node.kind == Kind.TENSOR:
        return _tensor(node, values, writer, counters)
    if node.kind == Kind.SUM:
        return _explicit_sum(node, values, writer, counters)
    if node.kind == Kind.MULTIPLY:
        factors = []
        for child in node.children:
            factors.append(_write(child, values, writer, counters))
            if factors[-1] == ZERO:
                break
        return tree.multiply(*factors)
    if node.kind in PLAIN_DERIVATIVES:
        body = _write(node.children[0], values, writer, counters)
        if Kind.TENSOR not in node.kinds and not body.free.isdisjoint(own.text for own in node.children[1:]):
            raise UndecidedError("an explicit derivative beside indices is not modelled")
        for name in [variable.text for variable in node.children[1:]] or ["d"]:
            body = _differentiate(body, ("," if node.text == "partial" else ";") + name, writer)
        return body
    children = [_write(child, values, writer, counters) for child in node.children]
    if node.kind == Kind.ADD:
        return tree.add(*children)
    return tree.negate(children[0]) if node.kind == Kind.NEGATE else node.rebuilt(children)


def _explicit_sum(node: Node, values: Values, writer: Writer, counters: frozenset[str]) -> Node:
    body, variable, *ends = node.children
    span = writer.values(variable.text)
    whole = ends[1] == HIDDEN_COUNT or ends == [tree.number(span[0]), tree.number(span[-1])]
    # A sum to `n` may be taken over the frame's range, as long as `n` is not used otherwise.
    open_ended = ends[0] == ONE and ends[1].kind == Kind.SYMBOL and ends[1].text not in body.free
    if not (whole or open_ended) or variable.text in body.free:
        raise UndecidedError("the sum does not run over the range of an index")
    inner = counters | {variable.text}
    return tree.add(*(_write(body, {**values, variable.text: value}, writer, inner) for value in span))


def _value(index: Index, values: Values) -> int:
    name = index.name.strip("{}")
    if not index.is_fixed and name in values:
        return values[name]
    if index.is_fixed and (name.isdigit() or name in AXES):
        return AXES.get(name) or int(name)
    raise UndecidedError(f"cannot tell which component `{name}` is")


def _tensor(node: Node, values: Values, writer: Writer, counters: frozenset[str]) -> Node:
    indices, body, base = indices_of(node), body_of(node), node.text
    at = [_value(index, values) for index in indices]
    raising = [writer.sign(index, value) for index, value in zip(indices, at, strict=True) if index.mark == "^"]
    sign = (-1) ** raising.count(-1)
    if base in DERIVATIVES or body is not None or PARTIAL in base:
        if body is None or base not in DERIVATIVES:
            raise UndecidedError(f"`{latex(node)}` is not modelled")
        inner = _write(body, values, writer, counters)
        mark = "," if base == PARTIAL else ";"
        if raising and not writer.related:
            return _differentiate(inner, f";{mark}^{at[0]}", writer)
        return _signed(sign, _differentiate(inner, f"{mark}{at[0]}", writer))
    if base == DELTA and len(at) == 2:
        return tree.number(int(at[0] == at[1]))
    if base in EPSILONS and len(at) == len(writer.values(indices[0].name)):
        # Only with four indices does raising change the sign; with three, it is the same symbol up or down.
        scale = writer.frame.orientation * sign if len(at) == 4 else 1
        return tree.number(_parity(at) * scale)
    if base in (writer.metric, r"\eta") and len(at) == 2 and (base == "g" or writer.spacetime):
        return tree.number(int(at[0] == at[1]) * writer.sign(indices[0], at[0]) * sign)
    if defined := _defined(node, at, writer):
        return defined
    symmetry = dict(writer.frame.symmetries).get(base, int(base == "g"))
    marks = "" if writer.related else "".join(index.mark for index in indices)
    if symmetry and len(at) > 1 and len(set(marks)) < 2 and (len(at) == 2 or symmetry < 0):
        sign, at = sign * (_parity(at) if symmetry < 0 else 1), sorted(at)
        sign = sign if writer.related else sign * (-1) ** raising.count(-1)
    elif not writer.related:
        sign = 1
    return _signed(sign, tree.symbol(component_name(base, at) + marks.replace("_", "v")))


def component_name(base: str, at: list[int]) -> str:
    return f"{base.replace('_{', '.{')}#{''.join(map(str, at))}"


def _signed(sign: int, node: Node) -> Node:
    return node if sign > 0 else tree.negate(node) if sign else ZERO


def _parity(values: list[int]) -> int:
    inversions = sum(one > other for one, other in combinations(values, 2))
    return int((-1) ** inversions) if len(set(values)) == len(values) else 0


def _defined(node: Node, at: list[int], writer: Writer) -> Node | None:
    indices = indices_of(node)
    for fact in writer.frame.definitions:
        own = indices_of(fact.left)
        if fact.left.text != node.text or len(own) != len(indices):
            continue
        moved = [(new, value) for old, new, value in zip(own, indices, at, strict=True) if old.mark != new.mark]
        if (moved and not writer.related) or any(
            value not in writer.values(old.name) for old, value in zip(own, at, strict=True)
        ):
            raise UndecidedError(f"the definition of `{node.text}` does not cover `{latex(node)}`")
        writer.used[fact] = None
        body = _write(
            fact.right, {index.name: value for index, value in zip(own, at, strict=True)}, writer, frozenset()
        )
        return _signed((-1) ** [writer.sign(*pair) for pair in moved].count(-1), body)
    return None


def _differentiate(body: Node, direction: str, writer: Writer) -> Node:
    """Each derivative of a field is a new random number. Partial ones commute; others keep their order."""
    usual = SPACETIME_CONSTANTS if writer.spacetime else CONSTANTS
    held = {name for name in body.free if name in usual or name.partition("#")[0] in writer.frame.constants}
    writer.held |= {name.partition("#")[0] for name in held}
    fields = body.free - held
    called = {call.children[0].text for call in tree.find(Kind.CALL, body)}
    slope = derivative(body, Variation(DIRECTION.text, dict.fromkeys(fields - called, (DIRECTION.text,))))

    def change(part: Node) -> Node:
        if part.kind != Kind.CALL or part.children[1:] != (DIRECTION,):
            return part
        return _jet(part.children[0].text, direction, writer)

    return tree.rewrite(slope, change)


def _jet(name: str, direction: str, writer: Writer) -> Node:
    stem, _, taken = name.partition("@")
    steps = taken.split()
    if (
        not steps
        and direction[1:].isdigit()
        and direction[0] == ","
        and stem.startswith(POSITION + "#")
        and writer.related
    ):
        # The components are stored with their index below, and it is the upper ones that are coordinates.
        value = int(direction[1:])
        return tree.number(writer.sign(Index("_", "i"), value) * (stem == component_name(POSITION, [value])))
    if not steps and direction[1:] == stem:
        return ONE
    last = max((at + 1 for at, step in enumerate(steps) if step[0] != ","), default=0)
    steps = [*steps, direction] if direction[0] != "," else steps[:last] + sorted([*steps[last:], direction])
    return tree.symbol(f"{stem}{'#' * ('#' not in stem)}@{' '.join(steps)}")
