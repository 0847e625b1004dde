"""A released certificate that holds every kind of node and test in format 1, and so pins all of their names."""

import json
import shutil

from support import REPOSITORY, run_command

# Release 0.1.0 wrote this from `every-kind.tex`. It must replay for ever, so it is never written again.
EVERY_KIND = REPOSITORY / "tests/certificates/version-1-every-kind.json"
KINDS = {
    *("number", "constant", "symbol", "ket", "add", "negate", "multiply", "divide", "power", "function", "call"),
    *("integral", "sum", "product", "limit", "at", "order", "cases", "relation"),
    *("matrix", "dot", "cross", "kronecker", "entry", "commutator"),
}


def stored_claims():
    return [record["claim"] for record in json.loads(EVERY_KIND.read_text("utf-8"))["records"]]


def stored_evidence():
    return [evidence for claim in stored_claims() for check in claim["checks"] for evidence in check["evidence"]]


def kinds_in(tree):
    kind, _, *children = tree
    return {kind}.union(*map(kinds_in, children))


def test_the_certificate_holds_every_kind_of_node():
    sides = [side for evidence in stored_evidence() for side in evidence["problem"]["sides"]]
    assert set().union(*map(kinds_in, sides)) == KINDS


def test_the_certificate_holds_every_test_and_both_verdicts():
    assert {evidence["test"] for evidence in stored_evidence()} == {"equal", "rounded", "ordered"}
    assert {claim["verdict"] for claim in stored_claims()} == {"verified", "refuted"}


def test_every_claim_replays_without_its_source(tmp_path):
    result = run_command("replay", shutil.copy(EVERY_KIND, tmp_path), cwd=tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.splitlines()[-1] == (
        "21 recomputed (18 verified, 3 refuted), 1 partly recomputed (1 verified), 0 not recomputed, 0 failed"
    )
