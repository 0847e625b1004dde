"""Signs in the equations just before and after a relation.

If it is no slip, one of its letters means something else here. A letter seldom changes its meaning from one line to
the next, but often does over a page. Votes cannot tell the two apart, since letters that were inferred from each other
bear each other out. So the letter is set free, with all that was only inferred, and the neighbours are solved anew.
"""

import math
from collections.abc import Iterable, Mapping

from slipcheck.checks.dimensions.audit import Audit
from slipcheck.checks.dimensions.constraints import Constraint, constraints_of
from slipcheck.checks.dimensions.failures import Failure
from slipcheck.checks.dimensions.statements import Trust
from slipcheck.expr.dimension import Dimension, Key, Power, Solver

# In chains: so close a neighbour is part of the same thought, and beyond so many it may be about something else.
CLOSE, NEARBY = 2, 4
# The key in a row for its fixed dimension, as a code.
FIXED = 0


def of_neighbours(audit: Audit, failure: Failure, failures: list[Failure]) -> dict[str, object]:
    if failure.is_of_scaling:
        distance = _distance_to_twin(audit, failure)
        return {"contradicts-a-neighbour": distance <= CLOSE, "unopposed-nearby": NEARBY < distance < math.inf}
    distances = _distances_to_contradiction(audit, failure, {own.relation.chain for own in failures})
    is_guess_open = any(own > NEARBY and failure.chosen[name].trust < Trust.NAMED for name, own in distances.items())
    return {
        # A meaning that comes from one equation alone contradicts that one as a matter of course.
        "contradicts-a-neighbour": 0 < max(distances.values(), default=0) <= CLOSE and failure.trust >= Trust.BORNE_OUT,
        "unopposed-nearby": is_guess_open and failure.trust in (Trust.BORNE_OUT, Trust.CONFIRMED),
    }


def _distance_to_twin(audit: Audit, failure: Failure) -> float:
    """To the nearest chain that demands what the relation does once it is mended."""
    relation = failure.relation
    mended = (own for repair in failure.repairs if repair.recurs for own in constraints_of(relation, repair.sides))
    twins = (twin for own in mended if len(own.powers) > 1 for twin in audit.demands.get(own.shape, ()))
    return min(filter(None, (audit.chains_apart(relation, own.relation) for own in twins)), default=math.inf)


def _distances_to_contradiction(audit: Audit, failure: Failure, failed: set[int]) -> dict[str, float]:
    """For each letter whose meaning could be at fault, how far off the equations are that rule that out."""
    relation, chosen = failure.relation, failure.chosen
    doubtful = [
        name
        for name in failure.blamed
        if chosen[name].trust < Trust.STATED
        and audit.mismatch(relation, {key: own for key, own in chosen.items() if key != name}, failure.sides) is None
    ]
    if not doubtful:
        return {}
    demands = constraints_of(relation, failure.sides)
    apart = ((audit.chains_apart(relation, own.relation), own) for own in audit.constraints)
    near = sorted(
        ((distance, own) for distance, own in apart if distance <= NEARBY and own.relation.chain not in failed),
        key=lambda pair: pair[0],
    )
    anchors = _anchors(audit, failure, {name for own in (*demands, *(own for _, own in near)) for name in own.powers})
    # A neighbour that fails in the present meanings is no witness for them.
    present = _solver(anchors)
    witnesses = [(distance, row) for distance, own in near if _impose(present, row := _row(audit, own))]
    rows = [*((0, _row(audit, own)) for own in demands), *witnesses]
    solvers = {name: _solver({key: code for key, code in anchors.items() if key != name}) for name in doubtful}
    return {
        name: next((distance for distance, row in rows if not _impose(solver, row)), math.inf)
        for name, solver in solvers.items()
    }


def _anchors(audit: Audit, failure: Failure, names: Iterable[str]) -> dict[str, int]:
    """The code of each meaning that the text or the usage gives, and not only the equations."""
    relation, found = failure.relation, dict[str, int]()
    for name in names:
        chosen = failure.chosen.get(name)
        held = [chosen] if chosen else audit.meanings.held(name, relation.item, relation.chain)
        if len(held) == 1 and held[0].dimension.is_given_to(name):
            found[name] = held[0].code
    return found


def _coded(powers: Mapping[str, Power], code: int) -> Dimension:
    row: dict[Key, Power] = dict(powers.items())
    return Dimension(row | {FIXED: code} if code else row)


def _row(audit: Audit, constraint: Constraint) -> Dimension:
    return _coded(constraint.powers, audit.meanings.coder(constraint.fixed))


def _solver(anchors: Mapping[str, int]) -> Solver:
    return Solver({name: _coded({}, code) for name, code in anchors.items()})


def _impose(solver: Solver, row: Dimension) -> bool:
    """False, and nothing is imposed, if the row contradicts those before it."""
    rest = solver.resolve(row)
    name = next((key for key in rest.powers if key != FIXED), None)
    if name is not None:
        solver.eliminate(name, rest)
    return name is not None or not rest.powers
