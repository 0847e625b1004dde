"""The full and concise formats, on made-up reports, so that they test the layout and not the checks."""

import io
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slipcheck.report import progress
from slipcheck.report.colour import coloured, paint_for, plain
from slipcheck.report.terminal import render_concise, render_full
from slipcheck.report.wording import remedy, summary_line
from slipcheck.results import Claim, FileReport, Fix, Position, Problem, Range, Related, Report, Verdict
from slipcheck.sources.source import Source

PATH = Path("/notes.tex")


def span(text, part):
    source, start = Source(PATH, text), text.rindex(part)
    return Range(Position(*source.position(start)), Position(*source.position(start + len(part))))


def refuted(text, step, labels=(), **fields):
    place = span(text, step)
    related = tuple(Related(PATH, span(text, part), message) for part, message in labels)
    own = {"rule": "false-step", "severity": "error", "related": related, **fields}
    return Claim(place.start.line, place.start.column, Verdict.REFUTED, place, "the two sides differ", **own)


def report_of(*claims, problems=()):
    return Report((FileReport(PATH, claims, problems),))


def full(text, *claims, **options):
    return render_full(report_of(*claims), {PATH: Source(PATH, text)}, **options)


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_slip_reads_like_rustc():
    text = "\n" * 8 + "  &= (u+1)(u+2) \\\\\n  &= u^2 + 2u + 2\n"
    labels = [("(u+1)(u+2)", "this is 12 at u = 2"), ("u^2 + 2u + 2", "this is 10")]
    claim = refuted(text, "= u^2 + 2u + 2", labels, notes=("for positive `u`",), fix=Fix(span(text, "2u"), "3u"))
    assert full(text, claim).splitlines() == [
        "error[false-step]: the two sides differ",
        "  --> /notes.tex:10:4",
        "   |",
        " 9 |   &= (u+1)(u+2) \\\\",
        "   |      ---------- this is 12 at u = 2",
        "10 |   &= u^2 + 2u + 2",
        "   |    ^ ------------ this is 10",
        "   |",
        "   = note: for positive `u`",
        "   = help: did you mean `u^2 + 3u + 2`?",
        "",
        "1 refuted, 0 verified, 0 inconclusive, 0 given in 1 file",
    ]


def test_labels_on_one_line_hang_below():
    text = "$2+2 = 5$"
    assert full(text, refuted(text, "= 5", [("2+2", "this is 4"), ("5", "this is 5")])).splitlines()[3:7] == [
        "1 | $2+2 = 5$",
        "  |  --- ^ - this is 5",
        "  |  |",
        "  |  this is 4",
    ]


@pytest.mark.parametrize(
    ("before", "shown", "columns"),
    [("\ta\t", "    a    ", 9), ("速度 ", "速度 ", 5), ("e\u0301 ", "e\u0301 ", 2), ("\x1b[2J\u202e\x9b", "␛[2J��", 6)],
)
def test_the_underline_is_under_its_text(before, shown, columns):
    text = before + "= 5"
    assert full(text, refuted(text, "= 5")).splitlines()[3:5] == [f"1 | {shown}= 5", f"  | {' ' * columns}^^^"]


def test_a_long_line_is_cut_around_the_underline():
    text = "word " * 500 + "$1 = 2$" + " word" * 500
    line, underline = full(text, refuted(text, "= 2")).splitlines()[3:5]
    assert len(line) < 100
    assert line[underline.index("^") :].startswith("= 2$")


def test_a_long_range_shows_its_ends():
    text = "= first\n" + "+ middle\n" * 20 + "+ last"
    shown = full(text, refuted(text, text))
    assert (shown.count("middle"), shown.count("\n...\n"), shown.count("+ last")) == (2, 1, 1)


def test_a_fact_in_another_file_is_quoted_from_it():
    other = Source(Path("/facts.tex"), "$c = 2$")
    claim = refuted("c = 3", "= 3", related=(Related(other.path, span(other.text, "c = 2"), "uses `c = 2`"),))
    sources = {PATH: Source(PATH, "c = 3")}
    assert "::: /facts.tex:1:2\n  |\n1 | $c = 2$" in render_full(report_of(claim), {**sources, other.path: other})
    assert "= note: /facts.tex:1:2: uses `c = 2`" in render_full(report_of(claim), sources)


def test_one_slip_is_one_finding():
    text = "a = b\n= c"
    report = report_of(refuted(text, "= b"), refuted(text, "= c", repeats=True))
    assert render_concise(report).splitlines() == [
        "/notes.tex:1:3: error[false-step]: the two sides differ",
        "2 refuted (1 slip), 0 verified, 0 inconclusive, 0 given in 1 file",
    ]
    assert render_concise(report, everything=True).count("error[") == 2
    assert "error[" in render_concise(report_of(refuted(text, "= c", repeats=True)))


def test_a_problem_is_shown_without_its_source():
    report = report_of(problems=(Problem(1, 1, "cannot read the file"),))
    assert render_full(report, {PATH: None}).splitlines()[:2] == ["error: cannot read the file", " --> /notes.tex:1:1"]
    assert summary_line(report) == "nothing to check: no claims in 1 file; 1 problem"


def test_the_directive_is_suggested_in_the_language_of_the_file():
    claim = replace(refuted("= 1", "= 1"), verdict=Verdict.INCONCLUSIVE, directive="assume x > 0")
    assert "`% slipcheck: assume x > 0`" in remedy(claim, Source(PATH, "= 1"))
    assert "`<!-- slipcheck: assume x > 0 -->`" in remedy(claim, Source(Path("a.md"), "= 1"))


@given(st.text(), st.text(), st.lists(st.integers(0, 60), min_size=4, max_size=4))
def test_no_text_reaches_the_terminal_as_a_control(text, message, offsets):
    source = Source(PATH, text)
    a, b, c, d = (Position(*source.position(min(offset, len(text)))) for offset in offsets)
    one, other = Range(*sorted((a, b))), Range(*sorted((c, d)))
    claim = Claim(
        a.line, a.column, Verdict.REFUTED, one, message, fix=Fix(one, message), related=(Related(PATH, other, message),)
    )
    shown = full(text, claim) + render_concise(report_of(claim))
    assert all(letter == "\n" or not (letter < " " or "\x7f" <= letter <= "\x9f") for letter in shown)


@pytest.mark.parametrize(
    ("stream", "environment", "expected"),
    [
        (Terminal, {}, coloured),
        (Terminal, {"NO_COLOR": "1"}, plain),
        (Terminal, {"NO_COLOR": ""}, coloured),
        (Terminal, {"TERM": "dumb"}, plain),
        (io.StringIO, {}, plain),
        (io.StringIO, {"FORCE_COLOR": "1"}, coloured),
        (io.StringIO, {"FORCE_COLOR": "1", "NO_COLOR": "1"}, plain),
    ],
)
def test_when_there_is_colour(monkeypatch, stream, environment, expected):
    for name, value in {"TERM": "xterm", "NO_COLOR": "", "FORCE_COLOR": "", **environment}.items():
        monkeypatch.setenv(name, value)
    assert paint_for(stream()) is expected


def test_the_progress_bar_is_drawn_on_a_terminal_and_wiped(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    with progress.progress_bar(stream := Terminal()) as draw:
        draw(1, 2)
    _, bar, blank, rest = stream.getvalue().split("\r")
    assert (bar, blank, rest) == (f"checking [{'=' * 15:30}] 1/2 passages", " " * len(bar), "")
    with progress.progress_bar(io.StringIO()) as draw:
        assert draw is None
