import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.etree import ElementTree

import pytest

from slipcheck.programs import ProgramError
from slipcheck.services.localization import chat
from slipcheck.services.localization.verifiers import Question, connect
from slipcheck.settings import Program
from support import REPOSITORY, check, run_command

CASES = REPOSITORY / "examples" / "gate-cases.jsonl"
STEP = [Question("1 + 1 = 3", ("a = 2",))]
DOCUMENT = r"""\begin{align}
S &= (a+b)^2 \\
&= a^2+2ab+b^2 \\
&= \odd{1} \\
&= \odd{2} \\
&= \odd{3} + \text{wrong} \\
&= \odd{4}
\end{align}
"""


def completion(content):
    return 200, {}, json.dumps({"choices": [{"message": {"content": content}}]})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers["Authorization"], body))
        self.server.agents.add(self.headers["User-Agent"])
        reply = (
            self.server.replies.pop(0) if self.server.replies else self.server.answer(body["messages"][1]["content"])
        )
        if reply is None:
            self.server.finished.wait()
            return
        self.send_response(reply[0])
        for name, value in reply[1].items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply[2].encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(chat, "FIRST_PAUSE", 0.001)
    monkeypatch.delenv(chat.KEY_VARIABLE, raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as own:
        own.seen, own.replies, own.agents, own.finished = [], [], set(), threading.Event()
        own.answer = lambda text: completion("VERDICT: FAULTY")
        own.program = Program("judge", "", url=f"http://127.0.0.1:{own.server_port}/v1", model="small")
        threading.Thread(target=own.serve_forever, args=(0.01,), daemon=True).start()
        yield own
        own.finished.set()
        own.shutdown()


def configure(folder, table):
    (folder / "slipcheck.toml").write_text(f"[verifiers.judge]\n{table}\n")
    (folder / "a.tex").write_text(DOCUMENT)


def localize(folder, *flags):
    return run_command("localize", "a.tex:2", "--verifier", "judge", "--format", "json", *flags, cwd=folder)


def test_the_request(server, monkeypatch):
    monkeypatch.setenv(chat.KEY_VARIABLE, "made-up")
    assert connect(server.program)(STEP) is True
    [(path, key, body)] = server.seen
    assert (path, key, body["model"]) == ("/v1/chat/completions", "Bearer made-up", "small")
    assert body["messages"][1]["content"] == "Step 1: 1 + 1 = 3\n  given: a = 2"
    assert [agent.partition("/")[0] for agent in server.agents] == ["slipcheck"]


def test_a_model_that_refuses_a_temperature_is_asked_without_one(server):
    server.replies = [(400, {}, '{"error": {"message": "`temperature` is not supported by this model"}}')]
    ask = connect(server.program)
    assert (ask(STEP), ask(STEP)) == (True, True)
    assert ["temperature" in body for _, _, body in server.seen] == [True, False, False]


def test_content_in_parts(server):
    parts = [{"type": "text", "text": "VERDICT: CORRECT"}, {"type": "thinking", "thinking": "VERDICT: FAULTY"}]
    server.replies = [completion(parts)]
    assert connect(server.program)(STEP) is False


@pytest.mark.parametrize(
    ("content", "answer"),
    [
        ("Step 2 drops a sign.\n**Verdict:** faulty.", True),
        ("VERDICT: FAULTY\nOn second thoughts:\nVERDICT: CORRECT\n", False),
        ("<think>VERDICT: FAULTY\n</think>Correct", False),
        ("VERDICT: UNSURE", None),
        ("VERDICT: NOT CORRECT", None),
        ("Correct?\nNo, I doubt it.", None),
        ("", None),
    ],
)
def test_reading_a_verdict(content, answer):
    assert chat.read_verdict(content) is answer


def test_passing_failures_are_retried(server):
    server.replies = [(429, {"Retry-After": "0.01"}, ""), (503, {}, ""), (529, {}, ""), completion("VERDICT: CORRECT")]
    assert connect(server.program)(STEP) is False
    assert len(server.seen) == 4


@pytest.mark.parametrize(
    ("reply", "requests", "cause"),
    [
        ((500, {}, "broken"), 4, "status 500: broken"),
        ((429, {"Retry-After": "3600"}, ""), 1, "status 429"),
        ((401, {}, "bad key made-up"), 1, r"read from SLIPCHECK_API_KEY\): bad key \[key\]"),
        ((307, {"Location": "/elsewhere"}, ""), 1, "status 307"),
        ((200, {}, "<html>"), 1, "format of the chat API"),
    ],
)
def test_lasting_failures_name_their_cause(server, monkeypatch, reply, requests, cause):
    monkeypatch.setenv(chat.KEY_VARIABLE, "made-up")
    server.answer = lambda text: reply
    with pytest.raises(ProgramError, match=cause):
        connect(server.program)(STEP)
    assert len(server.seen) == requests


def test_a_silent_server_times_out_or_is_cancelled(server):
    server.answer = lambda text: None
    with pytest.raises(ProgramError, match="cancelled"):
        connect(server.program, lambda: bool(server.seen))(STEP)
    with pytest.raises(ProgramError, match="took longer than"):
        connect(server.program._replace(timeout=0.05))(STEP)


def test_bad_settings_send_nothing(server, monkeypatch):
    with pytest.raises(ProgramError, match="environment variable ABSENT_KEY"):
        connect(server.program._replace(key_variable="ABSENT_KEY"))(STEP)
    with pytest.raises(ProgramError, match="starts with http"):
        connect(server.program._replace(url=server.program.url.removeprefix("http://")))(STEP)
    monkeypatch.setenv(chat.KEY_VARIABLE, "made-up")
    monkeypatch.setattr(chat, "LOOPBACK", ())
    with pytest.raises(ProgramError, match="unencrypted"):
        connect(server.program)(STEP)
    assert server.seen == []


def test_a_judge_needs_consent_and_only_suspects(server, tmp_path):
    configure(tmp_path, f"url = '{server.program.url}'\nmodel = 'small'")
    refused = localize(tmp_path)
    assert (refused.returncode, "--allow-run" in refused.stderr, server.seen) == (2, True, [])
    server.answer = lambda text: completion("faulty" if r"= \odd{3}" in text else "correct")
    done = localize(tmp_path, "--allow-run")
    data = json.loads(done.stdout)
    assert (done.returncode, data["faulty"]) == (0, [])
    assert [(entry["line"], 0.5 < entry["probability"] < 1) for entry in data["suspected"]] == [(6, True)]
    assert [entry["line"] for entry in data["undecided"]] == [4, 5, 7]
    asked = [body["messages"][1]["content"] for _, _, body in server.seen]
    assert len(set(asked)) == len(asked)
    assert not any("(a+b)^2 = a^2" in text for text in asked)


@pytest.mark.parametrize(
    ("answer", "status", "shown"),
    [
        (r"""json.dumps({'faulty': any('= \\odd{2}' in step['latex'] for step in steps)})""", 0, "step 3 suspected"),
        ("json.dumps({'faulty': None})", 0, "queries; 4 undecided"),
        ("'yes'", 2, "must print"),
    ],
)
def test_a_command(tmp_path, answer, status, shown):
    (tmp_path / "judge.py").write_text(f"import json, sys\nsteps = json.load(sys.stdin)['steps']\nprint({answer})")
    configure(tmp_path, f"command = ['{sys.executable}', 'judge.py']")
    done = localize(tmp_path, "--allow-run")
    assert (done.returncode, shown in done.stdout + done.stderr) == (status, True)


def test_the_labels_of_the_gate_cases():
    cases = [json.loads(line) for line in CASES.read_text().splitlines()]
    text = "".join(f"\\section{{A}}\n% slipcheck: expect identity\n\\[ {case['latex']} \\]\n" for case in cases)
    verdicts = [claim.verdict for claim in check(text).claims]
    assert verdicts == ["refuted" if case["faulty"] else "verified" for case in cases]


@pytest.mark.parametrize(("attention", "status"), [(8, 0), (2, 1)])
def test_the_gate_fails_a_judge_that_skims(server, tmp_path, attention, status):
    wrong = {case["latex"] for case in map(json.loads, CASES.read_text().splitlines()) if case["faulty"]}

    def answer(text):
        read = {line.partition(": ")[2] for line in text.splitlines()[:attention]}
        return completion("faulty" if read & wrong else "correct")

    server.answer = answer
    configure(tmp_path, f"url = '{server.program.url}'\nmodel = 'small'")
    flags = "--verifier", "judge", "--allow-run", "--trials", 12, "--format", "json"
    done = run_command("pool", "gate", "--cases", CASES, *flags, cwd=tmp_path)
    data = json.loads(done.stdout)
    assert (done.returncode, data["passed"]) == (status, not status)
    assert [(own["size"], own["false_alarm"]["errors"]) for own in data["pools"]] == [(1, 0), (4, 0), (8, 0)]


def test_a_bad_case_is_named_by_its_line(tmp_path):
    (tmp_path / "cases.jsonl").write_text('{"latex": "1 = 1", "faulty": false}\n{"latex": 3}\n')
    done = run_command("pool", "gate", "--cases", "cases.jsonl", "--verifier", "judge", cwd=tmp_path)
    assert (done.returncode, "cases.jsonl:2" in done.stderr) == (2, True)


def test_the_frontier_in_each_format():
    def frontier(format):
        return run_command("pool", "frontier", "--budgets", 2, 5, "--trials", 20, "--format", format).stdout

    data = json.loads(frontier("json"))
    assert [(own["budget"], own["f1"]) for own in (*data["points"], data["baseline"])] == [(2, 0), (5, 1), (32, 1)]
    assert "adaptive   5       5.0      1.000  1.000 to 1.000" in frontier("table")
    assert len(ElementTree.fromstring(frontier("svg")).findall(".//{*}circle")) == 3
