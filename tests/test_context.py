"""What users see of facts, directives and settings."""

import pytest

import slipcheck
from support import apply_fix, check, check_files, verdicts

CHAIN = "\\begin{align}\n (a+b)^2 &= (a+b)(a+b) \\\\\n &= a^2 + ab + b^2 \\\\\n &= b^2 + 2ab + a^2\n\\end{align}"


def test_a_repair_is_the_message_and_touches_only_its_characters():
    claim = check(CHAIN).claims[1]
    assert claim.message.endswith("holds with `2ab` in place of `ab`")
    assert apply_fix(CHAIN, claim.fix) == CHAIN.replace("+ ab", "+ 2ab")
    assert (claim.fix.range.start.column, claim.fix.range.end.column) == (11, 13)


def test_a_wrong_middle_line_is_one_slip():
    assert [(c.verdict, c.repeats) for c in check(CHAIN).claims] == [
        ("verified", False),
        ("refuted", False),
        ("refuted", True),
    ]


def test_two_slips_in_a_row_are_two():
    assert [claim.repeats for claim in check(r"\[ 2 \cdot 3 + 1 = 6 + 2 = 9 \]").claims] == [False, False]


def test_a_counterexample_is_in_small_numbers():
    assert [related.message for related in check(CHAIN).claims[1].related] == [
        "this is 25 at a = 2, b = 3",
        "this is 19",
    ]


def test_a_verdict_names_its_reading_domain_and_facts():
    claim = check("Let $u = e^x$.\nThen $\\sqrt{u^2 y^2} = y e^x$.").claims[1]
    assert claim.verdict == "verified"
    assert {"read `e` as Euler's number", "for positive `x`, `y`"} <= set(claim.notes)
    assert [related.range.start.line for related in claim.related] == [1]


def test_methods():
    assert [claim.method for claim in check(r"$\frac12 + \frac13 = \frac56$, $x + x = 2x$").claims] == [
        "exact",
        "numeric",
    ]


def test_a_directive_holds_to_the_end_of_its_section_or_from_the_preamble():
    directive, body = "% slipcheck: let q = 3\n", "$q + 1 = 4$ \\section{Next} $q + 2 = 5$"
    assert verdicts(directive + body) == ["verified", "given"]
    assert verdicts(f"\\documentclass{{article}}\n{directive}\\begin{{document}}{body}") == ["verified", "verified"]


def test_a_cited_equation_is_found_in_another_section():
    text = r"\[ v^2 = 2gh \label{fall} \] \section{Next} By \eqref{fall}, \[ h = \frac{v^2}{2g} \]"
    assert verdicts(text) == ["given", "verified"]


@pytest.mark.parametrize(
    ("directive", "words"),
    [
        ("asume x > 0", "did you mean `assume`"),
        ("assume n integr", "did you mean `integer`"),
        ("assume indices einstien", "did you mean `einstein`"),
        ("assume x", "states nothing"),
        ("assume integer", "needs a symbol"),
        (r"let y = \oops", r"unknown macro `\oops`"),
        ("", "has no name"),
    ],
)
def test_a_bad_directive_names_its_cause(directive, words):
    report = check(f"% slipcheck: {directive}\n$1 + 1 = 2$")
    assert words in report.problems[0].message
    assert report.claims[0].verdict == "verified"


def test_settings(tmp_path):
    (tmp_path / "slipcheck.toml").write_text("exclude = ['old']\ndirectives = ['let q = 3']\n")
    (tmp_path / "old").mkdir()
    for name in ("a.tex", "old/b.tex"):
        (tmp_path / name).write_text("$q + 1 = 4$")
    (file,) = check_files([tmp_path]).files
    assert (file.path.name, file.claims[0].verdict) == ("a.tex", "verified")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\nexclud = []", "did you mean `exclude`"),
        ("\nroot = 3", "must be a string"),
        ("\nroot = 'none.tex'", "does not exist"),
        ("\nroot = ", "not valid TOML"),
        ("\ndirectives = ['asume x > 0']", "did you mean `assume`"),
        ('\nmacros = "\\newcommand"', "single quotes"),
        ("\n[oracles.other]", "needs a `command`"),
    ],
)
def test_a_bad_setting_names_its_cause_and_the_rest_is_checked(tmp_path, text, words):
    (tmp_path / "slipcheck.toml").write_text(text)
    (tmp_path / "a.tex").write_text("$1 + 1 = 2$")
    files = {file.path.name: file for file in check_files([tmp_path]).files}
    assert [(problem.line, words in problem.message) for problem in files["slipcheck.toml"].problems] == [(2, True)]
    assert files["a.tex"].claims[0].verdict == "verified"


def test_the_python_functions(tmp_path):
    report = slipcheck.check_text(CHAIN)
    assert report.summary == {"verified": 1, "refuted": 2, "inconclusive": 0, "given": 0}
    (tmp_path / "a.tex").write_text(CHAIN)
    assert slipcheck.check_paths([tmp_path]).files[0].claims[1].message == report.files[0].claims[1].message
    with pytest.raises(FileNotFoundError, match=r"none\.tex"):
        slipcheck.check_paths([tmp_path / "none.tex"])


def test_a_claim_names_the_row_that_it_rests_on_in_another_section():
    text = "\\begin{align}\na &= 1 + t \\\\\nQ(t) &= t^3\n\\end{align}\n\\section{Later}\n\\[ Q'(t) = 3t^2 \\]"
    last = check(text).claims[-1]
    assert last.verdict == "verified"
    assert [(own.range.start.line, own.range.end.line) for own in last.uses] == [(3, 3)]


@pytest.mark.parametrize(("error", "expected"), [(0, True), (1, False)])
def test_a_long_chain_in_which_each_definition_uses_two_earlier_ones(error, expected):
    chain = "".join(f"Let $u_{{{n}}} = u_{{{n - 1}}} + u_{{{n - 2}}}$.\n" for n in range(3, 31))
    text = f"Let $u_{{1}} = p$ and $u_{{2}} = q$.\n{chain}Then $u_{{30}} - 317811p = {514229 + error}q$."
    assert (check(text).claims[-1].verdict == "verified") == expected


def test_a_step_that_rests_on_an_approximation_says_so():
    rows = r"We have \[ y \approx 1 + x \] and so \[ 2y = 2 + 2x \]"
    rough, exact = (check(text).claims[-1] for text in (rows, rows.replace(r"\approx", "=")))
    assert rough.verdict == exact.verdict == "verified"
    assert r"`y \approx 1 + x`" in rough.message and r"taking `y \approx 1 + x` as exact" in rough.notes
    assert "`y = 1 + x`" in exact.message and not any("as exact" in note for note in exact.notes)
