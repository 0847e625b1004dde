"""A right side that has no value, though one changed sign or digit gives it that of the left side.

No counterexample can be shown, so the search runs on the source text and the mended step is the evidence.
"""

import re
from collections.abc import Iterator

from slipcheck.checks.doubts import equations as weighing
from slipcheck.checks.repair.search import edited_sides
from slipcheck.checks.trials import attempt, imposing
from slipcheck.document.step import Judgement, Step, try_reading
from slipcheck.expr import tree
from slipcheck.expr.facts import is_atom
from slipcheck.findings import Label, Outcome, Span
from slipcheck.prose.cues import Cue
from slipcheck.read.readings import Reading
from slipcheck.results import Verdict

# The failures that a slip can cause, and the words for each.
SYMPTOMS = {
    "the value is infinite": "the right side is infinite",
    "the integral does not converge": "the integral on the right does not converge numerically",
    "the terms around the dots show no": "the terms before the dots follow no pattern",
    "the orders above and below": "the orders above and below the derivative's bar differ",
    "the numeric estimate is not accurate": "the right side does not converge numerically",
}
SITE = re.compile(r"(?<![_\d.])(?<!_\{)\d(?![\d.])|[+-]")
MOST_EDITS, EDIT_SHARE = 24, 12


def mend(step: Step, error: str) -> Judgement | None:
    symptom = next((words for start, words in SYMPTOMS.items() if error.startswith(start)), "")
    left = try_reading((step.link.left,), step.lexicon)
    if not symptom or not left or step.link.sign != "=" or weighing.silence(step) or Cue.APPROXIMATION in step.cues:
        return None
    if is_atom(left[0]) and not any(fact.name in left[0].free for fact in step.facts.definitions):
        return None
    # A lone integral may converge for values of its parameters that the text takes for granted.
    if "converge" in symptom and left[0].free and left[0].kinds.isdisjoint(tree.BINDERS):
        return None
    budget, facts = step.budget(), imposing(step.facts)
    share = budget.work // EDIT_SHARE
    with budget.capped(share) as own:
        if not attempt(Reading((left[0], tree.ZERO), True, ()), facts, own).comparison:
            return None
    for edit in sorted(_edits(step), key=lambda edit: _is_copied(step, edit))[:MOST_EDITS]:
        if (sides := edited_sides(step, edit)) and budget.work > 0:
            with budget.capped(share) as own:
                trial = attempt(Reading(sides, True, ()), facts, own)
            if trial.agrees:
                message = f"{symptom}: it holds with `{edit.text}` in place of `{step.quote(*edit.span[:2])}`"
                outcome = Outcome("value", Verdict.REFUTED, message, "numeric", "false-step", fix=edit)
                return Judgement(outcome, trial.used)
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
