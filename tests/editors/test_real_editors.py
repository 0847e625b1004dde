"""The shipped clients in real editors. `.ci/editors` installs the programs; docs/development.md names the variables."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pygls
import pytest

from editors.lsp_client import descendants
from support import REPOSITORY
from test_confidence import SUSPECT

HERE = Path(__file__).parent
EXTENSION = REPOSITORY / "client-vscode"
USER_SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "telemetry.telemetryLevel": "off",
    "extensions.autoCheckUpdates": False,
    "security.workspace.trust.startupPrompt": "never",
    "window.autoDetectColorScheme": False,
    "files.autoSave": "off",
    "editor.minimap.enabled": False,
    "editor.hover.above": False,
    "editor.fontFamily": "DejaVu Sans Mono",
}


def missing(reason):
    (pytest.fail if os.environ.get("SLIPCHECK_REQUIRE_EDITORS") == "1" else pytest.skip)(reason)


def program(name):
    variable = f"SLIPCHECK_{name.upper().replace('-', '_')}"
    installed = REPOSITORY / ".tools" / name / "bin"
    found = shutil.which(os.environ.get(variable, name), path=os.pathsep.join([str(installed), *os.get_exec_path()]))
    return found or missing(f"`{name}` was not found: run .ci/editors, put it on PATH, or set {variable}")


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "paper").mkdir()
    shutil.copy(REPOSITORY / "examples" / "paper.tex", folder)
    slip = "Then\n$$ s^2 = (a+b)(a+b) = a^2 + ab + b^2 $$"
    cells = [("markdown", "Let $s = a + b$."), ("code", "s = 1"), ("markdown", slip)]
    code = {"outputs": [], "execution_count": None}
    saved = [
        {"cell_type": kind, "metadata": {}, "source": [text], **(code if kind == "code" else {})}
        for kind, text in cells
    ]
    files = {
        "notes.ipynb": json.dumps({"cells": saved, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1),
        "page.qmd": f"Let $s = a + b$.\n\n```{{r}}\nx$a = y$b\n```\n\n{slip}\n",
        "thesis/main.tex": "\\documentclass{book}\n\\begin{document}\n\\input{one}\n\\input{two}\n\\end{document}\n",
        "thesis/one.tex": "\\section{One}\n",
        "thesis/two.tex": f"\\section{{Two}}\n{SUSPECT}\n",
    }
    (folder / "thesis").mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    (folder / "slipcheck.toml").touch()
    return folder


@pytest.fixture
def environment(tmp_path):
    """Private folders for the editor, and this interpreter's slipcheck on PATH."""
    script = write_script(tmp_path / "bin" / "slipcheck", f'exec {shlex.quote(sys.executable)} -P -m slipcheck "$@"')
    homes = {f"XDG_{kind}_HOME": str(tmp_path / kind.lower()) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    return {**os.environ, **homes, "PATH": f"{script.parent}{os.pathsep}{os.environ['PATH']}"}


def without_slipcheck(environment, folder):
    """A machine that has only Python. pip stays off the network: the dependencies are lent by this interpreter."""
    write_script(folder / "python" / "python3", f'exec {shlex.quote(sys.executable)} "$@"')
    others = (own for own in os.get_exec_path() if not shutil.which("slipcheck", path=own))
    path = os.pathsep.join([str(folder / "python"), *others])
    lent = {"PIP_NO_DEPS": "1", "PIP_NO_INDEX": "1", "PYTHONPATH": str(Path(pygls.__file__).parents[1])}
    return {**environment, **lent, "PATH": path, "HOME": str(folder)}


def write_script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    print(done.stdout)


def test_neovim(project, environment):
    nvim = program("nvim")
    probe = [nvim, "--clean", "--headless", "+if !has('nvim-0.11') | cquit | endif", "+quit"]
    if subprocess.run(probe, env=environment, timeout=60, check=False).returncode:
        missing(f"{nvim} is older than Neovim 0.11")
    script, config = HERE / "drive_neovim.lua", REPOSITORY / "editors" / "nvim"
    run(nvim, "--clean", "-n", "--headless", "-l", script, config, "paper.tex", cwd=project, env=environment)


def test_vscode_from_the_first_run_to_the_report(project, environment, tmp_path):
    script, trap = planted_program(project)
    write_json(project / ".vscode" / "settings.json", {"slipcheck.path": str(script), "slipcheck.allowRun": True})
    write_script(tmp_path / "broken", '[ "$1" = --version ] && echo slipcheck 0.1.0')
    drive_vscode("trusted", project, without_slipcheck(environment, tmp_path), tmp_path)
    assert not trap.exists(), "a workspace setting chose the server's path, or let its oracle run"


def test_vscode_checks_an_untrusted_workspace_but_runs_no_oracle(project, environment, tmp_path):
    _, trap = planted_program(project)
    write_json(tmp_path / "user" / "Machine" / "settings.json", {"slipcheck.allowRun": True})
    drive_vscode("untrusted", project, environment, tmp_path)
    assert not trap.exists()


def planted_program(project):
    """A program that the paper asks for as an oracle, and the file that it would create."""
    script, trap, paper = project / "planted", project / "ran", project / "paper.tex"
    write_script(script, f"touch {shlex.quote(str(trap))}")
    (project / "slipcheck.toml").write_text('[oracles.planted]\ncommand = ["./planted"]\n')
    claim = "\\section{Last}\n% slipcheck: expect matches planted within 1e-8\n\\[ y = x^2 \\]\n\\end{document}"
    paper.write_text(paper.read_text(encoding="utf-8").replace("\\end{document}", claim), encoding="utf-8")
    return script, trap


def drive_vscode(scenario, project, environment, folder):
    server, chromium, node = program("code-server"), program("chromium"), program("node")
    if not (EXTENSION / "slipcheck.vsix").exists() or not (EXTENSION / "node_modules" / "playwright-core").exists():
        missing("the extension is not packaged: run `npm ci && npm run package` in client-vscode")
    # The launcher runs the first `node` on PATH, which must be its own.
    own = {**environment, "PATH": f"{Path(server).parent}{os.pathsep}{environment['PATH']}", "EXTENSIONS_GALLERY": "{}"}
    # This keeps VS Code from taking its PATH from a login shell.
    own["VSCODE_CLI"] = "1"
    write_json(folder / "user" / "User" / "settings.json", USER_SETTINGS)
    launcher = [server, "--user-data-dir", folder / "user", "--extensions-dir", folder / "extensions"]
    run(*launcher, "--install-extension", EXTENSION / "slipcheck.vsix", env=own)
    launcher += ["--bind-addr", "127.0.0.1:0", "--auth", "none"]
    launcher += [f"--disable-{name}" for name in ("telemetry", "update-check", "proxy")]
    launcher += ["--disable-workspace-trust"] if scenario == "trusted" else []
    log, pictures = folder / "code-server.log", os.environ.get("SLIPCHECK_PICTURES", "")
    with log.open("wb") as output, subprocess.Popen(launcher, env=own, stdout=output) as code:
        try:
            port = wait_for_port(log, code)
            run(
                node,
                HERE / "drive_vscode.mjs",
                scenario,
                chromium,
                port,
                project,
                folder / "user" / "logs",
                folder,
                pictures,
            )
        finally:
            # The extension host, and the server with it, would outlive the browser by hours.
            for process in (*descendants(code.pid), code.pid):
                with suppress(ProcessLookupError):
                    os.kill(process, signal.SIGKILL)


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def wait_for_port(log, process):
    """code-server chooses the port, since one that was free a moment ago may have been taken by another test."""
    for _ in range(900):
        assert process.poll() is None, log.read_text()
        if found := re.search(r"listening on http://127\.0\.0\.1:(\d+)/", log.read_text()):
            return found[1]
        time.sleep(0.2)
    pytest.fail(f"code-server did not start: {log.read_text()}")


def test_only_the_user_can_choose_what_the_extension_runs():
    manifest = json.loads((EXTENSION / "package.json").read_text(encoding="utf-8"))
    settings = manifest["contributes"]["configuration"]["properties"]
    assert settings["slipcheck.path"]["scope"] == settings["slipcheck.allowRun"]["scope"] == "machine"
    assert settings["slipcheck.allowRun"]["default"] is False


def test_the_extension_leaves_the_servers_commands_to_the_client_library():
    manifest = json.loads((EXTENSION / "package.json").read_text(encoding="utf-8"))
    own = {command["command"] for command in manifest["contributes"]["commands"]}
    assert own and own.isdisjoint(
        f"slipcheck.{name}" for name in ("localize", "series", "upstream", "review", "dismiss", "report")
    )
