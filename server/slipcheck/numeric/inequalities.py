"""Looking for a point at which an inequality fails. Finding none proves nothing; `symbolic` holds the proofs."""

from dataclasses import dataclass, replace
from itertools import cycle, islice

from slipcheck.expr.errors import UndefinedError
from slipcheck.expr.vocabulary import INDEX_LETTERS
from slipcheck.numeric.backends import BALLS, precision
from slipcheck.numeric.binders import literal_sizes
from slipcheck.numeric.compare import BITS, Observation, free_names, is_costly, is_stated, points_at
from slipcheck.numeric.evaluate import Budget, Point
from slipcheck.numeric.problem import Problem
from slipcheck.numeric.sampling import SIGN, Sample

Signs = frozenset[int]
STYLES = ("unit", "wide", "fraction", "large")
POINTS, COSTLY_POINTS = 24, 3


@dataclass(frozen=True)
class Survey:
    points: int  # at which the conditions hold and both sides are real
    witness: Observation | None  # one at which the gap clearly has an unwanted sign
    signs: Signs  # of the gap, at all of those points; zero if the sides could not be told apart


def over_the_reals(problem: Problem, whole_letters: bool = False) -> Problem:
    """Symbols with no stated domain take either sign. With `whole_letters`, `n` and its like stay positive."""
    model = problem.model
    names = free_names(problem).union(*(condition.free for condition in problem.conditions)) - {SIGN}
    signed = {
        name: replace(model.domain(name), signed=True)
        for name in names - (INDEX_LETTERS if whole_letters else set())
        if not is_stated(problem, name)
    }
    return replace(problem, model=replace(model, domains={**model.domains, **signed}))


def survey(problem: Problem, wanted: Signs, budget: Budget) -> Survey:
    """Small numbers come first, so that a witness can be checked by hand. Raises UndecidedError."""
    signs, points = set[int](), 0
    with precision(BALLS, BITS):
        for sample in _samples(problem):
            try:
                found = [_observe(problem, point) for point in points_at(problem, sample, budget)]
            except UndefinedError:
                continue
            for sign, observation in found:
                signs.add(sign)
                points += 1
                if sign and sign not in wanted:
                    return Survey(points, observation, frozenset(signs))
            if points >= (COSTLY_POINTS if is_costly(problem) else POINTS):
                break
    return Survey(points, None, frozenset(signs))


def _samples(problem: Problem) -> list[Sample]:
    order = tuple(sorted(free_names(problem)))
    if not order and not problem.conditions:
        return [Sample(0, "unit")]
    small = [Sample(seed, "small", order=order) for seed in range(2 if is_costly(problem) else 16)]
    centres = sorted({size for node in (*problem.sides, *problem.conditions) for size in literal_sizes(node)})[-4:]
    near = [Sample(300 + seed, "near", centre) for seed in range(4) for centre in centres]
    general = [Sample(seed, style) for seed, style in enumerate(islice(cycle(STYLES), 8 if is_costly(problem) else 40))]
    return [*small, *general[:4], *near * (not is_costly(problem)), *general[4:]]


def _observe(problem: Problem, point: Point) -> tuple[int, Observation]:
    point.left_reals = False
    left, right = map(point.scalar, problem.sides[:2])
    if point.left_reals or not BALLS.is_real(left) or not BALLS.is_real(right):
        raise UndefinedError("only real numbers can be ordered")
    gap = left - right
    clear = BALLS.magnitude(gap) > BALLS.radius(gap) + 10
    return (1 if gap.real > 0 else -1) if clear else 0, Observation(False, point, left, right)
