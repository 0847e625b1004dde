"""A formula that is presented as the solution of a differential equation is put into that equation."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from slipcheck.checks import witness
from slipcheck.checks.demands import (
    Demand,
    doubt_about,
    first_unmet,
    other_readings,
    quoted,
    residual,
    try_demand,
    unknown_functions,
)
from slipcheck.checks.doubts.equations import SMALLEST_NEAR_MISS, doubts_in_text
from slipcheck.checks.repair.residual import repair_solution, solution_fix
from slipcheck.checks.repair.search import Repair, describe_repair
from slipcheck.checks.roles import is_presented_as_consequence
from slipcheck.checks.solutions import differential
from slipcheck.checks.solutions.differential import Equation
from slipcheck.checks.solutions.proposals import CONSTANT, Proposal, equations_for, proposals
from slipcheck.checks.trials import Trial
from slipcheck.document.step import Step, try_reading
from slipcheck.evidence import Evidence, Mark, failing, holding, imposed, observed, remark, untested
from slipcheck.expr import tree
from slipcheck.expr.facts import Fact, head_name
from slipcheck.expr.tree import Kind, Node
from slipcheck.findings import Span
from slipcheck.numeric.evaluate import Budget
from slipcheck.prose.cues import Cue

COMPLEMENTARY = frozenset({"c", "h", "H", "hom", "homog", "comp", "cf", "CF", "tr"})
PARTICULAR = frozenset({"p", "P", "part", "pi", "PI"})
ANNOUNCING = frozenset({Cue.SOLUTION, Cue.CONSERVED})
ANSWERING = frozenset({Cue.SOLUTION, Cue.SOLVING})
CONCLUDING = frozenset({Cue.CONSEQUENCE, Cue.SOLVING, Cue.REWRITING})
HEDGING = frozenset({Cue.GUESS, Cue.AHEAD, Cue.APPROXIMATION, Cue.PASSING})
MOST_EQUATIONS, LARGEST_WRONSKIAN = 3, 7


@dataclass(frozen=True)
class Attempt:
    """A proposal with the first demand that it does not meet, or its first demand if it meets all."""

    proposal: Proposal
    demand: Demand
    trial: Trial

    @property
    def misses_condition(self) -> bool:
        return self.demand.source in self.proposal.conditions


def check(step: Step) -> Evidence | None:
    if (
        step.link.sign != "="
        or step.must_hold
        or step.link.right.hedged
        or step.link.left.hedged
        or step.link.left.noted
    ):
        return None
    if try_reading((step.link.left, step.link.right), step.lexicon) is None:
        return None
    if (stated := differential.read_equation(Fact("=", step.sides[0], step.sides[1]))) and (
        found := _judge_equation(step, stated)
    ):
        return found
    if step.is_later:
        return None
    return imposed("boundary-condition") if _is_further_condition(step) else _judge_solution(step)


def _boundary_values(step: Step) -> frozenset[str]:
    """The scope files `u(L, t) = 0` as a definition of `u`, which would make `u` vanish everywhere."""
    named = (fact for fact in step.facts.definitions if fact.left.kind == Kind.CALL)
    return frozenset(fact.name for fact in named if differential.is_condition(fact, frozenset({fact.name})))


def _is_further_condition(step: Step) -> bool:
    names = _boundary_values(step)
    if not names or not differential.is_condition(Fact("=", step.sides[0], step.sides[1]), names):
        return False
    return any(equation.unknowns & names for equation in equations_for(step)[1])


def _judge_equation(step: Step, equation: Equation) -> Evidence | None:
    """A differential equation is a premise, even while an earlier formula for its unknown is still in scope."""
    formulas = [fact for fact in step.facts.definitions if fact.name in equation.unknowns]
    earlier = [own for own in equations_for(step)[1] if own.unknowns & equation.unknowns and not own.is_definition]
    if step.is_later:
        return imposed("equation-of-motion") if _is_newtons(equation) and not formulas and not earlier else None
    if equation.unknowns & _boundary_values(step) and equation.occurrences > 1 and not earlier:
        return imposed("differential-equation")
    if not formulas or len(formulas) < len(equation.unknowns) or equation.is_definition:
        return None
    first, *partners = formulas
    equation = equation.in_variable(differential.variable_of((first.left, first.right), equation))
    facts = differential.facts_beside(step.facts, [equation])
    result = _run(Proposal((first.left, first.right), [equation], facts, first.name, tuple(partners)), step.budget())
    if Cue.SOLVES in step.cues and first == step.previous:
        return _judge_solved(step, result, tuple(formulas))
    posed = not step.cues.isdisjoint((Cue.SOLVING, Cue.SOLUTION, Cue.PREMISE))
    is_new = (posed or bool(earlier)) if equation.occurrences > 1 else Cue.SOLVING in step.cues
    derived = is_presented_as_consequence(step)
    return imposed("differential-equation") if is_new and result.trial.differs and not derived else None


def _is_newtons(equation: Equation) -> bool:
    """The second link of `F = m \\ddot x = -kx`: one term with the highest derivative, and a force."""
    left, right = equation.sides
    alone = sum(part.text in equation.unknowns for part in tree.find(Kind.SYMBOL, left)) == 1
    orders = [[differential.order_of(side, name) for name in equation.unknowns] for side in (left, right)]
    simple = all(part.children[0].kind in (Kind.SYMBOL, Kind.DERIVATIVE) for part in tree.find(Kind.DERIVATIVE, left))
    return alone and simple and left.kind == Kind.MULTIPLY and orders[0] == [2] and orders[1] < [2]


def _judge_solved(step: Step, result: Attempt, formulas: tuple[Fact, ...]) -> Evidence | None:
    """The equation of "`y = \\sin 2x` is a solution of `y'' + 4y = 0`" carries the claim."""
    proposal, trial, solution = result.proposal, result.trial, quoted(formulas[0])
    details = {"reading": witness.reading_text(step, step.sides), "used": formulas, "grounds": trial.grounds}
    if trial.agrees:
        return holding(remark("solved-by", solution), notes=witness.assumptions(trial), **details)
    open_ended = unknown_functions(trial) or not proposal.parameters <= proposal.symbols or proposal.constants
    if open_ended or not trial.differs or doubts_in_text(step) or not step.cues.isdisjoint(HEDGING):
        return None
    if doubt_about(trial, step.budget()):
        return None
    found = remark("not-solved-by", solution, residual(trial, step.budget()))
    return failing(found, rule="not-a-solution", signs=(remark("plain"),), **details)


def _judge_solution(step: Step) -> Evidence | None:
    wanted, known = equations_for(step)
    if not wanted or (Cue.PREMISE in step.cues and Cue.SOLUTION not in step.cues):
        return None
    budget, suspect = step.budget(), None
    for proposal in islice(
        filter(lambda own: _is_offered(step, own), proposals(step, step.sides, wanted, known)), MOST_EQUATIONS
    ):
        result = _best_result(step, proposal, known, budget)
        if result.trial.agrees:
            # Solving an earlier equation is no answer to a later one, but it is an excuse.
            return _agreement(step, result, budget) if not suspect or _is_part_of(suspect.proposal, proposal) else None
        names_only = proposal.equations[0].is_definition and not proposal.parameters <= proposal.symbols
        if (not suspect and not names_only) or result.misses_condition:
            suspect = result
    return _judge_failure(step, suspect, known, budget) if suspect else None


def _is_offered(step: Step, proposal: Proposal) -> bool:
    """A bare value, or a relation with no constant of integration, is a solution only if the text says so."""
    if not step.cues.isdisjoint(ANNOUNCING):
        return bool(proposal.unknown) or Cue.PASSING not in step.cues
    # Running text inside a derivation names the parts of a substitution, one after another.
    if Cue.PASSING in step.cues or step.link.joint == "note":
        return False
    if proposal.unknown:
        return bool(proposal.symbols & proposal.variables)
    return any(map(CONSTANT.fullmatch, proposal.constants))


def _best_result(step: Step, first: Proposal, known: list[Equation], budget: Budget) -> Attempt:
    """The result under a supported reading that solves the equation, or else under the likeliest."""
    result = _test(step, first, budget)
    if result.trial.agrees:
        return result
    for sides in (own.value for own in other_readings(step.readings()) if own.supported):
        for proposal in proposals(step, sides, first.equations[:1], known):
            if (other := _test(step, proposal, budget)).trial.agrees:
                return other
    return result


def _test(step: Step, proposal: Proposal, budget: Budget) -> Attempt:
    result = _run(proposal, budget)
    if not result.trial.agrees and proposal.conditions and proposal.constants:
        # A general solution has yet to be fitted to the conditions.
        return _test(step, replace(proposal, conditions=()), budget)
    if not result.trial.agrees and not result.misses_condition and _is_complementary(step, proposal):
        return _run(replace(proposal, homogeneous=True, conditions=()), budget)
    return result


def _run(proposal: Proposal, budget: Budget) -> Attempt:
    return Attempt(proposal, *first_unmet(proposal.demands(proposal.sides), budget))


def _is_complementary(step: Step, proposal: Proposal) -> bool:
    if not proposal.unknown or proposal.subscript in PARTICULAR:
        return False
    return proposal.subscript in COMPLEMENTARY or proposal.subscript.isdigit() or Cue.HOMOGENEOUS in step.cues


def _is_part_of(later: Proposal, earlier: Proposal) -> bool:
    """Whether the later equation is only a stage in solving the earlier: its homogeneous part, or a special case."""
    one, other = later.equations[0], earlier.equations[0]
    return (one.sides[1] == tree.ZERO and one.sides[0] == other.sides[0]) or not later.parameters <= later.symbols


def _agreement(step: Step, result: Attempt, budget: Budget) -> Evidence | None:
    proposal = result.proposal
    if _fixes_constants(step, proposal) and not proposal.conditions:
        return None
    if _has_unseen_conditions(step, proposal):
        return untested(remark("unseen-conditions"))
    if _is_vacuous(result, budget) or _relates_solutions(step, proposal):
        return None
    if _has_idle_constant(proposal, budget):
        return untested(remark("idle-constant"))
    stated = tuple(quoted(equation.fact) for equation in proposal.equations[:3])
    conditions = remark("with-conditions", tuple(map(quoted, proposal.conditions))) if proposal.conditions else None
    found = remark("solves", (remark("homogeneous-part", stated),) if proposal.homogeneous else stated, conditions)
    if not proposal.unknown and proposal.order > 1:
        found = remark("first-integral", stated, conditions)
    return holding(found, **_details(step, result))


def _details(step: Step, result: Attempt) -> dict[str, Any]:
    reading = witness.reading_text(step, result.proposal.sides)
    return witness.details(step, result.trial) | {"reading": reading, "used": _used(result)}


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


def _used(result: Attempt) -> tuple[Fact, ...]:
    stated = [*(equation.fact for equation in result.proposal.equations), *result.proposal.conditions]
    defining = [fact for fact in result.trial.used if fact in result.proposal.facts.definitions]
    # The scope files `y' = k` as a definition of `k`. Listing it as an equation too lets the solution become a fact.
    turned = [Fact("=", fact.right, fact.left) for fact in stated[:1] if head_name(fact.left)]
    return (*stated, *defining, *turned)


def _general_solution(step: Step, proposal: Proposal) -> Fact | None:
    """An earlier formula for the same unknown, with constants that this one no longer has."""
    earlier = next((fact for fact in step.facts.definitions if fact.name == head_name(proposal.sides[0])), None)
    if earlier is None or earlier.age < proposal.equations[0].fact.age or not proposal.unknown:
        return None
    general = replace(proposal, sides=(earlier.left, earlier.right), conditions=())
    has_constants = any(map(CONSTANT.fullmatch, earlier.right.free - proposal.parameters))
    return earlier if has_constants and _run(general, step.budget()).trial.agrees else None


def _fixes_constants(step: Step, proposal: Proposal) -> bool:
    """Whether it claims more than to solve the equation: that certain values of the constants are the right ones."""
    varies = bool(proposal.symbols & proposal.variables)
    own = proposal.sides[1].free - proposal.variables - proposal.parameters
    return varies and not own and _general_solution(step, proposal) is not None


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
    if not 1 < len(constants) == proposal.order <= LARGEST_WRONSKIAN or not all(map(CONSTANT.fullmatch, constants)):
        return False
    variable = tree.symbol(proposal.equations[0].variables[0])
    entries = [
        Node(Kind.DERIVATIVE, "partial", (body, tree.symbol(name), *[variable] * order))
        for order in range(len(constants))
        for name in constants
    ]
    wronskian = tree.function("det", Node(Kind.MATRIX, str(len(constants)), tuple(entries)))
    return try_demand(Demand((wronskian, tree.ZERO), proposal.facts), budget).agrees


def _judge_failure(step: Step, result: Attempt, known: list[Equation], budget: Budget) -> Evidence | None:
    proposal = result.proposal
    if not _may_accuse(step, result) or _is_excused(step, result, known, budget):
        return None
    editable = (1,) if proposal.unknown else (1, 0)
    repair = repair_solution(step, proposal.sides, result.trial, proposal.demands, proposal.parameters, editable)
    if _is_announced(step, result):
        is_slip = repair is not None or _is_plainly_wrong(step, result, budget)
    else:
        is_slip = repair is not None and repair.edit.kind in ("sign", "number")
    return _failure(step, result, repair) if is_slip and not doubt_about(result.trial, step.budget()) else None


def _may_accuse(step: Step, result: Attempt) -> bool:
    proposal, trial = result.proposal, result.trial
    if not trial.differs or doubts_in_text(step) or not step.cues.isdisjoint(HEDGING):
        return False
    if unknown_functions(trial) - proposal.unknowns or not proposal.symbols & (proposal.variables | proposal.unknowns):
        return False
    if result.misses_condition and step.cues.isdisjoint(ANSWERING) and not _general_solution(step, proposal):
        return False
    return _is_announced(step, result) or proposal.sides[1].size >= SMALLEST_NEAR_MISS


def _is_announced(step: Step, result: Attempt) -> bool:
    """If not, only a long formula that is one sign or digit from a solution is a slip."""
    if step.cues.isdisjoint(ANNOUNCING | CONCLUDING) and step.link.joint not in ("implies", "iff"):
        return False
    # A fact that may have lapsed does not count, unless the text points to it. Conditions last with their equation.
    return all(fact.firm for fact in _used(result) if fact not in (*step.cited, *result.proposal.conditions))


def _is_excused(step: Step, result: Attempt, known: list[Equation], budget: Budget) -> bool:
    """Whether it solves something that the text may have meant instead."""
    proposal = result.proposal
    others = [replace(proposal, facts=replace(proposal.facts, definitions=()))]
    if proposal.unknown and not result.misses_condition and (proposal.subscript or not step.cited):
        others.append(replace(proposal, homogeneous=not proposal.homogeneous, conditions=()))
    doubtful = [own.value for own in other_readings(step.readings()) if not own.supported]
    others += [own for sides in doubtful for own in proposals(step, sides, proposal.equations[:1], known)]
    return any(_run(other, budget).trial.agrees for other in others)


def _is_plainly_wrong(step: Step, result: Attempt, budget: Budget) -> bool:
    """With no small edit to show a slip, the text must leave no doubt about what is solved, and by what."""
    proposal = result.proposal
    if Cue.SOLUTION not in step.cues or not proposal.unknown or proposal.partners:
        return False
    if proposal.subscript not in {"", *PARTICULAR, *COMPLEMENTARY} or not proposal.parameters <= proposal.symbols:
        return False
    if any("." in part.text for part in tree.find(Kind.NUMBER, proposal.sides[1])):
        return False
    stated = (*(equation.fact for equation in proposal.equations), *proposal.conditions)
    adjacent = step.previous in stated or any(fact in step.cited for fact in stated)
    if result.misses_condition:
        return adjacent or _general_solution(step, proposal) is not None
    if not proposal.constants:
        return adjacent
    general = len(proposal.constants) == proposal.order and all(map(CONSTANT.fullmatch, proposal.constants))
    # Constants in the solution of a forced equation may be undetermined coefficients.
    unforced = _run(replace(proposal, sides=(proposal.sides[0], tree.ZERO), conditions=()), budget).trial.agrees
    return adjacent and general and unforced


def _failure(step: Step, result: Attempt, repair: Repair | None) -> Evidence:
    proposal, left, source = result.proposal, residual(result.trial, step.budget()), quoted(result.demand.source)
    stated = remark("homogeneous-part", (source,)) if proposal.homogeneous else source
    fix = solution_fix(step, repair, proposal.demands) if repair else None
    shown = describe_repair(step, repair) if repair and fix else remark("residual", left)
    return failing(
        remark("does-not-meet" if result.misses_condition else "does-not-solve", stated, shown),
        rule="not-a-solution",
        marks=(Mark(Span(step.link.right.start, step.link.right.end), remark("leaves-residual", left)),),
        signs=observed({"telling-repair": repair, "plain": not repair}),
        fix=fix,
        **_details(step, result),
    )
