"""The MCP tools through the SDK's client, and the evaluator behind one of them."""

import asyncio
import os
import subprocess
import sys
from fractions import Fraction

import pytest

from slipcheck.services.questions.evaluate import evaluate

WRONG = "\\begin{align}\n (a+b)^2 &= (a+b)(a+b) \\\\\n &= a^2 + ab + b^2\n\\end{align}\n"


def in_session(folder, *calls):
    """The server's tools, and its answer to each call."""
    mcp = pytest.importorskip("mcp", reason="the `mcp` extra is not installed")
    arguments = ["-P", "-m", "slipcheck", "mcp"]
    server = mcp.StdioServerParameters(command=sys.executable, args=arguments, cwd=folder, env=dict(os.environ))

    async def talk():
        async with mcp.Client(server, read_timeout_seconds=300) as client:
            return (await client.list_tools()).tools, [await client.call_tool(*call) for call in calls]

    return asyncio.run(talk())


def test_the_tools_give_computed_verdicts_and_write_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("SLIPCHECK_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "notes.tex").write_text(WRONG)
    tools, results = in_session(
        tmp_path,
        ("check_text", {"text": WRONG}),
        ("check_file", {"path": "notes.tex"}),
        ("evaluate", {"expression": "sin(x)/x", "values": {"x": 0.5}, "digits": 6}),
        ("localize", {"path": "notes.tex", "line": 2}),
        ("localize", {"text": "\n" + WRONG, "line": 3}),
    )
    assert {tool.name: tool.annotations.read_only_hint for tool in tools} == dict.fromkeys(
        ("check_text", "check_file", "evaluate", "localize"), True
    )
    snippet, file, value, saved, unsaved = (result.structured_content for result in results)
    assert [claim["verdict"] for claim in snippet["files"][0]["claims"]] == ["verified", "refuted"]
    assert [claim["fix"]["text"] for claim in file["files"][0]["claims"]] == ["2ab"]
    assert (snippet["verdict"], file["summary"]["verified"], value["value"]) == ("refuted", 1, "0.958851")
    assert [[step["line"] for step in found["faulty"]] for found in (saved, unsaved)] == [[3], [4]]
    assert [path.name for path in tmp_path.iterdir()] == ["notes.tex"]


def test_nothing_checked_is_not_a_pass(tmp_path):
    texts = {
        "1 + 1 = 3": "inconclusive",
        "$E = m c^2$": "inconclusive",
        "$1 + 1 = 2$, $\\foo + 1 = 3$": "inconclusive",
        "% slipcheck: asume x > 0\n$1 + 1 = 2$": "inconclusive",
        "$1 + 1 = 2$": "verified",
    }
    answers = [
        result.structured_content for result in in_session(tmp_path, *(("check_text", {"text": t}) for t in texts))[1]
    ]
    assert [answer["verdict"] for answer in answers] == list(texts.values())
    assert "no equation was found" in answers[0]["message"]
    assert "expect identity" in answers[1]["message"]


def test_a_malformed_request_gets_its_cause(tmp_path):
    calls = [
        ("check_text", {}, "text"),
        ("check_text", {"text": "$1=1$", "filename": "."}, "is a folder"),
        ("check_file", {"path": "absent.tex"}, "no such file"),
        ("check_file", {"path": "a\0b"}, "pattern"),
        ("check_file", {"path": ".", "verdicts": ["wrong"]}, "inconclusive"),
        ("evaluate", {"expression": "open('made', 'w')"}, "unexpected `'`"),
        ("evaluate", {"expression": "1", "digits": 0}, "digits"),
        ("localize", {"text": "words", "line": 1}, "no derivation at line 1"),
        ("prove", {}, "prove"),
    ]
    for call, result in zip(calls, in_session(tmp_path, *(call[:2] for call in calls))[1], strict=True):
        assert result.is_error
        assert call[2] in result.content[0].text


def test_a_missing_extra_is_named():
    script = "import sys; sys.modules['mcp'] = None; from slipcheck.cli.main import main; main(['mcp'])"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert "slipcheck[mcp]" in done.stderr


@pytest.mark.parametrize(
    ("expression", "exact"),
    [("-2^2", -4), ("2^3^2", 512), ("2**-1", "1/2"), ("1/2/3*4", "2/3"), ("1-2-3", -4), ("3! + 1e-1", "61/10")],
)
def test_plain_notation_has_the_usual_precedence(expression, exact):
    assert Fraction(evaluate(expression, {}, 15)["exact"]) == Fraction(exact)


@pytest.mark.parametrize(
    ("expression", "values", "value"),
    [
        ("log(8, 2) + log(e) + log10(100)", {}, "6.00000"),
        ("e * theta_0", {"e": "3", r"\theta_0": "1/2"}, "1.50000"),
        ("1/(exp(1e-200) - 1)", {}, "1.00000e+200"),
        ("e^(-i*pi/3)", {}, "0.500000 - 0.866025i"),
        (r"\frac{d}{dx} \sin x", {"x": "pi/3"}, "0.500000"),
        (r"\int_0^\infty e^{-x^2} dx", {}, "0.886227"),
        (r"\begin{pmatrix} 1 \\ 2 \end{pmatrix} a", {"a": "2"}, "[[2.00000], [4.00000]]"),
    ],
)
def test_values(expression, values, value):
    assert evaluate(expression, values, 6)["value"] == value


def test_a_number_too_small_to_tell_from_zero_is_not_called_zero():
    assert evaluate("exp(1e-1900^3) - 1", {}, 6)["value"].startswith("(0 ± ")


def test_an_expression_with_variables_gets_a_closed_form():
    answer = evaluate("(x+1)^2 - x^2", {}, 6)
    assert (answer["closed_form"].replace(" ", ""), "value" in answer) == ("2x+1", False)


@pytest.mark.parametrize(
    ("expression", "values", "cause"),
    [
        ("1/2x", {}, "write a product as `2*x`"),
        ("sinn(1)", {}, "did you mean `sin`?"),
        ("sin(1, 2)", {}, "takes 1 argument"),
        ("(1", {}, "unfinished"),
        ("0*(1/0)", {}, "undefined"),
        ("9^9^9^9", {}, "too large"),
        ("1e999999", {}, "limit"),
        ("-" * 500 + "1", {}, "limit"),
        ("x", {"y": "1"}, "`y` has a value"),
        ("x", {"2": "1"}, "not the name of a variable"),
        (r"\int x \, dx", {}, "give it limits"),
        (r"1 \pm 2", {}, "two values"),
        (r"\foo", {}, "unknown macro"),
    ],
)
def test_what_has_no_value_says_why(expression, values, cause):
    assert cause in evaluate(expression, values, 6)["error"]


def test_localize_follows_a_result_upstream(tmp_path):
    text = "\\[ g(x) = (x + 1)^2 = x^2 + 3x + 1 \\]\n\nHence\n\\[ h(x) = 2g(x) \\]\n"
    _, [found] = in_session(tmp_path, ("localize", {"text": text, "line": 4, "upstream": True}))
    assert [own["line"] for own in found.structured_content["faulty"]] == [1]
