"""A formula that solves its equation is verified only if it is all that the text says it is."""

from collections.abc import Iterator
from dataclasses import replace

from slipcheck.checks.demands import (
    Demand,
    quoted,
    try_demand,
)
from slipcheck.checks.solutions import differential
from slipcheck.checks.solutions.attempts import (
    COMPLEMENTARY,
    Attempt,
    details_of,
    general_solution,
    try_proposal,
)
from slipcheck.checks.solutions.proposals import CONSTANT, NEARBY, Proposal, stated_facts
from slipcheck.document.step import Step
from slipcheck.evidence import Evidence, Remark, holding, remark, untested
from slipcheck.expr import tree
from slipcheck.expr.facts import Fact, head_name
from slipcheck.expr.tree import Kind, Node
from slipcheck.numeric.evaluate import Budget
from slipcheck.prose.cues import Cue

LARGEST_WRONSKIAN = 7


def judge_agreement(step: Step, result: Attempt, budget: Budget) -> Evidence | None:
    proposal = result.proposal
    if _fixes_constants(step, proposal) and not proposal.conditions:
        return None
    if _has_unseen_conditions(step, proposal):
        return untested(remark("unseen-conditions"))
    if _is_vacuous(result, budget) or _relates_solutions(step, proposal):
        return None
    if shortfall := _shortfall(step, proposal, budget):
        return untested(shortfall)
    stated = tuple(quoted(equation.fact) for equation in proposal.equations[:3])
    conditions = remark("with-conditions", tuple(map(quoted, proposal.conditions))) if proposal.conditions else None
    found = remark("solves", (remark("homogeneous-part", stated),) if proposal.homogeneous else stated, conditions)
    if not proposal.unknown and proposal.order > 1:
        found = remark("first-integral", stated, conditions)
    return holding(found, **details_of(step, result))


def _shortfall(step: Step, proposal: Proposal, budget: Budget) -> Remark | None:
    """What else the text asks of it."""
    is_ordinary = len(proposal.variables) == 1
    # A singular solution may be listed after the general one.
    is_general = Cue.GENERAL in step.cues and is_ordinary and not proposal.conditions and not step.link.chain
    if is_general and len(proposal.constants) < proposal.order:
        return remark("too-few-constants")
    if (is_general or all(map(CONSTANT.fullmatch, proposal.constants))) and _has_idle_constant(proposal, budget):
        return remark("idle-constant")
    if proposal.subscript in COMPLEMENTARY and not proposal.homogeneous:
        if not try_proposal(replace(proposal, homogeneous=True, conditions=()), budget).trial.agrees:
            return remark("not-complementary")
    if Cue.DECAYING in step.cues and proposal.unknown and is_ordinary and not _decays(proposal, budget):
        return remark("does-not-decay")
    # A first integral has one constant. Each that is missing must be accounted for by a condition that was met.
    wanted = proposal.order if proposal.unknown and is_ordinary else 1
    if len(proposal.constants) + len(proposal.conditions) < wanted and not (proposal.subscript or proposal.homogeneous):
        unmet = (own for own in _other_conditions(step, proposal) if not _meets(proposal, own, budget))
        return next((remark("unmet-condition", quoted(own)) for own in unmet), None)
    return None


def _decays(proposal: Proposal, budget: Budget) -> bool:
    """Towards plus infinity, unless the variable is said to be bounded above."""
    (name,) = proposal.variables
    is_bounded = any(own.left.text == name and own.sign in ("<", r"\le") for own in proposal.facts.conditions)
    end = tree.negate(tree.INFINITY) if is_bounded else tree.INFINITY
    limit = Node(Kind.LIMIT, "", (proposal.sides[1], tree.symbol(name), end))
    return try_demand(Demand((limit, tree.ZERO), proposal.facts), budget).agrees


def _other_conditions(step: Step, proposal: Proposal) -> Iterator[Fact]:
    """Those that are stated with the equations, or after them, and that it was not tried with."""
    since = min(equation.fact.age for equation in proposal.equations) - NEARBY
    for fact in stated_facts(step):
        is_at_point = fact.left.kind in (Kind.AT, Kind.LIMIT) and not fact.left.free.isdisjoint(proposal.unknowns)
        if fact.age >= since and fact not in proposal.conditions:
            yield from [fact] * (is_at_point or differential.is_condition(fact, proposal.unknowns))


def _meets(proposal: Proposal, condition: Fact, budget: Budget) -> bool:
    """In `u(x, 0)`, the argument that names no variable is the value of the one that is left."""
    calls = tree.find(Kind.CALL, condition.left, condition.right)
    arguments = next((call.children[1:] for call in calls if call.children[0].text == proposal.unknown), ())
    rest = sorted(proposal.variables - {own.text for own in arguments})
    if len(arguments) != len(proposal.variables) or len(rest) != 1:
        return False
    variables = (own if own.text in proposal.variables else tree.symbol(rest[0]) for own in arguments)
    solution = Fact("=", Node(Kind.CALL, "", (tree.symbol(proposal.unknown), *variables)), proposal.sides[1])
    return try_demand(differential.at_condition(condition, [solution], proposal.facts), budget).agrees


def _relates_solutions(step: Step, proposal: Proposal) -> bool:
    """Both sides of `y_1 = A y_2` may solve the equation, but it claims that they are equal."""
    name = head_name(proposal.sides[0])
    relatives = any(tree.base_name(other) == proposal.unknown for other in proposal.sides[1].free)
    return bool(proposal.subscript) and relatives and any(fact.name == name for fact in step.facts.definitions)


def _is_vacuous(result: Attempt, budget: Budget) -> bool:
    """Whether an implicit solution stays constant along any motion at all, so that the equation plays no part."""
    proposal, demand = result.proposal, result.demand
    curve = tuple(fact for fact in demand.facts.equations if not differential.read_equation(fact))
    unbound = replace(demand, facts=replace(demand.facts, equations=curve))
    return not proposal.unknown and try_demand(unbound, budget).agrees


def _fixes_constants(step: Step, proposal: Proposal) -> bool:
    """Whether it claims more than to solve the equation: that certain values of the constants are the right ones."""
    varies = bool(proposal.symbols & proposal.variables)
    own = proposal.sides[1].free - proposal.variables - proposal.parameters
    return varies and not own and general_solution(step, proposal) is not None


def _has_unseen_conditions(step: Step, proposal: Proposal) -> bool:
    """A formula with no free constant may be the answer to an initial value problem, of which we see only half."""
    free = proposal.sides[1].free - proposal.variables - proposal.parameters
    posed = "initial conditions" in step.facts.topics and bool(proposal.unknown) and not proposal.subscript
    return posed and not free and not proposal.conditions and bool(proposal.symbols & proposal.variables)


def _has_idle_constant(proposal: Proposal, budget: Budget) -> bool:
    """Whether the Wronskian of a would-be general solution vanishes, as for `A e^x + B e^x`."""
    constants, body = sorted(proposal.constants & proposal.sides[1].free), proposal.sides[1]
    if not proposal.unknown or proposal.partners or len(proposal.variables) != 1:
        return False
    if not 1 < len(constants) == proposal.order <= LARGEST_WRONSKIAN:
        return False
    variable = tree.symbol(proposal.equations[0].variables[0])
    entries = [
        Node(Kind.DERIVATIVE, "partial", (body, tree.symbol(name), *[variable] * order))
        for order in range(len(constants))
        for name in constants
    ]
    wronskian = tree.function("det", Node(Kind.MATRIX, str(len(constants)), tuple(entries)))
    return try_demand(Demand((wronskian, tree.ZERO), proposal.facts), budget).agrees
