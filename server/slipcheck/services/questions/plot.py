"""A worker job: both sides of each refuted step, as curves through the counterexample."""

import math
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from slipcheck.checks.trials import imposing
from slipcheck.checks.witness import format_value, is_visible, model_notes, small_witness
from slipcheck.decide.verdicts import verdict_of
from slipcheck.decide.wording import sentence
from slipcheck.document.account import Guard, Judged
from slipcheck.document.passages import Passage
from slipcheck.engine.fold import fold_passage
from slipcheck.engine.passage import unguarded
from slipcheck.expr.errors import UndecidedError, UndefinedError
from slipcheck.expr.tree import Kind
from slipcheck.limits import LimitError
from slipcheck.lower.lowering import lower
from slipcheck.numeric import matrices
from slipcheck.numeric.compare import Observation, compare, is_costly, observe
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.matrices import Matrix
from slipcheck.numeric.problem import Problem
from slipcheck.numeric.sampling import Domain, Sample
from slipcheck.results import Verdict
from slipcheck.services.questions.curves import Plot, Point
from slipcheck.settings import Options

POINTS, COSTLY_POINTS, WHOLE_POINTS, FEWEST_POINTS = 96, 16, 10, 3
POINTS_IN_A_TURN, MOST_DOUBLINGS = 14, 3
USUAL_VARIABLES = ("x", "t", r"\theta", "r", "z", "y", "s", "n")
MOST_VARIABLES_TRIED = 3
Part = tuple[int, bool]  # which entry of a value is drawn, and whether its imaginary part


def plot_passage(passage: Passage, options: Options, guard: Guard = unguarded) -> dict[tuple[int, int], Plot]:
    """The plots by item and place of the relation sign. A step with no variable has none."""
    # What a macro from outside the project stands for is kept out of every report.
    if passage.has_outside_macros:
        return {}
    plots = {}
    for position, judged in enumerate(fold_passage(passage, options, guard).judged):
        if judged.item >= passage.lead_in and verdict_of(judged.evidence) == Verdict.REFUTED:
            with guard(f"plot:{position}") as refusal, suppress(UndecidedError, UndefinedError, LimitError):
                if not refusal and (plot := _plot(judged)):
                    plots[judged.item, judged.step.link.start] = plot
    return plots


def _plot(judged: Judged) -> Plot | None:
    step, sides = judged.step, judged.sides
    if sides is None or any(Kind.ORDER in side.kinds for side in sides):
        return None
    settled = (*step.facts.definitions, *step.facts.conditions)
    equations = [fact for fact in judged.evidence.used if fact not in settled]
    problem = lower(sides, imposing(step.facts, *equations))
    witness = small_witness(problem, step.budget()) or compare(problem, step.budget()).witness
    if witness.agrees or witness.left is None:
        return None
    values = dict(witness.point.drawn)
    if problem.unknown and problem.unknown.alone:
        # The line before fixes the only unknown. Set free, the curves cross where this line would have it.
        values |= {atom.text: value for atom, value in witness.point.pinned.items() if atom.kind == Kind.SYMBOL}
        problem = lower(sides, imposing(step.facts))
    numbers = {name: complex(value) for name, value in values.items() if type(value) is not Matrix}
    free = frozenset().union(*(side.free for side in problem.sides), values if problem.unknown else ())
    names = [name for name in sorted(free & numbers.keys(), key=_preference) if _can_vary(problem, name)]
    for name in names[:MOST_VARIABLES_TRIED]:
        held = [f"{other} = {format_value(values[other])}" for other in sorted(numbers) if other != name]
        plot = _curves(problem, witness, name, numbers[name].real, step.budget())
        if plot:
            return plot._replace(held=tuple(text for text in held if is_visible(text))[:8])
    return None


def _preference(name: str) -> tuple[int, str]:
    return (USUAL_VARIABLES.index(name) if name in USUAL_VARIABLES else len(USUAL_VARIABLES)), name


def _can_vary(problem: Problem, name: str) -> bool:
    domain = problem.model.domain(name)
    return not (domain.complex or domain.shape or domain.fixed is not None or not is_visible(name))


def _curves(problem: Problem, witness: Observation, name: str, centre: float, budget: Budget) -> Plot | None:
    domain, (part, part_words) = problem.model.domain(name), _differing_part(witness)
    count = COSTLY_POINTS if is_costly(problem) else POINTS

    def point_at(place: float, budget: Budget) -> Point:
        pinned = {**problem.model.domains, name: replace(domain, low=place, high=place)}
        there = replace(problem, model=replace(problem.model, domains=pinned))
        return place, *_sides_at(there, witness.point.sample, part, budget)

    spare = Budget(budget.work)
    points = [point_at(place, budget) for place in sorted({centre, *_places(domain, centre, count)})]
    for _ in range(0 if domain.integer else MOST_DOUBLINGS):
        if not _is_jagged(points):
            break
        between = [point_at((one[0] + other[0]) / 2, spare) for one, other in pairwise(points)]
        # A point that there was no work left for would be a gap in the curve.
        points = sorted([*points, *between], key=lambda point: point[0]) if spare.work > 0 else points
    whole = [point for point in points if None not in point]
    if len(whole) < FEWEST_POINTS or len({point[1:] for point in whole}) == 1:
        return None
    notes = [part_words, *map(sentence, model_notes(problem))]
    if any(Kind.CALL in side.kinds for side in problem.sides):
        notes.append("for a random function")
    if problem.unknown:
        notes.append("where the earlier equation holds")
    return Plot(name, tuple(points), centre, domain.integer, notes=tuple(filter(None, notes)))


def _is_jagged(points: list[Point]) -> bool:
    """Whether a side turns so often that straight lines between the points would not show a wave."""
    for side in ([point[1] for point in points], [point[2] for point in points]):
        values = [value for value in side if value is not None]
        rises = [after > before for before, after in pairwise(values) if not math.isclose(before, after, abs_tol=1e-12)]
        if sum(one != other for one, other in pairwise(rises)) * POINTS_IN_A_TURN > len(points):
            return True
    return False


def _places(domain: Domain, centre: float, count: int) -> list[float]:
    """Places on both sides of the counterexample, inside the domain."""
    reach = max(abs(centre), 1.0) if not domain.integer else WHOLE_POINTS / 2
    low = -abs(centre) - reach if domain.signed or centre < 0 or domain.high is not None else 0.0
    low, high = (max(low, centre - 2 * reach) if domain.integer else low), abs(centre) + reach
    low = low if domain.low is None else max(domain.low, low if domain.integer else -high)
    high = high if domain.high is None else min(domain.high, high)
    if not domain.integer:
        return [low + (high - low) * (step + 0.5) / count for step in range(count)]
    first = math.ceil(low) if domain.low is not None or low < 0 else max(math.ceil(low), 1)
    stride = 1 if domain.properties.isdisjoint(("even", "odd")) else 2
    wholes = range(first, min(math.floor(high), first + 3 * WHOLE_POINTS) + 1)
    return [whole for whole in wholes if (whole - round(centre)) % stride == 0]


def _differing_part(witness: Observation) -> tuple[Part, str]:
    """The real number that shows the difference best, and its name."""
    pairs = zip(matrices.entries(witness.left), matrices.entries(witness.right), strict=False)
    gaps = [complex(left - right) for left, right in pairs]
    sizes = {
        (at, imaginary): abs(gap.imag if imaginary else gap.real)
        for at, gap in enumerate(gaps)
        for imaginary in (False, True)
    }
    at, imaginary = max(sizes, key=sizes.__getitem__)
    is_complex = any(complex(matrices.entries(side)[at]).imag for side in (witness.left, witness.right))
    words = ["the imaginary part" if imaginary else "the real part"] * is_complex
    if type(witness.left) is Matrix:
        row, column = divmod(at, witness.left.columns)
        words.append(f"component {at + 1}" if witness.left.is_vector else f"row {row + 1}, column {column + 1}")
    return (at, imaginary), " of ".join(words)


def _sides_at(problem: Problem, sample: Sample, part: Part, budget: Budget) -> tuple[float | None, float | None]:
    """None where a side is undefined, or has left the real numbers."""
    try:
        found = observe(problem, sample, budget)
    except (UndefinedError, UndecidedError):
        return None, None
    seen = next((own for own in found if not own.agrees), found[0] if found else None)
    if seen is None or seen.left is None:
        return None, None
    left = _coordinate(seen.left, part) if seen.real[0] else None
    return left, _coordinate(seen.right, part) if seen.real[1] else None


def _coordinate(value: matrices.Value, part: Part) -> float | None:
    entries = matrices.entries(value)
    number = complex(entries[min(part[0], len(entries) - 1)])
    coordinate = number.imag if part[1] else number.real
    return coordinate if abs(coordinate) < 1e300 else None
