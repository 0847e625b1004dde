"""Why two quantities may differ with no slip: a conversion done by hand, a turn for 2 pi, a difference of degrees."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

from slipcheck.checks.dimensions.inference import coefficients
from slipcheck.checks.trials import Trial, attempt
from slipcheck.document.step import Sides, Step
from slipcheck.evidence import Remark, remark
from slipcheck.expr import tree
from slipcheck.expr.exact import exact_value, is_bare
from slipcheck.expr.measures import TURNS, result_unit, size_of, unit_names
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.unit_names import parse_unit
from slipcheck.lower.definitions import expand_all
from slipcheck.numeric.compare import Observation
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.matrices import Matrix
from slipcheck.prose.quantity_names import CONSTANT_SYMBOLS, CONSTANTS
from slipcheck.theories.units.decibels import adds_powers
from slipcheck.theories.units.si_values import constants_in, counts_from_zero, lone_result, without_units
from slipcheck.theories.units.spoken import mixes_units

CLOSE = 0.02
# Authors round these, or mean another of the same name.
LOOSE_UNITS = {
    **dict.fromkeys(("year", "light_year", "parsec", "astronomical_unit", "calorie", "horsepower", "Btu"), CLOSE),
    **dict.fromkeys(("electron_volt", "dalton", "atmosphere", "speed_of_light", "force_kilogram"), CLOSE),
    **dict.fromkeys(("mile", "mph", "foot", "pound", "force_pound", "psi", "torr", "mmHg", "knot"), CLOSE),
    **dict.fromkeys(("gallon", "ounce"), 0.25),
}
# What a bare number may have been multiplied by on the way to a result, apart from a power of ten.
CONVERSIONS = (1, 60, 3600, 24, 12, 2 * math.pi, math.pi / 180, 1.602)
UNLIKE = (("sievert", "gray"), ("becquerel", "hertz"), ("candela", "lumen"))
CALENDAR = frozenset({"year", "week", "day", "hour"})
BY_HAND = (12, 24, 60, 100, 180, 360, 1000, 3600, 1e6)


def doubt_agreement(step: Step, trial: Trial) -> Remark | None:
    """Units that are the same in SI may count different things, as a hertz and a radian per second do."""
    sides = trial.reading.value
    pairs = list(permutations([unit_names(side) for side in sides[:2] if result_unit(side)], 2))
    if any("hertz" in one and "radian" in other for one, other in pairs) and tree.PI not in tree.walk(*sides):
        return remark("turns")
    for first, second in UNLIKE:
        if any(first in one - other and second in other - one for one, other in pairs):
            # A factor between them, such as a weight for the kind of radiation, says that the author knows.
            if all(side.kind == Kind.UNIT for side in sides[:2]):
                return remark("unlike-units", first, second)
    return remark("mixed-units") if mixes_units(trial) else None


def explain_difference(trial: Trial, sides: Sides, budget: Budget) -> Remark | None:
    """None if the units leave no doubt that the sides differ."""
    used = [side for fact in trial.used for side in (fact.left, fact.right)]
    if trial.comparison is None or not any(Kind.UNIT in node.kinds for node in (*sides, *used)):
        return None
    if reason := adds_powers(sides):
        return reason
    nodes = expand_all(list(sides[:2]), tuple(fact for fact in trial.used if fact in trial.facts.definitions))[0]
    ratio, names = _ratio(trial.comparison.witness), unit_names(*nodes, *used)
    constants = constants_in(nodes)
    for name in sorted(constants):
        title = CONSTANT_SYMBOLS[name]
        if name not in CONSTANTS[title].unmistakable and title not in trial.facts.topics:
            return remark("unnamed-constant", name, title)
    slack = max((LOOSE_UNITS.get(name, 0) for name in names), default=0)
    if abs(ratio - 1) < max(slack, CLOSE * bool(constants)):
        return remark("rounded-constant")
    if len(names) > 1 and names <= CALENDAR and ratio > 1 and tree.unsigned(nodes[0]).children == (tree.ONE,):
        return remark("working-time")
    if counts_from_zero(nodes) and (reason := _temperature_doubt(trial, nodes, ratio, budget)):
        return reason
    if (at := lone_result(nodes)) is not None and _is_conversion(ratio, nodes[at]):
        return remark("lone-unit")
    has_pi = any(tree.PI in tree.walk(node) for node in nodes)
    turning = not names.isdisjoint(TURNS) or {"hertz", "radian"} <= names
    if (
        turning
        and (not has_pi or all(map(result_unit, nodes)))
        and any(_is_near(ratio, (2 * math.pi) ** sign) for sign in (1, -1))
    ):
        return remark("turns")
    factors = _hand_conversions(nodes)
    twice = any(_is_near(ratio, factor) for factor in factors) or any(_is_near(ratio * own, 1) for own in factors)
    if twice or ((factors or (turning and has_pi)) and _is_near(_bare_ratio(trial, nodes, budget), 1)):
        return remark("hand-conversion")
    return None


def _temperature_doubt(trial: Trial, nodes: Sequence[Node], ratio: float, budget: Budget) -> Remark | None:
    if abs(ratio - 1) < 1e-3:
        return remark("rounded-zero")
    units = [result_unit(node) for node in nodes]
    if units[0] and units[1]:
        as_differences = _bare_ratio(trial, nodes, budget) * float(size_of(units[0]) / size_of(units[1]))
        if not _is_near(as_differences, 1):
            return None
    return remark("temperature-difference")


def _is_conversion(ratio: float, result: Node) -> bool:
    """Whether a ratio is that of two units for the same thing."""
    unit = result_unit(result) or ()
    size = float(size_of(unit))
    if not 0 < ratio < math.inf or not 0 < size < math.inf:
        return math.isnan(ratio)
    for factor in (size, *CONVERSIONS):
        for rest in (ratio * factor, ratio / factor):
            decades = round(math.log10(rest))
            scaled = factor in (1, size, 3600, 1.602) or not decades
            if scaled and _is_near(rest, 10.0**decades) and not _is_near(ratio, 1):
                return True
    return False


def _hand_conversions(nodes: Sequence[Node]) -> list[float]:
    """The bare numbers that look like factors between the units at hand."""
    units = [parse_unit(node.text) or () for node in tree.find(Kind.UNIT, *nodes)]
    sizes = {float(size_of(own)) for unit in units for own in (unit, *((factor,) for factor in unit))}
    factors = {one / other for one in sizes for other in (*sizes, 1.0)} | {*BY_HAND}
    numbers = [_estimate(part) for number in coefficients(*nodes) for part in (number, *number.children)]
    numbers += [math.prod(map(_estimate, filter(is_bare, node.children))) for node in tree.find(Kind.MULTIPLY, *nodes)]
    converting = (n for n in numbers if any(_is_near(n, own) or _is_near(n * own, 1) for own in factors))
    return [number for number in converting if not _is_near(number, 1)]


def _estimate(number: Node) -> float:
    value = exact_value(number)
    return float(value) if value and 1e-300 < abs(value) < 1e300 else math.nan


def _bare_ratio(trial: Trial, nodes: Sequence[Node], budget: Budget) -> float:
    reading = trial.reading._replace(value=tuple(map(without_units, nodes)))
    bare = attempt(reading, replace(trial.facts, definitions=(), equations=()), budget)
    return 1.0 if bare.agrees else _ratio(bare.comparison.witness) if bare.comparison else math.nan


def _ratio(seen: Observation) -> float:
    if seen.left is None or isinstance(seen.left, Matrix) or isinstance(seen.right, Matrix):
        return math.nan
    return complex(seen.left / seen.right).real if not seen.right.contains(0) else math.inf


def _is_near(value: float, target: float) -> bool:
    return math.isclose(value, target, rel_tol=CLOSE)
