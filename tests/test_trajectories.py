"""`expect conserved along FILE`, on tables as programs and spreadsheets save them."""

import os

import pytest

from slipcheck.engine.passage import check_passage
from slipcheck.engine.plan import plan_check
from slipcheck.sources.project import Files
from support import check_files

ENERGY = r"\tfrac12 v^2 + \tfrac12 x^2"
PLAIN = "t,x,v\n0,1.5,0\n1,0.9,-1.2\n2,0,-1.5\n"


def document(folder, table, formula=ENERGY, directive="orbit.csv within 1e-9", before=""):
    if table is not None:
        (folder / "orbit.csv").write_bytes(table if isinstance(table, bytes) else table.encode())
    path = folder / "notes.tex"
    path.write_text(f"% slipcheck: expect conserved along {directive}\n\\[ E = {formula} \\]\n".join((before, "")))
    return path


def outcome(*arguments, **options):
    """The directive's verdict and message, or its problem."""
    report = check_files([document(*arguments, **options)]).files[0]
    if report.problems:
        return "problem", report.problems[0].message
    claim = next(claim for claim in report.claims if claim.checks[0].name == "expectation")
    return claim.verdict, claim.message


@pytest.mark.parametrize(
    "table",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace(",", ";").replace(".", ","),
        PLAIN.replace(",", "   "),
        "# " + PLAIN.replace(",", " "),
        "sep=;\n" + PLAIN.replace(",", ";"),
        "Oscillator run,,\nstep,0.01,\n,,\n" + PLAIN + ",,\n\nExported by hand\n",
        PLAIN.replace("t,x,v", "Time (s), X [m] ,$v$ (m/s)"),
        PLAIN.replace("t,x,v", "t,x,v\n[s],[m],[m/s]"),
        PLAIN.replace("-", "−"),
        't,x,v\n0,"1,5",0\n1,"0,9","-1,2"\n2,0,"-1,5"\n',
        "t,x,v,note\n0,1.5D0,0,start\n1,9.0E-01,-1.2\n2,0,-1.5,end\n",
    ],
)
def test_every_way_of_saving_gives_the_same_numbers(tmp_path, table):
    verdict, message = outcome(tmp_path, table)
    assert verdict == "verified"
    assert "3 states" in message and "first 1.125, last 1.125" in message


def test_drift_is_shown_with_its_values(tmp_path):
    assert outcome(tmp_path, "x,v\n2,0\n1,0\n4,0\n3,0\n") == (
        "refuted",
        "its relative drift is 3 at line 4 of the data, over 1e-09: first 2, last 4.5, least 0.5, greatest 8",
    )


@pytest.mark.parametrize(
    ("table", "formula", "verdict", "kind"),
    [
        ("p\n0\n1e-12\n-1e-12\n", "p", "verified", "absolute"),
        ("p\n0\n1e-3\n", "p", "refuted", "absolute"),
        ("a,b\n1.0000000000001,1\n2.0000000000005,2\n", "a - b", "verified", "absolute"),
        ("p\n1e-30\n2e-30\n", "p", "refuted", "relative"),
        ("a,b\n1e-20,1e-20\n3e-20,1e-20\n", "a - b", "refuted", "relative"),
    ],
)
def test_drift_is_absolute_only_about_zero(tmp_path, table, formula, verdict, kind):
    found, message = outcome(tmp_path, table, formula)
    assert found == verdict and message.startswith(f"its {kind}")


@pytest.mark.parametrize("header", ["theta,theta_dot", "θ,dθ/dt", r"\theta,\dot{\theta}", "Theta (rad),thetadot"])
def test_columns_may_name_greek_letters_and_derivatives(tmp_path, header):
    formula, before = r"m\dot\theta^2 + m\theta^2", "% slipcheck: let m = 2\n"
    verdict, message = outcome(tmp_path, f"{header}\n3,4\n5,0\n", formula, before=before)
    assert verdict == "verified" and "first 50" in message


def test_a_column_outranks_an_earlier_value(tmp_path):
    assert outcome(tmp_path, "x,v\n1,0\n2,0\n", before="Let $x = 1$.\n")[0] == "refuted"


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("", "it is empty"),
        ("t,x,v\n", "no states"),
        ("t,x,v\n0,1,0\n", "only one state"),
        ("0,1,0\n1,0,1\n", "no header"),
        ("t,x\n0,1\n1,1\n", "no column for `v`"),
        ("x,v,v\n1,0,0\n1,0,0\n", "2 columns for `v`"),
        (PLAIN + "3,nan,0\n", "line 5 has `nan`"),
        (PLAIN + "3,1+2j,0\n", "line 5 has `1+2j`"),
        (PLAIN + "3,1e999,0\n", "line 5 has `1e999`"),
        (PLAIN + "3,1.5\n", "line 5 has no value in the column `v`"),
        (PLAIN + "nan\n", "line 5 has no value"),
        ("x,v\nnan,nan\n1,0\n1,0\n", "line 2 has `nan`"),
        ("x,v\n1,0\n#DIV/0!,0\n1,0\n", "line 3 has `#DIV/0!`"),
        ("x,v\n1,0\n-,-\n1,0\n", "line 3 has `-`"),
        (PLAIN + "3,1,5,0\n", "line 5 has 4 cells"),
        ("x;v\n1.500;0\n0;1.500\n", "may be 1.5 or 1500"),
        ('x,v\n1,0\n1,0\n1,"0\n5,5\n', "line 4"),
    ],
)
def test_bad_data_is_inconclusive_with_its_cause(tmp_path, table, cause):
    verdict, message = outcome(tmp_path, table)
    assert verdict == "inconclusive" and cause in message


@pytest.mark.parametrize(("formula", "cause"), [(r"\sqrt{v}", "line 3"), ("1/x", "line 4")])
def test_a_state_without_a_real_value_is_named(tmp_path, formula, cause):
    verdict, message = outcome(tmp_path, PLAIN, formula)
    assert verdict == "inconclusive" and cause in message


@pytest.mark.parametrize("name", ["../private.csv", "link.csv", "../absent.csv"])
def test_nothing_outside_the_project_is_read(tmp_path, name):
    project = tmp_path / "project"
    project.mkdir()
    (project / "slipcheck.toml").touch()
    (tmp_path / "private.csv").write_text(PLAIN)
    (project / "link.csv").symlink_to(tmp_path / "private.csv")
    assert outcome(project, None, directive=name) == ("problem", f"cannot read `{name}`: it is outside the project")


def test_a_chapter_reaches_the_projects_data(tmp_path):
    (tmp_path / "slipcheck.toml").touch()
    (tmp_path / "run 1.csv").write_text(PLAIN)
    (tmp_path / "chapters").mkdir()
    for directive in ("../run 1.csv", r"run 1.csv within 10^{-9}"):
        assert outcome(tmp_path / "chapters", None, directive=directive)[0] == "verified"


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir])
def test_only_regular_files_are_read(tmp_path, make):
    make(tmp_path / "orbit.csv")
    assert outcome(tmp_path, None) == ("problem", "cannot read `orbit.csv`: it is not a regular file")


@pytest.mark.parametrize("table", [None, PLAIN])
def test_a_result_that_rests_on_a_file_is_not_cached(tmp_path, table):
    task = plan_check([document(tmp_path, table)], Files()).tasks[0]
    assert not check_passage(task.placed.passage, task.options).cacheable
