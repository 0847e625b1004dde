"""What a formula is expected to do in a limit, and under a reflection, a scaling or another substitution."""

import math
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from slipcheck.checks.demands import (
    Demand,
    both_values,
    doubt_about,
    met,
    quoted,
    together,
    try_demand,
    undecided,
    unknown_functions,
    unmet,
    without,
)
from slipcheck.checks.solutions.differential import bare
from slipcheck.checks.trials import Trial
from slipcheck.evidence import Evidence, Remark, Result, remark
from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.facts import Facts, reaching
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.lower.definitions import expand_all
from slipcheck.lower.vector_calculus import AXES
from slipcheck.numeric import matrices
from slipcheck.numeric.backends import BALLS
from slipcheck.numeric.binders import infinite_sign
from slipcheck.numeric.evaluate import Budget

SCALE = tree.symbol("scale")


def written_out(node: Node, facts: Facts) -> Node:
    """An expression with the definitions put in, so that a substitution reaches inside them."""
    return expand_all([node], reaching(facts.definitions, node.free))[0][0]


def _freed(node: Node, facts: Facts, variables: list[Node]) -> tuple[Node, Facts]:
    """Raises UndecidedError if the formula has none of the variables: a misspelt one must not pass."""
    names = frozenset(variable.text for variable in variables if variable.kind == Kind.SYMBOL)
    facts = replace(without(facts, names), equations=facts.equations)
    body = written_out(node, facts)
    if not set(variables) & set(tree.walk(body)):
        raise UndecidedError(f"the formula does not contain {' or '.join(map(quoted, variables))}")
    return body, facts


def _ruling(trial: Trial, holds: Remark, fails: Remark, budget: Budget) -> Evidence:
    if trial.agrees:
        return met(holds, trial)
    moving = {part.children[0].text for part in tree.find(Kind.DERIVATIVE, *trial.reading.value)}
    if trial.comparison and (unknown := unknown_functions(trial) - moving):
        return undecided(remark("unknown-function", min(unknown)), template=f"let {min(unknown)}(x) = ...")
    if doubt := doubt_about(trial, budget):
        return undecided(doubt)
    return unmet(remark("because", fails, both_values(trial, budget)), trial)


def limit(node: Node, facts: Facts, expected: Node, approach: Node, budget: Budget) -> Evidence:
    """`approach` is a LIMIT node that gives the variable, the point and the side."""
    _, variable, point = approach.children
    facts = without(facts, [variable.text])
    expected = written_out(expected, facts)
    body, facts = _freed(node, facts, [variable])
    leading = variable.text in expected.free

    def tried(function: Node, value: Node, side: str) -> Trial:
        return try_demand(Demand((Node(Kind.LIMIT, side, (function, variable, point)), value), facts), budget)

    # An expected value that still holds the variable is the leading behaviour.
    function, value = (tree.divide(body, expected), tree.ONE) if leading else (body, expected)
    values = (quoted(expected), latex(variable), quoted(point))
    holds = remark("behaves-like" if leading else "tends-to", *values)
    fails = remark("other-ratio" if leading else "other-limit", *values)
    trial = tried(function, value, approach.text)
    if trial.comparison:
        return _ruling(trial, holds, fails, budget)
    from_above = not approach.text and point == tree.ZERO and _is_positive(variable, facts)
    if from_above and (above := tried(function, value, "+")).comparison:
        return _ruling(above, remark("from-above", holds), fails, budget)
    return _unbounded_or_split(function, value, approach, facts, budget, fails) or undecided(trial.obstacle)


def _is_positive(variable: Node, facts: Facts) -> bool:
    """A temperature or a mass goes to zero from above. A coordinate does so only if it is said to be positive."""
    bounds = [
        (fact.left, fact.right)[:: 1 if fact.sign in ("<", r"\le") else -1]
        for fact in facts.conditions
        if fact.sign != r"\ne"
    ]
    if (tree.ZERO, variable) in bounds or variable.text in facts.symbols.named("positive"):
        return True
    return variable.text not in {*AXES, *facts.symbols.named("real", "complex")} and not any(
        variable in pair for pair in bounds
    )


def _unbounded_or_split(
    function: Node, value: Node, approach: Node, facts: Facts, budget: Budget, fails: Remark
) -> Evidence | None:
    """Refute a limit that is infinite, or wrong from one side. `1 / (1 + |f|^2)` has a finite limit either way."""
    _, variable, point = approach.children
    infinite = bool(infinite_sign(value))
    distance = tree.function("abs", function if infinite else tree.subtract(function, value))
    nearness = tree.divide(tree.ONE, tree.add(tree.ONE, tree.power(distance, tree.TWO)))
    for side in (approach.text,) if approach.text or infinite_sign(point) else ("+", "-"):
        sides = (Node(Kind.LIMIT, side, (nearness, variable, point)), tree.ZERO if infinite else tree.ONE)
        trial = try_demand(Demand(sides, facts), budget)
        real = trial.comparison is not None and all(trial.comparison.witness.real)
        if real and not trial.agrees and not unknown_functions(trial) and not doubt_about(trial, budget):
            origin = remark("side", "above" if side == "+" else "below") if side else None
            assert trial.comparison is not None
            unbounded = BALLS.magnitude(trial.comparison.witness.left) < -50
            return unmet(remark("because", fails, remark("unbounded" if unbounded else "another-limit", origin)), trial)
    return None


def parity(node: Node, facts: Facts, word: str, variables: list[Node], budget: Budget) -> Evidence:
    """Several variables are reflected together; failing that, each alone."""
    body, facts = _freed(node, facts, variables)
    names = ", ".join(map(quoted, variables))

    def reflected(chosen: list[Node], sign: str) -> Trial:
        mirrored = transformed(body, {variable: tree.negate(variable) for variable in chosen})
        return try_demand(Demand((mirrored, body if sign == "even" else tree.negate(body)), facts), budget)

    trial, other = reflected(variables, word), "odd" if word == "even" else "even"
    singly = [reflected([one], word) for one in variables] if not trial.agrees and len(variables) > 1 else []
    if singly and all(own.agrees for own in singly):
        return met(remark("parity-in-each", word, names), together(singly))
    is_opposite = not trial.agrees and reflected(variables, other).agrees
    fails = remark("other-parity", word, other, names) if is_opposite else remark("no-parity", word, names)
    return _ruling(trial, remark("parity", word, names), fails, budget)


def homogeneity(node: Node, facts: Facts, degree: Node | None, variables: list[Node], budget: Budget) -> Evidence:
    """With no degree, any will do."""
    body, facts = _freed(node, facts, variables)
    names = ", ".join(map(quoted, variables))

    def scaled(factor: Node, power: Node) -> Trial:
        larger = transformed(body, {variable: tree.multiply(factor, variable) for variable in variables})
        return try_demand(Demand((larger, tree.multiply(tree.power(factor, power), body)), facts), budget)

    if degree is not None and (stated := scaled(SCALE, degree)).agrees:
        return met(remark("homogeneous", latex(degree), names), stated)
    found = _degree(scaled(tree.TWO, tree.ZERO))
    actual = scaled(SCALE, tree.number(found)) if found is not None else None
    has_degree = actual is not None and actual.agrees
    if degree is None:
        if has_degree:
            return met(remark("homogeneous", found, names), actual)
        return undecided(remark("no-degree", names), template="expect homogeneous of degree ... in ...")
    wanted = latex(degree)
    fails = remark("other-degree", names, found, wanted) if has_degree else remark("not-homogeneous", names, wanted)
    return _ruling(stated, remark("homogeneous", wanted, names), fails, budget)


def _degree(doubled: Trial) -> Fraction | None:
    """The degree that one doubling suggests."""
    if doubled.comparison is None:
        return None
    seen = doubled.comparison.witness
    pairs = zip(matrices.entries(seen.left), matrices.entries(seen.right), strict=False)
    growths = [abs(complex(after / before)) for after, before in pairs if BALLS.magnitude(before) > -math.inf]
    usable = [growth for growth in growths if 0 < growth < math.inf]
    return Fraction(math.log2(usable[0])).limit_denominator(24) if usable else None


def invariance(node: Node, facts: Facts, changes: Mapping[Node, Node], budget: Budget) -> Evidence:
    names = [old.text for old in changes if old.kind == Kind.SYMBOL]
    images = {old: written_out(new, without(facts, names)) for old, new in changes.items()}
    body, facts = _freed(node, facts, list(changes))
    trial = try_demand(Demand((transformed(body, images), body), facts), budget)
    evidence = _ruling(trial, remark("invariant"), remark("not-invariant"), budget)
    unexplained = sorted(frozenset().union(*(new.free for new in images.values())) - body.free - set(names))
    if evidence.result == Result.FAILS and len(unexplained) > 1:
        return evidence._replace(notes=(*evidence.notes, remark("independent", tuple(unexplained))))
    return evidence


def transformed(node: Node, changes: Mapping[Node, Node]) -> Node:
    """Make all the substitutions at once. Under `t \\to -t` a position stays as it is, and its velocity turns round."""
    moving = frozenset(call.children[0].text for call in tree.find(Kind.CALL, node) if call.text)
    holders = {old: tree.symbol(f"change{at}~") for at, old in enumerate(changes) if old.kind != Kind.SYMBOL}
    values = {holders.get(old, old).text: new for old, new in changes.items()}
    node = bare(node, moving) if not node.free.isdisjoint(values) else node
    for old in sorted(holders, key=lambda part: -part.size):
        node = tree.replace(node, old, holders[old])
    for at, slope in enumerate(
        sorted(set(tree.find(Kind.DERIVATIVE, node)), key=lambda part: (-part.size, repr(part)))
    ):
        body, *variables = slope.children
        if any(variable in changes for variable in variables) and body.free.isdisjoint(v.text for v in variables):
            values[f"slope{at}~"] = _turned(slope, changes)
            node = tree.replace(node, slope, tree.symbol(f"slope{at}~"))
    return tree.substitute(node, values)


def _turned(slope: Node, changes: Mapping[Node, Node]) -> Node:
    """The chain rule, for the derivative of an unspecified function whose variable is changed."""
    body, *variables = slope.children
    result = transformed(body, changes)
    for variable in variables:
        image = changes.get(variable, variable)
        if any(old != variable and old.free & image.free for old in changes):
            raise UndecidedError("a substitution that mixes the variables of a derivative is not modelled")
        rates = (Node(Kind.DERIVATIVE, slope.text, (part, variable)) for part in (result, image))
        result = tree.divide(*rates)
    return result
