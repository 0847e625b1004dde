"""The assumption under which a failing equation would hold, to suggest as a directive."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from slipcheck.checks.doubts.equations import Case, visible
from slipcheck.checks.trials import attempt
from slipcheck.evidence import Reason, remark
from slipcheck.expr import tree
from slipcheck.expr.facts import Facts, relate
from slipcheck.expr.printer import latex
from slipcheck.expr.symbols import Trait
from slipcheck.expr.tree import Kind, Node
from slipcheck.lower.domains import contradicts
from slipcheck.numeric.compare import free_names

MOST_TRIED, SHARE, LARGEST = 8, 50, 7
WHOLE, PARTLY = remark("other-domain", "whole"), (remark("other-domain", "negative"), remark("some-values"))


def missing_assumption(case: Case, explanation: Reason | None) -> str:
    """It is tried on this step alone. The engine tries it on the others before anyone sees it."""
    step, trial = case.step, case.trial
    candidates = _whole(case) if explanation == WHOLE else _signs(case) if explanation in PARTLY else iter(())
    for words, facts in islice(candidates, MOST_TRIED):
        with step.budget().capped(step.budget().work // SHARE) as share:
            if not contradicts(facts.conditions) and attempt(trial.reading, facts, share, trial.options, True).agrees:
                return f"assume {words}"
    return ""


def _names(case: Case) -> list[str]:
    return sorted(visible(free_names(case.problem)) & (case.sides[0].free | case.sides[1].free))


def _whole(case: Case) -> Iterator[tuple[str, Facts]]:
    """One symbol at a time: with all of them whole, both sides of a wrong step may just be zero."""
    facts = case.trial.facts
    for name in _names(case):
        symbols = facts.symbols.declare(Trait(name, kind) for kind in ("integer", "real"))
        yield f"{name} integer", replace(facts, symbols=symbols)


def _signs(case: Case) -> Iterator[tuple[str, Facts]]:
    """What stands between bars, or squared under a root, comes first: its sign is what such a step forgets."""
    facts = case.trial.facts
    inner = (own for part in tree.walk(*case.sides) for own in _unsigned(part) if own.free and own.size <= LARGEST)
    for node in dict.fromkeys((*inner, *map(tree.symbol, _names(case)))):
        for sign in "><":
            conditions = (*facts.conditions, relate(sign, (node, tree.ZERO)))
            yield f"{latex(node)} {sign} 0", replace(facts, conditions=conditions)


def _unsigned(part: Node) -> tuple[Node, ...]:
    is_square = part.kind == Kind.POWER and part.children[1] == tree.TWO
    return part.children[:1] if is_square or (part.kind == Kind.FUNCTION and part.text == "abs") else ()
