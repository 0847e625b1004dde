"""The certificate file: a record for each claim, with its SHA-256 address. docs/certificates.md defines the format."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from slipcheck.engine.plan import Plan, Task
from slipcheck.engine.run import build_report, unchecked
from slipcheck.engine.workers import JobError, Pool, time_limit
from slipcheck.findings import Findings
from slipcheck.results import Report
from slipcheck.services.stored import replace_file
from slipcheck.version import __version__

FORMAT, VERSION = "slipcheck-certificate", 1
CERTIFY_PASSAGE = "slipcheck.services.certificates.certify:certify_passage"
Data = dict[str, Any]
Certified = tuple[Findings, list[Data]]  # with what the certificate says of each claim


def write_certificate(plan: Plan, path: Path, jobs: int | None = None) -> Report:
    """Check everything afresh, and give the report of that same run. Raises OSError."""
    with ThreadPoolExecutor(len((pool := Pool(jobs)).workers)) as threads, pool:
        results = list(zip(plan.tasks, threads.map(partial(_certify, pool), plan.tasks), strict=True))
    report = build_report(plan, [(task, findings) for task, (findings, _) in results])
    records = list(_records(results, _common_folder(plan)))
    problems = sum(len(file.problems) for file in report.files)
    head = {"format": FORMAT, "version": VERSION, "slipcheck": __version__, "problems": problems}
    head["deep"] = any(task.options.deep for task in plan.tasks)
    head["seal"] = seal({**head, "records": records})
    # One record to a line keeps the file small, and a diff of two certificates readable.
    lines = ",\n".join(json.dumps(record, separators=(",", ":")) for record in records)
    try:
        replace_file(path, f'{json.dumps(head)[:-1]}, "records": [\n{lines}\n]}}\n')
    except OSError as error:
        raise OSError(f"cannot write the certificate {path}: {error.strerror or error}") from None
    return report


def address(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def seal(certificate: Data) -> str:
    """The address of all but the claims themselves, so that a record cannot be moved, added or left out unseen."""
    outline = [{key: own for key, own in record.items() if key != "claim"} for record in certificate["records"]]
    return address({key: own for key, own in certificate.items() if key != "seal"} | {"records": outline})


def _certify(pool: Pool, task: Task) -> Certified:
    passage = task.placed.passage
    try:
        with pool.borrow() as worker:
            result: Certified = worker.run(CERTIFY_PASSAGE, (passage, task.options), time_limit(task.options.deep))[0]
    except JobError as error:
        return unchecked(task, error), []
    return result


def _common_folder(plan: Plan) -> Path | None:
    """Paths start from here, so that the bytes do not depend on where the project lies or the command is run."""
    try:
        return Path(os.path.commonpath([path.parent for path, source in plan.sources.items() if source]))
    except ValueError:
        return None


def _records(results: Iterable[tuple[Task, Certified]], folder: Path | None) -> Iterator[Data]:
    found: dict[tuple[str, int, int, int], Data] = {}
    for task, (findings, claims) in results:
        counts: dict[tuple[int, int], int] = {}
        for finding, claim in zip(findings.claims, claims, strict=True):
            place = task.placed.place(finding.item)
            if place and place.source.path in task.wanted:
                # As in the report, a macro call may make several claims, and a file included twice counts once.
                count = counts[finding.item, finding.sign] = counts.get((finding.item, finding.sign), 0) + 1
                path = place.source.path.relative_to(folder) if folder else place.source.path
                found.setdefault((path.as_posix(), *place.source.position(place.start + finding.sign), count), claim)
    for (name, line, column, _), claim in sorted(found.items()):
        yield {"path": name, "line": line, "column": column, "address": address(claim), "claim": claim}
