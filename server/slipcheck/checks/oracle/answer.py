"""Reading what an oracle printed, and setting it against a formula. A replay does the same with a recorded run."""

import cmath
import json
import sys
from dataclasses import dataclass
from typing import Any, NamedTuple

from slipcheck.checks.oracle.question import Place
from slipcheck.checks.witness import format_value
from slipcheck.evidence import Result
from slipcheck.expr.errors import UndecidedError, UndefinedError
from slipcheck.numeric.backends import BALLS, Backend, Scalar, precision
from slipcheck.numeric.binders import new_point
from slipcheck.numeric.compare import BITS
from slipcheck.numeric.evaluate import Budget, Point
from slipcheck.numeric.problem import Problem
from slipcheck.numeric.sampling import Sample

ANSWER_BYTES = 100_000
PRECISIONS, ENOUGH_BITS = (BITS, 4 * BITS, 16 * BITS), 80
# The error of quadrature or of a limit is only an estimate.
ESTIMATE_FACTOR = 1000


@dataclass(frozen=True)
class Run:
    """One run of an oracle, with all that its verdict rests on."""

    oracle: str
    formula: Problem
    tolerance: float
    program: str  # its SHA-256
    request: str
    answer: str


class Pair(NamedTuple):
    """The formula and the oracle at one point."""

    result: Result
    place: Place
    point: Point
    ours: Scalar
    theirs: complex
    error: float  # as the oracle states it
    gap: float  # relative


def compare_run(run: Run, budget: Budget) -> list[Pair]:
    """Raises UndecidedError if the answer cannot be used, or the formula has no value at some point."""
    request = json.loads(run.request)
    places = [{name: _number(value) for name, value in point.items()} for point in request["points"]]
    answers = _read_answer(run, request, places)
    evaluated = [_evaluate(run.formula, place, budget) for place in places]
    with precision(BALLS, PRECISIONS[1]):
        sizes = [abs(value).lower() if not value.contains(0) else 0 for _, value in evaluated]
        pairs = []
        for place, (point, ours), size, (theirs, error) in zip(places, evaluated, sizes, answers, strict=True):
            # A zero has no size of its own, so it borrows the largest one.
            scale = size or max(sizes) or 1
            gap, allowed = abs(ours - theirs), BALLS.number(run.tolerance).real * scale
            slack = abs(BALLS.number(theirs)) * sys.float_info.epsilon + sys.float_info.min + error
            unclear = Result.FAILS if gap > allowed + slack else Result.UNKNOWN
            result = Result.HOLDS if gap + slack <= allowed else unclear
            pairs.append(Pair(result, place, point, ours, theirs, error, float(gap / scale)))
    return pairs


def worst_of(pairs: list[Pair]) -> Pair:
    """The pair whose result is that of the run."""
    return max(pairs, key=lambda pair: (pair.result == Result.FAILS, pair.result != Result.HOLDS, pair.gap))


def point_at(backend: Backend, formula: Problem, place: Place, budget: Budget) -> Point:
    if missing := formula.sides[0].free - place.keys():
        raise UndecidedError(f"the oracle is sent no value for `{min(missing)}`")
    point = new_point(backend, formula.model, Sample(0, "unit"), budget)
    point.drawn = {name: backend.number(value if value.imag else value.real) for name, value in place.items()}
    return point


def at_place(place: Place) -> str:
    """The point in words, with a space in front."""
    values = [f"{name} = {format_value(BALLS.number(value))}" for name, value in place.items()]
    return f" at {', '.join(values[:8])}" if values else ""


def _evaluate(formula: Problem, place: Place, budget: Budget) -> tuple[Point, Scalar]:
    for bits in PRECISIONS:
        with precision(BALLS, bits):
            point = point_at(BALLS, formula, place, budget)
            try:
                value = point.scalar(formula.sides[0])
            except UndefinedError as error:
                raise UndecidedError(f"the formula has no value{at_place(place)}: {error}") from None
            if point.estimated:
                return point, BALLS.widen(value, value.rad() * ESTIMATE_FACTOR)
            if BALLS.radius(value) <= BALLS.magnitude(value) - ENOUGH_BITS:
                break
    return point, value


def _read_answer(run: Run, request: dict[str, Any], places: list[Place]) -> list[tuple[complex, float]]:
    name = f"`{run.oracle}`"
    if len(run.answer) > ANSWER_BYTES:
        raise UndecidedError(f"{name} printed more than the limit of {ANSWER_BYTES // 1000} kB")
    try:
        answer = json.loads(run.answer)
    except (ValueError, RecursionError) as error:
        raise UndecidedError(f"{name} did not print JSON: {error}") from None
    if not isinstance(answer, dict):
        raise UndecidedError(f"{name} did not print a JSON object")
    for key in ("quantity", "conventions"):
        if key not in answer:
            raise UndecidedError(f"{name} did not state its {key}")
        if answer[key] != request[key]:
            raise UndecidedError(f"{name} answered for the {key} {_quoted(answer[key])}, not {_quoted(request[key])}")
    values, errors = answer.get("values"), answer.get("errors", [0] * len(places))
    for key, given in (("values", values), ("errors", errors)):
        if not isinstance(given, list):
            raise UndecidedError(f"{name} gave no list of `{key}`")
        if len(given) != len(places):
            amount = "few" if len(given) < len(places) else "many"
            raise UndecidedError(f"{name} gave too {amount} {key}: {len(given)} for {len(places)} points")
    return [_read_entry(name, *entry) for entry in zip(places, answer["values"], errors, strict=True)]


def _read_entry(name: str, place: Place, written: Any, stated: Any) -> tuple[complex, float]:
    value, error = _number(written), _number(stated)
    if written is None:
        raise UndecidedError(f"{name} gave no value{at_place(place)}")
    if not cmath.isfinite(value):
        raise UndecidedError(f"{name} gave {_quoted(written)}{at_place(place)}, which is not a finite number")
    if not cmath.isfinite(error) or error.imag or error.real < 0:
        raise UndecidedError(f"{name} gave the error {_quoted(stated)}{at_place(place)}, which is not a finite size")
    return value, error.real


def _number(written: Any) -> complex:
    """NaN for anything but a number, or an object of two."""
    is_complex = isinstance(written, dict) and written.keys() == {"re", "im"}
    parts = [written["re"], written["im"]] if is_complex else [written, 0]
    usable = all(type(part) in (int, float) and abs(part) <= sys.float_info.max for part in parts)
    return complex(*parts) if usable else complex("nan")


def _quoted(value: Any) -> str:
    text = value if isinstance(value, str) and value.isprintable() else json.dumps(value)
    return f"`{text[:80]}{'…' * (len(text) > 80)}`"
