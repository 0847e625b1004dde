"""The properties that a matrix may be expected to have."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from slipcheck.checks.demands import Demand, both_values, doubt_about, met, together, try_demand, undecided, unmet
from slipcheck.checks.trials import Trial
from slipcheck.document.step import Sides
from slipcheck.evidence import Evidence, Remark, remark
from slipcheck.expr import tree
from slipcheck.expr.facts import Facts
from slipcheck.expr.tree import Kind, Node
from slipcheck.numeric import matrices
from slipcheck.numeric.compare import compare, free_names
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.matrices import Matrix


class Property(NamedTuple):
    compared: str
    sides: Callable[[Node, Node], Sides]  # from the matrix and the identity


def _transpose(matrix: Node) -> Node:
    return tree.function("transpose", matrix)


def _adjoint(matrix: Node) -> Node:
    return tree.function("adjoint", matrix)


PROPERTIES = {
    "symmetric": Property("it and its transpose", lambda m, one: (m, _transpose(m))),
    "antisymmetric": Property("it and minus its transpose", lambda m, one: (m, tree.negate(_transpose(m)))),
    "hermitian": Property("it and its adjoint", lambda m, one: (m, _adjoint(m))),
    "antihermitian": Property("it and minus its adjoint", lambda m, one: (m, tree.negate(_adjoint(m)))),
    "orthogonal": Property("`M^T M` and the identity", lambda m, one: (tree.multiply(_transpose(m), m), one)),
    "unitary": Property(r"`M^\dagger M` and the identity", lambda m, one: (tree.multiply(_adjoint(m), m), one)),
    "idempotent": Property("its square and itself", lambda m, one: (tree.multiply(m, m), m)),
    "involutory": Property("its square and the identity", lambda m, one: (tree.multiply(m, m), one)),
    "normal": Property(
        r"`M^\dagger M` and `M M^\dagger`",
        lambda m, one: (tree.multiply(_adjoint(m), m), tree.multiply(m, _adjoint(m))),
    ),
}


def has_properties(node: Node, facts: Facts, names: list[str], budget: Budget) -> Evidence:
    # The matrix is lowered alone, since an adjoint that we add must not make its letters complex.
    alone = try_demand(Demand((node, node), facts), budget)
    if alone.problem is None or alone.comparison is None:
        return undecided(alone.obstacle)
    value, matrix = alone.comparison.witness.left, alone.problem.sides[0]
    if type(value) is not Matrix:
        letters = ", ".join(sorted(node.free))
        return undecided(remark("not-a-matrix"), f"assume {letters} matrix" if letters else "")
    if value.rows != value.columns:
        return unmet(remark("not-square", names[0], matrices.describe(value)))
    size = range(value.rows)
    identity = Node(Kind.MATRIX, str(value.rows), tuple(tree.number(int(i == j)) for i in size for j in size))
    reasons, trials = [], []
    for name in names:
        problem = replace(alone.problem, sides=PROPERTIES[name].sides(matrix, identity))
        trial = replace(alone, problem=problem, comparison=compare(problem, budget))
        trials.append(trial)
        if not trial.agrees:
            if not (reason := _unspecified(trial) or doubt_about(trial, budget)):
                return unmet(
                    remark("lacks-property", name, PROPERTIES[name].compared, both_values(trial, budget)), trial
                )
            reasons.append(reason)
    return undecided(reasons[0]) if reasons else met(remark("has-properties", tuple(names)), together(trials))


def _unspecified(trial: Trial) -> Remark | None:
    assert trial.problem is not None
    for name in sorted(free_names(trial.problem)):
        domain = trial.problem.model.domain(name)
        if domain.shape and not domain.properties:
            return remark("unknown-properties", name)
    return None
