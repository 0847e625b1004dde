"""The open files, grouped by the document that they belong to, with what is known about each passage."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from slipcheck.document.passages import Passage
from slipcheck.engine.plan import Plan, Task, edit_plan, plan_check
from slipcheck.findings import OWN, Finding, Findings, Span
from slipcheck.results import Verdict
from slipcheck.settings import FILE_NAME, Options
from slipcheck.sources.formats import LATEX, format_of
from slipcheck.sources.items import Item, Located
from slipcheck.sources.project import Files
from slipcheck.sources.source import Source, difference

Key = tuple[Passage, Options]
Stamps = dict[Path, tuple[int, int] | None]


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
    edited: Span | None = None  # where the first of those differs, until that place has had a glance
    shown: Findings = field(init=False)  # only its slips and problems, which is all that a keystroke need look at
    counts: Counter[Verdict] = field(init=False)

    def __post_init__(self) -> None:
        self.keep(self.findings)

    def keep(self, findings: Findings) -> None:
        claims = [claim for claim in findings.claims if not claim.repeats]
        slips = tuple(claim for claim in claims if claim.outcomes[0].verdict == Verdict.REFUTED)
        self.findings, self.shown = findings, findings._replace(claims=slips)
        self.counts = Counter(claim.outcomes[0].verdict for claim in claims)


class Unit(NamedTuple):
    task: Task
    result: Result

    def formulas(self, path: Path) -> Iterator[tuple[int, Located]]:
        """The formulas and directives of one file that this passage reports on."""
        places = self.task.placed.own_places() if path in self.task.placed.block.files else ()
        return ((index, own) for index, own in places if own.item.kind != "boundary" and own.source.path == path)

    def distance(self, path: Path, offset: int) -> int:
        """How far an offset is from the passage; 0 inside it."""
        if path not in self.task.placed.block.starts:
            return 2**41
        first, last = self.task.placed.ends
        start = first.start - len(first.item.prose) if first.source.path == path else 0
        end = last.start + len(last.item.text) if last.source.path == path else 2**40
        return max(start - offset, offset - end, 0)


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
    stamps: Stamps  # of those on disk, and of the settings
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
                place = unit.task.placed.place(finding.item)
                # A file that is included twice must not double its claims.
                if place is None or place.source.path != path or place.start in seen:
                    continue
                own.add(place.start)
                if end is None or (place.start <= end and start <= place.start + len(place.item.text)):
                    yield Spot(unit, finding, place)
            seen |= own

    def count_verdicts(self, path: Path) -> Counter[Verdict]:
        """Claims are placed one by one only in a passage that has other files too."""
        counts, alone, mixed = Counter[Verdict](), {path}, list[Unit]()
        is_repeated = any(path in volume.repeated for volume in self.plan.volumes)
        for unit in self.units:
            if (files := unit.task.placed.block.files) == alone and not is_repeated:
                counts.update(() if unit.result.inherited else unit.result.counts)
            elif path in files:
                mixed.append(unit)
        counts.update(spot.verdict for spot in replace(self, units=mixed).spots(path) if not spot.finding.repeats)
        return counts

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
        settings = {folder / FILE_NAME for path in members for folder in path.parents}
        stamps = {path: _stamp(path) for path in files.sources.keys() - buffers.keys() | settings}
        projects.append(Project(tuple(members), plan, {**dict.fromkeys(members), **files.sources}, stamps))
        pending = [path for path in pending if path not in members]
    return projects


def edit_project(project: Project, path: Path, text: str) -> Project | None:
    """The project after an edit of one file. None if it must be planned afresh, as when a file on disk has changed."""
    before = project.sources.get(path)
    if before is None or format_of(path) is not LATEX or any(_stamp(own) != was for own, was in project.stamps.items()):
        return None
    edited = edit_plan(project.plan, before, text.removeprefix("\ufeff"))
    return edited and Project(project.members, edited[0], {**project.sources, path: edited[1]}, project.stamps)


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


def attach_results(fresh: list[Project], earlier: list[Project]) -> None:
    """Give each passage the result that it had, or else a new one that starts from its earlier version's."""
    # The index takes over the passages that an edit leaves alone, so most need not be compared.
    same = {id(unit.task.placed.passage): unit for project in earlier for unit in project.units}
    matches = [(own, task, same.pop(id(task.placed.passage), None)) for own in fresh for task in own.plan.tasks]
    known = {_key(unit.task): unit for unit in same.values()}
    matches = [(project, task, unit or known.get(_key(task))) for project, task, unit in matches]
    kept = {unit.result for _, _, unit in matches if unit}
    replaced = [unit for unit in known.values() if unit.result not in kept]
    # Each is found by its formulas, since an edit may change thousands of passages.
    holders = {item: unit for unit in replaced for item in _formulas(unit.task)}
    for project, task, unit in matches:
        project.units.append(Unit(task, unit.result if unit else _successor(task, holders, replaced)))


def bare(item: Item) -> Item:
    """A formula without the words before it."""
    return item._replace(prose="")


def _key(task: Task) -> Key:
    return task.placed.passage, task.options


def _formulas(task: Task) -> list[Item]:
    return [item for item in task.placed.block.items if item.is_formula]


def _successor(task: Task, holders: dict[Item, Unit], replaced: list[Unit]) -> Result:
    """Squiggles on untouched formulas stay while the passage is checked again. Ticks do not."""
    if not replaced:
        return Result()
    own = _formulas(task)
    shared = Counter(holders[item].result for item in own if item in holders)
    before = max(replaced, key=lambda unit: shared[unit.result])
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
            claims.append(finding._replace(item=items.index(earlier[finding.item]), outcomes=(deciding,), uses=()))
    texts, first = {item.text for item in earlier}, task.placed.passage.lead_in
    retyped = [at for at, item in enumerate(items) if at >= first and item.is_formula and item.text not in texts]
    return Result(
        Findings(tuple(claims)),
        inherited=True,
        lane=before.result.lane,
        stalled=before.result.stalled,
        retyped=sum(len(items[at].text) for at in retyped),
        edited=_edited(items, retyped[0], earlier) if retyped else None,
    )


def _edited(items: tuple[Item, ...], index: int, earlier: tuple[Item, ...]) -> Span:
    texts = {item.text for item in items}
    before = next((item.text for item in earlier if item.is_formula and item.text not in texts), "")
    change = difference(before, items[index].text)
    return Span(change.start, change.new_end, index)
