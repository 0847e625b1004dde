"""One claim or problem as a row of the HTML report."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from slipcheck.report.figures import Typeset
from slipcheck.report.html_prose import prose, text
from slipcheck.report.json_report import shown_path
from slipcheck.report.svg import render_plot
from slipcheck.report.wording import one_line, quote, remedy
from slipcheck.results import Claim, Problem, Related, Verdict
from slipcheck.services.questions.curves import Plot
from slipcheck.sources.source import Source

MARKS = {Verdict.VERIFIED: "✓", Verdict.REFUTED: "✗", Verdict.INCONCLUSIVE: "?", Verdict.GIVEN: "•"}


class Said(NamedTuple):
    """The words about a claim, by where they are shown."""

    message: str
    evidence: tuple[str, ...] = ()
    folded: tuple[str, ...] = ()

    @property
    def lines(self) -> tuple[str, ...]:
        return self.message, *self.evidence, *self.folded


def said_of(claim: Claim, source: Source | None) -> Said:
    help_text = remedy(claim, source)
    if claim.verdict == Verdict.INCONCLUSIVE and not claim.is_suspect:
        return Said(" · ".join(filter(None, [claim.message, help_text])), folded=claim.notes)
    if claim.verdict != Verdict.REFUTED and not claim.is_suspect:
        return Said(" · ".join([claim.message + f" ({claim.method})" * bool(claim.method), *claim.notes]))
    evidence = (*(_labelled(claim, related, source) for related in claim.related), help_text)
    folded = (*claim.reasons, *claim.notes, claim.reading and f"read as `{claim.reading}`")
    return Said(claim.message, tuple(filter(None, evidence)), tuple(filter(None, folded)))


def _labelled(claim: Claim, related: Related, source: Source | None) -> str:
    if source is None or related.path != source.path:
        return f"{related.path.name}, line {related.range.start.line}: {related.message}"
    if "`" in related.message:
        return f"line {related.range.start.line}: {related.message}"
    typed, is_left = quote(source, related.range), related.range.start < claim.range.start
    if related.message.startswith("this is") and (claim.typed.startswith if is_left else claim.typed.endswith)(typed):
        return f"the {'left' if is_left else 'right'} side{related.message.removeprefix('this')}"
    return f"`{one_line(typed)}`: {related.message}"


def problem_row(path: Path, problem: Problem) -> str:
    head = f'<span class="verdict">! problem</span> <span class="place">{text(shown_path(path))}:{problem.line}</span>'
    return f'<div class="step card refuted"><p>{head}</p><p>{prose(problem.message, {})}</p></div>'


def card(anchor: str, path: Path, claim: Claim, formula: str, body: str) -> str:
    """A finding or a suspect, which stands away from its neighbours."""
    verdict = f"suspect, {claim.confidence:.0%}" if claim.is_suspect else claim.verdict
    place = f"{text(shown_path(path))}:{claim.line}" + f", cell {claim.cell}" * bool(claim.cell)
    head = f'<span class="verdict">{MARKS[claim.verdict]} {verdict}</span> <span class="place">{place}</span>'
    rule = f' <span class="rule">{claim.rule}</span>' * bool(claim.rule)
    parts = f'<p>{head}{rule}</p><div class="formula">{formula}</div>{body}'
    return f'<div class="step card {claim.verdict}" id="{anchor}">{parts}</div>'


def row(anchor: str, claim: Claim, formula: str, body: str, is_later: bool) -> str:
    place = f"cell {claim.cell}" if claim.cell else claim.line
    head = (
        f'<span class="line">{place}</span><span class="verdict" title="{claim.verdict}">{MARKS[claim.verdict]}</span>'
    )
    parts = f'{head}<div><div class="formula">{formula}</div>{body}</div>'
    return f'<div class="step {claim.verdict}{" later" * is_later}" id="{anchor}">{parts}</div>'


def formula_of(claim: Claim, source: Source | None, typeset: Typeset | None, is_later: bool = False) -> str:
    """A later link leaves out its left side, which is in the row above."""
    if typeset and typeset.whole:
        return typeset.later if is_later else typeset.whole
    return f"<code>{text(one_line(typeset.source if typeset else claim.typed if source else ''))}</code>"


def explanation(said: Said, phrases: Mapping[str, str], plot: Plot | None) -> Iterator[str]:
    def listed(lines: tuple[str, ...]) -> str:
        return "<ul>" + "".join(f"<li>{prose(line, phrases)}</li>" for line in lines) + "</ul>"

    yield f'<p class="reason">{prose(said.message, phrases)}</p>'
    if said.evidence:
        yield listed(said.evidence)
    if plot:
        style = "rings" if plot.discrete else "dashed"
        sides = f'<b class="left">Left side</b> (solid) and <b class="right">right side</b> ({style})'
        caption = f"{sides} {prose(plot.caption, phrases)}. The dotted line is the counterexample."
        yield f"<figure>{render_plot(plot)}<figcaption>{caption}</figcaption></figure>"
    if said.folded:
        yield f"<details><summary>Reasons and assumptions</summary>{listed(said.folded)}</details>"
