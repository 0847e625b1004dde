"""Everyday and specialist notations that read as wrong when taken literally."""

import math
import re

from slipcheck.checks.step import Sides, Step
from slipcheck.numeric.lowering import has_integration_constant
from slipcheck.syntax import tree
from slipcheck.syntax import vocabulary as words
from slipcheck.syntax.exact import exact_value
from slipcheck.syntax.pieces import ROUND, SQUARE, Run, spell, split
from slipcheck.syntax.tree import Kind, Node

WHOLE_OR_FRACTION = re.compile(r"\d+|\\frac\{\d+\}\{\d+\}")


def other_notation(step: Step, sides: Sides) -> str:
    """What else a failing equation may mean, or nothing."""
    if _is_idly_bracketed(step.link.left.run) or _is_idly_bracketed(step.link.right.run):
        return "the brackets may denote a cycle, an ideal or a Legendre symbol"
    if "intervals" in step.facts.topics and _has_interval(step.link.left.run) and _has_interval(step.link.right.run):
        return "the pairs may be intervals"
    if _omits_limits(*sides) or _omits_limits(*sides[::-1]):
        return "the integral may be over a whole range that is not shown"
    if any(map(_adds_percentage, sides)):
        return "the percentage may be of the amount before it"
    if _counts_whole_ones(step, sides):
        return "the result may be a quotient or a count, rounded down or up"
    return ""


def _is_idly_bracketed(run: Run) -> bool:
    """Whether a whole side is one number in brackets, which arithmetic has no need of."""
    if len(run) != 1 or run[0].text != ROUND or run[0].scripts:
        return False
    return bool(WHOLE_OR_FRACTION.fullmatch(spell(run[0].parts[0])))


def _omits_limits(side: Node, other: Node) -> bool:
    """An antiderivative would vary with its variable, and the 1 of `\\int \\rho dV = 1` does not."""
    variables = {part.children[1].text for part in tree.find(Kind.INTEGRAL, side) if not part.binds}
    is_total = variables.isdisjoint(other.mentions) and Kind.INTEGRAL not in other.kinds
    return bool(variables) and is_total and not has_integration_constant(other)


def _has_interval(run: Run) -> bool:
    return any(piece.text == SQUARE and len(split(piece.parts[0], (",",))) == 2 for piece in run)


def _adds_percentage(side: Node) -> bool:
    """`80 + 25\\%` is what a till makes of it, but `1 + 5\\%` is a growth factor."""
    first, *rest = tree.terms_of(side)
    is_amount = first.kind == Kind.NUMBER and (exact_value(first) or 0) > 1
    return is_amount and any(tree.unsigned(term).text == "percent" for term in rest)


def _counts_whole_ones(step: Step, sides: Sides) -> bool:
    """`50 \\div 7 = 7` drops a remainder, and `4.17 \\approx 5` hires whole coaches."""
    value = exact_value(sides[0]) if sides[1].text.isdigit() else None
    if value is None or value < 1:
        return False
    result = int(sides[1].text)
    if step.link.sign in words.APPROXIMATES:
        return result in (math.floor(value), math.ceil(value))
    divides = sides[0].kind == Kind.DIVIDE and any(piece.is_sign(("/", r"\div")) for piece in step.link.left.run)
    return divides and result == math.floor(value)
