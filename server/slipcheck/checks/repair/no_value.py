"""A right side that has no value, though one changed sign or digit gives it that of the left side.

No counterexample can be shown, so the search runs on the source text and the mended step is the evidence.
"""

import re
from collections.abc import Iterator

from slipcheck.checks.doubts.text import doubts_in_text
from slipcheck.checks.repair.search import describe_replacement, edited_sides
from slipcheck.checks.trials import attempt, imposing
from slipcheck.document.step import Step, try_reading
from slipcheck.evidence import Evidence, failing, remark
from slipcheck.expr import tree
from slipcheck.expr.errors import Cause, Obstacle
from slipcheck.expr.facts import is_atom
from slipcheck.findings import Label, Span
from slipcheck.prose.cues import Cue
from slipcheck.read.readings import Reading

# The obstacles that a slip can cause, and the remark for each.
SYMPTOMS = {
    Cause.INFINITE: "infinite",
    Cause.DIVERGENT_INTEGRAL: "divergent-integral",
    Cause.NO_PATTERN: "no-pattern",
    Cause.UNEQUAL_ORDERS: "unequal-orders",
    Cause.INACCURATE: "inaccurate",
}
SITE = re.compile(r"(?<![_\d.])(?<!_\{)\d(?![\d.])|[+-]")
MOST_EDITS, EDIT_SHARE = 24, 12


def mend(step: Step, obstacle: Obstacle) -> Evidence | None:
    symptom = SYMPTOMS.get(obstacle.cause)
    left = try_reading((step.link.left,), step.lexicon)
    if not symptom or not left or step.link.sign != "=" or doubts_in_text(step) or Cue.APPROXIMATION in step.cues:
        return None
    if is_atom(left[0]) and not any(fact.name in left[0].free for fact in step.facts.definitions):
        return None
    # A lone integral may converge for values of its parameters that the text takes for granted.
    diverges = obstacle.cause in (Cause.DIVERGENT_INTEGRAL, Cause.INACCURATE)
    if diverges and left[0].free and left[0].kinds.isdisjoint(tree.BINDERS):
        return None
    budget, facts = step.budget(), imposing(step.facts)
    share = budget.work // EDIT_SHARE
    with budget.capped(share) as own:
        if not attempt(Reading((left[0], tree.ZERO)), facts, own).comparison:
            return None
    for edit in sorted(_edits(step), key=lambda edit: _is_copied(step, edit))[:MOST_EDITS]:
        if (sides := edited_sides(step, edit)) and budget.work > 0:
            with budget.capped(share) as own:
                trial = attempt(Reading(sides), facts, own)
            if trial.agrees:
                repair = describe_replacement(step, *edit.span[:2], edit.text)
                found, signs = (
                    remark("because", remark(symptom), repair),
                    (remark("telling-repair"), remark("no-value")),
                )
                return failing(found, signs=signs, is_demanded=step.must_hold, fix=edit, used=trial.used)
    return None


def _edits(step: Step) -> Iterator[Label]:
    for site in SITE.finditer(step.formula.text, step.link.right.start, step.link.right.end):
        if site[0].isdigit():
            others = [str(digit) for digit in (int(site[0]) - 1, int(site[0]) + 1) if 0 < digit < 10]
        else:
            others = ["+" if site[0] == "-" else "-"]
        yield from (Label(Span(*site.span()), other) for other in others)
    # A decaying exponential that has lost its sign.
    for site in re.finditer(r"e\}?\^\{(?! ?-)", step.formula.text[: step.link.right.end]):
        if site.start() >= step.link.right.start:
            yield Label(Span(*site.span()), site[0] + "-")


def _is_copied(step: Step, edit: Label) -> bool:
    """Text that also stands on the left side is less likely to hold the slip."""
    text, left = step.formula.text, step.link.left
    return text[edit.span.start - 1 : edit.span.end + 1] in text[left.start : left.end]
