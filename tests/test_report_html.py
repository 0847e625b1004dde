"""The HTML report: its typesetting, its plots, and the page in a real browser."""

import html
import json
import math
import os
import re
import shutil
import subprocess
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slipcheck.engine.plan import plan_check
from slipcheck.report import figures
from slipcheck.report.graphs import Line, claims_of, render_graph, result_graphs
from slipcheck.report.html_report import render_html
from slipcheck.report.mathml import mathml
from slipcheck.report.sections import sections_of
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
\section{Roots of $x^2$}
\[ u = \sqrt{x^2} = -x \]
\section{A long sum}
\[ S = a_1 + \left[ TERMS \right] = \foo \]
""".replace("TERMS", " + ".join(f"a_{{{number}}}" for number in range(2, 60)))
# Added to the page by the test, to report what the browser made of it.
PROBE = """<script>onload = () => {
  const all = selector => [...document.querySelectorAll(selector)];
  const shown = selector => all(selector).filter(own => own.checkVisibility()).length;
  const [above, below] = [...document.querySelector("mfrac").children].map(own => own.getBoundingClientRect());
  const seen = {
    title: document.title, text: document.body.textContent, stacked: above.bottom <= below.top,
    active: all("img, iframe, script, [href]:not([href^='#']), [src], [style], [onerror]").length,
    verdicts: all(".step .verdict").map(own => own.textContent), curves: shown(".refuted svg polyline"),
    parts: all("nav a").map(own => [own.hash, document.querySelector(own.hash).open]),
    dangling: all("a").filter(own => !document.querySelector(own.hash)).length,
    clipped: all(".formula").filter(own => own.scrollWidth > own.clientWidth + 2).length, colours: {},
  };
  for (const theme of ["light", "dark", "high-contrast", "high-contrast vscode-high-contrast-light"]) {
    document.body.className = "vscode-" + theme;
    const inks = all("p, a, code, math, .verdict, .line, b").map(own => getComputedStyle(own).color);
    seen.colours[theme] = [getComputedStyle(document.body).backgroundColor, ...new Set(inks)];
  }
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
        *("check", "-", "--format", "html", "--review", "--no-cache", "--stdin-filename", "<b>notes.tex"),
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
    for part in ("were not typeset or plotted", 'class="step verified"', "<code>1 + 1 = 2</code>"):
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
    seen = json.loads(html.unescape(re.search("<body[^>]*>(.*)</body>", dump, re.DOTALL)[1]))
    assert (seen["title"], seen["active"]) == ("slipcheck report", 1)  # the probe itself
    for markup in ("<img", "onerror=", "<script>", "<b>notes.tex"):
        assert markup in seen["text"]
    assert seen["verdicts"][:2] == ["! problem", "✗ refuted"] and seen["verdicts"][2].startswith("? suspect")
    assert "the left side is 8 at x=2" in seen["text"]
    assert (seen["stacked"], seen["curves"], seen["dangling"], seen["clipped"]) == (True, 2, 0, 0)
    order = ["findings", "suspects", "sections", "inconclusive", "verified", "given"]
    assert seen["parts"] == [[f"#{name}", name not in ("verified", "given")] for name in order]
    for theme, (paper, *inks) in seen["colours"].items():
        assert (luminance(paper) > 0.5) == theme.endswith("light")
        ratios = [(luminance(ink) + 0.05) / (luminance(paper) + 0.05) for ink in inks]
        assert min(max(ratio, 1 / ratio) for ratio in ratios) >= 4.5


def luminance(colour):
    """As WCAG 2 defines it."""
    channels = [int(part) / 255 for part in re.findall(r"\d+", colour)]
    linear = [own / 12.92 if own <= 0.04045 else ((own + 0.055) / 1.055) ** 2.4 for own in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def test_suspects_are_folded_unless_asked_for():
    files = {NOWHERE / "case.tex": r"\[ u = \sqrt{x^2} = -x \]"}
    page = render_html(check_files(files, files), plan_check(files, Files(files)), 1)
    assert '<details id="suspects">' in page and "<code>% slipcheck: assume x &lt; 0</code>" in page


def test_messages_are_typeset_with_the_macros_of_their_formula(page):
    finding = re.search(r'<div class="step card refuted" id.*', page)[0]
    assert "did you mean <math><mfrac>" in finding
    assert "<code>" not in finding and "\\" not in finding


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tex", "$1+1=2$ \\section*[x]{The \\emph{first}~one\\label{a}} $2+2=4$, $c=3$ \\section{Empty} Words."),
        ("a.md", "$1+1=2$\n\n## The *first* one {#a}\n\n$2+2=4$, $c=3$\n\n# Empty"),
        ("a.rst", ":math:`1+1=2`\n\nThe first one\n=============\n\n:math:`2+2=4`, :math:`c=3`"),
    ],
)
def test_claims_are_counted_by_section(name, text):
    files = {NOWHERE / name: text}
    sections = sections_of(check_files(files, files), plan_check(files, Files(files)))
    assert [(own.title, len(own.claims)) for own in sections] == [("", 1), ("The first one", 2)]


def test_the_share_that_was_checked_leaves_out_definitions(page):
    shares = re.findall(r"<tr><td>(?:<a [^>]*>)?(Roots[^<]*|&lt;b[^<]*).*?</td><td>(\d+)%", page)
    assert shares[1] == ("Roots of x^2", "0") and 0 < int(shares[0][1]) < 100


def graphs_of(rows, after=""):
    files = {NOWHERE / "case.tex": "\\begin{align}\ny " + " \\\\\n".join(rows) + "\n\\end{align}\n" + after}
    claims = claims_of(check_files(files, files))
    return claims, result_graphs(claims)


ROWS = [f"&= (x + {number})^2 - {2 * number} x - {number**2}" for number in range(1, 26)]


def test_only_the_result_of_several_lines_has_a_graph():
    assert [key.line for key in graphs_of(ROWS[:4])[1]] == [5]
    assert graphs_of(ROWS[:3])[1] == graphs_of(ROWS[:3], "Let $z = 1 + y$.")[1] == {}


def test_a_graph_has_a_dot_for_each_step_and_always_the_refuted_ones():
    claims, graphs = graphs_of([ROWS[0], ROWS[1].replace("4 x", "3 x"), *ROWS[2:]])
    (graph,) = graphs.values()
    drawing = render_graph(graph, {key: Line(claims[key].verdict, str(key.line), "") for key in graph})
    picture = ElementTree.fromstring(drawing)
    assert "".join(picture[0].itertext()) == "Seems to rest on 24 steps: 21 verified, 2 refuted, 1 given; 19 are drawn"
    assert [own.get("class") for own in picture.iter("circle")] == ["refuted"] * 2 + ["verified"] * 18
    assert len(list(picture.iter("path"))) == 18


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
    for element in ElementTree.fromstring(f"<mrow>{mathml(''.join(parts))}</mrow>").iter():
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


@pytest.mark.parametrize(
    ("formula", "shown"),
    [
        (r"\bm{a} + \boldsymbol\omega + \vb{r} = \mathbf{AB} + {\bf 0}", "𝐚+𝛚+𝐫=𝐀𝐁+𝟎"),
        (r"2\sin\theta\cos^2\theta = \ln(x) - \sin x", "2 sin θ cos2 θ=ln(x)−sin x"),
    ],
)
def test_bold_letters_and_spaces_are_kept(formula, shown):
    (claim,) = typeset_passage(task_of(f"\\usepackage{{bm,physics}} ${formula}$").placed.passage).values()
    assert re.sub("<[^>]*>", "", claim.whole.replace("<mspace", " <mspace")) == shown


@pytest.mark.parametrize(
    ("formula", "pieces"),
    [(r"e^{-t}\cos 5t = e^{-t}\sin 5t", 2), (r"\sin 30x = 2\sin 15x", 2), (r"\tan x = \sin x", 3)],
)
def test_a_curve_is_broken_only_at_a_pole(formula, pieces):
    (plot,) = plots(identity(formula))
    curves = ElementTree.fromstring(render_plot(plot)).findall(".//polyline")
    assert len(curves) == pieces
    heights = [[float(spot.split(",")[1]) for spot in own.get("points").split()] for own in curves]
    assert pieces > 2 or all(abs(one - other) < 60 for own in heights for one, other in pairwise(own))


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
