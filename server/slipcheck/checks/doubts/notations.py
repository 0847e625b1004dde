"""Everyday and specialist notations that read as wrong when taken literally."""

import math
import re
from collections.abc import Callable

from slipcheck.document.step import Sides, Step
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.exact import exact_value
from slipcheck.expr.tree import Kind, Node
from slipcheck.lower.lowering import has_integration_constant
from slipcheck.parse.pieces import ROUND, SQUARE, Run, spell, split

BRACKETED_NUMBER = re.compile(r"-?\((?:\d+|\\frac\{\d+\}\{\d+\})\)")
CROSSED_LETTERS = re.compile(r"(?<![\\a-zA-Z])([a-zA-Z])\\times (?!\1)[a-zA-Z](?![\^a-zA-Z])")
STARRED_FUNCTION = re.compile(r"(?:log|ln|lg)\^\{(?:\*|\\star|\+)\}")
REMAINDERS = (r"\epsilon", r"\varepsilon")
EXTERIOR_DERIVATIVE = re.compile(r"d\(.*(?<![a-z\\])[a-z]?d[a-z]")
NUMBER_SET = re.compile(r"\\mathbb\{[NZQRC]\}")


def _spelled(step: Step) -> tuple[str, str]:
    return spell(step.link.left.run), spell(step.link.right.run)


def converts_base(step: Step) -> bool:
    """Whether each side is one number, and shows its base: by a subscript, or by a digit too large for the other's."""
    numbers = [run[0] for run in (step.link.left.run, step.link.right.run) if len(run) == 1 and run[0].text.isdigit()]
    bases = [spell(own.script("_")) for own in numbers]
    if len(numbers) != 2 or not (base := max(bases)).isdigit():
        return False
    return all(own.script("_") or int(max(own.text)) >= int(base) for own in numbers)


def _is_idly_bracketed(step: Step, sides: Sides) -> bool:
    """Whether a whole side is one number in brackets, which arithmetic has no need of."""
    return any(map(BRACKETED_NUMBER.fullmatch, _spelled(step)))


def _crosses_letters(step: Step, sides: Sides) -> bool:
    return any(map(CROSSED_LETTERS.search, _spelled(step)))


def _stars_a_logarithm(step: Step, sides: Sides) -> bool:
    return any(map(STARRED_FUNCTION.search, _spelled(step)))


def _has_number_set(step: Step, sides: Sides) -> bool:
    return any(NUMBER_SET.match(name) for side in sides for name in side.free)


def _counts_primes(step: Step, sides: Sides) -> bool:
    run = step.link.left.run
    return [piece.text for piece in run] == [r"\pi", ROUND] and not run[1].scripts and sides[1].text.isdigit()


def _has_intervals(step: Step, sides: Sides) -> bool:
    def has_pair(run: Run) -> bool:
        return any(piece.text == SQUARE and len(split(piece.parts[0], (",",))) == 2 for piece in run)

    return "intervals" in step.facts.topics and has_pair(step.link.left.run) and has_pair(step.link.right.run)


def _omits_limits(step: Step, sides: Sides) -> bool:
    """An antiderivative would vary with its variable, and the 1 of `\\int \\rho dV = 1` does not."""
    for side, other in (sides, sides[::-1]):
        variables = {part.children[1].text for part in tree.find(Kind.INTEGRAL, side) if not part.binds}
        is_total = variables.isdisjoint(other.mentions) and Kind.INTEGRAL not in other.kinds
        if variables and is_total and not has_integration_constant(other):
            return True
    return False


def _gains_second_order(step: Step, sides: Sides) -> bool:
    if EXTERIOR_DERIVATIVE.match(_spelled(step)[0]):
        return True
    products = tree.find(Kind.MULTIPLY, sides[1])
    return any(sum(factor.kind == Kind.DIFFERENTIAL for factor in part.children) > 1 for part in products)


def _differentiates_a_conjugate(step: Step, sides: Sides) -> bool:
    variables = {own.text for part in tree.find(Kind.DERIVATIVE, *sides) for own in part.children[1:]}
    conjugates = (part for part in tree.find(Kind.FUNCTION, *sides) if part.text == "conjugate")
    return any(part.children[0].text in variables for part in conjugates if part.children[0].kind == Kind.SYMBOL)


def _adds_percentage(step: Step, sides: Sides) -> bool:
    """`80 + 25\\%` is what a till makes of it, but `1 + 5\\%` is a growth factor."""
    return any(
        first.kind == Kind.NUMBER and (exact_value(first) or 0) > 1 and any(map(_is_percentage, rest))
        for first, *rest in map(tree.terms_of, sides)
    )


def _works_in_percent(step: Step, sides: Sides) -> bool:
    """In `3 + 6 = 9\\%`, only the result has its sign."""
    value = exact_value(sides[0]) if sides[0].kind == Kind.ADD else None
    return value is not None and value > 1 and sides[1].text == "percent" and exact_value(sides[1].children[0]) == value


def _is_percentage(term: Node) -> bool:
    return tree.unsigned(term).text == "percent"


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


def _has_remainders(step: Step, sides: Sides) -> bool:
    """Like `o(x)`, the `x \\epsilon(x)` of an expansion stands for another function wherever it appears."""

    def has_remainder(side: Node) -> bool:
        products = tree.find(Kind.MULTIPLY, side)
        calls = ((product, call) for product in products for call in product.children if call.kind == Kind.CALL)
        return any(
            call.children[0].text in REMAINDERS and any(own.free == call.children[1].free for own in product.children)
            for product, call in calls
        )

    return all(map(has_remainder, sides))


def _squares_spin_matrices(step: Step, sides: Sides) -> bool:
    squared = (part.children[0] for part in tree.find(Kind.POWER, sides[0]) if part.children[0].kind == Kind.ADD)
    return any(sum(name.startswith((r"\sigma_", r"\gamma_")) for name in own.free) > 1 for own in squared)


def _permutes_arguments(step: Step, sides: Sides) -> bool:
    """A step that only reorders the arguments of an unknown function uses a symmetry."""

    def in_order(node: Node) -> Node:
        is_call = node.kind == Kind.CALL and not node.text
        return node.rebuilt((node.children[0], *sorted(node.children[1:], key=repr))) if is_call else node

    return Kind.CALL in sides[0].kinds and tree.rewrite(sides[0], in_order) == tree.rewrite(sides[1], in_order)


def _overloads_a_name(step: Step, sides: Sides) -> bool:
    """`V(s)` and `V(s; \\gamma)` are two functions, which only the text relates."""
    forms = {(own.children[0], len(own.children)) for own in tree.find(Kind.CALL, *sides)}
    return len(forms) > len({head for head, _ in forms})


def _differentiates_at_a_point(step: Step, sides: Sides) -> bool:
    """In `\\partial_z v(0, t)`, the point is put in after the derivative is taken."""
    calls = (own.children for own in tree.find(Kind.DERIVATIVE, *sides) if own.children[0].kind == Kind.CALL)
    return any(by.text not in call.free and not all(own.free for own in call.children) for call, by, *_ in calls)


def _multiplies_out_a_shift(step: Step, sides: Sides) -> bool:
    """The `I` of `A - \\lambda I` leaves no trace, even where nothing says that `A` is a matrix."""
    sums = ([*map(tree.unsigned, own.children)] for own in tree.find(Kind.ADD, *sides))
    return sum("I" in side.free for side in sides) == 1 and any(
        any(tree.factors_of(own)[-1].text == "I" for own in terms)
        and any(own.kind == Kind.SYMBOL and own.text != "I" and own.text[0].isupper() for own in terms)
        for terms in sums
    )


NOTATIONS: dict[str, Callable[[Step, Sides], bool]] = {
    "idle-brackets": _is_idly_bracketed,
    "crossed-letters": _crosses_letters,
    "starred-logarithm": _stars_a_logarithm,
    "number-set": _has_number_set,
    "prime-counting": _counts_primes,
    "intervals": _has_intervals,
    "omitted-limits": _omits_limits,
    "wedge": _gains_second_order,
    "fixed-conjugate": _differentiates_a_conjugate,
    "added-percentage": _adds_percentage,
    "in-percent": _works_in_percent,
    "anticommuting": _squares_spin_matrices,
    "remainder": _has_remainders,
    "permuted-arguments": _permutes_arguments,
    "overloaded": _overloads_a_name,
    "derivative-at-a-point": _differentiates_at_a_point,
    "shifted-matrix": _multiplies_out_a_shift,
    "whole-count": _counts_whole_ones,
}
