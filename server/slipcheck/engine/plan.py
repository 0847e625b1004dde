"""From the paths that a user names to the passages that must be checked."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from slipcheck import limits
from slipcheck.document.index import Index, edit_index, index_document
from slipcheck.document.places import PlacedPassage, placed_passages
from slipcheck.results import Problem
from slipcheck.settings import Options, Settings, find_settings, load_settings
from slipcheck.sources.folders import files_under
from slipcheck.sources.items import Document, FileProblem
from slipcheck.sources.project import Files, document_of, named_root
from slipcheck.sources.reading import UnreadableFileError, refuse_if_large
from slipcheck.sources.source import Source, difference


class Task(NamedTuple):
    placed: PlacedPassage
    options: Options
    settings: Settings
    wanted: frozenset[Path]  # the files whose claims this passage reports


class Volume(NamedTuple):
    """One document of a plan."""

    document: Index
    problems: list[FileProblem]
    options: Options
    settings: Settings
    wanted: frozenset[Path]
    repeated: frozenset[Path]  # the files that it reads more than once, or for their macros alone


@dataclass
class Plan:
    # Every file that the report lists. None if it cannot be read, or must not be quoted.
    sources: dict[Path, Source | None] = field(default_factory=dict)
    problems: dict[Path, list[Problem]] = field(default_factory=dict)
    tasks: list[Task] = field(default_factory=list)
    read: set[Path] = field(default_factory=set)  # every file that the results depend on

    volumes: list[Volume] = field(default_factory=list)
    unreadable: list[tuple[Path, Problem]] = field(default_factory=list)

    def report(self, path: Path, problem: Problem) -> None:
        self.sources.setdefault(path, None)
        if problem not in self.problems.setdefault(path, []):
            self.problems[path].append(problem)

    def why_unchecked(self, path: Path) -> str:
        """For a file that was asked for. Empty if it is checked."""
        if self.sources.get(path):
            return ""
        return next((own.message for own in self.problems.get(path, ())), "the settings exclude this file")


def plan_check(paths: Iterable[Path], files: Files, deep: bool = False, allow_run: bool = False) -> Plan:
    plan = Plan()
    known: dict[Path | None, Settings] = {}
    documents: dict[tuple[Path, Path | None], tuple[Document, Settings, set[Path]]] = {}
    for path in files_under(paths, files):
        found = find_settings(files.linked.get(path, path))
        settings = known[found] = known.get(found) or load_settings(found)
        files.encoding = settings.encoding
        if settings.excludes(files.linked.get(path, path)):
            continue
        try:
            # An editor's buffer has not been through the reader of files, which has the same limit.
            refuse_if_large(files.buffers.get(path, ""))
            source = files.load(path)
        except UnreadableFileError as error:
            plan.unreadable.append((path, Problem(1, 1, f"cannot read the file: {error}")))
            plan.report(*plan.unreadable[-1])
            continue
        if source is None:
            continue
        document = document_of(source, files, settings.root, settings.macros)
        reached = {own for own in document.reached_from(source.path) if not settings.excludes(own)}
        documents.setdefault((document.root.path, found), (document, settings, set()))[2].update(reached)
    for document, settings, wanted in documents.values():
        # A file that two roots share is reported with the first.
        own, options = frozenset(wanted - plan.sources.keys()), Options(deep, allow_run, settings.oracles)
        index = index_document(document, settings.directives, settings.macros)
        _add_volume(plan, Volume(index, document.problems, options, settings, own, frozenset(document.repeated)))
    return plan


def edit_plan(plan: Plan, before: Source, text: str) -> tuple[Plan, Source] | None:
    """The plan after an edit of one file, and that file's new version. None if it must be made afresh."""
    change = difference(before.text, text)
    if len(text) > limits.FILE_BYTES or named_root(before.text) != named_root(text):
        return None
    source, fresh = before.edited(text, change), Plan(unreadable=plan.unreadable)
    for path, problem in plan.unreadable:
        fresh.report(path, problem)
    for volume in plan.volumes:
        index = edit_index(volume.document, source, change) if source.path in volume.document.sources else None
        if index is None or source.path in volume.repeated:
            return None
        problems = [
            FileProblem(source, offset + change.shift * (offset >= change.old_end), message)
            if own is before
            else FileProblem(own, offset, message)
            for own, offset, message in volume.problems
        ]
        _add_volume(fresh, volume._replace(document=index, problems=problems))
    return (fresh, source) if plan.volumes else None


def _add_volume(plan: Plan, volume: Volume) -> None:
    index, problems, options, settings, wanted, _ = volume
    plan.volumes.append(volume)
    shown = {path: source.saved for path, source in index.sources.items() if path in wanted}
    plan.sources.update(shown | dict.fromkeys(index.scanned.outside & wanted))
    plan.read.update(index.sources)
    for source, offset, message in problems:
        if source.path in wanted:
            plan.report(source.path, Problem(*source.position(offset), message))
    if settings.path:
        plan.read.add(settings.path)
        for line, message in settings.problems:
            plan.report(settings.path, Problem(line, 1, message))
    for placed, entry in zip(placed_passages(index), index.entries, strict=True):
        if not wanted.isdisjoint(entry.block.files):
            plan.tasks.append(Task(placed, options, settings, wanted))
