"""Judging a claim that a theory can write out under several conventions."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from slipcheck.checks import written_out
from slipcheck.checks.written_out import Writing
from slipcheck.document.step import Step
from slipcheck.evidence import Evidence, Remark, observed, remark
from slipcheck.expr.errors import OUT_OF_WORK
from slipcheck.expr.facts import Fact
from slipcheck.prose.cues import Cue

MOST_READINGS = 4


class Convention(NamedTuple):
    write: Writing
    used: tuple[Fact, ...] = ()
    notes: tuple[Remark, ...] = ()


Excuse = tuple[Remark, Writing]


def judge(
    step: Step, supported: Sequence[Convention], excuses: Iterable[Excuse], is_determined: Callable[[], bool]
) -> Evidence | None:
    """A claim holds if it does under a supported convention. A failure is judged under the last of them.

    An excuse is a convention that is merely possible. A claim is determined if no unstated fact could change its sides,
    so that it is a slip even if no small edit mends it. None leaves the claim to the other checks.
    """
    budget, readings, result = step.budget(), step.readings(), written_out.Test()
    for convention in supported:
        for reading in [own for own in readings if own.supported][:MOST_READINGS]:
            found = written_out.test(step, reading.value, convention.write, budget)
            if found.holds:
                return written_out.agreement(step, reading.value, found, convention.used, convention.notes)
            result = found if reading is readings[0] else result
    if result.trial is None:
        return None
    write, used, notes = supported[-1]
    for reason, other in excuses:
        if written_out.test(step, step.sides, other, budget).holds:
            return written_out.unproven(step, reason)
    repair = written_out.find_slip(step, step.sides, write, budget)
    is_special = not step.is_later and not step.cues.isdisjoint((Cue.PASSING, Cue.CONDITIONAL, Cue.MENTIONED))
    if not (repair or (is_determined() and not is_special)):
        return None
    # No approximation changes a sign.
    exact = replace(step, cues=step.cues - {Cue.APPROXIMATION}) if repair and repair.edit.kind == "sign" else step
    for reading in [own for own in readings if not own.supported][:MOST_READINGS]:
        if written_out.test(step, reading.value, write, budget).holds:
            return written_out.unproven(step, remark("another-reading"))
    if budget.work <= 0:
        return written_out.unproven(step, OUT_OF_WORK)
    seen = {"variant": Cue.VARIANT in step.cues, "loose-equality": "loose equality" in step.facts.topics}
    doubts = [] if step.must_hold else [*written_out.doubts_about_facts(exact, used), *observed(seen)]
    return written_out.doubted(step, written_out.failure(step, result, repair, write, used, notes), doubts)
