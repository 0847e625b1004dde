"""The evidence in a certificate: writing it from what decided a verdict, and working the verdict out again from it.

A replay takes no recorded value on trust. It evaluates at the recorded points, and it also samples afresh, so that
points chosen to flatter a claim prove nothing.
"""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import Any

from slipcheck.checks.oracle.answer import Run, compare_run, worst_of
from slipcheck.checks.oracle.review import sha256
from slipcheck.evidence import Result
from slipcheck.expr import tree
from slipcheck.expr.errors import UndefinedError
from slipcheck.expr.tree import Kind, Node
from slipcheck.numeric import matrices
from slipcheck.numeric.algebra import ORDERINGS, is_true
from slipcheck.numeric.backends import BALLS, precision
from slipcheck.numeric.compare import Agreement, Observation, compare, differences, free_names, is_costly, observe
from slipcheck.numeric.evaluate import Budget, Point, last_place
from slipcheck.numeric.inequalities import survey
from slipcheck.numeric.matrices import Value
from slipcheck.numeric.problem import Problem
from slipcheck.numeric.sampling import Sample
from slipcheck.results import Verdict
from slipcheck.services.certificates.normal_form import Data, FormError, read_problem, write_problem
from slipcheck.services.certificates.stored_numbers import is_same_value, read_point, write_point, write_value

BITS = 384
# Besides the point that decided a claim, a record shows these.
MORE_SAMPLES = (Sample(1, "fraction"), Sample(2, "wide"))
# These serve where the conditions rule out all of those.
SPARE_SAMPLES = tuple(Sample(seed, style) for seed in range(3, 13) for style in ("wide", "large"))
SLACK = 1 + Fraction(1, 10**9)


def equality_evidence(problem: Problem, verdict: Verdict, work: int) -> Data:
    witness = compare(problem, Budget(work)).witness
    seen = [witness, *(own for own in _more(problem, work) if own.agrees and verdict == Verdict.VERIFIED)]
    return _sampled("equal", problem, seen, work)


def rounding_evidence(problem: Problem, printed: Node, side: int, approximate: bool, work: int) -> Data:
    seen = [compare(problem, Budget(work)).witness, *_more(problem, work)]
    return _sampled("rounded", problem, seen, work) | {
        "printed": printed.text,
        "side": side,
        "approximate": approximate,
    }


def order_evidence(problem: Problem, sign: str, work: int) -> Data:
    witness = survey(problem, frozenset(ORDERINGS[sign]), Budget(work)).witness
    seen = [witness] if witness else _more(problem, work, (Sample(0, "unit"), *MORE_SAMPLES))
    seen = seen or _more(problem, work, SPARE_SAMPLES)
    return _sampled("ordered", problem, seen[: 3 if free_names(problem) else 1], work) | {"sign": sign}


def oracle_evidence(run: Run, work: int) -> Data:
    data = {
        "test": "oracle",
        "oracle": run.oracle,
        "problem": write_problem(run.formula),
        "tolerance": run.tolerance,
        "input": run.request,
        "output": run.answer,
        "sha256": {"program": run.program, "input": sha256(run.request), "output": sha256(run.answer)},
    }
    with precision(BALLS, BITS):
        return data | {"values": [write_value(pair.ours) for pair in compare_run(run, Budget(work))]}


def recompute(evidence: Data, work: int) -> Verdict:
    """The verdict that the evidence gives. Raises FormError if it contradicts itself, and UndecidedError."""
    if evidence["test"] not in TESTS:
        raise FormError("its test is not in the format")
    return TESTS[evidence["test"]](evidence, read_problem(evidence["problem"]), work)


def _more(problem: Problem, work: int, samples: tuple[Sample, ...] = ()) -> list[Observation]:
    seen: list[Observation] = []
    for sample in samples or (MORE_SAMPLES if free_names(problem) and not is_costly(problem) else ()):
        with suppress(UndefinedError):
            seen += [own for own in observe(problem, sample, Budget(work)) if all(own.real)]
    return seen


def _sampled(test: str, problem: Problem, seen: list[Observation], work: int) -> Data:
    form = write_problem(problem)
    stored, points = read_problem(form), []
    with precision(BALLS, BITS):
        for observation in seen:
            data = write_point(observation.point)
            values = _sides_at(stored, read_point(data, stored, Budget(work)))
            points.append(data | {"values": [None if value is None else write_value(value) for value in values]})
    return {"test": test, "problem": form, "points": points}


def _sides_at(problem: Problem, point: Point) -> list[Value | None]:
    """An infinite side has no value, nor has one with a remainder."""
    values: list[Value | None] = [None] * len(problem.sides)
    for at, side in enumerate(problem.sides):
        if Kind.ORDER not in side.kinds and tree.unsigned(side) != tree.INFINITY:
            with suppress(UndefinedError):
                values[at] = point.finite(side)
    return values


def _recorded(evidence: Data, problem: Problem, work: int) -> list[tuple[Point, list[Value | None]]]:
    """Each recorded point, with the sides' values once they are seen to be the recorded ones."""
    found = []
    if not evidence["points"] or not problem.sides or len(problem.sides) % 2:
        raise FormError("it has no points, or a side is missing")
    for number, data in enumerate(evidence["points"], 1):
        point = read_point(data, problem, Budget(work))
        values = _sides_at(problem, point)
        if len(values) != len(data["values"]) or not all(map(_is_same, data["values"], values, [point] * len(values))):
            raise FormError(f"the values at point {number} are not the recorded ones")
        zero = point.finite(problem.unknown.residual) if problem.unknown else BALLS.number(0)
        if _is_clear(point, matrices.entries(zero)) or not all(is_true(point, own) for own in problem.conditions):
            raise FormError(f"point {number} does not satisfy its facts")
        found.append((point, values))
    return found


def _is_same(stored: Any, value: Value | None, point: Point) -> bool:
    return stored is value if stored is None or value is None else is_same_value(stored, value, point)


def _is_clear(point: Point, gaps: tuple[Value, ...]) -> bool:
    return any(BALLS.magnitude(gap) > BALLS.radius(gap) + 10 * point.estimated for gap in gaps if not gap.is_zero())


def _equal(evidence: Data, problem: Problem, work: int) -> Verdict:
    """The sides come in pairs, of which one must agree at each point."""
    agrees = compare(problem, Budget(work)).agreement == Agreement.AGREE
    with precision(BALLS, BITS):
        for point, values in _recorded(evidence, problem, work):
            pairs = [pair for pair in zip(values[::2], values[1::2], strict=True) if all(v is not None for v in pair)]
            if pairs and all(_is_clear(point, differences(point, *pair)) for pair in pairs):
                return Verdict.INCONCLUSIVE if agrees else Verdict.REFUTED
    return Verdict.VERIFIED if agrees else Verdict.REFUTED


def _rounded(evidence: Data, problem: Problem, work: int) -> Verdict:
    """One side is a printed number times a scale, and the other is within half of its last digit."""
    printed, side = Node(Kind.NUMBER, evidence["printed"]), evidence["side"]
    if printed != _leading(problem.sides[side]):
        raise FormError("its printed number does not lead the side that it stands for")
    zeros = len(printed.text) - len(printed.text.rstrip("0")) if printed.text.isdigit() else 0
    unit = last_place(printed) * 10 ** (zeros * evidence["approximate"]) * (2 if printed.text.endswith("...") else 1)
    share = unit / 2 / Fraction(printed.text.removesuffix("...")) * SLACK
    fresh = [compare(problem, Budget(work)).witness, *_more(problem, work)]
    with precision(BALLS, BITS):
        for point, values in [*_recorded(evidence, problem, work), *((o.point, [o.left, o.right]) for o in fresh)]:
            allowed = BALLS.number(share).real * max(abs(entry).upper() for entry in matrices.entries(values[side]))
            if any(abs(gap) > allowed for gap in differences(point, values[0], values[1])):
                return Verdict.REFUTED
    return Verdict.VERIFIED


def _leading(side: Node) -> Node:
    return _leading(side.children[0]) if side.kind in (Kind.NEGATE, Kind.MULTIPLY, Kind.DIVIDE) else side


def _ordered(evidence: Data, problem: Problem, work: int) -> Verdict:
    """A counterexample refutes. With free symbols, finding none only bears out the proof, which is not stored."""
    wanted = frozenset(ORDERINGS[evidence["sign"]])
    found = survey(problem, wanted, Budget(work))
    with precision(BALLS, BITS):
        _recorded(evidence, problem, work)
    if found.witness or (not free_names(problem) and found.points and found.signs.isdisjoint(wanted)):
        return Verdict.REFUTED
    return Verdict.VERIFIED if found.points else Verdict.INCONCLUSIVE


def _oracle(evidence: Data, problem: Problem, work: int) -> Verdict:
    """The formula is evaluated again. The oracle's values are those that it printed: it is never run."""
    for part in ("input", "output"):
        if sha256(evidence[part]) != evidence["sha256"][part]:
            raise FormError(f"the oracle's {part} does not have the recorded hash")
    if not 0 < evidence["tolerance"] < 1:
        raise FormError("its tolerance is not between 0 and 1")
    run = Run(evidence["oracle"], problem, evidence["tolerance"], "", evidence["input"], evidence["output"])
    pairs = compare_run(run, Budget(work))
    with precision(BALLS, BITS):
        for number, (stored, pair) in enumerate(zip(evidence["values"], pairs, strict=True), 1):
            if not is_same_value(stored, pair.ours, pair.point):
                raise FormError(f"the value at point {number} is not the recorded one")
    verdicts = {Result.HOLDS: Verdict.VERIFIED, Result.FAILS: Verdict.REFUTED, Result.UNKNOWN: Verdict.INCONCLUSIVE}
    return verdicts[worst_of(pairs).result]


TESTS: dict[str, Callable[[Data, Problem, int], Verdict]] = {
    "equal": _equal,
    "rounded": _rounded,
    "ordered": _ordered,
    "oracle": _oracle,
}
