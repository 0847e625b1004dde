"""The operations that may lead from a recent definition to a claim. Each proposes the equations that it gives."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from slipcheck.document.step import Step
from slipcheck.expr import tree
from slipcheck.expr.facts import Fact
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter, is_bold
from slipcheck.lower.derivatives import Variation, derivative
from slipcheck.prose.cues import Cue
from slipcheck.read.letters import TIME

# An expression of only these can be differentiated as it stands.
EXPLICIT = frozenset(
    {
        Kind.NUMBER,
        Kind.CONSTANT,
        Kind.SYMBOL,
        Kind.ADD,
        Kind.NEGATE,
        Kind.MULTIPLY,
        Kind.DIVIDE,
        Kind.POWER,
        Kind.FUNCTION,
    }
)

NUMBERED = re.compile(r"[^_]+(?:_\{(?:[\d,+-]+|\\pm)\})?")


class Way(NamedTuple):
    name: str  # a key of the sentences
    sources: tuple[Fact, ...]
    premises: tuple[Fact, ...]
    cue: Cue | None = None  # the words that would name it; None if the notation does
    may_fail: bool = True  # False if a claim that does not follow is probably about something else
    total: Node | None = None  # if the premise has two roots, their sum
    root: str = ""  # the claim may give this unknown any of the values at which the premise's left side vanishes
    is_sealed: bool = False
    details: tuple[str, ...] = ()  # for its sentence

    @property
    def is_algebra(self) -> bool:
        return self.premises == self.sources


def _slope(body: Node, name: str) -> Node:
    return derivative(body, Variation(name))


def is_explicit(body: Node) -> bool:
    return body.kinds <= EXPLICIT and not any(map(is_bold, body.free))


def _stationary(step: Step, source: Fact) -> Iterator[Way]:
    """`w^* = ...` or `\\hat w = ...`, after a formula in `w`."""
    left, right = step.sides
    unknown = left.children[0] if left.kind == Kind.FUNCTION and left.text == "conjugate" else left
    if unknown.kind != Kind.SYMBOL or not right.free or not is_explicit(source.right):
        return
    named = [name for name in source.right.free if name in (unknown.text, core_letter(unknown.text))]
    for name in sorted(named, key=lambda name: name != unknown.text)[:1]:
        if right.free <= source.right.free - {name} and name in (slope := _slope(source.right, name)).free:
            premise = Fact("=", tree.substitute(slope, {name: unknown}), tree.ZERO)
            is_starred = unknown is not left or "*" in unknown.text or r"\star" in unknown.text
            yield Way("by-stationary", (source,), (premise,), None if is_starred else Cue.STATIONARY, root=unknown.text)


def _rate(name: str, order: int = 1) -> Node:
    return Node(Kind.DERIVATIVE, "total", (tree.symbol(name), *[TIME] * order))


def _with_velocities(body: Node) -> tuple[Node, list[str]]:
    """With a symbol `q~1` for each velocity, and the coordinates that have one."""
    rates = (own for own in tree.find(Kind.DERIVATIVE, body) if own == _rate(own.children[0].text))
    names = sorted({own.children[0].text for own in rates})
    for name in names:
        body = tree.replace(body, _rate(name), tree.symbol(f"{name}~1"))
    return body, names if is_explicit(body) else []


def _with_rates(body: Node, names: list[str]) -> Node:
    return tree.substitute(body, {f"{name}~{order}": _rate(name, order) for name in names for order in (1, 2)})


def _motion(step: Step, source: Fact) -> Iterator[Way]:
    lagrangian, names = _with_velocities(source.right)
    parts = set(tree.walk(*step.sides))
    if not step.sides[0].free | step.sides[1].free <= source.right.free:
        return
    premises = []
    for name in (name for name in names if _rate(name, 2) in parts):
        momentum = _slope(lagrangian, f"{name}~1")
        chain = [(own + "~1" * order, f"{own}~{order + 1}") for own in names for order in (0, 1)]
        change = [tree.multiply(_slope(momentum, moved), tree.symbol(rate)) for moved, rate in chain]
        force = _with_rates(_slope(lagrangian, name), names)
        premises.append(Fact("=", _with_rates(tree.add(*change, _slope(momentum, TIME.text)), names), force))
    # With two accelerations, the claim may be either equation, or need both.
    for chosen in dict.fromkeys([*((own,) for own in premises), tuple(premises)] if premises else ()):
        yield Way("by-motion", (source,), chosen, Cue.MOTION)


def _momentum(step: Step, source: Fact) -> Iterator[Way]:
    lagrangian, names = _with_velocities(source.right)
    for name in names:
        printed = rf"\frac{{\partial {source.name}}}{{\partial\dot{{{name}}}}}".replace(" ", "")
        conjugate = [step.sides[0]] * (step.sides[0].text == f"p_{{{name}}}" and core_letter(source.name) == "L")
        for part in (*tree.find(Kind.OPAQUE, *step.sides), *conjugate):
            if part in conjugate or part.text.replace(" ", "") == printed:
                premise = Fact("=", part, _with_rates(_slope(lagrangian, f"{name}~1"), names))
                yield Way("by-momentum", (source,), (premise,), Cue.MOTION if part in conjugate else None)


def _hamilton(step: Step, source: Fact) -> Iterator[Way]:
    (left, right), energy = step.sides, source.right
    name = left.children[0].text if left.kind == Kind.DERIVATIVE else ""
    if (
        left != _rate(name)
        or core_letter(source.name) != "H"
        or not is_explicit(energy)
        or not right.free <= energy.free
    ):
        return
    pairs = [("q", "p"), ("x", "p"), *((own, f"p_{{{own}}}") for own in sorted(energy.free | {name}))]
    for place, momentum in pairs:
        if name in (place, momentum) and momentum in energy.free and (name == place or place in energy.free):
            rate = _slope(energy, momentum) if name == place else tree.negate(_slope(energy, place))
            yield Way("by-hamilton", (source,), (Fact("=", left, rate),), Cue.MOTION)


def _eigenvalue(step: Step, source: Fact) -> Iterator[Way]:
    (left, right), matrix = step.sides, source.right
    is_square = matrix.kind == Kind.MATRIX and len(matrix.children) == int(matrix.text) ** 2 > 1
    if left.kind != Kind.SYMBOL or not is_square or not right.free <= matrix.free or Kind.MATRIX in right.kinds:
        return
    # A name such as `\lambda_{max}` says more than that it is one of them.
    is_numbered = bool(NUMBERED.fullmatch(left.text))
    if is_numbered and (core_letter(left.text) == r"\lambda" or (Cue.EIGENVALUE in step.cues and "_" in left.text)):
        shifted = tree.subtract(matrix, Node(Kind.MULTIPLY, "", (left, tree.IDENTITY)))
        premise = Fact("=", tree.function("det", shifted), tree.ZERO)
        trace = tree.add(*matrix.children[::3]) if matrix.text == "2" else None
        yield Way("by-eigenvalue", (source,), (premise,), Cue.EIGENVALUE, may_fail=False, total=trace, root=left.text)


OPERATIONS: tuple[Callable[[Step, Fact], Iterator[Way]], ...] = (
    _momentum,
    _motion,
    _hamilton,
    _stationary,
    _eigenvalue,
)
