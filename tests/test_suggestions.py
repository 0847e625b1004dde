"""What is suggested: a directive only once it has been tried, and an edit with enough around it to find it by."""

import pytest

from slipcheck.report.wording import describe_fix
from slipcheck.results import Fix, Position, Range
from slipcheck.sources.source import Source
from support import NOWHERE, apply_directive, check, verdicts

ROOT = "\\[ u = \\sqrt{x^2} = -x \\]\n"
NAMES = "".join(f"Take $k_{{{number}}}$.\n" for number in range(300))


@pytest.mark.parametrize(
    ("text", "directive"),
    [
        (ROOT, "assume x < 0"),
        (ROOT + "\\section{Next}\n\\[ v = \\sqrt{9x^2} = 3x \\]", "assume x < 0"),
        ("\\[ v = \\sqrt{9x^2} = 3x \\]\n" + ROOT, "assume x < 0"),
        (NAMES + ROOT, "assume x < 0"),
        ("For real $x$,\n\\[ w = \\sqrt{(x+1)^2} = x + 1 \\]", "assume x + 1 > 0"),
        ("\\[ w = \\cos(2\\pi q) + 1 = 2 \\]", "assume q integer"),
        ("There are matrices here.\n\\[ (A+B)(A+B) = A^2 + 2AB + B^2 \\]", "assume A, B variable"),
    ],
)
def test_a_directive_verifies_its_step_and_changes_no_other(text, directive):
    claims = check(text).claims
    (claim,) = [own for own in claims if own.directive]
    assert (claim.verdict, claim.directive) == ("inconclusive", directive)
    assert verdicts(apply_directive(text, claim)) == ["verified" if own is claim else own.verdict for own in claims]


@pytest.mark.parametrize(
    "text",
    [
        "\\begin{align} E &= \\frac{p^2}{2m} \\\\ &= \\frac12 m v^2 \\end{align}",
        "\\[ a^2 + ab = b^3 - a + 5 \\]",
        ROOT + "\\[ v = \\sqrt{9x^2} = 3x \\]",
        "Both $v = \\sqrt{9x^2} = 3x$ and " + ROOT,
        ROOT + NAMES + "\\[ v = \\sqrt{9x^2} = 3x \\]",
        "\\section{Roots} " + ROOT,
        "% slipcheck: expect even in x\n\\[ y = f(x) + x^2 \\]",
    ],
)
def test_one_that_would_do_harm_or_nothing_is_not_offered(text):
    claims = check(text).claims
    assert claims and not any(claim.directive for claim in claims)


@pytest.mark.parametrize(
    ("marked", "new", "words"),
    [
        ("a^2 + <ab> + b^2", "2ab", "replace `ab` with `2ab`"),
        (r"2a + <2>\pi r^2", "4", r"replace `2\pi` with `4\pi`"),
        ("2x^<2> + 2y^2", "3", "replace `x^2` with `x^3`"),
        (r"\frac{1}{<2>} m v^2", "4", r"replace `\frac{1}{2}` with `\frac{1}{4}`"),
        (r"\frac1<2> m v^2", "4", r"replace `\frac12` with `\frac14`"),
        (r"\frac{<a>}{b} + 25", "c", "replace `a` with `c`"),
        ("x + y = <>x y", "-", "replace `x y` with `-x y`"),
        ("x <+ 1> = y", "", "remove `+ 1`"),
        ("2 & <2> & 2", "4", "replace `2` with `4` at line 1, column 5"),
    ],
)
def test_a_fix_says_which_part_it_changes(marked, new, words):
    start, end = marked.index("<"), marked.index(">") - 1
    source = Source(NOWHERE / "a.tex", marked.replace("<", "").replace(">", ""))
    assert describe_fix(source, Fix(Range(Position(1, start + 1), Position(1, end + 1)), new)) == words


def test_the_message_says_which_part_too():
    claim = check(r"\[ (2x+1)^2 = (2x+1)(2x+1) = 4x^2 + 2x + 1 \]").claims[1]
    assert claim.message.endswith("it holds with `+ 4x` in place of `+ 2x`")
