"""Certificates: the same bytes each time, replayed without the document, and failing when they are altered."""

import hashlib
import json
import shutil
import sys

import pytest

from slipcheck.engine.passage import unguarded
from slipcheck.engine.plan import Plan
from slipcheck.engine.workers import Pool
from slipcheck.services.certificates import replay_job
from slipcheck.services.certificates.certificate import address, seal, write_certificate
from slipcheck.services.certificates.replay import CertificateError, Status, replay
from support import REPOSITORY, run_command

FIXTURES = REPOSITORY / "tests/certificates"
# Released certificates must replay for ever, so this file is never written again.
VERSION_1 = FIXTURES / "version-1.json"
RIGHT, WRONG, ROUNDED, FUNCTION, SOLVED, ORACLE, TRUE_BOUND, FALSE_BOUND = 3, 4, 7, 10, 17, 29, 33, 35
EQUATIONS = (3, 4, 7, 9, 10, 11, 12, 17, 20, 23)
AREA = """
import hashlib
import json, math, sys
open("runs", "a").write("x")
values = [math.pi * point["r"] ** 2 for point in json.load(sys.stdin)["points"]]
print(json.dumps({"quantity": "A", "conventions": {}, "values": values}))
"""


def make_project(folder):
    folder.mkdir(exist_ok=True)
    shutil.copy(FIXTURES / "notes.tex", folder)
    (folder / "area.py").write_text(AREA)
    (folder / "slipcheck.toml").write_text(f"[oracles.area]\ncommand = {json.dumps([sys.executable, 'area.py'])}\n")
    return folder


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = make_project(tmp_path_factory.mktemp("project"))
    result = run_command("check", "--allow-run", "--no-cache", "--format=json", "--certificate=out.json", cwd=folder)
    return folder, json.loads(result.stdout)


@pytest.fixture
def in_process(monkeypatch):
    # One thread, since the precision of balls is global.
    monkeypatch.setattr("slipcheck.engine.workers.default_jobs", lambda: 1)
    monkeypatch.setattr(Pool, "run", lambda self, name, *given, deep: replay_job.recompute_claims(*given, unguarded))


def tampered(folder, line, change, readdress=True):
    """The stored certificate with the claim on one line changed, by someone who knows how to hash."""
    certificate = json.loads(VERSION_1.read_text())
    record = next(record for record in certificate["records"] if record["line"] == line)
    change(record["claim"])
    if readdress:
        record["address"] = address(record["claim"])
        certificate["seal"] = seal(certificate)
    (folder / "tampered.json").write_text(json.dumps(certificate))
    return folder / "tampered.json"


def putting(*path, value):
    """A change to a claim's first evidence."""

    def change(claim):
        part = claim["checks"][0]["evidence"][0]
        for key in path[:-1]:
            part = part[key]
        part[path[-1]] = value

    return change


def turning(verdict):
    def change(claim):
        claim["verdict"] = verdict
        claim["checks"][0].update(verdict=verdict, rule="false-step" if verdict == "refuted" else "")

    return change


def flattering(claim):
    """The false step holds at a = 0."""
    turning("verified")(claim)
    putting("points", value=[{"seed": 0, "style": "unit", "symbols": {"a": 0, "b": 2}, "values": [4, 4]}])(claim)


def loosening(claim):
    """The false step is never off by more than a quarter, which is what a printed 2 would allow."""
    turning("verified")(claim)
    claim["checks"][0]["evidence"][0].update(test="rounded", printed="2", side=0, approximate=False)


def other_output(claim):
    evidence = claim["checks"][0]["evidence"][0]
    answer = json.loads(evidence["output"])
    answer["values"][5] *= 2
    evidence["output"] = json.dumps(answer)
    evidence["sha256"]["output"] = hashlib.sha256(evidence["output"].encode()).hexdigest()


def test_every_claim_has_a_record_with_its_verdict(written):
    folder, report = written
    records = json.loads((folder / "out.json").read_text())["records"]
    claims = [(claim["line"], claim["column"], claim["verdict"]) for claim in report["files"][0]["claims"]]
    assert [(own["line"], own["column"], own["claim"]["verdict"]) for own in records] == claims


def test_the_same_input_gives_the_same_bytes_anywhere(written, tmp_path):
    elsewhere = make_project(tmp_path / "elsewhere")
    run_command("check", "elsewhere", "--allow-run", "--jobs=1", "--certificate=out.json", cwd=tmp_path)
    assert (tmp_path / "out.json").read_bytes() == (written[0] / "out.json").read_bytes()
    assert sorted(tmp_path.iterdir()) == [elsewhere, tmp_path / "out.json"]


def test_an_address_does_not_depend_on_where_its_claim_stands(tmp_path):
    (tmp_path / "a.tex").write_text(r"\[ (a+b)^2 = a^2 + 2ab + b^2 \]")
    (tmp_path / "b.tex").write_text("Some words.\n\n" + r"\[ (a + b)^{2}=a^2+2 a b+b^2 \]")
    run_command("check", "--certificate=out.json", cwd=tmp_path)
    one, other = json.loads((tmp_path / "out.json").read_text())["records"]
    assert one["address"] == other["address"] and one["line"] != other["line"]


def test_a_replay_needs_no_document_and_runs_no_oracle(written, tmp_path):
    folder, report = written
    runs = (folder / "runs").read_text()
    beside = run_command("replay", "out.json", cwd=folder)
    alone = run_command("replay", shutil.copy(folder / "out.json", tmp_path), cwd=tmp_path)
    assert (alone.returncode, alone.stdout) == (0, beside.stdout) and report["summary"]["refuted"]
    assert (folder / "runs").read_text() == runs
    assert "`area`, which was not run" in alone.stdout and "notes.tex:26:6: refuted, not recomputed" in alone.stdout


def lines_with(status, result):
    return [int(record.place.split(":")[1]) for record in result.records if record.status == status]


def test_a_version_1_certificate_still_replays():
    result = replay(VERSION_1)
    assert result.ok and lines_with(Status.RECOMPUTED, result) == [*EQUATIONS, FALSE_BOUND]
    assert lines_with(Status.PARTLY, result) == [ORACLE, TRUE_BOUND]


def test_each_equation_that_sampling_decided_is_recomputed(written, in_process):
    result = replay(written[0] / "out.json")
    assert result.ok and {*lines_with(Status.RECOMPUTED, result)} >= {*EQUATIONS}


def test_a_macro_from_outside_the_project_is_not_quoted(tmp_path):
    (tmp_path / "private.tex").write_text(r"\newcommand{\secret}{8675309}")
    (folder := tmp_path / "project").mkdir()
    (folder / "a.tex").write_text(r"\input{../private} \[ k = \secret \] \[ k + k = 2k \] \[ \secret + 0 = \secret \]")
    run_command("check", "--certificate=out.json", cwd=folder)
    text = (folder / "out.json").read_text()
    assert '"verified"' in text and "8675309" not in text


def test_an_altered_record_is_named(tmp_path):
    result = run_command("replay", tampered(tmp_path, WRONG, turning("verified"), readdress=False))
    assert result.returncode == 1 and "notes.tex:4:4: failed: it was altered" in result.stdout
    assert "1 failed" in result.stdout


@pytest.mark.parametrize(
    ("line", "change", "cause"),
    [
        (WRONG, turning("verified"), "evidence makes it refuted"),
        (RIGHT, turning("refuted"), "evidence makes it verified"),
        (RIGHT, turning("inconclusive"), "evidence makes it verified"),
        (FALSE_BOUND, turning("verified"), "evidence makes it refuted"),
        (ORACLE, turning("refuted"), "evidence makes it verified"),
        (WRONG, loosening, "does not lead"),
        (WRONG, flattering, "evidence makes it refuted"),
        (WRONG, lambda claim: claim.update(verdict="verified"), "does not follow from its checks"),
        (26, turning("verified"), "no check of its value"),
        (30, turning("verified"), "no check of its value"),
        (RIGHT, lambda claim: claim["checks"][0].pop("evidence"), "neither evidence nor a reason"),
        (RIGHT, lambda claim: claim["checks"][0].update(evidence=[]), "neither evidence nor a reason"),
        (RIGHT, lambda claim: claim.update(checks=7), "no checks"),
        (RIGHT, putting("points", value=[]), "no points"),
        (RIGHT, putting("points", 1, "values", 0, value="1.5"), "values at point 2"),
        (RIGHT, putting("points", 0, "values", 0, value=None), "values at point 1"),
        (RIGHT, putting("points", 0, "values", 0, value="[0 +/- 1e9]"), "not a number"),
        (RIGHT, putting("points", 0, "symbols", "a", value=0.930974721), "values at point 1"),
        (RIGHT, putting("problem", "sides", 0, 3, value=["number", "3"]), "values at point 1"),
        (FUNCTION, putting("points", 0, "seed", value=9), "values at point 1"),
        (SOLVED, putting("problem", "equation", "zero", value=["symbol", "y"]), "does not satisfy its facts"),
        (ROUNDED, putting("printed", value="1"), "does not lead"),
        (ORACLE, putting("values", 3, value="2.5"), "value at point 4"),
        (ORACLE, putting("output", value="{}"), "does not have the recorded hash"),
        (ORACLE, putting("tolerance", value=5), "tolerance"),
        (ORACLE, other_output, "evidence makes it refuted"),
        (RIGHT, putting("test", value="trust me"), "not in the format"),
        (RIGHT, putting("problem", "sides", 0, value=["python", "exit()"]), "not in the format"),
        (RIGHT, putting("problem", "sides", 0, value=["divide", ""]), "malformed"),
        (RIGHT, putting("problem", "sides", 0, value=["function", "system", ["number", "1"]]), "malformed"),
        (RIGHT, putting("problem", value=None), "malformed"),
    ],
)
def test_a_fresh_address_does_not_save_a_record_that_no_longer_follows(tmp_path, in_process, line, change, cause):
    result = replay(tampered(tmp_path, line, change))
    (failed,) = [record for record in result.records if record.status == Status.FAILED]
    assert not result.ok and failed.place.startswith(f"notes.tex:{line}:") and cause in failed.message


def test_a_record_that_exhausts_its_worker_fails_alone(tmp_path):
    huge = putting("problem", "domains", "a", value={"shape": [10**6, 10**6]})
    result = replay(tampered(tmp_path, RIGHT, huge))
    (failed,) = [record for record in result.records if record.status == Status.FAILED]
    assert "could not be recomputed" in failed.message


@pytest.mark.parametrize(
    "change",
    [
        lambda certificate: certificate["records"].pop(1),
        lambda certificate: certificate["records"].reverse(),
        lambda certificate: certificate["records"][0].update(line=99),
        lambda certificate: certificate.update(problems=3),
    ],
)
def test_the_seal_covers_the_places_and_the_header(tmp_path, in_process, change):
    change(certificate := json.loads(VERSION_1.read_text()))
    (tmp_path / "changed.json").write_text(json.dumps(certificate))
    assert not replay(tmp_path / "changed.json").ok


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (VERSION_1.read_text()[:2000], "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ('{"format": "slipcheck-certificate", "version": 1, "version": 1}', "repeats a key"),
        ('{"schema": 1}', "not a certificate"),
        ('{"format": "slipcheck-certificate", "version": 2}', "format version is 2"),
        ('{"format": "slipcheck-certificate", "version": 1, "records": [1]}', "no list of records"),
    ],
    ids=range(6),
)
def test_what_is_no_certificate_is_refused(tmp_path, text, cause):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(CertificateError, match=cause):
        replay(tmp_path / "bad.json")


def test_a_file_that_cannot_be_read_or_written_is_status_2(tmp_path):
    (tmp_path / "a.tex").write_text("$1 + 1 = 2$")
    for arguments, cause in (
        (["replay", "absent.json"], "cannot read it"),
        (["check", "--certificate=absent/out.json"], "cannot write the certificate"),
    ):
        result = run_command(*arguments, cwd=tmp_path)
        assert result.returncode == 2 and cause in result.stderr


def test_a_failed_write_leaves_the_old_certificate(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError("the disk is full")

    (tmp_path / "out.json").write_text("old")
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(OSError, match="the disk is full"):
        write_certificate(Plan(), tmp_path / "out.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("arguments", [["a.tex"], ["unread.md", "a.tex"], ["own.sty"], ["slipcheck.toml"]])
def test_a_certificate_never_replaces_a_source_file(tmp_path, arguments):
    files = {"a.tex": "\\usepackage{own} $1 + 1 = 2$", "unread.md": "Notes", "own.sty": "%", "slipcheck.toml": ""}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    result = run_command("check", "--certificate", *arguments, cwd=tmp_path)
    assert result.returncode == 2 and "source file" in result.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files
