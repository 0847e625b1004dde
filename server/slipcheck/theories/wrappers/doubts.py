"""Why a step may be right although its insides differ."""

from collections.abc import Callable

from slipcheck.checks.trials import Trial, attempt
from slipcheck.document.step import Sides, Step
from slipcheck.evidence import Evidence, Remark, remark, untested
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter
from slipcheck.numeric.evaluate import Budget
from slipcheck.read.readings import Reading
from slipcheck.theories.wrappers.model import INTEGRAL, KINKS, OPTIMUM, UNSAMPLED, is_constant, outside, wrappers_in


def examine(step: Step) -> Evidence | None:
    """Three points can satisfy a bound that an integral does not."""
    is_bound = step.link.sign not in words.EQUATIONS | {words.DEMANDED}
    return untested(remark("wrapped-bound")) if is_bound and wrappers_in(*step.sides) else None


def doubt_agreement(step: Step, trial: Trial) -> Remark | None:
    return doubt_about_signs(trial.reading.value, wrappers_in)


def doubt_about_signs(sides: Sides, find: Callable[[Node], list[Node]]) -> Remark | None:
    """A positive model cannot tell the integral of `|f|` from that of `f`. `find` gives the wrappers of a side."""
    if not all(map(find, sides[:2])):
        return None

    def kinked(side: Node) -> set[tuple[str, bool]]:
        inside = {part for own in find(side) for part in own.parts}
        kinks = (own for own in _kinks(side) if own in inside or find(own))
        return {(name, own in inside) for own in kinks for name in own.free}

    return remark("sign-inside") if kinked(sides[0]) != kinked(sides[1]) else None


def _kinks(side: Node) -> list[Node]:
    """The parts that forget a sign. The square of a modulus has nothing to forget."""
    squared = {own.children[0] for own in tree.find(Kind.POWER, side) if own.children[1] == tree.TWO}
    calls = (own for own in tree.find(Kind.FUNCTION, side) if own not in squared)
    return [own for own in calls if own.text in KINKS or (own.text == "sqrt" and own.children[0].kind == Kind.POWER)]


def signs(sides: Sides) -> Remark | None:
    return remark("wrapped") if wrappers_in(*sides) else None


def explain_difference(trial: Trial, sides: Sides, budget: Budget) -> Remark | None:
    left, right = (wrappers_in(side) for side in sides[:2])
    if not left and not right:
        is_defined = any(wrappers_in(fact.left, fact.right) for fact in trial.used)
        return remark("other-wrapper") if is_defined else None
    if {own.children[0] for own in left} != {own.children[0] for own in right}:
        return remark("other-wrapper")
    moved = [{part for part in tree.walk(*side) if part.kind in UNSAMPLED} for side in (left, right)]
    if moved[0] != moved[1]:
        return remark("by-parts")
    inside = frozenset[str]().union(*(own.children[1].free for own in (*left, *right)))
    if not all(is_constant(name, trial.facts) for name in inside & outside(*sides[:2])):
        return remark("taken-out")
    if any(own.children[2] == INTEGRAL for own in left) and _holds_reflected(trial, sides, budget):
        return remark("by-symmetry")
    optima = [own for own in (*left, *right) if own.children[2] == OPTIMUM]
    if optima and not (len(optima) == 2 and {*optima} == {*sides[:2]} and _moves_the_optimum(trial, optima, budget)):
        return remark("same-optimum")
    return None


def _holds_reflected(trial: Trial, sides: Sides, budget: Budget) -> bool:
    """With the sign of one letter changed on the right, if that is a coordinate or is named in the measure."""
    names = sides[1].free - {own.children[0].text for own in wrappers_in(sides[1])}
    measures = "".join(own.children[0].text.rpartition("d")[2] for own in wrappers_in(sides[1]))
    letters = {core_letter(name.rstrip("~")) for name in names}
    for letter in sorted(own for own in letters if own in measures or own in ("x", "y", "z")):
        mirrored = {name: tree.negate(tree.symbol(name)) for name in names if core_letter(name.rstrip("~")) == letter}
        if attempt(Reading((sides[0], tree.substitute(sides[1], mirrored))), trial.facts, budget).agrees:
            return True
    return False


def _moves_the_optimum(trial: Trial, optima: list[Node], budget: Budget) -> bool:
    """Whether two sums differ by more than a factor and a constant. Any other change may be a monotone function."""
    one, other = (own.children[1] for own in optima)
    bound = [name for name in sorted(one.free & other.free) if name.endswith("~")]
    if len(bound) != 1 or one.kind != other.kind or one.kind not in (Kind.SUM, Kind.ADD):
        return False

    def rise(body: Node, point: int) -> Node:
        return tree.subtract(*(tree.substitute(body, {bound[0]: tree.number(at)}) for at in (point, 1)))

    crossed = (tree.multiply(rise(one, 2), rise(other, 3)), tree.multiply(rise(one, 3), rise(other, 2)))
    return attempt(Reading(crossed), trial.facts, budget).differs
