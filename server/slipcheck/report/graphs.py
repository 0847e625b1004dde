"""What each final result rests on, drawn as a column of formulas with an arc for each reliance."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from slipcheck.report.html_steps import MARKS
from slipcheck.results import Claim, Report, Verdict
from slipcheck.services.localization.graph import Graph, Key, slice_of, sources_of

FEWEST_LINES, MOST_LINES = 4, 20
ROW, WIDTH, SPINE, WIDEST_ARC = 40, 56, 49, 60  # in pixels; the style sheet has the first two as well


class Line(NamedTuple):
    """A claim in a graph. Its place and its formula are HTML."""

    verdict: Verdict
    place: str
    formula: str


def claims_of(report: Report) -> dict[Key, Claim]:
    return {Key(file.path, claim.line, claim.column): claim for file in report.files for claim in file.claims}


def result_graphs(claims: Mapping[Key, Claim]) -> dict[Key, Graph]:
    """A result is a claim that nothing rests on, and that is no definition. One of only a few lines needs no graph."""
    used = {key for claim in claims.values() for key in sources_of(claim)}
    results = [key for key, own in claims.items() if key not in used and own.rests_on and own.verdict != Verdict.GIVEN]
    graphs = ((key, slice_of([key], claims.get)) for key in results)
    return {key: graph for key, graph in graphs if len({own[:2] for own in graph}) >= FEWEST_LINES}


def render_graph(graph: Graph, lines: Mapping[Key, Line]) -> str:
    """Of a long graph, the refuted lines and those nearest the result are drawn."""
    *before, result = graph
    nearest = [result]
    for key in nearest:
        nearest += [own for own in graph[key] if own not in nearest] if len(nearest) < MOST_LINES else []
    refuted = [key for key in before if lines[key].verdict == Verdict.REFUTED]
    kept = sorted(list(dict.fromkeys([*refuted, *nearest[1:]]))[: MOST_LINES - 1])
    rows = {key: ROW * at + ROW // 2 for at, key in enumerate([*kept, result])}
    counts = Counter(lines[key].verdict for key in before)
    shares = (f'<span class="verdict {own}">{counts[own]} {own}</span>' for own in Verdict if counts[own])
    summary = f"Seems to rest on {len(before)} steps: {', '.join(shares)}"
    summary += f"; {len(rows) - 1} are drawn" * (len(rows) < len(graph))
    dots = (f'<circle class="{lines[key].verdict}" cx="{SPINE}" cy="{y}" r="5"/>' for key, y in rows.items())
    picture = f'<svg width="{WIDTH}" height="{ROW * len(rows)}">{"".join([*_arcs(graph, rows), *dots])}</svg>'
    captions = "".join(_caption(lines[key]) for key in rows)
    return f'<details><summary>{summary}</summary><div class="graph">{picture}<ol>{captions}</ol></div></details>'


def _arcs(graph: Graph, rows: Mapping[Key, int]) -> Iterator[str]:
    for key, end in rows.items():
        for start in (rows[own] for own in graph[key] if own in rows):
            # A longer arc is wider, so that no two run together.
            skipped = abs(end - start) // ROW - 1
            x = SPINE - WIDEST_ARC * skipped // (skipped + 2)
            yield f'<path d="M{SPINE} {start}C{x} {start} {x} {end} {SPINE} {end}"/>'


def _caption(line: Line) -> str:
    sign = MARKS[line.verdict] * (line.verdict != Verdict.GIVEN)
    mark = f'<span class="verdict" title="{line.verdict}">{sign}</span>'
    return f'<li class="{line.verdict}">{mark}<span class="line">{line.place}</span><span>{line.formula}</span></li>'
