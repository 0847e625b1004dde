/** The extension's own copy of the program: the wheel that it carries, in a virtual environment in its storage. */

import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import * as vscode from "vscode";
import { answer, programsNamed, Trouble } from "./program";

const PYTHONS = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];
const CAN_INSTALL = "import sys, venv, ensurepip; print(sys.version_info >= (3, 11))";
// Written last, so that an installation which was cut short is never used.
const READY = "ready";

export class Installation {
  private readonly storage: string;
  private readonly wheel: string;

  constructor(
    context: vscode.ExtensionContext,
    private readonly output: vscode.LogOutputChannel,
  ) {
    const shipped = context.asAbsolutePath("dist");
    this.storage = context.globalStorageUri.fsPath;
    this.wheel = join(shipped, readdirSync(shipped).find((name) => name.endsWith(".whl")) ?? "slipcheck.whl");
  }

  /** After an update of the extension, this is the old one until the user has the new one installed. */
  get program(): string | undefined {
    const folders = this.folders().filter((folder) => existsSync(join(folder, READY)));
    return folders.flatMap((folder) => programsNamed(script(folder, "slipcheck")))[0];
  }

  get isOutdated(): boolean {
    return this.program !== undefined && existsSync(this.wheel) && !existsSync(join(this.folder(), READY));
  }

  /** The only use of the network: pip fetches what the wheel depends on. Throws Trouble. */
  async install(progress: vscode.Progress<{ message: string }>, cancellation: vscode.CancellationToken): Promise<void> {
    if (!existsSync(this.wheel)) {
      throw new Trouble("this build of the extension carries no program; make one with `npm run package`");
    }
    const [python, folder] = [await findPython(), this.folder()];
    // Starting afresh would remove a server that works, and the download may then fail.
    if (existsSync(join(folder, READY)) && (await this.answers(folder, cancellation))) {
      return;
    }
    await mkdir(this.storage, { recursive: true });
    try {
      progress.report({ message: "making a virtual environment" });
      await this.run(python, ["venv", "--clear", folder], cancellation);
      progress.report({ message: "downloading NumPy, SciPy, SymPy and other dependencies from PyPI" });
      // A build from source would take long, and fail for want of a compiler.
      const flags = ["--only-binary=:all:", "--no-input", "--disable-pip-version-check", "--progress-bar=off"];
      await this.run(script(folder, "python"), ["pip", "install", ...flags, this.wheel], cancellation);
      await writeFile(join(folder, READY), "");
    } catch (error) {
      await remove(folder);
      throw error;
    }
    for (const old of this.folders().filter((other) => other !== folder)) {
      await rm(join(old, READY), { force: true });
      await remove(old);
    }
  }

  private answers(folder: string, cancellation: vscode.CancellationToken): Promise<boolean> {
    return this.run(script(folder, "python"), ["slipcheck", "--version"], cancellation).then(
      () => true,
      () => cancellation.isCancellationRequested,
    );
  }

  private folder(): string {
    return join(this.storage, `server-${createHash("sha256").update(readFileSync(this.wheel)).digest("hex").slice(0, 12)}`);
  }

  private folders(): string[] {
    const names = existsSync(this.storage) ? readdirSync(this.storage) : [];
    return names.filter((name) => name.startsWith("server-")).map((name) => join(this.storage, name));
  }

  private async run(python: string, module: string[], cancellation: vscode.CancellationToken): Promise<void> {
    if (cancellation.isCancellationRequested) {
      throw new Trouble("the installation was cancelled");
    }
    this.output.info([python, "-I", "-m", ...module].join(" "));
    const child = spawn(python, ["-I", "-m", ...module], { cwd: this.storage, stdio: ["ignore", "pipe", "pipe"] });
    const listener = cancellation.onCancellationRequested(() => child.kill());
    let cause = "";
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => {
        this.output.info(line);
        cause = input === child.stderr && line.trim() ? line.trim() : cause;
      });
    }
    child.on("error", (error) => (cause = error.message));
    const status = await new Promise((resolve) => child.on("close", resolve));
    listener.dispose();
    if (status !== 0) {
      const detail = cause.replace(/^ERROR: |\.$/g, "") || "see its output";
      throw new Trouble(child.killed ? "the installation was cancelled" : `the installation failed: ${detail}`);
    }
  }
}

async function findPython(): Promise<string> {
  for (const python of new Set(PYTHONS.flatMap(programsNamed))) {
    if ((await answer(python, ["-I", "-c", CAN_INSTALL])).trim() === "True") {
      return python;
    }
  }
  throw new Trouble("it needs Python 3.11 or later on PATH, with the venv module (python3-venv on Debian and Ubuntu)");
}

function script(environment: string, name: string): string {
  return join(environment, process.platform === "win32" ? "Scripts" : "bin", name);
}

/** Windows keeps the files of a running program. */
async function remove(folder: string): Promise<void> {
  await rm(folder, { recursive: true, force: true }).catch(() => undefined);
}
