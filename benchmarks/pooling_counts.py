"""How many queries the search makes on 64 steps, over 1,000 placings of each kind of slip.

Run `python benchmarks/pooling_counts.py`. The search is the real one, but a stand-in answers from the planted slips.
`pooling_chains.py` asks the CAS about the same slips in LaTeX, which takes far longer.
"""

import math
import random
from statistics import mean

from pooling_chains import KINDS, STEPS, plant

from slipcheck.analysis.localization.outline import Outline, StepOutline
from slipcheck.analysis.localization.search import Inquiry, search
from slipcheck.findings import Span
from slipcheck.results import Verdict

TRIALS = 1000
DENSE = (("8 faults", 8, ""), ("16 faults", 16, ""), ("32 faults", 32, ""))
NOWHERE = Span(0, 0)
STEP = StepOutline(NOWHERE, NOWHERE, NOWHERE, "", (), False, joins=True, poolable=True, readable=(False, False))


class StandIn:
    def __init__(self, changes):
        self.changes = changes

    def run(self, name, arguments, seconds):
        return getattr(self, name.partition(":")[2])(*arguments[1:]), True

    def ask_span(self, first, last):
        inside = [change for step, change in self.changes.items() if first <= step <= last]
        return any((slip, -sign) not in inside for slip, sign in inside)

    def ask_sum(self, pool):
        return not self.changes.keys().isdisjoint(pool), ()

    def ask_step(self, step):
        return Verdict.REFUTED if step in self.changes else Verdict.VERIFIED, ""

    def settle(self, asked, cleared):
        return {}


def count_queries(changes):
    inquiry = Inquiry(Outline((STEP,) * STEPS, b""), StandIn(changes), math.inf, lambda: None)
    search(inquiry)
    assert {asked.pool[0] for asked in inquiry.queries if asked.method == "step" and asked.answer} == changes.keys()
    return len(inquiry.queries)


def main():
    print("| Slips | Mean queries | Most |\n|---|---|---|")
    for name, faults, undone in (*KINDS, *DENSE):
        counts = [count_queries(plant(random.Random(f"{name} {trial}"), faults, undone)[1]) for trial in range(TRIALS)]
        print(f"| {name} | {mean(counts):.1f} | {max(counts)} |", flush=True)


if __name__ == "__main__":
    main()
