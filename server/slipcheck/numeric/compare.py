"""Comparing two sides at seeded points. Balls that don't overlap are a counterexample; agreement is evidence."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

from slipcheck import limits
from slipcheck.expr import tree
from slipcheck.expr.errors import Cause, InfiniteError, Obstacle, UndecidedError, UndefinedError, obstacle_of
from slipcheck.expr.exact import exact_value
from slipcheck.expr.functions import FUNCTIONS
from slipcheck.expr.tree import Kind, Node
from slipcheck.numeric import matrices
from slipcheck.numeric.algebra import as_operators, is_true
from slipcheck.numeric.backends import BALLS, floats, precision
from slipcheck.numeric.binders import infinite_sign, literal_sizes, new_point
from slipcheck.numeric.evaluate import Budget, Point
from slipcheck.numeric.matrices import Matrix, Value
from slipcheck.numeric.orders import within_order
from slipcheck.numeric.problem import Problem
from slipcheck.numeric.sampling import SIGN, Sample
from slipcheck.numeric.solving import solutions

BITS, CONFIRMING_BITS = 192, 1088
# A ball must be this many binary digits smaller than the smallest term; less if its radius is only an estimate.
MARGIN, ESTIMATED_MARGIN = 64, 30
STYLES = ("unit", "fraction", "wide", "large", "unit", "equal")
COSTLY = frozenset({Kind.INTEGRAL, Kind.LIMIT, Kind.ORDER})
KINKED = (Kind.CASES, Kind.FUNCTION, Kind.POWER)
RANGED = frozenset({Kind.SUM, Kind.PRODUCT})
TALLEST = 100.0
POINTS, COSTLY_POINTS, DIVISIBILITY_POINTS, ATTEMPTS = 5, 3, 400, 48


class Agreement(StrEnum):
    AGREE = "agree"
    DIFFER = "differ"  # at every point tried
    MIXED = "mixed"


@dataclass(frozen=True)
class Observation:
    """Both sides at one point."""

    agrees: bool
    point: Point
    left: Value = None
    right: Value = None
    real: tuple[bool, bool] = (True, True)


@dataclass(frozen=True)
class Comparison:
    agreement: Agreement
    witness: Observation  # a point of disagreement, if there is one
    skipped: bool = False  # some points were left out because a side has no real value there


def compare(problem: Problem, budget: Budget, thorough: bool = False) -> Comparison:
    """Stop at the first disagreement; with `thorough`, only once some point has agreed too. Raises UndecidedError.

    The sides come in pairs. More than one pair is a disjunction: at each point some pair must agree.
    """
    seen: list[Observation] = []
    unreal: list[Observation] = []
    verdicts: set[bool] = set()
    reason, failures = Obstacle("no point satisfies the stated facts", Cause.NO_POINT), 0
    needed, costly = points_needed(problem), is_costly(problem)
    for index, sample in enumerate(_samples(problem, needed, seen)):
        is_last = len(seen) == needed - 1 and not costly and False not in verdicts
        try:
            found = observe(problem, sample, budget, CONFIRMING_BITS if is_last else BITS)
        except UndefinedError as error:
            reason, failures = reason if reason.diverges else obstacle_of(error), failures + 1
            if failures >= _patience(problem, costly) and not seen:
                break
            continue
        if problem.unknown and not found and not seen and index >= 8:
            break
        for observation in found:
            # Where the text states the domain, a side that is not real on part of it is a disagreement.
            counts = all(observation.real) or (any(observation.real) and _has_stated_domain(problem))
            (seen if counts or needed == 1 else unreal).append(observation)
        verdicts = {observation.agrees for observation in seen}
        if False in verdicts and (True in verdicts or not thorough):
            break
        if index >= 16 and not seen and len(unreal) > 12:
            break
    enough = seen if seen else unreal
    differing = [observation for observation in enough if not observation.agrees]
    if not differing and len(enough) < min(needed, 3):
        raise UndecidedError(reason)
    if not differing and failures and _has_stated_domain(problem) and reason.diverges:
        raise UndecidedError(Obstacle(f"{reason} on part of the stated domain", reason.cause))
    agreement = (
        Agreement.AGREE if not differing else Agreement.DIFFER if len(differing) == len(enough) else Agreement.MIXED
    )
    return Comparison(agreement, (differing or enough)[0], bool(failures or (seen and unreal)))


def _patience(problem: Problem, costly: bool) -> int:
    """How many points may have no value. An endless sum or integral of a random function rarely has one."""
    if costly:
        return 3 if any(Kind.CALL in side.kinds for side in problem.sides) else 6
    return 6 if problem.unknown else 18


def _samples(problem: Problem, needed: int, seen: list[Observation]) -> Iterator[Sample]:
    """General ones until enough are `seen`. Most comparisons end there, before the special ones are planned."""
    for seed in range(ATTEMPTS if needed > 1 else 1):
        if len(seen) >= needed:
            break
        yield Sample(seed, STYLES[seed % len(STYLES)])
    yield from special_samples(problem)


def is_costly(problem: Problem) -> bool:
    infinite = any(tree.contains(tree.INFINITY, side) for side in problem.sides if side.kinds & RANGED)
    hard = problem.unknown is not None and problem.unknown.difficulty > 2
    return infinite or hard or any(not side.kinds.isdisjoint(COSTLY) for side in problem.sides)


def free_names(problem: Problem) -> frozenset[str]:
    solved = problem.unknown.residual.free if problem.unknown else frozenset()
    return solved.union(*(side.free for side in problem.sides))


def _sampled_names(problem: Problem) -> frozenset[str]:
    names = free_names(problem)
    return names - problem.unknown.atom.free if problem.unknown and problem.unknown.alone else names


def points_needed(problem: Problem) -> int:
    """How many general points must agree."""
    return 1 if _sampled_names(problem) <= {SIGN} else COSTLY_POINTS if is_costly(problem) else POINTS


def special_samples(problem: Problem) -> list[Sample]:
    """The others that must, which lie on both sides of every kink."""
    if (names := _sampled_names(problem)) <= {SIGN}:
        return [Sample(1, "unit")] * len(names)
    domains = [problem.model.domain(name) for name in names]
    costly = is_costly(problem)
    extra = [Sample(100 + seed, "wide") for seed in range(2 * any(domain.signed for domain in domains))]
    if any(domain.low is not None and domain.high is not None for domain in domains):
        extra += [Sample(120, "edge", share) for share in (0.03, 0.97)]
    whole = sum(domain.integer for domain in domains)
    extra += [
        Sample(110 + seed, style) for seed, style in enumerate(("equal", "unit", "fraction", "wide") * bool(whole))
    ]
    if not costly and any(part.text in ("gcd", "lcm") for part in tree.find(Kind.FUNCTION, *problem.sides)):
        # A common divisor may turn up at one number in many.
        extra += [Sample(400 + seed, "run", seed) for seed in range(DIVISIBILITY_POINTS)]
    if any(_is_kinked(part) for kind in KINKED for part in tree.find(kind, *problem.sides)):
        styles = ("wide", "large") if costly else ("wide", "large", "extreme", "fraction") * 4
        extra += [Sample(200 + seed, style) for seed, style in enumerate(styles)]
        sizes = sorted({size for side in problem.sides for size in literal_sizes(side)})
        complexes = {name for name, domain in zip(names, domains, strict=True) if domain.complex}
        if complexes and not (costly and _would_oscillate(problem, complexes)):
            # A divisor of the variable moves a branch cut further out.
            heights = (1.0, min(max((1.0, *sizes)), TALLEST))
            extra += [Sample(250 + seed, "tall", height) for seed, height in enumerate(heights)]
        centres = [] if costly else sizes[-6:]
        extra += [Sample(300 + seed, "near", centre) for centre in centres for seed in range(4)]
    return extra


def _would_oscillate(problem: Problem, names: set[str]) -> bool:
    """Whether an integral, a limit or an endless sum has one of these in a function or an exponent."""
    bound = [own for own in tree.walk(*problem.sides) if own.binds]
    parts = (own for own in tree.walk(*bound) if own.kind in (Kind.FUNCTION, Kind.POWER, Kind.CALL))
    return not bound or any(not names.isdisjoint(own.free) for own in parts)


def _is_kinked(node: Node) -> bool:
    if node.kind == Kind.POWER:
        base, exponent = node.children
        if not base.free or base.kind == Kind.SYMBOL:
            return False
        return (exact := exact_value(exponent)) is None or exact.denominator > 1
    if node.kind == Kind.FUNCTION and node.text in ("sqrt", "ln") and node.children[0].kind == Kind.SYMBOL:
        return False
    return node.kind == Kind.CASES or (node.kind == Kind.FUNCTION and FUNCTIONS[node.text].kinked and bool(node.free))


def _has_stated_domain(problem: Problem) -> bool:
    return any(is_stated(problem, name) for name in free_names(problem))


def is_stated(problem: Problem, name: str) -> bool:
    domain = problem.model.domain(name)
    return not domain.properties.isdisjoint(("real", "complex")) or domain.low is not None or domain.high is not None


def points_at(problem: Problem, sample: Sample, budget: Budget) -> list[Point]:
    """The points of this sample that satisfy the facts: one for each solution of the equation, if there is one."""
    first = new_point(BALLS, problem.model, sample, budget)
    points = [first]
    if problem.unknown:
        atom = problem.unknown.atom
        points = [replace(first, pinned={atom: value}, known={}) for value in solutions(first, problem.unknown)]
    return [point for point in points if all(is_true(point, condition) for condition in problem.conditions)]


def observe(problem: Problem, sample: Sample, budget: Budget, bits: int = BITS) -> list[Observation]:
    """Raise the precision until the balls are tight enough to tell. Raises UndefinedError."""
    if any(Kind.ORDER in side.kinds for side in problem.sides):
        return [Observation(*within_order(problem, point)) for point in points_at(problem, sample, budget)]
    while bits <= limits.PRECISION_BITS:
        with precision(BALLS, bits):
            found = [_observe_any(problem, point) for point in points_at(problem, sample, budget)]
        wanted = max((needs for _, needs in found), default=0)
        if not wanted:
            return [observation for observation, _ in found]
        budget.spend(bits * sum(side.size for side in problem.sides) // 64)
        bits = max(wanted, 3 * bits)
    raise UndefinedError("the sides agree to many digits, but the terms differ too much in size to be sure")


def _observe_any(problem: Problem, point: Point) -> tuple[Observation, int]:
    results = []
    for left, right in zip(problem.sides[::2], problem.sides[1::2], strict=True):
        results.append(_observe(point, left, right))
        if results[-1][0].agrees:
            return results[-1]
    return results[0]


def _side(point: Point, side: Node) -> tuple[Value, bool]:
    point.left_reals = False
    try:
        if tree.unsigned(side) == tree.INFINITY:
            raise InfiniteError(infinite_sign(side))
        return point.finite(side), not point.left_reals
    except InfiniteError as infinite:
        # Only a limit or sum that is the whole side is known to make the side infinite.
        if side.kind not in (Kind.LIMIT, Kind.SUM) and tree.unsigned(side) != tree.INFINITY:
            raise
        return infinite, True


def _observe(point: Point, left: Node, right: Node) -> tuple[Observation, int]:
    """An observation, and the precision that it needs if this one was too low."""
    (one, one_real), (other, other_real) = _side(point, left), _side(point, right)
    if isinstance(one, InfiniteError) or isinstance(other, InfiniteError):
        stated = tree.INFINITY in (tree.unsigned(left), tree.unsigned(right))
        if stated and isinstance(one, InfiniteError) and isinstance(other, InfiniteError) and one.sign == other.sign:
            return Observation(True, point), 0
        raise UndefinedError(Obstacle("a side is infinite, or does not converge", Cause.DIVERGENT))
    gaps = differences(point, one, other)
    observation = Observation(True, point, one, other, (one_real, other_real))
    if any(BALLS.magnitude(gap) > BALLS.radius(gap) + 10 * point.estimated for gap in gaps if not gap.is_zero()):
        return replace(observation, agrees=False), 0
    point.note(one)
    point.note(other)
    radius = max(map(BALLS.radius, gaps))
    if radius <= point.least - (ESTIMATED_MARGIN if point.estimated else MARGIN):
        relative = radius == -math.inf or point.estimated or BALLS.bits >= point.greatest - point.least + MARGIN
        if relative:
            return observation, 0
    if point.estimated:
        raise UndefinedError(Obstacle("the numeric estimate is not accurate enough", Cause.INACCURATE))
    return observation, int(min(2 * (point.greatest - point.least) + 2 * MARGIN, 1e9))


def differences(point: Point, one: Value, other: Value) -> tuple[Value, ...]:
    """The left side minus the right, entry by entry. A plain zero fits any shape."""
    if type(one) is not Matrix and type(other) is not Matrix:
        return (one - other,)
    if point.model.scalars_are_operators:
        one, other = as_operators(point.backend, [one, other])
    if type(one) is Matrix and type(other) is Matrix and one.is_vector and one.rows == other.columns != 1:
        raise UndecidedError("one side is a row and the other a column")
    if type(one) is not Matrix and type(other) is Matrix and point.backend.magnitude(one) == -math.inf:
        one = other.map(lambda _: one)
    try:
        return matrices.entries(one - other)
    except matrices.ShapeError:
        text = f"one side is {matrices.describe(one)} and the other {matrices.describe(other)}"
        raise matrices.ShapeError(text, Cause.UNLIKE_SHAPES, one, other) from None


def confirm(problem: Problem, witness: Observation, budget: Budget) -> bool:
    """Whether mpmath finds the same difference at the same point."""
    backend, first = floats(), witness.point
    with precision(backend, 2 * BITS):
        point = new_point(backend, problem.model, first.sample, budget)
        point.pinned = {atom: matrices.entrywise(value, _as_float) for atom, value in first.pinned.items()}
        try:
            if any(Kind.ORDER in side.kinds for side in problem.sides):
                return not within_order(problem, point)[0]
            ours = differences(point, point.finite(problem.sides[0]), point.finite(problem.sides[1]))
        except (UndefinedError, UndecidedError):
            return False
        with precision(BALLS, 2 * BITS):
            theirs = [_as_float(gap) for gap in differences(first, witness.left, witness.right)]
        size = max(map(backend.magnitude, theirs))
        return all(backend.magnitude(a - b) < size - 6 for a, b in zip(ours, theirs, strict=True))


def _as_float(ball: Value) -> Value:
    backend = floats()
    real, imaginary = (part.mid().man_exp() for part in (ball.real, ball.imag))
    value = backend.number(int(real[0])) * backend.number(2) ** int(real[1])
    return (
        value + backend.number(1j) * int(imaginary[0]) * backend.number(2) ** int(imaginary[1])
        if imaginary[0]
        else value
    )
