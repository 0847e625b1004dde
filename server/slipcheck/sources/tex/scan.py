"""One pass over a LaTeX document, following its includes and reading definitions in document order."""

import re
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from slipcheck import limits
from slipcheck.sources.items import LOOSE, PAUSE, RESUME, Document, FileProblem, Item, ItemKind, Located
from slipcheck.sources.source import Source, UnreadableFileError
from slipcheck.sources.tex.extent import call_end, find_end, math_role, used_macros
from slipcheck.sources.tex.macros import COMMAND, DEFINERS, Macro, Macros, read_definition, read_group
from slipcheck.sources.tex.packages import package_macros

MARK = re.compile(r"%[^\r\n]*|\\(?:begin|end)\s*\{[^{}]*\}|\\[a-zA-Z]+|\\.|\$\$?", re.DOTALL)
DIRECTIVE = re.compile(r"%+[ \t]*slipcheck[ \t]*:[ \t]*([^\r\n]*)", re.IGNORECASE)
COMMENT = re.compile(r"\\.|%[^\r\n]*", re.DOTALL)
CONDITIONAL = re.compile(r"%[^\r\n]*|\\(?:if(?!f\b|thenelse)[a-zA-Z@]*|else\b|fi\b)|\\.")
NEXT_GROUP = re.compile(r"\s*\[|[^{\r\n]{0,200}\s*\{")
TITLE = re.compile(r"\*?\s*(?:\[[^\]]*\]\s*)?\{")
BARE_FILE_NAME = re.compile(r"[ \t]+([\w./-]+)")
UNREAD_ENVIRONMENTS = re.compile(
    r"[BL]?[Vv]erbatim\w*\*?|lstlisting|minted|comment|alltt|filecontents\*?|(tikz|pgf|ps)?picture|circuitikz|tikzcd"
    r"|asy|py(code|block)|sage(block|silent)|luacode\*?|algorithm(ic)?|thebibliography|S(in|out)put|Code(In|Out)put"
)
VERBATIM_INSIDE = re.compile(r"\\begin\{(?:[Vv]erbatim|lstlisting|minted)\}")
HEADINGS = {
    **dict.fromkeys((r"\part", r"\chapter", r"\section"), "section"),
    **dict.fromkeys((r"\subsection", r"\subsubsection", r"\paragraph", r"\subparagraph"), "paragraph"),
    **dict.fromkeys((r"\item", r"\task", r"\question", r"\bibitem"), "item"),
}
INPUTS = (r"\input", r"\include", r"\subfile", r"\InputIfFileExists")
IMPORTS = (r"\import", r"\subimport", r"\inputfrom", r"\subinputfrom", r"\includefrom", r"\subincludefrom")
LIBRARIES = {r"\usepackage": ".sty", r"\RequirePackage": ".sty", r"\documentclass": ".cls", r"\LoadClass": ".cls"}
SOURCE_SUFFIXES = (".tex", ".sty", ".cls", ".def", ".ltx")

Loader = Callable[[Path], Source | None]


@dataclass(frozen=True)
class Visit:
    """One file being read, and how we came to it."""

    source: Source
    base: Path
    parents: tuple[Path, ...] = ()
    macros_only: bool = False
    outside: bool = False


@dataclass
class Scan:
    """The state of a pass. `load` gives None for a missing file."""

    document: Document
    load: Loader
    project: Path
    macros: dict[str, Macro]
    prose: list[str] = field(default_factory=list)
    libraries: set[Path] = field(default_factory=set)
    in_preamble: bool = False
    has_text: bool = False
    visits: int = 0

    def emit(self, visit: Visit, kind: ItemKind, text: str, start: int) -> None:
        if visit.macros_only:
            return
        if kind == ItemKind.BOUNDARY:
            # What the author's own environment is for shows in its definition.
            own = self.macros.get(rf"\begin{{{text.partition(' ')[2]}}}")
            macros: tuple[Macro, ...] = (own._replace(outside=False),) if own else ()
        else:
            macros = used_macros(text, self.macros) if "\\" in text else ()
        item = Item(kind, text, "".join(self.prose), macros)
        self.document.items.append(Located(item, visit.source, start, len(self.document.definitions)))
        self.has_text |= kind != ItemKind.SEAM
        self.prose.clear()

    def define(self, macros: Iterable[Macro]) -> None:
        for macro in macros:
            self.macros[macro.name] = macro
            self.document.definitions.append(macro)

    def report(self, visit: Visit, offset: int, message: str) -> None:
        if not visit.macros_only:
            self.document.problems.append(FileProblem(visit.source, offset, message))


def scan_latex(root: Source, load: Loader, project: Path, macros: Macros) -> Document:
    scan = Scan(Document(root), load, project, {})
    scan.define(macros.values())
    visit = Visit(root, root.path.parent, macros_only=root.path.suffix.lower() in (".sty", ".cls"))
    _scan_file(scan, visit)
    scan.emit(visit, ItemKind.BOUNDARY, "end", len(root.text))
    return scan.document


def rescan(first: Located, stops: Container[int], definitions: list[Macro]) -> tuple[list[Located], int, str] | None:
    """Scan an edited file from one item to the first stop that is met: the items, that stop, and the prose before it.

    None if a command on the way changes how the rest is read.
    """
    source, known = first.source, definitions[: first.defined]
    document = Document(source, definitions=known)
    scan = Scan(document, lambda path: None, source.path, {macro.name: macro for macro in known}, [first.item.prose])
    visit, text, at = Visit(source, source.path), source.text, first.start
    if first.item.kind == ItemKind.SEAM:
        scan.emit(visit, ItemKind.SEAM, first.item.text, at)
    while True:
        match = MARK.search(text, at)
        start = match.start() if match else len(text)
        scan.prose.append(text[at:start])
        if start in stops:
            return document.items, start, "".join(scan.prose)
        if match is None or _changes_state(match[0]):
            return None
        at = _handle(scan, visit, match)


def _scan_file(scan: Scan, visit: Visit) -> None:
    text, at = visit.source.text, 0
    if visit.macros_only or visit.source.path in scan.document.sources:
        scan.document.repeated.add(visit.source.path)
    if not visit.outside:
        scan.document.sources[visit.source.path] = visit.source
    scan.emit(visit, ItemKind.SEAM, RESUME, 0)
    while match := MARK.search(text, at):
        if not visit.macros_only:
            scan.prose.append(text[at : match.start()])
        if _changes_state(match[0]):
            scan.emit(visit, ItemKind.SEAM, PAUSE, match.start())
            at = _handle(scan, visit, match)
            _note_open_group(scan, visit, at)
            scan.emit(visit, ItemKind.SEAM, RESUME, at)
        else:
            at = _handle(scan, visit, match)
    if not visit.macros_only:
        scan.prose.append(text[at:])
    scan.emit(visit, ItemKind.SEAM, PAUSE, len(text))


def _changes_state(mark: str) -> bool:
    return mark in STATE_HANDLERS or (mark[-1] == "}" and _environment_name(mark) == "document")


def _note_open_group(scan: Scan, visit: Visit, at: int) -> None:
    """An argument that is not closed may be closed by an edit anywhere after it."""
    if not visit.macros_only and (opening := NEXT_GROUP.match(visit.source.text, at)):
        if not read_group(visit.source.text, opening.end() - 1, "{}" if opening[0][-1] == "{" else "[]"):
            scan.emit(visit, ItemKind.SEAM, LOOSE, at)


def _handle(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    """Deal with one mark, and say where to go on."""
    mark, text, end = match[0], visit.source.text, match.end()
    if mark[0] == "%":
        _directive(scan, visit, match)
        # A comment takes its line ending with it, so a commented line is no paragraph break.
        return min(end + (2 if text.startswith("\r\n", end) else 1), len(text))
    if handler := HANDLERS.get(mark):
        return handler(scan, visit, match)
    if visit.macros_only:
        return end
    role = "opens" if mark[0] == "$" else math_role(mark, scan.macros)
    if role in ("opens", "wraps"):
        return _formula(scan, visit, match, role)
    if mark[-1] == "}" and len(mark) > 2:
        return _environment(scan, visit, match)
    if mark in HEADINGS:
        # In an exam, a part has no title.
        is_item = mark == r"\part" and not TITLE.match(text, end)
        scan.emit(visit, ItemKind.BOUNDARY, "item" if is_item else HEADINGS[mark], match.start())
    else:
        scan.prose.append(mark)
    return end


def _formula(scan: Scan, visit: Visit, match: re.Match[str], role: str) -> int:
    text, start = visit.source.text, match.start()
    if role == "wraps":
        end, closed = call_end(text, match.end(), scan.macros[match[0]]), True
    else:
        end, closed = find_end(text, match[0], match.end(), scan.macros)
    kind = ItemKind.INLINE if match[0] in ("$", r"\(") else ItemKind.DISPLAY
    scan.emit(visit, kind if closed else ItemKind.UNFINISHED, text[start:end], start)
    if text.find("%", start, end) >= 0:
        for comment in COMMENT.finditer(text, start, end):
            _directive(scan, visit, comment)
    if role == "wraps":
        _note_open_group(scan, visit, end)
    return end


def _directive(scan: Scan, visit: Visit, comment: re.Match[str]) -> None:
    if found := DIRECTIVE.match(comment[0]):
        words = re.split(r"(?<!\\)%", found[1])[0].rstrip()
        scan.emit(visit, ItemKind.DIRECTIVE, words, comment.start() + found.start(1))


def _environment_name(mark: str) -> str:
    return mark.partition("{")[2][:-1].strip()


def _environment(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    text, name = visit.source.text, _environment_name(match[0])
    begins = match[0].startswith(r"\begin")
    own = scan.macros.get(rf"\begin{{{name}}}")
    if begins and (UNREAD_ENVIRONMENTS.fullmatch(name) or (own and VERBATIM_INSIDE.search(own.body))):
        end = text.find(rf"\end{{{name}}}", match.end())
        return _unclosed(scan, visit, match.end()) if end < 0 else end
    if name == "document":
        scan.in_preamble = False
        if not begins:
            return len(text)
        if visit.parents:
            return match.end()
    scan.emit(visit, ItemKind.BOUNDARY, f"{'begin' if begins else 'end'} {name}", match.start())
    return match.end()


def _unclosed(scan: Scan, visit: Visit, at: int) -> int:
    scan.emit(visit, ItemKind.SEAM, LOOSE, at)
    return at


def _define(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    definition = read_definition(match[0], visit.source.text, match.end(), scan.macros)
    if definition is None:
        return match.end()
    scan.define(macro._replace(outside=True) if visit.outside else macro for macro in definition.macros)
    return definition.end


def _skip_false(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    depth = 0
    for mark in CONDITIONAL.finditer(visit.source.text, match.end()):
        if depth == 0 and mark[0] in (r"\fi", r"\else"):
            return mark.end()
        depth += mark[0].startswith(r"\if") - (mark[0] == r"\fi")
    return _unclosed(scan, visit, match.end())


def _skip_verbatim(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    text, at = visit.source.text, match.end()
    at += text.startswith("*", at)
    if match[0] != r"\verb" and (options := read_group(text, at, "[]")):
        at = options[1]
    if match[0] == r"\mintinline" and (language := read_group(text, at)):
        at = language[1]
    delimiter = text[at : at + 1]
    end = text.find("}" if delimiter == "{" else delimiter, at + 1, at + 1000)
    return _unclosed(scan, visit, at) if end < 0 else end + 1


def _end_input(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    alone = visit.source.text[match.start() - 1 : match.start()] in "\r\n"
    return len(visit.source.text) if alone else match.end()


def _input(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    text, at, base = visit.source.text, match.end(), visit.base
    if match[0] in IMPORTS:
        if (folder := read_group(text, at + text.startswith("*", at))) is None:
            return at
        start = visit.source.path.parent if match[0].startswith(r"\sub") else scan.document.root.path.parent
        base, at = start / _file_name(folder[0], scan.macros), folder[1]
    bare = BARE_FILE_NAME.match(text, at)
    argument = read_group(text, at) or (bare and (bare[1], bare.end()))
    if not argument:
        return at
    name = _file_name(argument[0], scan.macros)
    if name and not re.search(r"[\\#|]", name) and not text.startswith("#", argument[1]):
        folders = dict.fromkeys((base, scan.document.root.path.parent, visit.source.path.parent))
        candidates = [folder / (name + suffix) for folder in folders for suffix in (".tex", "")]
        found = _include(scan, replace(visit, base=base), candidates, match.start())
        # A preamble's inputs often come from the TeX installation, which we don't search.
        # So do those of plain TeX, which have no braces.
        expected = not scan.in_preamble and match[0] != r"\InputIfFileExists" and not (bare and not scan.has_text)
        if not found and expected:
            scan.report(visit, match.start(), f"cannot find the file `{name}`, so it is not checked")
    return argument[1]


def _library(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    text, at = visit.source.text, match.end()
    options = read_group(text, at, "[]")
    names = read_group(text, options[1] if options else at)
    if names is None:
        return at
    scan.in_preamble |= match[0] == r"\documentclass"
    for name in _file_name(COMMENT.sub(lambda m: "" if m[0][0] == "%" else m[0], names[0]), scan.macros).split(","):
        scan.define(package_macros(name.strip()).values())
        folders = (visit.base, visit.source.path.parent)
        candidates = [folder / (name.strip() + LIBRARIES[match[0]]) for folder in folders]
        if scan.libraries.isdisjoint(candidates):
            scan.libraries.update(candidates)
            _include(scan, replace(visit, macros_only=True), candidates, match.start())
    return names[1]


def _include(scan: Scan, visit: Visit, candidates: list[Path], offset: int) -> bool:
    """Read the first candidate that exists, and say whether there was one."""
    parents = (*visit.parents, visit.source.path)
    for candidate in candidates:
        try:
            source = scan.load(candidate)
        except UnreadableFileError as error:
            scan.report(visit, offset, f"cannot read `{candidate.name}`: {error}")
            return True
        if source is None:
            continue
        scan.visits += 1
        outside = not source.path.is_relative_to(scan.project)
        if source.path in parents:
            scan.report(visit, offset, f"`{candidate.name}` includes itself")
        elif len(parents) > limits.INCLUDE_DEPTH or scan.visits > limits.INCLUDES:
            limit = f"{limits.INCLUDES:,} includes, {limits.INCLUDE_DEPTH} deep"
            scan.report(visit, offset, f"`{candidate.name}` is past the limit of {limit}")
        elif not outside or source.path.suffix.lower() in SOURCE_SUFFIXES:
            if not outside:
                scan.document.includes.setdefault(visit.source.path, set()).add(source.path)
            _scan_file(scan, Visit(source, visit.base, parents, visit.macros_only or outside, outside))
        return True
    return False


def _file_name(text: str, macros: Macros) -> str:
    def plain(command: re.Match[str]) -> str:
        macro = macros.get(command[0])
        return macro.body if macro and not macro.parameters and not macro.outside else command[0]

    for _ in range(4):
        text = COMMAND.sub(plain, text)[:1000]
    return text.replace("{}", "").strip().strip('"')


Handler = Callable[[Scan, Visit, re.Match[str]], int]
STATE_HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(DEFINERS, _define),
    **dict.fromkeys(INPUTS + IMPORTS, _input),
    **dict.fromkeys(LIBRARIES, _library),
    r"\endinput": _end_input,
}
HANDLERS: dict[str, Handler] = {
    **STATE_HANDLERS,
    **dict.fromkeys((r"\verb", r"\lstinline", r"\mintinline", r"\url", r"\href", r"\path"), _skip_verbatim),
    r"\iffalse": _skip_false,
}
