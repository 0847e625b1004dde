"""A localization for the terminal: the pools as a grid of steps by queries, then what was found."""

from itertools import groupby

from slipcheck.report.json_report import shown_path
from slipcheck.report.wording import printable
from slipcheck.services.localization.result import Entry, Localization, Query, Upstream

MARKS = {True: "x", False: "o", None: "?"}
LEGEND = "x holds a fault   o passed   ? cannot tell   . not in the pool"
WIDEST, MOST_LISTED = 96, 10


def render_localization(result: Localization) -> str:
    if result.upstream:
        return _upstream(result, result.upstream)
    groups = (("error", result.faulty), ("suspected", result.suspected), ("undecided", result.undecided))
    entries = [line for kind, own in groups for line in _entries(result, kind, own)]
    blocks = [*_grids(result), [LEGEND] if result.pools else [], entries, [result.summary]]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _upstream(result: Localization, upstream: Upstream) -> str:
    """The findings, then a short list for a person to go through."""
    found = [_entry(f"error[{own.claim.rule}]" if own.claim else "error", own) for own in result.faulty]
    found += [_entry("lost", upstream.lost_at)] if upstream.lost_at else []
    found += [_entry("suspected", own) for own in result.suspected if own != upstream.lost_at]
    listed = [_entry(f"unchecked ({own.probability:.0%})", own) for own in result.undecided[:MOST_LISTED]]
    lists = {"also unchecked": result.undecided[MOST_LISTED:], "given": upstream.given, "cleared": upstream.cleared}
    rest = [f"{name}: {_lines(own)}" for name, own in lists.items() if own]
    blocks = [found, list(upstream.remarks), listed, rest, [result.summary]]
    return "\n\n".join("\n".join(map(printable, block)) for block in blocks if block) + "\n"


def _entry(label: str, entry: Entry) -> str:
    return f"{shown_path(entry.path)}:{entry.line}:{entry.range.start.column}: {label}: {entry.message}"


def _lines(entries: tuple[Entry, ...]) -> str:
    files = groupby(sorted({(shown_path(own.path), own.line) for own in entries}), lambda place: place[0])
    return "; ".join(f"{name}:{', '.join(str(line) for _, line in own)}" for name, own in files)


def _grids(result: Localization) -> list[list[str]]:
    """One column for each step. A long derivation is cut into bands, each with only the queries that touch it."""
    bands = [range(start, min(start + WIDEST, result.steps + 1)) for start in range(1, result.steps + 1, WIDEST)]
    return [[_header(band), *rows, _footer(result, band)] for band in bands if (rows := _rows(result.pools, band))]


def _header(band: range) -> str:
    numbers = "".join(str(step).ljust(8) for step in band[::8])
    return f"{'step':>13}  {numbers}".rstrip()


def _rows(pools: tuple[Query, ...], band: range) -> list[str]:
    return [
        f"{number:>4} {query.method:<8}  " + "".join(MARKS[query.faulty] if s in query.steps else "." for s in band)
        for number, query in enumerate(pools, 1)
        if any(step in band for step in query.steps)
    ]


def _footer(result: Localization, band: range) -> str:
    marks = {entry.step: "?" for entry in result.undecided} | {entry.step: "~" for entry in result.suspected}
    marks |= {step: "^" for entry in result.faulty for step in range(entry.first_step or entry.step, entry.step + 1)}
    return (f"{'result':>13}  " + "".join(marks.get(step, " ") for step in band)).rstrip()


def _entries(result: Localization, kind: str, entries: tuple[Entry, ...]) -> list[str]:
    """Steps in a row that are undecided for one reason share a line."""
    lines = []
    for (_, message), own in groupby(enumerate(entries), lambda pair: (pair[1].step - pair[0], pair[1].message)):
        run = [entry for _, entry in own]
        for first, last in [(run[0], run[-1])] if kind == "undecided" else zip(run, run, strict=True):
            start = first.first_step or first.step
            steps = f"step {start}" if start == last.step else f"steps {start} to {last.step}"
            label = f"{kind}[{first.claim.rule}]" if first.claim else kind
            place = f"{shown_path(result.path)}:{first.range.start.line}:{first.range.start.column}"
            lines.append(printable(f"{place}: {label}: {steps}: {message}"))
    return lines
