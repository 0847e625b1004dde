"""Searching all that a result rests on, in any display, section or file. This side imports no mathematics."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from slipcheck.engine.plan import Plan, Task
from slipcheck.engine.run import check_task
from slipcheck.engine.workers import JobError, Worker, time_limit
from slipcheck.findings import Findings
from slipcheck.pooling.noise import Pool
from slipcheck.results import SUSPECT, Verdict
from slipcheck.services.localization.bisection import Bisection, Loss
from slipcheck.services.localization.claims import Claims, Placed, holds_line
from slipcheck.services.localization.graph import Graph, Key, slice_of, sources_of
from slipcheck.services.localization.localize import OUT_OF_QUERIES, localize, verifier_for
from slipcheck.services.localization.result import Entry, Localization, LocalizeError, Method, Query, Upstream
from slipcheck.services.localization.verifiers import LARGEST_PRIOR, Question, consult
from slipcheck.settings import Program

JUDGE_LINE = "slipcheck.services.localization.properties:judge_line"
DIMENSION_RULE = "dimension-mismatch"
# The chance of a slip in each character of a step that no test has reached, and in one that was taken as given.
RATES = {Verdict.INCONCLUSIVE: 3e-4, Verdict.GIVEN: 1e-4}
LONGEST_COUNTED, MOST_CONTEXT = 200, 6


@dataclass
class Search:
    claims: Claims
    graph: Graph
    worker: Worker
    budget: float
    progress: Callable[[int], None]
    entries: dict[Key, Entry] = field(default_factory=dict)
    queries: list[Query] = field(default_factory=list)
    faulty: dict[Key, Entry] = field(default_factory=dict)
    suspected: dict[Key, Entry] = field(default_factory=dict)

    @property
    def queries_left(self) -> float:
        return self.budget - len(self.queries)

    @property
    def open(self) -> list[Key]:
        settled = (Verdict.VERIFIED, Verdict.REFUTED)
        keys = (key for key in self.graph if self.claims.known[key].claim.verdict not in settled)
        return [key for key in keys if key not in self.faulty]

    def note(self, method: Method, steps: Pool, answer: bool | None) -> None:
        self.queries.append(Query(method, steps, answer, int(method == Method.PROPERTY)))
        self.progress(len(self.queries))


def localize_upstream(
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
    """As `localize`, but for all that the claims on these lines rest on."""

    def check(task: Task) -> Findings:
        findings = check_task(worker, task._replace(options=task.options._replace(allow_run=allow_run)))
        if worker.cancelled:
            raise JobError("cancelled")
        return findings

    path = path.resolve()
    task = next((own for own in plan.tasks if holds_line(own, path, first_line)), None)
    claims = Claims.around(task, check) if task else Claims([], check)
    results = _results(claims, path, first_line, last_line)
    if task is None or not results:
        raise LocalizeError(plan.why_unchecked(path) or f"there is no equation at line {first_line}")
    program = verifier_for(task, verifier, allow_run) if verifier else None
    search = Search(
        claims, slice_of(results, claims.claim_at), worker, budget or math.inf, progress or (lambda _: None)
    )
    for step, key in enumerate(search.graph, 1):
        claim = claims.known[key].claim
        search.entries[key] = Entry(step, key.path, key.line, claim.range, claim.message, claim.rests_on)
        if claim.verdict == Verdict.REFUTED and not claim.repeats:
            search.faulty[key] = replace(search.entries[key], claim=claim)
    lost_at, remarks = _bisect(search, results[-1], allow_run)
    _search_chains(search)
    undecided, given = _ranked(search, program)
    cleared = (entry for key, entry in search.entries.items() if _is_cleared(search, key))
    upstream = Upstream(tuple(search.entries.values()), tuple(cleared), given, lost_at, remarks)
    faulty = tuple(sorted(search.faulty.values(), key=lambda entry: entry.step))
    lines = tuple(key.line for key in search.graph)
    return Localization(
        path, lines, tuple(search.queries), faulty, tuple(search.suspected.values()), undecided, upstream
    )


def _is_cleared(search: Search, key: Key) -> bool:
    return search.claims.known[key].claim.verdict == Verdict.VERIFIED and key not in search.suspected


def _results(claims: Claims, path: Path, first: int, last: int) -> list[Key]:
    """The claims on the lines; or else the row that they continue, or the last of the formula that they lead to."""
    claims.load(path, first)
    claims.load(path, last)
    own = {key: placed for key, placed in sorted(claims.known.items()) if key.path == path and placed.item.is_formula}
    if chosen := [key for key in own if first <= key.line <= last]:
        return chosen
    is_directive = any((key.path, key.line) == (path, first) for key in claims.known)
    for _, group in groupby(own, lambda key: (own[key].task.placed.number, own[key].finding.item)):
        keys = list(group)
        place = own[keys[0]].task.placed.place(own[keys[0]].finding.item)
        assert place is not None
        start, end = (place.source.position(place.start + at)[0] for at in (0, len(place.item.text)))
        if first <= end and (start <= last or is_directive):
            return ([key for key in keys if key.line < first] or keys)[-1:]
    return []


def _failed_directive(claims: Claims, result: Placed) -> Placed | None:
    items, item = result.task.placed.passage.items, result.finding.item
    before = (own for own in claims.known.values() if own.task is result.task and not own.item.is_formula)
    own = (
        own for own in before if next(at for at in range(own.finding.item, len(items)) if items[at].is_formula) == item
    )
    return next((found for found in own if found.claim.verdict == Verdict.REFUTED), None)


def _quantities(search: Search) -> dict[Key, str]:
    """A later link gives the quantity at the start of its chain."""
    found: dict[Key, str] = {}
    for key, sources in search.graph.items():
        placed = search.claims.known[key]
        before = [own for own in sources_of(placed.claim)[:1] if placed.finding.is_later and own in sources]
        found[key] = found[before[0]] if before else placed.first_letter
    return found


def _bisect(search: Search, result: Key, allow_run: bool) -> tuple[Entry | None, tuple[str, ...]]:
    known, reasons = search.claims.known, dict[Key, str]()
    last, directive = known[result], _failed_directive(search.claims, known[result])
    if not directive and not any(own.rule == DIMENSION_RULE for own in last.finding.outcomes):
        return None, ()
    wanted = f"`{directive.item.text.strip()}`" if directive else "the dimension check"

    def has_property(key: Key) -> bool | None:
        if search.queries_left <= 0:
            reasons[key] = OUT_OF_QUERIES
            return None
        one, other = ((own.task.placed.passage, own.finding.item, own.finding.sign) for own in (last, known[key]))
        arguments = (one, directive and directive.finding.item, other, last.task.options._replace(allow_run=allow_run))
        answer, reasons[key] = search.worker.run(JUDGE_LINE, arguments, time_limit(deep=True))[0]
        search.note(Method.PROPERTY, (search.entries[key].step,), None if answer is None else not answer)
        return None if answer is None else bool(answer)

    bisection = Bisection(search.graph, _quantities(search), has_property, {result: False})
    loss = bisection.search(result)
    untested = (key for key, answer in bisection.answers.items() if answer is None)
    remarks = [f"{wanted} cannot be tested on {_named(key, result)}: {reasons[key]}" for key in untested]
    if loss.between:
        after = f" after {_named(loss.kept, result)}, and" if loss.kept else ""
        return None, (f"{wanted} first fails{after} no later than {_named(loss.lost, result)}", *remarks)
    return _blame(search, loss, wanted, reasons.get(loss.lost, "")), tuple(remarks)


def _named(key: Key, result: Key) -> str:
    return f"line {key.line}" + f" of {key.path.name}" * (key.path != result.path)


def _blame(search: Search, loss: Loss, wanted: str, reason: str) -> Entry:
    """The lines after the first with a wrong dimension only carry it on."""
    start = f"{wanted} holds on {_named(loss.kept, loss.lost)} but fails" if loss.kept else f"{wanted} fails"
    entry = replace(search.entries[loss.lost], message=f"{start} from here on" + f": {reason}" * bool(reason))
    carried = {loss.lost}
    for key, sources in search.graph.items():
        carried.update([key] * (not carried.isdisjoint(sources)))
        if key != loss.lost and key in carried and search.claims.known[key].claim.rule == DIMENSION_RULE:
            search.faulty.pop(key, None)
    if loss.lost not in search.faulty:
        search.suspected[loss.lost] = entry
    return entry


def _search_chains(search: Search) -> None:
    """A chain with an open link gets the deeper search, which also bridges the lines that cannot be read."""
    known = search.claims.known
    links = [key for key in search.open if known[key].finding.is_later and known[key].claim.verdict != Verdict.GIVEN]
    for key in {(known[own].task.placed.number, known[own].finding.derivation): own for own in links}.values():
        if search.queries_left <= 0 or search.faulty:
            return
        budget = None if math.isinf(search.budget) else int(search.queries_left)
        try:
            found = localize(Plan(tasks=[known[key].task]), search.worker, key.path, key.line, key.line, budget=budget)
        except LocalizeError:
            continue
        on_line = {own.line: own for own in search.graph if own.path == key.path}
        for query in found.pools:
            keys = (on_line.get(found.lines[step - 1]) for step in query.steps)
            if steps := tuple(search.entries[own].step for own in keys if own):
                search.queries.append(replace(query, steps=steps))
        for entry in (own for own in found.faulty if own.line in on_line):
            step = search.entries[on_line[entry.line]].step
            search.faulty[on_line[entry.line]] = replace(entry, step=step, first_step=None)
        search.progress(len(search.queries))


def _prior(placed: Placed) -> float:
    return (placed.claim.confidence or 0) + RATES[placed.claim.verdict] * min(len(placed.text), LONGEST_COUNTED)


def _ranked(search: Search, program: Program | None) -> tuple[tuple[Entry, ...], tuple[Entry, ...]]:
    """The unchecked steps, each with its share of one fault; and the premises that nothing speaks against."""
    known, keys = search.claims.known, [key for key in search.open if key not in search.suspected]
    premises = [key for key in keys if not search.graph[key] and known[key].claim.verdict == Verdict.GIVEN]
    given = [key for key in premises if (known[key].claim.confidence or 0) < SUSPECT / 4]
    priors = {key: _prior(known[key]) for key in keys}
    # With a fault found already, the rest are no likelier than in any other paper.
    total = 1 if search.faulty or search.suspected else sum(priors.values())
    entries = {key: replace(search.entries[key], probability=round(min(priors[key] / total, 1), 3)) for key in keys}
    unchecked = sorted((key for key in keys if key not in given), key=lambda key: -priors[key])
    if program:
        questions = {entries[key].step: _question(search, key) for key in unchecked}
        chances = {entries[key].step: min(priors[key] / total, LARGEST_PRIOR) for key in unchecked}
        opinions = consult(
            program, questions, chances, search.queries_left, lambda: search.worker.cancelled, search.note
        )
        for key, opinion in ((key, opinions[entries[key].step]) for key in unchecked if entries[key].step in opinions):
            message = opinion.message if opinion.suspected else f"{entries[key].message}; {opinion.message}"
            entries[key] = replace(entries[key], message=message, probability=opinion.probability)
            search.suspected |= {key: entries[key]} if opinion.suspected else {}
    listed = (entries[key] for key in unchecked if key not in search.suspected)
    return tuple(sorted(listed, key=lambda own: -(own.probability or 0))), tuple(entries[key] for key in given)


def _question(search: Search, key: Key) -> Question:
    return Question(search.claims.known[key].text, tuple(_context(search, key)))


def _context(search: Search, key: Key) -> Iterator[str]:
    """Nothing that could show what a macro from outside the project expands to."""
    sources = [search.claims.known[own] for own in search.graph[key][:MOST_CONTEXT]]
    macros = {macro: None for own in (search.claims.known[key], *sources) for macro in own.item.macros}
    yield from (f"{macro.name} stands for {macro.body}" for macro in macros if not macro.outside)
    yield from (own.text for own in sources)
