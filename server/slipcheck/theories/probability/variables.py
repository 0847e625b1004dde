"""Which letters of a claim are random, and what the text has said of them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError, UnreadableError
from slipcheck.expr.facts import Facts
from slipcheck.expr.symbols import Symbol
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter, is_bold
from slipcheck.lower.definitions import expand_all
from slipcheck.lower.domains import is_capital, symbols_of
from slipcheck.read.reader import read_text
from slipcheck.theories.probability.laws import LAWS, Distribution, distribution
from slipcheck.theories.probability.notation import (
    DENSITY,
    MOMENTS,
    as_symbol,
    notation_in,
    statistic,
    statistics_in,
)
from slipcheck.theories.wrappers.model import CONSTANT

# Suppositions that can excuse a step. They are passed among the topics.
INDEPENDENT, TAKEN_OUT, RIVAL_LAWS = "supposing independence", "supposing constants", "supposing rival laws"
DESCRIPTIONS = ("law", "mean", "variance")
RANDOM_LETTERS = frozenset({*"XYZUVW", r"\epsilon", r"\varepsilon", r"\xi"})
# Beside a random variable, these are constants even if they never leave the mean.
COEFFICIENT = re.compile(r"(?:[abcdnt]|\\(?:alpha|beta|lambda|mu|sigma|theta))(?:_\{.*\})?")


def family(name: str) -> str:
    """The name under which the traits of all the `X_i` are kept."""
    return tree.base_name(name) + "_{}"


def looks_random(name: str) -> bool:
    return core_letter(name) in RANDOM_LETTERS or name.startswith((r"\hat", r"\widehat"))


def reindexed(node: Node, old: str, new: Node) -> Node:
    """With another value for a letter, in subscripts too."""

    def change(part: Node) -> Node:
        if part.kind != Kind.SYMBOL or old not in part.mentions:
            return part
        indices = tuple(reindexed(index, old, new) for index in part.children)
        return new if part.text == old else as_symbol(tree.base_name(part.text), indices)

    return tree.rewrite(node, change)


@lru_cache(maxsize=1024)
def read_detail(text: str) -> Node:
    try:
        return read_text(text)
    except UnreadableError as error:
        raise UndecidedError(f"cannot read the parameter `{text}`") from error


@dataclass(frozen=True)
class Variables:
    facts: Facts
    random: frozenset[str] = frozenset()
    outside: frozenset[str] = frozenset()  # the names that stand outside every mean
    wholes: frozenset[Node] = frozenset()  # the calls that may be taken for variables of their own

    def known(self, name: str) -> Symbol:
        """What is said of a member counts for more than what is said of its family."""
        own, shared = self.facts.symbols[name], self.facts.symbols[family(name) if "_{" in name else name]
        return own._replace(traits=own.traits | shared.traits, details=(*shared.details, *own.details))

    def are(self, trait: str, one: str, other: str) -> bool:
        """Whether the text calls two different variables independent, or uncorrelated, or two events disjoint."""
        if trait == "independent" and INDEPENDENT in self.facts.topics:
            return True
        return any(
            not {second, family(second) if "_{" in second else second}.isdisjoint(self.known(first).detail(trait))
            for first, second in ((one, other), (other, one))
        )

    def groups(self, names: Iterable[str]) -> list[list[str]]:
        """The smallest groups that are independent of each other."""
        found: list[list[str]] = []
        for name in dict.fromkeys(names):
            tied = [own for own in found if not all(self.are("independent", name, other) for other in own)]
            found = [*(own for own in found if own not in tied), [*(other for own in tied for other in own), name]]
        return found

    def stated(self, variable: Node, trait: str) -> Node | None:
        """A variable's mean or variance, or the size of its sample."""
        return next(iter(self._values(variable, self.known(variable.text).detail(trait))), None)

    def law(self, variable: Node) -> Distribution | None:
        detail = self.known(variable.text).detail("law")
        parameters = self._values(variable, detail[3:])
        if not parameters:
            return None
        name, variant, rival = detail[:3]
        return distribution(LAWS[name], rival if rival and RIVAL_LAWS in self.facts.topics else variant, parameters)

    def _values(self, variable: Node, texts: Sequence[str]) -> list[Node]:
        """Nothing if they are random themselves, since they then give only a conditional law."""
        values = [read_detail(text) for text in texts]
        for letter in self.known(variable.text).detail("index") if len(variable.children) == 1 else ():
            values = [reindexed(value, letter, variable.children[0]) for value in values]
        values = expand_all(values, self.facts.definitions)[0]
        return [] if any("random" in self.known(name).traits for value in values for name in value.free) else values

    def has_arrays(self, *nodes: Node) -> bool:
        names = symbols_of(nodes)
        flipped = any(call.text in ("transpose", "adjoint", "trace") for call in tree.find(Kind.FUNCTION, *nodes))
        return flipped or any(is_bold(name) or name in self.facts.symbols.arrays for name in names)


def plain_names(*nodes: Node) -> set[str]:
    """The free names that the author typed as letters."""
    made_up = {call.children[0].text for call in tree.find(Kind.CALL, *nodes) if statistic(call)}
    return {name for node in nodes for name in node.free if not DENSITY.fullmatch(name)} - made_up - {r"\cdot"}


def _outside(node: Node) -> set[str]:
    found = statistic(node)
    if found and found.name in MOMENTS:
        return set()
    return set(node.free) if node.kind in tree.NAMED else set[str]().union(*map(_outside, node.children))


def find_variables(nodes: Sequence[Node], facts: Facts) -> Variables:
    """A letter inside a mean is random, unless the text or its use shows it to be constant."""
    known = Variables(facts)
    bodies = [body for own in statistics_in(*nodes) if own.name in MOMENTS for body in own.arguments]
    inside, outside = plain_names(*bodies), set[str]().union(*map(_outside, nodes))
    alone = {name for body in bodies if len(names := plain_names(body)) == 1 for name in names}
    operators = [part for part in tree.walk(*nodes) if part.kind in (*tree.BINDERS, Kind.DERIVATIVE, Kind.NABLA)]
    fixed = {name for part in operators for child in part.children[1:] for name in child.free}
    conditions = (event for own in statistics_in(*nodes) for event in own.given if event.text == "=")
    outside.update(values := {name for event in conditions for name in event.children[1].free})
    fixed |= values
    for own in map(known.known, inside):
        texts = (*own.detail("law")[3:], *own.detail("mean"), *own.detail("variance"))
        fixed.update(name for text in texts for name in read_detail(text).free)
    has_variable = any(looks_random(name) or "random" in known.known(name).traits for name in inside)
    has_variable |= any(map(is_capital, inside - outside))

    future = _future(nodes)

    def is_constant(name: str) -> bool:
        traits = known.known(name).traits
        if (
            "random" in traits
            or name in future
            or ("constant" not in traits and looks_random(name) and TAKEN_OUT not in facts.topics)
        ):
            return False
        if "constant" in traits or (name in fixed and name not in alone):
            return True
        if name in outside:
            return has_variable or TAKEN_OUT in facts.topics or bool(CONSTANT.fullmatch(name))
        return has_variable and name not in alone and bool(COEFFICIENT.fullmatch(name))

    random = frozenset(name for name in inside if not is_constant(name))
    return Variables(facts, random, frozenset(outside), _wholes(bodies, known, fixed))


def _future(nodes: Sequence[Node]) -> set[str]:
    """Under `E_t`, nothing that is dated `t + 1` is known yet."""
    later = {tree.add(own.measure, tree.ONE) for own in statistics_in(*nodes) if own.measure}
    return {own.text for own in tree.find(Kind.SYMBOL, *nodes) if not later.isdisjoint(own.children)}


def _wholes(bodies: list[Node], known: Variables, fixed: set[str]) -> frozenset[Node]:
    """Beside noise with stated moments, `f(x)` is just one more variable, if `f` has no other argument."""
    described = {name for name in plain_names(*bodies) if not known.known(name).traits.isdisjoint(DESCRIPTIONS)}
    calls = {call for call in tree.find(Kind.CALL, *bodies) if described and not notation_in(call)}
    heads = [call.children[0] for call in calls]
    return frozenset(
        own for own in calls if heads.count(own.children[0]) == 1 and own.mentions.isdisjoint(described | fixed)
    )
