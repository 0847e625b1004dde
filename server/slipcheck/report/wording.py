"""What the formats share: which claims to show, their labels, the remedy and the summary."""

import os
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from slipcheck.results import Claim, FileReport, Fix, Position, Problem, Range, Related, Report, Verdict
from slipcheck.sources.formats import LATEX, format_of
from slipcheck.sources.source import Source
from slipcheck.sources.tex.pinpoint import pinpoint

Sources = Mapping[Path, Source | None]
# Controls, the marks that reorder text, surrogates, and line and paragraph separators.
UNPRINTABLE = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
CONTROL_PICTURES = 0x2400
LONGEST_SUGGESTION = 80


def slips(file: FileReport) -> list[Claim]:
    """The refuted claims, one for each slip."""
    refuted = [claim for claim in file.claims if claim.verdict == Verdict.REFUTED]
    # The first is always kept: the claim that it repeats may be in a file that was not asked for.
    return refuted[:1] + [claim for claim in refuted[1:] if not claim.repeats]


def entries(file: FileReport, everything: bool) -> list[Claim | Problem]:
    """What to show of a file, in the order of its text."""
    chosen: list[Claim | Problem] = [*file.problems, *(file.claims if everything else slips(file))]
    return sorted(chosen, key=lambda entry: (entry.line, entry.column))


def suspects(report: Report) -> list[tuple[Path, Claim]]:
    """The likeliest first."""
    found = [(file.path, claim) for file in report.files for claim in file.claims if claim.is_suspect]
    return sorted(found, key=lambda pair: -(pair[1].confidence or 0))


def listed(report: Report, everything: bool, review: bool) -> list[tuple[Path, Claim | Problem]]:
    """The entries of every file, and after them the suspects if those are asked for."""
    shown = [(file.path, entry) for file in report.files for entry in entries(file, everything)]
    later = suspects(report) if review else []
    return [*(pair for pair in shown if pair not in later), *later]


def level(entry: Claim | Problem) -> str:
    """`error`, `warning`, or else the verdict."""
    if isinstance(entry, Problem):
        return "error"
    return (entry.severity or "error") if entry.verdict == Verdict.REFUTED else entry.verdict.value


def label(entry: Claim | Problem) -> str:
    """Such as `error[false-step]` or `verified[exact]`."""
    if isinstance(entry, Problem):
        return level(entry)
    if entry.is_suspect:
        return f"suspect[{entry.confidence:.0%}]"
    detail = {Verdict.REFUTED: entry.rule, Verdict.VERIFIED: entry.method}.get(entry.verdict)
    return f"{level(entry)}[{detail}]" if detail else level(entry)


def remedy(claim: Claim, source: Source | None) -> str:
    """The repair or the directive to suggest, or nothing."""
    if claim.directive:
        comment = (format_of(source.path) if source else LATEX).directive
        return directive_effect(comment.format(claim.directive))
    if claim.fix is None or source is None:
        return ""
    fix = claim.fix
    places = [related.range for related in claim.related if related.path == source.path]
    side = next((span for span in (*places, claim.range) if contains(span, fix.range)), fix.range)
    before, after = quote(source, Range(side.start, fix.range.start)), quote(source, Range(fix.range.end, side.end))
    repaired = one_line(before + fix.text + after)
    if 0 < len(repaired) <= LONGEST_SUGGESTION:
        return f"did you mean `{repaired}`?"
    return describe_fix(source, fix)


def directive_effect(directive: str) -> str:
    """What a suggested directive was seen to do when it was tried."""
    return f"adding `{directive}` verifies this step and changes no other verdict; it holds to the end of the section"


def describe_fix(source: Source, fix: Fix) -> str:
    """Such as "replace `2\\pi r` with `4\\pi r`", with enough around the edit to tell where in its line it is."""
    first, last = fix.range.start, fix.range.end
    before, after = source.line(first.line)[: first.column - 1], source.line(last.line)[last.column - 1 :]
    typed = quote(source, fix.range)
    found = pinpoint(before + typed + after, len(before), len(before) + len(typed), fix.text)
    old, new = map(shorten, found or (typed, fix.text))
    edit = f"replace `{old}` with `{new}`" if old and new else f"remove `{old}`" if old else f"insert `{new}`"
    return edit if found else f"{edit} at line {first.line}, column {first.column}"


def contains(outer: Range, inner: Range) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def quote(source: Source, span: Range) -> str:
    return source.text[offset(source, span.start) : offset(source, span.end)]


def offset(source: Source, position: Position) -> int:
    return source.offset(position.line, position.column)


def summary_line(report: Report) -> str:
    """It counts every verdict, so that silence is not taken for proof."""
    counts, files = report.summary, count(len(report.files), "file")
    distinct = sum(len(slips(file)) for file in report.files)
    problems = sum(len(file.problems) for file in report.files)
    refuted = f"{counts['refuted']} refuted" + f" ({count(distinct, 'slip')})" * (distinct != counts["refuted"])
    known = sum(claim.baselined for file in report.files for claim in file.claims)
    undecided = f"{counts['inconclusive']} inconclusive" + f" ({known} in the baseline)" * bool(known)
    others = [f"{counts['verified']} verified", undecided, f"{counts['given']} given"]
    text = ", ".join([refuted, *others]) if any(counts.values()) else "nothing to check: no claims"
    return f"{text} in {files}" + f"; {count(problems, 'problem')}" * bool(problems)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def one_line(text: str) -> str:
    return " ".join(text.split())


def printable(text: str) -> str:
    """The same number of characters, none of which can move the cursor, start a line or reorder the text."""
    return text if text.isprintable() else "".join(map(_picture, text))


def _picture(character: str) -> str:
    if character in "\t\r\n":
        return " "
    if character < " ":
        return chr(CONTROL_PICTURES + ord(character))
    return "\N{REPLACEMENT CHARACTER}" if unicodedata.category(character) in UNPRINTABLE else character


def details(entry: Claim | Problem, source: Source | None) -> list[str]:
    """The evidence and the remedy, for a format that cannot point at the source."""
    if isinstance(entry, Problem):
        return []
    lines = [f"{_subject(related, source)}: {related.message}" for related in entry.related]
    return [printable(line) for line in (*lines, *(f"{kind}: {text}" for kind, text in footnotes(entry, source)))]


def _subject(related: Related, source: Source | None) -> str:
    """A label that quotes its own mathematics, as that of a fact does, needs only its place."""
    if source is None or related.path != source.path:
        return f"{related.path.name}, line {related.range.start.line}"
    return (
        f"line {related.range.start.line}" if "`" in related.message else f"`{shorten(quote(source, related.range))}`"
    )


def footnotes(claim: Claim, source: Source | None) -> list[tuple[str, str]]:
    """Context is a `note`, and the remedy is `help`."""
    notes = [("note", note) for note in [f"read as `{claim.reading}`"] * bool(claim.reading) + list(claim.notes)]
    if claim.is_suspect or claim.verdict == Verdict.REFUTED:
        notes += [("note", reason) for reason in claim.reasons]
    if claim.repeats:
        return [*notes, ("note", "this is the same slip as in the step before")]
    help_text = remedy(claim, source)
    return notes + [("help", help_text)] * bool(help_text)


def shorten(text: str) -> str:
    text = one_line(text)
    return text if len(text) <= LONGEST_SUGGESTION else text[: LONGEST_SUGGESTION - 3] + "..."


def repository_path(path: Path) -> Path:
    """Relative to the checkout in GitHub Actions, or else to the working directory, if it is inside that."""
    folder = Path(os.path.realpath(os.environ.get("GITHUB_WORKSPACE") or Path.cwd()))
    return path.relative_to(folder) if path.is_relative_to(folder) else path
