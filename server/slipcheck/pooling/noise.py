"""What is known before the first question: how often the verifier errs, and where faults are likely."""

from collections.abc import Callable
from typing import NamedTuple

Pool = tuple[int, ...]
Ask = Callable[[Pool], bool | None]
Answers = list[tuple[Pool, bool | None]]
# No rate or prior is taken as exactly 0 or 1, so that one surprising answer cannot rule out every hypothesis.
NEARLY_NEVER = 1e-9


class Noise(NamedTuple):
    false_alarm: float = 0.0  # a clean pool is called faulty
    miss: float = 0.0  # a pool with a fault is called clean

    @property
    def is_exact(self) -> bool:
        return not self.false_alarm and not self.miss

    def likelihoods(self, answer: bool) -> tuple[float, float]:
        """The chance of an answer if the pool is clean, and if it holds a fault."""
        clean, faulty = (self.false_alarm, 1 - self.miss) if answer else (1 - self.false_alarm, self.miss)
        return bounded(clean), bounded(faulty)


def bounded(probability: float) -> float:
    return min(max(probability, NEARLY_NEVER), 1 - NEARLY_NEVER)


def halve_limits(largest: dict[int, int], pool: Pool) -> None:
    """After "cannot tell", these items go in smaller pools. One that cannot be told alone goes in none."""
    largest.update(dict.fromkeys(pool, len(pool) // 2))
