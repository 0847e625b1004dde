"""Findings as diagnostics: one for each slip, and one for each problem in a file."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from lsprotocol import types

from slipcheck.lsp.notebooks import in_cells
from slipcheck.lsp.notes import Note, further_claims
from slipcheck.lsp.positions import Page
from slipcheck.lsp.preferences import Preferences
from slipcheck.lsp.projects import Project
from slipcheck.results import Claim, Problem

SOURCE = "slipcheck"
PROBLEM = "problem"  # the code of a bad directive, an unreadable file or a limit exceeded
SUSPECT = "suspect"
Pages = Callable[[Project, Path], Page]
Shown = tuple[str, types.Diagnostic]  # with the URI of its file or cell


def project_diagnostics(
    project: Project, notes: list[Note], pages: Pages, preferences: Preferences
) -> Iterator[tuple[Path, list[Shown]]]:
    levels = {SUSPECT: "hint" if preferences.suspects else "off", **preferences.severity}
    for file in project.doubts.files:
        live = [claim for claim in file.claims if not claim.baselined]
        claims = [*live, *further_claims(notes, file.path, file.claims)]
        found = [problem_diagnostic(problem, pages(project, file.path), levels) for problem in file.problems]
        found += [claim_diagnostic(claim, project, file.path, pages, levels) for claim in claims]
        yield file.path, [shown for shown in found if shown]


def claim_diagnostic(
    claim: Claim, project: Project, path: Path, pages: Pages, levels: Mapping[str, str]
) -> Shown | None:
    code = SUSPECT if claim.is_suspect else claim.rule or ""
    severity = severity_of(code, "hint" if claim.is_suspect else claim.severity or "error", levels)
    if severity is None:
        return None
    related = [
        types.DiagnosticRelatedInformation(
            location=(page := pages(project, other.path)).location(*page.offsets(other.range)),
            message=in_cells(other.message, page),
        )
        for other in claim.related
    ]
    page = pages(project, path)
    place = page.location(*page.offsets(claim.range))
    chance = f" ({chance_of(claim.confidence or 0)})" if claim.is_suspect else ""
    return place.uri, types.Diagnostic(
        range=place.range,
        message=in_cells(claim.message, page) + chance,
        severity=severity,
        code=code,
        source=SOURCE,
        related_information=related or None,
    )


def problem_diagnostic(problem: Problem, page: Page, levels: Mapping[str, str]) -> Shown | None:
    if (severity := severity_of(PROBLEM, "warning", levels)) is None:
        return None
    start = page.source.offset(problem.line, problem.column)
    place = page.location(start, max(start, page.line_around(start)[1]))
    return place.uri, types.Diagnostic(
        range=place.range, message=problem.message, severity=severity, code=PROBLEM, source=SOURCE
    )


def chance_of(confidence: float) -> str:
    """Rounding must not make it certain."""
    return f"the chance of a real slip is about {min(confidence, 0.99):.0%}"


def severity_of(code: str, default: str, levels: Mapping[str, str]) -> types.DiagnosticSeverity | None:
    level = levels.get(code, default)
    return None if level == "off" else types.DiagnosticSeverity[level.capitalize()]
