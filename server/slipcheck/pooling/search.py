"""The public entry point. NumPy is imported only by the strategies that need it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral

from slipcheck.pooling.noise import Answers, Ask, Noise, Pool, bounded
from slipcheck.pooling.splitting import Splitting

DESIGNS = ("bernoulli", "constant-column", "kautz-singleton", "individual")
DECODERS = ("comp", "dd", "scomp", "llr")
STRATEGIES = ("adaptive", *DESIGNS, *(f"{design}:{decoder}" for design in DESIGNS for decoder in DECODERS))


@dataclass(frozen=True)
class Result:
    faulty: tuple[int, ...]
    posterior: tuple[float, ...]  # for each item, the probability that it is faulty
    pools: tuple[tuple[Pool, bool | None], ...]  # each question, with its answer
    undecided: tuple[int, ...]  # not named as faulty, and not cleared by any answer

    @property
    def queries(self) -> int:
        return len(self.pools)


def localize(
    n: int,
    ask: Ask,
    *,
    budget: int | None = None,
    false_alarm: float = 0.0,
    miss: float = 0.0,
    faults: int | None = None,
    priors: Iterable[float] | None = None,
    strategy: str = "adaptive",
    threshold: float | None = None,
    seed: int = 0,
) -> Result:
    """Find the faulty items among `range(n)` in at most `budget` questions.

    `ask(pool)` takes a tuple of indices and answers True (it holds a fault), False, or None (cannot tell).
    `faults` is their number, if known, and `priors` each item's probability of being faulty. With a `threshold`,
    the items whose posterior reaches it are named. Raises ValueError for an argument that makes no sense.

    >>> localize(32, lambda pool: 22 in pool, faults=1).faulty
    (22,)
    """
    noise, stated = Noise(false_alarm, miss), None if priors is None else [float(prior) for prior in priors]
    _validate(n, budget, noise, faults, stated, strategy, threshold, seed)
    stated = stated and [bounded(prior) for prior in stated]
    chances = stated or [bounded(min((faults or 1) / n, 0.5)) for _ in range(n)]
    answers: Answers = []

    def noting(pool: Pool) -> bool | None:
        answer = ask(pool)
        if answer not in (True, False, None):
            raise ValueError(f"`ask` must answer True, False or None, not {answer!r}")
        answers.append((pool, None if answer is None else bool(answer)))
        return answers[-1][1]

    named: Sequence[int] | None = None
    if faults in (0, n) or not n:
        named, posterior = range(faults or 0), [float(bool(faults))] * n
    elif strategy != "adaptive":
        from slipcheck.pooling import decoders, designs

        design, _, decoder = strategy.partition(":")
        for pool in designs.plan_pools(design, n, budget, faults or max(round(sum(chances)), 1), noise, seed):
            noting(pool)
        named, posterior = decoders.decode(decoder or ("scomp" if noise.is_exact else "llr"), answers, noise, chances)
    elif noise.is_exact:
        named, posterior = _split(noting, budget, faults, chances)
    else:
        from slipcheck.pooling.bayesian import search_noisy

        posterior = search_noisy(n, noting, budget, noise, faults, stated, seed)
    if named is None or threshold is not None:
        named = _likeliest(posterior, answers, faults, threshold)
    cleared = {item for pool, answer in answers if answer is False for item in pool}.union(named)
    undecided = tuple(item for item in range(n) if item not in cleared and posterior[item] > 0)
    return Result(tuple(sorted(named)), tuple(posterior), tuple(answers), undecided)


def _validate(
    n: int,
    budget: int | None,
    noise: Noise,
    faults: int | None,
    priors: list[float] | None,
    strategy: str,
    threshold: float | None,
    seed: int,
) -> None:
    counts: dict[str, object] = {"n": n, "budget": budget or 0, "faults": faults or 0, "seed": seed}
    for name, value in counts.items():
        if not isinstance(value, Integral) or int(value) < 0:
            raise ValueError(f"`{name}` must be a whole number that is not negative, not {value!r}")
    demands = {
        "`faults` cannot exceed `n`": (faults or 0) <= n,
        "the false-alarm and miss rates must be at least 0 and sum to less than 1": min(noise) >= 0 and sum(noise) < 1,
        "`priors` must hold one probability for each item": priors is None
        or (len(priors) == n and all(0 <= prior <= 1 for prior in priors)),
        "`threshold` must be a probability above 0": threshold is None or 0 < threshold <= 1,
        f"unknown strategy `{strategy}`; choose `adaptive` or one of {', '.join(DESIGNS)}, "
        f"which may be followed by a colon and one of {', '.join(DECODERS)}": strategy in STRATEGIES,
    }
    if broken := [message for message, holds in demands.items() if not holds]:
        raise ValueError(broken[0])


def _split(ask: Ask, budget: int | None, faults: int | None, chances: list[float]) -> tuple[list[int], list[float]]:
    likeliest_first = sorted(enumerate(chances), key=lambda pair: -pair[1])
    search = Splitting(dict(likeliest_first), faults)
    left = math.inf if budget is None else budget
    while left > 0 and (pool := search.next_pool(left)):
        search.record(pool, ask(pool))
        left -= 1
    search.infer()
    posterior = dict(enumerate(chances)) | dict.fromkeys(search.clean, 0.0) | dict.fromkeys(search.faulty, 1.0)
    rest = [item for item in (*search.open, *search.undecided) if item not in search.suspects]
    missing = None if faults is None else faults - len(search.faulty) - bool(search.suspects)
    for items, expected in ((search.suspects, 1), (rest, missing)):
        total = math.fsum(chances[item] for item in items)
        if expected is not None:
            shares = {item: min(expected * chances[item] / total, 1.0) for item in items}
            posterior |= {
                item: max(share, chances[item]) if faults is None else share for item, share in shares.items()
            }
    return search.faulty, list(posterior.values())


def _likeliest(posterior: list[float], answers: Answers, faults: int | None, threshold: float | None) -> list[int]:
    """With their number known, that many; but never an item on its prior alone."""
    if threshold is not None:
        return [item for item, chance in enumerate(posterior) if chance >= threshold]
    has_evidence = any(answer is not None for _, answer in answers)
    ranked = sorted(range(len(posterior)), key=lambda item: -posterior[item]) if has_evidence else []
    return ranked[:faults] if faults else [item for item in ranked if posterior[item] > 0.5]
