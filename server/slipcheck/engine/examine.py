"""The list of checks, and the order in which they are asked."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from slipcheck.checks.derive.search import derive
from slipcheck.checks.dimensions import review as dimensions
from slipcheck.checks.doubts.equations import visible
from slipcheck.checks.expectations import review as expectations
from slipcheck.checks.form import irregular, miscopy, restatement, variables
from slipcheck.checks.oracle import review as oracle
from slipcheck.checks.repair.no_value import mend
from slipcheck.checks.solutions import check as solutions
from slipcheck.checks.trials import LIKELY_SHARE, attempt, imposing
from slipcheck.checks.values import equality, inequality
from slipcheck.document.step import Step, try_reading
from slipcheck.evidence import Evidence, imposed, remark, untested
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import Obstacle, UnreadableError, obstacle_of
from slipcheck.expr.facts import is_atom, is_value
from slipcheck.limits import LimitError
from slipcheck.read.readings import Reading
from slipcheck.theory import INSTALLED, Theory, theories

# These read a whole passage once its values are examined. They add checks to claims, or claims of their own.
PASSAGE_CHECKS = {
    "dimensions": dimensions.review,
    "bound variables": variables.review,
    "patterns": irregular.review,
    "restatements": restatement.review,
    "copied parts": miscopy.review,
    **{
        name.rpartition(".")[2]: theory.review
        for name, theory in zip(INSTALLED, theories(), strict=True)
        if theory.review is not Theory().review
    },
    "expectations": expectations.review,
    "oracles": oracle.review,
}


def examine(step: Step) -> Evidence:
    """The history changes with every edit above a claim, so only the search for a derivation sees it."""
    return derive(step, _examine_widely(replace(step, earlier=())))


def _examine_widely(step: Step) -> Evidence:
    """A distant definition may be about something else, so it counts only if the claim holds with it, or nearly."""
    if step.wider is None:
        return examine_alone(step)
    near = examine_alone(replace(step, wider=None))
    if near.holds or not _is_promising(step.wider, near.is_disputed):
        return near
    far = examine_alone(step.wider)
    distant = step.wider.distant_among(far.used)
    # `w_0` is as often a constant of its own as a member of some old `w_n`, and the two can agree by chance.
    if len(distant) > 1 and any(fact.family for fact in distant) and not step.cited:
        return near
    # An old value is more likely to have been replaced in words than to show a slip.
    is_mended = far.is_disputed and remark("telling-repair") in far.signs and not any(map(is_value, distant))
    return far if distant and (far.holds or (is_mended and not near.is_disputed)) else near


@lru_cache(maxsize=4096)
def _is_promising(step: Step, is_disputed: bool) -> bool:
    """One quick trial spares most claims a second search: the sides must agree, or come to the same symbols."""
    with step.budget().capped(step.budget().work // LIKELY_SHARE) as share:
        trial = attempt(Reading(step.sides), imposing(step.facts), share)
    if trial.agrees or (step.cited and not is_disputed):
        return True
    if trial.problem is None or trial.comparison is None:
        return False
    left, right = (visible(side.free) for side in trial.problem.sides[:2])
    return left == right and not (is_disputed and left)


def _answers(step: Step) -> Iterator[Evidence | None]:
    """A claim's value is examined by the first of these that answers."""
    yield from (check(step) for check in (inequality.check, solutions.check))
    for theory in theories():
        # What one theory cannot read may be the notation of the next.
        with suppress(UnreadableError):
            yield theory.examine(step)
    yield equality.check(step)


@lru_cache(maxsize=4096)
def examine_alone(step: Step) -> Evidence:
    if step.link.sign in words.DEFINES and not step.must_hold:
        return imposed("definition")
    try:
        found = next(filter(None, _answers(step)), imposed("definition"))
        is_open = not found.holds and (not found.is_assumed or step.is_later)
        return untested(Obstacle(step.unread)) if is_open and step.unread else found
    except (UnreadableError, LimitError) as error:
        if mended := mend(step, obstacle_of(error)):
            return mended
        left = try_reading((step.link.left,), step.lexicon)
        # The `i` of `i = 1 \dots n` is a name too.
        is_name = left is not None and (is_atom(left[0]) or left[0] == tree.IMAGINARY)
        names = is_name and not step.is_later and not step.must_hold
        return imposed("premise") if names and step.link.right.run else untested(obstacle_of(error))
