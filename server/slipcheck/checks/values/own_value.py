"""A formula for `x(t)` that has `x(0)` in it must give `x(0)` at 0."""

from slipcheck.checks import witness
from slipcheck.checks.doubts.text import doubts_in_text
from slipcheck.checks.repair.search import describe_repair, small_repairs
from slipcheck.checks.trials import LIKELY_SHARE, Trial, attempt
from slipcheck.document.step import Step
from slipcheck.evidence import Evidence, failing, observed, remark
from slipcheck.expr import tree
from slipcheck.expr.facts import Facts, head_name
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.numeric.compare import confirm
from slipcheck.read.readings import Reading

MOST_EDITS = 8


def contradicts_own_value(step: Step) -> Evidence | None:
    """Only a changed sign counts: a formula that gives another value may be a condition on it."""
    left, right = step.sides
    if left.kind != Kind.CALL or len(left.children) != 2 or not head_name(left) or step.is_later:
        return None
    name, variable = left.children
    values = {call for call in tree.find(Kind.CALL, right) if call.children[0] == name and not call.text}
    if len(values) != 1 or variable.text in (value := values.pop()).free or len(value.children) != 2:
        return None

    def trial_of(formula: Node) -> Trial:
        sides = (value, tree.substitute(formula, {variable.text: value.children[1]}))
        with step.budget().capped(step.budget().work // LIKELY_SHARE) as share:
            return attempt(Reading(sides), Facts(symbols=step.facts.symbols), share)

    trial = trial_of(right)
    if not (variable.text in right.free and trial.differs and trial.problem and trial.comparison):
        return None
    flips = [own for own in small_repairs(step, step.sides) if own.side and own.edit.kind == "sign" and own.edit.end]
    repair = next((own for own in flips[:MOST_EDITS] if trial_of(own.sides[1]).agrees), None)
    if repair is None or not confirm(trial.problem, trial.comparison.witness, step.budget()):
        return None
    return failing(
        remark("because", remark("own-value", latex(value)), describe_repair(step, repair)),
        signs=(*doubts_in_text(step), *observed({"telling-repair": True, "wrong-sign": True})),
        reading=witness.reading_text(step, step.sides),
    )
