"""Why the value of an integral over a region may differ with no slip."""

from slipcheck.checks.trials import Trial
from slipcheck.document.step import Sides
from slipcheck.evidence import Remark, remark
from slipcheck.expr.tree import ZERO
from slipcheck.numeric.evaluate import Budget
from slipcheck.read.readings import Meaning
from slipcheck.theories.regions.coordinates import GUESSED, POLAR, regions_in


def explain_difference(trial: Trial, sides: Sides, budget: Budget) -> Remark | None:
    regions = regions_in(*sides)
    if not regions or trial.problem is None or any(own.meaning == Meaning.VARIABLE for own in trial.reading.answers):
        return None
    if any(own.text == GUESSED for own in regions):
        return remark("other-region")
    # Under `d^3v`, a plain `v` was read as a length. As a vector, it may average to zero.
    if ZERO in sides and any(own.text.startswith(POLAR) and own.text.split()[2] != "r" for own in regions):
        return remark("by-symmetry")
    left, right = (side.free for side in trial.problem.sides[:2])
    inside = frozenset[str]().union(*(own.children[0].free for own in regions))
    return remark("may-vary", lost[0]) if (lost := sorted(inside & (left ^ right))) else None
