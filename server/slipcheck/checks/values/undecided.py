"""Equations that numbers could not evaluate: SymPy may prove them, or their shapes may be wrong."""

from slipcheck import limits
from slipcheck.checks import witness
from slipcheck.checks.repair.no_value import mend
from slipcheck.checks.roles import is_presented_as_consequence
from slipcheck.checks.trials import Trial
from slipcheck.checks.values.shapes import shape_mismatch
from slipcheck.document.step import Step
from slipcheck.evidence import Evidence, holding, imposed, remark, untested
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import Cause
from slipcheck.expr.facts import is_atom
from slipcheck.expr.functions import FUNCTIONS
from slipcheck.expr.tree import Kind
from slipcheck.numeric.problem import Problem
from slipcheck.numeric.sampling import SIGN

# SymPy can do nothing with an unknown function, and its import alone costs as much as a thousand claims.
HOPELESS = frozenset({Kind.CALL, Kind.KET, Kind.ORDER, Kind.MATRIX, Kind.CASES, Kind.TENSOR})
LARGEST_CLAIM, MOST_SYMBOLS = 70, 3


def settle_undecided(step: Step, trial: Trial) -> Evidence:
    if trial.misshapen and (mismatch := shape_mismatch(step, trial)):
        return mismatch
    if is_atom(step.sides[0]) and not step.is_later and not is_presented_as_consequence(step):
        return imposed("premise")
    assert trial.obstacle is not None
    return _proved(step, trial) or mend(step, trial.obstacle) or untested(trial.obstacle)


def _proved(step: Step, trial: Trial) -> Evidence | None:
    problem = trial.problem
    if problem is None or trial.misshapen or step.link.sign not in words.EQUALS or not is_worth_proving(problem):
        return None
    # Facts that no point satisfies verify nothing.
    if "other algebra" in step.facts.topics or (trial.obstacle and trial.obstacle.cause == Cause.NO_POINT):
        return None
    from slipcheck.symbolic.proofs import proves_equal

    if not proves_equal(problem.sides[0], problem.sides[1], problem.model, limits.DEEP_FACTOR if step.deep else 1):
        return None
    return holding(remark("equal"), method="symbolic", **witness.details(step, trial))._replace(grounds=())


def is_worth_proving(problem: Problem) -> bool:
    """Whether it is a small, explicit claim about an integral, sum or limit, or about a value on a jump."""
    left, right = problem.sides[:2]
    names, parts = left.free | right.free, list(tree.walk(left, right))
    if problem.unknown or problem.guessed or len(parts) > LARGEST_CLAIM or len(names) > MOST_SYMBOLS or SIGN in names:
        return False
    bound = {part.children[1].text for part in parts if part.binds}
    if any(
        part.kind in HOPELESS or (part.kind == Kind.SYMBOL and part.mentions - {part.text} & bound) for part in parts
    ):
        return False
    if any(domain.shape or domain.complex for domain in map(problem.model.domain, names)):
        return False
    # The convergence of a series can be established only if its terms are plain numbers.
    series = [part for part in parts if part.kind == Kind.SUM and tree.INFINITY in part.children]
    if any(part.free or part.children[0].kinds & tree.BINDERS for part in series):
        return False
    if not bound:
        return not names and any(part.kind == Kind.FUNCTION and FUNCTIONS[part.text].kinked for part in parts)
    # A side that is worked out cannot bring in new symbols.
    return all(own.free <= other.free for own, other in ((left, right), (right, left)) if not own.kinds & tree.BINDERS)
