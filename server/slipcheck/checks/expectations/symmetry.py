"""What a formula is expected to do in a limit, and under a reflection, a scaling or another substitution."""

import math
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from slipcheck.checks.demands import (
    Demand,
    both_values,
    doubt_about,
    failed,
    met,
    quoted,
    together,
    try_demand,
    undecided,
    unknown_functions,
    without,
)
from slipcheck.checks.solutions.differential import bare
from slipcheck.checks.trials import Trial
from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.facts import Facts, reaching
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.findings import Outcome
from slipcheck.lower.definitions import expand_all
from slipcheck.lower.vector_calculus import AXES
from slipcheck.numeric import matrices
from slipcheck.numeric.backends import BALLS
from slipcheck.numeric.binders import infinite_sign
from slipcheck.numeric.evaluate import Budget
from slipcheck.results import Verdict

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


def _ruling(trial: Trial, holds: str, fails: str, budget: Budget) -> Outcome:
    if trial.agrees:
        return met(holds, trial)
    moving = {part.children[0].text for part in tree.find(Kind.DERIVATIVE, *trial.reading.value)}
    if trial.comparison and (unknown := unknown_functions(trial) - moving):
        return undecided(f"it depends on what `{min(unknown)}` is", f"let {min(unknown)}(x) = ...")
    if doubt := doubt_about(trial, budget):
        return undecided(doubt)
    return failed(f"{fails}: {both_values(trial, budget)}", trial)


def limit(node: Node, facts: Facts, expected: Node, approach: Node, budget: Budget) -> Outcome:
    """`approach` is a LIMIT node that gives the variable, the point and the side."""
    _, variable, point = approach.children
    facts = without(facts, [variable.text])
    expected = written_out(expected, facts)
    body, facts = _freed(node, facts, [variable])
    where = f"as `{latex(variable)}` tends to {quoted(point)}"
    leading = variable.text in expected.free

    def tried(function: Node, value: Node, side: str) -> Trial:
        return try_demand(Demand((Node(Kind.LIMIT, side, (function, variable, point)), value), facts), budget)

    # An expected value that still holds the variable is the leading behaviour.
    function, value = (tree.divide(body, expected), tree.ONE) if leading else (body, expected)
    holds = f"it {'behaves like' if leading else 'tends to'} {quoted(expected)} {where}"
    fails = f"its ratio to {quoted(expected)} does not tend to 1" if leading else f"its limit is not {quoted(expected)}"
    trial = tried(function, value, approach.text)
    if trial.comparison:
        return _ruling(trial, holds, f"{fails} {where}", budget)
    from_above = not approach.text and point == tree.ZERO and _is_positive(variable, facts)
    if from_above and (above := tried(function, value, "+")).comparison:
        return _ruling(above, f"{holds} from above", f"{fails} {where}", budget)
    return _unbounded_or_split(function, value, approach, facts, budget, f"{fails} {where}") or undecided(trial.error)


def _is_positive(variable: Node, facts: Facts) -> bool:
    """A temperature or a mass goes to zero from above. A coordinate does so only if it is said to be positive."""
    bounds = [
        (fact.left, fact.right)[:: 1 if fact.sign in ("<", r"\le") else -1]
        for fact in facts.conditions
        if fact.sign != r"\ne"
    ]
    if (tree.ZERO, variable) in bounds or variable.text in facts.named("positive"):
        return True
    return variable.text not in {*AXES, *facts.named("real", "complex")} and not any(
        variable in pair for pair in bounds
    )


def _unbounded_or_split(
    function: Node, value: Node, approach: Node, facts: Facts, budget: Budget, fails: str
) -> Outcome | None:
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
            origin = {"+": "from above ", "-": "from below ", "": ""}[side]
            assert trial.comparison is not None
            unbounded = BALLS.magnitude(trial.comparison.witness.left) < -50
            return failed(f"{fails}: {origin}it {'grows without bound' if unbounded else 'has another limit'}", trial)
    return None


def parity(node: Node, facts: Facts, word: str, variables: list[Node], budget: Budget) -> Outcome:
    """Several variables are reflected together; failing that, each alone."""
    body, facts = _freed(node, facts, variables)
    names = ", ".join(map(quoted, variables))

    def reflected(chosen: list[Node], sign: str) -> Trial:
        mirrored = transformed(body, {variable: tree.negate(variable) for variable in chosen})
        return try_demand(Demand((mirrored, body if sign == "even" else tree.negate(body)), facts), budget)

    trial, other = reflected(variables, word), "odd" if word == "even" else "even"
    singly = [reflected([one], word) for one in variables] if not trial.agrees and len(variables) > 1 else []
    if singly and all(own.agrees for own in singly):
        return met(f"it is {word} in each of {names}", together(singly))
    opposite = f" but {other}" if not trial.agrees and reflected(variables, other).agrees else ""
    return _ruling(trial, f"it is {word} in {names}", f"it is not {word}{opposite} in {names}", budget)


def homogeneity(node: Node, facts: Facts, degree: Node | None, variables: list[Node], budget: Budget) -> Outcome:
    """With no degree, any will do."""
    body, facts = _freed(node, facts, variables)
    names = ", ".join(map(quoted, variables))

    def scaled(factor: Node, power: Node) -> Trial:
        larger = transformed(body, {variable: tree.multiply(factor, variable) for variable in variables})
        return try_demand(Demand((larger, tree.multiply(tree.power(factor, power), body)), facts), budget)

    if degree is not None and (stated := scaled(SCALE, degree)).agrees:
        return met(f"it is homogeneous of degree {latex(degree)} in {names}", stated)
    found = _degree(scaled(tree.TWO, tree.ZERO))
    actual = scaled(SCALE, tree.number(found)) if found is not None else None
    has_degree = actual is not None and actual.agrees
    if degree is None:
        if has_degree:
            return met(f"it is homogeneous of degree {found} in {names}", actual)
        return undecided(f"found no degree in {names}", "expect homogeneous of degree ... in ...")
    fails = f"its degree in {names} is {found}, not" if has_degree else f"in {names} it is not homogeneous of degree"
    return _ruling(stated, "", f"{fails} {latex(degree)}", budget)


def _degree(doubled: Trial) -> Fraction | None:
    """The degree that one doubling suggests."""
    if doubled.comparison is None:
        return None
    seen = doubled.comparison.witness
    pairs = zip(matrices.entries(seen.left), matrices.entries(seen.right), strict=False)
    growths = [abs(complex(after / before)) for after, before in pairs if BALLS.magnitude(before) > -math.inf]
    usable = [growth for growth in growths if 0 < growth < math.inf]
    return Fraction(math.log2(usable[0])).limit_denominator(24) if usable else None


def invariance(node: Node, facts: Facts, changes: Mapping[Node, Node], budget: Budget) -> Outcome:
    names = [old.text for old in changes if old.kind == Kind.SYMBOL]
    images = {old: written_out(new, without(facts, names)) for old, new in changes.items()}
    body, facts = _freed(node, facts, list(changes))
    trial = try_demand(Demand((transformed(body, images), body), facts), budget)
    outcome = _ruling(trial, "the substitution leaves it unchanged", "the substitution changes it", budget)
    unexplained = sorted(frozenset().union(*(new.free for new in images.values())) - body.free - set(names))
    if outcome.verdict == Verdict.REFUTED and len(unexplained) > 1:
        note = f"{', '.join(f'`{name}`' for name in unexplained)} were taken as independent; relate them with `let`"
        return outcome._replace(notes=(*outcome.notes, note))
    return outcome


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
