"""The open files, grouped by the document that they belong to, with what is known about each passage."""

import asyncio
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from slipcheck.document.passages import Passage
from slipcheck.engine.plan import Plan, Task, plan_check
from slipcheck.findings import OWN, Finding, Findings
from slipcheck.results import Verdict
from slipcheck.settings import Options
from slipcheck.sources.items import Item, Located
from slipcheck.sources.project import Files
from slipcheck.sources.source import Source

Key = tuple[Passage, Options]


@dataclass(eq=False)
class Result:
    """What is known about one passage. It is kept for as long as the passage is unchanged, wherever it moves."""

    findings: Findings = field(default_factory=Findings)
    stage: str = "waiting"  # then `previewed`, if it has costly formulas, and `final`
    inherited: bool = False  # the findings are those of an earlier version
    running: bool = False
    lane: int | None = None  # the worker that remembers most of its steps
    stalled: bytes = b""  # the steps that hit a limit, here or in an earlier version
    retyped: int = 0  # the length of the formulas that differ from the earlier version's


class Unit(NamedTuple):
    task: Task
    result: Result

    def formulas(self, path: Path) -> Iterator[tuple[int, Located]]:
        """The formulas and directives of one file that this passage reports on."""
        placed = self.task.placed
        for index in range(placed.passage.lead_in, len(placed.places)):
            place = placed.places[index]
            if place and place.item.kind != "boundary" and place.source.path == path:
                yield index, place

    def distance(self, path: Path, offset: int) -> int:
        """How far an offset is from the passage; 0 inside it."""
        placed = self.task.placed
        first, last = placed.places[placed.passage.lead_in], placed.places[-1]
        assert first and last
        start = first.start - len(first.item.prose) if first.source.path == path else 0
        end = last.start + len(last.item.text) if last.source.path == path else 2**40
        touches = path in (first.source.path, last.source.path) or any(self.formulas(path))
        return max(start - offset, offset - end, 0) if touches else 2**41


class Spot(NamedTuple):
    """A claim, and where it stands now."""

    unit: Unit
    finding: Finding
    place: Located

    @property
    def verdict(self) -> Verdict:
        return self.finding.outcomes[0].verdict

    @property
    def sign(self) -> int:
        return self.place.start + self.finding.sign

    @property
    def line(self) -> int:
        return self.place.source.position(self.sign)[0]


@dataclass(eq=False)
class Project:
    members: tuple[Path, ...]  # the open files
    plan: Plan
    sources: Mapping[Path, Source | None]  # every file that was looked for, found or not
    units: list[Unit] = field(default_factory=list)
    changed: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def is_settled(self) -> bool:
        return all(unit.result.stage == "final" for unit in self.units)

    def spots(self, path: Path, start: int = 0, end: int | None = None) -> Iterator[Spot]:
        """The current claims of the formulas that touch a stretch of a file."""
        seen: set[int] = set()
        for unit in self.units:
            if unit.result.inherited or (end is not None and unit.distance(path, start) > end - start):
                continue
            own: set[int] = set()
            for finding in unit.result.findings.claims:
                place = unit.task.placed.places[finding.item]
                # A file that is included twice must not double its claims.
                if place is None or place.source.path != path or place.start in seen:
                    continue
                own.add(place.start)
                if end is None or (place.start <= end and start <= place.start + len(place.item.text)):
                    yield Spot(unit, finding, place)
            seen |= own

    def formula_at(self, path: Path, offset: int) -> tuple[Unit, int, Located] | None:
        found = (
            (unit, index, place)
            for unit in self.units
            if unit.distance(path, offset) == 0
            for index, place in unit.formulas(path)
            if place.item.is_formula and place.start <= offset < place.start + len(place.item.text)
        )
        return next(found, None)


def plan_projects(
    groups: list[tuple[Path, ...]], buffers: Mapping[Path, str], folders: list[Path], allow_run: bool
) -> list[Project]:
    """Plan the files in `groups`, which are a guess at which of them share a document."""
    pending, projects = [path for group in groups for path in group], []
    while pending:
        first = pending[0]
        files = Files(buffers, next((folder for folder in folders if first.is_relative_to(folder)), None))
        members = [path for path in next(group for group in groups if first in group) if path in pending]
        plan = plan_check(members, files, allow_run=allow_run)
        if others := [path for path in pending if path in plan.read and path not in members]:
            members += others
            plan = plan_check(members, files, allow_run=allow_run)
        projects.append(Project(tuple(members), plan, {**dict.fromkeys(members), **files.sources}))
        pending = [path for path in pending if path not in members]
    return projects


def attach_results(fresh: list[Project], earlier: list[Project]) -> None:
    """Give each passage the result that it had, or else a new one that starts from its earlier version's."""
    known = {_key(unit.task): unit for project in earlier for unit in project.units}
    matches = [(project, task, known.get(_key(task))) for project in fresh for task in project.plan.tasks]
    kept = {unit.result for _, _, unit in matches if unit}
    replaced = [(unit, _formulas(unit.task)) for unit in known.values() if unit.result not in kept]
    for project, task, unit in matches:
        project.units.append(Unit(task, unit.result if unit else _successor(task, replaced)))


def bare(item: Item) -> Item:
    """A formula without the words before it."""
    return item._replace(prose="")


def _key(task: Task) -> Key:
    return task.placed.passage, task.options


def _formulas(task: Task) -> dict[Item, int]:
    return {bare(item): index for index, item in enumerate(task.placed.passage.items) if item.is_formula}


def _successor(task: Task, replaced: list[tuple[Unit, dict[Item, int]]]) -> Result:
    """Squiggles on untouched formulas stay while the passage is checked again. Ticks do not."""
    if not replaced:
        return Result()
    own = _formulas(task)
    before, formulas = max(replaced, key=lambda pair: len(own.keys() & pair[1].keys()))
    items, earlier = task.placed.passage.items, before.task.placed.passage.items
    claims = []
    for finding in before.result.findings.claims:
        deciding = finding.outcomes[0]
        if deciding.verdict != Verdict.REFUTED:
            continue
        # The words before a formula tell it from a copy of it elsewhere.
        if (
            items.count(earlier[finding.item]) == 1
            and items.index(earlier[finding.item]) >= task.placed.passage.lead_in
        ):
            deciding = deciding._replace(labels=tuple(label for label in deciding.labels if label.span.item == OWN))
            claims.append(finding._replace(item=items.index(earlier[finding.item]), outcomes=(deciding,)))
    retyped = sum(len(item.text) for item in own.keys() - formulas.keys())
    lane, stalled = before.result.lane, before.result.stalled
    return Result(Findings(tuple(claims)), inherited=True, lane=lane, stalled=stalled, retyped=retyped)
