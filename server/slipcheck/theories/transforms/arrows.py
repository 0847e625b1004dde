"""Pairs that a two-way arrow joins, as in a table of transforms."""

from collections.abc import Iterator
from functools import partial

from slipcheck.checks import written_out
from slipcheck.checks.doubts.text import doubts_in_text
from slipcheck.checks.written_out import Component
from slipcheck.document.step import Sides, Step, try_reading
from slipcheck.evidence import Evidence, observed, remark, untested
from slipcheck.expr import tree
from slipcheck.expr.facts import reaching
from slipcheck.expr.tree import Kind, Node
from slipcheck.parse.links import Link
from slipcheck.read.readings import DOUBTFUL, Lexicon
from slipcheck.theories.approximations.remainder import has_coefficient
from slipcheck.theories.transforms import kernels
from slipcheck.theories.transforms.context import context_of
from slipcheck.theories.transforms.conventions import keys_for
from slipcheck.theories.transforms.kernels import FOURIER, FREQUENCIES, LAPLACE, TIMES, Z
from slipcheck.theories.transforms.signals import arguments_of, calls_in

ARROW = r"\leftrightarrow"


def makes_claim(link: Link, lexicon: Lexicon) -> bool:
    if link.sign != ARROW or lexicon.topics.isdisjoint(TIMES):
        return False
    sides = try_reading((link.left, link.right), lexicon)
    # `x(t) \leftrightarrow X(s)` only names the transform.
    return bool(sides and _domains(sides, lexicon) and sides[1] not in calls_in(sides[1])[:1] * (sides[0].size < 4))


def _domains(sides: Sides, lexicon: Lexicon) -> tuple[str, Node, Node] | None:
    """The family, the time and the frequency, if each side has only its own."""
    left, right = map(arguments_of, sides)
    for family in (own for own in (LAPLACE, Z, FOURIER) if own in lexicon.topics):
        time = next((own for own in TIMES[family] if own in left - right), None)
        frequency = next((own for own in FREQUENCIES[family] if own in right - left), None)
        if time and frequency:
            return family, tree.symbol(time), tree.symbol(frequency)
    return None


def examine_arrow(step: Step) -> Evidence | None:
    sides = step.sides
    if (domains := _domains(sides, step.lexicon)) is None:
        return None
    family, time, frequency = domains
    stated, has_j = context_of(step.lexicon).stated, "j" in step.formula.text
    keys = keys_for(family, frequency.text, stated, step.facts.topics, has_j=has_j)

    def write(key: str, edited: Sides) -> Iterator[Component]:
        yield Component((kernels.transformed(key.removeprefix(DOUBTFUL), edited[0], time, frequency), edited[1]))

    budget, results = step.budget(), []
    for key in keys:
        results.append(result := written_out.test(step, sides, partial(write, key), budget))
        if result.holds and key.startswith(DOUBTFUL):
            return untested(remark("rare-convention"))
        if result.holds:
            return written_out.agreement(step, sides, result, (), ())
    first = partial(write, keys[0])
    repair = written_out.find_slip(step, sides, first, budget) if results[0].trial else None
    # With no slip in sight, an unknown function or a stray symbol may be one that the text has described.
    is_explicit = not calls_in(*sides) and sides[0].free ^ sides[1].free == {time.text, frequency.text}
    if not results[0].trial or not (repair or is_explicit) or reaching(step.facts.definitions, sides[0].free):
        return untested(results[0].obstacle or remark("unpaired"))
    # `x \leftrightarrow k` pairs the variables, and `t^a \leftrightarrow s^{-a-1}` two kinds of behaviour.
    is_sketch = not repair and not has_coefficient(sides[1]) and not _has_sum(sides[1])
    signs = (*doubts_in_text(step), *observed({"sketched-pair": is_sketch}))
    return written_out.failure(step, results[0], repair, first, (), ()).with_signs(*signs)


def _has_sum(side: Node) -> bool:
    exponents = {own.children[1] for own in tree.find(Kind.POWER, side)}
    return not exponents.issuperset(tree.find(Kind.ADD, side))
