"""The `full` format, which reads like rustc's, and the `concise` one."""

from collections.abc import Iterator
from pathlib import Path

from slipcheck.report.colour import Paint, plain
from slipcheck.report.excerpt import Mark, excerpt
from slipcheck.report.json_report import shown_path
from slipcheck.report.wording import Sources, contains, footnotes, label, level, listed, printable, summary_line
from slipcheck.results import Claim, Position, Problem, Range, Report


def render_concise(report: Report, everything: bool = False, paint: Paint = plain, review: bool = False) -> str:
    lines = [
        f"{_place(path, entry)}: {paint(level(entry), label(entry))}: {printable(entry.message)}"
        for path, entry in listed(report, everything, review)
    ]
    return "\n".join([*lines, paint("strong", summary_line(report))]) + "\n"


def render_full(
    report: Report, sources: Sources, everything: bool = False, paint: Paint = plain, review: bool = False
) -> str:
    blocks = ["\n".join(_block(path, entry, sources, paint)) for path, entry in listed(report, everything, review)]
    return "\n\n".join([*blocks, paint("strong", summary_line(report))]) + "\n"


def _place(path: Path, at: Claim | Problem | Position) -> str:
    return f"{printable(shown_path(path))}:{at.line}:{at.column}"


def _block(path: Path, entry: Claim | Problem, sources: Sources, paint: Paint) -> Iterator[str]:
    marks = {path: [Mark(_focus(path, entry), style=level(entry))]}
    notes = []
    for related in entry.related if isinstance(entry, Claim) else ():
        if related.path == path and _surrounds(related.range, marks[path][0].range):
            notes.append(("note", related.message))
        else:
            marks.setdefault(related.path, []).append(Mark(related.range, related.message))
    margin = max(len(str(mark.range.end.line)) for own in marks.values() for mark in own)
    indent = " " * margin
    bar = paint("margin", f"{indent} |")
    yield paint(level(entry), label(entry)) + paint("strong", f": {printable(entry.message)}")
    yield f"{indent}{paint('margin', '-->')} {_place(path, entry)}"
    for own, own_marks in marks.items():
        source = sources.get(own)
        if source is None:
            notes += [("note", f"{_place(own, mark.range.start)}: {mark.text}") for mark in own_marks if mark.text]
            continue
        if own != path:
            yield from (bar, f"{indent}{paint('margin', ':::')} {_place(own, own_marks[0].range.start)}")
        yield bar
        yield from excerpt(source, own_marks, margin, paint)
    if isinstance(entry, Claim):
        notes += footnotes(entry, sources.get(path))
    if notes:
        yield bar
    for kind, text in notes:
        yield f"{indent} {paint('margin', '=')} {paint('strong', kind)}: {printable(text)}"


def _surrounds(outer: Range, inner: Range) -> bool:
    """A fact from the claim's own formula is placed at all of that formula, which is too much to underline."""
    return outer.start < inner.start and inner.end < outer.end


def _focus(path: Path, entry: Claim | Problem) -> Range:
    """The relation sign alone, if the side after it has a label of its own."""
    if isinstance(entry, Problem):
        return Range(*[Position(entry.line, entry.column)] * 2)
    whole = entry.range
    inside = [own.range.start for own in entry.related if own.path == path and contains(whole, own.range)]
    starts_at_sign = whole.start == Position(entry.line, entry.column)
    return Range(whole.start, min(inside)) if inside and starts_at_sign and min(inside) > whole.start else whole
