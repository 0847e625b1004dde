"""`slipcheck replay`."""

import argparse
from collections import Counter
from pathlib import Path

from slipcheck.cli.main import UsageError
from slipcheck.report.wording import printable
from slipcheck.results import Verdict
from slipcheck.services.certificates.replay import CertificateError, Replay, Status, replay

LONGEST_LINE = 400


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("certificate", type=Path, metavar="CERTIFICATE", help="a file from `check --certificate`")


def run(options: argparse.Namespace) -> int:
    try:
        result = replay(options.certificate)
    except CertificateError as error:
        raise UsageError(f"{options.certificate}: {error}") from None
    for line in _lines(result):
        print(printable(line[:LONGEST_LINE]))
    return 0 if result.ok else 1


def _lines(result: Replay) -> list[str]:
    """Every failure, and every verdict that has to be taken on trust in whole or in part; then the counts."""
    lines = []
    for record in result.records:
        if record.status == Status.FAILED:
            lines.append(f"{record.place}: failed: {record.message}")
        elif record.status != Status.RECOMPUTED and record.verdict in (Verdict.VERIFIED, Verdict.REFUTED):
            lines.append(f"{record.place}: {record.verdict}, {record.status}: {record.message}")
    if not result.is_sealed:
        lines.append(
            "failed: the seal does not match: a record was added, removed, moved or changed, or the header was"
        )
    if result.problems:
        lines.append("note: the check reported problems in its files, so some claims may have no record")
    return [*lines, ", ".join(_count(result, status) for status in Status)]


def _count(result: Replay, status: Status) -> str:
    verdicts = Counter(record.verdict for record in result.records if record.status == status)
    parts = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in Verdict if verdicts[verdict])
    return f"{verdicts.total()} {status}" + f" ({parts})" * bool(parts)
