"""From the paths that a user names to the passages that must be checked."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from slipcheck import limits
from slipcheck.document.passages import PlacedPassage, split_passages
from slipcheck.results import Problem
from slipcheck.settings import Options, Settings, find_settings, load_settings
from slipcheck.sources.formats import SUFFIXES
from slipcheck.sources.items import Document
from slipcheck.sources.project import Files, document_of
from slipcheck.sources.source import Source, UnreadableFileError

SKIPPED_FOLDERS = frozenset({"node_modules", "__pycache__", "site-packages"})


@dataclass(frozen=True)
class Task:
    placed: PlacedPassage
    options: Options
    settings: Settings
    wanted: frozenset[Path]  # the files whose claims this passage reports


@dataclass
class Plan:
    sources: dict[Path, Source | None] = field(default_factory=dict)  # every file that the report lists
    problems: dict[Path, list[Problem]] = field(default_factory=dict)
    tasks: list[Task] = field(default_factory=list)
    read: set[Path] = field(default_factory=set)  # every file that the results depend on

    def report(self, path: Path, problem: Problem) -> None:
        self.sources.setdefault(path, None)
        if problem not in self.problems.setdefault(path, []):
            self.problems[path].append(problem)


def plan_check(paths: Iterable[Path], files: Files, deep: bool = False, allow_run: bool = False) -> Plan:
    plan = Plan()
    known: dict[Path | None, Settings] = {}
    documents: dict[tuple[Path, Path | None], tuple[Document, Settings, set[Path]]] = {}
    for path in _files_under(paths, files):
        found = find_settings(path)
        settings = known[found] = known.get(found) or load_settings(found)
        if settings.excludes(path):
            continue
        try:
            # An editor's buffer has not been through the reader of files, which has the same limit.
            if len(files.buffers.get(path, "")) > limits.FILE_BYTES:
                raise UnreadableFileError(f"it is larger than the limit of {limits.FILE_BYTES // 10**6} MB")
            source = files.load(path)
        except UnreadableFileError as error:
            plan.report(path, Problem(1, 1, f"cannot read the file: {error}"))
            continue
        if source is None:
            continue
        document = document_of(source, files, settings.root, settings.macros)
        reached = {own for own in document.reached_from(source.path) if not settings.excludes(own)}
        documents.setdefault((document.root.path, found), (document, settings, set()))[2].update(reached)
    for document, settings, wanted in documents.values():
        # A file that two roots share is reported with the first.
        _add_document(
            plan,
            document,
            settings,
            frozenset(wanted - plan.sources.keys()),
            Options(deep, allow_run, settings.oracles),
        )
    return plan


def _add_document(
    plan: Plan, document: Document, settings: Settings, wanted: frozenset[Path], options: Options
) -> None:
    plan.sources.update({path: source for path, source in document.sources.items() if path in wanted})
    plan.read.update(document.sources)
    for source, offset, message in document.problems:
        if source.path in wanted:
            plan.report(source.path, Problem(*source.position(offset), message))
    if settings.path:
        plan.read.add(settings.path)
        for line, message in settings.problems:
            plan.report(settings.path, Problem(line, 1, message))
    for placed in split_passages(document, settings.directives, settings.macros):
        own = placed.places[placed.passage.lead_in :]
        if any(place and place.source.path in wanted and place.item.kind != "boundary" for place in own):
            plan.tasks.append(Task(placed, options, settings, wanted))


def _files_under(paths: Iterable[Path], files: Files) -> Iterator[Path]:
    for given in paths:
        path = Path(os.path.realpath(given))
        if path.is_dir():
            for folder, folders, names in os.walk(path):
                folders[:] = sorted(name for name in folders if name[0] != "." and name not in SKIPPED_FOLDERS)
                yield from (Path(folder, name) for name in sorted(names) if name.lower().endswith(SUFFIXES))
        elif path in files.buffers or path.exists():
            yield path
        else:
            raise FileNotFoundError(f"{given}: no such file or folder")
