"""What the marked cases cannot show: methods, budgets, and claims that must be left alone."""

import subprocess
import sys

import pytest

from slipcheck.symbolic.work import within_budget
from support import REPOSITORY, check, verdicts

LEFT_ALONE = [
    r"\[ \begin{pmatrix}1&2\\3&4\end{pmatrix}-\lambda = \begin{pmatrix}1-\lambda&2\\3&4-\lambda\end{pmatrix} \]",
    r"\[ \begin{pmatrix}1&2\\3&4\end{pmatrix} = -2 \]",
    r"\[ \begin{pmatrix}A&B\end{pmatrix}\begin{pmatrix}1\\2\\3\end{pmatrix} = 0 \]",
    r"\[ \mathbf{a}\times\mathbf{b}+c = \mathbf{d} \]",
    r"\[ \mathbf{a}\times\mathbf{b} = 5 \]",
    r"\[ \mathbf{a}\mathbf{b} = -\mathbf{a}\cdot\mathbf{b}+\mathbf{a}\times\mathbf{b} \]",
    r"\[ \Gamma(x) = 2x \]",
    r"\[ J_0(x) + J_1(x) = 1 \]",
]
HARD_INTEGRALS = [
    r"\int_0^\infty \frac{\sin(e^x)\ln(2+\cos x^3)}{1+\sqrt{x}}\,dx = \frac{\pi}{7}",
    r"\int_0^\infty \frac{\sin(x^3) \cos(x^2)}{\sqrt{1+x^2}\ln(2+x)}\,dx = \frac{\pi}{7}",
]


@pytest.mark.parametrize("text", LEFT_ALONE)
def test_an_uncertain_shape_or_function_is_left_alone(text):
    assert verdicts(text)[-1] in ("given", "inconclusive")


@pytest.mark.parametrize("claim", HARD_INTEGRALS)
def test_a_hard_integral_ends_within_its_budget(claim):
    """No clock runs in this process, so only the counted budgets can end the work."""
    text = rf"\[ {claim} \]" + "\n\n" + r"\[ (a+b)^2 = (a+b)(a+b) = a^2+ab+b^2 \]"
    assert verdicts(text) == ["inconclusive", "verified", "refuted"]


def test_a_proof_by_sympy_is_symbolic():
    assert check(r"\[ \lim_{x\to\infty} \frac{1}{\ln x} = 0 \]").claims[0].method == "symbolic"


def test_the_budget_stops_work_that_catches_errors():
    def stubborn():
        while True:
            try:
                (lambda: None)()
            except Exception:
                continue

    before = sys.gettrace()
    assert within_budget(stubborn, 1000) is None
    assert within_budget(lambda: 1, 1000) == 1
    assert sys.gettrace() is before


def test_usual_calculus_does_not_import_sympy():
    text = r"$\int_0^\infty e^{-x} dx = 1$, $\int_0^\infty f(x) dx = 1$, $x^2 + 1 > 0$, $\sum_{n=1}^\infty a_n = 2$"
    program = "import sys, support; support.check(sys.argv[1]); sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program, text], cwd=REPOSITORY / "tests", check=False).returncode == 0
