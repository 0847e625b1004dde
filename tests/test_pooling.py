import random
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slipcheck.pooling import belief, decoders, designs, localize
from slipcheck.pooling.frontier import Experiment, baseline, measure, simulated
from slipcheck.pooling.gate import Rate, measure_gate
from slipcheck.pooling.noise import Noise
from slipcheck.pooling.search import STRATEGIES

NOISY = {"false_alarm": 0.1, "miss": 0.2}


def exact(faulty):
    return lambda pool: not set(faulty).isdisjoint(pool)


def noisy(faulty, seed=0):
    return simulated(set(faulty), Noise(**NOISY), random.Random(seed))


@given(st.lists(st.booleans(), max_size=40), st.booleans())
def test_exact_answers_give_exactly_the_faults(labels, known):
    faulty = tuple(item for item, label in enumerate(labels) if label)
    result = localize(len(labels), exact(faulty), faults=len(faulty) if known else None)
    assert (result.faulty, result.posterior, result.undecided) == (faulty, tuple(map(float, labels)), ())


def test_one_known_fault_in_32_takes_five_queries():
    results = [localize(32, exact([item]), faults=1, budget=5) for item in range(32)]
    assert [result.faulty for result in results] == [(item,) for item in range(32)]


def test_dense_faults_are_asked_about_singly():
    result = localize(64, exact(range(64)))
    assert all(len(pool) == 1 for pool, _ in result.pools[-58:])
    assert result.queries < 80


def test_priors_save_queries():
    priors = [0.9 if item == 50 else 0.002 for item in range(64)]
    assert localize(64, exact([50]), faults=1, priors=priors).queries == 1
    assert localize(64, noisy([50]), faults=1, priors=priors, budget=4, **NOISY).faulty == (50,)


@given(st.sets(st.integers(0, 19)), st.sets(st.integers(0, 19)), st.booleans(), st.integers(0, 60))
def test_cannot_tell_and_a_short_budget_clear_no_fault(faulty, murky, known, budget):
    def ask(pool):
        return None if murky.intersection(pool) else exact(faulty)(pool)

    result = localize(20, ask, faults=len(faulty) if known else None, budget=budget)
    assert set(result.faulty) <= faulty <= {*result.faulty, *result.undecided}
    assert result.queries <= budget


@pytest.mark.parametrize("rates", [{}, NOISY])
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_verifier_that_never_tells_settles_nothing(strategy, rates):
    result = localize(8, lambda pool: None, faults=1, strategy=strategy, **rates)
    assert (result.faulty, result.undecided) == ((), tuple(range(8)))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_seed_fixes_the_questions(strategy):
    one, other = (localize(20, noisy([3]), strategy=strategy, budget=12, seed=5, **NOISY) for _ in range(2))
    assert one == other
    assert 0 < one.queries <= 12


@pytest.mark.parametrize("faulty", [(), (7,), (3, 20, 31), tuple(range(0, 32, 6))])
def test_noisy_search_finds_an_unknown_number(faulty):
    # A run of unlucky answers can mislead any search.
    found = [localize(32, noisy(faulty, seed), **NOISY).faulty for seed in range(3)]
    assert found.count(faulty) >= 2


@pytest.mark.parametrize(("faults", "priors"), [(None, None), (2, None), (None, [0.05, 0.3] * 5), (2, [0.05, 0.3] * 5)])
def test_the_sampled_posterior_matches_the_exact_one(monkeypatch, faults, priors):
    def marginals():
        own = belief.Belief(10, Noise(**NOISY), faults, priors, np.random.default_rng(0))
        for pool, answer in (((0, 1, 2, 3), True), ((2, 3, 4), False), ((7, 8), True), ((1,), True), ((8, 9), False)):
            own.update(pool, answer)
        return own.marginals()

    enumerated = marginals()
    monkeypatch.setattr(belief, "MOST_ENUMERATED", 0)
    assert marginals() == pytest.approx(enumerated, abs=0.06)


def test_a_threshold_trades_misses_for_false_alarms():
    low, high = (localize(16, noisy([3]), budget=4, threshold=level, **NOISY) for level in (0.02, 0.99))
    assert len(low.faulty) > 1
    assert high.faulty == ()


@pytest.mark.parametrize(("n", "faults"), [(1, 1), (9, 1), (32, 1), (27, 2), (49, 2), (30, 3)])
def test_kautz_singleton_is_disjunct(n, faults):
    design = designs.kautz_singleton(n, faults)
    for others in combinations(range(n), faults):
        outside = design[~design[:, others].any(axis=1)]
        assert np.flatnonzero(~outside.any(axis=0)).tolist() == list(others)


def test_kautz_singleton_needs_fewer_pools_than_items():
    result = localize(125, exact([5, 99]), faults=2, strategy="kautz-singleton:comp")
    assert (result.faulty, result.queries) == ((5, 99), 25)


def test_random_designs_have_their_stated_weights():
    generator = np.random.default_rng(0)
    assert designs.bernoulli(200, 50, 2, generator).mean() == pytest.approx(1 - 0.5**0.5, abs=0.02)
    assert set(designs.constant_column(200, 30, 4, generator).sum(axis=0)) <= {3, 4, 5}


def test_the_combinatorial_decoders():
    answers = [((0, 1), True), ((1, 2), False), ((3, 4), True), ((4, 5), True), ((6,), None)]
    assert decoders.definite_defectives(answers) == {0}
    assert decoders.scomp(answers) == {0, 4}
    assert decoders.comp(answers) == {0, 3, 4, 5}


def test_likelihood_ratios_use_each_rate_apart():
    ratios = decoders.log_likelihood_ratios([((0,), True), ((1,), False), ((2,), None)], Noise(0.1, 0.4), [0.2] * 3)
    assert np.exp(ratios) == pytest.approx([0.6 / 0.1, 0.4 / 0.9, 1])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"budget": -1}, "budget"),
        ({"faults": 9}, "faults"),
        ({"false_alarm": 0.6, "miss": 0.4}, "rates"),
        ({"miss": float("nan")}, "rates"),
        ({"priors": [0.5]}, "priors"),
        ({"threshold": 3}, "threshold"),
        ({"strategy": "lucky"}, "strategy"),
    ],
)
def test_bad_arguments_name_the_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        localize(8, exact([1]), **arguments)


def test_the_noisy_search_beats_one_query_for_each_step():
    experiment = Experiment(32, 1, Noise(0.1, 0.4), trials=120)
    score = measure(experiment, "adaptive", 16)
    assert baseline(experiment).high < score.low < score.f1 < score.high
    assert score.f1 > 0.5


def test_wilson_interval():
    assert Rate(5, 20).interval == pytest.approx((0.1119, 0.4687), abs=1e-4)


@pytest.mark.parametrize(
    ("ask", "objections"),
    [
        (exact(range(30)), ["", ""]),
        (lambda pool: pool[0] < 30 or pool[-1] < 30, ["", "too many misses"]),
        (lambda pool: None, ["not shown to be better than chance"] * 2),
        (lambda pool: False, ["not shown to be better than chance"] * 2),
    ],
)
def test_the_gate(ask, objections):
    measurements = measure_gate([True] * 30 + [False] * 30, ask, [4], 30, 0)
    assert [own.objection(measurements[0]) for own in measurements] == objections
