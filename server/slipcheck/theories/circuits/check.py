"""A printed complex result is rounded part by part: magnitude and phase, or real and imaginary part."""

from typing import NamedTuple

from slipcheck.checks import witness
from slipcheck.checks.trials import Trial, attempt, imposing
from slipcheck.checks.values import rounding
from slipcheck.document.step import Sides, Step
from slipcheck.evidence import Evidence, Remark, holding, remark
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.exact import exact_value
from slipcheck.expr.facts import Facts
from slipcheck.expr.tree import IMAGINARY, ONE, TWO, Kind, Node
from slipcheck.numeric.compare import free_names
from slipcheck.numeric.evaluate import Budget, last_place
from slipcheck.read.readings import Reading
from slipcheck.theories.circuits.reading import is_polar

# Rounded values that were carried along can move a result by this many of its last digits.
CARRIED_DIGITS = 3


class Part(NamedTuple):
    printed: Node  # the digits
    error: Node  # the true value less the printed one


def examine(step: Step) -> Evidence | None:
    is_approximate = step.link.sign in words.APPROXIMATES
    if not (is_approximate or step.link.sign in words.EQUALS):
        return None
    left, right = step.sides
    if right.free or IMAGINARY not in tree.walk(right):
        return None
    if not (is_approximate or any(map(rounding.is_decimal, tree.walk(left, right)))):
        return None
    budget = step.budget()
    trial = attempt(Reading(step.sides), imposing(step.facts), budget)
    parts = _parts(trial) if trial.differs else []
    # A whole number beside decimals, as in `5\angle 53.13^\circ`, is exact unless it has several digits.
    is_rounded = [is_approximate or rounding.is_decimal(own.printed) or len(own.printed.text) > 1 for own in parts]
    trials = [_within(own, 1 if loose else 0, budget) for own, loose in zip(parts, is_rounded, strict=True)]
    if not trials or not all(own.agrees for own in trials):
        return None
    grounds = tuple(ground for own in trials for ground in own.grounds)
    return holding(remark("rounded"), **witness.details(step, trial) | {"grounds": grounds})


def explain_difference(trial: Trial, sides: Sides, budget: Budget) -> Remark | None:
    parts = _parts(trial) if IMAGINARY in tree.walk(sides[1]) else []
    has_decimals = any(map(rounding.is_decimal, tree.walk(*sides)))
    if not parts or not (has_decimals or any(map(is_polar, tree.walk(*sides)))):
        return None
    widths = [2 * CARRIED_DIGITS if rounding.is_decimal(own.printed) else 1 for own in parts]
    is_near = all(_within(own, width, budget).agrees for own, width in zip(parts, widths, strict=True))
    return remark("cut-off") if is_near else None


def _within(part: Part, width: int, budget: Budget) -> Trial:
    """That the error rounds to zero, in steps of this many last digits; or with no width, a hundredth of one."""
    size = tree.number(last_place(part.printed) * (width or 1) / (1 if width else 100))
    count = tree.function("floor", tree.add(tree.divide(part.error, size), tree.divide(ONE, TWO)))
    return attempt(Reading((count, tree.ZERO)), Facts(), budget)


def _parts(trial: Trial) -> list[Part]:
    result = trial.reading.value[1]
    if trial.problem is None or free_names(trial.problem) or result.free:
        return []
    while result.kind == Kind.UNIT and result.children:
        result = result.children[0]
    # The lowered sides may be in another unit, which their ratio does not feel.
    ratio = tree.divide(*trial.problem.sides[:2])
    if is_polar(result):
        magnitude, phase = result.children[0], tree.unsigned(result.children[1].children[0].children[1])
        unit, phase = (phase.children[1], tree.unsigned(phase.children[0])) if phase.text == "degrees" else (ONE, phase)
        if magnitude.kind != Kind.NUMBER or phase.kind != Kind.NUMBER:
            return []
        stretch = tree.multiply(magnitude, tree.subtract(tree.function("abs", ratio), ONE))
        return [Part(magnitude, stretch), Part(phase, tree.divide(tree.function("arg", ratio), unit))]
    printed = {}
    for term in map(tree.unsigned, tree.terms_of(result)):
        factors = [own.children[0] if own.kind == Kind.UNIT and own.children else own for own in tree.factors_of(term)]
        numbers = [own for own in factors if own != IMAGINARY]
        if len(numbers) != 1 or numbers[0].kind != Kind.NUMBER or not exact_value(numbers[0]):
            return []
        printed["im" if IMAGINARY in factors else "re"] = numbers[0]
    if len(printed) < len(tree.terms_of(result)):
        return []
    bare = tree.rewrite(result, lambda part: part.children[0] if part.kind == Kind.UNIT and part.children else part)
    error = tree.multiply(bare, tree.subtract(ratio, ONE))
    return [
        Part(printed.get(name) or printed["im"], tree.function(name, error)) for name in ("re", "im") if "im" in printed
    ]
