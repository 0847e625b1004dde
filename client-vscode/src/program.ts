/** Finding the `slipcheck` program, and what it may do. */

import { execFile } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import * as vscode from "vscode";

const ANSWER_MILLISECONDS = 60_000;

/** Why nothing is being checked. The message is a clause that names the cause. */
export class Trouble extends Error {}

export function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("slipcheck");
}

/** `allowRun` has machine scope, so no workspace file can set it. */
export function mayRun(): boolean {
  return vscode.workspace.isTrusted && settings().get("allowRun") === true;
}

export function chosenPath(): string {
  return settings()
    .get("path", "")
    .trim()
    .replace(/^~(?=[/\\])/, homedir());
}

/** A remote window has settings of its own for that machine, and the user's show none of those. */
export async function openPathSetting(): Promise<void> {
  const command = vscode.env.remoteName ? "workbench.action.openRemoteSettings" : "workbench.action.openSettings";
  await vscode.commands.executeCommand(command, { query: "slipcheck.path" });
}

/** The program's absolute path: the one that the user chose, the extension's own, or the one on PATH. */
export async function findProgram(installed: string | undefined): Promise<string> {
  const chosen = chosenPath();
  const [found] = programsNamed(chosen || (installed ?? "slipcheck"));
  if (found === undefined) {
    throw new Trouble(chosen ? `slipcheck.path is "${chosen}", which is no program` : "its server is not installed");
  }
  if (!/^slipcheck \d/.test(await answer(found, ["--version"]))) {
    throw new Trouble(`${found} is not the slipcheck program, or is broken`);
  }
  return found;
}

export function programsNamed(name: string): string[] {
  // A relative entry of PATH would find a program in whatever project is open.
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  // pipx and uv install here, and a desktop session often leaves it off PATH.
  folders.push(join(homedir(), ".local", "bin"));
  const paths = isAbsolute(name) ? [name] : folders.map((folder) => join(folder, name));
  return (process.platform === "win32" ? paths.flatMap((path) => [`${path}.exe`, path]) : paths).filter(isProgram);
}

/** What a program prints, or nothing if it fails. */
export function answer(program: string, args: string[]): Promise<string> {
  return new Promise<string>((resolve) => {
    const options = { cwd: homedir(), timeout: ANSWER_MILLISECONDS, killSignal: "SIGKILL" } as const;
    execFile(program, args, options, (error, output) => {
      resolve(error ? "" : output);
    }).stdin?.end();
  }).catch(() => "");
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
