"""In a regression the design matrix is tall. If it were square, `X(X'X)^{-1}X'` would pass for the identity."""

from dataclasses import replace

from slipcheck.checks.trials import Trial, attempt, imposing
from slipcheck.checks.values import equality
from slipcheck.document.step import Sides, Step
from slipcheck.evidence import Evidence, Remark, remark
from slipcheck.expr import tree
from slipcheck.expr.symbols import Trait
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter
from slipcheck.lower.domains import symbols_of
from slipcheck.read.readings import Reading

# The first in the alphabet gets the larger size, which is also that of the identity.
CASES, REGRESSORS = "N~", "k~"
# Other letters for the design matrix. `R` and `L` are the square factors of its Gram matrix.
DESIGNS = frozenset({*"AHJZ", r"\Phi"})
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
    fits = attempt(Reading(step.sides), imposing(facts), step.budget()).comparison
    return equality.check(replace(step, facts=facts)) if fits else None


def doubt_agreement(step: Step, trial: Trial) -> Remark | None:
    """Only a square matrix has an inverse, and the core makes a matrix of no stated shape one."""
    sides = trial.reading.value
    if trial.facts.topics.isdisjoint(("regression", "fitting")) or not (inverted := _inverted(*sides)):
        return None
    trees = (*sides, *(side for fact in trial.used for side in (fact.left, fact.right)))
    transposed = {own.children[0] for own in tree.find(Kind.FUNCTION, *trees) if own.text == "transpose"}
    grams = [own.children for own in _inverted(*trees) if own.kind == Kind.MULTIPLY]
    for matrix in (own for own in transposed if own.kind == Kind.SYMBOL and not trial.facts.symbols[own.text].shape):
        pair = (tree.function("transpose", matrix), matrix)
        is_design = core_letter(matrix.text) == "X" or (core_letter(matrix.text) in DESIGNS and pair in grams)
        if is_design and not inverted.isdisjoint(pair):
            return remark("tall-design")
    return None


def _inverted(*trees: Node) -> set[Node]:
    return {own.children[0] for own in tree.find(Kind.POWER, *trees) if own.children[1] == tree.number(-1)}
