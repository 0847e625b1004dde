"""With no names at all, equations still constrain each other: find the one that breaks a scaling that the rest keep.

Taken together they force some symbol to be dimensionless. If they don't once a single chain is left out, that chain
stands alone, and the others say how every symbol scales with that one. One misread equation anywhere spoils this, so
each equation is also compared with its *twins* alone: those that have the same symbols, and another power of one.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from slipcheck.checks.dimensions.audit import Audit
from slipcheck.checks.dimensions.constraints import Constraint
from slipcheck.checks.dimensions.failures import Failure
from slipcheck.checks.dimensions.meanings import Meaning
from slipcheck.checks.dimensions.reading import other_readings
from slipcheck.checks.dimensions.relations import Relation
from slipcheck.checks.dimensions.repairs import find_repairs
from slipcheck.checks.dimensions.statements import Trust
from slipcheck.expr import tree
from slipcheck.expr.dimension import SCALE, Basis, Dimension, Key, Power, Solver, Source, base, unknown
from slipcheck.expr.tree import Kind

# A symbol must stand in so many other chains, and in so many more to count as well confirmed.
LEAST_OTHERS, MANY_OTHERS = 2, 4
MOST_SUSPECTS = 4
# Keys in the rows of this module: a symbol by its name after this mark, and a row by its number.
MARK = "$"


def lone_dissenters(audit: Audit, failed: set[int], consistent: set[int]) -> list[Failure]:
    """`failed` are the chains that already fail, and `consistent` the positions of relations that fit."""
    constraints = [own for own in audit.constraints if own.relation.chain not in failed]
    constraints = [own for own in constraints if _has_lasting_symbols(audit, own)]
    chains: dict[str, set[int]] = {}
    for own in constraints:
        for name in own.powers:
            chains.setdefault(name, set()).add(own.relation.chain)
    pure = _shown_pure(constraints)
    names = [name for name, own in chains.items() if len(own) > LEAST_OTHERS and len(pure.get(name, ())) < 2]
    forward = _forcing(constraints, names) if names else {}
    # The one chain takes part in every way of showing it, so another order rules out most suspects.
    backward = _forcing(constraints[::-1], forward) if forward else {}
    suspects = {
        chain: name for name in forward for chain in sorted(forward[name] & backward.get(name, set()) & chains[name])
    }
    found: list[Failure] = []
    for chain, name in list(suspects.items())[:MOST_SUSPECTS]:
        scaled = _scaled([own for own in constraints if own.relation.chain != chain], name)
        relations = (own for own in audit.walk.relations if own.chain == chain and own.position not in consistent)
        support = {other: len(own - {chain}) for other, own in chains.items()}
        failures = (_failure(audit, own, scaled, support) for own in relations if scaled)
        found += filter(None, [next(filter(None, failures), None)])
    return found


def unlike_their_twins(audit: Audit, explained: set[int], consistent: set[int]) -> list[Failure]:
    """At most one for each chain. The chains whose failure is `explained` take no part."""
    pure, found = _shown_pure(audit.constraints), dict[int, Failure]()
    for odd, twins, name in _twins(audit, explained):
        relation, count = odd.relation, len({own.relation.chain for own in twins})
        held = audit.meanings.held(name, relation.item, relation.chain)
        is_pure = pure.get(name, set()) - {relation.chain} or any(
            not own.code and own.trust >= Trust.BORNE_OUT for own in held
        )
        if (
            relation.position in consistent
            or relation.chain in found
            or is_pure
            or not _has_lasting_symbols(audit, odd)
        ):
            continue
        failure = _failure(audit, relation, _scaled(twins[:1], name), dict.fromkeys(odd.powers, count))
        # Where it is one against one, a square is far more often lost than gained.
        repairs = [own for own in failure.repairs if own.recurs and (count > 1 or own.new == 2)] if failure else []
        if failure and repairs:
            found[relation.chain] = replace(failure, repairs=repairs, twins=count)
    return list(found.values())


def _twins(audit: Audit, explained: set[int]) -> Iterator[tuple[Constraint, list[Constraint], str]]:
    """Each demand that only one chain makes, with its twins and the symbol in whose power they differ."""
    by_symbols: dict[frozenset[str], list[list[Constraint]]] = {}
    for alike in audit.demands.values():
        if kept := [own for own in alike if own.relation.chain not in explained]:
            by_symbols.setdefault(frozenset(kept[0].powers), []).append(kept)
    for symbols, shapes in by_symbols.items():
        for odd, *same in shapes if len(symbols) > 1 else ():
            is_alone = all(own.relation.chain == odd.relation.chain for own in same)
            for twins in sorted(shapes, key=len, reverse=True)[:MOST_SUSPECTS] if is_alone else ():
                is_telling = len(twins) > 1 or len(symbols) + bool(odd.fixed.powers) > 2
                if is_telling and all(own.relation is not odd.relation for own in twins):
                    yield from ((odd, twins, name) for name in _lone_difference(odd, twins[0]))


def _lone_difference(one: Constraint, other: Constraint) -> list[str]:
    """A constraint may stand inverted."""
    signs = ([name for name, power in one.powers.items() if power != sign * other.powers[name]] for sign in (1, -1))
    return next((names for names in signs if len(names) == 1), [])


def is_forced_pure(constraints: list[Constraint], names: Iterable[str]) -> bool:
    """Whether the terms can only be alike if one of these is dimensionless, though none demands that outright."""
    joint = [own for own in constraints if len(own.powers) + bool(own.fixed.powers) > 1]
    return bool(_forcing(joint, names))


def _shown_pure(constraints: list[Constraint]) -> dict[str, set[int]]:
    """The chains that demand outright that a symbol be dimensionless, or that count the terms of a sum with it."""
    found: dict[str, set[int]] = {}
    for relation in {own.relation for own in constraints}:
        for limit in (own.children[-1] for own in tree.find(Kind.SUM, *relation.sides)):
            if limit.kind == Kind.SYMBOL:
                found.setdefault(limit.text, set()).add(relation.chain)
    for own in constraints:
        if len(own.powers) == 1 and not own.fixed.powers:
            found.setdefault(min(own.powers), set()).add(own.relation.chain)
    return found


def _has_lasting_symbols(audit: Audit, constraint: Constraint) -> bool:
    """Whether each is the same throughout the passage. The constants of one ansatz are not those of the next."""
    is_reused = any(len(audit.walk.statements.renewals(name)) > 1 for name in constraint.powers)
    return not is_reused and not _has_operators(audit, constraint)


def _has_operators(audit: Audit, constraint: Constraint) -> bool:
    """A function of several things may be linear in each, and so scale with them. So does `I[x]` beside `I[x^2]`."""
    calls = tree.find(Kind.CALL, *constraint.relation.sides)
    return any(len(own.children) > 2 or constraint.relation.key(own) in audit.operators for own in calls)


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
    """The dimensions of the symbols if one has the dimension X. What the constraints leave open is unknown."""
    solver = _solved(constraints, is_traced=False)
    own = solver.resolve(base(MARK + name))
    if not own.powers:
        return {}
    solver.eliminate(min(own.powers, key=lambda key: not str(key).startswith(MARK)), own / base(SCALE))
    names = {other for constraint in constraints for other in constraint.powers}
    for key in sorted({MARK + other for other in names} - solver.rows.keys()):
        solver.eliminate(key, base(key) / unknown())
    return {
        other: solver.resolve(base(MARK + other)).citing(Source(Basis.SCALING, other, words=name)) for other in names
    }


def _failure(
    audit: Audit, relation: Relation, scaled: dict[str, Dimension], support: Mapping[str, int]
) -> Failure | None:
    def meaning(name: str) -> Meaning:
        known = Dimension({key: power for key, power in scaled[name].powers.items() if isinstance(key, str)})
        return Meaning(0, audit.meanings.coder(known), scaled[name], Trust.INFERRED, support[name])

    chosen = {name: meaning(name) for name in relation.names if name in scaled}
    mismatch = audit.mismatch(relation, chosen, relation.members)
    if mismatch is None or SCALE not in mismatch.residual.powers:
        return None
    edits = find_repairs(audit, relation, chosen, relation.members, mismatch)
    repairs = [own for own in edits if own.is_slip_of_a_power and not own.is_partial]
    readings = ((*relation.members[:-2], *own) for own in other_readings(relation.step)) if repairs else ()
    if not repairs or not all(audit.mismatch(relation, chosen, own) for own in readings):
        return None
    least = min((own.votes for own in chosen.values() if own.code), default=0)
    trust = Trust.CONFIRMED if least >= MANY_OTHERS else Trust.INFERRED
    return Failure(relation, relation.members, {}, chosen, trust, mismatch, repairs)
