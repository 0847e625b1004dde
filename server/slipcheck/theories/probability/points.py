"""The model for everything else: a random joint distribution on a few points.

Each variable that is conditioned on, or has a density, gets points of its own. The others are unknown functions of
those and of one hidden variable. A mean, a marginal and a sum over all values are then finite sums.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter
from slipcheck.read.sums import HIDDEN_COUNT
from slipcheck.theories.probability.densities import slots_of
from slipcheck.theories.probability.notation import (
    COVARIANCE,
    MEAN,
    Density,
    Slots,
    Statistic,
    densities_in,
    density,
    made_up,
    statistic,
    statistics_in,
)
from slipcheck.theories.probability.variables import Variables, plain_names
from slipcheck.theories.wrappers.model import INTEGRAL, KINKS, is_wrapper

# With two points, a square would be a linear function, and `1 - p(x)` the chance of the other value.
# They are enough for a variable that has only densities, if no sum adds those to anything.
POINTS, FEWEST_POINTS, MOST_VARIABLES = 3, 2, 6
WHOLE_SET = r"\\(?:mathcal|mathbb)\{.\}(?:\^.*)?|\\Omega|\\Theta"
WHOLE_INTEGRAL = re.compile(rf"\\int(?:_\{{(?:{WHOLE_SET}|(?P<name>.*))\}})? ?d ?(?(name)(?P=name)|.*)~")


def summed_over_all(node: Node) -> tuple[Node, list[str]] | None:
    """The body and the variables of a sum or an integral that has no limits, or none that leave a value out."""
    if is_wrapper(node) and node.children[2] == INTEGRAL and WHOLE_INTEGRAL.fullmatch(node.children[0].text):
        head, body, _ = node.children
        return body, sorted(name for name in plain_names(body) if name.endswith("~") and name[:-1] in head.text)
    if node.kind not in (Kind.SUM, Kind.INTEGRAL):
        return None
    body, variable, *ends = node.children
    name = variable.text
    is_whole_set = ends and re.fullmatch(rf"#first\\in ?(?:{WHOLE_SET}|{re.escape(name.upper())})", ends[0].text)
    is_endless = ends[1:] == [tree.INFINITY] and (
        tree.unsigned(ends[0]) == tree.INFINITY or (ends[0] == tree.ZERO and node.kind == Kind.SUM)
    )
    return (body, [name]) if ends in ([], [tree.ONE, HIDDEN_COUNT]) or is_whole_set or is_endless else None


@dataclass
class Space:
    variables: Variables
    is_shaped: bool  # whether a variable may be an array, whose points must have its shape
    varied: frozenset[str]  # the variables of differentiation
    signed: frozenset[str]  # the variables whose sign matters
    adds_densities: bool  # under a sum or an integral
    slots: dict[str, set[str]] = field(default_factory=dict)  # the variables of which each letter is a value
    groups: dict[str, list[list[str]]] = field(default_factory=dict)  # by measure: its independent sets of variables
    parameters: dict[str, dict[Node, None]] = field(default_factory=dict)  # by measure
    labels: set[str] = field(default_factory=set)  # the variables whose values stand only in densities
    joints: dict[tuple[object, ...], Node] = field(default_factory=dict)  # one object is evaluated only once
    numbers: Iterator[int] = field(default_factory=count)

    def over(self, body: Node, letter: str, slot: str) -> Node:
        """The sum over a variable's points, each in place of a letter."""
        index = tree.symbol(f"point{next(self.numbers)}~")
        point = made_up(slot, (index,))
        if self.is_shaped and slot not in self.varied and slot not in self.labels:
            point = Node(Kind.CALL, "", (tree.symbol(slot), index))
        point = tree.subtract(point, tree.ONE) if slot in self.signed else point
        end = tree.number(FEWEST_POINTS if slot in self.labels and not self.adds_densities else POINTS)
        return Node(Kind.SUM, "", (tree.substitute(body, {letter: point}), index, tree.ONE, end))

    def weight(self, measure: str, values: Slots, asked: Slots) -> Node:
        """The joint weight of some values, in the groups that have one of the variables asked about."""
        factors = []
        for group in (own for own in self.groups[measure] if not asked.keys().isdisjoint(own)):
            arguments = (values.get(slot, tree.symbol(slot + "~other")) for slot in group)
            head = made_up(f"{measure}[{group[0]}]")
            joint = Node(Kind.CALL, "", (head, *arguments, *self.parameters[measure]))
            for slot in (own for own in group if own not in values):
                joint = self.over(joint, slot + "~other", slot)
            factors.append(self.joints.setdefault((head, *map(values.get, group)), joint))
        return tree.multiply(*factors)

    def density(self, found: Density) -> Node:
        top, bottom = (self.weight(found.letter, values, found.targets) for values in (found.slots, found.given))
        return tree.divide(top, bottom)

    def mean(self, found: Statistic, body: Node) -> Node:
        given = slots_of(found.given)
        if found.measure and (measure := density(found.measure)):
            if given:
                raise UndecidedError("a conditional mean under another density is not modelled")
        else:
            label = _label(found)
            names = [slot for group in self.groups[label] for slot in group if slot not in given]
            present = {slot: tree.symbol(slot) for slot in names if self._is_averaged(slot, body)}
            measure, body = Density(label, present, given), tree.substitute(body, given)
        if not measure.targets:
            return body
        total = tree.multiply(self.weight(measure.letter, measure.slots, measure.targets), body)
        for slot, value in measure.targets.items():
            if value.kind != Kind.SYMBOL:
                raise UndecidedError(f"`{latex(value)}` is not a plain variable")
            total = self.over(total, value.text, slot)
        return tree.divide(total, self.weight(measure.letter, measure.given, measure.targets))

    def _is_averaged(self, slot: str, body: Node) -> bool:
        is_random = slot in self.variables.random or slot.startswith("hidden") or slot not in self.slots
        return is_random and tree.substitute(body, {slot: tree.ZERO}) is not body

    def written_out(self, node: Node) -> Node:
        """Innermost first, though the density that a mean is taken under must stay whole."""
        if found := statistic(node):
            if found.name not in (MEAN, COVARIANCE):
                return node
            bodies = [self.written_out(body) for body in found.arguments]
            if found.name == MEAN:
                return self.mean(found, bodies[0])
            bodies[1] = tree.function("transpose", bodies[1]) if self.variables.has_arrays(node) else bodies[1]
            means = (self.mean(found, body) for body in bodies)
            return tree.subtract(self.mean(found, tree.multiply(*bodies)), tree.multiply(*means))
        if node.kind == Kind.SYMBOL or not node.children:
            return node
        node = node.rebuilt([self.written_out(child) for child in node.children])
        if known := density(node):
            return self.density(known)
        body, letters = summed_over_all(node) or (node, [])
        if not letters or not all(letter in self.slots for letter in letters):
            return node
        for letter in letters:
            if len(self.slots[letter]) > 1:
                raise UndecidedError(f"`{letter}` stands for the values of several variables")
            body = self.over(body, letter, min(self.slots[letter]))
        return body


def _label(found: Statistic) -> str:
    return "p" if found.measure is None else f"E^{{{latex(found.measure)}}}"


def write_out(nodes: list[Node], variables: Variables) -> list[Node]:
    """Raises UndecidedError for what this model cannot hold."""
    parts, densities = list(tree.walk(*nodes)), densities_in(*nodes)
    means = [own for own in statistics_in(*nodes) if own.name in (MEAN, COVARIANCE)]
    plain = [own for own in means if not (own.measure and density(own.measure))]
    operators = (part for part in parts if part.kind in (Kind.DERIVATIVE, Kind.NABLA))
    kinks = (part for part in parts if part.kind == Kind.FUNCTION and part.text in KINKS)
    terms = (term for total in tree.find(Kind.ADD, *filter(summed_over_all, parts)) for term in total.children)
    space = Space(
        variables,
        variables.has_arrays(*nodes) or "matrices" in variables.facts.topics,
        frozenset(variable.text for part in operators for variable in part.children[1:]),
        frozenset(name for name in plain_names(*kinks) if "positive" not in variables.known(name).traits),
        any(density(factor) for term in terms for factor in tree.factors_of(tree.unsigned(term))),
    )
    members: dict[str, dict[str, None]] = {}
    for own in densities:
        members.setdefault(own.letter, {}).update(dict.fromkeys(own.slots))
        space.parameters.setdefault(own.letter, {}).update(dict.fromkeys(own.parameters))
        for slot, value in own.slots.items():
            space.slots.setdefault(value.text, set()).add(slot)
    conditions = [slot for own in plain for slot in slots_of(own.given)]
    valued = {*conditions}.union(*map(_outside_densities, nodes))
    space.labels = {slot for slots in members.values() for slot in slots} - valued
    space.labels -= {slot for letter in valued for slot in space.slots.get(letter, ())}
    pinned = list(dict.fromkeys([*conditions, *(slot for own in members.values() for slot in own)]))
    averaged = [slot for own in means if own.measure and (under := density(own.measure)) for slot in under.targets]
    fixed = {*pinned, *space.slots, *(own.text for parameters in space.parameters.values() for own in parameters)}
    loose = sorted(variables.random - fixed - (set() if plain else variables.outside))
    # A part of a variable, such as an entry of a vector, varies with it.
    bodies = plain_names(*(body for own in means for body in own.arguments))
    loose += sorted(name for name in bodies - fixed - {*loose} if core_letter(name) in map(core_letter, averaged))
    drawn = variables.random & plain_names(*(body for own in plain for body in own.arguments))
    if any(space.slots.get(name, {name}) != {name} for name in drawn):
        raise UndecidedError("cannot tell over which variable a mean of a density is taken")
    sources = _sources(loose, [*conditions, *members.get("p", ())], variables, nodes) if plain else {}
    shared = [
        *conditions,
        *(slot for slot in pinned if slot in drawn),
        *(slot for own in sources.values() for slot in own),
    ]
    for mean in plain:
        members.setdefault(_label(mean), {}).update(dict.fromkeys(shared))
        varying = mean.measure.free & space.varied if mean.measure else ()
        space.parameters.setdefault(_label(mean), {}).update(dict.fromkeys(map(tree.symbol, sorted(varying))))
    for label, slots in members.items():
        space.groups[label] = _groups(list(slots), sources, variables) if label[0] != "q" else [list(slots)]
        if max(map(len, space.groups[label]), default=0) > MOST_VARIABLES:
            raise UndecidedError("the joint distribution has too many variables")
    arguments = {name: tuple(map(tree.symbol, dict.fromkeys([*sources.get(name, ()), *averaged]))) for name in loose}
    return [space.written_out(_as_functions(node, arguments, space.signed)) for node in nodes]


def _outside_densities(node: Node) -> set[str]:
    if node.kind == Kind.SYMBOL or density(node):
        return {node.text}
    return set[str]().union(
        *map(
            _outside_densities, node.children[:1] if summed_over_all(node) and node.kind != Kind.CALL else node.children
        )
    )


def _sources(loose: list[str], pinned: list[str], variables: Variables, nodes: list[Node]) -> dict[str, list[str]]:
    """What each variable without points of its own is a function of. A family under a sum stays together."""
    is_summed = any("_{" in name for total in tree.find(Kind.SUM, *nodes) for name in variables.random & total.free)
    groups = [[*pinned, *loose]] if is_summed else variables.groups([*pinned, *loose])
    return {
        name: [*dict.fromkeys(slot for slot in group if slot in pinned), f"hidden{at}~"]
        for at, group in enumerate(groups)
        for name in group
        if name in loose
    }


def _groups(slots: list[str], sources: dict[str, list[str]], variables: Variables) -> list[list[str]]:
    """Each hidden variable joins those that share its functions."""
    groups = variables.groups(slot for slot in slots if not slot.startswith("hidden"))
    for own in (own for own in sources.values() if own[-1] in slots):
        tied = [group for group in groups if not {*own}.isdisjoint(group)]
        merged = dict.fromkeys([*(slot for group in tied for slot in group), *own])
        groups = [*(group for group in groups if group not in tied), list(merged)]
    return groups


def _as_functions(node: Node, arguments: dict[str, tuple[Node, ...]], signed: frozenset[str]) -> Node:
    if node.free.isdisjoint(arguments) or node.kind == Kind.KET:
        return node
    if found := statistic(node):
        return found._replace(arguments=tuple(_as_functions(own, arguments, signed) for own in found.arguments)).node
    if node.kind == Kind.SYMBOL:
        value = Node(Kind.CALL, "", (node, *arguments[node.text]))
        # An unknown function stays near two.
        return tree.subtract(value, tree.TWO) if node.text in signed else value
    kept = int(node.kind == Kind.CALL)
    parts = tuple(_as_functions(part, arguments, signed) for part in node.children[kept:])
    if not kept or node.children[0].text not in arguments or not _is_process(node, arguments):
        return node.rebuilt((*node.children[:kept], *parts))
    more = arguments[node.children[0].text]
    return Node(Kind.CALL, node.text and node.text + ",0" * len(more), (node.children[0], *parts, *more))


def _is_process(call: Node, arguments: dict[str, tuple[Node, ...]]) -> bool:
    """The `g` of `g(X)` is a fixed function, but `X(t)` is random."""
    sources = {slot.text for slot in arguments[call.children[0].text]}
    return plain_names(*call.children[1:]).isdisjoint(sources | arguments.keys())
