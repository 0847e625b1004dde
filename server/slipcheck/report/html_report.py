"""The `html` format: one page for co-authors, with no script and nothing to fetch."""

from collections.abc import Iterator
from html import escape
from importlib.resources import files

from slipcheck.engine.plan import Plan
from slipcheck.report.figures import Figures, Typeset, make_figures
from slipcheck.report.graphs import claims_of, render_graph, result_graphs
from slipcheck.report.json_report import shown_path
from slipcheck.report.svg import render_plot
from slipcheck.report.wording import details, entries, one_line, printable, quote, remedy, summary_line
from slipcheck.results import Claim, FileReport, Problem, Report, Verdict
from slipcheck.services.localization.graph import Key
from slipcheck.services.questions.curves import Plot
from slipcheck.sources.source import Source
from slipcheck.version import __version__

POLICY = "default-src 'none'; style-src 'unsafe-inline'"
MARKS = {Verdict.VERIFIED: "✓", Verdict.REFUTED: "✗", Verdict.INCONCLUSIVE: "?", Verdict.GIVEN: "•"}
HIDEABLE = (Verdict.VERIFIED, Verdict.INCONCLUSIVE, Verdict.GIVEN)
LONGEST_CAPTION = 64
LEGEND = (
    "A verified step holds given the stated facts; where the method is numeric, it was tested at sampled points, "
    "which is evidence and not proof. An inconclusive step was not decided. A given one is a definition, law or "
    "premise, and was taken on trust."
)


def render_html(report: Report, plan: Plan, jobs: int | None = None) -> str:
    figures = make_figures(report, plan, jobs)
    graphs = _graphs(report, plan)
    switches = (
        f'<label class="{verdict}"><input type="checkbox" id="show-{verdict}" checked> {_verdict(verdict)}</label>'
        for verdict in HIDEABLE
    )
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        "<title>slipcheck report</title>",
        f"<style>\n{files(__package__).joinpath('page.css').read_text('utf-8')}</style>\n</head>\n<body>",
        f"<h1>slipcheck report</h1>\n<p>{summary_line(report)}</p>",
        *(f"<p>Some formulas were not typeset or plotted: {_text(cause)}.</p>" for cause in sorted(figures.failures)),
        *_index(report),
        f"<p>{''.join(switches)}</p>",
        *(
            line
            for number, file in enumerate(report.files)
            for line in _section(number, file, plan.sources.get(file.path), figures, graphs)
        ),
        f"<footer>{LEGEND} Made by slipcheck {__version__}.</footer>\n</body>\n</html>\n",
    ]
    # In ASCII the page is the same whatever the encoding of standard output.
    return "\n".join(lines).encode("ascii", "xmlcharrefreplace").decode()


def _index(report: Report) -> list[str]:
    links = [
        f'<li><a href="#{_anchor(number, entry)}">{_text(shown_path(file.path))}:{entry.line}</a> '
        f"{_prose(entry.message)}</li>"
        for number, file in enumerate(report.files)
        for entry in entries(file, everything=False)
    ]
    return ["<nav><ol>", *links, "</ol></nav>"] if links else []


def _graphs(report: Report, plan: Plan) -> dict[Key, str]:
    claims, numbers = claims_of(report), {file.path: number for number, file in enumerate(report.files)}

    def describe(key: Key) -> tuple[str, str]:
        claim, source = claims[key], plan.sources.get(key.path)
        typed = one_line(source.line(key.line)).replace("&", "")[:LONGEST_CAPTION] if source else ""
        caption = f"{MARKS[claim.verdict]} {key.path.name}:{key.line}\u2003{typed}"
        return _anchor(numbers[key.path], claim), printable(caption)

    return {key: render_graph(graph, claims, describe) for key, graph in result_graphs(report).items()}


def _anchor(number: int, entry: Claim | Problem) -> str:
    return f"file{number}-{entry.line}-{entry.column}"


def _section(
    number: int, file: FileReport, source: Source | None, figures: Figures, graphs: dict[Key, str]
) -> Iterator[str]:
    if file.claims or file.problems:
        yield f"<h2>{_text(shown_path(file.path))}</h2>"
    for entry in entries(file, everything=True):
        if isinstance(entry, Problem):
            classes, verdict = "refuted", '<span class="verdict">! problem</span>'
            body = f'<p class="reason">{_prose(entry.message)}</p>'
        else:
            place = (file.path, entry.line, entry.column)
            formula, later = _formula(entry, source, figures.typeset.get(place))
            classes, verdict = entry.verdict + " later" * later, _verdict(entry.verdict)
            body = f'<div class="formula">{formula}</div>{_reason(entry, source, figures.plots.get(place))}'
            body += graphs.get(Key(*place), "")
        line = f'<span class="line">{entry.line}</span>'
        yield f'<div class="step {classes}" id="{_anchor(number, entry)}">{line}{verdict}<div>{body}</div></div>'


def _verdict(verdict: Verdict) -> str:
    return f'<span class="verdict">{MARKS[verdict]} {verdict}</span>'


def _formula(claim: Claim, source: Source | None, typeset: Typeset | None) -> tuple[str, bool]:
    """The markup, and whether it leaves out the left side, which is the row above."""
    if typeset and typeset.later and claim.verdict != Verdict.REFUTED:
        return typeset.later, True
    if typeset and typeset.whole:
        return typeset.whole, False
    typed = typeset.source if typeset else quote(source, claim.range) if source else ""
    return f"<code>{_text(one_line(typed))}</code>", False


def _reason(claim: Claim, source: Source | None, plot: Plot | None) -> str:
    if claim.repeats:
        return '<p class="reason">the same slip as in the step before</p>'
    if claim.verdict != Verdict.REFUTED:
        parts = [claim.message + f" ({claim.method})" * bool(claim.method), *claim.notes, remedy(claim, source)]
        return f'<p class="reason">{" · ".join(map(_prose, filter(None, parts)))}</p>'
    evidence = "".join(f"<li>{_prose(line)}</li>" for line in details(claim, source))
    headline = f'<p class="reason"><b>{_text(claim.rule or claim.verdict)}</b>: {_prose(claim.message)}</p>'
    return f'{headline}<ul class="evidence">{evidence}</ul>{_figure(plot) if plot else ""}'


def _figure(plot: Plot) -> str:
    held = f" at {', '.join(f'`{text}`' for text in plot.held)}" if plot.held else ""
    words = "; ".join([f"against `{plot.variable}`{held}", *plot.notes])
    style = "rings" if plot.discrete else "dashed"
    sides = f'<b class="left">Left side</b> (solid) and <b class="right">right side</b> ({style})'
    caption = f"{sides} {_prose(words)}. The dotted line is the counterexample."
    return f"<figure>{render_plot(plot)}<figcaption>{caption}</figcaption></figure>"


def _prose(message: str) -> str:
    """What a message puts between backticks is set as code."""
    return "".join(f"<code>{part}</code>" if at % 2 else part for at, part in enumerate(_text(message).split("`")))


def _text(text: str) -> str:
    return escape(printable(text))
