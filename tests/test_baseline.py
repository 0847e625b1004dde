"""Baselines: which findings stay known, what saving keeps, and the command line."""

import json
import shutil

import pytest

from slipcheck.engine.plan import plan_check
from slipcheck.report.baseline import BaselineError, apply_baseline, baseline_of, dismiss, read_baseline, save_baseline
from slipcheck.report.wording import slips, suspects
from slipcheck.sources.project import Files
from support import REPOSITORY, check_files, run_command

OLD = r"""Expanding the square gives
\begin{align}
  (a+b)^2 &= (a+b)(a+b) \\
    &= a^2 + ab + b^2 \\
    &= b^2 + 2ab + a^2
\end{align}
"""
NEW = "Counting, \\[ 1 + 2 = 2 + 1 = 4 \\]\n"
HEAD = '{"format": "slipcheck-baseline", "version": '


def report_of(folder, files, only=""):
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    return check_files([folder / only])


def lines_left(folder, files, only=""):
    report = apply_baseline(report_of(folder, files, only), read_baseline(folder / "known.json"))
    return [(own.path.name, claim.line) for own in report.files for claim in own.claims if claim.verdict == "refuted"]


def save(folder, files, only=""):
    save_baseline(folder / "known.json", report_of(folder, files, only))
    return json.loads((folder / "known.json").read_text("utf-8"))["findings"]


@pytest.mark.parametrize(
    "text",
    [
        OLD,
        "\\section{New}\nOther words.\n\n" + OLD.replace("Expanding the square gives", "So"),
        "\ufeff" + OLD.replace("\n", "\r\n").replace("  ", "\t"),
        OLD.replace(" + ", "+").replace("&=", "= &"),
        OLD.replace("(a+b) \\\\", "(a+b) \\label{eq:a}\\nonumber \\\\[2pt] % checked"),
        "\\[ (a+b)^2 = (a+b)(a+b) = a^2 + ab + b^2 \\]",
    ],
)
def test_a_finding_stays_known_however_it_is_laid_out(tmp_path, text):
    assert len(saved := save(tmp_path, {"a.tex": OLD})) == 1
    assert report_of(tmp_path, {"a.tex": text}).summary["refuted"]
    assert lines_left(tmp_path, {}) == []
    assert save(tmp_path, {}) == saved


@pytest.mark.parametrize(("old", "new"), [("+ ab", "+ 3ab"), ("(a+b)(a+b)", "(b+a)(a+b)")])
def test_a_changed_formula_is_a_new_finding(tmp_path, old, new):
    save(tmp_path, {"a.tex": OLD})
    assert lines_left(tmp_path, {"a.tex": OLD.replace(old, new)}) == [("a.tex", 4), ("a.tex", 5)]


def test_the_copy_is_the_new_finding(tmp_path):
    save(tmp_path, {"a.tex": NEW})
    assert lines_left(tmp_path, {"a.tex": NEW.replace("Counting", "Again") + NEW}) == [("a.tex", 1)]
    assert len(save(tmp_path, {})) == 2
    assert lines_left(tmp_path, {"b.tex": NEW}) == lines_left(tmp_path, {}, only="b.tex") == [("b.tex", 1)]


def test_a_finding_may_move_to_another_file(tmp_path):
    save(tmp_path, {"a.tex": OLD + NEW})
    assert lines_left(tmp_path, {"a.tex": OLD, "b.tex": NEW}) == []
    (tmp_path / "a.tex").rename(tmp_path / "c.tex")
    assert lines_left(tmp_path, {}, only="c.tex") == []
    assert [entry["path"] for entry in save(tmp_path, {})] == ["b.tex", "c.tex"]


def test_a_notebook_is_known_by_the_text_of_its_cells(tmp_path):
    cell = {"cell_type": "markdown", "source": ["$$\\frac12 + 1 = 1 + \\frac12\n", "= 2$$"]}
    (entry,) = save(tmp_path, {"a.ipynb": json.dumps({"cells": [cell]})})
    assert entry["formula"] == r"1 + \frac12 = 2"
    assert lines_left(tmp_path, {"a.ipynb": json.dumps({"cells": [cell]}, indent=1)}) == []


def test_saving_drops_what_is_mended_and_keeps_what_was_not_checked(tmp_path):
    save(tmp_path, {"a.tex": OLD, "b.tex": NEW})
    assert [entry["path"] for entry in save(tmp_path, {"a.tex": "Gone."}, only="a.tex")] == ["b.tex"]
    assert len(save(tmp_path, {"b.tex": "\0"})) == 1


def test_a_dismissal_lasts_as_long_as_its_formula(tmp_path):
    report = report_of(tmp_path, {"a.tex": NEW + "\\section{Next}\n\\[ u = \\sqrt{x^2} = -x \\]\n"})
    (file,), ((_, suspect),) = report.files, suspects(report)
    for claim in (*slips(file), suspect):
        dismiss(tmp_path / "known.json", file.path, claim)
    quiet = apply_baseline(report, read_baseline(tmp_path / "known.json"))
    assert quiet.ok and not suspects(quiet)
    assert [entry.get("dismissed") for entry in save(tmp_path, {})] == [True, True]
    assert save(tmp_path, {"a.tex": "Gone."}) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("@book{euler}", "another kind of file"),
        ('{"runs": [1]}', "another kind of file"),
        (HEAD + '2, "entries": {}}', "format version is 2"),
        (HEAD + "1", "not valid JSON"),
        (HEAD + "1}", "a list of `findings`"),
        (HEAD + '1, "findings": [{"path": 3}]}', 'the entry {"path": 3}'),
        (HEAD + '1, "findings": [\n<<<<<<< HEAD\n', "merge conflict"),
    ],
)
def test_a_bad_baseline_is_named_and_never_replaced(tmp_path, text, cause):
    (tmp_path / "known.json").write_text(text)
    with pytest.raises(BaselineError, match=f"known.json.*{cause}"):
        save(tmp_path, {"a.tex": NEW})
    assert (tmp_path / "known.json").read_text() == text


def test_a_stored_baseline_of_version_1_serves_every_format_from_any_folder(tmp_path):
    shutil.copy(REPOSITORY / "tests/baselines/version-1.json", tmp_path)
    (tmp_path / "chapters").mkdir()
    (tmp_path / "chapters/one.tex").write_text(OLD + NEW)
    for style in ("full", "concise", "github", "sarif", "html", "json"):
        done = run_command("check", "--baseline=../version-1.json", "--format", style, cwd=tmp_path / "chapters")
        assert (done.returncode, done.stderr) == (0, "")
        assert style in ("json", "sarif") or "3 inconclusive (3 in the baseline)" in done.stdout
    assert sum(claim.get("baselined", 0) for claim in json.loads(done.stdout)["files"][0]["claims"]) == 3


@pytest.mark.parametrize(("name", "settings"), [("slipcheck.baseline.json", ""), ("old.json", "baseline = 'old.json'")])
def test_the_project_has_a_baseline_of_its_own(tmp_path, name, settings):
    (tmp_path / "slipcheck.toml").write_text(settings)
    (tmp_path / "a.tex").write_text(OLD)
    done = run_command("check", "--save-baseline", name, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, f"slipcheck: recorded 1 finding in {name}\n")
    (tmp_path / "a.tex").write_text(NEW + OLD)
    for flags, errors in (([], 1), (["--no-baseline"], 2)):
        done = run_command("check", *flags, cwd=tmp_path)
        assert (done.returncode, done.stdout.count("error[")) == (1, errors)


def test_the_settings_cannot_name_a_baseline_elsewhere(tmp_path):
    report = report_of(tmp_path, {"slipcheck.toml": "baseline = '../a.json'", "a.tex": "Words."})
    assert ["must be in the folder" in own.message for file in report.files for own in file.problems] == [True]


@pytest.mark.parametrize("flag", ["--save-baseline", "--certificate"])
def test_only_a_file_of_the_same_kind_is_replaced(tmp_path, flag):
    (tmp_path / "a.tex").write_text("Words.")
    other = "--certificate" if flag == "--save-baseline" else "--save-baseline"
    assert run_command("check", flag, "own.json", other, "other.json", cwd=tmp_path).returncode == 0
    before = (tmp_path / "other.json").read_text()
    assert run_command("check", flag, "own.json", cwd=tmp_path).returncode == 0
    done = run_command("check", flag, "other.json", cwd=tmp_path)
    assert done.returncode == 2 and "other.json" in done.stderr
    assert (tmp_path / "other.json").read_text() == before


def test_an_expectation_is_known_only_for_its_own_formula(tmp_path):
    text = "% slipcheck: expect even in x\n\\[ f = {} \\]\n"
    save(tmp_path, {"a.tex": text.format("x^3")})
    assert lines_left(tmp_path, {}) == []
    assert lines_left(tmp_path, {"a.tex": text.format("x^2 + x")}) == [("a.tex", 1)]


def test_an_entry_with_an_impossible_path_does_no_harm(tmp_path):
    (tmp_path / "known.json").write_text(HEAD + '1, "findings": [{"path": "' + "x" * 300 + '.tex", "formula": "a"}]}')
    assert lines_left(tmp_path, {"a.tex": NEW}) == [("a.tex", 1)]


def test_a_baseline_above_the_repository_is_not_its_own(tmp_path):
    (project := tmp_path / "project").mkdir()
    save_baseline(tmp_path / "slipcheck.baseline.json", report_of(project, {"a.tex": NEW}))
    assert run_command("check", cwd=project).returncode == 0
    (project / ".git").mkdir()
    assert run_command("check", cwd=project).returncode == 1


def test_a_dismissal_is_never_written_outside_the_project(tmp_path):
    (project := tmp_path / "project").mkdir()
    (project / ".git").mkdir()
    (tmp_path / "main.tex").write_text("\\documentclass{article}\\begin{document}\\input{project/a}\\end{document}")
    [file] = report_of(project, {"a.tex": "% !TeX root = ../main.tex\n" + NEW}, "a.tex").files
    [volume] = plan_check([file.path], Files()).volumes
    baseline = baseline_of(volume)
    assert baseline.parent == project

    (tmp_path / "other.txt").touch()
    baseline.symlink_to(tmp_path / "other.txt")
    with pytest.raises(BaselineError, match="link"):
        dismiss(baseline, file.path, slips(file)[0])
    assert not (tmp_path / "other.txt").read_text()
