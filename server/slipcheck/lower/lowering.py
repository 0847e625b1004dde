"""From sides and facts to a problem for the evaluator: no definitions, derivatives or special notation remain."""

import re
from dataclasses import dataclass, replace

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.facts import Fact, Facts, reaching
from slipcheck.expr.functions import FUNCTIONS
from slipcheck.expr.symbols import all_of
from slipcheck.expr.tree import Kind, Node
from slipcheck.lower import domains
from slipcheck.lower.definitions import expand_all
from slipcheck.lower.dependence import differentiate, find_dependence, show_dependence
from slipcheck.lower.derivatives import Variation, apply_template, derivative
from slipcheck.lower.sealing import seal
from slipcheck.lower.vector_calculus import explicit_size, write_out_nablas, write_out_vectors
from slipcheck.numeric.problem import Problem
from slipcheck.numeric.sampling import SIGN, Domain, Model
from slipcheck.numeric.solving import eliminate
from slipcheck.theory import theories

NOTATIONS = frozenset({Kind.OPAQUE, Kind.PLUS_MINUS})
IMPLICIT = all_of("varying", "y")
INTEGRATION_CONSTANT = re.compile(r"(?:\\tilde\{)?[CcKD]\}?'*(?:_\{\w\})?|\\mathrm\{const(?:ant)?\.?\}")


@dataclass(frozen=True)
class Options:
    """Readings that are about the model rather than the notation."""

    whole_letters: bool = False  # n, m, k and their like are integers
    free_dependence: bool = False  # every symbol under a derivative varies
    cautious: bool = False  # every symbol that might be a matrix or an operator is one
    commuting: bool = False  # every square matrix is diagonal
    means: bool = False  # a barred letter is the mean of the family that is summed
    size_name: str = ""  # this letter is the size of the arrays that have no stated one
    size: int = 3  # of the arrays whose size the formula does not show
    sealed: bool = False  # only the algebra around derivatives, integrals, arrays and unread parts is modelled
    constant_in: str = ""  # the sides need only agree up to a term that is constant in this variable


PLAIN = Options()


def lower(sides: tuple[Node, ...], facts: Facts, options: Options = PLAIN) -> Problem:
    """Every equation in `facts` is imposed, so callers choose which to pass. Raises UndecidedError or LimitError."""
    count = len(sides)
    nodes = [*sides, *(side for fact in facts.equations for side in (fact.left, fact.right))]
    nodes = _write_out_means(nodes) if options.means else nodes
    nodes, used = expand_all(nodes, reaching(facts.definitions, frozenset(domains.symbols_of(nodes))))
    names = domains.symbols_of(nodes) | {fact.name for fact in used}
    conditions = _relevant(facts.conditions, names)
    stated = len(nodes)
    nodes += expand_all([side for fact in conditions for side in (fact.left, fact.right)], used)[0]
    facts = replace(facts, conditions=conditions) if facts.conditions else facts
    nodes = seal(nodes, facts) if options.sealed else nodes

    for theory in theories():
        nodes = theory.write_out(nodes, facts) or nodes
    nodes = [_simplify_notation(node) for node in write_out_vectors(nodes, facts.topics)]
    size = explicit_size(nodes) or options.size
    shapes, dimensions = domains.find_shapes(nodes, facts, size, options.cautious)
    dimensions = dimensions or ({options.size_name: size} if options.size_name else {})
    nodes = write_out_nablas(nodes, shapes, size)
    found = domains.find_domains(nodes, facts, shapes, options.whole_letters)
    found |= {name: Domain(integer=True, fixed=value) for name, value in dimensions.items()}
    if options.commuting:
        # Whoever still transposes a matrix in the result does not take it for a symmetric one.
        kept = {own.children[0].text for own in tree.find(Kind.FUNCTION, *nodes[1:count]) if own.text == "transpose"}
        diagonal = (shapes.keys() & found.keys()) - kept
        found |= {name: replace(found[name], properties=frozenset({"diagonal"})) for name in diagonal}

    nodes[:count] = _separate_variables(nodes[:count])
    arrays = frozenset(shapes)
    symbols = facts.symbols.merged(IMPLICIT) if "implicit" in facts.topics else facts.symbols
    dependence = find_dependence(nodes, symbols, arrays, options.free_dependence)
    # Definite matrices are an open set, so what holds for the derivative of a symmetric one holds for theirs.
    for name in dependence.depends.keys() & found.keys() if any(Kind.DERIVATIVE in own.kinds for own in nodes) else ():
        found[name] = replace(found[name], properties=found[name].properties - {"definite"})
    nodes = [differentiate(node, dependence, arrays) for node in nodes]
    variable = options.constant_in or _antiderivative_variable(nodes[:count])
    if variable:
        if not (all if options.constant_in else any)(variable in node.free for node in nodes[:count]):
            raise UndecidedError(f"a side does not depend on `{variable}`")
        nodes[:count] = [derivative(node, Variation(variable, dependence.depends, arrays)) for node in nodes[:count]]
    nodes = [_simplify_notation(show_dependence(node, dependence.depends)) for node in nodes]

    has_unit = tree.contains(tree.IMAGINARY, *nodes[:count])
    operators = not facts.topics.isdisjoint(("operators", "pauli")) or not facts.symbols.named("operator").isdisjoint(
        names
    )
    model = Model(found, size, domains.find_counters(nodes), has_unit, operators)
    tests = [
        Node(Kind.RELATION, fact.sign, (nodes[stated + 2 * at], nodes[stated + 2 * at + 1]))
        for at, fact in enumerate(conditions)
    ]
    residuals = [Node(Kind.ADD, "", (nodes[at], tree.negate(nodes[at + 1]))) for at in range(count, stated, 2)]
    solved, unknown = eliminate([*nodes[:count], *tests], residuals, model)
    guessed = dependence.guessed or any(not part.binds for part in tree.find(Kind.INTEGRAL, *solved[:count]))
    used, constants = (*used, *facts.equations, *conditions), tuple(sorted(dependence.constants))
    return Problem(tuple(solved[:count]), model, tuple(solved[count:]), unknown, used, constants, variable, guessed)


def _write_out_means(nodes: list[Node]) -> list[Node]:
    means = {}
    for total in tree.find(Kind.SUM, *nodes):
        body, index, lower, upper = total.children
        for member in tree.find(Kind.SYMBOL, body):
            if member.children == (index,) and lower == tree.ONE:
                mean = tree.divide(total.rebuilt((member, index, lower, upper)), upper)
                means[rf"\bar{{{tree.base_name(member.text)}}}"] = mean
    return [tree.substitute(node, means) for node in nodes]


def _separate_variables(sides: list[Node]) -> list[Node]:
    """Antiderivatives in different variables are equal if their differentials are."""
    integrals = [tree.unsigned(side) for side in sides]
    if len(sides) != 2 or any(part.kind != Kind.INTEGRAL or part.binds for part in integrals):
        return sides
    if integrals[0].children[1] == integrals[1].children[1]:
        return sides
    return [
        tree.replace(side, part, tree.multiply(part.children[0], Node(Kind.DIFFERENTIAL, "", part.children[1:])))
        for side, part in zip(sides, integrals, strict=True)
    ]


def _relevant(conditions: tuple[Fact, ...], names: set[str]) -> tuple[Fact, ...]:
    near = names | {name for fact in conditions if not names.isdisjoint(fact.free) for name in fact.free}
    return tuple(fact for fact in conditions if not near.isdisjoint(fact.free))


def _simplify_notation(node: Node) -> Node:
    is_composite = Kind.FUNCTION in node.kinds and any(
        FUNCTIONS[own.text].formula for own in tree.find(Kind.FUNCTION, node)
    )
    return tree.rewrite(node, _simplify_part, NOTATIONS | {Kind.FUNCTION} if is_composite else NOTATIONS)


def _simplify_part(node: Node) -> Node:
    if node.kind == Kind.FUNCTION and FUNCTIONS[node.text].formula:
        return _simplify_notation(apply_template(FUNCTIONS[node.text].formula, node.children))
    if node.kind == Kind.OPAQUE:
        return Node(Kind.CALL, "", (tree.symbol(node.text), *node.children))
    if node.kind == Kind.PLUS_MINUS:
        signed = tree.multiply(tree.symbol(SIGN), node.children[0])
        return signed if node.text == "+" else tree.negate(signed)
    return node


def _antiderivative_variable(sides: list[Node]) -> str:
    """Antiderivatives are compared by differentiating both sides, which needs them all to have one variable."""
    variables = {part.children[1].text for part in tree.find(Kind.INTEGRAL, *sides) if not part.binds}
    return variables.pop() if len(variables) == 1 else ""


def has_integration_constant(side: Node) -> bool:
    terms = [tree.unsigned(term) for term in tree.terms_of(side)]
    return len(terms) > 1 and any(t.kind == Kind.SYMBOL and INTEGRATION_CONSTANT.fullmatch(t.text) for t in terms)
