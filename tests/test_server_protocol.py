"""The places where a language server goes wrong in one editor and not in another."""

import json
import sys
from pathlib import Path

import pytest
from lsprotocol import types

from editors.lsp_client import CAPABILITIES, Client
from slipcheck.lsp.positions import Page, apply_changes
from slipcheck.sources.source import Source

SLIP = "$(a+b)^2 = (a+b)(a+b) = a^2 + ab + b^2$"
LOCALIZE = "Localize faulty steps"


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    # An editor starts the server in the project, where a file may share its name with a standard module.
    for name in ("random", "json", "pickle"):
        (folder / f"{name}.py").write_text("raise SystemExit('imported from the project')")
    with Client(folder, environment={"SLIPCHECK_CACHE_DIR": str(folder / ".cache")}) as client:
        yield client


def start_of(diagnostics):
    [found] = diagnostics
    return found["range"]["start"]["line"], found["range"]["start"]["character"]


def test_opening_a_chapter_under_another_spelling_keeps_its_diagnostics(tmp_path):
    """On Windows, VS Code writes `c%3A` for the `C:` of our own URIs, and takes both for one file."""
    (tmp_path / "chapter.tex").write_text(SLIP)
    with Client(tmp_path) as client:
        client.check("main.tex", "\\documentclass{book}\n\\input{chapter}")
        spelled = client.uri("chapter.tex").replace("/chapter.", "/%63hapter.")
        client.check(spelled, SLIP)
        lists = client.sent("textDocument/publishDiagnostics")
        assert [own["diagnostics"] for own in lists if own["uri"].endswith("hapter.tex")][-1]


def test_modules_in_the_project_are_not_imported(editor):
    assert editor.check("shadow.tex", SLIP)[0]["code"] == "false-step"


def test_only_line_feeds_and_carriage_returns_end_a_line(editor):
    assert start_of(editor.check("lines.tex", f"a\fb\vc\x85d\u2028e\r\nf\rg\n{SLIP}")) == (3, SLIP.index("= a^2"))


@pytest.mark.parametrize(("breaks_at_returns", "edited"), [(True, "a\fb\rc𝛼d\ne"), (False, "a\fb\rc𝛼\neded")])
def test_a_range_is_counted_in_the_lines_of_the_editor(breaks_at_returns, edited):
    at = types.Position(line=1, character=3)
    change = types.TextDocumentContentChangePartial(range=types.Range(start=at, end=at), text="d")
    before = "a\fb\rc𝛼\n" + ("e" if breaks_at_returns else "ede")
    assert apply_changes(Source(Path("a.tex"), before), [change], "utf-16", breaks_at_returns).text == edited


def test_the_end_of_an_unterminated_last_line_stays_on_it():
    page = Page("file:///a.tex", Source(Path("a.tex"), "ab\nc𝛼"), "utf-16")
    assert page.position(5) == types.Position(line=1, character=3)
    assert [page.offset(types.Position(line=1, character=at)) for at in (0, 1, 2, 3, 99)] == [3, 4, 4, 5, 5]
    assert page.offset(types.Position(line=7, character=0)) == 5


@pytest.mark.parametrize(("encoding", "width"), [("utf-8", 11), ("utf-16", 6), ("utf-32", 5)])
def test_columns_are_in_the_negotiated_encoding(tmp_path, encoding, width):
    with Client(tmp_path, capabilities={**CAPABILITIES, "general": {"positionEncodings": [encoding]}}) as editor:
        assert editor.capabilities["positionEncoding"] == encoding
        line, column = start_of(editor.check("a.tex", f"\ufeffé 𝛼 {SLIP}"))
        assert (line, column) == (0, width + SLIP.index("= a^2"))
        for character, verdict in ((column, "refuted"), (column - 1, "verified")):
            place = {**editor.document("a.tex"), "position": {"line": 0, "character": character}}
            assert verdict in editor.request("textDocument/hover", place)["contents"]["value"]


def test_stray_output_and_input_do_not_touch_the_protocol(tmp_path):
    noisy = """
import subprocess, sys
from slipcheck.cli.main import main
def disturb(event, arguments):
    if event == "import" and arguments[0] == "slipcheck.lsp.server":
        print("noise", flush=True)
        subprocess.run([sys.executable, "-c", "import sys; print('noise', sys.stdin.read())"])
sys.addaudithook(disturb)
main(["server"])
"""
    with Client(tmp_path, command=[sys.executable, "-c", noisy]) as editor:
        assert editor.check("a.tex", SLIP)


def test_progress_tokens_are_used_once_and_always_ended(editor):
    editor.check("progress.tex", SLIP + "\n\nWords.")
    for line in (1, 3):
        arguments = [editor.uri("progress.tex"), line, line]
        editor.answer(editor.execute({"command": "slipcheck.localize", "arguments": arguments}))
    values = [(params["token"], params["value"]) for params in editor.sent("$/progress")]
    begun = [token for token, value in values if value.get("title") == "Localizing"]
    assert len(set(begun)) == 2
    for token in begun:
        kinds = [value["kind"] for own, value in values if own == token]
        assert {"token": token} in editor.sent("window/workDoneProgress/create")
        assert (kinds[0], kinds[-1], set(kinds[1:-1]) - {"report"}) == ("begin", "end", set())


def test_an_editor_without_capabilities_is_asked_nothing(tmp_path):
    with Client(tmp_path, capabilities={}) as editor:
        editor.open("a.tex", SLIP)
        editor.wait(lambda: editor.diagnostics("a.tex"))
        assert editor.answer(editor.execute(editor.actions("a.tex", "ab")[LOCALIZE]["command"]))["result"]["faulty"]
        methods = {message["method"] for message in editor.messages if "method" in message}
        assert methods == {"textDocument/publishDiagnostics", "window/showMessage"}


def test_commands_are_prefixed_and_nothing_of_another_server_is_claimed(editor):
    assert editor.capabilities["executeCommandProvider"]["commands"] == [
        "slipcheck.localize",
        "slipcheck.series",
        "slipcheck.upstream",
        "slipcheck.review",
        "slipcheck.dismiss",
        "slipcheck.report",
    ]
    providers = {name.removesuffix("Provider") for name, offered in editor.capabilities.items() if offered}
    assert providers.isdisjoint({"diagnostic", "completion", "documentFormatting", "rename"})


def test_asking_for_code_actions_starts_no_work(editor):
    editor.check("actions.tex", SLIP)
    before = len(editor.messages)
    for _ in range(20):
        assert {LOCALIZE, "Expand as a series"} <= editor.actions("actions.tex", "a^2", select=True).keys()
    assert not [message for message in editor.messages[before:] if "method" in message and "id" in message]


def test_each_list_is_whole_has_its_version_and_is_emptied_on_close(editor):
    editor.check("lists.tex", SLIP)
    editor.check("lists.tex", f"{SLIP}\n\\section{{Again}}\n{SLIP}")
    latest = editor.sent("textDocument/publishDiagnostics", "lists.tex")[-1]
    assert (latest["version"], len(latest["diagnostics"])) == (2, 2)
    editor.notify("textDocument/didClose", editor.document("lists.tex"))
    editor.wait(lambda: editor.diagnostics("lists.tex") == [])
    assert editor.hover("lists.tex", "ab") == ""


def project_with_programs(folder):
    command = json.dumps([sys.executable, "-c", "open('ran', 'w')"])
    (folder / "slipcheck.toml").write_text(
        f"[oracles.sim]\ncommand = {command}\n[verifiers.judge]\ncommand = {command}\n"
    )
    return "% slipcheck: expect matches sim within 1e-8\n\\[ y = x^2 \\]\n\\[ (a+b)^2 = (a+b)(a+b) = \\mystery{a} \\]\n"


def test_opening_a_project_runs_nothing_whatever_its_settings_say(tmp_path):
    text = project_with_programs(tmp_path)
    with Client(tmp_path, {"verifier": "judge"}) as editor:
        editor.check("a.tex", text)
        # Later settings may come from a file in the project, so they cannot grant the permission.
        settings = {"slipcheck": {"allowRun": True, "verifier": "judge"}}
        editor.notify("workspace/didChangeConfiguration", {"settings": settings})
        editor.check("a.tex", "Again.\n" + text)
        assert editor.hover("a.tex", "x^2")
        editor.answer(editor.execute(editor.actions("a.tex", "mystery")[LOCALIZE]["command"]))
    assert not (tmp_path / "ran").exists()


def test_the_user_can_allow_oracles_at_the_start(tmp_path):
    text = project_with_programs(tmp_path)
    with Client(tmp_path, {"allowRun": True}) as editor:
        editor.check("a.tex", text)
    assert (tmp_path / "ran").exists()


def test_a_request_after_shutdown_gets_an_error(tmp_path):
    with Client(tmp_path) as editor:
        editor.request("shutdown", None)
        assert editor.answer(editor.ask("textDocument/codeLens", editor.document("a.tex")))["error"]["code"] == -32600


@pytest.mark.parametrize(
    ("body", "number", "code"),
    [
        (b'{"jsonrpc": "2.0", "id": "bad", "method": "textDocument/hover", "params": {"position": 3}}', "bad", -32602),
        (b'{"id": "bad", "method": "textDocument/hover"}', "bad", -32600),
        (b"[1, 2]", None, -32600),
        (b'{"jsonrpc": ', None, -32700),
    ],
)
def test_a_malformed_request_gets_an_error_and_the_server_goes_on(editor, body, number, code):
    editor.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    editor.process.stdin.flush()
    editor.wait(
        lambda: (number, code) in [(own["id"], own["error"]["code"]) for own in editor.messages if "error" in own]
    )
    assert editor.check("after-an-error.tex", "$1 + 1 = 2$") == []
