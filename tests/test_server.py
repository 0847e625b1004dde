"""Whole sessions with a real server: what an author sees and can do."""

import pytest

from editors.lsp_client import Client, hover_in_full, lines
from slipcheck import limits
from slipcheck.lsp.hover import as_text
from support import REPOSITORY, check

SLIP = "\\[ (a+b)^2 = (a+b)(a+b) = a^2 + ab + b^2 \\]\n"
CHAIN = r"""We expand:
\begin{align}
  (a+b)^2 &= (a+b)(a+b) \\
  &= a^2 + ab + b^2 \\ % by hand
  &= b^2 + 2ab + a^2 \\
  &= b(b + 2a) + a^2
\end{align}
"""
UNDECIDED = "\\[ (a+b)^2 = (a+b)(a+b) = \\mystery{a} \\]\n"
BRIDGE = "\\begin{align}\n(a+b)^2 &= (a+b)(a+b) \\\\\n&= \\mystery{a} \\\\\n&= a^2 + ab + b^2\n\\end{align}\n"


def test_a_wrong_middle_line_is_one_diagnostic_with_its_evidence(editor):
    [found] = editor.check("chain.tex", CHAIN)
    assert (lines([found]), found["source"], found["code"], found["severity"]) == ([4], "slipcheck", "false-step", 1)
    assert 2 in [related["location"]["range"]["start"]["line"] for related in found["relatedInformation"]]


def test_the_example_has_its_three_slips(editor):
    found = editor.check("paper.tex", (REPOSITORY / "examples" / "paper.tex").read_text(encoding="utf-8"))
    assert [diagnostic["code"] for diagnostic in found] == ["false-step", "false-step", "dimension-mismatch"]


@pytest.mark.parametrize("title", ["Replace `ab` with `2ab`", "Ignore this step", "Take this step as given"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("fix.tex", CHAIN),
        ("fix.md", CHAIN.replace(" % by hand", "")),
        ("inline.md", "So $(a+b)^2 = (a+b)(a+b) = a^2 + ab + b^2$.\n"),
        ("inline.tex", "So $(a+b)^2 = (a+b)(a+b) = a^2 + ab + b^2$, 100\\% sure.%\n"),
    ],
)
def test_each_quick_fix_clears_the_slip(editor, name, text, title):
    assert editor.check(name, text)
    action = editor.actions(name, "ab + b^2")[title]
    assert action["kind"] == "quickfix"
    assert editor.check(name, editor.edited(name, action["edit"])) == []


def test_the_directive_that_would_decide_a_step_can_be_inserted(editor):
    text = (
        "For real $x$,\n\\[ \\sqrt{x^2 + 2x + 1} = \\sqrt{(x+1)^2} = x + 1 \\]\n\\[ \\ln(u v) = \\ln(u) + \\ln(w) \\]\n"
    )
    [claim, *_] = [claim for claim in check(text).claims if claim.directive]
    editor.check("decide.tex", text)
    action = editor.actions("decide.tex", text.split("\n")[claim.line - 1])[f"Add `{claim.directive}`"]
    after = check(editor.edited("decide.tex", action["edit"]))
    [decided] = [own for own in after.claims if (own.line, own.column) == (claim.line + 1, claim.column)]
    assert not after.problems and decided.verdict != "inconclusive"


def test_hover_leads_with_the_verdict_and_fences_the_mathematics(editor):
    editor.check("hover.tex", CHAIN)
    assert editor.hover("hover.tex", "ab + b^2").startswith("✗ **refuted** (false-step)")
    assert "`(a+b)(a+b)`: this is" in editor.hover("hover.tex", "ab + b^2")
    verified = editor.hover("hover.tex", "(a+b)^2")
    assert verified.startswith("✓ **verified**") and "Read as\n```latex\n" in verified
    assert editor.hover("hover.tex", "expand") == ""


def test_hover_gives_the_closed_form_of_a_lone_integral(editor):
    editor.check("integral.tex", "Consider $\\int_0^1 x^2 \\, dx$.\n")
    assert "\\frac{1}{3}" in hover_in_full(editor, "integral.tex", "\\int")


def test_hover_gives_the_dimension_of_a_symbol(editor):
    editor.check("symbol.tex", "% slipcheck: dim m = mass, v = m/s\n\\[ p = m v \\]\n")
    assert "Dimension" in hover_in_full(editor, "symbol.tex", "v \\]")


@pytest.mark.parametrize(
    ("message", "markdown"),
    [
        ("differ by `a*b_c`", "differ by `a*b_c`"),
        ("`x` ![i](u) <b>`", "`x` !\\[i\\](u) \\<b\\>"),
        ("odd ` [a](b)\n\n# c", "odd  \\[a\\](b) # c"),
        ("`a``b`", "`a` `b`"),
    ],
)
def test_document_text_stays_text_in_a_hover(message, markdown):
    assert as_text(message) == markdown


def test_hints_and_lenses_count_the_steps(editor):
    editor.check("marks.tex", CHAIN + "\n\\section{More}\n" + UNDECIDED)
    marks = [(hint["position"]["line"] + 1, hint["label"]) for hint in editor.hints("marks.tex")]
    assert marks == [(3, "✓"), (6, "✓"), (10, "✓"), (10, "?")]
    lenses = editor.request("textDocument/codeLens", editor.document("marks.tex"))
    titles = [lens["command"]["title"] for lens in lenses]
    assert titles == ["2 of 4 steps verified · Localize", "1 of 2 steps verified · Localize"]


def test_localize_names_the_faulty_line_and_does_not_double_its_diagnostic(editor):
    editor.check("localize.tex", CHAIN)
    assert "Localize faulty steps" not in editor.actions("localize.tex", "We expand")
    command = editor.actions("localize.tex", "\\end{align}")["Localize faulty steps"]["command"]
    result = editor.answer(editor.execute(command))["result"]
    assert (result["steps"], [entry["line"] for entry in result["faulty"]]) == (4, [4])
    assert f"in {result['queries']} queries" in editor.sent("window/showMessage")[-1]["message"]
    assert lines(editor.diagnostics("localize.tex")) == [4]


def localize_bridge(editor, name):
    assert editor.check(name, BRIDGE) == []
    editor.answer(editor.execute(editor.actions(name, "mystery")["Localize faulty steps"]["command"]))
    [found] = editor.diagnostics(name)
    return found


def test_a_fault_that_only_localize_finds_shows_in_the_status_and_the_hover_too(editor):
    assert "between lines 2 and 4" in localize_bridge(editor, "bridge.tex")["message"]
    assert editor.sent("slipcheck/status", "bridge.tex")[-1]["refuted"] == 1
    assert editor.hover("bridge.tex", "ab + b^2").startswith("✗ **refuted** (false-step)")


def test_what_localize_found_moves_with_the_text(editor):
    before = localize_bridge(editor, "moved.tex")
    [after] = editor.check("moved.tex", "Words.\n\n" + BRIDGE)
    assert lines([after]) == [lines([before])[0] + 2] and "between lines 4 and 6" in after["message"]
    assert editor.check("moved.tex", "Words.\n\n" + BRIDGE + "More words.\n") == [after]


@pytest.mark.parametrize(
    ("old", "new"),
    [("+ ab", "+ 2ab"), ("(a+b)(a+b)", "(b+a)(a+b)"), ("\\begin", "\\newcommand{\\other}{1}\n\\begin")],
    ids=["own line", "line before", "macro"],
)
def test_what_localize_found_ends_when_its_grounds_change(editor, old, new):
    localize_bridge(editor, "ended.tex")
    assert editor.check("ended.tex", BRIDGE.replace(old, new)) == []
    assert editor.sent("slipcheck/status", "ended.tex")[-1]["refuted"] == 0


def test_localizing_upstream_links_a_result_to_the_fault_and_the_unchecked_step_behind_it(editor):
    text = (
        "Let\n\\[ u = (a+b)(a+b) = a^2 + ab + b^2 \\]\nand\n\\[ v = (a-b)(a-b) = \\mystery{a} . \\]\n"
        "Then\n\\[ w = u + v . \\]\n\\section{Apart}\n" + UNDECIDED
    )
    editor.check("upstream.tex", text)
    command = editor.actions("upstream.tex", "u + v")["Localize what this rests on"]["command"]
    result = editor.answer(editor.execute(command))["result"]
    assert [entry["line"] for entry in result["faulty"]] == [2]
    assert "faulty: line 2" in editor.sent("window/showMessage")[-1]["message"]
    found = editor.diagnostics("upstream.tex")
    shown = {(line, own["code"]) for line, own in zip(lines(found), found, strict=True)}
    assert {(2, "false-step"), (4, "undecided"), (6, "localized")} <= shown and max(lines(found)) == 6
    [summary] = [own for own in found if own["code"] == "localized"]
    assert lines([link["location"] for link in summary["relatedInformation"]])[0] == 2
    assert "the result rests on" in editor.hover("upstream.tex", "u + v")
    mended = editor.check("upstream.tex", text.replace("+ ab", "+ 2ab"))
    assert {own["code"] for own in mended} <= {"undecided"}


def test_localize_outside_a_derivation_says_so(editor):
    editor.check("prose.tex", "Only words.\n")
    request = editor.execute({"command": "slipcheck.localize", "arguments": [editor.uri("prose.tex"), 1, 1]})
    assert editor.answer(request)["result"] is None
    assert "no derivation" in editor.sent("window/showMessage")[-1]["message"]


@pytest.mark.parametrize(("text", "start"), [("$\\sin x$", "$\\sin x = x"), ("$2 \\sin x + 1$", "$2 \\left(x")])
def test_a_selection_is_expanded_as_a_series(editor, text, start):
    editor.check("series.tex", text)
    assert "Expand as a series" not in editor.actions("series.tex", "\\sin x")
    [action] = editor.actions("series.tex", "\\sin x", select=True, only=["refactor"]).values()
    assert editor.answer(editor.execute(action["command"]))["result"]
    assert editor.edited("series.tex", editor.sent("workspace/applyEdit")[-1]["edit"]).startswith(start)


def test_a_bad_directive_is_a_warning(editor):
    [found] = editor.check("directive.tex", "% slipcheck: asume x > 0\n$x = 1$\n")
    assert found["severity"] == 2 and "`assume`" in found["message"]


def test_unsaved_buffers_are_checked_by_their_language(editor):
    assert lines(editor.check("untitled:Untitled-1", SLIP)) == [1]
    assert lines(editor.check("untitled:Untitled-2", f"```\n{SLIP}```\n\n{SLIP}", "markdown")) == [5]


def test_markdown_is_known_by_its_language_whatever_its_suffix(editor):
    assert lines(editor.check("notes.mdown", f"In 50% of cases {SLIP}", "markdown")) == [1]


@pytest.mark.parametrize(
    ("name", "language", "text"),
    [
        ("a.qmd", "quarto", f"```{{r}}\nx$a = y$b\n```\n50% of {SLIP}"),
        ("a.Rmd", "plaintext", f"```{{r}}\nx$a = y$b\n```\n50% of {SLIP}"),
        ("untitled:Quarto", "quarto", f"\n\n\n50% of {SLIP}"),
        ("a.rst", "rst", "Expand:\n\n.. math::\n   (a+b)^2 = (a+b)(a+b) = a^2 + ab + b^2\n"),
        ("a.Rnw", "rnoweb", f"<<>>=\nx$a = y$b\n@\n{SLIP}"),
    ],
)
def test_every_format_of_the_command_line_is_checked_and_repaired(editor, name, language, text):
    assert lines(editor.check(name, text, language)) == [4]
    assert editor.hover(name, "ab + b^2").startswith("✗")
    repair = editor.actions(name, "ab + b^2")["Replace `ab` with `2ab`"]
    assert editor.check(name, editor.edited(name, repair["edit"])) == []


def test_a_buffer_past_the_limit_is_refused(editor):
    [found] = editor.check("large.tex", SLIP + "word\n" * (limits.FILE_BYTES // 5))
    editor.notify("textDocument/didClose", editor.document("large.tex"))
    assert found["code"] == "problem" and "larger than the limit" in found["message"]


def test_a_file_is_checked_once_the_settings_stop_excluding_it(editor):
    (editor.folder / "drafts").mkdir()
    (settings := editor.folder / "drafts" / "slipcheck.toml").write_text('exclude = ["a.tex"]')
    assert editor.check("drafts/a.tex", SLIP) == []
    settings.write_text("")
    editor.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": settings.as_uri(), "type": 2}]})
    editor.wait(lambda: editor.diagnostics("drafts/a.tex"))


def test_editing_a_macro_file_rechecks_its_users(editor):
    (editor.folder / "book").mkdir()
    (macros := editor.folder / "book" / "macros.tex").write_text("\\newcommand{\\cross}{2ab}\n")
    main = "\\documentclass{book}\n\\input{macros}\n\\begin{document}\n\\input{one}\n\\end{document}\n"
    (editor.folder / "book" / "main.tex").write_text(main)
    assert editor.check("book/one.tex", SLIP.replace("ab +", "\\cross +").replace("(a+b)(a+b)", "(b+a)^2")) == []
    editor.open("book/macros.tex", "\\newcommand{\\cross}{ab}\n")
    editor.wait(lambda: editor.diagnostics("book/one.tex"))
    # Closing the buffer goes back to the file on disk, and changes to that file count too.
    editor.notify("textDocument/didClose", editor.document("book/macros.tex"))
    editor.wait(lambda: not editor.diagnostics("book/one.tex"))
    macros.write_text("\\newcommand{\\cross}{ab}\n")
    editor.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": macros.as_uri(), "type": 2}]})
    editor.wait(lambda: editor.diagnostics("book/one.tex"))


def test_a_file_open_under_two_names_survives_closing_one(editor):
    (editor.folder / "real.tex").write_text("")
    (editor.folder / "link.tex").symlink_to("real.tex")
    editor.open("real.tex", "")
    editor.open("link.tex", "")
    editor.notify("textDocument/didClose", editor.document("link.tex"))
    assert lines(editor.check("real.tex", SLIP)) == [1]


def test_settings_are_live(tmp_path):
    with Client(tmp_path, {"severity": {"false-step": "hint"}}) as editor:

        def configure(**settings):
            editor.notify("workspace/didChangeConfiguration", {"settings": {"slipcheck": settings}})

        assert editor.check("a.tex", SLIP)[0]["severity"] == 4 and editor.hints("a.tex")
        configure(severity={"false-step": "off"}, inlayHints=False)
        editor.wait(lambda: not editor.diagnostics("a.tex"))
        assert editor.hints("a.tex") == []
        configure(checkOn="sometimes", severity=[])
        editor.wait(lambda: editor.diagnostics("a.tex"))
        [shown] = editor.sent("window/showMessage")
        assert "`checkOn` must be `type` or `save`" in shown["message"]


def test_check_on_save_waits_for_the_save_and_shows_no_stale_tick(tmp_path):
    with Client(tmp_path, {"checkOn": "save"}) as editor:
        assert editor.check("a.tex", SLIP.replace("ab", "2ab")) == []
        editor.change("a.tex", SLIP)
        assert "when you save" in editor.hover("a.tex", "ab")
        assert editor.hints("a.tex") == editor.diagnostics("a.tex") == []
        editor.notify("textDocument/didSave", editor.document("a.tex"))
        assert lines(editor.settled("a.tex")) == [1]


def test_typing_one_character_at_a_time_ends_like_a_fresh_check(tmp_path):
    text, published = (REPOSITORY / "examples" / "paper.tex").read_text(encoding="utf-8"), []
    with Client(tmp_path) as editor:
        editor.open("a.tex", "")
        for end in range(1, len(text) + 1):
            editor.change("a.tex", text[:end])
            # A hover makes the server read this version. At the end of a line the author pauses.
            editor.hover("a.tex", "%")
            if text[end - 1] == "\n":
                final = editor.settled("a.tex")
                published += editor.sent("textDocument/publishDiagnostics")
                assert not editor.sent("window/showMessage")
                editor.messages.clear()
    for params in published:
        typed = text[: params["version"] - 1]
        start = max(typed.rfind(f"\\begin{{{name}}}") for name in ("align", "equation"))
        if start >= 0 and "\\end" not in typed[start:]:
            assert all(line <= typed.count("\n", 0, start) for line in lines(params["diagnostics"]))
        assert not [found for found in params["diagnostics"] if "internal error" in found["message"]]
    fresh = [claim for claim in check(text).claims if claim.verdict == "refuted" and not claim.repeats]
    assert [found["message"] for found in final] == [claim.message for claim in fresh]
    assert lines(final) == [claim.range.start.line for claim in fresh]
