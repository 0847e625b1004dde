"""Which questions the CAS is asked, and in what order: spans to reach the first fault, then sums to clear the rest."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from slipcheck.engine.workers import Worker, time_limit
from slipcheck.findings import Finding
from slipcheck.pooling.noise import Pool
from slipcheck.pooling.splitting import Splitting
from slipcheck.results import Verdict
from slipcheck.services.localization.outline import Outline
from slipcheck.services.localization.result import Method

JOBS = "slipcheck.services.localization.jobs"
SHORTEST_RUN = 4
# Only slips that cancel hide in a span that passed, so its steps are that much less likely to be faulty.
PASSED_WEIGHT = 0.05


class Asked(NamedTuple):
    method: Method
    pool: Pool
    answer: bool | None


class Bridge(NamedTuple):
    """The verdict on a span across lines that cannot be judged."""

    first: int
    last: int
    finding: Finding


@dataclass
class Inquiry:
    outline: Outline
    worker: Worker
    budget: float
    progress: Callable[[], None]
    queries: list[Asked] = field(default_factory=list)
    alone: dict[int, str] = field(default_factory=dict)  # the steps judged alone, each with why it was stopped, if so
    cleared: set[int] = field(default_factory=set)  # by a sum
    findings: dict[int, Finding] = field(default_factory=dict)
    bridges: list[Bridge] = field(default_factory=list)

    @property
    def queries_left(self) -> float:
        return self.budget - len(self.queries)

    def run(self, job: str, *arguments: object) -> Any:
        return self.worker.run(f"{JOBS}:{job}", (self.outline.sealed, *arguments), time_limit(deep=True))[0]

    def note(self, method: Method, pool: Pool, answer: bool | None) -> None:
        self.queries.append(Asked(method, pool, answer))
        self.progress()

    def verdict(self, number: int) -> Verdict:
        return self.findings[number].outcomes[0].verdict if number in self.findings else Verdict.INCONCLUSIVE

    def is_undecided(self, number: int) -> bool:
        return number not in self.cleared and self.verdict(number) not in (Verdict.VERIFIED, Verdict.REFUTED)


def search(inquiry: Inquiry) -> None:
    steps = inquiry.outline.steps
    splitting = Splitting({number: 1.0 for number, step in enumerate(steps) if step.poolable}, confirm=True)
    _follow_spans(inquiry, splitting)
    while inquiry.queries_left > 0 and (pool := splitting.next_pool(inquiry.queries_left)):
        (_ask_alone if len(pool) == 1 else _ask_sum)(inquiry, splitting, pool)
    for number, step in enumerate(steps):
        is_new = number not in inquiry.cleared and number not in inquiry.alone
        if is_new and not step.refusal and inquiry.queries_left > 0:
            _ask_alone(inquiry, splitting, (number,))
    if inquiry.alone:
        inquiry.findings = inquiry.run("settle", inquiry.alone, frozenset(inquiry.cleared))
    _bridge_gaps(inquiry)


def _runs(inquiry: Inquiry, belongs: Callable[[int], bool]) -> list[Pool]:
    """The stretches of steps that lead one into the next."""
    runs: list[Pool] = []
    for number, step in enumerate(inquiry.outline.steps):
        if belongs(number):
            same_kind = step.is_consequence == inquiry.outline.steps[number - 1].is_consequence
            goes_on = bool(runs) and runs[-1][-1] == number - 1 and step.joins and same_kind
            runs.append((*runs.pop(), number) if goes_on else (number,))
    return runs


def _follow_spans(inquiry: Inquiry, splitting: Splitting) -> None:
    """Bisect the longest stretch. A span that passes clears nothing, since slips may cancel inside it."""
    remaining = max(_runs(inquiry, splitting.open.__contains__), key=len, default=())
    if len(remaining) < SHORTEST_RUN:
        return
    while len(remaining) > (3 if splitting.suspects else 1) and inquiry.queries_left > 0:
        is_known = bool(splitting.suspects) or not inquiry.queries
        pool = remaining[: len(remaining) // 2] if is_known else remaining
        answer = inquiry.run("ask_span", pool[0], pool[-1])
        inquiry.note(Method.SPAN, pool, answer)
        if answer is None:
            return
        remaining = pool if answer else remaining[len(pool) :]
        if not answer:
            splitting.open.update(dict.fromkeys(pool, PASSED_WEIGHT))
        if answer or splitting.suspects:
            splitting.suspects = remaining


def _ask_sum(inquiry: Inquiry, splitting: Splitting, pool: Pool) -> None:
    differs, left_out = inquiry.run("ask_sum", pool)
    summed = tuple(number for number in pool if number not in left_out)
    inquiry.note(Method.SUM, summed or pool, differs if summed else None)
    splitting.set_aside(left_out, splitting.undecided)
    if differs:
        splitting.suspects = summed
    else:
        inquiry.cleared.update(summed)
        splitting.record(summed, False)


def _ask_alone(inquiry: Inquiry, splitting: Splitting, pool: Pool) -> None:
    verdict, inquiry.alone[pool[0]] = inquiry.run("ask_step", pool[0])
    answer = {Verdict.REFUTED: True, Verdict.VERIFIED: False}.get(verdict)
    inquiry.note(Method.STEP, pool, answer)
    # A step that is not verified explains a sum that failed, and so counts towards how dense the faults are.
    splitting.record(pool, answer is not False)
    if answer:
        _suspect_partner(inquiry, splitting, pool[0])


def _suspect_partner(inquiry: Inquiry, splitting: Splitting, fault: int) -> None:
    """A fault in a span that passed was cancelled by another, most often in the very next step."""
    for method, pool, answer in inquiry.queries:
        found = [number for number in pool if number in splitting.faulty]
        if method == Method.SPAN and answer is False and found == [fault]:
            splitting.suspects = tuple(number for number in pool if number in splitting.open)
            if fault + 1 in splitting.suspects:
                splitting.open[fault + 1] = math.fsum(splitting.open[number] for number in splitting.suspects)


def _bridge_gaps(inquiry: Inquiry) -> None:
    steps = inquiry.outline.steps
    for run in _runs(inquiry, lambda n: inquiry.is_undecided(n) and (n in inquiry.alone or bool(steps[n].refusal))):
        first = next((number for number in run if steps[number].readable[0]), len(steps))
        last = next((number for number in reversed(run) if steps[number].readable[1]), 0)
        if first < last and inquiry.queries_left > 0:
            finding = inquiry.run("bridge", first, last, inquiry.alone, frozenset(inquiry.cleared))
            verdict = finding.outcomes[0].verdict if finding else Verdict.INCONCLUSIVE
            answer = {Verdict.REFUTED: True, Verdict.VERIFIED: False}.get(verdict)
            inquiry.note(Method.SPAN, tuple(range(first, last + 1)), answer)
            inquiry.bridges += [Bridge(first, last, finding)] if answer is not None else []
