"""Projects as people lay them out: every file is reached, or the one that is not is named."""

import os

import pytest

from support import check_files, run_command

SLIP = r"\[ 2+3\cdot4 = 2+12 = 15 \]"


def lay_out(folder, preamble, body, files):
    main = f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"
    for name, text in {"main.tex": main, **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def outcome(*paths):
    files = check_files(paths).files
    slips = sorted(file.path.name for file in files for claim in file.claims if claim.verdict == "refuted")
    return slips, [problem.message for file in files for problem in file.problems]


@pytest.mark.parametrize(
    ("preamble", "body"),
    [
        (r"\newcommand{\week}[2][notes]{\section{#2}\input{#1/#2}}", r"\week{w2}"),
        (r"\newcommand{\load}[1]{\input{#1}}\newcommand{\week}[1]{\load{notes/w#1}}", r"\week{2}"),
        ("", r"\foreach \n in {1,...,3} {\IfFileExists{notes/w\n}{\input{notes/w\n}}{}}"),
        (r"\def\weeks{w2}", r"\foreach \n in \weeks {\include{notes/\n}}"),
        ("", r"\includestandalone[width=3cm]{notes/w2}"),
        (r"\makeatletter\def\input@path{{other/}{notes/}}\makeatother", r"\input{w2}"),
        (r"\def\top{no}\edef\folder{\top tes}\def\top{}", r"\input{\folder/w2}"),
        ("", r"\subfileinclude{notes/part}"),
        ("", r"\input{Notes/W2}"),
        (r"\newif\ifanswers", r"\ifanswers\input{notes/w2}\input{private}\fi"),
    ],
)
def test_a_file_is_reached(tmp_path, preamble, body):
    lay_out(tmp_path, preamble, body, {"notes/w2.tex": SLIP, "notes/part.tex": r"\input{\subfix{w2}}"})
    assert outcome(tmp_path / "main.tex") == (["w2.tex"], [])


@pytest.mark.parametrize(
    ("preamble", "body", "named"),
    [
        (r"\input{symbols}", "", "`symbols`, so its macros are unknown"),
        (r"\usepackage{styles/mine}", "", "`styles/mine.sty`"),
        ("", r"\input{\elsewhere/part}", r"which file `\elsewhere/part`"),
        (r"\newcommand{\week}[1]{\input{#1}}", r"\week{absent}", "`absent`"),
    ],
)
def test_what_cannot_be_followed_is_named(tmp_path, preamble, body, named):
    lay_out(tmp_path, preamble, body + SLIP, {})
    slips, [problem] = outcome(tmp_path / "main.tex")
    assert slips == ["main.tex"] and named in problem


def test_a_sound_project_has_no_problem(tmp_path):
    preamble = r"\input{glyphtounicode}\usepackage{amsmath}\IfFileExists{local}{\input{local}}{}"
    lay_out(tmp_path, preamble, r"\input{plot.pgf}\begin{figure}\input{drawn}\end{figure}", {"._main.tex": "\0\5"})
    assert outcome(tmp_path) == ([], [])


def test_a_macro_that_calls_itself_in_the_text_comes_to_an_end(tmp_path, monkeypatch):
    monkeypatch.setattr("slipcheck.limits.MACRO_TOKENS", 2_000)
    lay_out(tmp_path, r"\def\again{\def\x{}" + r"\again" * 9 + "}", r"\again" + SLIP, {})
    assert outcome(tmp_path / "main.tex")[0] == ["main.tex"]


def test_linked_folders_are_checked_once_and_not_quoted(tmp_path):
    lay_out(tmp_path, "", "", {"paper/index.md": "", "store/part.md": "$$2+3\\cdot4 = 2+12 = 15$$"})
    for name, target in {"parts": "../store", "again": "../store", "up": "..", "here": "."}.items():
        (tmp_path / "paper" / name).symlink_to(target)
    assert outcome(tmp_path / "paper") == (["part.md"], [])
    assert "2+12" not in run_command("check", ".", cwd=tmp_path / "paper").stdout


def test_redirected_output_is_utf_8_whatever_the_code_page(tmp_path):
    lay_out(tmp_path, "", "α " + SLIP, {})
    assert "α" in run_command("check", tmp_path, env={**os.environ, "PYTHONIOENCODING": "cp1252"}).stdout


def test_a_file_ends_early_only_if_that_is_certain(tmp_path):
    guarded = "\\ifdefined\\loaded\n\\endinput\n\\fi\n"
    lay_out(
        tmp_path,
        r"\ifdef\x{}{}",
        r"\input{a}\input{b}\input{c}",
        {"a.tex": guarded + SLIP, "b.tex": "\\endinput\n" + SLIP},
    )
    slips, [problem] = outcome(tmp_path / "main.tex")
    assert slips == ["a.tex"] and "`c`" in problem


@pytest.mark.parametrize(("options", "value"), [("[two]", 2), ("", 3), ("[other]", 4)])
def test_a_package_runs_the_options_that_it_is_given(tmp_path, options, value):
    package = r"\def\k{4}\DeclareOption{two}{\def\k{2}}\DeclareOption{three}{\def\k{3}}\ExecuteOptions{three}"
    lay_out(tmp_path, rf"\usepackage{options}{{own}}", rf"$\k + 1 = {value + 1}$", {"own.sty": package})
    assert [claim.verdict for claim in check_files([tmp_path / "main.tex"]).files[0].claims] == ["verified"]


def test_naming_a_root_outside_the_project_shows_nothing_of_it(tmp_path):
    chapter = "% !TeX root = ../main.tex\n\\[ \\s + 1 = 1 + \\s = 5 \\]"
    lay_out(tmp_path, r"\def\s{98765}", r"\input{p/b}", {"p/b.tex": chapter, "p/slipcheck.toml": ""})
    report = check_files([tmp_path / "p/b.tex"])
    assert report.files[0].claims and "9876" not in repr(report)
