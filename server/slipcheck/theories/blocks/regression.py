"""In a regression the design matrix is tall. If it were square, `X(X'X)^{-1}X'` would pass for the identity."""

from dataclasses import replace

from slipcheck.checks.trials import attempt, imposing
from slipcheck.checks.values import equality
from slipcheck.checks.written_out import unproven
from slipcheck.document.step import Sides, Step
from slipcheck.evidence import Evidence, remark
from slipcheck.expr import tree
from slipcheck.expr.symbols import Trait
from slipcheck.expr.tree import Kind
from slipcheck.expr.vocabulary import core_letter
from slipcheck.lower.domains import symbols_of
from slipcheck.read.readings import Reading

# The first in the alphabet gets the larger size, which is also that of the identity.
CASES, REGRESSORS = "N~", "k~"
SHAPES = {
    **dict.fromkeys("XZ", ("matrix", (CASES, REGRESSORS))),
    **dict.fromkeys((*"yYue", r"\epsilon", r"\varepsilon"), ("vector", (CASES,))),
    **dict.fromkeys((*"bw", r"\beta", r"\theta"), ("vector", (REGRESSORS,))),
}


def examine_regression(step: Step, trees: Sides) -> Evidence | None:
    """None if the text gives shapes itself, or the usual ones don't fit the claim."""
    names, symbols = symbols_of(trees), step.facts.symbols
    transposed = (own.children[0].text for own in tree.walk(*trees) if own.text == "transpose")
    if "X" not in map(core_letter, transposed) or any(symbols[name].shape for name in names):
        return None
    traits = [Trait(name, *SHAPES[core_letter(name)]) for name in names if core_letter(name) in SHAPES]
    facts = replace(step.facts, symbols=symbols.declare(traits))
    if attempt(Reading(step.sides), imposing(facts), step.budget()).comparison:
        return equality.check(replace(step, facts=facts))
    # Only a square matrix has an inverse, and the core would make it one.
    inverted = (own.children[0] for own in tree.find(Kind.POWER, *trees) if own.children[1] == tree.number(-1))
    is_inverted = any(
        own.kinds <= {Kind.SYMBOL, Kind.FUNCTION} and "X" in map(core_letter, own.free) for own in inverted
    )
    return unproven(step, remark("tall-design")) if is_inverted and "fitting" in facts.topics else None
