"""After any edits, the index and the server say what a cold run says."""

import json
import random
import weakref

import pytest

from editors.lsp_client import Client
from slipcheck.engine.plan import edit_plan, plan_check
from slipcheck.sources.project import Files
from slipcheck.sources.source import Source, difference
from support import CASE_FILES, NOWHERE, cases_in, run_command, unmarked

MAIN, PART = NOWHERE / "main.tex", NOWHERE / "part.tex"
TYPED = [
    *("$", "$$", "{", "}", "[", "%", "\\", "\n", "\n\n", "\r", " ", "x", "2", "-", "é😀", "\f"),
    *(r"\[", r"\]", r"\item ", r"\section{A}", r"\subsection{B}", r"\iffalse", r"\fi", r"\verb|", "|"),
    *(rf"\{edge}{{{name}}}" for edge in ("begin", "end") for name in ("example", "itemize", "align", "verbatim")),
    *(r"\newcommand{\half}{\frac12}", r"\def\open{", r"\label{a}", r"\eqref{a}", "\n% slipcheck: given\n"),
    *("\n% slipcheck: assume x > 0\n", "\n% slipcheck: off\n", r"\input{part}", r"\end{document}"),
    *(" Let $f(x) = x^2$. ", r"\[ f'(x) = 3x \]", " Here $A$ and $B$ are operators. ", " We work modulo 7. "),
]
SAMPLES = [unmarked(lines) for path in CASE_FILES for _, lines in cases_in(path)]
# Those without commands that last, so that most edits can be followed without a new scan.
PLAIN = [text for text in SAMPLES if not any(word in text for word in ("slipcheck", "command", "document", "\\def"))]


def document(chance, count):
    breaks = ("\n\n",) * 30 + ("\n\\subsection{More}\n", "\n\\section{Next}\n")
    return "".join(text + chance.choice(breaks) for text in chance.sample(PLAIN, count))


def random_edit(chance, text):
    start = chance.choice((0, len(text), *(chance.randrange(len(text) + 1) for _ in range(20))))
    end = min(start + chance.choice((0, 0, 0, 1, 5, 40, 700)), len(text))
    return start, end, chance.choice((*TYPED, "", chance.choice(PLAIN)))


def described(plan):
    places = [
        [
            (own := task.placed.place(at)) and (own.source.path, own.start)
            for at in range(len(task.placed.passage.items))
        ]
        for task in plan.tasks
    ]
    return [task.placed.passage for task in plan.tasks], places, plan.problems


@pytest.mark.parametrize("seed", range(6))
def test_an_edited_plan_is_the_plan_of_the_edited_text(seed):
    chance = random.Random(seed)
    start = "\\documentclass{article}\n\\newcommand{\\pair}[1]{\\[ #1 \\]}\n\\begin{document}\n"
    body = f"{document(chance, 70)}\\input{{part}}\n{document(chance, 70)}\\input{{absent}}\n\\end{{document}}\n"
    texts = {MAIN: start + body, PART: document(chance, 40)}
    plan, followed, first_texts = plan_check([MAIN], Files(dict(texts))), 0, dict(texts)
    for _ in range(200):
        path = chance.choice([own for own in texts if own in plan.sources])
        first, last, typed = random_edit(chance, texts[path])
        changed = texts[path][:first] + typed + texts[path][last:]
        # An edit that stays may hide the rest of its file, so the file often goes back to its first text.
        for text in (changed, first_texts[path])[: chance.choice((1, 2, 2))]:
            texts[path] = text
            cold = plan_check([MAIN], Files(dict(texts)))
            edited = path in plan.sources and edit_plan(plan, plan.sources[path], text)
            plan, followed = edited[0] if edited else cold, followed + bool(edited)
            assert described(plan) == described(cold)
        if followed >= 50:
            return
    pytest.fail(f"Only {followed} edits were followed without a new scan.")


def test_the_lines_of_an_edited_text_are_those_of_a_new_one():
    chance, source = random.Random(0), Source(MAIN, "")
    for _ in range(2000):
        start = chance.randrange(len(source.text) + 1)
        typed = "".join(chance.choices("a\r\n", k=chance.randrange(4)))
        text = source.text[:start] + typed + source.text[start + chance.randrange(4) :]
        source = source.edited(text, difference(source.text, text))
        assert source.line_starts == Source(MAIN, text).line_starts


@pytest.mark.parametrize("seed", range(2))
def test_after_random_edits_the_server_reports_what_a_cold_run_does(tmp_path, seed):
    chance = random.Random(seed)
    with Client(tmp_path) as editor:
        # An edit can hide all that follows it, so the opening is left alone.
        opening = document(chance, 5)
        editor.check("notes.tex", opening + document(chance, 35))
        for _ in range(25):
            start, end, typed = random_edit(chance, editor.texts["notes.tex"][len(opening) :])
            typed = typed.replace("\r", "").replace(r"\end{document}", "")
            editor.splice("notes.tex", len(opening) + start, len(opening) + end, typed)
            if chance.random() < 0.5:
                editor.settled("notes.tex")
        shown = {(own["range"]["start"]["line"] + 1, own["message"]) for own in editor.settled("notes.tex")}
        status = editor.sent("slipcheck/status", "notes.tex")[-1]
        (tmp_path / "notes.tex").write_text(editor.texts["notes.tex"], "utf-8")
    [cold] = json.loads(run_command("check", "--no-cache", "--format", "json", tmp_path / "notes.tex").stdout)["files"]
    claims = [claim for claim in cold["claims"] if not claim["repeats"]]
    slips = {(claim["range"]["start"]["line"], claim["message"]) for claim in claims if claim["verdict"] == "refuted"}
    assert shown == slips | {(problem["line"], problem["message"]) for problem in cold["problems"]}
    assert status["verified"] == sum(claim["verdict"] == "verified" for claim in claims) > 0


def test_an_old_version_of_a_text_is_freed_without_the_collector():
    plan = plan_check([MAIN], Files({MAIN: "$1 + 1 = 3$\n"}))
    plan, source = edit_plan(plan, plan.sources[MAIN], "$1 + 1 = 4$\n")
    old = weakref.ref(source.saved)
    plan, source = edit_plan(plan, source, "$1 + 1 = 5$\n")
    assert old() is None
