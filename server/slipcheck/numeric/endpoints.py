"""The ends, poles and special whole numbers of a domain. Random points miss them, and a formula often fails there."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import islice

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError, UndefinedError
from slipcheck.expr.tree import Kind, Node
from slipcheck.numeric.compare import COSTLY, free_names, is_stated, observe
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.problem import Problem
from slipcheck.numeric.sampling import Domain, Sample

MOST_ENDS, MOST_SPECIAL, LARGEST_SPECIAL = 6, 4, 200
USUAL_POLES = (0, 1, -1)


def failing_end(problem: Problem, budget: Budget, is_universal: bool = False) -> tuple[str, float] | None:
    """A symbol, and an end of its range or a special value at which both sides have values that differ."""
    if problem.unknown:
        return None
    # Each symbol's first end comes before any second one, since not all are tried.
    ranked = sorted(
        (rank, name, end)
        for name in free_names(problem)
        for rank, end in enumerate(_ends(problem.model.domain(name), is_universal))
    )
    ends = ((problem, name, end) for _, name, end in ranked)
    for own, name, end in (*islice(ends, MOST_ENDS), *islice(_special_values(problem), MOST_SPECIAL)):
        try:
            # An end that a strict bound leaves out fails its condition, and so is not observed.
            seen = observe(
                _pinned(_without_zero_integrals(own, name) if end == 0 else own, name, end), Sample(0, "unit"), budget
            )
        except (UndefinedError, UndecidedError):
            continue
        if any(all(observation.real) and not observation.agrees for observation in seen):
            return name, end
    return None


def _without_zero_integrals(problem: Problem, name: str) -> Problem:
    """At `a = 0`, an integrand with a factor `a` is zero, even if the integral of the other factors diverges."""

    def vanishes(node: Node) -> bool:
        if node.kind == Kind.POWER:
            return node.children[1].kind == Kind.NUMBER and node.children[1] != tree.ZERO and vanishes(node.children[0])
        if node.kind in (Kind.MULTIPLY, Kind.NEGATE):
            return any(map(vanishes, node.children))
        return node.kind == Kind.SYMBOL and node.text == name

    def change(node: Node) -> Node:
        is_integral = node.kind == Kind.INTEGRAL and node.binds and node.children[1].text != name
        return tree.ZERO if is_integral and (node.children[0] == tree.ZERO or vanishes(node.children[0])) else node

    return replace(
        problem, sides=tuple(tree.rewrite(side, change, frozenset({Kind.INTEGRAL})) for side in problem.sides)
    )


def _special_values(problem: Problem) -> Iterator[tuple[Problem, str, float]]:
    """A whole number that one side has lost may matter at a number in the formula, as `n` does in `sin 9x sin nx`.

    So may one at which a step switches.
    """
    left, right = problem.sides[:2]
    switches = (own.free for own in tree.find(Kind.FUNCTION, left, right) if own.text == "sign")
    lost = [name for name in sorted((left.free ^ right.free).union(*switches)) if problem.model.domain(name).integer]
    digits = (own.text for own in tree.find(Kind.NUMBER, left, right) if lost)
    numbers = {int(own) for own in digits if own.isdecimal() and 1 < int(own[:4]) <= LARGEST_SPECIAL}
    for value in (own for number in sorted(numbers, reverse=True) for own in (number, number + 1)):
        for name in (name for name in lost if _holds_value(problem.model.domain(name), value)):
            others = (own for own in lost if own != name and _holds_value(problem.model.domain(own), 1))
            yield reduce(lambda before, own: _pinned(before, own, 1), others, problem), name, value


def lone_pole(problem: Problem, budget: Budget) -> tuple[str, float] | None:
    """A symbol of a stated domain, and a small whole value of it at which only one side has a value."""
    if problem.unknown:
        return None
    for name in [name for name in sorted(free_names(problem)) if is_stated(problem, name)][:MOST_ENDS]:
        domain = problem.model.domain(name)
        for value in (own for own in _likely_poles(problem, name) if _holds_value(domain, own)):
            left, right = (_has_value(_pinned(problem, name, value), side, budget) for side in problem.sides[:2])
            # A name on the left has the domain of its definition.
            if {left, right} == {True, False} and (left or not any(fact.sign == "=" for fact in problem.used)):
                return name, value
    return None


def _likely_poles(problem: Problem, name: str) -> list[int]:
    """0 and ±1, and the whole numbers in the denominators, with their square roots and both signs."""
    divisors = (own.children[1] for own in tree.find(Kind.DIVIDE, *problem.sides[:2]) if name in own.children[1].free)
    numbers = {int(own.text) for own in tree.find(Kind.NUMBER, *divisors) if own.text.isdecimal() and len(own.text) < 4}
    sizes = sorted({*numbers, *map(math.isqrt, numbers)})[:MOST_SPECIAL]
    return list(dict.fromkeys((*USUAL_POLES, *(own for size in sizes for own in (size, -size)))))


def _has_value(problem: Problem, side: Node, budget: Budget) -> bool | None:
    """None if the point is outside the stated conditions, or nothing can be told."""
    try:
        return bool(observe(replace(problem, sides=(side, side)), Sample(0, "unit"), budget)) or None
    except UndefinedError:
        return False if side.kinds.isdisjoint(COSTLY | {Kind.SUM}) else None
    except UndecidedError:
        return None


def _pinned(problem: Problem, name: str, value: float) -> Problem:
    model = problem.model
    domains = {**model.domains, name: replace(model.domain(name), fixed=value)}
    return replace(problem, model=replace(model, domains=domains))


def _holds_value(domain: Domain, value: float) -> bool:
    if domain.shape or domain.complex or domain.fixed is not None:
        return False
    if domain.integer and (value % 1 or ("even" if value % 2 else "odd") in domain.properties):
        return False
    inside = (domain.low is None or value >= domain.low) and (domain.high is None or value <= domain.high)
    return inside and (value != 0 or domain.properties.isdisjoint(("positive", "negative", "nonzero")))


def _ends(domain: Domain, is_universal: bool) -> Iterator[float]:
    if is_universal and domain.integer and domain.signed and domain.low is None and _holds_value(domain, 0):
        # "For an integer" often leaves out zero without a word, but "for every integer" does not.
        yield 0
    for bound, inwards in ((domain.low, 1), (domain.high, -1)):
        if bound is not None:
            ends = (bound, bound + inwards) if domain.integer else (bound,)
            yield from (end for end in ends if _holds_value(domain, end))
