"""Replaying a certificate. It is untrusted input: only workers evaluate it, and nothing that it names is run."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any

from slipcheck.engine.workers import MOST_RESTARTS, JobError, Pool
from slipcheck.results import Verdict
from slipcheck.services.certificates.certificate import FORMAT, VERSION, Data, address, seal

RECOMPUTE = "slipcheck.services.certificates.replay_job:recompute_claims"
CERTIFICATE_BYTES = 200_000_000
# Few enough that a job still ends if every one of its claims has to be stopped.
BATCH = MOST_RESTARTS - 2
VERDICTS = tuple(verdict.value for verdict in Verdict)
METHODS = ("exact", "numeric", "symbolic")
NEVER_VERIFY = ("dimension", "indices")


class CertificateError(Exception):
    """A file is not a certificate that can be replayed. The message names the cause."""


class Status(StrEnum):
    RECOMPUTED = "recomputed"
    PARTLY = "partly recomputed"
    RECORDED = "not recomputed"
    FAILED = "failed"


@dataclass(frozen=True)
class Replayed:
    place: str
    status: Status
    verdict: str = ""
    message: str = ""


@dataclass(frozen=True)
class Replay:
    records: tuple[Replayed, ...]
    is_sealed: bool
    problems: int  # that the check reported, so some of its text may have no record

    @property
    def ok(self) -> bool:
        return self.is_sealed and all(record.status != Status.FAILED for record in self.records)


def replay(path: Path) -> Replay:
    """Raises CertificateError."""
    certificate = read_certificate(path)
    records = certificate["records"]
    try:
        faults, is_sealed = [_fault(record) for record in records], certificate.get("seal") == seal(certificate)
    except RecursionError:
        raise CertificateError("it is nested too deeply") from None
    # Equal claims share an address, and are recomputed once.
    sound = {own["address"]: own["claim"] for own, fault in zip(records, faults, strict=True) if not fault}
    keys = [key for key, claim in sound.items() if any("evidence" in check for check in claim["checks"])]
    batches = [[sound[key] for key in keys[at : at + BATCH]] for at in range(0, len(keys), BATCH)]
    with ThreadPoolExecutor(len((pool := Pool()).workers)) as threads, pool:
        answers = threads.map(partial(_recompute, pool, certificate.get("deep") is True), batches)
        found = dict(zip(keys, (fault for answer in answers for fault in answer), strict=True))
    faults = [fault or found.get(record["address"], "") for record, fault in zip(records, faults, strict=True)]
    replayed = tuple(map(_replayed, records, faults))
    problems = certificate.get("problems")
    return Replay(replayed, is_sealed, problems if type(problems) is int else 0)


def read_certificate(path: Path) -> Data:
    try:
        with path.open("rb") as file:
            content = file.read(CERTIFICATE_BYTES + 1)
        if len(content) > CERTIFICATE_BYTES:
            raise CertificateError(f"it is larger than the limit of {CERTIFICATE_BYTES // 10**6} MB")
        certificate = json.loads(content, object_pairs_hook=_without_repeats)
    except OSError as error:
        raise CertificateError(f"cannot read it: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise CertificateError(f"it is not a certificate, since it is not valid JSON: {error}") from None
    if not isinstance(certificate, dict) or certificate.get("format") != FORMAT:
        raise CertificateError("it is not a certificate; write one with `slipcheck check --certificate FILE`")
    if type(version := certificate.get("version")) is not int or version != VERSION:
        raise CertificateError(f"its format version is {version!r:.20}, and this release reads version {VERSION}")
    if not _is_objects(certificate.get("records")):
        raise CertificateError("it has no list of records")
    return certificate


def _without_repeats(pairs: list[tuple[str, Any]]) -> Data:
    """With a repeated key, a person could read one verdict while we check another."""
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("an object repeats a key")
    return found


def _is_objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(part, dict) for part in value)


def _fault(record: Data) -> str:
    """What is wrong with a record, as far as that shows without mathematics."""
    claim = record.get("claim")
    if record.get("address") != address(claim):
        return "it was altered: its content does not have its address"
    if not isinstance(claim, dict) or not claim.get("checks") or not _is_objects(claim["checks"]):
        return "it has no checks"
    deciding = claim["checks"][0]
    for check in claim["checks"]:
        has_evidence = _is_objects(check.get("evidence")) and bool(check["evidence"])
        if check.get("verdict") not in VERDICTS or not (has_evidence if "evidence" in check else _reason(check)):
            return "one of its checks has no verdict, or neither evidence nor a reason for having none"
        if check["verdict"] == Verdict.REFUTED != deciding["verdict"]:
            return "its verdict does not follow from its checks: one of them is refuted"
    if claim.get("verdict") != deciding["verdict"]:
        return f"its verdict does not follow from its checks, which make it {deciding['verdict']}"
    if claim["verdict"] == Verdict.VERIFIED and (
        deciding.get("name") in NEVER_VERIFY or deciding.get("method") not in METHODS
    ):
        return "it is marked verified, but no check of its value verifies it"
    if (claim["verdict"] == Verdict.REFUTED) != bool(deciding.get("rule")):
        return "its verdict does not fit its rule: a refuted claim has one, and no other does"
    return ""


def _reason(check: Data) -> str:
    return reason if isinstance(reason := check.get("not_recomputed"), str) else ""


def _recompute(pool: Pool, deep: bool, claims: list[Data]) -> list[str]:
    try:
        faults: list[str] = pool.run(RECOMPUTE, [json.dumps(claim) for claim in claims], deep, deep=deep)
    except JobError as error:
        return [f"it could not be recomputed: {error}"] * len(claims)
    return faults


def _replayed(record: Data, fault: str) -> Replayed:
    place = f"{record.get('path')}:{record.get('line')}:{record.get('column')}"
    if fault:
        return Replayed(place, Status.FAILED, message=fault)
    verdict, deciding = record["claim"]["verdict"], record["claim"]["checks"][0]
    if "evidence" not in deciding:
        return Replayed(place, Status.RECORDED, verdict, _reason(deciding))
    first = deciding["evidence"][0]
    if first["test"] == "oracle":
        message = f"the formula was compared again with the recorded output of `{first['oracle']}`, which was not run"
        return Replayed(place, Status.PARTLY, verdict, message)
    if first["test"] == "ordered" and verdict == Verdict.VERIFIED and first["problem"]["domains"]:
        return Replayed(place, Status.PARTLY, verdict, "no counterexample was found, but the proof is not stored")
    return Replayed(place, Status.RECOMPUTED, verdict)
