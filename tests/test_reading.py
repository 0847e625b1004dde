"""Documents as people write and save them."""

import pytest

from slipcheck import limits
from slipcheck.cli.check import FORMATS
from slipcheck.parse.parser import build_parser
from support import check, check_files, run_command, verdicts

SLIP = r"\[ 2+3\cdot4 = 2+12 = 15 \]"


def refuted(report):
    return [(claim.line, claim.column) for claim in report.claims if claim.verdict == "refuted"]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def verdicts_by_file(folder, name):
    return {file.path.name: [c.verdict for c in file.claims] for file in check_files([folder / name]).files}


def test_the_grammar_has_no_hidden_conflict():
    assert build_parser(strict=True).options.strict


@pytest.mark.parametrize(
    "formula",
    [
        "$%s$",
        r"\(%s\)",
        r"\[%s\]",
        "$$%s$$",
        *(rf"\begin{{{name}}}%s\end{{{name}}}" for name in ("equation", "align*", "gather", "multline", "flalign")),
        r"\begin{alignat}{2}%s\end{alignat}",
        r"\begin{equation}\begin{split}%s\end{split}\tag{1}\label{a}\end{equation}",
        r"\[\boxed{%s}.\]",
        r"\newcommand{\be}{\begin{equation}}\def\ee{\end{equation}}\be %s \ee",
        r"\newcommand{\eq}[1]{\begin{align}#1\end{align}}\eq{%s}",
        r"\newenvironment{eq}{\begin{equation}}{\end{equation}}\begin{eq}%s\end{eq}",
        r"\begin{frame}\[\uncover<2->{%s}\]\end{frame}",
    ],
)
def test_every_way_into_mathematics(formula):
    assert verdicts(formula % r"2\cdot 3 + 1 = 7") == ["verified"]
    assert verdicts(formula % r"2\cdot 3 + 1 = 8") == ["refuted"]


@pytest.mark.parametrize(
    ("definition", "call"),
    [
        (r"\newcommand{\sq}[1]{(#1)^2}", r"\sq{x+1}"),
        (r"\newcommand*\pw[2][2]{(#2)^{#1}}", r"\pw{x+1}"),
        (r"\newcommand\pw[2][5]{(#2)^{#1}}", r"\pw[2]{x+1}"),
        (r"\def\sq(#1){\left(#1\right)^2}", r"\sq(x+1)"),
        (r"\def\a{x}\let\b\a\def\a{y}", r"(\b+1)^2"),
        (r"\let\old\frac\renewcommand{\frac}[2]{\old{#2}{#1}}", r"\frac{1}{(x+1)^2}"),
        (r"\newcommand{\a}{x}\providecommand{\a}{y}", r"(\a+1)^2"),
        (r"\DeclarePairedDelimiter{\size}{\lvert}{\rvert}", r"\size*{x+1}^2"),
        (r"\NewDocumentCommand{\p}{s O{2} m}{\IfBooleanTF{#1}{0}{(#3)^#2}}", r"\p{x+1}"),
        (r"\usepackage{physics}", r"\dv{x}\qty(\frac{(x+1)^3}{3})"),
    ],
)
def test_the_authors_macros(definition, call):
    assert verdicts(rf"{definition} \[ {call} = x^2 + 2x + 1 \]") == ["verified"]


def test_macros_hold_in_document_order():
    assert verdicts(r"\def\n{2} $\n + 1 = 3$ \def\n{5} $\n + 1 = 6$") == ["verified", "verified"]


def test_one_bad_macro_costs_only_its_users():
    report = check(rf"\NewDocumentCommand{{\odd}}{{v}}{{#1}} \def\loop{{\loop}} $1 + \odd = 2$ $\loop = 1$ {SLIP}")
    assert [claim.verdict for claim in report.claims] == ["inconclusive", "verified", "refuted"]
    assert "limit" in report.problems[0].message


def test_a_sign_made_by_a_macro_is_at_the_call():
    assert refuted(check("\\newcommand{\\same}[2]{#1 = #2}\n$ \\same{2+2}{5}$")) == [(2, 3)]


def test_no_fix_is_offered_inside_a_macro():
    (claim,) = check(r"\def\wrong{a^2 - 2ab + b^2} Expanding, \[ (a+b)^2 = \wrong \]").claims
    assert claim.verdict == "refuted"
    assert claim.fix is None


@pytest.mark.parametrize(
    "hidden",
    [
        "%% %s",
        r"\iffalse %s \ifx a b \fi \fi",
        r"\begin{verbatim}%s\end{verbatim}",
        r"\begin{comment}%s\end{comment}",
        r"\verb|%s|",
        r"\end{document} %s",
    ],
)
def test_text_that_is_not_typeset(hidden):
    assert verdicts(hidden % SLIP) == []


def test_unicode_mathematics():
    assert verdicts("$(α − β)² = α² − 2αβ + β²$, $2 × 3 ≤ 7$, $𝑥·𝑥 = x^2$") == ["verified"] * 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_however_they_are_saved(tmp_path, encoding, newline):
    (tmp_path / "a.tex").write_text(f"Café {SLIP} % note\n\nNaïve {SLIP}\n", encoding, newline=newline)
    assert refuted(check_files([tmp_path / "a.tex"]).files[0]) == [(1, 26), (3, 27)]


@pytest.mark.parametrize(
    ("first_line", "settings"),
    [("% !TeX encoding = Shift_JIS", ""), ("% -*- coding: sjis -*-", ""), ("", "encoding = 'cp932'")],
)
def test_a_declared_encoding_holds_for_the_included_files_too(tmp_path, first_line, settings):
    (tmp_path / "slipcheck.toml").write_text(settings)
    (tmp_path / "main.tex").write_text(f"{first_line}\n\\documentclass{{jarticle}}\n\\input{{a}}")
    # The second byte of this character is a backslash.
    (tmp_path / "a.tex").write_text(f"表{SLIP}", "shift_jis")
    [report] = check_files([tmp_path / "a.tex"]).files
    assert (refuted(report), report.problems) == ([(1, 22)], ())


@pytest.mark.parametrize(("start", "lines"), [(b"\n% caf\xe9\n", []), (b"\nA caf\xe9.\n", [2])])
def test_a_stray_byte_is_named_unless_it_is_in_a_comment(tmp_path, start, lines):
    (tmp_path / "a.tex").write_bytes(start + "\\[ (α+1)^2 = (α+1)(α+1) = α^2+α+1 \\]".encode())
    [report] = check_files([tmp_path / "a.tex"]).files
    assert [line for line, _ in refuted(report)] == [3]
    assert [problem.line for problem in report.problems if "UTF-8" in problem.message] == lines


def test_a_file_that_is_not_text_or_too_large(tmp_path, monkeypatch):
    (tmp_path / "binary.tex").write_bytes(b"abc\0def ghi")
    (tmp_path / "large.tex").write_text("x" * 200)
    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    binary, large = check_files([tmp_path]).files
    assert "NUL" in binary.problems[0].message
    assert "limit" in large.problems[0].message


def test_markdown():
    text = (
        "It costs $5 or $7, and `$1+1=3$` is code.\n\n```tex\n$$1+1=3$$\n```\n\n"
        "> $$\n> 2+2 = 4\n> $$\n\nSo $2+3 = 6$.\n\n<!-- slipcheck: ignore -->\n$$2+4 = 7$$\n"
    )
    assert [(c.line, c.verdict) for c in check(text, "a.md").claims] == [(8, "verified"), (11, "refuted")]


@pytest.mark.parametrize("unfinished", ["$(a+b)^2 = a^2 +", "\\begin{align}\n1 + 1 &= 3", r"\[ 1 + 1 = \frac{3 \]"])
def test_an_unfinished_formula_raises_no_alarm(unfinished):
    assert verdicts(f"{unfinished}\n\n{SLIP}") == ["inconclusive", "verified", "refuted"]


CHAPTER = r"$\two + 1 = 3$"
ROOT = r"\documentclass{article}\newcommand{\two}{2}\begin{document}%s\end{document}"


@pytest.mark.parametrize(
    "files",
    [
        {"main.tex": ROOT % r"\input{parts/one}"},
        {"main.tex": ROOT % r"\include{parts/one.tex}"},
        {"main.tex": ROOT % r"\import{parts/}{one}"},
        {"main.tex": ROOT % r"\def\here{parts}\input{\here/one}"},
        {"main.tex": ROOT % r"\subimport{parts/}{all}", "parts/all.tex": r"\input{one}"},
        {
            "main.tex": r"\documentclass{own}\input{parts/one}",
            "own.cls": r"\RequirePackage{b}",
            "b.sty": r"\def\two{2}",
        },
        {"x/main.tex": ROOT % r"\input{../parts/one}", "parts/one.tex": "% !TeX root = ../x/main.tex\n" + CHAPTER},
        {"main.tex": ROOT % r"\subfile{parts/one}", "parts/one.tex": r"\documentclass[../main]{subfiles}" + CHAPTER},
        {"slipcheck.toml": "root = 'x/main.tex'", "x/main.tex": ROOT % r"\input{../parts/one}"},
        {"slipcheck.toml": r"macros = '\def\two{2}'"},
    ],
)
def test_a_chapter_gets_its_roots_macros(tmp_path, files):
    write(tmp_path, {".git/HEAD": "", "parts/one.tex": CHAPTER, **files})
    assert verdicts_by_file(tmp_path, "parts/one.tex")["one.tex"] == ["verified"]


def test_macros_are_not_borrowed_from_another_root(tmp_path):
    write(tmp_path, {"main.tex": ROOT % "", "one.tex": CHAPTER})
    assert verdicts_by_file(tmp_path, "one.tex") == {"one.tex": ["inconclusive"]}


def test_a_root_reports_what_it_includes_once(tmp_path):
    write(tmp_path, {"main.tex": ROOT % r"\input{one}\input{one}\input{main}\input{absent}", "one.tex": CHAPTER})
    main, one = check_files([tmp_path]).files
    assert [claim.verdict for claim in one.claims] == ["verified"]
    assert ["itself" in main.problems[0].message, "absent" in main.problems[1].message] == [True, True]


def test_what_is_outside_is_checked_but_quoted_only_if_it_is_named(tmp_path):
    hidden = "\\def\\leak{zqzq} \\input{zq}\n% slipcheck: zq\n\\[ (z+q)^2 = (z+q)(z+q) = z^2 + zq + q^2 \\]"
    write(tmp_path, {"b.tex": hidden, "p/slipcheck.toml": "", "p/a.tex": r"\input{../b} $2\leak = \leak+\leak$"})
    report = check_files([tmp_path / "p/a.tex"])
    assert [[claim.verdict for claim in file.claims] for file in report.files] == [
        ["verified"],
        ["verified", "refuted"],
    ]
    shown = [run_command("check", "--all", "--format", own, "a.tex", cwd=tmp_path / "p").stdout for own in FORMATS]
    assert not any(word in text for word in ("zq", "z q", "z+q") for text in (repr(report), *shown))
    assert "2zq" in repr(check_files([tmp_path / "p/a.tex", tmp_path / "b.tex"]))


@pytest.mark.parametrize(
    "formula",
    ["{" * 500 + "x" + "}" * 500, "(" * 500 + "x" + ")" * 500, "9" * 3000, "x+" * 30_000 + "x", "10^{10^{10}} + 1"],
    ids=["braces", "brackets", "digits", "length", "tower"],
)
def test_past_a_limit_only_that_formula_is_refused(formula):
    report = check(f"\\[ 1 + {formula} = 2 \\cdot 10^{{10^{{10}}}} \\]\n\n{SLIP}")
    assert [claim.verdict for claim in report.claims if claim.line == 3] == ["verified", "refuted"]
    assert "verified" not in [claim.verdict for claim in report.claims if claim.line == 1]
