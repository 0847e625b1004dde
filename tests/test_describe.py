"""What a hover says of an expression, and the series of a selection."""

import pytest

from slipcheck.engine.plan import plan_check
from slipcheck.services.questions.describe import describe_at, series_of
from slipcheck.sources.project import Files
from support import NOWHERE, verdicts


def place(text, needle):
    """The passage, its options, and the last item with the needle's offset in it."""
    path = NOWHERE / "case.tex"
    task = plan_check([path], Files({path: text})).tasks[-1]
    passage = task.placed.passage
    item = max(index for index, item in enumerate(passage.items) if needle in item.text)
    return passage, task.options, item, passage.items[item].text.index(needle)


def hover(text, needle):
    return {title.partition(",")[0]: body for title, body in describe_at(*place(text, needle))}


@pytest.mark.parametrize(
    ("text", "needle", "title", "expected"),
    [
        (r"$\int_0^\infty e^{-x^2}\,dx$", "e^", "Integral", r"\frac{\sqrt{\pi}}{2}"),
        (r"$\int_0^\infty e^{-x^2}\,dx$", "e^", "Value", "0.8862269255"),
        (r"$\int x\cos x\,dx$", "cos", "Antiderivative", r"x \sin{\left(x \right)} + \cos{\left(x \right)}"),
        (r"$1 + \sum_{n=1}^\infty \frac{1}{n^2}$", "n^2", "Sum", r"\frac{\pi^{2}}{6}"),
        (r"$\lim_{x\to0}\frac{\sin 3x}{x}$", "lim", "Limit", "3"),
        (r"$\frac{d}{dx} x^3$", "dx", "Derivative", "3 x^{2}"),
        (r"Let $f(x) = x^2$. Consider $\int_0^3 f(x)\,dx$.", "int", "Integral", "9"),
        (r"$y = \frac{x^2-1}{x-1}$", "frac", "Simplified", "x + 1"),
        (r"$x^2+2x+1$", "x", "Factored", r"\left(x + 1\right)^{2}"),
        (r"$(a+b)^2 = (a+b)(a+b) = a^2+ab+b^2$", "ab", "Left side minus right side", "a b"),
        (r"$\int_0^1 x^x\,dx$", "int", "Value", "0.7834305107"),
        (r"\newcommand{\w}{\omega_0} $\int_0^1 \w t\,dt$", "int", "Integral", r"\frac{\omega_{0}}{2}"),
    ],
)
def test_hover(text, needle, title, expected):
    assert hover(text, needle)[title] == expected


@pytest.mark.parametrize(
    "formula", ["x", r"\unknown x", r"\frac{dy}{dx}", r"\lim_{x\to\infty}\sin x", r"9^{9^{9^9}} x", r"\frac{1}{"]
)
def test_nothing_to_say(formula):
    assert hover(f"${formula}$", formula) == {}


def test_the_title_names_an_assumption():
    assert describe_at(*place(r"$\int_0^\infty e^{-ax}\,dx$", "int")) == (
        ("Integral, for positive `a`", r"\frac{1}{a}"),
    )


def series(selection):
    *where, start = place(f"$y = {selection}$", selection)
    return series_of(*where, start, start + len(selection))


@pytest.mark.parametrize("selection", [r"\sin x", r"\frac{1}{\sqrt{1-\beta^2}}", r"e^{ax}", r"\cot x", r"\ln(1+t)"])
def test_a_series_verifies(selection):
    assert verdicts(f"${selection} = {series(selection)}$") == ["verified"]


def test_a_series_rises_in_powers():
    assert series(r"e^x") == r"1 + x + \frac{x^2}{2} + \frac{x^3}{6} + O(x^4)"


@pytest.mark.parametrize("selection", ["2", "x", r"\sin\frac1x", r"\frac{1}"])
def test_no_series(selection):
    assert series(selection) == ""
