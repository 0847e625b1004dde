"""What a trial shows: its reading, its assumptions, and a counterexample that can be checked by hand."""

from fractions import Fraction
from typing import Any

from slipcheck.checks.trials import Trial
from slipcheck.document.step import Sides, Step
from slipcheck.evidence import Mark, Remark, remark
from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError, UndefinedError
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind
from slipcheck.findings import Span
from slipcheck.numeric.backends import BALLS, Scalar
from slipcheck.numeric.compare import Observation, differences, free_names, is_costly, is_stated, observe
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.matrices import Matrix, Value, entries
from slipcheck.numeric.problem import Problem
from slipcheck.numeric.sampling import Sample
from slipcheck.read.readings import OBVIOUS, Reading

LONGEST_READING, HANDY_BITS = 400, 10


def reading_text(step: Step, sides: tuple[tree.Node, ...]) -> str:
    if sides[0].size + sides[1].size > LONGEST_READING:
        return ""
    return f"{latex(sides[0])} {step.link.sign} {latex(sides[1])}"


def answers_of(reading: Reading[Sides]) -> tuple[Remark, ...]:
    return tuple(remark("read-as", own.question, own.meaning) for own in reading.answers if own.meaning not in OBVIOUS)


def model_notes(problem: Problem) -> list[Remark]:
    notes = [remark("constants", problem.constants)] * bool(problem.constants)
    return notes + [remark("up-to-a-constant", problem.differentiated_by)] * bool(problem.differentiated_by)


def assumptions(trial: Trial) -> tuple[Remark, ...]:
    notes, problem = answers_of(trial.reading), trial.problem
    if problem is None:
        return notes
    calls = {call.children[0].text for call in tree.find(Kind.CALL, *problem.sides)}
    groups: dict[str, list[str]] = {}
    for name in sorted(free_names(problem)):
        if is_visible(name) and not (problem.unknown and problem.unknown.alone):
            domain = "any smooth function" if name in calls else _domain_name(problem, name)
            groups.setdefault(domain, []).append(name)
    ranges = tuple(remark("range", domain, tuple(names[:8])) for domain, names in groups.items() if domain)
    notes += (remark("ranges", ranges),) * bool(ranges) + tuple(model_notes(problem))
    return notes + (remark("where-real"),) * bool(trial.agrees and trial.comparison and trial.comparison.skipped)


def is_visible(name: str) -> bool:
    """Whether the author typed a symbol, and lowering did not make it up."""
    return {*name}.isdisjoint("#~±")


def details(step: Step, trial: Trial) -> dict[str, Any]:
    """The fields of `Evidence` that come from the trial which settles a step."""
    reading = reading_text(step, trial.reading.value)
    return {"reading": reading, "notes": assumptions(trial), "used": trial.used, "grounds": trial.grounds}


def point_of(seen: Observation, arrays: bool = True) -> tuple[str, ...]:
    values = {**seen.point.drawn, **{latex(atom): value for atom, value in seen.point.pinned.items()}}
    shown = (name for name in sorted(values) if is_visible(name) and (arrays or type(values[name]) is not Matrix))
    return tuple(f"{name} = {format_value(values[name])}" for name in shown)


def at(point: tuple[str, ...]) -> Remark | None:
    return remark("at", point[:8]) if point else None


def on_sides(step: Step, left: Remark, right: Remark) -> tuple[Mark, ...]:
    """The left side of a continued chain stands in another formula, and gets no mark."""
    spans = (Span(side.start, side.end) for side in (step.link.left, step.link.right))
    return tuple(map(Mark, spans, (left, right)))[step.continued :]


def _domain_name(problem: Problem, name: str) -> str:
    domain = problem.model.domain(name)
    if domain.shape:
        return "vector" if domain.shape[1] == 1 else "non-commuting"
    if domain.integer or domain.complex:
        return "complex" if domain.complex else "integer" if is_stated(problem, name) else "positive integer"
    return "real" if domain.signed else "" if is_stated(problem, name) else "positive"


def counterexample(step: Step, trial: Trial, budget: Budget) -> tuple[tuple[Mark, ...], Remark | None]:
    """Both sides with their values, and the two values with their point."""
    assert trial.problem is not None and trial.comparison is not None
    seen = small_witness(trial.problem, budget) or trial.comparison.witness
    if seen.left is None or any(Kind.ORDER in side.kinds for side in trial.problem.sides):
        return (), None
    point, calls = point_of(seen), any(Kind.CALL in side.kinds for side in trial.problem.sides)
    where = at(point) if all(len(part) < 60 for part in point) else None
    where = remark("joined", where, remark("random-function")) if calls else where
    name = "derivative-is" if trial.problem.differentiated_by else "this-is"
    left, right, entry = first_difference(seen)
    marks = on_sides(step, remark(name, left, entry, where), remark(name, right, entry, None))
    return marks, remark("against", left, right, entry, where)


def first_difference(seen: Observation) -> tuple[str, str, Remark | None]:
    if type(seen.left) is not Matrix or type(seen.right) is not Matrix:
        digits = next((n for n in (6, 10, 15) if format_value(seen.left, n) != format_value(seen.right, n)), 15)
        return format_value(seen.left, digits), format_value(seen.right, digits), None
    sizes = [BALLS.magnitude(gap) for gap in differences(seen.point, seen.left, seen.right)]
    worst = next(index for index, size in enumerate(sizes) if size > max(sizes) - 20)
    row, column = divmod(worst, seen.left.columns)
    entry = remark("in-component", worst + 1) if seen.left.is_vector else remark("in-entry", row + 1, column + 1)
    return format_value(seen.left.entries[worst]), format_value(seen.right.entries[worst]), entry


def small_witness(problem: Problem, budget: Budget) -> Observation | None:
    """A point in small numbers, if possible one where the sides are of a size that can be checked by hand."""
    order, witnesses = tuple(sorted(free_names(problem))), []
    for seed in range((2 if is_costly(problem) else 16) if order else 0):
        try:
            found = observe(problem, Sample(seed, "small", order=order), budget)
        except (UndefinedError, UndecidedError):
            continue
        for seen in (seen for seen in found if not seen.agrees and any(seen.real)):
            sizes = [
                BALLS.magnitude(entry)
                for side in (seen.left, seen.right)
                if side is not None
                for entry in entries(side)
            ]
            if abs(max(sizes, default=0)) < HANDY_BITS:
                return seen
            witnesses.append(seen)
    return witnesses[0] if witnesses else None


def format_value(value: Value, digits: int = 6) -> str:
    if type(value) is Matrix:
        rows = [[format_value(value.at(i, j), 3) for j in range(value.columns)] for i in range(value.rows)]
        return "(" + ("; " if value.columns > 1 else ", ").join(map(" ".join, rows)) + ")"
    if BALLS.is_real(value):
        return _format_real(value.real, digits)
    real, imaginary = _format_real(value.real, digits), _format_real(abs(value.imag), digits)
    sign = "-" if value.imag < 0 else "+"
    return f"{sign.strip('+')}{imaginary}i" if real == "0" else f"{real} {sign} {imaginary}i"


def _format_real(value: Scalar, digits: int) -> str:
    if value.contains(0):
        return "0"
    estimate = float(value)
    if not 1e-300 < abs(estimate) < 1e300:
        return str(value.str(digits, radius=False))[:40]
    near = Fraction(estimate).limit_denominator(64)
    if (
        abs(estimate) < 1e15
        and abs(near - estimate) < 1e-14 * abs(estimate)
        and (near.denominator == 1 or abs(near) < 100)
    ):
        return str(near) if 100 % near.denominator else f"{float(near):.15g}"
    return f"{estimate:.{digits}g}"
