import json
import subprocess
import sys

import pytest

from slipcheck.engine.plan import plan_check
from slipcheck.engine.workers import JobError, Worker
from slipcheck.services.localization.localize import localize
from slipcheck.services.localization.result import LocalizeError, localization_data
from slipcheck.sources.project import Files
from support import NOWHERE, run_command

PATH = NOWHERE / "chain.tex"
FORMS = ("(a+b)^2", "a^2+2ab+b^2", "a(a+b)+b(a+b)", "(a-b)^2+4ab")


@pytest.fixture
def find(worker):
    def run(text, first=2, last=None, **options):
        return localize(plan_check([PATH], Files({PATH: text})), worker, PATH, first, last or first, **options)

    return run


def align(*rows):
    """Row k is on line k + 2."""
    return "\\begin{align}\n" + " \\\\\n".join(rows) + "\n\\end{align}\n"


def chain(steps, changes=None):
    """Step k is on line k + 2. A change to the coefficient is kept by the later lines."""
    coefficients = [3 + sum(by for at, by in (changes or {}).items() if at <= step) for step in range(steps + 1)]
    return align(*(f"{'S' * (not step)} &= {FORMS[step % 4]} + {own}ab^2" for step, own in enumerate(coefficients)))


def steps_of(entries):
    return [entry.step for entry in entries]


def test_one_fault_in_64(find):
    counts = []
    result = find(chain(64, {23: 1}), progress=counts.append)
    assert result.summary == "step 23 of 64, in 7 queries"
    assert [query.method for query in result.pools] == ["span"] * 5 + ["step", "sum"]
    assert counts == list(range(1, 8))
    assert (result.faulty[0].line, result.faulty[0].claim.rule) == (25, "false-step")


@pytest.mark.parametrize("changes", [{}, {1: 1}, {16: 1}, {3: 1, 12: 1}, {3: 1, 7: -1}, {2: 1, 9: 1, 15: -2}])
def test_exactly_the_faulty_steps(find, changes):
    result = find(chain(16, changes))
    assert (steps_of(result.faulty), result.undecided) == (list(changes), ())


def test_a_slip_is_no_premise_for_the_next(find):
    result = find(align("S &= 6(x-y)+x^2", "&= 7(x-y)+x^2", "&= x^2+7(x-y)", "&= x^2+9(x-y)"))
    assert steps_of(result.faulty) == [1, 3]


def test_a_wrong_middle_line_is_blamed_once(find):
    result = find(chain(16, {5: 1, 6: -1}))
    assert steps_of(result.faulty) == [5]
    assert "only this line" in result.faulty[0].message


def test_a_large_step_does_not_hide_a_small_gap(find):
    huge = "10^{80}(a+b)^2 &= 10^{80}(a^2+2ab+b^2)", "&= 10^{80}a^2+10^{80}(2ab+b^2)"
    text = align(*huge) + align("10^{-70}(x+1)^2 &= 10^{-70}(x^2+2x+1)", "&= 10^{-70}(x^2+3x+1)")
    result = find(text, 1, 8)
    assert [entry.line for entry in result.faulty] == [7]
    assert any(query.method == "sum" and query.faulty for query in result.pools)


def test_a_sum_looks_on_both_sides_of_a_kink(find):
    result = find(align("S &= |x-100| + x + x", "&= |x-100| + 2x", "&= 100 - x + 2x", "&= 100 + x", "&= x + 100"))
    assert steps_of((*result.faulty, *result.undecided)) == [2]


def test_a_step_that_only_fails_is_not_reported(find):
    result = find(align("S &= (a+b)^2", "&= a^2+2ab+b^2", "&= a^2+b^2+q+1", "&= 1+q+a^2+b^2"))
    assert (result.faulty, steps_of(result.undecided)) == ((), [2])


@pytest.mark.parametrize(("after", "between"), [("a^2+3ab+b^2", [(3, 5)]), ("b^2+2ab+a^2", [])])
@pytest.mark.parametrize("line", [r"\unknown{a}", r"a + \unknown b", "a + 2_3"])
def test_a_span_reaches_across_an_unreadable_line(find, line, after, between):
    result = find(align("S &= (a+b)^2", "&= a^2+2ab+b^2", f"&= {line}", f"&= {after}"))
    assert [entry.between for entry in result.faulty] == between
    assert [entry.message for entry in result.faulty] == ["the fault is between lines 3 and 5"] * len(between)
    assert steps_of(result.undecided)[:1] == ([] if between else [2])


def test_equations_that_follow_each_other(find):
    rows = ("3x+10 &= x+20", "2x+10 &= 20", "2x &= 30", "x &= 15", "x+1 &= 16")
    result = find(align("3(x+2)+4 &= x+20", *(rf"\implies {row}" for row in rows)))
    assert [(entry.line, entry.claim.rule) for entry in result.faulty] == [(5, "false-consequence")]
    assert (result.steps, result.undecided) == (5, ())


def test_a_derivation_in_several_displays(find):
    text = "Solve\n\\[ 5y-3 = 2y+9. \\]\nSubtracting $2y$ from both sides gives\n\\[ 3y-3 = 9. \\]\n"
    text += "Adding 3 to both sides,\n\\[ 3y = 6. \\]\n"
    assert [entry.line for entry in find(text, 2, 6).faulty] == [6]


def test_a_selection_across_sections(find):
    result = find(chain(4, {2: 1}) + "\\section{Next}\n" + chain(4, {4: 1}), 1, 15)
    assert (result.steps, steps_of(result.faulty)) == (8, [2, 8])


def test_definitions_and_directives_hold(find):
    rows = "S &= u^2-1", "&= (x+1)^2-1", "&= x^2+2x", "&= x^2+3x % slipcheck: ignore\n", "&= x(x+3)"
    result = find("Let $u = x+1$.\n" + align(*rows), 3)
    assert (result.steps, result.faulty, result.undecided) == (3, (), ())


def test_a_budget_leaves_the_rest_undecided(find):
    result = find(chain(16, {9: 1}), budget=2)
    assert (result.queries, result.faulty, len(result.undecided)) == (2, (), 16)
    assert result.summary.startswith("no fault pinned down")
    assert [entry.step for entry in result.undecided if "narrowed down" in entry.message] == list(range(9, 17))


@pytest.mark.parametrize("text", ["Only\nprose.\n", "Let\n$a = 2$.\n", ""])
def test_no_derivation(find, text):
    with pytest.raises(LocalizeError, match="no derivation at line 2"):
        find(text)


def test_cancelling():
    own = Worker()
    plan = plan_check([PATH], Files({PATH: chain(16, {9: 1})}))
    try:
        with pytest.raises(JobError, match="cancelled"):
            localize(plan, own, PATH, 2, 2, progress=lambda count: own.cancel())
    finally:
        own.stop()


def test_the_command(find, tmp_path):
    (tmp_path / "a.tex").write_text(chain(8, {3: 1}))
    done = run_command("localize", "a.tex:4", "--format", "json", cwd=tmp_path)
    data = json.loads(done.stdout)
    assert (done.returncode, data) == (1, localization_data(find(chain(8, {3: 1})), lambda path: "a.tex"))
    assert ([entry["line"] for entry in data["faulty"]], data["steps"], data["undecided"]) == ([5], 8, [])
    assert data["pools"][0] == {"lines": [3, 4, 5, 6], "faulty": True, "method": "span"}
    shown = run_command("localize", "a.tex:4", cwd=tmp_path).stdout
    assert "1 span      xxxx....\n" in shown
    assert "a.tex:5:3: error[false-step]: step 3:" in shown


@pytest.mark.parametrize(
    ("place", "cause"), [("a.tex", "FILE:LINE"), ("a.tex:0", "from 1"), ("a.tex:1", "no such file")]
)
def test_a_bad_place(tmp_path, place, cause):
    done = run_command("localize", place, cwd=tmp_path)
    assert (done.returncode, cause in done.stderr) == (2, True)


@pytest.mark.parametrize("flags", [(), ("--upstream",)])
def test_an_excluded_file_is_named_as_such(tmp_path, flags):
    (tmp_path / "slipcheck.toml").write_text('exclude = ["a.tex"]')
    (tmp_path / "a.tex").write_text("$1 + 1 = 2 + 0 = 3$")
    done = run_command("localize", "a.tex:1", *flags, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (2, "slipcheck: a.tex: the settings exclude this file\n")


def test_the_parent_imports_no_mathematics():
    heavy = {"lark", "flint", "sympy", "numpy"}
    code = f"import sys, slipcheck.services.localization.localize; print({heavy} & {{*sys.modules}})"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "set()\n"
