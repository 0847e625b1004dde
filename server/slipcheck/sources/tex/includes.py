"""Following the commands that read another file. What cannot be followed is reported by name."""

import re
from collections import ChainMap
from dataclasses import replace
from pathlib import Path

from slipcheck import limits
from slipcheck.sources.items import Defined
from slipcheck.sources.reading import UnreadableFileError
from slipcheck.sources.tex.macros import COMMENT, Macro, read_group, written_out
from slipcheck.sources.tex.packages import package_macros
from slipcheck.sources.tex.state import Scan, Visit

SUBFILES = (r"\subfile", r"\subfileinclude")
INPUTS = (r"\input", r"\include", r"\InputIfFileExists", r"\includestandalone", r"\SweaveInput", *SUBFILES)
IMPORTS = (r"\import", r"\subimport", r"\inputfrom", r"\subinputfrom", r"\includefrom", r"\subincludefrom")
LIBRARIES = {r"\usepackage": ".sty", r"\RequirePackage": ".sty", r"\documentclass": ".cls", r"\LoadClass": ".cls"}
SOURCE_SUFFIXES = (".tex", ".sty", ".cls", ".def", ".ltx", ".rnw")
BARE_FILE_NAME = re.compile(r"[ \t]+([\w./-]+)")
# A program writes these, or they come with the TeX installation, which we don't search.
NOT_THE_AUTHORS = re.compile(
    r".*\.(?:pgf|tikz|(?:pdf|eps|ps|pstex)_t(?:ex)?|bbl|ind|aux|toc|gls|nls|out|cfg|clo|fd|def|ldf|sty|code\.tex)"
    r"|(?:glyphtounicode|epsf|xy|xypic|pdfcolor|amssym|psfig|pictex|supp-pdf|random|insbox|binhex|rgb)(?:\.tex)?|\|.*"
)
FIGURE = re.compile(r"\w*figure\*?")


def follow_input(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    text, at, base = visit.text, match.end(), visit.base
    here, root = visit.source.path.parent, scan.document.root.path.parent
    if match[0] in IMPORTS:
        if (folder := read_group(text, at + text.startswith("*", at))) is None:
            return at
        base, at = (here if match[0].startswith(r"\sub") else root) / _file_name(scan, folder[0]), folder[1]
    if match[0] == r"\includestandalone" and (options := read_group(text, at, "[]")):
        at = options[1]
    bare = BARE_FILE_NAME.match(text, at)
    argument = read_group(text, at) or (bare and (bare[1], bare.end()))
    if not argument:
        return at
    name = _file_name(scan, argument[0])
    if not name or "#" in name or text.startswith("#", argument[1]):
        return argument[1]
    others = () if match[0] in IMPORTS else (root, here, *(root / own for own in _search_path(scan)))
    folders = dict.fromkeys((base, *others))
    candidates = [folder / (name + suffix) for folder in folders for suffix in (".tex", "") if "\\" not in name]
    found = _include(scan, replace(visit, base=base), candidates, match.start(), match[0] in SUBFILES)
    # Plain TeX names the installation's files without braces.
    is_optional = match[0] == r"\InputIfFileExists" or (bare and (scan.in_preamble or not scan.has_text))
    if not (found or is_optional or NOT_THE_AUTHORS.fullmatch(name) or _may_be_absent(scan)):
        _report_missing(scan, visit, match.start(), name)
    return argument[1]


def follow_library(scan: Scan, visit: Visit, match: re.Match[str]) -> int:
    text, at = visit.text, match.end()
    options = read_group(text, at, "[]")
    names = read_group(text, options[1] if options else at)
    if names is None:
        return at
    scan.in_preamble |= match[0] == r"\documentclass" and not visit.parents
    for name in (own.strip() for own in _file_name(scan, COMMENT.sub("", names[0])).split(",")):
        scan.define(package_macros(name, options[0] if options else "").values())
        folders = (visit.base, visit.source.path.parent, scan.document.root.path.parent)
        candidates = [folder / (name + LIBRARIES[match[0]]) for folder in dict.fromkeys(folders)]
        if scan.libraries.isdisjoint(candidates):
            scan.libraries.update(candidates)
            found = _include(
                scan, replace(visit, macros_only=True, options=options[0] if options else ""), candidates, match.start()
            )
            # Only a name with a folder in it is sure not to be an installed package.
            if not found and "/" in name and not _may_be_absent(scan):
                _report_missing(scan, visit, match.start(), name + LIBRARIES[match[0]])
    return names[1]


def _may_be_absent(scan: Scan) -> bool:
    # Like a definition, this depends on the open groups, so it is logged as one.
    scan.change(Defined("", None, None))
    return any(group.is_guard or FIGURE.fullmatch(group.name) for group in scan.groups)


def _report_missing(scan: Scan, visit: Visit, offset: int, name: str) -> None:
    name = "…" if visit.outside else name
    cause = f"cannot tell which file `{name}` is" if "\\" in name else f"cannot find the file `{name}`"
    scan.report(visit, offset, f"{cause}, so {'its macros are unknown' if scan.in_preamble else 'it is not checked'}")


def _include(scan: Scan, visit: Visit, candidates: list[Path], offset: int, is_subfile: bool = False) -> bool:
    """Read the first candidate that exists, and say whether there was one."""
    parents = (*visit.parents, visit.source.path)
    for candidate in candidates:
        name = "…" if visit.outside else candidate.name
        try:
            source = scan.surroundings.load(candidate)
        except UnreadableFileError as error:
            scan.report(visit, offset, f"cannot read `{name}`: {error}")
            return True
        if source is None:
            continue
        scan.visits += 1
        outside = not scan.surroundings.is_inside(source.path)
        if source.path in parents:
            scan.report(visit, offset, f"`{name}` includes itself")
        elif len(parents) > limits.INCLUDE_DEPTH or scan.visits > limits.INCLUDES:
            limit = f"{limits.INCLUDES:,} includes, {limits.INCLUDE_DEPTH} deep"
            scan.report(visit, offset, f"`{name}` is past the limit of {limit}")
        elif outside and source.path.suffix.lower() not in SOURCE_SUFFIXES:
            scan.report(visit, offset, f"`{name}` is outside the project and is no LaTeX file, so it is not read")
        else:
            scan.document.includes.setdefault(visit.source.path, set()).add(source.path)
            base = candidate.parent if is_subfile else visit.base
            scan.read(
                scan, Visit(source, source.text, base, parents, visit.macros_only, outside, options=visit.options)
            )
        return True
    return False


def _search_path(scan: Scan) -> list[str]:
    listed = scan.macros.get(r"\input@path")
    return re.findall(r"\{([^{}]*)\}", _file_name(scan, listed.body)) if listed else []


def _file_name(scan: Scan, text: str) -> str:
    if "\\" in text:
        own = {r"\jobname": scan.document.root.path.stem, r"\currfiledir": ""}
        known = ChainMap(scan.macros, {name: Macro(name, (), body) for name, body in own.items()})
        text = re.sub(r"\\subfix\s*\{([^{}]*)\}", r"\1", written_out(text, known))
    return text.replace("{}", "").strip().strip('"')
