/** The installer, with a shell script in place of Python. The tests in a real VS Code cover an installation that works. */
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, test } from "node:test";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const source = fileURLToPath(new URL("../src/install.ts", import.meta.url));
const [bundle] = buildSync({ entryPoints: [source], bundle: true, platform: "node", external: ["vscode"], write: false }).outputFiles;
const [loaded, require] = [{ exports: {} }, createRequire(import.meta.url)];
// The installer takes only types from VS Code.
new Function("module", "require", bundle.text)(loaded, (name) => (name === "vscode" ? {} : require(name)));
const { Installation } = loaded.exports;

const WORKING = {
  probe: "echo True",
  venv: 'rm -rf "$5"; mkdir -p "$5/bin"; ln -s "$0" "$5/bin/python"',
  pip: 'ln -s "$0" "${0%/*}/slipcheck"',
  slipcheck: "echo slipcheck 1.0",
};
const OFFLINE = 'echo "WARNING: Retrying" >&2; echo "ERROR: No matching distribution found for lark." >&2; echo; exit 1';
let home;

beforeEach(() => {
  home = process.env.HOME = mkdtempSync(join(tmpdir(), "slipcheck-"));
  process.env.PATH = join(home, "bin");
  ["bin", "dist", "storage"].forEach((name) => mkdirSync(join(home, name)));
  ship("first");
});
afterEach(() => rmSync(home, { recursive: true }));

function ship(content) {
  writeFileSync(join(home, "dist", "slipcheck-1.whl"), content);
}

/** The script is called as `python -I -c PROBE` or `python -I -m MODULE ...`. */
function python(changes = {}, name = "python3") {
  const { probe, ...modules } = { ...WORKING, ...changes };
  const cases = Object.entries(modules).map(([module, action]) => `${module}) ${action};;`);
  const script = `#!/bin/sh\nPATH=/usr/bin:/bin\ncase "$3" in\n${cases.join("\n")}\n*) ${probe};;\nesac\n`;
  writeFileSync(join(home, "bin", name), script, { mode: 0o755 });
}

function installation(onLine = () => undefined) {
  const context = { asAbsolutePath: (name) => join(home, name), globalStorageUri: { fsPath: join(home, "storage") } };
  return new Installation(context, { info: onLine });
}

/** The user cancels if a program prints `waiting`. */
function install() {
  const listeners = new Set();
  const token = {
    isCancellationRequested: false,
    onCancellationRequested: (listener) => listeners.add(listener) && { dispose: () => listeners.delete(listener) },
  };
  const cancel = () => {
    token.isCancellationRequested = true;
    listeners.forEach((listener) => listener());
  };
  return installation((line) => line === "waiting" && cancel()).install({ report: () => undefined }, token);
}

const stored = () => readdirSync(join(home, "storage"));

for (const [name, changes, message] of [
  ["no Python", undefined, /needs Python 3\.11 or later/],
  ["an old Python", { probe: "echo False" }, /needs Python 3\.11 or later/],
  ["a Python without ensurepip", { probe: "exit 1" }, /python3-venv/],
  ["a full disk", { venv: 'mkdir "$5"; echo "No space left" >&2; exit 1' }, /failed: No space left$/],
  ["an environment without its Python", { venv: 'mkdir "$5"' }, /failed: .*ENOENT/],
  ["no network", { pip: OFFLINE }, /failed: No matching distribution found for lark$/],
  ["a silent failure", { pip: "exit 1" }, /failed: see its output$/],
  ["cancelling", { pip: "echo waiting; exec sleep 20" }, /was cancelled$/],
]) {
  test(`${name} is named, and leaves nothing behind`, async () => {
    if (changes) python(changes);
    await assert.rejects(install(), { message });
    assert.deepEqual(stored(), []);
  });
}

test("an old Python is passed over for a later one", async () => {
  python({ probe: "echo False", venv: "exit 1" });
  python({}, "python3.12");
  await install();
  assert.ok(installation().program);
});

test("a failed update keeps the program that there was, and one that succeeds replaces it", async () => {
  python();
  await install();
  const old = installation().program;
  ship("second");
  python({ pip: OFFLINE });
  await assert.rejects(install(), /No matching distribution/);
  assert.deepEqual([installation().program, installation().isOutdated], [old, true]);
  python();
  await install();
  assert.deepEqual([installation().isOutdated, stored().length], [false, 1]);
  assert.notEqual(installation().program, old);
});

test("installing again downloads nothing, unless the program is broken", async () => {
  python();
  await install();
  python({ pip: OFFLINE });
  await install();
  python({ pip: OFFLINE, slipcheck: "exit 1" });
  await assert.rejects(install(), /No matching distribution/);
});

test("an installation that was cut short is never used", async () => {
  python();
  await install();
  rmSync(join(home, "storage", stored()[0], "ready"));
  assert.equal(installation().program, undefined);
});

test("an extension that was built without its wheel says so, and still runs the program that there is", async () => {
  python();
  await install();
  rmSync(join(home, "dist", "slipcheck-1.whl"));
  assert.equal(installation().isOutdated, false);
  await assert.rejects(install(), /carries no program/);
});
