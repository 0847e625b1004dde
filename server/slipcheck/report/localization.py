"""A localization for the terminal: the pools as a grid of steps by queries, then what was found."""

from itertools import groupby

from slipcheck.report.json_report import shown_path
from slipcheck.services.localization.localize import Entry, Localization, Query

MARKS = {True: "x", False: "o", None: "?"}
LEGEND = "x holds a fault   o passed   ? cannot tell   . not in the pool"
WIDEST = 96


def render_localization(result: Localization) -> str:
    groups = (("error", result.faulty), ("suspected", result.suspected), ("undecided", result.undecided))
    entries = [line for kind, own in groups for line in _entries(result, kind, own)]
    blocks = [*_grids(result), [LEGEND] if result.pools else [], entries, [result.summary]]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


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
            lines.append(_printable(f"{place}: {label}: {steps}: {message}"))
    return lines


def _printable(text: str) -> str:
    """A document must not send control codes to the terminal."""
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in text)
