"""What a localization found, as notes on lines. A note moves with the text, and ends when its own lines change."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from slipcheck.results import Claim, Location, Position, Range, Related, Verdict
from slipcheck.services.localization.result import Entry, Localization
from slipcheck.sources.source import Source, difference

SUSPECTED, UNDECIDED, SUMMARY = "suspected", "undecided", "localized"
MOST_UNDECIDED = 8
# A line with one of these may change the meaning of every other.
FAR_REACHING = re.compile(r"slipcheck\s*:|\\(?:(?:re)?newcommand|def|Declare|let)")
LINES_NAMED = re.compile(r"\b(?P<lines>lines? \d+(?: and \d+)?)(?: of (?P<file>[^\s,;:]+))?")


@dataclass(frozen=True)
class Note:
    path: Path
    claim: Claim
    grounds: tuple[Location, ...]  # the other lines that it depends on


def notes_of(result: Localization) -> list[Note]:
    notes = [Note(own.path, replace(own.claim, message=own.message), own.grounds) for own in result.faulty if own.claim]
    notes += [_remark(own, SUSPECTED, own.message) for own in result.suspected]
    for rank, entry in enumerate(result.undecided[:MOST_UNDECIDED], 1):
        standing = f"unchecked step {rank} of {len(result.undecided)}" if result.upstream else "undecided"
        notes.append(_remark(entry, UNDECIDED, f"{standing}: {entry.message}"))
    if result.upstream:
        links = tuple(Related(own.path, own.claim.range, own.claim.message) for own in notes)
        summary = _remark(result.upstream.steps[-1], SUMMARY, "; ".join((result.summary, *result.upstream.remarks)))
        places = tuple(Location(own.path, own.range) for own in result.upstream.steps)
        notes.append(Note(summary.path, replace(summary.claim, related=links), places))
    return notes


def _remark(entry: Entry, rule: str, message: str) -> Note:
    column = entry.range.start.column
    claim = Claim(entry.line, column, Verdict.INCONCLUSIVE, entry.range, message, rule=rule, severity="information")
    return Note(entry.path, claim, entry.grounds)


def further_claims(notes: Iterable[Note], path: Path, shown: Iterable[Claim]) -> Iterator[Claim]:
    """Those that the live checks do not flag already, and that the baseline does not list."""
    signs = {(claim.line, claim.column) for claim in shown if not claim.is_suspect}
    own = (note.claim for note in notes if note.path == path)
    return (claim for claim in own if claim.verdict != Verdict.REFUTED or (claim.line, claim.column) not in signs)


def notes_on(notes: Iterable[Note], path: Path, line: int) -> list[Claim]:
    own = (note.claim for note in notes if note.path == path)
    return [claim for claim in own if claim.range.start.line <= line <= claim.range.end.line]


def without_file(notes: Iterable[Note], path: Path) -> list[Note]:
    return [note for note in notes if path not in (note.path, *(own.path for own in note.grounds))]


def after_edit(notes: list[Note], before: Source, after: Source) -> list[Note]:
    if not notes:
        return notes
    start, old_end, new_end = difference(before.text, after.text)
    (first, _), (last, column) = before.position(start), before.position(old_end)
    new_last, new_column = after.position(new_end)
    # Whole lines that are put in or taken out leave the line after them as it was.
    moved = last if column == new_column == 1 else last + 1
    texts = (before.text[before.offset(first) : old_end], after.text[after.offset(first) : new_end])
    if any(FAR_REACHING.search(text) for text in texts):
        return []

    def is_touched(path: Path, span: Range) -> bool:
        return path == before.path and span.start.line < moved and first <= span.end.line

    def shifted(path: Path, span: Range) -> Range:
        shift = new_last - last if path == before.path and span.start.line >= moved else 0
        return Range(*(Position(own.line + shift, own.column) for own in (span.start, span.end)))

    def renumbered(path: Path, message: str) -> str:
        def number(line: re.Match[str]) -> str:
            return str(int(line[0]) + (new_last - last) * (int(line[0]) >= moved))

        def named(found: re.Match[str]) -> str:
            is_edited = found["file"] == before.path.name if found["file"] else path == before.path
            return re.sub(r"\d+", number, found["lines"]) + found[0][len(found["lines"]) :] if is_edited else found[0]

        return LINES_NAMED.sub(named, message)

    def linking(other: Related) -> Related:
        return Related(other.path, shifted(other.path, other.range), renumbered(other.path, other.message))

    def moving(note: Note) -> Note:
        claim, span = note.claim, shifted(note.path, note.claim.range)
        claim = replace(
            claim,
            line=claim.line + span.start.line - claim.range.start.line,
            range=span,
            message=renumbered(note.path, claim.message),
            fix=claim.fix and replace(claim.fix, range=shifted(note.path, claim.fix.range)),
            related=tuple(map(linking, claim.related)),
        )
        return Note(note.path, claim, tuple(Location(own.path, shifted(own.path, own.range)) for own in note.grounds))

    places = ((note, (Location(note.path, note.claim.range), *note.grounds)) for note in notes)
    return [moving(note) for note, own in places if not any(is_touched(place.path, place.range) for place in own)]
