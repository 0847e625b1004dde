"""Whether an approximation that holds in no limit is a slip, and the edit that mends it."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice

from slipcheck.checks import witness
from slipcheck.checks.doubts.omissions import only_omits
from slipcheck.checks.doubts.text import doubts_in_text
from slipcheck.checks.repair.search import Repair, describe_repair, edited_sides, small_repairs
from slipcheck.checks.trials import Trial
from slipcheck.checks.values.rounding import is_decimal
from slipcheck.evidence import Evidence, Mark, Remark, failing, observed, remark
from slipcheck.expr import tree
from slipcheck.expr.errors import OutOfWorkError, UndecidedError
from slipcheck.expr.tree import Kind, Node
from slipcheck.findings import Span
from slipcheck.numeric.backends import BALLS
from slipcheck.numeric.compare import confirm
from slipcheck.numeric.problem import Problem
from slipcheck.theories.approximations.approaches import Approach
from slipcheck.theories.approximations.claims import Claim, has_sum, is_exact, is_expansion, only_drops
from slipcheck.theories.approximations.regime import SIMILAR
from slipcheck.theories.approximations.remainder import Gauge, has_coefficient, measure

MOST_EDITS, SIMPLE = 70, 25
# In binary digits: a value within this of 1 has a finite limit.
FINITE = 24
# A factor such as pi may be rounded by this share.
ROUNDING = 0.25


def find_slip(claim: Claim, meant: list[Approach]) -> Evidence | Remark | None:
    """A failure, or why a failure shows nothing."""
    problem, (left, right) = claim.problem, claim.problem.sides
    meant = [own for own in meant if right.free - left.free <= own.names]
    if not meant or _is_rounded_or_reversed(claim):
        return None
    leading = [(own, measure(problem, own, claim.budget, Gauge.WHOLE)) for own in meant]
    close = [own for own, trial in leading if trial.agrees]
    if not claim.smalls:
        close = [own for own in close if _is_series(right, own) or (is_expansion(claim) and has_sum(right, own))]
    if close and any(_holds_part_by_part(claim, left, right, own) for own in close[:2]):
        return remark("part-by-part")
    if close and claim.step.link.sign == SIMILAR and not _is_series(right, close[0]):
        return None
    if not close and not claim.smalls and not is_expansion(claim):
        return None
    candidates = (close or [own for own, trial in leading if _is_simple_multiple(trial)] or meant)[:2]
    approach, repair = candidates[0], None
    with suppress(OutOfWorkError), claim.budget.capped(claim.budget.work // 3) as share:
        mended = ((own, one) for own in candidates for one in _repairs(claim._replace(budget=share), own, bool(close)))
        approach, repair = next(mended, (approach, None))
    trial = measure(problem, approach, claim.budget, thorough=True)
    if not trial.differs or not (repair or _is_plain(claim, approach, trial, bool(close))):
        return None
    assert trial.problem and trial.comparison
    if not confirm(trial.problem, trial.comparison.witness, claim.step.budget()):
        return remark("unconfirmed")
    return _failure(claim, approach, trial, repair, bool(close))


def _is_simple_multiple(trial: Trial) -> bool:
    """Of the limits that fail, the one that is meant is likely off by a small fraction, or by its root."""
    square = _ratio(trial) ** 2 if 1 / SIMPLE < abs(_ratio(trial)) < SIMPLE else 0
    return abs(square - float(Fraction(square.real).limit_denominator(SIMPLE**2))) < 1e-12 * abs(square)


def _ratio(trial: Trial) -> complex:
    seen = trial.comparison.witness if trial.comparison else None
    return complex(seen.left / seen.right) if seen else 0


def _is_rounded_or_reversed(claim: Claim) -> bool:
    """A plain number is rounded, and in `n \\approx n - 1` it is the left side that drops a term."""
    left, right = claim.problem.sides
    kinds = left.kinds.union(*(small.kinds for small in claim.smalls))
    is_bare = kinds.isdisjoint((Kind.ADD, Kind.FUNCTION, Kind.CALL, *tree.BINDERS))
    # So does a plain sum that comes again on the right, which may also be an equation to solve.
    one, other = claim.reading.value
    is_bare |= one.kinds <= {Kind.ADD, Kind.NEGATE, Kind.SYMBOL, Kind.NUMBER} and one.free <= other.free
    return is_bare or not right.free or only_omits((right, left))


def _is_series(side: Node, approach: Approach) -> bool:
    """Whether it is one sum, or a multiple of one, in which the limit shows."""
    if side.kind == Kind.ADD:
        below = (own.children[1] for own in tree.find(Kind.DIVIDE, side))
        return has_sum(side, approach) and not any(has_sum(own, approach) for own in below)
    sums = [at for at, own in enumerate(side.children) if has_sum(own, approach)]
    is_multiple = side.kind in (Kind.MULTIPLY, Kind.NEGATE) or (side.kind == Kind.DIVIDE and sums == [0])
    return is_multiple and len(sums) == 1 and _is_series(side.children[sums[0]], approach)


def _holds_part_by_part(claim: Claim, left: Node, right: Node, approach: Approach) -> bool:
    """`\\sin x \\cos x \\approx x (1 - x^2/2)` is a fair first step, though its cubic term is incomplete."""
    if (left.kind, left.text, len(left.children)) != (right.kind, right.text, len(right.children)) or not left.children:
        return False
    return all(
        one == other
        or measure(Problem((one, other), claim.problem.model), approach, claim.budget).agrees
        or _holds_part_by_part(claim, one, other, approach)
        for one, other in zip(left.children, right.children, strict=True)
    )


def _may_drop_factors(claim: Claim, approach: Approach) -> bool:
    """After `\\sim`, or beside an exponential, a side with no numerical factor does not claim to have the right one."""
    right = claim.problem.sides[1]
    exponents = [own.children[-1] for own in tree.walk(right) if own.kind == Kind.POWER or own.text == "exp"]
    is_loose = claim.step.link.sign == SIMILAR or any(not own.free.isdisjoint(approach.values) for own in exponents)
    return is_loose and not has_coefficient(right) and not _is_series(right, approach)


def _repairs(claim: Claim, approach: Approach, is_close: bool) -> Iterator[Repair]:
    only_exponents = not is_close and _may_drop_factors(claim, approach)
    for repair in islice(small_repairs(claim.step, claim.reading.value), MOST_EDITS):
        if not repair.side or (only_exponents and not _is_in_exponent(claim.reading.value[1], repair.edit.site.path)):
            continue
        # Where one factor makes the sides equal, a constant was rounded or dropped, and no limit was taken.
        if _mends(claim, repair.sides[1], approach) and (
            is_close or not is_exact(claim, claim.with_right(repair.sides[1]))
        ):
            yield repair


def _is_in_exponent(node: Node, path: tuple[int, ...]) -> bool:
    if not path:
        return False
    return (
        node.text == "exp"
        or (node.kind == Kind.POWER and path[0] == 1)
        or _is_in_exponent(node.children[path[0]], path[1:])
    )


def _mends(claim: Claim, right: Node, approach: Approach) -> bool:
    try:
        problem = claim.with_right(right)
    except UndecidedError:
        return False
    trial = measure(problem, approach, claim.budget, order=claim.regime.order)
    return trial.agrees and not only_drops(claim, problem, approach)


def _is_plain(claim: Claim, approach: Approach, trial: Trial, is_close: bool) -> bool:
    """Whether nothing is left unknown that could explain a failure which no edit mends."""
    (left, right), step = claim.problem.sides, claim.step
    if step.link.sign == "=" or Kind.CALL in left.kinds | right.kinds or any(map(is_decimal, tree.walk(left, right))):
        return False
    others = (fact for fact in step.facts.equations if fact.left != step.sides[0])
    is_tied = any(len(fact.free & left.free) > 1 for fact in others)
    if (
        is_tied
        or not all(fact.firm for fact in claim.used if fact.sign == "=")
        or left.free - right.free - approach.names
    ):
        return False
    if is_close:
        return (claim.is_firm or is_expansion(claim)) and _is_series(right, approach)
    assert trial.comparison
    one, other = map(BALLS.magnitude, (trial.comparison.witness.left, trial.comparison.witness.right))
    # The zero of an energy is often moved without a word.
    drops_constant = abs(one) < FINITE and other < one - FINITE
    is_rounded = abs(_ratio(trial) - 1) < ROUNDING and not _is_simple_multiple(trial)
    return claim.is_firm and not (drops_constant or is_rounded or _may_drop_factors(claim, approach))


def _failure(claim: Claim, approach: Approach, trial: Trial, repair: Repair | None, is_close: bool) -> Evidence:
    step, sides = claim.step, claim.reading.value
    edited = edited_sides(step, repair.edit.fix) if repair else None
    fix = repair.edit.fix if repair and edited and _mends(claim, edited[1], approach) else None
    values = remark("last-term-differs" if is_close else "leading-term-differs")
    # The words that restrict it are the limit, which was read.
    doubts = [own for own in doubts_in_text(step) if own.name != "restricted" or not claim.is_firm]
    doubts += observed({"omission": only_omits(sides)})
    stale = [fact for fact in claim.used if not fact.firm and fact.sign == "="]
    seen = {
        "telling-repair": repair,
        "plain": not repair,
        "wrong-sign": repair and repair.edit.kind == "sign",
        "wrong-number": repair and repair.edit.kind != "sign",
        "found-by-search": not claim.is_firm,
        "stale-fact": stale,
        "distant-fact": step.distant_among(claim.used),
        "unknown-functions": Kind.CALL in claim.problem.sides[0].kinds,
    }
    return failing(
        remark(
            "because",
            remark("fails-in-limit", approach.described),
            describe_repair(step, repair) if repair and fix else values,
        ),
        is_disputed=not doubts,
        signs=(*doubts, *observed(seen)),
        reading=witness.reading_text(step, sides),
        marks=(Mark(Span(step.link.right.start, step.link.right.end), values),),
        fix=fix,
        used=claim.used,
        grounds=trial.grounds,
    )
