"""Signs that the text does not present a claim as true, whatever its sides are."""

from slipcheck.document.step import Step
from slipcheck.evidence import Remark, remark
from slipcheck.prose.cues import Cue

QUIET_CUES = {Cue.MISTAKE: "mistake", Cue.EXERCISE: "exercise", Cue.RESTRICTED: "restricted"}
INTRODUCING = frozenset({Cue.PREMISE, Cue.PASSING, Cue.GUESS, Cue.VARIANT})


def doubts_in_text(step: Step) -> list[Remark]:
    return [remark("unread", step.unread)] * bool(step.unread) + doubts_in_words(step)


def doubts_in_words(step: Step) -> list[Remark]:
    """Those for a check that compares forms, which an unknown macro does not hinder."""
    names = ["other-algebra"] * ("other algebra" in step.facts.topics)
    names += ["hedged"] * (step.link.left.hedged or step.link.left.noted or step.link.right.hedged)
    names += [name for cue, name in QUIET_CUES.items() if cue in step.cues]
    return [] if step.must_hold else [remark(name) for name in names]
