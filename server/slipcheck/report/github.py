"""The `github` format: workflow commands, which GitHub Actions turns into annotations."""

from pathlib import Path

from slipcheck.report.wording import Sources, details, level, listed, printable, repository_path, summary_line
from slipcheck.results import Claim, Problem, Report
from slipcheck.sources.source import Source

IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
IN_PROPERTY = {**IN_MESSAGE, ":": "%3A", ",": "%2C"}


def render_github(report: Report, sources: Sources, everything: bool = False, review: bool = False) -> str:
    lines = [_annotation(path, entry, sources.get(path)) for path, entry in listed(report, everything, review)]
    return "\n".join([*lines, summary_line(report)]) + "\n"


def _annotation(path: Path, entry: Claim | Problem, source: Source | None) -> str:
    title = (entry.rule or entry.verdict) if isinstance(entry, Claim) else "problem"
    properties = {"title": f"slipcheck ({title})", "file": repository_path(path).as_posix(), **_place(entry)}
    spelled = ",".join(f"{name}={_escape(str(value), IN_PROPERTY)}" for name, value in properties.items())
    message = "\n".join([printable(entry.message), *details(entry, source)])
    command = level(entry) if level(entry) in ("error", "warning") else "notice"
    return f"::{command} {spelled}::{_escape(message, IN_MESSAGE)}"


def _place(entry: Claim | Problem) -> dict[str, int]:
    if isinstance(entry, Problem):
        return {"line": entry.line, "col": entry.column}
    start, end = entry.range.start, entry.range.end
    # GitHub refuses columns on an annotation that spans lines.
    columns = {"col": start.column, "endColumn": end.column} if start.line == end.line else {}
    return {"line": start.line, "endLine": end.line, **columns}


def _escape(text: str, table: dict[str, str]) -> str:
    return printable("".join(table.get(character, character) for character in text))
