"""What each final result rests on, drawn as a column of lines with an arc for each reliance."""

from collections.abc import Callable, Iterator, Mapping
from html import escape

from slipcheck.results import Claim, Report, Verdict
from slipcheck.services.localization.graph import Graph, Key, slice_of, sources_of

FEWEST_LINES, MOST_LINES = 4, 60
ROW, MARGIN, WIDTH = 22, 90, 640


def result_graphs(report: Report) -> dict[Key, Graph]:
    """A result is a claim that nothing rests on. One that comes from a single derivation's few lines needs no graph."""
    claims = claims_of(report)
    used = {key for claim in claims.values() for key in sources_of(claim)}
    results = [key for key, claim in claims.items() if key not in used and claim.rests_on]
    graphs = ((key, slice_of([key], claims.get)) for key in results)
    return {key: graph for key, graph in graphs if len({own[:2] for own in graph}) >= FEWEST_LINES}


def claims_of(report: Report) -> dict[Key, Claim]:
    return {Key(file.path, claim.line, claim.column): claim for file in report.files for claim in file.claims}


def render_graph(graph: Graph, claims: Mapping[Key, Claim], describe: Callable[[Key], tuple[str, str]]) -> str:
    """`describe` gives a claim's anchor and its caption. Of a long graph, the lines nearest the result are shown."""
    rows = {key: ROW * at + ROW // 2 for at, key in enumerate(list(graph)[-MOST_LINES:])}
    counts = ((verdict, sum(claims[key].verdict == verdict for key in graph)) for verdict in Verdict)
    summary = ", ".join(f"{count} {verdict}" for verdict, count in counts if count)
    shown = f"; the last {MOST_LINES} are drawn" * (len(graph) > MOST_LINES)
    parts = [*_arcs(graph, rows), *(_node(claims[key], y, *describe(key)) for key, y in rows.items())]
    picture = f'<svg viewBox="0 0 {WIDTH} {ROW * len(rows)}" class="graph">{"".join(parts)}</svg>'
    return f"<details><summary>Rests on {len(graph)} steps: {summary}{shown}</summary>{picture}</details>"


def _arcs(graph: Graph, rows: Mapping[Key, int]) -> Iterator[str]:
    for key, end in rows.items():
        for start in (rows[own] for own in graph[key] if own in rows):
            x = MARGIN - min((end - start - ROW) // 2, MARGIN)
            yield f'<path d="M{MARGIN} {start}C{x} {start} {x} {end} {MARGIN} {end}"/>'


def _node(claim: Claim, y: int, anchor: str, caption: str) -> str:
    dot, words = (
        f'<circle cx="{MARGIN}" cy="{y}" r="5"/>',
        f'<text x="{MARGIN + 12}" y="{y + 4}">{escape(caption)}</text>',
    )
    return f'<a href="#{anchor}" class="{claim.verdict}">{dot}{words}</a>'
