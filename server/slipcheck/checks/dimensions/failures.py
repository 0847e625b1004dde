"""Whether a relation fits its symbols' meanings; and if not, the surest of them that already rule it out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, product

from slipcheck.checks.dimensions.audit import Audit, Chosen, mismatch_in
from slipcheck.checks.dimensions.inference import MismatchError
from slipcheck.checks.dimensions.meanings import Meaning, best_of
from slipcheck.checks.dimensions.reading import is_function_letter, other_readings, plain_calls
from slipcheck.checks.dimensions.relations import Relation, names_in
from slipcheck.checks.dimensions.repairs import Repair, find_repairs
from slipcheck.checks.dimensions.statements import Trust
from slipcheck.checks.dimensions.systems import DROPPED
from slipcheck.document.step import Sides
from slipcheck.expr import tree
from slipcheck.expr.dimension import MASS, Basis, Dimension, is_product_of
from slipcheck.expr.exact import is_bare
from slipcheck.expr.tree import Kind

MOST_CHOICES, MOST_REPAIRED = 32, 4


@dataclass(frozen=True)
class Failure:
    relation: Relation
    sides: Sides
    options: dict[str, list[Meaning]]  # all that each symbol may mean
    chosen: Chosen  # the meanings that it takes to fail
    trust: Trust  # of the least sure of those
    mismatch: MismatchError
    repairs: list[Repair]
    is_rejected: bool = False  # it takes a meaning that the passage does not bear out, so it only speaks against that
    twins: int = 0  # the chains that have the same symbols, with another power of one

    @property
    def is_mended_by_a_power(self) -> bool:
        return any(own.is_slip_of_a_power and not own.is_partial for own in self.repairs)

    @property
    def is_of_scaling(self) -> bool:
        return any(own.basis == Basis.SCALING for own in self.mismatch.residual.sources)

    @cached_property
    def blamed(self) -> set[str]:
        """The symbols whose dimensions were compared."""
        compared = tuple(own for own in (self.mismatch.node, self.mismatch.reference) if own)
        cited = (own.symbol for own in self.mismatch.residual.sources if own.basis != Basis.EQUATION)
        return self.chosen.keys() & {*names_in(compared, self.relation.statements), *cited}


def examine(audit: Audit, relation: Relation, sides: Sides) -> Failure | Dimension | None:
    """The dimension of its sides if they match, and None if too little is known."""
    options = _options(audit, relation, sides)
    if not any(map(best_of, options.values())) and not relation.expressions and not tree.find(Kind.UNIT, *sides):
        return None
    for chosen in _choices(options):
        inference = audit.inference(relation, chosen)
        if mismatch_in(inference, sides) is None:
            # What its right side implies may rule out its left, as in `q \ln q = x`. Then a unit is hidden somewhere.
            if mismatch_in(inference, sides[-2:-1]) or is_bare(sides[-2]):
                return None
            dimension = inference.solver.resolve(inference.of(sides[-2]))
            is_checked = (
                inference.complete and not dimension.unknowns and (sides[-1] == tree.ZERO or not is_bare(sides[-1]))
            )
            is_grounded = _is_grounded(audit, relation, chosen) and (dimension.sources or Kind.UNIT in sides[-2].kinds)
            return dimension if is_checked and is_grounded and not _is_vacuous(audit, relation, chosen, sides) else None
    if rejected := _with_rejected_meaning(audit, relation, sides, options):
        return rejected
    readings = [sides, *((*sides[:-2], *own) for own in other_readings(relation.step))]
    readings = [own for own in readings if not _makes_an_operator(audit, relation, sides, own)]
    failures = []
    for reading in readings:
        own = options if reading is sides else _options(audit, relation, reading)
        if reading is not sides and any(audit.mismatch(relation, chosen, reading) is None for chosen in _choices(own)):
            return None
        # That `v(t)` may be a product can excuse a relation, but a power of that `t` would mend nothing.
        if plain_calls(reading) >= plain_calls(sides):
            failures += [(reading, own, chosen) for chosen in islice(_choices(own), MOST_REPAIRED)]
    found = [failure for choice in failures[: 2 * MOST_REPAIRED] if (failure := _failure(audit, relation, *choice))]
    trust = min(own.trust for own in found)
    return replace(max(found, key=lambda own: (own.is_mended_by_a_power, bool(own.repairs))), trust=trust)


def _makes_an_operator(audit: Audit, relation: Relation, sides: Sides, reading: Sides) -> bool:
    """As an operator, the `t` of `t (1 - e^2)` would have any dimension. It is none if it is a quantity all around."""
    heads = {
        own.children[0].text for own in tree.find(Kind.CALL, *reading) if relation.key(own) != own.children[0].text
    }
    heads -= {own.children[0].text for own in tree.find(Kind.CALL, *sides)}
    return any(_is_quantity(audit, relation, name) for name in heads if not is_function_letter(name))


def _is_quantity(audit: Audit, relation: Relation, name: str) -> bool:
    """That the text or the usage gives it a meaning counts as much as one more chain in which it stands."""
    held = audit.meanings.held(name, relation.item, relation.chain)
    is_known = any(own.dimension.is_given_to(name) for own in held)
    return len(audit.printed_names.get(name, ())) + is_known > 2


def _with_rejected_meaning(
    audit: Audit, relation: Relation, sides: Sides, options: dict[str, list[Meaning]]
) -> Failure | None:
    chosen = next(_choices(options))
    adopted = {name: own for name, own in chosen.items() if not audit.meanings.is_rejected(name, own)}
    if len(adopted) == len(chosen) or audit.mismatch(relation, adopted, sides):
        return None
    mismatch = audit.mismatch(relation, chosen, sides)
    return Failure(relation, sides, options, chosen, Trust.HINTED, mismatch, [], is_rejected=True) if mismatch else None


def _is_grounded(audit: Audit, relation: Relation, chosen: Chosen) -> bool:
    """That letters fit in their usual meanings says something only if they would hardly do so by chance."""
    return all(own.trust > Trust.USUAL for own in chosen.values()) or relation.chain in audit.meanings.fitting


def _is_vacuous(audit: Audit, relation: Relation, chosen: Chosen, sides: Sides) -> bool:
    """In Planck units anything fits. And whoever prints a constant, as in `E = m c^3`, has not set it to 1 there."""
    unity = audit.unity(relation.setting)
    if not unity or is_product_of(MASS, unity):
        return bool(unity)
    printed = [own.dimension for own in DROPPED if own.symbols[0] in chosen and not relation.setting.system]
    inference = audit.inference(relation, chosen)
    inference.unity = tuple(own for own in unity if own not in printed)
    return inference.unity != unity and mismatch_in(inference, sides) is not None


def _options(audit: Audit, relation: Relation, sides: Sides) -> dict[str, list[Meaning]]:
    names = relation.names if sides is relation.members else names_in(sides, relation.statements)
    return {name: audit.meanings.of(name, relation.item, relation.chain) for name in names}


def _choices(options: dict[str, list[Meaning]]) -> Iterator[Chosen]:
    held = {name: best for name, own in options.items() if (best := best_of(own))}
    return (dict(zip(held, own, strict=True)) for own in islice(product(*held.values()), MOST_CHOICES))


def _failure(
    audit: Audit, relation: Relation, sides: Sides, options: dict[str, list[Meaning]], chosen: Chosen
) -> Failure | None:
    for trust in sorted({Trust.STATED, *(own.trust for own in chosen.values())}, reverse=True):
        surest = {name: own for name, own in chosen.items() if own.trust >= trust}
        if mismatch := audit.mismatch(relation, surest, sides):
            # A letter that was guessed wrongly in another term would stand in the way of any repair.
            compared = names_in(tuple(own for own in (mismatch.node, mismatch.reference) if own), relation.statements)
            fewer = {name: own for name, own in surest.items() if name in compared or own.trust >= Trust.BORNE_OUT}
            repairs = find_repairs(audit, relation, surest, sides, mismatch)
            if not repairs and len(fewer) < len(surest) and (alone := audit.mismatch(relation, fewer, sides)):
                surest, mismatch, repairs = fewer, alone, find_repairs(audit, relation, fewer, sides, alone)
            # That `t` is the time is only usual.
            is_usual = {own.basis for own in mismatch.residual.sources} == {Basis.CONVENTION}
            return Failure(relation, sides, options, surest, Trust.USUAL if is_usual else trust, mismatch, repairs)
    return None
