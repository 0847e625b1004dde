"""A small editor that speaks to a real `slipcheck server` over its standard streams."""

import itertools
import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

PATIENCE = 120
CAPABILITIES = {
    "window": {"workDoneProgress": True},
    "workspace": {"applyEdit": True},
    "notebookDocument": {"synchronization": {}},
    "experimental": {"slipcheckStatus": True},
}
SERVER = (sys.executable, "-P", "-m", "slipcheck", "server", "--stdio")
WHOLE_FILE = {"start": {"line": 0, "character": 0}, "end": {"line": 10**6, "character": 0}}


def position_in(text, offset):
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return {"line": text.count("\n", 0, offset), "character": len(line.encode("utf-16-le")) // 2}


class Client:
    def __init__(self, folder, options=None, capabilities=CAPABILITIES, command=SERVER, environment=None):
        self.folder, self.messages, self.texts, self.versions = Path(folder).resolve(), [], {}, {}
        self.arrived, self.writing, self.numbers = threading.Condition(), threading.Lock(), itertools.count(1)
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder,
            env={**os.environ, **(environment or {})},
        )
        self.reader = threading.Thread(target=self._read, daemon=True)
        self.reader.start()
        hello = {"rootUri": self.folder.as_uri(), "capabilities": capabilities, "initializationOptions": options}
        self.capabilities = self.request("initialize", {"processId": os.getpid(), **hello})["capabilities"]
        self.notify("initialized", {})

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.terminate()
        self.process.wait(PATIENCE)
        self.reader.join(PATIENCE)
        with suppress(OSError), self.process:
            pass

    def _read(self):
        while header := self.process.stdout.readline():
            length = int(header.removeprefix(b"Content-Length: "))
            while self.process.stdout.readline().strip():
                pass
            message = json.loads(self.process.stdout.read(length))
            if "method" in message and "id" in message:
                result = {"applied": True} if message["method"] == "workspace/applyEdit" else None
                self._write({"id": message["id"], "result": result})
            with self.arrived:
                self.messages.append(message)
                self.arrived.notify_all()

    def _write(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        with self.writing, suppress(BrokenPipeError):
            self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            self.process.stdin.flush()

    def notify(self, method, params):
        self._write({"method": method, "params": params})

    def ask(self, method, params):
        self._write({"id": (number := next(self.numbers)), "method": method, "params": params})
        return number

    def answer(self, number):
        return self.wait(lambda: next((m for m in self.messages if m.get("id") == number and "method" not in m), None))

    def request(self, method, params):
        answer = self.answer(self.ask(method, params))
        assert "error" not in answer, answer
        return answer.get("result")

    def wait(self, condition):
        with self.arrived:
            found = self.arrived.wait_for(condition, PATIENCE)
        assert found, self.messages[-5:]
        return found

    def sent(self, method, name=None):
        """The parameters of each such message from the server, oldest first."""
        found = [message.get("params") for message in self.messages if message.get("method") == method]
        return [params for params in found if name is None or params["uri"] == self.uri(name)]

    def uri(self, name):
        return name if ":" in name else (self.folder / name).as_uri()

    def document(self, name):
        return {"textDocument": {"uri": self.uri(name)}}

    def open(self, name, text, language="latex"):
        self.texts[name], self.versions[name] = text, self.versions.get(name, 0) + 1
        item = {"uri": self.uri(name), "languageId": language, "version": self.versions[name], "text": text}
        self.notify("textDocument/didOpen", {"textDocument": item})

    def change(self, name, text):
        self.texts[name], self.versions[name] = text, self.versions[name] + 1
        identity = {"uri": self.uri(name), "version": self.versions[name]}
        self.notify("textDocument/didChange", {"textDocument": identity, "contentChanges": [{"text": text}]})

    def splice(self, name, start, end, typed):
        """An edit as editors send it: a range and its new text."""
        text = self.texts[name]
        change = {"range": {"start": position_in(text, start), "end": position_in(text, end)}, "text": typed}
        self.texts[name], self.versions[name] = text[:start] + typed + text[end:], self.versions[name] + 1
        identity = {"uri": self.uri(name), "version": self.versions[name]}
        sent = time.perf_counter()
        self.notify("textDocument/didChange", {"textDocument": identity, "contentChanges": [change]})
        return sent

    def settled(self, name):
        """The diagnostics, once the latest version is checked in full."""
        done = {"version": self.versions[name], "checking": False}.items()
        self.wait(lambda: any(done <= status.items() for status in self.sent("slipcheck/status", name)))
        return self.diagnostics(name)

    def check(self, name, text, language="latex"):
        self.change(name, text) if name in self.texts else self.open(name, text, language)
        return self.settled(name)

    def diagnostics(self, name):
        lists = self.sent("textDocument/publishDiagnostics", name)
        return lists[-1]["diagnostics"] if lists else []

    def position(self, name, fragment, past=False):
        """Where a piece of the text starts, or ends, in UTF-16."""
        return position_in(self.texts[name], self.texts[name].index(fragment) + len(fragment) * past)

    def hover(self, name, fragment):
        found = self.request("textDocument/hover", {**self.document(name), "position": self.position(name, fragment)})
        return found["contents"]["value"] if found else ""

    def actions(self, name, fragment, select=False, **context):
        span = {"start": self.position(name, fragment), "end": self.position(name, fragment, select)}
        params = {**self.document(name), "range": span, "context": {"diagnostics": [], **context}}
        return {action["title"]: action for action in self.request("textDocument/codeAction", params)}

    def hints(self, name):
        return self.request("textDocument/inlayHint", {**self.document(name), "range": WHOLE_FILE})

    def execute(self, command):
        """Starts a command, and gives the number of the request."""
        return self.ask("workspace/executeCommand", {key: command[key] for key in ("command", "arguments")})

    def run(self, command, *arguments):
        return self.request("workspace/executeCommand", {"command": command, "arguments": arguments})

    def definition(self, name, fragment):
        return self.request(
            "textDocument/definition", {**self.document(name), "position": self.position(name, fragment)}
        )

    def edited(self, name, edit):
        lines = self.texts[name].split("\n")
        for change in reversed(edit["changes"][self.uri(name)]):
            start, end = change["range"]["start"], change["range"]["end"]
            joined = lines[start["line"]][: start["character"]] + change["newText"]
            lines[start["line"] : end["line"] + 1] = [joined + lines[end["line"]][end["character"] :]]
        return "\n".join(lines)


def hover_in_full(editor, name, fragment):
    return next(text for _ in range(60) if "hover again" not in (text := editor.hover(name, fragment)))


def lines(found):
    return [own["range"]["start"]["line"] + 1 for own in found]


def status_fields(process):
    """The fields of /proc/PID/stat from the state on; none if the process has ended. Linux only."""
    with suppress(OSError):
        fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
        return fields if fields[0] != "Z" else []
    return []


def descendants(process):
    children = []
    for task in Path(f"/proc/{process}/task").glob("*/children"):
        with suppress(OSError):
            children += map(int, task.read_text().split())
    return [own for child in children for own in (child, *descendants(child))]


def processor_ticks(processes):
    return sum(int(tick) for process in processes for tick in status_fields(process)[11:13])
