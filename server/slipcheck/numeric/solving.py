"""Honouring equations: each is solved for one unknown, so that only points that satisfy it are sampled."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from flint import acb_poly

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError, UndefinedError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.tree import Kind, Node
from slipcheck.numeric import matrices
from slipcheck.numeric.backends import BALLS, Scalar
from slipcheck.numeric.evaluate import Point
from slipcheck.numeric.matrices import Matrix, Value
from slipcheck.numeric.quadrature import sign_changes
from slipcheck.numeric.sampling import SIGN, Model

LINEAR_KINDS = frozenset({Kind.ADD, Kind.NEGATE, Kind.ENTRY, Kind.MATRIX})
PRODUCT_KINDS = frozenset({Kind.MULTIPLY, Kind.DOT, Kind.CROSS, Kind.COMMUTATOR})
RATIONAL, TRANSCENDENTAL = 2, 3
HIGHEST_DEGREE = 8
# Roots of a transcendental equation are sought between these points. One with parameters is solved again at each
# sample, so its grid is coarser.
FINE_GRID = sorted([0.0, *(sign * 10 ** (step / 8) * 1.0123 for sign in (-1, 1) for step in range(-32, 41))])
COARSE_GRID = sorted(sign * 10 ** (step / 2) * 1.0123 for sign in (-1, 1) for step in range(-4, 5))


@dataclass(frozen=True)
class Unknown:
    atom: Node
    residual: Node
    difficulty: int  # 1 if linear, else RATIONAL or TRANSCENDENTAL
    alone: bool  # the equation has no other symbol, so all its real roots count


def eliminate(targets: list[Node], residuals: list[Node], model: Model) -> tuple[list[Node], Unknown | None]:
    """Substitute away the unknowns in which equations are linear. One other equation may remain."""
    if not residuals:
        return targets, None
    wanted = {name for target in targets for name in target.free}
    pending, hard = list(residuals), None
    while pending:
        options = [
            (level, atom.free <= wanted, -_order(atom), at, position, atom)
            for at, residual in enumerate(pending)
            for position, (atom, level) in enumerate(_unknowns(residual, model))
        ]
        if not options:
            raise UndecidedError("an equation has no unknown to solve for")
        level, *_, at, _, atom = min(options, key=lambda option: option[:5])
        residual = pending.pop(at)
        if level > 1 or _has_arrays(residual, model) or (not pending and len(residual.free - {SIGN}) == 1):
            if pending or (level == TRANSCENDENTAL and not residual.kinds.isdisjoint(tree.BINDERS)):
                raise UndecidedError("these equations cannot be solved together")
            hard = Unknown(atom, residual, level, len(residual.free - {SIGN}) == 1)
            break
        rest, whole = (tree.replace(residual, atom, value) for value in (tree.ZERO, tree.ONE))
        # An equation that forces a symbol to be zero is more often a slip than a fact, so such points have no value.
        solution = tree.divide(rest, tree.subtract(rest, whole))
        if len(residuals) == 1 and rest.free and (_repeats(residual, atom) or tree.ZERO not in targets):
            solution = tree.divide(tree.multiply(solution, rest), rest)
        targets, pending = ([tree.replace(node, atom, solution) for node in nodes] for nodes in (targets, pending))
    return targets, hard


def _is_factor(node: Node, atom: Node) -> bool:
    """A factor of every term cancels; to solve for it would only give zero."""
    if node.kind in (Kind.ADD, Kind.MULTIPLY):
        return (all if node.kind == Kind.ADD else any)(
            atom.free <= child.free and _is_factor(child, atom) for child in node.children if child != tree.ZERO
        )
    return node == atom or (node.kind in (Kind.NEGATE, Kind.DIVIDE, Kind.POWER) and _is_factor(node.children[0], atom))


def _is_alone(residual: Node, atom: Node) -> bool:
    return {tree.unsigned(side) for side in residual.children} == {atom, tree.ZERO}


def _repeats(residual: Node, atom: Node) -> bool:
    return all(tree.contains(atom, side) for side in residual.children) and len(residual.free) > 1


def _order(atom: Node) -> int:
    """The highest derivative is the natural unknown of a differential equation."""
    return sum(map(int, atom.text.split(","))) if atom.kind == Kind.CALL and atom.text else 0


def _has_arrays(node: Node, model: Model) -> bool:
    explicit = Kind.MATRIX in node.kinds or tree.contains(tree.IDENTITY, node)
    return explicit or any(model.domain(name).shape for name in node.free)


def _unknowns(residual: Node, model: Model) -> list[tuple[Node, int]]:
    """Those that can take any value, which an integer cannot, each with its difficulty. Arrays come before numbers."""
    found, arrays = [], []
    for atom, level in _atoms(residual):
        head = atom.children[0] if atom.kind == Kind.CALL else atom
        domain = model.domain(head.text)
        if not domain.integer and not (domain.shape and domain.properties - {"matrix", "vector"}):
            found.append((atom, level))
            if domain.shape if head.kind == Kind.SYMBOL else _has_arrays(head, model):
                arrays.append((atom, level))
    return [(atom, level) for atom, level in arrays or found if level]


@lru_cache(maxsize=1024)
def _atoms(residual: Node) -> list[tuple[Node, int]]:
    """The parts that are not also under a sum or an integral, each with its difficulty, or 0 if it would cancel."""
    binders = [part for part in tree.walk(residual) if part.binds] if residual.kinds & tree.BINDERS else []
    bound = {part.children[1].text for part in binders}
    inside = {name for part in binders for name in part.children[0].free}
    found, pending = dict[Node, None](), [residual]
    while pending:
        part = pending.pop()
        if part.kind in (Kind.SYMBOL, Kind.CALL, Kind.KET) or (part.kind == Kind.INTEGRAL and not part.binds):
            name = part.children[0].text if part.kind == Kind.CALL else part.text
            if name != SIGN and (part.kind == Kind.SYMBOL or name not in inside) and bound.isdisjoint(part.mentions):
                found[part] = None
        elif part.free:
            pending += reversed(part.children)

    def cancels(atom: Node) -> bool:
        return len(residual.free) > 1 and _is_factor(residual, atom) and not _is_alone(residual, atom)

    return [(atom, 0 if cancels(atom) else difficulty(residual, atom)) for atom in found]


def difficulty(node: Node, atom: Node) -> int:
    """0 if the expression is free of the atom, 1 if linear in it, else RATIONAL or TRANSCENDENTAL."""
    if node.size <= atom.size or node.kind == Kind.SYMBOL:
        return int(node.code == atom.code and node == atom)
    levels = [atom.free <= child.free and difficulty(child, atom) for child in node.children[node.kind == Kind.CALL :]]
    worst = max(levels, default=0)
    if not worst or node.kind in LINEAR_KINDS or (node.kind == Kind.FUNCTION and node.text in ("transpose", "trace")):
        return worst
    if node.kind in (Kind.SUM, Kind.INTEGRAL) and node.binds and levels[0] == 1 == sum(levels):
        return 1
    if node.kind in PRODUCT_KINDS:
        return worst if sum(map(bool, levels)) == 1 else max(worst, RATIONAL)
    if node.kind == Kind.DIVIDE:
        return max(worst, RATIONAL) if levels[1] else worst
    exponent = exact_value(node.children[1]) if node.kind == Kind.POWER else None
    if exponent is not None and exponent.denominator == 1 and abs(exponent) <= HIGHEST_DEGREE:
        return max(worst, RATIONAL)
    return TRANSCENDENTAL


def solutions(point: Point, unknown: Unknown) -> list[Value]:
    """The values of the unknown that satisfy its equation at this point."""
    trying = replace(point, pinned={}, watching=False)

    def residual(value: Value) -> Value:
        trying.pinned[unknown.atom], trying.known = value, {}
        return trying.finite(unknown.residual)

    if unknown.difficulty == 1:
        return [_linear(point, unknown, residual)]
    if _has_arrays(unknown.residual, point.model):
        raise UndecidedError("a nonlinear equation between arrays is not solved")
    if unknown.difficulty == RATIONAL:
        roots = _polynomial_roots(_as_fraction(point, unknown.residual, unknown.atom)[0])
    else:
        roots = sign_changes(
            point.backend, residual, list(map(BALLS.number, FINE_GRID if unknown.alone else COARSE_GRID))
        )
    valid = []
    for root in roots:
        try:
            residual(root)
            valid.append(root)
        except UndefinedError:
            continue
    real = [BALLS.number(root.real) for root in valid if BALLS.is_real(root)]
    if unknown.alone and (point.model.principal_roots or not real):
        return valid
    domain = point.model.domain(unknown.atom.text)
    # Zero satisfies any equation that has a common factor, and then says nothing about the others.
    real = [root for root in real if unknown.alone or BALLS.magnitude(root) > -BALLS.bits / 2]
    positive = [root for root in real if root.real > 0]
    every_sign = unknown.alone or domain.signed or domain.low is not None or domain.high is not None
    return real if every_sign else positive or [root for root in real if root.real < 0]


def _linear(point: Point, unknown: Unknown, residual: Callable[[Value], Value]) -> Value:
    """Find the linear map by applying it to each unit array."""
    backend, like = point.backend, point.finite(unknown.atom)
    point.known.clear()
    rows, columns = (like.rows, like.columns) if type(like) is Matrix else (1, 1)
    size = rows * columns

    def shaped(values: Sequence[Scalar]) -> Value:
        return matrices.build(rows, columns, lambda i, j: values[i * columns + j])

    units = [shaped([backend.number(int(index == at)) for index in range(size)]) for at in range(-1, size)]
    rest, *images = (matrices.entries(residual(unit)) for unit in units)
    if len(rest) != size or any(len(image) != size for image in images):
        raise UndecidedError("an equation between arrays does not determine its unknown")
    slopes = matrices.build(size, size, lambda i, j: images[j][i] - rest[i])
    solved = matrices.inverse(backend, slopes) * matrices.build(size, 1, lambda i, j: -rest[i])
    # A product of arrays can vanish though no factor does, so it must not force one to be zero.
    if not unknown.alone:
        if all(backend.magnitude(entry) == -math.inf for entry in matrices.entries(solved)):
            raise UndefinedError("the equation holds only for zero")
    return shaped(matrices.entries(solved))


@lru_cache(maxsize=1024)
def _is_free_of(node: Node, atom: Node) -> bool:
    return not difficulty(node, atom)


def _as_fraction(point: Point, node: Node, atom: Node) -> tuple[acb_poly, acb_poly]:
    one = acb_poly([1])
    if _is_free_of(node, atom):
        return acb_poly([point.scalar(node)]), one
    if node == atom:
        return acb_poly([0, 1]), one
    if node.kind == Kind.POWER:
        exponent = int(exact_value(node.children[1]) or 0)
        top, bottom = _as_fraction(point, node.children[0], atom)[:: 1 if exponent > 0 else -1]
        return top ** abs(exponent), bottom ** abs(exponent)
    (top, bottom), *others = (_as_fraction(point, child, atom) for child in node.children)
    for above, below in others:
        if node.kind == Kind.ADD:
            top, bottom = top * below + above * bottom, bottom * below
        else:
            top, bottom = (top * below, bottom * above) if node.kind == Kind.DIVIDE else (top * above, bottom * below)
    if top.degree() > 3 * HIGHEST_DEGREE:
        raise UndecidedError("an equation's degree is too high")
    return (-top if node.kind == Kind.NEGATE else top), bottom


def _polynomial_roots(polynomial: acb_poly) -> list[Scalar]:
    coefficients, roots = list(polynomial.coeffs()), []
    while coefficients and BALLS.magnitude(coefficients[-1]) == -math.inf:
        coefficients.pop()
    while len(coefficients) > 1 and BALLS.magnitude(coefficients[0]) == -math.inf:
        coefficients, roots = coefficients[1:], [BALLS.number(0)]
    if len(coefficients) == 3:
        c, b, a = coefficients
        root = (b * b - 4 * a * c).sqrt()
        return [*roots, (-b + root) / (2 * a), (-b - root) / (2 * a)]
    if len(coefficients) < 3:
        return [*roots, *(-coefficients[0] / slope for slope in coefficients[1:])]
    try:
        return [*roots, *acb_poly(coefficients).roots(tol=2.0 ** -min(BALLS.bits - 60, 900), maxprec=2 * BALLS.bits)]
    except ValueError as error:
        raise UndecidedError("an equation has roots that cannot be told apart") from error
