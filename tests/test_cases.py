"""Runs the marked, model-labelled cases in `cases/` against their markers and their snapshots.

docs/development.md describes both.
"""

from functools import partial

import pytest

import pinning
from slipcheck.engine.run import CHECK_PASSAGE
from slipcheck.engine.workers import time_limit
from support import CASE_FILES, FORM_RULES, MARKER, apply_directive, apply_fix, cases_in, check, unmarked

WANTED = {
    "verified": lambda seen: seen["verified"] and not seen["inconclusive"],
    "refuted": lambda seen: seen["refuted"],
    "consistent": lambda seen: seen["consistent"],
    "problem": lambda seen: seen["problem"],
}


CASES = [
    pytest.param(path, name, lines, id=f"{path.stem}/{name}") for path in CASE_FILES for name, lines in cases_in(path)
]


@pytest.fixture
def checked(worker, monkeypatch):
    """`check` in a worker, as the command does it. There the hash seed is fixed, and so is every message."""
    monkeypatch.setenv("SLIPCHECK_DEBUG", "1")

    def judge(passage, options):
        findings, complete = worker.run(CHECK_PASSAGE, (passage, options), time_limit(options.deep))
        assert complete, "a check failed, or hit the limit on time or memory"
        return findings

    return partial(check, judge=judge)


def seen_on(report, line):
    claims = [claim for claim in report.claims if claim.line == line]
    seen = {name: any(claim.verdict == name for claim in claims) for name in ("verified", "refuted", "inconclusive")}
    checks = [own for claim in claims for own in claim.checks]
    seen["consistent"] = any(own.name != "value" and own.verdict == "verified" for own in checks)
    seen["problem"] = any(problem.line == line for problem in report.problems)
    return seen


def fault(mark, known, seen):
    """What is wrong with a line, if anything. A known fault excuses only itself, and must still be there."""
    if (seen["refuted"] and mark not in ("refuted", "unverified")) or (seen["problem"] and mark != "problem"):
        return "" if known == "false alarm" else "false alarm"
    if seen["verified"] and not seen["refuted"] and mark in ("refuted", "unverified"):
        return "" if known == "false pass" else "false pass"
    if known in ("false alarm", "false pass"):
        return f"no longer a {known}"
    met = WANTED.get(mark, lambda seen: True)(seen)
    if known:
        return "no longer a gap" if met else ""
    return "" if met else f"not {mark}"


def newly_flagged(before, after):
    return [new for old, new in zip(before, after, strict=True) if new.verdict == "refuted" != old.verdict]


@pytest.mark.parametrize(("path", "name", "lines"), CASES)
def test_case(checked, path, name, lines):
    text = unmarked(lines)
    report, faults = checked(text), []
    said = pinning.describe(report)
    if pinning.UPDATING:
        pinning.update(path, {name: said})
    for number, line in enumerate(lines, 1):
        marker = MARKER.search(line)
        if found := fault(marker[1] if marker else "quiet", marker and marker[2], seen_on(report, number)):
            faults.append((found, line, [claim.message for claim in report.claims if claim.line == number]))
    assert not faults
    for at, claim in enumerate(report.claims):
        if claim.directive:
            settled = [own.verdict for own in checked(apply_directive(text, claim)).claims]
            assert settled == ["verified" if own is claim else own.verdict for own in report.claims], claim.directive
        if claim.fix and "(known false alarm)" not in lines[claim.line - 1]:
            fixed = checked(apply_fix(text, claim.fix)).claims
            if claim.rule in FORM_RULES | {"contradicted-premise", "dimension-mismatch"}:
                assert not any(own.verdict == "refuted" for own in fixed), claim.fix
            else:
                assert fixed[at].verdict == "verified", claim.fix
                # A later line that went on from the slip is wrong too, and is due a flag once the slip is mended.
                assert all(own.repeats for own in newly_flagged(report.claims[:at], fixed[:at])), claim.fix
    assert pinning.UPDATING or said == pinning.pinned(path).get(name)


@pytest.mark.parametrize("path", CASE_FILES, ids=lambda path: path.stem)
def test_each_case_has_a_name_and_a_snapshot_of_its_own(path):
    if pinning.UPDATING:
        pinning.update(path, {})
    names = [name for name, _ in cases_in(path)]
    assert len(set(names)) == len(names)
    assert pinning.UPDATING or list(pinning.pinned(path)) == names
