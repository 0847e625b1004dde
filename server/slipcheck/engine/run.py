"""Running a plan in the workers, and turning their findings into a report."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from hashlib import sha256
from pathlib import Path

from slipcheck.engine import cache
from slipcheck.engine.plan import Plan, Task
from slipcheck.engine.workers import JobError, Pool, Worker, time_limit
from slipcheck.findings import OWN, Finding, Findings, Label, Span
from slipcheck.results import (
    Check,
    Claim,
    FileReport,
    Fix,
    Location,
    Position,
    Problem,
    Range,
    Related,
    Report,
    Verdict,
)
from slipcheck.settings import line_of
from slipcheck.sources.items import Item, Located
from slipcheck.sources.project import OUTSIDE
from slipcheck.sources.reading import read_text

CHECK_PASSAGE = "slipcheck.engine.passage:check_passage"
LEADING_CHARACTERS = 200
Progress = Callable[[int, int], None]


def run_plan(
    plan: Plan, jobs: int | None = None, folder: Path | None = None, progress: Progress | None = None
) -> Report:
    """`folder` is the cache, if one is to be used."""
    return build_report(plan, run_tasks(plan, jobs, folder, progress))


def run_tasks(
    plan: Plan, jobs: int | None = None, folder: Path | None = None, progress: Progress | None = None
) -> list[tuple[Task, Findings]]:
    keys = [cache.address(task.placed.passage, task.options) if folder else "" for task in plan.tasks]
    results = [cache.load(folder, key) if folder else None for key in keys]
    # The longest go first, so that no core is left idle at the end.
    missing = sorted((at for at, found in enumerate(results) if found is None), key=lambda at: -_weight(plan.tasks[at]))
    with ThreadPoolExecutor(len((pool := Pool(jobs)).workers)) as threads, pool:
        futures = {threads.submit(_borrow_and_check, pool, plan.tasks[at]): at for at in missing}
        for done, future in enumerate(as_completed(futures), 1):
            results[futures[future]] = findings = future.result()
            if folder and findings.cacheable:
                cache.store(folder, keys[futures[future]], findings)
            if progress:
                progress(done, len(missing))
    if folder and missing:
        cache.prune(folder)
    return [(task, found) for task, found in zip(plan.tasks, results, strict=True) if found]


def _weight(task: Task) -> int:
    return sum(len(item.text) for item in task.placed.passage.items)


def _borrow_and_check(pool: Pool, task: Task) -> Findings:
    with pool.borrow() as worker:
        return check_task(worker, task)


def check_task(worker: Worker, task: Task) -> Findings:
    passage = task.placed.passage
    try:
        findings, complete = worker.run(CHECK_PASSAGE, (passage, task.options), time_limit(task.options.deep))
    except JobError as error:
        return unchecked(task, error)
    assert isinstance(findings, Findings)
    return findings if complete else findings._replace(cacheable=False)


def unchecked(task: Task, cause: Exception) -> Findings:
    message = f"the formulas from here to the next section were not checked: {cause}"
    return Findings(problems=(Label(Span(0, 0, task.placed.passage.lead_in), message),), cacheable=False)


def build_report(plan: Plan, results: Iterable[tuple[Task, Findings]]) -> Report:
    claims: dict[Path, dict[tuple[int, int, int], Claim]] = {path: {} for path in plan.sources}
    problems = {path: list(own) for path, own in plan.problems.items()}
    for task, findings in results:
        counts: dict[tuple[int, int], int] = {}
        for finding in findings.claims:
            place = task.placed.place(finding.item)
            if place and place.source.path in task.wanted:
                # One macro call can make several claims; a file that is included twice must not double its own.
                count = counts[finding.item, finding.sign] = counts.get((finding.item, finding.sign), 0) + 1
                claim = place_claim(task, finding)
                claims[place.source.path].setdefault((claim.line, claim.column, count), claim)
        for path, problem in place_problems(task, findings):
            claims.setdefault(path, {})
            if problem not in problems.setdefault(path, []):
                problems[path].append(problem)
    return Report(
        tuple(
            FileReport(
                path,
                tuple(own[key] for key in sorted(own)),
                tuple(sorted(problems.get(path, ()), key=lambda p: p.line)),
            )
            for path, own in claims.items()
        )
    )


def place_problems(task: Task, findings: Findings) -> Iterator[tuple[Path, Problem]]:
    for span, message in findings.problems:
        place = task.placed.place(span.item)
        if place is None and task.settings.path:
            line = line_of(read_text(task.settings.path), task.placed.passage.items[span.item].text)
            yield task.settings.path, Problem(line, 1, message)
        elif place and place.source.path in task.wanted:
            yield place.source.path, Problem(*place.source.position(place.start + span.start), message)


def place_claim(task: Task, finding: Finding) -> Claim:
    placed, deciding = task.placed, finding.outcomes[0]
    own = placed.place(finding.item)
    assert own is not None
    related = [
        Related(place.source.path, place_span(place, span), text)
        for span, text in deciding.labels
        if (place := own if span.item == OWN else placed.place(span.item))
    ]
    refuted = deciding.verdict == Verdict.REFUTED
    return Claim(
        *own.source.position(own.start + finding.sign),
        verdict=deciding.verdict,
        range=place_span(own, finding.span),
        message=deciding.message,
        checks=tuple(Check(outcome.check, outcome.verdict) for outcome in finding.outcomes),
        rule=deciding.rule or None,
        method=deciding.method or None,
        fix=deciding.fix and Fix(place_span(own, deciding.fix.span), own.source.spelled(deciding.fix.text)),
        severity=deciding.severity if refuted else None,
        repeats=finding.repeats,
        reading=deciding.reading,
        notes=deciding.notes,
        related=tuple(related),
        directive=deciding.directive or None,
        confidence=deciding.confidence,
        reasons=deciding.reasons,
        cell=own.source.cell(own.start + finding.sign),
        uses=locations(task, finding.uses),
        rests_on=locations(task, finding.rests_on),
        typed=_typed(task.placed.passage.items, finding),
        after="" if OUTSIDE in own.item.macros else own.item.prose[-LEADING_CHARACTERS:],
    )


def _typed(items: tuple[Item, ...], finding: Finding) -> str:
    """A directive comes with the formula that it speaks of."""
    item, (start, end, _) = items[finding.item], finding.extent or finding.span
    subject = next((own for own in items[finding.item :] if own.is_formula), item)
    text = item.text[start:end] + f": {subject.text}" * (subject is not item)
    # A file from outside the project must not be quoted.
    is_outside = OUTSIDE in (*item.macros, *subject.macros)
    return sha256("".join(text.split()).encode(errors="replace")).hexdigest() if is_outside else text


def locations(task: Task, spans: Iterable[Span]) -> tuple[Location, ...]:
    places = ((task.placed.place(span.item), span) for span in spans)
    return tuple(Location(place.source.path, place_span(place, span)) for place, span in places if place)


def place_span(place: Located, span: Span) -> Range:
    position = place.source.position
    return Range(Position(*position(place.start + span.start)), Position(*position(place.start + span.end)))
