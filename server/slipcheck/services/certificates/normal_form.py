"""A lowered problem as plain JSON, and back. This is a stored format: names may be added, but none may change.

So every name is spelled out here, rather than taken from the classes that it stands for.
"""

from typing import Any

from slipcheck.expr.tree import Kind, Node
from slipcheck.numeric.compare import free_names
from slipcheck.numeric.problem import Problem
from slipcheck.numeric.sampling import Domain, Model
from slipcheck.numeric.solving import RATIONAL, TRANSCENDENTAL, Unknown

Data = dict[str, Any]
DEEPEST = 200
KINDS = {
    "number": Kind.NUMBER,
    "constant": Kind.CONSTANT,
    "symbol": Kind.SYMBOL,
    "ket": Kind.KET,
    "add": Kind.ADD,
    "negate": Kind.NEGATE,
    "multiply": Kind.MULTIPLY,
    "divide": Kind.DIVIDE,
    "power": Kind.POWER,
    "function": Kind.FUNCTION,
    "call": Kind.CALL,
    "integral": Kind.INTEGRAL,
    "sum": Kind.SUM,
    "product": Kind.PRODUCT,
    "limit": Kind.LIMIT,
    "at": Kind.AT,
    "order": Kind.ORDER,
    "cases": Kind.CASES,
    "relation": Kind.RELATION,
    "matrix": Kind.MATRIX,
    "dot": Kind.DOT,
    "cross": Kind.CROSS,
    "kronecker": Kind.KRONECKER,
    "entry": Kind.ENTRY,
    "commutator": Kind.COMMUTATOR,
}
KIND_NAMES = {kind: name for name, kind in KINDS.items()}
EQUATIONS = {"linear": 1, "rational": RATIONAL, "transcendental": TRANSCENDENTAL}
EQUATION_NAMES = {difficulty: name for name, difficulty in EQUATIONS.items()}


class FormError(Exception):
    """A problem has no normal form, or a record does not hold. The message names the cause."""


def write_problem(problem: Problem) -> Data:
    model, unknown = problem.model, problem.unknown
    names = free_names(problem).union(*(condition.free for condition in problem.conditions))
    data: Data = {
        "sides": [write_tree(side) for side in problem.sides],
        "domains": {name: _write_domain(model.domain(name)) for name in sorted(names)},
        "conditions": [write_tree(condition) for condition in problem.conditions],
        "identity_size": model.size,
        "counters": sorted(model.counters),
        "principal_roots": model.principal_roots,
        "scalars_are_operators": model.scalars_are_operators,
    }
    if unknown:
        data["equation"] = {
            "unknown": write_tree(unknown.atom),
            "zero": write_tree(unknown.residual),
            "kind": EQUATION_NAMES[unknown.difficulty],
            "all_roots": unknown.alone,
        }
    return data


def read_problem(data: Data) -> Problem:
    model = Model(
        domains={name: _read_domain(domain) for name, domain in data["domains"].items()},
        size=data["identity_size"],
        counters=frozenset(data["counters"]),
        principal_roots=data["principal_roots"],
        scalars_are_operators=data["scalars_are_operators"],
    )
    unknown = None
    if equation := data.get("equation"):
        atom, residual = read_tree(equation["unknown"]), read_tree(equation["zero"])
        unknown = Unknown(atom, residual, EQUATIONS[equation["kind"]], equation["all_roots"])
    return Problem(tuple(map(read_tree, data["sides"])), model, tuple(map(read_tree, data["conditions"])), unknown)


def write_tree(node: Node, depth: int = 0) -> list[Any]:
    if depth > DEEPEST:
        raise FormError(f"the expression is nested deeper than the limit of {DEEPEST}")
    if node.kind not in KIND_NAMES:
        raise FormError(f"the format has no `{node.kind}`")
    return [KIND_NAMES[node.kind], node.text, *(write_tree(child, depth + 1) for child in node.children)]


def read_tree(data: list[Any]) -> Node:
    kind, text, *children = data
    if kind not in KINDS or not isinstance(text, str):
        raise FormError("its normal form has a part that is not in the format")
    return Node(KINDS[kind], text, tuple(map(read_tree, children)))


def _write_domain(domain: Domain) -> Data:
    """Only what differs from a positive real number."""
    numbers = {"low": domain.low, "high": domain.high, "fixed": domain.fixed}
    others = {
        "signed": domain.signed,
        "integer": domain.integer,
        "complex": domain.complex,
        "shape": list(domain.shape or ()),
        "properties": sorted(domain.properties),
    }
    return {key: own for key, own in numbers.items() if own is not None} | {k: own for k, own in others.items() if own}


def _read_domain(data: Data) -> Domain:
    return Domain(
        low=data.get("low"),
        high=data.get("high"),
        fixed=data.get("fixed"),
        signed=data.get("signed", False),
        integer=data.get("integer", False),
        complex=data.get("complex", False),
        shape=(data["shape"][0], data["shape"][1]) if "shape" in data else None,
        properties=frozenset(data.get("properties", ())),
    )
