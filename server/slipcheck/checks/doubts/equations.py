"""Signs that a failing equation is no slip: in its sides, and in its facts."""

import math
from collections.abc import Iterator, Set
from dataclasses import dataclass
from itertools import islice

from slipcheck.checks.doubts.notations import NOTATIONS, converts_base
from slipcheck.checks.doubts.omissions import only_omits
from slipcheck.checks.roles import ARROWS, OPERATORS, UNKNOWNS, Role, concludes_a_solution
from slipcheck.checks.trials import Trial, as_roots
from slipcheck.document.step import Sides, Step
from slipcheck.evidence import Remark, remark
from slipcheck.expr import tree
from slipcheck.expr.facts import head_name
from slipcheck.expr.functions import LETTER_FUNCTIONS
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import PHYSICAL_CONSTANTS
from slipcheck.lower.domains import symbols_of
from slipcheck.lower.lowering import INTEGRATION_CONSTANT, has_integration_constant
from slipcheck.numeric.compare import free_names
from slipcheck.numeric.problem import Problem
from slipcheck.numeric.sampling import SIGN
from slipcheck.prose.cues import Cue
from slipcheck.read.readings import Meaning


@dataclass(frozen=True)
class Case:
    """An equation that fails under its likeliest reading."""

    step: Step
    role: Role
    trial: Trial
    reworked: bool = False  # one edit restores the side that it rewrote, so a root that it keeps is luck

    @property
    def sides(self) -> Sides:
        return self.trial.reading.value[:2]

    @property
    def problem(self) -> Problem:
        assert self.trial.problem is not None
        return self.trial.problem

    @property
    def misses_roots(self) -> bool:
        """Whether it is wrong although it holds for some solutions, as a list with one true root does."""
        return self.reworked or any(trial.differs for trial in islice(as_roots(self.step, self.step.budget()), 1))

    @property
    def is_closed(self) -> bool:
        return not visible(free_names(self.problem))

    @property
    def has_arrays(self) -> bool:
        return any(Kind.MATRIX in side.kinds for side in self.problem.sides) or self.has_symbolic_arrays

    @property
    def has_symbolic_arrays(self) -> bool:
        return any(self.problem.model.domain(name).shape for name in free_names(self.problem))

    @property
    def new(self) -> frozenset[str]:
        """The symbols that the right side brings in."""
        known = {name for fact in self.trial.used for name in fact.free} | self.sides[0].mentions
        sizes = {name for name, domain in self.problem.model.domains.items() if domain.fixed is not None}
        return visible(self.problem.sides[1].free - self.problem.sides[0].free - known - sizes) - self._reindexed

    @property
    def lost(self) -> frozenset[str]:
        """The symbols that the right side has lost. One that is added and taken away again was never there."""
        terms = tree.terms_of(self.problem.sides[0])
        idle = {own for own in terms if tree.negate(own) in terms}
        kept = frozenset[str]().union(*(own.free for own in terms if tree.unsigned(own) not in idle))
        return visible(kept - self.problem.sides[1].free) - self._reindexed

    @property
    def _reindexed(self) -> set[str]:
        """The `a_i` of a sum on one side and the `a_j` of a sum on the other are one family."""
        left, right = map(_summed_members, self.problem.sides[:2])
        shared = {*map(tree.base_name, left)} & {*map(tree.base_name, right)}
        return {name for name in left | right if tree.base_name(name) in shared}


def _summed_members(side: Node) -> set[str]:
    sums = tree.find(Kind.SUM, side) + tree.find(Kind.PRODUCT, side)
    pairs = ((own.children[1], member) for own in sums for member in tree.find(Kind.SYMBOL, own.children[0]))
    return {member.text for index, member in pairs if index in member.children}


def visible(names: frozenset[str]) -> frozenset[str]:
    """Without the symbols that lowering made up."""
    return frozenset(name for name in names if name != SIGN and "~" not in name)


def doubts_about_sides(case: Case) -> list[Remark]:
    """The signs that the sides are not meant to be equal as they were read, even if an edit would make them so."""
    step, (left, right), used = case.step, case.sides, case.trial.used
    if step.must_hold:
        return []
    arithmetic = (Kind.ADD, Kind.NEGATE, Kind.MULTIPLY, Kind.DIVIDE, Kind.POWER)
    whole_numbers = all(part.kind in arithmetic or part.text.isdigit() for part in tree.walk(left, right))
    seen = {
        "announced-approximation": Cue.APPROXIMATION in step.cues and not (case.is_closed or Kind.ORDER in right.kinds),
        "announced-rounding": Cue.ROUNDED in step.cues
        and case.is_closed
        and right.kind == Kind.NUMBER
        and "." not in right.text,
        "half-turns": _differs_by_half_turns(case),
        "metric": "coordinates" in step.facts.topics and Kind.DOT in left.kinds | right.kinds,
        "independent-signs": has_nested_choices(case.sides),
        "second-order": step.is_later and _has_second_order(case),
        "unit-follows": Cue.UNIT_FOLLOWS in step.cues and not right.free and not step.following,
        "number-base": "number base" in step.facts.topics and whole_numbers and not converts_base(step),
        "loose-equality": "loose equality" in step.facts.topics,
        "stale-fact": any(not fact.firm for fact in used if fact not in step.facts.conditions),
        "stale-value": any(not fact.firm and fact.sign == "=" and not fact.right.free for fact in used),
        "distant-fact": any(not fact.firm and fact.name in step.distant for fact in used),
        "variant": Cue.VARIANT in step.cues
        and any(fact.sign == "=" and not (step.is_later and fact.right.free) for fact in used),
        "arrow-from-words": case.role == Role.CONSEQUENCE and step.link.joint in ARROWS and "=" in step.link.prose,
        "norm-of-a-function": not case.has_arrays and _measures_a_function(case),
        "guessed-size": case.is_closed and counts_entries(case),
        "literal": all(map(_is_literal, case.sides)) and not converts_base(step),
        "omission": case.role in (Role.REWRITING, Role.STATEMENT) and only_omits(case.sides),
        **{name: is_used(step, case.sides) for name, is_used in NOTATIONS.items()},
    }
    return [*(remark(name) for name in seen if seen[name]), *_strange_symbols(case)]


def _measures_a_function(case: Case) -> bool:
    """Double bars around a function of numbers are an integral norm, where we took the size of one value."""
    used = case.trial.used
    functions = {fact.name for fact in used if fact.left.kind == Kind.CALL}
    calls = tree.find(Kind.FUNCTION, *case.sides, *(fact.right for fact in used))
    insides = [own.children[0] for own in calls if own.text == "norm"]
    insides += [own.children[0].children[0] for own in calls if own.text == own.children[0].text == "abs"]
    return any(own.kind in (Kind.CALL, Kind.FUNCTION) or not functions.isdisjoint(own.free) for own in insides)


def counts_entries(case: Case) -> bool:
    """Whether a trace or a determinant depends on a size that we chose."""
    calls = (call for call in tree.find(Kind.FUNCTION, *case.problem.sides) if call.text in ("det", "trace"))
    return any(Kind.MATRIX not in call.kinds for call in calls)


def _strange_symbols(case: Case) -> Iterator[Remark]:
    if case.role == Role.CONSEQUENCE:
        known = {name for fact in case.trial.used for name in fact.left.mentions | fact.right.mentions}
        if new := symbols_of(case.sides) - known:
            yield _about("new-symbols", new)
        return
    constants = [name for name in case.new | case.lost if INTEGRATION_CONSTANT.fullmatch(name)]
    if constants and any(map(has_integration_constant, case.sides)):
        yield remark("integration-constant", constants[0])
    uses = [part.text for part in tree.find(Kind.SYMBOL, case.sides[1])]
    if sum(uses.count(name) < 2 for name in case.new) > 1:
        yield _about("unstated-fact", case.new)


def _about(name: str, symbols: Set[str]) -> Remark:
    return remark(name, tuple(sorted(symbols)[:4]))


def _is_literal(side: Node) -> bool:
    entries = side.children if side.kind == Kind.MATRIX else (side,)
    return all(tree.unsigned(entry).kind == Kind.NUMBER and "." not in entry.text for entry in entries)


def has_nested_choices(sides: Sides) -> bool:
    return any(Kind.PLUS_MINUS in part.children[0].kinds for part in tree.find(Kind.PLUS_MINUS, *sides))


def _differs_by_half_turns(case: Case) -> bool:
    """Angles are often meant up to a turn, and an arctangent up to its quadrant."""
    angular = any(part.text in ("degrees", "atan", "arg") for part in tree.walk(*case.sides))
    seen = case.trial.comparison.witness if case.trial.comparison else None
    if not (angular and case.is_closed and seen and not case.has_arrays):
        return False
    turns = abs(complex(seen.left - seen.right)) / math.pi
    return 0.5 < turns < 100 and abs(turns - round(turns)) < 1e-3


def _has_second_order(case: Case) -> bool:
    """Whether the left side multiplies one differential by another. Without more to go on, `du` reads as d times u."""
    for part in tree.walk(case.sides[0]):
        small = [Kind.DIFFERENTIAL in child.kinds for child in part.children]
        if (part.kind == Kind.POWER and small[0]) or (part.kind == Kind.MULTIPLY and sum(small) > 1):
            return True
    return any(answer.letter == "d" and answer.meaning == Meaning.VARIABLE for answer in case.trial.reading.answers)


def doubt_without_repair(case: Case) -> Remark | None:
    """Why a failure that no edit mends may be no slip."""
    step, role = case.step, case.role
    if step.must_hold:
        return None
    if role == Role.CONSEQUENCE:
        solved = case.problem.unknown is not None and case.problem.unknown.alone and len(case.trial.used) == 1
        # Where one side stays as it was, the other must have been worked out.
        kept = step.in_derivation and step.previous is not None and step.previous.right == case.sides[1]
        polynomial = all(Kind.FUNCTION not in fact.left.kinds for fact in case.trial.used)
        listed = bool(step.alternatives) and concludes_a_solution(step) and polynomial
        return None if solved and (step.link.joint in ARROWS or kept or listed) else remark("underived")
    if case.problem.guessed:
        return remark("guessed-dependence")
    if case.new:
        return _about("unstated-fact", case.new)
    left, right = ({own.text for own in tree.find(Kind.FUNCTION, side)} for side in case.sides)
    if not (right - left).isdisjoint(LETTER_FUNCTIONS.values()) and not case.is_closed:
        return remark("guessed-function")
    # The `u` of `u(t - a)` may be a function that the text takes for granted.
    applied = any(answer.letter in case.lost for answer in case.trial.reading.answers)
    # A letter that the other side integrates over stands for a function of the old variable.
    applied |= any(part.binds and part.children[1].text in case.lost for part in tree.walk(case.sides[1]))
    # Under a limit, a bare `y` may stand for a function of the variable.
    operates = role == Role.COMPUTATION and not case.sides[0].kinds.isdisjoint(OPERATORS - {Kind.LIMIT})
    if case.lost and (len(case.lost) > 1 or applied or not operates or case.lost & PHYSICAL_CONSTANTS):
        return _about("unknown-values", case.lost)
    return None if _is_plain(case) else remark("no-repair")


def _is_plain(case: Case) -> bool:
    step, definitions = case.step, [fact for fact in case.trial.used if fact in case.trial.facts.definitions]
    if Kind.PLUS_MINUS in case.sides[1].kinds:
        return False
    if case.is_closed:
        # A formula from earlier on may belong to another model.
        formulas = any(fact.right.free and fact.left.kind == Kind.SYMBOL for fact in definitions) and not step.is_later
        return not (definitions and head_name(case.sides[0])) and not formulas
    unknown = any(not side.kinds.isdisjoint(UNKNOWNS) for side in case.problem.sides)
    if unknown or any(part.text.startswith(("pattern", "dots", "#")) for part in tree.walk(*case.sides)):
        return False
    if case.role == Role.COMPUTATION:
        conditional = not step.cues.isdisjoint((Cue.CONDITION, Cue.PREMISE, Cue.PASSING)) and not step.is_later
        functions_only = all(fact.left.kind == Kind.CALL for fact in definitions)
        return functions_only and not conditional and not case.has_symbolic_arrays
    announced = Cue.REWRITING in step.cues and Cue.CONDITION not in step.cues and not step.is_later
    return case.role == Role.IDENTITY or (case.role == Role.REWRITING and announced and not step.previous)
