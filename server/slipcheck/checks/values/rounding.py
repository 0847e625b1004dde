"""Decimals are exact, except that a printed result stands for its rounding interval."""

from dataclasses import dataclass, replace
from fractions import Fraction

from slipcheck.checks.repair.edits import Edit
from slipcheck.checks.trials import Trial
from slipcheck.document.step import Sides
from slipcheck.evidence import Remark, remark
from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError, UndefinedError
from slipcheck.expr.exact import exact_value, is_power_of_ten
from slipcheck.expr.tree import Kind, Node
from slipcheck.numeric import matrices
from slipcheck.numeric.backends import BALLS, precision
from slipcheck.numeric.compare import BITS, Observation, differences, free_names, observe
from slipcheck.numeric.evaluate import Budget, as_integer, last_place
from slipcheck.numeric.matrices import Matrix, Value
from slipcheck.numeric.problem import Problem
from slipcheck.numeric.sampling import Sample
from slipcheck.theory import theories

SLACK, STEADY = 1 + 1e-9, 1.01
# Two digits are never further off than this. With one, `1/4 = 0.3` would be a rounding.
COARSEST = 0.05
# A long result that is off by less was worked out from more digits, or fewer, than are printed.
FINEST = 2e-5


@dataclass(frozen=True)
class Miss:
    """How far apart two sides are."""

    relative: float
    last_digits: float | None  # in units of the last printed digit, if a side is a printed result
    printed: Node | None
    inputs_explain: bool  # the sides overlap if every decimal is taken as rounded
    has_decimals: bool
    doubt: Remark | None = None  # from a theory, such as a conversion of units by hand
    fractional: bool = False  # the other side is no whole number, so a whole result must have been rounded
    is_steady: bool = True  # it is the same at every point, as it is if only a coefficient was rounded


def printed_number(side: Node) -> Node | None:
    """The digits of a result such as `-3.2 \\times 10^4 m`, `75\\%` or `0.87 v`."""
    side = tree.unsigned(side)
    if side.kind == Kind.NUMBER:
        return side
    if side.text in ("percent", "degrees") or (side.kind == Kind.UNIT and side.children):
        return printed_number(side.children[0])
    if side.kind != Kind.MULTIPLY or not all(map(_is_scale, side.children[1:])):
        return None
    found = printed_number(side.children[0])
    return found if found and (is_decimal(found) or not side.free) else None


def _is_scale(factor: Node) -> bool:
    base = factor.children[0] if factor.kind == Kind.POWER else factor
    if base.kind == Kind.UNIT:
        return all(map(is_power_of_ten, base.children))
    return base.kind == Kind.SYMBOL or (base == tree.TEN and factor != base)


def is_decimal(node: Node) -> bool:
    return node.kind == Kind.NUMBER and "." in node.text


def measure_miss(trial: Trial, sides: Sides, approximate: bool, budget: Budget) -> Miss | None:
    """None if the sides hold no rounded number, or cannot be evaluated."""
    problem = trial.problem
    if problem is None or trial.comparison is None or trial.comparison.witness.left is None:
        return None
    inputs = [*sides, *(side for fact in trial.used for side in (fact.left, fact.right))]
    has_decimals = any(map(is_decimal, tree.find(Kind.NUMBER, *inputs)))
    found = [(number, at) for at in (1, 0) if (number := printed_number(sides[at])) and exact_value(number)]
    found.sort(key=lambda pair: -_precision(pair[0], approximate))
    doubt = next(filter(None, (theory.explain_difference(trial, sides, budget) for theory in theories())), None)
    if not has_decimals and not approximate and not doubt and not (found and not free_names(problem)):
        return None
    try:
        seen = [trial.comparison.witness]
        for seed, style in enumerate(("fraction", "large") if free_names(problem) else ()):
            seen += observe(problem, Sample(seed + 40, style), budget)
        misses = [_relative(observation, found[0][1] if found else 1) for observation in seen]
        explained = has_decimals and all(_overlaps(problem, observation) for observation in seen)
    except (UndefinedError, UndecidedError):
        return Miss(1.0, None, None, has_decimals, has_decimals, doubt)
    relative = max(misses)
    if not found:
        return Miss(relative, None, None, explained, has_decimals, doubt)
    printed, at = found[0]
    own, other = (seen[0].left, seen[0].right)[:: -1 if at else 1]
    # Digits that go on may have been cut off, which leaves the number up to a whole unit short.
    is_cut_off = printed.text.endswith("...") and _is_smaller(own, other)
    digits = relative / _precision(printed, approximate) / (2 if is_cut_off else 1)
    fractional = len(seen) == 1 and _is_fractional(other)
    return Miss(relative, digits, printed, explained, has_decimals, doubt, fractional, relative <= min(misses) * STEADY)


def _is_smaller(one: Value, other: Value) -> bool:
    with precision(BALLS, BITS):
        sizes = [BALLS.absolute(matrices.entries(value)[0]) for value in (one, other)]
        return bool((sizes[0] - sizes[1]).real < 0)


def _is_fractional(value: Value) -> bool:
    with precision(BALLS, BITS):
        return not isinstance(value, Matrix) and BALLS.magnitude(value) < 50 and as_integer(BALLS, value) is None


def _precision(number: Node, approximate: bool) -> float:
    """The last digit's share of a number. After `\\approx`, the zeros that end 3700 only hold places."""
    zeros = len(number.text) - len(number.text.rstrip("0")) if approximate and number.text.isdigit() else 0
    unit = last_place(number) * 10**zeros
    return max(float(unit / (exact_value(number) or Fraction(1))), 1e-300)


def _relative(observation: Observation, reference: int) -> float:
    with precision(BALLS, BITS):
        gap = max(map(BALLS.magnitude, differences(observation.point, observation.left, observation.right)))
    size = max(map(BALLS.magnitude, matrices.entries((observation.left, observation.right)[reference])))
    return 0.0 if gap == float("-inf") else float(2 ** max(min(gap - size, 1000), -1000))


def _overlaps(problem: Problem, observation: Observation) -> bool:
    point = replace(observation.point, known={}, rounding=True, watching=False)
    with precision(BALLS, BITS):
        try:
            gaps = differences(point, *(point.finite(side) for side in problem.sides[:2]))
        except UndefinedError:
            return True
    return all(gap.contains(0) for gap in gaps)


def is_rounded(miss: Miss, approximate: bool) -> bool:
    """Whether the printed result is the other side, rounded."""
    if miss.printed is None or miss.last_digits is None or miss.last_digits > 0.5 * SLACK:
        return False
    if not approximate and (miss.relative > COARSEST or not miss.is_steady):
        return False
    return approximate or is_decimal(miss.printed) or (miss.has_decimals and len(miss.printed.text) > 1)


def only_rounds(edit: Edit, sides: Sides) -> bool:
    """Whether, among decimals, an edit moves a number that is not the printed result by no more than rounding does."""
    old, new = exact_value(edit.site.node), exact_value(edit.new)
    if edit.kind != "number" or not old or new is None or edit.site.node in map(printed_number, sides):
        return False
    return any(map(is_decimal, tree.walk(*sides))) and abs(new - old) <= min(last_place(edit.site.node) * 5, old / 40)


def rounding_doubt(miss: Miss) -> Remark | None:
    """Why a miss may be no slip."""
    digits, printed = miss.last_digits, miss.printed
    if printed is not None and digits is not None:
        whole = not is_decimal(printed)
        rounds = whole and (miss.has_decimals or miss.fractional)
        zeros = len(printed.text) - len(printed.text.rstrip("0")) if rounds else 0
        # 700 is a fair rounding of 667, but 10 is more likely a slip for 12.5.
        near = miss.relative < 0.02 or (zeros > 1 and digits < 10**zeros / 2 and miss.relative < 0.1)
        if digits < 10**zeros / SLACK**2 and (not whole or near):
            return remark("cut-off")
    if miss.has_decimals and digits is not None and 1 < digits < 100 and miss.relative < FINEST:
        return remark("rounded-inputs")
    if miss.inputs_explain and (miss.relative < 0.03 or (digits is not None and digits < 10 and miss.relative < 0.2)):
        return remark("rounded-inputs")
    return miss.doubt
