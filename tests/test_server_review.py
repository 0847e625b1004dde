"""The review of a whole project, "not a slip", and the report."""

import json

import pytest

from editors.lsp_client import Client, lines
from support import run_command
from test_confidence import SUSPECT

SLIP = "\\[ (a+b)^2 = (a+b)(a+b) = a^2 + ab + b^2 \\]\n"
SOUND = SLIP.replace("ab", "2ab")
CHAIN = "\\begin{align}\n(a+b)^2 &= (a+b)(a+b) \\\\\n&= a^2 + ab + b^2 \\\\\n&= b^2 + 2ab + a^2\n\\end{align}\n"
MAIN = "\\documentclass{book}\n\\begin{document}\n\\input{one}\n\\input{two}\n\\end{document}\n"
NOT_A_SLIP = "Not a slip: add it to the baseline"


@pytest.fixture
def editor(tmp_path):
    (folder := tmp_path / "thesis").mkdir()
    files = {"main.tex": MAIN, "one.tex": f"\\section{{One}}\n{SOUND}", "two.tex": f"\\section{{Two}}\n{SUSPECT}"}
    for name, text in files.items():
        (folder / name).write_text(text)
    with Client(folder, environment={"SLIPCHECK_CACHE_DIR": str(tmp_path / "cache")}) as client:
        yield client
    assert not [message for message in client.messages if "error" in message]


def reviewed(editor):
    return [(own["kind"], own["uri"].rpartition("/")[2]) for own in editor.run("slipcheck.review")["entries"]]


def test_the_review_covers_closed_files_and_unsaved_changes_and_puts_findings_first(editor):
    (editor.folder / "apart.md").write_text("<!-- slipcheck: asume x > 0 -->\n$x = 1$\n")
    editor.check("one.tex", SLIP)
    review = editor.run("slipcheck.review")
    finding, suspect, _ = review["entries"]
    assert reviewed(editor) == [("finding", "one.tex"), ("suspect", "two.tex"), ("problem", "apart.md")]
    assert review["summary"].startswith("1 finding, 1 suspect, 1 problem; ") and "in 4 files" in review["summary"]
    assert 0.2 <= suspect["confidence"] < finding["confidence"] and suspect["reasons"]
    assert finding["range"] == editor.diagnostics("one.tex")[0]["range"] and not editor.diagnostics("two.tex")
    editor.check("one.tex", editor.edited("one.tex", {"changes": {finding["uri"]: [finding["fix"]["edit"]]}}))
    (editor.folder / "apart.md").unlink()
    assert reviewed(editor) == [("suspect", "two.tex")]

    assert editor.answer(editor.execute(suspect["dismiss"]))["result"] is True
    assert reviewed(editor) == [] and "1 in the baseline" in editor.run("slipcheck.review")["summary"]
    assert editor.answer(editor.execute(suspect["dismiss"]))["result"] is False
    impossible = {"command": "slipcheck.dismiss", "arguments": [suspect["uri"] + "%00", 1, 1]}
    assert editor.answer(editor.execute(impossible))["result"] is False


def test_not_a_slip_holds_in_the_editor_and_on_the_command_line_until_its_line_is_deleted(editor):
    (editor.folder / "one.tex").write_text(CHAIN)
    assert editor.check("one.tex", CHAIN)
    editor.answer(editor.execute(editor.actions("one.tex", "ab + b^2")[NOT_A_SLIP]["command"]))
    editor.wait(lambda: not editor.diagnostics("one.tex"))
    assert lines(editor.check("one.tex", "$1 + 1 = 3$\n\n" + CHAIN)) == [1]
    assert editor.sent("slipcheck/status", "one.tex")[-1]["refuted"] == 1
    assert all("in the baseline" in editor.hover("one.tex", side) for side in ("ab + b^2", "2ab + a^2"))
    assert {NOT_A_SLIP, "Ignore this step"}.isdisjoint(editor.actions("one.tex", "ab + b^2"))
    assert (editor.folder / "one.tex").read_text() == CHAIN
    assert run_command("check", "--no-cache", cwd=editor.folder).returncode == 0

    baseline = editor.folder / "slipcheck.baseline.json"
    assert [entry["dismissed"] for entry in json.loads(baseline.read_text())["findings"]] == [True]
    baseline.write_text("{}")
    editor.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": baseline.as_uri(), "type": 2}]})
    editor.wait(lambda: len(editor.diagnostics("one.tex")) == 2 and editor.diagnostics(baseline.name))
    assert (
        editor.answer(editor.execute(editor.actions("one.tex", "ab + b^2")[NOT_A_SLIP]["command"]))["result"] is False
    )
    assert "another kind of file" in editor.sent("window/showMessage")[-1]["message"] and baseline.read_text() == "{}"


def test_suspects_are_hints_only_on_request(editor):
    assert editor.check("two.tex", SUSPECT) == []
    editor.notify("workspace/didChangeConfiguration", {"settings": {"slipcheck": {"suspects": True}}})
    [hint] = editor.wait(lambda: editor.diagnostics("two.tex"))
    assert (hint["code"], hint["severity"]) == ("suspect", 4) and "chance of a real slip" in hint["message"]
    editor.check("untitled:Untitled-1", SLIP)
    assert NOT_A_SLIP not in editor.actions("untitled:Untitled-1", "ab + b^2")


def test_the_report_is_of_the_whole_document_with_every_unsaved_file(editor):
    editor.check("two.tex", "Nothing here.\n")
    editor.check("one.tex", SLIP)
    page = editor.run("slipcheck.report", editor.uri("two.tex"))
    assert page.startswith("<!DOCTYPE html>") and "1 refuted" in page and "one.tex" in page
