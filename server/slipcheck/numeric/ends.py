"""The ends of a stated domain. Random points never fall on them, and a formula often fails only there."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from slipcheck.numeric.compare import free_names, observe
from slipcheck.numeric.errors import UndecidedError, UndefinedError
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.lowering import Problem
from slipcheck.numeric.sampling import Domain, Sample

MOST_ENDS = 6


def failing_end(problem: Problem, budget: Budget) -> tuple[str, float] | None:
    """A symbol, and an end of its range at which both sides have values that differ."""
    if problem.unknown:
        return None
    model = problem.model
    ends = ((name, end) for name in sorted(free_names(problem)) for end in _ends(model.domain(name)))
    for name, end in islice(ends, MOST_ENDS):
        pinned = replace(model, domains={**model.domains, name: replace(model.domain(name), fixed=end)})
        try:
            # An end that a strict bound leaves out fails its condition, and so is not observed.
            seen = observe(replace(problem, model=pinned), Sample(0, "unit"), budget)
        except (UndefinedError, UndecidedError):
            continue
        if any(all(observation.real) and not observation.agrees for observation in seen):
            return name, end
    return None


def _ends(domain: Domain) -> Iterator[float]:
    if domain.shape or domain.complex or domain.fixed is not None:
        return
    excludes_zero = not domain.properties.isdisjoint(("positive", "negative"))
    for bound, inwards in ((domain.low, 1), (domain.high, -1)):
        if bound is None:
            continue
        for end in (bound, bound + inwards) if domain.integer else (bound,):
            parity = "even" if end % 2 else "odd"
            if (end or not excludes_zero) and not (domain.integer and (end % 1 or parity in domain.properties)):
                yield end
