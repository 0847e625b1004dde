"""Equations that must hold if a solution or an expectation is right, and what shows that one does not."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from slipcheck.checks import witness
from slipcheck.checks.trials import Trial, attempt
from slipcheck.document.step import Sides
from slipcheck.evidence import Evidence, Reason, Remark, Result, holding, remark, untested
from slipcheck.expr import tree
from slipcheck.expr.errors import Obstacle
from slipcheck.expr.facts import Fact, Facts
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.numeric.backends import BALLS
from slipcheck.numeric.compare import Observation, confirm, differences
from slipcheck.numeric.evaluate import Budget, last_place
from slipcheck.numeric.matrices import entries
from slipcheck.read.letters import TIME
from slipcheck.read.readings import FAR_FETCHED, Reading

LONGEST_QUOTE = 70
MOST_READINGS = 8
ROUNDED_DIGITS = 3


@dataclass(frozen=True)
class Demand:
    sides: Sides
    facts: Facts  # all of its equations are imposed
    source: Fact | None = None  # the stated equation or condition that it comes from


def try_demand(demand: Demand, budget: Budget) -> Trial:
    trial = attempt(Reading(demand.sides), demand.facts, budget)
    if trial.problem and trial.problem.differentiated_by:
        return replace(trial, comparison=None, obstacle=Obstacle("an antiderivative leaves a constant open"))
    return trial


def first_unmet(demands: Iterable[Demand], budget: Budget) -> tuple[Demand, Trial]:
    """The first demand that is not met, with its trial; or the first of all, if each is met."""
    tried = []
    for demand in demands:
        tried.append((demand, try_demand(demand, budget)))
        if not tried[-1][1].agrees:
            return tried[-1]
    return tried[0][0], together([trial for _, trial in tried])


def together(trials: Sequence[Trial]) -> Trial:
    """The first of some trials that all agree, standing for them all."""
    return replace(trials[0], others=tuple(problem for trial in trials[1:] for problem in trial.grounds))


def other_readings(found: Sequence[Reading[Sides]]) -> list[Reading[Sides]]:
    """Those after the likeliest that an author could have meant."""
    first, *rest = found
    changed = ({answer.meaning for answer in set(own.answers) - set(first.answers)} for own in rest)
    kept = [own for own, answers in zip(rest, changed, strict=True) if answers.isdisjoint(FAR_FETCHED)]
    return [own for own in kept if own.value != first.value][:MOST_READINGS]


def without(facts: Facts, names: Iterable[str]) -> Facts:
    """The facts in which these names are free to vary, and no equation is imposed."""
    hidden = frozenset(names)
    return replace(facts, definitions=tuple(own for own in facts.definitions if own.name not in hidden), equations=())


def doubt_about(trial: Trial, budget: Budget) -> Reason | None:
    """Why a trial that does not agree is no confirmed counterexample."""
    if trial.problem is None or trial.comparison is None:
        return trial.obstacle
    if trial.problem.guessed:
        return remark("guessed-dependence")
    if _may_be_rounding(trial.problem.sides, trial.comparison.witness):
        return remark("rounded-decimals")
    return None if confirm(trial.problem, trial.comparison.witness, budget) else remark("unconfirmed")


def _may_be_rounding(sides: Sides, seen: Observation) -> bool:
    decimals = [part for part in tree.find(Kind.NUMBER, *sides) if "." in part.text]
    places = [last_place(part) for part in decimals if len(part.text.replace(".", "").lstrip("0")) >= ROUNDED_DIGITS]
    if not places or seen.left is None:
        return False
    size = max(0, seen.point.greatest, *map(BALLS.magnitude, entries(seen.left)))
    return max(map(BALLS.magnitude, differences(seen.point, seen.left, seen.right))) < size + math.log2(
        10 * max(places)
    )


def unknown_functions(trial: Trial) -> frozenset[str]:
    sides = trial.problem.sides if trial.problem else ()
    return frozenset(call.children[0].text for call in tree.find(Kind.CALL, *sides))


def witness_of(trial: Trial, budget: Budget) -> Observation:
    assert trial.problem is not None and trial.comparison is not None
    return witness.small_witness(trial.problem, budget) or trial.comparison.witness


def both_values(trial: Trial, budget: Budget) -> Remark:
    seen = witness_of(trial, budget)
    return remark("against", *witness.first_difference(seen), witness.at(witness.point_of(seen, arrays=False)))


def residual(trial: Trial, budget: Budget) -> Remark:
    """The left side minus the right, at a point that can be checked by hand."""
    seen = witness_of(trial, budget)
    gaps = [witness.format_value(gap) for gap in differences(seen.point, seen.left, seen.right)]
    where = remark("sample-motion") if unknown_functions(trial) else witness.at(witness.point_of(seen, arrays=False))
    return remark("joined", gaps[0] if len(gaps) == 1 else f"({', '.join(gaps)})", where)


def quoted(thing: Fact | Node | None) -> str:
    sides = (thing.left, thing.right) if isinstance(thing, Fact) else (thing,) if thing else ()
    text = " = ".join(latex(tree.rewrite(side, _as_typed)) for side in sides)
    return f"`{text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 1] + '…'}`"


def _as_typed(node: Node) -> Node:
    """A derivative whose variable has no place in the source was typed with dots, primes or subscripts."""
    if node.kind != Kind.DERIVATIVE or node.children[0].kind != Kind.SYMBOL or node.children[1].end:
        return node
    name, variables = node.children[0].text, node.children[1:]
    if node.text != "total":
        return tree.symbol(f"{name}_{{{''.join(variable.text for variable in variables)}}}")
    return tree.symbol(rf"\{'d' * len(variables)}ot {name}" if variables[0] is TIME else name + "'" * len(variables))


def met(found: Remark, trial: Trial | None = None) -> Evidence:
    notes, grounds = (witness.assumptions(trial), trial.grounds) if trial else ((), ())
    return holding(found, check="expectation", notes=notes, grounds=grounds)


def unmet(found: Remark, trial: Trial | None = None, rule: str = "failed-expectation") -> Evidence:
    return met(found, trial)._replace(result=Result.FAILS, rule=rule, is_demanded=True)


def undecided(reason: Reason | None, directive: str = "", template: str = "") -> Evidence:
    """A `template` is a directive with a gap that only the author can fill."""
    assert reason is not None
    notes = (remark("template", template),) if template else ()
    return untested(reason, check="expectation", directive=directive, notes=notes)
