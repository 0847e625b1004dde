"""The JSON format. Its names and shapes are fixed; later releases only add to them."""

import json
import os
from pathlib import Path
from typing import Any

from slipcheck.results import Claim, Range, Report

SCHEMA = 1


def shown_path(path: Path) -> str:
    """Relative to the working directory if it is inside it."""
    folder = Path(os.path.realpath(Path.cwd()))
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()


def render_json(report: Report) -> str:
    return json.dumps(report_data(report)) + "\n"


def report_data(report: Report) -> dict[str, Any]:
    claims = [claim for file in report.files for claim in file.claims]
    paths = {own.path for claim in claims for places in (claim.related, claim.uses) for own in places}
    names = {path: shown_path(path) for path in paths}
    files = [
        {
            "path": shown_path(file.path),
            "claims": [_claim(claim, names) for claim in file.claims],
            "problems": [{"line": p.line, "column": p.column, "message": p.message} for p in file.problems],
        }
        for file in report.files
    ]
    return {"schema": SCHEMA, "files": files, "summary": report.summary}


def _range(span: Range) -> dict[str, Any]:
    return {
        "start": {"line": span.start.line, "column": span.start.column},
        "end": {"line": span.end.line, "column": span.end.column},
    }


def _claim(claim: Claim, names: dict[Path, str]) -> dict[str, Any]:
    return {
        "line": claim.line,
        "column": claim.column,
        "verdict": claim.verdict,
        "rule": claim.rule,
        "method": claim.method,
        "range": _range(claim.range),
        "message": claim.message,
        "checks": [{"name": check.name, "verdict": check.verdict} for check in claim.checks],
        "fix": claim.fix and {"range": _range(claim.fix.range), "text": claim.fix.text},
        "severity": claim.severity,
        "repeats": claim.repeats,
        "reading": claim.reading,
        "notes": claim.notes,
        "related": [{"path": names[r.path], "range": _range(r.range), "message": r.message} for r in claim.related],
        "directive": claim.directive,
        "confidence": claim.confidence,
        "reasons": claim.reasons,
        "uses": [{"path": names[own.path], "range": _range(own.range)} for own in claim.uses],
        **({"cell": claim.cell} if claim.cell else {}),
        **({"baselined": True} if claim.baselined else {}),
    }
