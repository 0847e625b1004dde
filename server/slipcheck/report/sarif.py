"""The `sarif` format: SARIF 2.1.0, for code scanning."""

import json
import os
from pathlib import Path
from typing import Any
from urllib.parse import quote_from_bytes

from slipcheck.report.rule_pages import rule_page
from slipcheck.report.wording import Sources, describe_fix, details, level, listed, printable, repository_path
from slipcheck.results import Claim, Position, Problem, Range, Report, Verdict
from slipcheck.rules import RULES, Rule
from slipcheck.sources.source import Source
from slipcheck.version import __version__

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# Code scanning wants a rule for every result, also for those that break none.
OTHER_RULES = {
    "problem": "A bad directive or setting, an unreadable file, or a limit exceeded",
    "claim": "A suspect: it failed a test, but is not likely enough to be a slip to be flagged",
}


def render_sarif(report: Report, sources: Sources, review: bool = False) -> str:
    """GitHub makes an alert of every result, whatever its `kind`, so a claim in good order is only counted."""
    others = [{"id": name, "shortDescription": {"text": text}} for name, text in OTHER_RULES.items()]
    driver = {"name": "slipcheck", "version": __version__, "rules": [*map(_rule, RULES.values()), *others]}
    results = [_result(path, entry, sources.get(path)) for path, entry in listed(report, False, review)]
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "newlineSequences": ["\r\n", "\n", "\r"],
        "results": results,
        "properties": {"summary": report.summary},
    }
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def _rule(rule: Rule) -> dict[str, Any]:
    page = rule_page(rule)
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.meaning},
        "help": {"text": page, "markdown": page},
    }


def _result(path: Path, entry: Claim | Problem, source: Source | None) -> dict[str, Any]:
    message = _message(entry.message, *details(entry, source))
    if isinstance(entry, Problem):
        place = _location(path, Range(*[Position(entry.line, entry.column)] * 2))
        return {"ruleId": "problem", "level": "error", "message": message, "locations": [place]}
    refuted = entry.verdict == Verdict.REFUTED
    result = {
        "ruleId": entry.rule if refuted and entry.rule else "claim",
        "kind": "fail" if refuted else "open",
        "level": level(entry) if refuted else "none",
        "message": message,
        "locations": [_location(path, entry.range)],
        "relatedLocations": [
            {"id": number, "message": _message(related.message), **_location(related.path, related.range)}
            for number, related in enumerate(entry.related, 1)
        ],
    }
    if entry.fix and not entry.repeats:
        replacement = {"deletedRegion": _region(entry.fix.range), "insertedContent": {"text": entry.fix.text}}
        change = {"artifactLocation": _artifact(path), "replacements": [replacement]}
        words = describe_fix(source, entry.fix) if source else "one edit that makes the step hold"
        result["fixes"] = [{"description": _message(words), "artifactChanges": [change]}]
    return result


def _message(*lines: str) -> dict[str, str]:
    """In SARIF `{0}` is a placeholder and `[a](b)` is a link, and mathematics is full of both."""
    text = "\n".join(map(printable, lines))
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _location(path: Path, span: Range) -> dict[str, Any]:
    return {"physicalLocation": {"artifactLocation": _artifact(path), "region": _region(span)}}


def _artifact(path: Path) -> dict[str, str]:
    shown = repository_path(path)
    return {"uri": shown.as_uri() if shown.is_absolute() else quote_from_bytes(os.fsencode(shown.as_posix()))}


def _region(span: Range) -> dict[str, int]:
    start, end = span.start, span.end
    return {"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column}
