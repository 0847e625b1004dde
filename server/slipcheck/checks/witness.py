"""The words of a verdict: the reading, the assumptions, and a counterexample that can be checked by hand."""

from fractions import Fraction

from slipcheck.checks.trials import Trial
from slipcheck.document.step import Step
from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError, UndefinedError
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind
from slipcheck.findings import Label, Span
from slipcheck.numeric.backends import BALLS, Scalar
from slipcheck.numeric.compare import Observation, differences, free_names, is_costly, is_stated, observe
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.matrices import Matrix, Value, entries
from slipcheck.numeric.problem import Problem
from slipcheck.numeric.sampling import SIGN, Sample

LONGEST_READING, HANDY_BITS = 400, 10
# Answers that go without saying.
OBVIOUS = frozenset(
    {"3.14159…", "one term", "radians", "a factor", "two signs", "a hundredth", "a decimal mark", "decimal", "a letter"}
    | {"an angle"}
)


def reading_text(step: Step, sides: tuple[tree.Node, ...]) -> str:
    if sides[0].size + sides[1].size > LONGEST_READING:
        return ""
    return f"{latex(sides[0])} {step.link.sign} {latex(sides[1])}"


def assumptions(trial: Trial) -> tuple[str, ...]:
    notes = [f"read {question} as {answer}" for question, answer in trial.reading.answers if answer not in OBVIOUS]
    if trial.problem is None:
        return tuple(notes)
    problem = trial.problem
    calls = {call.children[0].text for call in tree.find(Kind.CALL, *problem.sides)}
    groups: dict[str, list[str]] = {}
    for name in sorted(free_names(problem)):
        if name != SIGN and "#" not in name and "~" not in name and not (problem.unknown and problem.unknown.alone):
            groups.setdefault("any smooth function" if name in calls else _domain_words(problem, name), []).append(name)
    ranges = [f"{words} {', '.join(f'`{name}`' for name in names[:8])}" for words, names in groups.items() if words]
    notes += [f"for {'; '.join(ranges)}"] * bool(ranges) + list(problem.notes)
    if trial.agrees and trial.comparison and trial.comparison.skipped:
        notes.append("where both sides have real values")
    return tuple(notes)


def _domain_words(problem: Problem, name: str) -> str:
    domain = problem.model.domain(name)
    if domain.shape:
        return "vector" if domain.shape[1] == 1 else "non-commuting"
    if domain.integer or domain.complex:
        return "complex" if domain.complex else "integer" if is_stated(problem, name) else "positive integer"
    return "real" if domain.signed else "" if is_stated(problem, name) else "positive"


def counterexample(step: Step, trial: Trial, budget: Budget) -> tuple[tuple[Label, ...], str]:
    """Labels for both sides with their values, and the point in words."""
    assert trial.problem is not None and trial.comparison is not None
    seen = small_witness(trial.problem, budget) or trial.comparison.witness
    if seen.left is None or any(Kind.ORDER in side.kinds for side in trial.problem.sides):
        return (), ""
    values = {**seen.point.drawn, **{latex(atom): value for atom, value in seen.point.pinned.items()}}
    shown = [f"{name} = {format_value(value)}" for name, value in sorted(values.items()) if not {*name} & {*"#~±"}]
    where = f" at {', '.join(shown[:8])}" if shown and all(len(part) < 60 for part in shown) else ""
    if any(Kind.CALL in side.kinds for side in trial.problem.sides):
        where += " for a random function"
    verb = "its derivative is" if any("differentiating" in note for note in trial.problem.notes) else "this is"
    left, right, entry = first_difference(seen)
    texts = (f"{verb} {left}{entry}{where}", f"{verb} {right}{entry}")
    spans = [Span(side.start, side.end) for side in (step.link.left, step.link.right)]
    labels = tuple(map(Label, spans, texts))[step.continued :]
    return labels, f"{left} against {right}{entry}{where}"


def first_difference(seen: Observation) -> tuple[str, str, str]:
    if type(seen.left) is not Matrix or type(seen.right) is not Matrix:
        digits = next((n for n in (6, 10, 15) if format_value(seen.left, n) != format_value(seen.right, n)), 15)
        return format_value(seen.left, digits), format_value(seen.right, digits), ""
    sizes = [BALLS.magnitude(gap) for gap in differences(seen.point, seen.left, seen.right)]
    at = next(index for index, size in enumerate(sizes) if size > max(sizes) - 20)
    row, column = divmod(at, seen.left.columns)
    entry = f" in component {at + 1}" if seen.left.is_vector else f" in row {row + 1}, column {column + 1}"
    return format_value(seen.left.entries[at]), format_value(seen.right.entries[at]), entry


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
