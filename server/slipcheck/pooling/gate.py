"""Whether a verifier is nearly as reliable about a pool as about one item. Pooling rests on that."""

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

from slipcheck.pooling.noise import Ask

LARGEST_RATIO = 1.5
NORMAL_95 = 1.959964


class Rate(NamedTuple):
    errors: int  # "cannot tell" is one
    trials: int

    @property
    def value(self) -> float:
        return self.errors / self.trials

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        spread = NORMAL_95**2 / self.trials
        centre = (self.value + spread / 2) / (1 + spread)
        half = math.sqrt(spread * self.value * (1 - self.value) + spread**2 / 4) / (1 + spread)
        return max(centre - half, 0.0), min(centre + half, 1.0)

    def ratio_to(self, single: "Rate") -> float:
        return self.value / single.value if single.errors else math.inf if self.errors else 1.0


class Measurement(NamedTuple):
    size: int
    false_alarm: Rate
    miss: Rate
    untold: int

    def objection(self, single: "Measurement") -> str:
        """Why pools of this size fail the gate, or nothing."""
        if self.false_alarm.interval[1] + self.miss.interval[1] >= 1:
            return "not shown to be better than chance"
        rates = {"false alarms": (self.false_alarm, single.false_alarm), "misses": (self.miss, single.miss)}
        grown = [name for name, (own, alone) in rates.items() if round(own.ratio_to(alone), 9) > LARGEST_RATIO]
        return f"too many {' and '.join(grown)}" if grown else ""


def measure_gate(labels: Sequence[bool], ask: Ask, sizes: Sequence[int], trials: int, seed: int) -> list[Measurement]:
    """Single items first, then each size. A faulty pool holds exactly one fault, which is the hardest to see."""
    faulty, clean = ([item for item, label in enumerate(labels) if label == wanted] for wanted in (True, False))
    if not faulty or len(clean) < max(sizes):
        raise ValueError(f"pools of {max(sizes)} need at least one faulty case and {max(sizes)} correct ones")
    chance = random.Random(seed)
    chance.shuffle(faulty)
    chance.shuffle(clean)

    def ask_around(item: int, size: int) -> bool | None:
        pool = [item, *chance.sample([other for other in clean if other != item], size - 1)]
        chance.shuffle(pool)
        return ask(tuple(pool))

    # Each size is built around the same items, each once, so that the trials of one size are not repeats.
    measurements = []
    for size in sorted({1, *sizes}):
        on_clean, on_faulty = ([ask_around(item, size) for item in own[:trials]] for own in (clean, faulty))
        false_alarm = Rate(len(on_clean) - on_clean.count(False), len(on_clean))
        miss = Rate(len(on_faulty) - on_faulty.count(True), len(on_faulty))
        measurements.append(Measurement(size, false_alarm, miss, (on_clean + on_faulty).count(None)))
    return measurements
