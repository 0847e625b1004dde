"""Findings as diagnostics: one for each slip, and one for each problem in a file."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from lsprotocol import types

from slipcheck.engine.run import build_report
from slipcheck.lsp.notes import Note, further_claims
from slipcheck.lsp.positions import Page
from slipcheck.lsp.projects import Project
from slipcheck.results import Claim, Problem

SOURCE = "slipcheck"
PROBLEM = "problem"  # the code of a bad directive, an unreadable file or a limit exceeded
Pages = Callable[[Project, Path], Page]


def project_diagnostics(
    project: Project, notes: list[Note], pages: Pages, levels: Mapping[str, str]
) -> Iterator[tuple[Path, list[types.Diagnostic]]]:
    shown = [(task, result.shown) for task, result in project.units if result.shown.claims or result.shown.problems]
    for file in build_report(project.plan, shown).files:
        claims = [*file.claims, *further_claims(notes, file.path, file.claims)]
        found = [problem_diagnostic(problem, pages(project, file.path), levels) for problem in file.problems]
        found += [claim_diagnostic(claim, project, file.path, pages, levels) for claim in claims]
        yield file.path, [diagnostic for diagnostic in found if diagnostic]


def claim_diagnostic(
    claim: Claim, project: Project, path: Path, pages: Pages, levels: Mapping[str, str]
) -> types.Diagnostic | None:
    severity = severity_of(claim.rule or "", claim.severity or "error", levels)
    related = [
        types.DiagnosticRelatedInformation(
            location=types.Location(uri=(page := pages(project, other.path)).uri, range=page.range(other.range)),
            message=other.message,
        )
        for other in claim.related
    ]
    if severity is None:
        return None
    return types.Diagnostic(
        range=pages(project, path).range(claim.range),
        message=claim.message,
        severity=severity,
        code=claim.rule,
        source=SOURCE,
        related_information=related or None,
    )


def problem_diagnostic(problem: Problem, page: Page, levels: Mapping[str, str]) -> types.Diagnostic | None:
    severity = severity_of(PROBLEM, "warning", levels)
    span = page.between(page.source.offset(problem.line, problem.column), page.line_end(problem.line))
    if severity is None:
        return None
    return types.Diagnostic(range=span, message=problem.message, severity=severity, code=PROBLEM, source=SOURCE)


def severity_of(code: str, default: str, levels: Mapping[str, str]) -> types.DiagnosticSeverity | None:
    level = levels.get(code, default)
    return None if level == "off" else types.DiagnosticSeverity[level.capitalize()]
