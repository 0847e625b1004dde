"""From the answers about a fixed design to the faulty items. "Cannot tell" is no evidence either way."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

from slipcheck.pooling.noise import Answers, Noise, bounded

LARGEST_LOG_ODDS = 700


def decode(name: str, answers: Answers, noise: Noise, priors: Sequence[float]) -> tuple[list[int] | None, list[float]]:
    """The faulty items, or None if a threshold is to choose them, and each item's probability."""
    ratios = log_likelihood_ratios(answers, noise, priors)
    odds = [ratio + math.log(prior / (1 - prior)) for ratio, prior in zip(ratios, priors, strict=True)]
    posterior = [1 / (1 + math.exp(min(-own, LARGEST_LOG_ODDS))) for own in odds]
    if noise.is_exact:
        certain = dict.fromkeys(_cleared(answers), 0.0) | dict.fromkeys(definite_defectives(answers), 1.0)
        posterior = [certain.get(item, chance) for item, chance in enumerate(posterior)]
    return sorted(COMBINATORIAL[name](answers)) if name in COMBINATORIAL else None, posterior


def _cleared(answers: Answers) -> set[int]:
    return {item for pool, answer in answers if answer is False for item in pool}


def _candidates(answers: Answers) -> list[set[int]]:
    """For each pool that holds a fault, the items that could be it."""
    cleared = _cleared(answers)
    return [own for pool, answer in answers if answer and (own := set(pool) - cleared)]


def comp(answers: Answers) -> set[int]:
    """Every item of a faulty pool that is in no clean one. With exact answers, it misses no fault that was asked."""
    return set().union(*_candidates(answers))


def definite_defectives(answers: Answers) -> set[int]:
    """Every item that alone explains some pool. With exact answers, it raises no false alarm."""
    return set().union(*(items for items in _candidates(answers) if len(items) == 1))


def scomp(answers: Answers) -> set[int]:
    """The definite items, then whichever explains most of the remaining pools, until all are explained."""
    found, pools = definite_defectives(answers), _candidates(answers)
    while pools := [items for items in pools if items.isdisjoint(found)]:
        found.add(Counter(item for items in pools for item in sorted(items)).most_common(1)[0][0])
    return found


COMBINATORIAL: dict[str, Callable[[Answers], set[int]]] = {"comp": comp, "dd": definite_defectives, "scomp": scomp}


def log_likelihood_ratios(answers: Answers, noise: Noise, priors: Sequence[float]) -> list[float]:
    """Each item is weighed alone, with the others in its pools faulty by their priors."""
    ratios = [0.0] * len(priors)
    for pool, answer in answers:
        if answer is not None:
            if_clean, if_faulty = noise.likelihoods(answer)
            all_clean = math.prod(1 - priors[item] for item in pool)
            for item in pool:
                others_clean = bounded(all_clean / (1 - priors[item]))
                ratios[item] += math.log(if_faulty / (others_clean * if_clean + (1 - others_clean) * if_faulty))
    return ratios
