"""The ways that may lead to a claim, likeliest first, and the trial of one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from slipcheck.checks.derive.both_sides import on_both_sides
from slipcheck.checks.derive.constants import from_conditions
from slipcheck.checks.derive.operations import OPERATIONS, Way
from slipcheck.checks.derive.routes import count_parts, count_symbols, routes, unknowns_of
from slipcheck.checks.repair.search import vanishes
from slipcheck.checks.trials import Trial, attempt, branches, imposing
from slipcheck.document.step import Sides, Step
from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError, UndefinedError
from slipcheck.expr.facts import Fact, Facts, is_atom, is_boundary_value, is_pointwise, reaching, relate
from slipcheck.expr.tree import Kind
from slipcheck.expr.vocabulary import is_bold
from slipcheck.lower.lowering import Options, lower
from slipcheck.lower.sealing import operands
from slipcheck.numeric.backends import BALLS, precision
from slipcheck.numeric.compare import BITS, COSTLY, points_at
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.matrices import entries
from slipcheck.numeric.sampling import Sample
from slipcheck.prose.cues import Cue
from slipcheck.read.readings import Reading

MOST_OPERATIONS, MOST_ROUTES = 4, 4
# A claim of only these is the same in the sealed model as in the plain one.
ALGEBRAIC = frozenset(
    {Kind.NUMBER, Kind.CONSTANT, Kind.SYMBOL, Kind.ADD, Kind.NEGATE, Kind.MULTIPLY, Kind.DIVIDE, Kind.POWER}
    | {Kind.FUNCTION, Kind.UNIT, Kind.PLUS_MINUS}
)


def ways_to(step: Step) -> Iterator[Way]:
    pool = _pool(step)
    if not step.is_later and Cue.PREMISE not in step.cues and not step.lexicon.is_tolerant:
        named = (way for source in step.recent for operation in OPERATIONS for way in operation(step, source))
        yield from islice(named, MOST_OPERATIONS)
    yield from _by_algebra(step, pool)
    if not step.is_later and Cue.PREMISE not in step.cues:
        yield from islice(chain(from_conditions(step, pool), on_both_sides(step, pool)), MOST_OPERATIONS)


def is_algebraic(fact: Fact) -> bool:
    return fact.left.kinds | fact.right.kinds <= ALGEBRAIC and not any(map(is_bold, fact.free))


def _pool(step: Step) -> list[Fact]:
    (left, right), facts, parts = step.sides, step.facts, set(tree.walk(*step.sides))

    def is_usable(fact: Fact) -> bool:
        # That x happens to be 3 is no ground for a step that keeps x on both sides.
        is_accident = len(fact.free) == 1 and fact.free <= left.free & right.free and fact not in step.cited
        is_other = fact.sign == "=" and {fact.left, fact.right} != {left, right}
        is_at_point = is_boundary_value(fact) or is_pointwise(fact, facts.symbols)
        return is_other and not is_accident and not (is_at_point and fact.left not in parts)

    # Of a fact that is known twice, the scope's copy says whether it may have lapsed.
    known = {(own.left, own.right): own for own in (*step.cited, *step.earlier, *facts.definitions, *facts.equations)}
    return list(filter(is_usable, known.values()))


def _by_algebra(step: Step, pool: list[Fact]) -> Iterator[Way]:
    claim, surroundings = relate("=", step.sides), Facts(symbols=step.facts.symbols, topics=step.facts.topics)
    tried = set()
    for route in islice(routes(claim, pool, partial(count_parts, surroundings=surroundings)), MOST_ROUTES):
        is_plain = all(map(is_algebraic, (claim, *route)))
        tried.update([frozenset(route)] * is_plain)
        if route or not is_plain:
            yield Way("by-algebra", route, route, Cue.MANIPULATION, is_sealed=True)
    for route in islice(filter(None, routes(claim, pool, count_symbols)), MOST_ROUTES):
        if frozenset(route) in tried:
            continue
        # An integral takes more work than the whole search has.
        if all(
            COSTLY.isdisjoint(own.left.kinds | own.right.kinds) and not _has_operator(own) for own in (claim, *route)
        ):
            yield Way("by-algebra", route, route, Cue.MANIPULATION)
        if any(own.name for own in route):
            yield Way("by-substitution", route, route, Cue.MANIPULATION, is_sealed=True)


def _has_operator(fact: Fact) -> bool:
    return any(operands(list(tree.walk(fact.left, fact.right))))


def try_way(step: Step, way: Way, budget: Budget, edited: Sides = ()) -> Trial | None:
    """None if the premises leave the claim's symbols no freedom, so that agreement would be luck."""
    sides = branches(step, edited or step.sides)
    trial = attempt(Reading(sides), _facts(step, way), budget, Options(sealed=way.is_sealed))
    if not {*way.premises} <= {*trial.used} or (trial.agrees and way.premises and _is_forced(way, trial, budget)):
        return None
    return trial


def _facts(step: Step, way: Way) -> Facts:
    """Algebra uses its route alone. An operation also uses the scope, but for rivals of what it gives."""
    definitions: list[Fact] = []
    if not way.is_algebra:
        rivals = {own.name for own in way.premises} | {step.sides[0].text}
        definitions = [fact for fact in step.facts.definitions if fact.name not in rivals]
    elif way.name == "by-substitution" or not way.is_sealed:
        for fact in way.premises:
            behind = fact.right.free.union(*(own.right.free for own in reaching(tuple(definitions), fact.right.free)))
            is_new = all(fact.name != own.name for own in definitions)
            if fact.name and fact.name not in behind and is_new and not is_boundary_value(fact):
                definitions.append(fact)
    equations = tuple(fact for fact in way.premises if fact not in definitions)
    return replace(step.facts, definitions=tuple(definitions), equations=equations)


def _is_forced(way: Way, trial: Trial, budget: Budget) -> bool:
    """Two formulas for one quantity, from different cases, may force a symbol to be zero. Too much holds then."""
    sides, facts = trial.reading.value, trial.facts
    if not facts.equations:
        return False
    given = sum(len(own.free) == 1 or (is_atom(own.left) and not own.right.free) for own in facts.equations)
    with suppress(UndecidedError, UndefinedError, IndexError), precision(BALLS, BITS):
        free = lower(sides, imposing(facts), trial.options).sides
        unknowns = [own for own in dict.fromkeys(unknowns_of(*free)) if own.kind == Kind.SYMBOL or way.is_sealed]
        if len(unknowns) < 2:
            return False
        problem = lower((*sides, *unknowns), facts, trial.options)
        one, other = (points_at(problem, Sample(seed, "unit"), budget)[0] for seed in (0, 4))
        pairs = ((entries(one.finite(own)), entries(other.finite(own))) for own in problem.sides[len(sides) :])
        return sum(first[0].overlaps(second[0]) for first, second in pairs) > given
    return False


def is_met(trial: Trial | None) -> bool:
    """After an edit. One that makes both sides zero has hidden the difference, not explained it."""
    return trial is not None and trial.agrees and (tree.ZERO in trial.reading.value or not vanishes(trial))
