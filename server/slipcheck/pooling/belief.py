"""A probability distribution over the sets of faulty items: every set if they are few, and otherwise a sample."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from slipcheck.pooling.noise import Noise, Pool

Floats = NDArray[np.float64]
Sets = NDArray[np.bool_]
MOST_ENUMERATED, PARTICLES, MOVES = 5000, 2000, 24
# A sample is renewed once its effective size falls below this share.
RENEW_BELOW = 0.7


class Belief:
    """Each row of `sets` is one hypothesis, and `weights` sum to 1."""

    def __init__(
        self, n: int, noise: Noise, faults: int | None, priors: Sequence[float] | None, random: np.random.Generator
    ) -> None:
        self.n, self.noise, self.random = n, noise, random
        # The logarithm of a set's prior is the sum of its items' terms, plus a term for its size.
        self.item_terms = np.array([math.log(p / (1 - p)) for p in priors]) if priors else np.zeros(n)
        self.size_terms = _size_terms(n, faults, bool(priors))
        self.pools = np.zeros((n, 0), dtype=np.int32)
        self.evidence = np.zeros(0)  # for each answer, the log-likelihood ratio of a fault in its pool
        sizes = range(n + 1) if faults is None else [faults]
        self.is_sampled = (2**n if faults is None else math.comb(n, faults)) > MOST_ENUMERATED
        if self.is_sampled:
            self.sets, self.weights = self._draw(faults, priors), np.full(PARTICLES, 1 / PARTICLES)
            self._move(MOVES * bool(faults and priors))
        else:
            self.sets = _every_set(n, sizes)
            self.weights = _normalized(self.sets @ self.item_terms + self.size_terms[self.sets.sum(axis=1)])

    def marginals(self) -> Floats:
        chances: Floats = np.minimum(self.weights @ self.sets, 1.0)
        return chances

    def update(self, pool: Pool, answer: bool) -> None:
        if_clean, if_faulty = self.noise.likelihoods(answer)
        self.weights = self.weights * np.where(self.sets[:, pool].any(axis=1), if_faulty, if_clean)
        self.weights /= self.weights.sum()
        if not self.is_sampled:
            return
        self.pools = np.column_stack([self.pools, np.isin(np.arange(self.n), pool)])
        self.evidence = np.append(self.evidence, math.log(if_faulty / if_clean))
        if 1 / np.square(self.weights).sum() < RENEW_BELOW * PARTICLES:
            self.sets = self.sets[self.random.choice(PARTICLES, PARTICLES, p=self.weights)]
            self.weights = np.full(PARTICLES, 1 / PARTICLES)
            self._move(MOVES)

    def _draw(self, faults: int | None, priors: Sequence[float] | None) -> Sets:
        if faults is None and priors:
            return self.random.random((PARTICLES, self.n)) < np.array(priors)
        chances = _normalized(self.size_terms + _log_binomials(self.n))
        sizes = self.random.choice(self.n + 1, (PARTICLES, 1), p=chances)
        keys = self.item_terms + self.random.gumbel(size=(PARTICLES, self.n))
        chosen: Sets = (-keys).argsort(axis=1).argsort(axis=1) < sizes
        return chosen

    def _move(self, moves: int) -> None:
        """Metropolis steps, which bring back the hypotheses that resampling lost. Both proposals are symmetric."""
        rows = np.arange(PARTICLES)
        hits = (self.sets.astype(np.float32) @ self.pools.astype(np.float32)).astype(np.int32)
        sizes, fit = self.sets.sum(axis=1), (hits > 0) @ self.evidence
        can_resize = np.isfinite(self.size_terms).all()
        for move in range(moves):
            one = self.random.integers(self.n, size=PARTICLES)
            change = 1 - 2 * self.sets[rows, one].astype(np.int32)
            if can_resize and move % 2:
                other, other_change = one, np.zeros_like(change)
            else:
                # One fault moves to an item that has none.
                other = (self.sets * self.random.random(self.sets.shape, dtype=np.float32)).argmax(axis=1)
                change = ((change > 0) & self.sets[rows, other]).astype(np.int32)
                other_change = -change
            new_hits = hits + change[:, None] * self.pools[one] + other_change[:, None] * self.pools[other]
            new_sizes, new_fit = sizes + change + other_change, (new_hits > 0) @ self.evidence
            gain = new_fit - fit + self.size_terms[new_sizes] - self.size_terms[sizes]
            gain += change * self.item_terms[one] + other_change * self.item_terms[other]
            taken = gain > -self.random.exponential(size=PARTICLES)
            self.sets[rows, one] ^= taken & (change != 0)
            self.sets[rows, other] ^= taken & (other_change != 0)
            hits[taken], sizes[taken], fit[taken] = new_hits[taken], new_sizes[taken], new_fit[taken]


def _size_terms(n: int, faults: int | None, has_priors: bool) -> Floats:
    """With nothing known, none and one are equally likely, and k faults 1/k² as likely: rare, but never ruled out."""
    sizes = np.arange(n + 1)
    if faults is not None:
        return np.where(sizes == faults, 0.0, -np.inf)
    return np.zeros(n + 1) if has_priors else -2 * np.log(np.maximum(sizes, 1)) - _log_binomials(n)


def _log_binomials(n: int) -> Floats:
    return np.array([math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1) for k in range(n + 1)])


def _every_set(n: int, sizes: Sequence[int]) -> Sets:
    members = [chosen for size in sizes for chosen in combinations(range(n), size)]
    sets = np.zeros((len(members), n), dtype=np.bool_)
    for row, chosen in zip(sets, members, strict=True):
        row[list(chosen)] = True
    return sets


def _normalized(logarithms: Floats) -> Floats:
    weights: Floats = np.exp(logarithms - logarithms.max())
    return weights / float(weights.sum())
