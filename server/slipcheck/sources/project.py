"""Finding the root of a file, and reading the document that it belongs to."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from slipcheck.sources.formats import LATEX, format_of
from slipcheck.sources.items import Document, FileProblem, ItemKind, Surroundings
from slipcheck.sources.mathjax import SETTINGS_FILES
from slipcheck.sources.paths import Listings, true_path
from slipcheck.sources.reading import UnreadableFileError, first_undecoded, read_source
from slipcheck.sources.source import Source
from slipcheck.sources.tex.macros import Macro
from slipcheck.sources.tex.packages import read_definitions

MAGIC_ROOT = re.compile(r"%\s*!\s*TeX\s+root\s*=\s*([^\r\n]+)", re.IGNORECASE)
DOCUMENT_CLASS = re.compile(r"(?<![^\r\n])[^%\r\n]*?\\documentclass\s*+(?:\[([^\]]{0,9999}+)\])?\s*+\{([^{}]*)\}")
BEGIN_DOCUMENT = re.compile(r"(?<![^\r\n])[ \t]*\\begin\{document\}")
PROJECT_MARKS = ("slipcheck.toml", ".git")
ANCESTORS_SEARCHED = 5
UTF_8 = "utf-8"
OUTSIDE = Macro("", (), "", outside=True)


@dataclass
class Files:
    """The files of one run. Each is read once, and unsaved buffers win over the disk."""

    buffers: Mapping[Path, str] = field(default_factory=dict)
    workspace: Path | None = None
    named: set[Path] = field(default_factory=set)  # the files and folders that the user asked for
    linked: dict[Path, Path] = field(default_factory=dict)  # where a link to each file was found in those
    sources: dict[Path, Source | None] = field(default_factory=dict)
    documents: dict[tuple[Path, str, Path], Document] = field(default_factory=dict)
    roots: dict[Path, list[Path]] = field(default_factory=dict)  # by folder
    listings: Listings = field(default_factory=dict)
    encoding: str = UTF_8  # from the settings of the file that is being planned

    def load(self, path: Path, encoding: str = "") -> Source | None:
        """None if there is no such file. `encoding` holds if it declares none."""
        encoding = encoding or self.encoding
        try:
            path = true_path(path, self.listings)
            known = self.sources.get(path)
            # A chapter may have been read before the root that declares its encoding.
            if path not in self.sources or (known and known.encoding == UTF_8 != encoding and "\ufffd" in known.text):
                if path in self.buffers:
                    self.sources[path] = Source(path, self.buffers[path].removeprefix("\ufeff"))
                else:
                    self.sources[path] = read_source(path, encoding) if path.exists() and not path.is_dir() else None
        except (OSError, ValueError):
            return None
        return self.sources[path]

    def document(self, root: Source, macros: str, asked: Path) -> Document:
        """A file in a marked project cannot widen that by naming a root outside it."""
        marked = next((folder for folder in asked.parents if _is_project(folder)), None)
        start = asked if marked and not root.path.is_relative_to(marked) else root.path
        project = self._project_folder(self.linked.get(start, start))
        if (root.path, macros, project) not in self.documents:
            inside = {project, *self.named}
            surroundings = Surroundings(
                partial(self.load, encoding=root.encoding),
                lambda path: not inside.isdisjoint((path, *path.parents)),
                read_definitions(macros),
            )
            document = format_of(root.path).scan(root, surroundings)
            document.problems += _undecoded(own for path, own in document.sources.items() if path not in self.buffers)
            self.documents[root.path, macros, project] = _concealed(document, surroundings.is_inside)
        return self.documents[root.path, macros, project]

    def _project_folder(self, root: Path) -> Path:
        marked = next((folder for folder in root.parents if _is_project(folder)), None)
        opened = self.workspace if self.workspace and root.is_relative_to(self.workspace) else None
        books = (
            own
            for own in root.parents[:ANCESTORS_SEARCHED]
            if any(os.path.lexists(own / name) for name in SETTINGS_FILES)
        )
        return marked or opened or next(books, root.parent)


def _undecoded(sources: Iterable[Source]) -> Iterator[FileProblem]:
    for source in sources:
        is_latex = format_of(source.path).directive.startswith("%")
        if source.path.suffix.lower() not in (".sty", ".cls") and (at := first_undecoded(source, is_latex)) is not None:
            advice = "name its encoding with `encoding` in slipcheck.toml, or save it as UTF-8"
            yield FileProblem(
                source,
                at,
                f"the file is not valid {source.encoding.upper()} here, so formulas may be misread; {advice}",
            )


def _concealed(document: Document, is_inside: Callable[[Path], bool]) -> Document:
    """Text from outside the project is checked, but marked as a macro from there is, so that no report quotes it."""
    document.outside = {path for path in document.sources if not is_inside(path)}
    if document.outside:
        document.items = [
            own._replace(item=own.item._replace(macros=(*own.item.macros, OUTSIDE)))
            if own.source.path in document.outside
            else own
            for own in document.items
            if own.item.kind != ItemKind.DIRECTIVE or own.source.path not in document.outside
        ]
    return document


def document_of(source: Source, files: Files, root: Path | None = None, macros: str = "") -> Document:
    """The document that holds a file. Macros are never borrowed from a root that does not include it."""
    if format_of(source.path) is LATEX:
        for candidate in _candidate_roots(source, files, root):
            document = files.document(candidate, macros, source.path)
            if source.path in document.sources:
                return document
    return files.document(source, macros, source.path)


def _candidate_roots(source: Source, files: Files, configured: Path | None) -> Iterator[Source]:
    if configured and (found := _load_quietly(files, configured)):
        yield found
    named, seen = source, {source.path}
    while (parent := _named_parent(named, files)) and parent.path not in seen:
        named = parent
        seen.add(parent.path)
    if named is not source:
        yield named
    if _is_root(source):
        return
    for folder in source.path.parents[:ANCESTORS_SEARCHED]:
        yield from filter(None, (_load_quietly(files, path) for path in _roots_in(folder, files)))
        if _is_project(folder):
            break


def _roots_in(folder: Path, files: Files) -> list[Path]:
    if folder not in files.roots:
        nearby = {path for path in files.buffers if path.parent == folder}
        with suppress(OSError):
            nearby.update(folder.glob("[!.]*.[tT][eE][xX]"))
        sources = ((path, _load_quietly(files, path)) for path in sorted(nearby))
        files.roots[folder] = [path for path, own in sources if own and format_of(own.path) is LATEX and _is_root(own)]
    return files.roots[folder]


def named_root(text: str) -> str:
    magic = MAGIC_ROOT.search(text, 0, 2000)
    return magic[1] if magic else ""


def _named_parent(source: Source, files: Files) -> Source | None:
    """The file that a magic comment or the subfiles class names."""
    declared = _document_class(source)
    name = named_root(source.text) or (declared[1] if declared and declared[2] == "subfiles" else None)
    if not name:
        return None
    path = source.path.parent / name.strip()
    return _load_quietly(files, path) or _load_quietly(files, Path(f"{path}.tex"))


def _document_class(source: Source) -> re.Match[str] | None:
    return DOCUMENT_CLASS.search(source.text) if r"\documentclass" in source.text else None


def _is_root(source: Source) -> bool:
    if declared := _document_class(source):
        return declared[2] != "subfiles"
    return r"\begin{document}" in source.text and bool(BEGIN_DOCUMENT.search(source.text))


def _is_project(folder: Path) -> bool:
    return any(os.path.lexists(folder / mark) for mark in PROJECT_MARKS)


def _load_quietly(files: Files, path: Path) -> Source | None:
    try:
        return files.load(path)
    except UnreadableFileError:
        return None
