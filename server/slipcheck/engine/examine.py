"""The list of checks, and the order in which they are asked."""

from collections.abc import Callable
from functools import lru_cache

from slipcheck.checks.dimensions import review as dimensions
from slipcheck.checks.expectations import review as expectations
from slipcheck.checks.oracle import review as oracle
from slipcheck.checks.repair.no_value import mend
from slipcheck.checks.solutions import check as solutions
from slipcheck.checks.values import equality, inequality
from slipcheck.document.account import Account, Review
from slipcheck.document.step import Judgement, Step, given, inconclusive, try_reading
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.facts import is_atom
from slipcheck.limits import LimitError
from slipcheck.read.unknown_macros import unknown_macro
from slipcheck.results import Verdict
from slipcheck.theories.operators import check as operators
from slipcheck.theories.tensors import balance as indices

# A claim's value is judged by the first of these that answers.
VALUE_CHECKS: tuple[Callable[[Step], Judgement | None], ...] = (
    inequality.check,
    solutions.check,
    operators.check,
    equality.check,
)
# These read a whole passage once its values are judged. They add checks to claims, or claims of their own.
PASSAGE_CHECKS: tuple[Callable[[Account], Review], ...] = (
    dimensions.review,
    indices.review,
    expectations.review,
    oracle.review,
)


@lru_cache(maxsize=4096)
def judge(step: Step) -> Judgement:
    if step.link.sign in words.DEFINES and not step.must_hold:
        return given("a definition")
    try:
        answers = (check(step) for check in VALUE_CHECKS)
        found = next((answer for answer in answers if answer), given("a definition"))
        verdict = found.outcome.verdict
        is_open = verdict != Verdict.VERIFIED and (verdict != Verdict.GIVEN or step.is_later)
        unknown = is_open and unknown_macro(step.link.left.run + step.link.right.run)
        return inconclusive(unknown) if unknown else found
    except (UnreadableError, LimitError) as error:
        if mended := mend(step, str(error)):
            return mended
        left = try_reading((step.link.left,), step.lexicon)
        names = left is not None and is_atom(left[0]) and not step.is_later and not step.must_hold
        return given("a definition, law or condition") if names and step.link.right.run else inconclusive(str(error))
