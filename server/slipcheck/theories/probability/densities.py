"""Bringing a claim's densities onto common variables, and turning entropies and divergences into means."""

from collections.abc import Sequence
from itertools import combinations

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter
from slipcheck.theories.probability import notation
from slipcheck.theories.probability.laws import LAWS, Distribution
from slipcheck.theories.probability.notation import (
    ANY_VALUE,
    CHANCE,
    MEAN,
    Density,
    Slots,
    Statistic,
    densities_in,
    density,
    statistic,
    statistics_in,
)
from slipcheck.theories.probability.variables import Variables

# Letters that one model often uses side by side, for its prior, its likelihood and its posterior.
ONE_MODEL = frozenset({"p", "P", "f", r"\pi"})
DISTRIBUTIONS = frozenset("pqPQ")


def slots_of(events: Sequence[Node]) -> Slots:
    """The variables and values in a list such as `X = x, y`. Raises UndecidedError for any other event."""
    found: Slots = {}
    for event in (tree.terms_of(own)[0] if len(own.children) == 1 else own for own in events):
        if event.kind == Kind.RELATION and event.text.startswith(r"\cap"):
            found |= slots_of(event.children)
            continue
        name, value = event.children if event.kind == Kind.RELATION and event.text == "=" else (event, event)
        if name.kind != Kind.SYMBOL or name.text in found:
            raise UndecidedError(f"the condition `{latex(event)}` is not modelled")
        found[name.text] = value
    return found


def labelled(letter: str, label: str) -> str:
    return f"{letter}^{{{label.replace('_{', '_ {')}}}" if label else letter


def _letter_of(symbol: Node) -> str:
    base, _, below = symbol.text.partition("_{")
    return labelled(base, below[:-1])


def _as_density(node: Node, known: list[Density], like: Density | None = None) -> Density:
    """A bare `q` is the density that the claim writes out elsewhere, or else has the variables of its partner."""
    if found := density(node):
        return found
    if node.kind != Kind.SYMBOL:
        raise UndecidedError(f"`{latex(node)}` is not known to be a distribution")
    letter, parameters = _letter_of(node), node.children[:1] if len(node.children) == 1 else ()
    same = {own.node: own for own in known if own.letter == letter}
    if len(same) == 1:
        return next(iter(same.values()))
    if same and not like:
        raise UndecidedError(f"cannot tell which density `{node.text}` is")
    return Density(letter, like.targets if like else {"x~": tree.symbol("x~")}, {}, parameters)


def _named(node: Node) -> Distribution | None:
    """Nothing if its parameters were sealed."""
    found = statistic(node)
    return Distribution(LAWS[found.name], found.given) if found and found.given and found.name in LAWS else None


def _surprise(under: Node, of: Node, known: list[Density]) -> Node:
    """The cross-entropy of two distributions."""
    first, second = _named(under), _named(of)
    if first and second and first.law == second.law and second.law.surprise:
        return second.value(second.law.surprise, first.value(first.law.mean), first.value(first.law.variance))
    measure = _as_density(under, known, density(of))
    other = _as_density(of, known, measure)
    return tree.negate(Statistic(MEAN, (tree.function("ln", other.node),), (), measure.node).node)


def _entropy(targets: Sequence[Node], given: Sequence[Node], variables: Variables) -> Node:
    law = variables.law(targets[0]) if len(targets) == 1 and not given else None
    if law and law.law.entropy:
        return law.value(law.law.entropy)
    inner = Density("p", slots_of(targets), slots_of(given))
    fixed = {slot: value for slot, value in inner.given.items() if value.text != slot}
    measure = Density("p", {slot: value for slot, value in inner.slots.items() if slot not in fixed}, fixed)
    return tree.negate(Statistic(MEAN, (tree.function("ln", inner.node),), (), measure.node).node)


def without_information(nodes: list[Node], variables: Variables) -> list[Node]:
    """Each entropy, divergence and mutual information as means of logarithms, in the base that the claim uses."""
    known = densities_in(*nodes)
    bases = [call.children[0] for call in tree.find(Kind.FUNCTION, *nodes) if call.text == "logarithm"]
    bases += [tree.TWO] * ("log base 2" in variables.facts.topics)
    unit = tree.function("ln", bases[0]) if bases else tree.ONE

    def change(node: Node) -> Node:
        found = statistic(node)
        if found is None or found.name not in notation.MEASURES:
            return node
        first, last = found.arguments[0], found.arguments[-1]
        if found.name == notation.DIVERGENCE:
            own = first if density(first) or _named(first) else _as_density(first, known, density(last)).node
            value = tree.subtract(_surprise(own, last, known), _surprise(own, own, known))
        elif found.name == notation.INFORMATION:
            before, after = (_entropy([first], [*more, *found.given], variables) for more in ([], [last]))
            value = tree.subtract(before, after)
        elif first.kind != Kind.SYMBOL or core_letter(first.text) in DISTRIBUTIONS:
            value = _surprise(first, last, known)
        else:
            value = _entropy(found.arguments, found.given, variables)
        return tree.divide(value, unit)

    return [tree.rewrite(node, change) for node in nodes]


def with_named_densities(node: Node, variables: Variables) -> Node:
    """The formula for a density such as `N(x | m, v)`."""
    found, law = statistic(node), _named(node)
    if found is None or law is None or not law.parameters or found.arguments == (ANY_VALUE,):
        return node
    point, (mean, spread) = found.arguments[0], (*law.parameters, tree.ZERO)[:2]
    if not variables.has_arrays(node) and r"\Sigma" not in map(core_letter, spread.free):
        return law.value(law.law.density, point)
    if law.law.name != "normal" or tree.IDENTITY in tree.walk(spread) or mean == tree.ZERO:
        return node
    row = tree.subtract(*(tree.function("transpose", part) for part in (point, mean)))
    square = tree.multiply(row, tree.power(spread, tree.number(-1)), tree.subtract(point, mean))
    volume = tree.function("sqrt", tree.function("det", tree.multiply(tree.TWO, tree.PI, spread)))
    return tree.divide(tree.function("exp", tree.negate(tree.divide(square, tree.TWO))), volume)


def _as_densities(node: Node, known: list[Density]) -> Node:
    """A chance is the density of its events; and in `E_q`, the subscript is a density."""
    found = statistic(node)
    if found and found.name == CHANCE:
        label = latex(found.measure) if found.measure else ""
        return Density(labelled("P", label), slots_of(found.arguments), slots_of(found.given)).node
    if found and found.measure and any(own.letter == _letter_of(found.measure) for own in known):
        return found._replace(measure=_as_density(found.measure, known).node).node
    return node


def _partition(node: Node) -> Node:
    """In the sum of `P(B | A_j) P(A_j)` over all `j`, each `A_j` is a value of one variable."""
    if node.kind != Kind.SUM or node.children[2] != tree.ONE or tree.unsigned(node.children[3]).children:
        return node
    body, index, _, end = node.children
    factors = [own for part in tree.factors_of(body) if (own := density(part))]
    members = {value for own in factors for value in own.targets.values() if value.children == (index,)}
    if len(members) != 1 or len(tree.factors_of(body)) < 2 or end.kind == Kind.NUMBER:
        return node
    (member,) = members
    value = tree.symbol(tree.base_name(member.text) + "~")
    body = tree.substitute(body, {member.text: value})
    return node if index.text in body.mentions else Node(Kind.INTEGRAL, "", (body, value))


def _model_letters(known: list[Density]) -> dict[str, str]:
    """Letters and labels are one joint distribution, unless two of them give a density to the same variables."""
    found: dict[str, str] = {}
    for letter, letters in (("p", ONE_MODEL), ("q", {"q", "Q"})):
        own = [one for one in known if one.letter.partition("^")[0] in letters]
        labels = {one.letter.partition("^")[2] for one in own} - {""}
        rivals = (
            one.letter != other.letter and one.targets.keys() == other.targets.keys()
            for one, other in combinations(own, 2)
        )
        if len(labels) < 2 and not any(rivals):
            found |= dict.fromkeys((one.letter for one in own), letter)
    return found


def on_common_variables(nodes: list[Node]) -> list[Node]:
    """With chances as densities, and one name for each variable: `p(x)`, `p(x')` and `E[X]` speak of the same."""
    known = densities_in(*nodes)
    nodes = [tree.rewrite(node, lambda part: _as_densities(part, known)) for node in nodes]
    known = densities_in(*nodes)
    letters, slots = _model_letters(known), {slot for own in known for slot in own.slots}
    together = {slot for own in known for slot in own.slots if _has_sibling(slot, own)}
    # In a chain's `p(x'|x) p(x)`, the density of `x'` alone is that of `x` at another value.
    primed = {slot for slot in together if "'" in slot}
    capitals = slots.union(*(body.free for own in statistics_in(*nodes) for body in (*own.arguments, *own.given)))

    def renamed(values: Slots) -> Slots:
        names = (
            value.text if value.text in together - primed else slot if slot in together else _plain(slot)
            for slot, value in values.items()
        )
        return dict(
            zip((name.upper() if name.upper() in capitals else name for name in names), values.values(), strict=True)
        )

    def change(node: Node) -> Node:
        if not (own := density(node)):
            return node
        new = Density(letters.get(own.letter, own.letter), renamed(own.targets), renamed(own.given), own.parameters)
        if len(new.slots) < len(own.targets) + len(own.given):
            raise UndecidedError("a density has one variable twice")
        return new.node

    return [tree.rewrite(tree.rewrite(node, change), _partition) for node in nodes]


def _has_sibling(slot: str, known: Density) -> bool:
    return any(other != slot and core_letter(other) == core_letter(slot) for other in known.slots)


def _plain(slot: str) -> str:
    """The members `A_i` and `A_j` of a partition are values of one variable, though `x_1` and `x_2` are two."""
    base, _, below = slot.partition("_{")
    return base if len(below) == 2 and below[0].isalpha() else slot
