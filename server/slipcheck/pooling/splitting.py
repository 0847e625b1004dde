"""Adaptive search when answers are exact: find a pool that holds a fault, then halve it."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import accumulate

from slipcheck.pooling.noise import Pool, halve_limits

# A few faults say little about how dense the rest are, unless they lie this close together.
FEW_FAULTS, CLOSE = 2, 4


@dataclass
class Splitting:
    """The state of a search. Ask `next_pool()` until it is empty, and `record` each answer."""

    open: dict[int, float]  # the items not yet settled, in order, each with its weight: how likely it is to be faulty
    faults: int | None = None  # their number, if known
    confirm: bool = False  # ask about each fault alone, rather than infer it
    faulty: list[int] = field(default_factory=list)
    clean: list[int] = field(default_factory=list)
    undecided: list[int] = field(default_factory=list)
    suspects: Pool = ()  # open items of which at least one is faulty
    largest: dict[int, int] = field(default_factory=dict)  # the pool size to try next, after "cannot tell"

    def next_pool(self, queries_left: float = math.inf) -> Pool:
        self.infer()
        if self.suspects:
            pool = _first_share(self.suspects, self.open, 0.5)
        else:
            pool = _first_share(tuple(self.open), self.open, self._share(queries_left))
        sizes = accumulate((self.largest.get(item, len(pool)) for item in pool), min)
        return pool[: sum(count <= size for count, size in enumerate(sizes, 1))]

    def record(self, pool: Pool, answer: bool | None) -> None:
        if not pool:
            return
        if answer is False:
            self._settle(pool, self.clean)
            self.suspects = tuple(item for item in self.suspects if item in self.open)
        elif len(pool) == 1:
            self.set_aside(pool, self.faulty if answer else self.undecided)
        elif answer:
            self.suspects = pool
        else:
            halve_limits(self.largest, pool)

    def set_aside(self, items: Pool, among: list[int]) -> None:
        """Settle items that may be the fault among the suspects, which then are suspects no longer."""
        self._settle(items, among)
        if not set(items).isdisjoint(self.suspects):
            self.suspects = ()

    def _settle(self, items: Iterable[int], among: list[int]) -> None:
        among += [item for item in items if self.open.pop(item, None) is not None]

    def infer(self) -> None:
        """Settle what follows from the answers so far."""
        if len(self.suspects) == 1 and not self.confirm:
            self.set_aside(self.suspects, self.faulty)
        if self.faults is None:
            return
        missing = self.faults - len(self.faulty)
        if missing <= 0 or missing >= len(self.open) + len(self.undecided):
            among = self.faulty if missing > 0 else self.clean
            among += self.undecided
            self.undecided = []
            self.set_aside(tuple(self.open), among)

    def _share(self, queries_left: float) -> float:
        """How much of the open weight to ask about, so that either answer is about as likely."""
        count, found = len(self.open), len(self.faulty)
        settled = found + len(self.clean)
        if not count:
            return 1.0
        if self.faults is not None:
            return 1 - math.pow(0.5, 1 / (self.faults - found))
        if not settled or queries_left < math.log2(count) + 1:
            return 0.5
        is_dense = found >= FEW_FAULTS and settled <= CLOSE * found
        evidence = found if is_dense and found > FEW_FAULTS else found - FEW_FAULTS + is_dense
        return math.log(2) * settled / (evidence * count) if evidence > 0 else 1.0


def _first_share(items: Pool, weights: Mapping[int, float], share: float) -> Pool:
    """The first items, as many as come nearest to a share of the weight, and at least one."""
    if share >= 1 or not items:
        return items
    sums = list(accumulate(weights[item] for item in items))
    # The slack keeps rounding from deciding a tie, which goes to the smaller pool.
    target = share * sums[-1] * (1 - 1e-9)
    return items[: 1 + min(range(len(sums)), key=lambda at: abs(sums[at] - target))]
