"""Pins what the command says of every claim in the marked cases, so that no change of output goes unseen.

After a change that is meant, run this file with `SLIPCHECK_UPDATE_SNAPSHOTS=1` and read the diff.
"""

import json
import os
from pathlib import Path

import pytest

from support import CASE_FILES, cases_in, run_command, unmarked


def describe(claim):
    checks = (f"{own['name']} {own['verdict']}" for own in claim["checks"] if own["name"] != "value")
    fix = claim.get("fix") and f"fix `{claim['fix']['text']}`"
    verdict = " ".join(filter(None, (claim["verdict"], claim.get("rule"), claim.get("method"))))
    return " | ".join(filter(None, (f"{claim['line']}:{claim['column']} {verdict}", claim["message"], fix, *checks)))


@pytest.mark.parametrize("path", CASE_FILES, ids=lambda path: path.stem)
def test_output_is_as_pinned(path, tmp_path):
    cases = cases_in(path)
    for number, (_, lines) in enumerate(cases):
        (tmp_path / f"{number:04}").mkdir()
        (tmp_path / f"{number:04}" / "case.tex").write_text(unmarked(lines), "utf-8")
    report = json.loads(run_command("check", "--no-cache", "--jobs", 1, "--format", "json", ".", cwd=tmp_path).stdout)
    found = []
    for (name, _), file in zip(cases, report["files"], strict=True):
        found += [f"%%% {name}", *map(describe, file["claims"]), *(own["message"] for own in file["problems"])]
    snapshot = Path(__file__).with_name("snapshots") / f"{path.stem}.txt"
    if os.environ.get("SLIPCHECK_UPDATE_SNAPSHOTS"):
        snapshot.write_text("\n".join(found) + "\n", "utf-8")
    assert "\n".join(found).splitlines() == snapshot.read_text("utf-8").splitlines()
