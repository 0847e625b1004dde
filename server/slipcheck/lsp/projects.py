"""The open files, grouped by the document that they belong to, with what is known about each passage."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from slipcheck.document.passages import Passage
from slipcheck.engine.plan import Plan, Task, Volume, edit_plan, plan_check
from slipcheck.engine.run import build_report
from slipcheck.findings import OWN, Finding, Findings, Span
from slipcheck.report.baseline import Baseline, BaselineError, Entry, apply_baseline, baseline_of, read_baseline
from slipcheck.results import SUSPECT, Problem, Report, Verdict
from slipcheck.services.questions.documents import roots_of
from slipcheck.settings import FILE_NAME, Options
from slipcheck.sources.formats import LATEX, format_of
from slipcheck.sources.items import Item, Located
from slipcheck.sources.project import Files
from slipcheck.sources.source import Source, difference

UNSAVED = "/slipcheck-unsaved"  # the folder of the buffers that are no files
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
    shown: Findings = field(init=False)  # only its slips, suspects and problems: all that a keystroke looks at
    counts: Counter[Verdict] = field(init=False)

    def __post_init__(self) -> None:
        self.keep(self.findings)

    def keep(self, findings: Findings) -> None:
        claims = [claim for claim in findings.claims if not claim.repeats]
        self.findings, self.shown = findings, findings._replace(claims=tuple(filter(is_doubted, claims)))
        self.counts = Counter(claim.outcomes[0].verdict for claim in claims)


def is_doubted(finding: Finding) -> bool:
    """Whether it is a slip or a suspect."""
    return finding.outcomes[0].verdict == Verdict.REFUTED or (finding.outcomes[0].confidence or 0) >= SUSPECT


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
    baselined: bool = False

    @property
    def verdict(self) -> Verdict:
        return Verdict.INCONCLUSIVE if self.baselined else self.finding.outcomes[0].verdict

    @property
    def span(self) -> tuple[int, int]:
        """What its diagnostic underlines."""
        return self.place.start + self.finding.span.start, self.place.start + self.finding.span.end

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
    baseline: Baseline = ()
    units: list[Unit] = field(default_factory=list)
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    _doubts: tuple[list[Findings], Report] | None = None  # with what they were placed from

    @property
    def is_settled(self) -> bool:
        return all(unit.result.stage == "final" for unit in self.units)

    @property
    def doubts(self) -> Report:
        """The slips, suspects and problems of each file, with the baseline applied."""
        shown = [unit.result.shown for unit in self.units]
        if self._doubts is None or self._doubts[0] != shown:
            found = (
                (unit.task, own) for unit, own in zip(self.units, shown, strict=True) if own.claims or own.problems
            )
            report = build_report(self.plan, found)
            self._doubts = shown, apply_baseline(report, self.baseline) if self.baseline else report
        return self._doubts[1]

    def volume_of(self, path: Path) -> Volume | None:
        """The document that reports on a file, or else one that reads it."""
        volumes = (own for own in self.plan.volumes if path in own.document.sources)
        return max(volumes, key=lambda own: path in own.wanted, default=None)

    def spots(self, path: Path, start: int = 0, end: int | None = None) -> Iterator[Spot]:
        """The current claims of the formulas that touch a stretch of a file."""
        units = (unit for unit in self.units if end is None or unit.distance(path, start) <= end - start)
        return (
            spot
            for spot in self._spots(units, path)
            if end is None or (spot.place.start <= end and start <= spot.place.start + len(spot.place.item.text))
        )

    def _spots(self, units: Iterable[Unit], path: Path) -> Iterator[Spot]:
        seen: set[int] = set()
        files = (file for file in (self.doubts.files if self.baseline else ()) if file.path == path)
        listed = {(claim.line, claim.column) for file in files for claim in file.claims if claim.baselined}
        for unit in (unit for unit in units if not unit.result.inherited):
            own, is_listed = set[int](), False
            for finding in unit.result.findings.claims:
                place = unit.task.placed.place(finding.item)
                # A file that is included twice must not double its claims.
                if place is None or place.source.path != path or place.start in seen:
                    continue
                own.add(place.start)
                # The second link that a wrong line breaks goes with the first.
                if listed and not finding.repeats:
                    is_listed = place.source.position(place.start + finding.sign) in listed
                yield Spot(unit, finding, place, is_listed)
            seen |= own

    def count_verdicts(self, path: Path) -> Counter[Verdict]:
        """Claims are placed one by one only in a passage that has other files too, or may be in the baseline."""
        counts, alone, mixed = Counter[Verdict](), {path}, list[Unit]()
        is_repeated = any(path in volume.repeated for volume in self.plan.volumes)
        for unit in self.units:
            files = unit.task.placed.block.files
            if files == alone and not is_repeated and not (self.baseline and unit.result.shown.claims):
                counts.update(() if unit.result.inherited else unit.result.counts)
            elif path in files:
                mixed.append(unit)
        counts.update(spot.verdict for spot in self._spots(mixed, path) if not spot.finding.repeats)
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


def progress_of(projects: Iterable[Project]) -> str:
    stages = [unit.result.stage for project in projects for unit in project.units]
    return f"{stages.count('final')} of {len(stages)} passages"


def plan_projects(
    groups: list[tuple[Path, ...]], buffers: Mapping[Path, str], folders: list[Path], allow_run: bool
) -> list[Project]:
    """Plan the files in `groups`, which are a guess at which of them share a document."""
    pending, projects = [path for group in groups for path in group], []
    while pending:
        first = pending[0]
        files = Files(buffers, folder_of(first, folders))
        members = [path for path in next(group for group in groups if first in group) if path in pending]
        plan = plan_check(members, files, allow_run=allow_run)
        if others := [path for path in pending if path in plan.read and path not in members]:
            members += others
            plan = plan_check(members, files, allow_run=allow_run)
        projects.append(_project(members, plan, files))
        pending = [path for path in pending if path not in members]
    return projects


def plan_everything(buffers: Mapping[Path, str], folders: list[Path], allow_run: bool) -> list[Project]:
    """Each folder as `slipcheck check` sees it, and the whole document of each open file."""
    projects = []
    for folder in dict.fromkeys((*folders, *(folder_of(path, folders) for path in buffers))):
        files, own = Files(buffers, folder), [path for path in buffers if folder_of(path, folders) == folder]
        paths = [folder, *own] if folder and folder.is_dir() else [*own, *roots_of(own, files)]
        projects.append(_project([], plan_check(paths, files, allow_run=allow_run), files))
    return projects


def folder_of(path: Path, folders: list[Path]) -> Path | None:
    return next((folder for folder in folders if path.is_relative_to(folder)), None)


def _project(members: list[Path], plan: Plan, files: Files) -> Project:
    baselines, entries = dict.fromkeys(baseline_of(volume, files.workspace) for volume in plan.volumes), list[Entry]()
    for path in baselines:
        try:
            entries += read_baseline(path)
        except BaselineError as error:
            plan.unreadable.append((path, Problem(1, 1, str(error))))
            plan.report(*plan.unreadable[-1])
    settings = {folder / FILE_NAME for path in members for folder in path.parents}
    stamps = {path: _stamp(path) for path in files.sources.keys() - files.buffers.keys() | settings | baselines.keys()}
    return Project(tuple(members), plan, {**dict.fromkeys(members), **files.sources}, stamps, tuple(entries))


def edit_project(project: Project, path: Path, text: str) -> Project | None:
    """The project after an edit of one file. None if it must be planned afresh, as when a file on disk has changed."""
    before = project.sources.get(path)
    if before is None or format_of(path) is not LATEX or any(_stamp(own) != was for own, was in project.stamps.items()):
        return None
    edited = edit_plan(project.plan, before, text.removeprefix("\ufeff"))
    if edited is None:
        return None
    return Project(project.members, edited[0], {**project.sources, path: edited[1]}, project.stamps, project.baseline)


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
