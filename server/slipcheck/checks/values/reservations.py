"""Why two sides that agree in our model may still not be equal. Each reservation holds back a pass, and no more."""

from collections.abc import Callable
from dataclasses import replace

from slipcheck.checks.repair.search import vanishes
from slipcheck.checks.trials import (
    Trial,
    attempt,
    branches,
    cancels_a_matrix,
    imposing,
    may_not_commute,
    might_be_array,
    only_reorders,
)
from slipcheck.checks.values.rivals import fails_in_a_rival, splits_a_norm
from slipcheck.checks.values.variation import (
    holds_a_factor,
    holds_a_term,
    holds_a_variable,
    holds_an_integrand,
    needs_itos_term,
)
from slipcheck.document.step import Sides, Step, try_reading
from slipcheck.evidence import Evidence, remark, untested, withheld
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import OUT_OF_WORK
from slipcheck.expr.facts import Fact, Facts, head_name, relate
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.lower.domains import symbols_of
from slipcheck.numeric.compare import is_costly
from slipcheck.numeric.endpoints import failing_end, lone_pole
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.problem import Problem
from slipcheck.prose.cues import Cue
from slipcheck.read.readings import Reading
from slipcheck.theory import theories

LARGEST_VANISHING, ENDS_SHARE = 8, 8


def reservation_about(step: Step, trial: Trial, budget: Budget) -> Evidence | None:
    """The trial agrees, exactly or to the digits printed."""
    return next(filter(None, (find(step, trial, budget) for find in RESERVATIONS)), None)


def _other_algebra(step: Step, trial: Trial, budget: Budget) -> Evidence | None:
    sides = trial.reading.value
    products = tree.find(Kind.MULTIPLY, *sides) + tree.find(Kind.POWER, *sides)
    has_letters = any(len(product.free) > (product.kind == Kind.MULTIPLY) for product in products)
    if "other algebra" in trial.facts.topics and not step.must_hold and has_letters:
        return untested(remark("other-algebra"))
    doubt = next(filter(None, (theory.doubt_agreement(step, trial) for theory in theories())), None)
    return untested(doubt) if doubt else None


def _arrays(step: Step, trial: Trial, budget: Budget) -> Evidence | None:
    """Letters that were taken for numbers may be matrices, and a matrix may have no inverse."""
    sides = trial.reading.value
    if trial.problem and _has_unmodelled_blocks(sides, trial.problem):
        return untested(remark("may-not-commute"))
    if not trial.used and (letters := only_reorders(step, sides)):
        return untested(remark("may-not-commute"), directive=_as_numbers(letters))
    if name := cancels_a_matrix(trial):
        return untested(remark("may-be-singular", name))
    if trial.agrees and (may_not_commute(step, sides) or _inverts_capitals(sides)):
        with_identity = trial.reading._replace(value=tuple(tree.substitute(own, {"I": tree.IDENTITY}) for own in sides))
        reading = trial.reading if may_not_commute(step, sides) else with_identity
        careful = attempt(reading, trial.facts, budget, replace(trial.options, cautious=True))
        if careful.comparison and not careful.agrees:
            letters = sorted(filter(might_be_array, symbols_of(sides)))
            return untested(remark("may-not-commute"), directive=_as_numbers(letters))
    return None


def _read_two_ways(step: Step, trial: Trial, budget: Budget) -> Evidence | None:
    """The middle of a chain means one thing. If each link needs another reading of it, one of the two is wrong."""
    middle = trial.reading.value[0]
    # What holds for an unknown function holds for the special one of that name.
    if step.before is None or step.before.sides[1] == middle or step.before.sides[1].free != middle.free:
        return None
    link, sides = step.before
    plain, share = imposing(step.facts), Budget(step.budget().work // ENDS_SHARE)
    if any(attempt(own, trial.facts, share).agrees for own in step.readings() if own.value[0] == sides[1]):
        return None
    earlier = replace(step, link=link)
    alike = (
        [own for own in earlier.readings() if own.value[1] == middle]
        if try_reading((link.left, link.right), step.lexicon)
        else []
    )
    if (
        alike
        and all(attempt(own, plain, share).differs for own in alike)
        and attempt(Reading(sides), plain, share).agrees
    ):
        return withheld(remark("read-two-ways", latex(sides[1]), latex(middle)))
    return None


def _small_base(step: Step, trial: Trial, budget: Budget) -> Evidence | None:
    """Read as a variable, `e` may be less than 1. Then `e^{at}` decays, and the points where it grows are left out."""
    powers = tree.find(Kind.POWER, *trial.reading.value)
    is_base = any(own.children[0] == tree.symbol("e") and own.children[1].free for own in powers)
    if is_base and trial.problem and is_costly(trial.problem) and trial.reading.value != step.sides:
        return untested(remark("small-base"))
    return None


def _one_size(step: Step, trial: Trial, budget: Budget) -> Evidence | None:
    if trial.agrees and trial.problem and (_has_named_size(trial.problem) or _may_show_size(trial.reading.value)):
        if attempt(trial.reading, trial.facts, budget, replace(trial.options, size=4)).differs:
            return untested(remark("one-size"))
    return None


def _special_points(step: Step, trial: Trial, budget: Budget) -> Evidence | None:
    if trial.agrees and trial.problem:
        # The search for an agreeing trial may have left nothing, so these have work of their own.
        share = Budget(step.budget().work // ENDS_SHARE)
        if end := failing_end(trial.problem, share, Cue.UNIVERSAL in step.cues):
            return untested(remark("fails-at-end", *end))
        if share.work < 0:
            return untested(OUT_OF_WORK)
        if Cue.UNIVERSAL in step.cues and (pole := lone_pole(trial.problem, share)):
            return untested(remark("pole", *pole))
    return None


def _dropped_remainder(step: Step, trial: Trial, budget: Budget) -> Evidence | None:
    """What follows from a fact with `O(h^2)` holds only to that order, and must say so."""
    is_exact = step.link.sign in words.EQUALS and Cue.APPROXIMATION not in step.cues
    orders = tree.find(Kind.ORDER, *(side for fact in trial.used for side in (fact.left, fact.right)))
    is_dropped = any(own.text != "dots" for own in orders) and Kind.ORDER not in tree.kinds_of(trial.reading.value)
    return untested(remark("approximation")) if is_exact and is_dropped else None


def _says_nothing(step: Step, trial: Trial, budget: Budget) -> Evidence | None:
    """As we read it, it is so plainly true that nobody would write it."""
    sides, link = trial.reading.value, step.link
    if (link.left.hedged or link.right.hedged) and sides[0] == sides[1]:
        # The `4 = 4` of `12 : 4 = 4`.
        return untested(remark("hedged"))
    if name := _spelled_twice(trial):
        return untested(remark("unknown-function", name))
    if _is_vacuous(trial, budget):
        return untested(remark("vacuous"))
    if trial.problem and not step.must_hold and (idle := _idle_operator(sides, trial.problem)):
        return untested(remark("idle-operator", latex(idle)))
    return None


def _one_way(step: Step, trial: Trial, budget: Budget) -> Evidence | None:
    """A list of roots and an equivalence must lead back to the line before."""
    equations = trial.facts.equations
    if len(trial.reading.value) > 2 and len(equations) == 1 and not _leads_back(step, trial, equations[0], budget):
        return untested(remark("false-root"))
    is_equivalence = step.link.joint == "iff" and not step.is_later and trial.used == (step.previous,)
    if is_equivalence and not _leads_back(step, trial, trial.used[0], budget):
        return untested(remark("one-way"))
    return None


RESERVATIONS: tuple[Callable[[Step, Trial, Budget], Evidence | None], ...] = (
    _other_algebra,
    _arrays,
    fails_in_a_rival,
    splits_a_norm,
    holds_a_variable,
    holds_a_term,
    holds_an_integrand,
    holds_a_factor,
    needs_itos_term,
    _read_two_ways,
    _small_base,
    _one_size,
    _special_points,
    _dropped_remainder,
    _says_nothing,
    _one_way,
)


def _inverts_capitals(sides: Sides) -> bool:
    """Whether a product of capitals has an inverse in it, or around it. Numbers would be divided by."""
    powers = tree.find(Kind.POWER, *sides)
    inverted = {name for own in powers if own.children[1] == tree.number(-1) for name in own.children[0].free}
    capitals = ({*filter(might_be_array, product.free)} for product in tree.find(Kind.MULTIPLY, *sides))
    return any(len(names) > 1 and names & inverted for names in capitals)


def _as_numbers(letters: list[str]) -> str:
    """To call an operator a number would be bad advice."""
    return f"assume {', '.join(letters)} variable" * all(r"\hat" not in own for own in letters)


def _spelled_twice(trial: Trial) -> str:
    """The `P` of `P(f)/P = 1`. Nobody compares a function's value with itself, so the bare letter is another thing."""
    left, right = trial.reading.value[:2]
    is_pair = left.kind in (Kind.DIVIDE, Kind.ADD) and len(left.children) == 2 and not right.free and not trial.used
    names = {own.kind: head_name(own) for own in map(tree.unsigned, left.children if is_pair else ())}
    return names.get(Kind.CALL, "") if names.get(Kind.CALL) == names.get(Kind.SYMBOL) else ""


def _has_named_size(problem: Problem) -> bool:
    """Whether the arrays were given some size for a letter whose value the text leaves open."""
    sizes = {name for name, domain in problem.model.domains.items() if domain.fixed is not None}
    return bool(sizes.difference(*(fact.free for fact in problem.used if fact.sign == "=")))


def _may_show_size(sides: Sides) -> bool:
    """Whether it may hold only for the size that we chose, as `det(2A) = 8 det A` does."""
    calls = (own for own in tree.find(Kind.FUNCTION, *sides) if Kind.MATRIX not in own.kinds)
    return any(own.text == "det" or (own.text == "trace" and tree.IDENTITY in own.parts) for own in calls)


def _has_unmodelled_blocks(sides: Sides, problem: Problem) -> bool:
    """Whether entries of a printed matrix have determinants or traces of their own, and so are matrices too."""
    entries = {name for array in tree.find(Kind.MATRIX, *sides) for name in array.free if might_be_array(name)}
    if all(problem.model.domain(name).shape for name in entries):
        return False
    operands = (call.children[0] for call in tree.find(Kind.FUNCTION, *sides) if call.text in ("det", "trace"))
    return any(Kind.MATRIX not in own.kinds and len(own.free & entries) > 1 for own in operands)


def _is_vacuous(trial: Trial, budget: Budget) -> bool:
    """Whether two formulas agree only because the facts, stale ones perhaps, make both zero."""
    left, right = trial.reading.value[:2]
    rewrites = head_name(left) or (left.size > LARGEST_VANISHING // 2 and left.free and right.free)
    if not (trial.used and rewrites and right.size > LARGEST_VANISHING and trial.agrees and vanishes(trial)):
        return False
    return attempt(trial.reading._replace(value=(right, tree.ZERO)), Facts(), budget).differs


def _idle_operator(sides: Sides, problem: Problem) -> Node | None:
    """Nobody states that numbers commute, or that `f(a)` has no gradient in `x`: such a zero is a misreading."""
    for side in sides[:2] if tree.ZERO in sides[:2] else ():
        for part in tree.factors_of(side):
            is_gradient = part.kind == Kind.NABLA and len(part.children) == 2 and part.children[0].kind == Kind.CALL
            if is_gradient and part.children[1].text not in part.children[0].free:
                return part
            shapes = (any(problem.model.domain(name).shape for name in own.free) for own in part.children)
            if part.kind == Kind.COMMUTATOR and side != part and not all(shapes):
                return part
    return None


def _leads_back(step: Step, trial: Trial, premise: Fact, budget: Budget) -> bool:
    """Whether each branch of a step gives its premise again, as far as that can be told."""
    sides = trial.reading.value
    facts = replace(trial.facts, definitions=tuple(fact for fact in trial.facts.definitions if fact != premise))
    reverse = trial.reading._replace(value=branches(replace(step, alternatives=()), (premise.left, premise.right)))
    backwards = (
        attempt(reverse, imposing(facts, relate("=", sides[at : at + 2])), budget) for at in range(0, len(sides), 2)
    )
    return all(back.agrees or back.comparison is None for back in backwards)
