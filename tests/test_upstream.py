"""Searching all that a result rests on."""

import json
import math
import sys

import pytest

from slipcheck.engine.plan import plan_check
from slipcheck.services.localization.result import LocalizeError
from slipcheck.services.localization.upstream import localize_upstream
from slipcheck.sources.project import Files
from support import NOWHERE, run_command

PATH = NOWHERE / "paper.tex"
FIRST = r"""% !TeX root = main.tex
\section{Model}
Let
\begin{equation} f(x) = (x + 1)^2 \label{eq:f} \end{equation}
and
\begin{equation} u(t) = (t - 2)^2 = t^2 - 5t + 4 . \end{equation}
By \eqref{eq:f},
\begin{equation} g(x) = f(x) + x = x^2 + 4x + 1 \label{eq:g} \end{equation}
"""
SECOND = r"""% !TeX root = main.tex
\section{Result}
Using \eqref{eq:g} gives
\begin{equation} h(x) = 2g(x) = 2x^2 + 8x + 2 \end{equation}
"""
MAIN = "\\documentclass{article}\n\\begin{document}\n\\input{first}\n\\input{second}\n\\end{document}\n"


@pytest.fixture
def search(worker):
    def run(text, line=None, **options):
        line = line or text.count("\n")
        return localize_upstream(plan_check([PATH], Files({PATH: text})), worker, PATH, line, line, **options)

    return run


def averaged(formulas, directive=""):
    """Formula k is on line 2k, and each is said to come from the one before in a way that nothing can check."""
    text = ""
    for number, formula in enumerate(formulas, 1):
        words = rf"Averaging \eqref{{eq:{number - 1}}} over the fast motion, we obtain" if number > 1 else "Let"
        words += f" % slipcheck: {directive}" * bool(directive and number == len(formulas))
        text += f"{words}\n\\begin{{equation}} {formula} \\label{{eq:{number}}} \\end{{equation}}\n"
    return text


def potentials(size, lost):
    return [rf"V_{{{at}}}(x) = {at}x^2 + \frac{{x^{4 if at < lost else 3}}}{{{at + 1}}}" for at in range(1, size + 1)]


def lines(entries):
    return [entry.line for entry in entries]


def upstream_of(folder, first, *flags):
    for name, text in (("main", MAIN), ("first", first), ("second", SECOND)):
        (folder / f"{name}.tex").write_text(text)
    return run_command("localize", "second.tex:4", "--upstream", *flags, cwd=folder)


def test_a_slip_in_another_file_is_named_and_an_unrelated_one_is_not(tmp_path):
    done = upstream_of(tmp_path, FIRST, "--format", "json")
    found = json.loads(done.stdout)
    assert [(own["path"], own["line"]) for own in found["faulty"]] == [("first.tex", 8)]
    assert (done.returncode, found["lost_at"]) == (1, None)
    listed = [own for key in ("undecided", "suspected", "cleared", "given") for own in found[key]]
    assert ("first.tex", 6) not in [(own["path"], own["line"]) for own in listed]


def test_the_terminal_gives_a_place_to_jump_to(tmp_path):
    assert upstream_of(tmp_path, FIRST).stdout.startswith("first.tex:8:34: error[false-step]")


def test_a_sound_slice_passes_whatever_stands_beside_it(search):
    text = FIRST.replace("4x", "3x") + SECOND.replace("8x", "6x")
    result = search(text.replace("% !TeX root = main.tex", "%"))
    assert (result.faulty, result.suspected) == ((), ())
    assert {*lines(result.upstream.cleared)} == {8, 12}


@pytest.mark.parametrize(("size", "lost"), [(12, 7), (12, 2), (12, 12), (40, 23)])
def test_a_lost_symmetry_is_bisected(search, size, lost):
    result = search(averaged(potentials(size, lost), "expect even in x"))
    assert result.upstream.lost_at.line == 2 * lost
    assert result.queries <= math.log2(size) + 2


def test_a_property_that_holds_is_not_searched_for(search):
    result = search(averaged(potentials(6, 99), "expect even in x"))
    assert (result.upstream.lost_at, result.queries) == (None, 0)


def test_a_line_on_which_the_property_cannot_be_tested_is_named(search):
    formulas = potentials(5, 4)
    formulas[2] = r"V_{3}(x) = \mystery{x} \bullet"
    upstream = search(averaged(formulas, "expect even in x")).upstream
    assert upstream.lost_at is None
    assert "after line 4, and no later than line 8" in upstream.remarks[0]
    assert "cannot be tested on line 6" in upstream.remarks[1]


def test_a_lost_dimension_is_bisected(search):
    formulas = [rf"E_{{{at}}} = \frac{{m v^{2 if at < 4 else 3}}}{{{at + 1}}}" for at in range(1, 8)]
    result = search("% slipcheck: dim E_{1} = energy, E_{7} = energy, m = mass, v = m/s\n" + averaged(formulas))
    assert result.upstream.lost_at.line == 9


def test_unchecked_steps_are_listed_likeliest_first(search):
    formulas = ["A = p + q", r"B = \langle A \rangle_s + \frac{p^2 q + 3 p q^2}{7 (1 + q)}", r"C = \langle B \rangle_s"]
    result = search(averaged(formulas))
    assert lines(result.undecided) == [4, 6]
    assert lines(result.upstream.given) == [2]


def test_a_verifier_is_asked_about_the_unchecked_steps_alone(tmp_path):
    (tmp_path / "judge.py").write_text(
        "import json, sys\n"
        "steps = [own['latex'] for own in json.load(sys.stdin)['steps']]\n"
        "print(*steps, sep='\\n', file=open('asked', 'a'))\n"
        "print(json.dumps({'faulty': any('7' in own for own in steps)}))\n"
    )
    command = json.dumps([sys.executable, "judge.py"])
    (tmp_path / "slipcheck.toml").write_text(f"[verifiers.judge]\ncommand = {command}\nfalse_alarm = 0.01\nmiss = 0.01")
    formulas = ["A = (p + 1)^2 = p^2 + 2p + 1", r"B = \langle A \rangle_s + 7", r"C = \langle B \rangle_s"]
    (tmp_path / "a.tex").write_text(averaged(formulas))
    flags = ("--upstream", "--verifier", "judge", "--allow-run", "--format", "json")
    found = json.loads(run_command("localize", "a.tex:6", *flags, cwd=tmp_path).stdout)
    assert [own["line"] for own in found["suspected"]] == [4]
    assert {own[0] for own in (tmp_path / "asked").read_text().splitlines()} <= {"B", "C"}


def test_a_line_without_an_equation_is_refused(search):
    with pytest.raises(LocalizeError, match="no equation at line 1"):
        search("Only words.\n\n\\[ a = b \\]\n", 1)
