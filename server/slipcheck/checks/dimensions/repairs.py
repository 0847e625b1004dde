"""The small edits that make a relation's dimensions match: another power, a root, a factor less, a constant more."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from slipcheck.checks.dimensions.audit import Audit, Chosen, mismatch_in
from slipcheck.checks.dimensions.constraints import constraints_of
from slipcheck.checks.dimensions.inference import MismatchError
from slipcheck.checks.dimensions.reading import plain_sides, plain_step
from slipcheck.checks.dimensions.relations import Relation
from slipcheck.document.step import Sides
from slipcheck.expr import tree
from slipcheck.expr.dimension import Dimension, is_product_of
from slipcheck.expr.exact import exact_value
from slipcheck.expr.tree import Kind, Node
from slipcheck.findings import Label, Span
from slipcheck.parse.links import read_formula

RAISED = frozenset({Kind.SYMBOL, Kind.CALL, Kind.DERIVATIVE, Kind.POWER})
OPEN = frozenset(
    {
        Kind.ADD,
        Kind.NEGATE,
        Kind.PLUS_MINUS,
        Kind.MULTIPLY,
        Kind.DIVIDE,
        Kind.DOT,
        Kind.CROSS,
        Kind.FUNCTION,
        Kind.CASES,
        Kind.MATRIX,
        Kind.COMMUTATOR,
    }
)
BODIES = frozenset({Kind.POWER, Kind.DERIVATIVE, Kind.INTEGRAL, Kind.SUM, Kind.NABLA, Kind.DIFFERENTIAL})
EXPONENT = re.compile(r"\s{0,80}+\^\s*+(?:\{(?:[^{}]|\{[^{}]*\})*\}|\d)")
ROOTS = tuple(map(Fraction, ("1/2", "1/3", "1/4", "2/3", "3/4", "3/2")))
MOST_TRIALS = 60


class Repair(NamedTuple):
    node: Node  # as it stands
    base: Node
    old: Fraction
    new: Fraction  # 0 drops it
    sides: Sides
    subject: Node  # the left side as it stands
    recurs: bool = False  # it makes the relation demand the same as another one
    is_partial: bool = False  # it mends the sum at fault, but the relation fails elsewhere too

    @property
    def is_slip_of_a_power(self) -> bool:
        """Whether the factor stays where it is, and only an exponent or a root was mistyped."""
        return self.old * self.new > 0 and self.node.kind != Kind.ADD and abs(self.new - self.old) <= 1

    @property
    def rank(self) -> int:
        """The likeliest first: a form that recurs, an exponent, a root, a power of the subject, any other edit."""
        if not self.is_slip_of_a_power:
            return 4
        if self.recurs:
            return 0
        return 3 if self.node is self.subject else 1 + (self.node.kind in (Kind.MULTIPLY, Kind.DIVIDE))


def find_repairs(
    audit: Audit, relation: Relation, chosen: Chosen, sides: Sides, mismatch: MismatchError
) -> list[Repair]:
    """The likeliest first."""
    found = [
        own._replace(recurs=own.is_slip_of_a_power and _recurs(audit, relation, own.sides))
        for own in _repairs(audit, relation, chosen, sides, mismatch)
    ]
    is_inner = len(mismatch.among) > 1 and not any(mismatch.node is own for own in _terms(sides))
    if is_inner and not found:
        alone = _repairs(audit, relation, chosen, (tree.ZERO, Node(Kind.ADD, "", tuple(mismatch.among))), mismatch)
        found = [own._replace(is_partial=True) for own in alone if own.is_slip_of_a_power]
    return sorted(found, key=lambda own: (own.rank, abs(own.new - own.old)))


def _terms(sides: Sides) -> list[Node]:
    return [term for side in sides for term in tree.terms_of(side)]


def _recurs(audit: Audit, relation: Relation, sides: Sides) -> bool:
    demands = (audit.demands.get(own.shape, ()) for own in constraints_of(relation, sides) if len(own.powers) > 1)
    return any(alike and all(own.relation is not relation for own in alike) for alike in demands)


def _repairs(
    audit: Audit, relation: Relation, chosen: Chosen, sides: Sides, mismatch: MismatchError
) -> Iterator[Repair]:
    inference, trials = audit.inference(relation, chosen), 0
    if not all(name in chosen for name in relation.names):
        # The terms before the one at fault may settle a symbol that has no meaning.
        mismatch_in(inference, sides)
    for node, base, old in _sites([own for own in (mismatch.node, mismatch.reference) if own and own.free]):
        try:
            dimension = inference.solver.resolve(inference.of(base))
        except MismatchError:
            continue
        if not _is_along(dimension, mismatch.residual, inference.unity):
            continue
        # To drop all that a term has is no small edit.
        is_term = any(
            own.free == node.free and node in tree.walk(own) for own in (mismatch.node, mismatch.reference) if own
        )
        for new in (own for own in _powers(node, old) if own or not is_term):
            trials += 1
            edited = tuple(_replaced(side, node, _raised(base, new)) for side in sides)
            if trials <= MOST_TRIALS and audit.mismatch(relation, chosen, edited) is None:
                yield Repair(node, base, old, new, edited, sides[-2])
                break


def _is_along(dimension: Dimension, residual: Dimension, unity: tuple[Dimension, ...]) -> bool:
    if not dimension.powers or dimension.unknowns or (not unity and dimension.powers.keys() != residual.powers.keys()):
        return False
    return is_product_of(residual, (*unity, dimension))


def _sites(nodes: list[Node], is_term: bool = True) -> Iterator[tuple[Node, Node, Fraction]]:
    """Each factor with its base and its exponent."""
    for node in nodes:
        power = exact_value(node.children[1]) if node.kind == Kind.POWER else None
        if power:
            yield node, node.children[0], power
        elif node.kind == Kind.FUNCTION and node.text == "sqrt":
            yield node, node.children[0], Fraction(1, 2)
        elif node.kind in RAISED or node.kind == Kind.ADD or (is_term and node.kind in (Kind.MULTIPLY, Kind.DIVIDE)):
            yield node, node, Fraction(1)
        inner = node.children if node.kind in OPEN else node.children[:1] if node.kind in BODIES else ()
        is_plain = node.kind != Kind.FUNCTION and inner[:1] and inner[0].kind == Kind.SYMBOL and node.kind in BODIES
        yield from () if is_plain else _sites([own for own in inner if own.free], node.kind == Kind.NEGATE and is_term)


def _powers(node: Node, old: Fraction) -> list[Fraction]:
    if node.kind in (Kind.MULTIPLY, Kind.DIVIDE):
        return [*ROOTS[:2], Fraction(-1)]
    if node.kind == Kind.FUNCTION:
        return [Fraction(1), Fraction(-1, 2), *ROOTS[1:]]
    if node.kind == Kind.ADD:
        return [Fraction(2), Fraction(1, 2)]
    halves = [old + Fraction(1, 2), old - Fraction(1, 2)] if old.denominator == 2 or old == 1 else []
    roots = [own for own in ROOTS if own != abs(old)] if old.denominator > 1 else []
    signed = (own if old > 0 else -own for own in roots)
    return list(dict.fromkeys([old + 1, old - 1, -old, *halves, *signed, old + 2, old - 2]))


def _raised(base: Node, power: Fraction) -> Node:
    """A side that is a bare number would not be checked, so a factor that is dropped keeps the power 0."""
    return Node(Kind.POWER, "", (base, tree.number(power))) if power != 1 else base


def _replaced(root: Node, old: Node, new: Node) -> Node:
    if root is old:
        return new
    return root if root.kind == Kind.SYMBOL else root.rebuilt(_replaced(child, old, new) for child in root.children)


def spelled(repair: Repair, relation: Relation) -> str:
    """The factor after the repair, in the author's notation. Nothing if that is not in the formula as typed."""
    node, text = repair.node, relation.step.formula.text[repair.node.start : repair.node.end]
    exponent = "" if repair.new == 1 else f"^{repair.new}" if repair.new in range(10) else f"^{{{repair.new}}}"
    if node.kind == Kind.POWER and (marks := list(EXPONENT.finditer(text))):
        return text[: marks[-1].start()] + exponent + text[marks[-1].end() :]
    if repair.new == Fraction(1, 2) and text:
        return rf"\sqrt{{{text}}}"
    text = f"({text})" if node.kind == Kind.SYMBOL and "^" in text else text
    return text + exponent if text and node.kind in (Kind.SYMBOL, Kind.CALL, Kind.ADD) else ""


def edit_for(repair: Repair, relation: Relation) -> Label | None:
    """Only if the edited formula reads back as the repaired one, which a macro may prevent."""
    node, step, text = repair.node, relation.step, spelled(repair, relation)
    if not text or repair.new <= 0 or step.continued or repair.is_partial:
        return None
    edited = step.formula._replace(text=step.formula.text[: node.start] + text + step.formula.text[node.end :])
    links, old = read_formula(edited).links, read_formula(step.formula).links
    at = next((at for at, own in enumerate(old) if own.start == step.link.start), len(links))
    if len(links) != len(old) or at >= len(links):
        return None
    again = plain_step(replace(step, link=links[at], formula=edited), relation.statements)
    sides = plain_sides(again)
    is_same = sides is not None and list(map(_without_roots, sides)) == list(map(_without_roots, repair.sides[-2:]))
    return Label(Span(node.start, node.end), text) if is_same else None


def _without_roots(root: Node) -> Node:
    half = tree.number(Fraction(1, 2))
    return tree.rewrite(
        root, lambda own: tree.power(own.children[0], half) if own.text == "sqrt" and own.children else own
    )
