"""Choosing the model in which a claim's notation is written out."""

import re
from contextlib import suppress

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.facts import Facts
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.lower.domains import is_capital
from slipcheck.read.sums import HIDDEN_COUNT
from slipcheck.theories.probability import densities, moments, notation, points
from slipcheck.theories.probability.notation import (
    COVARIANCE,
    MEAN,
    Statistic,
    as_symbol,
    made_up,
    statistic,
    statistics_in,
)
from slipcheck.theories.probability.variables import Variables, family, find_variables, plain_names

PLAIN_MEAN = re.compile(r"\\langle ?(.*)\\rangle")
SAMPLE_MEAN = re.compile(r"\\bar\{(.+)\}(?:_\{([nmN])\})?")
VARIABLES = re.compile(r"[XYZ](?:[,|][XYZ])*")
UNSAMPLED = frozenset({Kind.DIFFERENTIAL, Kind.TENSOR, Kind.KET, Kind.HOLE})


def write_out(nodes: list[Node], facts: Facts) -> list[Node] | None:
    if not notation.notation_in(*nodes):
        return None
    known, has_angles = Variables(facts), any(own.name == notation.ANGLES for own in statistics_in(*nodes))

    def simplified(part: Node) -> Node:
        part = _as_mean(part) if has_angles else part
        return _in_basic_terms(densities.with_named_densities(part, known))

    nodes = [tree.rewrite(node, simplified, {Kind.CALL, Kind.OPAQUE}) for node in nodes]
    with suppress(UndecidedError):
        nodes = _modelled(densities.without_information(_with_samples(nodes, known), known), facts)
    return [tree.rewrite(node, _as_unknown, {Kind.CALL}) for node in nodes]


def _modelled(nodes: list[Node], facts: Facts) -> list[Node]:
    stated = len(nodes) - 2 * len(facts.conditions)
    variables = find_variables(nodes[:stated], facts)
    bodies = [body for own in statistics_in(*nodes) if own.name != notation.CHANCE for body in own.arguments]
    if (
        any(not body.kinds.isdisjoint(UNSAMPLED) for body in bodies)
        or _hides_dependence(nodes)
        or _mixes_measures(nodes)
    ):
        return nodes
    if not _needs_points(nodes, bodies, variables):
        with suppress(UndecidedError):
            return moments.write_out(nodes, variables)
    nodes = densities.on_common_variables(nodes)
    return points.write_out(nodes, find_variables(nodes[:stated], facts))


def _needs_points(nodes: list[Node], bodies: list[Node], variables: Variables) -> bool:
    """Densities, sums over all of a variable's values, and factors that may not commute."""
    if notation.densities_in(*nodes) or variables.has_arrays(*bodies):
        return True
    for total in (*tree.find(Kind.SUM, *nodes), *tree.find(Kind.INTEGRAL, *nodes)):
        chances = [own.node for own in statistics_in(total) if own.name == notation.CHANCE]
        has_law = any(variables.law(part) for part in tree.find(Kind.SYMBOL, *chances))
        if chances and (not has_law or HIDDEN_COUNT.text in total.free):
            with suppress(UndecidedError):
                if any(map(points.summed_over_all, tree.walk(*densities.on_common_variables([total])))):
                    return True
    arrays = {name for name in variables.random if is_capital(name) and "variable" not in variables.known(name).traits}
    return "matrices" in variables.facts.topics and len(arrays) > 1


def _hides_dependence(nodes: list[Node]) -> bool:
    """In the derivative of the mean of `x^2` by time, nothing shows what varies."""
    slopes = (part for part in tree.walk(*nodes) if part.kind in (Kind.DERIVATIVE, Kind.NABLA))
    return any(len(part.children) < 2 or part.children[1].text not in part.children[0].free for part in slopes)


def _mixes_measures(nodes: list[Node]) -> bool:
    """Whether a mean stands inside one with another subscript, for which it need not be a constant."""
    known = {own.letter.partition("^")[0] for own in notation.densities_in(*nodes)}

    def label(found: Statistic) -> Node | None:
        is_density = found.measure and (notation.density(found.measure) or tree.base_name(found.measure.text) in known)
        return None if is_density else found.measure

    means = statistics_in(*nodes)
    return any(label(inner) != label(outer) for outer in means for inner in statistics_in(*outer.arguments))


def _as_mean(node: Node) -> Node:
    """On its own, as in a definition, the mean of one letter in angle brackets was read as a name."""
    found = PLAIN_MEAN.fullmatch(node.text) if node.kind == Kind.OPAQUE else None
    is_plain = found and [own.text for own in node.children] == [found[1]]
    return Statistic(MEAN, node.children).node if is_plain else node


def _in_basic_terms(node: Node) -> Node:
    found = statistic(node)
    if found is None or found.name not in notation.MOMENTS:
        return node
    if found.measure and VARIABLES.fullmatch(found.measure.text) and any(own.given for own in statistics_in(node)):
        # Beside a condition, the subscript only repeats which variables are left.
        found = found._replace(measure=None)
    if found.name in (MEAN, notation.ANGLES):
        return found._replace(name=MEAN).node

    def covariance(first: int, second: int) -> Node:
        return found._replace(name=COVARIANCE, arguments=(found.arguments[first], found.arguments[second])).node

    if found.name == notation.CORRELATION:
        return tree.divide(covariance(0, 1), tree.function("sqrt", tree.multiply(covariance(0, 0), covariance(1, 1))))
    return tree.function("sqrt", covariance(0, 0)) if found.name == notation.DEVIATION else covariance(0, -1)


def _with_samples(nodes: list[Node], variables: Variables) -> list[Node]:
    """A barred letter is the mean of its sample. Beside a sum of the `X_i`, a lone one is taken to be the last."""
    index, means = tree.symbol("i"), {}
    for name in plain_names(*nodes):
        found = SAMPLE_MEAN.fullmatch(name)
        if found and (size := variables.stated(tree.symbol(family(found[1])), "size")):
            size = tree.symbol(found[2]) if found[2] and size.kind == Kind.SYMBOL else size
            means[name] = tree.divide(Node(Kind.SUM, "", (as_symbol(found[1], (index,)), index, tree.ONE, size)), size)
    nodes = [tree.substitute(node, means) for node in nodes]
    bodies = [body for own in statistics_in(*nodes) if own.name in notation.MOMENTS for body in own.arguments]
    ends = [total.children[3] for total in tree.find(Kind.SUM, *bodies) if total.children[3] != tree.INFINITY]
    lone = [name for name in "ijk" if ends and any(tree.substitute(own, {name: tree.ONE}) is not own for own in nodes)]
    if len(lone) > 1 and not notation.densities_in(*nodes):
        raise UndecidedError("cannot tell which members of a sample are the same")
    is_member = lone and any(tree.symbol(lone[0]) in part.children for part in tree.find(Kind.SYMBOL, *bodies))
    return [tree.substitute(node, {lone[0]: ends[0]}) for node in nodes] if is_member else nodes


def _as_unknown(node: Node) -> Node:
    """What no model holds is an unknown function of the letters in it."""
    if not statistic(node):
        return node
    letters = {
        part: None for part in tree.find(Kind.SYMBOL, node) if not part.text.endswith("~") or len(part.text) == 2
    }
    return Node(Kind.CALL, "", (made_up(latex(node)), *letters))
