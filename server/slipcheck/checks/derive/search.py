"""The search for a way to a claim that the usual trials left open."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial

from slipcheck.checks.derive.operations import Way
from slipcheck.checks.derive.ways import is_algebraic, is_met, try_way, ways_to
from slipcheck.checks.doubts.edits import is_near_miss, is_numerical
from slipcheck.checks.doubts.equations import Case
from slipcheck.checks.doubts.text import INTRODUCING
from slipcheck.checks.repair.search import Repair, find_repair
from slipcheck.checks.roles import Role, is_given_as_result
from slipcheck.checks.trials import Trial, attempt, branches
from slipcheck.checks.values import equality
from slipcheck.checks.values.failure import failure_evidence
from slipcheck.document.step import Sides, Step
from slipcheck.evidence import Evidence, Remark, holding, observed, remark
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UndecidedError, UnreadableError
from slipcheck.expr.facts import Fact, Facts, is_atom, relate
from slipcheck.expr.tree import Node
from slipcheck.limits import LimitError
from slipcheck.lower.domains import symbols_of
from slipcheck.numeric.evaluate import Budget
from slipcheck.prose.cues import Cue
from slipcheck.read.readings import Reading

# The whole search gets this fraction of a claim's budget, and one trial or one search for a repair that of the search.
SEARCH_SHARE, TRIAL_SHARE, REPAIR_SHARE = 4, 12, 4
FOLLOWING = ("row", "implies", "iff")
MOST_MISSES, SMALLEST_MISS = 2, 7
# A mere "hence" stands for these.
EVERYDAY = (Cue.MANIPULATION, Cue.CALCULUS)


def derive(step: Step, found: Evidence) -> Evidence:
    """Evidence that the claim follows, or is one sign or number from following; or else what was `found` before."""
    is_settled = found.holds or found.is_disputed or found.is_withheld
    if is_settled or step.must_hold or step.link.sign not in words.EQUALS | words.APPROXIMATES:
        return found
    with suppress(UnreadableError, UndecidedError, LimitError):
        step = step.tolerant
        evidence, missed = (None, ()) if step.is_repeated else _search(step)
        return (evidence or found)._replace(missed=missed)
    return found


@lru_cache(maxsize=4096)
def _search(step: Step) -> tuple[Evidence | None, tuple[tuple[Fact, ...], ...]]:
    work = step.budget().work // SEARCH_SHARE
    budget, missed = Budget(work), list[tuple[Way, Trial]]()
    for way in ways_to(step):
        with budget.capped(work // TRIAL_SHARE) as share:
            if roots := _true_roots(step, way, share):
                return holding(_how(way), used=way.sources, grounds=roots[0].grounds), ()
            way = _for_sibling(step, way, share)
            trial = try_way(step, way, share) if way.may_fail else None
        if trial and trial.agrees and (agreed := equality.agreement(step, trial, step.budget(), _how(way))).holds:
            return agreed._replace(used=_sources(way, trial)), ()
        missed += [(way, trial)] if trial and trial.differs else []
        if budget.work <= 0:
            break
    is_exact = step.link.sign in words.EQUALS and Cue.CONSTRAINED not in step.cues
    missed = missed[:MOST_MISSES] if is_exact else []
    near = next(filter(None, (_near_miss(step, *own, Budget(work // REPAIR_SHARE)) for own in missed)), None)
    return near, tuple(way.sources for way, _ in missed if way.sources)


def _how(way: Way) -> Remark:
    how = remark(way.name, *way.details)
    return remark("derived", tuple(map(equality.shortened, way.sources)), how) if way.sources else remark("rearranged")


def _sources(way: Way, trial: Trial) -> tuple[Fact, ...]:
    return tuple(dict.fromkeys((*way.sources, *(fact for fact in trial.used if fact not in way.premises))))


def _near_miss(step: Step, way: Way, trial: Trial, budget: Budget) -> Evidence | None:
    size = sum(side.size for side in step.sides) + sum(own.right.size for own in way.sources)
    # Any number is one edit from any other.
    if size < SMALLEST_MISS or (is_atom(step.sides[0]) and not step.sides[1].free and way.is_algebra):
        return None
    if way.is_algebra and len(way.sources) == 1 and _is_variant(step.sides, way.sources[0]):
        return None
    # A sentence that names the operation also says where the result comes from.
    is_next = step.link.joint in FOLLOWING or not (way.is_algebra or way.cue in step.cues)
    # The text need not say that the result of an operation follows: it is put as if an arrow led to it.
    step = step if way.is_algebra else replace(step, link=replace(step.link, joint="implies"))
    case = Case(step, Role.CONSEQUENCE if way.sources and not step.is_later else Role.REWRITING, trial)
    is_named = way.cue is None or way.cue in step.cues or (way.cue in EVERYDAY and _is_drawn(step, way))
    repairs = find_repair(step, trial, budget, partial(_is_slight, case), slight=not is_named)
    if repairs.accepted is None or not is_met(try_way(step, way, step.budget(), repairs.accepted.sides)):
        return None
    evidence = failure_evidence(case, repairs, [trial], [])
    if not evidence.is_disputed:
        return None
    signs = {
        "found-by-search": True,
        "unnamed-way": not is_named and not way.is_algebra,
        "sealed": trial.options.sealed and not all(map(is_algebraic, (relate("=", step.sides), *way.sources))),
        "introduced": not step.is_later and not step.cues.isdisjoint(INTRODUCING),
        "skips-the-line-before": is_next and _skips(step, way),
        "two-formulas": step.is_later and len({own.left for own in way.sources}) < len(way.sources),
        "stale-fact": not all(source.firm for source in way.sources),
    }
    return evidence._replace(used=_sources(way, trial)).with_signs(*observed(signs))


def _skips(step: Step, way: Way) -> bool:
    """A row usually comes from the row above, and a way round it may be chance."""
    items = [own.age for own in way.sources]
    return bool(items and step.earlier) and step.earlier[0].age > max(items)


def _is_variant(sides: Sides, source: Fact) -> bool:
    """No algebra leads to a copy with another number or sign. The check of restatements weighs those."""
    new, old = (
        Counter(own.text for own in tree.walk(*pair) if own.text) for pair in (sides, (source.left, source.right))
    )
    is_other_value = sides[0] == source.left and not sides[1].free and not source.right.free
    return is_other_value or (max((new - old).total(), (old - new).total()) <= 1 and _keeps_sides(sides, source))


def _keeps_sides(sides: Sides, source: Fact) -> bool:
    return (sides[0].free, sides[1].free) == (source.left.free, source.right.free)


def _is_drawn(step: Step, way: Way) -> bool:
    """Whether the text says that the claim follows, or points to one of these equations."""
    return is_given_as_result(step) or any(own in step.cited for own in way.sources)


def _is_slight(case: Case, repair: Repair) -> bool:
    """Dropping or adding a part is what a further assumption or approximation looks like."""
    edit = repair.edit
    is_swap = edit.kind in ("symbol", "exponent") and symbols_of(case.sides) <= symbols_of(repair.sides) | edit.new.free
    return (is_numerical(repair) or is_swap) and edit.kind != "order" and is_near_miss(case, repair)


def _true_roots(step: Step, way: Way, budget: Budget) -> list[Trial]:
    """A result may be one root among several."""
    roots = list(_as_roots(step, way, branches(step, step.sides)[1::2], budget))
    return roots if all(trial.agrees for trial in roots) else []


def _as_roots(step: Step, way: Way, values: tuple[Node, ...], budget: Budget) -> Iterator[Trial]:
    """The premise with each value put in."""
    if way.root:
        facts = Facts(conditions=step.facts.conditions, symbols=step.facts.symbols)
        for value in values:
            yield attempt(Reading((tree.substitute(way.premises[0].left, {way.root: value}), tree.ZERO)), facts, budget)


def _for_sibling(step: Step, way: Way, budget: Budget) -> Way:
    """If the value just before the claim's is one of two roots, such as another eigenvalue, the claim is the other."""
    if way.total is None:
        return way
    left, latest = step.sides[0], step.recent[0]
    is_sibling = tree.base_name(latest.name) == tree.base_name(left.text)
    if is_sibling and all(own.agrees for own in _as_roots(step, way, (latest.right,), budget)):
        return way._replace(premises=(Fact("=", tree.add(left, latest.right), way.total),), may_fail=True)
    return way
