"""A formula that is presented as the solution of a differential equation is put into that equation."""

from itertools import islice

from slipcheck.checks import witness
from slipcheck.checks.demands import (
    doubt_about,
    quoted,
    residual,
    unknown_functions,
)
from slipcheck.checks.doubts.text import doubts_in_text
from slipcheck.checks.roles import is_presented_as_consequence
from slipcheck.checks.solutions import differential
from slipcheck.checks.solutions.agreement import judge_agreement
from slipcheck.checks.solutions.attempts import (
    ANNOUNCING,
    HEDGING,
    Attempt,
    best_result,
    try_proposal,
)
from slipcheck.checks.solutions.differential import Equation
from slipcheck.checks.solutions.failure import judge_failure
from slipcheck.checks.solutions.proposals import CONSTANT, Proposal, equations_for, proposals
from slipcheck.document.step import Step, try_reading
from slipcheck.evidence import Evidence, failing, holding, imposed, remark
from slipcheck.expr import tree
from slipcheck.expr.facts import Fact
from slipcheck.expr.tree import Kind
from slipcheck.prose.cues import Cue

MOST_EQUATIONS = 3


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
    result = try_proposal(
        Proposal((first.left, first.right), [equation], facts, first.name, tuple(partners)), step.budget()
    )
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
        result = best_result(step, proposal, known, budget)
        if result.trial.agrees:
            # Solving an earlier equation is no answer to a later one, but it is an excuse.
            return (
                judge_agreement(step, result, budget)
                if not suspect or _is_part_of(suspect.proposal, proposal)
                else None
            )
        names_only = proposal.equations[0].is_definition and not proposal.parameters <= proposal.symbols
        if (not suspect and not names_only) or result.misses_condition:
            suspect = result
    return judge_failure(step, suspect, known, budget) if suspect else None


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


def _is_part_of(later: Proposal, earlier: Proposal) -> bool:
    """Whether the later equation is only a stage in solving the earlier: its homogeneous part, or a special case."""
    one, other = later.equations[0], earlier.equations[0]
    return (one.sides[1] == tree.ZERO and one.sides[0] == other.sides[0]) or not later.parameters <= later.symbols
