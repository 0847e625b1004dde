"""Adaptive search when answers are noisy: keep a posterior, and ask about the pool whose answer says most."""

from collections.abc import Iterator, Sequence

import numpy as np

from slipcheck.pooling.belief import Belief, Floats
from slipcheck.pooling.noise import NEARLY_NEVER, Ask, Noise, Pool, halve_limits

# The search ends once it expects to be wrong about fewer items than this, or no answer would give this many bits.
DOUBT, LEAST_INFORMATION = 0.01, 1e-4
QUERIES_PER_ITEM, SPARE_QUERIES = 20, 100  # the limit if there is no budget


def search_noisy(
    n: int,
    ask: Ask,
    budget: int | None,
    noise: Noise,
    faults: int | None,
    priors: Sequence[float] | None,
    seed: int,
    largest_pool: int | None = None,
    repeat: bool = True,
) -> list[float]:
    """Each item's posterior. Without `repeat`, no pool is asked twice, for a verifier that would only repeat itself."""
    belief = Belief(n, noise, faults, priors, np.random.default_rng(seed))
    largest = dict.fromkeys(range(n), largest_pool or n)
    spent: set[Pool] = set()
    for _ in range(QUERIES_PER_ITEM * n + SPARE_QUERIES if budget is None else budget):
        marginals = belief.marginals()
        askable = [item for item, size in largest.items() if size]
        if np.minimum(marginals, 1 - marginals)[askable].sum() < DOUBT and (spent or not askable):
            break
        pool = next((own for own in _best_pools(belief, marginals, largest) if repeat or own not in spent), ())
        if not pool:
            break
        spent.add(pool)
        if (answer := ask(pool)) is None:
            halve_limits(largest, pool)
        else:
            belief.update(pool, answer)
    return [float(chance) for chance in belief.marginals()]


def _best_pools(belief: Belief, marginals: Floats, largest: dict[int, int]) -> Iterator[Pool]:
    """The candidates, most informative first: single items, and the first so many of each of a few orders."""
    limits = np.array(list(largest.values()))
    shuffled = belief.random.permutation(np.flatnonzero(limits))
    likeliest = shuffled[np.argsort(-marginals[shuffled], kind="stable")]
    # An item that is probably faulty would drown what a pool says of the others.
    unlikely = likeliest[marginals[likeliest] < 0.5]
    orders = [order for order in (likeliest, unlikely, unlikely[::-1], shuffled) if len(order)]
    candidates = [likeliest[at : at + 1] for at in range(len(likeliest))]
    chances = [marginals[likeliest]]
    for order in orders:
        longest = int((np.arange(1, len(order) + 1) <= np.minimum.accumulate(limits[order])).sum())
        members = belief.sets[:, order[:longest]]
        first_fault = np.where(members.any(axis=1), members.argmax(axis=1), longest)
        chances.append(np.bincount(first_fault, belief.weights, longest + 1).cumsum()[:longest])
        candidates += [order[:size] for size in range(1, longest + 1)]
    bits = information(np.concatenate(chances), belief.noise)
    # Rounded, so that a tie goes to the earlier candidate on every machine.
    for at in np.argsort(-bits.round(9), kind="stable"):
        if bits[at] > LEAST_INFORMATION:
            yield tuple(sorted(candidates[at].tolist()))


def information(chances: Floats, noise: Noise) -> Floats:
    """The mutual information, in bits, between the faults and the answer about pools with these chances of a fault."""
    if_clean, if_faulty = noise.likelihoods(True)
    errors = _entropy(np.array([if_clean, if_faulty]))
    mixed = _entropy(chances * if_faulty + (1 - chances) * if_clean)
    bits: Floats = mixed - (1 - chances) * errors[0] - chances * errors[1]
    return bits


def _entropy(chances: Floats) -> Floats:
    bounded = np.clip(chances, NEARLY_NEVER, 1 - NEARLY_NEVER)
    bits: Floats = -bounded * np.log2(bounded) - (1 - bounded) * np.log2(1 - bounded)
    return bits
