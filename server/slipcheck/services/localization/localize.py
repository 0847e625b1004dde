"""Finding the faulty steps of a derivation by pooled queries. This side imports no mathematics."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

from slipcheck.engine.plan import Plan, Task
from slipcheck.engine.run import locations, place_claim, place_span
from slipcheck.engine.workers import JobError, Worker, time_limit
from slipcheck.findings import Span
from slipcheck.programs import ProgramError
from slipcheck.results import Range, Verdict
from slipcheck.services.localization.outline import Outline, Selection
from slipcheck.services.localization.result import Entry, Localization, LocalizeError, Method, Query
from slipcheck.services.localization.search import JOBS, Asked, Inquiry, search
from slipcheck.services.localization.verifiers import LARGEST_PRIOR, Opinion, Question, consult, find_verifier
from slipcheck.settings import Program

OUT_OF_QUERIES = "the budget of queries ran out"
STILL_HIDDEN = ", with a fault narrowed down to here"


def localize(
    plan: Plan,
    worker: Worker,
    path: Path,
    first_line: int,
    last_line: int,
    *,
    budget: int | None = None,
    verifier: str | None = None,
    allow_run: bool = False,
    progress: Callable[[int], None] | None = None,
) -> Localization:
    """Search every derivation that the lines touch. `progress` is told how many queries have been answered.

    This blocks. `worker.cancel()` ends it with JobError.
    """
    path, answered = path.resolve(), count(1)

    def advance() -> None:
        if progress:
            progress(next(answered))
        if worker.cancelled:
            raise JobError("cancelled")

    result = Localization(path)
    for task in plan.tasks:
        if selection := _select(task, path, first_line, last_line):
            program = verifier_for(task, verifier, allow_run) if verifier else None
            outline: Outline = worker.run(f"{JOBS}:survey", (task.placed.passage, selection), time_limit(False))[0]
            inquiry = Inquiry(outline, worker, math.inf if budget is None else budget - result.queries, advance)
            search(inquiry)
            result = _extend(result, task, inquiry, _consult(inquiry, program) if program else {})
    if not result.steps:
        lines = f"line {first_line}" if first_line == last_line else f"lines {first_line} to {last_line}"
        raise LocalizeError(plan.why_unchecked(path) or f"there is no derivation at {lines}")
    return result


def _select(task: Task, path: Path, first_line: int, last_line: int) -> Selection | None:
    extents = {
        index: (place.source.position(place.start)[0], place.source.position(place.start + len(place.item.text) - 1)[0])
        for index, place in task.placed.own_places()
        if place.source.path == path and place.item.is_formula
    }
    reaching = [index for index, (_, end) in extents.items() if end >= first_line]
    begun = [index for index, (start, _) in extents.items() if start <= last_line]
    return Selection(min(reaching), max(begun), frozenset(extents)) if reaching and begun else None


def verifier_for(task: Task, name: str, allow_run: bool) -> Program:
    try:
        return find_verifier(task.settings, name, allow_run)
    except ProgramError as error:
        raise LocalizeError(str(error)) from None


def _consult(inquiry: Inquiry, program: Program) -> dict[int, Opinion]:
    """There is about one fault in all, and one more in each span that the CAS refuted."""
    steps = enumerate(inquiry.outline.steps)
    questions = {number: Question(own.text, own.context) for number, own in steps if inquiry.is_undecided(number)}
    priors = {number: min(1 / len(questions), LARGEST_PRIOR) for number in questions}
    for first, last, finding in inquiry.bridges:
        if finding.outcomes[0].rule:
            priors |= dict.fromkeys(range(first, last + 1), 1 / (last - first + 1))
    return consult(program, questions, priors, inquiry.queries_left, lambda: inquiry.worker.cancelled, inquiry.note)


def _range(task: Task, span: Span) -> Range:
    place = task.placed.place(span.item)
    assert place is not None
    return place_span(place, span)


def _extend(result: Localization, task: Task, inquiry: Inquiry, opinions: dict[int, Opinion]) -> Localization:
    first = result.steps + 1
    entries = [
        Entry(first + number, result.path, _range(task, step.sign).start.line, _range(task, step.span), "", (before,))
        for number, step in enumerate(inquiry.outline.steps)
        for before in locations(task, [step.before])
    ]
    pools = [
        Query(asked.method, tuple(first + number for number in asked.pool), asked.answer, _lines_in(inquiry, asked))
        for asked in inquiry.queries
    ]
    unsettled = list(_unsettled(task, inquiry, entries, opinions))
    return Localization(
        result.path,
        (*result.lines, *(entry.line for entry in entries)),
        (*result.pools, *pools),
        (*result.faulty, *sorted(_faulty(task, inquiry, entries), key=lambda entry: entry.step)),
        (*result.suspected, *(entry for entry, is_suspected in unsettled if is_suspected)),
        (*result.undecided, *(entry for entry, is_suspected in unsettled if not is_suspected)),
    )


def _lines_in(inquiry: Inquiry, asked: Asked) -> int:
    """A span evaluates only its two ends. In a sum, steps that lead one into the next share a line."""
    shared = sum(inquiry.outline.steps[number].joins and number - 1 in asked.pool for number in asked.pool)
    return {Method.SPAN: 2, Method.VERIFIER: 0}.get(asked.method, 2 * len(asked.pool) - shared)


def _lines_around(task: Task, inquiry: Inquiry, first: int, last: int) -> tuple[int, int]:
    steps = inquiry.outline.steps
    return _range(task, steps[first].before).end.line, _range(task, steps[last].sign).start.line


def _faulty(task: Task, inquiry: Inquiry, entries: list[Entry]) -> Iterator[Entry]:
    for number, finding in inquiry.findings.items():
        # One wrong line breaks the steps on both sides of it. The blame goes to that line alone.
        if inquiry.verdict(number) == Verdict.REFUTED and not finding.repeats:
            claim, following = place_claim(task, finding), inquiry.findings.get(number + 1)
            aside = "; only this line is wrong, as the lines before and after it agree"
            message = claim.message + (aside if following and following.repeats else "")
            yield replace(entries[number], range=claim.range, message=message, claim=claim)
    for first, last, finding in inquiry.bridges:
        if finding.outcomes[0].verdict == Verdict.REFUTED:
            claim, (start, end) = place_claim(task, finding), _lines_around(task, inquiry, first, last)
            message = f"the fault is between lines {start} and {end}" if start < end else "the fault is on this line"
            extent = Range(entries[first].range.start, entries[last].range.end)
            # The repair is left out: it would mend the last line, and the slip may be in one that was skipped.
            claim = replace(claim, range=extent, message=message, fix=None)
            yield replace(
                entries[last],
                range=extent,
                message=message,
                grounds=entries[first].grounds,
                claim=claim,
                between=(start, end),
                first_step=entries[first].step,
            )


def _unsettled(
    task: Task, inquiry: Inquiry, entries: list[Entry], opinions: dict[int, Opinion]
) -> Iterator[tuple[Entry, bool]]:
    """Each step that the CAS left open, and whether an outside verifier suspects it."""
    hiding = _narrowest_failure(inquiry)
    for number in filter(inquiry.is_undecided, range(len(entries))):
        message = inquiry.outline.steps[number].refusal or OUT_OF_QUERIES + STILL_HIDDEN * (number in hiding)
        if finding := inquiry.findings.get(number):
            is_given = inquiry.verdict(number) == Verdict.GIVEN
            message = "it is taken as given, not derived" if is_given else finding.outcomes[0].message
        bridge = next((bridge for bridge in inquiry.bridges if bridge.first <= number <= bridge.last), None)
        if bridge and bridge.finding.outcomes[0].verdict == Verdict.VERIFIED:
            start, end = _lines_around(task, inquiry, bridge.first, bridge.last)
            message += f"; lines {start} and {end} agree" if start < end else "; the sides around it agree"
        entry = replace(entries[number], message=message)
        if opinion := opinions.get(number):
            message = opinion.message if opinion.suspected else f"{message}; {opinion.message}"
            yield replace(entry, message=message, probability=opinion.probability), opinion.suspected
        elif not bridge or bridge.finding.outcomes[0].verdict == Verdict.VERIFIED:
            yield entry, False


def _narrowest_failure(inquiry: Inquiry) -> tuple[int, ...]:
    """The smallest pool that failed, and whose failure no step that was judged alone explains."""
    explained = {
        asked.pool[0] for asked in inquiry.queries if asked.method == Method.STEP and asked.answer is not False
    }
    failed = [asked.pool for asked in inquiry.queries if asked.answer and asked.method != Method.VERIFIER]
    return min((pool for pool in failed if explained.isdisjoint(pool)), key=len, default=())
