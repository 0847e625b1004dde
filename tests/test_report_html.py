"""The HTML report: its typesetting, its plots, and the page in a real browser."""

import html
import json
import math
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slipcheck.engine.plan import plan_check
from slipcheck.report import figures
from slipcheck.report.html_report import render_html
from slipcheck.report.mathml import mathml
from slipcheck.report.svg import render_plot
from slipcheck.report.typeset import typeset_passage
from slipcheck.services.questions.curves import Plot
from slipcheck.services.questions.plot import plot_passage
from slipcheck.sources.project import Files
from support import NOWHERE, check_files, run_command

DOCUMENT = r"""\newcommand{\half}{\frac{1}{2}}
\begin{align}
  \half (x+2)^2 &= \half (x+2)(x+2) \\
    &= \half x^2 + 4x + 2
\end{align}
Let $c = 3$. Markup: $\text{<img src=x onerror=document.title='run'>} = \foo$,
$\href{javascript:document.title='run'}{y} = \foo$, $\text{</math><script>document.title='run'</script>} = z$.
% slipcheck: <iframe src=x></iframe>
"""
# Added to the page by the test, to report what the browser made of it.
PROBE = """<script>onload = () => {
  const all = selector => [...document.querySelectorAll(selector)];
  const shown = selector => all(selector).filter(own => own.getBoundingClientRect().height > 0).length;
  const [above, below] = [...document.querySelector("mfrac").children].map(own => own.getBoundingClientRect());
  const seen = {
    title: document.title, text: document.body.textContent, stacked: above.bottom <= below.top,
    active: all("img, iframe, script, [href]:not([href^='#']), [src], [style], [onerror]").length,
    verdicts: all(".step > .verdict").map(own => own.textContent), curves: shown(".refuted svg polyline"),
    links: all("nav a").map(own => document.querySelector(own.hash).className), given: [shown(".step.given")],
  };
  document.querySelector("#show-given").click();
  seen.given.push(shown(".step.given"));
  document.body.textContent = JSON.stringify(seen);
}</script>"""
BROWSER_FLAGS = (
    "--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --dump-dom"
)


def task_of(text):
    return plan_check([NOWHERE / "case.tex"], Files({NOWHERE / "case.tex": text})).tasks[0]


def plots(text):
    task = task_of(text)
    return list(plot_passage(task.placed.passage, task.options).values())


def identity(formula, domain=""):
    return f"% slipcheck: assume {domain}\n" * bool(domain) + f"% slipcheck: expect identity\n\\[ {formula} \\]"


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    done = run_command(
        *("check", "-", "--format", "html", "--no-cache", "--stdin-filename", "<b>notes.tex"),
        cwd=tmp_path_factory.mktemp("page"),
        input=DOCUMENT,
    )
    assert (done.returncode, done.stderr) == (1, "")
    return done.stdout


def test_the_page_is_self_contained(page):
    assert page.isascii()
    assert "default-src 'none'" in page
    assert not re.search(r"<(script|link|img|iframe)|url\(|@import|https?:|<b>notes", page)


def test_a_failed_job_is_named_and_the_verdicts_stand(monkeypatch):
    monkeypatch.setattr(figures, "TYPESET", "slipcheck.report.typeset:absent")
    files = {NOWHERE / "case.tex": "$1 + 1 = 2$"}
    page = render_html(check_files(files, files), plan_check(files, Files(files)), 1)
    for part in ("were not typeset or plotted", 'class="step verified"', "<code>= 2</code>"):
        assert part in page


def test_the_page_in_a_browser(page, tmp_path):
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if browser is None:
        (pytest.fail if os.environ.get("SLIPCHECK_REQUIRE_EDITORS") == "1" else pytest.skip)("Chromium is not on PATH")
    # Without its policy, so that the probe can run, and so that escaping alone has to keep markup as text.
    (tmp_path / "page.html").write_text(re.sub("<meta http-equiv.*", lambda _: PROBE, page))
    own = ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path / 'profile'}"]
    command = [browser, *BROWSER_FLAGS.split(), *own, (tmp_path / "page.html").as_uri()]
    dump = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, check=True).stdout
    seen = json.loads(html.unescape(re.search("<body>(.*)</body>", dump, re.DOTALL)[1]))
    assert (seen["title"], seen["active"]) == ("slipcheck report", 1)  # the probe itself
    for markup in ("<img", "onerror=", "<script>", "<b>notes.tex"):
        assert markup in seen["text"]
    assert seen["verdicts"][:3] == ["✓ verified", "✗ refuted", "• given"]
    assert "this is 8 at x = 2" in seen["text"]
    assert (seen["stacked"], seen["curves"], seen["links"]) == (True, 2, ["step refuted"] * 2)
    assert seen["given"][0] > seen["given"][1] == 0


@pytest.mark.parametrize(
    "latex", [r"\href{x}{y}", r"\style{color:red}{y}", r"\def\a{\a\a}\a", r"\nosuch x", r"\frac{1}", "{" * 3000]
)
def test_what_cannot_be_typeset_safely_is_refused(latex):
    assert mathml(latex) == ""


PARTS = [
    r"\text{",
    r"\color{",
    r"\hspace{",
    r"\operatorname{",
    r"\mbox{",
    "}",
    "<a>",
    '" on="',
    "&#x3c;",
    "x",
    "^",
    "&",
]


@given(st.lists(st.sampled_from(PARTS), max_size=8))
def test_markup_never_becomes_an_element_or_attribute(parts):
    for element in ElementTree.fromstring(mathml("".join(parts)) or "<math/>").iter():
        assert element.tag.startswith("m")
        assert "on" not in element.attrib


@pytest.mark.parametrize(
    ("text", "typeset_as"),
    [
        (r"\newcommand{\sq}[1]{#1^2} $\sq{a} = b$", "a^2 = b"),
        (r"\begin{align} a &= b \label{x} \\ & + c \end{align}", "a = b + c"),
        (r"$\begin{pmatrix} 1 & 2 \end{pmatrix}^T = v$", r"{\begin{pmatrix} 1 & 2 \end{pmatrix}}^T = v"),
        (r"$\mathbf{Ax} = b$", r"\mathbf{Ax} = b"),
        (r"$\left\lvert a \right\rvert = b$", r"\left| a \right| = b"),
        (r"$v = \SI{3e5}{\kilo\metre\per\second}$", r"v = 3\times 10^{5}\,\text{km}\,\text{s}^{-1}"),
        (r"\[ \boxed{ a = b } \]", "a = b"),
    ],
)
def test_a_claim_is_typeset_apart_from_its_rows(text, typeset_as):
    (claim,) = typeset_passage(task_of(text).placed.passage).values()
    assert claim.whole.startswith("<math")
    assert claim.whole == mathml(typeset_as)


def test_the_curves_are_the_two_sides():
    (plot,) = plots(identity(r"(x+a)^2 = x^2 + a^2"))
    a = float(plot.held[0].removeprefix("a = "))
    assert (plot.variable, plot.witness in [point[0] for point in plot.points]) == ("x", True)
    assert all((left, right) == pytest.approx(((x + a) ** 2, x**2 + a**2)) for x, left, right in plot.points)


def test_a_plot_keeps_to_the_stated_domain():
    (plot,) = plots(identity(r"\sqrt{1-t^2} = 1 - t", "0 < t < 1"))
    assert all(0 < t < 1 and left == pytest.approx(math.sqrt(1 - t * t)) for t, left, _ in plot.points)


def test_an_integer_is_plotted_at_whole_numbers():
    (plot,) = plots(identity(r"\sum_{k=1}^n k = \frac{n(n-1)}{2}"))
    assert plot.discrete
    assert all((left, right) == (n * (n + 1) / 2, n * (n - 1) / 2) for n, left, right in plot.points)


def test_the_part_that_differs_is_plotted():
    (plot,) = plots(identity(r"e^{ix} = \cos x - i \sin x"))
    assert plot.notes == ("the imaginary part",)
    assert all((left, -right) == pytest.approx((math.sin(x),) * 2) for x, left, right in plot.points)


def test_a_wrong_solution_is_marked_at_the_right_one():
    (plot,) = plots("\\begin{align*} & 2y + 1 = 9 \\\\ \\implies & 2y = 10 \\end{align*}")
    assert (plot.variable, plot.witness) == ("y", 4)


def test_arithmetic_has_no_plot():
    assert plots("$1 + 2 = 2 + 1 = 4$") == []


VALUES = st.floats(-1e299, 1e299)


@given(st.lists(st.tuples(VALUES, st.none() | VALUES), min_size=3, max_size=9))
def test_any_values_give_a_finite_drawing(values):
    drawing = render_plot(Plot("<x>", tuple((place, *sides) for place, sides in enumerate(values)), 1, False))
    assert ElementTree.fromstring(drawing).find("g/circle") is not None
    assert not re.search("nan|inf", drawing)
