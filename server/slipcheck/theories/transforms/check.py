"""What the core's check would miss: negative times, whole numbers, and what authors leave unsaid."""

from collections.abc import Set
from dataclasses import replace
from functools import partial

from slipcheck.checks.trials import Trial, attempt, imposing
from slipcheck.checks.values import equality
from slipcheck.document.step import Sides, Step
from slipcheck.evidence import Evidence, Remark, remark, withheld
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.exact import exact_value
from slipcheck.expr.facts import reaching, relate
from slipcheck.expr.printer import latex
from slipcheck.expr.symbols import Trait
from slipcheck.expr.tree import Kind, Node
from slipcheck.numeric.evaluate import Budget
from slipcheck.prose.cues import Cue
from slipcheck.read.readings import Reading
from slipcheck.theories.transforms import deltas, kernels
from slipcheck.theories.transforms.arrows import ARROW, examine_arrow
from slipcheck.theories.transforms.context import is_about_signals, is_on_an_interval
from slipcheck.theories.transforms.pairs import examine_pair
from slipcheck.theories.transforms.signals import AT_REST, calls_in, shows_initial_values, signal_of
from slipcheck.theories.transforms.terms import DELTA, STEP, holds, is_call

VARIABLES = ("t", "x", "n", r"\omega", "k")
EARLY_COUNTS, MOST_STEPS = range(-3, 4), 8


def examine(step: Step) -> Evidence | None:
    if step.link.sign == ARROW:
        return examine_arrow(step)
    if step.link.sign not in words.EQUALS:
        return None
    if found := examine_pair(step):
        return found
    left, right = step.sides
    if _is_rule(left, right):
        return _examine_rule(step)
    behind = [fact.right for fact in reaching(step.facts.definitions, left.free | right.free)]
    if any(map(deltas.is_indexed_delta, tree.find(Kind.SYMBOL, left, right))) and kernels.binders_in(left, right):
        return _examine_kronecker(step)
    if _jumps(left, right, *behind):
        return _examine_jumps(step)
    # Under a transform, `f` and `F` are signals. No later theory need guess at another meaning.
    has_signals = is_about_signals(step.lexicon) and calls_in(
        *(own for own in kernels.binders_in(left, right) if own.kind == Kind.INTEGRAL)
    )
    return equality.check(step) if has_signals else None


def _examine_rule(step: Step) -> Evidence | None:
    """Where nothing is known of the functions, it can only be meant for all of them, so no fact can be missing."""
    if step.facts.equations or step.facts.definitions:
        return None
    found = equality.check(replace(step, cues=step.cues - {Cue.CONDITION} | {Cue.UNIVERSAL}))
    return found and found.without_doubt("no-repair", remark("plain"))


def _is_rule(left: Node, right: Node) -> bool:
    """Whether it gives the transform of something made from unknown functions in terms of their own transforms."""
    if not kernels.is_transform(left) or not calls_in(left):
        return False
    inside, outside = ({call.children[0].text for call in calls_in(side)} for side in (left, right))
    return inside <= {*map(signal_of, outside)} or {*map(signal_of, inside)} <= outside


def _examine_kronecker(step: Step) -> Evidence | None:
    """Off the diagonal both sides are zero, whatever the factor before the delta."""
    left, right = step.sides
    indices = {name for name in left.mentions | right.mentions if name.rstrip("'") in words.INDEX_LETTERS}
    step = _declaring(step, indices, "integer")
    found = equality.check(step)
    if found is None:
        return None
    if not found.holds and (period := _period_of_deltas(step)):
        return withheld(remark("delta-modulo", latex(period)))
    if not found.holds:
        is_plain = remark("plain") in found.signs and remark("some-values") not in found.signs
        return found.with_signs(remark("no-repair")) if is_plain else found.without_doubt("some-values")
    for index, value in (own.children for own in tree.find(Kind.SYMBOL, right) if deltas.is_indexed_delta(own)):
        if index.kind == Kind.SYMBOL and index.text in left.free and not value.free:
            sides = tuple(tree.rewrite(side, deltas.as_kronecker) for side in step.sides)
            diagonal = Reading(tuple(tree.substitute(side, {index.text: value}) for side in sides))
            if not attempt(diagonal, imposing(step.facts), step.budget()).agrees:
                return withheld(remark("off-diagonal", index.text, latex(value)))
    return found


def _period_of_deltas(step: Step) -> Node | None:
    """The `N` of a sum of `N`th roots of unity, if the claim holds where indices that differ by it count as equal."""
    phases = (own for own in tree.find(Kind.FUNCTION, *tree.find(Kind.SUM, *step.sides)) if own.text == "exp")
    counts = {name for own in tree.find(Kind.SUM, *step.sides) for name in own.children[3].free}
    for name in sorted({name for own in phases for name in own.free} & counts)[:1]:
        sides = tuple(tree.rewrite(side, partial(deltas.as_periodic, period=tree.symbol(name))) for side in step.sides)
        if attempt(Reading(sides), imposing(step.facts), step.budget()).agrees:
            return tree.symbol(name)
    return None


def _jumps(*nodes: Node) -> bool:
    parts = (*tree.find(Kind.FUNCTION, *nodes), *tree.find(Kind.CASES, *nodes))
    return any(is_call(part, STEP) or deltas.is_kronecker(part) for part in parts)


def _declaring(step: Step, names: Set[str], *traits: str) -> Step:
    symbols = step.facts.symbols.declare(Trait(name, trait) for name in names for trait in traits)
    return replace(step, facts=replace(step.facts, symbols=symbols))


def _examine_jumps(step: Step) -> Evidence | None:
    left, right = step.sides
    name = next((own for own in VARIABLES if own in left.free | right.free), "")
    is_count = name in ("n", "k")
    is_stated = any(name in fact.free for fact in step.facts.conditions)
    # Before a step both sides are zero, which is no sign that a failure after it is meant.
    is_open = not is_stated and step.facts.symbols[name].traits.isdisjoint(("real", "any"))
    found = equality.check(_declaring(step, {name}, *["positive"] * is_open, *["integer"] * is_count))
    if found is None or not found.holds:
        return found.without_doubt("some-values") if found and remark("telling-repair") in found.signs else found
    # A result that prints a step speaks of the other half as well, unless the left side is only meant for this one.
    is_whole = is_count or _jumps(left, *(fact.right for fact in found.used)) or holds("abs", left)
    is_printed = (_jumps(right) and is_whole) or (_jumps(left) and not kernels.binders_in(left))
    if name and not is_stated and is_printed and _fails_earlier(step, found, name, is_count):
        return withheld(remark("other-half", name))
    return found


def _fails_earlier(step: Step, found: Evidence, name: str, is_count: bool) -> bool:
    facts = _declaring(step, {name}, "real").facts
    equations = [(fact.left, fact.right) for fact in found.used if fact in facts.equations]

    def fails_with(values: dict[str, Node]) -> bool:
        sides, *given = (tuple(tree.substitute(side, values) for side in own) for own in (step.sides, *equations))
        trial = attempt(Reading(sides), imposing(facts, *(relate("=", own) for own in given)), step.budget())
        return trial.comparison is not None and not trial.agrees

    if not is_count:
        return fails_with({})
    return any(fails_with({name: tree.number(count)}) for count in _counts_near_steps(step.sides, name))


def _counts_near_steps(sides: Sides, name: str) -> list[int]:
    """Those around zero, and around the steps that stand farthest out, where no random count meets them."""
    edges = (own.children[0] for own in tree.find(Kind.FUNCTION, *sides) if own.text == STEP)
    places = {int(exact_value(tree.substitute(own, {name: tree.ZERO})) or 0) for own in edges}
    farthest = sorted(places, key=abs)[-MOST_STEPS:]
    return sorted({*EARLY_COUNTS, *(sign * own + gap for own in farthest for sign in (1, -1) for gap in (-1, 0, 1))})


def explain_difference(trial: Trial, sides: Sides, budget: Budget) -> Remark | None:
    if not trial.reading.supported:
        return None
    lowered = tree.find(Kind.CALL, *trial.problem.sides) if trial.problem else []
    if holds(DELTA, *sides) and any(call.children[0].text == r"\delta" for call in lowered):
        return remark("unmodelled-delta")
    marked = [own for own in kernels.binders_in(*sides, *(fact.right for fact in trial.used)) if kernels.is_marked(own)]
    if not marked:
        return None
    facts, is_named = trial.facts, bool(calls_in(*marked)) or bool(trial.used)
    if is_named and ("periodic" in facts.topics or is_on_an_interval(facts)):
        return remark("described-signal")
    if calls_in(*marked) and AT_REST not in facts.topics and not shows_initial_values(*sides):
        if attempt(trial.reading, replace(facts, topics=facts.topics | {AT_REST}), budget).agrees:
            return remark("at-rest")
    return None
