"""What this theory plugs into the core."""

from slipcheck.checks.trials import Trial
from slipcheck.document.step import Sides
from slipcheck.evidence import Remark, remark
from slipcheck.numeric.evaluate import Budget
from slipcheck.read.readings import Meaning
from slipcheck.theories.regions.coordinates import GUESSED, regions_in, write_out_regions
from slipcheck.theories.regions.reading import read_region_integral
from slipcheck.theories.regions.shapes import gather
from slipcheck.theory import Theory


def explain_difference(trial: Trial, sides: Sides, budget: Budget) -> Remark | None:
    regions = regions_in(*sides)
    if not regions or trial.problem is None or any(own.meaning == Meaning.VARIABLE for own in trial.reading.answers):
        return None
    if any(own.text == GUESSED for own in regions):
        return remark("other-region")
    left, right = (side.free for side in trial.problem.sides[:2])
    inside = frozenset[str]().union(*(own.children[0].free for own in regions))
    return remark("may-vary", lost[0]) if (lost := sorted(inside & (left ^ right))) else None


THEORY = Theory(read_region_integral, gather=gather, write_out=write_out_regions, explain_difference=explain_difference)
