"""Points and values in a certificate. A point holds its symbols' values, so it outlives any change to the sampler."""

import re
from fractions import Fraction
from typing import Any

from slipcheck.numeric import matrices
from slipcheck.numeric.backends import BALLS, Scalar
from slipcheck.numeric.binders import new_point
from slipcheck.numeric.evaluate import Budget, Point
from slipcheck.numeric.matrices import Matrix, Value
from slipcheck.numeric.problem import Problem
from slipcheck.numeric.sampling import Sample
from slipcheck.services.certificates.normal_form import Data, FormError

POINT_DIGITS, VALUE_DIGITS = 50, 20
# How far a stored value may be from a recomputed one, relative to its size; more if that is a numeric estimate.
TOLERANCE, ESTIMATED_TOLERANCE = 1e-18, 1e-8
DECIMAL = re.compile(r"(-?[0-9]{1,80}(?:\.([0-9]{0,200}))?)(?:e([-+]?[0-9]{1,400}))?")


def write_point(point: Point) -> Data:
    data: Data = {
        "seed": point.sample.seed,
        "style": point.sample.style,
        "symbols": {name: _write(value, POINT_DIGITS) for name, value in sorted(point.drawn.items())},
    }
    if point.pinned:
        data["unknown"] = _write(next(iter(point.pinned.values())), POINT_DIGITS)
    return data


def read_point(data: Data, problem: Problem, budget: Budget) -> Point:
    point = new_point(BALLS, problem.model, Sample(data["seed"], data["style"]), budget)
    point.drawn = {name: _read(value, True) for name, value in data["symbols"].items()}
    point.pinned = {problem.unknown.atom: _read(data["unknown"], True)} if problem.unknown else {}
    return point


def write_value(value: Value) -> Any:
    return _write(value, VALUE_DIGITS)


def is_same_value(stored: Any, value: Value, point: Point) -> bool:
    other = _read(stored, False)
    if matrices.describe(other) != matrices.describe(value):
        return False
    point.note(value)
    tolerance, least = ESTIMATED_TOLERANCE if point.estimated else TOLERANCE, BALLS.number(2).real ** point.least
    return all(
        abs(own.mid() - theirs.mid()) <= 100 * own.rad() + tolerance * (abs(own.mid()) + least)
        for own, theirs in zip(matrices.entries(value), matrices.entries(other), strict=True)
    )


def _write(value: Value, digits: int) -> Any:
    if type(value) is Matrix:
        return [[_write(value.at(i, j), digits) for j in range(value.columns)] for i in range(value.rows)]
    if BALLS.is_real(value):
        return _write_real(value.real, digits)
    return {"re": _write_real(value.real, digits), "im": _write_real(value.imag, digits)}


def _write_real(value: Scalar, digits: int) -> float | str:
    """A JSON number is exact, as a double. A string is a decimal, right to within a unit of its last digit."""
    if value.contains(0):
        return 0
    if value.is_exact() and abs(value) < 1e300 and value == (double := float(value)):
        return int(double) if double.is_integer() and abs(double) < 2**53 else double
    return str(value.str(digits, radius=False))


def _read(data: Any, blurred: bool) -> Value:
    if isinstance(data, list):
        return matrices.build(len(data), len(data[0]), lambda i, j: _read_real_or_complex(data[i][j], blurred))
    return _read_real_or_complex(data, blurred)


def _read_real_or_complex(data: Any, blurred: bool) -> Scalar:
    if isinstance(data, dict):
        return _read_real(data["re"], blurred) + BALLS.number(1j) * _read_real(data["im"], blurred)
    return _read_real(data, blurred)


def _read_real(data: Any, blurred: bool) -> Scalar:
    if type(data) in (int, float):
        return BALLS.number(data)
    found = DECIMAL.fullmatch(data) if isinstance(data, str) else None
    if not found:
        raise FormError("one of its numbers is not a number")
    scale = BALLS.number(10) ** int(found[3] or 0)
    value = BALLS.number(Fraction(found[1])) * scale
    return BALLS.widen(value, scale / 10 ** len(found[2] or "")) if blurred else value
