"""With no names at all, equations still constrain each other: find the one that breaks a scaling that the rest keep.

Taken together they force some symbol to be dimensionless. If they don't once a single chain is left out, that chain
stands alone, and the others say how every symbol scales with that one.
"""

from collections.abc import Iterable, Iterator, Mapping

from slipcheck.checks.dimensions.audit import Audit
from slipcheck.checks.dimensions.constraints import Constraint
from slipcheck.checks.dimensions.failures import Failure
from slipcheck.checks.dimensions.inference import MismatchError
from slipcheck.checks.dimensions.meanings import Meaning
from slipcheck.checks.dimensions.reading import other_readings
from slipcheck.checks.dimensions.repairs import find_repairs
from slipcheck.checks.dimensions.statements import Trust
from slipcheck.expr import tree
from slipcheck.expr.dimension import SCALE, Basis, Dimension, Key, Power, Solver, Source, base
from slipcheck.expr.tree import Kind
from slipcheck.expr.vocabulary import core_letter

# A symbol must stand in so many other chains, and in so many more to count as well confirmed.
LEAST_OTHERS, MANY_OTHERS = 2, 4
MOST_SUSPECTS = 4
CARTESIAN = frozenset("xyzijk")
# Keys in the rows of this module: a symbol by its name after this mark, and a row by its number.
MARK = "$"


def lone_dissenters(audit: Audit, failed: set[int], consistent: set[int]) -> list[Failure]:
    """`failed` are the chains that already fail, and `consistent` the positions of relations that fit."""
    constraints = [own for own in audit.constraints if own.relation.chain not in failed and not _has_operators(own)]
    chains: dict[str, set[int]] = {}
    pure: dict[str, set[int]] = {}
    for own in constraints:
        for name in own.powers:
            chains.setdefault(name, set()).add(own.relation.chain)
            pure.setdefault(name, set()).update([own.relation.chain] * (len(own.powers) == 1 and not own.fixed.powers))
    names = [name for name, own in chains.items() if len(own) > LEAST_OTHERS and len(pure[name]) < 2]
    forward = _forcing(constraints, names) if names else {}
    # The one chain takes part in every way of showing it, so another order rules out most suspects.
    backward = _forcing(constraints[::-1], forward) if forward else {}
    suspects = {
        chain: name for name in forward for chain in sorted(forward[name] & backward.get(name, set()) & chains[name])
    }
    found = []
    for chain, name in list(suspects.items())[:MOST_SUSPECTS]:
        others = [own for own in constraints if own.relation.chain != chain]
        found += [
            own
            for own in _failures(audit, chain, _scaled(others, name), chains)
            if own.relation.position not in consistent
        ][:1]
    return found


def _has_operators(constraint: Constraint) -> bool:
    """A function of several things may be linear in each, and so scale with them."""
    return any(len(own.children) > 2 for own in tree.find(Kind.CALL, *constraint.relation.sides))


def _row(constraint: Constraint) -> dict[Key, Power]:
    return {**constraint.fixed.powers, **{MARK + name: power for name, power in constraint.powers.items()}}


def _solved(constraints: list[Constraint], *, is_traced: bool) -> Solver:
    solver, seen = Solver(), set()
    for number, constraint in enumerate(constraints):
        if constraint.shape not in seen:
            seen.add(constraint.shape)
            row = solver.resolve(Dimension(_row(constraint) | ({number: 1} if is_traced else {})))
            if key := next((key for key in reversed(list(row.powers)) if isinstance(key, str)), None):
                solver.eliminate(key, row)
    return solver


def _forcing(constraints: list[Constraint], names: Iterable[str]) -> dict[str, set[int]]:
    """For each symbol that must be dimensionless, some chains that show it."""
    solver = _solved(constraints, is_traced=True)
    resolved = {name: solver.resolve(base(MARK + name)) for name in names}
    forced = {name: own.unknowns for name, own in resolved.items() if len(own.unknowns) == len(own.powers)}
    return {name: {constraints[number].relation.chain for number in rows} for name, rows in forced.items()}


def _scaled(constraints: list[Constraint], name: str) -> dict[str, Dimension]:
    """The symbols whose dimensions follow from that of one."""
    solver = _solved(constraints, is_traced=False)
    own = solver.resolve(base(MARK + name))
    if not own.powers:
        return {}
    solver.eliminate(next(iter(own.powers)), own / base(SCALE))
    found = {other: solver.resolve(base(MARK + other)) for constraint in constraints for other in constraint.powers}
    return {
        other: own.citing(Source(Basis.SCALING, other, words=name))
        for other, own in found.items()
        if own.powers.keys() <= {SCALE}
    }


def _is_pure_mathematics(mismatch: MismatchError) -> bool:
    """A polynomial in `x`, `y` and `z` may have any terms, and all that is worked out from it agrees with them."""
    compared = (own for own in (mismatch.node, mismatch.reference) if own)
    return {core_letter(name) for own in compared for name in own.free} <= CARTESIAN


def _failures(
    audit: Audit, chain: int, scaled: dict[str, Dimension], chains: Mapping[str, set[int]]
) -> Iterator[Failure]:
    for relation in (own for own in audit.walk.relations if own.chain == chain and scaled):
        chosen = {
            name: Meaning(
                0, audit.meanings.coder(scaled[name]), scaled[name], Trust.INFERRED, len(chains[name] - {chain})
            )
            for name in relation.names
            if name in scaled
        }
        mismatch = audit.mismatch(relation, chosen, relation.sides)
        if mismatch and mismatch.residual.powers.keys() == {SCALE} and not _is_pure_mathematics(mismatch):
            if all(audit.mismatch(relation, chosen, own) for own in other_readings(relation.step)):
                least = min(own.votes for own in chosen.values() if own.code)
                trust = Trust.CONFIRMED if least >= MANY_OTHERS else Trust.INFERRED
                repairs = find_repairs(audit, relation, chosen, relation.sides, mismatch)
                yield from [Failure(relation, relation.sides, {}, chosen, trust, mismatch, repairs)] * bool(repairs)
