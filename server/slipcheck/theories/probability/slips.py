"""What may explain sides that differ: an unstated supposition, or a chance that stands in the wrong place."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, pairwise

from slipcheck.checks import written_out
from slipcheck.checks.doubts.edits import is_alike
from slipcheck.checks.repair import edits
from slipcheck.checks.repair.edits import Edit
from slipcheck.checks.repair.search import Repair, repaired
from slipcheck.checks.trials import LIKELY_SHARE, Trial, attempt
from slipcheck.document.step import Sides, Step
from slipcheck.evidence import Evidence, Remark, remark
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Node
from slipcheck.lower.lowering import PLAIN
from slipcheck.numeric.evaluate import Budget
from slipcheck.parse.pieces import ROUND, descend
from slipcheck.prose.cues import Cue
from slipcheck.read.readings import Reading
from slipcheck.theories.probability import notation
from slipcheck.theories.probability.notation import Statistic, density, notation_in, statistic
from slipcheck.theories.probability.variables import (
    INDEPENDENT,
    RIVAL_LAWS,
    TAKEN_OUT,
    Variables,
    find_variables,
    looks_random,
    plain_names,
)
from slipcheck.theories.wrappers.doubts import doubt_about_signs

MOST_EXCHANGES = 24


def doubt_agreement(step: Step, trial: Trial) -> Remark | None:
    if notation_in(*trial.reading.value) and may_be_a_function(step):
        return remark("may-be-a-function")
    return doubt_about_signs(trial.reading.value, _means_in)


def may_be_a_function(step: Step) -> bool:
    """Beside a word such as "estimator", `E(h)` may be an error. A mean has something random, or speaks of chance."""
    known, run = Variables(step.facts), step.link.left.run + step.link.right.run
    is_random = any(looks_random(name) or "random" in known.known(name).traits for name in plain_names(*step.sides))
    pairs = (pair for inner in descend(run) for pair in pairwise(inner))
    is_plain = any((head.kind, head.text, after.text) == ("letter", "E", ROUND) for head, after in pairs)
    return is_plain and not (is_random or step.must_hold or "probability" in step.facts.topics)


def _means_in(side: Node) -> list[Node]:
    return [own.node for own in notation.statistics_in(side) if own.name in (notation.MEAN, notation.ANGLES)]


def explain_difference(trial: Trial, sides: Sides, budget: Budget) -> Remark | None:
    """A supposition under which the sides agree. Whoever takes a covariance or a conditional mean allows dependence."""
    nodes = [*sides[:2], *(fact.right for fact in trial.used)]
    if not notation_in(*nodes) or trial.options != PLAIN:
        return None
    names, symbols, variables = plain_names(*nodes), trial.facts.symbols, find_variables(nodes, trial.facts)
    is_paired = any(
        own.given or len({*own.arguments}) == 2
        for own in notation.statistics_in(*nodes)
        if own.name in notation.MOMENTS
    )
    excuses = {
        RIVAL_LAWS: remark("other-reading", (remark("as", "a distribution", "parametrized the other way"),)),
        TAKEN_OUT: remark("taken-out"),
        INDEPENDENT: remark("unstated-fact", tuple(sorted(names)[:4])),
    }
    if is_paired or len(symbols.named("correlated") & names) > 1:
        del excuses[INDEPENDENT]
    if not symbols.named("law"):
        del excuses[RIVAL_LAWS]
    if variables.outside.isdisjoint(variables.random):
        del excuses[TAKEN_OUT]
    for supposition, excuse in excuses.items():
        with budget.capped(budget.work // LIKELY_SHARE) as share:
            if attempt(trial.reading, replace(trial.facts, topics=trial.facts.topics | {supposition}), share).agrees:
                return excuse
    return None


def exchanged(step: Step, trial: Trial, budget: Budget) -> Evidence | None:
    """A rule of probability that holds once a condition is turned round, or one chance stands for another."""
    sides = trial.reading.value[:2]
    if len(notation_in(*sides)) < 3 or trial.used:
        return None
    for repair in list(_exchanges(step, sides))[:MOST_EXCHANGES]:
        is_telling = not is_alike(*repair.sides) and {*_variables(repair.sides[1])} == {*_variables(sides[1])}
        if is_telling and attempt(Reading(repair.sides), trial.facts, budget).agrees:
            if explain_difference(trial, sides, budget):
                return None
            return written_out.plain_failure(step, trial, repair)
    return None


def uncorrelated(step: Step, trial: Trial, budget: Budget) -> Evidence | None:
    """A variance without its covariance, of variables that the text has called correlated."""
    sides, facts = trial.reading.value[:2], trial.facts
    is_supposed = not step.cues.isdisjoint((Cue.PASSING, Cue.MENTIONED, Cue.GUESS, Cue.CONDITIONAL, Cue.APPROXIMATION))
    if len(facts.symbols.named("correlated") & plain_names(*sides)) < 2 or is_supposed:
        return None
    is_drawn = step.is_later or Cue.CONSEQUENCE in step.cues
    if not is_drawn or {own.name for own in notation.statistics_in(*sides)} != {notation.VARIANCE}:
        return None
    if not attempt(trial.reading, replace(facts, topics=facts.topics | {INDEPENDENT}), budget).agrees:
        return None
    return written_out.plain_failure(step, trial, None, remark("lost-covariance"))


def _exchanges(step: Step, sides: Sides) -> Iterator[Repair]:
    source = step.formula.text
    places = [site for site in edits.sites(sides[1]) if _parts(site.node)]
    for one, other in combinations(sorted(places, key=lambda site: site.node.start), 2):
        first, second = one.node, other.node
        text = source[second.start : second.end] + source[first.end : second.start] + source[first.start : first.end]
        moved = (sides[0], edits.applied(sides[1], other.path, first))
        yield repaired(moved, 1, Edit("symbol", one, second, first.start, second.end, text))
    variables = _variables(*sides)
    for site in places:
        targets, given = _parts(site.node)
        turned = [(given, targets)] * bool(given)
        turned += [((own,), given) for own in variables if len(targets) == 1 and own not in given]
        for new in (own for own in turned if own != (targets, given)):
            inside = r" \mid ".join(", ".join(map(latex, own)) for own in new if own)
            head = source[site.node.start : site.node.end].partition("(")[0].removesuffix(r"\left")
            edit = Edit(
                "symbol", site, _with_parts(site.node, *new), site.node.start, site.node.end, f"{head}({inside})"
            )
            yield repaired(sides, 1, edit)


def _variables(*sides: Node) -> list[Node]:
    return list(dict.fromkeys(part for node in notation_in(*sides) for own in _parts(node) for part in own))


def _parts(node: Node) -> tuple[tuple[Node, ...], ...]:
    """What a chance or a density is of, and what it is given; for anything else, nothing."""
    if known := density(node):
        return tuple(known.targets.values()), tuple(known.given.values())
    found = statistic(node)
    return (found.arguments, found.given) if found and found.name == notation.CHANCE else ()


def _with_parts(node: Node, targets: tuple[Node, ...], given: tuple[Node, ...]) -> Node:
    if known := density(node):
        return known._replace(targets={own.text: own for own in targets}, given={own.text: own for own in given}).node
    return Statistic(notation.CHANCE, targets, given).node
