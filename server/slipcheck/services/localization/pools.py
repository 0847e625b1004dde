"""One question about many steps: a span from one line to a later one, or a randomly weighted sum of residuals.

Both only say where to look. Neither verifies a step, and neither refutes one.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import cycle, islice
from typing import NamedTuple

from slipcheck import limits
from slipcheck.checks.trials import attempt
from slipcheck.document.account import Guard
from slipcheck.document.step import Sides
from slipcheck.expr.errors import UndecidedError, UndefinedError
from slipcheck.expr.facts import Facts
from slipcheck.expr.tree import Node
from slipcheck.limits import LimitError
from slipcheck.lower.lowering import lower
from slipcheck.numeric import compare
from slipcheck.numeric.backends import BALLS, Scalar, precision
from slipcheck.numeric.evaluate import Budget, Point
from slipcheck.numeric.matrices import Value
from slipcheck.numeric.problem import Problem
from slipcheck.numeric.sampling import Model, Sample, uniform
from slipcheck.read.readings import Reading

DEEP_WORK = limits.CLAIM_WORK * limits.DEEP_FACTOR


class Equation(NamedTuple):
    """Two sides that should agree wherever the facts hold. For a consequence, the facts impose the line before."""

    sides: Sides
    facts: Facts


@dataclass
class Term:
    """One step's part in the sums."""

    problem: Problem
    budget: Budget
    general: Iterator[Sample]
    needed: int  # how many general points are still to come
    extra: list[Sample]  # the points on both sides of each kink


class Line(NamedTuple):
    """One side at one point."""

    model: Model
    value: Value
    is_real: bool
    least: float  # the sizes of its terms, as binary logarithms
    greatest: float


Lines = dict[tuple[Node, Sample, int], Line]


def span_differs(first: Equation, last: Equation) -> bool | None:
    """Whether the line after the last step disagrees with the line before the first. None if numbers cannot tell."""
    sides = last.sides if first.facts.equations else (first.sides[0], last.sides[1])
    definitions = {fact.name: fact for fact in (*last.facts.definitions, *first.facts.definitions)}
    facts = replace(
        first.facts,
        definitions=tuple(definitions.values()),
        conditions=tuple(dict.fromkeys((*first.facts.conditions, *last.facts.conditions))),
        symbols=first.facts.symbols.merged(last.facts.symbols),
    )
    trial = attempt(Reading(sides), facts, Budget(DEEP_WORK))
    return None if trial.comparison is None else not trial.agrees


def sum_differs(equations: Mapping[int, Equation], guard: Guard) -> tuple[bool, tuple[int, ...]]:
    """Whether the weighted sum is not zero at some point, and the steps that had to be left out of it."""
    terms: dict[int, Term] = {}
    left_out: list[int] = []
    sums = 0
    while pending := [
        number
        for number in equations
        if number not in left_out and (number not in terms or terms[number].needed or terms[number].extra)
    ]:
        # As for a single step, one of the points is taken at a much higher precision.
        sums += 1
        bits = compare.CONFIRMING_BITS if sums == compare.POINTS else compare.BITS
        residuals: list[Scalar] = []
        lines: Lines = {}
        for number in pending:
            with guard(f"term {number}") as refusal:
                found = None if refusal else _advance(terms, number, equations[number], bits, lines)
            if found is None:
                left_out.append(number)
            residuals += found or ()
        with precision(BALLS, compare.BITS):
            weighted = (residual * (1 + uniform(f"weight {at}", sums)) for at, residual in enumerate(residuals))
            if not sum(weighted, BALLS.number(0)).contains(0):
                return True, tuple(left_out)
    return False, tuple(left_out)


_lowered = lru_cache(maxsize=1024)(lower)


def _advance(terms: dict[int, Term], number: int, equation: Equation, bits: int, lines: Lines) -> list[Scalar] | None:
    """A step's scaled residuals at its next point, or None if it cannot be evaluated at enough points."""
    try:
        if number not in terms:
            problem = _lowered(*equation)
            styles = islice(cycle(compare.STYLES), compare.ATTEMPTS // 2)
            general = (Sample(seed, style) for seed, style in enumerate(styles))
            terms[number] = Term(
                problem, Budget(DEEP_WORK), general, compare.points_needed(problem), compare.special_samples(problem)
            )
        term = terms[number]
        if not term.needed:
            return _residuals(term, term.extra.pop(), bits, lines)
        term.needed -= 1
        return next((found for sample in term.general if (found := _residuals(term, sample, bits, lines))), None)
    except (UndecidedError, LimitError, RecursionError):
        return None


def _residuals(term: Term, sample: Sample, bits: int, lines: Lines) -> list[Scalar]:
    """Each in units of its step's smallest term, and all about as tight, so that no step can hide another's gap."""
    problem = term.problem
    while bits <= limits.PRECISION_BITS:
        scaled: list[Scalar] = []
        spread = 0.0
        with precision(BALLS, bits):
            try:
                for point in compare.points_at(problem, sample, term.budget):
                    left, right = (_line(point, side, lines) for side in problem.sides)
                    least = min(left.least, right.least)
                    spread = max(spread, left.greatest - least, right.greatest - least)
                    if (left.is_real and right.is_real) or _counts_unreal(problem):
                        unit = BALLS.number(2) ** int(least)
                        scaled += [gap / unit for gap in compare.differences(point, left.value, right.value)]
            except UndefinedError:
                return []
        if bits >= spread + compare.MARGIN and all(BALLS.radius(gap) <= -compare.MARGIN for gap in scaled):
            return scaled
        term.budget.spend(bits * sum(side.size for side in problem.sides) // 64)
        bits = max(3 * bits, int(min(2 * (spread + compare.MARGIN), 1e9)))
    return []


def _counts_unreal(problem: Problem) -> bool:
    """A point where a side is not real is left out, unless it is the only one or the text puts it in the domain."""
    names = compare.free_names(problem)
    return not names or any(compare.is_stated(problem, name) for name in names)


def _line(point: Point, side: Node, lines: Lines) -> Line:
    """The line that ends one step starts the next, and is evaluated once if both steps have the same model."""
    key = side, point.sample, BALLS.bits
    if not point.pinned and key in lines and lines[key].model == point.model:
        return lines[key]
    point.left_reals = False
    value = point.finite(side)
    if point.estimated:
        raise UndecidedError("an estimate's error would hide the gaps of other steps")
    point.note(value)
    line = Line(point.model, value, not point.left_reals, point.least, point.greatest)
    if not point.pinned:
        lines[key] = line
    return line
