"""Pools that are all chosen before any is asked. A design is a matrix with a row for each pool."""

import math
from collections.abc import Callable, Iterator
from itertools import count, cycle, islice

import numpy as np
from numpy.typing import NDArray

from slipcheck.pooling.noise import Noise, Pool

Design = NDArray[np.bool_]
# Without a budget, a random design gets this many times `faults * log2(n)` pools.
POOLS_FACTOR = 3


def plan_pools(name: str, n: int, budget: int | None, faults: int, noise: Noise, seed: int) -> list[Pool]:
    """A fixed design is cut short to fit the budget, and repeated to fill it if answers are noisy."""
    if name in RANDOM_DESIGNS:
        size = math.ceil(POOLS_FACTOR * faults * math.log2(n + 1)) if budget is None else budget
        return _pools(RANDOM_DESIGNS[name](n, size, faults, np.random.default_rng(seed))) if size else []
    singles: list[Pool] = [(item,) for item in range(n)]
    pools = singles if name == "individual" else _pools(kautz_singleton(n, faults))
    return pools[:budget] if noise.is_exact or budget is None else list(islice(cycle(pools), budget))


def _pools(design: Design) -> list[Pool]:
    return [tuple(np.flatnonzero(row).tolist()) for row in design if row.any()]


def bernoulli(n: int, size: int, faults: int, random: np.random.Generator) -> Design:
    """Each item joins each pool by chance, so that half of the pools are clean."""
    return random.random((size, n)) < 1 - math.pow(0.5, 1 / faults)


def constant_column(n: int, size: int, faults: int, random: np.random.Generator) -> Design:
    """Each item draws the same number of pools, with replacement, so the weights are only nearly constant."""
    draws = max(round(math.log(2) * size / faults), 1)
    design = np.zeros((size, n), dtype=np.bool_)
    design[random.integers(size, size=(draws, n)), np.arange(n)] = True
    return design


RANDOM_DESIGNS: dict[str, Callable[[int, int, int, np.random.Generator], Design]] = {
    "bernoulli": bernoulli,
    "constant-column": constant_column,
}


def kautz_singleton(n: int, faults: int) -> Design:
    """The smallest such design in which no item's pools are covered by those of `faults` others.

    Each item is a polynomial over a prime field, and joins the pool (x, y) if it passes through that point. Two
    polynomials with m coefficients share at most m - 1 points, so `faults * (m - 1) + 1` values of x are enough.
    """
    shapes = [(faults * (terms - 1) + 1, terms) for terms in range(1, n.bit_length() + 1)]
    fields = [(next(q for q in _primes(points) if q**terms >= n), points, terms) for points, terms in shapes]
    prime, points, terms = min(fields, key=lambda field: field[0] * field[1])
    coefficients = np.array([[item // prime**power % prime for item in range(n)] for power in range(terms)])
    powers = np.array([[pow(x, power, prime) for power in range(terms)] for x in range(points)])
    values = powers @ coefficients % prime
    return np.array([values[x] == y for x in range(points) for y in range(prime)])


def _primes(least: int) -> Iterator[int]:
    return (q for q in count(max(least, 2)) if all(q % divisor for divisor in range(2, math.isqrt(q) + 1)))
