"""The search for a reading, a model and a choice of facts under which an equation holds."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import combinations

from slipcheck.checks.lonely import lonely_names
from slipcheck.document.step import Sides, Step, read_sides, try_reading
from slipcheck.expr import tree
from slipcheck.expr.errors import TOO_DEEP, Obstacle, UndecidedError, obstacle_of
from slipcheck.expr.facts import Fact, Facts, head_name, is_atom, is_value, reaching, symbols_behind
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import INDEX_LETTERS
from slipcheck.limits import CLAIM_WORK, TREE_NODES, LimitError
from slipcheck.lower.domains import is_capital, symbols_of
from slipcheck.lower.lowering import PLAIN, Options, has_integration_constant, lower
from slipcheck.numeric.compare import Agreement, Comparison, compare, is_costly
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.problem import Problem
from slipcheck.prose.cues import Cue
from slipcheck.read.readings import Reading

VARYING = frozenset({Kind.DERIVATIVE, Kind.DIFFERENTIAL, Kind.NABLA})
# The likeliest choice of premises gets this fraction of the budget, and each other choice a smaller one.
LIKELY_SHARE, UNLIKELY_SHARE = 16, 100
# Sides with a lonely name cannot agree, and to see by how much they differ is worth only this fraction.
HOPELESS_SHARE = 20
# Lowering takes as long as evaluating this many nodes: once, and for each node that it makes.
LOWERING_WORK, MADE_WORK = 100, 2
# The same for each node that it is given.
PLAIN_WORK, WORK_WITH_FACTS, SEALING_WORK = 1, 15, 30
SIZE_LETTERS = frozenset("dDmnN")
OPERATOR_LETTERS = frozenset({"d", "D", r"\delta"})
INVERTIBLE = frozenset({"orthogonal", "unitary", "definite"})
PERIODIC = frozenset({"sin", "cos", "tan", "exp", "floor", "ceiling"})


@dataclass(frozen=True)
class Trial:
    """One attempt. It has a comparison, or else an obstacle."""

    reading: Reading[Sides]
    facts: Facts
    options: Options = PLAIN
    problem: Problem | None = None
    comparison: Comparison | None = None
    obstacle: Obstacle | None = None
    others: tuple[Problem, ...] = ()  # that had to agree as well

    @property
    def grounds(self) -> tuple[Problem, ...]:
        return (self.problem, *self.others) if self.problem else ()

    @property
    def agrees(self) -> bool:
        return self.comparison is not None and self.comparison.agreement == Agreement.AGREE

    @property
    def differs(self) -> bool:
        return self.comparison is not None and self.comparison.agreement == Agreement.DIFFER

    @property
    def fails(self) -> bool:
        """At some point, if not at all."""
        return self.comparison is not None and not self.agrees

    @property
    def misshapen(self) -> bool:
        return bool(self.obstacle and self.obstacle.shapes)

    @property
    def used(self) -> tuple[Fact, ...]:
        return self.problem.used if self.problem else ()


def attempt(
    reading: Reading[Sides], facts: Facts, budget: Budget, options: Options = PLAIN, thorough: bool = False
) -> Trial:
    problem = None
    try:
        problem = lowered(reading.value, facts, options, budget)
        is_hopeless = is_costly(problem) and not thorough and lonely_names(reading.value, problem)
        little = max(budget.work, CLAIM_WORK) // HOPELESS_SHARE
        with budget.capped(little) if is_hopeless else nullcontext(budget) as share:
            return Trial(reading, facts, options, problem, compare(problem, share, thorough))
    except (UndecidedError, LimitError) as error:
        return Trial(reading, facts, options, problem, None, obstacle_of(error))
    except RecursionError:
        return Trial(reading, facts, options, problem, None, TOO_DEEP)


def lowered(sides: Sides, facts: Facts, options: Options, budget: Budget) -> Problem:
    """Lowering, paid for from the budget."""
    given = (*sides, *(side for fact in facts.equations for side in (fact.left, fact.right)))
    price = SEALING_WORK if options.sealed else WORK_WITH_FACTS if facts.equations or facts.definitions else PLAIN_WORK
    budget.work -= LOWERING_WORK + price * sum(own.size for own in given)
    try:
        problem = lower(sides, facts, options)
    except LimitError:
        budget.work -= MADE_WORK * TREE_NODES
        raise
    budget.work -= MADE_WORK * sum(side.size for side in problem.sides)
    return problem


def imposing(facts: Facts, *equations: Fact) -> Facts:
    return replace(facts, equations=equations)


def search(step: Step, budget: Budget) -> tuple[Trial | None, list[Trial]]:
    """A trial that agrees under a supported reading, if there is one, and those that failed before it."""
    failed: list[Trial] = []
    for trial in _trials(step, budget, failed):
        if trial.agrees:
            return trial, failed
        failed.append(trial)
        if budget.work <= 0:
            break
    return None, failed


def _trials(step: Step, budget: Budget, failed: list[Trial]) -> Iterator[Trial]:
    first, plain = read_sides((step.link.left, step.link.right), step.lexicon), imposing(step.facts)
    yield attempt(first, plain, budget)
    if failed[0].obstacle and failed[0].used and not failed[0].misshapen:
        # A stale value, such as x = 0, can leave an identity undefined.
        arrays = tuple(fact for fact in plain.definitions if Kind.MATRIX in fact.right.kinds)
        yield attempt(first, replace(plain, definitions=arrays), budget)
    supported = [reading for reading in step.readings() if reading.supported]
    for reading in supported:
        for options in model_options(step, reading.value):
            if reading.value != first.value or options != PLAIN:
                yield attempt(reading, plain, budget, options)
    if step.must_hold:
        return
    problem = failed[0].problem
    lonely = lonely_names(branches(step, step.sides), problem) if problem else ()
    for index, facts in enumerate(premise_choices(step)):
        # Equations that lack a lonely name cannot help. The likeliest are tried all the same, since a repair may.
        reached = symbols_behind(facts, {name for fact in facts.equations for name in fact.free})
        if index and not {*map(tree.base_name, lonely)} <= {*map(tree.base_name, reached)}:
            continue
        for reading in supported[: 3 if index == 0 else 1]:
            with budget.capped(step.budget().work // (LIKELY_SHARE if index == 0 else UNLIKELY_SHARE)) as share:
                trial = attempt(reading._replace(value=branches(step, reading.value)), facts, share)
            yield trial


def model_options(step: Step, sides: Sides) -> Iterator[Options]:
    yield PLAIN
    periodic = [part for part in tree.find(Kind.FUNCTION, *sides) if part.text in PERIODIC]
    if not (INDEX_LETTERS - step.facts.symbols.named("real", "continuous")).isdisjoint(symbols_of(periodic)):
        yield Options(whole_letters=True)
    if any(not side.kinds.isdisjoint(VARYING) for side in sides):
        yield Options(free_dependence=True)
    if Kind.SUM in sides[0].kinds | sides[1].kinds and any(name.startswith(r"\bar") for name in symbols_of(sides)):
        yield Options(means=True)
    if any(part.text in ("det", "trace") for part in tree.find(Kind.FUNCTION, *sides)):
        yield from (Options(size_name=name) for name in sorted(SIZE_LETTERS & symbols_of(sides))[:2])
    if step.lexicon.variables and any(map(has_integration_constant, sides)):
        present = symbols_of(sides)
        usual = (*step.lexicon.variables, *sorted(present & {"x", "t", "u"}))
        yield from (Options(constant_in=name) for name in list(dict.fromkeys(usual))[:3])


def branches(step: Step, sides: Sides) -> Sides:
    """The pairs of sides of which one must hold: both signs of `\\pm`, and the other links of an "or"."""
    pairs = [
        sides,
        *(found for link in step.alternatives if (found := try_reading((link.left, link.right), step.lexicon))),
    ]
    flipped = [tuple(tree.rewrite(side, _flip) for side in pair) for pair in pairs if _has_choice(pair)]
    return tuple(side for pair in (*pairs, *flipped) for side in pair)


def lists_roots(step: Step) -> bool:
    """Whether it is one of the values in "x = a or x = b", after an equation in `x`."""
    left, previous = step.sides[0], step.previous
    if not step.alternatives or step.is_later or left.kind != Kind.SYMBOL or previous is None:
        return False
    return previous.sign == "=" and left.text in previous.free and not previous.name


def as_roots(step: Step, budget: Budget) -> Iterator[Trial]:
    """The line before with each listed value put in, the step's own first."""
    if step.previous is None or not lists_roots(step):
        return
    name, sides = step.sides[0], branches(step, step.sides)
    facts = Facts(tuple(fact for fact in step.facts.definitions if fact.name != name.text), symbols=step.facts.symbols)
    for left, value in zip(sides[::2], sides[1::2], strict=True):
        if left == name:
            pair = (tree.substitute(side, {name.text: value}) for side in (step.previous.left, step.previous.right))
            yield attempt(Reading(tuple(pair)), facts, budget)


def _has_choice(sides: Sides) -> bool:
    return any(Kind.PLUS_MINUS in side.kinds for side in sides)


def _flip(node: Node) -> Node:
    return tree.negate(node) if node.kind == Kind.PLUS_MINUS else node


def premise_choices(step: Step) -> Iterator[Facts]:
    """The sets of equations to try, likeliest first. An equation is never evidence for itself."""
    facts, sides = step.facts, step.sides
    names = symbols_behind(facts, symbols_of(branches(step, sides)))

    defined = {fact.name: fact.right.free for fact in facts.definitions}

    def usable(fact: Fact) -> bool:
        own = symbols_behind(facts, fact.free)
        if fact.sign != "=" or {fact.left, fact.right} == set(sides) or own.isdisjoint(names) or step.bars(fact):
            return False
        # Two formulas for the quantity that is given anew would force a false relation between its variables.
        anew = fact.name == head_name(sides[0]) or (fact.left.kind == Kind.CALL and head_name(sides[0]) in defined)
        if (
            anew
            and fact.name in defined
            and not step.is_later
            and (fact != step.previous or fact.left.kind == Kind.CALL)
        ):
            return False
        # So would a formula beside the one that has generalised it.
        if len(fact.right.free) > 1 and fact.right.free < defined.get(fact.name, frozenset()):
            return False
        # Nor may they fix a parameter of a rewriting that does not mention the quantity.
        if step.is_later and fact.name in defined and fact.name not in sides[0].free | sides[1].free:
            return False
        # That x happens to be 3 is no ground for a rewriting that keeps x on both sides.
        is_product = step.is_later and fact.left.kind == Kind.MULTIPLY and not fact.right.free
        if (is_value(fact) or is_product) and fact.free <= sides[0].free & sides[1].free:
            return False
        reworks = Cue.REWRITING in step.cues and (fact.left == sides[0] or fact.right == sides[1])
        linked = bool(step.link.joint) or reworks or not step.cues.isdisjoint((Cue.CONSEQUENCE, Cue.MANIPULATION))
        next_line = linked and not step.is_later and fact == step.previous
        return next_line or fact in step.cited or not (len(own) == 1 and own <= sides[0].free & sides[1].free)

    recent = [fact for fact in facts.equations if usable(fact)]
    simple = tuple(fact for fact in recent if is_atom(fact.left))
    previous = step.previous if step.previous and usable(step.previous) else None
    if previous and previous not in facts.definitions and any(fact.name == previous.name for fact in facts.definitions):
        # The line before gives a defined quantity anew. Together, the two formulas would force a false relation.
        yield replace(
            facts, definitions=(*(f for f in facts.definitions if f.name != previous.name), previous), equations=()
        )
        previous = None
    choices = [(previous,) if previous else (), tuple(filter(usable, step.cited))]
    choices += [(fact,) for fact in recent if len(symbols_behind(facts, fact.free) - names) <= 1]
    choices += [simple[:4], *combinations(recent[:3], 2), tuple(recent[:3])]
    for chosen in dict.fromkeys(choices):
        equations = tuple(fact for fact in chosen if fact not in facts.definitions)
        if equations and _closes(facts, equations, names):
            yield imposing(facts, *equations)
    if previous and reaching(facts.definitions, previous.free):
        yield replace(facts, definitions=(), equations=(previous,))


def _closes(facts: Facts, equations: tuple[Fact, ...], names: frozenset[str]) -> bool:
    """An equation says nothing about a claim if it has several symbols that appear nowhere else."""
    reaches = [symbols_behind(facts, fact.free) for fact in equations]
    return all(len(own - names.union(*reaches[:at], *reaches[at + 1 :])) <= 2 for at, own in enumerate(reaches))


def may_not_commute(step: Step, sides: Sides) -> bool:
    """Whether the text speaks of matrices or operators, and a product here has two letters that might be such."""
    if step.facts.topics.isdisjoint(("matrices", "operators")):
        return False
    products = tree.find(Kind.MULTIPLY, *sides) + tree.find(Kind.POWER, *sides)
    return any(sum(map(might_be_array, product.free)) > 1 for product in products)


def only_reorders(step: Step, sides: Sides) -> list[str]:
    """The letters that may be matrices or operators, if a claim says only that they commute. Nobody does of numbers."""
    pair = sides[:2] if sides[1] != tree.ZERO else tuple(map(tree.unsigned, tree.terms_of(sides[0])))
    if len(pair) != 2 or any(own.kinds != {Kind.MULTIPLY, Kind.SYMBOL} for own in pair):
        return []
    one, other = ([part.text for part in tree.find(Kind.SYMBOL, own)] for own in pair)
    if one == other or sorted(one) != sorted(other):
        return []
    names = {*one} - step.facts.symbols.values - step.facts.symbols.arrays
    arrays = {*filter(might_be_array, names)}
    return sorted(names & OPERATOR_LETTERS | (arrays if len(arrays) > 1 else set()))


def cancels_a_matrix(trial: Trial) -> str:
    """The `A` of `AB = AC`, if the claim lacks it. A random matrix has an inverse, but the text's need not."""
    if trial.problem is None or len(trial.facts.equations) != 1 or "inverses" in trial.facts.topics:
        return ""
    (fact,), kept = trial.facts.equations, symbols_behind(trial.facts, symbols_of(trial.reading.value))
    for name in sorted((fact.left.free & fact.right.free) - kept):
        domain, inverse = trial.problem.model.domain(name), tree.power(tree.symbol(name), tree.number(-1))
        is_square = domain.shape and domain.shape[0] == domain.shape[1]
        if is_square and domain.properties.isdisjoint(INVERTIBLE) and inverse not in tree.walk(fact.left, fact.right):
            return name
    return ""


def might_be_array(name: str) -> bool:
    return is_capital(name) or r"\hat" in name
