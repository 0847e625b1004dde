"""The `html` format: one page for co-authors, with no script and nothing to fetch. What needs a look comes first."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from slipcheck.engine.plan import Plan
from slipcheck.report import html_steps as steps
from slipcheck.report.figures import Figures, make_figures
from slipcheck.report.graphs import Line, claims_of, render_graph, result_graphs
from slipcheck.report.html_prose import phrases_in, text
from slipcheck.report.json_report import shown_path
from slipcheck.report.sections import Section, sections_of
from slipcheck.report.wording import Sources, slips, summary_line, suspects
from slipcheck.results import Claim, Report, Verdict
from slipcheck.services.localization.graph import Graph, Key
from slipcheck.version import __version__

POLICY = "default-src 'none'; style-src 'unsafe-inline'"
COLUMNS = (Verdict.VERIFIED, Verdict.REFUTED, Verdict.INCONCLUSIVE, Verdict.GIVEN)
# Each part of the page, by its anchor: its heading, and what a reader who has never used slipcheck must know of it.
PARTS = {
    "findings": ("Findings", "Each of these steps is presented as true, and fails a test."),
    "suspects": (
        "Suspects",
        "These fail a test too, but may have an innocent explanation. The likeliest slip is first.",
    ),
    "sections": (
        "How much was checked",
        "The share that was verified or refuted, of all but definitions and premises.",
    ),
    "inconclusive": (
        "Unchecked results",
        "These are for a person to check. Where the sides differ, slipcheck may lack a fact or misread a symbol.",
    ),
    "verified": (
        "Verified steps",
        "These hold, given the stated facts. A numeric one was tested at sampled points: evidence, but not proof.",
    ),
    "given": ("Definitions and premises", "These were taken on trust."),
}


@dataclass(frozen=True)
class Page:
    sources: Sources
    claims: dict[Key, Claim]
    numbers: dict[Path, int]  # of the files, for anchors
    figures: Figures
    graphs: dict[Key, Graph]


def render_html(report: Report, plan: Plan, jobs: int | None = None, review: bool = False) -> str:
    """The suspects are folded away unless a `review` is asked for."""
    claims, sections = claims_of(report), sections_of(report, plan)
    phrases = {key: phrases_in(steps.said_of(claim, plan.sources.get(key.path)).lines) for key, claim in claims.items()}
    figures = make_figures(report, plan, phrases, jobs)
    numbers = {file.path: number for number, file in enumerate(report.files)}
    page = Page(plan.sources, claims, numbers, figures, result_graphs(claims))
    findings = [steps.problem_row(file.path, problem) for file in report.files for problem in file.problems]
    findings += [_card(page, file.path, claim) for file in report.files for claim in slips(file)]
    doubted = [_card(page, path, claim) for path, claim in suspects(report)]
    sizes = Counter(claim.verdict.value for own in sections for _, claim in own.claims if not claim.is_suspect)
    sizes.update(findings=len(findings), suspects=len(doubted), sections=len(sections))
    contents = {"findings": findings, "suspects": doubted, "sections": list(_coverage(sections))}
    contents |= {name: list(_listing(page, sections, Verdict(name))) for name in PARTS if name not in contents}
    folded = {"verified", "given"} | (set() if review else {"suspects"})
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        "<title>slipcheck report</title>",
        f"<style>\n{files(__package__).joinpath('page.css').read_text('utf-8')}</style>\n</head>\n<body>",
        f"<h1>slipcheck report</h1>\n<p>{summary_line(report)}</p>",
        *(f"<p>Some formulas were not typeset or plotted: {text(cause)}.</p>" for cause in sorted(figures.failures)),
        "<nav>",
        *(f'<a href="#{name}">{_heading(name, sizes[name])}</a>' for name in PARTS if sizes[name]),
        "</nav>",
        *(_part(name, sizes[name], contents[name], name not in folded) for name in PARTS if sizes[name]),
        f"<footer>Made by slipcheck {__version__}.</footer>\n</body>\n</html>\n",
    ]
    # In ASCII the page is the same whatever the encoding of standard output.
    return "\n".join(lines).encode("ascii", "xmlcharrefreplace").decode()


def _heading(name: str, size: int) -> str:
    return PARTS[name][0] + f" ({size})" * (name != "sections")


def _part(name: str, size: int, contents: list[str], is_open: bool) -> str:
    start = f'<details id="{name}"{" open" * is_open}><summary><h2>{_heading(name, size)}</h2></summary>'
    return "\n".join([start, f'<p class="legend">{PARTS[name][1]}</p>', *contents, "</details>"])


def _coverage(sections: list[Section]) -> Iterator[str]:
    heads = "".join(f'<th class="{verdict}"><span class="verdict">{verdict}</span></th>' for verdict in COLUMNS)
    yield f'<div class="table"><table><tr><th>Section</th><th colspan="2">Checked</th>{heads}</tr>'
    for number, section in enumerate(sections):
        claims = [claim for _, claim in section.claims]
        is_linked = any(claim.verdict == Verdict.INCONCLUSIVE and not claim.is_suspect for claim in claims)
        title = f'<a href="#inconclusive-{number}">{_title(section)}</a>' if is_linked else _title(section)
        yield _share(title, claims)
    if len(sections) > 1:
        yield _share("<b>In all</b>", (claim for section in sections for _, claim in section.claims))
    yield "</table></div>"


def _share(title: str, claims: Iterable[Claim]) -> str:
    counts = Counter(claim.verdict for claim in claims)
    total, start, bars = counts.total() - counts[Verdict.GIVEN], 0, []
    for verdict in COLUMNS[:3]:
        bars.append(f'<rect class="{verdict}" x="{start}" width="{counts[verdict]}" height="1"/>')
        start += counts[verdict]
    bar = f'<svg class="bar" viewBox="0 0 {total} 1" preserveAspectRatio="none">{"".join(bars)}</svg>' * bool(total)
    # Rounded down, so that 100% means all.
    share = f"{100 * (total - counts[Verdict.INCONCLUSIVE]) // total}%" if total else "&ndash;"
    cells = "".join(f"<td>{counts[verdict] or ''}</td>" for verdict in COLUMNS)
    return f"<tr><td>{title}</td><td>{share}</td><td>{bar}</td>{cells}</tr>"


def _title(section: Section) -> str:
    return text(section.title or shown_path(section.path) + f":{section.line}" * (section.line > 1))


def _listing(page: Page, sections: list[Section], verdict: Verdict) -> Iterator[str]:
    """The claims with one verdict, section by section. A row gives only its line, so each new file is named."""
    for number, section in enumerate(sections):
        named: Path | None = None
        was_listed = False
        for path, claim in section.claims:
            is_listed = claim.verdict == verdict and not claim.is_suspect
            if is_listed and path != named:
                anchor = f' id="{verdict}-{number}"' * (named is None)
                place = f'<span class="place">{text(shown_path(path))}</span>'
                yield f"<h3{anchor}>{text(section.title)} {place}</h3>"
                named = path
            if is_listed:
                yield _row(page, path, claim, was_listed)
            was_listed = is_listed


def _row(page: Page, path: Path, claim: Claim, follows_on: bool) -> str:
    key = Key(path, claim.line, claim.column)
    typeset = page.figures.typeset.get(key)
    is_later = bool(follows_on and typeset and typeset.later)
    formula = steps.formula_of(claim, page.sources.get(path), typeset, is_later)
    return steps.row(_anchor(page, key), claim, formula, _body(page, key, claim), is_later)


def _card(page: Page, path: Path, claim: Claim) -> str:
    key = Key(path, claim.line, claim.column)
    formula = steps.formula_of(claim, page.sources.get(path), page.figures.typeset.get(key))
    return steps.card(_anchor(page, key), path, claim, formula, _body(page, key, claim))


def _body(page: Page, key: Key, claim: Claim) -> str:
    said, figures = steps.said_of(claim, page.sources.get(key.path)), page.figures
    parts = steps.explanation(said, figures.phrases.get(key, {}), figures.plots.get(key))
    graph = page.graphs.get(key)
    return "".join(parts) + (render_graph(graph, {own: _line(page, own, key) for own in graph}) if graph else "")


def _line(page: Page, key: Key, result: Key) -> Line:
    claim = page.claims[key]
    place = f"{text(key.path.name)}:" * (key.path != result.path) + str(key.line)
    # The second link that a wrong line breaks has no row of its own.
    link = place if claim.repeats else f'<a href="#{_anchor(page, key)}">{place}</a>'
    formula = steps.formula_of(claim, page.sources.get(key.path), page.figures.typeset.get(key))
    return Line(claim.verdict, link, formula)


def _anchor(page: Page, key: Key) -> str:
    return f"file{page.numbers[key.path]}-{key.line}-{key.column}"
