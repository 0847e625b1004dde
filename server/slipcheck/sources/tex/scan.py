"""One pass over a LaTeX document, following its includes and reading definitions in document order."""

import re
from collections.abc import Callable, Container
from dataclasses import replace

from slipcheck.languages import phrases
from slipcheck.sources.items import PAUSE, RESUME, Defined, Document, ItemKind, Located, State, Surroundings, titled
from slipcheck.sources.source import Source
from slipcheck.sources.tex import calls, groups, includes
from slipcheck.sources.tex.calls import HEADINGS
from slipcheck.sources.tex.extent import call_end, find_end, math_role
from slipcheck.sources.tex.macros import DEFINERS, read_group
from slipcheck.sources.tex.packages import unit_settings
from slipcheck.sources.tex.state import FILE, Scan, Visit

MARK = re.compile(r"%[^\r\n]*|\\(?:begin|end)\s*\{[^{}]*\}|\\[a-zA-Z@]+|\\.|\$\$?|[{}]", re.DOTALL)
DIRECTIVE = re.compile(r"%+[ \t]*slipcheck[ \t]*:[ \t]*([^\r\n]*)", re.IGNORECASE)
COMMENT = re.compile(r"\\.|%[^\r\n]*", re.DOTALL)
COMMENT_END = re.compile(r"(?:\r\n?+|\n)(?![ \t]*[\r\n])")
NEXT_GROUP = re.compile(r"\s*\[|[^{\r\n]{0,200}\s*\{")
TITLE = re.compile(r"\*?\s*(?:\[[^\]]*\]\s*)?\{")
UNREAD_ENVIRONMENTS = re.compile(
    r"[BL]?[Vv]erbatim\w*\*?|lstlisting|minted|comment|alltt|filecontents\*?|(tikz|pgf|ps)?picture|circuitikz|tikzcd"
    r"|asy|py(code|block)|sage(block|silent)|luacode\*?|algorithm(ic)?|thebibliography|S(in|out)put|Code(In|Out)put"
)
VERBATIM_INSIDE = re.compile(r"\\begin\{(?:[Vv]erbatim|lstlisting|minted)\}")
BEGINNING = re.compile(r"\s*\\begin\{([^{}]+)\}")
EXERCISE = re.compile(phrases("environments")["exercise"], re.IGNORECASE)
NOWHERE = Surroundings(lambda path: None, lambda path: True, {})


def scan_latex(root: Source, surroundings: Surroundings) -> Document:
    scan = Scan(Document(root), surroundings, _read)
    scan.define(surroundings.macros.values())
    is_library, outside = root.path.suffix.lower() in (".sty", ".cls"), not surroundings.is_inside(root.path)
    visit = Visit(root, root.text, root.path.parent, macros_only=is_library, outside=outside)
    _read(scan, visit)
    scan.emit(visit, ItemKind.BOUNDARY, "end", len(root.text))
    return scan.document


def rescan(
    first: Located, stops: Container[int], definitions: list[Defined]
) -> tuple[list[Located], int, str, State] | None:
    """Scan an edited file from one item to the first stop that is met.

    Gives the items, that stop, the prose before it and the state there; or None if a macro changes on the way.
    """
    source, known = first.source, definitions[: first.state.defined]
    macros = {name: macro for name, macro in {own.name: own.macro for own in known}.items() if macro}
    scan = Scan(Document(source, definitions=known), NOWHERE, _read, macros, [first.item.prose], first.state.groups)
    visit, text, at = Visit(source, source.text, source.path), source.text, first.start
    if first.item.kind == ItemKind.SEAM:
        scan.emit(visit, ItemKind.SEAM, first.item.text, at)
    while len(known) == first.state.defined:
        match = MARK.search(text, at)
        start = match.start() if match else len(text)
        scan.prose.append(text[at:start])
        if start in stops:
            return scan.document.items, start, "".join(scan.prose), scan.state
        if match is None or _changes_state(scan, match[0]):
            break
        at = _handle(scan, visit, match)
    return None


def _read(scan: Scan, visit: Visit) -> None:
    if visit.call is not None:
        _read_text(scan, visit)
        return
    path, document = visit.source.path, scan.document
    if visit.macros_only or visit.outside or path in document.sources:
        document.repeated.add(path)
    if not (visit.macros_only and visit.outside):
        document.sources[path] = visit.source
    scan.open(FILE, is_local=False)
    scan.emit(visit, ItemKind.SEAM, RESUME, 0)
    _read_text(scan, visit)
    scan.emit(visit, ItemKind.SEAM, PAUSE, len(visit.text))
    scan.close(FILE)
    document.defined_by_end[path] = len(document.definitions)


def _read_text(scan: Scan, visit: Visit) -> None:
    text, at = visit.text, 0
    while match := MARK.search(text, at):
        scan.say(visit, text[at : match.start()])
        if visit.is_shown and _changes_state(scan, match[0]):
            scan.emit(visit, ItemKind.SEAM, PAUSE, match.start())
            at = _handle(scan, visit, match)
            _note_open_group(scan, visit, at)
            scan.emit(visit, ItemKind.SEAM, RESUME, at)
        else:
            at = _handle(scan, visit, match)
    scan.say(visit, text[at:])


def _changes_state(scan: Scan, mark: str) -> bool:
    if mark[0] != "\\":
        return False
    if mark in STATE_HANDLERS or (mark[-1] == "}" and _environment_name(mark) == "document"):
        return True
    return calls.acts(scan, mark) and math_role(mark, scan.macros) not in ("opens", "wraps")


def _note_open_group(scan: Scan, visit: Visit, at: int) -> None:
    """An argument that is not closed may be closed by an edit anywhere after it."""
    opening = NEXT_GROUP.match(visit.text, at)
    if opening and not read_group(visit.text, opening.end() - 1, "{}" if opening[0][-1] == "{" else "[]"):
        groups.unclosed(scan, visit, at)


def _handle(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    """Deal with one mark, and say where to go on."""
    mark, text, end = match[0], visit.text, match.end()
    if mark[0] == "%":
        _directive(scan, visit, match)
        # A comment takes its line ending with it, so a commented line is no paragraph break. A blank one is.
        ending = COMMENT_END.match(text, end)
        return ending.end() if ending else end
    if handler := HANDLERS.get(mark):
        return handler(scan, visit, match)
    role = "opens" if mark[0] == "$" else math_role(mark, scan.macros)
    if role in ("opens", "wraps"):
        return _formula(scan, visit, match, role) if visit.is_shown else end
    if mark[-1] == "}" and len(mark) > 2:
        return _environment(scan, visit, match)
    if mark in HEADINGS:
        # In an exam, a part has no title.
        is_item = mark == r"\part" and not TITLE.match(text, end)
        scan.emit(visit, ItemKind.BOUNDARY, "item" if is_item else titled(HEADINGS[mark], text, end), match.start())
        return end
    if calls.acts(scan, mark):
        calls.call(scan, visit, scan.macros[mark], match)
    elif groups.RUNS_ITS_ARGUMENT.fullmatch(mark) and (at := _argument(scan, visit, match)) > end:
        return at
    elif groups.TEX_CONDITIONAL.fullmatch(mark):
        return groups.begin_conditional(scan, visit, match)
    elif mark in scan.macros and (posed := BEGINNING.match(scan.macros[mark].body)) and EXERCISE.fullmatch(posed[1]):
        # An exercise shares its scope with what follows, so where the macro's arguments end does not matter.
        for edge in ("begin", "end"):
            scan.emit(visit, ItemKind.BOUNDARY, f"{edge} {posed[1]}", match.start())
    scan.say(visit, mark)
    return end


def _argument(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    is_switch = match[0] in scan.macros and not scan.macros[match[0]].parameters
    return match.end() if is_switch else groups.open_argument(scan, visit, match.end(), "if" in match[0][:4].lower())


def _formula(scan: Scan, visit: Visit, match: re.Match[str], role: str) -> int:
    text, start = visit.text, match.start()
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
    text, name = visit.text, _environment_name(match[0])
    begins = match[0].startswith(r"\begin")
    own = scan.macros.get(rf"\begin{{{name}}}")
    if begins and (UNREAD_ENVIRONMENTS.fullmatch(name) or (own and VERBATIM_INSIDE.search(own.body))):
        end = text.find(rf"\end{{{name}}}", match.end())
        return groups.unclosed(scan, visit, match.end()) if end < 0 else end
    if name == "document":
        scan.in_preamble = False
        if not begins:
            return match.end() if groups.guards(scan) else len(text)
        if visit.parents:
            return match.end()
    scan.emit(visit, ItemKind.BOUNDARY, f"{'begin' if begins else 'end'} {name}", match.start())
    if not begins:
        scan.close(name)
    elif name != "document":
        scan.open(name)
        if own and calls.acts(scan, match[0]):
            calls.call(scan, replace(visit, macros_only=True), own, match)
    return match.end()


def _set_units(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    options = read_group(visit.text, match.end())
    scan.define(unit_settings(options[0]).values() if options else ())
    return options[1] if options else match.end()


def _skip_verbatim(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    text, at = visit.text, match.end()
    at += text.startswith("*", at)
    if match[0] != r"\verb" and (options := read_group(text, at, "[]")):
        at = options[1]
    if match[0] == r"\mintinline" and (language := read_group(text, at)):
        at = language[1]
    delimiter = text[at : at + 1]
    end = text.find("}" if delimiter == "{" else delimiter, at + 1, at + 1000)
    return groups.unclosed(scan, visit, at) if end < 0 else end + 1


def _end_input(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    alone = visit.text[match.start() - 1 : match.start()] in "\r\n"
    return len(visit.text) if alone and not groups.guards(scan) else match.end()


Handler = Callable[[Scan, Visit, re.Match[str]], int]
STATE_HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(DEFINERS, groups.define),
    **dict.fromkeys(includes.INPUTS + includes.IMPORTS, includes.follow_input),
    **dict.fromkeys(includes.LIBRARIES, includes.follow_library),
    r"\newif": groups.new_switch,
    r"\foreach": calls.loop,
    r"\sisetup": _set_units,
    r"\endinput": _end_input,
}
HANDLERS: dict[str, Handler] = {
    **STATE_HANDLERS,
    **dict.fromkeys((r"\verb", r"\lstinline", r"\mintinline", r"\url", r"\href", r"\path"), _skip_verbatim),
    **dict.fromkeys((r"\begingroup", r"\endgroup", r"\bgroup", r"\egroup"), groups.cross_group),
    "{": groups.open_brace,
    "}": groups.close_brace,
    r"\iffalse": groups.skip_false,
    r"\DeclareOption": groups.declare_option,
    r"\else": groups.other_branch,
    r"\fi": groups.end_conditional,
}
