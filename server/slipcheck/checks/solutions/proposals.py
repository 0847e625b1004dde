"""The ways in which a formula may be meant to solve the differential equations before it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from slipcheck.checks.demands import Demand
from slipcheck.checks.solutions import differential
from slipcheck.checks.solutions.differential import Equation, order_of
from slipcheck.document.step import Sides, Step, try_reading
from slipcheck.expr import tree
from slipcheck.expr.facts import Fact, Facts, head_name, symbols_behind
from slipcheck.expr.tree import Kind, Node
from slipcheck.lower.lowering import INTEGRATION_CONSTANT
from slipcheck.parse.links import read_formula
from slipcheck.prose.cues import Cue

CONSTANT = re.compile(rf"{INTEGRATION_CONSTANT.pattern}|[ABEHk](?:_\{{\w\}})?|\\mathrm\{{(?:[kc]onst|cte)\w*\.?\}}")
# Conditions that are stated this many items apart, or fewer, belong together.
NEARBY = 3


@dataclass(frozen=True)
class Proposal:
    """A formula set against one equation or system."""

    sides: Sides
    equations: list[Equation]
    facts: Facts
    unknown: str = ""  # what the formula gives, or nothing if it is an implicit solution or a first integral
    partners: tuple[Fact, ...] = ()  # the formulas for a system's other unknowns
    conditions: tuple[Fact, ...] = ()
    homogeneous: bool = False  # only the equation without its forcing is to be solved

    @property
    def unknowns(self) -> frozenset[str]:
        return frozenset().union(*(equation.unknowns for equation in self.equations))

    @property
    def variables(self) -> frozenset[str]:
        return frozenset(name for equation in self.equations for name in equation.variables)

    @property
    def parameters(self) -> frozenset[str]:
        stated = frozenset().union(*(equation.parameters for equation in self.equations)) - self.unknowns
        return symbols_behind(self.facts, stated) - self.variables

    @property
    def symbols(self) -> frozenset[str]:
        """All that the solution is written in."""
        bodies = (self.sides[1], *(fact.right for fact in self.partners)) if self.unknown else self.sides
        return symbols_behind(self.facts, frozenset().union(*(body.free for body in bodies)))

    @property
    def constants(self) -> frozenset[str]:
        """The symbols that neither the equations nor the conditions have."""
        stated = symbols_behind(self.facts, frozenset().union(*(fact.free for fact in self.conditions)))
        return self.symbols - self.parameters - self.variables - self.unknowns - stated

    @property
    def order(self) -> int:
        return sum(max(equation.order(name) for equation in self.equations) for name in self.unknowns)

    @property
    def subscript(self) -> str:
        """The `p` of `y_p`."""
        name = head_name(self.sides[0])
        return re.sub(r"\\[a-z]+|\W|_", "", name.removeprefix(self.unknown)) if self.unknown else ""

    def demands(self, sides: Sides) -> list[Demand]:
        """What must hold if these sides, which may be an edit of the formula, are a solution."""
        if not self.unknown:
            return self._implicit(sides)
        bodies = {self.unknown: sides[1], **{fact.name: fact.right for fact in self.partners}}
        found = [differential.substituted(own, bodies, self.facts, self.homogeneous) for own in self.equations]
        arguments = sides[0].children[1:] if sides[0].kind == Kind.CALL else map(tree.symbol, self.variables)
        variables = tuple(arguments)
        solutions = [Fact("=", Node(Kind.CALL, "", (tree.symbol(n), *variables)), body) for n, body in bodies.items()]
        return found + [differential.at_condition(own, solutions, self.facts) for own in self.conditions]

    def _implicit(self, sides: Sides) -> list[Demand]:
        terms = [tree.unsigned(term) for side in sides for term in tree.terms_of(side)]
        holders = [term for term in terms if term.free & self.constants]
        # An added constant drops out of the derivative. Otherwise only points on the curve count.
        added = len(holders) == 1 and holders[0].free <= self.constants
        on_curve = () if added else (Fact("=", sides[0], sides[1]),)
        found = [differential.constancy(tree.subtract(*sides), self.equations, self.facts, on_curve)]
        for condition in self.conditions:
            call, value = _oriented(condition)
            point = {call.children[0].text: value, self.equations[0].variables[0]: call.children[1]}
            plain = (differential.bare(side, self.unknowns) for side in sides)
            found.append(Demand(tuple(tree.substitute(side, point) for side in plain), self.facts, condition))
        return found


def _oriented(condition: Fact) -> Sides:
    return (condition.left, condition.right)[:: 1 if condition.left.kind == Kind.CALL else -1]


def stated_facts(step: Step) -> tuple[Fact, ...]:
    return (*step.facts.equations, *step.facts.definitions, *filter(None, [step.previous]))


def equations_for(step: Step) -> tuple[list[Equation], list[Equation]]:
    """The equations that a step may answer, the likeliest first, and all that are in scope."""
    name = head_name(step.sides[0])
    sought = frozenset({name, tree.base_name(name)} if name else {"y"})
    cited = differential.read_equations(step.cited, sought)
    known = differential.read_equations((*step.cited, *stated_facts(step)), sought)
    return cited or known, cited + [equation for equation in known if equation not in cited]


def proposals(step: Step, sides: Sides, wanted: list[Equation], known: list[Equation]) -> Iterator[Proposal]:
    name = head_name(sides[0])
    unknowns = frozenset().union(*(equation.unknowns for equation in known))
    unknown = name if name in unknowns else tree.base_name(name)
    for equation in wanted:
        if unknown in equation.unknowns and sides[1].free.isdisjoint({name, unknown}):
            found = _explicit(step, sides, unknown, equation, known)
        else:
            found = _implicit(step, sides, equation, known)
        if found:
            yield found


def _explicit(step: Step, sides: Sides, unknown: str, equation: Equation, known: list[Equation]) -> Proposal | None:
    if Kind.DERIVATIVE in sides[1].kinds:
        return None
    equation = equation.in_variable(differential.variable_of(sides, equation))
    system = differential.system_of(equation, known)
    proposal = Proposal(sides, system, differential.facts_beside(step.facts, system, [head_name(sides[0])]), unknown)
    declared = {part.text for part in sides[0].children[1:]} if sides[0].kind == Kind.CALL else None
    if declared is not None and declared.isdisjoint(proposal.variables):
        return None
    formulas = {fact.name: fact for fact in (*_later_definitions(step, equation), *_siblings(step))}
    others = sorted(proposal.unknowns - {unknown})
    if not set(others) <= formulas.keys() or (others and proposal.subscript):
        return None
    proposal = replace(proposal, partners=tuple(formulas[name] for name in others))
    if proposal.symbols & proposal.unknowns:
        return None
    plain = not proposal.subscript and (declared is not None or len(proposal.variables) == 1)
    return replace(proposal, conditions=_conditions(step, proposal)) if plain else proposal


def _later_definitions(step: Step, equation: Equation) -> list[Fact]:
    return [fact for fact in step.facts.definitions if fact.age > equation.fact.age]


def _siblings(step: Step) -> list[Fact]:
    """The equations that start a chain in the step's own formula."""
    links = [link for link in read_formula(step.formula).links if link.sign == "=" and link.position == 0]
    read = (try_reading((link.left, link.right), step.lexicon) for link in links)
    return [Fact("=", left, right) for left, right in filter(None, read)]


def _conditions(step: Step, proposal: Proposal) -> tuple[Fact, ...]:
    """The latest group of initial or boundary conditions that is written in the solution's own symbols."""
    since = min(equation.fact.age for equation in proposal.equations) - NEARBY
    allowed = proposal.symbols | proposal.parameters | proposal.variables | proposal.unknowns
    found = [
        fact
        for fact in dict.fromkeys((*step.cited, *stated_facts(step)))
        if fact.sign == "="
        and fact.age >= since
        and differential.is_condition(fact, proposal.unknowns)
        and symbols_behind(proposal.facts, fact.free) <= allowed
    ]
    latest = max((fact.age for fact in found), default=0)
    group = {_oriented(fact)[0]: fact for fact in sorted(found, key=lambda f: f.age) if fact.age >= latest - NEARBY}
    return tuple(group.values())[-proposal.order :] if len(proposal.variables) == 1 else tuple(group.values())


def _implicit(step: Step, sides: Sides, equation: Equation, known: list[Equation]) -> Proposal | None:
    if len(equation.variables) != 1 or any(side.kinds & {Kind.DIFFERENTIAL, Kind.MATRIX} for side in sides):
        return None
    system = differential.system_of(equation, known)
    name = head_name(sides[0])
    # "The energy E = ... is conserved" sets the constant on the left.
    named = [name] if Cue.CONSERVED in step.cues and sides[0].kind == Kind.SYMBOL else []
    proposal = Proposal(sides, system, differential.facts_beside(step.facts, system, named))
    plain = [differential.bare(side, proposal.unknowns) for side in sides]
    if not proposal.unknowns & proposal.symbols or len(system) < len(proposal.unknowns):
        return None
    if any(call.children[0].text in proposal.unknowns for call in tree.find(Kind.CALL, *plain)):
        return None
    if any(part.children[0].free.isdisjoint(proposal.unknowns) for part in tree.find(Kind.DERIVATIVE, *plain)):
        return None
    orders = {own: max(order_of(side, own) for side in plain) for own in proposal.unknowns}
    gaps = [member.order(own) - orders[own] for member in system for own in member.unknowns]
    if min(gaps) != 1:
        return None
    # Once there is a formula for the unknown, a relation with its derivative in it is a computation.
    if any(orders.values()) and any(fact.name in orders for fact in _later_definitions(step, equation)):
        return None
    if (
        name
        and name not in proposal.variables
        and not named
        and name not in {f.name for f in proposal.facts.definitions}
    ):
        return None
    if proposal.order > 1 or proposal.constants:
        return proposal
    return replace(proposal, conditions=tuple(filter(_gives_value, _conditions(step, proposal))))


def _gives_value(condition: Fact) -> bool:
    call, value = _oriented(condition)
    return call.kind == Kind.CALL and not call.text and len(call.children) == 2 and Kind.CALL not in value.kinds
