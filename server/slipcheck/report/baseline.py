"""Baselines: the findings that a project already knows of. docs/baselines.md defines the format.

An entry names a claim by its file and its text, never by its line, so it follows the text wherever that moves.
"""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from slipcheck.engine.plan import Volume
from slipcheck.report.wording import one_line, slips, suspects
from slipcheck.results import Claim, FileReport, Report, Verdict
from slipcheck.services.stored import replace_file
from slipcheck.sources.reading import UnreadableFileError, read_text

FORMAT, VERSION = "slipcheck-baseline", 1
FILE_NAME = "slipcheck.baseline.json"
# Comments, labels and alignment. Any other escaped character is matched first, and kept.
LAYOUT = re.compile(
    r"\\(?:label|tag\*?)\s*\{[^{}]*\}|\\no(?:number|tag)\b|\\\\(?:\[[-\d.]+[a-z]{2}\])?|(?P<kept>\\.)|%[^\r\n]*|&"
)
# Inside a matrix or `cases`, the same marks say where an entry stands.
ENVIRONMENT = re.compile(r"\\begin\s*\{(?:\w*matrix|array|\w?cases)")
LEADING_WORDS = 5
FIELDS = {"path": str, "formula": str, "after": str, "dismissed": bool}


class BaselineError(OSError):
    """A baseline cannot be read or written. The message names the file and the cause."""


class Entry(NamedTuple):
    path: Path
    formula: str
    after: str = ""  # the words before it, which only tell copies of one formula apart
    dismissed: bool = False  # someone said that it is no slip


Baseline = tuple[Entry, ...]
Found = tuple[Path, Claim]


def baseline_of(volume: Volume, workspace: Path | None = None) -> Path:
    """The baseline of a document, or the place for it if there is none yet."""
    settings, document = volume.settings, volume.document.scanned
    if settings.baseline:
        return settings.baseline
    # A file cannot lead out of its project by naming a root there.
    paths = (document.root.path, *document.sources)
    root = next((own for own in paths if own not in document.outside), document.root.path)
    edge = next((at for at, folder in enumerate(root.parents, 1) if os.path.lexists(folder / ".git")), None)
    nearest = next((folder for folder in root.parents[:edge] if (folder / FILE_NAME).is_file()), None)
    inside = workspace if workspace and root.is_relative_to(workspace) else root.parent
    return (nearest or (settings.path.parent if settings.path else inside)) / FILE_NAME


def read_baseline(path: Path) -> Baseline:
    """A file that is missing or empty has no entries. Raises BaselineError."""
    try:
        text = read_text(path) if os.path.lexists(path) else ""
        return tuple(_entry(own, _folder(path)) for own in _stored_entries(text)) if text else ()
    except (UnreadableFileError, ValueError) as error:
        raise BaselineError(f"cannot use {path} as a baseline: {error}") from None


def apply_baseline(report: Report, baseline: Baseline) -> Report:
    """The findings and suspects that it lists become inconclusive claims, which no format shows unless asked."""
    doubted = [*((file.path, claim) for file in report.files for claim in slips(file)), *suspects(report)]
    known = {id(claim) for (_, claim), _ in _pairs(doubted, baseline, report)}
    return Report(tuple(replace(file, claims=tuple(_without(file, known))) for file in report.files))


def dismiss(path: Path, file: Path, claim: Claim) -> None:
    """Record in the baseline at `path` that a finding or a suspect of `file` is not a slip. Raises BaselineError."""
    if not _folder(path).is_relative_to(os.path.realpath(path.parent)):
        raise BaselineError(f"cannot write the baseline {path}: it is a link that leads out of its folder")
    _write(path, [*read_baseline(path), _entry_of(file, claim)._replace(dismissed=True)])


def save_baseline(path: Path, report: Report) -> int:
    """Record the report's findings, and give their number. Raises BaselineError.

    A dismissal stays for as long as its formula does. So do all entries of a file that was not checked in full.
    """
    old = read_baseline(path)
    findings = [(file.path, claim) for file in report.files for claim in slips(file)]
    others = [(file.path, own) for file in report.files for own in file.claims if own.verdict != Verdict.REFUTED]
    earlier = {id(claim): entry for (_, claim), entry in _pairs(findings, old, report)}
    left = _less(old, earlier.values())
    kept = list(_pairs(others, [entry for entry in left if entry.dismissed], report))
    checked = {file.path for file in report.files if not file.problems}
    unseen = [
        own
        for own in _less(left, (entry for _, entry in kept))
        if own.path not in checked and os.path.lexists(own.path)
    ]
    # An entry that still fits is written as it was, so that a diff shows only what is new or mended.
    current = [(earlier.get(id(claim)) or _entry_of(file, claim))._replace(path=file) for file, claim in findings]
    _write(path, [*current, *(entry._replace(path=file) for (file, _), entry in kept), *unseen])
    return len(findings)


def _is_doubted(claim: Claim) -> bool:
    return claim.verdict == Verdict.REFUTED or claim.is_suspect


def _entry_of(file: Path, claim: Claim) -> Entry:
    has_entries = ENVIRONMENT.search(claim.typed)

    def kept(found: re.Match[str]) -> str:
        return found[0] if found["kept"] or (has_entries and found[0] in ("&", "\\\\")) else " "

    return Entry(file, one_line(LAYOUT.sub(kept, claim.typed)), " ".join(claim.after.split()[-LEADING_WORDS:]))


def _pairs(claims: Iterable[Found], entries: Sequence[Entry], report: Report) -> Iterator[tuple[Found, Entry]]:
    """Each entry serves one claim with its formula: best one after the same words, at worst one in another file."""
    checked = {file.path for file in report.files}
    waiting = [(found, _entry_of(*found)) for found in claims] if entries else []
    for fields in (("path", "formula", "after"), ("path", "formula"), ("formula",)):
        spare = defaultdict[tuple[str, ...], list[Entry]](list)
        for entry in reversed(entries):
            # In a file that was not checked, the finding may still be where it was.
            if "path" in fields or entry.path in checked or not os.path.lexists(entry.path):
                spare[_key(entry, fields)].append(entry)
        tried = [(found, own, free.pop() if (free := spare[_key(own, fields)]) else None) for found, own in waiting]
        yield from ((found, entry) for found, _, entry in tried if entry)
        entries = _less(entries, (entry for _, _, entry in tried if entry))
        waiting = [(found, own) for found, own, entry in tried if entry is None]


def _key(entry: Entry, fields: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(str(entry.path) if name == "path" else "".join(getattr(entry, name).split()) for name in fields)


def _less(entries: Iterable[Entry], taken: Iterable[Entry]) -> list[Entry]:
    """By identity, since equal entries count separately."""
    gone = set(map(id, taken))
    return [entry for entry in entries if id(entry) not in gone]


def _without(file: FileReport, known: set[int]) -> Iterator[Claim]:
    is_known = False
    for claim in file.claims:
        if not _is_doubted(claim):
            yield claim
            continue
        # The second link that a wrong line breaks goes with the first.
        is_known = id(claim) in known or (is_known and claim.repeats)
        yield _as_known(claim) if is_known else claim


def _as_known(claim: Claim) -> Claim:
    checks = (replace(own, verdict=Verdict.INCONCLUSIVE) for own in claim.checks if own.verdict == Verdict.REFUTED)
    return replace(
        claim,
        verdict=Verdict.INCONCLUSIVE,
        message=f"in the baseline: {claim.message}",
        checks=(*checks, *(own for own in claim.checks if own.verdict != Verdict.REFUTED)),
        baselined=True,
        rule=None,
        method=None,
        fix=None,
        severity=None,
        directive=None,
        confidence=None,
        reasons=(),
    )


def _stored_entries(text: str) -> list[Any]:
    if re.search(r"(?m)^<{7} ", text):
        raise ValueError("it has a merge conflict; keep the lines of both sides, with a comma between each two")
    try:
        data = json.loads(text)
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(
            f"it is not valid JSON ({error})" if FORMAT in text else "it is another kind of file"
        ) from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise ValueError("it is another kind of file")
    version, findings = data.get("version"), data.get("findings")
    if type(version) is int and version > VERSION:
        raise ValueError(f"its format version is {version}, and this slipcheck reads up to {VERSION}; please upgrade")
    if version != VERSION or not isinstance(findings, list):
        raise ValueError("it needs a `version` and a list of `findings`")
    return findings


def _entry(stored: object, folder: Path) -> Entry:
    own = {"after": "", "dismissed": False, **stored} if isinstance(stored, dict) else {}
    if not all(isinstance(own.get(name), kind) for name, kind in FIELDS.items()) or "\0" in own["path"]:
        raise ValueError(f"the entry {json.dumps(stored)[:200]} is not a `path` with a `formula`")
    return Entry(Path(os.path.normpath(folder / own["path"])), own["formula"], own["after"], own["dismissed"])


def _write(path: Path, entries: Iterable[Entry]) -> None:
    """One entry to a line, in an order that no edit of the document changes."""
    stored = ({**entry._asdict(), "path": _relative(entry.path, _folder(path))} for entry in entries)
    lines = sorted(
        json.dumps({name: value for name, value in own.items() if value or name == "formula"}, ensure_ascii=False)
        for own in stored
    )
    body = ",\n".join(lines) + "\n" * bool(lines)
    try:
        replace_file(path, f'{{"format": "{FORMAT}", "version": {VERSION}, "findings": [\n{body}]}}\n')
    except OSError as error:
        raise BaselineError(f"cannot write the baseline {path}: {error.strerror or error}") from None


def _folder(path: Path) -> Path:
    return Path(os.path.realpath(path)).parent


def _relative(path: Path, folder: Path) -> str:
    # No relative path leads to another drive.
    return (Path(os.path.relpath(path, folder)) if path.drive == folder.drive else path).as_posix()
