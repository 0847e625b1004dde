"""What a budget buys: F1 against the number of queries, for a simulated verifier."""

import random
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from slipcheck.pooling.noise import Ask, Noise
from slipcheck.pooling.search import localize

RESAMPLES = 1000


class Experiment(NamedTuple):
    n: int
    faults: int
    noise: Noise
    trials: int = 1000
    seed: int = 0
    known: bool = True  # the search is told the number of faults


class Score(NamedTuple):
    strategy: str
    budget: int
    queries: float  # the mean; a search that is sure stops early
    f1: float  # from the counts of all trials together
    low: float  # the 95% bootstrap interval
    high: float


def simulated(faulty: set[int], noise: Noise, chance: random.Random) -> Ask:
    """Its errors are independent, and do not grow with the pool."""
    return lambda pool: chance.random() < (noise.false_alarm if faulty.isdisjoint(pool) else 1 - noise.miss)


def measure(experiment: Experiment, strategy: str, budget: int) -> Score:
    def search(ask: Ask, seed: int) -> tuple[set[int], int]:
        result = localize(
            experiment.n,
            ask,
            budget=budget,
            false_alarm=experiment.noise.false_alarm,
            miss=experiment.noise.miss,
            faults=experiment.faults if experiment.known else None,
            strategy=strategy,
            seed=seed,
        )
        return set(result.faulty), result.queries

    return _score(experiment, strategy, budget, search)


def baseline(experiment: Experiment) -> Score:
    """Ask about each step once, and believe the answers."""
    n = experiment.n
    return _score(experiment, "each step", n, lambda ask, seed: ({item for item in range(n) if ask((item,))}, n))


def _score(experiment: Experiment, name: str, budget: int, search: Callable[[Ask, int], tuple[set[int], int]]) -> Score:
    rows = []
    for trial in range(experiment.trials):
        # Every strategy and budget meets the same faults.
        chance = random.Random(f"{experiment.seed} {trial}")
        faulty = set(chance.sample(range(experiment.n), experiment.faults))
        named, queries = search(simulated(faulty, experiment.noise, chance), chance.getrandbits(32))
        rows.append((2 * len(named & faulty), len(named) + len(faulty), queries))
    hits, sizes, spent = np.array(rows).T
    generator = np.random.default_rng(experiment.seed)
    resamples = (generator.integers(len(rows), size=len(rows)) for _ in range(RESAMPLES))
    low, high = np.quantile([hits[picked].sum() / sizes[picked].sum() for picked in resamples], [0.025, 0.975])
    return Score(name, budget, float(spent.mean()), float(hits.sum() / sizes.sum()), float(low), float(high))
