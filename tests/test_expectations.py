"""The words of the `expect` directives and of the check on solutions. Their verdicts are in `cases/`."""

import math
import re

import pytest

from support import apply_fix, check

EQUATION = "\\begin{equation} y' = 2y \\label{eq:growth} \\end{equation}\n"


@pytest.mark.parametrize(
    ("directive", "message"),
    [
        ("", "`expect` needs one of limit"),
        ("limt 0 as x \\to 0", "did you mean `limit`?"),
        ("limit 0 ass x \\to 0", "did you mean `as`"),
        ("limit 0", "write it like `expect limit 1 as x \\to 0`"),
        ("limit \\frac{1 as x \\to 0", "cannot read"),
        ("limit 0 as x \\to 0, y \\to 0", "one variable"),
        ("even", "write it like `expect even in x`"),
        ("even in 2x", "`2x` is not a variable"),
        ("homogenous of degree 2 in x", "did you mean `homogeneous`?"),
        ("homogeneous of degre 2 in x", "did you mean `degree`"),
        ("invariant under x \\to y, x \\to z", "named twice"),
        ("invariant under rotations", "state the substitution"),
        ("solves eq:growth", "cite the equation by its label"),
        ("solves \\eqref{eq:growht}", "did you mean `eq:growth`?"),
        ("conserved undre \\eqref{eq:growth}", "did you mean `under`"),
        ("conserved along orbit.csv witin 1e-6", "did you mean `within`"),
        ("conserved along orbit.csv within tiny", "`tiny` is not a tolerance"),
        ("conserved along orbit.csv within -1", "`-1` is not a tolerance"),
        ("hermitian, unitray", "did you mean `unitary`?"),
        ("identity please", "with nothing after it"),
    ],
)
def test_a_bad_directive_is_a_problem_that_names_the_cause(directive, message):
    report = check(f"{EQUATION}% slipcheck: expect {directive}\n\\[ f = x^2 \\]")
    assert [(problem.line, message in problem.message) for problem in report.problems] == [(2, True)]
    assert all(claim.line != 2 for claim in report.claims)


@pytest.mark.parametrize(
    ("directive", "formula", "message"),
    [
        ("homogeneous of degree 1 in x, y", r"\sqrt{x + y}", "its degree in `x`, `y` is 1/2, not 1"),
        ("homogeneous in x, y", "x^2/y^5", "it is homogeneous of degree -3"),
        ("even in x", r"\sin x", "it is not even but odd in `x`"),
        ("odd in t", r"\cos\omega t", "it is not odd but even in `t`"),
        ("symmetric", r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}", "2 against 3 in row 1, column 2"),
        ("skew-symmetric", r"\begin{pmatrix} 0 & 2 \\ -2 & 0 \end{pmatrix}", "it is antisymmetric"),
        (r"solves \eqref{eq:growth}", "x^2", "it does not solve `y' = 2y`: the residual is"),
        ("even in x", "x^2 f(x)", "it depends on what `f` is"),
    ],
)
def test_the_message_gives_the_evidence(directive, formula, message):
    report = check(f"{EQUATION}% slipcheck: expect {directive}\n\\[ {formula} \\]")
    assert [message in claim.message for claim in report.claims if claim.line == 2] == [True]


def test_several_directives_share_a_formula():
    report = check("% slipcheck: expect even in x\n% slipcheck: expect odd in x\n\\[ V = x^2 \\]")
    assert [(claim.line, claim.verdict, claim.rule) for claim in report.claims[:2]] == [
        (1, "verified", None),
        (2, "refuted", "failed-expectation"),
    ]


def test_a_wrong_solution_shows_its_residual_and_its_repair():
    text = EQUATION + "The solution is $y = Ce^{3x}$."
    claim = check(text).claims[-1]
    assert claim.rule == "not-a-solution"
    shown = re.fullmatch(r"this leaves the residual (\S+) at C = (\S+), x = (\S+)", claim.related[0].message)
    residual, constant, x = map(float, shown.groups())
    assert residual == pytest.approx(constant * math.exp(3 * x), rel=1e-5)
    assert apply_fix(text, claim.fix).endswith("$y = Ce^{2x}$.")
