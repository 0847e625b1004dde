"""The value check for claims about the derivatives and differentials of a state's variables."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from slipcheck.checks import written_out
from slipcheck.checks.conventions import Convention, Excuse, judge
from slipcheck.checks.written_out import Component
from slipcheck.document.step import Sides, Step
from slipcheck.evidence import Evidence, remark
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.facts import Fact, head_name, reaching
from slipcheck.expr.tree import Kind, Node
from slipcheck.limits import LimitError
from slipcheck.read.reader import template
from slipcheck.theories.thermodynamics import laws
from slipcheck.theories.thermodynamics.laws import MECHANICAL, RESPONSE_NAMES, Text, members_of, symbols_in
from slipcheck.theories.thermodynamics.reading import halves, held, is_jacobian, jacobians_in
from slipcheck.theories.thermodynamics.states import States, depth

HIGHEST_ORDER, MOST_COORDINATES = 2, 4
ENERGIES = frozenset({*"UEHFGAuhfg", r"\Omega", r"\Phi"})
ENTROPIES = frozenset("Ss")


@dataclass
class System:
    """Writes a claim out under some laws."""

    step: Step
    text: Text
    obeyed: list[Fact] = field(default_factory=list)
    is_complete: bool = True  # no law had to be left out

    def __call__(self, sides: Sides) -> Iterator[Component]:
        yield Component(tuple(self.states.value(self.prepared(side)) for side in sides))

    def prepared(self, node: Node) -> Node:
        return laws.with_amounts(tree.rewrite(self.text.expanded(node), self._naming_held), self._amounts)

    @cached_property
    def _amounts(self) -> frozenset[str]:
        return laws.active_amounts(tuple(map(self.text.expanded, self.step.sides)))

    def _naming_held(self, node: Node) -> Node:
        """A bare derivative keeps to the variables of the one inside it, or to a potential's natural ones."""
        if node.kind != Kind.DERIVATIVE or node.text != "partial":
            return node
        body, *variables = node.children
        natural = halves(body)[1] if is_jacobian(body) else _natural_variables(body, self.text)
        if not {*variables} <= {*natural}:
            return node
        for variable in reversed(variables):
            body = held(body, variable, [own for own in natural if own != variable])
        return body

    @cached_property
    def states(self) -> States:
        sides = tuple(map(self.prepared, self.step.sides))
        coordinates, order = _coordinates(sides, self._amounts), max(map(depth, sides))
        if not 0 < order <= HIGHEST_ORDER or not 0 < len({*coordinates}) == len(coordinates) <= MOST_COORDINATES:
            raise UndecidedError("the variables of this state are not modelled")
        variables = (self.text.variables - laws.AMOUNTS).union(coordinates, self._amounts)
        stated: dict[Fact, Fact] = {}
        for fact in self.text.laws:
            whole = replace(fact, left=self.prepared(fact.left), right=self.prepared(fact.right))
            law = laws.restricted(whole, symbols_in(*sides), len(coordinates))
            self.is_complete &= law is not None
            if law and laws.holds_in_every_state(law, variables, len(coordinates)):
                stated |= {} if any(laws.are_rivals(law, own, variables) for own in stated.values()) else {fact: law}
        nodes = [*sides, *(side for law in stated.values() for side in (law.left, law.right))]
        varying = laws.varying_in(nodes, variables, stated.values()).union(coordinates)
        natural = _explicit_potential(list(stated.values()), varying, len(coordinates))
        conjugates = varying - {*natural} if natural else frozenset()
        states = States(natural or coordinates, varying, order + bool(natural), self.step.budget(), conjugates)
        for fact, law in sorted(stated.items(), key=lambda pair: _rank(pair[1])):
            if states.obey(tree.subtract(law.left, law.right)):
                self.obeyed.append(fact)
            else:
                self.is_complete = False
        return states


def _rank(law: Fact) -> tuple[bool, bool]:
    """Equations between values are solved first, then differentials, then what is said of derivatives."""
    return bool(jacobians_in(law.left, law.right)), Kind.DIFFERENTIAL in law.left.kinds | law.right.kinds


def _explicit_potential(stated: list[Fact], varying: frozenset[str], size: int) -> tuple[str, ...]:
    """The variables of a formula for a potential, if they are its natural ones. The others are then its derivatives."""
    forms = [symbols_in(*tree.find(Kind.DIFFERENTIAL, law.left, law.right)) for law in stated]
    for law in (law for law in stated if law.name and not any(_rank(law))):
        own = law.free & varying
        usual = {frozenset({law.name, *pair}) for pair in laws.NATURAL_VARIABLES.get(law.name, ())}
        if len(own) == size + 1 and (own in forms or own - laws.AMOUNTS in usual):
            return tuple(sorted(own - {law.name}))
    return ()


def _natural_variables(potential: Node, text: Text) -> tuple[Node, ...]:
    forms = (law.right for law in text.laws if law.left == Node(Kind.DIFFERENTIAL, "", (potential,)))
    return tuple(own.children[0] for own in tree.find(Kind.DIFFERENTIAL, next(forms, tree.ZERO)))


def _coordinates(sides: Sides, amounts: frozenset[str]) -> tuple[str, ...]:
    """Those of the first derivative, which the claim thereby takes to be independent."""
    for jacobian in jacobians_in(*sides):
        names = [symbols_in(own) - laws.CONSTANTS or symbols_in(own) for own in halves(jacobian)[1]]
        if all(len(own) == 1 for own in names):
            return tuple(own.pop() for own in names)
    changes = dict.fromkeys(own.children[0].text for own in tree.find(Kind.DIFFERENTIAL, *sides) if len(own.free) == 1)
    pair = [name for name in changes if name not in amounts][-2:]
    return (*pair, *sorted(amounts)) if len(pair) == 2 and all(pair) else ()


def examine(step: Step) -> Evidence | None:
    if step.link.sign not in words.EQUALS or not _is_about_a_state(step) or step.is_repeated:
        return None
    text = laws.sort_facts(step.sides, step.facts)
    usual = _with_usual_laws(step, text)
    systems = [System(step, own) for own in dict.fromkeys((replace(text, laws=()), text, usual))]
    conventions = [found for system in systems if (found := _convention(system, text))]
    if not conventions:
        return None
    return judge(step, conventions, _excuses(step, usual), lambda: _is_determined(systems[-1], text))


def _is_about_a_state(step: Step) -> bool:
    (left, right), facts = step.sides, step.facts
    names, name = left.free | right.free, "" if step.is_later or is_jacobian(left) else head_name(left)
    if (
        name
        and name not in laws.VARIABLES
        and all(name not in fact.free for fact in (*facts.definitions, *facts.equations))
    ):
        # The text is free to define a new name as it likes.
        return len(names & RESPONSE_NAMES) > 1 and not jacobians_in(right) and "thermodynamics" in facts.topics
    if jacobians_in(left, right, *(fact.right for fact in reaching(facts.definitions, names))):
        return True
    if "thermodynamics" in facts.topics and len(names & RESPONSE_NAMES) > 1:
        return True
    changed = tree.find(Kind.DIFFERENTIAL, left, right) + tree.find(Kind.DERIVATIVE, left, right)
    if not changed or ENERGIES.isdisjoint(names):
        return False
    # A bare differential or derivative is left to the core, unless an earlier equation is about the same energy.
    about = [fact.free for fact in (*facts.definitions, *facts.equations) if not ENERGIES.isdisjoint(fact.free)]
    known = names.union(*about)
    return bool(about) and "T" in known and not ENTROPIES.isdisjoint(known) and "t" not in names


def _with_usual_laws(step: Step, text: Text) -> Text:
    """The first law for a fluid, if the text speaks of one and gives no other kind of work."""
    sides = tuple(map(text.expanded, step.sides))
    stated = [side for law in text.laws for side in (law.left, law.right)]
    names, is_topic = symbols_in(*sides, *stated), "thermodynamics" in step.facts.topics
    forms = [
        law.free for law in text.laws if Kind.DIFFERENTIAL in law.left.kinds and not ENTROPIES.isdisjoint(law.free)
    ]
    is_fluid = all(len(own & MECHANICAL) > 2 for own in forms)
    if not is_fluid or not (is_topic or ("T" in names and len(names & (MECHANICAL | ENTROPIES)) > 2)):
        return text
    changing = symbols_in(*members_of(*sides, *stated)) | names & (laws.VARIABLES | laws.AMOUNTS)
    letters = laws.spelling(changing)
    responses = laws.usual_responses(
        letters, names - symbols_in(*(own.left for own in text.laws)) if is_topic else set()
    )
    usual = tuple(laws.usual_laws(letters, changing))
    energies = {letters[name].text for name in ("U", *laws.POTENTIALS)}
    return Text((*text.abbreviations, *responses), (*text.laws, *usual), text.variables | energies)


def _convention(system: System, stated: Text) -> Convention | None:
    try:
        varying = system.states.varying
    except (UndecidedError, LimitError):
        return None
    names = symbols_in(*system.step.sides)
    used = [fact for fact in system.obeyed if fact in stated.laws] + list(
        reaching(stated.abbreviations, frozenset(names))
    )
    notes = [remark("state-functions", tuple(sorted(names & varying)))] * bool(names & varying)
    notes += [remark("standard-laws")] * (len(system.text.laws) > len(stated.laws))
    return Convention(system, tuple(used), tuple(notes))


def _excuses(step: Step, text: Text) -> Iterator[Excuse]:
    yield remark("earlier-state"), System(step, replace(text, laws=text.laws[::-1]))
    if "ideal gas" in step.facts.topics:
        yield remark("ideal-gas"), _ideal_gas(step, text)


def _ideal_gas(step: Step, text: Text) -> System:
    product = tree.substitute(template("PV"), laws.spelling(symbols_in(*step.sides)))
    ideal = Fact("=", product, tree.multiply(tree.symbol("R~"), tree.symbol("T")))
    return System(step, replace(text, laws=(*text.laws, ideal)))


def _is_determined(system: System, stated: Text) -> bool:
    """Whether it works out a derivative that the laws fix, or relates two derivatives that a first law covers."""
    left, right = map(system.prepared, system.step.sides)
    covered = symbols_in(*(system.prepared(side) for law in system.obeyed for side in (law.left, law.right)))
    # A heat capacity that the text does not define may be per mole.
    if not system.is_complete or system.text.abbreviations != stated.abbreviations or not depth(left):
        return False
    if right == tree.ZERO or not symbols_in(right) <= covered | symbols_in(left) or Kind.DIFFERENTIAL in left.kinds:
        return False
    if not depth(right):
        # `(\partial V/\partial T)_P = V/T` marks out some states. A result shows the constants of the substance.
        return not symbols_in(right) <= system.states.varying and system.states.is_determined(left)
    one, other = tree.unsigned(left), tree.unsigned(right)
    if not (is_jacobian(one) and is_jacobian(other) and any(_rank(law)[1] for law in system.obeyed)):
        return False
    step = system.step
    if written_out.test(step, step.sides, _ideal_gas(step, system.text), step.budget()).holds:
        return False
    # For a solid, it hardly matters what is held fixed.
    return symbols_in(left, right) <= covered and [own[0] for own in halves(one)] != [own[0] for own in halves(other)]
