"""Sides that differ by a constant term have the same derivatives; by a constant factor, the same relative ones."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from slipcheck.checks import witness, written_out
from slipcheck.checks.repair.search import Repair, small_repairs
from slipcheck.checks.trials import Trial, attempt, imposing
from slipcheck.checks.written_out import Component, Test
from slipcheck.document.step import Sides, Step
from slipcheck.evidence import Evidence, holding, observed, remark, untested
from slipcheck.expr import tree
from slipcheck.expr.facts import is_atom, symbols_behind
from slipcheck.expr.printer import latex
from slipcheck.expr.symbols import all_of
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import INDEX_LETTERS, PROPORTIONAL, core_letter
from slipcheck.lower.domains import find_counters
from slipcheck.lower.lowering import INTEGRATION_CONSTANT, Options
from slipcheck.numeric.evaluate import Budget
from slipcheck.prose.cues import Cue
from slipcheck.read.readings import Reading
from slipcheck.theories.proportion.subject import CONSTANT_WORD, Subject

FACTOR, TERM = "factor", "term"
# A derivative cannot see these change.
JUMPS = frozenset({"sign", "floor", "ceiling"})
MOST_READINGS, MOST_VARIABLES = 4, 6


class Way(NamedTuple):
    """One thing that the claim may mean."""

    constant: str
    variables: tuple[str, ...]

    def components(self, sides: Sides) -> Iterator[Component]:
        bare = [tree.add(*(term for term in tree.terms_of(side) if not _is_constant(term))) for side in sides]
        for name in self.variables:
            slopes = [Node(Kind.DERIVATIVE, "partial", (side, tree.symbol(name))) for side in bare]
            pair = tuple(map(tree.divide, slopes, bare)) if self.constant == FACTOR else tuple(slopes)
            yield Component(pair, shown=remark("varying-constant", self.constant, (name,)))


def _is_constant(term: Node) -> bool:
    return term.size < 10 and bool(re.fullmatch(CONSTANT_WORD + "'*", re.sub(r"\\mathrm|[{} ]", "", latex(term))))


def examine(step: Step) -> Evidence | None:
    subject = step.lexicon.gathered_as(Subject)
    if subject is None or not _is_up_to_a_constant(step, subject):
        return None
    ways, is_known = _ways(step, subject)
    budget, is_open = step.budget(), step.link.sign == "=" and not step.is_later
    readings = [reading.value for reading in step.readings() if reading.supported][:MOST_READINGS]
    results = []
    for sides, way in ((sides, way) for sides in readings for way in ways):
        results.append(trials := _trials(step, way, sides, budget))
        if all(trial.agrees for trial in trials):
            used = tuple(dict.fromkeys(fact for trial in trials for fact in trial.used))
            grounds = tuple(own for trial in trials for own in trial.grounds)
            found = remark("same-up-to-a-constant", way.constant, way.variables)
            return holding(found, reading=witness.reading_text(step, sides), used=used, grounds=grounds)
    last = results[0][-1] if results else None
    if last and last.differs and (is_known or (step.link.sign == "=" and len(ways[0].variables) == 1)):
        if slip := _failure(step, ways, results[0], is_known and not subject.is_logarithm, budget):
            return slip
    return None if is_open else untested((last and last.obstacle) or remark("unknown-variable"))


def _is_up_to_a_constant(step: Step, subject: Subject) -> bool:
    """A constant of integration is the core's, and a lone `C` needs words or a logarithm to support it."""
    if step.link.sign == PROPORTIONAL:
        return True
    terms = [term for side in step.sides for term in tree.terms_of(side)]
    is_lettered = any(term.kind == Kind.SYMBOL and INTEGRATION_CONSTANT.fullmatch(term.text) for term in terms)
    is_marked = any(map(_is_constant, terms)) or (is_lettered and (bool(subject.named) or subject.is_logarithm))
    is_definition = is_atom(step.sides[0]) and not step.is_later
    return step.link.sign == "=" and is_marked and not (is_definition or step.lexicon.variables or step.must_hold)


def _ways(step: Step, subject: Subject) -> tuple[list[Way], bool]:
    """And whether the text shows the variables. If not, they are all that the right side keeps."""
    left, right = (tree.add(*(own for own in tree.terms_of(side) if not _is_constant(own))) for side in step.sides)
    parts = list(tree.walk(left, right))
    if any(part.kind in (Kind.CASES, Kind.OPAQUE, Kind.UNIT) or part.text in JUMPS for part in parts):
        return [], False
    heads = {part.children[0].text for part in parts if part.kind == Kind.CALL}
    kept = (right.free | symbols_behind(step.facts, right.free)) - heads - find_counters([left, right])
    present = kept | left.free | symbols_behind(step.facts, left.free)
    choices = [subject.named & present] if subject.named & present else [subject.arguments & present]
    # As a likelihood, the density of some data is a function of its parameters.
    parameters = {name for name in subject.given & present if core_letter(name).startswith("\\")}
    if not subject.named & present and not any(core_letter(name).startswith("\\") for name in subject.arguments):
        choices.insert(0, frozenset(parameters))
    known = [own for own in choices if own]
    # A letter such as `n` counts the data, unless the right side keeps it as a factor.
    guessed = symbols_behind(step.facts, kept) - (INDEX_LETTERS - _factor_names(right))
    constants = [TERM] if step.link.sign == "=" else [TERM, FACTOR] if subject.is_logarithm else [FACTOR]
    usable = (own for own in known or [guessed] if 0 < len(own) <= MOST_VARIABLES)
    return [Way(constant, tuple(sorted(own))) for own in usable for constant in constants], bool(known)


def _factor_names(node: Node) -> set[str]:
    if node.kind in (Kind.MULTIPLY, Kind.DIVIDE, Kind.NEGATE):
        return set[str]().union(*map(_factor_names, node.children))
    base = node.children[0] if node.kind == Kind.POWER and not node.children[1].free else node
    return {base.text} if base.kind == Kind.SYMBOL else set()


def _trials(step: Step, way: Way, sides: Sides, budget: Budget) -> list[Trial]:
    """One for each variable, as far as the first that does not agree. No other letter may depend on it."""
    trials = []
    options = Options(means=any(name.startswith(r"\bar") for side in sides for name in side.free))
    symbols = step.facts.symbols.merged(all_of("constant", sides[0].free | sides[1].free))
    for component in way.components(sides):
        trials.append(
            attempt(Reading(component.sides), replace(imposing(step.facts), symbols=symbols), budget, options)
        )
        if not trials[-1].agrees:
            break
    return trials


def _failure(step: Step, ways: Sequence[Way], trials: list[Trial], is_plain: bool, budget: Budget) -> Evidence | None:
    """A wrong sign or number; or else a dependence that was lost or changed, between formulas in the same letters."""
    trial, way = trials[-1], ways[0]
    assert trial.problem is not None
    repair = next((own for own in small_repairs(step, step.sides) if _mends(step, way, own, budget)), None)
    left, right = trial.problem.sides[:2]
    is_explicit = left.free == right.free and Kind.CALL not in left.kinds | right.kinds
    if not repair and not (is_plain and is_explicit and step.is_later and len(way.variables) == len(ways) == 1):
        return None
    result = Test(False, trial, list(way.components(step.sides))[len(trials) - 1])
    signs = {"rests-on-facts": trial.used, "no-repair": trial.used and not repair}
    found = written_out.failure(step, result, repair, way.components, trial.used, ()).with_signs(*observed(signs))
    # Dropping a constant is no approximation, though the sign and the words may look like one.
    cues = step.cues - {Cue.APPROXIMATION} if repair else step.cues
    exact = replace(step, link=replace(step.link, sign="="), cues=cues)
    return written_out.doubted(step, found, written_out.doubts_about_facts(exact, trial.used))


def _mends(step: Step, way: Way, repair: Repair, budget: Budget) -> bool:
    return budget.work > 0 and all(trial.agrees for trial in _trials(step, way, repair.sides, budget))
