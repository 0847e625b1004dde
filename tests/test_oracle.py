"""`expect matches`: each verdict, each cause of doubt, and what an oracle is and is not told."""

import hashlib
import json
import shutil
import sys
from pathlib import Path

import pytest

import slipcheck
from slipcheck import programs
from support import REPOSITORY, check_files, run_command

ORACLE = """
import json, math, sys
text = sys.stdin.read()
open("seen.json", "w").write(text)
request = json.loads(text)
values = [{value} for p in request["points"]]
answer = dict(quantity=request["quantity"], conventions=request["conventions"], values=values)
{change}
print(json.dumps(answer), end="")
"""
AREA = r"A = \pi r^2"


@pytest.fixture
def project(tmp_path):
    def make(formula=AREA, value="math.pi * p['r'] ** 2", change="", before="", settings="", expect="it within 1e-8"):
        (tmp_path / "oracle.py").write_text(ORACLE.format(value=value, change=change))
        command = json.dumps([sys.executable, "-S", "oracle.py"])
        (tmp_path / "slipcheck.toml").write_text(f"[oracles.it]\ncommand = {command}\n{settings}\n")
        (tmp_path / "notes.tex").write_text(f"{before}\n% slipcheck: expect matches {expect}\n\\[ {formula} \\]\n")
        return tmp_path / "notes.tex"

    return make


def consult(path, allow_run=True):
    file = check_files([path], allow_run=allow_run).files[0]
    return next(claim for claim in file.claims if claim.checks[0].name == "oracle")


def request_for(path):
    consult(path)
    return path.with_name("seen.json").read_text()


@pytest.fixture
def example(tmp_path, monkeypatch):
    # As after `pipx install`: the PATH leads to no Python that has SciPy.
    monkeypatch.setenv("PATH", str(tmp_path))
    return shutil.copytree(REPOSITORY / "examples/oracles", tmp_path / "oracles") / "results.tex"


def example_claims(path):
    result = run_command("check", path, "--allow-run", "--format", "json")
    claims = json.loads(result.stdout)["files"][0]["claims"]
    return result.returncode, [claim for claim in claims if claim["checks"][0]["name"] == "oracle"]


def test_the_example_verifies(example):
    status, claims = example_claims(example)
    assert (status, [claim["verdict"] for claim in claims]) == (0, ["verified", "verified"])


def test_a_factor_of_two_in_the_example_is_refuted(example):
    example.write_text(example.read_text().replace("T = 4", "T = 2").replace(r"{\pi a^", r"{2 \pi a^"))
    status, claims = example_claims(example)
    assert (status, [claim["rule"] for claim in claims]) == (1, ["oracle-mismatch"] * 2)


def test_the_small_angle_formula_is_sent_the_amplitude_that_it_lacks(example):
    example.write_text(example.read_text().replace("K(k)", r"\frac{\pi}{2}"))
    claim = consult(example)
    assert claim.verdict == "refuted" and r"\theta_{0} = " in claim.message


@pytest.mark.parametrize(
    ("formula", "value", "before"),
    [
        (AREA, "math.pi * p['r'] ** 2", ""),
        (r"c = \frac{\pi^2}{6}", "sum(1 / n**2 for n in range(1, 10**4)) + 1e-4 + 5e-9", ""),
        (r"S(n) = \frac{n(n+1)}{2}", "sum(range(p['n'] + 1))", "% slipcheck: assume n integer, n > 0"),
        (r"S(n) = 2^n", "1 << p['n']", r"% slipcheck: assume n integer, 1 \le n \le 2"),
        (r"w = e^{ix}", "dict(re=math.cos(p['x']), im=math.sin(p['x']))", "% slipcheck: assume x real"),
        (r"w = 2z", "dict(re=2 * p['z']['re'], im=2 * p['z']['im'])", "% slipcheck: assume z complex"),
        (r"y = \sqrt{b - a}", "math.sqrt(p['b'] - p['a'])", "% slipcheck: assume a < b"),
        (r"y = \log x", "math.log10(p['x'])", ""),
        (r"y = \int_0^x \cos t \, dt", "math.sin(p['x'])", ""),
        (r"y = 10^{-40} x", "1e-40 * p['x']", ""),
        (r"y = \gamma v", "p['v'] / math.sqrt(1 + p['v'] ** 2)", r"% slipcheck: let \gamma = 1/\sqrt{1+v^2}"),
        (r"W(m, g) = m g", "p['m'] * p['g']", "% slipcheck: let g = 9.81"),
        (r"\int_0^\infty e^{-ax} dx = \frac{1}{a}", "1 / p['a']", ""),
    ],
)
def test_a_right_formula_verifies_and_its_double_is_refuted(project, formula, value, before):
    assert consult(project(formula, value, before=before)).verdict == "verified"
    left, _, right = formula.partition("=")
    doubled = consult(project(rf"{left} = 2 \cdot {right}", value, before=before))
    assert (doubled.verdict, doubled.rule) == ("refuted", "oracle-mismatch")


def test_one_bad_point_refutes_and_the_worst_is_shown(project):
    path = project(change="values[3] *= 1.001; values[7] *= 1.5")
    claim, points = consult(path), json.loads(path.with_name("seen.json").read_text())["points"]
    assert claim.verdict == "refuted" and f"r = {points[7]['r']:.6g}" in claim.message


def test_a_value_beyond_any_double_is_refuted(project):
    assert consult(project(r"A = 10^{400} r")).verdict == "refuted"


def test_a_zero_is_measured_against_the_other_values(project):
    path = project("y = n - 1", "p['n'] - 1 + 1e-15", before=r"% slipcheck: assume n integer, 1 \le n \le 3")
    assert consult(path).verdict == "verified"


@pytest.mark.parametrize(
    ("factor", "error", "verdict"),
    [(1 + 5e-9, 0, "verified"), (1 + 2e-8, 0, "refuted"), (1.001, 0.01, "inconclusive"), (1.1, 0.01, "refuted")],
)
def test_the_tolerance_and_the_stated_error(project, factor, error, verdict):
    change = f"answer.update(values=[v * {factor} for v in values], errors=[v * {error} for v in values])"
    assert consult(project(change=change)).verdict == verdict


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        ({"change": "values.pop()"}, "too few values: 11 for 12 points"),
        ({"change": "values.append(1)"}, "too many values"),
        ({"before": "% slipcheck: assume r > 0, r^2 + 1 < r"}, "too few points"),
        ({"change": "values[2] = None"}, "gave no value at r ="),
        ({"change": "del answer['values']"}, "no list of `values`"),
        ({"change": "values[2] = math.nan"}, "not a finite number"),
        ({"change": "values[2] = -math.inf"}, "not a finite number"),
        ({"change": "values[2] = 10**400"}, "not a finite number"),
        ({"change": "values[2] = str(values[2])"}, "not a finite number"),
        ({"change": "values[2] = True"}, "not a finite number"),
        ({"change": "answer['errors'] = [-1] * 12"}, "not a finite size"),
        ({"change": "answer['errors'] = [0]"}, "too few errors"),
        ({"change": "answer['errors'] = [1e-3] * 12"}, "its stated error of 0.001"),
        ({"expect": "it within 1e-30"}, "the precision of the numbers"),
        ({"change": "1 / 0"}, "ZeroDivisionError"),
        ({"change": "print(json.dumps(answer)); sys.exit(3)"}, "status 3"),
        ({"change": "import time; time.sleep(60)", "settings": "timeout = 0.2"}, "longer than the limit of 0.2 s"),
        ({"change": "print('working...')"}, "did not print JSON"),
        ({"change": "sys.stdout.buffer.write(bytes([255]))"}, "did not print JSON"),
        ({"change": "print('[' * 50_000)"}, "did not print JSON"),
        ({"change": "answer = values"}, "a JSON object"),
        ({"change": "print(' ' * 200_000)"}, "more than the limit"),
        ({"change": "answer['quantity'] = 'V'"}, "the quantity `V`, not `A`"),
        ({"change": "del answer['quantity']"}, "did not state its quantity"),
        ({"change": "answer['conventions'] = 'feet'", "settings": "conventions = 'metres'"}, "`feet`, not `metres`"),
        ({"change": "del answer['conventions']"}, "did not state its conventions"),
        ({"formula": r"A = \frac{1}{r - r}"}, "the formula has no value"),
        ({"formula": r"A = f(r)"}, "`f` is a function"),
        ({"formula": r"A = K(r + 1)"}, "`K` may be a function"),
        ({"formula": r"A = \pm \pi r^2"}, "no single value"),
        ({"formula": r"A = \int 2 \pi r \, dr"}, "antiderivative"),
        ({"formula": r"A = \pi r^2 + \unknown"}, "unknown"),
        ({"formula": r"A = \frac{A + \pi r^2}{2}"}, "both sides"),
        ({"formula": r"A = \sum_{i=1}^3 r_i"}, "stands for several"),
        ({"formula": r"A = \begin{pmatrix} r \\ r \end{pmatrix}"}, "where a number is needed"),
        ({"formula": r"A = \sqrt{1 - r}", "value": "abs(1 - p['r']) ** 0.5"}, "not real"),
        (
            {
                "formula": "A = r^2",
                "value": "1 - p['s'] ** 2",
                "before": "% slipcheck: let r^2 + s^2 = 1\n% slipcheck: assume s > 0",
            },
            "do not satisfy",
        ),
    ],
)
def test_doubt_is_inconclusive_with_its_cause(project, setup, cause):
    claim = consult(project(**setup))
    assert claim.verdict == "inconclusive" and cause in claim.message


def test_a_missing_program_is_inconclusive(project):
    path = project()
    path.with_name("slipcheck.toml").write_text('[oracles.it]\ncommand = ["./absent"]\n')
    claim = consult(path)
    assert claim.verdict == "inconclusive" and "was not found" in claim.message


@pytest.mark.parametrize(
    ("expect", "cause"),
    [
        ("itt within 1e-8", "did you mean `it`"),
        ("it", "within TOLERANCE"),
        ("it within 0", "between 0 and 1"),
        ("it within 2", "between 0 and 1"),
        ("it within x", "between 0 and 1"),
    ],
)
def test_a_bad_directive_is_a_problem(project, expect, cause):
    (file,) = check_files([project(expect=expect)], allow_run=True).files
    assert cause in file.problems[0].message and file.claims[0].verdict == "inconclusive"


def test_a_tolerance_may_be_latex(project):
    assert "within 1e-06" in consult(project(expect="it within $10^{-6}$")).message


def test_the_input_holds_nothing_of_the_claim(project):
    before = "% slipcheck: assume 0 < r < 5, 0 < A < 31415 r\n" + r"% slipcheck: let k = 27182 \sin r"
    formulas = (r"A = \pi r^2", r"A = 16180 k + \sqrt{|r - 3|}", r"A = 1 + 1 = r!", r"A = \frac{1}{r - r}", "A = 7")
    (request,) = {request_for(project(formula, before=before)) for formula in formulas}
    data = json.loads(request)
    assert list(data) == ["protocol", "quantity", "symbols", "conventions", "points"]
    assert (data["quantity"], data["symbols"]) == ("A", {"r": {"kind": "real", "low": 0, "high": 5}})
    assert all(list(point) == ["r"] for point in data["points"])


def test_a_left_side_that_is_a_formula_is_not_sent(project):
    assert json.loads(request_for(project(r"\pi r \cdot r = \pi r^2")))["quantity"] == "it"


@pytest.mark.parametrize("line", [2, 3])
def test_the_command_prints_the_very_input_and_runs_nothing(project, line):
    path = project(settings="conventions = { unit = 'metre' }")
    result = run_command("oracle", f"{path}:{line}")
    assert result.returncode == 0 and not path.with_name("seen.json").exists()
    assert result.stdout == request_for(path) and json.loads(result.stdout)["conventions"] == {"unit": "metre"}


def test_the_command_needs_no_settings(project):
    path = project()
    path.with_name("slipcheck.toml").unlink()
    assert json.loads(run_command("oracle", f"{path}:2").stdout)["conventions"] == {}


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ("notes.tex", "not FILE:LINE"),
        ("notes.tex:9", "no `expect matches`"),
        ("no.tex:1", "no such"),
        ("notes.tex:2", "`f`"),
    ],
)
def test_the_command_names_what_is_wrong(project, place, cause):
    result = run_command("oracle", place, cwd=project("A = f(r)").parent)
    assert result.returncode == 2 and cause in result.stderr and not result.stdout


def test_opening_a_project_runs_nothing(project):
    path = project()
    path.with_name("slipcheck.toml").write_text("allow_run = true\n" + path.with_name("slipcheck.toml").read_text())
    assert "not allowed to run" in consult(path, allow_run=False).message
    assert slipcheck.check_paths([path.parent]).summary["verified"] == 0
    run_command("check", "--certificate", "out.json", cwd=path.parent)
    assert path.with_name("out.json").exists() and not path.with_name("seen.json").exists()


def test_no_run_is_cached(project):
    assert run_command("check", "--allow-run", project()).returncode == 0
    assert run_command("check", "--allow-run", project(value="1")).returncode == 1


def test_a_verdict_names_the_hashes_of_its_run(project):
    first = consult(path := project()).notes[-1]
    assert hashlib.sha256(path.with_name("seen.json").read_bytes()).hexdigest()[:12] in first
    second = consult(project(change="pass")).notes[-1]
    assert first.split(", ")[0] != second.split(", ")[0] and first.split(", ")[1:] == second.split(", ")[1:]


@pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's limits")
def test_a_program_gets_its_own_limits_rather_than_the_workers(project):
    change = (
        "import resource, signal\n"
        f"assert resource.getrlimit(resource.RLIMIT_DATA)[0] == {programs.MEMORY_BYTES}\n"
        "assert signal.getitimer(signal.ITIMER_PROF) == (0, 0)"
    )
    result = run_command("check", "--allow-run", "--format", "json", project(change=change))
    assert json.loads(result.stdout)["summary"]["verified"] == 1


@pytest.mark.skipif(not programs.can_cut_network(), reason="this system cannot take the network from a program")
def test_a_program_has_a_network_of_its_own(project):
    change = f"import os; assert os.readlink('/proc/self/ns/net') != '{Path('/proc/self/ns/net').readlink()}'"
    assert consult(project(change=change)).verdict == "verified"
